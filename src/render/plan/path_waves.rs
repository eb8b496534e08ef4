//! Cuts the path tracer's work into waves, one for each frame.

use super::summary::GpuSceneSummary;
use crate::scene::Settings;
use glam::UVec2;
use std::ops::Range;

/// A picture's paths are numbered sample after sample.
#[derive(Clone, Copy, Debug)]
pub struct PathWaves {
    /// The pixels of whole blocks of 8 by 8, as in shaders/lib/path/pixels.wgsl.
    pub paths_per_sample: u64,
    pub paths_per_frame: u64,
    path_count: u64,
}

impl PathWaves {
    pub fn new(settings: &Settings, summary: &GpuSceneSummary, size: UVec2) -> Self {
        let paths_per_sample = u64::from(size.x.next_multiple_of(8)) * u64::from(size.y.next_multiple_of(8));
        let path_count = paths_per_sample * u64::from(settings.path_samples);
        Self { paths_per_sample, paths_per_frame: path_count.min(summary.paths_per_frame.into()), path_count }
    }

    pub fn frame_count(&self) -> u32 {
        self.path_count.div_ceil(self.paths_per_frame).min(u32::MAX.into()) as u32
    }

    /// The paths of one frame of a picture. There are none once it is finished.
    pub fn wave(&self, frame: u32) -> Range<u64> {
        let start_of = |frame: u64| self.path_count.min(frame * self.paths_per_frame);
        start_of(frame.into())..start_of(u64::from(frame) + 1)
    }

    /// How many samples every pixel has after that frame.
    pub fn samples_after(&self, frame: u32) -> u32 {
        (self.wave(frame).end / self.paths_per_sample) as u32
    }
}
