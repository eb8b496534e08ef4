use crate::support::*;
use froxel::glam::{Vec3, Vec4, vec3};
use froxel::scene::{Auto, LightKind};

#[test]
fn only_the_version_is_required_and_the_defaults_are_as_documented() {
    assert!(scene("").lights.is_empty());
    let scene = scene("[[light]]\n[[light]]\nkind = 'spot'\n[[decal]]\n[[probe]]\n[[object]]\nshape = 'box'");
    let (light, material) = (scene.lights[0], scene.materials()[0]);
    assert_eq!(
        (light.kind, light.intensity, light.color, light.direction, light.shadow),
        (LightKind::Point, 1.0, Vec3::ONE, Vec3::NEG_Y, false)
    );
    assert_eq!(scene.lights[1].kind, LightKind::Spot { inner_degrees: 0.0, outer_degrees: 45.0 });
    assert_eq!((scene.decals[0].color, scene.probes[0].volume.size), (Vec4::ONE, Vec3::ONE));
    assert_eq!((material.base_color, material.metallic, material.roughness), (Vec4::new(0.8, 0.8, 0.8, 1.0), 0.0, 0.5));
    assert!(scene.environment.background && scene.environment.color == Vec3::ZERO);
}

#[test]
fn rotations_orbits_tours_and_settings_mean_what_the_manual_says() {
    let scene = scene(
        "[settings]\n'clusters.far' = 50\nclusters.grid = [8, 4, 12]\nexposure = 'Auto'
        [[decal]]\nrotation = [90, 90, 90]\n[[light]]\nposition = [1, 2, 3]\norbit = { radius = 2, period = 8, phase = 45 }
        [tour]\nseconds_per_stop = 2\nstop = [{ position = [1, 0, 0], look_at = [0, 0, 0] }, { position = [0, 0, 5], look_at = [0, 1, 0] }]",
    );
    // Roll takes X to Y, pitch takes that to Z, and yaw takes that back to X.
    assert!((scene.decals[0].volume.rotation * Vec3::X).abs_diff_eq(Vec3::X, 1e-6));
    assert!(scene.lights[0].position_at(1.0).abs_diff_eq(vec3(1.0, 2.0, 5.0), 1e-5));
    assert_eq!([0.0, 2.0, 4.0].map(|seconds| scene.camera_at(seconds).position.z), [0.0, 5.0, 0.0]);
    assert_eq!(
        (scene.settings.cluster_far, scene.settings.cluster_grid, scene.settings.exposure),
        (Auto::Fixed(50.0), [8, 4, 12], Auto::Auto)
    );
}

#[test]
fn each_fault_is_named_with_its_file_and_line() {
    for (text, expected) in [
        ("", "line 1: `version` is missing"),
        ("version = 2", "line 1: this Froxel reads `version` 1, not 2"),
        ("version = 1\n[[light]\n", "line 2: this is not valid TOML"),
        (
            "version = 1\n[[light]]\nintensty = 2",
            "line 3: unknown key `intensty` in light; the nearest known one is `intensity`",
        ),
        ("version = 1\n[[lights]]", "line 2: unknown key `lights` in the scene; the nearest known one is `light`"),
        ("version = 1\n[light]", "line 2: `light` is a list"),
        ("version = 1\n[[light]]\nposition = [1, 2]", "line 3: `position` must be three finite numbers"),
        ("version = 1\n[[light]]\nintensity = nan", "line 3: `intensity` must be a finite number"),
        ("version = 1\n[[light]]\nkind = 'area'", "line 3: `kind` cannot be `area`"),
        (
            "version = 1\n\n[[light]]\nkind = 'spot'\nouter_angle = 91",
            "line 3: light: `outer_angle` must be above 0 and at most 90",
        ),
        ("version = 1\n[[light]]\norbit = { radius = 1, period = 0 }", "line 2: light: its motion needs a period"),
        (
            "version = 1\n[camera]\nposition = [1, 1, 1]\nlook_at = [1, 1, 1]",
            "line 2: camera: it looks at its own position",
        ),
        ("version = 1\n[camera]\nnear = 0", "line 2: camera: `near` must be above 0"),
        (
            "version = 1\n[settings.clusters]\nfra = 3",
            "line 3: unknown setting `clusters.fra`; the nearest known one is `clusters.far`",
        ),
        ("version = 1\n[settings]\nmsaa = 3", "line 3: `msaa` cannot be `3`; it must be one of 1, 4"),
        ("version = 1\n[[object]]", "line 2: an object needs either `shape` or `model`"),
        ("version = 1\n[[object]]\nmodel = 'gone.glb'", "line 3: cannot read"),
    ] {
        let message = Folder::new().load("bad.toml", text).unwrap_err().to_string();
        assert!(message.contains(&format!("bad.toml: {expected}")), "{message}");
    }
}

#[test]
fn text_from_windows_editors_reads_the_same() {
    let (folder, text) = (Folder::new(), "version = 1\r\n[[light]] # café\r\nkind = 'Spot'\r\nintensity = 3\r\n");
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(
            folder.load("SCENE.TOML", bytes).unwrap().scene.lights,
            scene("[[light]]\nkind = 'spot'\nintensity = 3").lights
        );
    }
}

#[test]
fn the_example_in_the_manual_loads() {
    let manual = include_str!("../../docs/scene-file.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let loaded = Folder::new().load("example.toml", example).unwrap();
    assert!(loaded.warnings.is_empty() && !loaded.scene.lights.is_empty());
}
