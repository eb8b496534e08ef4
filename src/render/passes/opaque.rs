//! Shades the opaque and alpha-masked surfaces, and then the background and the lights' bodies.

use super::support::forward::{self, ForwardState};
use super::support::meshes::MeshDraws;
use super::{background, light_bodies};
use crate::render::interface::{DepthTest, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let has_prepass = view.settings().prepass;
    let is_last = view.transparent_draws.is_empty();
    let mut attachments = if is_last { forward::last_attachments(view) } else { forward::attachments(view) };
    attachments.clear_color =
        Some(if view.plan.has_background { wgpu::Color::BLACK } else { wgpu::Color::TRANSPARENT });
    attachments.clear_depth = !has_prepass;
    if !is_last && !view.plan.has_glass {
        // The transparent pass will resolve the samples, and no backdrop needs the picture before that.
        attachments.resolve = None;
    }
    let state = ForwardState {
        shader: Shader::Opaque,
        view_features: view.plan.features,
        depth: if has_prepass { DepthTest::EQUAL } else { DepthTest::NEAREST },
        blend: None,
    };

    let context = recorder.context();
    let mut pass = recorder.render_pass(GpuStage::Forward, attachments);
    forward::set_inputs(&mut pass, view);
    let draws = MeshDraws::opaque(view);
    draws.draw(&mut pass, context, |variant| state.for_draw(&context.gpu, view, variant));
    // In the same render pass, so that a tiled GPU need not store the picture and load it again.
    background::draw(&mut pass, context, view);
    light_bodies::draw(&mut pass, context, view);
}
