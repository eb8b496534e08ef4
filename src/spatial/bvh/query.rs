//! The one traversal loop behind every overlap query of a [`Bvh`], compiled anew for each shape.

use super::Bvh;
use crate::geometry::{Aabb, Containment};
use crate::spatial::sah::MAX_DEPTH;
use crate::spatial::walk::{RegionWalk, Tree};
use crate::spatial::{NONE, Observer, QueryCost, Region, SpatialIndex, Step, bytes_of};
use std::ops::Range;

/// The items of a [`Bvh`] that a shape touches, found as they are asked for. It never allocates.
#[derive(Clone, Debug)]
pub struct Touching<'a, R, O> {
    tree: &'a Bvh,
    region: &'a R,
    observer: O,
    /// The nodes that have yet to be tested.
    stack: [u32; MAX_DEPTH + 1],
    stack_len: usize,
    /// What is left of the packed items of the leaf, or of the whole subtree, that was reached last.
    cursor: Range<usize>,
    /// Whether the items under the cursor are inside the shape, and so need no test.
    is_inside: bool,
    /// Items of lower numbers are skipped.
    first_item: u32,
}

impl<R: Region, O: Observer> Touching<'_, R, O> {
    /// Moves the cursor to the next leaf that crosses the shape, or the next subtree inside it. None at the end.
    #[inline]
    fn advance(&mut self) -> Option<()> {
        // Copied to locals, which can stay in registers.
        let nodes = &self.tree.nodes[..];
        let region = self.region;
        let mut stack_len = std::mem::take(&mut self.stack_len);
        loop {
            stack_len = stack_len.checked_sub(1)?;
            let index = self.stack[stack_len];
            let node = &nodes[index as usize];
            let containment = region.classify(&node.bounds);
            self.observer.step(Step::at_node(index, containment != Containment::Outside));
            match containment {
                Containment::Outside => {}
                Containment::Crossing if !node.is_leaf() => {
                    self.stack[stack_len] = node.left_child + 1;
                    self.stack[stack_len + 1] = node.left_child;
                    stack_len += 2;
                }
                _ => {
                    self.cursor = node.item_range();
                    self.is_inside = containment == Containment::Inside;
                    self.stack_len = stack_len;
                    return Some(());
                }
            }
        }
    }
}

impl<R: Region, O: Observer> Iterator for Touching<'_, R, O> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        loop {
            for position in &mut self.cursor {
                let item = self.tree.items[position];
                if !(self.first_item..NONE).contains(&item) {
                    continue;
                }
                if !self.is_inside {
                    self.observer.step(Step::Tested(item));
                }
                if self.is_inside || self.region.touches(&self.tree.item_bounds[position]) {
                    self.observer.step(Step::Hit(item));
                    return Some(item);
                }
            }
            self.advance()?;
        }
    }
}

impl Bvh {
    /// The items that a point, box, sphere, capsule, ray or frustum touches.
    #[inline]
    pub fn touching<'a, R: Region, O: Observer>(&'a self, region: &'a R, observer: O) -> Touching<'a, R, O> {
        Touching {
            tree: self,
            region,
            observer,
            // The root, if there is one, is node 0.
            stack: [0; MAX_DEPTH + 1],
            stack_len: self.nodes.len().min(1),
            cursor: 0..0,
            is_inside: false,
            first_item: 0,
        }
    }

    /// Calls `found` once with every item that `region` touches.
    pub fn query(&self, region: &impl Region, found: impl FnMut(u32)) -> QueryCost {
        let mut cost = QueryCost::default();
        self.touching(region, &mut cost).for_each(found);
        cost
    }

    /// Like [`Bvh::query`], but reports whole leaves, as parts of [`Bvh::leaf_order`], for callers with a finer test.
    pub(crate) fn query_leaves(&self, region: &impl Region, mut found: impl FnMut(std::ops::Range<usize>)) {
        let mut leaves = self.touching(region, ());
        while leaves.advance().is_some() {
            found(leaves.cursor.clone());
        }
    }

    /// The items, leaf after leaf. One that has been removed is `u32::MAX`.
    pub(crate) fn leaf_order(&self) -> &[u32] {
        &self.items
    }
}

impl SpatialIndex for Bvh {}

impl Tree for Bvh {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.nodes.first().map(|root| (0, root.bounds))
    }

    #[inline]
    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let node = &self.nodes[node as usize];
        self.child_nodes(node).iter().zip(0..).map(|(child, side)| (node.left_child + side, child.bounds))
    }

    #[inline]
    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let node = &self.nodes[node as usize];
        let positions = if node.is_leaf() { node.item_range() } else { 0..0 };
        positions.map(|at| (self.items[at], self.item_bounds[at])).filter(|&(item, _)| item != NONE)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.items) + bytes_of(&self.item_bounds) + bytes_of(&self.slots)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        Touching { first_item: walk.first_item, ..self.touching(region, &mut walk.observer) }.for_each(&mut walk.found);
    }
}
