//! Structures that store a value for each cell of a grid, and spend no memory where it is empty.

mod brick_map;
mod dda;
mod lattice;
mod octree;

pub use brick_map::BrickMap;
#[cfg(feature = "import")]
pub(crate) use brick_map::cells_of;
pub use octree::{Voxel, VoxelHit, VoxelOctree};
pub(crate) use {dda::walk_cells, lattice::Lattice};
