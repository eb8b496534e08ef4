//! Flattens the nodes of the scene, at rest.

use super::{json, lookup, rest};
use crate::import::Fault;
use crate::import::model::Model;
use crate::scene::animation::{Attachment, Player, Rig};
use crate::scene::{Light, MaterialId, ModelNode, Object, Scene};

/// Hangs the lights and cameras on the rig. Cameras are in the file's order, so that its first is the model's first.
pub fn attach(document: &json::Document, nodes: &[usize], rig: &mut Rig) -> Result<(), Fault> {
    for &node in nodes {
        let (stated, place) = (&document.nodes[node], || format!("nodes[{node}]"));
        if let Some(json::NodeLight { light }) = stated.extensions.punctual {
            let checked = lookup(&rig.rest.lights, "lights", light, &place())?.check();
            checked.map_err(|problem| Fault::new(format!("lights[{light}]"), problem))?;
            rig.lights.push(Attachment { slot: rig.lights.len(), node, source: light.0 });
        }
        if let Some(camera) = stated.camera {
            let checked =
                rest::check_camera(lookup(&document.cameras, "cameras", camera, &place())?, &rig.rest.lenses[camera.0]);
            checked.map_err(|problem| Fault::new(format!("cameras[{camera}]"), problem))?;
            rig.cameras.push(Attachment { slot: 0, node, source: camera.0 });
        }
    }
    rig.cameras.sort_by_key(|camera| camera.source);
    rig.cameras.iter_mut().enumerate().for_each(|(slot, camera)| camera.slot = slot);
    Ok(())
}

/// `materials` has one for each of the rig's parts.
pub fn flatten(
    document: &json::Document,
    rig: Rig,
    materials: &[MaterialId],
    scene: &mut Scene,
) -> Result<Model, Fault> {
    let player = Player::new(rig, &mut scene.meshes);
    let (mut model, mut positions) = (Model::default(), vec![None; document.nodes.len()]);
    let mut model_node = |node: usize| {
        Some(*positions[node].get_or_insert_with(|| {
            let name = document.nodes[node].name.clone().unwrap_or_default();
            model.nodes.push(ModelNode { number_in_file: node as u32, name });
            model.nodes.len() as u32 - 1
        }))
    };
    let fault = |node: usize| move |problem| Fault::new(format!("nodes[{node}]"), problem);
    for (part, &material) in player.rig.parts.iter().zip(materials) {
        let object = Object::new(part.mesh, material, player.model_from_mesh(part));
        let object = Object { hidden: player.is_hidden(part), model_node: model_node(part.node), ..object };
        scene.check_object(&object).map_err(fault(part.node))?;
        model.objects.push(object);
    }
    for attachment in &player.rig.lights {
        let light = Light { model_node: model_node(attachment.node), ..player.light(attachment) };
        light.check().map_err(fault(attachment.node))?;
        model.lights.push(light);
    }
    for attachment @ &Attachment { node, source, .. } in &player.rig.cameras {
        let name = document.nodes[node].name.as_ref().or(document.cameras[source].name.as_ref());
        let name = name.map_or_else(|| format!("camera{source}"), |name| name.chars().take(256).collect());
        model.cameras.push((name, player.camera(attachment)));
    }
    Ok(Model { player: scene.add_player(player), ..model })
}
