//! Draws a scene twice, under two sets of settings, and shows the two pictures as one.

use super::error::RenderError;
use super::interface::bindings::VersusBindings;
use super::interface::{Attachments, Override, Recorder, RenderState, ScreenDraw, Shader};
use super::renderer::Renderer;
use super::stats::GpuStage;
use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::scene::{CompareMode, Settings};
use crate::visibility::Revisions;

/// The second side has a renderer of its own, so that each keeps its own structures, caches and timers.
#[derive(Debug)]
pub struct Versus {
    second: Renderer,
    /// Of the first side, when its scene was copied.
    copied: Revisions,
    first_picture: CachedTexture,
    second_picture: CachedTexture,
}

impl Versus {
    /// Of the textures that the two sides are drawn to.
    pub const SIDE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// With `compare.mode = beside`, each picture is moved outward by this share of its width.
    pub const BESIDE_SHIFT: f32 = 0.14;

    /// Make it anew when the first renderer takes another scene.
    pub fn new(first: &Renderer) -> Result<Self, RenderError> {
        Ok(Self {
            second: first.duplicate()?,
            copied: first.live_scene().revisions(),
            first_picture: CachedTexture::default(),
            second_picture: CachedTexture::default(),
        })
    }

    pub fn second(&self) -> &Renderer {
        &self.second
    }

    pub fn second_mut(&mut self) -> &mut Renderer {
        &mut self.second
    }

    /// Whether the second side has the items that the first has now.
    pub fn has_scene_of(&self, first: &Renderer) -> bool {
        first.live_scene().revisions().has_same_items_as(&self.copied)
    }

    pub fn copy_scene(&mut self, first: &Renderer) -> Result<(), RenderError> {
        self.second.set_scene(first.live_scene().clone().into_scene())?;
        self.copied = first.live_scene().revisions();
        Ok(())
    }

    /// Brings the second side to the first one's moment and view, under its own settings.
    pub fn sync(&mut self, first: &Renderer, settings: Settings) -> Result<(), RenderError> {
        self.second.set_time(first.seconds());
        self.second.set_camera(Some(first.camera()));
        self.second.set_dynamic_scale(first.dynamic_scale());
        self.second.set_settings(settings)?;
        self.second.follow_exposure_of(first);
        Ok(())
    }

    pub fn render(&mut self, first: &mut Renderer, target: &wgpu::Texture) -> Result<(), RenderError> {
        let target = Texture::from_wgpu(target);
        let spec = TextureSpec::target("side of a comparison", target.size(), Self::SIDE_FORMAT);
        let first_picture = self.first_picture.get(first.gpu(), spec)?;
        let second_picture = self.second_picture.get(first.gpu(), spec)?;
        first.render(&first_picture.texture)?;
        self.second.render(&second_picture.texture)?;

        let settings = first.settings();
        let context = first.last_frame().context();
        let group = context
            .bind(VersusBindings { first_picture: first_picture.binding(), second_picture: second_picture.binding() });
        let (entry, share_of_width) = match settings.compare {
            CompareMode::Difference => ("difference", 0.0),
            CompareMode::Beside => ("beside", Self::BESIDE_SHIFT),
            _ => ("split", settings.compare_split),
        };
        let state = RenderState::screen(Shader::Versus, entry, target.format())
            .with_override(Override::new("IS_SRGB_TARGET", target.format().is_srgb()));
        let columns = (share_of_width * target.size().x as f32) as u32;
        let draw = ScreenDraw { state, groups: &[&group], parameter: columns };
        Recorder::untimed(context).screen_pass(GpuStage::Post, Attachments::replacing(&target.view), draw);
        Ok(context.gpu.check()?)
    }
}
