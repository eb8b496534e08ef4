//! Materials as the shaders read them.

use crate::render::records::{self, LayerFactors, TextureSlot};
use crate::render::shaders::feature;
use crate::scene::{AlphaMode, ImageId, Material, MaterialTextures, Sampler, Texture, Wrap};
use glam::{Vec2, Vec3};

const CORE_SLOTS: usize = MaterialTextures::CORE_SLOT_COUNT;

/// The `feature` bits that a pipeline needs for the material.
pub fn features_of(material: &Material) -> u32 {
    let layers = material.layers();
    let needs = [
        (feature::UV_TRANSFORMS, layers.uv_transforms),
        (feature::UNLIT, layers.unlit),
        (feature::SPECULAR, layers.specular),
        (feature::CLEARCOAT, layers.clearcoat),
        (feature::SHEEN, layers.sheen),
        (feature::ANISOTROPY, layers.anisotropy),
        (feature::TRANSMISSION, layers.transmission),
        (feature::LAYER_TEXTURES, layer_textures(material).next().is_some()),
    ];
    slot_bits(material, |_| true) & feature::CORE_TEXTURES | feature::bits_where(needs)
}

fn slot_bits(material: &Material, wanted: impl Fn(Texture) -> bool) -> u32 {
    (0..).zip(material.textures.slots()).map(|(slot, texture)| u32::from(texture.is_some_and(&wanted)) << slot).sum()
}

fn layer_textures(material: &Material) -> impl Iterator<Item = Texture> {
    material.textures.slots().into_iter().skip(CORE_SLOTS).flatten()
}

/// The images of the extensions' slots, each once, in the order of their layers.
pub fn layer_images(material: &Material) -> Vec<ImageId> {
    let mut images: Vec<_> = layer_textures(material).map(|texture| texture.image).collect();
    images.sort_unstable_by_key(|image| image.index());
    images.dedup();
    images
}

/// The one sampler of those slots. Where they wrap differently it repeats, and the shader does the rest.
pub fn layer_sampler(material: &Material) -> Sampler {
    let first = layer_textures(material).next().map(|texture| texture.sampler).unwrap_or_default();
    let is_shared = layer_textures(material).all(|texture| texture.sampler.wrap == first.wrap);
    if is_shared { first } else { Sampler { wrap: [Wrap::Repeat; 2], ..first } }
}

/// `details` is the position of the material's other record.
pub fn record_of(material: &Material, details: u32) -> records::Material {
    let &Material { emissive, metallic, roughness, occlusion_strength, .. } = material;
    records::Material {
        base_color: material.base_color.into(),
        emissive,
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff.max(0.0),
            AlphaMode::Blend => -1.0,
        },
        metallic: if material.specular_glossiness { 0.0 } else { metallic },
        roughness,
        // A pipeline that is not specialised reads the white texture, which this flattens.
        normal_scale: if material.textures.normal.is_some() { material.normal_scale } else { 0.0 },
        occlusion_strength,
        second_uv_textures: slot_bits(material, |texture| texture.second_uv),
        details,
        ..Default::default()
    }
}

pub fn details_of(material: &Material) -> records::MaterialDetails {
    let (images, shared_wrap) = (layer_images(material), layer_sampler(material).wrap);
    let slot = |texture: Option<Texture>| {
        let image_from_uv = texture.map(|texture| texture.transform).unwrap_or_default().image_from_uv();
        let layer = texture.and_then(|texture| images.iter().position(|&image| image == texture.image));
        let wrap = texture.map(|texture| texture.sampler.wrap).filter(|&wrap| wrap != shared_wrap).unwrap_or_default();
        TextureSlot {
            u_axis: image_from_uv.matrix2.x_axis,
            v_axis: image_from_uv.matrix2.y_axis,
            origin: image_from_uv.translation,
            layer: layer.map_or(-1, |layer| layer as i32),
            wrap: wrap[0] as u32 | (wrap[1] as u32) << 8,
        }
    };
    records::MaterialDetails { factors: factors_of(material), slots: material.textures.slots().map(slot) }
}

fn factors_of(material: &Material) -> LayerFactors {
    let &Material { specular, sheen_color, sheen_roughness, thickness, anisotropy, transmission, ior, .. } = material;
    let &Material { clearcoat, clearcoat_roughness, clearcoat_normal_scale, .. } = material;
    let head_on = if material.specular_glossiness { 1.0 } else { ((ior - 1.0) / (ior + 1.0)).powi(2) };
    let kept = material.attenuation_color.clamp(Vec3::splat(1e-20), Vec3::ONE);
    LayerFactors {
        dielectric_f0: head_on * material.specular_color,
        specular,
        sheen_color,
        sheen_roughness,
        absorption_per_metre: (-kept.map(f32::ln) / material.attenuation_metres).min(Vec3::splat(1e20)),
        thickness,
        clearcoat,
        clearcoat_roughness,
        clearcoat_normal_scale,
        transmission,
        anisotropy_direction: Vec2::from_angle(material.anisotropy_rotation_radians),
        anisotropy,
        // glTF writes an infinite index as zero.
        ior: if ior == 0.0 { 1e6 } else { ior },
        is_unlit: material.unlit.into(),
        is_specular_glossiness: material.specular_glossiness.into(),
        ..Default::default()
    }
}
