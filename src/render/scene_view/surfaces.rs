//! Records the passes that draw a view's objects.

use super::{Drawn, Purpose, Request, SceneView, Setup};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::Texture;
use crate::render::passes::{DepthPass, ForwardPass, Passes};
use crate::render::shaders::feature;
use crate::render::world::World;
use crate::render::{GpuStage, Recorder};
use crate::scene::ViewMode;
use wgpu::{BlendState, CompareFunction};

impl SceneView {
    pub(super) fn prepass(
        &self,
        recorder: &mut Recorder,
        passes: &Passes,
        world: &World,
        drawn: &Drawn,
        depth: &Texture,
    ) {
        let mut pass = recorder.render_pass(
            GpuStage::Prepass,
            Attachments { depth: Some(&depth.view), clear_depth: true, ..Default::default() },
        );
        pass.set_bind_group(0, &drawn.camera, &[0]);
        self.instances.bind(&mut pass, 0);
        let options = DepthPass { samples: depth.texture.sample_count(), culls: true };
        passes.geometry.draw_depth(&mut pass, world.geometry(), self.draw_list.opaque(), options);
    }

    /// Opaque surfaces, the background, and then see-through surfaces.
    pub(super) fn forward(
        &self,
        recorder: &mut Recorder,
        passes: &Passes,
        world: &World,
        request: &Request,
        setup: &Setup,
    ) {
        let (picture, depth, settings) = (&setup.drawn.picture, setup.tested_depth(), &request.settings);
        let (is_lit, gpu) = (setup.drawn.features & feature::DEBUG_VIEW == 0, recorder.gpu.clone());
        let has_background = request.purpose == Purpose::Probe || world.live.scene().environment.background;
        let mut opaque = ForwardPass {
            features: setup.drawn.features,
            is_specialized: settings.specialize,
            format: picture.texture.format(),
            samples: settings.msaa,
            blend: None,
            depth: if settings.prepass {
                (CompareFunction::Equal, false)
            } else {
                (CompareFunction::GreaterEqual, true)
            },
        };
        // Refined lists hold for the depths that they record, so blended surfaces would seldom find one.
        let features = opaque.features & !feature::REFINED;
        let blend = is_lit.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let mut blended = ForwardPass { features, blend, depth: (CompareFunction::GreaterEqual, false), ..opaque };
        if settings.view == ViewMode::Overdraw {
            let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
            opaque = ForwardPass {
                blend: Some(BlendState { color: add, alpha: add }),
                depth: (CompareFunction::Always, false),
                ..opaque
            };
            blended = opaque;
        }

        let begin = |recorder: &mut Recorder, stage, is_first: bool, resolves: bool| {
            let is_filled = has_background && request.purpose != Purpose::CountingLights;
            let mut pass = recorder.render_pass(
                stage,
                Attachments {
                    color: Some(&setup.multisampled.as_ref().unwrap_or(picture).view),
                    clear_color: is_first.then_some(if is_filled {
                        wgpu::Color::BLACK
                    } else {
                        wgpu::Color::TRANSPARENT
                    }),
                    resolve: (resolves && setup.multisampled.is_some()).then_some(&picture.view),
                    depth: Some(&depth.view),
                    clear_depth: is_first && !settings.prepass,
                },
            );
            self.bind(&mut pass, &setup.drawn);
            pass
        };
        let mut pass =
            begin(recorder, GpuStage::Forward, true, self.draw_list.transparent().is_empty() || setup.has_glass);
        passes.geometry.draw_forward(&mut pass, world.geometry(), self.draw_list.opaque(), opaque);
        if is_lit && has_background && setup.drawn.features & (feature::AMBIENT | feature::FOG) != 0 {
            passes.geometry.draw_background(&gpu, &mut pass, &world.environment.panorama, opaque);
        }
        drop(pass);
        if setup.has_glass {
            self.backdrop.fill(recorder, &passes.bloom, picture);
        }
        if !self.draw_list.transparent().is_empty() {
            let mut pass = begin(recorder, GpuStage::Transparent, false, true);
            passes.geometry.draw_forward(&mut pass, world.geometry(), self.draw_list.transparent(), blended);
        }
    }
}
