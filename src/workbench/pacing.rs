//! Feeds a window's frame times to its dynamic scale, and tells the user what comes of them.

use super::scale::{DynamicScale, FrameCost, GpuCost};
use super::{Severity, Workbench};
use crate::render::{GpuStage, TimedFrame};
use crate::scene::CompareMode;
use glam::UVec2;

/// A software adapter cannot keep up with a display. It aims for this interval instead.
const SOFTWARE_TARGET_MS: f64 = 200.0;

/// What the window has measured of a frame.
#[derive(Clone, Copy, Debug)]
pub struct FramePace {
    /// From the start of the frame before. None if the window was idle in between.
    pub interval_ms: Option<f64>,
    /// The CPU's work, without its waits for the GPU and the display.
    pub cpu_ms: f64,
    /// The time between two refreshes of the display.
    pub refresh_ms: f64,
}

impl Workbench {
    /// What `render_scale` is multiplied by in the next frame.
    pub fn dynamic_scale(&self) -> f32 {
        self.active_scale().map_or(1.0, DynamicScale::scale)
    }

    /// The size at which the next frame will draw the scene.
    pub fn drawn_size(&self) -> UVec2 {
        self.renderer.drawn_size(self.size, self.dynamic_scale())
    }

    /// Call this when the user moves the pointer or presses a key.
    pub fn note_input(&mut self) {
        if let Some(scale) = self.active_scale_mut() {
            scale.note_input();
        }
    }

    /// Call this after each frame that the window has shown.
    pub fn adjust_scale(&mut self, pace: FramePace) {
        let picture = self.renderer.picture_number();
        let has_changed = self.last_picture.replace(picture) != Some(picture);
        let drawn_scale = self.renderer.dynamic_scale();
        let cost = self.frame_cost(pace);
        let Some(scale) = self.active_scale_mut() else { return };
        scale.note_frame(drawn_scale, has_changed, cost);

        // After the first time, the readout alone says so.
        if drawn_scale < 1.0 && !std::mem::replace(&mut self.has_told_of_scale, true) {
            let is_software = self.adapter.as_ref().is_some_and(|adapter| adapter.is_software());
            let reason = if is_software { "Software adapter" } else { "Frames missed the display's rate" };
            let remedy = "--set dynamic_scale=false keeps it full";
            let text = format!("{reason}: render scale lowered to {drawn_scale} while the picture moves ({remedy})");
            self.say(Severity::Note, text);
        }
    }

    pub(super) fn wants_frame_for_scale(&self) -> bool {
        // Loading needs the processor, and ends with a frame anyway.
        self.progress().is_none() && self.active_scale().is_some_and(DynamicScale::wants_frame)
    }

    /// None for a frame that says nothing about the next ones.
    fn frame_cost(&self, pace: FramePace) -> Option<FrameCost> {
        let interval_ms = pace.interval_ms?;
        if self.renderer.stats().probes_pending > 0 || self.progress().is_some() {
            return None;
        }
        if self.adapter.as_ref()?.is_software() {
            let gpu = Some(GpuCost { ms: interval_ms, scale: self.renderer.dynamic_scale() });
            return Some(FrameCost { interval_ms, cpu_ms: 0.0, gpu, target_ms: SOFTWARE_TARGET_MS });
        }
        // The timestamps cover only the first side of a comparison.
        let is_one_side = self.settings().compare == CompareMode::Off;
        let gpu = self.renderer.timed_frame().filter(|_| is_one_side).and_then(gpu_cost);
        Some(FrameCost { interval_ms, cpu_ms: pace.cpu_ms, gpu, target_ms: pace.refresh_ms })
    }

    fn may_lower_scale(&self) -> bool {
        let settings = self.settings();
        // A wave of paths costs the same at any scale, and another scale would throw the gathered ones away.
        settings.dynamic_scale
            && settings.render_scale == self.record().own_settings.render_scale
            && !self.traces_paths()
    }

    fn active_scale(&self) -> Option<&DynamicScale> {
        self.adapter.as_ref()?.scale.as_ref().filter(|_| self.may_lower_scale())
    }

    fn active_scale_mut(&mut self) -> Option<&mut DynamicScale> {
        let is_on = self.may_lower_scale();
        self.adapter.as_mut()?.scale.as_mut().filter(|_| is_on)
    }
}

/// None unless every stage was measured.
fn gpu_cost(frame: TimedFrame) -> Option<GpuCost> {
    let ms = GpuStage::ALL.iter().map(|&stage| frame.times.measured_ms(stage)).sum::<Option<f64>>()?;
    Some(GpuCost { ms, scale: frame.dynamic_scale })
}
