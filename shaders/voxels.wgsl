// Voxelizes one level and lights it. Each side of each voxel finds its surface, takes the direct light there from the
// level's own cluster lists, and traces cones into what the voxels held before. So every round adds a bounce.

import package::bindings::camera::camera;
import package::bindings::lighting::shading;
import package::bindings::material::{base_color_texture, emissive_texture};
import package::bindings::texture_means::{mean_sampler, means};
import package::bindings::voxels::voxels;
import package::constants::{RAY_IS_OPAQUE, VOXELS_ACROSS};
import package::lib::clusters::{listed_item, lists_at};
import package::lib::color::brightness;
import package::lib::directions::draw_cosine;
import package::lib::guarded::{normalize_or, positive};
import package::lib::light_samples::{intensity_toward, lux_per_sample};
import package::lib::light_shapes::{ToLight, to_place_on_light};
import package::lib::lights::light_reaches;
import package::lib::math::{PI, basis_around};
import package::lib::random::{even_point, hash, unit_float};
import package::lib::rays::any_hit::is_ray_blocked;
import package::lib::rays::hits::{Ray, hit_normal};
import package::lib::shadow_rays::ray_to_light;
import package::lib::voxels::cones::{DIFFUSE_CONE_WIDTH, first_surface, sky_in_cone, trace_cone, with_unlit_surfaces};
import package::lib::voxels::sides::{Side, direction_of_side, store_side, unit_along};
import package::standalone::cluster_lists::ClusterList;

/// Each has a shadow ray for the lamps, another for the suns, and a cone.
const SPOTS_PER_SIDE: u32 = 2u;
/// Of a longer list, only every so many lights are weighed, and count the more. That bounds the cost.
const MAX_LIGHTS_WEIGHED: u32 = 256u;
/// Rays start this far off their surface, in voxels.
const LIFT: f32 = 0.004;

/// A place on a side's surface.
struct Spot {
    position: vec3f,
    normal: vec3f,
    key: u32,
}

/// One light that stands for several.
struct Choice {
    light: u32,
    aim: ToLight,
    lux: vec3f,
}

/// Draws a light by how much it would give. It is a race in which each light's time follows from its own number, so the
/// winner does not flicker as the others move. `are_suns` is for numbers that are in no list.
fn choose_light(spot: Spot, list: ClusterList, are_suns: bool) -> Choice {
    let stride = (list.end - list.start) / MAX_LIGHTS_WEIGHED + 1u;
    var winner = Choice();
    var best_speed = 0.0;
    var total = 0.0;
    for (var entry = list.start + spot.key % stride; entry < list.end; entry += stride) {
        var light = entry;
        if !are_suns {
            light = listed_item(entry);
            if !light_reaches(light, spot.position) {
                continue;
            }
        }
        let key = hash(spot.key + light);
        let aim = to_place_on_light(light, spot.position, even_point(0u, vec2u(hash(key), hash(key + 1u))));
        let lux = intensity_toward(light, spot.position) * lux_per_sample(light, spot.position, aim) * saturate(dot(spot.normal, aim.direction));
        let speed = brightness(lux) / max(-log(positive(unit_float(key))), 1e-9);
        total += brightness(lux);
        if speed > best_speed {
            best_speed = speed;
            winner = Choice(light, aim, lux);
        }
    }
    winner.lux *= f32(stride) * total / positive(brightness(winner.lux));
    return winner;
}

/// Every light has a shadow here, whether it asks for one or not, as in the path tracer.
fn direct_lux(spot: Spot) -> vec3f {
    var lux = vec3f(0.0);
    for (var kind = 0u; kind < 2u; kind++) {
        var list = ClusterList(shading.light_count, shading.light_count + shading.directional_count);
        if kind == 0u {
            list = lists_at(spot.position - camera.eye).lights;
        }
        let choice = choose_light(spot, list, kind == 1u);
        if brightness(choice.lux) > 0.0 && !is_ray_blocked(ray_to_light(choice.light, spot.position, choice.aim)) {
            lux += choice.lux;
        }
    }
    return lux;
}

/// A place within half a voxel of where the side meets its surface, so that a patch of sun counts by its area. If the way
/// there is blocked, it is that point itself.
fn place_on_surface(center: vec3f, met: vec3f, normal: vec3f, random: vec2f) -> vec3f {
    let place = met + basis_around(normal) * vec3f(random - 0.5, LIFT) * voxels.updated.voxel_metres;
    var ray: Ray;
    ray.origin = center;
    ray.direction = normalize_or(place - center, normal);
    ray.reach = distance(place, center);
    ray.heeded_flags = RAY_IS_OPAQUE;
    let just_short = met + normalize_or(center - met, normal) * LIFT * voxels.updated.voxel_metres;
    return select(place, just_short, is_ray_blocked(ray));
}

fn light_of_side(center: vec3f, met: vec3f, normal: vec3f, key: u32) -> vec3f {
    var direct = vec3f(0.0);
    var in_cones = vec4f(0.0);
    for (var count = 0u; count < SPOTS_PER_SIDE; count++) {
        let number = voxels.round * SPOTS_PER_SIDE + count;
        let position = place_on_surface(center, met, normal, even_point(number, vec2u(key, hash(key))));
        direct += direct_lux(Spot(position, normal, hash(key + number))) / PI;

        var ray: Ray;
        ray.origin = position;
        // With x and y swapped, the cones do not march in step with the places.
        ray.direction = draw_cosine(normal, even_point(number, vec2u(hash(key + 1u), hash(key + 2u))).yx);
        let seen = trace_cone(ray, DIFFUSE_CONE_WIDTH);
        in_cones += vec4f(select(seen.radiance, sky_in_cone(ray.direction), seen.is_sky), seen.unlit_albedo);
    }
    // The bound keeps one overflow from spreading to every voxel.
    return min(direct / f32(SPOTS_PER_SIDE) + with_unlit_surfaces(in_cones / f32(SPOTS_PER_SIDE)), vec3f(1e25));
}

/// A workgroup takes sides that face one way and lie in one plane, so a wall keeps all its threads busy or none.
@compute @workgroup_size(8, 8, 1)
fn light_voxels(@builtin(global_invocation_id) id: vec3u) {
    let level = voxels.updated;
    let number = id.z / VOXELS_ACROSS;
    let axis = number / 2u;
    let voxel = f32(id.z % VOXELS_ACROSS) * unit_along(axis) + f32(id.x) * unit_along((axis + 1u) % 3u) + f32(id.y) * unit_along((axis + 2u) % 3u);

    var ray: Ray;
    ray.origin = level.first_center + voxel * level.voxel_metres;
    ray.direction = direction_of_side(number);
    let hit = first_surface(ray, level.voxel_metres);
    var side = Side();
    if hit.instance != 0u {
        side.distance = max(hit.distance / positive(level.voxel_metres), 1e-4);
        side.normal = faceForward(hit_normal(hit), ray.direction, hit_normal(hit));
        // The key follows the voxel's place in the world, so its noise stays put when the level moves.
        let in_world = bitcast<vec3u>(vec3i(floor(ray.origin / positive(level.voxel_metres))));
        let key = hash(in_world.x + hash(in_world.y + hash(in_world.z + hash(number))));
        side.light = light_of_side(ray.origin, ray.origin + hit.distance * ray.direction, side.normal, key);
    }
    store_side(level, vec3u(voxel), number, side);
}

/// The last mip level of a texture is its mean.
@compute @workgroup_size(1)
fn average_textures() {
    means[0] = textureSampleLevel(base_color_texture, mean_sampler, vec2f(0.5), 32.0);
    means[1] = textureSampleLevel(emissive_texture, mean_sampler, vec2f(0.5), 32.0);
}
