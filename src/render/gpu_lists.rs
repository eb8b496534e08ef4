//! Builds a view's cluster lists on the GPU, for `clusters.builder = gpu`. shaders/lib/lists/volumes.wgsl shows the steps.
//!
//! The CPU has to give the lists their room before it knows their length. A cluster that finds none lists everything in
//! view, which is right but slow. So a frame waits for its lists where that could be slow enough to look like a hang.

use super::error::RenderError;
use super::gpu_scene::GpuScene;
use super::interface::Recorder;
use super::passes::{bound_volumes, list_clusters, sort_volumes, volume_tree};
use super::plan::{MAX_BRUTE_FORCE_PAIRS, ViewPlan, ViewRequest};
use super::stats::{CpuClock, CpuStage};
use super::view::ViewState;
use crate::gpu::GpuError;
use crate::visibility::{LiveScene, VolumeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    IfNeeded,
    Always,
}

/// Plans and uploads a view. If the GPU is to build its lists, it records the passes for that.
pub fn prepare_view(
    recorder: &mut Recorder,
    live: &mut LiveScene,
    gpu_scene: &GpuScene,
    state: &mut ViewState,
    request: &ViewRequest,
    waiting: Waiting,
    clock: &mut CpuClock,
) -> Result<ViewPlan, RenderError> {
    let gpu = recorder.gpu();
    let mut too_little_room = None;
    loop {
        let plan = state.plan(gpu, live, gpu_scene, request, clock)?;
        state.upload(gpu, &plan, live, gpu_scene)?;
        clock.lap(CpuStage::Upload);
        let Some(build) = plan.gpu_build else { return Ok(plan) };
        record(recorder, state, &plan, gpu_scene);
        clock.lap(CpuStage::Clusters);

        // A plan has batches for a list of every light, and a software adapter is no faster for being left to run ahead.
        let has_batches_to_spare = plan.light_batches > 1 && gpu.is_software();
        let worst_pairs = u64::from(build.volume_count) * u64::from(request.size.x) * u64::from(request.size.y);
        let may_stall = worst_pairs > MAX_BRUTE_FORCE_PAIRS && !state.planner().is_list_room_known();
        if waiting == Waiting::IfNeeded && !has_batches_to_spare && !may_stall && too_little_room.is_none() {
            return Ok(plan);
        }
        recorder.submit();
        let found = state.wait_for_lists(gpu)?;
        // The wait was the GPU's time.
        clock.resume();

        let [wanted, room] = [found.wanted_words(), build.room_words()];
        if wanted <= room {
            return Ok(plan.with_longest_list(live.scene(), found.longest[VolumeKind::Light as usize] as usize));
        }
        if too_little_room.replace(room).is_some_and(|last_room| room <= last_room) {
            let what = "the cluster lists, in entries,".into();
            return Err(GpuError::TooLarge { what, needed: wanted as u64, limit: room as u64 }.into());
        }
    }
}

/// The view must have been uploaded. Nothing is recorded if the CPU has built its lists.
pub fn record(recorder: &mut Recorder, state: &ViewState, plan: &ViewPlan, gpu_scene: &GpuScene) {
    let Some(lists) = state.list_inputs(recorder.context(), plan, gpu_scene) else { return };
    bound_volumes::record(recorder, &lists);
    sort_volumes::record(recorder, &lists);
    volume_tree::record(recorder, &lists);
    list_clusters::record(recorder, &lists);
}
