use super::BvhOptions;
use super::build::Order;
use super::wide_nodes::{Leaves, WideNodes, leaf_index, observe_pruned};
use crate::geometry::{Aabb, Ray};
use crate::spatial::flat::{observe_tests, offer_entered};
use crate::spatial::lanes::{BoxLanes, LANES, RayLanes, set_lanes, with_simd};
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
    /// Those of each subtree together, so that one inside a shape is reported without a look at its nodes.
    items: Vec<u32>,
    /// The positions in `items` that lie below each inner node, and below each leaf.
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
        let (options, packet_bits) = for_packets(options);
        let binary = Order::of(bounds, options, packet_bits).into_tree(bounds.len(), options.leaf_size);
        let mut leaves = Vec::with_capacity(binary.nodes.len().div_ceil(2));
        let mut item_ranges = [Vec::from_iter(Some(0..binary.items.len() as u32)), Vec::new()];
        let inner = WideNodes::collapse(&binary, |number, positions| {
            item_ranges[number as usize & 1].push(positions.start as u32..positions.end as u32);
            if leaf_index(number).is_none() {
                return;
            }
            let leaf = leaves.push_mut(BoxLanes::EMPTY);
            positions.enumerate().for_each(|(lane, at)| leaf.set(lane, binary.items[at], &binary.item_bounds[at]));
        });
        let root = binary.nodes.first().map(|root| root.bounds);
        let boxes = inner.nodes.iter().flat_map(BoxLanes::entries).map(|(_, bounds)| bounds).chain(root);
        let area = boxes.map(|bounds| f64::from(bounds.surface_area().min(f32::MAX))).sum();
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
        check_all(bounds).map(|()| self.fit(bounds))
    }

    /// The area of all nodes now over their area when built: 1 for a fresh tree, and more as its boxes spread.
    pub fn degradation(&self) -> f32 {
        if self.area_when_built > 0.0 { (self.area / self.area_when_built) as f32 } else { 1.0 }
    }

    pub(crate) fn fit(&mut self, bounds: &[Aabb]) {
        let fit_leaf = |leaf: &mut BoxLanes| {
            let items = leaf.numbers.into_iter().take_while(|&item| item != NONE);
            let moved = items.enumerate().map(|(lane, item)| {
                leaf.set(lane, item, &bounds[item as usize]);
                bounds[item as usize]
            });
            moved.collect()
        };
        self.area = self.inner.fit(&self.leaves.iter_mut().map(fit_leaf).collect::<Vec<Aabb>>());
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, region: &impl Region, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        // For each level, a node and those of its lanes that have yet to be visited.
        let (mut pending, mut height) = ([(0, 0); crate::spatial::sah::MAX_DEPTH], 0);
        let mut index = 0;
        walk.observer.step(Step::Visited(0));
        loop {
            let node = &self.inner.nodes[index as usize];
            let [near, inside] = region.classify_lanes(simd, node);
            observe_pruned(node, near, &mut walk.observer);
            let mut deeper = 0;
            for lane in set_lanes(near & node.used(simd)) {
                let number = node.numbers[lane];
                match leaf_index(number) {
                    _ if inside >> lane & 1 == 1 => {
                        walk.observer.step(Step::Visited(number));
                        self.accept(number, walk);
                    }
                    Some(leaf) => {
                        walk.observer.step(Step::Visited(number));
                        let items = &self.leaves[leaf];
                        observe_tests(items, &mut walk.observer);
                        for lane in set_lanes(region.touch_lanes(simd, items) & items.used(simd)) {
                            if items.numbers[lane] >= walk.first_item {
                                walk.report(items.numbers[lane]);
                            }
                        }
                    }
                    None => deeper |= 1 << lane,
                }
            }
            pending[height] = (index, deeper);
            height += usize::from(deeper != 0);
            let Some((parent, lanes)) = pending[..height].last_mut() else { return };
            let number = self.inner.nodes[*parent as usize].numbers[u32::trailing_zeros(*lanes) as usize % LANES];
            *lanes &= *lanes - 1;
            height -= usize::from(*lanes == 0);
            walk.observer.step(Step::Visited(number));
            index = number / 2;
        }
    }

    fn accept(&self, number: u32, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        let Range { start, end } = self.item_ranges[number as usize & 1][number as usize / 2];
        for &item in &self.items[start as usize..end as usize] {
            if item >= walk.first_item {
                walk.report(item);
            }
        }
    }
}

/// The options with leaves that fit a packet, and the `packet_bits` that suit them.
pub(super) fn for_packets(options: BvhOptions) -> (BvhOptions, u32) {
    let leaf_size = options.leaf_size.min(LANES);
    (BvhOptions { leaf_size, ..options }, leaf_size.ilog2())
}

struct BoxLeaves<'a, W>(&'a [BoxLanes], &'a mut W);

impl<S: Simd, O: Observer, F: FnMut(u32, f32) -> f32> Leaves<S> for BoxLeaves<'_, OrderedWalk<O, F>> {
    #[inline(always)]
    fn observer(&mut self) -> &mut impl Observer {
        &mut self.1.observer
    }

    #[inline(always)]
    fn test(&mut self, _: S, leaf: usize, ray: &RayLanes<S>, _: f32) -> f32 {
        offer_entered(ray, &self.0[leaf], self.1)
    }
}

impl SpatialIndex for WideBvh {}

impl Tree for WideBvh {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.inner.nodes.first().map(|root| (0, root.entries().map(|(_, bounds)| bounds).collect()))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        leaf_index(node).map_or_else(|| &self.inner.nodes[node as usize / 2], |_| &BoxLanes::EMPTY).entries()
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
        with_simd!(simd => self.inner.cast::<true, _>(simd, ray, &mut BoxLeaves(&self.leaves, walk)));
    }
}
