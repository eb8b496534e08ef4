//! Keeps the readout's count of lights for each pixel up to date, without a frame ever waiting for it.

use crate::render::tools::LightMeter;
use crate::render::{LightsPerPixel, Renderer};
use crate::scene::Camera;
use std::time::{Duration, Instant};

/// A frame that is metered has to store its depth, so in a moving picture only some are.
const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct MeterTool {
    /// Whether anyone is looking at the reading.
    pub is_shown: bool,
    meter: Option<LightMeter>,
    /// Whether the last frame is still to be metered.
    is_due: bool,
    prepared_at: Option<Instant>,
    last_camera: Option<Camera>,
    /// Whether a frame that may be the last has gone unmetered.
    is_owed_a_frame: bool,
    reading: Option<LightsPerPixel>,
}

impl MeterTool {
    pub fn reading(&self) -> Option<LightsPerPixel> {
        self.reading
    }

    /// Call this before a frame. `may_be_last` says that the window may idle after it.
    pub fn prepare_frame(&mut self, renderer: &mut Renderer, may_be_last: bool) {
        let camera = Some(renderer.camera());
        let is_at_rest = std::mem::replace(&mut self.last_camera, camera) == camera && may_be_last;
        self.is_due = self.is_shown && (is_at_rest || self.prepared_at.is_none_or(|at| at.elapsed() > INTERVAL));
        self.is_owed_a_frame = self.is_shown && may_be_last && !self.is_due;
        if self.is_due {
            self.prepared_at = Some(Instant::now());
            renderer.keep_next_depth();
        }
    }

    pub(super) fn is_owed_a_frame(&self) -> bool {
        self.is_owed_a_frame
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.is_due || self.meter.as_ref().is_some_and(LightMeter::is_busy)
    }

    /// Takes a reading that has arrived, and meters the last frame if that is due. Returns whether the reading differs.
    pub(super) fn poll(&mut self, renderer: &Renderer) -> bool {
        if !self.is_waiting() {
            return false;
        }
        let meter = self.meter.get_or_insert_with(|| LightMeter::new(renderer.gpu()));
        let old = std::mem::replace(&mut self.reading, meter.latest());
        if self.is_due && !meter.is_busy() {
            self.is_due = false;
            meter.request(renderer.last_frame());
        }
        // A picture that is jittered never reads the same twice, and the window must still come to rest.
        match (old, self.reading) {
            (Some(old), Some(new)) => (old.evaluated - new.evaluated).abs() > 0.02 * new.evaluated,
            (old, new) => old.is_some() != new.is_some(),
        }
    }
}
