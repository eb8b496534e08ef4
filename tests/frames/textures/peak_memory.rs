//! The most that the process holds while textures are loaded and uploaded. Linux only.

use super::texture_bytes;
use crate::support::*;
use froxel::import;
use std::process::Command;

const IN_CHILD: &str = "FROXEL_TEST_ALONE";
const IMAGE_COUNT: u32 = 40;
const SIDE: u32 = 512;
/// For the images on their way. All of them decoded would be 42 MB, and all of them staged 56 MB.
const MAX_EXTRA_BYTES: u64 = 24_000_000;

fn status_bytes(key: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    1024 * line.split_whitespace().next().unwrap().parse::<u64>().unwrap()
}

/// A model with a point for each image.
fn model(folder: &Folder) -> String {
    let mut materials = Vec::new();
    let mut primitives = Vec::new();
    let mut textures = Vec::new();
    let mut images = Vec::new();
    for index in 0..IMAGE_COUNT {
        folder.write_png(&format!("{index}.png"), &image_of(SIDE, SIDE, |_, y| [index as u8, y as u8, 0, 255]));
        images.push(serde_json::json!({ "uri": format!("{index}.png") }));
        textures.push(serde_json::json!({ "source": index }));
        materials.push(serde_json::json!({ "emissiveTexture": { "index": index } }));
        primitives.push(serde_json::json!({ "attributes": { "POSITION": 0 }, "mode": 0, "material": index }));
    }
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": primitives }],
        "accessors": [{ "componentType": 5126, "count": 1, "type": "VEC3" }],
        "materials": materials,
        "textures": textures,
        "images": images,
    });
    model.to_string()
}

#[test]
fn loading_and_uploading_take_little_more_than_the_textures() {
    // Other tests' memory would count too, so it runs again in a process of its own.
    if std::env::var_os(IN_CHILD).is_none() {
        let name = "textures::peak_memory::loading_and_uploading_take_little_more_than_the_textures";
        let mut alone = Command::new(std::env::current_exe().unwrap());
        alone.args(["--exact", name, "--nocapture"]).env(IN_CHILD, "1").env("RAYON_NUM_THREADS", "2");
        let output = alone.output().unwrap();
        let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && report.contains("bytes of textures"), "{report}");
        return println!("{report}");
    }
    let folder = Folder::new();
    let path = folder.write("model.gltf", model(&folder));
    let mut renderer = renderer_of(scene(FLOOR));

    let before = status_bytes("VmRSS:");
    let mut scene = import::load(&path, Default::default()).unwrap().scene;
    scene.environment = Default::default();
    renderer.set_scene(scene).unwrap();
    let growth = status_bytes("VmHWM:") - before;

    let textures = texture_bytes(&renderer);
    println!("{textures} bytes of textures took {growth}");
    assert!(textures > u64::from(IMAGE_COUNT * SIDE * SIDE * 4));
    assert!(growth < textures + MAX_EXTRA_BYTES);
}
