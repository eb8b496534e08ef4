//! Bind groups whose bindings are numbered from 0 in the order given.

use super::Gpu;
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

#[derive(Clone, Copy)]
pub enum Slot {
    Uniform,
    /// A uniform whose offset is given with each use.
    DynamicUniform,
    Storage,
    WritableStorage,
    Filtered(TextureViewDimension),
    /// Read texel by texel, with this many samples. Takes depth and 32-bit floats.
    Unfiltered(u32),
    /// Unsigned integers, read texel by texel.
    Integers,
    WritableArray(wgpu::TextureFormat),
    ShadowMap,
    Sampler,
    ShadowSampler,
}

impl Slot {
    pub const IMAGE: Self = Self::Filtered(TextureViewDimension::D2);

    fn binding_type(self) -> BindingType {
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture = |sample_type, view_dimension, multisampled| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled,
        };
        match self {
            Self::Uniform => buffer(BufferBindingType::Uniform, false),
            Self::DynamicUniform => buffer(BufferBindingType::Uniform, true),
            Self::Storage => buffer(BufferBindingType::Storage { read_only: true }, false),
            Self::WritableStorage => buffer(BufferBindingType::Storage { read_only: false }, false),
            Self::Filtered(dimension) => texture(TextureSampleType::Float { filterable: true }, dimension, false),
            Self::Unfiltered(samples) => {
                texture(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2, samples > 1)
            }
            Self::Integers => texture(TextureSampleType::Uint, TextureViewDimension::D2, false),
            Self::WritableArray(format) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension: TextureViewDimension::D2Array,
            },
            Self::ShadowMap => texture(TextureSampleType::Depth, TextureViewDimension::D2, false),
            Self::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::ShadowSampler => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout(pub wgpu::BindGroupLayout);

impl Layout {
    pub fn new(gpu: &Gpu, label: &str, visibility: ShaderStages, slots: &[Slot]) -> Self {
        let entry = |(binding, slot): (u32, &Slot)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: slot.binding_type(),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(slots).map(entry).collect();
        Self(
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries }),
        )
    }

    pub fn bind<const N: usize>(&self, gpu: &Gpu, resources: [wgpu::BindingResource; N]) -> wgpu::BindGroup {
        let mut next = 0..;
        let entries =
            resources.map(|resource| wgpu::BindGroupEntry { binding: next.next().unwrap_or_default(), resource });
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.0, entries: &entries })
    }
}

pub fn sampler(sampler: &wgpu::Sampler) -> wgpu::BindingResource<'_> {
    wgpu::BindingResource::Sampler(sampler)
}
