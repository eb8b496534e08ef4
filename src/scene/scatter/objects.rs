use super::surfaces::stage_of;
use crate::scene::random::Random;
use crate::scene::{Material, MaterialId, MeshId, Motion, Object, ScatterLayout, Scene, Shape, paint};
use glam::{Affine3A, Quat, Vec3};
use std::f32::consts::TAU;

const SHAPES: [Shape; 3] = [Shape::Box, Shape::Cylinder, Shape::Sphere];
const SEGMENTS: u32 = 12;
const CLUMPS: usize = 12;
/// As a share of the stage.
const CLUMP_SIZE: f32 = 0.22;

pub fn add(scene: &mut Scene, count: u32, layout: ScatterLayout, are_moving: bool, random: &mut Random) {
    let meshes = SHAPES.map(|shape| MeshId(position_or_push(&mut scene.meshes, shape.mesh_with_segments(SEGMENTS))));
    let materials: [_; CLUMPS] = std::array::from_fn(|i| {
        let color = paint::hue(i as f32 / CLUMPS as f32).lerp(Vec3::splat(0.6), 0.35);
        MaterialId(position_or_push(&mut scene.materials, Material::new(color, 0.0, 0.45)))
    });
    let stage = stage_of(scene);
    // A flat scene gets some room above it.
    let half = 0.5 * stage.size().max(Vec3::splat(0.1 * stage.size().max_element()));
    let center = stage.center().with_y(stage.min.y + half.y);
    let clumps: [_; CLUMPS] = std::array::from_fn(|_| (1.0 - CLUMP_SIZE) * random.in_box(Vec3::NEG_ONE, Vec3::ONE));
    let filled_share = if layout == ScatterLayout::Uniform { 1.0 } else { 0.1 };
    let spacing = 2.0 * half.map(f32::cbrt).element_product() * (filled_share / count.max(64) as f32).cbrt();

    let first = scene.objects.len();
    scene.objects.extend((0..count as usize).map(|i| {
        let place = match layout {
            ScatterLayout::Uniform => random.in_box(Vec3::NEG_ONE, Vec3::ONE),
            ScatterLayout::Shell => direction(random),
            ScatterLayout::Clumps => clumps[i % CLUMPS] + CLUMP_SIZE * random.unit().sqrt() * direction(random),
        };
        let size = spacing * random.in_box(Vec3::splat(0.12), Vec3::splat(0.32));
        let rotation = Quat::from_axis_angle(direction(random), random.between(0.0, TAU));
        let transform = Affine3A::from_scale_rotation_translation(size, rotation, center + half * place);
        let period_seconds = random.between(4.0, 12.0) * random.pick([-1.0, 1.0]);
        let orbit = Motion::orbit(spacing * random.between(0.3, 1.5), period_seconds, random.between(0.0, 360.0));
        Object {
            motion: are_moving.then_some(orbit),
            ..Object::new(random.pick(meshes), materials[i % CLUMPS], transform)
        }
    }));
    // Those that would be buried lie on the ground.
    for index in first..scene.objects.len() {
        let center = scene.objects[index].world_from_mesh.translation;
        if let Some(ground) = scene.ground_height_at(center.into()) {
            scene.objects[index].world_from_mesh.translation.y = center.y.max(ground + 0.16 * spacing);
        }
    }
}

impl Scene {
    pub(crate) fn scattered_shape(&self, mesh: MeshId) -> Option<Shape> {
        SHAPES.into_iter().find(|shape| shape.mesh_with_segments(SEGMENTS) == self.meshes[mesh.index()])
    }
}

/// Any unit vector is as likely as another.
fn direction(random: &mut Random) -> Vec3 {
    let (height, (sin, cos)) = (random.between(-1.0, 1.0), random.between(0.0, TAU).sin_cos());
    (Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt()).with_y(height)
}

/// So that scattering again adds nothing to the scene's lists.
fn position_or_push<T: PartialEq>(list: &mut Vec<T>, wanted: T) -> u32 {
    let position = list.iter().rposition(|one| *one == wanted).unwrap_or_else(|| {
        list.push(wanted);
        list.len() - 1
    });
    position as u32
}
