//! Post-processing: adds the bloom, tone-maps and dithers the picture, and scales it to the target.

use crate::gpu::Gpu;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::Texture;
use crate::render::interface::bindings::PostBindings;
use crate::render::interface::constants::{INPUT_COUNTS, INPUT_DISPLAY_COLOR, INPUT_RADIANCE};
use crate::render::interface::{Attachments, Override, Recorder, RenderState, ScreenDraw, Shader, records};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::Settings;
use glam::Vec3;

/// Just under one step of an 8-bit channel, so that black and white stay as they are.
const DITHER_STEPS: f32 = 0.98;

#[derive(Debug)]
pub struct Post {
    uniform: GrowingBuffer,
}

impl Post {
    pub fn new(gpu: &Gpu) -> Self {
        Self { uniform: GrowingBuffer::new(gpu, "post settings", wgpu::BufferUsages::UNIFORM) }
    }

    pub fn record(&self, recorder: &mut Recorder, view: &ViewInputs, bloom: Option<&Texture>, target: &Texture) {
        let context = recorder.context();
        let settings = view.settings();
        let hdr_color = &view.targets.hdr_color;
        let record = records::Post {
            white_gain: white_gain(settings.white_balance),
            brightness: brightness(settings),
            bloom_share: settings.bloom_strength,
            dither_steps: if settings.dither { DITHER_STEPS } else { 0.0 },
            heat_max: settings.heat_max as f32,
            padding: 0,
        };
        self.uniform.write_at(&context.gpu, 0, &[record]);
        let group = context.bind(PostBindings {
            settings: self.uniform.binding(),
            hdr_color: hdr_color.binding(),
            bloom: bloom.unwrap_or(context.placeholder()).binding(),
            linear_sampler: context.linear_sampler(),
        });

        let input = match settings.view {
            mode if mode.is_radiance() => INPUT_RADIANCE,
            mode if mode.is_heat_map() => INPUT_COUNTS,
            _ => INPUT_DISPLAY_COLOR,
        };
        let state = RenderState::screen(Shader::Post, "post", target.format())
            .with_override(Override::new("TONE_CURVE", settings.tonemap as u32))
            .with_override(Override::new("INPUT", input))
            .with_override(Override::new("HAS_BLOOM", bloom.is_some()))
            .with_override(Override::new("IS_SRGB_TARGET", target.format().is_srgb()));
        let rescaling = |is_rescaled: bool| state.clone().with_override(Override::new("IS_RESCALED", is_rescaled));
        let is_rescaled = hdr_color.size() != target.size();
        // The window changes its render scale as it goes.
        recorder.may_need(rescaling(!is_rescaled));
        let draw = ScreenDraw { state: rescaling(is_rescaled), groups: &[&group], parameter: 0 };
        recorder.screen_pass(GpuStage::Post, Attachments::replacing(&target.view), draw);
    }
}

fn brightness(settings: &Settings) -> f32 {
    let has_drawing = || Settings { draw_dim: 0.0, ..*settings } != settings.without_drawings();
    if settings.draw_dim > 0.0 && has_drawing() { 1.0 - settings.draw_dim } else { 1.0 }
}

/// Turns the colour of a glowing body at this temperature into that of one at 6,500 K, and keeps its green as it is.
fn white_gain(kelvins: f32) -> Vec3 {
    const DAYLIGHT_KELVINS: f32 = 6500.0;
    /// Planck's second radiation constant, in nanometres times kelvins.
    const C2: f32 = 1.4388e7;
    /// The dominant wavelengths of sRGB's primaries.
    const NANOMETRES: Vec3 = Vec3::new(611.0, 549.0, 464.0);
    // Planck's law, less the factor that does not depend on the temperature.
    let glow = |kelvins: f32| 1.0 / ((C2 / (NANOMETRES * kelvins)).exp() - 1.0);
    let gain = glow(DAYLIGHT_KELVINS) / glow(kelvins);
    gain / gain.y
}
