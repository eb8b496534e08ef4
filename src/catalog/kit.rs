//! Parts to build with. Parts of one size share a mesh, whose texture coordinates are true to that size.

use crate::scene::random::Random;
use crate::scene::{
    Image, Light, LightKind, Material, MaterialId, MaterialTextures, Mesh, MeshId, Motion, Object, Scene, Shape,
};
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, vec2};
use std::collections::HashMap;

/// A material, and the metres over which its textures repeat.
#[derive(Clone, Copy)]
pub struct Surface {
    pub material: MaterialId,
    pub repeat_metres: f32,
}

/// A scene under construction, with its palette of surfaces.
pub struct Kit<Surfaces> {
    pub scene: Scene,
    pub surfaces: Surfaces,
    pub random: Random,
    /// Given to every part added while it is set.
    pub motion: Option<Motion>,
    /// By the part's measurements, in millimetres.
    meshes: HashMap<Vec<i32>, MeshId>,
}

impl<Surfaces> Kit<Surfaces> {
    pub fn new(surfaces: impl FnOnce(&mut Scene) -> Surfaces) -> Self {
        let mut scene = Scene::default();
        Self { surfaces: surfaces(&mut scene), scene, random: Random::new(7, 0), motion: None, meshes: HashMap::new() }
    }

    pub fn glow(&mut self, radiance: Vec3) -> Surface {
        let material = Material { emissive: radiance, ..Material::new(Vec3::ZERO, 0.0, 0.4) };
        Surface { material: self.scene.add_material(material), repeat_metres: 1.0 }
    }

    pub fn point_light(&mut self, position: Vec3, color: Vec3, candela: f32, range: f32) -> &mut Light {
        self.scene.lights.push_mut(Light {
            color,
            range: Some(range),
            motion: self.motion,
            ..Light::new(LightKind::Point, position, candela)
        })
    }

    pub fn block(&mut self, surface: Surface, center: Vec3, size: Vec3) {
        self.turned_block(surface, center, Quat::IDENTITY, size);
    }

    pub fn turned_block(&mut self, surface: Surface, center: Vec3, rotation: Quat, size: Vec3) {
        self.place(surface, center, rotation, &size.to_array(), || {
            let unit = Shape::Box.mesh();
            let vertices = unit.vertices().iter().map(|&vertex| {
                let (position, right) = (vertex.position * size, Vec3::from_slice(&vertex.tangent));
                let uv = vec2(position.dot(right), position.dot(right.cross(vertex.normal))) / surface.repeat_metres;
                crate::scene::Vertex { position, uv: [uv; 2], ..vertex }
            });
            Mesh::from_generated(vertices.collect(), unit.indices().to_vec())
        });
    }

    /// A round part from its (radius, height) outline, listed from the top down.
    pub fn lathed(&mut self, surface: Surface, base: Vec3, rotation: Quat, outline: &[Vec2]) {
        let widest = outline.iter().map(|point| point.x).fold(0.0, f32::max);
        let segments = if widest > 0.5 {
            32
        } else if widest > 0.08 {
            14
        } else {
            6
        };
        self.place(surface, base, rotation, bytemuck::cast_slice(outline), || {
            Mesh::lathed(outline, segments, surface.repeat_metres)
        });
    }

    pub fn rod(&mut self, surface: Surface, from: Vec3, to: Vec3, radius: f32) {
        let (length, rotation) = (from.distance(to), Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()));
        self.lathed(surface, from, rotation, &[vec2(0.0, length), vec2(radius, length), vec2(radius, 0.0), Vec2::ZERO]);
    }

    pub fn ball(&mut self, surface: Surface, center: Vec3, radius: f32) {
        let steps = if radius > 0.08 { 8 } else { 3 };
        let outline: Vec<_> = (0..=steps)
            .map(|step| radius * Vec2::from_angle(std::f32::consts::PI * (0.5 - step as f32 / steps as f32)))
            .collect();
        self.lathed(surface, center, Quat::IDENTITY, &outline);
    }

    /// A bar of this (width, height), with its width level.
    pub fn bar(&mut self, surface: Surface, from: Vec3, to: Vec3, section: Vec2) {
        self.turned_block(surface, from.midpoint(to), level_along(to - from), section.extend(from.distance(to)));
    }

    pub fn i_beam(&mut self, surface: Surface, from: Vec3, to: Vec3, depth: f32) {
        let flange = level_along(to - from) * Vec3::Y * 0.5 * depth;
        self.bar(surface, from, to, vec2(0.06, depth));
        self.bar(surface, from + flange, to + flange, vec2(0.7 * depth, 0.06));
        self.bar(surface, from - flange, to - flange, vec2(0.7 * depth, 0.06));
    }

    fn place(
        &mut self,
        surface: Surface,
        position: Vec3,
        rotation: Quat,
        measurements: &[f32],
        make: impl FnOnce() -> Mesh,
    ) {
        let key = measurements
            .iter()
            .chain([&surface.repeat_metres])
            .map(|metres| (1000.0 * metres).round() as i32)
            .collect();
        let mesh = *self.meshes.entry(key).or_insert_with(|| self.scene.add_mesh(make()));
        let object = Object::new(mesh, surface.material, Affine3A::from_rotation_translation(rotation, position));
        self.scene.objects.push(Object { motion: self.motion, ..object });
    }
}

/// Takes +Z along a direction, and keeps +X level.
fn level_along(direction: Vec3) -> Quat {
    let along = direction.normalize();
    let across = Vec3::Y.cross(along).normalize_or(Vec3::Z);
    Quat::from_mat3(&Mat3::from_cols(across, along.cross(across), along))
}

pub fn textures(scene: &mut Scene, color: Image, normal: Image, roughness: Option<Image>) -> MaterialTextures {
    MaterialTextures {
        base_color: Some(scene.add_image(color).into()),
        normal: Some(scene.add_image(normal).into()),
        metallic_roughness: roughness.map(|image| scene.add_image(image).into()),
        ..Default::default()
    }
}

/// The distance to the nearest line of a grid, in cells.
pub fn to_grid_line(place: Vec2) -> Vec2 {
    (place - place.round()).abs()
}
