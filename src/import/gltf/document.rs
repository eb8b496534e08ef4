//! From a file's bytes to a document that Froxel can read.

use super::json::{Asset, Document, Heading};
use super::json_size::{JsonSize, check_before_reading};
use crate::import::error::Fault;
use crate::import::file::File;
use crate::import::reading::Reading;
use crate::import::text;
use serde_json::Value;
use std::collections::HashSet;
use std::ops::Range;

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // Metadata, such as the author and the licence, changes nothing that is drawn.
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// A message names no more of the required extensions than this.
const MAX_LISTED_EXTENSIONS: usize = 8;

/// Where the parts of a file lie, in bytes.
pub struct Chunks {
    pub json: Range<u64>,
    pub binary: Option<Range<u64>>,
}

/// Finds the chunks of a GLB file, by reading only their headers. Any other file is all JSON.
///
/// ```text
/// "glTF", version, file length | length, "JSON", content, padding | length, "BIN\0", content
/// ```
pub fn split(file: &File) -> Result<Chunks, Fault> {
    const FILE_HEADER_BYTES: u64 = 12;
    const CHUNK_HEADER_BYTES: u64 = 8;
    let four_bytes_at = |offset: u64| file.read_part(offset..offset + 4).ok()?.first_chunk::<4>().copied();
    if four_bytes_at(0) != Some(*b"glTF") {
        return Ok(Chunks { json: 0..file.size_bytes(), binary: None });
    }
    let cut_short = || Fault::new("GLB header", "the file is cut short; export or copy it again");
    let word_at = |offset: u64| four_bytes_at(offset).map(u32::from_le_bytes);
    let chunk_at = |offset: u64| {
        let start = offset + CHUNK_HEADER_BYTES;
        let end = start + u64::from(word_at(offset)?);
        (end <= file.size_bytes()).then_some(start..end)
    };

    let version = word_at(4).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(Fault::new("GLB header", format!("this is version {version}; export it as glTF 2.0")));
    }
    let json = chunk_at(FILE_HEADER_BYTES).ok_or_else(cut_short)?;
    // Some writers leave out the padding.
    for offset in [json.end.next_multiple_of(4), json.end] {
        if four_bytes_at(offset + 4) == Some(*b"BIN\0") {
            let binary = chunk_at(offset).ok_or_else(cut_short)?;
            return Ok(Chunks { json, binary: Some(binary) });
        }
    }
    Ok(Chunks { json, binary: None })
}

/// Reads the JSON, which lies at `range` in the file.
pub fn read(file: &File, range: Range<u64>, reading: &mut Reading) -> Result<Document, Fault> {
    check_before_reading(file, range.clone())?;
    let bytes = file.read_part(range).map_err(|error| Fault::new("JSON", error))?;
    parse(&bytes, reading)
}

fn parse(bytes: &[u8], reading: &mut Reading) -> Result<Document, Fault> {
    let text = text::decode(bytes)?;
    JsonSize::default().add(text.as_bytes())?;
    let document = match deserialize::<Document>(&text) {
        Ok(document) => document,
        Err(fault) => {
            // A glTF 1.0 file has the wrong shape throughout. Its version tells the user more than its first fault.
            if let Ok(Heading { asset }) = deserialize(&text)
                && !asset.version.is_null()
            {
                check_version(&asset)?;
            }
            return Err(fault);
        }
    };
    check_version(&document.asset)?;
    check_extensions(&document, reading)?;
    Ok(document)
}

/// An unsupported extension is refused if it is required, and otherwise gets one warning.
fn check_extensions(document: &Document, reading: &mut Reading) -> Result<(), Fault> {
    let is_unsupported = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    let required = document.extensions_required.iter().filter(is_unsupported);
    let required: Vec<_> = required.take(MAX_LISTED_EXTENSIONS).cloned().collect();
    if !required.is_empty() {
        let problem = format!("{} is not supported; export the model without it", required.join(" with "));
        return Err(Fault::new("extensionsRequired", problem));
    }
    let mut warned = HashSet::new();
    for name in document.extensions_used.iter().filter(is_unsupported) {
        if warned.insert(name) {
            reading.warn("extensionsUsed", format!("{name} is not supported, and is ignored"));
            reading.unsupported_extensions.push(name.clone());
        }
    }
    Ok(())
}

/// A fault's place is the path to the element, such as `nodes[3].scale`.
fn deserialize<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        let element = error.path().to_string();
        Fault::new(if element.len() > 1 { &element } else { "JSON" }, error.inner())
    })
}

fn check_version(asset: &Asset) -> Result<(), Fault> {
    if !version_number(&asset.version).is_some_and(|version| (2.0..3.0).contains(&version)) {
        return Err(version_fault("asset.version", &asset.version));
    }
    if version_number(&asset.min_version).is_some_and(|least| least > 2.0) {
        return Err(version_fault("asset.minVersion", &asset.min_version));
    }
    Ok(())
}

/// glTF asks for `"2.0"`, but exporters also write `2`, `"2"` and `"2.0.1"`.
fn version_number(version: &Value) -> Option<f64> {
    match version {
        Value::String(text) => text.trim().get(..3).unwrap_or(text).parse().ok(),
        _ => version.as_f64(),
    }
}

fn version_fault(place: &str, version: &Value) -> Fault {
    let stated = match version {
        Value::Null => "missing".into(),
        Value::String(text) => format!("`{text}`"),
        other => format!("`{other}`"),
    };
    Fault::new(place, format!("it is {stated}; export the model as glTF 2.0"))
}
