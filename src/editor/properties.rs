//! An item's values as a list, which the overlay turns into controls.

use super::document::{self, Location, number, numbers, vector};
use super::{EditError, Editor, Handle};
use crate::import::{Address, ItemKind};
use crate::render::Renderer;
use crate::scene::origin::as_written;
use crate::scene::{Decal, Light, LightKind, Material, Settings};
use glam::{DVec3, Vec2, Vec3, Vec4};
use toml_edit::Value;

const LIGHT_KINDS: &[&str] = &["point", "spot", "directional", "rect"];

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// In the scene file; dotted within a table.
    pub key: &'static str,
    pub help: &'static str,
    pub field: Field,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Vector(Vec3),
    /// A width and a height, both above zero.
    Size(Vec2),
    Degrees(Vec3),
    Color(Vec3),
    ColorAndAlpha(Vec4),
    /// From zero up.
    Amount(f32),
    /// From the second to the third.
    Within(f32, f32, f32),
    /// Whether it is set, its value, and the most that it can be.
    Optional(bool, f32, f32),
    Switch(bool),
    Choice(&'static str, &'static [&'static str]),
}

fn property(key: &'static str, help: &'static str, field: Field) -> Property {
    Property { key, help, field }
}

fn fraction(value: f32) -> Field {
    Field::Within(value, 0.0, 1.0)
}

fn of_light(light: &Light, handle: &Handle, settings: &Settings) -> Vec<Property> {
    let (kind, angles) = match light.kind {
        LightKind::Point => (0, None),
        LightKind::Spot { inner_degrees, outer_degrees } => (1, Some((inner_degrees, outer_degrees))),
        LightKind::Directional => (2, None),
        LightKind::Rect { .. } => (3, None),
    };
    let range = Field::Optional(light.range.is_some(), light.range.unwrap_or(handle.extent.x), f32::MAX);
    let properties = [
        Some(property("kind", "How the light spreads.", Field::Choice(LIGHT_KINDS[kind], LIGHT_KINDS))),
        Some(property("position", "In metres.", Field::Vector(handle.position.as_vec3()))),
        handle
            .direction
            .map(|direction| property("direction", "Where it shines, at any length.", Field::Vector(direction))),
        handle.up.map(|up| property("up", "Turns it about its direction.", Field::Vector(up))),
        Some(extent_of(light)),
        Some(property("color", "Multiplies the intensity.", Field::Color(light.color))),
        Some(property("intensity", "Candela, or lux for a directional light.", Field::Amount(light.intensity))),
        (kind != 2).then(|| property("range", "Where it ends, in metres. Unset, `light.cutoff` decides.", range)),
        angles.map(|(inner, outer)| {
            property("inner_angle", "The half-angle at full strength.", Field::Within(inner, 0.0, outer))
        }),
        angles.map(|(inner, outer)| {
            property("outer_angle", "The half-angle where it ends.", Field::Within(outer, inner.max(0.1), 90.0))
        }),
        Some(property("shadow", "Whether objects block it.", Field::Switch(light.casts_shadow(settings)))),
        Some(property("visible", "Whether its glowing body is drawn.", Field::Switch(light.visible))),
    ];
    properties.into_iter().flatten().collect()
}

fn extent_of(light: &Light) -> Property {
    match light.kind {
        LightKind::Point | LightKind::Spot { .. } => {
            property("radius", "Makes it a sphere of the same intensity, in metres.", Field::Amount(light.radius))
        }
        LightKind::Directional => {
            property("angle", "Its diameter in the sky, in degrees.", Field::Within(light.angle_degrees, 0.0, 180.0))
        }
        LightKind::Rect { size } => property("size", "Its width and height, in metres.", Field::Size(size)),
    }
}

fn of_material(material: &Material) -> [Property; 5] {
    [
        property(
            "material.base_color",
            "Multiplies the texture, if there is one.",
            Field::Color(material.base_color.truncate()),
        ),
        property("material.metallic", "0 for a dielectric, 1 for a metal.", fraction(material.metallic)),
        property("material.roughness", "0 for a mirror.", fraction(material.roughness)),
        property("material.emissive", "Emitted radiance.", Field::Color(material.emissive)),
        property(
            "material.alpha",
            "Below 1, the surface is blended and casts no shadow.",
            fraction(material.base_color.w),
        ),
    ]
}

fn of_decal(decal: &Decal) -> [Property; 4] {
    let optional = |factor: Option<f32>| Field::Optional(factor.is_some(), factor.unwrap_or(0.5), 1.0);
    [
        property("color", "Alpha is how much of the surface is replaced.", Field::ColorAndAlpha(decal.color)),
        property("roughness", "Replaces the surface's own.", optional(decal.roughness)),
        property("metallic", "Replaces the surface's own.", optional(decal.metallic)),
        property("emissive", "Emitted radiance.", Field::Color(decal.emissive)),
    ]
}

impl Editor {
    pub fn properties(&mut self, renderer: &Renderer, address: Address) -> Vec<Property> {
        let Some(handle) = self.handle(renderer, address) else { return Vec::new() };
        let (scene, first) = (renderer.scene(), self.source.items_at(address)[0] as usize);
        let is_added_on = matches!(address, Address::Part { kind: ItemKind::Object, .. });
        let shadow =
            || vec![property("shadow", "Whether it blocks light.", Field::Switch(scene.objects[first].shadow))];
        let placed = |size_key| {
            let position = if is_added_on { "In metres, on top of where its model puts it." } else { "In metres." };
            vec![
                property("position", position, Field::Vector(handle.position.as_vec3())),
                property("rotation", "In degrees: about Z, then X, then Y.", Field::Degrees(handle.rotation_degrees)),
                property(size_key, "Along its own three axes.", Field::Vector(handle.extent)),
            ]
        };
        match address.kind() {
            ItemKind::Light => of_light(&scene.lights[first], &handle, &scene.settings),
            ItemKind::Decal => [placed("size"), of_decal(&scene.decals[first]).into()].concat(),
            ItemKind::Probe => placed("size"),
            // A material here would replace all of the model's own; its parts each have theirs.
            ItemKind::Object if !is_added_on && self.has_key(address, "model") => [placed("scale"), shadow()].concat(),
            ItemKind::Object => [
                placed("scale"),
                shadow(),
                of_material(&scene.materials()[scene.objects[first].material.index()]).into(),
            ]
            .concat(),
        }
    }

    pub fn set_property(
        &mut self,
        renderer: &mut Renderer,
        address: Address,
        property: &Property,
    ) -> Result<(), EditError> {
        let value: Option<Value> = match property.field {
            Field::Vector(shown) if property.key == "position" => {
                // The panel shows seven digits. A coordinate that was not touched keeps all that it has.
                let typed = as_written(shown);
                let old = self.handle(renderer, address).map_or(typed, |handle| handle.position);
                Some(document::precise_vector(DVec3::select(old.as_vec3().cmpeq(shown), old, typed)))
            }
            Field::Vector(value) | Field::Degrees(value) | Field::Color(value) => Some(vector(value)),
            Field::Size(size) => Some(numbers(size.to_array())),
            Field::ColorAndAlpha(color) => Some(numbers(color.to_array())),
            Field::Amount(value) | Field::Within(value, ..) | Field::Optional(true, value, _) => Some(number(value)),
            // Leaving the key out of an override would bring back the part's own value.
            Field::Optional(false, ..) => matches!(address, Address::Part { .. }).then(|| false.into()),
            Field::Switch(switch) => Some(switch.into()),
            Field::Choice(word, _) => Some(word.into()),
        };
        self.set(renderer, address, vec![(property.key, value)])
    }

    fn has_key(&mut self, address: Address, key: &str) -> bool {
        let table = Location::of(address, &self.source).and_then(|location| self.document().ok()?.table(location));
        table.is_some_and(|table| document::get(table, key).is_some())
    }
}
