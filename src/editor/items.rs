//! Adding, renaming, deleting and setting the keys of items.

use super::document::{self, Changes, Document, Entries, Location, number, numbers, table_of, vector};
use super::placement::{degrees_of, tidy};
use super::selection::{Selection, dearest_kind};
use super::{EditError, Editor};
use crate::import::{Address, ItemKind, Source};
use crate::render::Renderer;
use crate::scene::paint::hue;
use glam::{DVec3, Quat, Vec3};
use std::cmp::Reverse;
use toml_edit::{Table, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewItem {
    PointLight,
    SpotLight,
    Sun,
    Decal,
    Probe,
    /// By its name in a scene file.
    Shape(&'static str),
    /// A box of the level, by its operation's name in a scene file.
    Brush {
        operation: &'static str,
    },
}

impl NewItem {
    /// `reach_metres` is how large the item should be, and `brightness` the radiance that shows as white.
    fn table(
        self,
        point: Vec3,
        normal: Vec3,
        reach_metres: f32,
        brightness: f32,
        color: Vec3,
        origin: DVec3,
    ) -> (ItemKind, Entries) {
        let reach = tidy(reach_metres, 2);
        let above =
            |height: f32| ("position", document::position((point + height * normal).map(|v| tidy(v, 5)), origin));
        let lamp = |kind: &str, height: f32| -> Entries {
            let intensity = tidy(2.0 * brightness * (height * reach).powi(2), 2);
            let values = [("color", vector(color)), ("intensity", number(intensity)), ("range", number(reach))];
            [("kind", kind.into()), above(height * reach)].into_iter().chain(values).collect()
        };
        match self {
            Self::PointLight => (ItemKind::Light, lamp("point", 0.25)),
            Self::SpotLight => {
                let aim = [
                    ("direction", vector((-normal).map(|v| tidy(v, 4)))),
                    ("inner_angle", 25.into()),
                    ("outer_angle", 35.into()),
                ];
                (ItemKind::Light, [lamp("spot", 0.5), aim.into()].concat())
            }
            Self::Sun => {
                let (direction, lux) = (numbers([-0.4, -1.0, -0.3]), number(tidy(2.0 * brightness, 2)));
                let values = [("direction", direction), ("intensity", lux), ("shadow", true.into())];
                (
                    ItemKind::Light,
                    [("kind", "directional".into()), above(0.5 * reach)].into_iter().chain(values).collect(),
                )
            }
            Self::Decal => {
                let rotation = vector(degrees_of(Quat::from_rotation_arc(Vec3::Z, normal)));
                let size = vector(Vec3::new(0.4, 0.4, 0.1).map(|share| tidy(share * reach, 2)));
                let look = [("color", vector(color)), ("texture", "splat".into())];
                (
                    ItemKind::Decal,
                    [above(0.0), ("rotation", rotation), ("size", size)].into_iter().chain(look).collect(),
                )
            }
            Self::Probe => (ItemKind::Probe, vec![above(0.45 * reach), ("size", vector(Vec3::splat(reach)))]),
            Self::Brush { operation } => {
                let side = tidy(0.4 * reach, 2);
                // A block stands on the surface, and a cut goes into it.
                let place = above(if operation == "add" { 0.5 * side } else { 0.0 });
                (ItemKind::Object, vec![("operation", operation.into()), place, ("size", vector(Vec3::splat(side)))])
            }
            Self::Shape(shape) => {
                let side = tidy(0.25 * reach, 2);
                (
                    ItemKind::Object,
                    vec![("shape", shape.into()), above(0.5 * side), ("scale", vector(Vec3::splat(side)))],
                )
            }
        }
    }
}

/// An `[[override]]` that names a part, and as yet changes nothing.
pub(super) fn override_for(address: Address, source: &Source) -> Table {
    let whole = |number: u32| Value::from(i64::from(number));
    let mut entries = match address {
        Address::Part { kind, number, .. } => vec![(kind.key(), whole(number))],
        Address::Mesh { node, number, .. } => vec![("object", whole(node)), ("mesh", whole(number))],
        Address::Material { number, .. } => vec![("of_material", whole(number))],
        Address::BaseBrush { number } => vec![("brush", whole(number))],
        Address::Table { .. } | Address::Brush { .. } => Vec::new(),
    };
    entries.extend(source.name_of(address).map(|name| ("name", name.into())));
    if has_children(address, source) {
        entries.push(("children", true.into()));
    }
    table_of(entries)
}

/// Whether it is a node with a light or with other nodes below it.
pub(super) fn has_children(address: Address, source: &Source) -> bool {
    let Address::Part { owner, kind: ItemKind::Object, number, copy: None } = address else { return false };
    let node = source.outline_of(owner).and_then(|outline| outline.nodes.get(&number));
    node.is_some_and(|node| node.has_light || !node.children.is_empty())
}

/// A part that has no override yet gets one.
fn write_changes(document: &mut Document, source: &Source, address: Address, changes: Changes) {
    let location = Location::of(address, source)
        .or_else(|| document.append(address.owner(), "override", override_for(address, source)));
    if let Some(table) = location.and_then(|location| document.table(location)) {
        for (key, value) in changes {
            document::set(table, key, value);
        }
    }
}

impl Editor {
    /// Adds an item at a point on a surface, sized for its distance from the eye, and selects it.
    pub fn add(&mut self, renderer: &mut Renderer, item: NewItem, point: Vec3, normal: Vec3) -> Result<(), EditError> {
        let view = renderer.view(glam::UVec2::ONE);
        let reach_metres = 0.8 * view.half_extent.y * if view.orthographic { 1.0 } else { view.depth_of(point).abs() };
        // The golden ratio keeps each colour far from those before it.
        let color = hue(0.618 * self.revision as f32).lerp(Vec3::ONE, 0.2).map(|channel| tidy(channel, 2));
        let brightness = (-renderer.stats().exposure_stops).exp2();
        let (kind, entries) =
            item.table(point, normal, reach_metres.max(1e-6), brightness, color, self.source.scene_origin());
        let list = if matches!(item, NewItem::Brush { .. }) { "brush" } else { kind.key() };
        let added =
            self.change_alone(renderer, Some(kind), |document, _| document.append(None, list, table_of(entries)))?;
        let address_at =
            |index| if list == "brush" { Address::Brush { index } } else { Address::Table { kind, index } };
        self.selection = added.map(|location| address_at(location.index)).into();
        Ok(())
    }

    /// Changes the keys of several items at once.
    pub(super) fn set(&mut self, renderer: &mut Renderer, items: Vec<(Address, Changes)>) -> Result<(), EditError> {
        if items.iter().all(|(_, changes)| changes.is_empty()) {
            return Ok(());
        }
        let kind = dearest_kind(items.iter().map(|&(address, _)| address));
        self.change(renderer, kind, |document, source| {
            for (address, changes) in items.into_iter().filter(|(_, changes)| !changes.is_empty()) {
                write_changes(document, source, address, changes);
            }
        })
    }

    /// An empty name takes the name away. A part keeps the name that it is found by, and gets a label.
    pub fn rename(&mut self, renderer: &mut Renderer, address: Address, name: &str) -> Result<(), EditError> {
        let key = if address.needs_override() { "label" } else { "name" };
        self.end_gesture();
        self.set(renderer, vec![(address, vec![(key, (!name.is_empty()).then(|| name.into()))])])
    }

    /// Gives lights other ranges, in one step. Returns how many of them no file states, and which stay as they are.
    pub fn set_ranges(&mut self, renderer: &mut Renderer, ranges: &[(u32, f32)]) -> Result<usize, EditError> {
        let origins = self.source.origins(ItemKind::Light);
        let change = |&(light, metres): &(u32, f32)| {
            Some(((*origins.get(light as usize)?)?, vec![("range", Some(number(metres)))]))
        };
        let items: Vec<_> = ranges.iter().filter_map(change).collect();
        let left_count = ranges.len() - items.len();
        self.end_gesture();
        self.set(renderer, items)?;
        self.end_gesture();
        Ok(left_count)
    }

    /// Takes the selected items out of the scene. A material is no item, and stays.
    pub fn delete(&mut self, renderer: &mut Renderer) -> Result<(), EditError> {
        let mut doomed = self.selection.outermost(&self.source);
        doomed.retain(|address| !matches!(address, Address::Material { .. }));
        let Some(kind) = dearest_kind(doomed.iter().copied()) else { return Ok(()) };
        self.change_alone(renderer, Some(kind), |document, source| {
            let mut tables = Vec::new();
            for address in doomed {
                let is_copy = matches!(address, Address::Part { copy: Some(_), .. });
                if address.needs_override() && !is_copy {
                    write_changes(document, source, address, vec![("remove", Some(true.into()))]);
                } else {
                    tables.extend(Location::of(address, source));
                }
            }
            // Removing a table renumbers those after it, and a model's number is part of its overrides' places.
            tables.sort_by_key(|location| (location.owner.is_none(), Reverse(location.index)));
            for location in tables {
                document.remove(location);
            }
        })?;
        self.selection = Selection::default();
        Ok(())
    }
}
