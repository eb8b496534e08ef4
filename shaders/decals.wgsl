// Paints decals onto a surface before it is lit.

@group(1) @binding(10) var normal_layers: texture_2d_array<f32>;

/// A decal fades out on surfaces that turn away, where it would stretch.
fn decal_strength(decal: Decal, geometric_normal: vec3f) -> f32 {
    return decal.color.a * smoothstep(0.1, 0.3, dot(geometric_normal, normalize(decal.z_axis)));
}

/// `pixel_steps` holds the position's change to the next pixel across and down. Taken outside this loop, they give
/// the same mip level on both sides of a cluster's edge.
fn apply_decals(surface: ptr<function, Surface>, list: vec2u, pixel_steps: mat2x3f) {
    for (var entry = list.x; entry < list.y; entry++) {
        let id = listed(entry);
        let local_from_world = transpose(mat3x3f(decals[id].x_axis, -decals[id].y_axis, decals[id].z_axis));
        let local = local_from_world * (surface.position - decals[id].center);
        if max_component(abs(local)) > 0.5 {
            continue;
        }
        let decal = decals[id];
        let uv = local.xy + 0.5;
        let uv_steps = local_from_world * pixel_steps;

        var texel = vec4f(1.0);
        if has(FEATURE_DECAL_TEXTURES) && decal.color_layer >= 0 {
            texel = textureSampleGrad(color_layers, smooth_sampler, uv, decal.color_layer, uv_steps[0].xy, uv_steps[1].xy);
        }
        let strength = decal_strength(decal, surface.geometric_normal);
        let cover = strength * texel.a;
        surface.base_color = surface.base_color * (1.0 - cover) + strength * texel.rgb * decal.color.rgb;
        surface.emissive = surface.emissive * (1.0 - cover) + strength * texel.rgb * decal.emissive;
        surface.roughness = mix(surface.roughness, decal.roughness, select(0.0, cover, decal.roughness >= 0.0));
        surface.metallic = mix(surface.metallic, decal.metallic, select(0.0, cover, decal.metallic >= 0.0));

        if has(FEATURE_DECAL_TEXTURES) && decal.normal_layer >= 0 {
            let stored = textureSampleGrad(normal_layers, smooth_sampler, uv, decal.normal_layer, uv_steps[0].xy, uv_steps[1].xy);
            let normal = surface.geometric_normal;
            let up = normalize_or(cross(normal, normalize(decal.x_axis)), vec3f(0.0));
            let mapped = mat3x3f(cross(up, normal), up, normal) * (2.0 * stored.xyz - 1.0);
            surface.normal = normalize_or(mix(surface.normal, normalize_or(mapped, normal), cover), normal);
        }
    }
}
