//! Structures that find boxes quickly. Each stores numbered items, and answers exactly as a test of every box would.

pub mod bsp;
mod bvh;
mod flat;
mod octree;
pub mod rooms;

pub use bvh::Bvh;
pub(crate) use bvh::BvhBuild;
pub use flat::FlatBoxes;
pub use octree::LooseOctree;

use crate::geometry::{Aabb, Containment, Frustum};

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
}

/// A shape that a structure can be searched with.
pub trait Region {
    /// Where `bounds` lies. If a box is outside or inside, so must be every box within it.
    fn classify(&self, bounds: &Aabb) -> Containment;
}

impl Region for Frustum {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        Frustum::classify(self, bounds)
    }
}

impl Region for Aabb {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        match (self.overlaps(bounds), self.contains(bounds)) {
            (false, _) => Containment::Outside,
            (true, false) => Containment::Crossing,
            (true, true) => Containment::Inside,
        }
    }
}

/// The work that one query did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryCost {
    /// Nodes whose box was tested.
    pub nodes_tested: usize,
    /// Items whose box was tested. Those accepted with a whole subtree are not.
    pub items_tested: usize,
}

fn checked(item: u32, bounds: Aabb) -> Result<Aabb, SpatialError> {
    if bounds.is_valid() { Ok(bounds) } else { Err(SpatialError::InvalidBounds(item)) }
}
