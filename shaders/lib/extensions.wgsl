// Reads what the KHR_materials extensions add to a surface.
//
// A shader may have only sixteen textures, so the extensions' images share one array and one sampler. The array
// holds their bytes as they are, which leaves it to this file to decode sRGB.

import package::bindings::camera::material_details;
import package::bindings::material::{extension_sampler, extension_textures};
import package::constants::{WRAP_MIRROR, WRAP_REPEAT};
import package::feature;
import package::lib::color::linear_from_srgb;
import package::lib::features::has;
import package::lib::material::slot_uv;
import package::lib::surface::{Surface, mapped_normal};
import package::lib::tangent_frame::TangentFrames;
import package::texture_slot;
import package::vertex::mesh::Fragment;

const MIN_SHEEN_ROUGHNESS: f32 = 0.07;

// What a slot with no image reads as.
const WHITE = vec4f(1.0);
const FLAT_NORMAL = vec4f(0.5, 0.5, 1.0, 1.0);
const ALONG_TANGENT = vec4f(1.0, 0.5, 1.0, 1.0);

/// Both sets of texture coordinates, at the pixel and at its neighbours. Whether a slot has an image can differ
/// between neighbours, so derivatives have to be taken before that is asked.
struct UvQuad {
    here: vec4f,
    across: vec4f,
    down: vec4f,
}

/// Mirrors or clamps, for the slots whose wrapping differs from the shared sampler's.
fn wrap_uv(uv: vec2f, wrap: vec2u) -> vec2f {
    let half_texel = 0.5 / vec2f(textureDimensions(extension_textures));
    let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
    let clamped = clamp(select(uv, mirrored, wrap == vec2u(WRAP_MIRROR)), half_texel, 1.0 - half_texel);
    return select(clamped, uv, wrap == vec2u(WRAP_REPEAT));
}

fn sample_slot(fragment: Fragment, uvs: UvQuad, slot: u32, if_absent: vec4f) -> vec4f {
    if !has(feature::EXTENSION_TEXTURES) || material_details[fragment.details].slots[slot].layer < 0 {
        return if_absent;
    }
    let record = material_details[fragment.details].slots[slot];
    let uv = slot_uv(fragment, uvs.here, slot);
    let uv_dx = slot_uv(fragment, uvs.across, slot) - uv;
    let uv_dy = slot_uv(fragment, uvs.down, slot) - uv;
    let wrap = vec2u(record.wrap & 0xffu, record.wrap >> 8u);
    return textureSampleGrad(extension_textures, extension_sampler, wrap_uv(uv, wrap), record.layer, uv_dx, uv_dy);
}

/// `footprint` is how the coordinates change from pixel to pixel, which chooses the mip level.
fn apply_extensions(surface: ptr<function, Surface>, fragment: Fragment, frames: TangentFrames, footprint: mat2x4f) {
    let uvs = UvQuad(fragment.uv_sets, fragment.uv_sets + footprint[0], fragment.uv_sets + footprint[1]);
    let factors = material_details[fragment.details].factors;
    surface.is_unlit = select(0u, factors.is_unlit, has(feature::UNLIT));

    if has(feature::SPECULAR) {
        let color = sample_slot(fragment, uvs, texture_slot::SPECULAR_COLOR, WHITE);
        let strength = factors.specular * sample_slot(fragment, uvs, texture_slot::SPECULAR, WHITE).a;
        surface.dielectric_f90 = strength;
        surface.dielectric_f0 = strength * min(factors.dielectric_f0 * linear_from_srgb(color.rgb), vec3f(1.0));
        if factors.is_specular_glossiness != 0u {
            let glossiness = (1.0 - surface.roughness) * color.a;
            surface.roughness = 1.0 - glossiness;
        }
    }
    if has(feature::CLEARCOAT) {
        let strength = sample_slot(fragment, uvs, texture_slot::CLEARCOAT, WHITE).r;
        let roughness = sample_slot(fragment, uvs, texture_slot::CLEARCOAT_ROUGHNESS, WHITE).g;
        let normal = sample_slot(fragment, uvs, texture_slot::CLEARCOAT_NORMAL, FLAT_NORMAL).xyz;
        surface.clearcoat = factors.clearcoat * strength;
        surface.clearcoat_roughness = factors.clearcoat_roughness * roughness;
        surface.clearcoat_normal = mapped_normal(frames.clearcoat_normal, normal, factors.clearcoat_normal_scale);
    }
    if has(feature::SHEEN) {
        let color = sample_slot(fragment, uvs, texture_slot::SHEEN_COLOR, WHITE).rgb;
        let roughness = sample_slot(fragment, uvs, texture_slot::SHEEN_ROUGHNESS, WHITE).a;
        surface.sheen_color = factors.sheen_color * linear_from_srgb(color);
        surface.sheen_roughness = max(factors.sheen_roughness * roughness, MIN_SHEEN_ROUGHNESS);
    }
    if has(feature::ANISOTROPY) {
        let texel = sample_slot(fragment, uvs, texture_slot::ANISOTROPY, ALONG_TANGENT);
        let cos_sin = factors.anisotropy_direction;
        let rotation = mat2x2f(cos_sin, vec2f(-cos_sin.y, cos_sin.x));
        let in_tangent_space = rotation * (2.0 * texel.xy - 1.0);
        surface.anisotropy = factors.anisotropy * texel.z;
        surface.anisotropy_direction = frames.anisotropy * vec3f(in_tangent_space, 0.0);
    }
    if has(feature::TRANSMISSION) {
        let strength = sample_slot(fragment, uvs, texture_slot::TRANSMISSION, WHITE).r;
        let thickness = sample_slot(fragment, uvs, texture_slot::THICKNESS, WHITE).g;
        surface.transmission = factors.transmission * strength;
        surface.thickness_metres = factors.thickness * thickness * fragment.metres_per_unit;
        // The Beer-Lambert law.
        surface.transmittance = exp(-factors.absorption_per_metre * surface.thickness_metres);
        surface.ior = factors.ior;
        surface.dispersion = factors.dispersion;
    }
    if has(feature::IRIDESCENCE) {
        let strength = sample_slot(fragment, uvs, texture_slot::IRIDESCENCE, WHITE).r;
        let thickness = sample_slot(fragment, uvs, texture_slot::IRIDESCENCE_THICKNESS, WHITE).g;
        let nanometres = mix(factors.iridescence_min_nanometres, factors.iridescence_max_nanometres, thickness);
        // A film with no thickness is no film.
        surface.iridescence = select(0.0, factors.iridescence * strength, nanometres > 0.0);
        surface.iridescence_ior = factors.iridescence_ior;
        surface.iridescence_nanometres = nanometres;
    }
}
