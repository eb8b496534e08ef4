//! Filters the noise out of traced shadows, light by light, with what the neighbouring pixels have found.

use super::support::workgroups_2d;
use crate::render::interface::bindings::PixelShadowsBindings;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(shadows) = view.targets.pixel_shadows.as_ref().filter(|_| view.plan.has_shadow_noise) else { return };
    let context = recorder.context();
    let depth = view.targets.readable_depth();
    let lighting = view.buffers.bind_lighting(context, view.gpu_scene, view.targets, Some(&shadows.traced));
    let output = context
        .bind(PixelShadowsBindings { depth_buffer: depth.binding(), new_pixel_shadows: shadows.finished().binding() });

    let state =
        ComputeState { bound_depth_samples: depth.samples(), ..ComputeState::new(Shader::DenoiseShadows, "denoise") };
    let state = state.with_features(view.plan.features & Features::LIGHT_SHAPES);
    let groups = [view.camera_group, &lighting, &output];
    recorder.compute_pass(GpuStage::Denoise, state, &groups, workgroups_2d(depth.size(), 1));
}
