//! Runs the tools on the workbench's renderer, and tells the user when one of them fails.

use super::preview_tool::PreviewTool;
use super::{Severity, Workbench};
use crate::gpu::GpuError;
use crate::gpu::texture::size_of_texture;
use crate::render::RenderError;
use crate::scene::{CompareMode, Panel, Settings, Value, ViewMode};

impl Workbench {
    pub fn second_settings(&self) -> Settings {
        self.tools.second_settings(self.settings())
    }

    /// Sets how the second side differs from the first. To ask for the path tracer there is to ask for a comparison.
    pub fn set_second_changes(&mut self, changes: Vec<(String, Value)>) {
        self.tools.second_changes = changes;
        let asks_for_truth =
            self.second_settings().view == ViewMode::PathTraced && self.settings().view != ViewMode::PathTraced;
        if asks_for_truth && self.settings().compare == CompareMode::Off {
            self.change_settings(|settings| settings.compare = CompareMode::Split);
        }
    }

    /// For a capture. `on_progress` is told how many of the second side's frames are done, and how many there are.
    pub fn render_settled_with_tools(
        &mut self,
        target: &wgpu::Texture,
        on_progress: &dyn Fn(u32, u32),
    ) -> Result<(), RenderError> {
        self.tools.settle_second_side(&self.renderer, size_of_texture(target), on_progress)?;
        self.renderer.wait_for_gpu_times()?;
        self.tools.meter.prepare_frame(&mut self.renderer, true);
        self.render_with_tools(target)?;
        // So that the panels have the times of this very frame, for both sides.
        self.renderer.wait_for_gpu_times()?;
        self.tools.wait_for_second_gpu_times()?;
        self.tools.update_truth_check(&self.renderer).map(drop)
    }

    pub(super) fn render_with_tools(&mut self, target: &wgpu::Texture) -> Result<(), RenderError> {
        let query_state = |bench: &Self| bench.renderer.debug_draw().query().map(|query| query.fingerprint());
        let query_before = query_state(self);
        self.tools.render(&mut self.renderer, target)?;
        self.tools.has_news = self.poll_read_backs() || query_state(self) != query_before;
        Ok(())
    }

    /// Gives a comparison its copy of the scene, and returns whether it did. One that cannot be made is switched off.
    pub(super) fn poll_second_side(&mut self) -> bool {
        self.tools.prepare_second_side(&self.renderer).unwrap_or_else(|error| {
            self.say(Severity::Error, error);
            self.change_settings(|settings| settings.compare = CompareMode::Off);
            true
        })
    }

    /// Returns whether the error against the path tracer has changed.
    pub(super) fn poll_truth_check(&mut self) -> bool {
        // A side that has not been drawn yet has no picture to measure.
        self.tools.update_truth_check(&self.renderer).unwrap_or(false)
    }

    /// Takes what the GPU has delivered for the tools, without waiting. Returns whether there is anything new to show.
    pub(super) fn poll_read_backs(&mut self) -> bool {
        let has_dropped = self.tools.pixel.drop_renumbered(&self.renderer);
        if !self.tools.is_waiting() {
            return has_dropped;
        }
        self.renderer.gpu().poll();
        let has_pixel_news = self.tools.poll_pixel(&self.renderer).unwrap_or_else(|error| {
            self.say(Severity::Error, error);
            self.change_settings(|settings| settings.panel = Panel::Settings);
            true
        });
        let has_preview = self.tools.preview.poll(&self.renderer).unwrap_or_else(|error| {
            self.say(Severity::Error, error);
            self.tools.preview = PreviewTool::default();
            true
        });
        let has_reading = self.tools.meter.poll(&self.renderer);
        has_dropped || has_pixel_news || has_preview || has_reading
    }

    /// Returns whether the GPU's first times have arrived, which may be after the window has stopped drawing.
    pub(super) fn poll_gpu_times(&mut self) -> bool {
        let has_first = self.history.poll_gpu_times(&mut self.renderer);
        let has_second = self.tools.poll_second_gpu_times();
        has_first || has_second
    }

    /// For captures: waits until the tools have all their results.
    pub fn finish_read_backs(&mut self) -> Result<(), GpuError> {
        while self.tools.is_waiting() {
            self.tools.preview.hurry();
            self.renderer.gpu().wait()?;
            self.poll_read_backs();
        }
        Ok(())
    }

    /// Reloads the shaders if their files have changed, and returns whether they have.
    pub(super) fn poll_shader_files(&mut self) -> bool {
        let Some(texts) = self.tools.changed_shaders() else { return false };
        match self.tools.try_shaders(&mut self.renderer, texts, self.size) {
            Ok(()) => {
                self.compiling.start_afresh();
                self.say(Severity::Note, "Shaders reloaded");
            }
            Err(error) => self.say(Severity::Error, error),
        }
        true
    }
}
