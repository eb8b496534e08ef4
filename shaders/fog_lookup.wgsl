// Applies the fog to what is seen through it.

/// For each depth, the exposed light that the fog up to there scatters toward the eye.
@group(1) @binding(16) var fog_volume: texture_2d_array<f32>;

/// The transmittance is exact; only the light scattered from lamps comes from the volume.
fn through_fog(exposed: vec3f, offset: vec3f) -> vec3f {
    if !has(FEATURE_FOG) {
        return exposed;
    }
    let transmittance = exp(-shading.fog_density * sight_line(offset).w);
    let place = project(offset);
    let slices_before = sqrt(saturate((place.z - camera.near) / (shading.fog_far - camera.near))) * shading.fog_slices;
    // A texel holds the sum to the end of its slice.
    let slice = clamp(slices_before - 1.0, 0.0, shading.fog_slices - 1.0);
    let nearer = textureSampleLevel(fog_volume, smooth_sampler, place.xy, u32(floor(slice)), 0.0).rgb;
    let farther = textureSampleLevel(fog_volume, smooth_sampler, place.xy, u32(ceil(slice)), 0.0).rgb;
    var scattered = mix(nearer, farther, fract(slice)) * square(min(slices_before, 1.0));
    if is_first_batch() {
        scattered += shading.exposure * shading.environment_mean * (1.0 - transmittance);
    }
    return exposed * transmittance + scattered;
}
