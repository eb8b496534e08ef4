use super::Shared;
use crate::gpu::Gpu;
use crate::gpu::bindings::{self, Layout, Slot};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::Texture;
use crate::render::shaders::{OUTPUT_AS_STORED, OUTPUT_HEAT, OUTPUT_RADIANCE, Shader};
use crate::render::{GpuStage, Recorder, records};
use crate::scene::{Settings, ViewMode};

/// The share of each pixel's light that bloom spreads.
const BLOOM_SHARE: f32 = 0.05;

#[derive(Debug)]
pub struct Post {
    layout: Layout,
    program: Program,
    uniform: GrowingBuffer,
    sampler: wgpu::Sampler,
}

impl Post {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let layout = Layout::new(
            gpu,
            "post",
            wgpu::ShaderStages::FRAGMENT,
            &[Slot::Uniform, Slot::IMAGE, Slot::IMAGE, Slot::Sampler],
        );
        Self {
            program: Program::new(gpu, "post", Shader::Post.source(gpu), &[Some(&layout)]),
            layout,
            uniform: GrowingBuffer::new(gpu, "post settings", wgpu::BufferUsages::UNIFORM),
            sampler: shared.smooth_sampler.clone(),
        }
    }

    pub fn run(
        &self,
        recorder: &mut Recorder,
        picture: &Texture,
        bloom: Option<&Texture>,
        target: &Texture,
        settings: &Settings,
    ) {
        let format = target.texture.format();
        let output = match settings.view {
            ViewMode::Lit => OUTPUT_RADIANCE,
            view if view.is_heat_map() => OUTPUT_HEAT,
            _ => OUTPUT_AS_STORED,
        };
        let [has_bloom, is_scaled, is_srgb] =
            [bloom.is_some(), picture.size() != target.size(), format.is_srgb()].map(u32::from);
        let features = Some(is_srgb << 10 | is_scaled << 9 | has_bloom << 8 | output << 4 | settings.tonemap as u32);
        // Just under a step, so that black and white stay as they are.
        let dither_steps = if settings.dither { 0.98 } else { 0.0 };
        let record =
            records::Post { bloom_share: BLOOM_SHARE, dither_steps, heat_max: settings.heat_max as f32, padding: 0 };
        self.uniform.write_at(&recorder.gpu, 0, &[record]);
        let resources = [
            self.uniform.binding(),
            picture.binding(),
            bloom.unwrap_or(picture).binding(),
            bindings::sampler(&self.sampler),
        ];
        let (group, state) = (
            self.layout.bind(&recorder.gpu, resources),
            RenderState { features, ..RenderState::screen("present", format, None) },
        );
        recorder.screen_pass(GpuStage::Post, Attachments::replacing(&target.view), (&self.program, state), &group, 0);
    }
}
