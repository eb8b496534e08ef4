//! Turns a scene and its settings into what the shading passes are told.

use super::passes::{FOG_SLICES, RefinedLayout};
use super::records::Shading;
use super::shaders::feature;
use super::world::World;
use crate::geometry::View;
use crate::scene::{Lighting, Settings, ViewMode};
use crate::visibility::ClusterGrid;
use glam::Vec3;

/// The `feature` bits that do not depend on the material, or on whether the lists are refined.
pub fn features(world: &World, settings: &Settings) -> u32 {
    let scene = world.live.scene();
    let has_probes = settings.probes && world.probe_count > 0;
    let has_decals = settings.decals && !scene.decals.is_empty();
    feature::bits_where([
        (feature::BRUTE_FORCE, settings.lighting == Lighting::BruteForce),
        (feature::DECALS, has_decals),
        (feature::DECAL_TEXTURES, has_decals && world.volumes.has_decal_textures),
        (feature::PROBES, has_probes),
        (feature::AMBIENT, has_probes || scene.environment_tint() != Vec3::ZERO),
        (feature::ENVIRONMENT_MAP, scene.environment.map.is_some()),
        (feature::DIRECTIONAL, !world.volumes.directional_lights.is_empty()),
        (feature::SHADOWS, world.shadows.plan.has_lights()),
        (feature::PROJECTORS, settings.projectors && world.volumes.has_projectors),
        (feature::FOG, settings.fog_density > 0.0 && settings.view == ViewMode::Lit),
        (feature::MSAA, settings.msaa > 1),
        (feature::SPECULAR_AA, settings.specular_aa),
        (feature::DEBUG_VIEW, settings.view != ViewMode::Lit),
    ])
}

/// The record for a single batch of lights.
pub fn record(
    world: &World,
    settings: &Settings,
    view: &View,
    grid: &ClusterGrid,
    refined: RefinedLayout,
    exposure: f32,
) -> Shading {
    let (scene, depths) = (world.live.scene(), grid.slice_depths());
    let slices = depths.len() - 1;
    let (first_slice, far) = (depths[1], depths[slices]);
    let slice_scale = match (view.orthographic, slices) {
        (true, _) => slices as f32 / (far - view.near),
        // Any scale will do: it only has to tell the one slice from what lies beyond.
        (false, 1) => 1.0,
        (false, _) => ((slices - 1) as f64 / (f64::from(far) / f64::from(first_slice)).log2()) as f32,
    };
    Shading {
        grid: grid.size().into(),
        view_mode: settings.view as u32,
        first_slice,
        slice_scale,
        refined_tiles: refined.tiles,
        light_count: scene.lights.len() as u32,
        directional_count: world.volumes.directional_lights.len() as u32,
        decal_count: scene.decals.len() as u32,
        probe_count: scene.probes.len() as u32,
        batch_start: 0,
        batch_size: 1 << 30,
        segments_start: refined.segments_start,
        pool_start: refined.pool_start,
        environment_tint: scene.environment_tint() * world.environment.scale,
        exposure,
        environment_mean: scene.environment_tint() * world.environment.mean_radiance,
        pool_end: refined.pool_end,
        environment_last_level: world.environment.cubes.last_level() as f32,
        probe_last_level: world.probes.last_level() as f32,
        fog_density: settings.fog_density,
        fog_anisotropy: settings.fog_anisotropy,
        fog_far: fog_far(world, settings, view),
        fog_slices: FOG_SLICES as f32,
        shadow_texel_uv: (world.shadows.atlas.size().x as f32).recip(),
        padding: 0,
    }
}

pub fn fog_far(world: &World, settings: &Settings, view: &View) -> f32 {
    // Less than a hundredth of any light gets through five mean free paths.
    let opaque_depth = view.near + 5.0 / settings.fog_density;
    let automatic = opaque_depth.min(world.live.reach_from(view.eye).map_or(f32::MAX, |reach| 2.0 * reach));
    let far = settings.fog_far.fixed().unwrap_or(automatic).min(view.far);
    if far > view.near { far } else { view.far }
}
