//! Draws the rest of a light list that is too long for one pass.
//!
//! Mesa's software driver silently ends a shader's loops after 65,535 iterations, and brute force over very many lights
//! would trip a graphics card's watchdog. So a pass visits only a batch of each list. Blending, fog and MSAA are all
//! linear, so the pictures of the batches add up to the picture of all the lights. Nearly every frame has one batch,
//! and then nothing here runs.

use super::interface::{Recorder, records};
use super::passes::{accumulate, backdrop, depth, fog, opaque, smoke, transparent};
use super::view::ViewInputs;

/// The picture of the first batch must have been recorded.
pub fn record_remaining(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(sums) = &view.targets.batch_sums else { return };
    let hdr_color = &view.targets.hdr_color;
    accumulate::add_batch(recorder, sums, hdr_color, 0);
    for batch in 1..view.plan.light_batches {
        recorder.submit();
        let shading = records::Shading { batch_start: batch * view.plan.shading.batch_size, ..view.plan.shading };
        view.buffers.shading.write_at(recorder.gpu(), 0, &[shading]);
        if view.plan.has_glass {
            // Glass has written its depth over that of the surfaces behind it.
            depth::record(recorder, view);
        }
        fog::record(recorder, view);
        smoke::record(recorder, view);
        opaque::record(recorder, view);
        backdrop::record(recorder, view);
        transparent::record(recorder, view);
        accumulate::add_batch(recorder, sums, hdr_color, batch);
    }
    accumulate::resolve(recorder, accumulate::sum_after(sums, view.plan.light_batches - 1), hdr_color);
}
