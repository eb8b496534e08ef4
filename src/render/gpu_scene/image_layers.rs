//! The images of decals and projectors.

use super::mips::Encoding;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::scene::{ImageId, Scene};
use glam::UVec2;
use std::borrow::Cow;

/// An array with one image to a layer, so that no neighbour can bleed into an image as it can in an atlas.
#[derive(Debug)]
pub struct ImageLayers {
    texture: Texture,
    /// sRGB images are colours, and are stored premultiplied by their alpha.
    encoding: Encoding,
    /// The image of each layer, in rising order.
    images: Vec<ImageId>,
}

impl ImageLayers {
    pub fn new(gpu: &Gpu, encoding: Encoding) -> Result<Self, GpuError> {
        Ok(Self { texture: create_array(gpu, encoding, 1, 0)?, encoding, images: Vec::new() })
    }

    /// Holds these images from now on, all resized to one size. If it has the very same ones, nothing is uploaded.
    pub fn upload(&mut self, gpu: &Gpu, scene: &Scene, images: impl Iterator<Item = ImageId>) -> Result<(), GpuError> {
        let mut images: Vec<_> = images.collect();
        images.sort_unstable_by_key(|image| image.index());
        images.dedup();
        if images == self.images {
            return Ok(());
        }
        let largest_side = images.iter().map(|id| scene.images()[id.index()].size().max_element()).max().unwrap_or(1);
        let max_side = if images.len() > 64 { 512 } else { 1024 };
        let texture = create_array(gpu, self.encoding, largest_side.next_power_of_two().min(max_side), images.len())?;

        for (layer, id) in (0..).zip(&images) {
            let given = scene.images()[id.index()].decoded();
            let image = match self.encoding {
                Encoding::Srgb | Encoding::SrgbCutout => Cow::Owned(self.encoding.premultiplied(&given)),
                Encoding::Linear => given,
            };
            for (level, mip) in (0..).zip(self.encoding.mip_chain(&image, texture.size())) {
                texture.upload(gpu, layer, level, mip.pixels());
            }
        }
        self.texture = texture;
        self.images = images;
        Ok(())
    }

    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    pub fn image_count(&self) -> usize {
        self.images.len()
    }

    pub fn layer_of(&self, image: Option<ImageId>) -> Option<u32> {
        let layer = self.images.binary_search_by_key(&image?.index(), |known| known.index()).ok()?;
        Some(layer as u32)
    }
}

fn create_array(gpu: &Gpu, encoding: Encoding, side: u32, layers: usize) -> Result<Texture, GpuError> {
    let spec = TextureSpec::uploaded("array of decal and projector images", UVec2::splat(side), encoding.format());
    spec.mipmapped().array(layers as u32).create(gpu)
}
