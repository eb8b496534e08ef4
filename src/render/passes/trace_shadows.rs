//! Traces shadow rays from the surface that the pre-pass found at each pixel, to the lights of its refined list.

use super::support::workgroups_2d;
use crate::render::interface::bindings::{HardwareRaysBindings, PixelShadowsBindings};
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::plan::traces_from_lists;
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(shadows) = &view.targets.pixel_shadows else { return };
    let context = recorder.context();
    let depth = view.targets.readable_depth();
    let lighting = view.buffers.bind_lighting(context, view.gpu_scene, view.targets, shadows.history.as_ref());
    let output = context
        .bind(PixelShadowsBindings { depth_buffer: depth.binding(), new_pixel_shadows: shadows.traced.binding() });
    let hardware =
        view.gpu_scene.rays.hardware_tree().map(|tree| context.bind(HardwareRaysBindings { hardware_tree: tree }));
    let groups: Vec<_> = [view.camera_group, &lighting, &output].into_iter().chain(&hardware).collect();

    let mut features = view.plan.features & (Features::LIGHTS | Features::REFINED | Features::DIRECTIONAL);
    features.set(Features::BRUTE_FORCE, !traces_from_lists(view.scene, view.settings()));
    features.set(Features::SHADOW_NOISE, view.plan.has_shadow_noise);
    let shader = if hardware.is_some() { Shader::TraceShadowsInHardware } else { Shader::TraceShadows };
    let state = ComputeState { bound_depth_samples: depth.samples(), ..ComputeState::new(shader, "trace_shadows") };
    recorder.compute_pass(GpuStage::Shadows, state.with_features(features), &groups, workgroups_2d(depth.size(), 1));
}
