//! The depth pre-pass. With the nearest depth known, the opaque pass shades each pixel once, and the refine pass can
//! tell which lights matter.

use super::support::meshes::{BackFaces, DrawVariant, MaskMethod, MeshDraws};
use crate::gpu::texture::Texture;
use crate::render::interface::{Attachments, Context, DepthTest, Features, Recorder, RenderState, Shader, VertexStage};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    // Shadow rays start from these depths, even if shading does not test against them. The path tracer draws no others.
    let is_path_traced = view.settings().view == ViewMode::PathTraced;
    if view.settings().prepass || view.plan.has(Features::PIXEL_SHADOWS) || is_path_traced {
        record_into(recorder, view, &view.targets.depth, Start::Cleared);
    }
    if let Some(single_sample_depth) = &view.targets.single_sample_depth {
        record_into(recorder, view, single_sample_depth, Start::Cleared);
    }
}

/// What a pass finds in its depth buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Cleared,
    /// What the pass before has drawn, the terrain among it.
    Kept,
}

pub fn record_into(recorder: &mut Recorder, view: &ViewInputs, target: &Texture, start: Start) {
    let context = recorder.context();
    let attachments = Attachments { clear_depth: start == Start::Cleared, ..Attachments::depth_only(&target.view) };
    let mut pass = recorder.render_pass(GpuStage::Prepass, attachments);
    view.camera_group.set(&mut pass);
    view.buffers.instances.set(&mut pass, 0);
    let draws = if start == Start::Cleared { MeshDraws::opaque(view) } else { MeshDraws::opaque_objects(view) };
    draw(&mut pass, context, draws, BackFaces::Culled, target.samples());
}

/// Draws depth alone, as the shadow pass does too. The camera and the instances must be set.
pub fn draw(pass: &mut wgpu::RenderPass, context: &Context, draws: MeshDraws, back_faces: BackFaces, samples: u32) {
    draws.draw(pass, context, |variant| {
        let state = RenderState {
            depth: Some(DepthTest::NEAREST),
            ..RenderState::meshes(Shader::Depth, variant.primitive(back_faces), samples)
        };
        let fragment = match variant.mask_method(&context.gpu, samples) {
            MaskMethod::None => return RenderState { vertex: VertexStage::MESH_POSITIONS, ..state },
            MaskMethod::Discard => "alpha_test",
            MaskMethod::SampleMask => "alpha_to_coverage",
        };
        RenderState { fragment: Some(fragment), ..state }.with_features(mask_features(variant))
    });
}

/// Draws both sides into a lamp's shadow tile, but for the back faces within the lamp's bulb.
pub fn draw_outside_bulb(pass: &mut wgpu::RenderPass, context: &Context, draws: MeshDraws) {
    draws.draw(pass, context, |variant| {
        let is_masked = variant.mask_method(&context.gpu, 1) != MaskMethod::None;
        let state = RenderState {
            fragment: Some("outside_bulb"),
            depth: Some(DepthTest::NEAREST),
            ..RenderState::meshes(Shader::Depth, variant.primitive(BackFaces::Kept), 1)
        };
        state.with_features(if is_masked { mask_features(variant) } else { Features::empty() })
    });
}

fn mask_features(variant: DrawVariant) -> Features {
    Features::BASE_COLOR_TEXTURE | (variant.material_features & Features::UV_TRANSFORMS)
}
