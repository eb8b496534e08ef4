// The fog between the eye and a point. fog.wgsl fills the volume that this reads.

import package::bindings::camera::camera;
import package::bindings::lighting::{fog_volume, linear_sampler, shading};
import package::constants::FOG_SLICES;
import package::feature;
import package::lib::camera::{project, view_ray};
import package::lib::clusters::is_first_batch;
import package::lib::features::has;
import package::lib::guarded::{nonzero, positive, safe_sqrt};
import package::lib::math::{PI, square};

/// What the air does to the light that passes along a stretch of a ray.
struct Haze {
    /// The exposed radiance that it adds.
    scattered: vec3f,
    /// The share that it lets through.
    transmittance: f32,
}

const CLEAR_AIR = Haze(vec3f(0.0), 1.0);

/// The Henyey-Greenstein phase function: the share of scattered light that turns by an angle, per steradian.
fn phase(cos_angle: f32) -> f32 {
    let g = shading.fog_anisotropy;
    let base = 1.0 + g * g - 2.0 * g * cos_angle;
    return (1.0 - g * g) / positive(4.0 * PI * base * safe_sqrt(base));
}

/// Extinction per metre. The exponent is bounded, so that it stays finite however deep the point lies.
fn fog_density_at(height: f32) -> f32 {
    return shading.fog_density * exp(clamp(shading.fog_falloff * (shading.fog_height - height), -60.0, 30.0));
}

/// The integral of the density along a straight line between two heights.
fn fog_optical_depth(start_height: f32, end_height: f32, metres: f32) -> f32 {
    if shading.fog_falloff == 0.0 {
        return shading.fog_density * metres;
    }
    // From the lower end, the density falls by this many factors of e.
    let drop = shading.fog_falloff * abs(end_height - start_height);
    let mean_share = select((1.0 - exp(-drop)) / positive(drop), 1.0 - 0.5 * drop, drop < 0.01);
    return fog_density_at(min(start_height, end_height)) * mean_share * metres;
}

/// The inverse of `fog_optical_depth`: how far a ray goes until it has crossed so much fog.
fn fog_distance_for(optical_depth: f32, start_height: f32, rise_per_metre: f32) -> f32 {
    let if_uniform = optical_depth / positive(fog_density_at(start_height));
    let drop = if_uniform * shading.fog_falloff * rise_per_metre;
    return if_uniform * select(-log(positive(1.0 - drop)) / nonzero(drop), 1.0 + 0.5 * drop, abs(drop) < 0.01);
}

/// The share of a point's light that the fog lets through to the eye.
fn fog_transmittance(offset: vec3f) -> f32 {
    let ray = view_ray(offset);
    let height = camera.eye.y + offset.y;
    return exp(-fog_optical_depth(height - ray.distance * ray.direction.y, height, ray.distance));
}

/// The depth at which a slice starts, in a volume between two depths. Depth grows with the square of the slice, so that
/// the near ones are thin.
fn depth_of_slice(slice: f32, near: f32, far: f32) -> f32 {
    return mix(near, far, square(slice / f32(FOG_SLICES)));
}

/// The inverse of `depth_of_slice`.
fn slice_at_depth(depth: f32, near: f32, far: f32) -> f32 {
    return sqrt(saturate((depth - near) / positive(far - near))) * f32(FOG_SLICES);
}

/// Blends the two layers around a place between them.
fn sample_fog_volume(uv: vec2f, layer: f32) -> vec3f {
    let nearer = textureSampleLevel(fog_volume, linear_sampler, uv, u32(floor(layer)), 0.0).rgb;
    let farther = textureSampleLevel(fog_volume, linear_sampler, uv, u32(ceil(layer)), 0.0).rgb;
    return mix(nearer, farther, fract(layer));
}

/// The transmittance is exact; only the light scattered from lamps comes from the volume.
fn fog_before(offset: vec3f) -> Haze {
    if !has(feature::FOG) {
        return CLEAR_AIR;
    }
    let transmittance = fog_transmittance(offset);
    let point = project(offset);
    let slice = slice_at_depth(point.depth, shading.fog_near, shading.fog_far);

    // A layer holds the sum up to the end of its slice.
    let layer = clamp(slice - 1.0, 0.0, f32(FOG_SLICES) - 1.0);
    let share_of_first_slice = square(min(slice, 1.0));
    var scattered = sample_fog_volume(point.uv, layer) * share_of_first_slice;
    if is_first_batch() {
        scattered += shading.exposure * shading.environment_mean * (1.0 - transmittance);
    }
    return Haze(scattered * shading.fog_color, transmittance);
}

/// The exposed radiance that is left of a point's, with what the air adds.
fn seen_through_haze(exposed: vec3f, haze: Haze) -> vec3f {
    return exposed * haze.transmittance + haze.scattered;
}
