use super::Shared;
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, GpuError};
use crate::render::debug::Pen;
use crate::render::shaders::Shader;
use crate::render::{GpuStage, Recorder};
use glam::Vec3;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct LinePoint {
    pub position: Vec3,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

const POINTS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<LinePoint>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
})];

pub struct LinesInput<'a> {
    pub camera: &'a wgpu::BindGroup,
    pub shading: &'a GrowingBuffer,
    pub lists: &'a GrowingBuffer,
    pub depth: &'a Texture,
}

/// Draws debug lines, and the cluster grid, over the finished picture.
#[derive(Debug)]
pub struct Lines {
    /// For a depth buffer of one sample, and of four.
    variants: [(Layout, Program); 2],
    points: GrowingBuffer,
}

impl Lines {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let variants = [1, 4].map(|samples| {
            let layout = Layout::new(
                gpu,
                "lines",
                wgpu::ShaderStages::FRAGMENT,
                &[Slot::Uniform, Slot::Storage, Slot::Unfiltered(samples)],
            );
            let program = Program::new(
                gpu,
                "lines",
                Shader::Lines.source_for_samples(gpu, samples),
                &[Some(&shared.camera_layout), Some(&layout)],
            );
            (layout, program)
        });
        Self { variants, points: GrowingBuffer::new(gpu, "debug lines", wgpu::BufferUsages::VERTEX) }
    }

    pub fn run(
        &mut self,
        recorder: &mut Recorder,
        input: LinesInput,
        pen: &Pen,
        draw_grid: bool,
        target: &Texture,
    ) -> Result<(), GpuError> {
        self.points.write(&recorder.gpu, &[&pen.triangles[..], &pen.lines].concat())?;
        let (layout, program) = &self.variants[usize::from(input.depth.texture.sample_count() > 1)];
        let group = layout.bind(&recorder.gpu, [input.shading.binding(), input.lists.binding(), input.depth.binding()]);
        let format = target.texture.format();
        let grid = RenderState {
            features: Some(0),
            ..RenderState::screen("draw_grid", format, Some(wgpu::BlendState::ALPHA_BLENDING))
        };
        let triangles =
            RenderState { vertex: "place_line", buffers: POINTS, fragment: Some("draw_line"), ..grid.clone() };
        let primitive = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() };
        let lines = RenderState { primitive, ..triangles.clone() };
        let (first_line, end) = (pen.triangles.len() as u32, (pen.triangles.len() + pen.lines.len()) as u32);

        let mut pass = recorder.render_pass(GpuStage::Post, Attachments::over(&target.view));
        pass.set_bind_group(0, input.camera, &[0]);
        pass.set_bind_group(1, &group, &[]);
        pass.set_vertex_buffer(0, self.points.buffer().slice(..));
        let is_srgb = u32::from(format.is_srgb());
        for (state, vertices) in
            [(grid, 0..3 * u32::from(draw_grid)), (triangles, 0..first_line), (lines, first_line..end)]
        {
            if !vertices.is_empty() {
                pass.set_pipeline(&program.render(state));
                pass.draw(vertices, is_srgb..is_srgb + 1);
            }
        }
        Ok(())
    }
}
