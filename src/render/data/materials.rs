use super::mips::Encoding;
use crate::gpu::bindings::{self, Layout};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::records;
use crate::scene::{self, AlphaMode, Image, ImageId, MaterialId, Sampler, Scene, Wrap};
use glam::UVec2;
use rayon::prelude::*;
use std::collections::HashMap;

/// For each of a material's texture slots.
const ENCODINGS: [Encoding; 5] = [Encoding::Srgb, Encoding::Linear, Encoding::Linear, Encoding::Linear, Encoding::Srgb];

/// Factors are in one buffer that instances index, so materials that differ only in those can share a draw.
#[derive(Debug)]
pub struct Materials {
    pub records: GrowingBuffer,
    textures: HashMap<(ImageId, Encoding), Texture>,
    white: Texture,
    /// For each material.
    groups: Vec<wgpu::BindGroup>,
}

impl Materials {
    pub fn new(gpu: &Gpu, scene: &Scene, layout: &Layout, warnings: &mut Vec<String>) -> Result<Self, GpuError> {
        let records: Vec<_> = scene.materials().iter().map(record_of).collect();
        let records = GrowingBuffer::holding(gpu, "materials", wgpu::BufferUsages::STORAGE, &records)?;
        let white = TextureSpec::uploaded("white texture", UVec2::ONE, Encoding::Linear.format()).create(gpu)?;
        white.upload(gpu, 0, 0, &[[255u8; 4]]);
        let mut materials = Self { records, textures: upload_images(gpu, scene, warnings)?, white, groups: Vec::new() };
        materials.bind_textures(gpu, scene, layout);
        Ok(materials)
    }

    pub fn follow(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        layout: &Layout,
        warnings: &mut Vec<String>,
    ) -> Result<(), GpuError> {
        Self::new(gpu, scene, layout, warnings).map(|new| *self = new)
    }

    pub fn pose(&self, gpu: &Gpu, scene: &Scene) {
        for id in &scene.animation.materials {
            self.records.write_at(gpu, id.index(), &[record_of(&scene.materials()[id.index()])]);
        }
    }

    /// Call again when the `anisotropy` setting changes.
    pub fn bind_textures(&mut self, gpu: &Gpu, scene: &Scene, layout: &Layout) {
        let (mut samplers, mut groups) = (HashMap::new(), HashMap::new());
        let mut group_for = |textures: &scene::MaterialTextures| {
            let slots = textures.slots();
            let filters = slots.map(|slot| slot.map(|texture| texture.sampler).unwrap_or_default()).map(|sampler| {
                samplers
                    .entry(sampler)
                    .or_insert_with(|| create_sampler(gpu, sampler, scene.settings.anisotropy))
                    .clone()
            });
            let image = |slot: usize| {
                slots[slot].map_or(&self.white, |texture| &self.textures[&(texture.image, ENCODINGS[slot])])
            };
            let resource = |binding: usize| {
                if binding.is_multiple_of(2) {
                    image(binding / 2).binding()
                } else {
                    bindings::sampler(&filters[binding / 2])
                }
            };
            layout.bind::<10>(gpu, std::array::from_fn(resource))
        };
        self.groups = scene
            .materials()
            .iter()
            .map(|m| groups.entry(m.textures.bindings()).or_insert_with(|| group_for(&m.textures)).clone())
            .collect();
    }

    pub fn group(&self, material: MaterialId) -> &wgpu::BindGroup {
        &self.groups[material.index()]
    }

    /// The `feature` bits of the material's textures that `wanted` accepts.
    pub fn texture_bits(material: &scene::Material, wanted: impl Fn(scene::Texture) -> bool) -> u32 {
        (0..)
            .zip(material.textures.slots().into_iter().take(5))
            .map(|(slot, texture)| u32::from(texture.is_some_and(&wanted)) << slot)
            .sum()
    }
}

fn record_of(material: &scene::Material) -> records::Material {
    let &scene::Material { emissive, metallic, roughness, occlusion_strength, .. } = material;
    records::Material {
        base_color: material.base_color.into(),
        emissive,
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff.max(0.0),
            AlphaMode::Blend => -1.0,
        },
        metallic,
        roughness,
        // A pipeline that is not specialised reads the white texture, which this flattens.
        normal_scale: if material.textures.normal.is_some() { material.normal_scale } else { 0.0 },
        occlusion_strength,
        second_uv_textures: Materials::texture_bits(material, |texture| texture.second_uv),
        ..Default::default()
    }
}

fn upload_images(
    gpu: &Gpu,
    scene: &Scene,
    warnings: &mut Vec<String>,
) -> Result<HashMap<(ImageId, Encoding), Texture>, GpuError> {
    let slots = scene.materials().iter().flat_map(|material| material.textures.slots().into_iter().zip(ENCODINGS));
    let mut uses: Vec<_> = slots.filter_map(|(texture, encoding)| Some((texture?.image, encoding))).collect();
    uses.sort_unstable_by_key(|&(image, encoding)| (image.index(), encoding));
    uses.dedup();

    let max_side = gpu.device.limits().max_texture_dimension_2d;
    let mut textures = HashMap::new();
    // A few at a time, so that the copies on their way to the device stay small.
    for group in uses.chunks(8) {
        let image = |id: ImageId| &scene.images()[id.index()];
        let smaller: Vec<_> = group.par_iter().map(|&(id, encoding)| encoding.smaller_levels(image(id))).collect();
        for (&(id, encoding), smaller) in group.iter().zip(&smaller) {
            let levels: Vec<&Image> =
                [image(id)].into_iter().chain(smaller).filter(|level| level.size().max_element() <= max_side).collect();
            if levels.len() <= smaller.len() {
                warnings.push(format!(
                    "an image of {} pixels is too large for this device, and is scaled down",
                    image(id).size()
                ));
            }
            let spec = TextureSpec::uploaded("material texture", levels[0].size(), encoding.format());
            let texture = TextureSpec { levels: levels.len() as u32, ..spec }.create(gpu)?;
            (0..).zip(levels).for_each(|(level, image)| texture.upload(gpu, 0, level, image.pixels()));
            textures.insert((id, encoding), texture);
        }
        gpu.queue.submit([]);
        gpu.wait()?;
    }
    Ok(textures)
}

fn create_sampler(gpu: &Gpu, sampler: Sampler, anisotropy: u32) -> wgpu::Sampler {
    let filter = |nearest| if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let is_trilinear = sampler == Sampler { wrap: sampler.wrap, ..Sampler::default() };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter(sampler.nearest_when_magnified),
        min_filter: filter(sampler.nearest_when_minified),
        mipmap_filter: if sampler.nearest_mip || sampler.no_mips {
            wgpu::MipmapFilterMode::Nearest
        } else {
            wgpu::MipmapFilterMode::Linear
        },
        // Not zero, or the minifying filter would never be chosen.
        lod_max_clamp: if sampler.no_mips { 0.25 } else { 32.0 },
        anisotropy_clamp: if is_trilinear { anisotropy as u16 } else { 1 },
        ..Default::default()
    })
}
