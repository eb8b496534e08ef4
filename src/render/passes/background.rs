//! Draws the environment wherever the depth is still that of the far plane.

use super::support::forward::specialized_for;
use crate::render::interface::bindings::BackgroundBindings;
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{Context, DepthTest, Features, RenderState, ScreenDraw, Shader};
use crate::render::plan::Purpose;
use crate::render::view::ViewInputs;

pub fn draw(pass: &mut wgpu::RenderPass, context: &Context, view: &ViewInputs) {
    let Some(entry) = entry_point(view) else { return };
    let features = view.plan.features & (Features::ENVIRONMENT_MAP | Features::FOG | Features::SMOKE);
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

/// None if the clear colour is the background already.
fn entry_point(view: &ViewInputs) -> Option<&'static str> {
    let plan = view.plan;
    if plan.has(Features::DEBUG_VIEW) {
        return plan.has(Features::SMOKE).then_some("count_smoke_steps");
    }
    if !plan.has_background {
        return plan.has(Features::SMOKE).then_some("smoke_alone");
    }
    if plan.request.purpose == Purpose::Probe && plan.has(Features::ENVIRONMENT_MAP) {
        return Some("probe_background");
    }
    plan.has(Features::AMBIENT | Features::FOG | Features::SMOKE).then_some("background")
}
