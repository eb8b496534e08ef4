//! Brings the lights' records up to the scene's moment.

use super::support::workgroups_1d;
use crate::render::gpu_scene::Lights;
use crate::render::interface::bindings::MoveLightsBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;

pub fn record(recorder: &mut Recorder, lights: &Lights) {
    let state = ComputeState::new(Shader::MoveLights, "move_lights");
    if lights.move_count() == 0 {
        return recorder.may_need(state);
    }
    let group = recorder.context().bind(MoveLightsBindings { moves: lights.moves(), lights: lights.records() });
    recorder.compute_pass(GpuStage::Upload, state, &[&group], workgroups_1d(lights.move_count()));
}
