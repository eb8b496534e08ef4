//! The path tracer behind `view = "path-traced"`. docs/path-tracer.md says what it computes.
//!
//! A frame traces one *wave* of paths, and adds them to the sums of the frames before. Each step takes every path of the
//! wave one segment further, so no dispatch is long, however many bounces there are:
//!
//! ```text
//! start ─> extend ─> read_materials, for each set of textures ─> shade ─> picture
//!            ^                                                     │
//!            └─────────────────────────────────────────────────────┘
//! ```

mod item_tree;
mod sky_table;
mod tables;
mod tracer;

pub use tracer::PathTracer;
