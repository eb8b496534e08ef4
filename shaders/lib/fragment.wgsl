// Turns a fragment into a `Surface`: its material's factors and textures, and then its decals.

import package::bindings::camera::camera;
import package::bindings::lighting::shading;
import package::bindings::material::{
    emissive_sampler, emissive_texture, metallic_roughness_sampler, metallic_roughness_texture, normal_sampler,
    normal_texture, occlusion_sampler, occlusion_texture,
};
import package::feature;
import package::lib::camera::{depth_of, view_ray};
import package::lib::decals::apply_decals;
import package::lib::features::has;
import package::lib::ground::{is_ground, normal_of, paint_ground, place_on_map, site_at, with_layer};
import package::lib::height_map::facet_at;
import package::lib::material::sample_core_slot;
import package::lib::material_surface::{CoreTexels, Sighting, material_surface};
import package::lib::surface::{Surface, antialiased_roughness};
import package::lib::tangent_frame::Steps;
import package::standalone::cluster_lists::ClusterList;
import package::texture_slot;
import package::vertex::mesh::Fragment;

/// With MSAA the pixel's centre may lie off the triangle, where extrapolated values can run wild. The centroid's
/// values then take their place. They do not always do so, because some adapters find the centroid after the depth
/// test, and the picture would then depend on the pre-pass.
fn without_extrapolation(at_center: Fragment) -> Fragment {
    var fragment = at_center;
    if has(feature::MSAA) {
        let depth = depth_of(fragment.offset);
        let is_in_view = depth >= camera.near && depth <= camera.far;
        let is_near_centroid = distance(fragment.offset, fragment.centroid_offset) < 0.2 * length(fragment.centroid_offset);
        // Both tests are written so that NaN fails them.
        if !(is_in_view && is_near_centroid) {
            fragment.offset = fragment.centroid_offset;
        }
        if !(dot(fragment.normal, fragment.normal) < 1.1) {
            fragment.normal = fragment.centroid_normal;
        }
    }
    return fragment;
}

fn apply_terrain(surface: ptr<function, Surface>, fragment: Fragment, steps: Steps) {
    // Every fragment samples, since some back ends allow no derivatives within the branch below.
    let slopes = textureSample(normal_texture, normal_sampler, fragment.uv_sets.xy).xy;
    if is_ground(fragment.object) {
        let footprint_metres = 0.5 * (length(steps.position[0]) + length(steps.position[1]));
        let site = site_at(shading.ground.place, shading.ground.mottle, surface.position, slopes, footprint_metres);
        var paint = shading.ground.paint;
        for (var layer = 0u; layer < shading.ground.layer_count; layer++) {
            paint = with_layer(paint, shading.ground.layers[layer], site);
        }
        paint_ground(surface, paint, site);
        let place = shading.ground.place;
        let facet = facet_at(place_on_map(place, surface.position));
        surface.sunken_metres = place.corner.y + place.scale.y * facet.value - surface.position.y;
        surface.normal_error = distance(site.normal, normal_of(place, facet.rises));
    }
}

/// The surface as it is lit. `center_offset` is the offset at the pixel's centre, which alone has sound derivatives.
fn surface_of(fragment: Fragment, center_offset: vec3f, is_front: bool, base_color: vec3f, decals: ClusterList) -> Surface {
    let texels = CoreTexels(
        base_color,
        sample_core_slot(fragment, texture_slot::METALLIC_ROUGHNESS, metallic_roughness_texture, metallic_roughness_sampler),
        sample_core_slot(fragment, texture_slot::NORMAL, normal_texture, normal_sampler),
        sample_core_slot(fragment, texture_slot::OCCLUSION, occlusion_texture, occlusion_sampler),
        sample_core_slot(fragment, texture_slot::EMISSIVE, emissive_texture, emissive_sampler),
    );
    let steps = Steps(mat2x3f(dpdx(center_offset), dpdy(center_offset)), mat2x4f(dpdx(fragment.uv_sets), dpdy(fragment.uv_sets)));
    let sighting = Sighting(-view_ray(fragment.offset).direction, is_front, steps, steps.uv_sets);

    var surface = material_surface(fragment, texels, sighting);
    if has(feature::TERRAIN) {
        apply_terrain(&surface, fragment, steps);
    }
    if has(feature::DECALS) {
        apply_decals(&surface, decals, steps.position);
    }
    surface.roughness = antialiased_roughness(surface.roughness, surface.geometric_normal);
    if has(feature::CLEARCOAT) {
        surface.clearcoat_roughness = antialiased_roughness(surface.clearcoat_roughness, surface.geometric_normal);
    }
    return surface;
}
