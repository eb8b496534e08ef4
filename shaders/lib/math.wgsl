// Small functions that need no bindings.

import package::lib::guarded::{safe_acos, safe_atan2, safe_normalize};

const PI: f32 = 3.14159265;

fn square(value: f32) -> f32 {
    return value * value;
}

fn max_component(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn min_component(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

/// Schlick's weight between the reflectance head on (0) and at a grazing angle (1).
fn schlick_weight(cos_angle: f32) -> f32 {
    let grazing = 1.0 - saturate(cos_angle);
    return square(square(grazing)) * grazing;
}

/// A right-handed orthonormal basis whose third column is the unit `axis`. The first column is level if it can be.
fn basis_around(axis: vec3f) -> mat3x3f {
    let is_vertical = abs(axis.y) > 0.999;
    let up = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), is_vertical);
    let right = safe_normalize(cross(up, axis));
    return mat3x3f(right, cross(axis, right), axis);
}

/// Texture coordinates run down from the top left, and normalised device coordinates up from the centre.
fn ndc_from_uv(uv: vec2f) -> vec2f {
    return vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y);
}

/// Where a unit direction lies in an equirectangular image.
fn panorama_uv(direction: vec3f) -> vec2f {
    let azimuth = safe_atan2(direction.z, direction.x);
    let polar_angle = safe_acos(direction.y);
    return vec2f(0.5 + azimuth / (2.0 * PI), polar_angle / PI);
}
