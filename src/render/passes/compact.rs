//! Fills the instance buffer with the objects that the `cull` pass has marked, and gives each indirect draw its count.

use super::support::workgroups_1d;
use crate::render::interface::bindings::CompactBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::{CullBuffers, ViewInputs};
use glam::UVec3;

pub fn record(recorder: &mut Recorder, view: &ViewInputs, buffers: &CullBuffers) {
    let group = recorder.context().bind(CompactBindings {
        culling: buffers.uniform.binding(),
        drawn_ids: view.buffers.instances.ids(view.first_instances()),
        objects: view.gpu_scene.objects.pages()[0].records(),
        marks: buffers.marks.binding(),
        draws: buffers.draws.binding(),
        instances: view.buffers.instances.records(view.first_instances()),
        counts: buffers.counts.binding(),
    });
    let state = |entry| ComputeState::new(Shader::Compact, entry);
    let mut steps = recorder.compute_steps(GpuStage::Cull);
    steps.dispatch(state("sum_marks"), &[&group], UVec3::ONE);
    steps.dispatch(state("place_instances"), &[&group], workgroups_1d(buffers.record.instance_count as usize));
}
