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

    /// The tree over instances of this scene's meshes. See [`Scene::mesh_trees`] for `earlier`.
    pub(crate) fn surface_tree(
        &self,
        instances: Vec<Option<Instance>>,
        options: BvhOptions,
        earlier: Vec<MeshBvh>,
    ) -> TwoLevelBvh {
        TwoLevelBvh::build(self.mesh_trees(options, earlier), instances, options).unwrap_or_default()
    }

    /// A tree for each mesh. One too large to measure in an `f32` is left empty. Each of the `earlier` trees is kept if
    /// it still has that mesh's triangles.
    pub(crate) fn mesh_trees(&self, options: BvhOptions, earlier: Vec<MeshBvh>) -> Vec<MeshBvh> {
        let mut meshes = earlier;
        meshes.resize_with(self.meshes.len(), MeshBvh::default);
        let follow = |(mesh, tree): (usize, &mut MeshBvh)| {
            let triangles = self.triangles_of(mesh);
            if tree.triangles() != triangles {
                *tree = MeshBvh::build(triangles, options).unwrap_or_default();
            }
        };
        match options.threads {
            true => meshes.par_iter_mut().enumerate().for_each(follow),
            false => meshes.iter_mut().enumerate().for_each(follow),
        }
        meshes
    }
}
