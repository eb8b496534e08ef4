//! Where a live scene's objects are, which of them move, and the structures over them.

use crate::geometry::Aabb;
use crate::scene::{AlphaMode, Object, Scene};
use crate::visibility::batch_keys::material_keys;
use crate::visibility::rooms::Glass;
use crate::visibility::structure::Structure;

#[derive(Clone, Debug)]
pub struct LiveObjects {
    /// Each object's box now, in the structure that the `culling` setting names.
    culler: Structure,
    /// The objects whose place, shape or material changes with time, in rising order.
    moving: Vec<u32>,
    /// Around every object wherever its motion takes it, and around the space that clips were foreseen to sweep.
    foreseen_bounds: Aabb,
    /// That, and wherever a clip has really taken its objects.
    bounds: Aabb,
    material_keys: Vec<u32>,
    glass: Glass,
    /// Blended objects that a program has moved. They are sorted as wholes from then on, as moving ones are.
    moved_glass: Vec<u32>,
    /// None while no changed object waits for a commit.
    outdated: Option<Outdated>,
}

/// What changed objects have left to be done, besides updating the culling structure.
#[derive(Clone, Copy, Debug, Default)]
struct Outdated {
    bounds_may_shrink: bool,
    glass: bool,
}

impl LiveObjects {
    /// It poses the scene for the moment, and adds the meshes of its glass to it.
    pub fn new(scene: &mut Scene, seconds: f64) -> Self {
        let foreseen_bounds = foreseen_bounds(scene, seconds);
        let mut moving: Vec<u32> = (0..scene.objects.len() as u32).collect();
        let is_moving = MotionTest::new(scene);
        moving.retain(|&id| is_moving.holds_for(id));
        let boxes = scene.objects.iter().map(|object| bounds_at(scene, object, seconds)).collect();
        let mut objects = Self {
            culler: Structure::new(scene.settings.culling, &scene.settings, boxes),
            foreseen_bounds,
            bounds: foreseen_bounds,
            material_keys: material_keys(scene.materials()),
            glass: Glass::new(scene, &moving),
            moved_glass: Vec::new(),
            outdated: None,
            moving,
        };
        objects.fit_bounds(scene);
        objects
    }

    pub fn culler(&self) -> &Structure {
        &self.culler
    }

    pub fn moving(&self) -> &[u32] {
        &self.moving
    }

    pub fn foreseen_bounds(&self) -> Aabb {
        self.foreseen_bounds
    }

    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    pub fn material_keys(&self) -> &[u32] {
        &self.material_keys
    }

    pub fn glass(&self) -> &Glass {
        &self.glass
    }

    /// Rebuilds the culling structure if the settings that shape it have changed.
    pub fn sync_structure(&mut self, scene: &Scene) {
        self.culler.reshape(scene.settings.culling, &scene.settings);
    }

    pub fn sync_materials(&mut self, scene: &Scene) {
        self.material_keys = material_keys(scene.materials());
    }

    /// The scene must have been posed for the moment.
    pub fn set_time(&mut self, scene: &Scene, seconds: f64) {
        for &id in &self.moving {
            self.culler.set(id, bounds_at(scene, &scene.objects[id as usize], seconds));
        }
        self.culler.commit();
        self.fit_bounds(scene);
    }

    /// Takes up one object that was `old` until now. [`LiveObjects::commit`] must follow.
    pub fn stage(&mut self, scene: &Scene, id: u32, old: &Object, seconds: f64) {
        let new = scene.objects[id as usize];
        self.culler.set(id, bounds_at(scene, &new, seconds));
        if new.motion.is_some() != old.motion.is_some() || new.material != old.material {
            set_membership(&mut self.moving, id, MotionTest::new(scene).holds_for(id));
        }

        let old_sweep = sweep_of(scene, old);
        let new_sweep = sweep_of(scene, &new);
        let outdated = self.outdated.get_or_insert_default();
        outdated.bounds_may_shrink |= may_shrink(&self.foreseen_bounds, &old_sweep, &new_sweep);
        self.foreseen_bounds = self.foreseen_bounds.union(&new_sweep);
        self.bounds = self.bounds.union(&new_sweep);

        let is_blended = scene.materials()[new.material.index()].alpha_mode == AlphaMode::Blend;
        if is_blended && new.world_from_mesh != old.world_from_mesh {
            set_membership(&mut self.moved_glass, id, true);
        }
        let may_join = is_blended && self.moved_glass.binary_search(&id).is_err();
        outdated.glass |= may_join || self.glass.member_of(id).is_some();
    }

    /// Finishes the staged changes, however many they are. Returns whether the glass has to be rebuilt for them.
    pub fn commit(&mut self, scene: &mut Scene, seconds: f64) -> bool {
        let Some(outdated) = self.outdated.take() else { return false };
        self.culler.commit();
        if outdated.bounds_may_shrink {
            self.foreseen_bounds = foreseen_bounds(scene, seconds);
        }
        self.fit_bounds(scene);
        outdated.glass
    }

    /// Replaces the scene's meshes of glass.
    pub fn rebuild_glass(&mut self, scene: &mut Scene) {
        let mut left_out = [&self.moving[..], &self.moved_glass].concat();
        left_out.sort_unstable();
        self.glass = Glass::new(scene, &left_out);
    }

    fn fit_bounds(&mut self, scene: &Scene) {
        let posed = scene.animation.objects.iter().map(|&id| self.culler.bounds_of(id));
        self.bounds = posed.filter(Aabb::is_valid).chain([self.foreseen_bounds]).collect();
    }
}

/// Tells whether an object's place, shape or material changes with time.
struct MotionTest<'a> {
    scene: &'a Scene,
    plays_clips: bool,
    is_animated_material: Vec<bool>,
}

impl<'a> MotionTest<'a> {
    fn new(scene: &'a Scene) -> Self {
        let mut is_animated_material = vec![false; scene.materials().len()];
        for material in &scene.animation.materials {
            is_animated_material[material.index()] = true;
        }
        Self { scene, plays_clips: scene.plays_clips(), is_animated_material }
    }

    fn holds_for(&self, id: u32) -> bool {
        let object = &self.scene.objects[id as usize];
        let is_animated = || self.is_animated_material[object.material.index()] || self.scene.animation.has_object(id);
        object.motion.is_some() || self.plays_clips && is_animated()
    }
}

/// Adds a number to a rising list, or takes it out.
pub fn set_membership(sorted: &mut Vec<u32>, id: u32, is_member: bool) {
    match sorted.binary_search(&id) {
        Err(position) if is_member => sorted.insert(position, id),
        Ok(position) if !is_member => {
            sorted.remove(position);
        }
        _ => {}
    }
}

/// Measured at one fixed pose, so that it does not depend on the moment. The scene is left posed for `seconds`.
fn foreseen_bounds(scene: &mut Scene, seconds: f64) -> Aabb {
    scene.pose_for_measuring();
    let bounds = scene.bounds();
    scene.pose(seconds);
    bounds
}

fn bounds_at(scene: &Scene, object: &Object, seconds: f64) -> Aabb {
    let bounds = scene.mesh_bounds(object, &object.world_from_mesh_at(seconds));
    bounds.map_or(Aabb::EMPTY, |bounds| bounds.padded_for_rounding())
}

/// The box around an object wherever its motion takes it, as [`Scene::bounds`] counts it.
fn sweep_of(scene: &Scene, object: &Object) -> Aabb {
    let reach = object.motion.map_or(0.0, |motion| motion.reach());
    scene.mesh_bounds(object, &object.world_from_mesh).map_or(Aabb::EMPTY, |bounds| bounds.grown(reach))
}

/// Whether one of the boxes in a union has left a side of it that it touched, and may have been alone in touching.
fn may_shrink(union: &Aabb, old: &Aabb, new: &Aabb) -> bool {
    let leaves_low_side = old.min.cmple(union.min) & new.min.cmpgt(union.min);
    let leaves_high_side = old.max.cmpge(union.max) & new.max.cmplt(union.max);
    (leaves_low_side | leaves_high_side).any()
}
