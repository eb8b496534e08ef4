//! An item's values as a list, which the overlay turns into controls.

use super::document::{self, Changes, Location, number, numbers, vector};
use super::items::has_children;
use super::{EditError, Editor, Handle};
use crate::import::{Address, ItemKind};
use crate::render::Renderer;
use crate::scene::origin::as_written;
use crate::scene::{Brush, Decal, Light, LightKind, Material, Scene, Settings};
use crate::spatial::bsp::Operation;
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::mem::discriminant;
use toml_edit::Value;

const LIGHT_KINDS: &[&str] = &["point", "spot", "directional", "rect"];
const OPERATIONS: &[&str] = &["add", "carve", "intersect"];

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// In the scene file; dotted within a table.
    pub key: &'static str,
    pub help: &'static str,
    /// Empty for a number that has none.
    pub unit: &'static str,
    pub field: Field,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Vector(Vec3),
    /// Where a directional light shines.
    Sun(Vec3),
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
    let unit = match key {
        "position" | "size" | "range" | "radius" => "m",
        "rotation" | "angle" | "inner_angle" | "outer_angle" => "°",
        _ => "",
    };
    Property { key, help, unit, field }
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
    let is_sun = light.kind == LightKind::Directional;
    let range = Field::Optional(light.range.is_some(), light.range.unwrap_or(handle.extent.x), f32::MAX);
    let properties = [
        Some(property("kind", "How the light spreads.", Field::Choice(LIGHT_KINDS[kind], LIGHT_KINDS))),
        Some(property("position", "In metres.", Field::Vector(handle.position.as_vec3()))),
        handle.direction.map(|direction| {
            let field = if is_sun { Field::Sun(direction) } else { Field::Vector(direction) };
            property("direction", "Where it shines, at any length.", field)
        }),
        handle.up.map(|up| property("up", "Turns it about its direction.", Field::Vector(up))),
        Some(extent_of(light)),
        Some(property("color", "Multiplies the intensity.", Field::Color(light.color))),
        Some(Property {
            unit: if is_sun { "lx" } else { "cd" },
            ..property("intensity", "Candela, or lux for a directional light.", Field::Amount(light.intensity))
        }),
        (!is_sun).then(|| property("range", "Where it ends, in metres. Unset, `light.cutoff` decides.", range)),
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

fn of_brush(brush: &Brush, materials: &[Material]) -> Vec<Property> {
    let operation = match brush.operation {
        Operation::Union => OPERATIONS[0],
        Operation::Difference => OPERATIONS[1],
        _ => OPERATIONS[2],
    };
    let operation = property("operation", "What it does to the level so far.", Field::Choice(operation, OPERATIONS));
    [operation]
        .into_iter()
        .chain(brush.material.into_iter().flat_map(|material| of_material(&materials[material.index()])))
        .collect()
}

/// `size_key` is that of its scale, or of its box's size.
fn of_place(address: Address, handle: &Handle, size_key: &'static str) -> Vec<Property> {
    let is_added_on = address.needs_override() && size_key == "scale";
    let position = if is_added_on { "In metres, on top of where its model puts it." } else { "In metres." };
    vec![
        property("position", position, Field::Vector(handle.position.as_vec3())),
        property("rotation", "In degrees: about Z, then X, then Y.", Field::Degrees(handle.rotation_degrees)),
        property(size_key, "Along its own three axes.", Field::Vector(handle.extent)),
    ]
}

impl Editor {
    pub fn properties(&mut self, renderer: &Renderer, address: Address) -> Vec<Property> {
        let scene = renderer.scene();
        let first = self.source.items_at(address).first().map(|&first| first as usize);
        let handle = self.handle(renderer, address);
        let brush = self.source.brush_at(address);
        match (address.kind(), handle, first) {
            (ItemKind::Light, Some(handle), Some(light)) => of_light(&scene.lights[light], &handle, &scene.settings),
            (ItemKind::Decal, Some(handle), Some(decal)) => {
                [of_place(address, &handle, "size"), of_decal(&scene.decals[decal]).into()].concat()
            }
            (ItemKind::Probe, Some(handle), _) => of_place(address, &handle, "size"),
            (ItemKind::Object, Some(handle), _) if let Some(brush) = brush => {
                [of_place(address, &handle, "size"), of_brush(&scene.brushes[brush], scene.materials())].concat()
            }
            (ItemKind::Object, handle, first) => self.of_objects(scene, address, handle, first),
            _ => Vec::new(),
        }
    }

    /// `first` is one of its own objects. A node that only holds others has none.
    fn of_objects(
        &mut self,
        scene: &Scene,
        address: Address,
        handle: Option<Handle>,
        first: Option<usize>,
    ) -> Vec<Property> {
        let mut properties = handle.map_or(Vec::new(), |handle| of_place(address, &handle, "scale"));
        let Some(object) = first.map(|first| scene.objects[first]) else { return properties };
        if has_children(address, &self.source) {
            let follow = Field::Switch(!self.source.followers_of(address).is_empty());
            properties.push(property("children", "Whether the nodes and the light below it move with it.", follow));
        }
        if handle.is_some() {
            properties.push(property("shadow", "Whether it blocks light.", Field::Switch(object.shadow)));
        }
        // One material's values must not stand for several, which they would replace.
        let has_other_material = |&id: &u32| scene.objects[id as usize].material != object.material;
        let has_several =
            matches!(address, Address::Part { .. }) && self.source.items_at(address).iter().any(has_other_material);
        if !has_several && !self.has_key(address, "model") {
            properties.extend(of_material(&scene.materials()[object.material.index()]));
        }
        properties
    }

    /// Sets it in the main item, and in each other selected item that has it. Positions stay apart.
    pub fn set_property(
        &mut self,
        renderer: &mut Renderer,
        address: Address,
        property: &Property,
    ) -> Result<(), EditError> {
        let mut items = vec![(address, self.changes_for(renderer, address, property))];
        let others =
            self.selection.all().to_vec().into_iter().filter(|&other| other != address && property.key != "position");
        for other in others {
            let is_alike =
                |own: &Property| own.key == property.key && discriminant(&own.field) == discriminant(&property.field);
            if self.properties(renderer, other).iter().any(is_alike) {
                items.push((other, self.changes_for(renderer, other, property)));
            }
        }
        self.set(renderer, items)
    }

    fn changes_for(&mut self, renderer: &Renderer, address: Address, property: &Property) -> Changes {
        let value: Option<Value> = match property.field {
            Field::Vector(shown) if property.key == "position" => {
                // The panel shows seven digits. A coordinate that was not touched keeps all that it has.
                let typed = as_written(shown);
                let old = self.handle(renderer, address).map_or(typed, |handle| handle.position);
                Some(document::precise_vector(DVec3::select(old.as_vec3().cmpeq(shown), old, typed)))
            }
            Field::Vector(value) | Field::Sun(value) | Field::Degrees(value) | Field::Color(value) => {
                Some(vector(value))
            }
            Field::Size(size) => Some(numbers(size.to_array())),
            Field::ColorAndAlpha(color) => Some(numbers(color.to_array())),
            Field::Amount(value) | Field::Within(value, ..) | Field::Optional(true, value, _) => Some(number(value)),
            // Leaving the key out of an override would bring back the part's own value.
            Field::Optional(false, ..) => matches!(address, Address::Part { .. }).then(|| false.into()),
            Field::Switch(switch) => Some(switch.into()),
            Field::Choice(word, _) => Some(word.into()),
        };
        vec![(property.key, value)]
    }

    fn has_key(&mut self, address: Address, key: &str) -> bool {
        let table = Location::of(address, &self.source).and_then(|location| self.document().ok()?.table(location));
        table.is_some_and(|table| document::get(table, key).is_some())
    }
}
