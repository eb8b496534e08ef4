// Makes the ray from a point that the camera sees to a place on a light.

import package::bindings::camera::camera;
import package::bindings::lighting::lights;
import package::constants::{BULB_MILLIMETRES, BULB_RADII_PER_RANGE, SHADOW_IS_TRACED};
import package::lib::camera::{depth_of, half_extent_at, is_orthographic, view_ray};
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::light_shapes::ToLight;
import package::lib::math::max_component;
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
    let pixel_metres = 2.0 * half_extent_at(depth_of(offset)).y / positive(camera.size_pixels.y);
    let depth_buffer_span = select(length(offset), camera.far - camera.near, is_orthographic());
    return SNAPPING_PIXELS * pixel_metres + ROUNDING * (max_component(abs(camera.eye + offset)) + depth_buffer_span);
}

/// A ray from a point in the air.
fn ray_to_light(light: u32, position: vec3f, aim: ToLight) -> Ray {
    var ray: Ray;
    ray.origin = position;
    ray.direction = aim.direction;
    ray.reach = REACHED_SHARE * aim.distance;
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

/// A ray from a `lifted_position`.
fn ray_from_surface(light: u32, position: vec3f, aim: ToLight) -> Ray {
    let offset = position - camera.eye;
    var ray = ray_to_light(light, position, aim);
    ray.open_side = -view_ray(offset).direction;
    ray.slack = 2.0 * rasterizing_error(offset);
    return ray;
}
