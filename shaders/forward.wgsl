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

fn surface_of(fragment: Fragment, is_front: bool, base_color: vec3f) -> Surface {
    let to_eye = -sight_line(fragment.offset).xyz;
    let side = select(-1.0, 1.0, is_front);
    let front_normal = normalize_or(fragment.normal, side * to_eye);
    var normal = front_normal;
    if has(FEATURE_NORMAL_TEXTURE) {
        let stored = 2.0 * material_texel(fragment, FEATURE_NORMAL_TEXTURE, normal_texture, normal_sampler).xyz - 1.0;
        let tangent = normalize_or(fragment.tangent.xyz - normal * dot(normal, fragment.tangent.xyz), vec3f(0.0));
        let frame = mat3x3f(tangent, cross(normal, tangent) * sign(fragment.tangent.w), normal);
        normal = normalize_or(frame * vec3f(stored.xy * fragment.factors.z, stored.z), normal);
    }
    let metallic_roughness = material_texel(fragment, FEATURE_METALLIC_ROUGHNESS_TEXTURE, metallic_roughness_texture, metallic_roughness_sampler);
    let occlusion = material_texel(fragment, FEATURE_OCCLUSION_TEXTURE, occlusion_texture, occlusion_sampler).r;
    let emissive = material_texel(fragment, FEATURE_EMISSIVE_TEXTURE, emissive_texture, emissive_sampler).rgb;
    return Surface(
        camera.eye + fragment.offset,
        side * front_normal,
        side * normal,
        to_eye,
        base_color,
        fragment.factors.x * metallic_roughness.b,
        fragment.factors.y * metallic_roughness.g,
        fragment.emissive_and_cutoff.rgb * emissive,
        mix(1.0, occlusion, fragment.factors.w),
    );
}

/// Widens the lobe by how much the normal turns within the pixel, so that highlights do not sparkle.
fn antialiased_roughness(surface: Surface) -> f32 {
    var alpha_squared = square(square(max(surface.roughness, MIN_ROUGHNESS)));
    if has(FEATURE_SPECULAR_AA) {
        let across = dpdx(surface.geometric_normal);
        let down = dpdy(surface.geometric_normal);
        alpha_squared += min(0.25 * (dot(across, across) + dot(down, down)), 0.15);
    }
    return sqrt(sqrt(min(alpha_squared, 1.0)));
}

fn direct_light(surface: Surface, brdf: Brdf, list: vec2u) -> vec3f {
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
        if falloff <= 0.0 || dot(to_light, surface.normal) <= 0.0 {
            continue;
        }
        let receiver = Receiver(surface.position, surface.geometric_normal, to_light, false);
        radiance += local_color(light, receiver) * falloff * reflected(brdf, to_light);
    }
    for (var i = 0u; has(FEATURE_DIRECTIONAL) && i < shading.directional_count && is_first_batch(); i++) {
        let light = shading.light_count + i;
        let receiver = Receiver(surface.position, surface.geometric_normal, -lights[light].cone_axis, false);
        radiance += directional_color(light, receiver) * reflected(brdf, receiver.to_light);
    }
    return radiance;
}

/// Exposed radiance, premultiplied by alpha.
fn shaded(at_center: Fragment, is_front: bool, base_color: vec4f) -> vec4f {
    let fragment = kept_on_triangle(at_center);
    let found = lists_at(fragment.offset, true);
    var surface = surface_of(fragment, is_front, base_color.rgb);
    if has(FEATURE_DECALS) {
        apply_decals(&surface, found.decals, mat2x3f(dpdx(at_center.offset), dpdy(at_center.offset)));
    }
    surface.roughness = antialiased_roughness(surface);
    if has(FEATURE_DEBUG_VIEW) {
        return vec4f(debug_color(surface, dot(fragment.offset, camera.forward), found), 1.0);
    }

    let brdf = brdf_of(surface);
    var radiance = direct_light(surface, brdf, in_batch(found.lights));
    if is_first_batch() {
        radiance += surface.emissive;
        if has(FEATURE_AMBIENT) {
            radiance += reflected_ambient(surface, brdf.n_dot_v, ambient_at(surface, found.probes));
        }
    }
    let alpha = select(1.0, saturate(base_color.a), fragment.emissive_and_cutoff.w < 0.0);
    return vec4f(storable(through_fog(storable(radiance * shading.exposure), fragment.offset)), 1.0) * alpha;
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
