// What shows through glass: the picture of the opaque surfaces, bent by refraction and blurred by roughness.

import package::bindings::camera::camera;
import package::bindings::lighting::{backdrop, linear_sampler};
import package::feature;
import package::lib::brdf::{Brdf, dielectric_albedo, transmission_roughness};
import package::lib::camera::{depth_of, project};
import package::lib::features::has;
import package::lib::fog::Haze;
import package::lib::guarded::positive;
import package::lib::math::max_component;
import package::lib::split_sum::{split_sum, total_albedo};
import package::lib::surface::Surface;

/// Four taps hide the blocks of the small mip levels.
fn blurred_backdrop(uv: vec2f, roughness: f32) -> vec4f {
    let level = log2(camera.size_pixels.y) * roughness;
    let tap_distance_uv = 0.5 * (exp2(level) - 1.0) / camera.size_pixels;
    var mean = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let corner = vec2f(f32(tap & 1u), f32(tap >> 1u)) * 2.0 - 1.0;
        mean += 0.25 * textureSampleLevel(backdrop, linear_sampler, uv + corner * tap_distance_uv, level);
    }
    return mean;
}

/// The exposed radiance where a ray that is bent by this index of refraction leaves the glass.
fn seen_through(surface: Surface, ior: f32, offset: vec3f, fallback: vec3f) -> vec3f {
    let refracted = refract(-surface.to_eye, surface.normal, 1.0 / positive(ior));
    let exit_offset = offset + surface.thickness_metres * refracted;
    let exit_uv = project(select(offset, exit_offset, depth_of(exit_offset) > camera.near)).uv;
    let behind = blurred_backdrop(exit_uv, transmission_roughness(surface));
    return behind.rgb + (1.0 - behind.a) * fallback;
}

/// The exposed radiance that the surface lets through. `fallback` stands in where the picture has no background.
fn transmitted_light(surface: Surface, brdf: Brdf, offset: vec3f, haze: Haze, fallback: vec3f) -> vec3f {
    var behind = seen_through(surface, surface.ior, offset, fallback);
    if has(feature::DISPERSION) && surface.dispersion > 0.0 {
        // Blue's index exceeds red's by (ior - 1) / the Abbe number, and green lies halfway.
        let ior_spread = (surface.ior - 1.0) * surface.dispersion / 20.0;
        behind.r = seen_through(surface, max(surface.ior - 0.5 * ior_spread, 1.0), offset, fallback).r;
        behind.b = seen_through(surface, surface.ior + 0.5 * ior_spread, offset, fallback).b;
    }

    // The haze in front of the glass is in the backdrop, and is added again over the glass, so it comes off here.
    let arriving = behind - haze.scattered;

    let table = split_sum(brdf.base.n_dot_v, surface.roughness);
    let reflectance = max_component(total_albedo(dielectric_albedo(surface, brdf, table)));
    return arriving * brdf.transmission_color * (1.0 - reflectance) * brdf.under_sheen * (1.0 - brdf.clearcoat_share);
}
