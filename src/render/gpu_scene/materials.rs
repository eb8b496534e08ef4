//! Every material's records, and the bind group of its textures.

use super::material_images::{MaterialImages, TextureMemory};
use super::material_records::{
    details_of, extension_sampler, features_of, features_of_layers, needs_details, record_of,
};
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::Texture as GpuTexture;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::bindings::MaterialBindings;
use crate::render::interface::{Context, Features};
use crate::scene::{Material, MaterialId, Sampler, Scene, Settings, Texture, Wrap};
use std::collections::HashMap;
use wgpu::{BindingResource, BufferUsages};

/// The details of the default material, which all the materials that need none share.
const SHARED_DETAILS: u32 = 0;

#[derive(Debug)]
pub struct Materials {
    records: GrowingBuffer,
    details: GrowingBuffer,
    images: MaterialImages,
    /// One for each material.
    entries: Vec<Entry>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// The `anisotropy` setting that the samplers were made for.
    anisotropy: u32,
}

#[derive(Debug)]
struct Entry {
    features: Features,
    /// All that a clip may switch on. The material always has these, so that it keeps its pipeline as time goes on.
    animated_features: Features,
    /// Its position in the buffer of details.
    details: u32,
    textures: BindGroup,
}

impl Materials {
    pub fn new(gpu: &Gpu, settings: &Settings) -> Result<Self, GpuError> {
        Ok(Self {
            records: GrowingBuffer::new(gpu, "materials", BufferUsages::STORAGE),
            details: GrowingBuffer::new(gpu, "material details", BufferUsages::STORAGE),
            images: MaterialImages::new(gpu, settings)?,
            entries: Vec::new(),
            samplers: HashMap::new(),
            anisotropy: 1,
        })
    }

    /// Whether its samplers and textures are as these settings want them.
    pub fn suits(&self, settings: &Settings) -> bool {
        self.anisotropy == settings.anisotropy && self.images.suits(settings)
    }

    /// Writes every record afresh, and uploads the images that are not there yet.
    pub fn upload(&mut self, context: &Context, scene: &Scene, warnings: &mut Vec<String>) -> Result<(), GpuError> {
        let gpu = &context.gpu;
        if self.images.suits(&scene.settings) {
            self.images.upload_missing(gpu, scene, scene.materials(), warnings)?;
        } else {
            // If the device refuses the new textures, the old ones stay.
            let mut images = MaterialImages::new(gpu, &scene.settings)?;
            images.upload_missing(gpu, scene, scene.materials(), warnings)?;
            self.images = images;
        }
        if self.anisotropy != scene.settings.anisotropy {
            self.anisotropy = scene.settings.anisotropy;
            self.samplers.clear();
        }

        // A clip may switch an extension on, so an animated material always has details of its own.
        let mut is_animated = vec![false; scene.materials().len()];
        for id in &scene.animation.materials {
            is_animated[id.index()] = true;
        }
        let mut entries = Vec::new();
        let mut records = Vec::new();
        let mut details = vec![details_of(&Material::default())];
        let mut groups = HashMap::new();
        for (material, is_animated) in scene.materials().iter().zip(is_animated) {
            let mut position = SHARED_DETAILS;
            if is_animated || needs_details(material) {
                position = details.len() as u32;
                details.push(details_of(material));
            }
            records.push(record_of(material, position, self.images.has_metallic_in_red(material)));
            let textures = groups
                .entry((material.textures.bindings(), material.is_masked()))
                .or_insert_with(|| self.bind(context, material));
            entries.push(Entry {
                features: features_of(material),
                animated_features: Features::empty(),
                details: position,
                textures: textures.clone(),
            });
        }
        for (id, layers) in scene.animation.possible_layers() {
            entries[id.index()].animated_features = features_of_layers(layers);
        }
        self.records.write(gpu, &records)?;
        self.details.write(gpu, &details)?;
        self.entries = entries;
        Ok(())
    }

    /// Uploads one material that was `old` until now.
    pub fn upload_edited(
        &mut self,
        context: &Context,
        scene: &Scene,
        id: MaterialId,
        old: &Material,
        warnings: &mut Vec<String>,
    ) -> Result<(), GpuError> {
        let material = &scene.materials()[id.index()];
        if needs_details(material) && self.entries[id.index()].details == SHARED_DETAILS {
            // Its first details have to be fitted in among the others'.
            return self.upload(context, scene, warnings);
        }
        if material.textures.bindings() != old.textures.bindings() || material.is_masked() != old.is_masked() {
            self.images.upload_missing(&context.gpu, scene, std::slice::from_ref(material), warnings)?;
            self.entries[id.index()].textures = self.bind(context, material);
        }
        self.rewrite(&context.gpu, scene, id);
        Ok(())
    }

    /// Uploads the factors that clips change.
    pub fn upload_pose(&mut self, gpu: &Gpu, scene: &Scene) {
        for &id in &scene.animation.materials {
            self.rewrite(gpu, scene, id);
        }
    }

    pub fn records(&self) -> BindingResource<'_> {
        self.records.binding()
    }

    pub fn details(&self) -> BindingResource<'_> {
        self.details.binding()
    }

    pub fn textures(&self, material: MaterialId) -> &BindGroup {
        &self.entries[material.index()].textures
    }

    /// White if the material has none.
    pub fn base_color_texture(&self, material: &Material) -> &GpuTexture {
        self.images.of(material).base_color
    }

    /// What a pipeline needs for the material.
    pub fn features(&self, material: MaterialId) -> Features {
        let entry = &self.entries[material.index()];
        entry.features | entry.animated_features
    }

    /// What a pipeline needs in order to serve every material.
    pub fn all_features(&self) -> Features {
        self.entries.iter().map(|entry| entry.features | entry.animated_features).collect()
    }

    pub fn texture_memory(&self) -> Vec<TextureMemory> {
        self.images.memory()
    }

    pub fn bytes(&self) -> u64 {
        self.records.bytes() + self.details.bytes() + self.images.bytes()
    }

    fn rewrite(&mut self, gpu: &Gpu, scene: &Scene, id: MaterialId) {
        let material = &scene.materials()[id.index()];
        let entry = &mut self.entries[id.index()];
        entry.features = features_of(material);
        let record = record_of(material, entry.details, self.images.has_metallic_in_red(material));
        self.records.write_at(gpu, id.index(), &[record]);
        if entry.details != SHARED_DETAILS {
            self.details.write_at(gpu, entry.details as usize, &[details_of(material)]);
        }
    }

    /// The terrain's heights take the place of a material's occlusion, and its slopes that of the normal map.
    pub fn bind_terrain(&self, context: &Context, heights: &GpuTexture, slopes: &GpuTexture) -> BindGroup {
        let sampler =
            create_sampler(&context.gpu, Sampler { wrap: [Wrap::Clamp; 2], ..Sampler::default() }, self.anisotropy);
        let sampler = || BindingResource::Sampler(&sampler);
        let placeholders = self.images.of(&Material::default());
        context.bind(MaterialBindings {
            base_color_texture: placeholders.base_color.binding(),
            base_color_sampler: sampler(),
            metallic_roughness_texture: placeholders.metallic_roughness.binding(),
            metallic_roughness_sampler: sampler(),
            normal_texture: slopes.binding(),
            normal_sampler: sampler(),
            occlusion_texture: heights.binding(),
            occlusion_sampler: sampler(),
            emissive_texture: placeholders.emissive.binding(),
            emissive_sampler: sampler(),
            extension_textures: placeholders.extensions.binding(),
            extension_sampler: sampler(),
        })
    }

    fn bind(&mut self, context: &Context, material: &Material) -> BindGroup {
        let textures = &material.textures;
        let mut sampler = |sampler: Sampler| {
            let create = || create_sampler(&context.gpu, sampler, self.anisotropy);
            self.samplers.entry(sampler).or_insert_with(create).clone()
        };
        let sampler_of = |texture: Option<Texture>| texture.map(|texture| texture.sampler).unwrap_or_default();
        let images = self.images.of(material);
        context.bind(MaterialBindings {
            base_color_texture: images.base_color.binding(),
            base_color_sampler: BindingResource::Sampler(&sampler(sampler_of(textures.base_color))),
            metallic_roughness_texture: images.metallic_roughness.binding(),
            metallic_roughness_sampler: BindingResource::Sampler(&sampler(sampler_of(textures.metallic_roughness))),
            normal_texture: images.normal.binding(),
            normal_sampler: BindingResource::Sampler(&sampler(sampler_of(textures.normal))),
            occlusion_texture: images.occlusion.binding(),
            occlusion_sampler: BindingResource::Sampler(&sampler(sampler_of(textures.occlusion))),
            emissive_texture: images.emissive.binding(),
            emissive_sampler: BindingResource::Sampler(&sampler(sampler_of(textures.emissive))),
            extension_textures: images.extensions.binding(),
            extension_sampler: BindingResource::Sampler(&sampler(extension_sampler(material))),
        })
    }
}

fn create_sampler(gpu: &Gpu, sampler: Sampler, anisotropy: u32) -> wgpu::Sampler {
    let filter = |is_nearest| if is_nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let blends_mips = !(sampler.nearest_mip || sampler.no_mips);
    let is_trilinear = sampler == Sampler { wrap: sampler.wrap, ..Sampler::default() };
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter(sampler.nearest_when_magnified),
        min_filter: filter(sampler.nearest_when_minified),
        mipmap_filter: if blends_mips { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        // Not zero, or the minifying filter would never be chosen.
        lod_max_clamp: if sampler.no_mips { 0.25 } else { 32.0 },
        // WebGPU allows anisotropic filtering only with trilinear filtering.
        anisotropy_clamp: if is_trilinear { anisotropy as u16 } else { 1 },
        ..Default::default()
    })
}
