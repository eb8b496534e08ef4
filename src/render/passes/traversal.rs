//! `view = "traversal"`: traces the scene's two-level BVH, and replaces the picture by how many nodes each ray visits.

use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{Attachments, Recorder, RenderState, ScreenDraw, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    if view.settings().view != ViewMode::Traversal {
        return;
    }
    let state =
        RenderState::screen(Shader::Traversal, "count_nodes", HDR_FORMAT).with_features(view.gpu_scene.rays.features());
    let draw = ScreenDraw { state, groups: &[view.camera_group, view.lighting_group], parameter: 0 };
    recorder.screen_pass(GpuStage::Forward, Attachments::replacing(&view.targets.hdr_color.view), draw);
}
