//! A BVH over boxes with eight children in each node.

use super::build::run_builder;
use super::options::BvhOptions;
use super::wide_nodes::{Leaves, WideNodes, leaf_index, observe_pruned};
use super::{Bvh, degradation, finite_area};
use crate::geometry::{Aabb, Ray};
use crate::spatial::lanes::{BoxLanes, LANES, LaneMasks, RayLanes, observe_tests, set_lanes, with_simd};
use crate::spatial::sah::MAX_DEPTH;
use crate::spatial::walk::{OrderedWalk, RegionWalk, Tree};
use crate::spatial::{
    NONE, Observer, Region, SpatialError, SpatialIndex, Step, bytes_of, check_all, check_count, check_leaf_size,
};
use fearless_simd::Simd;
use std::ops::Range;

/// A BVH with up to eight children in each node and eight items in each leaf, all tested at once with SIMD.
#[derive(Clone, Debug, Default)]
pub struct WideBvh {
    inner: WideNodes,
    leaves: Vec<BoxLanes>,
    /// Each subtree's items lie together, so a subtree inside a shape is reported without visiting its nodes.
    items: Vec<u32>,
    /// The positions in `items` that lie below each node. The lowest bit of its number chooses the list.
    item_ranges: [Vec<Range<u32>>; 2],
    item_count: usize,
    area: f64,
    area_when_built: f64,
}

impl WideBvh {
    /// Builds a tree in which `bounds[i]` is item `i`, by collapsing a binary one.
    pub fn build(bounds: &[Aabb], options: BvhOptions) -> Result<Self, SpatialError> {
        check_all(bounds)?;
        Self::of_present(bounds, options)
    }

    pub(crate) fn of_present(bounds: &[Aabb], options: BvhOptions) -> Result<Self, SpatialError> {
        check_leaf_size(options.leaf_size)?;
        let options = options.for_packets();
        let order = run_builder(bounds, options, options.packet_bits());
        let binary = Bvh::from_order(order, bounds.len(), options.leaf_size);
        let mut leaves = Vec::with_capacity(binary.nodes.len().div_ceil(2));
        let mut item_ranges = [Vec::new(), Vec::new()];
        // The root has all the items.
        item_ranges[0].push(0..binary.items.len() as u32);
        let inner = WideNodes::collapse(
            &binary,
            |bounds, _| bounds.surface_area(),
            |number, positions| {
                item_ranges[number as usize & 1].push(positions.start as u32..positions.end as u32);
                if leaf_index(number).is_some() {
                    let leaf = leaves.push_mut(BoxLanes::EMPTY);
                    for (lane, position) in positions.enumerate() {
                        leaf.set(lane, binary.items[position], &binary.item_bounds[position]);
                    }
                }
            },
        );
        let root = binary.nodes.first().map(|root| root.bounds);
        let boxes = inner.nodes.iter().flat_map(BoxLanes::entries).map(|(_, bounds)| bounds).chain(root);
        let area = boxes.map(|bounds| finite_area(&bounds)).sum();
        Ok(Self {
            inner,
            leaves,
            items: binary.items,
            item_ranges,
            item_count: bounds.len(),
            area,
            area_when_built: area,
        })
    }

    /// Moves every item at once, and refits the whole tree.
    pub fn refit(&mut self, bounds: &[Aabb]) -> Result<(), SpatialError> {
        check_count(self.item_count, bounds.len())?;
        check_all(bounds)?;
        self.fit(bounds);
        Ok(())
    }

    /// The area of all nodes now over their area when built: 1 for a fresh tree, and more as its boxes spread.
    ///
    /// Infinite if the tree had no area when it was built, and has some now.
    pub fn degradation(&self) -> f32 {
        degradation(self.area, self.area_when_built)
    }

    /// [`WideBvh::refit`] for boxes that are known to be valid.
    pub(crate) fn fit(&mut self, bounds: &[Aabb]) {
        let fit_leaf = |leaf: &mut BoxLanes| {
            let items = leaf.numbers.into_iter().take_while(|&item| item != NONE);
            let moved = items.enumerate().map(|(lane, item)| {
                leaf.set(lane, item, &bounds[item as usize]);
                bounds[item as usize]
            });
            moved.collect()
        };
        let leaf_bounds: Vec<Aabb> = self.leaves.iter_mut().map(fit_leaf).collect();
        self.area = self.inner.fit(&leaf_bounds);
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, region: &impl Region, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        let mut stack = [Unfinished { node: 0, lanes: 0 }; MAX_DEPTH];
        let mut stack_len = 0;
        let mut index = 0;
        walk.observer.step(Step::Visited(0));
        loop {
            let node = &self.inner.nodes[index as usize];
            let LaneMasks { touching, inside } = region.classify_lanes(simd, node);
            observe_pruned(node, touching, &mut walk.observer);
            // Leaves and subtrees inside the shape are dealt with at once. The other children wait on the stack.
            let mut waiting = 0;
            for lane in set_lanes(touching & node.used(simd)) {
                let number = node.numbers[lane];
                if inside >> lane & 1 == 1 {
                    walk.observer.step(Step::Visited(number));
                    self.accept(number, walk);
                } else if let Some(leaf) = leaf_index(number) {
                    walk.observer.step(Step::Visited(number));
                    let items = &self.leaves[leaf];
                    observe_tests(&items.numbers, &mut walk.observer);
                    for lane in set_lanes(region.touch_lanes(simd, items) & items.used(simd)) {
                        if items.numbers[lane] >= walk.first_item {
                            walk.report(items.numbers[lane]);
                        }
                    }
                } else {
                    waiting |= 1 << lane;
                }
            }
            // Always written, and kept only if a lane is waiting, which avoids a branch.
            stack[stack_len] = Unfinished { node: index, lanes: waiting };
            stack_len += usize::from(waiting != 0);

            let Some(top) = stack[..stack_len].last_mut() else { return };
            let number = self.inner.nodes[top.node as usize].numbers[top.lanes.trailing_zeros() as usize % LANES];
            top.lanes &= top.lanes - 1;
            stack_len -= usize::from(top.lanes == 0);
            walk.observer.step(Step::Visited(number));
            index = number / 2;
        }
    }

    /// Reports a whole subtree without testing it.
    fn accept(&self, number: u32, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        let Range { start, end } = self.item_ranges[number as usize & 1][number as usize / 2];
        for &item in &self.items[start as usize..end as usize] {
            if item >= walk.first_item {
                walk.report(item);
            }
        }
    }
}

/// An inner node, and a bit for each of its children that a search has yet to visit.
#[derive(Clone, Copy)]
struct Unfinished {
    node: u32,
    lanes: u32,
}

struct BoxLeaves<'a, W> {
    leaves: &'a [BoxLanes],
    walk: &'a mut W,
}

impl<S: Simd, O: Observer, F: FnMut(u32, f32) -> f32> Leaves<S> for BoxLeaves<'_, OrderedWalk<O, F>> {
    #[inline(always)]
    fn observer(&mut self) -> &mut impl Observer {
        &mut self.walk.observer
    }

    #[inline(always)]
    fn test(&mut self, _: S, leaf: usize, ray: &RayLanes<S>, _: f32) -> f32 {
        self.walk.test_lanes(ray, &self.leaves[leaf])
    }
}

impl SpatialIndex for WideBvh {}

impl Tree for WideBvh {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.inner.nodes.first().map(|root| (0, root.entries().map(|(_, bounds)| bounds).collect()))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let children = if leaf_index(node).is_some() { &BoxLanes::EMPTY } else { &self.inner.nodes[node as usize / 2] };
        children.entries()
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        leaf_index(node).map_or(&BoxLanes::EMPTY, |leaf| &self.leaves[leaf]).entries()
    }

    fn heap_bytes(&self) -> usize {
        let lists = bytes_of(&self.items) + self.item_ranges.iter().map(bytes_of).sum::<usize>();
        lists + bytes_of(&self.inner.nodes) + bytes_of(&self.leaves)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        if !self.leaves.is_empty() {
            with_simd!(simd => self.search(simd, region, walk));
        }
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        with_simd!(simd => self.inner.cast::<true, _>(simd, ray, &mut BoxLeaves { leaves: &self.leaves, walk }));
    }
}
