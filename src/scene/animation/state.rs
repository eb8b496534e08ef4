//! What a scene keeps about its animated models.

use super::player::{Player, is_in_reach};
use crate::geometry::Aabb;
use crate::scene::{Camera, Light, MaterialId, MeshId};
use glam::Affine3A;

/// Everything in a scene that clips can change.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// Objects whose transform, mesh or `hidden` a clip may change.
    pub objects: Vec<u32>,
    /// Lights of which a clip may change anything but the kind.
    pub lights: Vec<u32>,
    /// Materials whose factors or texture transforms a clip may change.
    pub materials: Vec<MaterialId>,
    /// Meshes whose vertices a clip may move. Their counts and indices stay.
    pub meshes: Vec<MeshId>,
    /// Moving one of these takes a new `world_from_model`, and nothing else.
    pub copies: Vec<PlacedCopy>,
    pub overrides: Overrides,
    /// Each model that has clips, and the space that it sweeps.
    pub(super) players: Vec<(Player, Aabb)>,
}

/// Names an animated model within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayerId(pub(super) usize);

/// Where one copy of an animated model stands, and which of the scene's items are its own.
#[derive(Clone, Debug)]
pub struct PlacedCopy {
    pub player: PlayerId,
    pub world_from_model: Affine3A,
    /// How far its orbit takes it from there.
    pub reach_metres: f32,
    pub first_object: usize,
    pub first_light: usize,
    /// For each of the model's cameras, its position among the named cameras and its view at rest, if it has one.
    pub cameras: Vec<Option<(usize, Camera)>>,
}

/// What a scene file changes in the parts of a model that clips also change.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Each object, and the transform of the world that it gets on top. None hides it.
    pub objects: Vec<(u32, Option<Affine3A>)>,
    /// Each light, as it is at rest and as it was changed. What differs between the two no longer follows the clip.
    pub lights: Vec<(u32, [Light; 2])>,
    /// Each light that follows a moved node, and the transform of the world that it gets last.
    pub carried_lights: Vec<(u32, Affine3A)>,
}

impl Animation {
    /// Roughly the space that the animated objects pass through.
    pub fn swept_bounds(&self) -> Option<Aabb> {
        let swept = |copy: &PlacedCopy| {
            self.players[copy.player.0].1.transformed(&copy.world_from_model).grown(copy.reach_metres)
        };
        Some(self.copies.iter().map(swept).filter(is_in_reach).collect()).filter(Aabb::is_valid)
    }

    /// Each mesh that clips bend, with its present pose.
    #[cfg(feature = "render")]
    pub fn bends(&self) -> impl Iterator<Item = (&super::Deformer, crate::scene::vertex_store::Bend<'_>)> {
        let players = self.players.iter().map(|(player, _)| player);
        players.flat_map(|player| player.rig.deformers.iter().map(|deformer| (deformer, player.bend(deformer))))
    }

    /// The lists are in rising order, since each copy's items follow the last copy's.
    pub fn has_object(&self, object: u32) -> bool {
        self.objects.binary_search(&object).is_ok()
    }

    pub fn has_light(&self, light: u32) -> bool {
        self.lights.binary_search(&light).is_ok()
    }

    /// The models stay, and can be placed again.
    pub fn remove_copies(&mut self) {
        (self.objects, self.lights, self.copies, self.overrides) = Default::default();
    }

    pub fn add_copy(&mut self, copy: PlacedCopy) {
        let rig = &self.players[copy.player.0].0.rig;
        self.objects.extend(rig.parts.iter().map(|part| (copy.first_object + part.slot) as u32));
        self.lights.extend(rig.lights.iter().map(|light| (copy.first_light + light.slot) as u32));
        self.copies.push(copy);
    }
}
