//! A glTF model made in memory: two tubes, of which a skin bends one and a morph target swells the other.

use crate::import::{self, ImportError, LoadOptions};
use crate::scene::{Mesh, Scene};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

/// The length of its one clip, which starts with both tubes straight.
pub const CLIP_SECONDS: f32 = 1.0;

const TUBE_RADIUS: f32 = 0.3;
const TUBE_RINGS: u32 = 12;

/// glTF's numbers for the types of components.
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// The tubes stand side by side, from y = -1 to y = 1.
pub fn bending_model() -> Result<Scene, ImportError> {
    let height_of = |ring: u32| 1.0 - 2.0 * ring as f32 / TUBE_RINGS as f32;
    let outline: Vec<Vec2> = (0..=TUBE_RINGS).map(|ring| Vec2::new(TUBE_RADIUS, height_of(ring))).collect();
    let tube = Mesh::lathed(&outline, 16, 1.0);
    let positions: Vec<Vec3> = tube.vertices().iter().map(|vertex| vertex.position).collect();
    let normals: Vec<Vec3> = tube.vertices().iter().map(|vertex| vertex.normal).collect();
    // The foot follows the first joint, and the top the second.
    let weights: Vec<_> = positions.iter().map(|at| [0.5 - 0.5 * at.y, 0.5 + 0.5 * at.y, 0.0, 0.0]).collect();
    let joints = vec![[0_u8, 1, 0, 0]; positions.len()];
    let swelling: Vec<Vec3> = positions.iter().map(|at| at.with_y(0.0) * (1.0 - at.y * at.y)).collect();
    let quaternions = [[0.0_f32, 0.0, 0.0, 1.0], [0.0, 0.0, 0.6, 0.8]];

    let mut buffer = Buffer::default();
    let indices = buffer.add(tube.indices(), "SCALAR", UNSIGNED_INT);
    let positions = buffer.add(&positions, "VEC3", FLOAT);
    let normals = buffer.add(&normals, "VEC3", FLOAT);
    let weights = buffer.add(&weights, "VEC4", FLOAT);
    let joints = buffer.add(&joints, "VEC4", UNSIGNED_BYTE);
    let swelling = buffer.add(&swelling, "VEC3", FLOAT);
    let times = buffer.add(&[0.0, CLIP_SECONDS], "SCALAR", FLOAT);
    let rotations = buffer.add(&quaternions, "VEC4", FLOAT);
    let morph_weights = buffer.add(&[0.0_f32, 1.0], "SCALAR", FLOAT);

    let skinned = json!({ "POSITION": positions, "NORMAL": normals, "JOINTS_0": joints, "WEIGHTS_0": weights });
    let morphed = json!({ "POSITION": positions, "NORMAL": normals });
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1, 2] }],
        "nodes": [
            { "mesh": 0, "skin": 0 },
            { "mesh": 1, "translation": [0.7, 0, 0] },
            { "children": [3], "translation": [-0.5, 0, 0] },
            {},
        ],
        "skins": [{ "joints": [2, 3] }],
        "meshes": [
            { "primitives": [{ "attributes": skinned, "indices": indices }] },
            { "primitives": [{ "attributes": morphed, "indices": indices, "targets": [{ "POSITION": swelling }] }] },
        ],
        "animations": [{
            "samplers": [{ "input": times, "output": rotations }, { "input": times, "output": morph_weights }],
            "channels": [
                { "sampler": 0, "target": { "node": 3, "path": "rotation" } },
                { "sampler": 1, "target": { "node": 1, "path": "weights" } },
            ],
        }],
        "buffers": [{ "uri": "tubes.bin", "byteLength": buffer.bytes.len() }],
        "bufferViews": buffer.views,
        "accessors": buffer.accessors,
    });
    let files = [("tubes.bin", buffer.bytes.as_slice())];
    Ok(import::load_bytes("tubes.gltf", model.to_string().as_bytes(), &files, LoadOptions::default())?.scene)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the number of the items' accessor.
    fn add<Item: bytemuck::Pod>(&mut self, items: &[Item], shape: &str, component_type: u32) -> usize {
        let number = self.accessors.len();
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items) }));
        self.accessors.push(json!({
            "bufferView": number,
            "count": items.len(),
            "type": shape,
            "componentType": component_type,
        }));
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        number
    }
}
