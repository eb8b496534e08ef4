//! The terrain. `src/visibility/terrain/tests.rs` holds its triangles against the whole map.

mod files;
mod lighting;
mod shape;

use crate::support::*;
use froxel::glam::{UVec2, Vec2};
use froxel::scene::Scene;

/// A grey PNG of 16 bits. `height` takes a place from 0 to 1 each way, and gives a share of the greatest value.
fn height_png(size: UVec2, height: impl Fn(Vec2) -> f32) -> Vec<u8> {
    let value =
        |x, y| image::Luma([(65_535.0 * height(UVec2::new(x, y).as_vec2() / (size - 1).as_vec2())).round() as u16]);
    png_of(image::ImageBuffer::from_fn(size.x, size.y, value))
}

fn png_of(image: impl Into<image::DynamicImage>) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Waves of five sizes, each in another direction.
fn hills(uv: Vec2) -> f32 {
    let wave = |octave: i32| {
        0.45_f32.powi(octave) * (9.0 * 2.1_f32.powi(octave) * uv.dot(Vec2::from_angle(2.0 * octave as f32))).sin()
    };
    0.5 + 0.26 * (0..5).map(wave).sum::<f32>()
}

/// `text` may go on with the terrain's keys, after its `heightmap`.
fn scene_over(png: &[u8], before: &str, text: &str) -> Scene {
    let folder = Folder::new();
    folder.write("map.png", png);
    folder.scene(&format!("{before}\n[terrain]\nheightmap = 'map.png'\n{text}"))
}
