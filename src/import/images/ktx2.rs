//! Basis Universal textures in a KTX2 container.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use glam::UVec2;

// Places in the header, in bytes.
const WIDTH: usize = 20;
const HEIGHT: usize = 24;
const LAYER_COUNT: usize = 32;
const DESCRIPTOR_OFFSET: usize = 48;
const FIRST_LEVEL_INFLATED_BYTES: usize = 96;

fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// None for any other format.
pub fn size_of(bytes: &[u8]) -> Option<UVec2> {
    bytes.strip_prefix(b"\xabKTX 20\xbb\r\n\x1a\n")?;
    Some(UVec2::new(word(bytes, WIDTH)?, word(bytes, HEIGHT)?))
}

/// The full-size level as RGBA bytes.
pub fn decode(bytes: &[u8], size: UVec2) -> Result<Vec<u8>, String> {
    // The transcoder allocates whatever the header asks for.
    let block_bytes = 16 * size.x.div_ceil(4) * size.y.div_ceil(4);
    let inflated = [0, 4].map(|half| word(bytes, FIRST_LEVEL_INFLATED_BYTES + half));
    let fits = matches!(inflated, [Some(low), Some(0)] if low <= block_bytes);
    if !fits || word(bytes, LAYER_COUNT) > Some(1) {
        return Err("it is damaged, or is not a single ETC1S or UASTC image".into());
    }
    let damaged = |_| "it is damaged, or is neither ETC1S nor UASTC".to_owned();
    let transcoder = Transcoder::new(bytes).map_err(damaged)?;
    if !matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
        return Err("it is neither ETC1S nor UASTC".into());
    }
    let mut rgba = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged)?;
    if has_green_in_alpha(bytes, &transcoder) {
        rgba.as_chunks_mut().0.iter_mut().for_each(|pixel: &mut [u8; 4]| *pixel = [pixel[0], pixel[3], 0, 255]);
    }
    Ok(rgba)
}

/// Two-channel data is stored as grey and alpha, which the format descriptor's samples say.
fn has_green_in_alpha(bytes: &[u8], transcoder: &Transcoder) -> bool {
    const ETC1S_GGG: u32 = 4;
    const UASTC_RRRG: u32 = 5;
    let channel =
        |sample: usize| Some(word(bytes, word(bytes, DESCRIPTOR_OFFSET)? as usize + 28 + 16 * sample)? >> 24 & 15);
    match transcoder.source_format() {
        SourceFormat::Etc1s => transcoder.has_alpha() && channel(1) == Some(ETC1S_GGG),
        _ => channel(0) == Some(UASTC_RRRG),
    }
}
