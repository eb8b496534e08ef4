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
        let blocks = self.blocks.get(walk.first_item as usize / LANES..).unwrap_or_default();
        with_simd!(simd => for block in blocks {
            report_touched(simd, block, region, walk);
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
fn observe_tests(items: &BoxLanes, observer: &mut impl Observer) {
    items.numbers.iter().filter(|&&item| item != NONE).for_each(|&item| observer.step(Step::Tested(item)));
}

#[inline(always)]
pub(super) fn report_touched<S: Simd>(
    simd: S,
    items: &BoxLanes,
    region: &impl Region,
    walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>,
) {
    observe_tests(items, &mut walk.observer);
    for lane in set_lanes(region.touch_lanes(simd, items)) {
        if (walk.first_item..NONE).contains(&items.numbers[lane]) {
            walk.report(items.numbers[lane]);
        }
    }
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
