//! Turns a scene and its settings into what the shaders are told.

use super::ground::ground_record;
use super::refined_layout::RefinedLayout;
use super::request::{Purpose, ViewRequest};
use super::screen_light::screen_light_features;
use super::summary::GpuSceneSummary;
use super::traced_shadows::traced_shadow_features;
use crate::render::interface::constants::VIEW_LIGHT_COUNTS;
use crate::render::interface::{Features, records};
use crate::scene::{Lighting, Scene, Settings, ViewMode};
use crate::visibility::{ClusterGridUniform, LiveScene};
use glam::{Vec3, Vec4};
use std::ops::Range;

/// In a very small scene, the fog volume starts nearer than usual: after at most this share of its depth.
const MAX_UNLIT_FOG_SHARE: f32 = 0.05;

/// The features that do not depend on a material.
pub fn view_features(scene: &Scene, summary: &GpuSceneSummary, request: &ViewRequest) -> Features {
    let settings = &request.settings;
    let is_lit = settings.view == ViewMode::Lit && request.purpose != Purpose::CountingLights;
    let has_probes = settings.probes && summary.probe_count > 0;
    let has_decals = settings.decals && !scene.decals.is_empty();
    let has_local_lights = scene.lights.len() > summary.directional_count as usize;
    let has_lists = settings.lighting == Lighting::Clustered && (has_local_lights || has_decals || has_probes);

    let shows_only_indirect = settings.view == ViewMode::Indirect;
    let shows_smoke = settings.volumes && summary.smoke_count > 0 && (is_lit || settings.view == ViewMode::SmokeSteps);

    let mut features = screen_light_features(request);
    let has_screen_light = features.intersects(Features::INDIRECT | Features::SSR);
    features.set(Features::BRUTE_FORCE, settings.lighting == Lighting::BruteForce);
    features.set(Features::REFINED, has_lists && settings.cluster_refine && settings.prepass);
    features.set(Features::DECALS, has_decals);
    features.set(Features::DECAL_TEXTURES, has_decals && summary.has_decal_textures);
    features.set(Features::PROBES, has_probes);
    features.set(Features::AMBIENT, has_probes || has_screen_light || scene.environment_tint() != Vec3::ZERO);
    features.set(Features::ENVIRONMENT_MAP, scene.environment.map.is_some());
    features.set(Features::DIRECTIONAL, summary.directional_count > 0);
    features.set(Features::CASCADES, summary.has_cascades);
    features.set(Features::LOCAL_SHADOW_MAPS, summary.has_local_shadow_maps);
    features.set(Features::CASCADE_BLEND, summary.has_cascades && cascade_blend(scene, settings) > 0.0);
    features.set(Features::PROJECTORS, settings.projectors && summary.has_projectors);
    features.set(Features::LIGHT_SHAPES, summary.has_light_shapes);
    features.set(Features::LIGHT_PROFILES, summary.has_light_profiles);
    features.set(Features::FOG, is_lit && settings.fog_density > 0.0);
    features.set(Features::SMOKE, shows_smoke);
    features.set(Features::MSAA, settings.msaa > 1);
    features.set(Features::SPECULAR_AA, settings.specular_aa);
    features.set(Features::ONLY_INDIRECT, shows_only_indirect);
    features.set(Features::DEBUG_VIEW, !is_lit && !shows_only_indirect);
    if is_lit {
        features |= traced_shadow_features(settings, summary);
    }
    features
}

/// The record for the first batch of lights. [`ViewPlan`](super::ViewPlan) adds where the smoke in view lies.
pub fn shading_record(
    live: &LiveScene,
    summary: &GpuSceneSummary,
    request: &ViewRequest,
    grid: ClusterGridUniform,
    refined: RefinedLayout,
    batch_size: u32,
) -> records::Shading {
    let scene = live.scene();
    let settings = &request.settings;
    let fog_depths = fog_depths(live, request);
    records::Shading {
        grid,
        refined_quarters: 2 * refined.tiles,
        segments_start: refined.segments_start,
        pool_start: refined.pool_start,
        pool_end: refined.pool_end,
        batch_start: 0,
        batch_size,
        view_mode: if request.purpose == Purpose::CountingLights { VIEW_LIGHT_COUNTS } else { settings.view as u32 },
        light_count: scene.lights.len() as u32,
        directional_count: summary.directional_count,
        decal_count: scene.decals.len() as u32,
        probe_count: summary.probe_count,
        environment_cube: summary.environment_cube,
        environment_tint: scene.environment_tint() * summary.environment_scale,
        exposure: request.exposure(),
        environment_mean: scene.environment_tint() * summary.environment_mean,
        shadow_texel_uv: (summary.shadow_atlas_side.unwrap_or(1) as f32).recip(),
        fog_density: settings.fog_density,
        fog_anisotropy: settings.fog_anisotropy,
        fog_near: fog_depths.start,
        fog_far: fog_depths.end,
        frames_since_cut: request.history.frames_since_cut,
        frames_at_rest: request.history.frames_at_rest(),
        shadow_rays: settings.shadow_rays,
        has_taa: request.has_taa().into(),
        fog_color: settings.fog_color,
        fog_falloff: settings.fog_falloff,
        fog_height: (f64::from(settings.fog_height) - scene.origin().y) as f32,
        beam_samples: if summary.has_narrow_beams { settings.fog_beam_samples } else { 1 },
        smoke_count: summary.smoke_count,
        skips_empty_smoke: settings.volume_skip.into(),
        cascade_blend: cascade_blend(scene, settings),
        terrain_error: if scene.terrain.is_some() { terrain_error_plane(request) } else { Vec4::ZERO },
        ground: scene.terrain.as_ref().map(ground_record).unwrap_or_default(),
        ..records::Shading::default()
    }
}

/// The error grows with the depth in the view that chose the detail. That is the frozen one, if there is one.
fn terrain_error_plane(request: &ViewRequest) -> Vec4 {
    let chooser = request.culling_view();
    let error_metres = request.settings.terrain_error * chooser.pixel_metres(request.size.y);
    if chooser.orthographic {
        return error_metres * Vec4::W;
    }
    error_metres * chooser.forward.extend(chooser.depth_of(request.view.eye))
}

/// Over open ground, the line where one cascade gives way to the next has nothing to hide behind.
fn cascade_blend(scene: &Scene, settings: &Settings) -> f32 {
    settings.shadow_blend.fixed().unwrap_or(if scene.terrain.is_some() { 0.2 } else { 0.0 })
}

/// The depths at which the fog volume starts and ends.
///
/// They stay put when the near plane makes way for something, because the fog would flicker if its cells moved.
pub fn fog_depths(live: &LiveScene, request: &ViewRequest) -> Range<f32> {
    let ViewRequest { view, usual_near, settings, .. } = request;
    // Less than a hundredth of any light gets through five mean free paths. Fog that thins upward has no such depth.
    let opaque_depth = if settings.fog_falloff > 0.0 { f32::MAX } else { usual_near + 5.0 / settings.fog_density };
    let well_past_the_scene = live.reach_from(view.eye).map_or(f32::MAX, |reach| 2.0 * reach);
    let far = settings.fog_far.fixed().unwrap_or(opaque_depth.min(well_past_the_scene)).min(view.far);
    let near = usual_near.min(MAX_UNLIT_FOG_SHARE * far).max(view.near);
    near..if far > near { far } else { view.far }
}
