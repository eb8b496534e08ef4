//! A compute shader skins and morphs a mesh as the CPU does.

use crate::capture;
use crate::selftest::bending_model::{CLIP_SECONDS, bending_model};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{empty_scene, perspective, point_light};
use glam::{UVec2, Vec3, vec3};

pub const COMPUTE: Check = Check {
    name: "animation.compute",
    measures: "pixels that differ from the CPU's bending by more than 2/255",
    unit: Unit::Count,
    // The two round differently, so a vertex may snap to the next 256th of a pixel and take a pixel's centre with it.
    // The outlines are some hundreds of pixels long.
    limit: Limit::AtMost(4.0),
    measure: differing_pixels,
};

const SIZE: UVec2 = UVec2::new(192, 128);

fn differing_pixels(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = bending_model()?;
    scene.camera = perspective(vec3(0.6, 0.7, 3.1), Vec3::ZERO, 45.0);
    scene.settings = empty_scene(scene.camera).settings;
    scene.lights = vec![point_light(vec3(1.0, 1.5, 2.5), 10.0, 10.0)];
    let at_rest = rig.draw(scene, SIZE)?.picture;

    rig.renderer.set_time(0.63 * f64::from(CLIP_SECONDS));
    let on_gpu = rig.frame(SIZE)?.picture;
    rig.change_settings(|settings| settings.animation_compute = false)?;
    let on_cpu = rig.frame(SIZE)?.picture;

    let count_against_cpu =
        |picture| capture::compare(&on_cpu, picture, 2.0).map_or(usize::MAX, |found| found.pixels_over);
    require(count_against_cpu(&at_rest) > 200, "the meshes did not bend")?;
    Ok(count_against_cpu(&on_gpu) as f64)
}
