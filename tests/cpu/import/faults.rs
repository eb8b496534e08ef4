//! Broken glTF files, and those past a limit. The claims here are so large that believing one would end the tests.

use super::materials::reheaded;
use super::mutation::everything;
use super::support::*;
use froxel::glam::UVec2;
use froxel::import::LoadOptions;
use serde_json::{Value, json};

#[test]
fn each_fault_names_its_element() {
    for (pointer, value, expected) in [
        ("/asset/minVersion", json!("2.1"), "asset.minVersion: it is `2.1`"),
        ("/asset", json!({}), "asset.version: it is missing"),
        ("/scene", json!(3), "scene: it refers to scenes[3]"),
        ("/scenes/0/nodes/0", json!(9), "scenes[0]: it refers to nodes[9]"),
        ("/nodes/2/children", json!([0]), "it is its own ancestor, so the nodes form a cycle"),
        ("/nodes/3/children", json!([1]), "nodes[1]: it is its own ancestor, or has two parents"),
        ("/nodes/0/translation/0", json!(1e39), "nodes[0]: its transform or its weights are not finite"),
        ("/nodes/4/translation", json!([1e30, 0, 0]), "nodes[4]: it reaches more than 1e9 m"),
        ("/nodes/1/mesh", json!(-1), "nodes[1].mesh: it must be a whole number from 0 up, not -1"),
        ("/nodes/1/skin", json!(1), "nodes[1]: it refers to skins[1]"),
        ("/nodes/3/camera", json!(1), "nodes[3]: it refers to cameras[1]"),
        ("/skins/0/joints/1", json!(9), "skins[0]: it refers to nodes[9]"),
        ("/skins/0/joints", json!([0, 2, 3]), "skins[0]: it has 3 joints, but 2 inverse bind matrices"),
        ("/cameras/0/perspective/znear", json!(0), "cameras[0]: `near` must be above 0"),
        ("/extensions/KHR_lights_punctual/lights/0/intensity", json!(-1), "lights[0]: its color and intensity"),
        ("/meshes/0/primitives/0/mode", json!(7), "meshes[0].primitives[0]: 7 is not a glTF primitive mode"),
        ("/meshes/0/primitives/0/material", json!(2), "meshes[0].primitives[0]: it refers to materials[2]"),
        ("/accessors/1/count", json!(3), "TEXCOORD_0 has 3 elements, but POSITION has 4"),
        ("/accessors/0/type", json!("VEC2"), "accessors[0]: its type has 2 components, and POSITION needs 3"),
        ("/accessors/0/componentType", json!(5124), "accessors[0]: 5124 is not a glTF component type"),
        ("/bufferViews/0/byteStride", json!(4), "accessors[0]: its elements are larger than the stride"),
        ("/materials/0/alphaMode", json!("CLEAR"), "materials[0].alphaMode: `CLEAR` is not one of OPAQUE, MASK, BLEND"),
        ("/materials/0/emissiveFactor", json!([1]), "materials[0].emissiveFactor: it must be 3 finite numbers"),
        ("/materials/0/normalTexture/index", json!(1), "materials[0]: it refers to textures[1]"),
        ("/textures/0/source", json!(1), "textures[0]: it refers to images[1]"),
        ("/animations/0/channels/0/sampler", json!(4), "animations[0].channels[0]: it refers to samplers[4]"),
        ("/animations/0/channels/0/target/node", json!(5), "animations[0].channels[0]: it refers to nodes[5]"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "channels[0]: its keys need 6 values"),
        (
            "/animations/0/channels/0/sampler",
            json!(2),
            "channels[0]: its values have 1 components, and its target has 3",
        ),
        (
            "/animations/0/samplers/0/input",
            json!(10),
            "accessors[10]: the key times of animations[0].channels[0] run backward",
        ),
    ] {
        assert_refused(everything().with(pointer, value).load(), expected);
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    for (name, value) in [("POSITION", f32::NAN), ("NORMAL", f32::INFINITY)] {
        let mut gltf = Gltf::triangle();
        gltf.attribute(name, "VEC3", &[0.0, 0.0, 0.0, 0.0, value, 0.0, 0.0, 0.0, 0.0]);
        assert_refused(gltf.load(), "accessors[1]: element 1 is not a finite number");
    }
}

#[test]
fn what_a_file_claims_is_checked_before_it_is_made() {
    let blank = |count: u64| json!({ "componentType": 5126, "count": count, "type": "VEC3" });
    let with_positions = |count| Gltf::triangle().with("/accessors/0", blank(count));
    assert_refused(
        with_positions(1 << 40).load(),
        "accessors[0]: it has 1099511627776 elements, and the limit is 268435456",
    );
    assert_refused(with_positions(1 << 25).load(), "elements and no buffer view, and the limit is 4194304");

    let distinct = (0..5000).map(|i| json!({ "attributes": { "POSITION": 0, format!("_ID_{i}"): 0 } }));
    let many = with_positions(1 << 22).with("/meshes/0/primitives", Value::from_iter(distinct));
    assert_refused(many.load(), "MiB when decoded, and the limit is 8192 MiB");

    let mut crowd = Gltf::triangle();
    let places = crowd.push("accessors", blank(1 << 22));
    let node =
        json!({ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } } });
    assert_refused(crowd.with("/nodes", vec![node; 1000]).load(), "objects by this node, and the limit is 16777216");

    let chain = (1..20_000).map(|child| json!({ "children": [child] })).chain([json!({})]);
    assert_refused(
        Gltf::triangle().with("/nodes", Value::from_iter(chain)).load(),
        "levels of depth, and the limit is 16384",
    );
    let nodes = format!("{{\"nodes\":[{}{{}}]}}", "{},".repeat(1 << 22));
    assert_refused(Folder::new().load("model.gltf", nodes), "objects and arrays, and the limit is 4194304");
}

#[test]
fn images_are_measured_by_their_headers() {
    let (folder, small) = (Folder::new(), png(&[[0; 4]]));
    folder.write("vast.png", reheaded(&small, UVec2::splat(30_000), 6, &[]));
    let loaded = folder.load("model.glb", Gltf::textured("vast.png").glb()).unwrap();
    assert_warned(&loaded, &["it has 900000000 pixels, and the limit is 268435456"]);

    let mut gltf = Gltf::triangle().with("/meshes/0/primitives", json!([]));
    for i in 0..100 {
        let view = gltf.view(&reheaded(&small, UVec2::splat(16_384), 6, &[]));
        gltf.push("images", json!({ "bufferView": view }));
        gltf.push("textures", json!({ "source": i }));
        let material = gltf.push("materials", json!({ "emissiveTexture": { "index": i } }));
        gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({ "material": material }));
    }
    assert_refused(gltf.load(), "images: the scene needs at least 102401 MiB");
}

#[test]
fn the_size_of_a_file_and_the_callers_own_limit_are_checked() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("vast.toml")).unwrap().set_len((256 << 20) + 1).unwrap();
    let message = froxel::import::load(&folder.path("vast.toml"), LoadOptions::default()).unwrap_err().to_string();
    assert!(message.contains("bytes, and the limit is 268435456"), "{message}");

    let mut options = LoadOptions::default();
    options.decoded_bytes_limit = Some(100);
    assert_refused(folder.load_with("model.glb", Gltf::triangle().glb(), options), "when decoded");
    assert_refused(folder.load_with("model.obj", "v 0 0 0\n".repeat(9), options), "when decoded");
}
