//! glTF 2.0, as `.gltf` or `.glb`.

mod accessors;
mod container;
mod json;
mod materials;
mod meshes;
mod nodes;
mod properties;

use super::model::Model;
use super::{Fault, ImportError, LoadOptions, Loaded, read_file, text};
use crate::scene::{Material, Scene};
use container::{Container, Folder};
use glam::Vec3;
use rayon::prelude::*;
use std::path::Path;

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// Adds the model's meshes, materials and images to the scene, and returns its nodes.
pub fn read(path: &Path, options: LoadOptions, loaded: &mut Loaded) -> Result<Model, ImportError> {
    let file = read_file(path)?;
    let mut warnings = Vec::new();
    let folder = Folder { model: path, allow_outside_files: options.allow_outside_files };
    let model =
        convert(&file, folder, options, &mut loaded.scene, &mut warnings).map_err(|fault| fault.in_file(path))?;
    loaded.warnings.extend(warnings.into_iter().map(|warning| warning.in_file(path).to_string()));
    Ok(model)
}

fn convert(
    file: &[u8],
    folder: Folder,
    options: LoadOptions,
    scene: &mut Scene,
    warnings: &mut Vec<Fault>,
) -> Result<Model, Fault> {
    let (json, binary_chunk) = container::split(file)?;
    let document = parse(json)?;
    warnings.extend(unsupported_features(&document));
    let container = Container::new(&document, binary_chunk, folder)?;

    let mut materials = materials::read(&container, options, scene, warnings)?;
    let listed_count = materials.len();
    materials.push(Material::new(Vec3::ONE, 1.0, 1.0));
    let material_ids: Vec<_> = materials.iter().map(|&material| scene.add_material(material)).collect();

    let read_mesh = |(mesh_index, mesh): (usize, &json::Mesh)| {
        let read_part = |(index, primitive): (usize, &json::Primitive)| {
            let place = format!("meshes[{mesh_index}].primitives[{index}]");
            primitive.material.map(|index| lookup(&document.materials, "materials", index, &place)).transpose()?;
            let material = primitive.material.unwrap_or(listed_count);
            Ok((
                meshes::read(&container, primitive, &materials[material], &place)?,
                material_ids[material],
                meshes::is_unlit(primitive),
            ))
        };
        mesh.primitives.par_iter().enumerate().map(read_part).collect::<Vec<Result<_, Fault>>>()
    };
    let mut parts = Vec::new();
    // Collected in order before any error is taken, so that the same fault is reported every time.
    for mesh in document.meshes.par_iter().enumerate().map(read_mesh).collect::<Vec<_>>() {
        let added = mesh.into_iter().map(|part| {
            part.map(|(mesh, material, is_unlit)| {
                let unlit = Material { unlit: true, ..scene.materials[material.index()] };
                (scene.add_mesh(mesh), if is_unlit { scene.add_material(unlit) } else { material })
            })
        });
        parts.push(added.collect::<Result<Vec<_>, _>>()?);
    }
    nodes::flatten(&document, &parts)
}

fn parse(bytes: &[u8]) -> Result<json::Document, Fault> {
    let text = text::decode(bytes)?;
    let document: json::Document = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text))
        .map_err(|error| {
            let element = error.path().to_string();
            Fault::new(if element.len() > 1 { &element } else { "JSON" }, error.inner())
        })?;
    if !document.asset.version.starts_with("2.") {
        return Err(Fault::new(
            "asset.version",
            format!("it is `{}`; export the model as glTF 2.0", document.asset.version),
        ));
    }
    match document.extensions_required.iter().find(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str())) {
        Some(name) => {
            Err(Fault::new("extensionsRequired", format!("{name} is not supported; export the model without it")))
        }
        None => Ok(document),
    }
}

fn unsupported_features(document: &json::Document) -> impl Iterator<Item = Fault> {
    let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let core = [
        (!document.animations.is_empty(), "animations", "they are not supported; the model stands still"),
        (!document.skins.is_empty(), "skins", "they are not supported; meshes keep their bind pose"),
        (
            primitives().any(|primitive| !primitive.targets.is_empty()),
            "meshes",
            "morph targets are not supported, and are ignored",
        ),
    ];
    let extensions = document.extensions_used.iter().filter(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()));
    let extensions =
        extensions.map(|name| Fault::new("extensionsUsed", format!("{name} is not supported, and is ignored")));
    core.into_iter()
        .filter(|(is_used, ..)| *is_used)
        .map(|(_, place, problem)| Fault::new(place, problem))
        .chain(extensions)
}

/// Follows an index from the element `user`.
fn lookup<'a, T>(items: &'a [T], name: &str, index: usize, user: &str) -> Result<&'a T, Fault> {
    items
        .get(index)
        .ok_or_else(|| Fault::new(user, format!("it refers to {name}[{index}], but there are only {}", items.len())))
}
