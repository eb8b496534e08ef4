//! Draws a scene twice, under two sets of settings, and shows the two pictures as one.

use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec, size_of_texture};
use crate::render::shaders::Shader;
use crate::render::{GpuStage, RenderError, Renderer};
use crate::scene::{CompareMode, Settings};
use crate::visibility::Revisions;

/// The second side has a renderer of its own, so that each keeps its own structures, caches and timers.
#[derive(Debug)]
pub struct Versus {
    pub second: Renderer,
    /// Of the first side, when its scene was copied.
    copied: Revisions,
    layout: Layout,
    program: Program,
    pictures: [Option<Texture>; 2],
}

impl Versus {
    /// Make it anew when the first renderer takes another scene.
    pub fn new(first: &Renderer) -> Result<Self, RenderError> {
        let gpu = first.gpu();
        let layout = Layout::new(gpu, "versus", wgpu::ShaderStages::FRAGMENT, &[Slot::Unfiltered(1); 2]);
        Ok(Self {
            second: Renderer::new(gpu, first.live_scene().clone().into_scene())?,
            copied: first.live_scene().revisions,
            program: Program::new(gpu, "versus", Shader::Versus.source(gpu), &[Some(&layout)]),
            layout,
            pictures: [None, None],
        })
    }

    /// Brings the second side to the first one's scene, moment and view.
    pub fn follow(&mut self, first: &Renderer, settings: Settings) -> Result<(), RenderError> {
        let revisions = first.live_scene().revisions;
        if (revisions.objects, revisions.volumes) != (self.copied.objects, self.copied.volumes) {
            self.second.set_scene(first.live_scene().clone().into_scene())?;
            self.copied = revisions;
        }
        self.second.set_time(first.seconds());
        self.second.set_camera(Some(first.camera()));
        self.second.set_settings(settings)
    }

    pub fn render(&mut self, first: &mut Renderer, target: &wgpu::Texture) -> Result<(), RenderError> {
        let (gpu, settings) = (first.gpu().clone(), first.settings());
        let spec =
            TextureSpec::target("side of a comparison", size_of_texture(target), wgpu::TextureFormat::Rgba8Unorm);
        let [left, right] = &mut self.pictures;
        let (left, right) = (spec.keep_in(&gpu, left)?, spec.keep_in(&gpu, right)?);
        first.render(&left.texture)?;
        self.second.render(&right.texture)?;

        let entry = if settings.compare == CompareMode::Difference { "difference" } else { "split" };
        let features = Some(target.format().is_srgb().into());
        let pipeline = (&self.program, RenderState { features, ..RenderState::screen(entry, target.format(), None) });
        let (view, column) = (target.create_view(&Default::default()), settings.compare_split * target.width() as f32);
        let group = self.layout.bind(&gpu, [left.binding(), right.binding()]);
        first.recorder.screen_pass(GpuStage::Post, Attachments::replacing(&view), pipeline, &group, column as u32);
        first.recorder.submit();
        first.recorder.forget_passes();
        Ok(gpu.check()?)
    }
}
