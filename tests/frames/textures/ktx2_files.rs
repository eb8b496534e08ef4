//! Writes KTX2 files of UASTC, in which each block of 4 by 4 texels has one colour.

use froxel::glam::UVec2;

/// What the format descriptor says that the blocks hold.
#[derive(Clone, Copy)]
pub enum Channels {
    Rgb = 0,
    Rgba = 3,
    /// Red as grey, and green as alpha.
    RedAndGreen = 5,
}

const HEADER_BYTES: usize = 80;
const LEVEL_ENTRY_BYTES: usize = 24;
const DESCRIPTOR_BYTES: u32 = 44;

pub fn full_level_count(size: UVec2) -> u32 {
    size.max_element().ilog2() + 1
}

/// `color` is given the mip level and the block's place in it. The last level ends the file.
pub fn uastc(size: UVec2, level_count: u32, channels: Channels, color: impl Fn(u32, UVec2) -> [u8; 4]) -> Vec<u8> {
    let descriptor_offset = HEADER_BYTES as u32 + LEVEL_ENTRY_BYTES as u32 * level_count;
    let mut index = Vec::new();
    let mut blocks = Vec::new();
    for level in 0..level_count {
        let block_count = (size >> level).max(UVec2::ONE).map(|side| side.div_ceil(4));
        let offset = descriptor_offset + DESCRIPTOR_BYTES + blocks.len() as u32;
        let length = 16 * block_count.element_product();
        index.extend([offset, 0, length, 0, length, 0]);
        for y in 0..block_count.y {
            for x in 0..block_count.x {
                blocks.extend(solid_block(color(level, UVec2::new(x, y))));
            }
        }
    }
    // No Vulkan format, a type of one byte, the size, no depth or layers, one face, the levels, no supercompression.
    let header = [0, 1, size.x, size.y, 0, 0, 1, level_count, 0];
    let sections = [descriptor_offset, DESCRIPTOR_BYTES, 0, 0, 0, 0, 0, 0];
    // Version 2, the UASTC colour model in sRGB, blocks of 4 by 4 in 16 bytes, and one sample of 128 bits.
    let sample = (channels as u32) << 24 | 127 << 16;
    let descriptor = [DESCRIPTOR_BYTES, 0, 40 << 16 | 2, 0x02_01_a6, 0x03_03, 16, 0, sample, 0, 0, u32::MAX];
    let words = [&header[..], &sections, &index, &descriptor].concat();

    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(words.into_iter().flat_map(u32::to_le_bytes));
    file.extend(blocks);
    file
}

/// UASTC's mode 8. After the colour come the fields of an ETC1 block, which is that colour in five bits, plus 2.
fn solid_block(color: [u8; 4]) -> [u8; 16] {
    let five_bits = |channel: usize| (u32::from(color[channel].saturating_sub(2)) * 31 + 127) / 255;
    let mode = (0x17, 5);
    let rgba = (u32::from_le_bytes(color), 32);
    let is_differential = (1, 1);
    let intensity_table = (0, 3);
    let selector = (2, 2);
    let etc1_color = (five_bits(0) | five_bits(1) << 5 | five_bits(2) << 10, 15);
    let mut block = 0u128;
    for (value, bit_count) in [mode, rgba, is_differential, intensity_table, selector, etc1_color].into_iter().rev() {
        block = block << bit_count | u128::from(value);
    }
    block.to_le_bytes()
}
