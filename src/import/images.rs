use crate::scene::{Image, Panorama};
use glam::{UVec2, Vec3};
use image::{DynamicImage, ImageError, ImageReader};

const MAX_SIDE: u32 = 16_384;

/// Goes by the content, since exporters often give the wrong name or type.
fn decode(bytes: &[u8]) -> Result<DynamicImage, ImageError> {
    let mut reader = ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format()?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
        (Some(MAX_SIDE), Some(MAX_SIDE), Some(2 << 30));
    reader.limits(limits);
    reader.decode()
}

pub fn decode_image(bytes: &[u8]) -> Result<Image, String> {
    let image = decode(bytes).map_err(|error| error.to_string())?.into_rgba8();
    Image::new(UVec2::from(image.dimensions()), image.as_chunks().0.to_vec()).map_err(|error| error.to_string())
}

pub fn decode_panorama(bytes: &[u8]) -> Result<Panorama, String> {
    let image = decode(bytes).map_err(|error| error.to_string())?;
    if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Err("it holds no radiance; use an .hdr or .exr file".into());
    }
    let image = image.into_rgb32f();
    let texels = image.as_chunks().0.iter().copied().map(Vec3::from).collect();
    Panorama::new(UVec2::from(image.dimensions()), texels).map_err(|error| error.to_string())
}
