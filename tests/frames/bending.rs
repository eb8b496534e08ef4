//! Skins and morph targets give the same picture in a compute shader as on the CPU.

use crate::support::*;
use froxel::capture;
use froxel::glam::{UVec2, Vec2, Vec3};
use froxel::scene::Scene;
use froxel::visibility::LiveScene;
use serde_json::{Value, json};

/// Vertices along each side of a sheet. That makes too many for the CPU to bend unless it is asked to.
const SIDE: u16 = 20;

#[derive(Default)]
struct Accessors {
    bytes: Vec<u8>,
    entries: Vec<Value>,
}

impl Accessors {
    fn floats<const WIDTH: usize>(&mut self, items: impl IntoIterator<Item = [f32; WIDTH]>) -> usize {
        self.add(items.into_iter().flatten().flat_map(f32::to_le_bytes).collect(), 4, WIDTH)
    }

    fn shorts<const WIDTH: usize>(&mut self, items: impl IntoIterator<Item = [u16; WIDTH]>) -> usize {
        self.add(items.into_iter().flatten().flat_map(u16::to_le_bytes).collect(), 2, WIDTH)
    }

    fn add(&mut self, bytes: Vec<u8>, component_bytes: usize, width: usize) -> usize {
        const FLOAT: u32 = 5126;
        const UNSIGNED_SHORT: u32 = 5123;
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        self.entries.push(json!({
            "bufferView": 0,
            "byteOffset": self.bytes.len(),
            "componentType": if component_bytes == 4 { FLOAT } else { UNSIGNED_SHORT },
            "count": bytes.len() / component_bytes / width,
            "type": shape,
        }));
        self.bytes.extend(bytes);
        self.entries.len() - 1
    }
}

/// Writes `sheets.gltf`: a smooth and a flat sheet, both skinned and morphed, and a third that is only morphed.
fn write_sheets(folder: &Folder) {
    let grid =
        || (0..SIDE * SIDE).map(|index| Vec2::new((index % SIDE).into(), (index / SIDE).into()) / f32::from(SIDE));
    let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    let corners = cells.flat_map(|first| [0, 1, SIDE, 1, SIDE + 1, SIDE].map(|step| [first + step]));

    let mut data = Accessors::default();
    let indices = data.shorts(corners);
    let mut flat = json!({
        "POSITION": data.floats(grid().map(|at| [at.x, at.y, 0.0])),
        "COLOR_0": data.floats(grid().map(|at| [at.x, 0.5, at.y])),
    });
    let mut unskinned = flat.clone();
    unskinned["NORMAL"] = data.floats(grid().map(|_| [0.0, 0.0, 1.0])).into();
    flat["JOINTS_0"] = data.shorts(grid().map(|_| [0, 1, 0, 0])).into();
    flat["WEIGHTS_0"] = data.floats(grid().map(|at| [1.0 - at.y, at.y, 0.0, 0.0])).into();
    let mut smooth = flat.clone();
    smooth["NORMAL"] = unskinned["NORMAL"].clone();
    let ripple = data.floats(grid().map(|at| [0.0, 0.0, 0.1 * (9.0 * at.x).sin()]));
    let tilt = data.floats(grid().map(|at| [-0.9 * (9.0 * at.x).cos(), 0.0, 0.0]));
    let blush = data.floats(grid().map(|at| [0.4 * at.y, -0.3, 0.0]));
    let stretch = data.floats(grid().map(|at| [0.3 * at.x * at.y, 0.0, 0.0]));
    let mesh = |attributes: &Value| {
        let mut targets = json!([{ "POSITION": ripple }, { "POSITION": stretch, "COLOR_0": blush }]);
        if attributes.get("NORMAL").is_some() {
            targets[0]["NORMAL"] = tilt.into();
        }
        json!({ "primitives": [{ "attributes": attributes, "indices": indices, "targets": targets, "material": 0 }] })
    };

    let times = data.floats([[0.0], [2.0]]);
    let weights = data.floats([[0.0], [0.0], [1.5], [-1.0]]);
    let rotations = data.floats([[0.0, 0.0, 0.0, 1.0], [0.36, 0.0, 0.48, 0.8]]);
    let scales = data.floats([[1.0; 3], [1.3, 0.7, 2.0]]);
    let channel =
        |sampler: u32, node: u32, path: &str| json!({ "sampler": sampler, "target": { "node": node, "path": path } });
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1, 2, 3, 5] }],
        "nodes": [
            { "mesh": 0, "skin": 0 }, { "mesh": 1, "skin": 1 }, { "mesh": 2, "translation": [1, 0, 0] },
            { "translation": [-2, 0, 0], "children": [4] }, {}, { "translation": [-0.4, 0, 0], "children": [6] }, {},
        ],
        "skins": [{ "joints": [3, 4] }, { "joints": [5, 6] }],
        "meshes": [mesh(&smooth), mesh(&flat), mesh(&unskinned)],
        "materials": [{ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        "animations": [{
            "samplers": ([weights, rotations, scales].map(|output| json!({ "input": times, "output": output }))),
            "channels": [
                channel(0, 0, "weights"), channel(0, 1, "weights"), channel(0, 2, "weights"),
                channel(1, 4, "rotation"), channel(1, 6, "rotation"), channel(2, 4, "scale"),
            ],
        }],
        "buffers": [{ "uri": "sheets.bin", "byteLength": data.bytes.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": data.bytes.len() }],
        "accessors": data.entries,
    });
    folder.write("sheets.bin", data.bytes);
    folder.write("sheets.gltf", document.to_string());
}

pub fn bending_sheets() -> Scene {
    let folder = Folder::new();
    write_sheets(&folder);
    folder.scene(
        "camera = { position = [0, 1, 3], look_at = [0, 0.5, 0] }
        settings.shadow.atlas_size = 1024
        [[object]]\nmodel = 'sheets.gltf'
        [[object]]\nshape = 'box'\nposition = [0, 0, -1]\nscale = [9, 5, 0.1]
        [[light]]\nkind = 'spot'\nposition = [1, 2, 4]\ndirection = [-1, -1.5, -4]\nintensity = 30\nrange = 12\nshadow = true",
    )
}

#[test]
fn the_gpu_bends_as_the_cpu_does_and_uploads_no_vertex() {
    let size = UVec2::new(240, 135);
    let mut renderer = renderer_of(bending_sheets());
    let at_rest = picture_with(&mut renderer, size, "");
    for seconds in [0.7, 1.9] {
        renderer.set_time(seconds);
        let on_gpu = picture_with(&mut renderer, size, "");
        assert!(capture::compare(&at_rest, &on_gpu, 8.0).unwrap().pixels_over > 2000);
        // The two round differently, so a pixel on an outline or on a shadow's edge may fall to the other side.
        assert_within("bent", &picture_with(&mut renderer, size, "animation.compute=false"), &on_gpu, 1.0, 4);
    }

    let target = capture::Offscreen::new(renderer.gpu(), size).unwrap();
    let [on_gpu, on_cpu] = ["animation.compute=true", "animation.compute=false"].map(|assignment| {
        let settings = with(renderer.settings(), assignment);
        renderer.set_settings(settings).unwrap();
        let [_, second] = [0.1, 0.2].map(|seconds| {
            renderer.set_time(seconds);
            renderer.render(target.texture()).unwrap().uploaded_bytes
        });
        second
    });
    let vertex_bytes = renderer.scene().meshes().iter().map(|mesh| size_of_val(mesh.vertices()) as u64).sum::<u64>();
    // Each also uploads its cluster lists.
    assert!(on_cpu - on_gpu > vertex_bytes * 95 / 100, "{on_gpu} and {on_cpu} bytes");
}

#[test]
fn the_bounds_that_come_from_the_joints_hold_every_vertex_with_little_to_spare() {
    let mut live = LiveScene::new(bending_sheets(), 0.0).unwrap();
    for step in 1..20 {
        live.set_time(0.1 * f64::from(step));
        for mesh in live.scene().meshes() {
            let positions = || mesh.vertices().iter().map(|vertex| vertex.position);
            let least = positions().fold(Vec3::INFINITY, Vec3::min);
            let most = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
            let bounds = mesh.bounds();
            assert!(bounds.min.cmple(least).all() && most.cmple(bounds.max).all(), "{bounds:?} at step {step}");
            assert!(bounds.min.distance(bounds.max) < 2.0 * least.distance(most), "{bounds:?} at step {step}");
        }
    }
}
