//! Sifts the BVH's candidates down to the volumes in view, and notes the depths that each spans.

use super::VolumeSet;
use super::lanes::{Kernel, LANES, LaneList, Vectors, first_lanes};
use super::shapes::{Boxes, Cones, Shapes, Spheres};
use super::volumes::ShapeKind;
use crate::geometry::View;
use fearless_simd::{prelude::*, u32x8};
use std::ops::Range;

/// A job takes this many 64-bit words of the candidate bits.
pub const WORDS_PER_JOB: usize = 128;

/// The volumes in view among one run of numbers.
#[derive(Clone, Debug, Default)]
pub struct SiftJob {
    pub kind: usize,
    pub words: Range<usize>,
    pub by_shape: [InView; 3],
    candidates: LaneList<u32>,
}

/// In rising order of id.
#[derive(Clone, Debug, Default)]
pub struct InView {
    pub ids: LaneList<u32>,
    pub near_depths: LaneList<f32>,
    pub far_depths: LaneList<f32>,
    /// The nearest and the farthest of them all.
    pub depths: [f32; 2],
}

pub struct Sift<'a> {
    pub job: &'a mut SiftJob,
    pub set: &'a VolumeSet,
    pub candidates: &'a [u64],
    pub view: &'a View,
}

impl Kernel for Sift<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        self.sift::<S, Spheres<S>>(simd, ShapeKind::Sphere);
        self.sift::<S, Cones<S>>(simd, ShapeKind::Cone);
        self.sift::<S, Boxes<S>>(simd, ShapeKind::Box);
    }
}

impl Sift<'_> {
    #[inline(always)]
    fn sift<S: Simd, T: Shapes<S>>(&mut self, simd: S, shape: ShapeKind) {
        self.list_candidates(simd, shape);
        let (candidates, out) = (&self.job.candidates, &mut self.job.by_shape[shape as usize]);
        out.ids.clear();
        out.near_depths.clear();
        out.far_depths.clear();
        let planes = self.view.view_planes();
        let mut all = super::outline::Span::splat(simd, f32::MAX, f32::MIN);
        for start in (0..candidates.len()).step_by(LANES) {
            let ids = candidates.lanes(start);
            let shapes = T::load(simd, self.set, ids, self.view);
            let [.., depth] = shapes.bounds();
            let mut keep = first_lanes(simd, candidates.len() - start);
            keep &= depth.high.simd_ge(self.view.near) & depth.low.simd_le(self.view.far);
            for plane in &planes[..4] {
                keep &= shapes.reach(Vectors::splat(simd, plane.truncate())).simd_ge(-plane.w);
            }
            out.ids.push_where(u32x8::load_array_ref(simd, ids), keep);
            out.near_depths.push_where(depth.low, keep);
            out.far_depths.push_where(depth.high, keep);
            all.low = keep.select(all.low.min(depth.low), all.low);
            all.high = keep.select(all.high.max(depth.high), all.high);
        }
        // No slice selects a lane that starts this far away.
        out.near_depths.pad_with(f32::INFINITY);
        out.depths = [all.low.reduce_min(), all.high.reduce_max()];
    }

    /// Turns bits into numbers, a byte at a time.
    #[inline(always)]
    fn list_candidates<S: Simd>(&mut self, simd: S, shape: ShapeKind) {
        let list = &mut self.job.candidates;
        list.clear();
        let lane_numbers = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for word in self.job.words.clone() {
            let mut bits = self.candidates[word] & self.set.members[shape as usize][word];
            while bits != 0 {
                let shift = bits.trailing_zeros() & !7;
                let byte = fearless_simd::mask32x8::from_bitmask(simd, bits >> shift & 0xff);
                list.push_where(lane_numbers + (64 * word as u32 + shift), byte);
                bits &= !(0xff << shift);
            }
        }
        list.pad();
    }
}
