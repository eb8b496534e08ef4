//! Ordinary images: what the scene and the device keep of them.

use super::{floor_with, formats_of, load_image, png_of, texture_bytes};
use crate::support::*;
use froxel::capture::{self, Measurement};
use froxel::gpu::Gpu;
use froxel::render::Renderer;
use froxel::scene::{Image, Scene};
use std::process::Command;

/// Of a texture of 64 by 64 with all its levels.
const TEXELS: u64 = 5461;

/// Each channel differs from the others.
fn loaded_pattern(seed: u32) -> Image {
    load_image(&png_of(&image_of(64, 64, |x, y| [4 * x, 100 + 2 * y, 8 * ((x + y + seed) % 32), 255].map(|v| v as u8))))
}

fn held_bytes(scene: &Scene) -> usize {
    scene.images().iter().map(Image::memory_bytes).sum()
}

#[test]
fn channels_that_are_not_read_and_repeated_files_take_no_memory_and_change_no_pixel() {
    let images = [loaded_pattern(0), loaded_pattern(0), loaded_pattern(5), loaded_pattern(9)];
    let mut renderer = renderer_of(floor_with(&images, |material, textures| {
        material.metallic = 1.0;
        material.emissive = [0.1; 3].into();
        material.textures.base_color = Some(textures[0]);
        material.textures.emissive = Some(textures[1]);
        material.textures.metallic_roughness = Some(textures[2]);
        material.textures.occlusion = Some(textures[3]);
    }));
    assert_eq!(formats_of(&renderer), [("RGBA8", 1), ("RG8", 1), ("R8", 1)]);
    assert_eq!(texture_bytes(&renderer), (4 + 2 + 1) * TEXELS);
    let report = Measurement::default().json(&renderer, Default::default());
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["textures"]["bytes"], 7 * TEXELS);
    assert_eq!(report["textures"]["formats"]["RG8"], serde_json::json!({ "count": 1, "bytes": 2 * TEXELS }));

    for (size, others) in [(SQUARE, ""), (SQUARE / 5, ""), (SQUARE, "specialize=false")] {
        let expected = picture_with(&mut renderer, size, &format!("textures.compact=false {others}"));
        assert_not_blank(&expected);
        assert_same("compact textures", &expected, &picture_with(&mut renderer, size, others));
    }
    let loose = with(renderer.settings(), "textures.compact=false");
    renderer.set_settings(loose).unwrap();
    assert_eq!(texture_bytes(&renderer), 4 * 4 * TEXELS);
}

#[test]
fn images_are_there_for_an_edit_and_for_another_device_though_the_scene_keeps_no_pixels() {
    // The files are gone from the disk by now.
    let images = [loaded_pattern(0), loaded_pattern(7)];
    let scene = floor_with(&images, |material, textures| {
        material.metallic = 1.0;
        material.textures.metallic_roughness = Some(textures[0]);
    });
    let edited_scene = floor_with(&images, |material, textures| {
        material.metallic = 1.0;
        // Metalness goes back to the blue channel when occlusion shares its texture.
        material.textures.metallic_roughness = Some(textures[0]);
        material.textures.occlusion = Some(textures[0]);
        material.textures.base_color = Some(textures[1]);
    });
    let file_bytes = held_bytes(&scene);
    assert!(file_bytes < 64 * 64 * 4);
    let id = scene.objects[0].material;

    let mut renderer = renderer_of(scene);
    let before = capture::frame(&mut renderer, SQUARE).unwrap();
    renderer.set_material(id, edited_scene.materials()[id.index()]).unwrap();
    let after = capture::frame(&mut renderer, SQUARE).unwrap();
    assert!(before != after);
    assert_eq!(held_bytes(renderer.scene()), file_bytes);

    let mut on_new_device = Renderer::new(&Gpu::new(None).unwrap(), renderer.scene().clone()).unwrap();
    assert_same("images on a new device", &after, &capture::frame(&mut on_new_device, SQUARE).unwrap());
    renderer.set_scene(edited_scene).unwrap();
    assert_same("an edit that needs images", &capture::frame(&mut renderer, SQUARE).unwrap(), &after);
}

/// The program frees its images once they are uploaded, unless a tool will need them.
#[test]
fn a_capture_shows_its_textures_in_every_frame_and_on_both_sides_of_a_comparison() {
    let folder = Folder::new();
    folder.write_png("green.png", &image_of(64, 64, |_, _| [0, 255, 0, 255]));
    folder.write("floor.mtl", "newmtl green\nmap_Kd green.png\n");
    folder.write("floor.obj", "mtllib floor.mtl\nusemtl green\nv -9 0 9\nv 9 0 9\nv 0 0 -30\nvt 0 0\nf 1/1 2/1 3/1\n");
    let scene = folder.write("scene.toml", format!("version = 1\nbase = 'floor.obj'\n{FROM_ABOVE}"));
    for options in [&[][..], &["--set", "compare.mode=split"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_froxel"));
        command.arg("capture").arg(&scene).args(["--size", "32x32", "--frames", "2"]).args(options);
        assert!(command.arg("-o").arg(folder.path().join("f.png")).status().unwrap().success());
        let picture = capture::load_image(&folder.path().join("f-0001.png")).unwrap();
        for x in [4, 28] {
            let [red, green, ..] = picture.pixel([x, 16].into());
            assert!(green > red.saturating_add(50), "{options:?}: {red} and {green}");
        }
    }
}
