//! The two ways to search with no hierarchy at all.

use super::lanes::{BoxLanes, LANES, RayLanes, set_lanes, with_simd};
use super::walk::{OrderedWalk, RegionWalk, Tree};
use super::{NONE, Observer, QueryCost, Region, SpatialError, SpatialIndex, Step, bytes_of, checked, present};
use crate::geometry::{Aabb, Frustum, Ray};
use fearless_simd::Simd;

/// Tests every box, one by one: the answers that every other structure must give.
///
/// Box `i` is item `i`. One that is not valid, such as [`Aabb::EMPTY`], is never found.
#[derive(Clone, Debug, Default)]
pub struct BruteForce(pub Vec<Aabb>);

impl SpatialIndex for BruteForce {}

impl Tree for BruteForce {
    fn strays(&self) -> impl Iterator<Item = (u32, Aabb)> {
        present(&self.0)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

/// Boxes laid out to be tested eight at a time. The baseline that a tree has to beat.
#[derive(Clone, Debug, Default)]
pub struct FlatBoxes {
    blocks: Vec<BoxLanes>,
}

impl FlatBoxes {
    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let (bounds, block) = (checked(item, bounds)?, item as usize / LANES);
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, BoxLanes::EMPTY);
        }
        self.blocks[block].set(item as usize % LANES, item, &bounds);
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let lane = item as usize % LANES;
        let block = self.blocks.get_mut(item as usize / LANES).filter(|block| block.numbers[lane] != NONE);
        block.ok_or(SpatialError::UnknownItem(item))?.set(lane, NONE, &Aabb::EMPTY);
        Ok(())
    }

    /// Calls `found` with every item that [`Frustum::overlaps`], in rising order.
    pub fn query(&self, frustum: &Frustum, found: impl FnMut(u32)) -> QueryCost {
        self.overlapping(frustum, (), found);
        QueryCost { nodes_tested: 0, items_tested: self.blocks.len() * LANES }
    }
}

impl SpatialIndex for FlatBoxes {}

impl Tree for FlatBoxes {
    fn strays(&self) -> impl Iterator<Item = (u32, Aabb)> {
        self.blocks.iter().flat_map(BoxLanes::entries)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.blocks)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        // A bit for each of 64 items: one loop over them mispredicts less than a loop for each block.
        let groups = self.blocks.chunks(64 / LANES).zip((0..).step_by(64)).skip(walk.first_item as usize / 64);
        with_simd!(simd => for (blocks, first_in_group) in groups {
            let mut touched = 0;
            for (block, shift) in blocks.iter().zip((0..).step_by(LANES)) {
                observe_tests(block, &mut walk.observer);
                touched |= u64::from(region.touch_lanes(simd, block) & block.used(simd)) << shift;
            }
            touched &= u64::MAX << walk.first_item.saturating_sub(first_in_group);
            while touched != 0 {
                walk.report(first_in_group + touched.trailing_zeros());
                touched &= touched - 1;
            }
        });
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        with_simd!(simd => {
            let ray = RayLanes::new(simd, ray);
            for block in &self.blocks {
                if offer_entered(&ray, block, walk) < 0.0 {
                    break;
                }
            }
        });
    }
}

#[inline(always)]
pub(super) fn observe_tests(items: &BoxLanes, observer: &mut impl Observer) {
    items.numbers.iter().filter(|&&item| item != NONE).for_each(|&item| observer.step(Step::Tested(item)));
}

/// Returns the limit that is left.
#[inline(always)]
pub(super) fn offer_entered<S: Simd>(
    ray: &RayLanes<S>,
    items: &BoxLanes,
    walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>,
) -> f32 {
    observe_tests(items, &mut walk.observer);
    let (entered, distances) = ray.entries(items, walk.limit);
    for lane in set_lanes(entered) {
        walk.offer(items.numbers[lane], distances[lane]);
    }
    walk.limit
}
