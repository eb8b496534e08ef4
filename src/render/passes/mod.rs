//! The passes' pipelines, which outlive any scene, and how each is recorded.

mod accumulate;
mod backdrop;
mod bloom;
mod cubes;
mod fog;
mod geometry;
mod lines;
mod move_lights;
mod post;
mod refine;
mod shadow_tile;

pub use accumulate::Sums;
pub use backdrop::Backdrop;
pub use bloom::BloomLevels;
pub use fog::{FOG_SLICES, FogVolume};
pub use geometry::{DepthPass, ForwardPass, Geometry, primitive_state};
pub use lines::{LinePoint, LinesInput};
pub use refine::{RefineInput, RefinedLayout};

use super::data::{BOUND_TEXTURES, Materials, split_sum_table};
use super::traversal::Traversal;
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::texture::{Texture, smooth_sampler};
use crate::gpu::{Gpu, GpuError};
use wgpu::ShaderStages;
use wgpu::TextureViewDimension::{CubeArray, D2Array};

/// What several passes bind.
#[derive(Debug)]
pub struct Shared {
    /// camera.wgsl, and the materials of geometry.wgsl.
    pub camera_layout: Layout,
    /// clusters.wgsl and the files that continue its numbering.
    pub lighting_layout: Layout,
    pub material_layout: Layout,
    pub smooth_sampler: wgpu::Sampler,
    pub panorama_sampler: wgpu::Sampler,
    pub shadow_sampler: wgpu::Sampler,
    pub split_sum_table: Texture,
}

#[derive(Debug)]
pub struct Passes {
    pub shared: Shared,
    pub move_lights: move_lights::MoveLights,
    pub geometry: geometry::GeometryPrograms,
    pub shadow_tile: shadow_tile::ShadowTileReset,
    pub refine: refine::Refine,
    pub fog: fog::Fog,
    pub cubes: cubes::CubeFilter,
    pub accumulate: accumulate::Accumulate,
    pub bloom: bloom::Bloom,
    pub post: post::Post,
    pub lines: lines::Lines,
    pub traversal: Traversal,
}

impl Shared {
    pub fn bind_camera(&self, gpu: &Gpu, camera: wgpu::BindingResource, materials: &Materials) -> wgpu::BindGroup {
        self.camera_layout.bind(gpu, [camera, materials.records.binding(), materials.details.binding()])
    }
}

impl Passes {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let lighting_slots = [
            &[
                Slot::Uniform,
                Slot::Storage,
                Slot::Storage,
                Slot::Storage,
                Slot::Storage,
                Slot::Sampler,
                Slot::Filtered(D2Array),
            ][..],
            &[Slot::Storage, Slot::ShadowMap, Slot::ShadowSampler, Slot::Filtered(D2Array), Slot::IMAGE],
            &[Slot::Filtered(CubeArray); 4],
            &[Slot::Filtered(D2Array), Slot::IMAGE],
        ];
        let shading = ShaderStages::FRAGMENT | ShaderStages::COMPUTE;
        let shared = Shared {
            camera_layout: Layout::new(
                gpu,
                "camera",
                shading | ShaderStages::VERTEX,
                &[Slot::DynamicUniform, Slot::Storage, Slot::Storage],
            ),
            lighting_layout: Layout::new(gpu, "lighting", shading, &lighting_slots.concat()),
            material_layout: Layout::new(
                gpu,
                "material",
                ShaderStages::FRAGMENT,
                &[
                    [Slot::IMAGE, Slot::Sampler].repeat(BOUND_TEXTURES - 1),
                    vec![Slot::Filtered(D2Array), Slot::Sampler],
                ]
                .concat(),
            ),
            smooth_sampler: smooth_sampler(gpu, wgpu::AddressMode::ClampToEdge),
            panorama_sampler: smooth_sampler(gpu, wgpu::AddressMode::Repeat),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            split_sum_table: split_sum_table(gpu)?,
        };
        Ok(Self {
            move_lights: move_lights::MoveLights::new(gpu),
            geometry: geometry::GeometryPrograms::new(gpu, &shared),
            shadow_tile: shadow_tile::ShadowTileReset::new(gpu),
            refine: refine::Refine::new(gpu, &shared),
            fog: fog::Fog::new(gpu, &shared),
            cubes: cubes::CubeFilter::new(gpu, &shared),
            accumulate: accumulate::Accumulate::new(gpu, &shared),
            bloom: bloom::Bloom::new(gpu, &shared),
            post: post::Post::new(gpu, &shared),
            lines: lines::Lines::new(gpu, &shared),
            traversal: Traversal::new(gpu, &shared),
            shared,
        })
    }
}
