//! `[[override]]` tables: changes to the parts of a model or a built-in scene, which itself is never written.
//!
//! An object may come under several. It is moved as a mesh, then with its node, and then with the nodes above that. It
//! gets the look of its material, then that of its node, and last its own.

use super::address::{Address, ItemKind};
use super::assets::Assets;
use super::family::{Family, Fate};
use super::items;
use super::origins::Origins;
use super::parts::{Part, Parts};
use super::table::Table;
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::import::outline::Outline;
use crate::scene::{Light, Scene};
use glam::{Affine3A, DAffine3};
use std::sync::Arc;

/// A placed model or the file's base: what the parts belong to.
#[derive(Clone, Debug)]
pub struct Owner {
    /// The `[[object]]` that places the model. None for the base.
    pub object: Option<u32>,
    pub world_from_owner: DAffine3,
    /// Clips find their items by index, so an animated owner's removed parts are hidden and stay in the lists.
    pub is_animated: bool,
    /// Empty for a built-in scene.
    pub outline: Arc<Outline>,
}

impl Owner {
    /// Takes a movement from the owner's space to the world's.
    fn in_world(&self, movement: DAffine3) -> Affine3A {
        let moved_from_world = (self.world_from_owner * movement * self.world_from_owner.inverse()).as_affine3a();
        // An owner that is scaled to nothing has no inverse, and shows nothing to move.
        if moved_from_world.is_finite() { moved_from_world } else { Affine3A::IDENTITY }
    }
}

/// Gives addresses to the owner's items, which have just been appended to the scene's lists, and applies its overrides.
pub fn apply(
    tables: &[Table],
    owner: Owner,
    origins: &mut Origins,
    assets: &mut Assets,
    loader: &mut Loader,
) -> Result<(), Fault> {
    let mut parts = Parts::assign_addresses(owner.object, &loader.scene, origins);
    if !tables.is_empty() {
        parts.make_index(origins);
    }
    let mut family = Family::new(owner.outline.clone());
    origins.families.insert(owner.object, family.clone());
    let mut changer = Changer { owner, parts, origins, assets, loader };
    let mut changes = changer.find_parts(tables)?;

    changes.sort_by_key(|(_, part)| !matches!(part.address, Address::Mesh { .. }));
    for (table, part) in changes.iter().filter(|(_, part)| part.address.kind() == ItemKind::Object) {
        changer.move_objects(*table, part, &mut family)?;
    }
    changes.sort_by_key(|(_, part)| match part.address {
        Address::Material { .. } => 0,
        Address::Mesh { .. } => 2,
        _ => 1,
    });
    for (table, part) in &changes {
        changer.change(*table, part)?;
    }
    if family.pass_down() {
        changer.carry_followers(&family);
    }

    let Changer { owner, parts, origins, loader, .. } = changer;
    if changes.iter().any(|(table, _)| table.has("remove")) && !owner.is_animated {
        parts.drop_removed(&mut loader.scene, origins);
    }
    origins.families.insert(owner.object, family);
    Ok(())
}

struct Changer<'a, 'o> {
    owner: Owner,
    parts: Parts,
    origins: &'a mut Origins,
    assets: &'a mut Assets,
    loader: &'a mut Loader<'o>,
}

impl Changer<'_, '_> {
    /// Every copy is made before any change, so that it starts from the part as its owner has it.
    fn find_parts<'t>(&mut self, tables: &[Table<'t>]) -> Result<Vec<(Table<'t>, Part)>, Fault> {
        // Those of brushes are read with the level. Those of materials come last, since copies have materials too.
        let is_of_brush = |table: &Table| table.has("brush") && self.owner.object.is_none();
        let mut numbered: Vec<(u32, Table)> =
            (0..).zip(tables.iter().copied()).filter(|(_, table)| !is_of_brush(table)).collect();
        numbered.sort_by_key(|(_, table)| table.has("of_material"));

        let mut changes = Vec::new();
        for (index, table) in numbered {
            let mut part = match self.parts.named_by(table, self.origins)? {
                Ok(part) => part,
                Err(missing) => {
                    let problem = format!("there is no {missing} to override; this override does nothing");
                    self.assets.warn(table.fault(problem), self.loader);
                    continue;
                }
            };
            if table.get_or("copy", false)? {
                part = part.copy(table, index, &mut self.loader.scene, self.origins)?;
            }
            self.origins.note_override(part.address, table, index)?;
            changes.push((table, part));
        }
        Ok(changes)
    }

    /// The table's transform comes on top of the part's own, which may be sheared or animated.
    fn move_objects(&mut self, table: Table, part: &Part, family: &mut Family) -> Result<(), Fault> {
        let movement = items::precise_transform(table)?;
        if let Address::Part { number, copy: None, .. } = part.address {
            let fate = Fate { movement, is_removed: table.get_or("remove", false)? };
            family.note_override(number, fate, table.get_or("children", false)?);
        }
        if ["position", "rotation", "scale"].iter().any(|key| table.has(key)) {
            let moved_from_world = self.owner.in_world(movement);
            for &id in &part.ids {
                move_object(&mut self.loader.scene, id, Some(moved_from_world));
            }
        }
        Ok(())
    }

    /// Applies all but an object's movement.
    fn change(&mut self, table: Table, part: &Part) -> Result<(), Fault> {
        let kind = part.address.kind();
        for &id in &part.ids {
            match kind {
                ItemKind::Object => self.restyle_object(table, id)?,
                ItemKind::Light => {
                    let start = self.loader.scene.lights[id];
                    let light = items::light_over(table, start, self.owner.world_from_owner, self.assets, self.loader)?;
                    replace_light(&mut self.loader.scene, id, light);
                }
                ItemKind::Decal => {
                    let start = self.loader.scene.decals[id];
                    self.loader.scene.decals[id] = items::decal_over(table, start, self.assets, self.loader)?;
                }
                ItemKind::Probe => {
                    let scene = &mut self.loader.scene;
                    scene.probes[id] = items::probe_over(table, scene.probes[id], scene.origin)?;
                }
            }
            match (table.get_or("remove", false)?, part.address) {
                (false, _) => {}
                // A mesh keeps its place, so that the later ones of its node keep their numbers.
                (true, Address::Mesh { .. }) => move_object(&mut self.loader.scene, id, None),
                (true, _) => self.remove(kind, id),
            }
        }
        Ok(())
    }

    fn restyle_object(&mut self, table: Table, id: usize) -> Result<(), Fault> {
        let scene = &mut self.loader.scene;
        let mut object = scene.objects[id];
        object.motion = items::orbit_over(table, object.motion)?;
        object.shadow = table.get_or("shadow", object.shadow)?;
        if let Some(changes) = table.table("material")? {
            let material = items::material_over(changes, scene.materials()[object.material.index()])?;
            object.material = self.assets.material(material, Some(object.material), scene);
        }
        scene.objects[id] = object;
        table.check(scene.check_object(&object))
    }

    /// Does to each object and light what the nodes above it pass down.
    fn carry_followers(&mut self, family: &Family) {
        for kind in [ItemKind::Object, ItemKind::Light] {
            for id in self.parts.first_id(kind)..self.origins.addresses(kind).len() {
                let Some(fate) = self.origins.addresses(kind)[id].and_then(|address| family.fate_of(address)) else {
                    continue;
                };
                let scene = &mut self.loader.scene;
                if fate.is_removed {
                    self.remove(kind, id);
                } else if kind == ItemKind::Object {
                    move_object(scene, id, Some(self.owner.in_world(fate.movement)));
                } else if fate.movement != DAffine3::IDENTITY {
                    carry_light(scene, id, self.owner.in_world(fate.movement));
                }
            }
        }
    }

    /// The item loses its address. It may have to stay in its list, so it is made to show nothing and cost nothing.
    fn remove(&mut self, kind: ItemKind, id: usize) {
        let scene = &mut self.loader.scene;
        if kind == ItemKind::Object {
            move_object(scene, id, None);
        } else if kind == ItemKind::Light {
            let dark = Light { intensity: 0.0, range: None, visible: false, fixture: None, ..scene.lights[id] };
            replace_light(scene, id, Light { shadow: false, is_shadow_stated: true, model_node: None, ..dark });
        }
        self.origins.addresses_mut(kind)[id] = None;
    }
}

/// None hides it. A clip would undo either with its next pose, so the clips are told.
fn move_object(scene: &mut Scene, id: usize, moved_from_world: Option<Affine3A>) {
    let object = &mut scene.objects[id];
    match moved_from_world {
        Some(moved_from_world) => object.world_from_mesh = moved_from_world * object.world_from_mesh,
        None => object.hidden = true,
    }
    if scene.animation.has_object(id as u32) {
        scene.animation.overrides.objects.push((id as u32, moved_from_world));
    }
}

/// The light goes on following its clip, in its new place.
fn carry_light(scene: &mut Scene, id: usize, moved_from_world: Affine3A) {
    scene.lights[id] = scene.lights[id].carried(&moved_from_world);
    if scene.animation.has_light(id as u32) {
        scene.animation.overrides.carried_lights.push((id as u32, moved_from_world));
    }
}

/// A clip would undo the change with its next pose, so the clips are told.
fn replace_light(scene: &mut Scene, id: usize, light: Light) {
    let before = std::mem::replace(&mut scene.lights[id], light);
    if scene.animation.has_light(id as u32) {
        scene.animation.overrides.lights.push((id as u32, [before, light]));
    }
}
