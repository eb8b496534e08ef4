//! The most memory that a load or a refusal takes.

use crate::allocation::peak_bytes_of;
use froxel::glam::{UVec2, Vec3};
use froxel::import::{self, LoadOptions};
use froxel::scene::{Image, Light, LightKind, Scene};
use froxel::visibility::{ClusterBuilder, ClusterError, LiveScene};
use serde_json::{Value, json};
use std::path::Path;

const MEGABYTE: usize = 1_000_000;

/// The message, and the most memory that it took.
fn refusal(path: &Path, options: LoadOptions) -> (String, usize) {
    peak_bytes_of(|| import::load(path, options).map(drop).unwrap_err().to_string())
}

fn model_of(nodes: Vec<Value>, light: &str) -> String {
    let model = json!({
        "asset": { "version": "2.0" },
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 0 }] }],
        "accessors": [
            { "componentType": 5126, "count": 1, "type": "VEC3" },
            { "componentType": 5126, "count": 20_000, "type": "VEC3" },
        ],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": light }] } },
    });
    model.to_string()
}

#[test]
fn copies_are_counted_before_any_is_made() {
    let folder = tempfile::tempdir().unwrap();
    let lamp = json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let crowd =
        json!({ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } } });
    let placed = "[[object]]\nmodel = 'model.gltf'\n";
    let copied = format!("{placed}{}", "[[object.override]]\nobject = 0\ncopy = true\n".repeat(900));
    for (model, tables, expected) in [
        (
            model_of(vec![json!({ "mesh": 0 }); 4097], "point"),
            placed.repeat(4096),
            "line 8192: this makes 16781312 objects",
        ),
        (model_of(vec![lamp.clone(); 4097], "point"), placed.repeat(512), "line 1024: this makes 2097664 lights"),
        (model_of(vec![lamp; 1000], "directional"), placed.repeat(2000), "has 2000000 directional lights"),
        (model_of(vec![crowd], "point"), copied, "this makes 16780000 objects"),
        (String::new(), "[[brush]]\nsize = 2\n".repeat(100_000), "has 100000 brushes, and the limit is 16384"),
    ] {
        std::fs::write(folder.path().join("model.gltf"), model).unwrap();
        std::fs::write(folder.path().join("scene.toml"), format!("version = 1\n{tables}")).unwrap();
        let (message, peak_bytes) = refusal(&folder.path().join("scene.toml"), LoadOptions::default());
        assert!(message.contains(expected) && peak_bytes < 40 * MEGABYTE, "{peak_bytes} bytes: {message}");
    }
}

#[test]
fn an_obj_file_past_the_budget_is_never_held_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.obj");
    let text = "v 0 0 0\n".repeat(500_000);
    std::fs::write(&path, &text).unwrap();
    let mut options = LoadOptions::default();
    options.decoded_bytes_limit = Some(30 << 20);
    let (message, peak_bytes) = refusal(&path, options);
    assert!(message.contains("the limit is 30 MiB") && peak_bytes < MEGABYTE, "{peak_bytes} bytes: {message}");

    // The zero bytes of UTF-16 are not taken for the ends of words.
    options.decoded_bytes_limit = Some(200_000);
    std::fs::write(&path, text[..8000].encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    import::load(&path, options).unwrap();
}

#[test]
fn a_large_gltf_text_past_its_limits_is_never_held_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gltf");
    std::fs::write(&path, "[".repeat(5_000_000)).unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_len(200 << 20).unwrap();
    let (message, peak_bytes) = refusal(&path, LoadOptions::default());
    assert!(message.contains("objects and arrays, and the limit is") && peak_bytes < MEGABYTE, "{message}");
}

#[test]
fn an_object_of_a_scene_file_costs_under_a_kilobyte_while_it_loads() {
    const COUNT: usize = 5000;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    let object = |x| format!("[[object]]\nshape = 'box'\nposition = [{x}, 0, 0]\nmaterial = {{ roughness = 1 }}\n\n");
    std::fs::write(&path, format!("version = 1\n{}", (0..COUNT).map(object).collect::<String>())).unwrap();
    let (loaded, peak_bytes) = peak_bytes_of(|| import::load(&path, LoadOptions::default()).unwrap());
    assert_eq!(loaded.scene.objects.len(), COUNT);
    assert!(peak_bytes < 1000 * COUNT, "{} bytes each", peak_bytes / COUNT);
}

#[test]
fn cluster_lists_are_given_up_as_soon_as_they_pass_the_limit() {
    let mut light = Light::new(LightKind::Point, Vec3::NEG_Z, 1.0);
    light.range = Some(500.0);
    let mut scene = Scene::default();
    scene.lights = vec![light; 20_000];
    scene.settings.cluster_grid = [256, 256, 16];
    scene.settings.threads = 1;
    let (view, settings) = (scene.camera.view(UVec2::splat(1024)), scene.settings);
    let mut live = LiveScene::new(scene, 0.0).unwrap();
    let (outcome, peak_bytes) =
        peak_bytes_of(|| live.build_clusters(&mut ClusterBuilder::default(), &view, &settings).map(drop));
    assert!(matches!(outcome, Err(ClusterError::TooManyPairs { pairs, limit }) if pairs > limit));
    assert!(peak_bytes < 60 * MEGABYTE, "{peak_bytes} bytes");
}

#[test]
fn a_large_glb_past_a_limit_is_never_held_whole() {
    const LARGE_BYTES: u32 = 1 << 30;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    let start = |json_bytes: u32| [*b"glTF", 2u32.to_le_bytes(), [0; 4], json_bytes.to_le_bytes(), *b"JSON"].concat();

    let large_json = [start(LARGE_BYTES), vec![b'['; 5_000_000]].concat();
    let json = model_of(vec![json!({ "mesh": 0 }); 200], "point");
    let large_binary = [&start(json.len() as u32), json.as_bytes(), &LARGE_BYTES.to_le_bytes(), b"BIN\0"].concat();
    let mut options = LoadOptions::default();
    options.decoded_bytes_limit = Some(1000);
    for (content, expected) in [(large_json, "objects and arrays, and the limit is"), (large_binary, "when decoded")] {
        std::fs::write(&path, &content).unwrap();
        let size = content.len() as u64 + u64::from(LARGE_BYTES);
        std::fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
        let (message, peak_bytes) = refusal(&path, options);
        assert!(message.contains(expected) && peak_bytes < MEGABYTE, "{peak_bytes} bytes: {message}");
    }
}

#[test]
fn a_load_decodes_one_image_at_a_time_on_each_thread_and_keeps_only_the_files() {
    const COUNT: usize = 12;
    const DECODED_BYTES: usize = 256 * 256 * 4;
    let folder = tempfile::tempdir().unwrap();
    let mut model: Value = serde_json::from_str(&model_of(vec![json!({ "mesh": 0 })], "point")).unwrap();
    let list = |item: fn(usize) -> Value| (0..COUNT).map(item).collect::<Value>();
    model["images"] = list(|index| json!({ "uri": format!("{index}.png") }));
    model["textures"] = list(|index| json!({ "source": index }));
    model["materials"] = list(|index| json!({ "emissiveTexture": { "index": index } }));
    model["meshes"][0]["primitives"] =
        list(|index| json!({ "attributes": { "POSITION": 0 }, "mode": 0, "material": index }));
    for index in 0..COUNT {
        let image = image::RgbaImage::from_pixel(256, 256, [index as u8, 2, 3, 4].into());
        image.save(folder.path().join(format!("{index}.png"))).unwrap();
    }
    let path = folder.path().join("model.gltf");
    std::fs::write(&path, model.to_string()).unwrap();

    // Memory is counted by thread, so one thread does all the work.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let load = || import::load(&path, LoadOptions::default()).unwrap().scene;
    let (scene, peak_bytes) = pool.install(|| peak_bytes_of(load));
    assert!(peak_bytes < COUNT / 2 * DECODED_BYTES, "{peak_bytes} bytes");
    assert_eq!(scene.images(), load().images());
    assert!(scene.images()[0] != scene.images()[1]);
    assert!(scene.images().iter().map(Image::memory_bytes).sum::<usize>() < DECODED_BYTES);

    let last = &scene.images()[COUNT - 1];
    assert_eq!(last.pixels(), [[COUNT as u8 - 1, 2, 3, 4]; 256 * 256]);
    assert!(last.memory_bytes() > DECODED_BYTES);
    assert_eq!(*last, Image::new(last.size(), last.pixels().to_vec()).unwrap());
}
