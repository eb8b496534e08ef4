//! Shows the depth pyramid, and what it has hidden, over the finished picture.

use crate::gpu::texture::Texture;
use crate::render::interface::bindings::OcclusionBindings;
use crate::render::interface::{Attachments, Override, Recorder, RenderState, ScreenDraw, Shader, VertexStage};
use crate::render::plan::GpuCulling;
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

/// Shown unless `draw.depth` names another. Its texels are large enough to see.
const USUAL_LEVEL: u32 = 1;
const VERTICES_PER_BOX: u32 = 24;

pub fn record(recorder: &mut Recorder, view: &ViewInputs, target: &Texture) {
    let settings = view.settings();
    let Some(buffers) = &view.buffers.culling else { return };
    if view.plan.gpu_culling != Some(GpuCulling::Occlusion) || !(settings.draw_pyramid || settings.draw_occluded) {
        return;
    }
    let context = recorder.context();
    let group = context.bind(OcclusionBindings {
        culling: buffers.uniform.binding(),
        pyramid: buffers.pyramid.binding(),
        drawn_ids: view.buffers.instances.ids(view.first_instances()),
        objects: view.gpu_scene.objects.pages()[0].records(),
        mesh_bounds: buffers.mesh_bounds.binding(),
        visibilities: buffers.visibilities.binding(),
    });
    let state = |fragment| {
        RenderState::screen(Shader::Occlusion, fragment, target.format())
            .with_blend(wgpu::BlendState::ALPHA_BLENDING)
            .with_override(Override::new("IS_SRGB_TARGET", target.format().is_srgb()))
    };

    let mut pass = recorder.render_pass(GpuStage::Post, Attachments::over(&target.view));
    view.camera_group.set(&mut pass);
    group.set(&mut pass);
    if settings.draw_pyramid {
        let level = settings.draw_depth.unwrap_or(USUAL_LEVEL);
        ScreenDraw { state: state("draw_pyramid"), groups: &[], parameter: level }.draw(&mut pass, context);
    }
    if settings.draw_occluded {
        let vertex = VertexStage { file: "occlusion", entry: "transform_edge", buffers: &[] };
        let primitive = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() };
        context.pipelines.set_render(&mut pass, RenderState { vertex, primitive, ..state("draw_edge") });
        pass.draw(0..VERTICES_PER_BOX, 0..buffers.record.candidate_count);
    }
}
