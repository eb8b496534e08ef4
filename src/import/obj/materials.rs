//! From MTL entries to materials.

use super::library::{Entry, Slot};
use super::maps::{self, Coverage};
use crate::import::Fault;
use crate::import::placeholders::{self, Placeholders};
use crate::import::reading::{Reading, Source};
use crate::scene::animation::Surface;
use crate::scene::{AlphaMode, Image, ImageId, Material, Sampler, Texture};
use glam::Vec3;
use std::collections::HashMap;

/// One material for each entry. Their images are added to the scene.
pub fn convert(entries: &[&Entry], reading: &mut Reading) -> Result<Vec<Material>, Fault> {
    let (mut requests, mut request_of_source) = (Vec::new(), HashMap::new());
    let mut request_of_map = |entry: &Entry, map: &super::library::Map| {
        let source = reading.folder.find(&[&format!("{}{}", entry.folder, map.name), &map.name]).map(Source::File);
        *request_of_source.entry(source).or_insert_with_key(|source| {
            requests.push((map.place.clone(), source.clone()));
            requests.len() - 1
        })
    };
    let own_requests =
        |entry: &&Entry| entry.maps.iter().map(|(&slot, map)| (slot, request_of_map(entry, map))).collect();
    let own_requests: Vec<HashMap<_, _>> = entries.iter().map(own_requests).collect();
    let mut images = Images {
        decoded: reading.decode_images(requests)?,
        made: HashMap::new(),
        placeholders: Placeholders::default(),
        reading,
    };
    entries.iter().zip(own_requests).map(|(entry, requests)| images.material(entry, &requests)).collect()
}

/// The factors alone. Exporters mean a map to replace its factor, whatever they write for that.
fn untextured(entry: &Entry) -> Material {
    let unless_mapped =
        |slot, keyword| if entry.maps.contains_key(&slot) { Some(Vec3::ONE) } else { entry.color(keyword) };
    let from_exponent = |exponent: f32| match entry.is_from_blender {
        true => 1.0 - (exponent / 1000.0).sqrt(),
        // The microfacet lobe as wide as the Blinn-Phong one.
        false => (2.0 / (exponent + 2.0)).powf(0.25),
    };
    // MeshLab and others write `Tr 1` for opaque, and nobody exports what cannot be seen.
    let alpha =
        entry.number("d").or(entry.number("tr").filter(|&clear| clear < 1.0).map(|clear| 1.0 - clear)).unwrap_or(1.0);
    let plain = Material::default();
    let roughness = unless_mapped(Slot::Roughness, "pr").map(|roughness| roughness.x);
    let is_matte = matches!(entry.number("illum"), Some(0.0 | 1.0)) && roughness.is_none();
    Material {
        base_color: unless_mapped(Slot::Color, "kd").unwrap_or(plain.base_color.truncate()).extend(alpha),
        alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        metallic: unless_mapped(Slot::Metallic, "pm").map_or(0.0, |metallic| metallic.x),
        roughness: roughness
            .or(entry.number("ns").map(|exponent| from_exponent(exponent.max(0.0))))
            .unwrap_or(plain.roughness),
        // A half is what Blender writes for an ordinary dielectric.
        specular: if is_matte {
            0.0
        } else {
            unless_mapped(Slot::Specular, "ks").map_or(1.0, |color| 2.0 * color.max_element())
        },
        emissive: entry
            .color("ke")
            .filter(|color| color.max_element() > 0.0)
            .or(unless_mapped(Slot::Emission, "ke"))
            .unwrap_or_default(),
        // An index of 1 is the default of programs that have no use for it.
        ior: entry.number("ni").filter(|&index| index > 1.01).unwrap_or(plain.ior),
        sheen_color: entry.color("ps").unwrap_or_default(),
        sheen_roughness: 0.5,
        clearcoat: entry.number("pc").unwrap_or(0.0),
        clearcoat_roughness: entry.number("pcr").unwrap_or(0.0),
        anisotropy: entry.number("aniso").unwrap_or(0.0),
        double_sided: true,
        ..plain
    }
}

/// How an image of the scene comes from the decoded ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Plain(usize),
    WithOpacity(Option<usize>, usize),
    MetallicRoughness(Option<usize>, Option<usize>),
    Bump(usize),
}

struct Images<'a, 'b> {
    decoded: Vec<Option<Image>>,
    made: HashMap<Recipe, (ImageId, Coverage)>,
    placeholders: Placeholders,
    reading: &'a mut Reading<'b>,
}

impl Images<'_, '_> {
    fn material(&mut self, entry: &Entry, requests: &HashMap<Slot, usize>) -> Result<Material, Fault> {
        let mut material = untextured(entry);
        let [color, opacity, emission, specular, roughness, metallic, normal, bump] = [
            Slot::Color,
            Slot::Opacity,
            Slot::Emission,
            Slot::Specular,
            Slot::Roughness,
            Slot::Metallic,
            Slot::Normal,
            Slot::Bump,
        ]
        .map(|slot| requests.get(&slot).copied().filter(|&request| self.decoded[request].is_some()));
        let is_lost = |slot, found: Option<usize>| requests.contains_key(&slot) && found.is_none();

        let opacity = opacity.filter(|_| !is_lost(Slot::Color, color));
        // An opacity map that is the colour map only says that its alpha counts.
        let with_opacity = opacity.filter(|_| opacity != color).map(|opacity| Recipe::WithOpacity(color, opacity));
        if let Some((texture, coverage)) =
            self.texture(with_opacity.or(color.map(Recipe::Plain)), entry, [Slot::Color, Slot::Opacity])?
        {
            material.textures.base_color = Some(texture);
            material.alpha_mode = match (material.alpha_mode, coverage) {
                (AlphaMode::Opaque, Coverage::CutOut) => AlphaMode::Mask(0.5),
                (_, Coverage::Partial) if opacity.is_some() => AlphaMode::Blend,
                (stated, _) => stated,
            };
        }
        let finish = metallic.or(roughness).map(|_| Recipe::MetallicRoughness(metallic, roughness));
        let relief = normal.map(Recipe::Plain).or(bump.map(Recipe::Bump));
        for (texture, recipe, slots) in [
            (&mut material.textures.metallic_roughness, finish, [Slot::Roughness, Slot::Metallic]),
            (&mut material.textures.normal, relief, [Slot::Normal, Slot::Bump]),
            (&mut material.textures.emissive, emission.map(Recipe::Plain), [Slot::Emission; 2]),
            (&mut material.textures.specular_color, specular.map(Recipe::Plain), [Slot::Specular; 2]),
        ] {
            *texture = self.texture(recipe, entry, slots)?.map(|(texture, _)| texture);
        }
        material.normal_scale =
            entry.maps.get(&Slot::Normal).or(entry.maps.get(&Slot::Bump)).map_or(1.0, |map| map.bump_scale);

        if is_lost(Slot::Color, color) {
            material.textures.base_color =
                self.placeholders.for_slot(placeholders::BASE_COLOR, false, self.reading.scene);
        }
        if is_lost(Slot::Emission, emission) {
            material.emissive = Vec3::ZERO;
        }
        if is_lost(Slot::Metallic, metallic) {
            material.metallic = 0.0;
        }
        Ok(Surface { stated: material, emissive_strength: 1.0 }.material())
    }

    /// Takes its options from the first of `slots` that the entry has.
    fn texture(
        &mut self,
        recipe: Option<Recipe>,
        entry: &Entry,
        slots: [Slot; 2],
    ) -> Result<Option<(Texture, Coverage)>, Fault> {
        let Some((recipe, map)) = recipe.zip(slots.iter().find_map(|slot| entry.maps.get(slot))) else {
            return Ok(None);
        };
        if !self.made.contains_key(&recipe) {
            let Some(image) = self.make(recipe) else { return Ok(None) };
            self.reading.budget.spend(size_of_val(image.pixels()) as u64, &map.place)?;
            let coverage = maps::coverage(&image);
            self.made.insert(recipe, (self.reading.scene.add_image(image), coverage));
        }
        let (image, coverage) = self.made[&recipe];
        let sampler = Sampler { wrap: [map.wrap; 2], ..Sampler::default() };
        Ok(Some((Texture { sampler, transform: map.transform, ..image.into() }, coverage)))
    }

    fn make(&self, recipe: Recipe) -> Option<Image> {
        let image = |request: usize| self.decoded[request].as_ref();
        Some(match recipe {
            Recipe::Bump(bump) if !maps::holds_normals(image(bump)?) => maps::normals_from_heights(image(bump)?),
            Recipe::Plain(only) | Recipe::Bump(only) => image(only)?.clone(),
            Recipe::WithOpacity(color, opacity) => maps::with_opacity(color.and_then(image), image(opacity)?),
            Recipe::MetallicRoughness(metallic, roughness) => {
                maps::metallic_roughness(metallic.and_then(image), roughness.and_then(image))
            }
        })
    }
}
