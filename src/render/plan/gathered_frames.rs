//! How long the effects take that gather their result over several frames.

use super::path_waves::PathWaves;
use super::request::JITTER_COUNT;
use super::summary::GpuSceneSummary;
use super::traced_shadows::has_shadow_noise;
use crate::scene::{Settings, ViewMode};
use glam::UVec2;

/// For shadows with noise, and for cones.
const NOISY_FRAMES: u32 = 32;
/// A reflection shows the frame before, so each frame adds one mirror within a mirror.
const REFLECTION_FRAMES: u32 = 4;

/// How many frames of one picture it takes to settle it. A capture draws just so many.
pub fn frames_to_gather(settings: &Settings, summary: &GpuSceneSummary, size: UVec2) -> u32 {
    match settings.view {
        ViewMode::PathTraced => PathWaves::new(settings, summary, size).frame_count(),
        view if view.is_shaded() && settings.has_voxels() => NOISY_FRAMES,
        ViewMode::Lit if has_shadow_noise(settings, summary) => NOISY_FRAMES,
        ViewMode::Lit if settings.taa => JITTER_COUNT,
        view if view.is_shaded() && settings.ssr => REFLECTION_FRAMES,
        _ => 1,
    }
}
