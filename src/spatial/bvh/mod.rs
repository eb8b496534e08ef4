//! Bounding volume hierarchies: the binary tree here, and its builders and other forms in the modules below.

mod bottom_up;
mod build;
mod dynamic;
mod leaf_order;
mod mesh;
mod options;
mod packed;
mod packets;
mod paused;
mod query;
mod spatial_splits;
mod top_down;
mod two_level;
mod wide;
mod wide_nodes;

pub use dynamic::DynamicBvh;
pub use mesh::{MeshBvh, SurfaceHit};
pub use options::{BvhBuilder, BvhOptions};
pub use packed::PackedNode;
pub(crate) use paused::BvhBuild;
pub use query::Touching;
pub use two_level::{Instance, TwoLevelBvh};
pub use wide::WideBvh;

use super::sah::MAX_DEPTH;
use super::{NONE, SpatialError, SpatialIndex, check_all, check_count, checked};
use crate::geometry::Aabb;
use leaf_order::Primitive;
use std::ops::Range;

/// A refitted tree is built again once it costs this many times what it did.
pub(super) const REBUILD_ABOVE_DEGRADATION: f32 = 1.5;

/// A bounding volume hierarchy: a binary tree in which each node has the box around its items.
///
/// Nodes lie in one flat array, and the items of every subtree are packed together. Moving an item refits the
/// boxes above it; [`Bvh::degradation`] tells when a rebuild would pay.
#[derive(Clone, Debug, Default)]
pub struct Bvh {
    nodes: Vec<Node>,
    /// In leaf order. A removed item leaves `NONE` and an empty box, so that the ranges stay packed.
    items: Vec<u32>,
    item_bounds: Vec<Aabb>,
    /// Indexed by item.
    slots: Vec<ItemSlot>,
    /// The sum of [`Node::cost`] over all nodes.
    cost: f64,
    cost_when_built: f64,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Aabb,
    /// The right child follows the left. A leaf has `NONE`.
    left_child: u32,
    parent: u32,
    first_item: u32,
    item_count: u32,
}

/// Where an item is stored.
#[derive(Clone, Copy, Debug)]
struct ItemSlot {
    /// `NONE` for an item that is absent.
    leaf: u32,
    /// In `Bvh::items`.
    position: u32,
}

impl Node {
    /// A leaf that has yet to be fitted.
    fn leaf(items: Range<usize>, parent: u32) -> Self {
        Self {
            bounds: Aabb::EMPTY,
            left_child: NONE,
            parent,
            first_item: items.start as u32,
            item_count: items.len() as u32,
        }
    }

    /// Gives a leaf two children, and returns the index of the left one.
    #[inline]
    fn split(nodes: &mut Vec<Self>, index: usize, left_count: usize) -> usize {
        let Range { start, end } = nodes[index].item_range();
        let middle = start + left_count;
        let left = nodes.len();
        nodes[index].left_child = left as u32;
        nodes.extend([Self::leaf(start..middle, index as u32), Self::leaf(middle..end, index as u32)]);
        left
    }

    #[inline]
    fn is_leaf(&self) -> bool {
        self.left_child == NONE
    }

    fn item_range(&self) -> Range<usize> {
        self.first_item as usize..(self.first_item + self.item_count) as usize
    }

    /// This node's term in the SAH: the chance of entering it, times the tests that then follow.
    fn cost(&self) -> f64 {
        let tests = if self.is_leaf() { self.item_count } else { 2 };
        finite_area(&self.bounds) * f64::from(tests)
    }
}

/// The surface area of a box, or the largest `f32` if it overflows.
#[inline]
fn finite_area(bounds: &Aabb) -> f64 {
    f64::from(bounds.surface_area().min(f32::MAX))
}

/// A tree's cost now over its cost when built.
fn degradation(cost: f64, cost_when_built: f64) -> f32 {
    if cost_when_built > 0.0 {
        (cost / cost_when_built) as f32
    } else if cost > 0.0 {
        // It was built over one point or line, which said nothing about how the items should be grouped.
        f32::INFINITY
    } else {
        1.0
    }
}

impl Bvh {
    /// Moves every item at once, and refits the whole tree. Items that were removed stay out.
    pub fn refit(&mut self, bounds: &[Aabb]) -> Result<(), SpatialError> {
        check_count(self.slots.len(), bounds.len())?;
        check_all(bounds)?;
        self.fit(bounds);
        Ok(())
    }

    /// [`Bvh::refit`] for boxes that are known to be valid.
    pub(super) fn fit(&mut self, bounds: &[Aabb]) {
        for (stored, &item) in self.item_bounds.iter_mut().zip(&self.items) {
            // A removed item is `NONE`, which is past the end of `bounds`.
            *stored = bounds.get(item as usize).copied().unwrap_or(Aabb::EMPTY);
        }
        self.fit_all();
    }

    /// Moves an item, and refits the nodes above it.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let slot = self.slot_of(item)?;
        self.item_bounds[slot.position as usize] = checked(item, bounds)?;
        self.refit_from(slot.leaf);
        Ok(())
    }

    /// Takes an item out, and refits the nodes above it.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let slot = self.slot_of(item)?;
        self.slots[item as usize].leaf = NONE;
        self.items[slot.position as usize] = NONE;
        self.item_bounds[slot.position as usize] = Aabb::EMPTY;
        self.refit_from(slot.leaf);
        Ok(())
    }

    /// The SAH cost now over the cost when built: 1 for a fresh tree, and more as its boxes spread.
    ///
    /// Infinite if the tree had no area when it was built, and has some now.
    pub fn degradation(&self) -> f32 {
        degradation(self.cost, self.cost_when_built)
    }

    /// Calls `visit` with the box and the depth of every node, parents first.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        for node in self.nodes() {
            visit(node.bounds, node.depth);
        }
    }

    /// The boxes of all the items below each child of a node. None for a leaf.
    #[cfg(feature = "render")]
    pub(crate) fn item_bounds_of_children(&self, node: u32) -> Option<[&[Aabb]; 2]> {
        let left = self.nodes.get(node as usize).filter(|node| !node.is_leaf())?.left_child as usize;
        Some([left, left + 1].map(|child| &self.item_bounds[self.nodes[child].item_range()]))
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        for (index, node) in (0..).zip(&self.nodes) {
            if node.bounds != self.fitted_bounds(node) {
                return Err("a node's box does not fit what is below it");
            }
            if let [left, right] = self.child_nodes(node) {
                let left_items = left.item_range();
                let right_items = right.item_range();
                if left_items.end != right_items.start || node.item_range() != (left_items.start..right_items.end) {
                    return Err("two children do not share out their parent's items");
                }
                if left.parent != index || right.parent != index {
                    return Err("a child names another parent");
                }
            }
        }
        let mut live = (0..).zip(&self.slots).filter(|(_, slot)| slot.leaf != NONE);
        if live.any(|(item, slot)| self.items[slot.position as usize] != item) {
            return Err("an item is not where the tree recorded it");
        }
        if self.nodes().iter().any(|node| node.depth as usize >= MAX_DEPTH) {
            return Err("the tree is deeper than the traversal stack");
        }
        Ok(())
    }

    /// Fills a tree that has only its nodes. `item_count` is more than any item's number.
    fn take_items(&mut self, primitives: impl Iterator<Item = Primitive> + Clone, item_count: usize) {
        self.items.clear();
        self.items.extend(primitives.clone().map(|primitive| primitive.item));
        self.item_bounds.clear();
        self.item_bounds.extend(primitives.map(|primitive| primitive.bounds));
        self.slots.clear();
        self.slots.resize(item_count, ItemSlot { leaf: NONE, position: 0 });
        for (leaf, node) in (0..).zip(&self.nodes).filter(|(_, node)| node.is_leaf()) {
            for position in node.item_range() {
                self.slots[self.items[position] as usize] = ItemSlot { leaf, position: position as u32 };
            }
        }
        self.fit_all();
    }

    fn fit_all(&mut self) {
        let mut cost = 0.0;
        // Children follow their parent in the array, so this order is bottom-up.
        for index in (0..self.nodes.len()).rev() {
            let node = Node { bounds: self.fitted_bounds(&self.nodes[index]), ..self.nodes[index] };
            self.nodes[index].bounds = node.bounds;
            cost += node.cost();
        }
        self.cost = cost;
    }

    fn slot_of(&self, item: u32) -> Result<ItemSlot, SpatialError> {
        match self.slots.get(item as usize) {
            Some(&slot) if slot.leaf != NONE => Ok(slot),
            _ => Err(SpatialError::UnknownItem(item)),
        }
    }

    fn child_nodes(&self, node: &Node) -> &[Node] {
        if node.is_leaf() { &[] } else { &self.nodes[node.left_child as usize..][..2] }
    }

    #[inline]
    fn fitted_bounds(&self, node: &Node) -> Aabb {
        match self.child_nodes(node) {
            [left, right] => left.bounds.union(&right.bounds),
            _ => self.item_bounds[node.item_range()].iter().copied().collect(),
        }
    }

    /// Refits a node and then its ancestors, stopping at the first whose box does not change.
    fn refit_from(&mut self, mut index: u32) {
        while let Some(&old) = self.nodes.get(index as usize) {
            let new = Node { bounds: self.fitted_bounds(&old), ..old };
            if new.bounds == old.bounds {
                return;
            }
            self.cost += new.cost() - old.cost();
            self.nodes[index as usize] = new;
            index = new.parent;
        }
    }
}
