//! The front end of a frame: which objects to draw, and which lights, decals and probes each cluster holds.
//! Plain data goes out, and nothing here needs a GPU.

mod clusters;
mod culling;
mod draws;
mod light_reach;
mod live;
pub mod queries;
pub(crate) mod rooms;
#[cfg(feature = "render")]
pub(crate) mod shadows;

pub use clusters::{ClusterBuilder, ClusterError, ClusterGrid, ClusterLists, Mobility, VolumeKind, VolumeSet, Volumes};
pub use draws::{Draw, DrawList};
pub use live::LiveScene;
pub use rooms::Sight;
#[cfg(feature = "render")]
pub(crate) use {
    light_reach::TARGET_LUMINANCE,
    live::{Edited, Revisions},
};
