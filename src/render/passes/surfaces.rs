//! Stores the depth, the normals and the roughness of the surface that each pixel shows most of, for `ao`, `ssr` and `cones`.
//!
//! It has a depth buffer of its own, so what those find depends neither on `prepass` nor on `msaa`.

use super::support::forward::{self, specialized_for};
use super::support::meshes::{BackFaces, DrawVariant, MaskMethod, MeshDraws};
use crate::render::interface::formats::SURFACES_FORMAT;
use crate::render::interface::{Attachments, ColorTarget, DepthTest, Features, Recorder, RenderState, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::AlphaMode;
use crate::visibility::Draw;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(screen) = &view.targets.screen else { return };
    let attachments = Attachments {
        depth: Some(&screen.depth.view),
        clear_depth: true,
        discard_depth: view.settings().discard,
        ..Attachments::replacing(&screen.surfaces.view)
    };
    let shaping = Features::BRUTE_FORCE | Features::DECALS | Features::DECAL_TEXTURES | Features::SPECULAR_AA;
    let view_features = view.plan.features & shaping;

    let context = recorder.context();
    let mut pass = recorder.render_pass(GpuStage::Surfaces, attachments);
    forward::set_inputs(&mut pass, view);
    let is_blended = |draw: &Draw| {
        let material = &view.scene.materials()[draw.material.index()];
        // Glass shows more of what lies behind it than of itself, whatever its alpha.
        material.alpha_mode == AlphaMode::Blend && material.transmission == 0.0
    };
    let state_for = |variant: DrawVariant| {
        let fragment = match variant.mask_method(&context.gpu, 1) {
            MaskMethod::None if variant.is_blended => "store_blended_shape",
            MaskMethod::None => "store_shape",
            MaskMethod::Discard | MaskMethod::SampleMask => "store_masked_shape",
        };
        let state = RenderState {
            fragment: Some(fragment),
            color: Some(ColorTarget { format: SURFACES_FORMAT, blend: None }),
            depth: Some(DepthTest::NEAREST),
            ..RenderState::meshes(Shader::Surfaces, variant.primitive(BackFaces::Culled), 1)
        };
        state.with_features(specialized_for(view, view_features | variant.material_features))
    };
    MeshDraws::opaque(view).draw(&mut pass, context, state_for);
    for blended_draws in view.transparent_draws.split(|draw| !is_blended(draw)) {
        MeshDraws::new(view.scene, view.gpu_scene, blended_draws).draw(&mut pass, context, state_for);
    }
}
