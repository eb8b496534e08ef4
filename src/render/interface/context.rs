//! What a renderer keeps on the device whatever its scene: pipelines, bind groups, samplers and placeholders.

use super::bind_group_cache::{BindGroupCache, MAX_BINDINGS};
use super::formats::{DEPTH_FORMAT, HDR_FORMAT, PIXEL_SHADOWS_FORMAT};
use super::pipeline_cache::PipelineCache;
use super::shaders::ShaderFiles;
use crate::gpu::bindings::{BindGroup, Bindings, GroupSpec};
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use arrayvec::ArrayVec;
use glam::UVec2;
use wgpu::{AddressMode, BindingResource, FilterMode};

#[derive(Debug)]
pub struct Context {
    pub gpu: Gpu,
    pub pipelines: PipelineCache,
    pub bind_groups: BindGroupCache,
    linear_sampler: wgpu::Sampler,
    panorama_sampler: wgpu::Sampler,
    shadow_sampler: wgpu::Sampler,
    placeholder: Texture,
    placeholder_array: Texture,
    placeholder_depth: Texture,
    placeholder_uint_array: Texture,
}

impl Context {
    pub fn new(gpu: &Gpu, shaders: ShaderFiles) -> Result<Self, GpuError> {
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        let trilinear = wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..bilinear.clone() };
        let wrapping = wgpu::SamplerDescriptor { address_mode_u: AddressMode::Repeat, ..trilinear.clone() };
        let comparing = wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::GreaterEqual), ..bilinear };
        let placeholder = TextureSpec::uploaded("placeholder", UVec2::ONE, HDR_FORMAT);
        Ok(Self {
            gpu: gpu.with_own_upload_count(),
            pipelines: PipelineCache::new(gpu, shaders),
            bind_groups: BindGroupCache::default(),
            linear_sampler: gpu.device().create_sampler(&trilinear),
            panorama_sampler: gpu.device().create_sampler(&wrapping),
            shadow_sampler: gpu.device().create_sampler(&comparing),
            placeholder: placeholder.create(gpu)?,
            placeholder_array: placeholder.array(1).create(gpu)?,
            placeholder_depth: TextureSpec::target("placeholder", UVec2::ONE, DEPTH_FORMAT).create(gpu)?,
            placeholder_uint_array: TextureSpec { format: PIXEL_SHADOWS_FORMAT, ..placeholder }.array(1).create(gpu)?,
        })
    }

    /// Compiles from these files from now on, and returns the cache that was in use.
    pub fn replace_shaders(&mut self, files: ShaderFiles) -> PipelineCache {
        std::mem::replace(&mut self.pipelines, PipelineCache::new(&self.gpu, files))
    }

    /// The bind group for one of the structs of [`bindings`](super::bindings). It is made only if it is new.
    pub fn bind<'a, Group: Bindings<'a>>(&self, bindings: Group) -> BindGroup {
        let numbered = (0..).zip(bindings.into_resources());
        let entries: ArrayVec<_, MAX_BINDINGS> =
            numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.bind_entries(Group::SPEC, &entries)
    }

    fn bind_entries(&self, spec: &GroupSpec, entries: &[wgpu::BindGroupEntry]) -> BindGroup {
        self.bind_groups.get_or_make(spec.name, entries, || {
            let depth_samples = match spec.depth_buffer_binding().map(|binding| &entries[binding].resource) {
                Some(BindingResource::TextureView(view)) => view.texture().sample_count(),
                _ => 1,
            };
            BindGroup::new(&self.gpu, spec, &self.pipelines.group_layout(spec, depth_samples), entries)
        })
    }

    /// Trilinear, and clamped to the edge.
    pub fn linear_sampler(&self) -> BindingResource<'_> {
        BindingResource::Sampler(&self.linear_sampler)
    }

    /// Trilinear, and wrapping around from left to right.
    pub fn panorama_sampler(&self) -> BindingResource<'_> {
        BindingResource::Sampler(&self.panorama_sampler)
    }

    /// Gives the share of four texels that are no nearer to the light than the point is.
    pub fn shadow_sampler(&self) -> BindingResource<'_> {
        BindingResource::Sampler(&self.shadow_sampler)
    }

    /// One black texel, to fill a binding that will not be read.
    pub fn placeholder(&self) -> &Texture {
        &self.placeholder
    }

    /// A placeholder for the binding of a depth texture.
    pub fn placeholder_depth(&self) -> &Texture {
        &self.placeholder_depth
    }

    /// A placeholder for the binding of an array of integers.
    pub fn placeholder_uint_array(&self) -> &Texture {
        &self.placeholder_uint_array
    }

    /// A placeholder for the binding of an array.
    pub fn placeholder_array(&self) -> &Texture {
        &self.placeholder_array
    }
}
