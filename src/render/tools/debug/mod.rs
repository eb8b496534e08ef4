//! The lines that the `draw.*`, `freeze` and `query.*` settings ask for.

mod clusters;
mod draw;
mod frozen;
mod line_list;
mod query;
mod splits;
mod trees;
mod volumes;
mod voxels;

pub use draw::DebugDraw;
#[cfg(feature = "app")]
pub use {
    frozen::FrozenView,
    line_list::{depth_color, nearest_in_view},
    query::{QueryTool, Role},
    splits::{AXIS_COLORS, SplitChoice},
    volumes::{DECAL_COLOR, PROBE_COLOR},
};
