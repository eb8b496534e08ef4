use crate::scene::animation::{PlacedCopy, PlayerId};
use crate::scene::{Camera, Light, MaterialId, ModelNode, Motion, Object, Scene};
use glam::Affine3A;

/// A model's nodes, flattened, at rest in the model's own space. Its meshes and materials are already in the scene.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub objects: Vec<Object>,
    pub lights: Vec<Light>,
    pub cameras: Vec<(String, Camera)>,
    /// What the `model_node` of the objects and lights counts in.
    pub nodes: Vec<ModelNode>,
    /// What poses it, if it has clips.
    pub player: Option<PlayerId>,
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
        let (first_object, first_light, first_node) =
            (scene.objects.len(), scene.lights.len(), scene.model_nodes.len());
        let in_scene = |node: Option<u32>| node.map(|node| first_node as u32 + node);
        scene.model_nodes.extend_from_slice(&self.nodes);
        scene.objects.extend(self.objects.iter().map(|object| Object {
            world_from_mesh: world_from_model * object.world_from_mesh,
            material: material.unwrap_or(object.material),
            motion,
            model_node: in_scene(object.model_node),
            ..*object
        }));
        scene.lights.extend(self.lights.iter().map(|light| Light {
            motion,
            model_node: in_scene(light.model_node),
            ..light.transformed(&world_from_model)
        }));
        let place_camera = |(name, camera): &(String, Camera)| {
            let camera = camera.transformed(&world_from_model);
            Camera { far: camera.far.min(1e12), ..camera }.check().ok()?;
            scene.named_cameras.push((name.clone(), camera));
            Some((scene.named_cameras.len() - 1, camera))
        };
        let cameras = self.cameras.iter().map(place_camera).collect();
        if let Some(player) = self.player {
            let reach_metres = motion.map_or(0.0, |motion| motion.reach());
            let copy = PlacedCopy { player, world_from_model, reach_metres, first_object, first_light, cameras };
            scene.animation.add_copy(copy);
        }
    }
}
