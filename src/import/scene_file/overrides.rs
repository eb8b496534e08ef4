//! `[[override]]` tables: changes to the parts of a model or a built-in scene, which itself is never written.

use super::address::{Address, ItemKind};
use super::assets::Assets;
use super::items;
use super::origins::Origins;
use super::table::Table;
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::scene::{ModelNode, Scene};
use glam::{Affine3A, DAffine3};

/// The keys that every override may have, besides those of its part's kind.
const OWN_KEYS: [&str; 3] = ["name", "copy", "remove"];

/// A placed model or the file's base: what the parts belong to.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    /// The `[[object]]` that places the model. None for the base.
    pub object: Option<u32>,
    pub world_from_owner: DAffine3,
    /// Clips find their items by index, so an animated owner's removed parts are hidden and stay in the lists.
    pub is_animated: bool,
}

/// Gives addresses to the owner's items, which have just been appended to the scene's lists, and applies its overrides.
pub fn apply(
    tables: &[Table],
    owner: Owner,
    origins: &mut Origins,
    assets: &mut Assets,
    loader: &mut Loader,
) -> Result<(), Fault> {
    let first_ids = ItemKind::ALL.map(|kind| origins.addresses(kind).len());
    let mut parts = Parts { owner, first_ids, origins, assets, loader };
    parts.assign_addresses();

    // Every copy is made before any change, so that it starts from the part as its owner has it.
    let mut changes = Vec::new();
    for (index, &table) in (0..).zip(tables) {
        let Some(mut part) = parts.named_by(table)? else { continue };
        if table.get_or("copy", false)? {
            part = parts.copy(table, index, &part)?;
        }
        if parts.origins.overrides.insert(part.address, index).is_some() {
            return Err(table.fault("an earlier override names the same part; join the two"));
        }
        changes.push((table, part));
    }

    let mut has_removed_any = false;
    for (table, part) in changes {
        let is_removed = table.get_or("remove", false)?;
        parts.change(table, &part, is_removed)?;
        has_removed_any |= is_removed;
    }
    if has_removed_any && !owner.is_animated {
        parts.drop_removed();
    }
    Ok(())
}

/// What one override changes.
struct Part {
    address: Address,
    /// Indices into the scene's list of its kind. A node has an object for each primitive and instance.
    ids: Vec<usize>,
}

/// One owner's items, at the ends of the scene's lists.
struct Parts<'a, 'o> {
    owner: Owner,
    /// For each kind, the index of the owner's first item.
    first_ids: [usize; 4],
    origins: &'a mut Origins,
    assets: &'a mut Assets,
    loader: &'a mut Loader<'o>,
}

impl Parts<'_, '_> {
    fn first_id(&self, kind: ItemKind) -> usize {
        self.first_ids[kind as usize]
    }

    /// A model's parts go by their nodes' numbers in its file, and a built-in scene's by their order.
    fn assign_addresses(&mut self) {
        let scene = &self.loader.scene;
        for kind in ItemKind::ALL {
            let first_id = self.first_id(kind);
            for id in first_id..kind.count_in(scene) {
                let node = node_of(scene, kind, id);
                let number = node.map_or((id - first_id) as u32, |node| node.number_in_file);
                let address = Address::Part { owner: self.owner.object, kind, number, copy: None };
                self.origins.addresses_mut(kind).push(Some(address));
                if let Some(node) = node
                    && !node.name.is_empty()
                {
                    self.origins.names.entry(address).or_insert_with(|| node.name.clone());
                }
            }
        }
    }

    /// None, with a warning, if the owner has no such part.
    fn named_by(&mut self, table: Table) -> Result<Option<Part>, Fault> {
        let kinds: Vec<_> = ItemKind::ALL.into_iter().filter(|kind| table.has(kind.key())).collect();
        let [kind] = kinds[..] else {
            let problem = "an override needs one of `object`, `light`, `decal` and `probe`, with the part's number";
            return Err(table.fault(problem));
        };
        table.allow_only(&[&OWN_KEYS[..], &[kind.key()], items::keys_of(kind)].concat())?;
        let number = table.require::<u32>(kind.key())?;
        let name = table.get::<&str>("name")?;

        let part = self.find(kind, number, name);
        if part.is_none() {
            let label = name.map_or(number.to_string(), |name| format!("`{name}`"));
            let problem = format!("there is no {} {label} to override; this override does nothing", kind.key());
            self.loader.warn(self.assets.scene_file(), table.fault(problem));
        }
        Ok(part)
    }

    /// A new export of a model changes its numbers but keeps its names, so the name wins where the two disagree.
    fn find(&self, kind: ItemKind, number: u32, name: Option<&str>) -> Option<Part> {
        let first_id = self.first_id(kind);
        let addresses = &self.origins.addresses(kind)[first_id..];
        let has_name = |address: Address| self.origins.name_of(address) == name;

        let mut address = Address::Part { owner: self.owner.object, kind, number, copy: None };
        if name.is_some() && !has_name(address) {
            let is_original = |other: Address| matches!(other, Address::Part { copy: None, .. });
            address = addresses.iter().flatten().copied().find(|&other| is_original(other) && has_name(other))?;
        }
        let ids: Vec<_> =
            (first_id..).zip(addresses).filter(|&(_, &other)| other == Some(address)).map(|(id, _)| id).collect();
        if ids.is_empty() { None } else { Some(Part { address, ids }) }
    }

    /// Appends a copy of each of the part's items to the scene.
    fn copy(&mut self, table: Table, override_index: u32, original: &Part) -> Result<Part, Fault> {
        let kind = original.address.kind();
        let scene = &mut self.loader.scene;
        kind.check_room(scene, original.ids.len()).map_err(|problem| table.fault(problem))?;

        let mut address = original.address;
        if let Address::Part { copy, .. } = &mut address {
            *copy = Some(override_index);
        }
        let mut ids = Vec::new();
        for &id in &original.ids {
            ids.push(kind.count_in(scene));
            match kind {
                ItemKind::Object => scene.objects.push(scene.objects[id]),
                ItemKind::Light => scene.lights.push(scene.lights[id]),
                ItemKind::Decal => scene.decals.push(scene.decals[id]),
                ItemKind::Probe => scene.probes.push(scene.probes[id]),
            }
            self.origins.addresses_mut(kind).push(Some(address));
        }
        if let Some(name) = self.origins.names.get(&original.address) {
            self.origins.names.insert(address, name.clone());
        }
        Ok(Part { address, ids })
    }

    /// A removed part's items lose their addresses.
    fn change(&mut self, table: Table, part: &Part, is_removed: bool) -> Result<(), Fault> {
        let kind = part.address.kind();
        for &id in &part.ids {
            match kind {
                ItemKind::Object => self.change_object(table, id, is_removed)?,
                ItemKind::Light => self.change_light(table, id, is_removed)?,
                ItemKind::Decal => {
                    let start = self.loader.scene.decals[id];
                    self.loader.scene.decals[id] = items::decal_over(table, start, self.assets, self.loader)?;
                }
                ItemKind::Probe => {
                    let scene = &mut self.loader.scene;
                    scene.probes[id] = items::probe_over(table, scene.probes[id], scene.origin)?;
                }
            }
            if is_removed {
                self.origins.addresses_mut(kind)[id] = None;
            }
        }
        Ok(())
    }

    fn change_object(&mut self, table: Table, id: usize, is_removed: bool) -> Result<(), Fault> {
        let moved_from_world = self.movement(table)?;
        let scene = &mut self.loader.scene;
        let mut object = scene.objects[id];
        object.world_from_mesh = moved_from_world * object.world_from_mesh;
        object.motion = items::orbit_over(table, object.motion)?;
        object.shadow = table.get_or("shadow", object.shadow)?;
        object.hidden |= is_removed;
        if let Some(changes) = table.table("material")? {
            let material = items::material_over(changes, scene.materials()[object.material.index()])?;
            object.material = self.assets.material(material, Some(object.material), scene);
        }
        scene.objects[id] = object;
        // A clip would undo the change with its next pose.
        if scene.animation.objects.contains(&(id as u32)) {
            let movement = if is_removed { None } else { Some(moved_from_world) };
            scene.animation.overrides.objects.push((id as u32, movement));
        }
        table.check(scene.check_object(&object))
    }

    /// The table's transform, in world space. It comes on top of the part's own, which may be sheared or animated.
    fn movement(&self, table: Table) -> Result<Affine3A, Fault> {
        if !["position", "rotation", "scale"].iter().any(|key| table.has(key)) {
            return Ok(Affine3A::IDENTITY);
        }
        let world_from_owner = self.owner.world_from_owner;
        let moved_from_world =
            (world_from_owner * items::precise_transform(table)? * world_from_owner.inverse()).as_affine3a();
        // An owner that is scaled to nothing has no inverse, and shows nothing to move.
        Ok(if moved_from_world.is_finite() { moved_from_world } else { Affine3A::IDENTITY })
    }

    fn change_light(&mut self, table: Table, id: usize, is_removed: bool) -> Result<(), Fault> {
        let original = self.loader.scene.lights[id];
        let mut light = items::light_over(table, original, self.owner.world_from_owner, self.assets, self.loader)?;
        if is_removed {
            // It may have to stay in the list, so it is made to reach nothing and cost nothing.
            light.intensity = 0.0;
            light.range = None;
            light.visible = false;
            light.fixture = None;
            light.shadow = false;
            light.is_shadow_stated = true;
            light.model_node = None;
        }
        let scene = &mut self.loader.scene;
        scene.lights[id] = light;
        // A clip would undo the change with its next pose.
        if scene.animation.lights.contains(&(id as u32)) {
            scene.animation.overrides.lights.push((id as u32, [original, light]));
        }
        Ok(())
    }

    /// Takes the owner's items that have lost their addresses out of the scene.
    fn drop_removed(&mut self) {
        for kind in ItemKind::ALL {
            let first_id = self.first_id(kind);
            let addresses = self.origins.addresses_mut(kind);
            let is_kept: Vec<_> = (0..addresses.len()).map(|id| id < first_id || addresses[id].is_some()).collect();
            let scene = &mut self.loader.scene;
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
