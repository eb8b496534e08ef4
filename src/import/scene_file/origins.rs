//! Where in the scene file each of the scene's items came from, so that the editor can find what to change.

use super::address::{Address, ItemKind};
use super::family::Family;
use super::table::Table;
use crate::import::error::Fault;
use crate::scene::Camera;
use glam::{DAffine3, DVec3};
use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// For each kind, a list that runs parallel to the scene's.
    addresses: [Vec<Option<Address>>; 4],
    /// The names that the scene file gives.
    pub names: HashMap<Address, String>,
    /// What overrides call their parts, in place of those names.
    pub labels: HashMap<Address, String>,
    /// The address of each of the scene's brushes.
    pub brushes: Vec<Address>,
    /// For each `[[object]]` that places a model, and with None for the base.
    pub families: HashMap<Option<u32>, Family>,
    /// For each overridden part, the position of its override among those of its owner.
    pub overrides: HashMap<Address, u32>,
    /// For each `[[object]]` that places a model, its transform.
    pub world_from_models: HashMap<u32, DAffine3>,
    /// The point of the file that is the scene's origin.
    pub scene_origin: DVec3,
    /// The camera that the file states, or its built-in base does.
    pub camera: Option<Camera>,
}

impl Origins {
    /// The address of each of the scene's items of a kind. None for a removed item whose slot a clip still needs.
    pub fn addresses(&self, kind: ItemKind) -> &[Option<Address>] {
        &self.addresses[kind as usize]
    }

    pub fn addresses_mut(&mut self, kind: ItemKind) -> &mut Vec<Option<Address>> {
        &mut self.addresses[kind as usize]
    }

    pub fn name_of(&self, address: Address) -> Option<&str> {
        let outline = || Some(&self.families.get(&address.owner())?.outline);
        let name = self.names.get(&address).or_else(|| match address {
            Address::Part { number: node, .. } | Address::Mesh { node, .. } => Some(&outline()?.nodes.get(&node)?.name),
            Address::Material { number, .. } => outline()?.materials.get(&number),
            _ => None,
        });
        name.map(String::as_str).filter(|name| !name.is_empty())
    }

    /// `index` is the override's position among those of its owner.
    pub fn note_override(&mut self, address: Address, table: Table, index: u32) -> Result<(), Fault> {
        if self.overrides.insert(address, index).is_some() {
            return Err(table.fault("an earlier override names the same part; join the two"));
        }
        if let Some(label) = table.get::<&str>("label")? {
            self.labels.insert(address, label.into());
        }
        Ok(())
    }

    /// Those of some objects that one mesh or one material of a model stands for.
    pub fn objects_at(&self, address: Address, among: Range<usize>) -> Vec<usize> {
        let Some(family) = self.families.get(&address.owner()) else { return Vec::new() };
        let mut mesh_counts: HashMap<Address, u32> = HashMap::new();
        let mut belongs = |origin: Address| {
            let Address::Part { owner, number: node, copy, .. } = origin else { return false };
            if owner != address.owner() {
                return false;
            }
            let count = mesh_counts.entry(origin).or_default();
            let mesh = std::mem::replace(count, *count + 1);
            match address {
                Address::Material { number, .. } => family.outline.material_of(node, mesh) == Some(number),
                _ => copy.is_none() && address == Address::Mesh { owner, node, number: mesh },
            }
        };
        among.filter(|&id| self.addresses(ItemKind::Object)[id].is_some_and(&mut belongs)).collect()
    }
}
