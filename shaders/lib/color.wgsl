// How colours are stored: radiance in half floats, and display colours in sRGB.

import package::lib::guarded::safe_pow;
import package::lib::math::max_component;

/// Just under the largest half float, so that a stored colour is never infinite.
const MAX_STORED_RADIANCE: f32 = 60000.0;

/// The mean of the three channels.
fn brightness(color: vec3f) -> f32 {
    return dot(color, vec3f(1.0 / 3.0));
}

/// Replaces NaN by zero and clamps the rest, so that no pixel can poison the filters that follow.
fn clamp_radiance(radiance: vec3f) -> vec3f {
    // A compiler may assume that no float is NaN, so the test is on the bits. NaNs and negatives lie above infinity.
    const INFINITY_BITS = vec3u(0x7f800000u);
    let is_light = bitcast<vec3u>(radiance) <= INFINITY_BITS;
    return select(vec3f(0.0), min(radiance, vec3f(MAX_STORED_RADIANCE)), is_light);
}

/// For panoramas and cube maps, where a sun may be too bright for half floats that also hold the sky. Alpha is a
/// multiplier, which is 1 wherever the colour fits without it.
fn pack_radiance(radiance: vec3f) -> vec4f {
    let multiplier = clamp(max_component(radiance) / MAX_STORED_RADIANCE, 1.0, MAX_STORED_RADIANCE);
    return vec4f(clamp_radiance(radiance / multiplier), multiplier);
}

fn unpack_radiance(texel: vec4f) -> vec3f {
    return texel.rgb * texel.a;
}

fn linear_from_srgb(color: vec3f) -> vec3f {
    return select(safe_pow((color + 0.055) / 1.055, 2.4), color / 12.92, color <= vec3f(0.04045));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * safe_pow(color, 1.0 / 2.4) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

/// What to write for an sRGB colour. A target with an sRGB format does the encoding itself, and so wants it linear.
fn encode_for_target(srgb: vec3f, is_srgb_target: bool) -> vec3f {
    return select(srgb, linear_from_srgb(srgb), is_srgb_target);
}
