//! Structures that find boxes quickly. Each stores numbered items, and answers exactly as [`BruteForce`] would.
//!
//! | Structure | Moving items |
//! |---|---|
//! | [`Bvh`], from any [`BvhBuilder`] | `set`, `remove`, `refit` |
//! | [`WideBvh`] | `refit` |
//! | [`DynamicBvh`] | `set`, `remove`, `refit_item` |
//! | [`Octree`], [`Quadtree`], [`RTree`], [`Grid`], [`HierarchicalGrid`], [`FlatBoxes`] | `set`, `remove` |
//! | [`SphereTree`] | `set`, `remove`, for the items that it was built with |
//! | [`LinearOctree`], [`LinearQuadtree`], [`PointQuadtree`], [`KdTree`] | Build again |
//! | [`AnyIndex`]: one of these, chosen at run time | `update` |
//!
//! All of them answer the queries of [`SpatialIndex`]. Each query takes an [`Observer`]: `()` costs nothing, and
//! [`QueryCost`] counts the work. [`MeshBvh`] and [`TwoLevelBvh`] test triangles, and [`PackedNode`] takes a tree to
//! the GPU. [`VoxelOctree`] and [`BrickMap`] store voxels in place of boxes, and [`HeightMap`] a terrain's heights.
//!
//! ```
//! use froxel::geometry::{Aabb, Ray};
//! use froxel::glam::Vec3;
//! use froxel::spatial::{Bvh, QueryCost, SpatialIndex};
//!
//! let boxes: Vec<_> = (0..100).map(|i| Aabb::around(Vec3::X * i as f32, Vec3::splat(0.25))).collect();
//! let bvh = Bvh::build(&boxes, 2)?;
//! let mut cost = QueryCost::default();
//! let hit = bvh.closest_hit(&Ray::new(Vec3::new(7.0, 5.0, 0.0), Vec3::NEG_Y), &mut cost);
//! assert_eq!(hit.map(|hit| (hit.item, hit.distance)), Some((7, 4.75)));
//! assert!(cost.items_tested <= 2);
//! # Ok::<(), froxel::spatial::SpatialError>(())
//! ```

mod any;
pub mod bsp;
mod bvh;
mod flat;
mod grid;
mod halving;
pub(crate) mod heights;
mod hierarchical_grid;
mod index;
mod kd;
mod lanes;
mod mailbox;
mod morton;
mod observer;
mod orthtree;
pub(crate) mod raster;
mod region;
pub mod rooms;
mod rtree;
mod sah;
mod sphere_tree;
mod voxels;
mod walk;

pub use any::{AnyIndex, IndexKind};
pub(crate) use bvh::BvhBuild;
pub use bvh::{
    Bvh, BvhBuilder, BvhOptions, DynamicBvh, Instance, MeshBvh, PackedNode, SurfaceHit, Touching, TwoLevelBvh, WideBvh,
};
pub use flat::{BruteForce, FlatBoxes};
pub use grid::Grid;
pub use heights::HeightMap;
pub use hierarchical_grid::HierarchicalGrid;
pub(crate) use index::later_neighbours;
pub use index::{Hit, SpatialIndex};
pub use kd::{KdAxis, KdOptions, KdSplit, KdTree};
pub(crate) use lanes::with_simd;
pub use observer::{Observer, QueryCost, Step};
pub use orthtree::{
    LinearOctree, LinearOrthtree, LinearQuadtree, LooseOctree, Octree, Orthtree, OrthtreeOptions, PointQuadtree,
    Quadtree, Straddlers,
};
pub use region::{Region, TriangleRegion};
pub use rtree::{RTree, RTreeLoading};
pub use sphere_tree::SphereTree;
#[cfg(feature = "import")]
pub(crate) use voxels::cells_of;
pub use voxels::{BrickMap, Voxel, VoxelHit, VoxelOctree};
pub(crate) use voxels::{Lattice, walk_cells};
pub use walk::NodeInfo;

use crate::geometry::Aabb;

/// Stands for no node, or no item.
const NONE: u32 = u32::MAX;

/// Why a structure refused its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpatialError {
    /// A box was not finite, or its corners were out of order.
    #[error("item {0} has a box that is not finite, or whose corners are out of order")]
    InvalidBounds(u32),
    /// The structure does not hold the item.
    #[error("there is no item {0}")]
    UnknownItem(u32),
    /// A leaf must be able to hold an item.
    #[error("the leaf size must be at least 1")]
    ZeroLeafSize,
    /// A parameter was out of its range, which the text states.
    #[error("{0}")]
    InvalidOption(&'static str),
    /// An instance named a mesh that the structure does not hold.
    #[error("there is no mesh {0}")]
    UnknownMesh(u32),
    /// A refit was given another number of items than the build.
    #[error("the structure was built from {built} items, but was given {given}")]
    WrongCount {
        /// The number at the build.
        built: usize,
        /// The number now.
        given: usize,
    },
    /// The number is `u32::MAX`, which stands for no item, or there is no memory for a table that reaches it.
    #[error("the item number {0} is too high")]
    ItemNumberTooHigh(u32),
}

/// Passes a valid box through.
fn checked(item: u32, bounds: Aabb) -> Result<Aabb, SpatialError> {
    if bounds.is_valid() { Ok(bounds) } else { Err(SpatialError::InvalidBounds(item)) }
}

fn check_all(bounds: &[Aabb]) -> Result<(), SpatialError> {
    for (item, &bounds) in (0..).zip(bounds) {
        checked(item, bounds)?;
    }
    Ok(())
}

fn check_count(built: usize, given: usize) -> Result<(), SpatialError> {
    if built == given { Ok(()) } else { Err(SpatialError::WrongCount { built, given }) }
}

fn check_leaf_size(leaf_size: usize) -> Result<(), SpatialError> {
    if leaf_size > 0 { Ok(()) } else { Err(SpatialError::ZeroLeafSize) }
}

/// Numbers the boxes, and leaves out those that are not valid.
fn present(bounds: &[Aabb]) -> impl Iterator<Item = (u32, Aabb)> + Clone {
    (0..).zip(bounds.iter().copied()).filter(|(_, bounds)| bounds.is_valid())
}

/// Lengthens a table, if need be, to have the entry at `index` that `item` needs.
#[inline]
fn grow_table<T: Clone>(table: &mut Vec<T>, index: usize, filler: T, item: u32) -> Result<(), SpatialError> {
    if item == NONE {
        return Err(SpatialError::ItemNumberTooHigh(item));
    }
    if index >= table.len() {
        table.try_reserve(index + 1 - table.len()).map_err(|_| SpatialError::ItemNumberTooHigh(item))?;
        table.resize(index + 1, filler);
    }
    Ok(())
}

/// Stores a node in a free slot, or else at the end, and returns its index.
fn allocate<T>(nodes: &mut Vec<T>, free_slots: &mut Vec<u32>, node: T) -> u32 {
    if let Some(index) = free_slots.pop() {
        nodes[index as usize] = node;
        return index;
    }
    nodes.push(node);
    nodes.len() as u32 - 1
}

fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// Moves the elements that go first to the front, and returns their number.
#[inline]
fn partition<T>(elements: &mut [T], goes_first: impl Fn(&T) -> bool) -> usize {
    // Swapping every time avoids a branch that could not be predicted.
    let mut count = 0;
    for i in 0..elements.len() {
        let is_first = goes_first(&elements[i]);
        elements.swap(i, count);
        count += usize::from(is_first);
    }
    count
}
