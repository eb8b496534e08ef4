// The geometry of a light that is a sphere, a rectangle or a disc in the sky, and places on it for rays to aim at.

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
    return has(feature::LIGHT_SHAPES) && light_shapes[light].half_width > 0.0;
}

/// Whether the light is more than a point, and so has wide highlights and soft shadows.
fn has_extent(light: u32) -> bool {
    return has(feature::LIGHT_SHAPES) && (light_shapes[light].radius > 0.0 || is_rectangle(light));
}

/// From a lamp's centre to its farthest point, in metres.
fn extent_of(light: u32) -> f32 {
    if !has(feature::LIGHT_SHAPES) {
        return 0.0;
    }
    return light_shapes[light].radius + length(vec2f(light_shapes[light].half_width, light_shapes[light].half_height));
}

/// Out of a rectangle's front, and toward a profile's nadir.
fn forward_of(light: u32) -> vec3f {
    return cross(light_shapes[light].up, light_shapes[light].right);
}

/// From a rectangle's centre to the middle of its right side, and to the middle of its top.
fn half_axes_of(light: u32) -> mat2x3f {
    let shape = light_shapes[light];
    return mat2x3f(shape.half_width * shape.right, shape.half_height * shape.up);
}

/// The area that a shape shows from straight ahead. Its luminance is its intensity divided by this. That holds for a disc
/// in the sky too, which lies on a sphere of radius 1.
fn area_of(light: u32) -> f32 {
    let shape = light_shapes[light];
    return positive(PI * square(shape.radius) + 4.0 * shape.half_width * shape.half_height);
}

/// The share of that area which a light shows from one side. Only a rectangle's is ever less than all.
fn foreshortening(light: u32, to_light: vec3f) -> f32 {
    if !is_rectangle(light) {
        return 1.0;
    }
    return saturate(-dot(forward_of(light), to_light));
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

/// The sine of half the angle that a light spans.
fn apparent_radius(light: u32, center: ToLight) -> f32 {
    return saturate(extent_of(light) / select(positive(center.distance), 1.0, is_directional(light)));
}

/// 1 - cos, in a form that keeps its precision for a narrow cone. Times 2π, it is the cone's solid angle.
fn cap_height(sin_half_angle: f32) -> f32 {
    return square(sin_half_angle) / (1.0 + safe_sqrt(1.0 - square(sin_half_angle)));
}

/// Spreads two numbers from 0 to 1 evenly over the directions of a cone.
fn direction_in_cone(axis: vec3f, sin_half_angle: f32, random: vec2f) -> vec3f {
    let drop = random.x * cap_height(sin_half_angle);
    let sine = safe_sqrt(drop * (2.0 - drop));
    let turn = 2.0 * PI * random.y;
    return basis_around(axis) * vec3f(sine * cos(turn), sine * sin(turn), 1.0 - drop);
}

/// Where a ray that is known to meet a sphere enters it.
fn distance_to_sphere(center: ToLight, radius: f32, direction: vec3f) -> f32 {
    let aside = center.distance * length(cross(direction, center.direction));
    let half_chord = safe_sqrt(square(radius) - square(aside));
    return max(center.distance * dot(direction, center.direction) - half_chord, 0.0);
}

/// Spreads two numbers from 0 to 1 evenly over a rectangle's area, or over the directions in which a sphere or a disc lies.
fn to_place_on_light(light: u32, position: vec3f, random: vec2f) -> ToLight {
    let center = to_light_center(light, position);
    if !has_extent(light) {
        return center;
    }
    if is_rectangle(light) {
        return to_place(lights[light].position - position + half_axes_of(light) * (2.0 * random - 1.0));
    }
    let direction = direction_in_cone(center.direction, apparent_radius(light, center), random);
    let to_sphere = distance_to_sphere(center, light_shapes[light].radius, direction);
    return ToLight(direction, select(to_sphere, SKY_DISTANCE, is_directional(light)));
}

/// The inverse of the probability density with which `to_place_on_light` chooses a direction, in steradians.
fn solid_angle_per_sample(light: u32, position: vec3f, aim: ToLight) -> f32 {
    if is_rectangle(light) {
        return area_of(light) * foreshortening(light, aim.direction) / positive(square(aim.distance));
    }
    return 2.0 * PI * cap_height(apparent_radius(light, to_light_center(light, position)));
}

/// Where a ray meets a light that has an extent. Negative if it passes by, or comes from behind a rectangle.
fn distance_to_light(light: u32, position: vec3f, direction: vec3f) -> f32 {
    let center = to_light_center(light, position);
    let shape = light_shapes[light];
    if is_rectangle(light) {
        let to_center = lights[light].position - position;
        let approach = -dot(forward_of(light), direction);
        let distance = -dot(forward_of(light), to_center) / max(approach, 1e-9);
        let on_plane = (distance * direction - to_center) * mat2x3f(shape.right, shape.up);
        return select(-1.0, distance, approach > 0.0 && all(abs(on_plane) <= vec2f(shape.half_width, shape.half_height)));
    }
    let is_ahead = dot(direction, center.direction) > 0.0;
    if !is_ahead || length(cross(direction, center.direction)) > apparent_radius(light, center) {
        return -1.0;
    }
    return select(distance_to_sphere(center, shape.radius, direction), SKY_DISTANCE, is_directional(light));
}
