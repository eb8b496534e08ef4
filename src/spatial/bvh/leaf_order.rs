//! What every builder returns: the items in the order of the leaves, and a rank for each gap between two of them.
//!
//! That describes a tree. The whole list splits at the gap of the highest rank, and then each part does the same:
//!
//! ```text
//! primitives    a   b   c   d          root
//! split ranks     1   2   1           /    \
//!                                  (a b)  (c d)
//! ```

use crate::geometry::Aabb;
use crate::spatial::present;

/// An item with its box, or with a part of its box after a spatial split.
///
/// At 32 bytes it is swapped in two whole moves. Two that overlapped would stall the next swap.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(super) struct Primitive {
    pub bounds: Aabb,
    pub item: u32,
}

/// A primitive for each valid box.
pub(super) fn primitives(bounds: &[Aabb]) -> Vec<Primitive> {
    let mut primitives = Vec::with_capacity(bounds.len());
    primitives.extend(present(bounds).map(|(item, bounds)| Primitive { bounds, item }));
    primitives
}

pub(super) fn boxes(primitives: &[Primitive]) -> impl Iterator<Item = Aabb> {
    primitives.iter().map(|primitive| primitive.bounds)
}

#[derive(Default)]
pub(super) struct LeafOrder {
    pub primitives: Vec<Primitive>,
    /// The rank of the gap before each primitive. A range whose ranks are all zero is split by the SAH.
    pub split_ranks: Vec<u8>,
}

impl LeafOrder {
    pub fn with_capacity(count: usize) -> Self {
        Self { primitives: Vec::with_capacity(count), split_ranks: Vec::with_capacity(count) }
    }
}

/// The rank of the gap between the children of a node at this depth.
pub(super) fn rank_at_depth(depth: usize) -> u8 {
    u8::MAX - depth.min(usize::from(u8::MAX)) as u8
}
