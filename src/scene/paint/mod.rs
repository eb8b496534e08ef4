//! Images made by code, so that built-in scenes and scattered decals need no files.

mod billows;
mod glyphs;
mod noise;
mod stamps;

pub use billows::Billow;
pub use noise::{cell_border, clouds};
pub use stamps::{Stamp, StampImages};

use super::Image;
use glam::{UVec2, Vec2, Vec3, Vec4};

/// A square sRGB image from a function of (u, v), which gives linear colour and alpha.
pub fn color_image(side: u32, color: impl Fn(Vec2) -> Vec4 + Sync) -> Image {
    data_image(side, |uv| {
        let color = color(uv);
        color.truncate().map(srgb_from_linear).extend(color.w)
    })
}

/// A square image whose channels are stored as they are given.
pub fn data_image(side: u32, value: impl Fn(Vec2) -> Vec4 + Sync) -> Image {
    Image::from_fn(UVec2::splat(side), |place| {
        value((place.as_vec2() + 0.5) / side as f32).to_array().map(|channel| (255.0 * channel + 0.5) as u8)
    })
}

/// The normal map of a height field, whose unit is the image's width.
pub fn normal_image(side: u32, height: impl Fn(Vec2) -> f32 + Sync) -> Image {
    let step = 1.0 / side as f32;
    data_image(side, |uv| {
        let corner = uv - 0.5 * step;
        let slope =
            (Vec2::new(height(corner + step * Vec2::X), height(corner + step * Vec2::Y)) - height(corner)) / step;
        // v grows downward, and the map's +Y is up.
        (0.5 * Vec3::new(-slope.x, slope.y, 1.0).normalize() + 0.5).extend(1.0)
    })
}

pub fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// A full-strength colour at a place, from 0 to 1, on the colour wheel.
pub fn hue(turns: f32) -> Vec3 {
    Vec3::new(0.0, 2.0, 1.0)
        .map(|third| ((6.0 * (turns + third / 3.0).fract() - 3.0).abs() - 1.0).clamp(0.0, 1.0).powi(2))
}

/// 0 at `from` and 1 at `to`, smoothly. `to` may be the smaller.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
