//! Direct light on dielectrics and metals, against the formulas of glTF 2.0 and `KHR_lights_punctual`.

use crate::scene::{Light, LightKind, Material};
use crate::selftest::answers::{illuminance, reflectance, to_light};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{Frame, NoFigure, Pixel, Rig};
use crate::selftest::scenes::{add_floor, empty_scene, on_floor, perspective, point_light, sun};
use glam::{UVec2, Vec2, Vec3, vec2, vec3};

pub const POINT: Check = Check {
    name: "radiance.point",
    measures: "worst error against the glTF formulas",
    unit: Unit::Percent,
    // A half float may be rounded toward zero, which loses up to 0.1%. The shader's own rounding is far below that.
    limit: Limit::AtMost(0.5),
    measure: |rig| worst_error(rig, lamp()),
};

pub const SPOT: Check = Check { name: "radiance.spot", measure: |rig| worst_error(rig, spot()), ..POINT };

/// The sun is low and in front of the camera, where the Fresnel and masking terms matter most.
pub const SUN: Check =
    Check { name: "radiance.sun", measure: |rig| worst_error(rig, sun(vec3(0.2, -0.3, 1.0), 5.0)), ..POINT };

const SIZE: UVec2 = UVec2::splat(64);
/// Errors count as shares of at least this radiance, since a GPU may flush half floats under 0.00006 to zero.
const DIM_RADIANCE: f32 = 0.02;
/// Vulkan lets a rasterizer round a vertex to 1/16 of a pixel, so a pixel may show a point that is this far off.
const SNAP_PIXELS: f32 = 1.0 / 16.0;

fn lamp() -> Light {
    Light { color: vec3(1.0, 0.5, 2.0), ..point_light(vec3(0.7, 1.5, -0.9), 12.0, 3.5) }
}

fn spot() -> Light {
    let kind = LightKind::Spot { inner_degrees: 25.0, outer_degrees: 50.0 };
    Light { kind, direction: vec3(-0.3, -1.0, 0.4), ..lamp() }
}

fn worst_error(rig: &mut Rig, light: Light) -> Result<f64, NoFigure> {
    let color = vec3(0.8, 0.4, 0.1);
    let matte = Material::new(color, 0.0, 1.0);
    let glossy = Material::new(color, 0.0, 0.3);
    let metal = Material::new(color, 1.0, 0.4);
    let half_metal = Material::new(color, 0.5, 0.6);

    let mut worst = WorstError::default();
    for material in [matte, glossy, metal, half_metal] {
        let mut scene = empty_scene(perspective(vec3(0.0, 6.0, 5.0), Vec3::ZERO, 40.0));
        add_floor(&mut scene, material, 13.0);
        scene.lights.push(light);
        let frame = rig.draw(scene, SIZE)?;
        for pixel in frame.pixels() {
            worst.include(error_of(&frame, pixel, &light, &material));
        }
    }
    Ok(worst.percent())
}

/// How far a pixel lies outside the formula's values around its centre, as a share of them.
fn error_of(frame: &Frame, pixel: Pixel, light: &Light, material: &Material) -> f32 {
    let mut lowest = Vec3::INFINITY;
    let mut highest = Vec3::ZERO;
    for offset in [Vec2::ZERO, vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)] {
        let ray = frame.ray_at(pixel.center + SNAP_PIXELS * offset);
        let point = on_floor(&ray);
        let expected = illuminance(light, point) * reflectance(material, to_light(light, point), -ray.direction());
        lowest = lowest.min(expected);
        highest = highest.max(expected);
    }
    let actual = pixel.radiance.truncate();
    let excess = (actual - actual.clamp(lowest, highest)).abs();
    (excess / highest.max(Vec3::splat(DIM_RADIANCE))).max_element()
}
