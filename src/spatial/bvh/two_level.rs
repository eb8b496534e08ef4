//! A BVH of instances, each of which places a mesh's own BVH in the world.

use super::mesh::{MeshBvh, Placement, SurfaceHit, keep_closer};
use super::options::BvhOptions;
use super::{Bvh, REBUILD_ABOVE_DEGRADATION};
use crate::geometry::{Aabb, Containment, Ray, Triangle};
use crate::spatial::observer::{Shared, WithoutHits};
use crate::spatial::{Observer, Region, SpatialError, SpatialIndex, TriangleRegion, bytes_of, checked};
use glam::{Affine3A, Vec3};
use std::cell::RefCell;

/// A mesh, placed in the world by a transform.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The position of its mesh in the tree's list.
    pub mesh: u32,
    /// May scale unevenly, mirror, or flatten.
    pub world_from_mesh: Affine3A,
}

impl Instance {
    /// An instance of mesh number `mesh`.
    pub fn new(mesh: u32, world_from_mesh: Affine3A) -> Self {
        Self { mesh, world_from_mesh }
    }

    /// The box in the world around a box of its mesh.
    #[cfg(feature = "render")]
    pub(crate) fn bounds_in_world(&self, mesh_bounds: &Aabb) -> Aabb {
        self.bounds(mesh_bounds)
    }

    /// The inverse of its transform, unless that flattens the mesh.
    pub fn mesh_from_world(&self) -> Option<Affine3A> {
        let axes = self.world_from_mesh.matrix3;
        // 1 or -1 if the axes are at right angles, and 0 if they lie in one plane, whatever their lengths.
        let squareness = axes.determinant() / (axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length());
        if squareness.abs() > 1e-4 { Some(self.world_from_mesh.inverse()).filter(Affine3A::is_finite) } else { None }
    }
}

impl Placement for Instance {
    fn bounds(&self, bounds: &Aabb) -> Aabb {
        // The box is padded for rounding. That error grows with the terms of each sum, even where they cancel.
        let Affine3A { matrix3, translation } = self.world_from_mesh;
        let farthest = bounds.min.abs().max(bounds.max.abs());
        let terms = matrix3.abs() * farthest + Vec3::from(translation.abs());
        bounds.transformed(&self.world_from_mesh).grown(8.0 * f32::EPSILON * terms.max_element())
    }

    fn triangle(&self, triangle: &Triangle) -> Triangle {
        triangle.transformed(&self.world_from_mesh)
    }
}

/// A shape in the world, for searching a mesh's own tree.
struct InstanceRegion<'a, R> {
    instance: &'a Instance,
    world_region: &'a R,
}

impl<R: Region> Region for InstanceRegion<'_, R> {
    fn classify(&self, bounds: &Aabb) -> Containment {
        self.world_region.classify(&self.instance.bounds(bounds))
    }
}

/// One tree for each mesh, under a tree of instances. Moving an instance leaves its mesh's tree alone.
#[derive(Clone, Debug, Default)]
pub struct TwoLevelBvh {
    meshes: Vec<MeshBvh>,
    instances: Vec<Option<Instance>>,
    top: Bvh,
    options: BvhOptions,
}

impl TwoLevelBvh {
    /// Builds the tree of instances with `options`. `None` keeps a number free for an instance that may come later.
    pub fn build(
        meshes: Vec<MeshBvh>,
        instances: Vec<Option<Instance>>,
        options: BvhOptions,
    ) -> Result<Self, SpatialError> {
        let mut tree = Self { meshes, instances, top: Bvh::default(), options };
        tree.rebuild()?;
        Ok(tree)
    }

    /// Moves, adds or removes instances, by refitting where that will do.
    ///
    /// After an error, the changes before the faulty one have been made, and the others have not.
    pub fn update(&mut self, changes: impl IntoIterator<Item = (u32, Option<Instance>)>) -> Result<(), SpatialError> {
        let mut needs_rebuild = false;
        let outcome = changes.into_iter().try_for_each(|(number, instance)| {
            let bounds = self.bounds_of(number, instance)?;
            let stored = self.instances.get_mut(number as usize).ok_or(SpatialError::UnknownItem(number))?;
            *stored = instance;
            match (self.top.slot_of(number).is_ok(), bounds.is_valid()) {
                (true, true) => self.top.set(number, bounds)?,
                (true, false) => self.top.remove(number)?,
                // A refit cannot add an item.
                (false, true) => needs_rebuild = true,
                (false, false) => {}
            }
            Ok(())
        });
        if needs_rebuild || self.top.degradation() > REBUILD_ABOVE_DEGRADATION {
            self.rebuild()?;
        }
        outcome
    }

    pub(crate) fn into_meshes(self) -> Vec<MeshBvh> {
        self.meshes
    }

    /// Moves the triangles of one mesh, and refits its tree and its instances.
    pub fn refit_mesh(&mut self, mesh: u32, triangles: Vec<Triangle>) -> Result<(), SpatialError> {
        self.meshes.get_mut(mesh as usize).ok_or(SpatialError::UnknownMesh(mesh))?.refit(triangles)?;
        let mut changes = Vec::new();
        for (number, &instance) in (0..).zip(&self.instances) {
            if instance.is_some_and(|instance| instance.mesh == mesh) {
                changes.push((number, instance));
            }
        }
        self.update(changes)
    }

    /// The meshes' trees.
    pub fn meshes(&self) -> &[MeshBvh] {
        &self.meshes
    }

    /// The instances, by number.
    pub fn instances(&self) -> &[Option<Instance>] {
        &self.instances
    }

    /// The tree over the instances' boxes.
    pub fn top(&self) -> &Bvh {
        &self.top
    }

    /// The memory that it has allocated, with the meshes.
    pub fn memory_bytes(&self) -> usize {
        let meshes: usize = self.meshes.iter().map(MeshBvh::memory_bytes).sum();
        meshes + bytes_of(&self.instances) + self.top.memory_bytes()
    }

    /// A triangle of an instance, in the world. A mirrored instance has two corners swapped, to keep the winding.
    pub fn triangle(&self, instance: u32, triangle: u32) -> Option<Triangle> {
        let (instance, mesh) = self.placed(instance)?;
        let [a, b, c] = instance.triangle(mesh.triangles().get(triangle as usize)?).corners;
        let is_mirrored = instance.world_from_mesh.matrix3.determinant() < 0.0;
        Some(Triangle::from(if is_mirrored { [a, c, b] } else { [a, b, c] }))
    }

    /// Calls `found` with the instance and the number of each triangle that a shape touches.
    pub fn overlapping(&self, region: &impl TriangleRegion, observer: impl Observer, mut found: impl FnMut(u32, u32)) {
        let observer = Shared(&RefCell::new(observer));
        for number in self.top.touching(region, WithoutHits(observer)) {
            let Some((instance, mesh)) = self.placed(number) else { continue };
            let mesh_region = InstanceRegion { instance, world_region: region };
            for triangle in mesh.tree().touching(&mesh_region, WithoutHits(observer)) {
                if region.touches_triangle(&instance.triangle(&mesh.triangles()[triangle as usize])) {
                    found(number, triangle);
                }
            }
        }
    }

    /// The first triangle that a ray crosses, from either side.
    pub fn closest_hit(&self, ray: &Ray, observer: impl Observer) -> Option<SurfaceHit> {
        self.cast::<true>(ray, observer)
    }

    /// Some triangle that a ray crosses. The search stops as soon as it has one.
    pub fn any_hit(&self, ray: &Ray, observer: impl Observer) -> Option<SurfaceHit> {
        self.cast::<false>(ray, observer)
    }

    /// The point of any instance that is closest to `point`.
    pub fn closest_point(&self, point: Vec3, observer: impl Observer) -> Option<SurfaceHit> {
        let observer = Shared(&RefCell::new(observer));
        let mut best = None;
        let mut limit = f32::INFINITY;
        self.top.around_point(point, WithoutHits(observer), |number, _| {
            let Some((instance, mesh)) = self.placed(number) else { return limit };
            let hit = mesh.closest_point_placed(point, limit, instance, observer);
            limit = keep_closer::<true>(&mut best, hit.map(|hit| SurfaceHit { instance: number, ..hit }));
            limit
        });
        best.map(|hit| SurfaceHit { distance: hit.distance.sqrt(), ..hit })
    }

    fn cast<const IS_CLOSEST: bool>(&self, ray: &Ray, observer: impl Observer) -> Option<SurfaceHit> {
        let observer = Shared(&RefCell::new(observer));
        let mut best = None;
        let mut limit = ray.reach();
        self.top.along_ray(ray, WithoutHits(observer), |number, _| {
            let Some((instance, mesh)) = self.placed(number) else { return limit };
            let hit = match instance.mesh_from_world() {
                Some(mesh_from_world) => {
                    let origin = mesh_from_world.transform_point3(ray.origin());
                    // The direction is not normalised, so distances are the same in both spaces.
                    let direction = mesh_from_world.transform_vector3(ray.direction());
                    mesh.cast::<IS_CLOSEST>(&Ray::new(origin, direction).up_to(limit), observer)
                }
                // A flattening transform has no inverse, so the mesh is taken to the ray instead.
                None => mesh.cast_placed::<IS_CLOSEST>(&ray.up_to(limit), instance, observer),
            };
            let hit = hit.map(|hit| SurfaceHit { instance: number, point: ray.at(hit.distance), ..hit });
            limit = limit.min(keep_closer::<IS_CLOSEST>(&mut best, hit));
            limit
        });
        best
    }

    fn placed(&self, number: u32) -> Option<(&Instance, &MeshBvh)> {
        let instance = self.instances.get(number as usize)?.as_ref()?;
        Some((instance, &self.meshes[instance.mesh as usize]))
    }

    /// The box around an instance in the world. Empty for one that is absent or has no triangles.
    fn bounds_of(&self, number: u32, instance: Option<Instance>) -> Result<Aabb, SpatialError> {
        let Some(instance) = instance else { return Ok(Aabb::EMPTY) };
        let mesh = self.meshes.get(instance.mesh as usize).ok_or(SpatialError::UnknownMesh(instance.mesh))?;
        if mesh.triangles().is_empty() { Ok(Aabb::EMPTY) } else { checked(number, instance.bounds(&mesh.bounds())) }
    }

    fn rebuild(&mut self) -> Result<(), SpatialError> {
        let bounds = (0..).zip(&self.instances).map(|(number, &instance)| self.bounds_of(number, instance));
        self.top = Bvh::of_present(&bounds.collect::<Result<Vec<_>, _>>()?, self.options)?;
        Ok(())
    }
}
