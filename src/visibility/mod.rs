//! The front end of a frame: which objects to draw, and which lights, decals and probes each cluster holds.
//! Plain data goes out, and nothing here needs a GPU.

mod clusters;
mod culling;
mod draws;
mod live;
pub mod queries;
#[cfg(feature = "render")]
pub(crate) mod shadows;

pub use clusters::{ClusterBuilder, ClusterError, ClusterGrid, ClusterLists, Mobility, VolumeKind, VolumeSet, Volumes};
pub use draws::{Draw, DrawList};
pub use live::LiveScene;
