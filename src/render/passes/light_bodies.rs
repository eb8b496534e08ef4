//! Draws the glowing bodies of the lights that are `visible`, over the opaque surfaces and the background.

use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{Context, DepthTest, Features, RenderState, Shader, VertexStage};
use crate::render::plan::Purpose;
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;

const VERTEX_STAGE: VertexStage = VertexStage {
    file: "light_bodies",
    entry: "place_body",
    buffers: &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<u32>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Uint32],
    })],
};

/// The camera and the lighting must be set.
pub fn draw(pass: &mut wgpu::RenderPass, context: &Context, view: &ViewInputs) {
    let shapes = view.gpu_scene.lights.shapes();
    // A probe that saw a body would give each surface that light a second time.
    let is_lit_picture = view.plan.request.purpose == Purpose::Picture && view.settings().view == ViewMode::Lit;
    if shapes.body_count() == 0 || !is_lit_picture {
        return;
    }
    let state = RenderState {
        vertex: VERTEX_STAGE,
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth: Some(DepthTest::NEAREST),
        samples: view.settings().msaa,
        ..RenderState::screen(Shader::LightBodies, "shade_body", HDR_FORMAT)
    };
    let features = Features::LIGHT_SHAPES | (view.plan.features & (Features::FOG | Features::SMOKE));
    let state = state.with_blend(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING).with_features(features);
    context.pipelines.set_render(pass, state);
    pass.set_vertex_buffer(0, shapes.bodies().slice(..));
    pass.draw(0..4, 0..shapes.body_count());
}
