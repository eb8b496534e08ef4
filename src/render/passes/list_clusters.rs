//! Walks the tree of volumes for each cluster, and writes its lists.

use crate::render::interface::bindings::ListClustersBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ListInputs;

pub fn record(recorder: &mut Recorder, lists: &ListInputs) {
    let group = recorder.context().bind(ListClustersBindings {
        sorted: lists.pairs(1),
        tree: lists.buffers.tree.binding(),
        slice_depths: lists.buffers.slice_depths.binding(),
        cluster_words: lists.cluster_words.binding(),
        counts: lists.buffers.counts.binding(),
    });
    let state = ComputeState::new(Shader::ListClusters, "list_clusters");
    let groups = [&lists.camera_group, &lists.volumes_group, &group];
    recorder.compute_pass(GpuStage::Clusters, state, &groups, lists.stored_grid_size);
}
