//! A square's shadow on a floor ends where geometry puts it. It is black within, and nothing else is darkened.

use crate::scene::{Camera, Light, LightKind, Material, Scene, Settings, ShadowMethod, Shape};
use crate::selftest::answers::to_light;
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{add_floor, add_object, empty_scene, on_floor, orthographic, placed, point_light, sun};
use glam::{UVec2, Vec3, vec3};

pub const POINT: Check = Check {
    name: "shadow.point",
    measures: "how far from the caster's edge a pixel is still wrong",
    unit: Unit::Centimetres,
    // The filter reaches two texels, and the caster's outline is rounded by up to one more. In this slanting light
    // that comes to about 6 cm of the caster. An adapter moves it only by its rounding of vertices and filter weights.
    limit: Limit::AtMost(8.0),
    measure: |rig| farthest_wrong_pixel(rig, &[lamp(LightKind::Point)]),
};

/// A narrow spot light has one tile, and a wide one the six of a cube.
pub const SPOT: Check =
    Check { name: "shadow.spot", measure: |rig| farthest_wrong_pixel(rig, &[spot(40.0), spot(90.0)]), ..POINT };

pub const SUN: Check =
    Check { name: "shadow.sun", measure: |rig| farthest_wrong_pixel(rig, &[sun(vec3(2.5, -1.0, -0.2), 5.0)]), ..POINT };

/// Through our own BVH, and then through the device's ray queries if it has any.
pub const TRACED: Check = Check {
    name: "shadow.traced",
    // A ray starts a small part of a pixel above the floor, which in this slanting light moves the edge by 1 mm.
    limit: Limit::AtMost(0.5),
    measure: |rig| {
        let lights = [lamp(LightKind::Point), sun(vec3(2.5, -1.0, -0.2), 5.0)];
        let traced =
            |shadow_hardware| Settings { shadow_method: ShadowMethod::Traced, shadow_hardware, ..plain_settings() };
        Ok(farthest_wrong_under(rig, &lights, traced(false))?.max(farthest_wrong_under(rig, &lights, traced(true))?))
    },
    ..POINT
};

const SIZE: UVec2 = UVec2::splat(192);
/// Wholly to one side of the picture.
const CASTER_CENTER: Vec3 = vec3(-5.0, 2.0, 0.0);
const CASTER_SIDE: f32 = 1.6;
/// A pixel is wrong if it is off by more than this share of its unshadowed light.
const WRONG_SHARE: f32 = 0.01;

fn lamp(kind: LightKind) -> Light {
    Light { kind, direction: vec3(9.0, -4.0, 0.0), ..point_light(vec3(-9.0, 4.0, 0.5), 3000.0, 30.0) }
}

fn spot(outer_degrees: f32) -> Light {
    lamp(LightKind::Spot { inner_degrees: outer_degrees - 1.0, outer_degrees })
}

fn plain_settings() -> Settings {
    empty_scene(Camera::default()).settings
}

fn scene_with(light: Light, settings: Settings) -> Scene {
    let mut scene = empty_scene(orthographic(20.0 * Vec3::Y, Vec3::ZERO, 8.0));
    scene.settings = settings;
    let grey = Material::new(Vec3::splat(0.5), 0.0, 1.0);
    add_floor(&mut scene, grey, 10.0);
    add_object(&mut scene, Shape::Plane.mesh(), grey, placed(CASTER_CENTER, Vec3::splat(CASTER_SIDE)));
    scene.lights.push(light);
    scene
}

/// How far outside the caster the line from a point to the light passes. Negative if it goes through.
fn metres_outside_caster(light: &Light, point: Vec3) -> f32 {
    let direction = to_light(light, point);
    let crossing = point + direction * (CASTER_CENTER.y - point.y) / direction.y;
    (crossing - CASTER_CENTER).with_y(0.0).abs().max_element() - 0.5 * CASTER_SIDE
}

fn farthest_wrong_pixel(rig: &mut Rig, lights: &[Light]) -> Result<f64, NoFigure> {
    farthest_wrong_under(rig, lights, plain_settings())
}

fn farthest_wrong_under(rig: &mut Rig, lights: &[Light], settings: Settings) -> Result<f64, NoFigure> {
    let mut farthest = WorstError::default();
    for &light in lights {
        let unshadowed = rig.draw(scene_with(light, settings), SIZE)?;
        let shadowed = rig.draw(scene_with(Light { shadow: true, ..light }, settings), SIZE)?;
        let mut darkenable_pixels = 0;
        for (pixel, lit) in shadowed.pixels().zip(&unshadowed.radiance) {
            let metres_outside = metres_outside_caster(&light, on_floor(&shadowed.ray_at(pixel.center)));
            let is_in_shadow = metres_outside < 0.0;
            let expected = if is_in_shadow { 0.0 } else { lit.x };
            if (pixel.radiance.x - expected).abs() > WRONG_SHARE * lit.x + 1e-4 {
                farthest.include(metres_outside.abs());
            }
            darkenable_pixels += usize::from(is_in_shadow && lit.x > 0.05);
        }
        require(darkenable_pixels > 1000, "the floor is dark even without a shadow")?;
    }
    Ok(farthest.centimetres())
}
