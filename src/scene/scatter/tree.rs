//! A scene's triangles as a two-level BVH.

use crate::geometry::Triangle;
use crate::scene::{Object, Scene};
use crate::spatial::{BvhOptions, Instance, MeshBvh, TwoLevelBvh};
use rayon::prelude::*;

impl Object {
    /// The object at a moment, unless it is hidden.
    pub(crate) fn instance_at(&self, seconds: f64) -> Option<Instance> {
        (!self.hidden).then(|| Instance::new(self.mesh.0, self.world_from_mesh_at(seconds)))
    }
}

impl Scene {
    /// None for a mesh of lines or points.
    pub(crate) fn triangles_of(&self, mesh: usize) -> Vec<Triangle> {
        (0..self.meshes[mesh].triangle_count()).map(|index| self.meshes[mesh].triangle(index).into()).collect()
    }

    /// The tree over instances of this scene's meshes. A mesh too large to measure in an `f32` is left empty.
    pub(crate) fn surface_tree(&self, instances: Vec<Option<Instance>>, options: BvhOptions) -> TwoLevelBvh {
        let build = |mesh| MeshBvh::build(self.triangles_of(mesh), options).unwrap_or_default();
        let meshes = match options.threads {
            true => (0..self.meshes.len()).into_par_iter().map(build).collect(),
            false => (0..self.meshes.len()).map(build).collect(),
        };
        TwoLevelBvh::build(meshes, instances, options).unwrap_or_default()
    }
}
