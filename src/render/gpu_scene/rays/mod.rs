//! The scene as rays meet it: a two-level BVH, its triangles and its alpha masks, all in one buffer of 16-byte rows. So
//! any shader can trace with a single binding. shaders/lib/rays/rows.wgsl shows what each kind of row holds.
//!
//! ```text
//! | header | for each mesh:                | masks  | for each mask | the tree of   | the tree of    | instances |
//! |        | nodes, triangles, coordinates |        | texture: alpha | still objects | moving objects |           |
//! ```

mod hardware;
mod instance_trees;
mod masks;
mod mesh_trees;
mod rows;
mod scene;
mod terrain;

pub use rows::{Row, row_of};
pub use scene::{RayScene, RayUse, Uploaded};
