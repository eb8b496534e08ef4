// What shows through glass: the picture of the opaque surfaces, bent by refraction and blurred by roughness.

/// Exposed, with mip levels.
@group(1) @binding(17) var backdrop: texture_2d<f32>;

/// The exposed radiance that the surface lets through. `unseen` stands in where the picture has no background.
fn transmitted(surface: Surface, brdf: Brdf, offset: vec3f, unseen: vec3f) -> vec3f {
    let leaving = offset + surface.thickness_metres * refract(-surface.to_eye, surface.normal, 1.0 / surface.ior);
    let place = project(select(offset, leaving, dot(leaving, camera.forward) > camera.near));
    let level = log2(camera.size_pixels.y) * scattering_roughness(surface);
    // Four taps hide the blocks of the small levels.
    let reach = 0.5 * (exp2(level) - 1.0) / camera.size_pixels;
    var behind = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let corner = vec2f(f32(tap & 1u), f32(tap >> 1u)) * 2.0 - 1.0;
        behind += 0.25 * textureSampleLevel(backdrop, smooth_sampler, place.xy + corner * reach, level);
    }
    // The fog in front of the glass is in the backdrop, and is added again over the glass.
    let beyond = behind.rgb + (1.0 - behind.a) * unseen - through_fog(vec3f(0.0), offset);
    let reflectance = specular_albedo(surface.dielectric_f0, surface.dielectric_f90, albedos(brdf.base.n_dot_v, surface.roughness).xy);
    return beyond * brdf.transmitted * (1.0 - max_component(reflectance[0] + reflectance[1])) * brdf.under_sheen * (1.0 - brdf.coat_share);
}
