//! Materials, and the images that they use.

use super::container::Container;
use super::{json, lookup, properties};
use crate::import::{Fault, LoadOptions, images};
use crate::scene::animation::Surface;
use crate::scene::{AlphaMode, Image, ImageId, Material, Sampler, Scene, Texture, Wrap};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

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
    let uses = document.materials.iter().flat_map(|material| {
        let pointers = properties::texture_pointers(material.pointer(properties::SPECULAR_GLOSSINESS).is_some());
        pointers.into_iter().filter_map(|pointer| json::TextureUse::deserialize(material.pointer(pointer?)?).ok())
    });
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
    material: &Value,
    image_ids: &HashMap<usize, ImageId>,
    place: &str,
) -> Result<Material, Fault> {
    let fault = |pointer: &str, problem: String| Fault::new(format!("{place}{}", pointer.replace('/', ".")), problem);
    let texture = |pointer: Option<&str>| -> Result<Option<Texture>, Fault> {
        let Some((pointer, used)) = pointer.and_then(|pointer| Some((pointer, material.pointer(pointer)?))) else {
            return Ok(None);
        };
        let used = json::TextureUse::deserialize(used).map_err(|error| fault(pointer, error.to_string()))?;
        let (texture, place) =
            (lookup(&document.textures, "textures", used.index, place)?, format!("textures[{}]", used.index));
        let sampler = texture.sampler.map(|index| lookup(&document.samplers, "samplers", index, &place)).transpose()?;
        let second_uv = used.extensions.transform.tex_coord.unwrap_or(used.tex_coord) > 0;
        let sampler = sampler.map(convert_sampler).unwrap_or_default();
        Ok(source_of(texture).and_then(|source| image_ids.get(&source)).map(|&image| Texture {
            sampler,
            second_uv,
            ..image.into()
        }))
    };
    let is_glossy = material.pointer(properties::SPECULAR_GLOSSINESS).is_some();
    let (core, plain) =
        (json::Material::deserialize(material).map_err(|error| fault("", error.to_string()))?, f32::from(!is_glossy));
    let stated = Material {
        alpha_mode: match core.alpha_mode {
            json::AlphaMode::Opaque => AlphaMode::Opaque,
            json::AlphaMode::Mask => AlphaMode::Mask(0.5),
            json::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: core.double_sided,
        unlit: material.pointer(properties::UNLIT).is_some(),
        specular_glossiness: is_glossy,
        ..Material::new(Vec3::ONE, plain, plain)
    };
    let mut surface = Surface { stated, emissive_strength: 1.0 };
    for (slot, pointer) in surface.stated.textures.slots_mut().into_iter().zip(properties::texture_pointers(is_glossy))
    {
        *slot = texture(pointer)?;
    }
    for (pointer, width, factor) in properties::factors(&surface) {
        if let Some(value) = material.pointer(&pointer) {
            factor.set(
                &mut surface,
                numbers(value, width).ok_or_else(|| fault(&pointer, format!("it must be {width} number(s)")))?,
            );
        }
    }
    Ok(surface.material())
}

fn numbers(value: &Value, width: usize) -> Option<Vec4> {
    let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut numbers = Vec4::ONE;
    for i in 0..width {
        numbers[i] = listed.get(i)?.as_f64()? as f32;
    }
    Some(numbers)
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
