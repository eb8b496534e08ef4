//! Clustered shading's CPU half: for each cluster of the view, the lights, decals and probes that touch it.
//!
//! The picture is cut into *tiles* and the depth into *slices*. One tile of one slice is a *cluster*, or froxel. A
//! pixel finds its cluster and shades with that cluster's lists alone. The space that a light, decal or probe affects
//! is its *volume*: a sphere, a cone or a box.
//!
//! To test every volume against every cluster would be slow. The builder *rasterizes* each volume instead, much as a
//! GPU rasterizes a triangle: slice by slice and row by row, it works out which run of tiles the volume covers.
//!
//! ```text
//! volumes ─ BVH ─ candidates ─ sift (in view) ─ bins by slice ─ one job per slice: runs of tiles ─ packed lists
//! ```
//!
//! The lists are *conservative*: one may name a volume that just misses its cluster, which costs time, but none ever
//! lacks a volume that touches it, which would show as a dark tile.
//!
//! | Read in this order | For |
//! |---|---|
//! | `grid.rs`, `lists.rs` | What comes out: the clusters, and their lists. |
//! | `builder.rs` | The steps of a build. |
//! | `volumes.rs`, `trees.rs`, `sift.rs`, `bins.rs` | What goes in, and how the volumes of each slice are found. |
//! | `slice.rs`, `tiling.rs`, `runs.rs` | The rasterizer's loop, and how its runs of tiles become lists. |
//! | `outline.rs`, `shapes.rs`, `directions.rs` | How a plane in space becomes an edge on the screen. |
//! | `spheres.rs`, `boxes.rs`, `cones.rs` | The geometry of each shape. |
//! | `shader.rs` | How a shader finds its cluster's lists. |
//! | `lanes.rs`, `threading.rs`, `tally.rs` | SIMD, threads, and giving up on lists that would be too long. |

mod bins;
mod boxes;
mod builder;
mod cones;
mod directions;
mod grid;
mod lanes;
mod lists;
mod outline;
mod runs;
mod shader;
mod shapes;
mod sift;
mod slice;
mod spheres;
mod tally;
mod threading;
mod tiling;
mod trees;
mod volumes;

pub(super) use builder::Occlusion;
pub use builder::{ClusterBuilder, ClusterError};
pub use grid::ClusterGrid;
#[cfg(feature = "render")]
pub(crate) use lists::ListCounts;
pub use lists::{ClusterLists, VolumeKind};
pub use shader::ClusterGridUniform;
pub use volumes::{Mobility, VolumeSet, Volumes};
