//! What the renderer must do for the models that people bring: animation, Blender's lights, oversized images.

use crate::support::*;
use froxel::capture;
use froxel::glam::{UVec2, Vec3};
use froxel::gpu::{Gpu, adapters};
use froxel::render::Renderer;
use froxel::scene::{Auto, Scene};
use froxel::wgpu;

const SIZE: UVec2 = UVec2::new(160, 90);

#[test]
fn an_animated_model_is_drawn_and_shadowed_as_it_stands_whatever_came_before() {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cpu/import/samples/everything.gltf");
    let sun = "[[light]]\nkind = 'directional'\ndirection = [0.3, -1, -1]\nintensity = 3\nshadow = true\n";
    let stage = format!(
        "camera = {{ position = [1, 2, 6], look_at = [0.5, 0.5, 0] }}\nsettings.shadow.atlas_size = 1024\n{sun}{FLOOR}"
    );
    let loaded = Folder::new()
        .load("scene.toml", format!("version = 1\n{stage}[[object]]\nmodel = '{model}'\nposition = [0, 0.2, 0]"));
    let (scene, moments) = (loaded.unwrap().scene, [0.1, 0.45, 0.8]);
    let in_turn = {
        let mut renderer = renderer_of(scene.clone());
        moments.map(|seconds| {
            renderer.set_time(seconds);
            capture::frame(&mut renderer, SIZE).unwrap()
        })
    };
    assert!(capture::compare(&in_turn[0], &in_turn[2], 8.0).unwrap().pixels_over > 50, "nothing moves");
    for (seconds, picture) in moments.into_iter().zip(&in_turn) {
        let mut renderer = renderer_of(Scene::default());
        renderer.set_time(seconds);
        renderer.set_scene(scene.clone()).unwrap();
        let afresh = picture_with(&mut renderer, SIZE, "lighting=brute-force culling=none shadow.cache=false");
        assert_same(&format!("animation at {seconds}"), &afresh, picture);
    }
}

/// A floor of 40 by 40 metres under 64 lamps of 1,000 W, as Blender writes them: no range, and 54,351 candela.
fn blender_export() -> Scene {
    let lamp = |i: u32| {
        let (x, z) = (5 * (i % 8) as i32 - 18, 5 * (i / 8) as i32 - 18);
        format!(r#"{{"translation": [{x}, 0.5, {z}], "extensions": {{"KHR_lights_punctual": {{"light": 0}}}}}}"#)
    };
    let (folder, nodes) = (Folder::new(), (0..64).map(lamp).collect::<Vec<_>>().join(","));
    let lights = r#""extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 54351.4}]}}"#;
    folder.write("lamps.gltf", format!(r#"{{"asset": {{"version": "2.0"}}, {lights}, "nodes": [{nodes}]}}"#));
    let camera = "camera = { position = [0, 12, 14], look_at = [0, 0, 0] }\nsettings.shadow.model_lights = false";
    folder.scene(&format!("base = 'lamps.gltf'\n{camera}\n[[object]]\nshape = 'plane'\nscale = 40"))
}

#[test]
fn blenders_lights_are_exposed_and_cut_off_so_that_the_picture_is_right() {
    let mut renderer = renderer_of(blender_export());
    assert_eq!(renderer.settings().exposure, Auto::Auto);
    let picture = capture::frame(&mut renderer, SIZE).unwrap();
    let (stops, [grey, ..]) = (renderer.stats().exposure_stops, picture.pixel(SIZE / 2));
    assert!(stops < -8.0 && (40..230).contains(&grey), "{stops} stops give {grey}");
    let (_, radiance) = renderer.read_radiance().unwrap();
    assert!(radiance.iter().all(|texel| texel.is_finite()) && radiance.iter().any(|texel| texel.x > 10_000.0));
    assert_same("Blender", &picture_with(&mut renderer, SIZE, "lighting=brute-force"), &picture);

    // At one exposed brightness, the ranges are the same whatever the unit.
    let fixed = picture_with(&mut renderer, SIZE, "exposure=-13");
    assert_same("light.scale", &fixed, &picture_with(&mut renderer, SIZE, "exposure=0 light.scale=0.0001220703125"));
    let mut entries = |assignments: &str| {
        picture_with(&mut renderer, SIZE, assignments);
        renderer.cluster_lists().pairs(froxel::visibility::VolumeKind::Light)
    };
    assert!(3 * entries("exposure=-18") < entries("exposure=-10"));
}

#[test]
fn ranges_that_defeat_clustering_get_one_warning() {
    for (assignments, count) in [("exposure=0", 1), ("exposure=-13 light.cutoff=0.2", 0)] {
        let mut scene = blender_export();
        scene.settings = with(scene.settings, assignments);
        let mut renderer = renderer_of(scene);
        (0..2).for_each(|_| _ = capture::frame(&mut renderer, SIZE).unwrap());
        let warnings = renderer.take_warnings();
        assert_eq!(warnings.len(), count, "{warnings:?}");
        assert!(
            warnings
                .iter()
                .all(|warning| warning.contains("64 lights reach across") && warning.contains("light.cutoff"))
        );
    }
}

#[test]
fn on_a_callers_small_device_a_large_image_is_scaled_down_with_a_warning() {
    let adapter =
        adapters(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())).remove(0);
    let required_limits = wgpu::Limits {
        max_texture_dimension_2d: 512,
        ..wgpu::Limits::default().or_worse_values_from(&adapter.limits())
    };
    let (device, queue) =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
            .unwrap();

    let mut scene = scene(&format!("{FROM_ABOVE}{FLOOR}"));
    let mut material = scene.materials()[0];
    let stripes = image_of(2000, 3, |x, _| [255 * (x % 2) as u8, 255, 0, 255]);
    (material.unlit, material.textures.base_color) = (true, Some(scene.add_image(stripes).into()));
    scene.objects[0].material = scene.add_material(material);
    let mut renderer = Renderer::new(&Gpu::from_device(adapter, device, queue), scene).unwrap();
    assert!(
        renderer
            .take_warnings()
            .concat()
            .contains("2000x3 pixels is too large for this device, and is scaled down to 500x1")
    );
    assert_near(Radiance::from_frame(&mut renderer, SQUARE).middle(), 0.5 * Vec3::new(0.5, 1.0, 0.0), 0.01);
}

#[test]
fn a_choice_of_scene_for_a_built_in_scene_gets_a_warning() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_froxel"));
    let output = command.args(["info", "thousand-lights", "--scene", "1"]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.contains("warning: thousand-lights: --scene is ignored"), "{errors}");
}
