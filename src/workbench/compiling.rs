//! Keeps compiling out of the window's frames.
//!
//! After each change to the scene or the settings, all the pipelines that are now missing are compiled at once, on
//! other threads. Until they are ready, the window shows its last picture under a progress bar.

use super::loader::LoadProgress;
use crate::gpu::GpuError;
use crate::render::versus::Versus;
use crate::render::{Compilation, Renderer};
use crate::scene::{Auto, Settings};
use crate::visibility::Revisions;
use glam::Vec3;

pub struct Compiling {
    /// False in a capture, which compiles what it draws as it goes.
    is_on: bool,
    /// That of the window's last frame.
    target_format: Option<wgpu::TextureFormat>,
    /// What the pipelines were last listed for: the renderer, and the second side of any comparison.
    listed_for: Vec<PipelineInputs>,
    under_way: Vec<Compilation>,
}

/// All that decides which pipelines a renderer needs.
#[derive(Clone, Copy, PartialEq)]
struct PipelineInputs {
    format: wgpu::TextureFormat,
    settings: Settings,
    revisions: Revisions,
}

impl PipelineInputs {
    /// Leaves out what changes all the time or is dragged, and has no say in the pipelines.
    fn of(renderer: &Renderer, format: wgpu::TextureFormat) -> Self {
        let settings = renderer.settings();
        Self {
            format,
            settings: Settings {
                render_scale: 1.0,
                exposure: settings.exposure.fixed().map_or(Auto::Auto, |_| Auto::Fixed(0.0)),
                compare_split: 0.0,
                pixel_x: 0.0,
                pixel_y: 0.0,
                query_position: Vec3::ZERO,
                query_end: Vec3::ZERO,
                query_size: 0.0,
                query_step: None,
                ..settings
            },
            revisions: Revisions { pose: 0, ranges: 0, ..renderer.live_scene().revisions() },
        }
    }
}

impl Compiling {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, target_format: None, listed_for: Vec::new(), under_way: Vec::new() }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn target_format(&self) -> Option<wgpu::TextureFormat> {
        self.target_format
    }

    pub fn is_under_way(&self) -> bool {
        !self.under_way.is_empty()
    }

    pub fn progress(&self) -> Option<LoadProgress> {
        let done = self.under_way.iter().map(Compilation::done).sum();
        let total = self.under_way.iter().map(Compilation::total).sum();
        self.is_under_way().then(|| LoadProgress::of_pipelines(done, total))
    }

    /// Starts on the pipelines that the changes since the last frame call for, if there are any.
    pub fn sync(&mut self, renderer: &mut Renderer, second_side: Option<&mut Renderer>, format: wgpu::TextureFormat) {
        self.target_format = Some(format);
        if self.is_under_way() {
            // A slider that is being dragged would otherwise start new threads in every frame.
            return;
        }
        let mut inputs = vec![PipelineInputs::of(renderer, format)];
        if let Some(second) = &second_side {
            inputs.push(PipelineInputs::of(second, Versus::SIDE_FORMAT));
        }
        if inputs == self.listed_for {
            return;
        }
        self.listed_for = inputs;
        match second_side {
            Some(second) => {
                self.start(renderer, Versus::SIDE_FORMAT);
                self.start(second, Versus::SIDE_FORMAT);
            }
            None => self.start(renderer, format),
        }
    }

    /// Ends the wait if all the pipelines are finished. Fails then if the device has refused any.
    pub fn poll(&mut self) -> Result<(), GpuError> {
        if self.under_way.iter_mut().all(Compilation::poll) {
            for compilation in self.under_way.drain(..) {
                compilation.wait()?;
            }
        }
        Ok(())
    }

    /// For when the scene, the shaders or the device have been replaced.
    pub fn start_afresh(&mut self) {
        self.listed_for.clear();
        self.under_way.clear();
    }

    fn start(&mut self, renderer: &mut Renderer, format: wgpu::TextureFormat) {
        // What cannot be rehearsed cannot be drawn either, and the frame will say why.
        if let Ok(compilation) = renderer.compile_pipelines(format)
            && compilation.total() > 0
        {
            self.under_way.push(compilation);
        }
    }
}
