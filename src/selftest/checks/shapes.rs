//! A rectangle lights a floor as its integral says.

use crate::scene::{Light, LightKind, Material};
use crate::selftest::answers::radiance_from_rectangle;
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_floor, empty_scene, on_floor, perspective, point_light};
use glam::{UVec2, Vec3, vec2, vec3};

pub const RECTANGLE: Check = Check {
    name: "radiance.rect",
    measures: "mean error against the integral over a rectangle",
    unit: Unit::Percent,
    // The fitted lobe is off by about half of this on the metal floor. An adapter adds only its rounding.
    limit: Limit::AtMost(4.0),
    measure,
};

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let kind = LightKind::Rect { size: vec2(2.0, 1.0) };
    let light = Light { kind, direction: vec3(0.2, -0.6, 1.0), ..point_light(vec3(0.0, 1.5, -1.5), 20.0, 20.0) };
    let mut worst = WorstError::default();
    for material in [Material::new(Vec3::splat(0.5), 0.0, 1.0), Material::new(Vec3::ONE, 1.0, 0.3)] {
        let mut scene = empty_scene(perspective(vec3(0.0, 4.0, 4.0), Vec3::ZERO, 40.0));
        add_floor(&mut scene, material, 30.0);
        scene.lights.push(light);
        let frame = rig.draw(scene, UVec2::splat(16))?;
        let mut error = 0.0;
        let mut total = 0.0;
        for pixel in frame.pixels() {
            let ray = frame.ray_at(pixel.center);
            let expected = radiance_from_rectangle(&light, &material, on_floor(&ray), -ray.direction()).y;
            error += (pixel.radiance.y - expected).abs();
            total += expected;
        }
        worst.include(error / total);
    }
    Ok(worst.percent())
}
