use crate::scene::{Camera, Light, MaterialId, Motion, Object, Scene};
use glam::{Affine3A, Vec3};

/// A model's nodes, flattened, in the model's own space. Its meshes and materials are already in the scene.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub objects: Vec<Object>,
    pub lights: Vec<Light>,
    pub cameras: Vec<(String, Camera)>,
}

/// Where and how one copy of a model stands in the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub world_from_model: Affine3A,
    /// Replaces all of the model's own.
    pub material: Option<MaterialId>,
    pub motion: Option<Motion>,
}

impl Model {
    pub fn place(&self, &Placement { world_from_model, material, motion }: &Placement, scene: &mut Scene) {
        scene.objects.extend(self.objects.iter().map(|object| Object {
            world_from_mesh: world_from_model * object.world_from_mesh,
            material: material.unwrap_or(object.material),
            motion,
            ..*object
        }));
        scene.lights.extend(self.lights.iter().map(|light| Light { motion, ..placed_light(light, &world_from_model) }));
        let cameras =
            self.cameras.iter().map(|(name, camera)| (name.clone(), placed_camera(camera, &world_from_model)));
        scene
            .named_cameras
            .extend(cameras.filter(|(_, camera)| Camera { far: camera.far.min(1e12), ..*camera }.check().is_ok()));
    }
}

/// A scale moves a light, but changes neither its range nor its intensity.
pub fn placed_light(light: &Light, transform: &Affine3A) -> Light {
    let direction = transform.transform_vector3(light.direction).normalize_or(light.direction);
    Light { position: transform.transform_point3(light.position), direction, ..*light }
}

/// A scale moves a camera, but changes nothing of its lens.
pub fn placed_camera(camera: &Camera, transform: &Affine3A) -> Camera {
    let turned = |direction: Vec3| transform.transform_vector3(direction).normalize_or(direction);
    let position = transform.transform_point3(camera.position);
    // Far from the origin, a nearer target would lose the direction to rounding.
    let look_at = position + turned(camera.look_at - camera.position) * position.length().max(1.0);
    Camera { position, look_at, up: turned(camera.up), ..*camera }
}
