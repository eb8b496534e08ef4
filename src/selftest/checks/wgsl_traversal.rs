//! A ray through the two-level BVH visits as many nodes on the GPU as on the CPU.

use crate::scene::random::Random;
use crate::scene::{Material, Object, ViewMode};
use crate::selftest::answers::nodes_visited;
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{ball, empty_scene, perspective, random_rotation};
use glam::{Affine3A, UVec2, Vec3, vec3};

pub const NODE_COUNTS: Check = Check {
    name: "wgsl.traversal",
    measures: "rays that visit more or fewer nodes than on the CPU",
    unit: Unit::Percent,
    // A ray within rounding of a box's edge, or of two boxes at one distance, may count otherwise.
    limit: Limit::AtMost(1.0),
    measure,
};

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut random = Random::new(5, 0);
    let mut scene = empty_scene(perspective(vec3(2.0, 3.0, 12.0), Vec3::ZERO, 50.0));
    scene.settings.view = ViewMode::Traversal;
    let mesh = scene.add_mesh(ball());
    let material = scene.add_material(Material::default());
    for _ball in 0..100 {
        let scale = random.in_box(Vec3::splat(0.5), Vec3::splat(2.5));
        let center = random.in_box(Vec3::splat(-5.0), Vec3::splat(5.0));
        let world_from_mesh = Affine3A::from_scale_rotation_translation(scale, random_rotation(&mut random), center);
        scene.objects.push(Object::new(mesh, material, world_from_mesh));
    }

    let frame = rig.draw(scene, UVec2::splat(64))?;
    let tree = rig.renderer.solids().objects;
    let mut differing_count = 0;
    let mut longest_walk = 0;
    for pixel in frame.pixels() {
        let expected = nodes_visited(tree, &frame.ray_at(pixel.center));
        differing_count += u32::from(pixel.radiance.x != expected as f32);
        longest_walk = longest_walk.max(expected);
    }
    require(longest_walk > 30, "the rays meet too little")?;
    Ok(100.0 * f64::from(differing_count) / frame.radiance.len() as f64)
}
