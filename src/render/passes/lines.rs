//! Draws debug lines, and the cluster grid, over the finished picture.

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::bindings::LinesBindings;
use crate::render::interface::{Attachments, Override, Recorder, RenderState, ScreenDraw, Shader, VertexStage};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use glam::Vec3;
use wgpu::PrimitiveTopology;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct LineVertex {
    /// In world space.
    pub position: Vec3,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

const VERTEX_STAGE: VertexStage = VertexStage {
    file: "lines",
    entry: "transform_line",
    buffers: &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<LineVertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
    })],
};

#[derive(Debug)]
pub struct Lines {
    vertices: GrowingBuffer,
}

impl Lines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { vertices: GrowingBuffer::new(gpu, "debug lines", wgpu::BufferUsages::VERTEX) }
    }

    /// Takes two vertices for each line, and three for each triangle.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        view: &ViewInputs,
        lines: &[LineVertex],
        triangles: &[LineVertex],
        target: &Texture,
    ) -> Result<(), GpuError> {
        let draws_grid = view.settings().draw_grid;
        if !draws_grid && lines.is_empty() {
            return Ok(());
        }
        let context = recorder.context();
        self.vertices.write(&context.gpu, &[triangles, lines].concat())?;
        let depth = view.targets.readable_depth();
        let group =
            context.bind(LinesBindings { shading: view.buffers.shading.binding(), depth_buffer: depth.binding() });
        let state = |fragment| RenderState {
            bound_depth_samples: depth.samples(),
            ..RenderState::screen(Shader::Lines, fragment, target.format())
                .with_blend(wgpu::BlendState::ALPHA_BLENDING)
                .with_override(Override::new("IS_SRGB_TARGET", target.format().is_srgb()))
        };

        let mut pass = recorder.render_pass(GpuStage::Post, Attachments::over(&target.view));
        view.camera_group.set(&mut pass);
        group.set(&mut pass);
        if draws_grid {
            ScreenDraw { state: state("draw_grid"), groups: &[], parameter: 0 }.draw(&mut pass, context);
        }
        pass.set_vertex_buffer(0, self.vertices.buffer().slice(..));
        let first_line = triangles.len() as u32;
        let end = first_line + lines.len() as u32;
        for (topology, vertices) in
            [(PrimitiveTopology::TriangleList, 0..first_line), (PrimitiveTopology::LineList, first_line..end)]
        {
            if !vertices.is_empty() {
                let primitive = wgpu::PrimitiveState { topology, ..Default::default() };
                let state = RenderState { vertex: VERTEX_STAGE, primitive, ..state("draw_line") };
                context.pipelines.set_render(&mut pass, state);
                pass.draw(vertices, 0..1);
            }
        }
        Ok(())
    }
}
