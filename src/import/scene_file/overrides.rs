//! `[[override]]` tables: changes to the parts of a model or a built-in scene, which itself is never written.

use super::source::{Address, ItemKind};
use super::table::Table;
use super::{Reader, items};
use crate::import::Fault;
use crate::scene::validate::check_box;
use crate::scene::{Light, Scene};
use glam::Affine3A;

const OWN_KEYS: [&str; 3] = ["name", "copy", "remove"];

/// A model or a base whose items have just been put at the ends of the scene's lists.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placed {
    pub owner: Option<u32>,
    pub world_from_owner: Affine3A,
    /// Clips find their items by position, so then none may be taken out of the lists.
    pub is_animated: bool,
}

fn node_of(scene: &Scene, kind: ItemKind, id: usize) -> Option<&crate::scene::ModelNode> {
    let node = match kind {
        ItemKind::Object => scene.objects[id].model_node,
        ItemKind::Light => scene.lights[id].model_node,
        ItemKind::Decal | ItemKind::Probe => None,
    };
    scene.model_nodes.get(node? as usize)
}

fn copy_to_end<T: Copy>(items: &mut Vec<T>, id: usize) {
    items.push(items[id]);
}

fn keep_where<T, U>(items: &mut Vec<T>, first: usize, origins: &[Option<U>]) {
    let mut is_kept = origins.iter().enumerate().map(|(id, origin)| id < first || origin.is_some());
    items.retain(|_| is_kept.next().unwrap_or(true));
}

impl Reader<'_> {
    /// Gives the new items their addresses, and carries out the overrides.
    pub(super) fn take_parts(&mut self, placed: Placed, tables: Vec<Table>) -> Result<(), Fault> {
        let first = self.origins.addresses.each_ref().map(Vec::len);
        for kind in ItemKind::ALL {
            for id in first[kind as usize]..kind.count_in(&self.loaded.scene) {
                let node = node_of(&self.loaded.scene, kind, id);
                let number = node.map_or((id - first[kind as usize]) as u32, |node| node.number_in_file);
                let address = Address::Part { owner: placed.owner, kind, number, copy: None };
                self.origins.addresses[kind as usize].push(Some(address));
                if let Some(node) = node.filter(|node| !node.name.is_empty()) {
                    self.origins.names.entry(address).or_insert_with(|| node.name.clone());
                }
            }
        }
        // Every copy is made before any change, so that it starts from the part as its owner has it.
        let mut changes = Vec::new();
        for (index, table) in (0..).zip(tables) {
            let Some((address, ids)) = self.part_named_by(table, placed.owner, first)? else { continue };
            let (address, ids) =
                if table.get_or("copy", false)? { self.copy(table, address, index, &ids)? } else { (address, ids) };
            if self.origins.overrides.insert(address, index).is_some() {
                return Err(table.fault("an earlier override names the same part; join the two"));
            }
            changes.push((table, address, ids));
        }
        let mut has_removed = false;
        for (table, address, ids) in changes {
            let (kind, is_removed) = (address.kind(), table.get_or("remove", false)?);
            for id in ids {
                self.change(table, kind, id, placed, is_removed)?;
                self.origins.addresses[kind as usize][id] = Some(address).filter(|_| !is_removed);
            }
            has_removed |= is_removed;
        }
        if has_removed && !placed.is_animated {
            let (scene, [objects, lights, decals, probes]) = (&mut self.loaded.scene, &self.origins.addresses);
            keep_where(&mut scene.objects, first[0], objects);
            keep_where(&mut scene.lights, first[1], lights);
            keep_where(&mut scene.decals, first[2], decals);
            keep_where(&mut scene.probes, first[3], probes);
            for (origins, first) in self.origins.addresses.iter_mut().zip(first) {
                keep_where(origins, first, &origins.clone());
            }
        }
        Ok(())
    }

    /// A name outlives the numbers that a new export changes, so it wins where the two disagree.
    fn part_named_by(
        &mut self,
        table: Table,
        owner: Option<u32>,
        first: [usize; 4],
    ) -> Result<Option<(Address, Vec<usize>)>, Fault> {
        let kind = match ItemKind::ALL.into_iter().filter(|kind| table.has(kind.key())).collect::<Vec<_>>()[..] {
            [kind] => kind,
            _ => {
                return Err(table
                    .fault("an override needs one of `object`, `light`, `decal` and `probe`, with the part's number"));
            }
        };
        table.allow_only(&[&OWN_KEYS[..], &[kind.key()], items::keys_of(kind)].concat())?;
        let (number, name) = (table.require::<u32>(kind.key())?, table.get::<&str>("name")?);
        let parts = &self.origins.addresses[kind as usize][first[kind as usize]..];
        let has_name =
            |address: &Address| name.is_none() || self.origins.names.get(address).map(String::as_str) == name;
        let numbered = Some(Address::Part { owner, kind, number, copy: None }).filter(has_name);
        let is_original = |address: &Address| matches!(address, Address::Part { copy: None, .. });
        let address = numbered.or_else(|| parts.iter().flatten().copied().filter(is_original).find(has_name));
        let ids: Vec<_> =
            (first[kind as usize]..).zip(parts).filter(|(_, part)| **part == address).map(|(id, _)| id).collect();
        if address.is_none() || ids.is_empty() {
            let part = name.map_or(number.to_string(), |name| format!("`{name}`"));
            self.warn(
                table.fault(format!("there is no {} {part} to override; this override does nothing", kind.key())),
            );
            return Ok(None);
        }
        Ok(address.zip(Some(ids)))
    }

    fn copy(
        &mut self,
        table: Table,
        original: Address,
        index: u32,
        ids: &[usize],
    ) -> Result<(Address, Vec<usize>), Fault> {
        let Address::Part { owner, kind, number, .. } = original else { return Ok((original, Vec::new())) };
        self.make_room(table, kind, ids.len())?;
        let (address, scene) = (Address::Part { owner, kind, number, copy: Some(index) }, &mut self.loaded.scene);
        let first = kind.count_in(scene);
        for &id in ids {
            match kind {
                ItemKind::Object => copy_to_end(&mut scene.objects, id),
                ItemKind::Light => copy_to_end(&mut scene.lights, id),
                ItemKind::Decal => copy_to_end(&mut scene.decals, id),
                ItemKind::Probe => copy_to_end(&mut scene.probes, id),
            }
            self.origins.addresses[kind as usize].push(Some(address));
        }
        let name = self.origins.names.get(&original).cloned();
        self.origins.names.extend(name.map(|name| (address, name)));
        Ok((address, (first..first + ids.len()).collect()))
    }

    fn change(
        &mut self,
        table: Table,
        kind: ItemKind,
        id: usize,
        placed: Placed,
        is_removed: bool,
    ) -> Result<(), Fault> {
        match kind {
            ItemKind::Object => self.change_object(table, id, placed.world_from_owner, is_removed),
            ItemKind::Light => {
                let rest = self.loaded.scene.lights[id];
                let mut light = self.light(table, rest, placed.world_from_owner)?;
                if is_removed {
                    light = Light {
                        intensity: 0.0,
                        range: None,
                        shadow: false,
                        is_shadow_stated: true,
                        model_node: None,
                        ..light
                    };
                }
                let scene = &mut self.loaded.scene;
                scene.lights[id] = light;
                if scene.animation.lights.contains(&(id as u32)) {
                    scene.animation.overrides.lights.push((id as u32, [rest, light]));
                }
                Ok(())
            }
            ItemKind::Decal => {
                self.decal(table, self.loaded.scene.decals[id]).map(|decal| self.loaded.scene.decals[id] = decal)
            }
            ItemKind::Probe => {
                let volume = &mut self.loaded.scene.probes[id].volume;
                *volume = items::box_over(table, "size", *volume)?;
                table.check(check_box(volume))
            }
        }
    }

    /// The transform comes on top of the part's own, which may be sheared or animated.
    fn change_object(
        &mut self,
        table: Table,
        id: usize,
        world_from_owner: Affine3A,
        is_removed: bool,
    ) -> Result<(), Fault> {
        let mut object = self.loaded.scene.objects[id];
        let is_moved = ["position", "rotation", "scale"].iter().any(|key| table.has(key));
        let moved_from_world = world_from_owner * items::transform(table)? * world_from_owner.inverse();
        // An owner that is scaled to nothing has no inverse, and shows nothing to move.
        let moved_from_world = Some(moved_from_world).filter(|moved| is_moved && moved.is_finite()).unwrap_or_default();
        object.world_from_mesh = moved_from_world * object.world_from_mesh;
        object.motion = items::orbit_over(table, object.motion)?;
        object.hidden |= is_removed;
        if let Some(changes) = table.table("material")? {
            let material = items::material_over(changes, self.loaded.scene.materials()[object.material.index()])?;
            object.material = self.material(material, Some(object.material));
        }
        let scene = &mut self.loaded.scene;
        scene.objects[id] = object;
        if scene.animation.objects.contains(&(id as u32)) {
            scene.animation.overrides.objects.push((id as u32, Some(moved_from_world).filter(|_| !is_removed)));
        }
        table.check(scene.check_object(&object))
    }
}
