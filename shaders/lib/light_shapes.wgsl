// Finds places on a light that is a sphere, a rectangle or a disc in the sky, for rays to aim at.

import package::bindings::lighting::{light_shapes, lights, shading};
import package::feature;
import package::lib::features::has;
import package::lib::guarded::{normalize_or, positive, safe_sqrt};
import package::lib::math::{PI, basis_around, square};

/// Farther than any object can be.
const SKY_DISTANCE: f32 = 1e12;

/// From a point to a place on a light.
struct ToLight {
    direction: vec3f,
    distance: f32,
}

fn is_directional(light: u32) -> bool {
    return light >= shading.light_count;
}

fn is_rectangle(light: u32) -> bool {
    return has(feature::LIGHT_SHAPES) && any(light_shapes[light].half_width_axis != vec3f(0.0));
}

/// Whether the light is more than a point, and so has soft shadows.
fn has_extent(light: u32) -> bool {
    return has(feature::LIGHT_SHAPES) && (light_shapes[light].radius > 0.0 || is_rectangle(light));
}

fn to_place(offset: vec3f) -> ToLight {
    return ToLight(normalize_or(offset, vec3f(0.0, 1.0, 0.0)), length(offset));
}

fn to_light_center(light: u32, position: vec3f) -> ToLight {
    if is_directional(light) {
        return ToLight(-lights[light].cone_axis, SKY_DISTANCE);
    }
    return to_place(lights[light].position - position);
}

/// Spreads two numbers from 0 to 1 evenly over the directions of a cone.
fn direction_in_cone(axis: vec3f, sin_half_angle: f32, random: vec2f) -> vec3f {
    // 1 - cos, in a form that keeps its precision for a narrow cone.
    let cap_height = square(sin_half_angle) / (1.0 + safe_sqrt(1.0 - square(sin_half_angle)));
    let drop = random.x * cap_height;
    let sine = safe_sqrt(drop * (2.0 - drop));
    let turn = 2.0 * PI * random.y;
    return basis_around(axis) * vec3f(sine * cos(turn), sine * sin(turn), 1.0 - drop);
}

/// Spreads two numbers from 0 to 1 evenly over a rectangle's area, or over the directions in which a sphere or a disc lies.
fn to_place_on_light(light: u32, position: vec3f, random: vec2f) -> ToLight {
    let center = to_light_center(light, position);
    if !has_extent(light) {
        return center;
    }
    let shape = light_shapes[light];
    if is_directional(light) {
        return ToLight(direction_in_cone(center.direction, shape.radius, random), SKY_DISTANCE);
    }
    if is_rectangle(light) {
        let from_center = mat2x3f(shape.half_width_axis, shape.half_height_axis) * (2.0 * random - 1.0);
        return to_place(lights[light].position - position + from_center);
    }
    let direction = direction_in_cone(center.direction, saturate(shape.radius / positive(center.distance)), random);
    // The ray ends where it enters the sphere.
    let aside = center.distance * length(cross(direction, center.direction));
    let half_chord = safe_sqrt(square(shape.radius) - square(aside));
    return ToLight(direction, max(center.distance * dot(direction, center.direction) - half_chord, 0.0));
}
