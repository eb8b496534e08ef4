//! How bright each light is, and how far it reaches, once the settings and the exposure have had their say.

use crate::geometry::Aabb;
use crate::scene::{Light, LightKind, Scene};
use std::f32::consts::PI;

/// Automatic exposure aims the brighter half of what is lit at this luminance.
pub(crate) const TARGET_LUMINANCE: f32 = 0.3;
/// Automatic exposure stays within this many stops either way.
pub(crate) const MAX_EXPOSURE_STOPS: f32 = 40.0;
/// This many lights in every cluster cost as much as thousands of small ones.
const FAR_REACHING_LIGHTS_TO_WARN_OF: usize = 32;

/// The light in its fixture, with `light.scale` applied, and with a range even if it was given none.
pub(super) fn shaded_light(scene: &Scene, light: &Light, exposure_stops: f32) -> Light {
    let light = &scene.fitted(light);
    let scaled = Light { intensity: scene.scaled_intensity(light), ..*light };
    let cutoff_lux = scene.settings.light_cutoff / exposure_stops.exp2();
    Light { kind: narrowed_kind(scene, light), range: Some(scaled.range_or_cutoff(cutoff_lux)), ..scaled }
}

/// A point light whose profile fits in a cone is a spot light, which fewer clusters list and fewer tiles shadow.
fn narrowed_kind(scene: &Scene, light: &Light) -> LightKind {
    // In cosines. It keeps the cone's own ramp, which is half as wide, outside the profile's light.
    const MARGIN: f32 = 0.002;
    let widest_degrees = light.profile.map_or(180.0, |profile| scene.profiles()[profile.index()].widest_degrees());
    if light.kind != LightKind::Point || widest_degrees > 90.0 {
        return light.kind;
    }
    let outer_degrees = (widest_degrees.to_radians().cos() - MARGIN).acos().to_degrees().min(90.0);
    LightKind::Spot { inner_degrees: outer_degrees, outer_degrees }
}

/// The exposure that would suit the scene if all its light fell evenly on grey walls around it. It stands in until
/// a picture has been metered, and where there is no GPU to draw one.
pub(super) fn estimated_stops(scene: &Scene, bounds: Aabb) -> f32 {
    const ALBEDO: f32 = 0.5;
    let bounds: Aabb = scene.lights.iter().map(|light| Aabb::from_points([light.position])).chain([bounds]).collect();
    let lux = |light: &Light| {
        // Candela times steradians is lumens, and so is a directional light's lux times square metres.
        let light = shaded_light(scene, light, 0.0);
        let spread = match light.kind {
            LightKind::Point => 4.0 * PI,
            LightKind::Spot { outer_degrees, .. } => 2.0 * PI * (1.0 - outer_degrees.to_radians().cos()),
            LightKind::Rect { .. } => PI,
            LightKind::Directional => bounds.surface_area(),
        };
        light.intensity * light.color.max_element() * spread / bounds.surface_area()
    };
    let total_lux: f32 = scene.lights.iter().map(lux).sum();
    // A matte wall's luminance is its albedo times its illuminance, over pi.
    let stops = (TARGET_LUMINANCE * PI / (ALBEDO * total_lux)).log2();
    if stops.is_finite() { stops.round().clamp(-MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS) } else { 0.0 }
}

/// Says so if many lights reach across the whole scene.
pub(super) fn range_warning(scene: &Scene, bounds: Aabb, exposure_stops: f32) -> Option<String> {
    if !bounds.is_valid() {
        return None;
    }
    let across = bounds.size().length();
    let reaches_across = |light: &&Light| {
        light.kind != LightKind::Directional && shaded_light(scene, light, exposure_stops).range >= Some(across)
    };
    let far_reaching = scene.lights.iter().filter(reaches_across);
    let count = far_reaching.clone().count();
    if count < FAR_REACHING_LIGHTS_TO_WARN_OF {
        return None;
    }
    let remedy = match far_reaching.filter(|light| light.range.is_none()).count() {
        0 => "shorten their ranges".into(),
        without_range => format!("{without_range} have no range: give them one, or raise `light.cutoff`"),
    };
    Some(format!("{count} lights reach across the whole scene ({across:.3} m), so every cluster lists them; {remedy}"))
}
