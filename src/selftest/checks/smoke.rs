//! A grid of smoke in sunlight. The sun and the eye both look straight down, so the light that the smoke scatters has
//! crossed what lies above it twice.

use crate::geometry::OrientedBox;
use crate::scene::{Camera, Material, Smoke};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_floor, empty_scene, on_floor, orthographic, sun};
use crate::spatial::BrickMap;
use glam::{Quat, UVec2, UVec3, Vec3, vec3};
use std::f32::consts::PI;

pub const GRID: Check = Check {
    name: "smoke.grid",
    measures: "worst error against the formula",
    unit: Unit::Percent,
    // The light is found in cells of ten pixels, and its shadow from twelve samples.
    limit: Limit::AtMost(5.0),
    measure,
};

const SUN_LUX: f32 = 10.0;

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = empty_scene(Camera { up: Vec3::NEG_Z, ..orthographic(10.0 * Vec3::Y, Vec3::ZERO, 4.0) });
    scene.settings.fog_anisotropy = 0.0;
    let floor = Material { emissive: Vec3::ONE, specular: 0.0, ..Material::new(Vec3::ZERO, 0.0, 1.0) };
    add_floor(&mut scene, floor, 8.0);
    scene.lights.push(sun(Vec3::NEG_Y, SUN_LUX));

    // The density rises along X, and the upper half is empty, for the rays to skip.
    let density_at = |voxel: UVec3| (voxel.x as f32 + 0.5) / 80.0 * f32::from(voxel.y < 20);
    let ramp = BrickMap::from_fn(UVec3::new(80, 40, 8), density_at).expect("the grid is small and finite");
    let volume = OrientedBox { center: 2.5 * Vec3::Y, rotation: Quat::IDENTITY, size: vec3(8.0, 4.0, 8.0) };
    let grid = Some(scene.add_grid(ramp));
    scene.smoke.push(Smoke { color: Vec3::X, grid, ..Smoke::new(volume, 1.0) });

    let frame = rig.draw(scene, UVec2::splat(96))?;
    let mut worst = WorstError::default();
    for pixel in frame.pixels() {
        let optical_depth = 2.0 * (on_floor(&frame.ray_at(pixel.center)).x / 8.0 + 0.5);
        let scattered = SUN_LUX / (4.0 * PI) * (1.0 - (-2.0 * optical_depth).exp()) / 2.0;
        let expected = (-optical_depth).exp() + scattered * Vec3::X;
        worst.include((pixel.radiance.truncate() / expected - 1.0).abs().max_element());
    }
    Ok(worst.percent())
}
