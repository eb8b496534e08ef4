//! Shades the blended surfaces and the glass, from far to near, over the opaque picture.

use super::support::forward::{self, ForwardState};
use super::support::meshes::MeshDraws;
use crate::render::interface::{DepthTest, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use wgpu::BlendState;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    if view.transparent_draws.is_empty() {
        return;
    }
    // Refined lists and the pixels' shadows are for the depths of the pre-pass, where these surfaces seldom lie.
    let of_blended = view.plan.features.without_pixel_shadows() - Features::REFINED;
    // The effects on the screen look through glass, which borrows only the diffuse light of what lies behind it.
    let of_glass = of_blended - (Features::SCREEN_LIGHT - Features::INDIRECT);
    let blend = if view.plan.has(Features::DEBUG_VIEW) { None } else { Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING) };

    let context = recorder.context();
    let mut pass = recorder.render_pass(GpuStage::Transparent, forward::last_attachments(view));
    forward::set_inputs(&mut pass, view);
    MeshDraws::transparent(view).draw(&mut pass, context, |variant| {
        // Glass that is not blended replaces what is behind it. It writes depth, or its own far side would replace it.
        let depth = DepthTest { writes: !variant.is_blended, ..DepthTest::NEAREST };
        let view_features = if variant.is_blended { of_blended } else { of_glass };
        ForwardState { shader: Shader::Transparent, view_features, depth, blend }.for_draw(&context.gpu, view, variant)
    });
}
