//! The benchmark scenes.

use crate::geometry::OrientedBox;
use crate::scene::random::Random;
use crate::scene::{Auto, Camera, Decal, Light, LightKind, Material, Motion, Object, Probe, Scene, Shape};
use crate::scene::{Environment, paint, rotation_from_degrees};
use glam::{Affine3A, Quat, Vec3};
use std::f32::consts::PI;

/// The busiest view of DOOM (2016), by count: 300 lights, 1,200 decals and 32 probes.
pub fn hotspot() -> Scene {
    let (mut random, size) = (Random::new(1, 0), Vec3::new(24.0, 8.0, 64.0));
    let mut scene = hall(Vec3::new(1.0, 1.7, 28.0), Vec3::new(-2.0, 2.0, 0.0), 100.0, size);
    add_lights(&mut scene, 300, size, [1.5, 4.0], 3, |i| i % 4 == 0);
    for on_floor in [false, true].repeat(600) {
        let (place, side, spin) = (inside(&mut random, size), random.pick([-1.0, 1.0]), random.between(0.0, 360.0));
        let (center, degrees) = match on_floor {
            true => (place.with_y(0.0), Vec3::new(-90.0, spin, 0.0)),
            false => (place.with_x(0.5 * side * size.x), Vec3::new(0.0, -90.0 * side, spin)),
        };
        let size = random.in_box(Vec3::new(0.4, 0.4, 0.3), Vec3::new(3.0, 3.0, 0.3));
        let volume = OrientedBox { center, rotation: rotation_from_degrees(degrees), size };
        scene.decals.push(Decal::new(volume, random.in_box(Vec3::ZERO, Vec3::ONE).extend(0.8)));
    }
    scene.probes.extend((0..32).map(|i| {
        let center = Vec3::new(6.0 * (i / 8) as f32 - 9.0, 4.0, 8.0 * (i % 8) as f32 - 28.0);
        Probe::new(OrientedBox { center, rotation: Quat::IDENTITY, size: Vec3::new(7.0, 9.0, 9.0) })
    }));
    scene
}

/// Every light moves. Ranges shrink as the count grows, so that about ten balls hold each point.
pub fn swarm(count: u32) -> Scene {
    let size = Vec3::new(60.0, 12.0, 120.0);
    let range = (10.0 * size.element_product() / count as f32 / (4.0 / 3.0 * PI)).cbrt();
    let mut scene = hall(Vec3::new(1.0, 1.7, 56.0), Vec3::new(-3.0, 3.0, 0.0), 150.0, size);
    add_lights(&mut scene, count, size, [0.7 * range, 1.3 * range], 4, |_| true);
    scene
}

/// A wide world that is mostly out of view. One light in sixteen moves.
pub fn city() -> Scene {
    let ground = (Vec3::new(0.0, -0.1, 0.0), Vec3::new(2000.0, 0.2, 2000.0));
    let mut scene = of_boxes(Vec3::new(0.0, 12.0, 0.0), Vec3::new(30.0, 0.0, -100.0), 300.0, [ground]);
    add_lights(&mut scene, 1 << 18, Vec3::new(2000.0, 4.0, 2000.0), [3.0, 6.0], 4, |i| i % 16 == 1);
    scene
}

/// A thousand by a thousand instanced objects. One in a hundred moves, and about as many are in view.
pub fn field() -> Scene {
    const SIDE: u32 = 1000;
    const SPACING: f32 = 2.0;
    let ground = (Vec3::new(0.0, -0.1, 0.0), Vec3::new(2000.0, 0.2, 2000.0));
    let mut scene = of_boxes(Vec3::new(0.0, 40.0, 0.0), Vec3::new(20.0, 0.0, -50.0), 210.0, [ground]);
    let meshes = [Shape::Box, Shape::Cylinder, Shape::Sphere].map(|shape| scene.add_mesh(shape.mesh_with_segments(8)));
    let materials: [_; 12] = std::array::from_fn(|i| {
        scene.add_material(Material::new(paint::hue(0.02 * i as f32 + 0.05).lerp(Vec3::splat(0.4), 0.5), 0.0, 0.5))
    });
    let mut random = Random::new(1, 0);
    scene.objects.extend((1..SIDE * SIDE).map(|i| {
        let size = random.in_box(Vec3::splat(0.5), Vec3::new(1.0, 2.5, 1.0));
        let cell = Vec3::new((i % SIDE) as f32, 0.0, (i / SIDE) as f32) - 0.5 * SIDE as f32 * Vec3::new(1.0, 0.0, 1.0);
        let moves = i % 100 == (i / SIDE * 37) % 100;
        let center = SPACING * cell + Vec3::Y * (0.5 * size.y + if moves { 3.0 } else { 0.0 });
        let transform =
            Affine3A::from_scale_rotation_translation(size, Quat::from_rotation_y(random.between(0.0, PI)), center);
        Object {
            motion: moves.then(|| orbit(&mut random)),
            ..Object::new(random.pick(meshes), random.pick(materials), transform)
        }
    }));
    scene
        .lights
        .push(Light { direction: Vec3::new(-0.6, -0.7, -0.2), ..Light::new(LightKind::Directional, Vec3::ZERO, 2.0) });
    scene.environment = Environment { intensity: 0.6, ..Environment::sky() };
    scene
}

fn of_boxes(eye: Vec3, look_at: Vec3, far: f32, boxes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Scene {
    let mut scene = Scene::default();
    scene.camera = Camera { far, ..Camera::looking(eye, look_at) };
    (scene.settings.cluster_first_slice, scene.settings.cluster_far) = (Auto::Fixed(2.0), Auto::Fixed(far));
    let (mesh, grey) =
        (scene.add_mesh(Shape::Box.mesh()), scene.add_material(Material::new(Vec3::splat(0.6), 0.0, 0.6)));
    let place = |(center, size)| Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, center);
    scene.objects.extend(boxes.into_iter().map(|placed| Object::new(mesh, grey, place(placed))));
    scene
}

/// A closed room with its floor at y = 0, and two rows of pillars.
fn hall(eye: Vec3, look_at: Vec3, far: f32, size: Vec3) -> Scene {
    let middle = 0.5 * size.y * Vec3::Y;
    let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|outward| {
        (middle + outward * (0.5 * size + 0.1), Vec3::select(outward.cmpne(Vec3::ZERO), Vec3::splat(0.2), size))
    });
    let pillars = (1..size.z as u32 / 8).flat_map(|row| {
        [-0.25, 0.25].map(|across| {
            (middle + Vec3::new(across * size.x, 0.0, 8.0 * row as f32 - 0.5 * size.z), Vec3::ONE.with_y(size.y))
        })
    });
    of_boxes(eye, look_at, far, walls.chain(pillars))
}

fn inside(random: &mut Random, size: Vec3) -> Vec3 {
    random.in_box((-0.5 * size).with_y(0.1), (0.5 * size).with_y(size.y - 0.1))
}

fn orbit(random: &mut Random) -> Motion {
    Motion::orbit(random.between(0.5, 3.0), random.between(4.0, 12.0), random.between(0.0, 360.0))
}

/// Every `spot_every`th light is a spot light, of twice the range.
fn add_lights(scene: &mut Scene, count: u32, size: Vec3, ranges: [f32; 2], spot_every: u32, moves: fn(u32) -> bool) {
    let mut random = Random::new(1, 1);
    scene.lights.extend((0..count).map(|i| {
        let (range, outer_degrees) = (random.between(ranges[0], ranges[1]), random.between(15.0, 45.0));
        let spot = LightKind::Spot { inner_degrees: 0.7 * outer_degrees, outer_degrees };
        let (kind, stretch) = if i % spot_every == 0 { (spot, 2.0) } else { (LightKind::Point, 1.0) };
        Light {
            direction: random.in_box(Vec3::NEG_ONE, Vec3::new(1.0, -0.2, 1.0)),
            color: random.in_box(Vec3::splat(0.1), Vec3::ONE),
            range: Some(stretch * range),
            motion: moves(i).then(|| orbit(&mut random)),
            ..Light::new(kind, inside(&mut random, size), 0.1 * range * range)
        }
    }));
}
