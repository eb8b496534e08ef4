//! Chooses the compressed format that a KTX2 image takes on a device.
//!
//! Each of these formats stores a block of 4 by 4 texels in 16 bytes, or 8, where plain RGBA takes 64. The GPU decodes
//! a block as it samples it, so the texture is smaller in memory and also quicker to read.

use super::mips::Encoding;
use crate::import::BasisFile;
use basisu::TargetFormat;
use glam::UVec2;
use wgpu::{AstcBlock, AstcChannel, TextureFormat};

pub const BLOCK_SIDE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    Bc7,
    /// Red and green only.
    Bc5,
    Astc,
    /// With no alpha, in 8 bytes.
    Etc2Rgb,
    Etc2Rgba,
    /// Red and green only. It belongs to the ETC2 family.
    EacRg,
}

/// A KTX2 image, and what its bytes stand for.
pub struct BasisLayer<'a> {
    pub file: BasisFile<'a>,
    pub encoding: Encoding,
}

impl BasisLayer<'_> {
    /// Down to one texel.
    pub fn full_level_count(&self) -> u32 {
        self.file.level_size(0).max_element().ilog2() + 1
    }

    /// How many mip levels come from the file. A mask takes only the first, since other tools let the colour of its
    /// holes into the rest.
    pub fn given_level_count(&self) -> u32 {
        let has_holes = self.encoding == Encoding::SrgbCutout && self.file.has_alpha();
        if has_holes { 1 } else { self.file.level_count().min(self.full_level_count()) }
    }
}

impl BlockFormat {
    /// BC comes first, because desktop drivers that offer the other two often just decompress them.
    const BEST_FIRST: [Self; 6] = [Self::Bc7, Self::Bc5, Self::Astc, Self::Etc2Rgb, Self::Etc2Rgba, Self::EacRg];

    /// The best format that the device has and that suits every layer, for a texture of this size.
    pub fn choose(features: wgpu::Features, size: UVec2, layers: &[BasisLayer]) -> Option<Self> {
        // WebGPU wants the first level to be whole blocks.
        if size % BLOCK_SIDE != UVec2::ZERO {
            return None;
        }
        Self::BEST_FIRST.into_iter().find(|format| {
            features.contains(format.linear_format().required_features())
                && layers.iter().all(|layer| format.suits(layer))
        })
    }

    fn suits(self, layer: &BasisLayer) -> bool {
        // The missing levels have to be encoded, and BC7's is the only encoder at hand.
        if layer.given_level_count() < layer.full_level_count() && self != Self::Bc7 {
            return false;
        }
        let is_color = layer.encoding != Encoding::Linear;
        let is_red_and_green = layer.file.has_green_in_alpha();
        // ETC2 gives eight texels one hue. ETC1S has lost as much already, but it would ruin a UASTC normal map.
        let survives_etc2 = is_color || layer.file.is_etc1s();
        match self {
            Self::Bc7 | Self::Astc => !is_red_and_green,
            Self::Bc5 | Self::EacRg => is_red_and_green && !is_color,
            Self::Etc2Rgb => !is_red_and_green && survives_etc2 && !layer.file.has_alpha(),
            Self::Etc2Rgba => !is_red_and_green && survives_etc2,
        }
    }

    /// As the GPU reads it with no sRGB decoding.
    pub fn linear_format(self) -> TextureFormat {
        match self {
            Self::Bc7 => TextureFormat::Bc7RgbaUnorm,
            Self::Bc5 => TextureFormat::Bc5RgUnorm,
            Self::Astc => TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm },
            Self::Etc2Rgb => TextureFormat::Etc2Rgb8Unorm,
            Self::Etc2Rgba => TextureFormat::Etc2Rgba8Unorm,
            Self::EacRg => TextureFormat::EacRg11Unorm,
        }
    }

    pub fn transcoder_target(self) -> TargetFormat {
        match self {
            Self::Bc7 => TargetFormat::Bc7Rgba,
            Self::Bc5 => TargetFormat::Bc5Rg,
            Self::Astc => TargetFormat::Astc4x4Rgba,
            // Every ETC1 block is also an ETC2 block.
            Self::Etc2Rgb => TargetFormat::Etc1Rgb,
            Self::Etc2Rgba => TargetFormat::Etc2Rgba,
            Self::EacRg => TargetFormat::EacRg11,
        }
    }
}
