use super::mesh::{Placement, keep_closer};
use super::{Bvh, BvhOptions, MeshBvh, SurfaceHit};
use crate::geometry::{Aabb, Containment, Ray, Triangle};
use crate::spatial::any::REBUILD_ABOVE_DEGRADATION;
use crate::spatial::observer::{Shared, WithoutHits};
use crate::spatial::{Observer, Region, SpatialError, SpatialIndex, TriangleRegion, bytes_of, checked};
use glam::{Affine3A, Vec3};
use std::cell::RefCell;

/// A mesh in a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The position of its mesh in the tree's list.
    pub mesh: u32,
    /// May scale unevenly, mirror, or flatten.
    pub world_from_mesh: Affine3A,
}

impl Instance {
    /// Both of its fields.
    pub fn new(mesh: u32, world_from_mesh: Affine3A) -> Self {
        Self { mesh, world_from_mesh }
    }

    /// The inverse of its transform, unless that flattens the mesh.
    pub fn mesh_from_world(&self) -> Option<Affine3A> {
        let axes = self.world_from_mesh.matrix3;
        let squareness = axes.determinant() / (axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length());
        (squareness.abs() > 1e-4).then(|| self.world_from_mesh.inverse()).filter(Affine3A::is_finite)
    }
}

impl Placement for Instance {
    fn bounds(&self, bounds: &Aabb) -> Aabb {
        // The rounding follows the terms of each sum, which can be far larger than the sum.
        let (Affine3A { matrix3, translation }, farthest) =
            (self.world_from_mesh, bounds.min.abs().max(bounds.max.abs()));
        let terms = matrix3.abs() * farthest + Vec3::from(translation.abs());
        bounds.transformed(&self.world_from_mesh).grown(8.0 * f32::EPSILON * terms.max_element())
    }

    fn triangle(&self, triangle: &Triangle) -> Triangle {
        triangle.transformed(&self.world_from_mesh)
    }
}

/// A shape in the world, for searching a mesh's own tree.
struct SeenFrom<'a, R>(&'a Instance, &'a R);

impl<R: Region> Region for SeenFrom<'_, R> {
    fn classify(&self, bounds: &Aabb) -> Containment {
        self.1.classify(&self.0.bounds(bounds))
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
        tree.rebuild().map(|()| tree)
    }

    /// Moves, adds or removes instances, by refitting where that will do. An error leaves the later ones unchanged.
    pub fn update(&mut self, changes: impl IntoIterator<Item = (u32, Option<Instance>)>) -> Result<(), SpatialError> {
        let mut is_current = true;
        let outcome = changes.into_iter().try_for_each(|(number, instance)| {
            let bounds = self.bounds_of(number, instance)?;
            *self.instances.get_mut(number as usize).ok_or(SpatialError::UnknownItem(number))? = instance;
            match bounds.is_valid() {
                true => is_current &= self.top.set(number, bounds).is_ok(),
                // It fails only for an instance that was out already.
                false => _ = self.top.remove(number),
            }
            Ok(())
        });
        if !is_current || self.top.degradation() > REBUILD_ABOVE_DEGRADATION {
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
        let users =
            (0..).zip(self.instances.iter().copied()).filter(|(_, one)| one.is_some_and(|one| one.mesh == mesh));
        self.update(users.collect::<Vec<_>>())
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

    /// A triangle of an instance, in the world. Its front stays its front in a mirror.
    pub fn triangle(&self, instance: u32, triangle: u32) -> Option<Triangle> {
        let (instance, mesh) = self.placed(instance)?;
        let [a, b, c] = instance.triangle(mesh.triangles().get(triangle as usize)?).corners;
        Some(if instance.world_from_mesh.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }.into())
    }

    /// Calls `found` with the instance and the number of each triangle that a shape touches.
    pub fn overlapping(&self, region: &impl TriangleRegion, observer: impl Observer, mut found: impl FnMut(u32, u32)) {
        let observer = Shared(&RefCell::new(observer));
        let candidates = self.top.touching(region, WithoutHits(observer));
        for (number, (instance, mesh)) in candidates.filter_map(|one| Some((one, self.placed(one)?))) {
            for triangle in mesh.tree().touching(&SeenFrom(instance, region), WithoutHits(observer)) {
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
        let (mut best, mut limit) = (None, f32::INFINITY);
        self.top.around_point(point, WithoutHits(observer), |number, _| {
            let hit =
                self.placed(number).and_then(|(one, mesh)| mesh.closest_point_placed(point, limit, one, observer));
            limit = keep_closer::<true>(&mut best, hit.map(|hit| SurfaceHit { instance: number, ..hit }));
            limit
        });
        best.map(|hit| SurfaceHit { distance: hit.distance.sqrt(), ..hit })
    }

    fn cast<const IS_CLOSEST: bool>(&self, ray: &Ray, observer: impl Observer) -> Option<SurfaceHit> {
        let observer = Shared(&RefCell::new(observer));
        let (mut best, mut limit) = (None, ray.reach());
        self.top.along_ray(ray, WithoutHits(observer), |number, _| {
            let hit = self.placed(number).and_then(|(instance, mesh)| match instance.mesh_from_world() {
                // The direction is not made a unit again, so distances stay as they are.
                Some(back) => {
                    let local = Ray::new(back.transform_point3(ray.origin()), back.transform_vector3(ray.direction()));
                    mesh.cast::<IS_CLOSEST>(&local.up_to(limit), observer)
                }
                None => mesh.cast_placed::<IS_CLOSEST>(&ray.up_to(limit), instance, observer),
            });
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

    /// Empty for an instance that is absent or has no triangles.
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
