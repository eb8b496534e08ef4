//! The renderer that the checks draw with. They share it, because compiling pipelines is most of their cost.

use crate::capture::{self, Offscreen};
use crate::geometry::{Ray, View};
use crate::gpu::{Gpu, GpuError};
use crate::render::{RenderError, Renderer, ShaderEdits};
use crate::scene::{Image, Scene, Settings};
use glam::{UVec2, Vec2, Vec4};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a check has no figure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoFigure {
    /// The adapter lacks an optional feature. That is no failure.
    NotApplicable(&'static str),
    Failed(String),
}

impl<Error: std::error::Error> From<Error> for NoFigure {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// For what must hold if the figure is to mean anything: two blank pictures are equal, too.
pub fn require(holds: bool, otherwise: &str) -> Result<(), NoFigure> {
    if holds { Ok(()) } else { Err(NoFigure::Failed(otherwise.into())) }
}

pub struct Rig {
    pub renderer: Renderer,
    edits: ShaderEdits,
    is_stopped: Arc<AtomicBool>,
}

impl Rig {
    /// `edits` stand in for built-in shaders. Once `is_stopped` is set, the rig draws no more.
    pub fn new(gpu: &Gpu, edits: ShaderEdits, is_stopped: Arc<AtomicBool>) -> Result<Self, NoFigure> {
        let mut renderer = Renderer::new(gpu, Scene::default())?;
        if !edits.is_empty() {
            renderer.set_shaders(edits.clone(), Offscreen::new(gpu, UVec2::ONE)?.texture())?;
        }
        Ok(Self { renderer, edits, is_stopped })
    }

    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// The text of a file that library users get as it is, such as `standalone/bvh`.
    pub fn standalone_shader<'a>(&'a self, file: &str, built_in: &'a str) -> &'a str {
        self.edits.get(file).map_or(built_in, String::as_str)
    }

    /// Draws a scene at time 0, through its own camera.
    pub fn draw(&mut self, scene: Scene, size: UVec2) -> Result<Frame, NoFigure> {
        self.set_scene(scene)?;
        self.frame(size)
    }

    pub fn set_scene(&mut self, scene: Scene) -> Result<(), RenderError> {
        self.renderer.set_time(0.0);
        self.renderer.set_scene(scene)
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), RenderError> {
        let mut settings = self.renderer.settings();
        change(&mut settings);
        self.renderer.set_settings(settings)
    }

    /// A settled frame of the present scene. It fails if any radiance is NaN, infinite or negative.
    pub fn frame(&mut self, size: UVec2) -> Result<Frame, NoFigure> {
        require(!self.is_stopped.load(Ordering::Relaxed), "the self-test was stopped")?;
        let picture = capture::frame(&mut self.renderer, size)?;
        let (size, radiance) = self.renderer.read_radiance()?;
        let is_sound = |texel: &Vec4| texel.is_finite() && texel.min_element() >= 0.0;
        let unsound_count = radiance.iter().filter(|texel| !is_sound(texel)).count();
        require(unsound_count == 0, &format!("{unsound_count} pixels are NaN, infinite or negative"))?;
        Ok(Frame { size, view: self.renderer.view(size), radiance, picture })
    }

    /// Fails if the device has reported an error, even for work that nobody has read back.
    pub fn finish(&self) -> Result<(), GpuError> {
        self.gpu().wait()
    }
}

pub struct Frame {
    pub size: UVec2,
    pub view: View,
    /// Row after row, premultiplied by the coverage in alpha.
    pub radiance: Vec<Vec4>,
    /// After bloom and tone mapping.
    pub picture: Image,
}

#[derive(Clone, Copy)]
pub struct Pixel {
    /// In pixels from the picture's top left corner.
    pub center: Vec2,
    pub radiance: Vec4,
}

impl Frame {
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        (0..).zip(&self.radiance).map(|(index, &radiance): (u32, _)| {
            let corner = UVec2::new(index % self.size.x, index / self.size.x);
            Pixel { center: corner.as_vec2() + 0.5, radiance }
        })
    }

    /// The ray under a place that is given in pixels from the top left corner.
    pub fn ray_at(&self, place: Vec2) -> Ray {
        let uv = place / self.size.as_vec2();
        self.view.ray_at(Vec2::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y))
    }

    /// The share of the picture that surfaces cover. The scene must have no background.
    pub fn coverage(&self) -> f32 {
        self.radiance.iter().map(|texel| texel.w).sum::<f32>() / self.radiance.len() as f32
    }
}
