// Small tools for every shader. Constants in capitals that no shader declares come from src/render/shaders.rs.

const PI: f32 = 3.14159265;
/// Just under the largest half float, so that a stored colour is never infinite.
const MAX_STORED_RADIANCE: f32 = 60000.0;

struct ScreenPoint {
    @builtin(position) pixel: vec4f,
    /// (0, 0) at the top left.
    @location(0) uv: vec2f,
    /// The draw's instance number, which small passes use as their only parameter.
    @location(1) @interpolate(flat) parameter: u32,
}

/// One triangle that covers the target, at the far plane.
@vertex
fn cover_screen(@builtin(vertex_index) corner: u32, @builtin(instance_index) parameter: u32) -> ScreenPoint {
    let uv = vec2f(f32(corner & 2u), f32((corner & 1u) * 2u));
    return ScreenPoint(vec4f(ndc_from_uv(uv), 0.0, 1.0), uv, parameter);
}

fn ndc_from_uv(uv: vec2f) -> vec2f {
    return vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y);
}

fn square(value: f32) -> f32 {
    return value * value;
}

fn max_component(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(v, v);
    return select(fallback, v * inverseSqrt(length_squared), length_squared > 1e-30);
}

/// Columns that complete a unit vector to a right-handed frame, with the first one level where it can be.
fn frame_around(axis: vec3f) -> mat3x3f {
    let right = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), abs(axis.y) > 0.999), axis));
    return mat3x3f(right, cross(axis, right), axis);
}

/// Replaces NaN by zero and limits the rest, so that no pixel can poison the filters that follow.
fn storable(radiance: vec3f) -> vec3f {
    return select(vec3f(0.0), min(radiance, vec3f(MAX_STORED_RADIANCE)), radiance > vec3f(0.0));
}

fn panorama_uv(direction: vec3f) -> vec2f {
    let around = atan2(direction.z, direction.x + 1e-20);
    return vec2f(0.5 + around / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn linear_from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

/// Takes a display colour to what a target wants: one that encodes sRGB by itself wants it linear.
fn for_target(color: vec3f, is_srgb_target: u32) -> vec3f {
    return select(color, linear_from_srgb(color), is_srgb_target != 0u);
}
