//! A model that has been read, and can be placed in the scene any number of times.

use super::outline::Outline;
use crate::geometry::Aabb;
use crate::scene::animation::{PlacedCopy, PlayerId};
use crate::scene::check::Check;
use crate::scene::{Camera, Light, MaterialId, ModelNode, Motion, Object, Scene};
use glam::{DAffine3, DVec3};
use std::sync::Arc;

/// The farthest that a camera's far plane may be.
pub const MAX_FAR_METRES: f32 = 1e12;

/// Checks a camera whose far plane may be infinite. Such a plane is given a distance once the scene's size is known.
pub fn check_unsettled_camera(camera: &Camera) -> Check {
    Camera { far: camera.far.min(MAX_FAR_METRES), ..*camera }.check()
}

/// A model's nodes, flattened, at rest in the model's own space. Its meshes and materials are already in the scene.
#[derive(Clone, Debug)]
pub struct Model {
    /// The point of the model's file that is the origin of its own space. Zero, unless the model is far from there.
    pub origin: DVec3,
    /// Roughly where it is, in its own space.
    pub bounds: Aabb,
    /// Whether `bounds` leaves out parts that lie far off, at the origin of its file.
    pub has_strays: bool,
    pub objects: Vec<Object>,
    pub lights: Vec<Light>,
    pub cameras: Vec<(String, Camera)>,
    /// The `model_node` of each object and light is an index into this list.
    pub nodes: Vec<ModelNode>,
    pub outline: Arc<Outline>,
    /// What poses the model, if it has clips.
    pub player: Option<PlayerId>,
}

/// Where and how one copy of a model stands in the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// From the coordinates of the model's file.
    pub world_from_file: DAffine3,
    /// Replaces all of the model's own materials.
    pub material: Option<MaterialId>,
    pub motion: Option<Motion>,
}

impl Model {
    /// With no items yet.
    pub fn new(origin: DVec3, bounds: Aabb) -> Self {
        Self {
            origin,
            bounds,
            has_strays: false,
            objects: Vec::new(),
            lights: Vec::new(),
            cameras: Vec::new(),
            nodes: Vec::new(),
            outline: Arc::default(),
            player: None,
        }
    }

    /// What a copy counts as toward the limit on objects. Nodes and cameras have no limit of their own.
    pub fn item_count(&self) -> usize {
        self.objects.len().max(self.nodes.len()).max(self.cameras.len())
    }

    /// The node goes by its name, if the one with its number has another.
    pub fn object_count_of_node(&self, number_in_file: u32, name: Option<&str>) -> usize {
        let has_name = |node: &ModelNode| name.is_none_or(|name| node.name == name);
        let by_number = self.nodes.iter().position(|node| node.number_in_file == number_in_file && has_name(node));
        let by_name = || self.nodes.iter().position(|node| name == Some(&node.name));
        let Some(node) = by_number.or_else(by_name) else { return 0 };
        self.objects.iter().filter(|object| object.model_node == Some(node as u32)).count()
    }

    /// Appends a copy's objects, lights and cameras to the scene's lists.
    pub fn place(&self, placement: &Placement, scene: &mut Scene) {
        let Placement { world_from_file, material, motion } = *placement;
        // Both parts may move by millions of metres, and cancel before the result is rounded.
        let world_from_model = (world_from_file * DAffine3::from_translation(self.origin)).as_affine3a();
        let first_object = scene.objects.len();
        let first_light = scene.lights.len();
        let first_node = scene.model_nodes.len() as u32;
        let node_in_scene = |node: Option<u32>| node.map(|node| first_node + node);

        scene.model_nodes.extend_from_slice(&self.nodes);
        scene.objects.extend(self.objects.iter().map(|object| Object {
            world_from_mesh: world_from_model * object.world_from_mesh,
            material: material.unwrap_or(object.material),
            motion,
            model_node: node_in_scene(object.model_node),
            ..*object
        }));
        scene.lights.extend(self.lights.iter().map(|light| Light {
            motion,
            model_node: node_in_scene(light.model_node),
            ..light.transformed(&world_from_model)
        }));

        let mut cameras = Vec::new();
        for (name, camera) in &self.cameras {
            let camera = camera.transformed(&world_from_model);
            // A placement can put a camera out of reach. The rest of the model is still of use.
            if check_unsettled_camera(&camera).is_err() {
                cameras.push(None);
                continue;
            }
            cameras.push(Some((scene.named_cameras.len(), camera)));
            scene.named_cameras.push((name.clone(), camera));
        }

        if let Some(player) = self.player {
            let reach_metres = motion.map_or(0.0, |motion| motion.reach());
            let copy = PlacedCopy { player, world_from_model, reach_metres, first_object, first_light, cameras };
            scene.animation.add_copy(copy);
        }
    }
}
