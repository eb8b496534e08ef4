//! An image, held as its pixels or as the much smaller file that they come from.

use super::SceneError;
use glam::UVec2;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// Eight-bit RGBA pixels with straight alpha. Its use decides whether the colours are sRGB.
///
/// An image that was loaded holds only the bytes of its file, until [`Image::pixels`] or [`Image::pixel`] is called.
/// Drawing it leaves it so. Two images are equal if their pixels are.
#[derive(Clone, Debug)]
pub struct Image {
    size: UVec2,
    /// Always filled if there is no file.
    pixels: OnceLock<Vec<[u8; 4]>>,
    file: Option<Arc<ImageFile>>,
}

/// A file that has been decoded once, and so is known to be sound.
#[derive(Debug)]
struct ImageFile {
    bytes: Vec<u8>,
    decode: Decoder,
}

/// Turns the bytes of a file into rows of pixels, or says what is wrong with them.
type Decoder = fn(&[u8]) -> Result<Vec<[u8; 4]>, String>;

impl Image {
    /// Takes rows from the top down.
    pub fn new(size: UVec2, pixels: Vec<[u8; 4]>) -> Result<Self, SceneError> {
        let fits = !pixels.is_empty() && pixels.len() as u64 == u64::from(size.x) * u64::from(size.y);
        if fits { Ok(Self { size, pixels: pixels.into(), file: None }) } else { Err(SceneError::ImageSize) }
    }

    /// Calls `pixel` for each place, in parallel. An empty size is taken as one pixel.
    pub(crate) fn from_fn(size: UVec2, pixel: impl Fn(UVec2) -> [u8; 4] + Sync) -> Self {
        use rayon::prelude::*;
        let size = size.max(UVec2::ONE);
        let mut pixels = vec![[0; 4]; size.x as usize * size.y as usize];
        pixels.par_chunks_mut(size.x as usize).with_min_len(32).enumerate().for_each(|(y, row)| {
            (0..).zip(row).for_each(|(x, out)| *out = pixel(UVec2::new(x, y as u32)));
        });
        Self { size, pixels: pixels.into(), file: None }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Rows from the top down. The first call decodes a loaded image, which then keeps its pixels.
    #[inline]
    pub fn pixels(&self) -> &[[u8; 4]] {
        if let Some(pixels) = self.pixels.get() {
            return pixels;
        }
        // A decoder that waits for other threads may be handed a task that asks for these same pixels. So it must not
        // run while the cell is locked.
        let decoded = self.decode_file();
        self.pixels.get_or_init(|| decoded)
    }

    /// The pixel at a place counted from the top left, or the nearest one on the edge.
    #[inline]
    pub fn pixel(&self, place: UVec2) -> [u8; 4] {
        let place = place.min(self.size - 1);
        self.pixels()[place.y as usize * self.size.x as usize + place.x as usize]
    }

    /// The memory that it holds now: its file, its pixels, or both.
    pub fn memory_bytes(&self) -> usize {
        let pixel_bytes = self.pixels.get().map_or(0, |pixels| size_of_val(&pixels[..]));
        pixel_bytes + self.file().map_or(0, <[u8]>::len)
    }

    /// The image with its pixels at hand. If they had to be decoded, they go when the result does.
    pub(crate) fn decoded(&self) -> Cow<'_, Self> {
        match self.pixels.get() {
            Some(_) => Cow::Borrowed(self),
            None => Cow::Owned(Self { size: self.size, pixels: self.decode_file().into(), file: None }),
        }
    }

    /// The bytes of the file that it came from, if it keeps them.
    pub(crate) fn file(&self) -> Option<&[u8]> {
        self.file.as_ref().map(|file| &file.bytes[..])
    }

    #[cold]
    fn decode_file(&self) -> Vec<[u8; 4]> {
        let file = self.file.as_ref().expect("an image has its pixels or its file");
        (file.decode)(&file.bytes).expect("these bytes have been decoded before")
    }

    /// Notes the file that `decode` made the pixels from.
    pub(crate) fn with_file(self, bytes: Vec<u8>, decode: Decoder) -> Self {
        Self { file: Some(Arc::new(ImageFile { bytes, decode })), ..self }
    }

    /// Lets go of the pixels, if there is a file to get them back from.
    pub(crate) fn without_pixels(mut self) -> Self {
        if self.file.is_some() {
            self.pixels.take();
        }
        self
    }

    /// The memory that its pixels take when they are decoded.
    pub(crate) fn decoded_bytes(&self) -> u64 {
        4 * u64::from(self.size.x) * u64::from(self.size.y)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        let has_same_file = self.file.is_some() && self.file() == other.file();
        has_same_file || self.size == other.size && self.decoded().pixels() == other.decoded().pixels()
    }
}

impl Eq for Image {}
