//! Finds the clusters around each light, decal and probe in view, and its key for the sort.

use crate::render::interface::bindings::BoundVolumesBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ListInputs;
use glam::UVec3;

pub fn record(recorder: &mut Recorder, lists: &ListInputs) {
    let group = recorder.context().bind(BoundVolumesBindings {
        cluster_boxes: lists.buffers.cluster_boxes.binding(),
        keys: lists.pairs(0),
        counts: lists.buffers.counts.binding(),
    });
    let state = ComputeState::new(Shader::BoundVolumes, "bound_volumes");
    let groups = [&lists.camera_group, &lists.volumes_group, &group];
    lists.buffers.counts.clear(recorder.encoder());
    recorder.compute_pass(GpuStage::Clusters, state, &groups, UVec3::new(lists.build.sort_block_count(), 1, 1));
}
