use super::Shared;
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::Program;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::shaders::{Shader, feature};
use crate::render::{GpuStage, HDR_FORMAT, Recorder};
use glam::UVec2;
use wgpu::{ShaderStages, TextureUsages, TextureViewDimension};

pub const FOG_SLICES: u32 = 64;

#[derive(Debug, Default)]
pub struct FogVolume {
    cells: Option<Texture>,
    sums: Option<Texture>,
}

impl FogVolume {
    /// The light scattered in each cell, and its sums from the eye.
    pub fn textures(&mut self, gpu: &Gpu, columns: UVec2) -> Result<[Texture; 2], GpuError> {
        let spec = TextureSpec {
            layers: FOG_SLICES,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            // An array, since on OpenGL wgpu lets a shader write only the first slice of a 3D texture.
            dimension: TextureViewDimension::D2Array,
            ..TextureSpec::target("fog volume", columns, HDR_FORMAT)
        };
        Ok([spec.keep_in(gpu, &mut self.cells)?.clone(), spec.keep_in(gpu, &mut self.sums)?.clone()])
    }
}

#[derive(Debug)]
pub struct Fog {
    cells_layout: Layout,
    light_cells: Program,
    sum_layout: Layout,
    sum_cells: Program,
}

impl Fog {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let written = Slot::WritableArray(HDR_FORMAT);
        let cells_layout = Layout::new(gpu, "fog cells", ShaderStages::COMPUTE, &[written]);
        let sum_layout = Layout::new(
            gpu,
            "fog sums",
            ShaderStages::COMPUTE,
            &[Slot::Filtered(TextureViewDimension::D2Array), written],
        );
        let groups = [&shared.camera_layout, &shared.lighting_layout, &cells_layout].map(Some);
        Self {
            light_cells: Program::new(gpu, "fog", Shader::Fog.source(gpu), &groups),
            sum_cells: Program::new(gpu, "fog sums", Shader::FogSum.source(gpu), &[Some(&sum_layout)]),
            cells_layout,
            sum_layout,
        }
    }

    pub fn run(
        &self,
        recorder: &mut Recorder,
        [camera, lighting]: [&wgpu::BindGroup; 2],
        [cells, sums]: &[Texture; 2],
        features: u32,
    ) {
        let features = features & (feature::BRUTE_FORCE | feature::SHADOWS | feature::PROJECTORS);
        let columns = (cells.size() + 7) / 8;
        let output = self.cells_layout.bind(&recorder.gpu, [cells.binding()]);
        let groups = [(camera, &[0][..]), (lighting, &[]), (&output, &[])];
        recorder.compute_pass(
            GpuStage::Fog,
            &self.light_cells.compute("light_cells", Some(features)),
            &groups,
            columns.extend(FOG_SLICES),
        );
        let group = self.sum_layout.bind(&recorder.gpu, [cells.binding(), sums.binding()]);
        recorder.compute_pass(
            GpuStage::Fog,
            &self.sum_cells.compute("sum_cells", None),
            &[(&group, &[])],
            columns.extend(1),
        );
    }
}
