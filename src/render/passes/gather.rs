//! Fills an instance buffer with the records of the objects that are to be drawn.

use super::support::workgroups_1d;
use crate::render::gpu_scene::{Instances, Objects};
use crate::render::interface::bindings::GatherBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;

pub fn state() -> ComputeState {
    ComputeState::new(Shader::Gather, "gather")
}

/// That is a single dispatch, unless there are millions of objects and one binding cannot hold them all.
pub fn record(recorder: &mut Recorder, objects: &Objects, instances: &Instances) {
    let state = state();
    recorder.may_need(state.clone());
    for first in (0..instances.count()).step_by(objects.per_page()) {
        let part = instances.part_from(first, objects.per_page());
        let thread_count = part.len().min(instances.count() - first);
        for page in objects.pages() {
            let group = recorder.context().bind(GatherBindings {
                drawn_ids: instances.ids(part.clone()),
                objects: page.records(),
                instances: instances.records(part.clone()),
            });
            recorder.compute_pass(GpuStage::Upload, state.clone(), &[&group], workgroups_1d(thread_count));
        }
    }
}
