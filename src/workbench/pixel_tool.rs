//! Keeps the Pixel panel's answer up to date, without a frame ever waiting for it.

use crate::gpu::GpuError;
use crate::render::Renderer;
use crate::render::tools::{Inspection, Inspector};
use crate::visibility::Revisions;
use glam::Vec2;

#[derive(Debug, thiserror::Error)]
pub enum PixelToolError {
    #[error("This device's fragment shaders cannot write to buffers, which the inspector needs")]
    Unsupported,
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

#[derive(Default)]
pub struct PixelTool {
    inspector: Option<Inspector>,
    inspection: Option<Inspection>,
    /// The state of the scene whose items the inspection names.
    inspected: Revisions,
    /// Whether a frame has been drawn since the inspector was last asked.
    is_outdated: bool,
}

impl PixelTool {
    /// The latest answer, which is a frame or more behind the picture. None where no surface covers the pixel.
    pub fn inspection(&self) -> Option<&Inspection> {
        self.inspection.as_ref()
    }

    /// Whether an answer about the last frame is still to come.
    pub fn is_waiting(&self) -> bool {
        self.is_outdated || self.inspector.as_ref().is_some_and(Inspector::is_busy)
    }

    pub fn note_new_frame(&mut self) {
        self.is_outdated = true;
    }

    /// Drops an answer whose numbers now name other items, since the next may be some frames in coming. Returns
    /// whether there was one.
    pub fn drop_renumbered(&mut self, renderer: &Renderer) -> bool {
        let is_renumbered = !self.inspected.has_same_items_as(&renderer.live_scene().revisions());
        is_renumbered && self.inspection.take().is_some()
    }

    /// Takes an answer that has arrived, and asks about the last frame if that is due. Returns whether the answer differs.
    pub fn poll(&mut self, renderer: &Renderer) -> Result<bool, PixelToolError> {
        if !self.is_waiting() {
            return Ok(false);
        }
        let inspector = match &mut self.inspector {
            Some(inspector) => inspector,
            empty => empty.insert(Inspector::new(renderer.gpu()).ok_or(PixelToolError::Unsupported)?),
        };
        let mut has_changed = false;
        if let Some(mut answer) = inspector.take(renderer.last_frame()) {
            if let Some((inspection, frozen)) = answer.as_mut().zip(renderer.debug_draw().frozen()) {
                inspection.move_to_frozen(frozen, renderer.live_scene());
            }
            has_changed = answer != self.inspection;
            self.inspection = answer;
            self.inspected = renderer.live_scene().revisions();
        }
        if self.is_outdated && !inspector.is_busy() {
            self.is_outdated = false;
            let settings = renderer.settings();
            let pixel = Vec2::new(settings.pixel_x, settings.pixel_y) * renderer.stats().size.as_vec2();
            inspector.request(renderer.last_frame(), pixel.as_uvec2())?;
        }
        Ok(has_changed)
    }
}
