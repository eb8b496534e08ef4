//! The view from which each of a light's shadow tiles is drawn.
//!
//! A narrow spot light has one perspective view. A point light, a wide spot light or a rectangle has the six faces of a
//! cube map. A directional light has several orthographic *cascades*, each of which covers more of the camera's view
//! than the last.

use super::cascades::{Cascades, DepthSpan, rounded_up};
use crate::geometry::{Aabb, Projection, Sphere, View};
use crate::scene::{Light, LightKind};
use crate::visibility::LiveScene;
use glam::{Vec2, Vec3};

const CUBE_FACES: u32 = 6;
/// The shader goes on to the next cascade outside this share of a cascade's width.
const CASCADE_USED_SHARE: f32 = 0.97;
/// A wider cone is better served by a cube, since one view stretches without bound toward 90 degrees.
const MAX_SINGLE_VIEW_DEGREES: f32 = 62.0;
/// Each view is this many texels wider than needed on every side, because the shader's filter and its offset from the
/// surface both read a little to the side.
const BORDER_TEXELS: f32 = 4.0;

/// How many tiles a light's shadow takes.
pub fn view_count(light: &Light, cascades: &Cascades) -> u32 {
    match light.kind {
        LightKind::Directional => cascades.count,
        LightKind::Spot { outer_degrees, .. } if outer_degrees <= MAX_SINGLE_VIEW_DEGREES => 1,
        _ => CUBE_FACES,
    }
}

/// View number `index` of a light, for a tile `texels` across.
pub fn view_of(live: &LiveScene, light: &Light, index: u32, texels: f32, camera: &View, cascades: &Cascades) -> View {
    let direction = || light.direction_at(live.seconds());
    match light.kind {
        LightKind::Directional => cascade(live, direction(), index, texels, camera, cascades),
        LightKind::Spot { outer_degrees, .. } if view_count(light, cascades) == 1 => {
            perspective(live, light, direction(), outer_degrees.to_radians().tan(), texels)
        }
        _ => {
            // The faces look along +x, -x, +y, -y, +z and -z, and each spans 45 degrees to either side.
            let sign = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            perspective(live, light, Vec3::AXES[index as usize / 2] * sign, 1.0, texels)
        }
    }
}

/// A square view from a light's position to the end of its range.
fn perspective(live: &LiveScene, light: &Light, direction: Vec3, tan_half_angle: f32, texels: f32) -> View {
    let border_scale = texels / (texels - 2.0 * BORDER_TEXELS);
    let fov_y_degrees = 2.0 * (tan_half_angle.max(1e-3) * border_scale).atan().to_degrees();
    let far = light.range_or_cutoff(live.scene().settings.light_cutoff).max(1e-6);
    let near = (1e-3 * far).min(0.02);
    let projection = Projection::Perspective { fov_y_degrees };
    View::new(light.position_at(live.seconds()), direction, Vec3::Y, projection, 1.0, [near, far])
}

/// An orthographic view along `direction` that covers a sphere around the near part of the camera's view.
///
/// The sphere's size does not change as the camera turns, and the view moves only by whole texels. So the texels stay
/// at the same places in the world, and the shadow's edges do not crawl.
fn cascade(live: &LiveScene, direction: Vec3, index: u32, texels: f32, camera: &View, cascades: &Cascades) -> View {
    let scene_bounds = if live.bounds().is_valid() { live.bounds() } else { Aabb::around(camera.eye, Vec3::ONE) };
    let scene = Sphere { center: scene_bounds.center(), radius: (0.5 * scene_bounds.size().length()).max(1e-6) };

    let around_view = sphere_around_view(camera, cascades.span(index));
    let covered = if around_view.radius < scene.radius { around_view } else { scene };

    // The depths span the whole scene, because an object far outside the sphere can still shade it.
    let height = 2.0 * covered.radius * texels / (CASCADE_USED_SHARE * texels - 2.0 * BORDER_TEXELS);
    let depths = [-1.01 * scene.radius, 1.01 * scene.radius];
    let centered = View::new(scene.center, direction, Vec3::Y, Projection::Orthographic { height }, 1.0, depths);
    let snapped_shift = |axis: Vec3| {
        let whole_texels = (axis.dot(covered.center - centered.eye) * texels / height).round();
        axis * whole_texels * height / texels
    };
    View { eye: centered.eye + snapped_shift(centered.right) + snapped_shift(centered.up), ..centered }
}

/// A sphere around a part of the camera's view.
fn sphere_around_view(camera: &View, DepthSpan { start, length }: DepthSpan) -> Sphere {
    let at_depth = |depth: f32| camera.point_at(Vec2::ZERO, start + depth);
    if camera.orthographic {
        return Sphere { center: at_depth(0.5 * length), radius: camera.half_extent.extend(0.5 * length).length() };
    }
    if start > 0.0 {
        // The start moves with the camera, and the size of a texel must not follow it.
        let radius = ((start + length) * camera.half_extent).extend(0.5 * length).length();
        return Sphere { center: at_depth(0.5 * length), radius: rounded_up(radius) };
    }
    // The view is a pyramid. The centre is as far from its tip as from the corners of its base, but not past the base.
    let to_center = (0.5 * length * (1.0 + camera.half_extent.length_squared())).min(length);
    let center_to_corner = (length * camera.half_extent).extend(length - to_center);
    Sphere { center: at_depth(to_center), radius: center_to_corner.length() }
}
