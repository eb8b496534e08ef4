//! What a scene file changes in the parts of a model that clips also change. It is applied after every pose.

use crate::scene::{Light, Scene};
use glam::Affine3A;

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Each object, and the transform of the world that it gets on top. None hides it.
    pub objects: Vec<(u32, Option<Affine3A>)>,
    /// Each light, as it is at rest and as it was changed. What differs between the two no longer follows the clip.
    pub lights: Vec<(u32, [Light; 2])>,
}

fn hold<T: PartialEq>(posed: &mut T, rest: T, changed: T) {
    if rest != changed {
        *posed = changed;
    }
}

impl Overrides {
    pub(super) fn apply(&self, scene: &mut Scene) {
        for &(id, moved_from_world) in &self.objects {
            let Some(object) = scene.objects.get_mut(id as usize) else { continue };
            object.world_from_mesh = moved_from_world.unwrap_or_default() * object.world_from_mesh;
            object.hidden |= moved_from_world.is_none();
            let moved = *object;
            scene.objects[id as usize].hidden |= scene.check_object(&moved).is_err();
        }
        for &(id, [rest, changed]) in &self.lights {
            let Some(light) = scene.lights.get_mut(id as usize) else { continue };
            hold(&mut light.kind, rest.kind, changed.kind);
            hold(&mut light.position, rest.position, changed.position);
            hold(&mut light.direction, rest.direction, changed.direction);
            hold(&mut light.color, rest.color, changed.color);
            hold(&mut light.intensity, rest.intensity, changed.intensity);
            hold(&mut light.range, rest.range, changed.range);
            light.is_shadow_stated = changed.is_shadow_stated;
        }
    }
}
