//! Fills the cluster grid.
//!
//! ```text
//! volumes ─ BVH ─ candidates ─ sift (in view, depth range) ─ one job per slice: spans ─ packed lists
//! ```
//!
//! Every SIMD lane holds a different volume, so small volumes waste no lanes and the grid may have any size.

mod builder;
mod grid;
mod lanes;
mod lists;
mod outline;
mod shapes;
mod sift;
mod slice;
mod trees;
mod volumes;

pub use builder::{ClusterBuilder, ClusterError};
pub use grid::ClusterGrid;
pub use lists::{ClusterLists, VolumeKind};
pub use volumes::{Mobility, VolumeSet, Volumes};
