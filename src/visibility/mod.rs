//! The front end of a frame: which objects to draw, and which lights, decals and probes each cluster holds.
//! Plain data goes out, and nothing here needs a GPU.

// Each imports only from those before it in this order: terrain, structure, batch_keys, light_reach, clusters, smoke, rooms,
// live, depth_range, draws, shadows, queries, diagrams.
mod batch_keys;
mod clusters;
mod depth_range;
pub(crate) mod diagrams;
mod draws;
mod light_reach;
mod live;
pub mod queries;
mod rooms;
#[cfg(feature = "render")]
pub(crate) mod shadows;
#[cfg(feature = "render")]
mod smoke;
pub(crate) mod structure;
#[cfg(feature = "render")]
pub(crate) mod terrain;

pub use clusters::{
    ClusterBuilder, ClusterError, ClusterGrid, ClusterGridUniform, ClusterLists, Mobility, VolumeKind, VolumeSet,
    Volumes,
};
pub use draws::{Draw, DrawList};
pub use live::LiveScene;
pub use rooms::Sight;
#[cfg(feature = "render")]
pub(crate) use {
    clusters::ListCounts,
    draws::{PossibleDraws, Side, TriangleOrder},
    light_reach::{MAX_EXPOSURE_STOPS, TARGET_LUMINANCE},
    live::{Edited, Revisions},
    smoke::{SmokeLayout, SmokeLists},
};
