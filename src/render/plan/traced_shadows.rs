//! What traced shadows need of a view.

use super::summary::GpuSceneSummary;
use crate::render::interface::Features;
use crate::scene::{Lighting, Scene, Settings};

/// The `trace_shadows` pass walks a pixel's list at one go, where shading would take a longer one in batches.
const MAX_BRUTE_FORCE_LIGHTS: usize = 2048;

/// Whether one frame's rays leave noise, so that shadows have to be gathered over frames and filtered.
pub fn has_shadow_noise(settings: &Settings, summary: &GpuSceneSummary) -> bool {
    summary.has_traced_shadows && (settings.shadow_rays > 0 || summary.has_light_shapes)
}

/// For the opaque surfaces of a lit view.
pub fn traced_shadow_features(settings: &Settings, summary: &GpuSceneSummary) -> Features {
    if !summary.has_traced_shadows {
        return Features::empty();
    }
    let mut features = Features::TRACED_SHADOWS | Features::PIXEL_SHADOWS;
    // With MSAA, a thin surface may lie between the samples that the budget was spent on.
    features.set(Features::INLINE_RAYS, settings.shadow_rays == 0 || settings.msaa > 1);
    features | summary.ray_features
}

/// Whether shadow rays find their lights in the cluster lists, even if shading does not.
pub fn traces_from_lists(scene: &Scene, settings: &Settings) -> bool {
    settings.lighting == Lighting::Clustered || scene.lights.len() > MAX_BRUTE_FORCE_LIGHTS
}
