//! Parts for the checks' scenes. They are built in code, so the self-test reads no file.

use crate::geometry::{Projection, Ray};
use crate::scene::random::Random;
use crate::scene::{Camera, Light, LightKind, Material, Mesh, Object, Scene, Shape, rotation_from_degrees};
use glam::{Affine3A, Quat, UVec2, Vec3};

/// No objects, no lights and a black sky. Roughness is as stated, since specular anti-aliasing is off.
pub fn empty_scene(camera: Camera) -> Scene {
    let mut scene = Scene::default();
    scene.camera = camera;
    scene.settings.specular_aa = false;
    scene.settings.bloom = false;
    scene
}

pub fn perspective(position: Vec3, look_at: Vec3, fov_y_degrees: f32) -> Camera {
    Camera { projection: Projection::Perspective { fov_y_degrees }, far: 60.0, ..Camera::looking(position, look_at) }
}

pub fn orthographic(position: Vec3, look_at: Vec3, height: f32) -> Camera {
    Camera { projection: Projection::Orthographic { height }, far: 60.0, ..Camera::looking(position, look_at) }
}

pub fn add_object(scene: &mut Scene, mesh: Mesh, material: Material, world_from_mesh: Affine3A) {
    let mesh = scene.add_mesh(mesh);
    let material = scene.add_material(material);
    scene.objects.push(Object::new(mesh, material, world_from_mesh));
}

/// A square around the origin that faces +Y.
pub fn add_floor(scene: &mut Scene, material: Material, side_metres: f32) {
    add_object(scene, Shape::Plane.mesh(), material, placed(Vec3::ZERO, Vec3::splat(side_metres)));
}

/// Where a ray meets the plane of the floor.
pub fn on_floor(ray: &Ray) -> Vec3 {
    ray.at(-ray.origin().y / ray.direction().y)
}

pub fn placed(position: Vec3, scale: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, position)
}

pub fn random_rotation(random: &mut Random) -> Quat {
    rotation_from_degrees(random.in_box(Vec3::ZERO, Vec3::splat(360.0)))
}

/// Of diameter 1, and with few triangles.
pub fn ball() -> Mesh {
    Shape::Sphere.mesh_with_segments(12)
}

pub fn point_light(position: Vec3, candela: f32, range: f32) -> Light {
    Light { range: Some(range), ..Light::new(LightKind::Point, position, candela) }
}

pub fn sun(direction: Vec3, lux: f32) -> Light {
    Light { direction, ..Light::new(LightKind::Directional, Vec3::ZERO, lux) }
}

/// Equal cells of one metre, which fill the picture of [`Shelf::camera`].
#[derive(Clone, Copy)]
pub struct Shelf {
    pub cells: UVec2,
}

impl Shelf {
    /// Looks along -Z.
    pub fn camera(self) -> Camera {
        orthographic(10.0 * Vec3::Z, Vec3::ZERO, self.cells.y as f32)
    }

    /// Cells are counted row after row.
    pub fn center_of(self, cell: u32) -> Vec3 {
        let corner = UVec2::new(cell % self.cells.x, cell / self.cells.x);
        (corner.as_vec2() + 0.5 - 0.5 * self.cells.as_vec2()).extend(0.0)
    }
}
