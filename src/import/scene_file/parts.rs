//! The parts of a placed model or of the base, and how an override's keys name one.

use super::address::{Address, ItemKind};
use super::items;
use super::origins::Origins;
use super::table::Table;
use crate::import::error::Fault;
use crate::scene::{ModelNode, Scene};
use std::collections::HashMap;

/// The keys that every override of an item may have, besides those of its part's kind.
const OWN_KEYS: [&str; 4] = ["name", "label", "copy", "remove"];
const MATERIAL_KEYS: [&str; 4] = ["of_material", "name", "label", "material"];

/// What one override changes.
pub struct Part {
    pub address: Address,
    /// Indices into the scene's list of its kind. A node has an object for each primitive and instance.
    pub ids: Vec<usize>,
}

/// One owner's items, at the ends of the scene's lists.
pub struct Parts {
    /// The `[[object]]` that places the model. None for the base.
    owner: Option<u32>,
    /// For each kind, the index of the owner's first item.
    first_ids: [usize; 4],
    /// The items of each part, so that thousands of overrides do not each search all of them.
    ids: HashMap<Address, Vec<usize>>,
}

impl Parts {
    /// Gives addresses to the items that have none yet. A model's go by their nodes' numbers in its file, and a
    /// built-in scene's by their order.
    pub fn assign_addresses(owner: Option<u32>, scene: &Scene, origins: &mut Origins) -> Self {
        let first_ids = ItemKind::ALL.map(|kind| origins.addresses(kind).len());
        for (kind, first_id) in ItemKind::ALL.into_iter().zip(first_ids) {
            for id in first_id..kind.count_in(scene) {
                let number = node_of(scene, kind, id).map_or((id - first_id) as u32, |node| node.number_in_file);
                origins.addresses_mut(kind).push(Some(Address::Part { owner, kind, number, copy: None }));
            }
        }
        Self { owner, first_ids, ids: HashMap::new() }
    }

    /// Call it before [`Parts::named_by`].
    pub fn make_index(&mut self, origins: &Origins) {
        for kind in ItemKind::ALL {
            for (id, address) in origins.addresses(kind).iter().enumerate().skip(self.first_id(kind)) {
                if let Some(address) = address {
                    self.ids.entry(*address).or_default().push(id);
                }
            }
        }
    }

    pub fn first_id(&self, kind: ItemKind) -> usize {
        self.first_ids[kind as usize]
    }

    /// The inner error says what was not found, which is worth only a warning.
    pub fn named_by(&self, table: Table, origins: &Origins) -> Result<Result<Part, String>, Fault> {
        let name = table.get::<&str>("name")?;
        let missing =
            |noun: &str, number: u32| format!("{noun} {}", name.map_or(number.to_string(), |name| format!("`{name}`")));
        let outline = &origins.families[&self.owner].outline;
        let own_objects = self.first_id(ItemKind::Object)..origins.addresses(ItemKind::Object).len();
        let objects_at = |address| Part { address, ids: origins.objects_at(address, own_objects.clone()) };

        if let Some(number) = table.get("of_material")? {
            table.allow_only(&MATERIAL_KEYS)?;
            let found =
                outline.find_material(number, name).map(|number| Address::Material { owner: self.owner, number });
            return Ok(found.map(objects_at).ok_or_else(|| missing("material", number)));
        }
        let kind = kind_named_by(table)?;
        let number = table.require::<u32>(kind.key())?;
        let node = || outline.find_node(number, name);
        if let Some(mesh) = table.get("mesh")? {
            let found = node().map(|node| objects_at(Address::Mesh { owner: self.owner, node, number: mesh }));
            return Ok(found
                .filter(|part| !part.ids.is_empty())
                .ok_or_else(|| missing(&format!("mesh {mesh} of object"), number)));
        }
        // A node that has nothing but children is a part only for their sake.
        let parent = if table.get_or("children", false)? { node() } else { None };
        let found = match parent {
            Some(node) => Some(self.items_at(Address::of_node(self.owner, node))),
            None => self.find(kind, number, name, origins),
        };
        Ok(found.ok_or_else(|| missing(kind.key(), number)))
    }

    /// A new export of a model changes its numbers but keeps its names, so the name wins where the two disagree.
    fn find(&self, kind: ItemKind, number: u32, name: Option<&str>, origins: &Origins) -> Option<Part> {
        let has_name = |address: Address| origins.name_of(address) == name;
        let mut address = Address::Part { owner: self.owner, kind, number, copy: None };
        if name.is_some() && !has_name(address) {
            let is_original = |other: Address| matches!(other, Address::Part { copy: None, .. });
            let mut own = origins.addresses(kind)[self.first_id(kind)..].iter().flatten().copied();
            address = own.find(|&other| is_original(other) && has_name(other))?;
        }
        Some(self.items_at(address)).filter(|part| !part.ids.is_empty())
    }

    fn items_at(&self, address: Address) -> Part {
        Part { address, ids: self.ids.get(&address).cloned().unwrap_or_default() }
    }

    /// Takes the owner's items that have lost their addresses out of the scene.
    pub fn drop_removed(self, scene: &mut Scene, origins: &mut Origins) {
        for kind in ItemKind::ALL {
            let first_id = self.first_id(kind);
            let addresses = origins.addresses_mut(kind);
            let is_kept: Vec<_> = (0..addresses.len()).map(|id| id < first_id || addresses[id].is_some()).collect();
            match kind {
                ItemKind::Object => retain_marked(&mut scene.objects, &is_kept),
                ItemKind::Light => retain_marked(&mut scene.lights, &is_kept),
                ItemKind::Decal => retain_marked(&mut scene.decals, &is_kept),
                ItemKind::Probe => retain_marked(&mut scene.probes, &is_kept),
            }
            retain_marked(addresses, &is_kept);
        }
    }
}

impl Part {
    /// Appends a copy of each of its items to the scene.
    pub fn copy(
        &self,
        table: Table,
        override_index: u32,
        scene: &mut Scene,
        origins: &mut Origins,
    ) -> Result<Self, Fault> {
        let Address::Part { owner, kind, number, .. } = self.address else {
            return Err(
                table.fault_at("copy", "one mesh cannot be copied by itself; leave `mesh` out to copy its node")
            );
        };
        if table.get_or("children", false)? {
            return Err(table.fault_at("children", "a copy has no children; copy each of them too"));
        }
        kind.check_room(scene, self.ids.len()).map_err(|problem| table.fault(problem))?;

        let address = Address::Part { owner, kind, number, copy: Some(override_index) };
        let mut ids = Vec::new();
        for &id in &self.ids {
            ids.push(kind.count_in(scene));
            match kind {
                ItemKind::Object => scene.objects.push(scene.objects[id]),
                ItemKind::Light => scene.lights.push(scene.lights[id]),
                ItemKind::Decal => scene.decals.push(scene.decals[id]),
                ItemKind::Probe => scene.probes.push(scene.probes[id]),
            }
            origins.addresses_mut(kind).push(Some(address));
        }
        Ok(Self { address, ids })
    }
}

/// It also refuses keys that an override of that kind cannot have.
fn kind_named_by(table: Table) -> Result<ItemKind, Fault> {
    let kinds: Vec<_> = ItemKind::ALL.into_iter().filter(|kind| table.has(kind.key())).collect();
    let [kind] = kinds[..] else {
        let problem = "an override needs one of `object`, `light`, `decal` and `probe`, with the part's number, \
                       or `of_material` or `brush`";
        return Err(table.fault(problem));
    };
    let node_keys: &[&str] = if kind == ItemKind::Object { &["mesh", "children"] } else { &[] };
    table.allow_only(&[&OWN_KEYS[..], &[kind.key()], node_keys, items::keys_of(kind)].concat())?;
    Ok(kind)
}

/// The node of a model that an item came from, if any.
fn node_of(scene: &Scene, kind: ItemKind, id: usize) -> Option<&ModelNode> {
    let node = match kind {
        ItemKind::Object => scene.objects[id].model_node,
        ItemKind::Light => scene.lights[id].model_node,
        ItemKind::Decal | ItemKind::Probe => None,
    };
    scene.model_nodes.get(node? as usize)
}

/// `is_kept` has a mark for each item.
fn retain_marked<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut marks = is_kept.iter();
    items.retain(|_| marks.next() != Some(&false));
}
