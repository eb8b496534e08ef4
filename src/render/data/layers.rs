use super::mips::Encoding;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::scene::{ImageId, Scene};
use glam::UVec2;

/// The images of decals and projectors, one to a layer, so that no neighbour can bleed into one as in an atlas.
#[derive(Clone, Debug)]
pub struct Layers {
    pub texture: Texture,
    /// In rising order.
    images: Vec<ImageId>,
}

impl Layers {
    /// Colour is premultiplied by alpha. Keeps `old` if it has the same images.
    pub fn new(
        gpu: &Gpu,
        scene: &Scene,
        images: impl Iterator<Item = ImageId>,
        encoding: Encoding,
        old: Option<Self>,
    ) -> Result<Self, GpuError> {
        let mut images: Vec<_> = images.collect();
        images.sort_unstable_by_key(|image| image.index());
        images.dedup();
        if let Some(old) = old.filter(|old| old.images == images) {
            return Ok(old);
        }
        let largest = images.iter().map(|image| scene.images()[image.index()].size().max_element()).max().unwrap_or(1);
        let side = largest.next_power_of_two().min(if images.len() > 64 { 512 } else { 1024 });
        let spec = TextureSpec::uploaded("array of decal and projector images", UVec2::splat(side), encoding.format());
        let texture = spec.mipmapped_array(images.len() as u32).create(gpu)?;

        for (layer, id) in (0..).zip(&images) {
            let source = &scene.images()[id.index()];
            let premultiplied = (encoding == Encoding::Srgb).then(|| encoding.premultiplied(source));
            for (level, image) in (0..).zip(encoding.levels(premultiplied.as_ref().unwrap_or(source), spec.size)) {
                texture.upload(gpu, layer, level, image.pixels());
            }
        }
        Ok(Self { texture, images })
    }

    pub fn len(&self) -> usize {
        self.images.len()
    }

    /// -1 for no image.
    pub fn layer_of(&self, image: Option<ImageId>) -> i32 {
        let layer =
            image.and_then(|image| self.images.binary_search_by_key(&image.index(), |known| known.index()).ok());
        layer.map_or(-1, |layer| layer as i32)
    }
}
