//! Materials, and the images that they use.

use super::container::Container;
use super::{json, lookup};
use crate::import::{Fault, LoadOptions, images};
use crate::scene::{AlphaMode, Image, ImageId, Material, MaterialTextures, Sampler, Scene, Texture, Wrap};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

fn texture_uses(material: &json::Material) -> [Option<json::TextureUse>; 5] {
    let pbr = &material.pbr_metallic_roughness;
    [
        pbr.base_color_texture,
        pbr.metallic_roughness_texture,
        material.normal_texture,
        material.occlusion_texture,
        material.emissive_texture,
    ]
}

fn source_of(texture: &json::Texture) -> Option<usize> {
    texture.source.or(texture.extensions.webp.source)
}

/// Converts every material, and adds their images to the scene. One that cannot be read is left out with a warning.
pub fn read(
    container: &Container,
    options: LoadOptions,
    scene: &mut Scene,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Material>, Fault> {
    let document = container.document;
    let uses = document.materials.iter().flat_map(texture_uses).flatten();
    let used: BTreeSet<_> = uses.filter_map(|used| source_of(document.textures.get(used.index)?)).collect();
    let done = AtomicUsize::new(0);
    let decode = |&index: &usize| {
        let image = decode_image(container, index);
        options.progress.inspect(|report| report(done.fetch_add(1, Ordering::Relaxed) + 1, used.len()));
        image.map(|image| (index, image))
    };
    let mut image_ids = HashMap::new();
    for (index, image) in used.par_iter().map(decode).collect::<Result<Vec<_>, Fault>>()? {
        match image {
            Ok(image) => _ = image_ids.insert(index, scene.add_image(image)),
            Err(why) => warnings.push(Fault::new(format!("images[{index}]"), format!("{why}; going on without it"))),
        }
    }
    let convert = |(index, material)| convert(document, material, &image_ids, &format!("materials[{index}]"));
    document.materials.iter().enumerate().map(convert).collect()
}

/// The outer error is a broken document; the inner one is only a broken image.
fn decode_image(container: &Container, index: usize) -> Result<Result<Image, String>, Fault> {
    let bytes = match lookup(&container.document.images, "images", index, "textures")? {
        json::Image { buffer_view: Some(view), .. } => {
            Ok(Cow::Borrowed(container.view(*view, &format!("images[{index}]"))?.0))
        }
        json::Image { uri: Some(uri), .. } => container.folder.fetch(uri).map(Cow::Owned),
        _ => Err("it has neither a URI nor a buffer view".into()),
    };
    Ok(bytes.and_then(|bytes| images::decode_image(&bytes).map_err(|why| format!("cannot decode it: {why}"))))
}

fn convert(
    document: &json::Document,
    material: &json::Material,
    image_ids: &HashMap<usize, ImageId>,
    place: &str,
) -> Result<Material, Fault> {
    let texture = |used: Option<json::TextureUse>| -> Result<Option<Texture>, Fault> {
        let Some(used) = used else { return Ok(None) };
        let (texture, place) =
            (lookup(&document.textures, "textures", used.index, place)?, format!("textures[{}]", used.index));
        let sampler = texture.sampler.map(|index| lookup(&document.samplers, "samplers", index, &place)).transpose()?;
        let (sampler, second_uv) = (sampler.map(convert_sampler).unwrap_or_default(), used.tex_coord > 0);
        Ok(source_of(texture).and_then(|source| image_ids.get(&source)).map(|&image| Texture {
            image,
            sampler,
            second_uv,
            transform: Default::default(),
        }))
    };
    let [base_color, metallic_roughness, normal, occlusion, emissive] = texture_uses(material).map(texture);
    let (pbr, fraction) =
        (&material.pbr_metallic_roughness, |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0));
    let converted = Material {
        base_color: pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE),
        metallic: fraction(pbr.metallic_factor),
        roughness: fraction(pbr.roughness_factor),
        emissive: Vec3::from(material.emissive_factor) * material.extensions.emissive.emissive_strength.unwrap_or(1.0),
        normal_scale: material.normal_texture.and_then(|used| used.scale).unwrap_or(1.0),
        occlusion_strength: fraction(material.occlusion_texture.and_then(|used| used.strength)),
        alpha_mode: match material.alpha_mode {
            json::AlphaMode::Opaque => AlphaMode::Opaque,
            json::AlphaMode::Mask => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5)),
            json::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: material.double_sided,
        textures: MaterialTextures {
            base_color: base_color?,
            metallic_roughness: metallic_roughness?,
            normal: normal?,
            occlusion: occlusion?,
            emissive: emissive?,
            ..Default::default()
        },
        ..Material::default()
    };
    converted.check().map(|()| converted).map_err(|problem| Fault::new(place, problem))
}

fn convert_sampler(sampler: &json::Sampler) -> Sampler {
    const NEAREST: u32 = 9728;
    const LINEAR: u32 = 9729;
    const NEAREST_MIPMAP_NEAREST: u32 = 9984;
    const LINEAR_MIPMAP_NEAREST: u32 = 9985;
    const NEAREST_MIPMAP_LINEAR: u32 = 9986;
    const CLAMP_TO_EDGE: u32 = 33_071;
    const MIRRORED_REPEAT: u32 = 33_648;
    Sampler {
        wrap: [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
        nearest_when_magnified: sampler.mag_filter == NEAREST,
        nearest_when_minified: matches!(sampler.min_filter, NEAREST | NEAREST_MIPMAP_NEAREST | NEAREST_MIPMAP_LINEAR),
        nearest_mip: matches!(sampler.min_filter, NEAREST_MIPMAP_NEAREST | LINEAR_MIPMAP_NEAREST),
        no_mips: matches!(sampler.min_filter, NEAREST | LINEAR),
    }
}
