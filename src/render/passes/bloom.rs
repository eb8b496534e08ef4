//! Blurs the picture widely, for the glow around what is bright.

use crate::gpu::GpuError;
use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::render::interface::bindings::ImageBindings;
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{Attachments, Recorder, RenderState, ScreenDraw, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use arrayvec::ArrayVec;
use glam::UVec2;

/// Halving stops at about this height, so the glow covers the same share of a picture of any size.
const SMALLEST_HEIGHT: u32 = 12;
/// No height can be halved so often.
const MAX_LEVELS: usize = u32::BITS as usize;

#[derive(Debug, Default)]
pub struct Bloom {
    /// The first is half the size of the picture, and each later one half that of the one before.
    levels: Vec<CachedTexture>,
}

impl Bloom {
    /// Returns the blurred picture, at half its size, if the view has bloom.
    pub fn record(&mut self, recorder: &mut Recorder, view: &ViewInputs) -> Result<Option<Texture>, GpuError> {
        if !view.settings().bloom || !view.settings().view.is_radiance() {
            return Ok(None);
        }
        let picture = &view.targets.hdr_color;
        let level_count = (picture.size().y / SMALLEST_HEIGHT).max(2).ilog2();
        self.levels.resize(level_count as usize, CachedTexture::default());
        let mut chain = ArrayVec::<Texture, MAX_LEVELS>::from_iter([picture.clone()]);
        for (halvings, level) in (1u32..).zip(&mut self.levels) {
            let size = (picture.size() >> halvings).max(UVec2::ONE);
            chain.push(level.get(recorder.gpu(), TextureSpec::target("bloom", size, HDR_FORMAT))?);
        }

        let downsample = RenderState::screen(Shader::Bloom, "downsample", HDR_FORMAT);
        for [larger, smaller] in chain.array_windows() {
            draw(recorder, downsample.clone(), larger, Attachments::replacing(&smaller.view));
        }
        let upsample =
            RenderState::screen(Shader::Bloom, "upsample", HDR_FORMAT).with_blend(wgpu::BlendState::ALPHA_BLENDING);
        for [larger, smaller] in chain[1..].array_windows().rev() {
            draw(recorder, upsample.clone(), smaller, Attachments::over(&larger.view));
        }
        Ok(Some(chain.swap_remove(1)))
    }

    pub fn bytes(&self) -> u64 {
        self.levels.iter().map(CachedTexture::bytes).sum()
    }
}

fn draw(recorder: &mut Recorder, state: RenderState, source: &Texture, target: Attachments) {
    let context = recorder.context();
    let group = context.bind(ImageBindings { image: source.binding(), image_sampler: context.linear_sampler() });
    recorder.screen_pass(GpuStage::Bloom, target, ScreenDraw { state, groups: &[&group], parameter: 0 });
}
