//! Materials as the shaders read them.

use crate::render::interface::Features;
use crate::render::interface::constants::METALLIC_IN_RED;
use crate::render::interface::records::{self, ExtensionFactors, TextureSlot};
use crate::scene::tangent_space::UvAxes;
use crate::scene::{AlphaMode, ImageId, Layers, Material, MaterialTextures, Sampler, Texture, Wrap};
use glam::{UVec2, Vec2, Vec3};

/// What a pipeline needs for the material.
pub fn features_of(material: &Material) -> Features {
    let textured_slots = slot_bits(material, |_| true);
    let mut features = Features::from_bits_retain(textured_slots.into()) & Features::CORE_TEXTURES;
    features.set(Features::EXTENSION_TEXTURES, extension_textures(material).next().is_some());
    features | features_of_layers(material.layers())
}

pub fn features_of_layers(layers: Layers) -> Features {
    let mut features = Features::empty();
    features.set(Features::UV_TRANSFORMS, layers.uv_transforms);
    features.set(Features::TURNED_TANGENTS, layers.turned_tangents);
    features.set(Features::UNLIT, layers.unlit);
    features.set(Features::SPECULAR, layers.specular);
    features.set(Features::CLEARCOAT, layers.clearcoat);
    features.set(Features::SHEEN, layers.sheen);
    features.set(Features::ANISOTROPY, layers.anisotropy);
    features.set(Features::TRANSMISSION, layers.transmission);
    features.set(Features::DISPERSION, layers.dispersion);
    features.set(Features::IRIDESCENCE, layers.iridescence);
    features
}

/// Whether it goes beyond core glTF.
pub fn needs_details(material: &Material) -> bool {
    !Features::CORE_TEXTURES.contains(features_of(material))
}

/// The images of the extensions' slots, each once, in the order of their layers.
pub fn extension_images(material: &Material) -> Vec<ImageId> {
    let mut images: Vec<_> = extension_textures(material).map(|texture| texture.image).collect();
    images.sort_unstable_by_key(|image| image.index());
    images.dedup();
    images
}

/// The one sampler of the extensions' slots. Where they wrap differently it repeats, and the shader does the rest.
pub fn extension_sampler(material: &Material) -> Sampler {
    let first = extension_textures(material).next().map(|texture| texture.sampler).unwrap_or_default();
    let all_wrap_alike = extension_textures(material).all(|texture| texture.sampler.wrap == first.wrap);
    if all_wrap_alike { first } else { Sampler { wrap: [Wrap::Repeat; 2], ..first } }
}

/// `details` is the position of the material's [`records::MaterialDetails`].
pub fn record_of(material: &Material, details: u32, has_metallic_in_red: bool) -> records::Material {
    let channel_flag = if has_metallic_in_red { METALLIC_IN_RED } else { 0 };
    records::Material {
        base_color: material.base_color.into(),
        emissive: material.emissive,
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff.max(0.0),
            AlphaMode::Blend => -1.0,
        },
        metallic: if material.specular_glossiness { 0.0 } else { material.metallic },
        roughness: material.roughness,
        // With no normal map, a pipeline that is not specialised reads the white texture, which a scale of 0 flattens.
        normal_scale: if material.textures.normal.is_some() { material.normal_scale } else { 0.0 },
        occlusion_strength: material.occlusion_strength,
        texture_flags: slot_bits(material, |texture| texture.second_uv) | channel_flag,
        details,
        padding: UVec2::ZERO,
    }
}

pub fn details_of(material: &Material) -> records::MaterialDetails {
    let images = extension_images(material);
    let sampler_wrap = extension_sampler(material).wrap;
    let slot = |texture: Option<Texture>| {
        let image_from_uv = texture.map(|texture| texture.transform).unwrap_or_default().image_from_uv();
        let layer = texture.and_then(|texture| images.iter().position(|&image| image == texture.image));
        // "Repeat" tells the shader to leave the wrapping to the sampler.
        let [wrap_across, wrap_down] = match texture {
            Some(texture) if texture.sampler.wrap != sampler_wrap => texture.sampler.wrap,
            _ => [Wrap::Repeat; 2],
        };
        TextureSlot {
            u_axis: image_from_uv.matrix2.x_axis,
            v_axis: image_from_uv.matrix2.y_axis,
            origin: image_from_uv.translation,
            layer: layer.map_or(-1, |layer| layer as i32),
            wrap: (wrap_down as u32) << 8 | wrap_across as u32,
        }
    };
    records::MaterialDetails {
        factors: factors_of(material),
        tangent_spaces: tangent_spaces_of(material),
        slots: material.textures.slots().map(slot),
    }
}

fn tangent_spaces_of(material: &Material) -> records::TangentSpaces {
    let spaces = material.tangent_spaces();
    let record = |axes: UvAxes| records::UvAxes {
        u_axis: axes.image_from_uv.x_axis,
        v_axis: axes.image_from_uv.y_axis,
        uses_second_set: axes.second_uv.into(),
        is_turned: (!axes.lie_like(spaces.mesh)).into(),
    };
    records::TangentSpaces {
        mesh: record(spaces.mesh),
        normal: record(spaces.normal),
        clearcoat_normal: record(spaces.clearcoat_normal),
        anisotropy: record(spaces.anisotropy),
    }
}

fn factors_of(material: &Material) -> ExtensionFactors {
    let ior = material.ior;
    // Fresnel's equations, head on.
    let f0 = if material.specular_glossiness { 1.0 } else { ((ior - 1.0) / (ior + 1.0)).powi(2) };
    let attenuation_color = material.attenuation_color.clamp(Vec3::splat(1e-20), Vec3::ONE);
    let absorption_per_metre = -attenuation_color.map(f32::ln) / material.attenuation_metres;
    ExtensionFactors {
        dielectric_f0: f0 * material.specular_color,
        specular: material.specular,
        sheen_color: material.sheen_color,
        sheen_roughness: material.sheen_roughness,
        absorption_per_metre: absorption_per_metre.min(Vec3::splat(1e20)),
        thickness: material.thickness,
        clearcoat: material.clearcoat,
        clearcoat_roughness: material.clearcoat_roughness,
        clearcoat_normal_scale: material.clearcoat_normal_scale,
        transmission: material.transmission,
        anisotropy_direction: Vec2::from_angle(material.anisotropy_rotation_radians),
        anisotropy: material.anisotropy,
        // glTF writes an infinite index as zero.
        ior: if ior == 0.0 { 1e6 } else { ior },
        iridescence: material.iridescence,
        iridescence_ior: material.iridescence_ior,
        iridescence_min_nanometres: material.iridescence_min_nanometres,
        iridescence_max_nanometres: material.iridescence_max_nanometres,
        dispersion: material.dispersion,
        is_unlit: material.unlit.into(),
        is_specular_glossiness: material.specular_glossiness.into(),
        padding: 0,
    }
}

/// A bit for each slot whose texture passes the test.
fn slot_bits(material: &Material, test: impl Fn(Texture) -> bool) -> u32 {
    let slots = (0..).zip(material.textures.slots());
    slots.map(|(slot, texture)| u32::from(texture.is_some_and(&test)) << slot).sum()
}

fn extension_textures(material: &Material) -> impl Iterator<Item = Texture> {
    material.textures.slots().into_iter().skip(MaterialTextures::CORE_SLOT_COUNT).flatten()
}
