// Applies the fog to what is seen through it. fog.wgsl fills the volume that this reads.

import package::bindings::lighting::{fog_volume, linear_sampler, shading};
import package::constants::FOG_SLICES;
import package::feature;
import package::lib::camera::{project, view_ray};
import package::lib::clusters::is_first_batch;
import package::lib::features::has;
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::math::{PI, square};

/// The Henyey-Greenstein phase function: the share of scattered light that turns by an angle, per steradian.
fn phase(cos_angle: f32) -> f32 {
    let g = shading.fog_anisotropy;
    let base = 1.0 + g * g - 2.0 * g * cos_angle;
    return (1.0 - g * g) / positive(4.0 * PI * base * safe_sqrt(base));
}

/// The depth at which a fog slice starts. Depth grows with the square of the slice, so that the near ones are thin.
fn fog_depth_of_slice(slice: f32) -> f32 {
    return mix(shading.fog_near, shading.fog_far, square(slice / f32(FOG_SLICES)));
}

/// The inverse of `fog_depth_of_slice`.
fn fog_slice_at(depth: f32) -> f32 {
    return sqrt(saturate((depth - shading.fog_near) / positive(shading.fog_far - shading.fog_near))) * f32(FOG_SLICES);
}

/// Dims the exposed radiance from a point, and adds what the fog in front of it scatters toward the eye.
///
/// The transmittance is exact; only the light scattered from lamps comes from the volume.
fn apply_fog(exposed: vec3f, offset: vec3f) -> vec3f {
    if !has(feature::FOG) {
        return exposed;
    }
    let transmittance = exp(-shading.fog_density * view_ray(offset).distance);
    let point = project(offset);
    let slice = fog_slice_at(point.depth);

    // A layer holds the sum up to the end of its slice.
    let layer = clamp(slice - 1.0, 0.0, f32(FOG_SLICES) - 1.0);
    let nearer = textureSampleLevel(fog_volume, linear_sampler, point.uv, u32(floor(layer)), 0.0).rgb;
    let farther = textureSampleLevel(fog_volume, linear_sampler, point.uv, u32(ceil(layer)), 0.0).rgb;
    let share_of_first_slice = square(min(slice, 1.0));
    var scattered = mix(nearer, farther, fract(layer)) * share_of_first_slice;

    if is_first_batch() {
        scattered += shading.exposure * shading.environment_mean * (1.0 - transmittance);
    }
    return exposed * transmittance + scattered;
}
