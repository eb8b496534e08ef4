use crate::geometry::View;
use crate::scene::Settings;

/// An automatic first slice ends no nearer than this share of the last, or the slices would be spent at the camera.
const NEAREST_FIRST_SLICE: f32 = 1.0 / 64.0;
/// An automatic depth is set this much too generously, and kept until it is too tight or generous twice over.
const HEADROOM: f32 = 1.15;

/// How a view is cut into clusters.
///
/// Past the last slice lies one more, which runs to the camera's far plane, so that nothing in view is unlit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterGrid {
    size: [u32; 3],
    /// Each slice's boundaries, and then the end of the extra slice.
    depths: Vec<f32>,
    /// The automatic `[first_slice, far]` of the last frame.
    fitted: [f32; 2],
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

    pub(super) fn tile_count(&self) -> usize {
        (self.size[0] * self.size[1]) as usize
    }

    pub(super) fn stored_cluster_count(&self) -> usize {
        self.cluster_count() + self.tile_count()
    }

    /// The depths of a slice, widened by more than a shader's error in finding it. None if it has no thickness.
    pub(super) fn padded_slice(&self, slice: usize, view: &View) -> Option<[f32; 2]> {
        let [near, far] = [self.depths[slice], self.depths[slice + 1]];
        let span = if view.orthographic { 2e-6 * (self.depths[self.size[2] as usize] - view.near) } else { 0.0 };
        (near <= view.far || slice < self.size[2] as usize)
            .then_some([near - 3e-5 * near.abs() - span, far + 3e-5 * far.abs() + span])
    }

    /// Lays out the slices. Automatic depths are fitted to `occupied`, the depths at which volumes can light something.
    pub(super) fn lay_out(&mut self, view: &View, settings: &Settings, occupied: [f32; 2]) {
        self.size = settings.cluster_grid;
        let slices = self.size[2];
        let (first, far) = self.first_and_far(view, settings, occupied);
        let [near, first, far] = [view.near, first, far].map(f64::from);
        self.depths.clear();
        self.depths.push(view.near);
        for k in 1..=slices {
            let depth = match view.orthographic || slices == 1 {
                true => near + (far - near) * f64::from(k) / f64::from(slices),
                false => first * (far / first).powf(f64::from(k - 1) / f64::from(slices - 1)),
            };
            self.depths.push((depth as f32).max(self.depths[k as usize - 1].next_up()));
        }
        self.depths.push(view.far.max(self.depths[slices as usize]));
    }

    fn first_and_far(&mut self, view: &View, settings: &Settings, occupied: [f32; 2]) -> (f32, f32) {
        let (fixed_first, fixed_far) = (settings.cluster_first_slice.fixed(), settings.cluster_far.fixed());
        // Orthographic depths may be negative, so they are fitted as distances from the near plane.
        let origin = if view.orthographic { view.near } else { 0.0 };
        let is_occupied = occupied[0] <= occupied[1] && occupied[1] > view.near;
        let [nearest, farthest] = if is_occupied { occupied } else { [view.near, view.far] };
        let [kept_first, kept_far] = &mut self.fitted;

        let needed = farthest.min(view.far) - origin;
        if !(needed..=needed * HEADROOM * HEADROOM).contains(kept_far) {
            *kept_far = needed * HEADROOM;
        }
        let fitted_far = (origin + *kept_far).min(view.far);
        let far = fixed_far.filter(|&far| far > view.near).unwrap_or(match fixed_first {
            Some(first) if !view.orthographic => fitted_far.max(2.0 * first),
            _ => fitted_far,
        });

        // At most half of `far`, so that the slices do not collapse onto a wall or a floor seen head-on.
        let allowed = nearest.max(NEAREST_FIRST_SLICE * far).min(0.5 * far);
        if !(allowed / (HEADROOM * HEADROOM)..=allowed).contains(kept_first) {
            *kept_first = allowed / HEADROOM;
        }
        let first = fixed_first.unwrap_or(*kept_first);
        let evenly = view.near * (far / view.near).powf(1.0 / self.size[2] as f32);
        (if first > view.near && first < far { first } else { evenly }, far)
    }
}
