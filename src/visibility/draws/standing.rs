//! Tells whether a list of every object in a scene would still be sorted and joined into draws as it was.

use crate::visibility::batch_keys::BatchKey;
use crate::visibility::live::{LiveScene, Revisions};

#[derive(Clone, Debug)]
pub struct StandingKeys {
    /// One for each object.
    keys: Vec<BatchKey>,
    see_through: Vec<u32>,
    material_keys: Vec<u32>,
    instancing: bool,
    revisions: Revisions,
}

pub fn key_of(live: &LiveScene, object: u32) -> BatchKey {
    BatchKey::of(&live.scene().objects[object as usize], live.material_keys())
}

impl StandingKeys {
    pub fn of(live: &LiveScene) -> Self {
        let keys: Vec<_> = (0..live.scene().objects.len() as u32).map(|object| key_of(live, object)).collect();
        Self {
            see_through: (0..).zip(&keys).filter(|(_, key)| key.is_transparent()).map(|(object, _)| object).collect(),
            keys,
            material_keys: live.material_keys().into(),
            instancing: live.scene().settings.instancing,
            revisions: live.revisions(),
        }
    }

    /// It looks only at the objects that clips animate, unless some object has been edited.
    pub fn still_holds(&mut self, live: &LiveScene) -> bool {
        let old = std::mem::replace(&mut self.revisions, live.revisions());
        let has_same_items = old.objects == self.revisions.objects && old.meshes == self.revisions.meshes;
        if !has_same_items
            || self.instancing != live.scene().settings.instancing
            || self.material_keys != live.material_keys()
        {
            return false;
        }
        let has_same_key = |object: u32| self.keys[object as usize] == key_of(live, object);
        if old.object_edits == self.revisions.object_edits {
            live.scene().animation.objects.iter().copied().all(has_same_key)
        } else {
            (0..self.keys.len() as u32).all(has_same_key)
        }
    }

    pub fn opaque_objects(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.keys).filter(|(_, key)| !key.is_transparent()).map(|(object, _)| object)
    }

    pub fn see_through_objects(&self) -> impl Iterator<Item = u32> {
        self.see_through.iter().copied()
    }
}
