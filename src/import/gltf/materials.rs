//! Materials, and the images that they use.

use super::container::{Container, locate};
use super::faults::lookup;
use super::json::{self, Whole};
use super::properties;
use crate::import::error::Fault;
use crate::import::file::Blob;
use crate::import::placeholders::Placeholders;
use crate::import::reading::{ImageRequest, Pixels, Reading};
use crate::scene::animation::Surface;
use crate::scene::tangent_space::{Tangents, UvAxes};
use crate::scene::{AlphaMode, ImageId, Material, Sampler, Texture, Wrap};
use glam::{Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The materials in use, by their numbers in the file. None is glTF's default material.
pub type Materials = BTreeMap<Option<Whole>, UsedMaterial>;

pub struct UsedMaterial {
    /// Until [`add_images`], its textures hold the file's own numbers for their images.
    pub surface: Surface,
    /// A vertex has room for two sets of texture coordinates. These are the `TEXCOORD` sets that fill them.
    pub uv_sets: [usize; 2],
}

/// In the order of the materials.
pub fn surfaces(materials: &Materials) -> Vec<Surface> {
    materials.values().map(|material| material.surface).collect()
}

pub fn read(
    document: &json::Document,
    index: Option<Whole>,
    user: &str,
    reading: &mut Reading,
) -> Result<UsedMaterial, Fault> {
    let empty = Value::Object(Default::default());
    let json = match index {
        Some(index) => lookup(&document.materials, "materials", index, user)?,
        None => &empty,
    };
    let stated = Stated { json, place: format!("materials[{}]", index.unwrap_or_default()) };
    let mut surface = stated.bare_surface()?;

    let mut textures = Vec::new();
    for pointer in properties::texture_pointers(&surface) {
        textures.push(match pointer {
            Some(pointer) => stated.texture(document, pointer)?,
            None => None,
        });
    }
    let sets_in_use: BTreeSet<_> = textures.iter().flatten().map(|used| used.uv_set).collect();
    let uv_sets = match Vec::from_iter(sets_in_use)[..] {
        [] | [0 | 1] => [0, 1],
        [only] => [0, only],
        [first, second] => [first, second],
        [first, second, ..] => {
            let problem = "it uses more than two sets of texture coordinates; the second stands in for the rest";
            reading.warn(&stated.place, problem);
            [first, second]
        }
    };
    for (slot, used) in surface.stated.textures.slots_mut().into_iter().zip(textures) {
        *slot = used.map(|used| Texture { second_uv: used.uv_set != uv_sets[0], ..used.texture });
    }

    for property in properties::factors(&surface) {
        if let Some(value) = stated.at(&property.pointer) {
            let value = numbers(value, property.width).map_err(|problem| stated.fault(&property.pointer, problem))?;
            property.factor.set(&mut surface, value);
        }
    }
    // Tangents that are generated for the image as it lies need no turning when they are drawn.
    if let Some(axes) = surface.material().textures.first_with_directions().map(UvAxes::of)
        && !axes.lie_like(UvAxes::untransformed(axes.second_uv))
    {
        surface.stated.tangents = Tangents::AlongImage(axes);
    }
    Ok(UsedMaterial { surface, uv_sets })
}

struct UsedTexture {
    texture: Texture,
    /// The `TEXCOORD` set that it reads.
    uv_set: usize,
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

    /// None if the material has no texture at `pointer`, or the texture has no image.
    fn texture(&self, document: &json::Document, pointer: &str) -> Result<Option<UsedTexture>, Fault> {
        let Some(info) = self.parsed::<json::TextureInfo>(pointer)? else { return Ok(None) };
        let texture = lookup(&document.textures, "textures", info.index, &self.place)?;
        let place = format!("textures[{}]", info.index);
        let sampler = match texture.sampler {
            Some(index) => convert_sampler(lookup(&document.samplers, "samplers", index, &place)?),
            None => Sampler::default(),
        };
        let extensions = &texture.extensions;
        // Beside an extension's image, the core one is a fallback, and often a poor one.
        let Some(image) = extensions.webp.source.or(extensions.basisu.source).or(texture.source) else {
            return Ok(None);
        };
        lookup(&document.images, "images", image, &place)?;
        let set_of_transform = self.parsed(&format!("{pointer}/extensions/KHR_texture_transform/texCoord"))?;
        let Whole(uv_set) = set_of_transform.unwrap_or(info.tex_coord);
        let texture = Texture { sampler, ..ImageId(image.0 as u32).into() };
        Ok(Some(UsedTexture { texture, uv_set }))
    }
}

/// Reads a factor of `width` components. A colour may have an alpha that it should not, or lack one, which is then 1.
fn numbers(value: &Value, width: usize) -> Result<Vec4, String> {
    let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let wrong =
        || if width == 1 { "it must be a finite number".into() } else { format!("it must be {width} finite numbers") };
    let is_color = width >= 3 && matches!(listed.len(), 3 | 4);
    if listed.len() != width && !is_color {
        return Err(wrong());
    }
    let mut numbers = Vec4::ONE;
    for (i, value) in listed.iter().enumerate() {
        let number = value.as_f64().ok_or_else(wrong)?;
        numbers[i] = number.clamp(f32::MIN.into(), f32::MAX.into()) as f32;
    }
    Ok(numbers)
}

/// Adds the materials' images to the scene, and points their textures there.
pub fn add_images(container: &Container, materials: &mut Materials, reading: &mut Reading) -> Result<(), Fault> {
    let textures = materials.values().flat_map(|material| material.surface.stated.textures.slots()).flatten();
    let images_in_use: BTreeSet<_> = textures.map(|texture| texture.image.index()).collect();

    // Images that name the same bytes are decoded once.
    let mut requests = Vec::new();
    let mut request_of_bytes = HashMap::new();
    let mut request_of_image = HashMap::new();
    for index in images_in_use {
        let image = &container.document.images[index];
        let request = *request_of_bytes.entry((image.buffer_view, &image.uri)).or_insert(requests.len());
        request_of_image.insert(index, request);
        let is_new = request == requests.len();
        if is_new {
            let place = format!("images[{index}]");
            let blob = match (image.buffer_view, &image.uri) {
                (Some(view), _) => Ok(Blob::Embedded(container.view(view, &place)?.bytes.into())),
                (None, Some(uri)) => locate(uri, &mut reading.folder),
                (None, None) => Err("it has neither a URI nor a buffer view".into()),
            };
            requests.push(ImageRequest { place, blob });
        }
    }
    let images = reading.decode_images(requests, Pixels::Dropped)?;
    let ids: Vec<_> = images.into_iter().map(|image| image.map(|image| reading.scene.add_image(image))).collect();

    let mut placeholders = Placeholders::default();
    for material in materials.values_mut() {
        let stated = material.surface.stated;
        for (slot, texture) in material.surface.stated.textures.slots_mut().into_iter().enumerate() {
            let Some(used) = *texture else { continue };
            *texture = match ids[request_of_image[&used.image.index()]] {
                Some(image) => Some(Texture { image, ..used }),
                None => placeholders.for_slot(slot, &stated, reading.scene),
            };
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
