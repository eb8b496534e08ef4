//! What a light sees through each of its tiles.

use crate::geometry::{Projection, View};
use crate::scene::{Light, LightKind};
use crate::visibility::LiveScene;
use glam::{Vec2, Vec3};

const CASCADES: u32 = 4;
/// Each cascade reaches this many times as far as the one before.
const CASCADE_GROWTH: f32 = 3.0;
/// A wider cone is better served by a cube, since one view stretches without bound toward 90 degrees.
const WIDEST_SINGLE_VIEW_DEGREES: f32 = 62.0;
/// Each view is this many texels wider than needed on every side, for the filter and the lift off the surface.
const BORDER_TEXELS: f32 = 4.0;

pub fn view_count(light: &Light) -> u32 {
    match light.kind {
        LightKind::Directional => CASCADES,
        LightKind::Spot { outer_degrees, .. } if outer_degrees <= WIDEST_SINGLE_VIEW_DEGREES => 1,
        _ => 6,
    }
}

/// View number `index` of a light, for a tile `texels` across.
pub fn view_of(live: &LiveScene, light: &Light, index: u32, texels: f32, camera: &View) -> View {
    let (seconds, margin) = (live.seconds(), texels / (texels - 2.0 * BORDER_TEXELS));
    let (direction, tangent) = match light.kind {
        LightKind::Directional => return cascade(live, light.direction_at(seconds), index, texels, camera),
        LightKind::Spot { outer_degrees, .. } if view_count(light) == 1 => {
            (light.direction_at(seconds), outer_degrees.to_radians().tan())
        }
        _ => (Vec3::AXES[index as usize / 2] * if index.is_multiple_of(2) { 1.0 } else { -1.0 }, 1.0),
    };
    let range = light.range_or_cutoff(live.scene().settings.light_cutoff).max(1e-6);
    let projection = Projection::Perspective { fov_y_degrees: 2.0 * (tangent.max(1e-3) * margin).atan().to_degrees() };
    View::new(light.position_at(seconds), direction, Vec3::Y, projection, 1.0, [(1e-3 * range).min(0.02), range])
}

/// Covers a ball around the near part of the camera's view. The ball's size does not change as the camera turns,
/// and its centre moves by whole texels, so the shadow's edges do not crawl.
fn cascade(live: &LiveScene, direction: Vec3, index: u32, texels: f32, camera: &View) -> View {
    let bounds =
        if live.bounds().is_valid() { live.bounds() } else { crate::geometry::Aabb::around(camera.eye, Vec3::ONE) };
    let scene_radius = (0.5 * bounds.size().length()).max(1e-6);
    let automatic = || {
        // In steps, so that it seldom changes as the camera moves.
        let reach = (2.0 * live.reach_from(camera.eye).unwrap_or(1.0).max(1e-6).log2()).ceil() / 2.0;
        reach.exp2().min(if camera.orthographic {
            f32::MAX
        } else {
            2000.0 * camera.near.max(0.005 * scene_radius.min(20.0))
        })
    };
    let distance = live.scene().settings.shadow_distance.fixed().unwrap_or_else(automatic).min(camera.far);
    let start = if camera.orthographic { camera.near.max(-distance) } else { 0.0 };
    let length = (distance - start).max(1e-6) / CASCADE_GROWTH.powi((CASCADES - 1 - index) as i32);

    let (to_center, radius) = if camera.orthographic {
        (0.5 * length, camera.half_extent.extend(0.5 * length).length())
    } else {
        let to_center = (0.5 * length * (1.0 + camera.half_extent.length_squared())).min(length);
        (to_center, (length * camera.half_extent).extend(length - to_center).length())
    };
    let (center, radius) = match radius < scene_radius {
        true => (camera.point_at(Vec2::ZERO, start + to_center), radius),
        false => (bounds.center(), scene_radius),
    };

    // Shaders leave a cascade at 0.97 of its width.
    let height = 2.0 * radius * texels / (0.97 * texels - 2.0 * BORDER_TEXELS);
    let depths = [-1.01 * scene_radius, 1.01 * scene_radius];
    let centered = View::new(bounds.center(), direction, Vec3::Y, Projection::Orthographic { height }, 1.0, depths);
    let snapped = |axis: Vec3| axis * (axis.dot(center - centered.eye) * texels / height).round() * height / texels;
    View { eye: centered.eye + snapped(centered.right) + snapped(centered.up), ..centered }
}
