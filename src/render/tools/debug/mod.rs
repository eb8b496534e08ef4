//! The lines that the `draw.*`, `freeze` and `query.*` settings ask for.

mod draw;
mod frozen;
mod line_list;
mod query;
mod trees;
mod volumes;
mod voxels;

pub use draw::DebugDraw;
#[cfg(feature = "app")]
pub use {
    line_list::nearest_in_view,
    query::{QueryTool, Role},
    volumes::{DECAL_COLOR, PROBE_COLOR},
};
