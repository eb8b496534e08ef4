//! Runs the tools on the workbench's renderer, and tells the user when one of them fails.

use super::preview_tool::PreviewTool;
use super::{Severity, Workbench};
use crate::gpu::GpuError;
use crate::render::RenderError;
use crate::scene::{CompareMode, Panel, Settings};

impl Workbench {
    pub fn second_settings(&self) -> Settings {
        self.tools.second_settings(self.settings())
    }

    pub fn render_with_tools(&mut self, target: &wgpu::Texture) -> Result<(), RenderError> {
        let query_state = |bench: &Self| bench.renderer.debug_draw().query().map(|query| query.fingerprint());
        let query_before = query_state(self);
        let is_capture = self.adapter.is_none();
        self.tools.render(&mut self.renderer, target, is_capture)?;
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
        has_dropped || has_pixel_news || has_preview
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
