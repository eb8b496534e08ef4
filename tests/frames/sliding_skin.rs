//! A model whose vertices move while its node stands still.

use crate::support::Folder;
use serde_json::json;

/// Writes `skin.gltf`: a square of two metres in XZ, which a skin slides along +X at one metre a second for four seconds.
pub fn write_sliding_skin(folder: &Folder) {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    let mut floats: Vec<f32> = corners.iter().flat_map(|&[x, z]| [x, 0.0, z]).collect();
    floats.extend(corners.as_flattened().iter().map(|value| 0.5 + 0.5 * value));
    floats.extend([[1.0, 0.0, 0.0, 0.0]; 4].as_flattened());
    floats.extend([0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0]);
    let joints_and_indices = [0; 16].into_iter().chain([0, 1, 2, 0, 2, 3]);
    let bytes: Vec<u8> = floats.iter().flat_map(|value| value.to_le_bytes()).chain(joints_and_indices).collect();

    const FLOAT: u32 = 5126;
    const BYTE: u32 = 5121;
    let accessor = |offset: u32, component: u32, count: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": component, "count": count, "type": kind });
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1, "WEIGHTS_0": 2, "JOINTS_0": 5 });
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0, "skin": 0 }, {}],
        "skins": [{ "joints": [1] }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 6 }] }],
        "animations": [{
            "samplers": [{ "input": 3, "output": 4 }],
            "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
        }],
        "buffers": [{ "uri": "skin.bin", "byteLength": bytes.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [
            accessor(0, FLOAT, 4, "VEC3"), accessor(48, FLOAT, 4, "VEC2"), accessor(80, FLOAT, 4, "VEC4"),
            accessor(144, FLOAT, 2, "SCALAR"), accessor(152, FLOAT, 2, "VEC3"),
            accessor(176, BYTE, 4, "VEC4"), accessor(192, BYTE, 6, "SCALAR"),
        ],
    });
    folder.write("skin.bin", bytes);
    folder.write("skin.gltf", document.to_string());
}
