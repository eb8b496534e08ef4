//! What the clips of a scene can do at any moment, found without playing them.

use super::{Animation, Channel, Factor, Interpolation, NodeProperty, Rig, Target};
use crate::scene::MaterialId;
use crate::scene::material::Layers;
use glam::Vec4;

/// No factor has this as its default, so it switches on whatever the factor belongs to.
const UNUSUAL_VALUE: Vec4 = Vec4::splat(0.375);

impl Animation {
    /// Each animated material, with every layer that a clip may give it.
    pub(crate) fn possible_layers(&self) -> impl Iterator<Item = (MaterialId, Layers)> {
        self.players.iter().flat_map(|(player, _)| possible_layers(&player.rig))
    }

    /// Whether a clip may mirror an object, or undo its mirroring.
    pub(crate) fn may_mirror(&self) -> bool {
        self.players.iter().flat_map(|(player, _)| channels(&player.rig)).any(may_mirror)
    }
}

fn channels(rig: &Rig) -> impl Iterator<Item = &Channel> {
    rig.clips.iter().flat_map(|clip| &clip.channels)
}

fn possible_layers(rig: &Rig) -> Vec<(MaterialId, Layers)> {
    let mut surfaces = rig.rest.surfaces.clone();
    let mut has_moving_texture = vec![false; surfaces.len()];
    for channel in channels(rig) {
        if let Target::Surface(surface, factor) = channel.target {
            factor.set(&mut surfaces[surface], UNUSUAL_VALUE);
            has_moving_texture[surface] |= matches!(factor, Factor::OfTexture(..));
        }
    }

    let mut possible = Vec::new();
    for coat in &rig.materials {
        let material = coat.wearer.fitted(surfaces[coat.surface].material());
        let mut layers = material.layers();
        let has_directions =
            layers.anisotropy || material.textures.normal.or(material.textures.clearcoat_normal).is_some();
        layers.turned_tangents |= has_directions && has_moving_texture[coat.surface];
        possible.push((coat.material, layers));
    }
    possible
}

/// Only a scale that reaches zero can mirror. A cubic curve may swing past its keys.
fn may_mirror(channel: &Channel) -> bool {
    let is_scale = matches!(channel.target, Target::Node(_, NodeProperty::Scale));
    is_scale && (channel.interpolation == Interpolation::Cubic || channel.numbers.iter().any(|&number| number <= 0.0))
}
