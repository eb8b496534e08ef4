//! Keeps the GPU's times of the latest frame that has them.

use super::stats::{GpuStage, GpuTimes};
use crate::gpu::timer::GpuTimer;
use crate::gpu::{Gpu, GpuError};

#[derive(Clone, Copy, Debug)]
pub struct TimedFrame {
    pub times: GpuTimes,
    /// The renderer's dynamic scale in that frame, which may have changed since.
    pub dynamic_scale: f32,
}

#[derive(Debug)]
pub struct FrameTiming {
    /// None if the device has no timestamps.
    timer: Option<GpuTimer<GpuStage>>,
    /// None also if the driver's timestamps for that frame were of no use.
    latest: Option<TimedFrame>,
    /// Of the frame that the timer is busy with.
    dynamic_scale: f32,
    is_last_frame_timed: bool,
}

impl FrameTiming {
    pub fn new(gpu: &Gpu) -> Self {
        Self { timer: GpuTimer::new(gpu), latest: None, dynamic_scale: 1.0, is_last_frame_timed: false }
    }

    /// The timer for this frame, unless an earlier frame still has it.
    pub fn begin_frame(&mut self, dynamic_scale: f32) -> Option<&mut GpuTimer<GpuStage>> {
        let timer = self.timer.as_mut().filter(|timer| timer.is_ready());
        self.is_last_frame_timed = timer.is_some();
        if self.is_last_frame_timed {
            self.dynamic_scale = dynamic_scale;
        }
        timer
    }

    pub fn latest(&self) -> Option<TimedFrame> {
        self.latest
    }

    /// Whether a frame's times are still to come.
    pub fn is_waiting(&self) -> bool {
        self.timer.as_ref().is_some_and(|timer| !timer.is_ready())
    }

    /// Whether the last frame is complete, and only its times are still to come.
    pub fn is_reading_last_frame(&self) -> bool {
        self.is_last_frame_timed && self.timer.as_ref().is_some_and(GpuTimer::is_reading)
    }

    /// Takes what the device has delivered.
    pub fn advance(&mut self) {
        if let Some(passes) = self.timer.as_mut().and_then(GpuTimer::advance) {
            let dynamic_scale = self.dynamic_scale;
            self.latest = GpuTimes::from_passes(passes).map(|times| TimedFrame { times, dynamic_scale });
        }
    }

    /// Waits for the times that are still to come.
    pub fn finish(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        // One wait for the frame's work, and one for its timestamps.
        for _step in 0..2 {
            if self.is_waiting() {
                gpu.wait()?;
                self.advance();
            }
        }
        Ok(())
    }
}
