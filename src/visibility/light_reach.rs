//! How bright each light is, and how far it reaches, once the settings and the exposure have had their say.

use crate::geometry::Aabb;
use crate::scene::{Light, LightKind, Scene};
use std::f32::consts::PI;

/// Automatic exposure aims the brighter half of what is lit at this luminance.
pub(crate) const TARGET_LUMINANCE: f32 = 0.3;
/// This many lights in every cluster cost as much as thousands of small ones.
const FAR_REACHING_LIGHTS_TO_WARN_OF: usize = 32;

/// The light with `light.scale` applied, and a range even if it was given none.
pub(super) fn resolved(scene: &Scene, light: &Light, exposure_stops: f32) -> Light {
    let scale = if light.model_node.is_some() { scene.settings.light_scale } else { 1.0 };
    let most = 1e37 / light.color.max_element().max(1.0);
    let scaled = Light { intensity: (light.intensity * scale).min(most), ..*light };
    Light { range: Some(scaled.range_or_cutoff(scene.settings.light_cutoff / exposure_stops.exp2())), ..scaled }
}

/// The exposure that would suit the scene if all its light fell evenly on grey walls around it. It stands in until
/// a picture has been metered, and where there is no GPU to draw one.
pub(super) fn estimated_stops(scene: &Scene, bounds: Aabb) -> f32 {
    const ALBEDO: f32 = 0.5;
    let bounds: Aabb = scene.lights.iter().map(|light| Aabb::from_points([light.position])).chain([bounds]).collect();
    let lux = |light: &Light| {
        let steradians = match light.kind {
            LightKind::Point => 4.0 * PI,
            LightKind::Spot { outer_degrees, .. } => 2.0 * PI * (1.0 - outer_degrees.to_radians().cos()),
            LightKind::Directional => bounds.surface_area(),
        };
        resolved(scene, light, 0.0).intensity * light.color.max_element() * steradians / bounds.surface_area()
    };
    let stops = (TARGET_LUMINANCE * PI / (ALBEDO * scene.lights.iter().map(lux).sum::<f32>())).log2();
    if stops.is_finite() { stops.round().clamp(-40.0, 40.0) } else { 0.0 }
}

/// Says so if many lights reach across the whole scene.
pub(super) fn range_warning(scene: &Scene, bounds: Aabb, exposure_stops: f32) -> Option<String> {
    let across = if bounds.is_valid() { bounds.size().length() } else { return None };
    let reaches_across = |light: &&Light| {
        light.kind != LightKind::Directional && resolved(scene, light, exposure_stops).range >= Some(across)
    };
    let (count, rangeless) = (scene.lights.iter().filter(reaches_across))
        .fold((0, 0), |(count, rangeless), light| (count + 1, rangeless + usize::from(light.range.is_none())));
    let remedy = match rangeless {
        0 => "shorten their ranges".into(),
        _ => format!("{rangeless} have no range: give them one, or raise `light.cutoff`"),
    };
    (count >= FAR_REACHING_LIGHTS_TO_WARN_OF).then(|| {
        format!("{count} lights reach across the whole scene ({across:.3} m), so every cluster lists them; {remedy}")
    })
}
