//! How long the effects take that gather their result over several frames.

use super::summary::GpuSceneSummary;
use super::traced_shadows::has_shadow_noise;
use crate::scene::{Settings, ViewMode};

const NOISY_SHADOW_FRAMES: u32 = 32;

/// How many frames of one picture it takes to settle it. A capture draws just so many.
pub fn frames_to_gather(settings: &Settings, summary: &GpuSceneSummary) -> u32 {
    let mut frames = 1;
    if settings.view == ViewMode::Lit && has_shadow_noise(settings, summary) {
        frames = frames.max(NOISY_SHADOW_FRAMES);
    }
    frames
}
