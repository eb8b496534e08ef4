//! Keeps the Timings panel's preview up to date, without a frame ever waiting for it.

use crate::gpu::GpuError;
use crate::render::Renderer;
use crate::render::tools::{Preview, Previews};
use crate::scene::Image;
use std::time::{Duration, Instant};

/// The same preview is taken no more often than this.
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct PreviewTool {
    previews: Option<Previews>,
    /// Wanted by a frame that came after the last request.
    wanted: Option<Preview>,
    /// The kind that was requested last, and when.
    requested: Option<(Preview, Instant)>,
    latest: Option<(Preview, Image)>,
    /// Whether the panel has yet to take `latest`.
    is_new: bool,
}

impl PreviewTool {
    /// Call this in each frame that shows the preview. So the last frame before the window idles gets one too.
    pub fn want(&mut self, preview: Preview) {
        self.wanted = Some(preview);
    }

    /// The picture, if it has changed since the last call.
    pub fn take_new(&mut self) -> Option<(Preview, Image)> {
        if std::mem::take(&mut self.is_new) { self.latest.clone() } else { None }
    }

    /// Whether a picture is still to come.
    pub fn is_waiting(&self) -> bool {
        self.wanted.is_some() || self.previews.as_ref().is_some_and(Previews::is_busy)
    }

    /// Lets the next picture be taken at once.
    pub fn hurry(&mut self) {
        self.requested = None;
    }

    /// Takes a picture that has arrived, and asks for the next if that is due. Returns whether the picture differs.
    pub fn poll(&mut self, renderer: &Renderer) -> Result<bool, GpuError> {
        if !self.is_waiting() {
            return Ok(false);
        }
        let previews = match &mut self.previews {
            Some(previews) => previews,
            empty => empty.insert(Previews::new(renderer.gpu())?),
        };
        let arrived = previews.take();
        let has_changed = arrived.is_some() && arrived != self.latest;
        if has_changed {
            self.latest = arrived;
            self.is_new = true;
        }
        let is_recent =
            |wanted| self.requested.is_some_and(|(kind, at)| kind == wanted && at.elapsed() < REFRESH_INTERVAL);
        if let Some(wanted) = self.wanted
            && !previews.is_busy()
            && !is_recent(wanted)
        {
            previews.request(renderer.last_frame(), wanted);
            self.requested = Some((wanted, Instant::now()));
            self.wanted = None;
        }
        Ok(has_changed)
    }
}
