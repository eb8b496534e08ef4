//! Copying the selected items: once, along a line, or in a grid.

use super::document::{self, Changes, Document, Location};
use super::items::override_for;
use super::selection::dearest_kind;
use super::{EditError, Editor};
use crate::import::{Address, ItemKind, Source};
use crate::render::Renderer;
use glam::{DAffine3, UVec3, Vec3};
use toml_edit::Item;

/// Of one edit.
pub(super) const MAX_COPIES: u64 = 10_000;

/// Places in rows along the world's axes. The first is where the item itself stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub counts: UVec3,
    pub spacing_metres: Vec3,
}

impl Layout {
    pub fn copy_count(&self) -> u64 {
        self.counts
            .to_array()
            .into_iter()
            .fold(1, |count: u64, side| count.saturating_mul(side.into()))
            .saturating_sub(1)
    }

    fn shifts(&self) -> impl Iterator<Item = Vec3> {
        let UVec3 { x: columns, y: layers, .. } = self.counts;
        let cell = move |index: u32| UVec3::new(index % columns, index / columns % layers, index / (columns * layers));
        (1..=self.copy_count() as u32).map(move |index| cell(index).as_vec3() * self.spacing_metres)
    }
}

impl Editor {
    /// Copies the selected items where they stand, and selects the copies.
    pub fn duplicate(&mut self, renderer: &mut Renderer) -> Result<(), EditError> {
        let mut copies = Vec::new();
        for address in self.originals()? {
            let inherited = self.source.inherited_movement(address);
            let handle = if inherited == DAffine3::IDENTITY { None } else { self.handle(renderer, address) };
            copies.push((address, handle.map_or(Changes::new(), |handle| handle.keys_of_copy(inherited, Vec3::ZERO))));
        }
        if !copies.is_empty() {
            self.selection = self.add_copies(renderer, copies)?.into_iter().collect();
        }
        Ok(())
    }

    pub fn lay_out_copies(&mut self, renderer: &mut Renderer, layout: Layout) -> Result<(), EditError> {
        let originals = self.originals()?;
        let count = layout.copy_count().saturating_mul(originals.len() as u64);
        if count > MAX_COPIES {
            return Err(EditError::TooManyCopies(count));
        }
        let mut copies = Vec::new();
        for address in originals {
            if let Some(handle) = self.handle(renderer, address) {
                let inherited = self.source.inherited_movement(address);
                copies.extend(layout.shifts().map(|shift| (address, handle.keys_of_copy(inherited, shift))));
            }
        }
        if copies.is_empty() { Ok(()) } else { self.add_copies(renderer, copies).map(drop) }
    }

    /// An override copies one node, so a node with children stands for each node below it, and for their lights.
    fn originals(&self) -> Result<Vec<Address>, EditError> {
        let mut originals = Vec::new();
        for address in self.selection.outermost(&self.source) {
            if matches!(address, Address::Mesh { .. } | Address::Material { .. } | Address::BaseBrush { .. }) {
                return Err(EditError::NotCopyable);
            }
            let followers = self.source.followers_of(address);
            if followers.is_empty() {
                originals.push(address);
            }
            for kind in [ItemKind::Object, ItemKind::Light] {
                let parts =
                    followers.iter().map(|&number| Address::Part { owner: address.owner(), kind, number, copy: None });
                originals.extend(parts.filter(|&part| !self.source.items_at(part).is_empty()));
            }
        }
        Ok(originals)
    }

    /// Each copy is of an item, with some changes. Returns the copies' addresses.
    fn add_copies(
        &mut self,
        renderer: &mut Renderer,
        copies: Vec<(Address, Changes)>,
    ) -> Result<Vec<Address>, EditError> {
        let kind = dearest_kind(copies.iter().map(|&(address, _)| address));
        self.change_alone(renderer, kind, |document, source| {
            copies.into_iter().filter_map(|(original, changes)| add_copy(document, source, original, changes)).collect()
        })
    }
}

fn add_copy(document: &mut Document, source: &Source, original: Address, mut changes: Changes) -> Option<Address> {
    let own = Location::of(original, source).and_then(|location| document.copy_of(location));
    let mut table = Item::Table(own.unwrap_or_else(|| override_for(original, source)));
    if original.needs_override() {
        // A copy has no children.
        changes.extend([("copy", Some(true.into())), ("children", None)]);
    }
    for (key, value) in changes {
        document::set(&mut table, key, value);
    }
    let table = table.into_table().ok()?;
    Some(match original {
        Address::Table { kind, .. } => Address::Table { kind, index: document.append(None, kind.key(), table)?.index },
        Address::Part { owner, kind, number, .. } => {
            Address::Part { owner, kind, number, copy: Some(document.append(owner, "override", table)?.index) }
        }
        _ => Address::Brush { index: document.append(None, "brush", table)?.index },
    })
}
