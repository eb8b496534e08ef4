// Makes the ray from a point that the camera sees to a place on a light.

import package::bindings::camera::camera;
import package::bindings::lighting::{lights, shading};
import package::constants::{
    BULB_MILLIMETRES, BULB_RADII_PER_RANGE, RAY_CASTS_SHADOW, RAY_MAY_BE_BULB, RAY_ONLY_FRONT_BLOCKS, SHADOW_IS_TRACED,
};
import package::lib::camera::{depth_of, is_orthographic, pixel_metres_at, view_ray};
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::light_shapes::{ToLight, has_extent, solid_angle_per_sample, to_light_center, to_place_on_light};
import package::lib::math::max_component;
import package::lib::random::{even_point, hash, unit_float};
import package::lib::rays::hits::Ray;

/// A ray stops this much short of its light, which may lie exactly on a wall.
const REACHED_SHARE: f32 = 0.9998;
/// The rasterizer snaps corners to a grid, so what it draws is off its triangle by up to this share of a pixel.
const SNAPPING_PIXELS: f32 = 1.0 / 64.0;
/// A few units in the last place of a float.
const ROUNDING: f32 = 4e-7;

fn has_traced_shadow(light: u32) -> bool {
    return (lights[light].projector_and_shadow & 0xffffu) == SHADOW_IS_TRACED;
}

/// How far a rasterized point may be from its true surface, in metres.
fn rasterizing_error(offset: vec3f) -> f32 {
    let depth_buffer_span = select(length(offset), camera.far - camera.near, is_orthographic());
    return SNAPPING_PIXELS * pixel_metres_at(depth_of(offset)) + ROUNDING * (max_component(abs(camera.eye + offset)) + depth_buffer_span);
}

/// One of four places on a light, which lie half its width apart.
fn candidate_place(light: u32, position: vec3f, first: vec2f, number: u32) -> ToLight {
    return to_place_on_light(light, position, fract(first + 0.5 * vec2f(f32(number & 1u), f32(number >> 1u))));
}

/// Chooses a place on a light by how much it gives a surface, so that what lies under the horizon casts no shadow. For
/// one `key`, a run of `index` covers the light evenly.
fn aim_at_light(light: u32, position: vec3f, normal: vec3f, index: u32, key: u32) -> ToLight {
    if !has_extent(light) {
        return to_light_center(light, position);
    }
    let first = even_point(index, vec2u(key, hash(key)));
    var weights: array<f32, 4>;
    var mean_weight = 0.0;
    for (var number = 0u; number < 4u; number++) {
        let aim = candidate_place(light, position, first, number);
        weights[number] = max(dot(normal, aim.direction), 0.0) * solid_angle_per_sample(light, position, aim);
        mean_weight += 0.25 * weights[number];
    }
    // Only what the first place lacks of the mean goes to the others, which keeps the evenness where all give alike.
    let surplus = max(vec3f(weights[1], weights[2], weights[3]) - mean_weight, vec3f(0.0));
    let drawn = unit_float(hash(key + index)) * mean_weight - weights[0];
    let among_surplus = drawn / positive(mean_weight - weights[0]) * (surplus.x + surplus.y + surplus.z);
    let other = 1u + u32(among_surplus > surplus.x) + u32(among_surplus > surplus.x + surplus.y);
    return candidate_place(light, position, first, select(0u, other, drawn > 0.0));
}

/// A ray from a point in the air.
fn ray_to_light(light: u32, position: vec3f, aim: ToLight) -> Ray {
    var ray: Ray;
    ray.origin = position;
    ray.direction = aim.direction;
    ray.reach = REACHED_SHARE * aim.distance;
    ray.heeded_flags = RAY_CASTS_SHADOW | RAY_ONLY_FRONT_BLOCKS | RAY_MAY_BE_BULB;
    // A directional light has no range, and so no bulb.
    ray.bulb_metres = min(f32(BULB_MILLIMETRES) / 1000.0, safe_sqrt(lights[light].range_squared) / f32(BULB_RADII_PER_RANGE));
    return ray;
}

/// Where rays from a rasterized point start: just above its surface. The step runs toward the eye and not along the
/// normal, since the way to the eye is known to be clear, even in a corner.
fn lifted_position(offset: vec3f, normal: vec3f) -> vec3f {
    let to_eye = -view_ray(offset).direction;
    let step_metres = rasterizing_error(offset) / max(abs(dot(normal, to_eye)), 0.05);
    return camera.eye + (offset + step_metres * to_eye);
}

/// Tells a ray that it starts from a rasterized point, and how far off that may be.
fn leaving_surface(ray: Ray, offset: vec3f) -> Ray {
    var leaving = ray;
    leaving.open_side = -view_ray(offset).direction;
    leaving.slack = 2.0 * rasterizing_error(offset);
    leaving.sunken_metres = max(dot(shading.terrain_error, vec4f(offset, 1.0)), 0.0);
    return leaving;
}

/// A ray from a `lifted_position`.
fn ray_from_surface(light: u32, position: vec3f, aim: ToLight) -> Ray {
    return leaving_surface(ray_to_light(light, position, aim), position - camera.eye);
}
