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
pub struct History(VecDeque<Sample>);

impl History {
    pub const FRAMES: usize = 120;

    pub fn push(&mut self, frame_ms: f64, renderer: &mut Renderer) {
        self.0.truncate(Self::FRAMES - 1);
        self.0.push_front(Sample { frame_ms, stats: renderer.stats(), gpu: renderer.gpu_times() });
    }

    /// The latest first.
    pub fn samples(&self) -> impl Iterator<Item = &Sample> + Clone {
        self.0.iter()
    }

    /// Over the last frames, but not over more than a second or so when they are slow.
    pub fn mean(&self, value: impl Fn(&Sample) -> Option<f64>) -> Option<f64> {
        let frames = ((1000.0 / self.0.front()?.frame_ms) as usize).clamp(1, AVERAGED_FRAMES);
        let (sum, count) =
            self.samples().take(frames).filter_map(value).fold((0.0, 0.0), |(sum, count), ms| (sum + ms, count + 1.0));
        (count > 0.0).then(|| sum / count)
    }
}
