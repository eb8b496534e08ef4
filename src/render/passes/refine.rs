//! Narrows the cluster lists to small screen tiles, by the depths of the pre-pass.

use crate::render::interface::bindings::RefineBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    if !view.plan.is_refined {
        return;
    }
    let depth = view.targets.readable_depth();
    let group = recorder.context().bind(RefineBindings {
        shading: view.buffers.shading.binding(),
        cluster_words: view.buffers.cluster_words.binding(),
        lights: view.gpu_scene.lights.records(),
        decals: view.gpu_scene.decals.records(),
        probes: view.gpu_scene.probes.records(),
        depth_buffer: depth.binding(),
        pool_used: view.buffers.pool_used.binding(),
    });
    let state = ComputeState { bound_depth_samples: depth.samples(), ..ComputeState::new(Shader::Refine, "refine") };
    let tiles = view.plan.shading.refined_quarters / 2;
    recorder.encoder().clear_buffer(view.buffers.pool_used.buffer(), 0, None);
    recorder.compute_pass(GpuStage::Refine, state, &[view.camera_group, &group], tiles.extend(1));
}
