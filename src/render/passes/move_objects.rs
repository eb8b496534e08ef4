//! Brings the objects' records up to the scene's moment, and keeps their previous values.

use super::support::workgroups_1d;
use crate::render::gpu_scene::Objects;
use crate::render::interface::bindings::MoveObjectsBindings;
use crate::render::interface::{ComputeState, Override, Recorder, Shader};
use crate::render::stats::GpuStage;

pub fn record(recorder: &mut Recorder, objects: &Objects) {
    let state = |keeps_previous: bool| {
        ComputeState::new(Shader::MoveObjects, "move_objects")
            .with_override(Override::new("OBJECTS_PER_PAGE", objects.per_page() as u32))
            .with_override(Override::new("KEEPS_PREVIOUS", keeps_previous))
    };
    recorder.may_need(state(false));
    recorder.may_need(state(true));
    for page in objects.pages().iter().filter(|page| page.move_count() > 0) {
        let group = recorder.context().bind(MoveObjectsBindings {
            moves: page.moves(),
            objects: page.records(),
            previous_objects: page.previous_records(),
        });
        let state = state(objects.is_first_upload_of_frame());
        recorder.compute_pass(GpuStage::Upload, state, &[&group], workgroups_1d(page.move_count()));
    }
}
