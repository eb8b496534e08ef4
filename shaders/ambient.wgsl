// Light from probes and from the environment.

@group(1) @binding(11) var split_sum_table: texture_2d<f32>;
@group(1) @binding(12) var environment_specular: texture_cube_array<f32>;
@group(1) @binding(13) var environment_diffuse: texture_cube_array<f32>;
@group(1) @binding(14) var probe_specular: texture_cube_array<f32>;
@group(1) @binding(15) var probe_diffuse: texture_cube_array<f32>;

/// A probe fades in over this share of its smallest half-extent.
const PROBE_FADE: f32 = 0.3;

/// Incoming radiance, averaged over the specular lobe and over the cosine-weighted hemisphere.
struct Ambient {
    specular: vec3f,
    diffuse: vec3f,
}

/// Each probe takes its share of what the smaller ones left, and the environment gets the rest. The shares add up
/// to one, so overlaps never change the brightness.
fn ambient_at(surface: Surface, mirror_normal: vec3f, roughness: f32, list: vec2u) -> Ambient {
    // A rough lobe leans from the mirror direction toward the normal.
    let lobe = normalize_or(mix(reflect(-surface.to_eye, mirror_normal), mirror_normal, square(square(roughness))), mirror_normal);
    let blur = roughness * (2.0 - roughness);
    var ambient = Ambient();
    var unclaimed = 1.0;

    for (var entry = list.x; has(FEATURE_PROBES) && entry < list.y && unclaimed > 0.0; entry++) {
        let id = listed(entry);
        let probe = probes[id];
        let axes = mat3x3f(probe.x_axis, probe.y_axis, probe.z_axis);
        let half_size = vec3f(probe.half_width, probe.half_height, probe.half_depth);
        let from_center = surface.position - probe.center;
        let local = from_center * axes;
        let share = unclaimed * probe_weight(local, surface.geometric_normal * axes, half_size);
        if share <= 0.0 || probe.radiance_scale == 0.0 {
            continue;
        }
        // Box projection: look toward where the reflected ray meets the box. Rough lobes are too wide for that.
        let local_lobe = lobe * axes;
        let to_walls = (half_size - local * sign(local_lobe)) / max(abs(local_lobe), vec3f(1e-6));
        let projected = normalize_or(from_center - lobe * max_component(-to_walls), lobe);
        let direction = mix(projected, lobe, square(roughness));
        let scale = share * probe.radiance_scale;
        ambient.specular += scale * textureSampleLevel(probe_specular, smooth_sampler, direction, id, blur * shading.probe_last_level).rgb;
        ambient.diffuse += scale * textureSampleLevel(probe_diffuse, smooth_sampler, surface.normal, id, 0.0).rgb;
        unclaimed -= share;
    }

    var environment = Ambient(vec3f(1.0), vec3f(1.0));
    if has(FEATURE_ENVIRONMENT_MAP) {
        environment.specular = textureSampleLevel(environment_specular, smooth_sampler, lobe, 0, blur * shading.environment_last_level).rgb;
        environment.diffuse = textureSampleLevel(environment_diffuse, smooth_sampler, surface.normal, 0, 0.0).rgb;
    }
    let tint = unclaimed * shading.environment_tint;
    return Ambient(ambient.specular + tint * environment.specular, ambient.diffuse + tint * environment.diffuse);
}

/// 0 outside the box, rising to 1 inside. A surface that faces inward, like a room's own floor, does not fade
/// toward the face that it lies on.
fn probe_weight(local: vec3f, local_normal: vec3f, half_size: vec3f) -> f32 {
    let depth_inside = half_size - abs(local);
    if max_component(-depth_inside) > 0.0 {
        return 0.0;
    }
    let faces_inward = saturate(-local_normal * sign(local));
    let fade_metres = max(PROBE_FADE * -max_component(-half_size), 1e-20);
    let weights = smoothstep(vec3f(0.0), vec3f(1.0), depth_inside / fade_metres + faces_inward * faces_inward);
    return weights.x * weights.y * weights.z;
}

/// A grain makes the surface mirror as a bundle of fibres across it would.
fn reflecting_normal(surface: Surface, brdf: Brdf) -> vec3f {
    if !has(FEATURE_ANISOTROPY) || surface.anisotropy == 0.0 {
        return surface.normal;
    }
    let fibre = brdf.grain_frame[1];
    let toward_eye = surface.to_eye - fibre * dot(fibre, surface.to_eye);
    let unbent = square(square(1.0 - surface.anisotropy * (1.0 - surface.roughness)));
    return normalize_or(mix(toward_eye, surface.normal, unbent), surface.normal);
}

/// The specular lobe's albedo as `f0 * x + f90 * y`, and the sheen's in z.
fn albedos(n_dot_v: f32, roughness: f32) -> vec3f {
    let place = (vec2f(sqrt(n_dot_v), roughness) * f32(SPLIT_SUM_TEXELS - 1u) + 0.5) / f32(SPLIT_SUM_TEXELS);
    return textureSampleLevel(split_sum_table, smooth_sampler, place, 0.0).xyz;
}

/// The share of light that leaves after one bounce, and the share that leaves after more.
fn specular_albedo(f0: vec3f, f90: f32, split_sum: vec2f) -> mat2x3f {
    let once = f0 * split_sum.x + f90 * split_sum.y;
    let lost = saturate(1.0 - split_sum.x - split_sum.y) * mix(f0, vec3f(f90), 1.0 / 21.0);
    return mat2x3f(once, once * lost / (1.0 - lost));
}

/// Conserves energy: what single scattering loses comes back as multiple scattering, and diffuse gets what is left.
fn reflected_ambient(surface: Surface, brdf: Brdf, ambient: Ambient, list: vec2u) -> vec3f {
    let split_sum = albedos(brdf.base.n_dot_v, surface.roughness).xy;
    let metal = specular_albedo(saturate(surface.base_color), 1.0, split_sum);
    let dielectric = specular_albedo(surface.dielectric_f0, surface.dielectric_f90, split_sum);
    let diffuse = surface.base_color * (1.0 - surface.transmission) * (1.0 - max_component(dielectric[0] + dielectric[1]));
    var radiance = mix(dielectric[0], metal[0], surface.metallic) * ambient.specular
        + mix(dielectric[1] + diffuse, metal[1], surface.metallic) * ambient.diffuse;
    if has(FEATURE_SHEEN) {
        radiance = radiance * brdf.under_sheen + brdf.sheen_color * brdf.sheen_albedo * ambient.diffuse;
    }
    if has(FEATURE_CLEARCOAT) && surface.coat > 0.0 {
        radiance = mix(radiance, ambient_at(surface, surface.coat_normal, surface.coat_roughness, list).specular, brdf.coat_share);
    }
    return surface.occlusion * radiance;
}
