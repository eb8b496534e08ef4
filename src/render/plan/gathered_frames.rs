//! How long the effects take that gather their result over several frames.

use super::path_waves::PathWaves;
use super::request::JITTER_COUNT;
use super::summary::GpuSceneSummary;
use super::traced_shadows::has_shadow_noise;
use crate::scene::{Settings, ViewMode};
use glam::UVec2;

const NOISY_SHADOW_FRAMES: u32 = 32;

/// How many frames of one picture it takes to settle it. A capture draws just so many.
pub fn frames_to_gather(settings: &Settings, summary: &GpuSceneSummary, size: UVec2) -> u32 {
    match settings.view {
        ViewMode::PathTraced => PathWaves::new(settings, summary, size).frame_count(),
        ViewMode::Lit if has_shadow_noise(settings, summary) => NOISY_SHADOW_FRAMES,
        ViewMode::Lit if settings.taa => JITTER_COUNT,
        _ => 1,
    }
}
