//! Draws a moving picture at the controller's scale, and a still one at full scale.

use super::controller::{FrameCost, GpuCost, ScaleController};

/// A picture that has not changed for this long is still.
const STILL_AFTER_MS: f64 = 250.0;
/// One change, such as a click on a setting, leaves a still picture at full scale. This many in a row are motion.
const FRAMES_OF_MOTION: u32 = 2;
/// Where a frame at full scale takes longer than this, any input lowers the scale, or even the overlay would lag.
const MAX_STILL_FRAME_MS: f64 = 100.0;

#[derive(Clone, Debug)]
pub struct DynamicScale {
    controller: ScaleController,
    is_still: bool,
    unchanged_ms: f64,
    /// How many of the last frames, in a row, showed something new.
    changed_frames: u32,
    /// Of the last frame.
    drawn_scale: f32,
    /// What the last frame took, or would have taken, at full scale.
    full_frame_ms: f64,
}

impl DynamicScale {
    /// A moving picture starts at `max_scale`, and stays between the two.
    pub fn new(min_scale: f64, max_scale: f64) -> Self {
        Self {
            controller: ScaleController::new(min_scale, max_scale),
            is_still: false,
            unchanged_ms: 0.0,
            changed_frames: 0,
            drawn_scale: 1.0,
            full_frame_ms: 0.0,
        }
    }

    /// The scale for the next frame.
    pub fn scale(&self) -> f32 {
        if self.is_still { 1.0 } else { self.controller.scale() }
    }

    /// Whether the window must go on drawing: to see if a change was the start of motion, or to get to full scale.
    pub fn wants_frame(&self) -> bool {
        self.changed_frames > 0 || self.drawn_scale < 1.0
    }

    pub fn note_input(&mut self) {
        if self.full_frame_ms > MAX_STILL_FRAME_MS {
            self.is_still = false;
            self.unchanged_ms = 0.0;
        }
    }

    /// `cost` is None for the first frame after a pause, which has no interval.
    pub fn note_frame(&mut self, drawn_scale: f32, has_changed: bool, cost: Option<FrameCost>) {
        let has_kept_scale = std::mem::replace(&mut self.drawn_scale, drawn_scale) == drawn_scale;
        self.changed_frames = if has_changed { self.changed_frames.saturating_add(1) } else { 0 };
        if let Some(cost) = cost {
            // An interval is the work of earlier frames, so it tells of this scale only if they had it too.
            let by_interval = has_kept_scale.then_some(GpuCost { ms: cost.interval_ms, scale: drawn_scale });
            if let Some(GpuCost { ms, scale }) = cost.gpu.or(by_interval) {
                self.full_frame_ms = ms / f64::from(scale).powi(2);
            }
            self.unchanged_ms += cost.interval_ms;
            if !self.is_still && drawn_scale == self.controller.scale() {
                self.controller.note_frame(cost);
            }
        }
        if has_changed {
            self.unchanged_ms = 0.0;
        }
        if self.changed_frames >= FRAMES_OF_MOTION {
            self.is_still = false;
        } else if self.unchanged_ms >= STILL_AFTER_MS {
            self.is_still = true;
        }
    }
}
