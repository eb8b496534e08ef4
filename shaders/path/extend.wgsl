// Follows each path's segment to the surface that it meets. One that meets none gathers the sky, and ends.

import package::bindings::lighting::shading;
import package::bindings::paths::{paths, wave};
import package::constants::RAY_IS_DRAWN;
import package::feature;
import package::lib::features::has;
import package::lib::fog::{fog_distance_for, fog_optical_depth};
import package::lib::guarded::positive;
import package::lib::light_shapes::SKY_DISTANCE;
import package::lib::path::direct_light::{SUNS, sample_lights_in_fog, shadow_ray};
import package::lib::path::lamps::nearest_body;
import package::lib::path::scattering::share_of_sample;
import package::lib::path::sky::{sky_density, sky_radiance};
import package::lib::path::smoke::first_collision;
import package::lib::path::state::{ENDED, Landing, Segment, TO_EXTEND, TO_READ_MATERIAL};
import package::lib::path::tables::table_row;
import package::lib::random::{random_bits, random_float, seed_random};
import package::lib::rays::any_hit::is_ray_blocked;
import package::lib::rays::closest_hit::closest_hit;
import package::lib::rays::hits::{Hit, Ray, hit_normal, is_on_terrain, triangle_of};
import package::lib::rays::intersect::MISS;
import package::lib::rays::rows::{instance_box, instance_ids, mesh_from_world, triangle_number};

/// A rectangle that lies in the very plane of a wall is seen, and not the wall.
const BODY_LEAD: f32 = 1.0002;

fn ray_along(segment: Segment) -> Ray {
    var ray: Ray;
    ray.origin = segment.origin;
    ray.direction = segment.direction;
    ray.reach = segment.reach;
    ray.open_side = segment.open_side;
    ray.slack = segment.slack;
    ray.heeded_flags = RAY_IS_DRAWN;
    ray.key = random_bits();
    return ray;
}

fn landing_of(hit: Hit, direction: vec3f) -> Landing {
    let ids = instance_ids(hit.instance);
    let triangle = triangle_of(hit);
    let normal = hit_normal(hit);
    let is_front = dot(normal, direction) < 0.0;

    var landing: Landing;
    landing.mesh_from_world = mesh_from_world(hit.instance);
    landing.corners = mat3x3f(triangle.a, triangle.b, triangle.c);
    landing.weights = hit.weights;
    landing.distance = hit.distance;
    landing.face_normal = select(-normal, normal, is_front);
    landing.is_front = u32(is_front);
    if !is_on_terrain(hit) {
        let mesh = table_row(wave.meshes_row + ids.mesh);
        landing.first_index = mesh.x + 3u * triangle_number(hit.triangle);
        landing.first_vertex = mesh.y;
    }
    landing.object = ids.object;
    landing.material = ids.material;
    landing.flags = instance_box(hit.instance).flags;
    return landing;
}

/// What white fog or smoke scatters back along a segment, from a point of it. Smoke shadows only itself.
fn light_in_air(segment: Segment, distance: f32, is_in_smoke: bool) -> vec3f {
    let position = segment.origin + distance * segment.direction;
    var radiance = shading.environment_mean;
    for (var kind = 0u; kind <= SUNS; kind++) {
        let sample = sample_lights_in_fog(kind, position, segment.direction);
        if any(sample.radiance > vec3f(0.0)) && !is_ray_blocked(shadow_ray(kind, position, sample)) {
            let is_dimmed = is_in_smoke && first_collision(position, sample.aim.direction, sample.aim.distance).distance < MISS;
            radiance += select(sample.radiance, vec3f(0.0), is_dimmed);
        }
    }
    return radiance;
}

/// What the fog scatters toward the eye along the camera's segment, from one point that is drawn by how much of it is seen.
fn light_in_fog(segment: Segment, transmittance: f32) -> vec3f {
    let optical_depth = -log(positive(1.0 - random_float() * (1.0 - transmittance)));
    let distance = fog_distance_for(optical_depth, segment.origin.y, segment.direction.y);
    return shading.fog_color * light_in_air(segment, min(distance, segment.reach), false) * (1.0 - transmittance);
}

/// Only the camera's own segment sees the lights' bodies, the smoke, the fog and the background. Returns whether the path
/// goes on.
fn look_from_camera(number: u32, segment: Segment, hit: Hit) -> bool {
    let is_on_surface = hit.instance != 0u;
    var body = nearest_body(segment.origin, segment.direction, select(2.0 * SKY_DISTANCE, BODY_LEAD * hit.distance, is_on_surface));
    let smoke = first_collision(segment.origin, segment.direction, min(hit.distance, body.distance));
    if has(feature::SMOKE) && smoke.distance < MISS {
        // The path ends there, as it does on a light.
        body.distance = smoke.distance;
        body.luminance = smoke.color * light_in_air(segment, smoke.distance, true);
    }
    let is_on_body = body.distance < MISS;
    if !is_on_surface && !is_on_body && wave.has_background == 0u {
        return false;
    }
    var radiance = body.luminance;
    if !is_on_surface && !is_on_body {
        radiance = sky_radiance(segment.direction);
    }
    if has(feature::FOG) {
        let metres = min(hit.distance, body.distance);
        let transmittance = exp(-fog_optical_depth(segment.origin.y, segment.origin.y + metres * segment.direction.y, metres));
        radiance = radiance * transmittance + light_in_fog(segment, transmittance);
        paths[number].throughput = vec3f(transmittance);
    }
    // A disc in the sky belongs to the background, if there is one.
    let is_covered = is_on_surface || body.distance < SKY_DISTANCE || wave.has_background == 0u;
    paths[number].gathered = vec4f(radiance, f32(is_covered));
    return is_on_surface && !is_on_body;
}

fn gather_sky(number: u32, segment: Segment) {
    let share = select(share_of_sample(segment.density, sky_density(segment.direction)), 1.0, segment.density == 0.0);
    paths[number].gathered += vec4f(paths[number].throughput * share * sky_radiance(segment.direction), 0.0);
}

@compute @workgroup_size(64)
fn extend_paths(@builtin(global_invocation_id) id: vec3u) {
    let number = id.x;
    if number >= wave.path_count || paths[number].stage != TO_EXTEND {
        return;
    }
    let segment = paths[number].segment;
    let is_from_camera = paths[number].bounces == 0u;
    seed_random(paths[number].key + 2u * paths[number].bounces);

    // As in the real-time picture, the camera looks through the back of a one-sided surface. Light does not.
    let hit = closest_hit(ray_along(segment), is_from_camera);
    var goes_on = hit.instance != 0u;
    if is_from_camera {
        goes_on = look_from_camera(number, segment, hit);
    } else if !goes_on {
        gather_sky(number, segment);
    }
    paths[number].stage = ENDED;
    if goes_on {
        let landing = landing_of(hit, segment.direction);
        paths[number].landing = landing;
        paths[number].stage = TO_READ_MATERIAL + table_row(wave.materials_row + landing.material).x;
    }
}
