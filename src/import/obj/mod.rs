//! Wavefront OBJ, with its MTL libraries.

mod geometry;
mod library;
mod maps;
mod materials;
mod meshes;
mod statements;

use super::model::Model;
use super::reading::{Reading, Source};
use super::{Fault, limits};
use crate::scene::{self, Material, ModelNode, Object, Topology};
use geometry::{Batch, Geometry};
use glam::{Affine3A, Vec4};
use library::Entry;
use rayon::prelude::*;
use statements::shortened;
use std::collections::{HashMap, HashSet};

/// Adds the model's meshes, materials and images to the scene, and returns its groups.
pub fn convert(file: &[u8], reading: &mut Reading) -> Result<Model, Fault> {
    if file.is_empty() {
        return Err(Fault::new("line 1", "the file is empty; export or copy it again"));
    }
    let mut geometry = geometry::parse(&statements::decode(file), reading)?;
    limits::check(geometry.batches.len() as u64, "objects", scene::limits::OBJECTS.into())
        .map_err(|problem| Fault::new("groups", problem))?;
    if geometry.batches.is_empty() {
        reading.warn("line 1", "the file has no vertices, so nothing is drawn");
    }
    let materials = read_materials(&geometry, reading)?;
    geometry.add_missing_normals();

    let is_in_bytes = geometry.colors.iter().flatten().any(|color| color.max_element() > 1.5);
    let color_scale = if is_in_bytes { 1.0 / 255.0 } else { 1.0 };
    let material_of = |batch: &Batch| batch.material.map_or(&materials[materials.len() - 1], |named| &materials[named]);
    let meshes: Vec<_> =
        geometry.batches.par_iter().map(|batch| geometry.mesh(batch, material_of(batch), color_scale)).collect();

    let nodes = (0..)
        .zip(&geometry.groups.listed)
        .map(|(number_in_file, (name, _))| ModelNode { number_in_file, name: name.clone() });
    let (mut model, mut added) = (Model { nodes: nodes.collect(), ..Model::default() }, HashMap::new());
    for (batch, mesh) in geometry.batches.iter().zip(meshes) {
        let fault = |problem: String| Fault::new(format!("line {}", geometry.groups.listed[batch.group].1), problem);
        let first = geometry.corners[batch.elements[0].corners.start];
        let unlit = batch.topology != Topology::Triangles && first.normal.is_none();
        let is_painted = matches!(geometry.colors.get(first.position as usize), Some(Some(_)));
        let material = *added.entry((batch.material, unlit, is_painted)).or_insert_with(|| {
            let stated = *material_of(batch);
            // Scanners and sculpting programs write a grey beside the colours that they mean.
            let base_color = if is_painted { Vec4::ONE.with_w(stated.base_color.w) } else { stated.base_color };
            reading.scene.add_material(Material { unlit, base_color, ..stated })
        });
        let mesh = reading.scene.add_mesh(mesh.map_err(|error| fault(error.to_string()))?);
        let object = Object { model_node: Some(batch.group as u32), ..Object::new(mesh, material, Affine3A::IDENTITY) };
        reading.scene.check_object(&object).map_err(|problem| fault(problem.into()))?;
        model.objects.push(object);
    }
    Ok(model)
}

/// One for each name that the model uses, and then one for faces that name none.
fn read_materials(geometry: &Geometry, reading: &mut Reading) -> Result<Vec<Material>, Fault> {
    let (entries, is_complete) = read_libraries(geometry, reading)?;
    let in_lower_case: HashMap<_, _> = entries
        .keys()
        .map(|name| (name.to_lowercase(), name))
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect();
    let plain = Entry::default();
    let entry_of = |(name, line): &(String, usize)| {
        let entry = entries.get(name).or_else(|| entries.get(*in_lower_case.get(&name.to_lowercase())?));
        let means_none = matches!(&*name.to_lowercase(), "" | "(null)" | "none" | "default" | "initialshadinggroup");
        if entry.is_none() && is_complete && !means_none {
            reading.warn(
                format!("line {line}"),
                format!("no library defines the material `{}`; a plain one stands in for it", shortened(name)),
            );
        }
        entry.unwrap_or(&plain)
    };
    let used: Vec<_> = geometry.materials.listed.iter().map(entry_of).chain([&plain]).collect();
    materials::convert(&used, reading)
}

/// Also says whether all could be read. If not, that one warning explains every missing material.
fn read_libraries(geometry: &Geometry, reading: &mut Reading) -> Result<(HashMap<String, Entry>, bool), Fault> {
    let (mut entries, mut is_complete, mut read) = (HashMap::new(), true, HashSet::new());
    for (text, line) in geometry.libraries.listed.iter().filter(|(text, _)| !text.is_empty()) {
        // The format separates names by spaces, but exporters write single names that hold them.
        let is_list = text.split_ascii_whitespace().all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
        let names = if is_list { text.split_ascii_whitespace().collect() } else { vec![text.trim_matches('"')] };
        for name in names {
            // Renaming a model and its library together leaves the old name inside.
            let renamed = reading.folder.model_with_extension("mtl");
            let found = reading.folder.find(&[name, &renamed]);
            if found.as_ref().is_ok_and(|path| !read.insert(path.clone())) {
                continue;
            }
            let (source, place) = (found.map(Source::File), format!("line {line}"));
            reading.budget.spend(source.as_ref().map_or(0, Source::unread_bytes), &place)?;
            match source.and_then(Source::read) {
                Ok(bytes) => library::parse(&bytes, name, &mut entries, &mut reading.warnings)?,
                Err(why) => {
                    is_complete = false;
                    reading.warn(place, format!("{why}; plain materials stand in for those in it"));
                }
            }
        }
    }
    Ok((entries, is_complete))
}
