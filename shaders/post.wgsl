// From exposed radiance to the display: bloom, white balance, tone mapping, sRGB and dither.

import package::bindings::post::{bloom, hdr_color, linear_sampler, settings};
import package::constants::{HEAT_COLOR_COUNT, HEAT_PALETTE, INPUT_COUNTS, INPUT_RADIANCE};
import package::lib::color::{encode_for_target, srgb_from_linear};
import package::lib::guarded::positive;
import package::lib::tone_curves::tone_mapped;
import package::vertex::screen::ScreenPoint;

/// A `tone_curve` constant.
override TONE_CURVE: u32;
/// What `hdr_color` holds, as an INPUT constant.
override INPUT: u32;
override HAS_BLOOM: bool;
/// Whether `hdr_color` and the target differ in size.
override IS_RESCALED: bool;
override IS_SRGB_TARGET: bool;

/// Logarithmic, so that one scale shows both a few and hundreds.
fn heat_color(count: f32) -> vec3f {
    var palette = HEAT_PALETTE;
    let doublings = log2(positive(1.0 + count));
    let max_doublings = log2(positive(1.0 + settings.heat_max));
    let position = saturate(doublings / positive(max_doublings)) * f32(HEAT_COLOR_COUNT - 1u);
    let below = min(u32(position), HEAT_COLOR_COUNT - 2u);
    return mix(palette[below], palette[below + 1u], position - f32(below));
}

/// From -0.5 to 0.5, with little low-frequency content: the R2 low-discrepancy sequence over the pixel grid.
fn dither_noise(pixel: vec2u) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 8u) / 16777216.0 - 0.5;
}

/// The sRGB colour of exposed radiance that is premultiplied by its alpha.
fn display_color(point: ScreenPoint, premultiplied: vec4f) -> vec3f {
    var radiance = premultiplied.rgb;
    if HAS_BLOOM {
        let blurred = textureSampleLevel(bloom, linear_sampler, point.uv, 0.0).rgb;
        radiance = mix(radiance, blurred, settings.bloom_share);
    }
    let straight = select(vec3f(0.0), radiance / positive(premultiplied.a), premultiplied.a > 0.0);
    let dither = dither_noise(vec2u(point.pixel.xy)) * settings.dither_steps / 255.0;
    return srgb_from_linear(saturate(tone_mapped(straight * settings.white_gain, TONE_CURVE))) + dither;
}

/// The output has straight alpha.
@fragment
fn post(point: ScreenPoint) -> @location(0) vec4f {
    var stored: vec4f;
    if IS_RESCALED {
        stored = textureSampleLevel(hdr_color, linear_sampler, point.uv, 0.0);
    } else {
        stored = textureLoad(hdr_color, vec2u(point.pixel.xy), 0);
    }
    var color = stored.rgb;
    if INPUT == INPUT_RADIANCE {
        color = display_color(point, stored);
    } else if INPUT == INPUT_COUNTS {
        color = heat_color(stored.r);
    }
    return vec4f(encode_for_target(saturate(color) * settings.brightness, IS_SRGB_TARGET), saturate(stored.a));
}
