//! Measures every spatial structure on a scene's own data, and checks its answers against brute force.

mod boxes;
mod measure;
mod table;
mod triangles;
mod voxels;

pub use table::{Comparison, ComparisonRow};

use super::lights::light_bounds;
use crate::geometry::View;
use crate::scene::Motion;
use crate::visibility::LiveScene;
use glam::Vec3;

const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// Builds and queries each structure over the scene's objects, lights, triangles and voxels, with the parameters of
/// its settings. `progress` is told of each row as it is done.
pub fn compare_structures(live: &LiveScene, view: &View, mut progress: impl FnMut(&ComparisonRow)) -> Comparison {
    let scene = live.scene();
    let mut rows = Vec::new();
    let mut add_row = |row| {
        progress(&row);
        rows.push(row);
    };
    let shift_in_a_frame = |motion: Option<Motion>| match motion {
        Some(motion) => motion.offset_at(live.seconds() + FRAME_SECONDS) - motion.offset_at(live.seconds()),
        None => Vec3::ZERO,
    };

    let shifts = scene.objects.iter().map(|object| shift_in_a_frame(object.motion)).collect();
    boxes::compare("objects", live.culler().bounds(), shifts, view, &scene.settings, &mut add_row);
    let shifts = scene.lights.iter().map(|light| shift_in_a_frame(light.motion)).collect();
    boxes::compare("lights", &light_bounds(live), shifts, view, &scene.settings, &mut add_row);
    triangles::compare(live, view, &mut add_row);
    voxels::compare(live, view, &mut add_row);
    Comparison { rows }
}
