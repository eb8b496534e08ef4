//! Turns the images that MTL files name into those that glTF-style materials read.

use crate::scene::Image;
use glam::{IVec2, UVec2, Vec3};

/// Opacity is in the alpha channel if that varies, and otherwise in the brightness.
pub fn with_opacity(color: Option<&Image>, opacity: &Image) -> Image {
    let channel = if opacity.pixels().iter().any(|pixel| pixel[3] < 255) { 3 } else { 1 };
    packed([color, Some(opacity)], |[[r, g, b, _], opacity]| [r, g, b, opacity[channel]])
}

pub fn metallic_roughness(metallic: Option<&Image>, roughness: Option<&Image>) -> Image {
    // Grey images serve, and so does one that is already packed as in glTF.
    packed([metallic, roughness], |[metallic, roughness]| [255, roughness[1], metallic[2], 255])
}

/// At the size of the larger. An image that is absent reads as white.
fn packed(images: [Option<&Image>; 2], pack: impl Fn([[u8; 4]; 2]) -> [u8; 4] + Sync) -> Image {
    let size =
        images.into_iter().flatten().map(Image::size).max_by_key(|size| size.element_product()).unwrap_or(UVec2::ONE);
    Image::from_fn(size, |place| {
        pack(images.map(|image| image.map_or([255; 4], |image| image.pixel(place * image.size() / size))))
    })
}

/// How the alpha of an image is best drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// All opaque, or all clear, which is an unused channel.
    Full,
    /// Leaves or a fence, which then keep their depth and their shadows.
    CutOut,
    Partial,
}

pub fn coverage(image: &Image) -> Coverage {
    let count =
        |range: std::ops::RangeInclusive<u8>| image.pixels().iter().filter(|pixel| range.contains(&pixel[3])).count();
    let (all, clear, opaque) = (image.pixels().len(), count(0..=15), count(240..=255));
    match all - clear - opaque {
        0 if clear == 0 || opaque == 0 => Coverage::Full,
        between if between <= opaque => Coverage::CutOut,
        _ => Coverage::Partial,
    }
}

/// A normal map is mostly blue, whatever statement names it.
pub fn holds_normals(image: &Image) -> bool {
    let is_blue = |&&[r, g, b, _]: &&[u8; 4]| b > r.min(g).saturating_add(32);
    2 * image.pixels().iter().filter(is_blue).count() > image.pixels().len()
}

/// The format gives heights no unit, so black to white is taken as a two-hundredth of the image's width.
pub fn normals_from_heights(heights: &Image) -> Image {
    let size = heights.size().as_ivec2();
    let pixels_per_step = size.x as f32 / 200.0 / 255.0;
    Image::from_fn(heights.size(), |place| {
        let height = |step: IVec2| f32::from(heights.pixel((place.as_ivec2() + step).rem_euclid(size).as_uvec2())[1]);
        let slope = |step: IVec2| 0.5 * pixels_per_step * (height(step) - height(-step));
        let normal = Vec3::new(-slope(IVec2::X), slope(IVec2::Y), 1.0).normalize();
        (127.5 * normal + 128.0).extend(255.0).to_array().map(|channel| channel as u8)
    })
}
