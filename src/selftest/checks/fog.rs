//! Fog in sunlight. It lets `exp(-density * distance)` of a surface's light through, and scatters the sun's light in
//! place of the rest. A NaN in the fog volume is stored as black, and so shows here as missing light.

use crate::scene::Material;
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_floor, empty_scene, on_floor, perspective, sun};
use glam::{UVec2, Vec3, vec3};
use std::f32::consts::PI;

pub const SCATTERING: Check = Check {
    name: "fog.scattering",
    measures: "worst error against the formula",
    unit: Unit::Percent,
    // The volume's cells are ten pixels wide, which costs up to 0.8% at the picture's edge. Three textures of half
    // floats add 0.4%, and filter weights of 8 bits next to nothing.
    limit: Limit::AtMost(2.0),
    measure,
};

const DENSITY: f32 = 0.06;
const SUN_LUX: f32 = 20.0;
const FLOOR_RADIANCE: Vec3 = vec3(4.0, 1.0, 0.0);

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let eye = vec3(0.0, 4.0, 10.0);
    let mut scene = empty_scene(perspective(eye, Vec3::ZERO, 20.0));
    scene.camera.near = 0.01;
    scene.settings.fog_density = DENSITY;
    scene.settings.fog_anisotropy = 0.0;
    add_floor(&mut scene, Material { emissive: FLOOR_RADIANCE, ..Material::default() }, 22.0);
    // From below, so that the floor reflects none of it.
    scene.lights.push(sun(Vec3::Y, SUN_LUX));

    let frame = rig.draw(scene, UVec2::splat(96))?;
    let mut worst = WorstError::default();
    for pixel in frame.pixels() {
        let distance = on_floor(&frame.ray_at(pixel.center)).distance(eye);
        let transmittance = (-DENSITY * distance).exp();
        let expected = FLOOR_RADIANCE * transmittance + SUN_LUX / (4.0 * PI) * (1.0 - transmittance);
        worst.include((pixel.radiance.truncate() / expected - 1.0).abs().max_element());
    }
    Ok(worst.percent())
}
