//! glTF import, on small files made here.

mod samples;

use crate::support::*;
use froxel::geometry::Projection;
use froxel::glam::{Vec3, vec3};
use froxel::scene::{Auto, Scene};
use serde_json::{Value, json};

/// A two-metre square in XZ that faces up, with its image's top toward -Z. Positions are interleaved with normals.
fn square() -> (Value, Vec<u8>) {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    let mut floats: Vec<f32> = corners.iter().flat_map(|&[x, z]| [x, 0.0, z, 0.0, 1.0, 0.0]).collect();
    floats.extend(corners.as_flattened().iter().map(|value| 0.5 + 0.5 * value));
    let bytes = floats.iter().flat_map(|value| value.to_le_bytes()).chain([0, 1, 2, 0, 2, 3, 0, 0]).collect();
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        "buffers": [{ "uri": "square%20data.bin", "byteLength": 136 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 96, "byteStride": 24 }, { "buffer": 0, "byteOffset": 96, "byteLength": 40 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2" },
            { "bufferView": 1, "byteOffset": 32, "componentType": 5121, "count": 6, "type": "SCALAR" },
        ],
        "images": [{ "uri": "image.png" }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "magFilter": 9728 }],
    });
    (document, bytes)
}

/// Writes the square, changed by `edit`, as `model.gltf`.
fn folder_with(edit: impl FnOnce(&mut Value)) -> Folder {
    let (folder, (mut document, bytes)) = (Folder::new(), square());
    edit(&mut document);
    folder.write("square data.bin", bytes);
    folder.write("model.gltf", document.to_string());
    folder
}

fn load(folder: &Folder) -> Result<froxel::import::Loaded, String> {
    froxel::import::load(&folder.path().join("model.gltf"), Default::default()).map_err(|error| error.to_string())
}

fn lit_from(folder: &Folder, direction: Vec3) -> Scene {
    folder.scene(&format!(
        "{FROM_ABOVE}[[object]]\nmodel = 'model.gltf'\n[[light]]\nkind = 'directional'\ndirection = {direction}"
    ))
}

fn glb() -> Vec<u8> {
    let (mut document, bytes) = square();
    document["buffers"] = json!([{ "byteLength": bytes.len() }]);
    let mut json = document.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    [
        b"glTF",
        &word(2)[..],
        &word(28 + json.len() + bytes.len()),
        &word(json.len()),
        b"JSON",
        &json,
        &word(bytes.len()),
        b"BIN\0",
        &bytes,
    ]
    .concat()
}

#[test]
fn a_bare_model_is_framed_in_a_studio_and_a_glb_equals_its_twin() {
    let (plain, binary) =
        (load(&folder_with(|_| {})).unwrap().scene, Folder::new().load("model.glb", glb()).unwrap().scene);
    assert!(plain.meshes() == binary.meshes() && plain.environment.map.is_some());
    let mut scene = plain;
    scene.environment.background = false;
    let radiance = Radiance::of(scene, SQUARE);
    assert!(
        radiance.middle().x > 0.3
            && (0..128).all(|i| radiance.texels[128 * i].w + radiance.texels[128 * i + 127].w == 0.0)
    );
}

#[test]
fn nodes_nest_and_a_scaled_parent_moves_lights_and_cameras_but_changes_nothing_else() {
    let scene = load(&folder_with(|document| {
        document["nodes"] = json!([
            { "scale": [2, 2, 2], "translation": [10, 0, 0], "children": [1, 2] },
            { "mesh": 0, "translation": [0, 1, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "camera": 0, "name": "top", "translation": [0, 5, 0], "rotation": [-0.5f32.sqrt(), 0, 0, 0.5f32.sqrt()] },
        ]);
        document["cameras"] = json!([{ "perspective": { "yfov": 0.5, "znear": 0.25 } }]);
        document["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "spot", "range": 3, "intensity": 7, "spot": {} }] } });
    }));
    let scene = scene.unwrap().scene;
    let (light, camera) = (scene.lights[0], scene.camera);
    assert_eq!((scene.bounds().min, scene.bounds().max), (vec3(8.0, 2.0, -2.0), vec3(12.0, 2.0, 2.0)));
    assert_eq!(
        (light.position, light.direction, light.range, light.intensity),
        (vec3(10.0, 2.0, 0.0), Vec3::NEG_Z, Some(3.0), 7.0)
    );
    assert_eq!((camera.position, camera.near, &*scene.named_cameras[0].0), (vec3(10.0, 10.0, 0.0), 0.25, "top"));
    assert_eq!(camera.projection, Projection::Perspective { fov_y_degrees: 0.5f32.to_degrees() });
    assert!((camera.look_at - camera.position).normalize().abs_diff_eq(Vec3::NEG_Y, 1e-5) && camera.far.is_finite());
    assert!(scene.environment.map.is_none() && scene.settings.exposure == Auto::Auto);
}

#[test]
fn mirrored_nodes_keep_their_front_and_only_double_sided_ones_have_a_back() {
    let brightness = |node: Value, double_sided: bool| {
        let folder = folder_with(|document| {
            (document["nodes"][0], document["materials"][0]["doubleSided"]) = (node, json!(double_sided))
        });
        Radiance::of(lit_from(&folder, Vec3::NEG_Y), SQUARE).middle()
    };
    let (plain, upside_down) =
        (brightness(json!({ "mesh": 0 }), false), json!({ "mesh": 0, "rotation": [1, 0, 0, 0] }));
    assert!(plain.x > 0.3);
    assert_eq!(brightness(json!({ "mesh": 0, "scale": [-1, 1, 1] }), false), plain);
    assert_eq!((brightness(upside_down.clone(), false), brightness(upside_down, true)), (Vec3::ZERO, plain));
}

#[test]
fn each_of_the_five_textures_does_its_job() {
    let with_texture = |material: Value, texel: [u8; 4], direction: Vec3| {
        let folder = folder_with(|document| document["materials"][0] = material);
        folder
            .write_png("image.png", &image_of(2, 2, |x, y| if (x, y) == (0, 0) { texel } else { [128, 128, 255, 0] }));
        let mut scene = lit_from(&folder, direction);
        scene.environment.color = if direction == Vec3::Y { Vec3::ONE } else { Vec3::ZERO };
        let radiance = Radiance::of(scene, SQUARE);
        (radiance.over(-0.5, -0.5), radiance.over(0.5, -0.5))
    };
    let (texture, reflectance) = (json!({ "index": 0 }), |color, metallic, roughness| {
        crate::lights::floor_reflectance(Vec3::Y, color, metallic, roughness)
    });
    let masked =
        json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "metallicFactor": 0, "baseColorTexture": texture } });
    let (kept, hole) = with_texture(masked, [188, 0, 255, 255], Vec3::NEG_Y);
    assert_near(kept, reflectance(vec3(0.503, 0.0, 1.0), 0.0, 1.0), 0.01);
    assert_eq!(hole, Vec3::ZERO);
    let finish = with_texture(
        json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": texture } }),
        [0, 102, 51, 255],
        Vec3::NEG_Y,
    )
    .0;
    assert_near(finish, reflectance(Vec3::ONE, 0.2, 0.4), 0.01);
    let glow =
        with_texture(json!({ "emissiveFactor": [1, 1, 0], "emissiveTexture": texture }), [255, 188, 255, 255], Vec3::X)
            .0;
    assert_near(glow, [1.0, 0.503, 0.0], 0.01);
    assert_near(
        with_texture(json!({ "occlusionTexture": { "index": 0, "strength": 0.5 } }), [0; 4], Vec3::Y).0,
        [0.5; 3],
        0.02,
    );
    // No tangents are given. The map leans right and toward the image's top, which are +X and -Z.
    let bumped = json!({ "normalTexture": texture, "pbrMetallicRoughness": { "metallicFactor": 0 } });
    assert!(with_texture(bumped.clone(), [201, 201, 201, 255], vec3(-1.0, -1.0, 1.0)).0.x > 0.3);
    assert!(with_texture(bumped, [201, 201, 201, 255], vec3(1.0, -1.0, -1.0)).0.x == 0.0);
}

#[test]
fn what_is_left_out_gets_a_warning() {
    let loaded = load(&folder_with(|document| {
        document["extensionsUsed"] = json!(["VENDOR_sparkle"]);
        document["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
    }));
    let warnings = loaded.unwrap().warnings;
    assert!(
        warnings.len() == 2 && warnings[0].contains("VENDOR_sparkle") && warnings[1].contains("images[0]: cannot read"),
        "{warnings:?}"
    );
}

#[test]
fn each_fault_names_its_element() {
    for (pointer, value, expected) in [
        ("/nodes/0/mesh", json!(4), "nodes[0]: it refers to meshes[4], but there are only 1"),
        ("/nodes/0", json!({ "children": [0] }), "nodes[0]: it is its own ancestor"),
        ("/accessors/0/count", json!(5), "accessors[0]: it runs past the end of bufferViews[0]"),
        ("/accessors/0/count", json!(2), "meshes[0].primitives[0]: a triangle uses vertex 2"),
        ("/accessors/0/count", json!("four"), "accessors[0].count: invalid type"),
        ("/accessors/3/componentType", json!(5126), "accessors[3]: indices must be unsigned integers"),
        ("/bufferViews/1/byteLength", json!(u64::MAX), "bufferViews[1]: it runs past the end of buffers[0]"),
        (
            "/buffers/0/uri",
            json!("../secret.bin"),
            "buffers[0]: `../secret.bin` is outside the model's folder; pass --allow-outside-files",
        ),
        (
            "/buffers/0/uri",
            json!("https://example.invalid/a.bin"),
            "buffers[0]: `https://example.invalid/a.bin` is not a file",
        ),
        ("/asset/version", json!("1.0"), "asset.version: it is `1.0`"),
    ] {
        let message = load(&folder_with(|document| *document.pointer_mut(pointer).unwrap() = value)).unwrap_err();
        assert!(message.contains(&format!("model.gltf: {expected}")), "{message}");
    }
    let message =
        load(&folder_with(|document| document["extensionsRequired"] = json!(["VENDOR_sparkle"]))).unwrap_err();
    assert!(message.contains("VENDOR_sparkle is not supported"), "{message}");
}

#[test]
fn a_damaged_glb_never_panics() {
    let (folder, whole) = (Folder::new(), glb());
    assert!((0..whole.len()).step_by(7).all(|length| folder.load("cut.glb", &whole[..length]).is_err()));
    let refused = (0..whole.len()).flat_map(|place| [(place, b'9'), (place, 0xff)]).filter(|&(place, byte)| {
        let mut damaged = whole.clone();
        damaged[place] = byte;
        folder.load("damaged.glb", damaged).is_err()
    });
    assert!(refused.count() > whole.len());
}
