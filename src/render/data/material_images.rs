//! The textures that materials read.

use super::material_records::layer_images;
use super::mips::Encoding;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::scene::{Image, ImageId, Material, MaterialTextures, Scene};
use glam::UVec2;
use rayon::prelude::*;
use std::collections::HashMap;

/// For each of a material's core texture slots.
const ENCODINGS: [Encoding; MaterialTextures::CORE_SLOT_COUNT] =
    [Encoding::Srgb, Encoding::Linear, Encoding::Linear, Encoding::Linear, Encoding::Srgb];

/// A scene's images never change, and are only added to, so each is uploaded once.
#[derive(Debug)]
pub struct MaterialImages {
    single: HashMap<(ImageId, Encoding), Texture>,
    /// For the extensions' slots. The one with no images fills the binding of materials that have none.
    arrays: HashMap<Vec<ImageId>, Texture>,
    white: Texture,
}

impl MaterialImages {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let white = TextureSpec::uploaded("white texture", UVec2::ONE, Encoding::Linear.format()).create(gpu)?;
        white.upload(gpu, 0, 0, &[[255u8; 4]]);
        Ok(Self { single: HashMap::new(), arrays: HashMap::new(), white })
    }

    /// Uploads what the scene's materials need and is not there yet.
    pub fn follow(&mut self, gpu: &Gpu, scene: &Scene, warnings: &mut Vec<String>) -> Result<(), GpuError> {
        let slots = scene.materials().iter().flat_map(|material| material.textures.slots().into_iter().zip(ENCODINGS));
        let uses = slots.filter_map(|(texture, encoding)| Some((texture?.image, encoding)));
        let mut uses: Vec<_> = uses.filter(|used| !self.single.contains_key(used)).collect();
        uses.sort_unstable_by_key(|&(image, encoding)| (image.index(), encoding));
        uses.dedup();

        // A few at a time, so that the copies on their way to the device stay small.
        for group in uses.chunks(8) {
            let image = |id: ImageId| &scene.images()[id.index()];
            let sized = group.iter().map(|&(id, _)| fitting_size(gpu, image(id), warnings)).collect::<Vec<_>>();
            let chains = group.par_iter().zip(sized).map(|(&(id, encoding), size)| encoding.levels(image(id), size));
            for (&(id, encoding), levels) in group.iter().zip(chains.collect::<Vec<_>>()) {
                let spec = TextureSpec::uploaded("material texture", levels[0].size(), encoding.format());
                let texture = TextureSpec { levels: levels.len() as u32, ..spec }.create(gpu)?;
                (0..).zip(levels).for_each(|(level, image)| texture.upload(gpu, 0, level, image.pixels()));
                self.single.insert((id, encoding), texture);
            }
            gpu.queue.submit([]);
            gpu.wait()?;
        }
        for material in scene.materials() {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.arrays.entry(layer_images(material)) {
                let array = upload_array(gpu, scene, material, entry.key(), warnings)?;
                entry.insert(array);
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.single.values().chain(self.arrays.values()).map(Texture::bytes).sum()
    }

    /// White for a slot with no image.
    pub fn of_core_slot(&self, material: &Material, slot: usize) -> &Texture {
        material.textures.slots()[slot].map_or(&self.white, |texture| &self.single[&(texture.image, ENCODINGS[slot])])
    }

    pub fn array_of(&self, material: &Material) -> &Texture {
        &self.arrays[&layer_images(material)]
    }
}

/// The image's size, halved until the device takes it.
fn fitting_size(gpu: &Gpu, image: &Image, warnings: &mut Vec<String>) -> UVec2 {
    let (mut size, max_side) = (image.size(), gpu.device.limits().max_texture_dimension_2d);
    while size.max_element() > max_side {
        size = (size / 2).max(UVec2::ONE);
    }
    if size != image.size() {
        let [(width, height), (new_width, new_height)] = [image.size(), size].map(<(u32, u32)>::from);
        warnings.push(format!(
            "an image of {width}x{height} pixels is too large for this device, and is scaled down to {new_width}x{new_height}"
        ));
    }
    size
}

/// Every layer is as large as the largest image.
fn upload_array(
    gpu: &Gpu,
    scene: &Scene,
    material: &Material,
    ids: &[ImageId],
    warnings: &mut Vec<String>,
) -> Result<Texture, GpuError> {
    let image = |id: &ImageId| &scene.images()[id.index()];
    let size = ids.iter().map(|id| fitting_size(gpu, image(id), warnings)).fold(UVec2::ONE, UVec2::max);
    let spec = TextureSpec::uploaded("array of material textures", size, Encoding::Linear.format());
    let array = spec.mipmapped_array(ids.len() as u32).create(gpu)?;
    let colors = [material.textures.specular_color, material.textures.sheen_color];
    for (layer, id) in (0..).zip(ids) {
        let is_color = colors.iter().flatten().any(|texture| texture.image == *id);
        let levels = if is_color { Encoding::Srgb } else { Encoding::Linear }.levels(image(id), size);
        (0..).zip(levels).for_each(|(level, image)| array.upload(gpu, layer, level, image.pixels()));
        gpu.queue.submit([]);
        gpu.wait()?;
    }
    Ok(array)
}
