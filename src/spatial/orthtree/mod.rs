//! Octrees and quadtrees, which differ only in whether they divide the vertical axis.

mod linear;
mod point;
mod pointers;
mod update;

pub use linear::LinearOrthtree;
pub use point::PointQuadtree;
pub use pointers::Orthtree;

use super::{SpatialError, check_leaf_size};
use crate::geometry::Aabb;
use glam::{BVec3, Vec3};

/// Divides each cell in eight.
pub type Octree = Orthtree<3>;
/// Divides each cell in four across X and Z, and ignores height.
pub type Quadtree = Orthtree<2>;
/// An [`Octree`], which [`Orthtree::new`] makes loose.
pub type LooseOctree = Octree;
/// An octree without pointers.
pub type LinearOctree = LinearOrthtree<3>;
/// A quadtree without pointers, across X and Z.
pub type LinearQuadtree = LinearOrthtree<2>;

/// What becomes of an item that no child's cell holds whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Straddlers {
    /// It stays in the parent.
    Kept,
    /// Every child that it touches lists it, unless it is larger than they are. Cells are then not loosened.
    Repeated,
}

/// The parameters of an octree or a quadtree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OrthtreeOptions {
    /// A node that gets more items than this passes them to its children.
    pub capacity: usize,
    /// The most times that the root's cell is halved, up to 32.
    pub max_depth: u32,
    /// A node takes items that stay within this multiple of its cell: 1 for a plain tree, and up to 8.
    pub looseness: f32,
    /// What becomes of items on the borders between cells.
    pub straddlers: Straddlers,
}

impl Default for OrthtreeOptions {
    fn default() -> Self {
        Self::new(8, 2.0)
    }
}

impl OrthtreeOptions {
    /// At most 16 levels deep, with straddlers kept in the parent.
    pub fn new(capacity: usize, looseness: f32) -> Self {
        Self { capacity, max_depth: 16, looseness, straddlers: Straddlers::Kept }
    }

    fn check(&self) -> Result<(), SpatialError> {
        check_leaf_size(self.capacity)?;
        match ((1.0..=8.0).contains(&self.looseness), self.max_depth <= 32) {
            (false, _) => Err(SpatialError::InvalidOption("the looseness must be from 1 to 8")),
            (_, false) => Err(SpatialError::InvalidOption("the depth limit must be at most 32")),
            _ => Ok(()),
        }
    }
}

/// The axes that a tree of this many dimensions divides.
const fn divided_axes(dimensions: usize) -> BVec3 {
    assert!(dimensions == 2 || dimensions == 3);
    BVec3::new(true, dimensions == 3, true)
}

/// Bits 0, 1 and 2 of an octant choose the high side in x, y and z.
fn high_sides(octant: usize) -> BVec3 {
    BVec3::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0)
}

/// The part of a cell on one side of a point, on each of the axes.
fn part_of(cell: &Aabb, point: Vec3, octant: usize, axes: BVec3) -> Aabb {
    let is_high = high_sides(octant);
    Aabb { min: Vec3::select(is_high & axes, point, cell.min), max: Vec3::select(!is_high & axes, point, cell.max) }
}

/// A cell as it is drawn: on an axis that is not divided, only as long as its content.
fn outline(cell: &Aabb, content: &Aabb, axes: BVec3) -> Aabb {
    Aabb { min: Vec3::select(axes, cell.min, content.min), max: Vec3::select(axes, cell.max, content.max) }
}
