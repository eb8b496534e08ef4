//! Wavefront OBJ, with its MTL libraries.

mod estimate;
mod factors;
mod geometry;
mod library;
mod map_statement;
mod maps;
mod materials;
mod meshes;
mod normals;
mod omissions;
mod parser;
mod statements;

use super::error::Fault;
use super::file::{Blob, File};
use super::limits;
use super::model::Model;
use super::outline::Outline;
use super::reading::Reading;
use crate::scene::{self, Material, ModelNode, Object, Topology};
use geometry::{Batch, Geometry};
use glam::{Affine3A, Vec4};
use library::Entry;
use rayon::prelude::*;
use statements::shortened;
use std::collections::{BTreeSet, HashMap, HashSet};

pub use estimate::check_before_reading;

/// What exporters write after `usemtl` for faces that have no material, in lower case.
const NAMES_OF_NO_MATERIAL: [&str; 5] = ["", "(null)", "none", "default", "initialshadinggroup"];

/// Adds the model's meshes, materials and images to the scene, and returns its groups.
pub fn convert(file: &[u8], reading: &mut Reading) -> Result<Model, Fault> {
    if file.is_empty() {
        return Err(Fault::on_line(1, "the file is empty; export or copy it again"));
    }
    let mut geometry = parser::parse(&statements::decode(file), reading)?;
    limits::check(geometry.batches.len() as u64, "objects", scene::limits::OBJECTS.into())
        .map_err(|problem| Fault::new("groups", problem))?;
    if geometry.batches.is_empty() {
        reading.warn("line 1", "the file has no vertices, so nothing is drawn");
    }
    let materials = read_materials(&geometry, reading)?;
    normals::add_missing(&mut geometry);

    // Vertex colours run from 0 to 1 or from 0 to 255, and the file does not say which.
    let are_colors_bytes = geometry.colors.iter().flatten().any(|color| color.max_element() > 1.5);
    let color_scale = if are_colors_bytes { 1.0 / 255.0 } else { 1.0 };
    let material_of = |batch: &Batch| &materials[batch.material.unwrap_or(materials.len() - 1)];
    let build_mesh = |batch| meshes::build(&geometry, batch, material_of(batch), color_scale);
    let meshes: Vec<_> = geometry.batches.par_iter().map(build_mesh).collect();

    let mut model = Model::new(geometry.origin, geometry.bounds());
    model.has_strays = geometry.has_strays;
    for (number_in_file, group) in (0..).zip(geometry.groups.listed()) {
        model.nodes.push(ModelNode { number_in_file, name: group.text.clone() });
    }
    model.outline = outline_of(&geometry).into();
    let mut added_materials = HashMap::new();
    for (batch, mesh) in geometry.batches.iter().zip(meshes) {
        let line = geometry.groups.listed()[batch.group].line;
        let first_corner = geometry.corners[batch.elements[0].corners.start];
        let unlit = batch.topology != Topology::Triangles && first_corner.normal.is_none();
        let is_painted = geometry.color_of(&first_corner).is_some();
        let material = *added_materials.entry((batch.material, unlit, is_painted)).or_insert_with(|| {
            let stated = *material_of(batch);
            // Scanners and sculpting programs write a grey material beside the vertex colours that they mean.
            let base_color = if is_painted { Vec4::ONE.with_w(stated.base_color.w) } else { stated.base_color };
            reading.scene.add_material(Material { unlit, base_color, ..stated })
        });
        let mesh = reading.scene.add_mesh(mesh.map_err(|error| Fault::on_line(line, error))?);
        let object = Object { model_node: Some(batch.group as u32), ..Object::new(mesh, material, Affine3A::IDENTITY) };
        reading.scene.check_object(&object).map_err(|problem| Fault::on_line(line, problem))?;
        model.objects.push(object);
    }
    Ok(model)
}

/// Each group is a node, and none has a parent.
fn outline_of(geometry: &Geometry) -> Outline {
    let mut outline = Outline::default();
    for batch in &geometry.batches {
        let describe = |group: u32| (geometry.groups.listed()[group as usize].text.clone(), None);
        outline.add_node(batch.group as u32, describe).materials.push(batch.material.map(|material| material as u32));
        if let Some(material) = batch.material {
            outline
                .materials
                .entry(material as u32)
                .or_insert_with(|| geometry.materials.listed()[material].text.clone());
        }
    }
    outline
}

/// One for each name that the model uses, and then one for faces that name none.
fn read_materials(geometry: &Geometry, reading: &mut Reading) -> Result<Vec<Material>, Fault> {
    let Libraries { entries, are_all_read } = read_libraries(geometry, reading)?;
    // Sorting makes it repeatable which of two names wins, if they differ only in letter case.
    let sorted_names: BTreeSet<_> = entries.keys().collect();
    let by_lower_case_name: HashMap<_, _> =
        sorted_names.into_iter().map(|name| (name.to_lowercase(), &entries[name])).collect();

    let plain = Entry::default();
    let mut used = Vec::new();
    for name in geometry.materials.listed() {
        let lower_case = name.text.to_lowercase();
        let entry = entries.get(&name.text).or_else(|| by_lower_case_name.get(&lower_case).copied());
        // The warning of a library that could not be read explains every missing material.
        if entry.is_none() && are_all_read && !NAMES_OF_NO_MATERIAL.contains(&lower_case.as_str()) {
            let problem =
                format!("no library defines the material `{}`; a plain one stands in for it", shortened(&name.text));
            reading.warnings.push(Fault::on_line(name.line, problem));
        }
        used.push(entry.unwrap_or(&plain));
    }
    used.push(&plain);
    materials::convert(&used, reading)
}

/// All the MTL files that a model names.
struct Libraries {
    /// By the material's name.
    entries: HashMap<String, Entry>,
    are_all_read: bool,
}

fn read_libraries(geometry: &Geometry, reading: &mut Reading) -> Result<Libraries, Fault> {
    let mut libraries = Libraries { entries: HashMap::new(), are_all_read: true };
    let mut read_paths = HashSet::new();
    // Renaming a model and its library together leaves the library's old name inside the model.
    let renamed = reading.folder.model_with_extension("mtl");
    for statement in geometry.libraries.listed() {
        let place = format!("line {}", statement.line);
        for name in library_names(&statement.text) {
            let found = reading.folder.find(name, &[&renamed]);
            if let Ok(file) = &found
                && !read_paths.insert(file.path().to_owned())
            {
                continue;
            }
            let size_bytes = found.as_ref().map_or(0, File::size_bytes);
            limits::check(size_bytes, "bytes", limits::TEXT_FILE_BYTES)
                .map_err(|problem| Fault::new(&place, format!("cannot read {name}: {problem}")))?;
            reading.budget.spend(size_bytes, &place)?;
            match found.map(Blob::External).and_then(Blob::read) {
                Ok(bytes) => library::parse(&bytes, name, &mut libraries.entries, reading)?,
                Err(why) => {
                    libraries.are_all_read = false;
                    reading.warn(&place, format!("{why}; plain materials stand in for those in it"));
                }
            }
        }
    }
    Ok(libraries)
}

/// The format separates names by spaces, but exporters also write a single name that holds spaces.
fn library_names(text: &str) -> Vec<&str> {
    let words: Vec<_> = text.split_ascii_whitespace().collect();
    let is_list = words.iter().all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
    if is_list { words } else { vec![text.trim_matches('"')] }
}
