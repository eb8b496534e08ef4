// Gathers the light at the surface where each path has landed, and chooses the path's next segment.

import package::bindings::paths::{paths, wave};
import package::constants::{PATH_NODE_ROWS, RAY_IS_DOUBLE_SIDED};
import package::feature;
import package::lib::brdf::brdf_of;
import package::lib::decals::apply_decal;
import package::lib::features::has;
import package::lib::guarded::{normalize_or, positive, safe_pow};
import package::lib::light_shapes::SKY_DISTANCE;
import package::lib::math::max_component;
import package::lib::path::direct_light::{LightSample, SKY, sample_lights, sample_sky, shadow_ray};
import package::lib::path::scattering::{Scatterer, Scattering, draw_scattering, scatterer_of};
import package::lib::path::state::{ENDED, Segment, TO_EXTEND, TO_SHADE};
import package::lib::path::tables::tree_node;
import package::lib::random::{random_float, seed_random};
import package::lib::rays::any_hit::is_ray_blocked;
import package::lib::surface::{MIN_ROUGHNESS, Surface};

const NO_DECAL: u32 = 0xffffffffu;
/// A landing is off by less than this share of its coordinates and its distance.
const ROUNDING: f32 = 1e-6;
/// After this many bounces, a dim path may end by chance, and one that does not counts the more.
const SURE_BOUNCES: u32 = 2u;

/// Where a path's next rays start.
struct Foothold {
    position: vec3f,
    face_normal: vec3f,
    slack: f32,
    /// Whether light can get from the far side to this one.
    is_see_through: bool,
}

/// The first decal from this number on whose box may hold a point.
fn next_decal(position: vec3f, first: u32) -> u32 {
    var found = NO_DECAL;
    var row = wave.decals_row;
    while row < wave.meshes_row {
        let node = tree_node(row);
        let is_inside = all(position >= node.low) && all(position <= node.high);
        row = select(node.end, row + PATH_NODE_ROWS, is_inside);
        if is_inside && node.is_leaf && node.item >= first {
            found = min(found, node.item);
        }
    }
    return found;
}

/// Later decals lie on top, so they are found in the order of their numbers.
fn paint_decals(surface: ptr<function, Surface>) {
    var first = 0u;
    while has(feature::DECALS) && first != NO_DECAL {
        let decal = next_decal(surface.position, first);
        if decal != NO_DECAL {
            apply_decal(surface, decal, mat2x3f());
        }
        first = select(decal + 1u, NO_DECAL, decal == NO_DECAL);
    }
}

/// A smooth or mapped normal may turn away from an eye that sees its triangle.
fn facing_eye(normal: vec3f, to_eye: vec3f) -> vec3f {
    return normalize_or(normal + to_eye * max(0.01 - dot(normal, to_eye), 0.0), to_eye);
}

fn finished_surface(number: u32) -> Surface {
    var surface = paths[number].surface;
    paint_decals(&surface);
    surface.roughness = clamp(surface.roughness, MIN_ROUGHNESS, 1.0);
    surface.clearcoat_roughness = clamp(surface.clearcoat_roughness, MIN_ROUGHNESS, 1.0);
    surface.normal = facing_eye(surface.normal, surface.to_eye);
    surface.clearcoat_normal = facing_eye(surface.clearcoat_normal, surface.to_eye);
    return surface;
}

/// It lies a little back along the segment, where the way is known to be clear, even in a corner.
fn foothold_of(number: u32, surface: Surface) -> Foothold {
    let segment = paths[number].segment;
    let distance = paths[number].landing.distance;
    let error = ROUNDING * (max_component(abs(segment.origin)) + distance);
    let position = segment.origin + max(distance - error, 0.0) * segment.direction;
    return Foothold(position, paths[number].landing.face_normal, 2.0 * error, has(feature::TRANSMISSION) && surface.transmission > 0.0);
}

fn open_side_toward(foothold: Foothold, direction: vec3f) -> vec3f {
    return foothold.face_normal * sign(dot(foothold.face_normal, direction));
}

/// `is_lit_from_behind` lets lamps shine through the surface.
fn direct_light(foothold: Foothold, scatterer: Scatterer, onward: Scattering, is_lit_from_behind: bool) -> vec3f {
    var radiance = vec3f(0.0);
    for (var kind = 0u; kind <= SKY; kind++) {
        var sample: LightSample;
        if kind == SKY {
            sample = sample_sky(scatterer);
        } else {
            sample = sample_lights(kind, foothold.position, scatterer, onward);
        }
        let is_in_front = dot(foothold.face_normal, sample.aim.direction) > 0.0;
        if any(sample.radiance > vec3f(0.0)) && (is_in_front || (is_lit_from_behind && kind != SKY)) {
            var ray = shadow_ray(kind, foothold.position, sample);
            ray.open_side = open_side_toward(foothold, ray.direction);
            ray.slack = foothold.slack;
            radiance += select(sample.radiance, vec3f(0.0), is_ray_blocked(ray));
        }
    }
    return radiance;
}

/// The index of refraction on the path's side of thick glass, divided by that beyond. Dispersion bends each colour
/// otherwise, so from there on the path carries only one.
fn ior_ratio_at(number: u32, surface: Surface, is_leaving_solid: bool) -> f32 {
    var ior = surface.ior;
    if has(feature::DISPERSION) && surface.dispersion > 0.0 && surface.thickness_metres > 0.0 {
        let channel = paths[number].key % 3u;
        ior = max(ior + (ior - 1.0) * surface.dispersion / 40.0 * (f32(channel) - 1.0), 1.0);
        if paths[number].is_split == 0u {
            paths[number].throughput *= 3.0 * vec3f(vec3u(0u, 1u, 2u) == vec3u(channel));
            paths[number].is_split = 1u;
        }
    }
    return select(1.0 / positive(ior), ior, is_leaving_solid);
}

fn next_segment(foothold: Foothold, onward: Scattering) -> Segment {
    var direction = onward.direction;
    var density = onward.density;
    // A smooth or mapped normal may reflect a path into its own triangle. Mirroring it back out keeps its energy.
    if density > 0.0 && dot(foothold.face_normal, direction) <= 0.0 {
        direction = reflect(direction, foothold.face_normal);
        density = 0.0;
    }
    return Segment(foothold.position, SKY_DISTANCE, direction, density, open_side_toward(foothold, direction), foothold.slack);
}

fn gather(number: u32, radiance: vec3f) {
    paths[number].gathered += vec4f(paths[number].throughput * radiance, 0.0);
}

/// Russian roulette.
fn go_on(number: u32, foothold: Foothold, onward: Scattering) {
    let throughput = paths[number].throughput * onward.weight;
    let brightest = max_component(throughput);
    let chance = select(saturate(2.0 * brightest), f32(brightest > 0.0), paths[number].bounces < SURE_BOUNCES);
    if random_float() < chance {
        paths[number].throughput = throughput / positive(chance);
        paths[number].segment = next_segment(foothold, onward);
        paths[number].bounces++;
        paths[number].stage = TO_EXTEND;
    }
}

@compute @workgroup_size(64)
fn shade_paths(@builtin(global_invocation_id) id: vec3u) {
    let number = id.x;
    if number >= wave.path_count || paths[number].stage != TO_SHADE {
        return;
    }
    seed_random(paths[number].key + 2u * paths[number].bounces + 1u);
    paths[number].stage = ENDED;
    let surface = finished_surface(number);
    let brdf = brdf_of(surface);
    let is_front = paths[number].landing.is_front != 0u;
    let is_solid = has(feature::TRANSMISSION) && surface.transmission > 0.0 && surface.thickness_metres > 0.0;
    let is_leaving_solid = is_solid && !is_front;
    if is_leaving_solid {
        // The Beer-Lambert law, over the way that the path has really come.
        paths[number].throughput *= safe_pow(surface.transmittance, paths[number].landing.distance / positive(surface.thickness_metres));
    }
    if is_front || (paths[number].landing.flags & RAY_IS_DOUBLE_SIDED) != 0u {
        gather(number, select(surface.emissive * (1.0 - brdf.clearcoat_share), surface.base_color, surface.is_unlit != 0u));
    }
    if surface.is_unlit != 0u || paths[number].bounces > wave.max_bounces {
        return;
    }

    var scatterer = scatterer_of(surface, brdf, is_leaving_solid);
    if is_leaving_solid {
        // The path has been tinted and dimmed already.
        scatterer.brdf.transmission_color = vec3f(surface.transmission * (1.0 - surface.metallic));
    }
    let foothold = foothold_of(number, surface);
    let onward = draw_scattering(scatterer, surface, ior_ratio_at(number, surface, is_leaving_solid));
    // A lamp behind thick glass is gathered where the path leaves it.
    let is_lit_from_behind = foothold.is_see_through && is_solid == is_leaving_solid && paths[number].has_looked_through == 0u;
    gather(number, direct_light(foothold, scatterer, onward, is_lit_from_behind));
    let is_reflected = onward.density > 0.0;
    paths[number].has_looked_through |= u32(is_lit_from_behind || is_reflected);
    go_on(number, foothold, onward);
}
