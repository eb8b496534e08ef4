//! Copies the alpha of the masks' textures into the ray scene, once after that has been laid out.

use super::support::workgroups_1d;
use crate::gpu::buffer::GrowingBuffer;
use crate::render::gpu_scene::RayScene;
use crate::render::interface::bindings::RayMasksBindings;
use crate::render::interface::records::MaskCopy;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;

pub fn record(recorder: &mut Recorder, rays: &mut RayScene) {
    for mask in rays.take_pending_masks() {
        let job = GrowingBuffer::new(recorder.gpu(), "a mask's place", wgpu::BufferUsages::UNIFORM);
        job.write_at(recorder.gpu(), 0, &[MaskCopy { size: mask.size, level: mask.level, first_row: mask.first_row }]);
        let bindings = RayMasksBindings { job: job.binding(), mask_texture: mask.texture.binding(), rows: rays.rows() };
        let group = recorder.context().bind(bindings);
        recorder.compute_pass(GpuStage::Upload, state(), &[&group], workgroups_1d(mask.row_count() as usize));
    }
}

pub fn rehearse(recorder: &Recorder, rays: &RayScene) {
    if rays.has_masks() {
        recorder.may_need(state());
    }
}

fn state() -> ComputeState {
    ComputeState::new(Shader::RayMasks, "copy_alpha")
}
