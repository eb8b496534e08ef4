//! Describes a bind group once, and makes from that its layout, its WGSL declarations and a struct of its resources.

use super::device::Gpu;
use std::fmt::Write;
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

/// What a binding holds. A buffer names the WGSL type of its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Uniform(&'static str),
    /// A uniform whose offset in its buffer is given with each use.
    DynamicUniform(&'static str),
    Storage(&'static str),
    WritableStorage(&'static str),
    Texture2d,
    TextureArray,
    /// Read texel by texel, so it may hold depths too.
    UnfilteredTexture,
    UintTexture,
    UintTextureArray,
    /// A depth texture with any number of samples, read texel by texel. Its module declares `DEPTH_SAMPLES` too.
    DepthBuffer,
    /// An array of layers of half floats, which the shader writes.
    WritableTextureArray,
    /// An array of layers of four integers a texel, which the shader writes.
    WritableUintTextureArray,
    /// The driver's tree of instances, for ray queries.
    AccelerationStructure,
    ShadowMap,
    Sampler,
    ShadowSampler,
}

#[derive(Debug)]
pub struct BindingSpec {
    pub name: &'static str,
    pub stages: ShaderStages,
    pub kind: BindingKind,
}

/// One bind group. Its bindings are numbered from 0 in the order given.
#[derive(Debug)]
pub struct GroupSpec {
    /// Shaders import its bindings from `package::bindings::NAME`.
    pub name: &'static str,
    /// Its `@group` number.
    pub index: u32,
    pub bindings: &'static [BindingSpec],
}

/// A struct with a resource for each binding of a group, made by [`bind_groups`].
pub trait Bindings<'a> {
    const SPEC: &'static GroupSpec;

    /// In the order of the bindings.
    fn into_resources(self) -> impl IntoIterator<Item = wgpu::BindingResource<'a>>;
}

/// Makes a [`Bindings`] struct for each group, and lists their specs in `GROUPS`.
macro_rules! bind_groups {
    ($(
        $(#[$doc:meta])*
        $group:ident: group $index:literal, module $module:literal {
            $($(#[$field_doc:meta])* $name:ident: $kind:ident $(($content:literal))?, $($stage:ident)|+;)+
        }
    )+) => {
        $(
            $(#[$doc])*
            pub struct $group<'a> {
                $($(#[$field_doc])* pub $name: wgpu::BindingResource<'a>,)+
            }

            impl<'a> $crate::gpu::bindings::Bindings<'a> for $group<'a> {
                const SPEC: &'static $crate::gpu::bindings::GroupSpec = &$crate::gpu::bindings::GroupSpec {
                    name: $module,
                    index: $index,
                    bindings: &[$($crate::gpu::bindings::BindingSpec {
                        name: stringify!($name),
                        stages: wgpu::ShaderStages::empty()$(.union(wgpu::ShaderStages::$stage))+,
                        kind: $crate::gpu::bindings::BindingKind::$kind $(($content))?,
                    }),+],
                };

                fn into_resources(self) -> impl IntoIterator<Item = wgpu::BindingResource<'a>> {
                    [$(self.$name),+]
                }
            }
        )+

        pub const GROUPS: &[&$crate::gpu::bindings::GroupSpec] =
            &[$(<$group as $crate::gpu::bindings::Bindings>::SPEC),+];
    };
}
pub(crate) use bind_groups;

impl BindingKind {
    pub fn binding_type(self, depth_samples: u32) -> BindingType {
        use TextureViewDimension::{D2, D2Array};
        const FILTERED: TextureSampleType = TextureSampleType::Float { filterable: true };
        const UNFILTERED: TextureSampleType = TextureSampleType::Float { filterable: false };
        let buffer = |ty| BindingType::Buffer {
            ty,
            has_dynamic_offset: matches!(self, Self::DynamicUniform(_)),
            min_binding_size: None,
        };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: self == Self::DepthBuffer && depth_samples > 1,
        };
        let writable_array = |format| BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format,
            view_dimension: D2Array,
        };
        match self {
            Self::Uniform(_) | Self::DynamicUniform(_) => buffer(BufferBindingType::Uniform),
            Self::Storage(_) => buffer(BufferBindingType::Storage { read_only: true }),
            Self::WritableStorage(_) => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texture2d => texture(FILTERED, D2),
            Self::TextureArray => texture(FILTERED, D2Array),
            Self::UnfilteredTexture | Self::DepthBuffer => texture(UNFILTERED, D2),
            Self::UintTexture => texture(TextureSampleType::Uint, D2),
            Self::ShadowMap => texture(TextureSampleType::Depth, D2),
            Self::UintTextureArray => texture(TextureSampleType::Uint, D2Array),
            Self::WritableTextureArray => writable_array(wgpu::TextureFormat::Rgba16Float),
            Self::WritableUintTextureArray => writable_array(wgpu::TextureFormat::Rgba32Uint),
            Self::AccelerationStructure => BindingType::AccelerationStructure { vertex_return: false },
            Self::Sampler => BindingType::Sampler(SamplerBindingType::Filtering),
            Self::ShadowSampler => BindingType::Sampler(SamplerBindingType::Comparison),
        }
    }

    fn wgsl_address_space(self) -> &'static str {
        match self {
            Self::Uniform(_) | Self::DynamicUniform(_) => "<uniform>",
            Self::Storage(_) => "<storage>",
            Self::WritableStorage(_) => "<storage, read_write>",
            _ => "",
        }
    }

    fn wgsl_type(self, depth_samples: u32) -> &'static str {
        match self {
            Self::Uniform(content)
            | Self::DynamicUniform(content)
            | Self::Storage(content)
            | Self::WritableStorage(content) => content,
            Self::DepthBuffer if depth_samples > 1 => "texture_multisampled_2d<f32>",
            Self::Texture2d | Self::UnfilteredTexture | Self::DepthBuffer => "texture_2d<f32>",
            Self::TextureArray => "texture_2d_array<f32>",
            Self::UintTexture => "texture_2d<u32>",
            Self::WritableTextureArray => "texture_storage_2d_array<rgba16float, write>",
            Self::UintTextureArray => "texture_2d_array<u32>",
            Self::WritableUintTextureArray => "texture_storage_2d_array<rgba32uint, write>",
            Self::AccelerationStructure => "acceleration_structure",
            Self::ShadowMap => "texture_depth_2d",
            Self::Sampler => "sampler",
            Self::ShadowSampler => "sampler_comparison",
        }
    }
}

impl GroupSpec {
    /// The number of its [`BindingKind::DepthBuffer`], if it has one.
    pub fn depth_buffer_binding(&self) -> Option<usize> {
        self.bindings.iter().position(|binding| binding.kind == BindingKind::DepthBuffer)
    }

    pub fn has_dynamic_offset(&self) -> bool {
        self.bindings.iter().any(|binding| matches!(binding.kind, BindingKind::DynamicUniform(_)))
    }

    pub fn create_layout(&self, gpu: &Gpu, depth_samples: u32) -> wgpu::BindGroupLayout {
        let entry = |(binding, spec): (u32, &BindingSpec)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: spec.stages,
            ty: spec.kind.binding_type(depth_samples),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(self.bindings).map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(self.name), entries: &entries };
        gpu.device().create_bind_group_layout(&descriptor)
    }

    pub fn wgsl_declarations(&self, depth_samples: u32) -> String {
        let mut wgsl = String::new();
        for (number, BindingSpec { name, kind, .. }) in self.bindings.iter().enumerate() {
            let space = kind.wgsl_address_space();
            let content = kind.wgsl_type(depth_samples);
            // Writing to a string cannot fail.
            let _ = writeln!(wgsl, "@group({}) @binding({number}) var{space} {name}: {content};", self.index);
        }
        if self.depth_buffer_binding().is_some() {
            let _ = writeln!(wgsl, "const DEPTH_SAMPLES: u32 = {depth_samples}u;");
        }
        wgsl
    }
}

/// A bind group that knows where in a pipeline's layout it goes.
#[derive(Clone, Debug)]
pub struct BindGroup {
    group: wgpu::BindGroup,
    index: u32,
    has_dynamic_offset: bool,
}

impl BindGroup {
    pub fn new(gpu: &Gpu, spec: &GroupSpec, layout: &wgpu::BindGroupLayout, entries: &[wgpu::BindGroupEntry]) -> Self {
        let descriptor = wgpu::BindGroupDescriptor { label: Some(spec.name), layout, entries };
        Self {
            group: gpu.device().create_bind_group(&descriptor),
            index: spec.index,
            has_dynamic_offset: spec.has_dynamic_offset(),
        }
    }

    pub fn set(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(self.index, &self.group, self.zero_offset());
    }

    /// For a group with a [`BindingKind::DynamicUniform`].
    pub fn set_with_offset(&self, pass: &mut wgpu::RenderPass, offset_bytes: u32) {
        pass.set_bind_group(self.index, &self.group, &[offset_bytes]);
    }

    pub fn set_for_compute(&self, pass: &mut wgpu::ComputePass) {
        pass.set_bind_group(self.index, &self.group, self.zero_offset());
    }

    fn zero_offset(&self) -> &'static [u32] {
        if self.has_dynamic_offset { &[0] } else { &[] }
    }
}
