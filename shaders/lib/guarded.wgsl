// Arithmetic that stays within each function's domain.
//
// WGSL lets a graphics card fuse operations and round a division or a root the wrong way, so `1 - x / x` may be a
// little below zero. Outside its domain a function may then give any value at all. Software adapters are exact, and
// hide this, so a test reads the shaders and demands a guard wherever one could be needed.

/// Far below any real quantity, and far enough above the smallest float that dividing by it seldom overflows.
const TINY: f32 = 1e-30;

/// For a divisor that should be above zero.
fn positive(value: f32) -> f32 {
    return max(value, TINY);
}

/// For a divisor of either sign.
fn nonzero(value: f32) -> f32 {
    return select(value, TINY, abs(value) < TINY);
}

fn safe_sqrt(value: f32) -> f32 {
    return sqrt(max(value, 0.0));
}

/// A card finds a power through the logarithm of its base.
fn safe_pow(base: vec3f, exponent: f32) -> vec3f {
    return pow(max(base, vec3f(TINY)), vec3f(exponent));
}

fn safe_acos(cosine: f32) -> f32 {
    return acos(clamp(cosine, -1.0, 1.0));
}

fn safe_atan2(y: f32, x: f32) -> f32 {
    return atan2(y, nonzero(x));
}

/// A vector with no length stays as it is.
fn safe_normalize(v: vec3f) -> vec3f {
    return v * inverseSqrt(positive(dot(v, v)));
}

/// A vector with no length gives `fallback`.
fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, safe_normalize(v), dot(v, v) > TINY);
}
