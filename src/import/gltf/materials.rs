//! Materials, and the images that they use.

use super::container::{Container, locate};
use super::json::{self, Whole};
use super::{lookup, properties};
use crate::import::Fault;
use crate::import::placeholders::Placeholders;
use crate::import::reading::{Reading, Source};
use crate::scene::animation::Surface;
use crate::scene::{AlphaMode, ImageId, Material, Sampler, Texture, Wrap};
use glam::{Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The materials in use, by their numbers in the file. None is glTF's default material.
pub type Materials = BTreeMap<Option<Whole>, Finish>;

pub struct Finish {
    /// Until [`add_images`], its textures hold the file's own numbers for their images.
    pub surface: Surface,
    /// The `TEXCOORD` sets that a mesh's two are read from.
    pub uv_sets: [usize; 2],
}

pub fn read(
    document: &json::Document,
    index: Option<Whole>,
    user: &str,
    reading: &mut Reading,
) -> Result<Finish, Fault> {
    let listed = index.map(|index| lookup(&document.materials, "materials", index, user)).transpose()?;
    let empty = Value::Object(Default::default());
    let stated = Stated { json: listed.unwrap_or(&empty), place: format!("materials[{}]", index.unwrap_or_default()) };
    let mut surface = stated.bare_surface()?;

    let pointers = properties::texture_pointers(surface.stated.specular_glossiness);
    let textures =
        pointers.into_iter().map(|pointer| pointer.map_or(Ok(None), |pointer| stated.texture(document, pointer)));
    let textures = textures.collect::<Result<Vec<_>, _>>()?;
    let sets: Vec<_> = textures.iter().flatten().map(|&(_, set)| set).collect::<BTreeSet<_>>().into_iter().collect();
    let uv_sets = match sets[..] {
        [] | [0 | 1] => [0, 1],
        [only] => [0, only],
        [first, second, ..] => [first, second],
    };
    if sets.len() > 2 {
        reading.warn(
            &stated.place,
            "it uses more than two sets of texture coordinates; the second stands in for the rest",
        );
    }
    for (slot, texture) in surface.stated.textures.slots_mut().into_iter().zip(textures) {
        *slot = texture.map(|(texture, set)| Texture { second_uv: set != uv_sets[0], ..texture });
    }
    for (pointer, width, factor) in properties::factors(&surface) {
        if let Some(value) = stated.at(&pointer) {
            factor.set(&mut surface, numbers(value, width).map_err(|problem| stated.fault(&pointer, problem))?);
        }
    }
    Ok(Finish { surface, uv_sets })
}

/// A material's JSON.
struct Stated<'a> {
    json: &'a Value,
    place: String,
}

impl Stated<'_> {
    fn at(&self, pointer: &str) -> Option<&Value> {
        self.json.pointer(pointer).filter(|value| !value.is_null())
    }

    fn fault(&self, pointer: &str, problem: impl ToString) -> Fault {
        Fault::new(format!("{}{}", self.place, pointer.replace('/', ".")), problem)
    }

    fn parsed<'a, T: Deserialize<'a>>(&'a self, pointer: &str) -> Result<Option<T>, Fault> {
        self.at(pointer).map(T::deserialize).transpose().map_err(|error| self.fault(pointer, error))
    }

    /// With every factor at its default.
    fn bare_surface(&self) -> Result<Surface, Fault> {
        if !self.json.is_object() {
            return Err(self.fault("", "it must be an object"));
        }
        let specular_glossiness = self.at(properties::SPECULAR_GLOSSINESS).is_some();
        let metallic_and_roughness = if specular_glossiness { 0.0 } else { 1.0 };
        let stated = Material {
            alpha_mode: match self.parsed("/alphaMode")? {
                None | Some(json::AlphaMode::Opaque) => AlphaMode::Opaque,
                Some(json::AlphaMode::Mask) => AlphaMode::Mask(0.5),
                Some(json::AlphaMode::Blend) => AlphaMode::Blend,
            },
            double_sided: self.parsed("/doubleSided")?.unwrap_or(false),
            unlit: self.at(properties::UNLIT).is_some(),
            specular_glossiness,
            ..Material::new(Vec3::ONE, metallic_and_roughness, metallic_and_roughness)
        };
        Ok(Surface { stated, emissive_strength: 1.0 })
    }

    /// A texture that has an image, and the `TEXCOORD` set that it reads.
    fn texture(&self, document: &json::Document, pointer: &str) -> Result<Option<(Texture, usize)>, Fault> {
        let Some(used) = self.parsed::<json::TextureUse>(pointer)? else { return Ok(None) };
        let texture = lookup(&document.textures, "textures", used.index, &self.place)?;
        let (place, extensions) = (format!("textures[{}]", used.index), &texture.extensions);
        let sampler = texture.sampler.map(|index| lookup(&document.samplers, "samplers", index, &place)).transpose()?;
        // Beside an extension's image, the core one is a fallback, and often a poor one.
        let Some(image) = extensions.webp.source.or(extensions.basisu.source).or(texture.source) else {
            return Ok(None);
        };
        lookup(&document.images, "images", image, &place)?;
        let set =
            self.parsed(&format!("{pointer}/extensions/KHR_texture_transform/texCoord"))?.unwrap_or(used.tex_coord);
        let sampler = sampler.map(convert_sampler).unwrap_or_default();
        Ok(Some((Texture { sampler, ..ImageId(image.0 as u32).into() }, set.0)))
    }
}

/// A colour may have an alpha too many or too few.
fn numbers(value: &Value, width: usize) -> Result<Vec4, String> {
    let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let wrong =
        || if width == 1 { "it must be a finite number".into() } else { format!("it must be {width} finite numbers") };
    if listed.len() != width && !(width >= 3 && matches!(listed.len(), 3 | 4)) {
        return Err(wrong());
    }
    let mut numbers = Vec4::ONE;
    for (i, value) in listed.iter().enumerate() {
        numbers[i] =
            value.as_f64().map(|number| number.clamp(f32::MIN.into(), f32::MAX.into()) as f32).ok_or_else(wrong)?;
    }
    Ok(numbers)
}

/// Adds the materials' images to the scene, and points their textures there.
pub fn add_images(container: &Container, materials: &mut Materials, reading: &mut Reading) -> Result<(), Fault> {
    let textures = materials.values().flat_map(|finish| finish.surface.stated.textures.slots()).flatten();
    let (mut requests, mut request_of_image, mut request_of_name) = (Vec::new(), HashMap::new(), HashMap::new());
    for index in textures.map(|texture| texture.image.index()).collect::<BTreeSet<_>>() {
        let (image, place) = (&container.document.images[index], format!("images[{index}]"));
        let request = *request_of_name.entry((image.buffer_view, &image.uri)).or_insert(requests.len());
        request_of_image.insert(index, request);
        if request == requests.len() {
            let source = match (image.buffer_view, &image.uri) {
                (Some(view), _) => Ok(Source::Bytes(container.view(view, &place)?.0.into())),
                (None, Some(uri)) => locate(uri, &mut reading.folder),
                (None, None) => Err("it has neither a URI nor a buffer view".into()),
            };
            requests.push((place, source));
        }
    }
    let images = reading.decode_images(requests)?;
    let ids: Vec<_> = images.into_iter().map(|image| image.map(|image| reading.scene.add_image(image))).collect();
    let mut placeholders = Placeholders::default();
    for material in materials.values_mut().map(|finish| &mut finish.surface.stated) {
        for (slot, texture) in material.textures.slots_mut().into_iter().enumerate() {
            *texture = texture.and_then(|texture| match ids[request_of_image[&texture.image.index()]] {
                Some(image) => Some(Texture { image, ..texture }),
                None => placeholders.for_slot(slot, material.specular_glossiness, reading.scene),
            });
        }
    }
    Ok(())
}

fn convert_sampler(sampler: &json::Sampler) -> Sampler {
    const NEAREST: usize = 9728;
    const LINEAR: usize = 9729;
    const NEAREST_MIPMAP_NEAREST: usize = 9984;
    const LINEAR_MIPMAP_NEAREST: usize = 9985;
    const NEAREST_MIPMAP_LINEAR: usize = 9986;
    const CLAMP_TO_EDGE: usize = 33_071;
    const MIRRORED_REPEAT: usize = 33_648;
    Sampler {
        wrap: [sampler.wrap_s.0, sampler.wrap_t.0].map(|code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
        nearest_when_magnified: sampler.mag_filter.0 == NEAREST,
        nearest_when_minified: matches!(sampler.min_filter.0, NEAREST | NEAREST_MIPMAP_NEAREST | NEAREST_MIPMAP_LINEAR),
        nearest_mip: matches!(sampler.min_filter.0, NEAREST_MIPMAP_NEAREST | LINEAR_MIPMAP_NEAREST),
        no_mips: matches!(sampler.min_filter.0, NEAREST | LINEAR),
    }
}
