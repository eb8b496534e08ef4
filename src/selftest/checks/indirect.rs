//! Indirect light: the bounces that voxels carry, occlusion at the foot of a wall, and a mirror's reflection.

use crate::scene::{Auto, Indirect, Material, Scene, Shape, ViewMode};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_floor, add_object, empty_scene, on_floor, orthographic, perspective, placed};
use glam::{UVec2, Vec3, vec3};

pub const BOUNCES: Check = Check {
    name: "indirect.bounces",
    measures: "worst error against the sum of all bounces",
    unit: Unit::Percent,
    // Cones allow for a specular lobe that these walls lack, which adds 1%. Half floats that are rounded toward zero in
    // each of the gathered frames take up to 1.6%.
    limit: Limit::AtMost(4.0),
    measure: measure_bounces,
};

pub const OCCLUSION: Check = Check {
    name: "indirect.ao",
    measures: "error in the sky that a wall hides from its foot",
    unit: Unit::Percent,
    // The pixels lie a little off the wall, and the samples nearest to them miss some of it.
    limit: Limit::AtMost(10.0),
    measure: measure_occlusion,
};

pub const MIRROR: Check = Check {
    name: "indirect.ssr",
    measures: "worst error in the reflection of a glowing wall",
    unit: Unit::Percent,
    // The table of albedos is good to 0.5%, and three textures of half floats add 0.3%.
    limit: Limit::AtMost(2.0),
    measure: measure_mirror,
};

const SIZE: UVec2 = UVec2::splat(64);

/// Each bounce within a glowing box adds its glow once more, halved.
fn measure_bounces(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = empty_scene(perspective(Vec3::ZERO, vec3(1.0, 0.5, 1.0), 60.0));
    scene.settings.indirect = Indirect::Voxels;
    let matte = Material { specular: 0.0, ..Material::new(Vec3::splat(0.5), 0.0, 1.0) };
    let wall = Material { emissive: Vec3::ONE, double_sided: true, ..matte };
    add_object(&mut scene, Shape::Box.mesh(), wall, placed(Vec3::ZERO, Vec3::splat(4.0)));

    let mut worst = WorstError::default();
    for pixel in rig.draw(scene, SIZE / 2)?.pixels() {
        worst.include((pixel.radiance.y / 2.0 - 1.0).abs());
    }
    Ok(worst.percent())
}

/// A floor of 20 metres, and a wall on it whose face lies at z = 0.
fn floor_and_wall(floor: Material, wall: Material) -> Scene {
    let mut scene = empty_scene(orthographic(vec3(0.0, 6.0, 6.0), Vec3::ZERO, 4.0));
    add_floor(&mut scene, floor, 20.0);
    add_object(&mut scene, Shape::Box.mesh(), wall, placed(vec3(0.0, 5.0, -0.5), vec3(20.0, 10.0, 1.0)));
    scene
}

fn measure_occlusion(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = floor_and_wall(Material::default(), Material::default());
    scene.settings.view = ViewMode::Ao;
    scene.settings.ao_radius = Auto::Fixed(2.0);
    // The search reaches a share of the picture, and so needs a large one to see most of the wall.
    let frame = rig.draw(scene, UVec2::splat(256))?;
    let at_foot = frame.pixels().filter(|pixel| pixel.center.y == 128.5 && (64.0..192.0).contains(&pixel.center.x));
    let visibility = at_foot.map(|pixel| pixel.radiance.x).sum::<f32>() / 128.0;
    Ok(100.0 * f64::from(visibility - 0.5).abs())
}

fn measure_mirror(rig: &mut Rig) -> Result<f64, NoFigure> {
    let wall = Material { emissive: Vec3::ONE, specular: 0.0, ..Material::new(Vec3::ZERO, 0.0, 1.0) };
    let mut scene = floor_and_wall(Material::new(Vec3::ONE, 1.0, 0.0), wall);
    scene.settings.ssr = true;
    let frame = rig.draw(scene, SIZE)?;
    let mut worst = WorstError::default();
    for pixel in frame.pixels() {
        // Toward the picture's edges, the reflection fades.
        let place = on_floor(&frame.ray_at(pixel.center));
        if place.x.abs() < 1.5 && (0.3..2.0).contains(&place.z) {
            worst.include((pixel.radiance.y - 1.0).abs());
        }
    }
    Ok(worst.percent())
}
