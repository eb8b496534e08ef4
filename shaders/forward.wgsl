// Shades a surface: its material, then its decals, its lights, and its probes and environment.

/// With MSAA the pixel's centre may lie off the triangle, and values there can run wild. The centroid's then take
/// their place. They do not always, because some adapters find the centroid after the depth test, and the picture
/// would then depend on the pre-pass.
fn kept_on_triangle(at_center: Fragment) -> Fragment {
    var fragment = at_center;
    if has(FEATURE_MSAA) {
        let depth = dot(fragment.offset, camera.forward);
        let stray = distance(fragment.offset, fragment.centroid_offset);
        if !(depth >= camera.near && depth <= camera.far && stray < 0.2 * length(fragment.centroid_offset)) {
            fragment.offset = fragment.centroid_offset;
        }
        if !(dot(fragment.normal, fragment.normal) < 1.1) {
            fragment.normal = fragment.centroid_normal;
        }
    }
    return fragment;
}

/// `stored` is a normal map's texel, and `frame` holds the tangent, the bitangent and the normal.
fn mapped_normal(frame: mat3x3f, stored: vec3f, scale: f32) -> vec3f {
    return normalize_or(frame * ((2.0 * stored - 1.0) * vec3f(scale, scale, 1.0)), frame[2]);
}

fn surface_of(fragment: Fragment, is_front: bool, base_color: vec3f) -> Surface {
    let to_eye = -sight_line(fragment.offset).xyz;
    let side = select(-1.0, 1.0, is_front);
    let normal = normalize_or(fragment.normal, side * to_eye);
    let tangent = normalize_or(fragment.tangent.xyz - normal * dot(normal, fragment.tangent.xyz), vec3f(0.0));
    let frame = side * mat3x3f(tangent, cross(normal, tangent) * sign(fragment.tangent.w), normal);
    let metallic_roughness = material_texel(fragment, SLOT_METALLIC_ROUGHNESS, metallic_roughness_texture, metallic_roughness_sampler);

    var surface: Surface;
    surface.position = camera.eye + fragment.offset;
    surface.geometric_normal = frame[2];
    surface.normal = frame[2];
    surface.to_eye = to_eye;
    surface.base_color = base_color;
    surface.metallic = fragment.factors.x * metallic_roughness.b;
    surface.roughness = fragment.factors.y * metallic_roughness.g;
    surface.emissive = fragment.emissive_and_cutoff.rgb * material_texel(fragment, SLOT_EMISSIVE, emissive_texture, emissive_sampler).rgb;
    surface.occlusion = mix(1.0, material_texel(fragment, SLOT_OCCLUSION, occlusion_texture, occlusion_sampler).r, fragment.factors.w);
    surface.dielectric_f0 = vec3f(DIELECTRIC_F0);
    surface.dielectric_f90 = 1.0;
    if has(FEATURE_NORMAL_TEXTURE) {
        surface.normal = mapped_normal(frame, material_texel(fragment, SLOT_NORMAL, normal_texture, normal_sampler).xyz, fragment.factors.z);
    }
    if has(FEATURE_LAYERS) {
        add_layers(&surface, fragment, frame);
    }
    return surface;
}

/// Widens the lobe by how much the normal turns within the pixel, so that highlights do not sparkle.
fn antialiased_roughness(roughness: f32, geometric_normal: vec3f) -> f32 {
    var alpha_squared = square(square(max(roughness, MIN_ROUGHNESS)));
    if has(FEATURE_SPECULAR_AA) {
        let across = dpdx(geometric_normal);
        let down = dpdy(geometric_normal);
        alpha_squared += min(0.25 * (dot(across, across) + dot(down, down)), 0.15);
    }
    return sqrt(sqrt(min(alpha_squared, 1.0)));
}

/// The surface as it is lit: its material under its decals.
fn painted_surface(at_center: Fragment, fragment: Fragment, is_front: bool, base_color: vec3f, decal_list: vec2u) -> Surface {
    var surface = surface_of(fragment, is_front, base_color);
    if has(FEATURE_DECALS) {
        apply_decals(&surface, decal_list, mat2x3f(dpdx(at_center.offset), dpdy(at_center.offset)));
    }
    surface.roughness = antialiased_roughness(surface.roughness, surface.geometric_normal);
    return surface;
}

/// From the point and spot lights of a list.
fn local_light(surface: Surface, brdf: Brdf, list: vec2u) -> vec3f {
    var radiance = vec3f(0.0);
    for (var entry = list.x; entry < list.y; entry++) {
        let light = listed(entry);
        let to_position = lights[light].position - surface.position;
        let distance_squared = max(dot(to_position, to_position), 1e-12);
        if distance_squared >= lights[light].range_squared {
            continue;
        }
        let to_light = to_position * inverseSqrt(distance_squared);
        let falloff = range_window(light, distance_squared) * cone_window(light, to_light) / distance_squared;
        if falloff <= 0.0 || !takes_light_from(brdf, to_light) {
            continue;
        }
        let receiver = Receiver(surface.position, surface.geometric_normal, to_light, false);
        radiance += local_color(light, receiver) * falloff * reflected(brdf, to_light);
    }
    return radiance;
}

/// `rank` counts among the directional lights.
fn directional_light(surface: Surface, brdf: Brdf, rank: u32) -> vec3f {
    let light = shading.light_count + rank;
    let receiver = Receiver(surface.position, surface.geometric_normal, -lights[light].cone_axis, false);
    return directional_color(light, receiver) * reflected(brdf, receiver.to_light);
}

/// Exposed radiance, through the fog.
fn lit(surface: Surface, offset: vec3f, found: Lists) -> vec3f {
    if surface.is_unlit {
        return through_fog(storable(surface.base_color * shading.exposure * f32(is_first_batch())), offset);
    }
    let brdf = brdf_of(surface);
    var radiance = local_light(surface, brdf, in_batch(found.lights));
    var ambient = Ambient();
    if is_first_batch() {
        for (var rank = 0u; has(FEATURE_DIRECTIONAL) && rank < shading.directional_count; rank++) {
            radiance += directional_light(surface, brdf, rank);
        }
        radiance += surface.emissive * (1.0 - brdf.coat_share);
        if has(FEATURE_AMBIENT) {
            ambient = ambient_at(surface, reflecting_normal(surface, brdf), surface.roughness, found.probes);
            radiance += reflected_ambient(surface, brdf, ambient, found.probes);
        }
    }
    var exposed = through_fog(storable(radiance * shading.exposure), offset);
    if has(FEATURE_TRANSMISSION) && surface.transmission > 0.0 {
        exposed += transmitted(surface, brdf, offset, ambient.diffuse * shading.exposure);
    }
    return exposed;
}

/// Exposed radiance, premultiplied by alpha.
fn shaded(at_center: Fragment, is_front: bool, base_color: vec4f) -> vec4f {
    let fragment = kept_on_triangle(at_center);
    let found = lists_at(fragment.offset, true);
    let surface = painted_surface(at_center, fragment, is_front, base_color.rgb, found.decals);
    if has(FEATURE_DEBUG_VIEW) {
        return vec4f(debug_color(surface, dot(fragment.offset, camera.forward), found), 1.0);
    }
    let alpha = select(1.0, saturate(base_color.a), fragment.emissive_and_cutoff.w < 0.0);
    return vec4f(storable(lit(surface, fragment.offset, found)), 1.0) * alpha;
}

@fragment
fn shade(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shaded(fragment, is_front, base_color_of(fragment));
}

@fragment
fn shade_masked(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base_color = base_color_of(fragment);
    let samples = masked_samples(fragment, base_color.a);
    // Discarding comes last, so that the neighbouring pixels keep their derivatives on every back end.
    let color = shaded(fragment, is_front, base_color);
    if samples == 0u {
        discard;
    }
    return color;
}

struct MaskedColor {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

@fragment
fn shade_masked_samples(fragment: Fragment, @builtin(front_facing) is_front: bool) -> MaskedColor {
    let base_color = base_color_of(fragment);
    return MaskedColor(shaded(fragment, is_front, base_color), masked_samples(fragment, base_color.a));
}
