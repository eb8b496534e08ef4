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

pub fn record_with_depth(recorder: &mut Recorder, view: &ViewInputs) {
    let (Some(culling), Some(buffers)) = (view.plan.gpu_culling, &view.buffers.culling) else {
        gather::record(recorder, &view.gpu_scene.objects, &view.buffers.instances);
        return depth::record(recorder, view);
    };
    let frozen_view = view.plan.request.frozen_view;
    let frozen_camera =
        frozen_view.map(|_| bind_camera(recorder.context(), buffers.frozen_camera.binding(), view.gpu_scene));
    let culling_view = ViewInputs { camera_group: frozen_camera.as_ref().unwrap_or(view.camera_group), ..*view };

    buffers.counts.clear(recorder.encoder());
    match culling {
        GpuCulling::Frustum => select(recorder, &culling_view, buffers, Selection::All),
        GpuCulling::Occlusion => cull_occluded(recorder, &culling_view, buffers),
    }
    let has_depth = culling == GpuCulling::Occlusion && frozen_view.is_none();
    if !has_depth {
        depth::record(recorder, view);
    }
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
