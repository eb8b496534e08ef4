//! How the overlay refers to a light, decal, probe or object, and what it calls one.

use crate::geometry::{Aabb, Volume};
use crate::import::{Address, ItemKind};
use crate::scene::LightKind;
use crate::workbench::Workbench;

/// An item by its place in the scene. Unlike an [`Address`], it can also stand for an item that no file states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// Among the scene's items of this kind.
    pub index: u32,
}

impl Item {
    /// None for a deleted item, a scattered one, or a level's walls.
    pub fn address(self, bench: &Workbench) -> Option<Address> {
        *bench.editor.source().origins(self.kind).get(self.index as usize)?
    }

    /// What a click on it selects: of a model's node with several meshes, only its own.
    pub fn narrowest_address(self, bench: &Workbench) -> Option<Address> {
        if self.kind == ItemKind::Object {
            bench.editor.source().address_of_mesh(self.index)
        } else {
            self.address(bench)
        }
    }

    /// None for a directional light, and for what shows nothing.
    pub fn bounds(self, bench: &Workbench) -> Option<Aabb> {
        let live = bench.renderer.live_scene();
        let volume = match self.kind {
            ItemKind::Object => return Some(live.object_bounds(self.index)).filter(Aabb::is_valid),
            ItemKind::Light => live.light_volume(self.index)?,
            ItemKind::Decal => Volume::Box(live.scene().decals[self.index as usize].volume),
            ItemKind::Probe => Volume::Box(live.scene().probes[self.index as usize].volume),
        };
        Some(volume.bounds())
    }

    /// Whether it is scattered or a level's walls. Those come after all the items that a file states.
    pub fn is_derived(self, bench: &Workbench) -> bool {
        let stated_count = bench.editor.source().origins(self.kind).len();
        (stated_count..self.kind.count_in(bench.renderer.scene())).contains(&(self.index as usize))
    }

    /// The file's own name for the item where it has one, and what the item is.
    pub fn label(self, bench: &Workbench) -> String {
        match self.address(bench) {
            Some(address) => label_of(bench, address, Some(self)),
            None => self.label_at(bench, None),
        }
    }

    /// The label, without what it adds to a name.
    pub fn short_label(self, bench: &Workbench) -> String {
        let name = self.address(bench).and_then(|address| name_of(bench, address));
        name.map_or_else(|| self.label(bench), String::from)
    }

    fn label_at(self, bench: &Workbench, address: Option<Address>) -> String {
        let Self { kind, index } = self;
        let scene = bench.renderer.scene();
        let light = if kind == ItemKind::Light { scene.lights.get(index as usize) } else { None };
        let noun = match light.map(|light| light.kind) {
            Some(LightKind::Point) => "point light",
            Some(LightKind::Directional) => "directional light",
            Some(LightKind::Rect { .. }) => "rectangle light",
            Some(LightKind::Spot { .. }) => "spot light",
            None => kind.key(),
        };
        let copy = if matches!(address, Some(Address::Part { copy: Some(_), .. })) { " (copy)" } else { "" };
        match address.and_then(|address| name_of(bench, address)) {
            Some(name) => format!("{name}{copy}  ·  {noun}"),
            None if kind == ItemKind::Object && scene.is_level_object(index) => format!("level walls {index}"),
            None if address.is_none() => format!("scattered {noun} {index}"),
            None => format!("{noun} {index}{copy}"),
        }
    }
}

/// What the scene file or the model calls an item.
pub fn name_of(bench: &Workbench, address: Address) -> Option<&str> {
    let source = bench.editor.source();
    let brush_name =
        || Some(&*bench.renderer.scene().brushes[source.brush_at(address)?].name).filter(|name| !name.is_empty());
    source.label_of(address).or_else(|| match address {
        // The name that such an override is found by is its node's.
        Address::Mesh { .. } => None,
        _ if address.is_brush() => brush_name(),
        _ => source.name_of(address),
    })
}

/// `item` is any one of those at the address, if there are any.
pub fn label_of(bench: &Workbench, address: Address, item: Option<Item>) -> String {
    let source = bench.editor.source();
    let named = |noun: &str, number: u32| match name_of(bench, address) {
        Some(name) => format!("{name}  ·  {noun}"),
        None => format!("{noun} {number}"),
    };
    let outline = source.outline_of(address.owner());
    match (address, item) {
        (Address::Mesh { owner, node, number }, _) => {
            match outline.and_then(|outline| outline.material_of(node, number)) {
                Some(material) if name_of(bench, address).is_none() => {
                    let name = name_of(bench, Address::Material { owner, number: material });
                    format!("mesh {number}  ·  {}", name.map_or_else(|| format!("material {material}"), String::from))
                }
                _ => named("mesh", number),
            }
        }
        (Address::Material { number, .. }, _) => named("material", number),
        (Address::BaseBrush { number }, _) => named("brush", number),
        (Address::Brush { index }, _) => named("brush", source.brush_at(address).map_or(index, |brush| brush as u32)),
        (Address::Table { kind: ItemKind::Object, index }, _) if source.outline_of(Some(index)).is_some() => {
            named("model", index)
        }
        (Address::Part { kind: ItemKind::Object, number, copy: None, .. }, _)
            if outline.is_some_and(|outline| outline.nodes.contains_key(&number)) =>
        {
            named("node", number)
        }
        (_, Some(item)) => item.label_at(bench, Some(address)),
        (_, None) => address.kind().key().into(),
    }
}
