//! Sorts the volumes in view into the slices that their depths overlap.
//!
//! To test every volume against every slice would waste most tests, since the near slices are many and thin. So the
//! slices are swept from far to near, and a volume leaves the sweep once it lies wholly behind the slices to come:
//!
//! ```text
//! slice        3       2       1       0
//! volume 4   ├───┤                             in bin 3
//! volume 7   · · · ├───────┤                   in bins 2 and 1
//! volume 9   · · · · · · · · · · · ├──┤        in bin 0              · tested, and found to be nearer
//! ```

use super::grid::ClusterGrid;
use super::lanes::{Floats, LANES, LaneList, compress_into};
use crate::geometry::View;
use fearless_simd::{prelude::*, u32x8};
use std::ops::Range;

/// Volumes of one shape that are in view, in rising order of id. The three lists run side by side.
#[derive(Clone, Debug, Default)]
pub struct InView {
    pub ids: LaneList<u32>,
    pub near_depths: LaneList<f32>,
    pub far_depths: LaneList<f32>,
    /// The least of `near_depths`.
    pub nearest: f32,
    /// The greatest of `far_depths`.
    pub farthest: f32,
}

/// For each slice, the numbers of the volumes that reach into it, in rising order.
#[derive(Clone, Debug, Default)]
pub struct Bins {
    /// One slice after another.
    ids: LaneList<u32>,
    /// Where each slice's numbers are.
    ranges: Vec<Range<usize>>,
}

impl Bins {
    #[inline(always)]
    pub fn of_slice(&self, slice: usize) -> &[u32] {
        self.ranges.get(slice).map_or(&[], |range| &self.ids.as_slice()[range.clone()])
    }

    /// It uses up `volumes`.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, volumes: &mut InView, grid: &ClusterGrid, view: &View) {
        self.ids.clear();
        self.ranges.clear();
        if volumes.ids.len() == 0 {
            return;
        }
        self.ranges.resize(grid.stored_slice_count(), 0..0);
        for slice in (0..grid.stored_slice_count()).rev() {
            let Some([near, far]) = grid.padded_slice(slice, view) else { continue };
            if near <= volumes.farthest && far >= volumes.nearest {
                let start = self.ids.len();
                let next_slice = slice.checked_sub(1).and_then(|next| grid.padded_slice(next, view));
                self.sweep(simd, volumes, [near, far], next_slice.map_or(f32::MIN, |[_, next_far]| next_far));
                self.ranges[slice] = start..self.ids.len();
            }
        }
    }

    /// Appends the volumes that overlap a slice, and keeps in `volumes` only those that start before `next_far`.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, volumes: &mut InView, [near, far]: [f32; 2], next_far: f32) {
        // The spare lanes at the end fail every comparison, so that they are neither binned nor kept.
        volumes.near_depths.pad_with(f32::NAN);
        let padded_count = volumes.ids.len().next_multiple_of(LANES);
        let binned_ids = self.ids.spare(padded_count);
        let ids = volumes.ids.take_all(padded_count);
        let near_depths = volumes.near_depths.take_all(padded_count);
        let far_depths = volumes.far_depths.take_all(padded_count);
        let mut binned_count = 0;
        let mut kept_count = 0;
        for start in (0..padded_count).step_by(LANES) {
            let id = u32x8::from_slice(simd, &ids[start..start + LANES]);
            let volume_near = Floats::from_slice(simd, &near_depths[start..start + LANES]);
            let volume_far = Floats::from_slice(simd, &far_depths[start..start + LANES]);
            let overlaps = volume_near.simd_le(far) & volume_far.simd_ge(near);
            binned_count += compress_into(&mut binned_ids[binned_count..], id, overlaps);

            let is_kept = volume_near.simd_le(next_far);
            compress_into(&mut near_depths[kept_count..], volume_near, is_kept);
            compress_into(&mut far_depths[kept_count..], volume_far, is_kept);
            kept_count += compress_into(&mut ids[kept_count..], id, is_kept);
        }
        self.ids.advance(binned_count);
        volumes.ids.advance(kept_count);
        volumes.near_depths.advance(kept_count);
        volumes.far_depths.advance(kept_count);
    }
}
