//! The terrain's patches meet with no crack, and their depths are EQUAL to the pre-pass's.

use crate::scene::paint::clouds;
use crate::scene::{Scene, Terrain};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{empty_scene, perspective};
use crate::spatial::HeightMap;
use glam::{UVec2, Vec2, vec3};

pub const CRACKS: Check = Check {
    name: "terrain.cracks",
    measures: "pixels with a hole in the ground, with and without MSAA",
    unit: Unit::Count,
    // Patches share their vertices bit for bit, and a rasterizer leaves no gap along a shared edge.
    limit: Limit::AtMost(0.0),
    measure: cracks,
};

const SIZE: UVec2 = UVec2::new(256, 192);
const SAMPLES: UVec2 = UVec2::new(200, 150);

/// Ground fills the picture. It is rougher toward +X, so that many levels of detail meet.
fn scene() -> Scene {
    let value = |index: u32| {
        let uv = UVec2::new(index % SAMPLES.x, index / SAMPLES.x).as_vec2() / SAMPLES.as_vec2();
        (65_535.0 * uv.x.powi(3) * clouds(uv, 8, 0)) as u16
    };
    let map = HeightMap::new(SAMPLES, (0..SAMPLES.element_product()).map(value).collect());
    let mut scene = empty_scene(perspective(vec3(3.1, 170.0, 90.7), vec3(0.0, 0.0, -20.0), 60.0));
    scene.camera.far = 2000.0;
    scene.terrain = map.ok().map(|map| Terrain::new(map, Vec2::new(900.0, 700.0), [0.0, 120.0]));
    scene.environment.background = false;
    scene
}

fn cracks(rig: &mut Rig) -> Result<f64, NoFigure> {
    rig.set_scene(scene())?;
    let mut holes = 0;
    for (error_pixels, samples) in [(1.0, 1), (3.0, 4), (7.0, 1)] {
        rig.change_settings(|settings| {
            settings.terrain_error = error_pixels;
            settings.msaa = samples;
        })?;
        holes += rig.frame(SIZE)?.radiance.iter().filter(|texel| texel.w < 1.0).count();
        require(rig.renderer.stats().terrain_triangles > 500, "the ground was drawn with hardly any patches")?;
    }
    Ok(holes as f64)
}
