//! Where the slices begin and end.
//!
//! In perspective a tile widens in proportion to its depth. If the slices thicken in the same proportion, near and far
//! clusters have the same shape. So the boundaries are spaced logarithmically:
//!
//! ```text
//!       near    first                                       far             the camera's far plane
//!  eye   |   0    | 1 |  2  |    3    |         4            |    extra slice    |
//!
//!  boundary k = first * (far / first) ^ ((k - 1) / (slices - 1))        for k from 1 to slices
//! ```
//!
//! Slice 0 is left out of the formula, because a start at the near plane would spend most slices on the first metre.
//! An orthographic view's tiles do not widen, and so its slices are all equally thick.

use crate::geometry::View;
use crate::scene::Settings;

/// An automatic first slice ends no nearer than this share of the far depth, or the slices would crowd at the camera.
const MIN_FIRST_SLICE_SHARE: f32 = 1.0 / 64.0;
/// The hysteresis of automatic depths, which stops the slices from flickering as volumes move. A depth is set with
/// this factor to spare, and kept until it has nothing to spare, or the square of this factor.
const HEADROOM: f32 = 1.15;
/// Each boundary of a slice is moved outward by this share of its depth, to cover the error of a shader's logarithm.
const RELATIVE_PADDING: f32 = 3e-5;
/// An orthographic slice is also padded by this share of the depth of the whole grid, since a boundary may be at 0.
const ORTHOGRAPHIC_PADDING: f32 = 2e-6;

/// How a view is cut into clusters.
///
/// Past the last slice lies one more, which runs to the camera's far plane, so that nothing in view is unlit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterGrid {
    size: [u32; 3],
    /// Each slice's boundaries, and then the end of the extra slice.
    depths: Vec<f32>,
    /// The automatic end of the first slice, kept from frame to frame.
    fitted_first: f32,
    /// The automatic end of the last slice, kept likewise. In an orthographic view it is measured from the near plane.
    fitted_far: f32,
}

impl ClusterGrid {
    /// Tiles across, tiles down, and slices.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The number of clusters, without the extra slice.
    pub fn cluster_count(&self) -> usize {
        self.tile_count() * self.size[2] as usize
    }

    /// The depth of every slice boundary, from the near plane on.
    pub fn slice_depths(&self) -> &[f32] {
        &self.depths[..self.depths.len().saturating_sub(1)]
    }

    /// The depth up to which volumes are listed. `clusters.far` may lie beyond the camera's far plane, and the slices
    /// out there are filled too.
    pub(crate) fn listed_depth(view: &View, settings: &Settings) -> f32 {
        view.far.max(settings.cluster_far.fixed().unwrap_or(view.far))
    }

    pub(super) fn keep_fit_of(&mut self, other: &Self) {
        self.fitted_first = other.fitted_first;
        self.fitted_far = other.fitted_far;
    }

    pub(super) fn tile_count(&self) -> usize {
        (self.size[0] * self.size[1]) as usize
    }

    /// The number of slices, with the extra one.
    pub(crate) fn stored_slice_count(&self) -> usize {
        self.size[2] as usize + 1
    }

    /// The number of clusters, with those of the extra slice.
    pub(crate) fn stored_cluster_count(&self) -> usize {
        self.cluster_count() + self.tile_count()
    }

    /// The near and far depth of a slice, widened by more than a shader's error in finding a pixel's slice.
    ///
    /// None for the extra slice if it starts beyond the camera's far plane.
    pub(crate) fn padded_slice(&self, slice: usize, view: &View) -> Option<[f32; 2]> {
        let extra_slice = self.size[2] as usize;
        let near = self.depths[slice];
        let far = self.depths[slice + 1];
        if slice == extra_slice && near > view.far {
            return None;
        }
        let grid_depth = self.depths[extra_slice] - view.near;
        let padding = if view.orthographic { ORTHOGRAPHIC_PADDING * grid_depth } else { 0.0 };
        Some([near - RELATIVE_PADDING * near.abs() - padding, far + RELATIVE_PADDING * far.abs() + padding])
    }

    /// Lays out the slices. Automatic depths are fitted to `occupied`: the nearest and the farthest depth at which a
    /// volume can affect a surface.
    pub(super) fn lay_out(&mut self, view: &View, settings: &Settings, occupied: [f32; 2]) {
        self.size = settings.cluster_grid;
        let slices = self.size[2];
        let is_occupied = occupied[0] <= occupied[1] && occupied[1] > view.near;
        let [nearest, farthest] = if is_occupied { occupied } else { [view.near, view.far] };
        let far = self.end_of_last_slice(view, settings, farthest);
        let first = self.end_of_first_slice(view, settings, nearest, far);

        let [near, first, far] = [view.near, first, far].map(f64::from);
        self.depths.clear();
        self.depths.push(view.near);
        for k in 1..=slices {
            let depth = if view.orthographic || slices == 1 {
                near + (far - near) * f64::from(k) / f64::from(slices)
            } else {
                first * (far / first).powf(f64::from(k - 1) / f64::from(slices - 1))
            };
            // Rounding must not leave a slice with no thickness.
            let just_past_previous = self.depths[k as usize - 1].next_up();
            self.depths.push((depth as f32).max(just_past_previous));
        }
        self.depths.push(view.far.max(self.depths[slices as usize]));
    }

    /// `clusters.far`, or else a little more than the `farthest` occupied depth.
    fn end_of_last_slice(&mut self, view: &View, settings: &Settings, farthest: f32) -> f32 {
        // Orthographic depths may be negative, so they are fitted as distances from the near plane.
        let origin = if view.orthographic { view.near } else { 0.0 };
        let needed = farthest.min(view.far) - origin;
        if !(needed..=needed * HEADROOM * HEADROOM).contains(&self.fitted_far) {
            self.fitted_far = needed * HEADROOM;
        }
        if let Some(fixed_far) = settings.cluster_far.fixed()
            && fixed_far > view.near
        {
            return fixed_far;
        }
        let automatic = (origin + self.fitted_far).min(view.far);
        match settings.cluster_first_slice.fixed() {
            // The other slices need room behind a first slice that is fixed.
            Some(fixed_first) if !view.orthographic => automatic.max(2.0 * fixed_first),
            _ => automatic,
        }
    }

    /// `clusters.first_slice`, or else a little less than the `nearest` occupied depth.
    fn end_of_first_slice(&mut self, view: &View, settings: &Settings, nearest: f32, far: f32) -> f32 {
        // At most half of `far`, so that the slices do not collapse onto a wall or a floor seen head-on.
        let allowed = nearest.max(MIN_FIRST_SLICE_SHARE * far).min(0.5 * far);
        if !(allowed / (HEADROOM * HEADROOM)..=allowed).contains(&self.fitted_first) {
            self.fitted_first = allowed / HEADROOM;
        }
        let first = settings.cluster_first_slice.fixed().unwrap_or(self.fitted_first);
        if first > view.near && first < far {
            return first;
        }
        // That depth is outside the grid, so the logarithmic spacing starts at the near plane.
        view.near * (far / view.near).powf(1.0 / self.size[2] as f32)
    }
}
