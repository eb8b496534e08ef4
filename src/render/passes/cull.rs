//! Marks which of a view's opaque objects are to be drawn.

use crate::render::interface::bindings::CullBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::{CullBuffers, ViewInputs};
use glam::UVec3;

/// Which of the objects in the frustum to mark.
#[derive(Clone, Copy, Debug)]
pub enum Selection {
    All,
    /// Those that the last frame saw.
    LastVisible,
    /// Those that it did not see, and that the pyramid does not hide.
    NewlyVisible,
    /// Those that the pyramid does not hide. They are remembered for the next frame.
    Visible,
}

pub fn record(recorder: &mut Recorder, view: &ViewInputs, buffers: &CullBuffers, selection: Selection) {
    let group = recorder.context().bind(CullBindings {
        culling: buffers.uniform.binding(),
        drawn_ids: view.buffers.instances.ids(view.first_instances()),
        objects: view.gpu_scene.objects.pages()[0].records(),
        mesh_bounds: buffers.mesh_bounds.binding(),
        pyramid: buffers.pyramid.binding(),
        visibilities: buffers.visibilities.binding(),
        marks: buffers.marks.binding(),
        counts: buffers.counts.binding(),
    });
    let entry = match selection {
        Selection::All => "mark_in_view",
        Selection::LastVisible => "mark_last_visible",
        Selection::NewlyVisible => "mark_newly_visible",
        Selection::Visible => "mark_visible",
    };
    let workgroups = UVec3::new(buffers.record.mark_count(), 1, 1);
    recorder.compute_pass(
        GpuStage::Cull,
        ComputeState::new(Shader::Cull, entry),
        &[view.camera_group, &group],
        workgroups,
    );
}
