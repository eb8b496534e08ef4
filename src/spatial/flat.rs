use super::{QueryCost, SpatialError, checked};
use crate::geometry::{Aabb, Frustum};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

const LANES: usize = 8;

/// No hierarchy at all: boxes laid out to be tested eight at a time. The baseline that a tree has to beat.
#[derive(Clone, Debug, Default)]
pub struct FlatBoxes {
    /// Indexed by `[block][min or max][axis][lane]`. Unused lanes hold NaN, which passes no test.
    blocks: Vec<[[[f32; LANES]; 3]; 2]>,
}

impl FlatBoxes {
    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let bounds = checked(item, bounds)?;
        let (block, lane) = (item as usize / LANES, item as usize % LANES);
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, [[[f32::NAN; LANES]; 3]; 2]);
        }
        for axis in 0..3 {
            self.blocks[block][0][axis][lane] = bounds.min[axis];
            self.blocks[block][1][axis][lane] = bounds.max[axis];
        }
        Ok(())
    }

    /// Calls `found` with every item that [`Frustum::overlaps`], in rising order.
    pub fn query(&self, frustum: &Frustum, found: impl FnMut(u32)) -> QueryCost {
        dispatch!(Level::new(), simd => self.scan(simd, frustum, found));
        QueryCost { nodes_tested: 0, items_tested: self.blocks.len() * LANES }
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, frustum: &Frustum, mut found: impl FnMut(u32)) {
        // For each plane, only the corner farthest along its normal matters.
        let planes = frustum.planes().map(|plane| (plane, [0, 1, 2].map(|axis| usize::from(plane[axis] > 0.0))));
        for (index, block) in self.blocks.iter().enumerate() {
            let mut lanes = u64::MAX;
            for (plane, side) in &planes {
                let x = f32x8::load_array_ref(simd, &block[side[0] & 1][0]) * plane.x;
                let y = f32x8::load_array_ref(simd, &block[side[1] & 1][1]) * plane.y;
                let z = f32x8::load_array_ref(simd, &block[side[2] & 1][2]) * plane.z;
                lanes &= (x + y + z + plane.w).simd_ge(0.0).to_bitmask();
            }
            while lanes != 0 {
                found((index * LANES) as u32 + lanes.trailing_zeros());
                lanes &= lanes - 1;
            }
        }
    }
}
