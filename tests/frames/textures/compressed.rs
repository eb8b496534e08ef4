//! KTX2 textures, on a device for each family of compressed formats that the adapter has.

use super::ktx2_files::{Channels, full_level_count, uastc};
use super::{floor_with, formats_of, load_image, texture_bytes};
use crate::support::*;
use froxel::glam::{UVec2, Vec2, Vec3};
use froxel::gpu::{Gpu, adapters};
use froxel::render::Renderer;
use froxel::scene::{AlphaMode, Image, Scene};
use froxel::{capture, wgpu};
use std::sync::{LazyLock, Mutex, PoisonError};

const SIZE: UVec2 = UVec2::splat(64);
const MAX_TEXTURE_SIDE: u32 = 512;
const ETC1S_WITH_ALPHA: &[u8] = include_bytes!("../../cpu/import/samples/quadrants-etc1s.ktx2");

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    Bc,
    Astc,
    Etc2,
    /// A caller's device that was opened with none of them.
    Uncompressed,
}

impl Family {
    fn feature(self) -> wgpu::Features {
        match self {
            Self::Bc => wgpu::Features::TEXTURE_COMPRESSION_BC,
            Self::Astc => wgpu::Features::TEXTURE_COMPRESSION_ASTC,
            Self::Etc2 => wgpu::Features::TEXTURE_COMPRESSION_ETC2,
            Self::Uncompressed => wgpu::Features::empty(),
        }
    }

    /// The most steps that the format takes from a block of one colour, with one more for the rounding of the picture.
    /// BC7's end points have seven bits or more, ASTC holds UASTC exactly, and ETC2's colours have five bits.
    fn loss(self) -> f32 {
        match self {
            Self::Bc => 2.0,
            Self::Astc => 1.0,
            Self::Etc2 => 5.0,
            Self::Uncompressed => 0.0,
        }
    }
}

/// Calls `check` with the scene on each family's device.
fn on_each_device(scene: &Scene, check: impl Fn(Family, &mut Renderer)) {
    static RENDERERS: LazyLock<Mutex<Vec<(Family, Renderer)>>> = LazyLock::new(|| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let mut renderers = Vec::new();
        for family in [Family::Bc, Family::Astc, Family::Etc2, Family::Uncompressed] {
            let adapter = adapters(&instance).remove(0);
            if adapter.features().contains(family.feature()) {
                let required_limits = wgpu::Limits { max_texture_dimension_2d: MAX_TEXTURE_SIDE, ..adapter.limits() };
                let descriptor = wgpu::DeviceDescriptor {
                    required_features: family.feature(),
                    required_limits,
                    ..Default::default()
                };
                let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
                let gpu = Gpu::from_device(adapter, device, queue);
                renderers.push((family, Renderer::new(&gpu, Scene::default()).unwrap()));
            }
        }
        assert!(renderers.len() > 1, "WebGPU asks every adapter for BC, or else ETC2 and ASTC");
        renderers.into()
    });
    for (family, renderer) in RENDERERS.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
        println!("{family:?}");
        renderer.set_scene(scene.clone()).unwrap();
        check(*family, renderer);
    }
}

/// The one format in use must be the family's in `[BC, ASTC, ETC2]`.
#[track_caller]
fn assert_format(family: Family, renderer: &Renderer, names: [&str; 3]) {
    let expected = names.get(family as usize).unwrap_or(&"RGBA8");
    assert_eq!(formats_of(renderer), [(*expected, 1)], "{family:?}");
}

#[track_caller]
fn assert_like_uncompressed(name: &str, renderer: &mut Renderer, size: UVec2, tolerance: f32) -> Image {
    let actual = capture::frame(renderer, size).unwrap();
    let expected = picture_with(renderer, size, "textures.compressed=false");
    assert_within(name, &expected, &actual, tolerance, 0);
    actual
}

/// No two blocks are alike, so a block out of place shows.
fn patchwork(_level: u32, block: UVec2) -> [u8; 4] {
    [(40 + 13 * block.x) as u8, (230 - 11 * block.y) as u8, (60 + 41 * ((block.x + 2 * block.y) % 5)) as u8, 255]
}

fn with_all_levels(size: UVec2, channels: Channels, color: impl Fn(u32, UVec2) -> [u8; 4]) -> Image {
    load_image(&uastc(size, full_level_count(size), channels, color))
}

/// The image as it is, `repeats` times each way.
fn unlit(image: Image, alpha_mode: AlphaMode, repeats: f32) -> Scene {
    floor_with(&[image], |material, textures| {
        let mut texture = textures[0];
        texture.transform.scale = Vec2::splat(repeats);
        material.textures.base_color = Some(texture);
        material.unlit = true;
        material.alpha_mode = alpha_mode;
    })
}

#[test]
fn a_color_texture_takes_a_quarter_of_the_memory_or_less_and_looks_the_same() {
    // The second size has levels that end within a block.
    for (size, block_count, texel_count) in [(SIZE, 256 + 64 + 16 + 4 + 3, 5461), (UVec2::new(60, 20), 111, 1593)] {
        let scene = unlit(with_all_levels(size, Channels::Rgb, patchwork), AlphaMode::Opaque, 1.0);
        on_each_device(&scene, |family, renderer| {
            assert_format(family, renderer, ["BC7", "ASTC 4x4", "ETC2 RGB"]);
            let expected_bytes = [16 * block_count, 16 * block_count, 8 * block_count, 4 * texel_count];
            assert_eq!(texture_bytes(renderer), expected_bytes[family as usize]);
            assert_not_blank(&assert_like_uncompressed("compressed colours", renderer, SQUARE, family.loss()));

            renderer.set_settings(with(renderer.settings(), "textures.compressed=false")).unwrap();
            assert_eq!(texture_bytes(renderer), 4 * texel_count);
        });
    }
}

#[test]
fn the_renderers_own_device_compresses() {
    let scene = unlit(with_all_levels(SIZE, Channels::Rgb, patchwork), AlphaMode::Opaque, 1.0);
    assert!(texture_bytes(&renderer_of(scene)) <= 16 * 343);
}

#[test]
fn alpha_blends_the_same() {
    let fading = with_all_levels(SIZE, Channels::Rgba, |_, block| [200, 120, 40, 17 * block.x as u8]);
    on_each_device(&unlit(fading, AlphaMode::Blend, 1.0), |family, renderer| {
        assert_format(family, renderer, ["BC7", "ASTC 4x4", "ETC2 RGBA"]);
        assert_not_blank(&assert_like_uncompressed("compressed alpha", renderer, SQUARE, family.loss()));
    });
}

#[test]
fn etc1s_looks_the_same() {
    on_each_device(&unlit(load_image(ETC1S_WITH_ALPHA), AlphaMode::Blend, 1.0), |family, renderer| {
        assert_format(family, renderer, ["BC7", "ASTC 4x4", "ETC2 RGBA"]);
        assert_not_blank(&assert_like_uncompressed("compressed ETC1S", renderer, SQUARE, 4.0));
    });
}

#[test]
fn the_smaller_levels_are_the_files_own() {
    let grey_of_level = |level: u32| (30 + 33 * level) as u8;
    let image = with_all_levels(SIZE, Channels::Rgb, |level, _| [grey_of_level(level), 0, 0, 255]);
    for level in 0..full_level_count(SIZE) {
        on_each_device(&unlit(image.clone(), AlphaMode::Opaque, (1 << level) as f32), |family, renderer| {
            // It is off the floor's diagonals, since Mesa 22 takes too small a level along a triangle's edge.
            let [red, ..] = capture::frame(renderer, SIZE).unwrap().pixel(UVec2::new(44, 30));
            let expected = grey_of_level(if family == Family::Uncompressed { 0 } else { level });
            assert!(f32::from(red.abs_diff(expected)) <= family.loss(), "{family:?}, level {level}: {red}");
        });
    }
}

#[test]
fn missing_levels_are_made_so_that_nothing_shimmers() {
    // Its squares are 8 texels wide, so the file's second level is exact.
    let checker = |level: u32, block: UVec2| match (block << level >> 1u32).element_sum() % 2 {
        0 => [250, 30, 30, 255],
        _ => [30, 30, 250, 255],
    };
    for level_count in [1, 2] {
        let image = load_image(&uastc(SIZE, level_count, Channels::Rgb, checker));
        for repeats in [4.0, 19.0] {
            on_each_device(&unlit(image.clone(), AlphaMode::Opaque, repeats), |family, renderer| {
                assert_format(family, renderer, ["BC7", "RGBA8", "RGBA8"]);
                let picture = assert_like_uncompressed("levels that were made", renderer, SIZE, 3.0);
                let is_mixed = |&[red, _, blue, _]: &[u8; 4]| red.abs_diff(blue) < 6;
                assert_eq!(picture.pixels().iter().all(is_mixed), repeats > 16.0);
            });
        }
    }
}

#[test]
fn a_mask_keeps_its_holes_and_their_color_stays_out_of_sight() {
    // The smaller levels are red and clear, as a tool that knows nothing of masks may leave them.
    let fence = |level, block: UVec2| {
        if level == 0 && block.x.is_multiple_of(2) { [30, 220, 30, 255] } else { [255, 0, 0, 0] }
    };
    for repeats in [0.5, 11.0] {
        let scene = unlit(with_all_levels(SIZE, Channels::Rgba, fence), AlphaMode::Mask(0.4), repeats);
        on_each_device(&scene, |family, renderer| {
            assert_format(family, renderer, ["BC7", "RGBA8", "RGBA8"]);
            let picture = assert_like_uncompressed("a compressed mask", renderer, SIZE, 3.0);
            let wire_count =
                picture.pixels().iter().filter(|&&[red, green, ..]| green > red.saturating_add(50)).count();
            assert!((1400..2700).contains(&wire_count), "{wire_count}");
        });
    }
}

#[test]
fn a_normal_map_is_linear_and_is_spared_etc2() {
    let bumps = |_, block: UVec2| {
        let normal = (block.as_vec2() / 16.0 - 0.5).extend(1.0).normalize();
        (127.5 * normal + 128.0).extend(255.0).to_array().map(|value| value as u8)
    };
    let scene = floor_with(&[with_all_levels(SIZE, Channels::Rgb, bumps)], |material, textures| {
        material.textures.normal = Some(textures[0]);
    });
    on_each_device(&scene, |family, renderer| {
        assert_format(family, renderer, ["BC7", "ASTC 4x4", "RGBA8"]);
        assert_not_blank(&assert_like_uncompressed("a compressed normal map", renderer, SQUARE, 2.0));
    });
}

#[test]
fn green_that_is_stored_as_alpha_comes_back() {
    let occlusion_and_roughness = |_, block: UVec2| {
        let red = 15 * block.x as u8;
        [red, red, red, 90 + 10 * block.y as u8]
    };
    let image = with_all_levels(SIZE, Channels::RedAndGreen, occlusion_and_roughness);
    let scene = floor_with(&[image], |material, textures| {
        material.base_color = Vec3::splat(0.3).extend(1.0);
        material.textures.occlusion = Some(textures[0]);
        material.textures.metallic_roughness = Some(textures[0]);
    });
    on_each_device(&scene, |family, renderer| {
        assert_format(family, renderer, ["BC5", "RGBA8", "EAC RG11"]);
        let picture = assert_like_uncompressed("two compressed channels", renderer, SQUARE, 1.0);
        assert!(picture.pixel(UVec2::new(120, 4)) != picture.pixel(UVec2::new(120, 124)));
    });
}

#[test]
fn an_array_is_compressed_if_its_images_are_of_one_size() {
    let sheen = with_all_levels(SIZE, Channels::Rgb, patchwork);
    for (specular_size, formats) in [(SIZE, ["BC7", "ASTC 4x4", "ETC2 RGB"]), (SIZE / 2, ["RGBA8"; 3])] {
        let specular = with_all_levels(specular_size, Channels::Rgb, |level, block| patchwork(level, 15 - block));
        let scene = floor_with(&[sheen.clone(), specular], |material, textures| {
            material.base_color = Vec3::ZERO.extend(1.0);
            material.roughness = 0.5;
            material.sheen_color = Vec3::ONE;
            material.sheen_roughness = 1.0;
            material.textures.sheen_color = Some(textures[0]);
            material.textures.specular_color = Some(textures[1]);
        });
        on_each_device(&scene, |family, renderer| {
            assert_format(family, renderer, formats);
            assert_not_blank(&assert_like_uncompressed("a compressed array", renderer, SQUARE, family.loss()));
        });
    }
}

#[test]
fn an_image_that_is_not_whole_blocks_is_decoded() {
    let scene = unlit(with_all_levels(UVec2::new(30, 22), Channels::Rgb, patchwork), AlphaMode::Opaque, 1.0);
    on_each_device(&scene, |family, renderer| {
        assert_format(family, renderer, ["RGBA8"; 3]);
        assert_not_blank(&capture::frame(renderer, SIZE).unwrap());
    });
}

#[test]
fn an_image_too_large_for_the_device_starts_at_a_later_level() {
    let size = UVec2::new(4 * MAX_TEXTURE_SIDE, 16);
    let bands = |level: u32, block: UVec2| patchwork(level, UVec2::new(block.x << level >> 6, 0));
    for (level_count, formats) in [(12, ["BC7", "ASTC 4x4", "ETC2 RGB"]), (1, ["BC7", "RGBA8", "RGBA8"])] {
        let scene = unlit(load_image(&uastc(size, level_count, Channels::Rgb, bands)), AlphaMode::Opaque, 1.0);
        on_each_device(&scene, |family, renderer| {
            assert_format(family, renderer, formats);
            assert!(renderer.take_warnings().concat().contains("scaled down to 512x4"));
            assert_not_blank(&assert_like_uncompressed("a large compressed image", renderer, SQUARE, family.loss()));
        });
    }
}

#[test]
fn a_damaged_level_gets_a_warning_and_the_first_level_is_drawn() {
    const SECOND_LEVEL_INFLATED_HIGH_BYTE: usize = 127;
    let sound = uastc(SIZE, full_level_count(SIZE), Channels::Rgb, patchwork);
    let cut_short = sound[..sound.len() - 8].to_vec();
    let mut greedy = sound;
    greedy[SECOND_LEVEL_INFLATED_HIGH_BYTE] = 0x7f;
    for file in [cut_short, greedy] {
        on_each_device(&unlit(load_image(&file), AlphaMode::Opaque, 1.0), |family, renderer| {
            assert_format(family, renderer, ["RGBA8"; 3]);
            let is_warned = renderer.take_warnings().concat().contains("64x64 pixels has a damaged mip level");
            assert_eq!(is_warned, family != Family::Uncompressed);
            assert_not_blank(&capture::frame(renderer, SIZE).unwrap());
        });
    }
}
