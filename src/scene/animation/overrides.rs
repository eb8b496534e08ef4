//! Applies a scene file's overrides again after every pose.

use super::state::Overrides;
use crate::scene::Scene;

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
            hold(&mut light.up, rest.up, changed.up);
            hold(&mut light.radius, rest.radius, changed.radius);
            hold(&mut light.angle_degrees, rest.angle_degrees, changed.angle_degrees);
            hold(&mut light.profile, rest.profile, changed.profile);
            hold(&mut light.visible, rest.visible, changed.visible);
            light.is_shadow_stated = changed.is_shadow_stated;
        }
        for (id, moved_from_world) in &self.carried_lights {
            if let Some(light) = scene.lights.get_mut(*id as usize) {
                *light = light.carried(moved_from_world);
            }
        }
    }
}
