//! How the overlay refers to a light, decal, probe or object, and what it calls one.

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

    /// Whether it is scattered or a level's walls. Those come after all the items that a file states.
    pub fn is_derived(self, bench: &Workbench) -> bool {
        let stated_count = bench.editor.source().origins(self.kind).len();
        (stated_count..self.kind.count_in(bench.renderer.scene())).contains(&(self.index as usize))
    }

    /// The file's own name for the item where it has one, and what the item is.
    pub fn label(self, bench: &Workbench) -> String {
        self.label_at(bench, self.address(bench))
    }

    /// As [`Item::label`], but the address may be that of the whole model that the item is a part of.
    pub fn label_at(self, bench: &Workbench, address: Option<Address>) -> String {
        let Self { kind, index } = self;
        let scene = bench.renderer.scene();
        let light = if kind == ItemKind::Light { scene.lights.get(index as usize) } else { None };
        let noun = match light.map(|light| light.kind) {
            Some(LightKind::Point) => "point light",
            Some(LightKind::Directional) => "directional light",
            Some(LightKind::Rect { .. }) => "rectangle light",
            Some(LightKind::Spot { .. }) => "spot light",
            None if address != self.address(bench) => "model",
            None => kind.key(),
        };
        let copy = if matches!(address, Some(Address::Part { copy: Some(_), .. })) { " (copy)" } else { "" };
        match address.and_then(|address| bench.editor.source().name_of(address)) {
            Some(name) => format!("{name}{copy}  ·  {noun}"),
            None if kind == ItemKind::Object && scene.is_level_object(index) => format!("level walls {index}"),
            None if address.is_none() => format!("scattered {noun} {index}"),
            None => format!("{noun} {index}{copy}"),
        }
    }
}
