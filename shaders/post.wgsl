// From exposed radiance to the display: bloom, tone mapping, sRGB and dither.

struct Post {
    bloom_share: f32,
    /// In steps of an 8-bit channel.
    dither_steps: f32,
    heat_max: f32,
    padding: u32,
}

/// `| the target encodes sRGB : 1 | the picture has another size : 1 | bloom : 1 | OUTPUT_* : 4 | TONEMAP_* : 4 |`
override FEATURES: u32;

fn choice(first_bit: u32, bits: u32) -> u32 {
    return (FEATURES >> first_bit) & ((1u << bits) - 1u);
}

@group(0) @binding(0) var<uniform> post: Post;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bloom: texture_2d<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;

/// Khronos PBR Neutral.
fn neutral(radiance: vec3f) -> vec3f {
    const KNEE: f32 = 0.76;
    let darkest = -max_component(-radiance);
    let color = radiance - select(0.04, darkest - 6.25 * square(darkest), darkest < 0.08);
    let peak = max_component(color);
    if peak < KNEE {
        return color;
    }
    let new_peak = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(new_peak), color * new_peak / peak, 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

/// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial fit of its contrast curve.
fn agx(radiance: vec3f) -> vec3f {
    let inset = mat3x3f(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.879143);
    let outset = mat3x3f(1.196879, -0.0528969, -0.0529716, -0.0980209, 1.1519031, -0.0980435, -0.0990297, -0.0989612, 1.1510737);
    let x = saturate((log2(max(inset * radiance, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * curved, vec3f(1e-10)), vec3f(2.2));
}

/// Krzysztof Narkowicz's fit of the ACES curve.
fn aces(radiance: vec3f) -> vec3f {
    let x = 0.6 * radiance;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

fn tone_mapped(radiance: vec3f) -> vec3f {
    switch choice(0u, 4u) {
        case TONEMAP_NEUTRAL: { return neutral(radiance); }
        case TONEMAP_AGX: { return agx(radiance); }
        case TONEMAP_ACES: { return aces(radiance); }
        default: { return radiance; }
    }
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

/// Logarithmic, so that one scale shows both a few and hundreds.
fn heat(count: f32) -> vec3f {
    var palette = HEAT_PALETTE;
    let place = saturate(log2(1.0 + count) / log2(1.0 + post.heat_max)) * f32(HEAT_COLORS - 1u);
    let below = min(u32(place), HEAT_COLORS - 2u);
    return mix(palette[below], palette[below + 1u], place - f32(below));
}

/// From -0.5 to 0.5, with little low-frequency content: the R2 low-discrepancy sequence over the pixel grid.
fn dither_noise(pixel: vec2u) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 8u) / 16777216.0 - 0.5;
}

/// The output has straight alpha.
@fragment
fn present(point: ScreenPoint) -> @location(0) vec4f {
    var stored: vec4f;
    if choice(9u, 1u) != 0u {
        stored = textureSampleLevel(picture, smooth_sampler, point.uv, 0.0);
    } else {
        stored = textureLoad(picture, vec2u(point.pixel.xy), 0);
    }
    let output = choice(4u, 4u);
    var color = stored.rgb;
    if output == OUTPUT_HEAT {
        color = heat(stored.r);
    } else if output == OUTPUT_RADIANCE {
        if choice(8u, 1u) != 0u {
            color = mix(color, textureSampleLevel(bloom, smooth_sampler, point.uv, 0.0).rgb, post.bloom_share);
        }
        color = select(vec3f(0.0), color / stored.a, stored.a > 0.0);
        color = srgb_from_linear(saturate(tone_mapped(color))) + dither_noise(vec2u(point.pixel.xy)) * post.dither_steps / 255.0;
    }
    return vec4f(for_target(saturate(color), choice(10u, 1u)), saturate(stored.a));
}
