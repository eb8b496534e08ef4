//! The times of the last frames.

use crate::render::{CpuStage, FrameStats, GpuStage, GpuTimes, Renderer};
use std::collections::VecDeque;

/// Figures are means over this many frames, so that they can be read.
const AVERAGED_FRAMES: usize = 20;

pub struct Sample {
    pub frame_ms: f64,
    pub stats: FrameStats,
    pub gpu: Option<GpuTimes>,
}

impl Sample {
    pub fn cpu_ms(&self) -> Option<f64> {
        Some(CpuStage::ALL.iter().map(|&stage| self.stats.cpu_ms(stage)).sum())
    }

    pub fn gpu_ms(&self) -> Option<f64> {
        self.gpu.map(|times| GpuStage::ALL.iter().map(|&stage| times.ms(stage)).sum())
    }
}

#[derive(Default)]
pub struct History {
    /// The latest first.
    samples: VecDeque<Sample>,
    /// Whether the last poll found any of the GPU's times to show.
    had_gpu_times: bool,
}

impl History {
    pub const FRAMES: usize = 120;

    pub fn push(&mut self, frame_ms: f64, renderer: &mut Renderer) {
        self.samples.truncate(Self::FRAMES - 1);
        renderer.poll_gpu();
        let gpu = renderer.timed_frame().map(|frame| frame.times);
        self.samples.push_front(Sample { frame_ms, stats: renderer.stats(), gpu });
    }

    /// Takes times that arrive after the last frame. Returns whether there were none to show before. Newer times are
    /// no reason to draw, since that frame would have times too, and the window would never idle.
    pub fn poll_gpu_times(&mut self, renderer: &mut Renderer) -> bool {
        if renderer.is_timing()
            && let Some(latest) = self.samples.front_mut()
        {
            renderer.poll_gpu();
            latest.gpu = renderer.timed_frame().map(|frame| frame.times);
        }
        // A quick GPU delivers them with the frame itself, which is still too late for that frame's readout.
        let has_times = self.mean(Sample::gpu_ms).is_some();
        let had_times = std::mem::replace(&mut self.had_gpu_times, has_times);
        has_times && !had_times
    }

    /// The latest first.
    pub fn samples(&self) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.iter()
    }

    /// The mean over the last frames that have a value. Slow frames are averaged over about a second at most.
    pub fn mean(&self, value: impl Fn(&Sample) -> Option<f64>) -> Option<f64> {
        let frames_per_second = 1000.0 / self.samples.front()?.frame_ms;
        let frames = (frames_per_second as usize).clamp(1, AVERAGED_FRAMES);
        let mut sum = 0.0;
        let mut count = 0.0;
        for value in self.samples().take(frames).filter_map(value) {
            sum += value;
            count += 1.0;
        }
        if count > 0.0 { Some(sum / count) } else { None }
    }
}
