//! Decodes images. The format goes by the content, since exporters often give the wrong name or type.

mod grey_exr;
mod ktx2;
mod radiance;

pub use ktx2::BasisFile;

use super::guard::guarded;
use super::limits;
use crate::scene::{Image, Panorama};
use crate::spatial::HeightMap;
use glam::{UVec2, Vec3};
use image::{DynamicImage, ImageFormat, ImageReader};
use ktx2::pixels_from_bytes;
use std::borrow::Cow;
use std::io::Cursor;

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    // TGA has no signature, only a plausible start.
    let tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]).then_some(ImageFormat::Tga);
    let format = image::guess_format(bytes).ok().or(tga).ok_or("it is not an image of a known format")?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(8 * limits::IMAGE_PIXELS);
    reader.limits(limits);
    Ok(reader)
}

/// Reads only the header, and refuses an image past the limits.
fn size_of(bytes: &[u8]) -> Result<UVec2, String> {
    let size = match ktx2::size_of(bytes) {
        Some(size) => size,
        None => guarded(|| stated_size(bytes))?,
    };
    limits::check(size.max_element().into(), "pixels along a side", limits::IMAGE_SIDE)?;
    limits::check(pixel_count(size), "pixels", limits::IMAGE_PIXELS)?;
    Ok(size)
}

fn stated_size(bytes: &[u8]) -> Result<UVec2, String> {
    if radiance::has_signature(bytes) {
        return Ok(radiance::Picture::open(bytes)?.size());
    }
    match grey_exr::Picture::open(bytes) {
        Some(picture) => Ok(picture.size()),
        None => reader(bytes)?.into_dimensions().map(UVec2::from).map_err(|error| error.to_string()),
    }
}

fn pixel_count(size: UVec2) -> u64 {
    u64::from(size.x) * u64::from(size.y)
}

/// The memory that [`decode_image`] will return, by the header. Zero for an image that it will refuse.
pub fn decoded_bytes(bytes: &[u8]) -> u64 {
    size_of(bytes).map_or(0, |size| 4 * pixel_count(size))
}

fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    guarded(|| {
        if radiance::has_signature(bytes) {
            return radiance::Picture::open(bytes)?.decode();
        }
        match grey_exr::Picture::open(bytes) {
            Some(picture) => picture.decode(),
            None => reader(bytes)?.decode().map_err(|error| error.to_string()),
        }
    })
}

/// Decodes the files that the `image` crate alone would refuse or misread. None for any other.
#[cfg(feature = "render")]
pub fn decode_radiance_or_grey_exr(bytes: &[u8]) -> Option<Result<DynamicImage, String>> {
    let is_grey_exr = || guarded(|| Ok(grey_exr::Picture::open(bytes).is_some())) == Ok(true);
    (radiance::has_signature(bytes) || is_grey_exr()).then(|| size_of(bytes).and_then(|_| decode(bytes)))
}

/// The image keeps its file too, so that it can let go of its pixels. That gains nothing if the file is no smaller,
/// but a KTX2 file is also what the GPU's blocks are made from.
pub fn decode_image(bytes: Cow<[u8]>) -> Result<Image, String> {
    let image = Image::new(size_of(&bytes)?, decode_pixels(&bytes)?).map_err(|error| error.to_string())?;
    let is_worth_keeping = (bytes.len() as u64) < image.decoded_bytes() || is_ktx2(&bytes);
    Ok(if is_worth_keeping { image.with_file(bytes.into_owned(), decode_pixels) } else { image })
}

/// The file must have passed [`size_of`].
fn decode_pixels(bytes: &[u8]) -> Result<Vec<[u8; 4]>, String> {
    if is_ktx2(bytes) {
        return BasisFile::open(bytes)?.decode(0);
    }
    Ok(pixels_from_bytes(decode(bytes)?.into_rgba8().into_raw()))
}

pub fn is_ktx2(bytes: &[u8]) -> bool {
    ktx2::size_of(bytes).is_some()
}

pub fn decode_panorama(bytes: &[u8]) -> Result<Panorama, String> {
    let size = size_of(bytes)?;
    let image = decode(bytes)?;
    if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Err("it holds no radiance; use an .hdr or .exr file".into());
    }
    let texels = image.into_rgb32f().as_chunks().0.iter().copied().map(Vec3::from).collect();
    Panorama::new(size, texels).map_err(|error| error.to_string())
}

/// Takes a grey image of 8 or 16 bits, even one that is stored as colour. Any alpha is ignored.
pub fn decode_height_map(bytes: &[u8]) -> Result<HeightMap, String> {
    const HOLDS_FLOATS: &str = "it holds floats; save it as a grey PNG of 16 bits";
    let size = guarded(|| stated_size(bytes))?;
    limits::check(size.max_element().into(), "samples along a side", HeightMap::MAX_SIDE.into())?;
    if matches!(image::guess_format(bytes), Ok(ImageFormat::OpenExr | ImageFormat::Hdr)) {
        return Err(HOLDS_FLOATS.into());
    }
    let samples = match decode(bytes)? {
        DynamicImage::ImageLuma16(grey) => grey.into_raw(),
        DynamicImage::ImageRgb8(colored) => greys_of(&colored, 3)?,
        DynamicImage::ImageRgba8(colored) => greys_of(&colored, 4)?,
        DynamicImage::ImageRgb16(colored) => greys_of(&colored, 3)?,
        DynamicImage::ImageRgba16(colored) => greys_of(&colored, 4)?,
        DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) => return Err(HOLDS_FLOATS.into()),
        grey => grey.into_luma16().into_raw(),
    };
    HeightMap::new(size, samples).map_err(|error| error.to_string())
}

/// From an image of 8 or 16 bits whose red, green and blue are equal.
fn greys_of<Channel: Copy + Eq + Into<u16>>(channels: &[Channel], per_pixel: usize) -> Result<Vec<u16>, String> {
    let pixels = channels.chunks_exact(per_pixel);
    if pixels.clone().any(|pixel| pixel[0] != pixel[1] || pixel[1] != pixel[2]) {
        return Err("it is in colour, which could stand for heights in many ways; save it as a grey image".into());
    }
    let widening = if std::mem::size_of::<Channel>() == 1 { u16::MAX / 255 } else { 1 };
    Ok(pixels.map(|pixel| widening * pixel[0].into()).collect())
}
