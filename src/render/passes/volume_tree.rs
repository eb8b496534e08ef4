//! Builds a linear BVH over the sorted volumes, a level at a time.

use crate::render::interface::bindings::VolumeTreeBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ListInputs;
use glam::UVec3;

pub fn record(recorder: &mut Recorder, lists: &ListInputs) {
    let group = recorder.context().bind(VolumeTreeBindings {
        sorted: lists.pairs(1),
        cluster_boxes: lists.buffers.cluster_boxes.binding(),
        tree: lists.buffers.tree.binding(),
        cluster_words: lists.cluster_words.binding(),
        counts: lists.buffers.counts.binding(),
    });
    let groups = [&lists.camera_group, &lists.volumes_group, &group];
    let twig_count = lists.build.branches_start - lists.build.twigs_start;
    let branch_count = lists.build.tree_end - lists.build.branches_start;
    let mut steps = recorder.compute_steps(GpuStage::Clusters);
    steps.dispatch(ComputeState::new(Shader::VolumeTree, "make_twigs"), &groups, UVec3::new(twig_count, 1, 1));
    steps.dispatch(ComputeState::new(Shader::VolumeTree, "make_branches"), &groups, UVec3::new(branch_count, 1, 1));
}
