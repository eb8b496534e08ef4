//! One draw of each kind that any view of a scene may hold at any moment.

use super::list::{Draw, Side, near_side_of};
use crate::scene::{AlphaMode, Material, Topology};
use crate::visibility::live::LiveScene;

/// These are for finding out which pipelines a scene needs. They have no indices and no instances.
#[derive(Debug, Default)]
pub struct PossibleDraws {
    pub opaque: Vec<Draw>,
    pub transparent: Vec<Draw>,
}

/// All that tells two draws of one material apart, as far as their pipelines go.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    topology: Topology,
    is_mirrored: bool,
    near_side: Option<Side>,
}

impl PossibleDraws {
    pub fn of(live: &LiveScene) -> Self {
        let scene = live.scene();
        let clips_may_mirror = scene.animation.may_mirror();
        let mut may_be_opaque: Vec<bool> =
            scene.materials().iter().map(|material| !material.is_see_through()).collect();
        let mut may_be_see_through: Vec<bool> = scene.materials().iter().map(Material::is_see_through).collect();
        for (id, layers) in scene.animation.possible_layers() {
            // A clip may give a material transmission, or take it away.
            may_be_opaque[id.index()] = scene.materials()[id.index()].alpha_mode != AlphaMode::Blend;
            may_be_see_through[id.index()] |= layers.transmission;
        }

        let mut draws = Self::default();
        let mut kinds_by_material = vec![Vec::new(); scene.materials().len()];
        for (id, object) in (0..).zip(&scene.objects) {
            let is_mirrored_now = object.world_from_mesh.matrix3.determinant() < 0.0;
            let may_flip = clips_may_mirror && scene.animation.has_object(id);
            let mirrorings: &[bool] = if may_flip { &[false, true] } else { &[is_mirrored_now] };
            let topology = scene.meshes()[object.mesh.index()].topology();
            let near_side = near_side_of(live, id).filter(|_| !is_drawn_in_fragments(live, id));
            let material = object.material;
            for &is_mirrored in mirrorings {
                let kind = Kind { topology, is_mirrored, near_side };
                if kinds_by_material[material.index()].contains(&kind) {
                    continue;
                }
                kinds_by_material[material.index()].push(kind);
                let draw = Draw { mesh: object.mesh, material, is_mirrored, indices: 0..0, instances: 0..0, near_side };
                if may_be_opaque[material.index()] {
                    draws.opaque.push(draw.clone());
                }
                if may_be_see_through[material.index()] {
                    draws.transparent.push(draw);
                }
            }
        }
        draws
    }
}

fn is_drawn_in_fragments(live: &LiveScene, object: u32) -> bool {
    live.scene().settings.exact_glass && live.glass().member_of(object).is_some()
}
