//! Draws the environment wherever the depth is still that of the far plane.

use super::support::forward::specialized_for;
use crate::render::interface::bindings::BackgroundBindings;
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{Context, DepthTest, Features, RenderState, ScreenDraw, Shader};
use crate::render::plan::Purpose;
use crate::render::view::ViewInputs;

pub fn draw(pass: &mut wgpu::RenderPass, context: &Context, view: &ViewInputs) {
    // Without either of these, the clear colour is the background already.
    let gives_light = view.plan.has(Features::AMBIENT | Features::FOG);
    if !view.plan.has_background || !gives_light || view.plan.has(Features::DEBUG_VIEW) {
        return;
    }
    let features = view.plan.features & (Features::ENVIRONMENT_MAP | Features::FOG);
    let is_map_in_probe = view.plan.request.purpose == Purpose::Probe && view.plan.has(Features::ENVIRONMENT_MAP);
    let entry = if is_map_in_probe { "probe_background" } else { "background" };
    let state = RenderState {
        depth: Some(DepthTest::EQUAL),
        samples: view.settings().msaa,
        ..RenderState::screen(Shader::Background, entry, HDR_FORMAT)
    };
    let group = context.bind(BackgroundBindings {
        panorama: view.gpu_scene.environment.panorama().binding(),
        panorama_sampler: context.panorama_sampler(),
    });
    let groups = &[view.camera_group, view.lighting_group, &group];
    ScreenDraw { state: state.with_features(specialized_for(view, features)), groups, parameter: 0 }
        .draw(pass, context);
}
