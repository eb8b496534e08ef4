// Draws the environment where no surface covers it.

import package::bindings::background::{panorama, panorama_sampler};
import package::bindings::camera::camera;
import package::bindings::lighting::{cube_atlas, linear_sampler, shading};
import package::feature;
import package::lib::camera::{unproject, view_ray};
import package::lib::clusters::is_first_batch;
import package::lib::color::{clamp_radiance, unpack_radiance};
import package::lib::cube_atlas::sample_specular;
import package::lib::features::has;
import package::lib::fog::seen_through_haze;
import package::lib::guarded::positive;
import package::lib::haze::haze_before;
import package::lib::math::panorama_uv;
import package::lib::smoke::march::{smoke_before, smoke_steps};
import package::vertex::screen::ScreenPoint;

/// The exposed radiance that reaches the eye, given the value of the environment's map.
fn shade_background(map_radiance: vec3f, offset: vec3f) -> vec4f {
    let radiance = map_radiance * shading.environment_tint * f32(is_first_batch());
    let exposed = clamp_radiance(radiance * shading.exposure);
    return vec4f(clamp_radiance(seen_through_haze(exposed, haze_before(offset))), 1.0);
}

@fragment
fn background(point: ScreenPoint) -> @location(0) vec4f {
    let offset = unproject(point.uv + camera.jitter_pixels / camera.size_pixels, camera.far);
    var map_radiance = vec3f(1.0);
    if has(feature::ENVIRONMENT_MAP) {
        let uv = panorama_uv(view_ray(offset).direction);
        map_radiance = unpack_radiance(textureSampleLevel(panorama, panorama_sampler, uv, 0.0));
    }
    return shade_background(map_radiance, offset);
}

/// Without a background, the smoke still covers some of each pixel.
@fragment
fn smoke_alone(point: ScreenPoint) -> @location(0) vec4f {
    let smoke = smoke_before(unproject(point.uv + camera.jitter_pixels / camera.size_pixels, camera.far));
    return vec4f(clamp_radiance(smoke.scattered), 1.0 - smoke.transmittance);
}

/// For `view = "smoke-steps"`.
@fragment
fn count_smoke_steps(point: ScreenPoint) -> @location(0) vec4f {
    _ = smoke_before(unproject(point.uv, camera.far));
    return vec4f(clamp_radiance(vec3f(f32(smoke_steps))), 1.0);
}

/// A probe's pixel may be wider than the sun, which one sample of the panorama would then miss or magnify. So this
/// averages the texels of the environment's cube map, whose faces line up with the probe's.
@fragment
fn probe_background(point: ScreenPoint) -> @location(0) vec4f {
    let cube = shading.environment_cube;
    // One bilinear sample averages two by two texels.
    let samples_across = max(cube.side_texels / (2u * u32(camera.size_pixels.x)), 1u);
    var sum = vec3f(0.0);
    var total_weight = 0.0;
    for (var y = 0u; y < samples_across; y++) {
        for (var x = 0u; x < samples_across; x++) {
            let within_pixel = (vec2f(vec2u(x, y)) + 0.5) / f32(samples_across) - 0.5;
            let direction = unproject(point.uv + within_pixel / camera.size_pixels, 1.0);
            // A sample's solid angle shrinks toward the face's corners.
            let weight = pow(positive(length(direction)), -3.0);
            sum += weight * sample_specular(cube_atlas, linear_sampler, cube, direction, 0.0);
            total_weight += weight;
        }
    }
    return shade_background(sum / positive(total_weight), unproject(point.uv, camera.far));
}
