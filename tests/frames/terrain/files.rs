use super::{height_png, hills, png_of, scene_over};
use crate::support::*;
use froxel::glam::{UVec2, Vec2};
use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};

const KEYS: &str = "size = [40, 20]\nheight = [-1, 9]\n";

#[test]
fn a_map_lies_as_stated_whether_it_has_8_bits_or_16_or_is_grey_stored_as_colour() {
    // Only the last sample of the first row is high.
    let value = |x: u32, y: u32| if (x, y) == (2, 0) { 255 } else { 0 };
    for png in [
        png_of(GrayImage::from_fn(3, 2, |x, y| Luma([value(x, y)]))),
        png_of(RgbaImage::from_fn(3, 2, |x, y| Rgba([value(x, y), value(x, y), value(x, y), 9]))),
        height_png(UVec2::new(3, 2), |uv| f32::from(uv == Vec2::X)),
    ] {
        let terrain = scene_over(&png, "", KEYS).terrain.unwrap();
        let heights = [[20.0, -10.0], [20.0, 10.0], [-20.0, -10.0], [10.0, -10.0], [20.1, 0.0]]
            .map(|place| terrain.height_at(place.into()));
        assert_eq!(heights.map(|height| height.map(f32::round)), [Some(9.0), Some(-1.0), Some(-1.0), Some(4.0), None]);
    }
}

#[test]
fn a_broken_or_oversized_map_and_a_wrong_key_are_refused_with_the_cause() {
    let sound = height_png(UVec2::splat(64), hills);
    let too_wide = png_of(GrayImage::new(8194, 2));
    let colored = png_of(RgbImage::from_pixel(2, 2, Rgb([1, 2, 3])));
    let nine_layers = format!("{KEYS}{}", "[[terrain.layer]]\n".repeat(9));
    for (png, keys, cause) in [
        (&sound[..sound.len() / 2], KEYS, "cannot use"),
        (&b"heights"[..], KEYS, "not an image"),
        // Its header is enough to refuse it by.
        (&too_wide[..48], KEYS, "8194 samples along a side, and the limit is 8193"),
        (&colored, KEYS, "in colour"),
        (&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 8000\n"[..], KEYS, "it holds floats"),
        (&sound, "size = [40, 20]", "needs `height`"),
        (&sound, "size = [0, 20]\nheight = [0, 1]", "each side of `size`"),
        (&sound, "size = 9\nheight = [9, 1]", "the lesser first"),
        (&sound, "size = 9\nheight = [0, 1]\nmaterial.alpha = 0.5", "opaque"),
        (&sound, "size = 9\nheigth = [0, 1]", "`height`"),
        (&sound, &nine_layers, "at most 8 layers"),
    ] {
        let folder = Folder::new();
        folder.write("map.png", png);
        let text = format!("version = 1\n[terrain]\nheightmap = 'map.png'\n{keys}");
        let message = folder.load("scene.toml", text).err().unwrap_or_else(|| panic!("{cause}")).to_string();
        assert!(message.contains(cause) && message.contains("line"), "{cause}: {message}");
    }
}

#[test]
fn a_terrain_far_from_the_origin_is_drawn_as_one_at_it() {
    let folder = Folder::new();
    folder.write("map.png", height_png(UVec2::new(30, 20), hills));
    let [near, far] = [0.0, 5_000_000.0].map(|z| {
        let camera = format!("camera = {{ position = [0, 12, {}], look_at = [0, 0, {z}] }}", z + 14.3);
        let terrain = format!("[terrain]\nheightmap = 'map.png'\nposition = [0, 0, {z}]\n{KEYS}");
        folder.write("scene.toml", format!("version = 1\n{camera}\n{terrain}"));
        folder.succeed("capture scene.toml --size 48x32 --set view=normals -o out.png");
        froxel::capture::load_image(&folder.path().join("out.png")).unwrap()
    });
    assert_not_blank(&near);
    assert_same("far terrain", &near, &far);
}

#[test]
fn the_program_reports_the_triangles_and_keeps_the_map_when_it_saves_elsewhere() {
    let folder = Folder::new();
    folder.write("map.png", height_png(UVec2::new(30, 20), hills));
    folder.write("other/keep", "");
    let camera = "camera = { position = [0, 99, 1], look_at = [0, 0, 0] }";
    folder.write("scene.toml", format!("version = 1\n{camera}\n[[light]]\n[terrain]\nheightmap = 'map.png'\n{KEYS}"));
    folder.succeed("audit scene.toml --size 32x32 --fix other/scene.toml");
    folder.succeed("capture other/scene.toml --size 32x32 --set terrain.error=0 -o out.png --report report.json");
    assert_eq!(folder.json("report.json")["terrain_triangles"], 2 * 29 * 19);
    assert_eq!(folder.run("capture scene.toml -o map.png").status, 2);
}
