//! The text of a glTF file as people save it, and the files that it names.

use super::mutation::everything;
use super::support::*;
use base64::prelude::*;
use froxel::import::LoadOptions;
use serde_json::json;

const RED: [u8; 4] = [255, 0, 0, 255];

#[test]
fn json_as_people_type_and_save_it_gives_the_same_scene() {
    let (folder, text) = (Folder::with_samples(), everything().text());
    let expected = posed(clean(folder.load("model.gltf", &text)), 0.5);
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let replaced = |pairs: &[(&str, &str)]| {
        let replace = |text: String, (old, new): &(&str, &str)| {
            Some(text.replace(old, new)).filter(|new| *new != text).expect(old)
        };
        pairs.iter().fold(text.clone(), replace).into_bytes()
    };
    for variant in [
        format!("\u{feff}{text}\0\0").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        replaced(&[("\n", "\r\n")]),
        replaced(&[("\"count\": 4", "\"count\": 4.0"), ("\"index\": 0", "\"index\": 0e0"), ("\"2.0\"", "2")]),
        replaced(&[
            ("\"VEC3", "\"vec3"),
            ("\"MASK", "\"Mask"),
            ("\"STEP", "\"step"),
            ("\"spot\",", "\"SPOT\","),
            ("\"data:", "\"DATA:"),
        ]),
        replaced(&[("\"image.png", "\".\\\\IMAGE.PNG")]),
    ] {
        let scene = posed(clean(folder.load("MODEL.GLTF", variant)), 0.5);
        assert_eq!(
            (&scene.objects, &scene.lights, scene.meshes()),
            (&expected.objects, &expected.lights, expected.meshes())
        );
        assert_eq!((scene.materials(), scene.images()), (expected.materials(), expected.images()));
    }
}

#[test]
fn what_is_not_json_is_refused_with_its_line() {
    for (text, expected) in [
        ("{\n\"nodes\": [{},]\n}", "trailing comma at line 2"),
        ("{\n\n\"nodes\": [{\"scale\": [NaN]}]}", "nodes[0].scale[0]: expected value at line 3"),
        ("{\"asset\": {\"version\": \"1.0\"}, \"nodes\": {\"a\": {}}}", "it is `1.0`; export the model as glTF 2.0"),
        ("version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        ("", "EOF while parsing"),
    ] {
        assert_refused(Folder::new().load("model.gltf", text), expected);
    }
}

#[test]
fn a_uri_finds_its_file_however_it_is_spelled() {
    let data = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png(&[RED])).replace('A', "%41\n"));
    for (uri, file) in [
        ("a%20b.png", "a b.png"),
        ("a b.png", "a b.png"),
        ("%E2%9D%A4.png", "❤.png"),
        ("100%25.png", "100%25.png"),
        ("Maps\\É.PNG", "maps/é.png"),
        ("../model/a.png", "a.png"),
        ("C:\\\\Users\\me\\maps\\a.png", "maps/a.png"),
        ("file:///D:/nowhere/a.png", "a.png"),
        (&data, "unused.png"),
    ] {
        let folder = Folder::new();
        folder.write(&format!("model/{file}"), png(&[RED]));
        assert_eq!(
            clean(folder.load("model/model.glb", Gltf::textured(uri).glb())).images()[0].pixels(),
            [RED],
            "{uri}"
        );
    }
}

#[test]
fn nothing_outside_the_folder_is_read_without_the_option() {
    let (folder, mut allowing) = (Folder::new(), LoadOptions::default());
    allowing.allow_outside_files = true;
    let outside = folder.write("outside.bin", Gltf::triangle().bytes).to_string_lossy().into_owned();
    folder.write("model/outside.bin", "a namesake");
    let mut uris = vec!["../outside.bin", "..\\outside.bin", "%2e%2e%2foutside.bin", &outside];
    // Windows lets few users make links.
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, folder.path("model/link.bin")).unwrap();
    if cfg!(unix) {
        uris.push("link.bin");
    }
    let naming = |uri: &str| Gltf::triangle().with("/buffers", json!([{ "uri": uri }])).text();
    for uri in uris {
        assert_refused(folder.load("model/model.gltf", naming(uri)), "pass --allow-outside-files");
        assert_eq!(clean(folder.load_with("model/model.gltf", naming(uri), allowing)).objects.len(), 1);
    }
    for uri in ["https://example.invalid/outside.bin", "\\\\example.invalid\\share\\a.bin"] {
        assert_refused(
            folder.load_with("model/model.gltf", naming(uri), allowing),
            "nothing is fetched from a network",
        );
    }
}

#[test]
fn every_file_that_was_read_or_missed_is_listed() {
    let (folder, gltf) = (Folder::new(), Gltf::textured("absent.png").with("/buffers", json!([{ "uri": "data.bin" }])));
    folder.write("data.bin", &gltf.bytes);
    let loaded = folder.load("model.gltf", gltf.text()).unwrap();
    assert_eq!(loaded.files, ["model.gltf", "data.bin", "absent.png"].map(|name| folder.path(name)));
}

#[test]
fn a_choice_of_scene_that_cannot_apply_gets_a_warning() {
    let mut options = froxel::import::LoadOptions::default();
    options.scene = Some("night");
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    assert_warned(&Folder::new().load_with("model.obj", triangle, options).unwrap(), &["is ignored"]);
    assert_warned(&Folder::new().load_with("scene.toml", "version = 1", options).unwrap(), &["base_scene"]);

    let folder = Folder::new();
    folder.write("model.obj", triangle);
    let on_obj = "version = 1\nbase = 'model.obj'\nbase_scene = 'night'";
    assert_warned(&folder.load("scene.toml", on_obj).unwrap(), &["is ignored"]);
}
