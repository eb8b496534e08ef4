use super::material_images::MaterialImages;
use super::material_records::{details_of, features_of, layer_sampler, record_of};
use crate::gpu::bindings::{self, Layout};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::shaders::feature;
use crate::scene::{Material, MaterialId, MaterialTextures, Sampler, Scene, Wrap};
use std::collections::HashMap;

/// The core slots, and the array that serves all the others.
pub const BOUND_TEXTURES: usize = MaterialTextures::CORE_SLOT_COUNT + 1;

/// Factors are in buffers that instances index, so materials that differ only in those can share a draw.
#[derive(Debug)]
pub struct Materials {
    pub records: GrowingBuffer,
    /// Large, so the materials that need none share the first.
    pub details: GrowingBuffer,
    images: MaterialImages,
    /// Each of these is for each material.
    detail_numbers: Vec<u32>,
    features: Vec<u32>,
    groups: Vec<wgpu::BindGroup>,
}

impl Materials {
    pub fn new(gpu: &Gpu, scene: &Scene, layout: &Layout, warnings: &mut Vec<String>) -> Result<Self, GpuError> {
        let mut materials = Self {
            records: GrowingBuffer::new(gpu, "materials", wgpu::BufferUsages::STORAGE),
            details: GrowingBuffer::new(gpu, "material details", wgpu::BufferUsages::STORAGE),
            images: MaterialImages::new(gpu)?,
            detail_numbers: Vec::new(),
            features: Vec::new(),
            groups: Vec::new(),
        };
        materials.follow(gpu, scene, layout, warnings).map(|()| materials)
    }

    /// Takes up the scene's present materials.
    pub fn follow(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        layout: &Layout,
        warnings: &mut Vec<String>,
    ) -> Result<(), GpuError> {
        self.features = scene.materials().iter().map(features_of).collect();
        let mut has_details: Vec<_> = self.features.iter().map(|bits| bits & !feature::CORE_TEXTURES != 0).collect();
        scene.animation.materials.iter().for_each(|id| has_details[id.index()] = true);
        let mut details = vec![details_of(&Material::default())];
        self.detail_numbers.clear();
        for (material, has_details) in scene.materials().iter().zip(has_details) {
            self.detail_numbers.push(if has_details { details.len() as u32 } else { 0 });
            details.extend(has_details.then(|| details_of(material)));
        }
        let records =
            scene.materials().iter().zip(&self.detail_numbers).map(|(material, &details)| record_of(material, details));
        self.records.write(gpu, &records.collect::<Vec<_>>())?;
        self.details.write(gpu, &details)?;
        self.images.follow(gpu, scene, warnings)?;
        self.bind_textures(gpu, scene, layout);
        Ok(())
    }

    /// Uploads the factors that clips change.
    pub fn pose(&mut self, gpu: &Gpu, scene: &Scene) {
        for id in scene.animation.materials.iter().map(|id| id.index()) {
            let (material, details) = (&scene.materials()[id], self.detail_numbers[id]);
            self.records.write_at(gpu, id, &[record_of(material, details)]);
            self.details.write_at(gpu, details as usize, &[details_of(material)]);
            self.features[id] = features_of(material);
        }
    }

    /// Call again when the `anisotropy` setting changes.
    pub fn bind_textures(&mut self, gpu: &Gpu, scene: &Scene, layout: &Layout) {
        let (mut samplers, mut groups) = (HashMap::new(), HashMap::new());
        let mut group_for = |material: &Material| {
            let bound: [_; BOUND_TEXTURES] = std::array::from_fn(|slot| {
                let (texture, sampler) = if slot < MaterialTextures::CORE_SLOT_COUNT {
                    let sampler = material.textures.slots()[slot].map(|texture| texture.sampler);
                    (self.images.of_core_slot(material, slot), sampler.unwrap_or_default())
                } else {
                    (self.images.array_of(material), layer_sampler(material))
                };
                let create = || create_sampler(gpu, sampler, scene.settings.anisotropy);
                (texture, samplers.entry(sampler).or_insert_with(create).clone())
            });
            let resources = bound.each_ref().map(|(texture, sampler)| [texture.binding(), bindings::sampler(sampler)]);
            layout.bind::<{ 2 * BOUND_TEXTURES }>(
                gpu,
                std::array::from_fn(|binding| resources[binding / 2][binding % 2].clone()),
            )
        };
        let group = |material: &Material| {
            groups.entry(material.textures.bindings()).or_insert_with(|| group_for(material)).clone()
        };
        self.groups = scene.materials().iter().map(group).collect();
    }

    pub fn bytes(&self) -> u64 {
        self.records.bytes() + self.details.bytes() + self.images.bytes()
    }

    pub fn group(&self, material: MaterialId) -> &wgpu::BindGroup {
        &self.groups[material.index()]
    }

    /// The `feature` bits that a pipeline needs for the material.
    pub fn features(&self, material: MaterialId) -> u32 {
        self.features[material.index()]
    }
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
