//! Temporal anti-aliasing: blends the picture into those of the frames before, and replaces it by the result.

use super::motion::Motion;
use super::support::workgroups_2d;
use crate::gpu::GpuError;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::render::interface::bindings::TaaBindings;
use crate::render::interface::constants::{HISTORY_HAS_MOVED, HISTORY_IS_EMPTY, HISTORY_IS_STILL};
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{ComputeState, Recorder, Shader, records};
use crate::render::plan::FrameHistory;
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use wgpu::TextureUsages;

/// When a picture comes to rest, what was gathered in motion counts as this many frames more.
const FRAMES_KEPT_AT_REST: u32 = 3;

/// It holds nothing while `taa` is off.
#[derive(Debug, Default)]
pub struct Taa {
    motion: Motion,
    /// The two take turns.
    histories: [CachedTexture; 2],
    uniform: Option<GrowingBuffer>,
    last: Option<LastFrame>,
}

#[derive(Debug)]
struct LastFrame {
    history: Texture,
    exposure: f32,
}

impl Taa {
    pub fn record(&mut self, recorder: &mut Recorder, view: &ViewInputs) -> Result<(), GpuError> {
        let request = &view.plan.request;
        if !request.has_taa() {
            *self = Self::default();
            return Ok(());
        }
        let context = recorder.context();
        let last = self.last.take().filter(|_| request.history.frames_since_cut > 0);
        let motion = self.motion.record(recorder, view)?;
        let spec = TextureSpec {
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            ..TextureSpec::target("history of frames", request.size, HDR_FORMAT).array(2)
        };
        self.histories.swap(0, 1);
        let new_history = self.histories[0].get(&context.gpu, spec)?;

        let uniform =
            self.uniform.get_or_insert_with(|| GrowingBuffer::new(&context.gpu, "TAA", wgpu::BufferUsages::UNIFORM));
        uniform.write_at(&context.gpu, 0, &[settings_record(view, last.as_ref())]);
        let depth = view.targets.readable_depth();
        let picture = &view.targets.hdr_color;
        let group = context.bind(TaaBindings {
            settings: uniform.binding(),
            hdr_color: picture.binding(),
            depth_buffer: depth.binding(),
            motion: motion.as_ref().unwrap_or(context.placeholder()).binding(),
            history: last.as_ref().map_or(context.placeholder_array(), |last| &last.history).binding(),
            new_history: new_history.binding(),
        });
        let state =
            ComputeState { bound_depth_samples: depth.samples(), ..ComputeState::new(Shader::Taa, "blend_frames") };
        recorder.compute_pass(GpuStage::Taa, state, &[view.camera_group, &group], workgroups_2d(request.size, 1));
        let first_layer = new_history.texture.as_image_copy();
        recorder.encoder().copy_texture_to_texture(
            first_layer,
            picture.texture.as_image_copy(),
            picture.texture.size(),
        );

        self.last = Some(LastFrame { history: new_history, exposure: request.exposure() });
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.motion.bytes() + self.histories.iter().map(CachedTexture::bytes).sum::<u64>()
    }
}

fn settings_record(view: &ViewInputs, last: Option<&LastFrame>) -> records::Taa {
    let request = &view.plan.request;
    let Some((last, previous_view)) = last.zip(request.history.previous_view) else {
        return records::Taa { history: HISTORY_IS_EMPTY, ..Default::default() };
    };
    records::Taa {
        history: if request.history.frames_at_rest() > 0 { HISTORY_IS_STILL } else { HISTORY_HAS_MOVED },
        share_at_rest: share_at_rest(request.history, view.plan.frames_to_gather),
        exposure_gain: request.exposure() / last.exposure,
        eye_step_metres: request.view.eye.distance(previous_view.eye),
    }
}

/// One over the number of frames makes a plain mean. A picture that has had all its frames takes no more.
fn share_at_rest(history: FrameHistory, frames_to_gather: u32) -> f32 {
    if history.frames_at_rest() >= frames_to_gather {
        return 0.0;
    }
    let frames_before = history.frames_since_cut.min(history.frames_at_rest() + FRAMES_KEPT_AT_REST);
    1.0 / (frames_before + 1) as f32
}
