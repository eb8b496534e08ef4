//! glTF 2.0, as `.gltf` or `.glb`.

mod accessors;
mod attributes;
mod clips;
mod container;
mod deformation;
mod document;
mod draco;
mod faults;
mod hierarchy;
mod json;
mod json_size;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod parts;
mod properties;
mod rest;
pub mod variants;

use super::error::Fault;
use super::file::{Blob, File};
use super::model::Model;
use super::reading::Reading;
use crate::scene::animation::Rig;
use container::Container;
use hierarchy::Hierarchy;

/// Adds the model's meshes, materials and images to the scene, and returns its nodes.
pub fn convert(file: &File, reading: &mut Reading) -> Result<Model, Fault> {
    let chunks = document::split(file)?;
    let mut document = document::read(file, chunks.json, reading)?;
    container::note_named_files(&document, &mut reading.folder);
    variants::apply(&mut document, reading)?;
    let Hierarchy { all, in_scene } = Hierarchy::read(&document, reading)?;

    // Whatever the document says will be too large is refused before any of it is read.
    let mut plan = parts::Plan::new(&document, &in_scene, reading)?;
    reading.budget.spend(clips::estimated_bytes(&document)?, "animations")?;
    let mut rig = Rig { rest: rest::pose(&document, reading.budget)?, hierarchy: all, ..Rig::default() };
    nodes::attach(&document, &in_scene, &mut rig)?;

    let binary_chunk = chunks.binary.map(|range| Blob::Chunk(file.clone(), range));
    let container = Container::new(&document, binary_chunk, reading)?;
    // Clips find their targets in the surfaces as the file states them, with even the textures that turn out lost.
    rig.rest.surfaces = materials::surfaces(&plan.materials);
    rig.clips = clips::read(&container, &plan.materials, &mut rig.rest, reading)?;
    materials::add_images(&container, &mut plan.materials, reading)?;
    rig.rest.surfaces = materials::surfaces(&plan.materials);

    let part_materials = plan.build(&container, &in_scene, &mut rig, reading.scene)?;
    if !document.meshes.is_empty() && in_scene.iter().all(|&node| document.nodes[node].mesh.is_none()) {
        reading.warn("scenes", "no node of the scene has a mesh, so nothing is drawn");
    }
    let outline = nodes::outline(&document, &rig, &part_materials, &plan.materials).into();
    Ok(Model { outline, ..nodes::flatten(&document, rig, &part_materials, reading)? })
}
