//! From MTL entries to materials.

use super::factors::untextured;
use super::library::{Entry, Slot};
use super::map_statement::{Channel, Levels, Map};
use super::maps::{self, Coverage};
use super::omissions;
use crate::import::error::Fault;
use crate::import::file::Blob;
use crate::import::placeholders::Placeholders;
use crate::import::reading::{ImageRequest, Pixels, Reading};
use crate::scene::animation::Surface;
use crate::scene::{AlphaMode, Image, ImageId, Material, Sampler, Texture};
use glam::Vec3;
use std::collections::HashMap;

/// One material for each entry. Their images are added to the scene.
pub fn convert(entries: &[&Entry], reading: &mut Reading) -> Result<Vec<Material>, Fault> {
    omissions::warn(entries, &mut reading.warnings);

    // Maps that name the same file, or fail for the same reason, share a request.
    let mut requests = Vec::new();
    let mut request_of_outcome = HashMap::new();
    let mut requests_of_entries = Vec::new();
    for entry in entries {
        let mut request_of_slot = HashMap::new();
        for (&slot, map) in &entry.maps {
            // A map is beside its library, or else beside the model.
            let found = reading.folder.find(&format!("{}{}", entry.folder, map.name), &[&map.name]);
            let outcome = found.clone().map(|file| file.path().to_owned());
            let request = *request_of_outcome.entry(outcome).or_insert_with(|| {
                requests.push(ImageRequest { place: map.place.clone(), blob: found.map(Blob::External) });
                requests.len() - 1
            });
            request_of_slot.insert(slot, request);
        }
        requests_of_entries.push(request_of_slot);
    }

    let decoded = reading.decode_images(requests, Pixels::Kept)?;
    let mut images = Images {
        decoded,
        adjusted: HashMap::new(),
        made: HashMap::new(),
        placeholders: Placeholders::default(),
        reading,
    };
    entries.iter().zip(requests_of_entries).map(|(entry, requests)| images.material(entry, &requests)).collect()
}

/// How an image of the scene is made from the decoded ones, which go by the indices of their requests.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Plain(usize),
    WithOpacity {
        color: Option<usize>,
        opacity: usize,
    },
    MetallicRoughness {
        metallic: Option<usize>,
        roughness: Option<usize>,
    },
    /// Heights or normals, to become normals.
    Bump(usize),
}

/// What `-imfchan` and `-mm` make of a decoded image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Adjustment {
    request: usize,
    slot: Slot,
    channel: Option<Channel>,
    base_and_gain_bits: [u32; 2],
}

/// An image that has been added to the scene.
#[derive(Clone, Copy)]
struct MadeImage {
    id: ImageId,
    coverage: Coverage,
}

struct Images<'a, 'b> {
    /// For each request, and then for each adjustment. None if its image could not be read.
    decoded: Vec<Option<Image>>,
    /// Indices into `decoded`.
    adjusted: HashMap<Adjustment, usize>,
    made: HashMap<Recipe, MadeImage>,
    placeholders: Placeholders,
    reading: &'a mut Reading<'b>,
}

impl Images<'_, '_> {
    fn material(&mut self, entry: &Entry, requests: &HashMap<Slot, usize>) -> Result<Material, Fault> {
        let mut readable = HashMap::new();
        for (&slot, map) in &entry.maps {
            if let Some(image) = self.adjust(requests[&slot], slot, map)? {
                readable.insert(slot, image);
            }
        }
        let image_in = |slot| readable.get(&slot).copied();
        let is_lost = |slot| requests.contains_key(&slot) && !readable.contains_key(&slot);

        let mut material = untextured(entry);
        if !is_lost(Slot::Color) {
            self.add_color(image_in(Slot::Color), image_in(Slot::Opacity), entry, &mut material)?;
        }
        let textures = &mut material.textures;
        let metallic = image_in(Slot::Metallic);
        let roughness = image_in(Slot::Roughness);
        if metallic.is_some() || roughness.is_some() {
            let recipe = Recipe::MetallicRoughness { metallic, roughness };
            textures.metallic_roughness = self.texture(recipe, entry, &[Slot::Roughness, Slot::Metallic])?;
        }
        if let Some(recipe) = image_in(Slot::Normal).map(Recipe::Plain).or(image_in(Slot::Bump).map(Recipe::Bump)) {
            textures.normal = self.texture(recipe, entry, &[Slot::Normal, Slot::Bump])?;
        }
        if let Some(emission) = image_in(Slot::Emission) {
            textures.emissive = self.texture(Recipe::Plain(emission), entry, &[Slot::Emission])?;
            material.emissive *= overflow(entry.maps[&Slot::Emission].levels);
        }
        if let Some(specular) = image_in(Slot::Specular) {
            textures.specular_color = self.texture(Recipe::Plain(specular), entry, &[Slot::Specular])?;
        }
        material.normal_scale = first_map(entry, &[Slot::Normal, Slot::Bump]).map_or(1.0, |map| map.bump_scale);
        // Of the levels of a bump map, only the gain changes its slopes.
        if image_in(Slot::Normal).is_none()
            && let Some(bump) = entry.maps.get(&Slot::Bump)
        {
            material.normal_scale *= bump.levels.gain;
        }

        if is_lost(Slot::Color) {
            material.textures.base_color = Some(self.placeholders.checker(self.reading.scene).into());
        }
        // Without their maps, these factors would make the whole surface glow, or turn it to metal.
        if is_lost(Slot::Emission) {
            material.emissive = Vec3::ZERO;
        }
        if is_lost(Slot::Metallic) {
            material.metallic = 0.0;
        }
        // This clamps every factor to its range.
        Ok(Surface { stated: material, emissive_strength: 1.0 }.material())
    }

    /// Applies a map's `-imfchan` and `-mm`, and returns the result's index. None if the image could not be read.
    fn adjust(&mut self, request: usize, slot: Slot, map: &Map) -> Result<Option<usize>, Fault> {
        let Some(image) = &self.decoded[request] else { return Ok(None) };
        let channel = match (slot, map.channel) {
            // Luminance is the default, which exporters also write on a bump map that holds normals.
            (Slot::Bump, Some(Channel::Luminance)) if maps::holds_normals(image) => None,
            _ => map.channel.filter(|_| slot.holds_single_numbers()),
        };
        let levels = match slot {
            Slot::Normal | Slot::Bump => Levels::UNCHANGED,
            Slot::Emission => {
                let overflow = overflow(map.levels);
                Levels { base: map.levels.base / overflow, gain: map.levels.gain / overflow }
            }
            _ => map.levels,
        };
        if channel.is_none() && levels == Levels::UNCHANGED {
            return Ok(Some(request));
        }

        let base_and_gain_bits = [levels.base, levels.gain].map(f32::to_bits);
        let adjustment = Adjustment { request, slot, channel, base_and_gain_bits };
        if !self.adjusted.contains_key(&adjustment) {
            self.reading.budget.spend(image.decoded_bytes(), &map.place)?;
            let adjusted = match slot {
                Slot::Opacity => maps::grey(image, channel.unwrap_or_else(|| maps::opacity_channel(image)), levels),
                Slot::Metallic => maps::grey(image, channel.unwrap_or(Channel::Blue), levels),
                Slot::Roughness | Slot::Bump => maps::grey(image, channel.unwrap_or(Channel::Green), levels),
                _ => maps::colors_with_levels(image, levels),
            };
            self.adjusted.insert(adjustment, self.decoded.len());
            self.decoded.push(Some(adjusted));
        }
        Ok(Some(self.adjusted[&adjustment]))
    }

    /// Sets the base colour's texture, and the alpha mode that suits it.
    fn add_color(
        &mut self,
        color: Option<usize>,
        opacity: Option<usize>,
        entry: &Entry,
        material: &mut Material,
    ) -> Result<(), Fault> {
        let recipe = match (color, opacity) {
            // An opacity map that is the colour map only says that its alpha counts.
            (_, Some(opacity)) if color != Some(opacity) => Recipe::WithOpacity { color, opacity },
            (Some(color), _) => Recipe::Plain(color),
            (None, _) => return Ok(()),
        };
        material.textures.base_color = self.texture(recipe, entry, &[Slot::Color, Slot::Opacity])?;
        // A file that picks a channel or levels means the opacity that results, even if that is none at all.
        let is_opacity_adjusted =
            entry.maps.get(&Slot::Opacity).is_some_and(|map| map.channel.is_some() || map.levels != Levels::UNCHANGED);
        match self.made.get(&recipe).map(|image| image.coverage) {
            Some(Coverage::Clear) if is_opacity_adjusted => material.alpha_mode = AlphaMode::Blend,
            Some(Coverage::CutOut) if material.alpha_mode == AlphaMode::Opaque => {
                material.alpha_mode = AlphaMode::Mask(0.5);
            }
            Some(Coverage::Partial) if opacity.is_some() => material.alpha_mode = AlphaMode::Blend,
            _ => {}
        }
        Ok(())
    }

    /// The texture takes its options from the first of `slots` that the entry has a map in.
    fn texture(&mut self, recipe: Recipe, entry: &Entry, slots: &[Slot]) -> Result<Option<Texture>, Fault> {
        let Some(map) = first_map(entry, slots) else { return Ok(None) };
        if !self.made.contains_key(&recipe) {
            let Some(image) = self.make(recipe) else { return Ok(None) };
            self.reading.budget.spend(image.decoded_bytes(), &map.place)?;
            let coverage = maps::coverage(&image);
            let id = self.reading.scene.add_image(image.without_pixels());
            self.made.insert(recipe, MadeImage { id, coverage });
        }
        let sampler = Sampler { wrap: [map.wrap; 2], ..Sampler::default() };
        Ok(Some(Texture { sampler, transform: map.transform, ..self.made[&recipe].id.into() }))
    }

    fn make(&self, recipe: Recipe) -> Option<Image> {
        let image = |request: usize| self.decoded[request].as_ref();
        Some(match recipe {
            Recipe::Bump(bump) if !maps::holds_normals(image(bump)?) => maps::normals_from_heights(image(bump)?),
            Recipe::Plain(only) | Recipe::Bump(only) => image(only)?.clone(),
            Recipe::WithOpacity { color, opacity } => maps::with_opacity(color.and_then(image), image(opacity)?),
            Recipe::MetallicRoughness { metallic, roughness } => {
                maps::metallic_roughness(metallic.and_then(image), roughness.and_then(image))
            }
        })
    }
}

/// How far levels take white beyond 1. An image cannot hold that, so emission carries it in its factor.
fn overflow(levels: Levels) -> f32 {
    levels.apply(1.0).max(levels.base).max(1.0)
}

fn first_map<'a>(entry: &'a Entry, slots: &[Slot]) -> Option<&'a Map> {
    slots.iter().find_map(|slot| entry.maps.get(slot))
}
