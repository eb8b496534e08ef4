// Turns a fragment into a `Surface`: its material's factors and textures, and then its decals.

import package::bindings::camera::camera;
import package::bindings::material::{
    emissive_sampler, emissive_texture, metallic_roughness_sampler, metallic_roughness_texture, normal_sampler,
    normal_texture, occlusion_sampler, occlusion_texture,
};
import package::constants::METALLIC_IN_RED;
import package::feature;
import package::lib::camera::{depth_of, view_ray};
import package::lib::decals::apply_decals;
import package::lib::extensions::apply_extensions;
import package::lib::features::has;
import package::lib::material::sample_core_slot;
import package::lib::surface::{DIELECTRIC_F0, Surface, antialiased_roughness, mapped_normal};
import package::lib::tangent_frame::{mesh_frame, tangent_frames};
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

fn material_surface(fragment: Fragment, center_offset: vec3f, is_front: bool, base_color: vec3f) -> Surface {
    let metallic_factor = fragment.factors.x;
    let roughness_factor = fragment.factors.y;
    let normal_scale = fragment.factors.z;
    let occlusion_strength = fragment.factors.w;
    let emissive_factor = fragment.emissive_and_cutoff.rgb;

    let metallic_roughness =
        sample_core_slot(fragment, texture_slot::METALLIC_ROUGHNESS, metallic_roughness_texture, metallic_roughness_sampler);
    let emissive = sample_core_slot(fragment, texture_slot::EMISSIVE, emissive_texture, emissive_sampler);
    let occlusion = sample_core_slot(fragment, texture_slot::OCCLUSION, occlusion_texture, occlusion_sampler);

    let to_eye = -view_ray(fragment.offset).direction;
    let frame = mesh_frame(fragment, is_front, to_eye);
    let frames = tangent_frames(fragment, center_offset, frame);

    var surface: Surface;
    surface.position = camera.eye + fragment.offset;
    surface.geometric_normal = frame[2];
    surface.normal = frame[2];
    surface.to_eye = to_eye;
    surface.base_color = base_color;
    let is_metallic_in_red = (fragment.texture_flags & METALLIC_IN_RED) != 0u;
    surface.metallic = metallic_factor * select(metallic_roughness.b, metallic_roughness.r, is_metallic_in_red);
    surface.roughness = roughness_factor * metallic_roughness.g;
    surface.emissive = emissive_factor * emissive.rgb;
    surface.occlusion = mix(1.0, occlusion.r, occlusion_strength);
    surface.dielectric_f0 = vec3f(DIELECTRIC_F0);
    surface.dielectric_f90 = 1.0;
    if has(feature::NORMAL_TEXTURE) {
        let texel = sample_core_slot(fragment, texture_slot::NORMAL, normal_texture, normal_sampler);
        surface.normal = mapped_normal(frames.normal, texel.xyz, normal_scale);
    }
    if has(feature::EXTENSIONS) {
        apply_extensions(&surface, fragment, frames);
    }
    return surface;
}

/// The surface as it is lit. `center_offset` is the offset at the pixel's centre, which alone has sound derivatives.
fn surface_of(fragment: Fragment, center_offset: vec3f, is_front: bool, base_color: vec3f, decals: ClusterList) -> Surface {
    var surface = material_surface(fragment, center_offset, is_front, base_color);
    if has(feature::DECALS) {
        apply_decals(&surface, decals, dpdx(center_offset), dpdy(center_offset));
    }
    surface.roughness = antialiased_roughness(surface.roughness, surface.geometric_normal);
    return surface;
}
