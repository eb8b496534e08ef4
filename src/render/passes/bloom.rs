use super::Shared;
use crate::gpu::bindings::{self, Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::shaders::Shader;
use crate::render::{GpuStage, HDR_FORMAT, Recorder};
use glam::UVec2;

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
            program: Program::new(gpu, "bloom", Shader::Bloom.source(), &[Some(&layout)]),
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
        let mut draw = |entry, source: &Texture, target: Attachments, blend| {
            let group = self.layout.bind(&recorder.gpu, [source.binding(), bindings::sampler(&self.sampler)]);
            recorder.screen_pass(
                GpuStage::Bloom,
                target,
                (&self.program, RenderState::screen(entry, HDR_FORMAT, blend)),
                &group,
                0,
            );
        };
        for pair in levels.windows(2) {
            draw("shrink", pair[0], Attachments::replacing(&pair[1].view), None);
        }
        for pair in levels[1..].windows(2).rev() {
            draw("spread", pair[1], Attachments::over(&pair[0].view), Some(wgpu::BlendState::ALPHA_BLENDING));
        }
        Ok(levels[1].clone())
    }
}
