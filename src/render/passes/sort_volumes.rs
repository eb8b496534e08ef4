//! Sorts the volumes in view by their Morton codes, with a radix sort.

use crate::render::interface::bindings::SortVolumesBindings;
use crate::render::interface::constants::SORT_DIGITS;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ListInputs;
use glam::UVec3;

/// A key has 18 bits, and each round sorts by six. The count is odd, so the pairs end up in their second buffer.
const ROUNDS: usize = 3;

pub fn record(recorder: &mut Recorder, lists: &ListInputs) {
    let context = recorder.context();
    let blocks = UVec3::new(lists.build.sort_block_count(), 1, 1);
    let state = |entry| ComputeState::new(Shader::SortVolumes, entry);
    let mut steps = recorder.compute_steps(GpuStage::Clusters);
    for round in 0..ROUNDS {
        let group = context.bind(SortVolumesBindings {
            source: lists.pairs(round % 2),
            destination: lists.pairs((round + 1) % 2),
            digit_counts: lists.buffers.digit_counts.binding(),
        });
        steps.dispatch(state("count_digits"), &[&group], blocks);
        steps.dispatch(state("sum_counts"), &[&group], UVec3::new(SORT_DIGITS, 1, 1));
        steps.dispatch(state("scatter"), &[&group], blocks);
    }
}
