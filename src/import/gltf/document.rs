//! From a file's bytes to a document that Froxel can read.

use super::json::{Asset, Document, Heading};
use crate::import::reading::Reading;
use crate::import::{Fault, limits, text};
use serde_json::Value;
use std::collections::HashSet;

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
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
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Splits a GLB into its JSON and binary chunks. Anything else is all JSON.
pub fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let cut_short = || Fault::new("GLB header", "the file is cut short; export or copy it again");
    let word = |offset: usize| {
        file.get(offset..).and_then(<[u8]>::first_chunk).map(|&bytes| u32::from_le_bytes(bytes) as usize)
    };
    let version = word(4).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(Fault::new("GLB header", format!("this is version {version}; export it as glTF 2.0")));
    }
    let chunk = |offset: usize| file.get(offset + 8..)?.get(..word(offset)?);
    let json = chunk(12).ok_or_else(cut_short)?;
    // Some writers leave out the padding.
    let mut binary_offsets = [json.len().next_multiple_of(4), json.len()].into_iter().map(|length| 20 + length);
    let binary_offset = binary_offsets.find(|offset| file.get(offset + 4..offset + 8) == Some(b"BIN\0"));
    Ok((json, binary_offset.map(|offset| chunk(offset).ok_or_else(cut_short)).transpose()?))
}

pub fn parse(bytes: &[u8], reading: &mut Reading) -> Result<Document, Fault> {
    let text = text::decode(bytes)?;
    check_size(text.as_bytes()).map_err(|problem| Fault::new("JSON", problem))?;
    let document: Document = deserialize(&text).map_err(|fault| {
        // Nothing else in a glTF 1.0 file has the right shape, and that is not the news.
        let heading = deserialize(&text).ok().filter(|heading: &Heading| !heading.asset.version.is_null());
        heading.and_then(|heading| check_version(&heading.asset).err()).unwrap_or(fault)
    })?;
    check_version(&document.asset)?;

    let is_unsupported = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    let required: Vec<_> = document.extensions_required.iter().filter(is_unsupported).take(8).cloned().collect();
    if !required.is_empty() {
        let problem = format!("{} is not supported; export the model without it", required.join(" with "));
        return Err(Fault::new("extensionsRequired", problem));
    }
    let mut named = HashSet::new();
    for name in document.extensions_used.iter().filter(is_unsupported).filter(|&name| named.insert(name)) {
        reading.warn("extensionsUsed", format!("{name} is not supported, and is ignored"));
        reading.unsupported_extensions.push(name.clone());
    }
    Ok(document)
}

/// Parsed, `{},` takes a hundred times its size. Counting inside strings too errs on the safe side.
fn check_size(json: &[u8]) -> Result<(), String> {
    let count = |wanted: [u8; 2]| json.iter().filter(|&&byte| byte == wanted[0] || byte == wanted[1]).count() as u64;
    limits::check(count(*b"{["), "objects and arrays", limits::JSON_CONTAINERS)?;
    limits::check(count(*b",,"), "values", limits::JSON_VALUES)
}

fn deserialize<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        let element = error.path().to_string();
        Fault::new(if element.len() > 1 { &element } else { "JSON" }, error.inner())
    })
}

fn check_version(asset: &Asset) -> Result<(), Fault> {
    let number = |version: &Value| {
        version.as_f64().or_else(|| version.as_str()?.trim().get(..3).or(version.as_str())?.parse().ok())
    };
    let refuse = |key: &str, version: &Value| {
        let stated = version.as_str().map_or_else(|| version.to_string(), str::to_owned);
        let stated = if version.is_null() { "missing".into() } else { format!("`{stated}`") };
        Err(Fault::new(format!("asset.{key}"), format!("it is {stated}; export the model as glTF 2.0")))
    };
    if !number(&asset.version).is_some_and(|version| (2.0..3.0).contains(&version)) {
        return refuse("version", &asset.version);
    }
    match number(&asset.min_version) {
        Some(least) if least > 2.0 => refuse("minVersion", &asset.min_version),
        _ => Ok(()),
    }
}
