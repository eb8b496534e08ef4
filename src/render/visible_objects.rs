//! Fills a view's instance buffer with the objects to draw, and draws their depth.
//!
//! With `occlusion_culling`, objects are tested against a pyramid of this frame's own depths. Those are drawn in two
//! phases: first what the last frame saw, and then whatever else the first phase does not hide. The last frame only
//! chooses the order, so nothing is lost or late when the camera cuts or a wall moves.

use super::interface::Recorder;
use super::passes::cull::{self, Selection};
use super::passes::depth::{self, Start};
use super::passes::{compact, gather, pyramid};
use super::plan::GpuCulling;
use super::view::{CullBuffers, ViewInputs, bind_camera};
use crate::gpu::bindings::BindGroup;

pub fn record_with_depth(recorder: &mut Recorder, view: &ViewInputs) {
    let (Some(culling), Some(buffers)) = (view.plan.gpu_culling, &view.buffers.culling) else {
        gather::record(recorder, &view.gpu_scene.objects, &view.buffers.instances);
        return depth::record(recorder, view);
    };
    let frozen_camera = bind_frozen_camera(recorder, view, buffers);
    let culling_view = ViewInputs { camera_group: frozen_camera.as_ref().unwrap_or(view.camera_group), ..*view };

    buffers.counts.clear(recorder.encoder());
    match culling {
        GpuCulling::Frustum => select(recorder, &culling_view, buffers, Selection::All),
        GpuCulling::Occlusion => cull_occluded(recorder, &culling_view, buffers),
    }
    let has_depth = culling == GpuCulling::Occlusion && frozen_camera.is_none();
    if !has_depth {
        depth::record(recorder, view);
    }
}

/// Records a pass that draws with one sample, at the pixels' centres. Under MSAA it gets the occluded objects too,
/// since one may show at a centre through a crack that lies between the samples.
pub fn record_at_centers(recorder: &mut Recorder, view: &ViewInputs, record: fn(&mut Recorder, &ViewInputs)) {
    let may_miss_objects = view.plan.gpu_culling == Some(GpuCulling::Occlusion)
        && view.settings().msaa > 1
        && view.plan.request.frozen_view.is_none();
    let Some(buffers) = view.buffers.culling.as_ref().filter(|_| may_miss_objects) else {
        return record(recorder, view);
    };
    select(recorder, view, buffers, Selection::All);
    record(recorder, view);
    buffers.counts.clear(recorder.encoder());
    select(recorder, view, buffers, Selection::Visible);
}

fn bind_frozen_camera(recorder: &Recorder, view: &ViewInputs, buffers: &CullBuffers) -> Option<BindGroup> {
    view.plan.request.frozen_view?;
    Some(bind_camera(recorder.context(), buffers.frozen_camera.binding(), view.gpu_scene))
}

fn cull_occluded(recorder: &mut Recorder, view: &ViewInputs, buffers: &CullBuffers) {
    for (selection, start) in [(Selection::LastVisible, Start::Cleared), (Selection::NewlyVisible, Start::Kept)] {
        select(recorder, view, buffers, selection);
        depth::record_into(recorder, view, &view.targets.depth, start);
        pyramid::record(recorder, view, buffers);
    }
    // Now that the depth is complete, some of what has been drawn turns out to be hidden, and need not be shaded.
    select(recorder, view, buffers, Selection::Visible);
}

fn select(recorder: &mut Recorder, view: &ViewInputs, buffers: &CullBuffers, selection: Selection) {
    cull::record(recorder, view, buffers, selection);
    compact::record(recorder, view, buffers);
}
