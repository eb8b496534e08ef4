//! Frustum culling for volumes: sifts the BVH's candidates down to those in view, and notes the depths of each.
//!
//! A volume is out of view if it lies wholly outside one of the frustum's planes. For a plane with inward normal `n`,
//! whose inside is `n · point + w >= 0`, that is when even the volume's farthest point along `n` is outside:
//! `extent(n).high < -w`. This keeps a few volumes that miss the frustum near its edges; the rasterizer drops those.
//!
//! ```text
//! candidate bits   0 1 1 0 1 1 0 1 ..
//! spheres' bits    1 1 0 0 1 1 1 1 ..
//! numbers            1     4 5   7 ..     loaded eight at a time, and tested
//! in view            1       5     ..     each with its near and far depth, by which it is binned
//! ```

use super::bins::{Bins, InView};
use super::boxes::Boxes;
use super::cones::Cones;
use super::directions::{Planar, U, V};
use super::grid::ClusterGrid;
use super::lanes::{Floats, Kernel, LANES, LaneList, dispatch, first_lanes};
use super::lists::VolumeKind;
use super::outline::Interval;
use super::shapes::Shapes;
use super::spheres::Spheres;
use super::volumes::{ShapeKind, VolumeSet};
use crate::geometry::View;
use crate::scene::Settings;
use fearless_simd::{mask32x8, prelude::*, u32x8};
use std::ops::Range;

/// A job takes this many 64-bit words of the candidate bits, which stand for 8,192 volumes.
pub const WORDS_PER_JOB: usize = 128;

/// Finds the volumes in view among one range of numbers of one kind.
#[derive(Clone, Debug)]
pub struct SiftJob {
    kind: VolumeKind,
    /// Its share of the candidate bits.
    words: Range<usize>,
    /// The result, for each [`ShapeKind`].
    groups: [InView; 3],
    /// The same volumes by slice.
    bins: [Bins; 3],
    /// The numbers of the candidates of the shape that is being sifted.
    candidate_ids: LaneList<u32>,
}

impl Default for SiftJob {
    fn default() -> Self {
        Self {
            kind: VolumeKind::Light,
            words: 0..0,
            groups: Default::default(),
            bins: Default::default(),
            candidate_ids: LaneList::default(),
        }
    }
}

impl SiftJob {
    /// Gives the job its share of the work: these words of the candidate bits of one kind.
    pub fn assign(&mut self, kind: VolumeKind, words: Range<usize>) {
        self.kind = kind;
        self.words = words;
    }

    #[inline(always)]
    pub fn kind(&self) -> VolumeKind {
        self.kind
    }

    /// What the last run found, for each [`ShapeKind`]. Binning uses it up.
    #[inline(always)]
    pub fn groups(&self) -> &[InView; 3] {
        &self.groups
    }

    /// Sifts the job's share of `candidates`, which has one bit for each volume of `set`.
    pub fn run(&mut self, set: &VolumeSet, candidates: &[u64], view: &View, settings: &Settings) {
        dispatch(settings.cluster_simd, Sift { job: self, set, candidates, view });
    }

    /// Sorts what the last run found into the grid's slices.
    pub fn bin(&mut self, grid: &ClusterGrid, view: &View, settings: &Settings) {
        dispatch(settings.cluster_simd, Bin { job: self, grid, view });
    }

    /// The job's volumes of one shape that reach into a slice.
    #[inline(always)]
    pub fn binned(&self, shape: ShapeKind, slice: usize) -> &[u32] {
        self.bins[shape as usize].of_slice(slice)
    }
}

struct Bin<'a> {
    job: &'a mut SiftJob,
    grid: &'a ClusterGrid,
    view: &'a View,
}

impl Kernel for Bin<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for (bins, group) in self.job.bins.iter_mut().zip(&mut self.job.groups) {
            bins.fill(simd, group, self.grid, self.view);
        }
    }
}

struct Sift<'a> {
    job: &'a mut SiftJob,
    set: &'a VolumeSet,
    candidates: &'a [u64],
    view: &'a View,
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
        let candidate_ids = &self.job.candidate_ids;
        let in_view = &mut self.job.groups[shape as usize];
        in_view.ids.clear();
        in_view.near_depths.clear();
        in_view.far_depths.clear();

        let mut all_depths = Interval::empty(simd);
        for start in (0..candidate_ids.len()).step_by(LANES) {
            let ids = candidate_ids.lanes(start);
            let shapes = T::load(simd, self.set, ids, self.view);
            let depth = shapes.bounds().depth;

            let mut keep = first_lanes(simd, candidate_ids.len() - start);
            keep &= depth.high.simd_ge(self.view.near) & depth.low.simd_le(self.view.far);
            keep &= is_between_sides::<S, U>(simd, &shapes, self.view);
            keep &= is_between_sides::<S, V>(simd, &shapes, self.view);

            in_view.ids.push_where(u32x8::load_array_ref(simd, ids), keep);
            in_view.near_depths.push_where(depth.low, keep);
            in_view.far_depths.push_where(depth.high, keep);
            all_depths.low = keep.select(all_depths.low.min(depth.low), all_depths.low);
            all_depths.high = keep.select(all_depths.high.max(depth.high), all_depths.high);
        }
        in_view.nearest = all_depths.low.reduce_min();
        in_view.farthest = all_depths.high.reduce_max();
    }

    /// Turns the bits of the candidates that have this shape into a list of their numbers.
    #[inline(always)]
    fn list_candidates<S: Simd>(&mut self, simd: S, shape: ShapeKind) {
        let ids = &mut self.job.candidate_ids;
        ids.clear();
        let words = self.job.words.clone();
        let shape_bits = &self.set.shape_bits(shape)[words.clone()];
        if shape_bits.iter().fold(0, |any, bits| any | bits) == 0 {
            return;
        }
        let first_ids = (64 * words.start as u32..).step_by(64);
        for ((candidates, shape_bits), first_id) in self.candidates[words].iter().zip(shape_bits).zip(first_ids) {
            ids.push_set_bits(simd, candidates & shape_bits, first_id);
        }
        ids.pad();
    }
}

/// Whether the volumes reach past both the frustum's left and right side, for [`U`], or its bottom and top, for [`V`].
#[inline(always)]
fn is_between_sides<S: Simd, const AXIS: usize>(simd: S, shapes: &impl Shapes<S>, view: &View) -> mask32x8<S> {
    let half_extent = view.half_extent[AXIS];
    let (slope, offset) = if view.orthographic { (0.0, half_extent) } else { (half_extent, 0.0) };
    let low_side = Planar::<S, AXIS>::across_slope(Floats::splat(simd, -slope));
    let high_side = Planar::<S, AXIS>::across_slope(Floats::splat(simd, slope));
    shapes.extent(low_side).high.simd_ge(-offset) & shapes.extent(high_side).low.simd_le(offset)
}
