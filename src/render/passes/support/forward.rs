//! What the opaque and the transparent pass share: their attachments, their bindings and most of their pipelines.

use super::meshes::{BackFaces, DrawVariant, MaskMethod};
use crate::gpu::Gpu;
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::{Attachments, ColorTarget, DepthTest, Features, Override, RenderState, Shader};
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;
use wgpu::{BlendComponent, BlendFactor, BlendState};

/// Loads and stores the view's colour and depth. With MSAA, it resolves the colour when the pass ends.
pub fn attachments<'a>(view: &ViewInputs<'a>) -> Attachments<'a> {
    let targets = view.targets;
    let color = match &targets.multisampled_color {
        Some(multisampled) => {
            Attachments { resolve: Some(&targets.hdr_color.view), ..Attachments::over(&multisampled.view) }
        }
        None => Attachments::over(&targets.hdr_color.view),
    };
    Attachments { depth: Some(&targets.depth.view), ..color }
}

/// For the last pass that draws surfaces: it discards what nothing reads after it.
pub fn last_attachments<'a>(view: &ViewInputs<'a>) -> Attachments<'a> {
    let may_discard = view.settings().discard;
    Attachments {
        // Once they are resolved, the samples have done their job.
        discard_color: may_discard && view.targets.multisampled_color.is_some(),
        discard_depth: may_discard && !view.targets.is_depth_read_later,
        ..attachments(view)
    }
}

/// Sets all that a forward shader reads, but for the material's textures.
pub fn set_inputs(pass: &mut wgpu::RenderPass, view: &ViewInputs) {
    view.camera_group.set(pass);
    view.lighting_group.set(pass);
    view.buffers.instances.set(pass, 0);
}

/// Fixes a pipeline's features, unless the `specialize` setting is off.
pub fn specialized_for(view: &ViewInputs, features: Features) -> Features {
    if view.settings().specialize { features } else { Features::UNSPECIALIZED | (features & Features::ALWAYS_FIXED) }
}

/// How a pass shades its surfaces.
#[derive(Clone, Copy)]
pub struct ForwardState {
    pub shader: Shader,
    pub view_features: Features,
    pub depth: DepthTest,
    pub blend: Option<BlendState>,
}

impl ForwardState {
    pub fn for_draw(mut self, gpu: &Gpu, view: &ViewInputs, variant: DrawVariant) -> RenderState {
        if view.settings().view == ViewMode::Overdraw {
            // Every fragment counts, hidden or not, and adds one to its pixel.
            let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
            self.blend = Some(BlendState { color: add, alpha: add });
            self.depth = DepthTest::ALWAYS;
        }
        let samples = view.settings().msaa;
        RenderState {
            fragment: Some(match variant.mask_method(gpu, samples) {
                MaskMethod::None => "shade",
                MaskMethod::Discard => "shade_masked",
                MaskMethod::SampleMask => "shade_masked_samples",
            }),
            overrides: Override::features(specialized_for(view, self.view_features | variant.material_features)),
            color: Some(ColorTarget { format: HDR_FORMAT, blend: self.blend }),
            depth: Some(self.depth),
            ..RenderState::meshes(self.shader, variant.primitive(BackFaces::Culled), samples)
        }
    }
}
