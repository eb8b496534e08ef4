//! The clips of models: moving nodes, skins, morph targets and changing factors.
//!
//! A model is posed once, in its own space, however often it is placed. Its copies share its bent meshes.
#![cfg_attr(not(feature = "import"), expect(unused_imports, reason = "only the readers build rigs"))]

mod clip;
mod deform;
mod envelope;
mod overrides;
mod player;
#[cfg(feature = "render")]
mod range;
mod rig;
mod state;
mod surface;

pub(crate) use super::vertex::shade_flat;
pub use clip::{Channel, Clip, Interpolation, NodePose, NodeProperty, Pose, Target, unit_rotation};
pub use deform::{Attribute, Deformable, Influence, Morph};
pub use player::Player;
pub use rig::{Attachment, Coat, Deformer, Part, Rig, Skin, Wearer};
pub use state::{Animation, PlacedCopy, PlayerId};
pub use surface::{Factor, Surface};

use super::{Camera, Light, Material, Scene};
use glam::{Affine3A, Vec3};
use player::{Bending, is_in_reach};

impl Scene {
    /// The name and length in seconds of each clip, in the order that the `animation.clip` setting counts them.
    /// Where several models have a clip of one number, this is the first model's.
    pub fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        let clip = |index| self.animation.players.iter().find_map(|(player, _)| player.rig.clips.get(index));
        (0..).map_while(clip).map(|clip: &Clip| (clip.name.as_str(), clip.seconds))
    }

    /// Whether there is a clip, and the settings let it play.
    pub(crate) fn plays_clips(&self) -> bool {
        self.settings.animation && self.clips().next().is_some()
    }

    /// Takes a model whose meshes and materials are already in the scene. One without clips needs no player.
    pub(crate) fn add_player(&mut self, mut player: Player) -> Option<PlayerId> {
        player.rig.clips.first()?;
        player.keep_what_changes();
        self.animation.meshes.extend(player.rig.deformers.iter().map(|deformer| deformer.mesh));
        self.animation.materials.extend(player.rig.materials.iter().map(|coat| coat.material));
        let swept = player.sweep(&self.meshes);
        self.animation.players.push((player, swept));
        Some(PlayerId(self.animation.players.len() - 1))
    }

    /// Makes a named camera the scene's own, which then follows it through every pose.
    pub(crate) fn look_through(&mut self, named_camera: usize) {
        self.camera = self.named_cameras.get(named_camera).map_or(self.camera, |&(_, camera)| camera);
    }

    /// Writes the models' pose at a moment into the scene. A valid scene stays valid.
    pub(crate) fn pose(&mut self, seconds: f64) {
        let is_exact = self.settings.needs_bent_vertices() || self.has_animated_glass();
        self.pose_by(if is_exact { Bending::Exact } else { Bending::Lazy }, seconds);
    }

    /// See-through objects are drawn in the order of their boxes' centres, so those boxes must have no room to spare.
    fn has_animated_glass(&self) -> bool {
        let objects = self.animation.objects.iter().filter_map(|&id| self.objects.get(id as usize));
        objects.filter_map(|object| self.materials.get(object.material.index())).any(Material::is_see_through)
    }

    /// Takes the one pose at which the scene is measured, whatever the moment, with the exact bounds of every mesh.
    pub(crate) fn pose_for_measuring(&mut self) {
        self.pose_by(Bending::Exact, 0.0);
    }

    fn pose_by(&mut self, bending: Bending, seconds: f64) {
        if self.animation.players.is_empty() {
            return;
        }
        let mut animation = std::mem::take(&mut self.animation);
        // The lists of objects and lights are public, so some may have gone.
        animation.objects.truncate(animation.objects.partition_point(|&id| (id as usize) < self.objects.len()));
        animation.lights.truncate(animation.lights.partition_point(|&id| (id as usize) < self.lights.len()));
        for (player, _) in &mut animation.players {
            player.seek((&self.settings).into(), seconds);
            player.deform(&mut self.meshes, bending, self.settings.threads != 1);
            player.write_materials(&mut self.materials);
        }
        let followed = self.named_cameras.iter().position(|(_, camera)| *camera == self.camera);
        for copy in &animation.copies {
            let player = &animation.players[copy.player.0].0;
            self.pose_objects(player, copy);
            self.pose_lights(player, copy);
            self.pose_cameras(player, copy);
        }
        animation.overrides.apply(self);
        followed.into_iter().for_each(|named_camera| self.look_through(named_camera));
        self.animation = animation;
    }

    /// An object that a clip throws out of reach is hidden.
    fn pose_objects(&mut self, player: &Player, copy: &PlacedCopy) {
        for part in &player.rig.parts {
            let own = self.objects.get_mut(copy.first_object + part.slot).filter(|object| object.mesh == part.mesh);
            let Some(object) = own else { continue };
            let world_from_mesh = copy.world_from_model * player.model_from_mesh(part);
            let bounds = self.meshes[part.mesh.index()].loose_bounds().transformed(&world_from_mesh);
            let is_sound = world_from_mesh.is_finite() && is_in_reach(&bounds);
            object.world_from_mesh = if is_sound { world_from_mesh } else { Affine3A::IDENTITY };
            object.hidden = !is_sound || player.is_hidden(part);
        }
    }

    /// A light that a clip throws out of reach, or makes infinite, goes dark.
    fn pose_lights(&mut self, player: &Player, copy: &PlacedCopy) {
        for attachment in &player.rig.lights {
            let own = self.lights.get_mut(copy.first_light + attachment.slot);
            let Some(light) = own.filter(|light| light.model_node.is_some()) else { continue };
            let Light { shadow, texture, motion, model_node, .. } = *light;
            let posed = player.light(attachment).transformed(&copy.world_from_model);
            let posed = Light { shadow, texture, motion, model_node, ..posed };
            let dark = Light { position: Vec3::ZERO, direction: Vec3::NEG_Z, intensity: 0.0, ..*light };
            *light = if posed.check().is_ok() { posed } else { dark };
        }
    }

    /// A camera that a clip leaves with no picture returns to rest.
    fn pose_cameras(&mut self, player: &Player, copy: &PlacedCopy) {
        for attachment in &player.rig.cameras {
            let Some((index, rest)) = copy.cameras[attachment.slot] else { continue };
            let Some((_, camera)) = self.named_cameras.get_mut(index) else { continue };
            let posed = player.camera(attachment).transformed(&copy.world_from_model);
            // An endless far plane was given a distance when the scene was complete.
            let settled = |one: Camera| if one.far.is_infinite() { one.with_automatic_far(camera.far) } else { one };
            *camera = [posed, rest].map(settled).into_iter().find(|one| one.check().is_ok()).unwrap_or(*camera);
        }
    }
}

impl Light {
    /// A scale moves a light, but changes neither its range nor its intensity.
    pub(crate) fn transformed(&self, transform: &Affine3A) -> Self {
        let direction = transform.transform_vector3(self.direction).normalize_or(self.direction);
        Self { position: transform.transform_point3(self.position), direction, ..*self }
    }

    /// As [`Light::transformed`], for a light that an override may have given an `up` of its own.
    pub(crate) fn carried(&self, transform: &Affine3A) -> Self {
        Self { up: transform.transform_vector3(self.up), ..self.transformed(transform) }
    }
}

impl super::Settings {
    /// Whether the CPU will read the vertices of every pose, to upload them or to trace rays through them.
    fn needs_bent_vertices(&self) -> bool {
        !self.animation_compute
            || self.traces_shadows()
            || self.has_voxels()
            || self.view == super::ViewMode::PathTraced
    }
}
