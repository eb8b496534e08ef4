// Paints decals onto a surface before it is lit.

import package::bindings::lighting::{color_layers, decals, linear_sampler, normal_layers};
import package::feature;
import package::lib::clusters::listed_item;
import package::lib::features::has;
import package::lib::guarded::{normalize_or, safe_normalize};
import package::lib::math::max_component;
import package::lib::records::Decal;
import package::lib::surface::Surface;
import package::standalone::cluster_lists::ClusterList;

/// Takes a world-space vector to the decal's own space, in which its box runs from -0.5 to 0.5 and y runs down its image.
fn decal_from_world(id: u32) -> mat3x3f {
    return transpose(mat3x3f(decals[id].x_axis, -decals[id].y_axis, decals[id].z_axis));
}

fn is_in_decal(local_position: vec3f) -> bool {
    return max_component(abs(local_position)) <= 0.5;
}

/// A decal fades out on surfaces that turn away, where it would stretch.
fn decal_strength(decal: Decal, geometric_normal: vec3f) -> f32 {
    return decal.color.a * smoothstep(0.1, 0.3, dot(geometric_normal, safe_normalize(decal.z_axis)));
}

/// `footprint` holds the position's derivatives across and down the picture.
fn apply_decal(surface: ptr<function, Surface>, id: u32, footprint: mat2x3f) {
    let local_from_world = decal_from_world(id);
    let local_position = local_from_world * (surface.position - decals[id].center);
    if !is_in_decal(local_position) {
        return;
    }
    let decal = decals[id];
    let uv = local_position.xy + 0.5;
    let uv_dx = (local_from_world * footprint[0]).xy;
    let uv_dy = (local_from_world * footprint[1]).xy;

    // Its colour is premultiplied by its alpha.
    var texel = vec4f(1.0);
    if has(feature::DECAL_TEXTURES) && decal.color_layer >= 0 {
        texel = textureSampleGrad(color_layers, linear_sampler, uv, decal.color_layer, uv_dx, uv_dy);
    }
    let strength = decal_strength(decal, surface.geometric_normal);
    let coverage = strength * texel.a;
    surface.base_color = surface.base_color * (1.0 - coverage) + strength * texel.rgb * decal.color.rgb;
    surface.emissive = surface.emissive * (1.0 - coverage) + strength * texel.rgb * decal.emissive;
    surface.roughness = mix(surface.roughness, decal.roughness, select(0.0, coverage, decal.roughness >= 0.0));
    surface.metallic = mix(surface.metallic, decal.metallic, select(0.0, coverage, decal.metallic >= 0.0));

    if has(feature::DECAL_TEXTURES) && decal.normal_layer >= 0 {
        let normal_texel = textureSampleGrad(normal_layers, linear_sampler, uv, decal.normal_layer, uv_dx, uv_dy);
        let normal = surface.geometric_normal;
        let bitangent = normalize_or(cross(normal, safe_normalize(decal.x_axis)), vec3f(0.0));
        let tangent_frame = mat3x3f(cross(bitangent, normal), bitangent, normal);
        let decal_normal = normalize_or(tangent_frame * (2.0 * normal_texel.xyz - 1.0), normal);
        surface.normal = normalize_or(mix(surface.normal, decal_normal, coverage), normal);
    }
}

/// Neighbouring pixels may have different lists, so a derivative taken inside this loop would leave a seam at every
/// cluster's edge.
fn apply_decals(surface: ptr<function, Surface>, list: ClusterList, footprint: mat2x3f) {
    for (var entry = list.start; entry < list.end; entry++) {
        apply_decal(surface, listed_item(entry), footprint);
    }
}
