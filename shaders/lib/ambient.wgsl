// The light that comes from no lamp: from the probes and the environment, and from the effects on the screen.

import package::bindings::lighting::{cube_atlas, linear_sampler, probes, shading};
import package::constants::MATTE_ROUGHNESS_PERCENT;
import package::feature;
import package::lib::brdf::{Brdf, dielectric_albedo, metal_albedo};
import package::lib::clusters::listed_item;
import package::lib::color::brightness;
import package::lib::cube_atlas::{sample_diffuse, sample_specular};
import package::lib::features::has;
import package::lib::guarded::{normalize_or, positive};
import package::lib::math::{max_component, min_component, square};
import package::lib::probe_weight::{probe_axes, probe_boost, probe_half_size, probe_weight};
import package::lib::records::Probe;
import package::lib::screen::light::{is_seen_by_effects, screen_cone, screen_diffuse, screen_mirror, screen_visibility};
import package::lib::split_sum::{split_sum, total_albedo};
import package::lib::surface::Surface;
import package::standalone::cluster_lists::ClusterList;

/// Incoming radiance, averaged over the specular lobe and over the cosine-weighted hemisphere.
struct Ambient {
    specular: vec3f,
    diffuse: vec3f,
}

/// What the cube maps show from a point.
struct CubeLight {
    /// Of the probes and the environment together.
    ambient: Ambient,
    probes_share: f32,
    /// Of the environment alone.
    sky_specular: vec3f,
}

/// Parallax correction: the direction from the probe's centre to where a ray from `position` leaves its box.
fn box_projected(probe: Probe, position: vec3f, direction: vec3f) -> vec3f {
    let from_center = position - probe.center;
    let local_position = from_center * probe_axes(probe);
    let local_direction = direction * probe_axes(probe);
    let to_walls = probe_half_size(probe) - local_position * sign(local_direction);
    let distance_to_exit = min_component(to_walls / max(abs(local_direction), vec3f(1e-6)));
    return normalize_or(from_center + direction * distance_to_exit, direction);
}

/// Each probe takes its share of what the smaller ones left, and the environment gets the rest. The shares add up
/// to one, so overlaps never change the brightness.
fn cube_light_at(surface: Surface, normal: vec3f, roughness: f32, probe_list: ClusterList) -> CubeLight {
    // A rough lobe leans from the mirror direction toward the normal.
    let mirror_direction = reflect(-surface.to_eye, normal);
    let lobe_direction = normalize_or(mix(mirror_direction, normal, square(square(roughness))), normal);
    // More of the levels go to low roughness, where the eye is keenest.
    let blur = roughness * (2.0 - roughness);

    var ambient = Ambient();
    var claimed = 0.0;
    var covered = 0.0;
    for (var entry = probe_list.start; has(feature::PROBES) && entry < probe_list.end && claimed < 1.0; entry++) {
        let id = listed_item(entry);
        if id >= shading.probe_count {
            continue;
        }
        let probe = probes[id];
        let weight = probe_weight(probe, surface);
        let share = (1.0 - claimed) * weight.against_probes;
        if share <= 0.0 || probe.radiance_scale == 0.0 {
            continue;
        }
        // A rough lobe is too wide to meet the box in one place.
        let direction = mix(box_projected(probe, surface.position, lobe_direction), lobe_direction, square(roughness));
        let scale = share * probe.radiance_scale;
        ambient.specular += scale * sample_specular(cube_atlas, linear_sampler, probe.cube, direction, blur);
        ambient.diffuse += scale * sample_diffuse(cube_atlas, linear_sampler, probe.cube, surface.normal);
        claimed += share;
        covered = max(covered, weight.against_environment);
    }
    let boost = probe_boost(claimed, covered);

    var environment = Ambient(vec3f(1.0), vec3f(1.0));
    if has(feature::ENVIRONMENT_MAP) {
        environment.specular = sample_specular(cube_atlas, linear_sampler, shading.environment_cube, lobe_direction, blur);
        environment.diffuse = sample_diffuse(cube_atlas, linear_sampler, shading.environment_cube, surface.normal);
    }
    let tint = saturate(1.0 - boost * claimed) * shading.environment_tint;
    let together = Ambient(
        boost * ambient.specular + tint * environment.specular,
        boost * ambient.diffuse + tint * environment.diffuse,
    );
    return CubeLight(together, saturate(boost * claimed), shading.environment_tint * environment.specular);
}

/// Puts the cones' diffuse light in place of the cube maps', so that no light counts twice. Those were made with nothing
/// between a surface and the sky, so their reflections are dimmed by as much as their diffuse light was too bright.
fn with_gathered_light(cubes: Ambient) -> Ambient {
    let gathered = screen_diffuse();
    if gathered.a == 0.0 {
        return cubes;
    }
    let diffuse = gathered.rgb / positive(shading.exposure);
    let gain = min(brightness(diffuse) / positive(brightness(cubes.diffuse)), 2.0);
    // Light that the cube maps know nothing of is reflected as if it came from all around.
    let unknown_share = saturate(1.0 - gain * brightness(cubes.diffuse) / positive(brightness(diffuse)));
    return Ambient(gain * cubes.specular + unknown_share * diffuse, diffuse);
}

/// Cones give the rough reflections, and the smooth ones where there is no probe, which would be sharper.
fn with_cone_reflection(ambient: Ambient, cubes: CubeLight, roughness: f32) -> vec3f {
    const MATTE = f32(MATTE_ROUGHNESS_PERCENT) / 100.0;
    let cone = screen_cone();
    let in_cone = cone.rgb / positive(shading.exposure) + cone.a * cubes.sky_specular;
    let glossy = mix(in_cone, ambient.specular, cubes.probes_share * (1.0 - smoothstep(0.15, 0.4, roughness)));
    return mix(glossy, ambient.diffuse, smoothstep(MATTE - 0.2, MATTE, roughness));
}

/// What hides the sky gives some of it back, the more the brighter it is. It is taken to be like the surface itself, and
/// to get half its light.
fn with_occlusion(ambient: Ambient, surface: Surface) -> Ambient {
    let visibility = screen_visibility();
    let with_bounces = visibility / max(1.0 - 0.5 * saturate(surface.base_color) * (1.0 - visibility), vec3f(0.5));
    return Ambient(ambient.specular * mix(1.0, visibility, surface.roughness), ambient.diffuse * with_bounces);
}

/// The normal to look reflections up with. An anisotropic surface mirrors as a bundle of fibres does, which bends it.
fn bent_normal(surface: Surface, brdf: Brdf) -> vec3f {
    if !has(feature::ANISOTROPY) || surface.anisotropy == 0.0 {
        return surface.normal;
    }
    let fibre = brdf.anisotropy_frame[1];
    let fibre_normal = surface.to_eye - fibre * dot(fibre, surface.to_eye);
    let unbent_share = square(square(1.0 - surface.anisotropy * (1.0 - surface.roughness)));
    return normalize_or(mix(fibre_normal, surface.normal, unbent_share), surface.normal);
}

/// The light that reaches the base layer. Each effect on the screen takes over what it knows better.
fn base_ambient(surface: Surface, brdf: Brdf, probe_list: ClusterList) -> Ambient {
    let cubes = cube_light_at(surface, bent_normal(surface, brdf), surface.roughness, probe_list);
    var ambient = with_gathered_light(cubes.ambient);
    if has(feature::CONE_REFLECTIONS) && is_seen_by_effects && screen_diffuse().a != 0.0 {
        ambient.specular = with_cone_reflection(ambient, cubes, surface.roughness);
    }
    if has(feature::AO) {
        ambient = with_occlusion(ambient, surface);
    }
    if has(feature::SSR) && is_seen_by_effects {
        let mirror = screen_mirror();
        ambient.specular = mix(ambient.specular, mirror.rgb / positive(shading.exposure), mirror.a);
    }
    return ambient;
}

/// The shares of light from all around that the base layer reflects in its specular lobe, and diffusely.
///
/// They conserve energy: what single scattering loses comes back as multiple scattering, and diffuse gets what is left.
fn base_albedos(surface: Surface, brdf: Brdf) -> Ambient {
    let table = split_sum(brdf.base.n_dot_v, surface.roughness);
    let metal = metal_albedo(surface, brdf, table);
    let dielectric = dielectric_albedo(surface, brdf, table);
    let diffuse = surface.base_color * (1.0 - surface.transmission) * (1.0 - max_component(total_albedo(dielectric)));

    // Light that has bounced more than once has lost its direction, so it counts as diffuse.
    let specular_share = mix(dielectric.single_scatter, metal.single_scatter, surface.metallic);
    let diffuse_share = mix(dielectric.multiple_scatter + diffuse, metal.multiple_scatter, surface.metallic);
    return Ambient(specular_share, diffuse_share);
}

fn reflected_ambient(surface: Surface, brdf: Brdf, ambient: Ambient, probe_list: ClusterList) -> vec3f {
    let albedos = base_albedos(surface, brdf);
    var radiance = albedos.specular * ambient.specular + albedos.diffuse * ambient.diffuse;

    if has(feature::SHEEN) {
        radiance = radiance * brdf.under_sheen + brdf.sheen_color * brdf.sheen_albedo * ambient.diffuse;
    }
    if has(feature::CLEARCOAT) && surface.clearcoat > 0.0 {
        let on_clearcoat = cube_light_at(surface, surface.clearcoat_normal, surface.clearcoat_roughness, probe_list);
        radiance = mix(radiance, with_gathered_light(on_clearcoat.ambient).specular, brdf.clearcoat_share);
    }
    return surface.occlusion * radiance;
}
