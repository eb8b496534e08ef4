// Makes a `Surface` of a material's factors and texels. It takes no derivatives, so the path tracer shares it.

import package::bindings::camera::camera;
import package::constants::METALLIC_IN_RED;
import package::feature;
import package::lib::extensions::apply_extensions;
import package::lib::features::has;
import package::lib::surface::{DIELECTRIC_F0, Surface, mapped_normal};
import package::lib::tangent_frame::{Steps, mesh_frame, tangent_frames};
import package::vertex::mesh::Fragment;

/// What the textures of core glTF hold at a point.
struct CoreTexels {
    /// With its factors already.
    base_color: vec3f,
    metallic_roughness: vec4f,
    normal: vec4f,
    occlusion: vec4f,
    emissive: vec4f,
}

/// How a point is looked at.
struct Sighting {
    to_eye: vec3f,
    is_front: bool,
    steps: Steps,
    /// How the two sets of texture coordinates change across what is seen of it. Zero reads the textures at full size.
    footprint: mat2x4f,
}

fn material_surface(fragment: Fragment, texels: CoreTexels, sighting: Sighting) -> Surface {
    let metallic_factor = fragment.factors.x;
    let roughness_factor = fragment.factors.y;
    let normal_scale = fragment.factors.z;
    let occlusion_strength = fragment.factors.w;
    let emissive_factor = fragment.emissive_and_cutoff.rgb;

    let frame = mesh_frame(fragment, sighting.is_front, sighting.to_eye);
    let frames = tangent_frames(fragment, sighting.steps, frame);

    var surface: Surface;
    surface.position = camera.eye + fragment.offset;
    surface.geometric_normal = frame[2];
    surface.normal = frame[2];
    surface.to_eye = sighting.to_eye;
    surface.base_color = texels.base_color;
    let is_metallic_in_red = (fragment.texture_flags & METALLIC_IN_RED) != 0u;
    surface.metallic = metallic_factor * select(texels.metallic_roughness.b, texels.metallic_roughness.r, is_metallic_in_red);
    surface.roughness = roughness_factor * texels.metallic_roughness.g;
    surface.emissive = emissive_factor * texels.emissive.rgb;
    surface.occlusion = mix(1.0, texels.occlusion.r, occlusion_strength);
    surface.dielectric_f0 = vec3f(DIELECTRIC_F0);
    surface.dielectric_f90 = 1.0;
    if has(feature::NORMAL_TEXTURE) {
        surface.normal = mapped_normal(frames.normal, texels.normal.xyz, normal_scale);
    }
    if has(feature::EXTENSIONS) {
        apply_extensions(&surface, fragment, frames, sighting.footprint);
    }
    return surface;
}
