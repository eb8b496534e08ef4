mod bottom_up;
mod build;
mod dynamic;
mod mesh;
mod packed;
mod packets;
mod paused;
mod query;
mod spatial_splits;
mod top_down;
mod two_level;
mod wide;
mod wide_nodes;

pub use build::{BvhBuilder, BvhOptions};
pub use dynamic::DynamicBvh;
pub use mesh::{MeshBvh, SurfaceHit};
pub use packed::PackedNode;
pub(crate) use paused::BvhBuild;
pub use query::Touching;
pub use two_level::{Instance, TwoLevelBvh};
pub use wide::WideBvh;

use super::sah::MAX_DEPTH;
use super::{NONE, SpatialError, SpatialIndex, check_all, check_count, checked};
use crate::geometry::Aabb;
use build::Primitive;
use std::ops::Range;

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
    places: Vec<Place>,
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

#[derive(Clone, Copy, Debug)]
struct Place {
    leaf: u32,
    position: u32,
}

impl Node {
    /// A leaf that has yet to be fitted.
    fn over(items: Range<usize>, parent: u32) -> Self {
        let (first_item, item_count) = (items.start as u32, items.len() as u32);
        Self { bounds: Aabb::EMPTY, left_child: NONE, parent, first_item, item_count }
    }

    /// Gives a leaf two children, and returns the index of the left one.
    #[inline]
    fn split(nodes: &mut Vec<Self>, index: usize, left_count: usize) -> usize {
        let (Range { start, end }, left) = (nodes[index].item_range(), nodes.len());
        nodes[index].left_child = left as u32;
        nodes.extend([start..start + left_count, start + left_count..end].map(|items| Self::over(items, index as u32)));
        left
    }

    fn item_range(&self) -> Range<usize> {
        self.first_item as usize..(self.first_item + self.item_count) as usize
    }

    /// This node's term in the SAH: the chance of entering it, times the tests that then follow.
    fn cost(&self) -> f64 {
        let tests = if self.left_child == NONE { self.item_count } else { 2 };
        f64::from(self.bounds.surface_area().min(f32::MAX)) * f64::from(tests)
    }
}

impl Bvh {
    /// Moves every item at once, and refits the whole tree. Items that were removed stay out.
    pub fn refit(&mut self, bounds: &[Aabb]) -> Result<(), SpatialError> {
        check_count(self.places.len(), bounds.len())?;
        check_all(bounds).map(|()| self.fit(bounds))
    }

    /// [`Bvh::refit`] for boxes that are known to be valid.
    pub(super) fn fit(&mut self, bounds: &[Aabb]) {
        for (slot, &item) in self.item_bounds.iter_mut().zip(&self.items) {
            *slot = bounds.get(item as usize).copied().unwrap_or(Aabb::EMPTY);
        }
        self.fit_all();
    }

    /// Moves an item, and refits the nodes above it.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let (place, bounds) = (self.place_of(item)?, checked(item, bounds)?);
        self.item_bounds[place.position as usize] = bounds;
        self.refit_from(place.leaf);
        Ok(())
    }

    /// Takes an item out, and refits the nodes above it.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let place = self.place_of(item)?;
        self.places[item as usize].leaf = NONE;
        self.items[place.position as usize] = NONE;
        self.item_bounds[place.position as usize] = Aabb::EMPTY;
        self.refit_from(place.leaf);
        Ok(())
    }

    /// The SAH cost now over the cost when built: 1 for a fresh tree, and more as its boxes spread.
    pub fn degradation(&self) -> f32 {
        if self.cost_when_built > 0.0 { (self.cost / self.cost_when_built) as f32 } else { 1.0 }
    }

    /// Calls `visit` with the box and the depth of every node, parents first.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        self.nodes().into_iter().for_each(|node| visit(node.bounds, node.depth));
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        for (index, node) in (0..).zip(&self.nodes) {
            if node.bounds != self.fitted_bounds(node) {
                return Err("a node's box does not fit what is below it");
            }
            if let [left, right] = self.child_nodes(node) {
                let (left_items, right_items) = (left.item_range(), right.item_range());
                if left_items.end != right_items.start || node.item_range() != (left_items.start..right_items.end) {
                    return Err("two children do not share out their parent's items");
                }
                if left.parent != index || right.parent != index {
                    return Err("a child names another parent");
                }
            }
        }
        let mut live = (0..).zip(&self.places).filter(|(_, place)| place.leaf != NONE);
        if live.any(|(item, place)| self.items[place.position as usize] != item) {
            return Err("an item is not where the tree recorded it");
        }
        let mut deepest = 0;
        self.for_each_node(|_, depth| deepest = deepest.max(depth));
        if (deepest as usize) < MAX_DEPTH { Ok(()) } else { Err("the tree is deeper than the traversal stack") }
    }

    /// Fills a tree that has only its nodes. `item_count` is more than any item's number.
    fn take_items(&mut self, primitives: impl Iterator<Item = Primitive> + Clone, item_count: usize) {
        self.items.clear();
        self.items.extend(primitives.clone().map(|primitive| primitive.item));
        self.item_bounds.clear();
        self.item_bounds.extend(primitives.map(|primitive| primitive.bounds));
        self.places.clear();
        self.places.resize(item_count, Place { leaf: NONE, position: 0 });
        for (leaf, node) in (0..).zip(&self.nodes).filter(|(_, node)| node.left_child == NONE) {
            for position in node.item_range() {
                self.places[self.items[position] as usize] = Place { leaf, position: position as u32 };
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

    fn place_of(&self, item: u32) -> Result<Place, SpatialError> {
        self.places
            .get(item as usize)
            .copied()
            .filter(|place| place.leaf != NONE)
            .ok_or(SpatialError::UnknownItem(item))
    }

    fn child_nodes(&self, node: &Node) -> &[Node] {
        if node.left_child == NONE { &[] } else { &self.nodes[node.left_child as usize..][..2] }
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
