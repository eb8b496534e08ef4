//! The real program, run as a script would run it.

use crate::support::*;
use froxel::capture;
use froxel::glam::UVec2;
use serde_json::{Value, json};
use std::process::Command;

const SCENE: &str = "version = 1\ncamera = { position = [0, 3, 6], look_at = [0, 0, 0], near = 0.1, far = 50 }
    [[object]]\nshape = 'plane'\nscale = 20\n[[object]]\nshape = 'box'\nposition = [0, 0, 40]
    [[light]]\nkind = 'directional'\nintensity = 0.1\n[[light]]\nposition = [0, 1, 0]\nrange = 3\norbit = { radius = 2, period = 0.2 }\n";

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let status = output.status.code().unwrap_or_else(|| panic!("{command:?} crashed: {stderr}"));
        Self { status, stdout, stderr }
    }
}

impl Folder {
    pub fn with_scene() -> Self {
        let folder = Self::new();
        folder.write("scene.toml", SCENE);
        folder
    }

    /// With no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_froxel"));
        command.args(arguments.split(' ')).current_dir(self.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {}", run.stderr);
        run.stdout
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }
}

#[test]
fn capture_writes_the_same_bytes_each_time_and_the_picture_of_the_library() {
    let folder = Folder::with_scene();
    for name in ["a.png", "b.png", "a.exr", "b.exr"] {
        folder.succeed(&format!("capture scene.toml --size 96x64 -o {name}"));
    }
    assert!(folder.read("a.png") == folder.read("b.png") && folder.read("a.exr") == folder.read("b.exr"));
    let from_library =
        capture::frame(&mut renderer_of(folder.load("scene.toml", SCENE).unwrap().scene), UVec2::new(96, 64)).unwrap();
    assert_same("capture", &from_library, &capture::load_image(&folder.path().join("a.png")).unwrap());
}

#[test]
fn sequences_overlays_and_comparisons() {
    let folder = Folder::with_scene();
    folder.write("a/notes.txt", "not an image");
    folder.write("b/notes.txt", "nor is this");
    folder.succeed("capture scene.toml --size 320x200 --frames 2 -o a/shot.png");
    folder.succeed("capture scene.toml --size 320x200 --frames 2 -o b/shot.png --set lighting=brute-force");
    folder.succeed("compare a b");
    assert_eq!(folder.run("compare a/shot-0000.png a/shot-0001.png --diff diff.png").status, 1);
    assert!(capture::load_image(&folder.path().join("diff.png")).unwrap().pixels().iter().any(|pixel| pixel[0] == 255));
    folder.succeed("compare a/shot-0000.png a/shot-0001.png --tolerance 255");

    folder.succeed("capture scene.toml --size 320x200 --overlay -o b/overlay.png");
    folder.write_png("small.png", &image_of(2, 2, |_, _| [0; 4]));
    for arguments in
        ["compare b/overlay.png a/shot-0000.png --tolerance 50", "compare a b", "compare small.png b/overlay.png"]
    {
        assert_eq!(folder.run(arguments).status, 1, "{arguments}");
    }
}

#[test]
fn bench_prints_a_table_and_writes_every_field_of_the_report() {
    let folder = Folder::with_scene();
    assert!(
        folder
            .succeed("bench scene.toml --size 96x64 --frames 4 --report report.json --lights 5")
            .contains("gpu forward")
    );
    let report = folder.json("report.json");
    assert_eq!(
        [&report["size"], &report["frames"], &report["objects"]],
        [&json!([96, 64]), &json!(4), &json!({ "total": 2, "drawn": 1, "occluded": 0 })]
    );
    assert_eq!(
        [&report["draw_calls"], &report["shadow_views_drawn"], &report["settings"]["scatter.lights"]],
        [2, 0, 5]
    );
    for field in ["/frame_ms", "/frame_p99_ms", "/cpu_ms/cull", "/cpu_ms/clusters", "/cpu_ms/upload", "/cpu_ms/encode"]
    {
        assert!(report.pointer(field).unwrap().is_f64(), "{field}");
    }
    assert!(["prepass", "shadows", "forward", "post"].iter().all(|stage| report["gpu_ms"].get(stage).is_some()));
    let [evaluated, reaching] =
        ["evaluated", "reaching"].map(|field| report["lights_per_pixel"][field].as_f64().unwrap());
    assert!(reaching > 1.0 && evaluated >= reaching && report["adapter"].is_string() && report["version"].is_string());
}

#[test]
fn clusters_numbers_its_items_as_the_file_does() {
    let folder = Folder::new();
    // The small probe is at the top left of the view, and the large one everywhere.
    folder.write("scene.toml", format!("{SCENE}[[probe]]\nsize = 500\n[[probe]]\nposition = [-4, 3, 1]\nsize = 0.1"));
    folder.succeed(
        "clusters scene.toml -o lists.json --frames 4 --time 1 --set clusters.grid=[2,2,1] --set clusters.far=30",
    );
    let lists = folder.json("lists.json");
    assert_eq!(
        [&lists["size"], &lists["time"], &lists["grid"]],
        [&json!([1920, 1080]), &json!(1.05), &json!([2, 2, 1])]
    );
    assert_eq!([&lists["slice_depths"], &lists["probes"]], [&json!([0.1, 30.0]), &json!([[0, 1], [0], [0], [0]])]);
    assert_eq!([&lists["lights"], &lists["decals"]], [&json!([[1], [1], [1], [1]]), &json!([[], [], [], []])]);
    assert!(lists["build_ms"].is_f64() && lists["build_p99_ms"].is_f64());
}

#[test]
fn info_describes_the_machine_a_scene_and_the_settings_of_the_manual() {
    let folder = Folder::with_scene();
    assert!(folder.succeed("info").contains("foundry"));
    assert!(folder.succeed("info scene.toml").contains("2 (1 point, 0 spot, 1 directional)"));
    let manual = include_str!("../../docs/settings.md").replace('\r', "");
    assert!(
        manual.contains(&folder.succeed("info --settings")),
        "paste `froxel info --settings` into docs/settings.md"
    );
}

#[test]
fn bad_input_is_named_exits_with_2_and_leaves_earlier_output_alone() {
    let folder = Folder::with_scene();
    folder.write("warns.toml", "version = 1\n[[decal]]\ntexture = 'gone.png'");
    folder.write("old.png", "precious");
    for (arguments, cause) in [
        ("capture gone.toml -o old.png", "cannot read gone.toml"),
        ("capture fondry -o old.png", "foundry"),
        ("capture scene.toml -o old.png --set lighthing=clustered", "the nearest known one is `lighting`"),
        ("capture scene.toml -o old.png --set threads=-1", "`threads` cannot be `-1`"),
        ("capture scene.toml -o old.png --set clusters.first_slice=9 --set clusters.far=3", "must be less than"),
        ("capture scene.toml -o old.png --size 0x0", "such as 1280x720"),
        ("capture scene.toml -o old.png --size 30000x30000", "the picture"),
        ("capture scene.toml -o old.png --camera 1,2,3", "six numbers"),
        ("capture scene.toml -o old.png --camera -1,2,3,-1,2,3", "looks at its own position"),
        ("capture scene.toml -o old.png --lights 99999999", "scatter.lights"),
        ("capture warns.toml -o old.png --strict", "warning: warns.toml: line 3: cannot read"),
        ("capture scene.toml -o old.gif", ".png or .exr"),
        ("capture scene.toml -o old.png/new.png", "cannot write old.png/new.png"),
        ("bench scene.toml --frames 0", "from 1 to"),
        ("compare old.png old.png", "cannot read old.png"),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.stderr.contains(cause), "{arguments}: {}, {}", run.status, run.stderr);
    }
    assert_eq!((folder.read("old.png"), std::fs::read_dir(folder.path()).unwrap().count()), (b"precious".to_vec(), 3));
}

#[test]
fn a_missing_adapter_or_display_exits_with_3() {
    let folder = Folder::with_scene();
    let run = folder.run("capture scene.toml -o new.png --adapter no-such-card");
    assert!(run.status == 3 && run.stderr.contains("no-such-card"), "{}", run.stderr);
    if cfg!(target_os = "linux") {
        let run = folder.run("scene.toml");
        assert!(run.status == 3 && run.stderr.contains("froxel capture"), "{}", run.stderr);
    }
}

#[test]
fn a_variant_is_listed_chosen_and_refused_by_name() {
    let folder = Folder::new();
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    folder.write("flag.bin", bytemuck::cast_slice(&corners));
    let mappings = json!({ "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [1] }] } });
    let model = json!({
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }],
        "extensions": { "KHR_materials_variants": { "variants": [{ "name": "truce" }, { "name": "danger" }] } },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": mappings }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "flag.bin", "byteLength": 36 }],
    });
    folder.write("flag.gltf", model.to_string());
    let info = folder.succeed("info flag.gltf");
    assert!(info.lines().any(|line| line.contains("variants") && line.contains("danger")), "{info}");

    folder.succeed("capture flag.gltf --variant danger --size 16x16 -o flag.png");
    let picture = capture::load_image(&folder.path().join("flag.png")).unwrap();
    assert!(picture.pixels().iter().any(|&[red, green, ..]| red > 100 && green < red / 2));
    for (scene, expected) in [("flag.gltf", "0 `truce`, 1 `danger`"), ("hotspot", "has no variants")] {
        let run = folder.run(&format!("info {scene} --variant peace"));
        assert!(run.status == 2 && run.stderr.contains(expected), "{}", run.stderr);
    }
}
