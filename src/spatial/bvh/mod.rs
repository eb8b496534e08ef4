mod build;

pub(crate) use build::BvhBuild;

use super::{QueryCost, Region, SpatialError, checked};
use crate::geometry::{Aabb, Containment};
use std::ops::Range;

/// The builder never makes a deeper tree, so a traversal stack of this size cannot overflow.
const MAX_DEPTH: usize = 64;
const NONE: u32 = u32::MAX;

/// A bounding volume hierarchy, built by the binned surface area heuristic (SAH).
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
    /// Builds a tree in which `bounds[i]` is item `i`, with at most `leaf_size` items in a leaf.
    pub fn build(bounds: &[Aabb], leaf_size: usize) -> Result<Self, SpatialError> {
        if leaf_size == 0 {
            return Err(SpatialError::ZeroLeafSize);
        }
        (0..).zip(bounds).try_for_each(|(item, &bounds)| checked(item, bounds).map(drop))?;
        let mut tree = Self::default();
        BvhBuild::default().build_at_once(bounds, leaf_size, &mut tree);
        Ok(tree)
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

    /// Calls `found` once with every item whose box is not outside `region`.
    pub fn query(&self, region: &impl Region, mut found: impl FnMut(u32)) -> QueryCost {
        let mut items_tested = 0;
        let nodes_tested = self.traverse(region, |range, containment| {
            let is_inside = containment == Containment::Inside;
            items_tested += if is_inside { 0 } else { range.len() };
            for (&item, bounds) in self.items[range.clone()].iter().zip(&self.item_bounds[range]) {
                if item != NONE && (is_inside || region.classify(bounds) != Containment::Outside) {
                    found(item);
                }
            }
        });
        QueryCost { nodes_tested, items_tested }
    }

    /// Like [`Bvh::query`], but reports every item of a leaf that it reaches, for callers with a finer test.
    pub(crate) fn query_leaves(&self, region: &impl Region, mut found: impl FnMut(u32)) {
        self.traverse(region, |range, _| self.items[range].iter().filter(|&&i| i != NONE).for_each(|&i| found(i)));
    }

    /// Calls `visit` with the box and the depth of every node, parents first.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        let mut queue: std::collections::VecDeque<_> = self.nodes.first().map(|root| (root, 0)).into_iter().collect();
        while let Some((node, depth)) = queue.pop_front() {
            visit(node.bounds, depth);
            queue.extend(self.children(node).iter().map(|child| (child, depth + 1)));
        }
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        for (index, node) in (0..).zip(&self.nodes) {
            if node.bounds != self.fitted_bounds(node) {
                return Err("a node's box does not fit what is below it");
            }
            if let [left, right] = self.children(node) {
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

    /// Reports the items of each subtree inside `region` and each leaf crossing it. Returns the nodes tested.
    fn traverse(&self, region: &impl Region, mut reached: impl FnMut(Range<usize>, Containment)) -> usize {
        let mut stack = [0; MAX_DEPTH + 1];
        let (mut height, mut nodes_tested) = (self.nodes.len().min(1), 0);
        while height > 0 {
            height -= 1;
            let node = &self.nodes[stack[height] as usize];
            nodes_tested += 1;
            match region.classify(&node.bounds) {
                Containment::Outside => {}
                Containment::Crossing if node.left_child != NONE => {
                    (stack[height], stack[height + 1]) = (node.left_child + 1, node.left_child);
                    height += 2;
                }
                containment => reached(node.item_range(), containment),
            }
        }
        nodes_tested
    }

    fn place_of(&self, item: u32) -> Result<Place, SpatialError> {
        self.places
            .get(item as usize)
            .copied()
            .filter(|place| place.leaf != NONE)
            .ok_or(SpatialError::UnknownItem(item))
    }

    fn children(&self, node: &Node) -> &[Node] {
        if node.left_child == NONE { &[] } else { &self.nodes[node.left_child as usize..][..2] }
    }

    fn fitted_bounds(&self, node: &Node) -> Aabb {
        match self.children(node) {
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
