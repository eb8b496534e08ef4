//! Which objects a light's view has to show, and which of their sides.
//!
//! An opaque surface blocks light from either side. The exceptions are all for the back faces of one-sided objects,
//! which nobody can see: bulbs, sky domes and the like. [`blocking_of`] has them.

use crate::geometry::{Aabb, View};
use crate::spatial::SpatialIndex;
use crate::visibility::live::LiveScene;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Up to this many moving objects are tested one by one, which is quicker than a query that finds the still ones too.
const MAX_OBJECTS_TO_SCAN: usize = 256;
/// Back faces this near to a lamp are its bulb. A lamp with a short range has a smaller one.
pub const BULB_MILLIMETRES: u32 = 500;
pub const BULB_RADII_PER_RANGE: u32 = 8;
/// A closed mesh that faces inward is a sky dome if it is this wide, and about as high as a hemisphere or higher.
/// Otherwise it is a room.
const MIN_DOME_METRES: f32 = 50.0;
const MIN_DOME_HEIGHT_PER_WIDTH: f32 = 0.45;

/// Which of an object's faces block a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    BothSides,
    FrontFaces,
    /// Both sides, but for the back faces within the lamp's bulb.
    OutsideBulb,
}

impl Blocking {
    pub const ALL: [Self; 3] = [Self::BothSides, Self::FrontFaces, Self::OutsideBulb];
}

/// Whether an object can darken anything in a light's view.
pub fn casts_in(live: &LiveScene, view: &View, object: u32) -> bool {
    let bounds = live.object_bounds(object);
    let to_nearest = view.eye.clamp(bounds.min, bounds.max) - view.eye;
    let is_in_range = view.orthographic || to_nearest.length() <= view.far;
    is_in_range && casts_shadow(live, object)
}

pub fn casts_shadow(live: &LiveScene, object: u32) -> bool {
    let placed = &live.scene().objects[object as usize];
    let has_triangles = live.scene().meshes()[placed.mesh.index()].triangle_count() > 0;
    placed.shadow && has_triangles && !live.is_see_through(object)
}

/// `view` is the light's, and `rooms_entered` is from [`add_rooms_around`] the camera.
pub fn blocking_of(live: &LiveScene, view: &View, rooms_entered: &[u32], object: u32) -> Blocking {
    let bulb_metres = (BULB_MILLIMETRES as f32 / 1000.0).min(view.far / BULB_RADII_PER_RANGE as f32);
    let is_near = live.object_bounds(object).distance_squared(&Aabb::at(view.eye)) < bulb_metres * bulb_metres;
    match blocking_near_lamp(live, rooms_entered, object) {
        Blocking::OutsideBulb if view.orthographic || !is_near => Blocking::BothSides,
        blocking => blocking,
    }
}

/// As [`blocking_of`], for a lamp that is near enough for the object to be its bulb.
pub fn blocking_near_lamp(live: &LiveScene, rooms_entered: &[u32], object: u32) -> Blocking {
    let scene = live.scene();
    let placed = &scene.objects[object as usize];
    let material = &scene.materials()[placed.material.index()];
    if material.double_sided {
        return Blocking::BothSides;
    }
    // From outside, the camera looks through the near side of a closed mesh that faces inward, and so the light may too.
    let is_inside_out = scene.meshes()[placed.mesh.index()].is_inside_out && !rooms_entered.contains(&object);
    if material.glows() || is_inside_out {
        return Blocking::FrontFaces;
    }
    // A level's walls are solid, so there is no bulb among them.
    if scene.is_level_object(object) { Blocking::BothSides } else { Blocking::OutsideBulb }
}

/// The closed objects that face inward and whose boxes hold the camera, in rising order. A sky dome is no room.
pub fn add_rooms_around(live: &LiveScene, camera: &View, rooms: &mut Vec<u32>) {
    let scene = live.scene();
    let eye = Aabb::at(camera.eye);
    live.culler().index().overlapping(&eye, (), |object| {
        let mesh = &scene.meshes()[scene.objects[object as usize].mesh.index()];
        let bounds = live.object_bounds(object);
        let size = bounds.size();
        let is_dome = size.x.min(size.z) >= MIN_DOME_METRES && size.y >= MIN_DOME_HEIGHT_PER_WIDTH * size.x.max(size.z);
        if mesh.is_inside_out && bounds.contains(&eye) && !is_dome {
            rooms.push(object);
        }
    });
    rooms.sort_unstable();
}

/// A number that changes whenever a caster in the view moves, enters or leaves.
pub fn moving_casters_digest(live: &LiveScene, view: &View) -> u64 {
    let frustum = view.frustum();
    let mut digest = 0u64;
    let mut add = |object: u32| {
        let bounds = live.object_bounds(object);
        if live.is_moving(object) && bounds.is_valid() && frustum.overlaps(&bounds) && casts_in(live, view, object) {
            let mut hasher = DefaultHasher::new();
            object.hash(&mut hasher);
            bounds.min.to_array().map(f32::to_bits).hash(&mut hasher);
            // A clip can turn or bend an object within the same box.
            live.revisions().pose.hash(&mut hasher);
            // A sum, because the order in which objects are found varies.
            digest = digest.wrapping_add(hasher.finish());
        }
    };
    if live.moving_objects().len() <= MAX_OBJECTS_TO_SCAN {
        for &object in live.moving_objects() {
            add(object);
        }
    } else if live.moving_objects().iter().any(|&object| live.scene().objects[object as usize].shadow) {
        // Traffic that casts no shadow, however much of it there is, costs no query.
        live.culler().query_frustum(&frustum, add);
    }
    digest
}
