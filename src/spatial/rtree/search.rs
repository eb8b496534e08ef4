//! The queries of an R-tree, which test a node's eight boxes at once.

use super::RTree;
use super::node::MAX_ENTRIES;
use crate::geometry::Aabb;
use crate::spatial::lanes::{LaneMasks, observe_tests, set_lanes, with_simd};
use crate::spatial::walk::{RegionWalk, Tree};
use crate::spatial::{Observer, Region, SpatialIndex, Step, bytes_of};
use fearless_simd::Simd;

/// With three entries in each node, this many levels hold more items than there are numbers.
const MAX_LEVELS: usize = 21;

impl RTree {
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        root: u32,
        region: &impl Region,
        walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>,
    ) {
        let mut stack = [root; MAX_LEVELS * MAX_ENTRIES];
        let mut stack_len = 1;
        while stack_len > 0 {
            stack_len -= 1;
            let node = self.node(stack[stack_len]);
            let lanes = node.lanes();
            walk.observer.step(Step::Visited(stack[stack_len]));
            if node.is_leaf() {
                observe_tests(&lanes.numbers, &mut walk.observer);
                for lane in set_lanes(region.touch_lanes(simd, lanes) & lanes.used(simd)) {
                    if lanes.numbers[lane] >= walk.first_item {
                        walk.report(lanes.numbers[lane]);
                    }
                }
                continue;
            }
            let LaneMasks { touching, inside } = region.classify_lanes(simd, lanes);
            for lane in set_lanes(!touching & lanes.used(simd)) {
                walk.observer.step(Step::Pruned(lanes.numbers[lane]));
            }
            for lane in set_lanes(touching & lanes.used(simd)) {
                let child = lanes.numbers[lane];
                if inside >> lane & 1 == 1 {
                    walk.observer.step(Step::Visited(child));
                    walk.accept(self, child);
                } else {
                    stack[stack_len] = child;
                    stack_len += 1;
                }
            }
        }
    }

    #[inline(always)]
    fn entries_if(&self, node: u32, is_leaf: bool) -> impl Iterator<Item = (u32, Aabb)> {
        let node = self.node(node);
        let count = if node.is_leaf() == is_leaf { node.len() } else { 0 };
        (0..count).map(|lane| node.entry(lane)).map(|entry| (entry.number, entry.bounds))
    }
}

impl SpatialIndex for RTree {}

impl Tree for RTree {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.root.map(|root| (root, self.node(root).bounds()))
    }

    #[inline]
    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.entries_if(node, false)
    }

    #[inline]
    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.entries_if(node, true)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.free_nodes) + bytes_of(&self.leaves)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        if let Some(root) = self.root {
            with_simd!(simd => self.search(simd, root, region, walk));
        }
    }
}
