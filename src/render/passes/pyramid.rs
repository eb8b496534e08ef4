//! Builds the depth pyramid from what the depth buffer holds so far.

use super::support::workgroups_2d;
use crate::render::interface::bindings::PyramidBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::{CullBuffers, ViewInputs};
use glam::UVec3;

pub fn record(recorder: &mut Recorder, view: &ViewInputs, buffers: &CullBuffers) {
    let depth = &view.targets.depth;
    let group = recorder.context().bind(PyramidBindings {
        culling: buffers.uniform.binding(),
        depth_buffer: depth.binding(),
        pyramid: buffers.pyramid.binding(),
    });
    let state =
        |entry| ComputeState { bound_depth_samples: depth.samples(), ..ComputeState::new(Shader::Pyramid, entry) };
    let mut steps = recorder.compute_steps(GpuStage::Cull);
    steps.dispatch(state("fine_levels"), &[&group], workgroups_2d(buffers.record.pyramid_levels[0].size, 1));
    steps.dispatch(state("coarse_levels"), &[&group], UVec3::ONE);
}
