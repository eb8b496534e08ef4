use super::Shared;
use crate::gpu::bindings::{self, Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::shaders::Shader;
use crate::render::{GpuStage, HDR_FORMAT, Recorder};
use glam::UVec2;
use wgpu::TextureView;

/// Halving stops at about this height, so the glow covers the same share of a picture of any size.
const SMALLEST_HEIGHT: u32 = 12;

pub type BloomLevels = Vec<Option<Texture>>;

#[derive(Debug)]
pub struct Bloom {
    layout: Layout,
    program: Program,
    sampler: wgpu::Sampler,
}

impl Bloom {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let layout = Layout::new(gpu, "bloom", wgpu::ShaderStages::FRAGMENT, &[Slot::IMAGE, Slot::Sampler]);
        Self {
            program: Program::new(gpu, "bloom", Shader::Bloom.source(gpu), &[Some(&layout)]),
            layout,
            sampler: shared.smooth_sampler.clone(),
        }
    }

    /// Returns the blurred picture, at half its size.
    pub fn run(
        &self,
        recorder: &mut Recorder,
        slots: &mut BloomLevels,
        picture: &Texture,
    ) -> Result<Texture, GpuError> {
        slots.resize((picture.size().y / SMALLEST_HEIGHT).max(2).ilog2() as usize, None);
        let mut levels = vec![picture];
        for (halvings, slot) in (1u32..).zip(slots) {
            levels.push(
                TextureSpec::target("bloom", (picture.size() >> halvings).max(UVec2::ONE), HDR_FORMAT)
                    .keep_in(&recorder.gpu, slot)?,
            );
        }
        for pair in levels.windows(2) {
            self.halve(recorder, GpuStage::Bloom, &pair[0].view, &pair[1].view);
        }
        let spread = RenderState::screen("spread", HDR_FORMAT, Some(wgpu::BlendState::ALPHA_BLENDING));
        for pair in levels[1..].windows(2).rev() {
            self.draw(recorder, GpuStage::Bloom, spread.clone(), &pair[1].view, Attachments::over(&pair[0].view));
        }
        Ok(levels[1].clone())
    }

    /// Blurs a picture into one of half its size.
    pub fn halve(&self, recorder: &mut Recorder, stage: GpuStage, source: &TextureView, target: &TextureView) {
        self.draw(
            recorder,
            stage,
            RenderState::screen("shrink", HDR_FORMAT, None),
            source,
            Attachments::replacing(target),
        );
    }

    fn draw(
        &self,
        recorder: &mut Recorder,
        stage: GpuStage,
        state: RenderState,
        source: &TextureView,
        target: Attachments,
    ) {
        let resources = [wgpu::BindingResource::TextureView(source), bindings::sampler(&self.sampler)];
        recorder.screen_pass(stage, target, (&self.program, state), &self.layout.bind(&recorder.gpu, resources), 0);
    }
}
