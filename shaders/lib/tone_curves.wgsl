// The curves that fit exposed radiance into the range of a display.

import package::lib::guarded::{positive, safe_pow};
import package::lib::math::{max_component, min_component, square};
import package::tone_curve;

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

/// `curve` is a `tone_curve` constant.
fn tone_mapped(radiance: vec3f, curve: u32) -> vec3f {
    switch curve {
        case tone_curve::NEUTRAL: { return neutral(radiance); }
        case tone_curve::AGX: { return agx(radiance); }
        case tone_curve::ACES: { return aces(radiance); }
        default: { return radiance; }
    }
}
