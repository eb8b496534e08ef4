//! Flattens the nodes of the scene, at rest.

use super::faults::lookup;
use super::materials::Materials;
use super::{json, rest};
use crate::import::error::Fault;
use crate::import::model::Model;
use crate::import::outline::Outline;
use crate::import::reading::Reading;
use crate::scene::animation::{Attachment, Player, Rig};
use crate::scene::origin::{SPOILT_BY_ROUNDING, is_spoilt_by_rounding};
use crate::scene::{Light, MaterialId, ModelNode, Object};
use std::collections::HashMap;

const MAX_CAMERA_NAME_CHARS: usize = 256;

/// Hangs the lights and cameras on the rig. Cameras are in the file's order, so that its first is the model's first.
pub fn attach(document: &json::Document, nodes: &[usize], rig: &mut Rig) -> Result<(), Fault> {
    for &node in nodes {
        let stated = &document.nodes[node];
        let place = || format!("nodes[{node}]");
        if let Some(json::NodeLight { light: index }) = stated.extensions.punctual {
            let light = lookup(&rig.rest.lights, "lights", index, &place())?;
            light.check().map_err(|problem| Fault::new(format!("lights[{index}]"), problem))?;
            rig.lights.push(Attachment { slot: rig.lights.len(), node, source: index.0 });
        }
        if let Some(index) = stated.camera {
            let camera = lookup(&document.cameras, "cameras", index, &place())?;
            rest::check_camera(camera, &rig.rest.lenses[index.0])
                .map_err(|problem| Fault::new(format!("cameras[{index}]"), problem))?;
            rig.cameras.push(Attachment { slot: 0, node, source: index.0 });
        }
    }
    rig.cameras.sort_by_key(|camera| camera.source);
    for (slot, camera) in rig.cameras.iter_mut().enumerate() {
        camera.slot = slot;
    }
    Ok(())
}

/// `materials` has one for each of the rig's parts.
pub fn flatten(
    document: &json::Document,
    rig: Rig,
    materials: &[MaterialId],
    reading: &mut Reading,
) -> Result<Model, Fault> {
    let scene = &mut *reading.scene;
    let move_origin = reading.options.move_origin;
    let player = Player::new(rig, &mut scene.meshes, move_origin);
    let mut model = Model::new(player.origin(), player.rough_extent(&scene.meshes));
    model.has_strays = player.has_strays();
    // The model lists only the nodes that have an object or a light.
    let mut index_in_model = vec![None; document.nodes.len()];
    let mut list_node = |node: usize| {
        *index_in_model[node].get_or_insert_with(|| {
            let name = document.nodes[node].name.clone().unwrap_or_default();
            model.nodes.push(ModelNode { number_in_file: node as u32, name });
            model.nodes.len() as u32 - 1
        })
    };
    let node_fault = |node: usize, problem: &str| Fault::new(format!("nodes[{node}]"), problem);

    for (part, &material) in player.rig.parts.iter().zip(materials) {
        let object = Object {
            hidden: player.is_hidden(part),
            model_node: Some(list_node(part.node)),
            ..Object::new(part.mesh, material, player.model_from_mesh(part))
        };
        scene.check_object(&object).map_err(|problem| node_fault(part.node, problem))?;
        model.objects.push(object);
    }
    for attachment in &player.rig.lights {
        let light = Light { model_node: Some(list_node(attachment.node)), ..player.light(attachment) };
        light.check().map_err(|problem| node_fault(attachment.node, problem))?;
        model.lights.push(light);
    }
    for attachment in &player.rig.cameras {
        model.cameras.push((camera_name(document, attachment), player.camera(attachment)));
    }
    let is_spoilt = |object: &Object| {
        let bounds = scene.meshes[object.mesh.index()].bounds().transformed(&object.world_from_mesh);
        !object.hidden && is_spoilt_by_rounding(&bounds)
    };
    if move_origin && let Some(index) = model.objects.iter().position(is_spoilt) {
        reading.warnings.push(node_fault(player.rig.parts[index].node, SPOILT_BY_ROUNDING));
    }
    model.player = scene.add_player(player);
    Ok(model)
}

/// `part_materials` has one for each of the rig's parts, and `used` the materials of the file that they are made from.
pub fn outline(document: &json::Document, rig: &Rig, part_materials: &[MaterialId], used: &Materials) -> Outline {
    let parents: HashMap<usize, Option<usize>> = rig.hierarchy.iter().copied().collect();
    let describe = |node: u32| {
        let name = document.nodes[node as usize].name.clone().unwrap_or_default();
        (name, parents[&(node as usize)].map(|parent| parent as u32))
    };
    let numbers_by_surface: Vec<Option<u32>> = used.keys().map(|number| number.map(|number| number.0 as u32)).collect();
    let numbers: HashMap<MaterialId, Option<u32>> =
        rig.materials.iter().map(|coat| (coat.material, numbers_by_surface[coat.surface])).collect();

    let mut outline = Outline::default();
    for (part, material) in rig.parts.iter().zip(part_materials) {
        outline.add_node(part.node as u32, describe).materials.push(numbers[material]);
    }
    for light in &rig.lights {
        outline.add_node(light.node as u32, describe).has_light = true;
    }
    for number in numbers_by_surface.into_iter().flatten() {
        let name = document.materials[number as usize]["name"].as_str().unwrap_or_default();
        outline.materials.insert(number, name.into());
    }
    outline
}

/// The node's name, or else the camera's, or else one made from its number.
fn camera_name(document: &json::Document, camera: &Attachment) -> String {
    match document.nodes[camera.node].name.as_ref().or(document.cameras[camera.source].name.as_ref()) {
        Some(name) => name.chars().take(MAX_CAMERA_NAME_CHARS).collect(),
        None => format!("camera{}", camera.source),
    }
}
