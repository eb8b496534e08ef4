//! The bottom level: a tree for each mesh, with its triangles in the order of the leaves.

use super::rows::{FlatTree, Row, row_of, row_of_floats};
use crate::geometry::{Aabb, Triangle};
use crate::render::interface::constants::RAY_TRIANGLE_ROWS;
use crate::scene::{Material, Mesh, MeshId, Scene, Vertex};
use crate::spatial::{Bvh, BvhOptions, MeshBvh};
use glam::Vec4;
use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct MeshTrees {
    trees: Vec<MeshBvh>,
    /// What `trees` were built with.
    options: BvhOptions,
    /// Copies of the trees of the meshes that skins and morph targets move, fitted to the present pose.
    posed: HashMap<MeshId, Bvh>,
    places: Vec<MeshPlace>,
    digests: Vec<u64>,
    /// Zero until they have been laid out.
    end_row: u64,
}

/// Where a mesh lies in the buffer.
#[derive(Clone, Copy, Debug)]
pub struct MeshPlace {
    pub bounds: Aabb,
    pub root_row: u32,
    pub first_triangle_row: u32,
    /// With any that a spatial split has repeated.
    pub triangle_count: u32,
    /// Whether as many rows of texture coordinates follow the triangles. Only alpha masks need those.
    has_coordinates: bool,
}

impl MeshPlace {
    /// From a triangle's first row to the first row of its coordinates.
    pub fn rows_to_coordinates(&self) -> u32 {
        self.triangle_count * RAY_TRIANGLE_ROWS
    }
}

impl MeshTrees {
    /// Builds the trees of the meshes that have changed, and lays all out from `first_row`. Returns false if they lie just as
    /// they did, as after an edit to an object. `digests` tell the meshes apart.
    pub fn lay_out(
        &mut self,
        scene: &Scene,
        digests: &[u64],
        options: BvhOptions,
        has_mask: impl Fn(&Material) -> bool,
        first_row: u64,
    ) -> bool {
        let mut is_masked = vec![false; scene.meshes().len()];
        for object in &scene.objects {
            is_masked[object.mesh.index()] |= has_mask(&scene.materials()[object.material.index()]);
        }
        let has_same_masks = self.places.iter().map(|place| &place.has_coordinates).eq(&is_masked);
        let has_same_poses = self.posed.len() == scene.animation.meshes.len();
        if self.end_row > 0 && self.digests == digests && self.options == options && has_same_masks && has_same_poses {
            return false;
        }

        let mut earlier = std::mem::take(&mut self.trees);
        if self.options != options {
            earlier.clear();
        }
        self.options = options;
        self.digests = digests.to_vec();
        self.trees = scene.mesh_trees(options, earlier);
        self.posed = scene.animation.meshes.iter().map(|&id| (id, self.trees[id.index()].tree().clone())).collect();
        self.places.clear();
        let mut next_row = first_row;
        for (tree, has_coordinates) in self.trees.iter().zip(is_masked) {
            let flat = FlatTree::of(tree.tree());
            let first_triangle_row = next_row + u64::from(flat.node_row_count());
            self.places.push(MeshPlace {
                bounds: tree.bounds(),
                root_row: next_row as u32,
                first_triangle_row: first_triangle_row as u32,
                triangle_count: flat.items.len() as u32,
                has_coordinates,
            });
            let triangle_rows = flat.items.len() as u64 * u64::from(RAY_TRIANGLE_ROWS);
            next_row = first_triangle_row + triangle_rows * if has_coordinates { 2 } else { 1 };
        }
        self.end_row = next_row;
        true
    }

    /// The row after the last mesh's.
    pub fn end_row(&self) -> u64 {
        self.end_row
    }

    /// Fits a moving mesh's tree to its present pose. Its shape stays, and so does its place in the buffer.
    pub fn refit(&mut self, scene: &Scene, mesh: MeshId) {
        let bounds: Vec<_> = scene.triangles_of(mesh.index()).iter().map(Triangle::bounds).collect();
        // A pose that is not finite leaves the tree as it was.
        if let Some(tree) = self.posed.get_mut(&mesh)
            && tree.refit(&bounds).is_ok()
        {
            self.places[mesh.index()].bounds = bounds.iter().fold(Aabb::EMPTY, |all, one| all.union(one));
        }
    }

    pub fn places(&self) -> &[MeshPlace] {
        &self.places
    }

    /// All of a mesh's rows, from its root on.
    pub fn rows(&self, scene: &Scene, id: MeshId) -> Vec<Row> {
        let mesh = &scene.meshes()[id.index()];
        let place = self.places[id.index()];
        let flat = FlatTree::of(self.posed.get(&id).unwrap_or(self.trees[id.index()].tree()));
        let mut rows = flat.node_rows(place.root_row, place.first_triangle_row, RAY_TRIANGLE_ROWS);
        rows.extend(flat.items.iter().flat_map(|&triangle| triangle_rows(mesh, triangle)));
        if place.has_coordinates {
            rows.extend(flat.items.iter().flat_map(|&triangle| corners_of(mesh, triangle).map(coordinate_row)));
        }
        rows
    }
}

fn corners_of(mesh: &Mesh, triangle: u32) -> [&Vertex; 3] {
    let first_index = 3 * triangle as usize;
    [0, 1, 2].map(|corner| &mesh.vertices()[mesh.indices()[first_index + corner] as usize])
}

fn triangle_rows(mesh: &Mesh, triangle: u32) -> [Row; RAY_TRIANGLE_ROWS as usize] {
    let [a, b, c] = corners_of(mesh, triangle);
    let alpha = |vertex: &Vertex| u32::from(vertex.color[3]);
    [row_of(a.position, triangle), row_of(b.position, alpha(a) | alpha(b) << 16), row_of(c.position, alpha(c))]
}

fn coordinate_row(vertex: &Vertex) -> Row {
    let [first_set, second_set] = vertex.uv;
    row_of_floats(Vec4::from((first_set, second_set)))
}
