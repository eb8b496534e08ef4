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
    pending: [u32; MAX_DEPTH + 1],
    height: usize,
    /// What is left of the packed items of the leaf, or of the whole subtree, that was reached last.
    cursor: Range<usize>,
    is_inside: bool,
    first_item: u32,
}

impl<R: Region, O: Observer> Touching<'_, R, O> {
    /// Moves the cursor to the next leaf that crosses the shape, or the next subtree inside it.
    #[inline]
    fn advance(&mut self) -> Option<()> {
        // In locals, which can stay in registers.
        let (nodes, region, mut height) = (&self.tree.nodes[..], self.region, std::mem::take(&mut self.height));
        loop {
            height = height.checked_sub(1)?;
            let index = self.pending[height];
            let node = &nodes[index as usize];
            let place = region.classify(&node.bounds);
            self.observer.step(if place == Containment::Outside { Step::Pruned(index) } else { Step::Visited(index) });
            match place {
                Containment::Outside => {}
                Containment::Crossing if node.left_child != NONE => {
                    (self.pending[height], self.pending[height + 1]) = (node.left_child + 1, node.left_child);
                    height += 2;
                }
                _ => {
                    (self.cursor, self.is_inside, self.height) =
                        (node.item_range(), place == Containment::Inside, height);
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
        let (pending, height) = ([0; MAX_DEPTH + 1], self.nodes.len().min(1));
        Touching { tree: self, region, observer, pending, height, cursor: 0..0, is_inside: false, first_item: 0 }
    }

    /// Calls `found` once with every item that `region` touches.
    pub fn query(&self, region: &impl Region, found: impl FnMut(u32)) -> QueryCost {
        let mut cost = QueryCost::default();
        self.touching(region, &mut cost).for_each(found);
        cost
    }

    /// Like [`Bvh::query`], but reports every item of a leaf that it reaches, for callers with a finer test.
    pub(crate) fn query_leaves(&self, region: &impl Region, mut found: impl FnMut(u32)) {
        let mut leaves = self.touching(region, ());
        while leaves.advance().is_some() {
            self.items[leaves.cursor.clone()].iter().filter(|&&item| item != NONE).for_each(|&item| found(item));
        }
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
        let positions = if node.left_child == NONE { node.item_range() } else { 0..0 };
        positions.map(|at| (self.items[at], self.item_bounds[at])).filter(|&(item, _)| item != NONE)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.items) + bytes_of(&self.item_bounds) + bytes_of(&self.places)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        Touching { first_item: walk.first_item, ..self.touching(region, &mut walk.observer) }.for_each(&mut walk.found);
    }
}
