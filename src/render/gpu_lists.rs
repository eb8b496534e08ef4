//! Builds a view's cluster lists on the GPU, for `clusters.builder = gpu`. shaders/lib/lists/volumes.wgsl shows the steps.

use super::gpu_scene::GpuScene;
use super::interface::Recorder;
use super::passes::{bound_volumes, list_clusters, sort_volumes, volume_tree};
use super::plan::ViewPlan;
use super::view::ViewState;
use crate::gpu::GpuError;
use crate::scene::Scene;
use crate::visibility::VolumeKind;

/// The view must have been uploaded. Nothing is recorded if the CPU has built its lists.
pub fn record(recorder: &mut Recorder, state: &ViewState, plan: &ViewPlan, gpu_scene: &GpuScene) {
    let Some(lists) = state.list_inputs(recorder.context(), plan, gpu_scene) else { return };
    bound_volumes::record(recorder, &lists);
    sort_volumes::record(recorder, &lists);
    volume_tree::record(recorder, &lists);
    list_clusters::record(recorder, &lists);
}

/// The plan has batches for a list that holds every light. This waits for the lists, and keeps the batches that they need.
///
/// Only a software adapter has batches for such lists, and it is no faster for being left to run ahead.
pub fn fit_batches(
    recorder: &mut Recorder,
    state: &mut ViewState,
    plan: ViewPlan,
    scene: &Scene,
) -> Result<ViewPlan, GpuError> {
    if plan.gpu_build.is_none() || plan.light_batches == 1 || !recorder.gpu().is_software() {
        return Ok(plan);
    }
    recorder.submit();
    let found = state.wait_for_lists(recorder.gpu())?;
    Ok(plan.with_longest_list(scene, found.longest[VolumeKind::Light as usize] as usize))
}
