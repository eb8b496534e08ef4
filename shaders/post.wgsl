// From exposed radiance to the display: bloom, tone mapping, sRGB and dither.

import package::bindings::post::{bloom, hdr_color, linear_sampler, settings};
import package::constants::{HEAT_COLOR_COUNT, HEAT_PALETTE, INPUT_COUNTS, INPUT_RADIANCE};
import package::lib::color::{encode_for_target, srgb_from_linear};
import package::lib::guarded::{positive, safe_pow};
import package::lib::math::{max_component, min_component, square};
import package::tone_curve;
import package::vertex::screen::ScreenPoint;

/// A `tone_curve` constant.
override TONE_CURVE: u32;
/// What `hdr_color` holds, as an INPUT constant.
override INPUT: u32;
override HAS_BLOOM: bool;
/// Whether `hdr_color` and the target differ in size.
override IS_RESCALED: bool;
override IS_SRGB_TARGET: bool;

/// Khronos PBR Neutral. It keeps base colours true, and compresses and desaturates only the highlights.
fn neutral(radiance: vec3f) -> vec3f {
    const KNEE: f32 = 0.76;
    // Takes off the 4% that a dielectric reflects whatever its colour, fading that out toward black.
    let darkest = min_component(radiance);
    let color = radiance - select(0.04, darkest - 6.25 * square(darkest), darkest < 0.08);
    let peak = max_component(color);
    if peak < KNEE {
        return color;
    }
    let new_peak = 1.0 - square(1.0 - KNEE) / positive(peak + 1.0 - 2.0 * KNEE);
    let saturation = 1.0 / positive(0.15 * (peak - new_peak) + 1.0);
    return mix(vec3f(new_peak), color * new_peak / positive(peak), saturation);
}

/// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial fit of its contrast curve.
fn agx(radiance: vec3f) -> vec3f {
    let inset = mat3x3f(
        0.8424791, 0.0423282, 0.0423757,
        0.0784336, 0.8784686, 0.0784336,
        0.0792237, 0.0791661, 0.879143,
    );
    let outset = mat3x3f(
        1.196879, -0.0528969, -0.0529716,
        -0.0980209, 1.1519031, -0.0980435,
        -0.0990297, -0.0989612, 1.1510737,
    );
    // The curve spans 16.5 stops.
    let x = saturate((log2(max(inset * radiance, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return safe_pow(outset * curved, 2.2);
}

/// Krzysztof Narkowicz's fit of the ACES curve.
fn aces(radiance: vec3f) -> vec3f {
    let x = 0.6 * max(radiance, vec3f(0.0));
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

fn tone_mapped(radiance: vec3f) -> vec3f {
    switch TONE_CURVE {
        case tone_curve::NEUTRAL: { return neutral(radiance); }
        case tone_curve::AGX: { return agx(radiance); }
        case tone_curve::ACES: { return aces(radiance); }
        default: { return radiance; }
    }
}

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
    return srgb_from_linear(saturate(tone_mapped(straight))) + dither;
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
    return vec4f(encode_for_target(saturate(color), IS_SRGB_TARGET), saturate(stored.a));
}
