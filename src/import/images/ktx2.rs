//! Basis Universal textures in a KTX2 container.

use crate::import::guard::guarded;
use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use glam::UVec2;

// Places in the header, in bytes.
const WIDTH: usize = 20;
const HEIGHT: usize = 24;
const LAYER_COUNT: usize = 32;
const DESCRIPTOR_OFFSET: usize = 48;
const FIRST_LEVEL_INFLATED_BYTES: usize = 96;
const LEVEL_ENTRY_BYTES: usize = 24;

const DAMAGED: &str = "it is damaged, or is neither ETC1S nor UASTC";

fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// None for any other format.
pub fn size_of(bytes: &[u8]) -> Option<UVec2> {
    bytes.strip_prefix(b"\xabKTX 20\xbb\r\n\x1a\n")?;
    Some(UVec2::new(word(bytes, WIDTH)?, word(bytes, HEIGHT)?))
}

/// An ETC1S or UASTC image with its mip levels. No GPU reads either, but both turn quickly into blocks that one does.
pub struct BasisFile<'a> {
    bytes: &'a [u8],
    transcoder: Transcoder<'a>,
}

impl<'a> BasisFile<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let has_layers = word(bytes, LAYER_COUNT).is_some_and(|count| count > 1);
        if size_of(bytes).is_none() || has_layers {
            return Err("it is damaged, or is not a single ETC1S or UASTC image".into());
        }
        let transcoder = guarded(|| Transcoder::new(bytes).map_err(|_| DAMAGED.into()))?;
        if !matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
            return Err("it is neither ETC1S nor UASTC".into());
        }
        Ok(Self { bytes, transcoder })
    }

    pub fn level_count(&self) -> u32 {
        self.transcoder.level_count()
    }

    pub fn has_alpha(&self) -> bool {
        self.transcoder.has_alpha()
    }

    pub fn level_size(&self, level: u32) -> UVec2 {
        (UVec2::from(self.transcoder.base_dimensions()) >> level).max(UVec2::ONE)
    }

    /// The other kind is UASTC.
    pub fn is_etc1s(&self) -> bool {
        self.transcoder.source_format() == SourceFormat::Etc1s
    }

    /// An image with only red and green is stored as grey and alpha. The format descriptor says whether this is one.
    pub fn has_green_in_alpha(&self) -> bool {
        const ETC1S_GGG: u32 = 4;
        const UASTC_RRRG: u32 = 5;
        if self.is_etc1s() {
            self.transcoder.has_alpha() && channel_of_sample(self.bytes, 1) == Some(ETC1S_GGG)
        } else {
            channel_of_sample(self.bytes, 0) == Some(UASTC_RRRG)
        }
    }

    /// One mip level as rows of pixels.
    pub fn decode(&self, level: u32) -> Result<Vec<[u8; 4]>, String> {
        let mut pixels = pixels_from_bytes(self.transcode(level, TargetFormat::Rgba32)?);
        if self.has_green_in_alpha() {
            for pixel in &mut pixels {
                let [grey, _, _, alpha] = *pixel;
                *pixel = [grey, alpha, 0, 255];
            }
        }
        Ok(pixels)
    }

    /// One mip level as rows of blocks.
    pub fn transcode(&self, level: u32, format: TargetFormat) -> Result<Vec<u8>, String> {
        // The transcoder allocates whatever the level's entry asks for.
        let blocks = self.level_size(level).map(|side| side.div_ceil(4));
        let place = FIRST_LEVEL_INFLATED_BYTES + LEVEL_ENTRY_BYTES * level as usize;
        let inflated_bytes = self.bytes.get(place..).and_then(<[u8]>::first_chunk).copied().map(u64::from_le_bytes);
        if inflated_bytes.is_none_or(|bytes| bytes > 16 * u64::from(blocks.x) * u64::from(blocks.y)) {
            return Err(DAMAGED.into());
        }
        // The filter blurs colours across blocks, so BC7 would show another image than the other formats do.
        let flags = DecodeFlags::NO_ETC1S_CHROMA_FILTERING;
        guarded(|| self.transcoder.transcode(level, format, flags).map_err(|_| DAMAGED.into()))
    }
}

pub fn pixels_from_bytes(rgba: Vec<u8>) -> Vec<[u8; 4]> {
    bytemuck::try_cast_vec(rgba).unwrap_or_else(|(_, rgba): (_, Vec<u8>)| rgba.as_chunks().0.to_vec())
}

/// The format descriptor has a header and then a list of samples. Each sample has its channel in bits 24 to 27.
fn channel_of_sample(bytes: &[u8], sample: usize) -> Option<u32> {
    const HEADER_BYTES: usize = 28;
    const SAMPLE_BYTES: usize = 16;
    let descriptor = bytes.get(word(bytes, DESCRIPTOR_OFFSET)? as usize..)?;
    Some(word(descriptor, HEADER_BYTES + SAMPLE_BYTES * sample)? >> 24 & 15)
}
