//! Places the levels of voxels. Each is a cube of as many voxels: the coarsest holds the whole scene, and the finer ones
//! follow the nearest of what the camera sees.
//!
//! ```text
//! ┌───────────────────────────────┐
//! │         ┌───────────────┐     │
//! │         │   ┌───────┐   │     │
//! │         │   │ focus │   │     │
//! ```

use crate::geometry::{Projection, Ray, View};
use crate::render::interface::constants::{MAX_VOXEL_LEVELS, VOXELS_ACROSS};
use crate::visibility::LiveScene;
use glam::{Vec2, Vec3};

const USUAL_VOXEL_METRES: f32 = 0.25;
/// A level's outermost voxels serve no surface, and it moves in whole voxels. This many are sure to be left.
const USABLE_VOXELS: f32 = (VOXELS_ACROSS - 5) as f32;
/// Where in its voxel a centre lies. Walls tend to stand at round coordinates, and must not pass through the centres.
const CENTER_IN_VOXEL: Vec3 = Vec3::new(0.4142, 0.5772, 0.3679);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelPlace {
    /// Of its lowest voxel.
    pub first_center: Vec3,
    pub voxel_metres: f32,
}

impl LevelPlace {
    /// Levels count from the finest. The voxels lie fixed in the world, so a level that moves shows the same as before.
    pub fn of(live: &LiveScene, level: u32, focus: Vec3) -> Self {
        let finest = finest_voxel_metres(live);
        let share = level as f32 / (voxel_level_count(live).max(2) - 1) as f32;
        let voxel_metres = finest * (coarsest_voxel_metres(live) / finest).powf(share);
        let voxel_metres = if voxel_level_count(live) == 1 { coarsest_voxel_metres(live) } else { voxel_metres };

        // A level that reached out of the scene would spend its voxels on nothing.
        let bounds = live.bounds();
        let leeway = (0.5 * (bounds.size() - USABLE_VOXELS * voxel_metres)).max(Vec3::ZERO);
        let center =
            if bounds.is_valid() { bounds.center() + (focus - bounds.center()).clamp(-leeway, leeway) } else { focus };
        let first_voxel = (center / voxel_metres).round() - 0.5 * VOXELS_ACROSS as f32;
        Self { first_center: (first_voxel + CENTER_IN_VOXEL) * voxel_metres, voxel_metres }
    }

    /// An orthographic view that holds all that its voxels see. Its cluster lists are the level's.
    pub fn view(&self) -> View {
        let center = self.first_center + 0.5 * (VOXELS_ACROSS - 1) as f32 * self.voxel_metres;
        let height = (VOXELS_ACROSS + 4) as f32 * self.voxel_metres;
        View::new(center, Vec3::NEG_Z, Vec3::Y, Projection::Orthographic { height }, 1.0, [-0.5 * height, 0.5 * height])
    }
}

/// Where the levels are centred: straight ahead, as deep as the nearest ground or object's box that one of nine rays meets. So a
/// long lens or an orthographic view has its fine voxels where it looks, however far away its eye is.
pub fn voxel_focus(live: &LiveScene, view: &View) -> Vec3 {
    let rays = [-0.9, 0.0, 0.9].map(|y| [-0.9, 0.0, 0.9].map(|x| view.ray_at(Vec2::new(x, y))));
    let mut nearest_depth = f32::INFINITY;
    live.culler().query_frustum(&view.frustum(), |object| {
        let bounds = live.object_bounds(object);
        let depths = rays.iter().flatten().filter_map(|ray| Some(view.depth_of(ray.at(ray.entry(&bounds)?))));
        nearest_depth = depths.fold(nearest_depth, f32::min);
    });
    if let Some(terrain) = &live.scene().terrain {
        let depth_of_hit = |ray| Some(view.depth_of(Ray::at(ray, terrain.field().closest_hit(ray)?.distance)));
        nearest_depth = rays.iter().flatten().filter_map(depth_of_hit).fold(nearest_depth, f32::min);
    }
    if nearest_depth.is_finite() { view.eye + nearest_depth * view.forward } else { view.eye }
}

/// It is rounded up to a quarter of an octave, so that it seldom changes as objects move.
fn coarsest_voxel_metres(live: &LiveScene) -> f32 {
    let bounds = live.bounds();
    if !bounds.is_valid() {
        return USUAL_VOXEL_METRES;
    }
    let just_enough = (bounds.size().max_element() / USABLE_VOXELS).max(1e-6);
    ((4.0 * just_enough.log2()).ceil() / 4.0).exp2()
}

pub fn finest_voxel_metres(live: &LiveScene) -> f32 {
    live.scene().settings.voxels_size.fixed().unwrap_or(USUAL_VOXEL_METRES).min(coarsest_voxel_metres(live))
}

/// Each has voxels about twice as wide as the one before. Zero if the picture needs no voxels.
pub fn voxel_level_count(live: &LiveScene) -> u32 {
    if !live.scene().settings.has_voxels() {
        return 0;
    }
    let doublings = (coarsest_voxel_metres(live) / finest_voxel_metres(live)).log2().round();
    (doublings as u32 + 1).min(MAX_VOXEL_LEVELS)
}
