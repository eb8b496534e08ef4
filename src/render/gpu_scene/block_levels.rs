//! The mip levels of a KTX2 image, as the blocks of a compressed format.

use super::block_formats::{BLOCK_SIDE, BasisLayer, BlockFormat};
use crate::scene::Image;
use basisu::fastenc::bc7f;
use glam::UVec2;
use rayon::prelude::*;

/// Every level from `first_level` down to one texel. The format must suit the layer. It fails if a level is damaged.
pub fn block_levels(layer: &BasisLayer, format: BlockFormat, first_level: u32) -> Result<Vec<Vec<u8>>, String> {
    let given_count = layer.given_level_count();
    let transcode = |level| layer.file.transcode(level, format.transcoder_target());
    let mut levels: Vec<_> = (first_level..given_count).into_par_iter().map(transcode).collect::<Result<_, _>>()?;
    if given_count == layer.full_level_count() {
        return Ok(levels);
    }

    // Without the smaller levels, the surface would shimmer at a distance.
    let last_given = given_count - 1;
    let pixels = layer.file.decode(last_given)?;
    let image = Image::new(layer.file.level_size(last_given), pixels).map_err(|error| error.to_string())?;
    for (level, mip) in (last_given..).zip(layer.encoding.mip_chain(&image, image.size())) {
        if level >= first_level.max(given_count) {
            levels.push(encode_bc7(&mip));
        }
    }
    Ok(levels)
}

fn encode_bc7(image: &Image) -> Vec<u8> {
    let block_count = image.size().map(|side| side.div_ceil(BLOCK_SIDE));
    let encode_block = |index: u32| {
        let corner = BLOCK_SIDE * UVec2::new(index % block_count.x, index / block_count.x);
        // A block that overhangs the image repeats its edge.
        let texel = |texel: u32| image.pixel(corner + UVec2::new(texel % BLOCK_SIDE, texel / BLOCK_SIDE));
        let texels = std::array::from_fn(|index| texel(index as u32));
        let mut block = [0; 16];
        bc7f::fast_pack_bc7_auto_rgba(&mut block, &texels, bc7f::flags::DEFAULT_PARTIALLY_ANALYTICAL);
        block
    };
    let blocks: Vec<[u8; 16]> = (0..block_count.element_product()).into_par_iter().map(encode_block).collect();
    blocks.into_flattened()
}
