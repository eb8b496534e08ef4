//! Asks a scene's objects and its terrain the same question, since each has a structure of its own.

use super::Terrain;
use crate::geometry::{Capsule, Ray, Triangle};
use crate::spatial::TwoLevelBvh;
use glam::Vec3;

/// All that can be clicked on, stood on or walked into. Both sides of a triangle count.
#[derive(Clone, Copy)]
pub struct Solids<'a> {
    pub objects: &'a TwoLevelBvh,
    pub terrain: Option<&'a Terrain>,
}

/// Where a ray meets an object, or the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// Its position among the scene's objects, or [`Pick::TERRAIN`].
    pub object: u32,
    /// Its position in the object's mesh. The terrain has two for each cell, row after row.
    pub triangle: u32,
    /// Along the ray.
    pub distance: f32,
    /// The place.
    pub point: Vec3,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: Vec3,
}

impl Pick {
    /// Stands in place of an object's number.
    pub const TERRAIN: u32 = u32::MAX;
}

impl Solids<'_> {
    /// The first surface along a ray.
    pub fn pick(self, ray: &Ray) -> Option<Pick> {
        let on_ground = self.pick_terrain(ray);
        let above_ground = on_ground.map_or(*ray, |ground| ray.up_to(ground.distance));
        let pick = self.pick_object(&above_ground).or(on_ground)?;
        let is_from_behind = pick.normal.dot(ray.direction()) > 0.0;
        Some(if is_from_behind { Pick { normal: -pick.normal, ..pick } } else { pick })
    }

    /// Whether a ray meets anything. That is quicker to tell than what it meets first.
    pub fn blocks(self, ray: &Ray) -> bool {
        self.objects.any_hit(ray, ()).is_some() || self.pick_terrain(ray).is_some()
    }

    /// Calls `found` with each triangle that a capsule touches.
    pub fn overlapping(self, body: &Capsule, mut found: impl FnMut(Triangle)) {
        self.objects.overlapping(body, (), |instance, number| {
            self.objects.triangle(instance, number).into_iter().for_each(&mut found)
        });
        if let Some(terrain) = self.terrain {
            terrain.field().overlapping(body, &mut found);
        }
    }

    fn pick_object(self, ray: &Ray) -> Option<Pick> {
        let hit = self.objects.closest_hit(ray, ())?;
        let normal = self.objects.triangle(hit.instance, hit.triangle)?.normal();
        Some(Pick { object: hit.instance, triangle: hit.triangle, distance: hit.distance, point: hit.point, normal })
    }

    fn pick_terrain(self, ray: &Ray) -> Option<Pick> {
        let hit = self.terrain?.field().closest_hit(ray)?;
        let point = ray.at(hit.distance);
        Some(Pick { object: Pick::TERRAIN, triangle: hit.triangle, distance: hit.distance, point, normal: hit.normal })
    }
}
