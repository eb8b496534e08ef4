//! The top level: one tree over the objects that stand still, and one over those that move. A frame refits and uploads
//! only the second, so its cost follows what moves and not what there is.

use super::masks::Masks;
use super::mesh_trees::MeshPlace;
use super::rows::{FlatTree, Row, row_of, row_of_floats};
use crate::geometry::Aabb;
use crate::render::interface::constants::{
    RAY_BLOCKS_PATHS, RAY_CASTS_SHADOW, RAY_INSTANCE_ROWS, RAY_IS_DOUBLE_SIDED, RAY_IS_DRAWN, RAY_IS_OPAQUE,
    RAY_MAY_BE_BULB, RAY_NODE_ROWS, RAY_ONLY_FRONT_BLOCKS,
};
use crate::spatial::{Bvh, BvhBuilder, BvhOptions, Instance};
use crate::visibility::LiveScene;
use crate::visibility::shadows::{Blocking, blocking_near_lamp, casts_shadow};
use glam::{Affine3A, Mat3A, Mat4, Vec3};

/// The tree of moving objects is built again once refitting has made it cost this many times what it did.
const MAX_DEGRADATION: f32 = 1.5;
/// What a transform has flattened keeps this share of its size as thickness.
const FLAT_THICKNESS: f32 = 1e-6;

/// All that an instance's record is made from.
#[derive(Clone, Copy)]
pub struct InstanceSources<'a> {
    pub live: &'a LiveScene,
    pub meshes: &'a [MeshPlace],
    pub masks: &'a Masks,
    /// The closed objects that face inward and hold the camera.
    pub rooms_entered: &'a [u32],
}

/// An object as rays meet it.
#[derive(Clone, Copy, Debug)]
pub struct RayInstance {
    object: u32,
    pub mesh: u32,
    /// It has an inverse, unless `flags` is 0.
    pub world_from_mesh: Affine3A,
    bounds: Aabb,
    /// The `RAY_` constants. With none, no ray meets it.
    pub flags: u32,
}

/// A tree over some of the objects.
#[derive(Debug, Default)]
pub struct InstanceTree {
    /// The tree's items are positions in this.
    instances: Vec<RayInstance>,
    tree: Bvh,
}

/// The rows of an [`InstanceTree`].
pub struct TreeRows {
    pub nodes: Vec<Row>,
    pub records: Vec<Row>,
    /// In the order of `records`.
    pub instances: Vec<RayInstance>,
}

impl InstanceTree {
    pub fn build(sources: InstanceSources, objects: &[u32], options: BvhOptions) -> Self {
        let instances: Vec<_> = objects.iter().map(|&object| RayInstance::of(sources, object)).collect();
        let tree = Bvh::of_present(&bounds_of(&instances), options).unwrap_or_default();
        Self { instances, tree }
    }

    /// Takes up the objects' present places.
    pub fn refit(&mut self, sources: InstanceSources, options: BvhOptions) {
        for instance in &mut self.instances {
            *instance = RayInstance::of(sources, instance.object);
        }
        let bounds = bounds_of(&self.instances);
        if self.tree.refit(&bounds).is_err() || self.tree.degradation() > MAX_DEGRADATION {
            // Sorting by Morton code costs about as much as the rest of a refit, so no frame stands out.
            self.tree =
                Bvh::of_present(&bounds, BvhOptions { builder: BvhBuilder::Lbvh, ..options }).unwrap_or_default();
        }
    }

    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    /// However the tree is built, it has fewer than two nodes for each instance.
    pub fn max_node_rows(&self) -> u64 {
        2 * self.instances.len() as u64 * u64::from(RAY_NODE_ROWS)
    }

    pub fn rows(&self, sources: InstanceSources, first_node_row: u32, first_record_row: u32) -> TreeRows {
        let flat = FlatTree::of(&self.tree);
        let instances: Vec<_> = flat.items.iter().map(|&item| self.instances[item as usize]).collect();
        TreeRows {
            nodes: flat.node_rows(first_node_row, first_record_row, RAY_INSTANCE_ROWS),
            records: instances.iter().flat_map(|instance| instance.rows(sources)).collect(),
            instances,
        }
    }
}

fn bounds_of(instances: &[RayInstance]) -> Vec<Aabb> {
    instances.iter().map(|instance| instance.bounds).collect()
}

impl RayInstance {
    fn of(sources: InstanceSources, object: u32) -> Self {
        let placed = &sources.live.scene().objects[object as usize];
        let world_from_mesh = with_thickness(placed.world_from_mesh_at(sources.live.seconds()));
        let mesh_bounds = &sources.meshes[placed.mesh.index()].bounds;
        let bounds = Instance::new(placed.mesh.0, world_from_mesh).bounds_in_world(mesh_bounds);
        let is_met = !placed.hidden && bounds.is_valid() && world_from_mesh.inverse().is_finite();
        Self {
            object,
            mesh: placed.mesh.0,
            world_from_mesh,
            // It keeps its place in the tree, since it may come back.
            bounds: if bounds.is_valid() { bounds } else { Aabb::at(Vec3::ZERO) },
            flags: if is_met { flags_of(sources, object) } else { 0 },
        }
    }

    fn rows(&self, sources: InstanceSources) -> [Row; RAY_INSTANCE_ROWS as usize] {
        let material = sources.live.scene().objects[self.object as usize].material;
        let mesh = sources.meshes[self.mesh as usize];
        let mesh_from_world = Mat4::from(self.world_from_mesh.inverse());
        [
            row_of(self.bounds.min, self.flags),
            row_of(self.bounds.max, sources.masks.row_of(material)),
            row_of_floats(mesh_from_world.row(0)),
            row_of_floats(mesh_from_world.row(1)),
            row_of_floats(mesh_from_world.row(2)),
            [mesh.root_row, mesh.first_triangle_row, mesh.rows_to_coordinates(), 0],
            [self.object, self.mesh, material.0, 0],
        ]
    }
}

fn flags_of(sources: InstanceSources, object: u32) -> u32 {
    let scene = sources.live.scene();
    let material = &scene.materials()[scene.objects[object as usize].material.index()];
    let mut flags = RAY_IS_DRAWN;
    if material.double_sided {
        flags |= RAY_IS_DOUBLE_SIDED;
    }
    if !material.is_see_through() {
        flags |= RAY_IS_OPAQUE;
    }
    if casts_shadow(sources.live, object) {
        flags |= RAY_CASTS_SHADOW;
    }
    if scene.objects[object as usize].shadow && material.transmission == 0.0 {
        flags |= RAY_BLOCKS_PATHS;
    }
    match blocking_near_lamp(sources.live, sources.rooms_entered, object) {
        Blocking::BothSides => flags,
        Blocking::FrontFaces => flags | RAY_ONLY_FRONT_BLOCKS,
        Blocking::OutsideBulb => flags | RAY_MAY_BE_BULB,
    }
}

/// A ray is taken to a mesh by the inverse of its transform, and one that flattens the mesh has none. So the lost
/// direction is given a little length again.
fn with_thickness(world_from_mesh: Affine3A) -> Affine3A {
    let Mat3A { x_axis, y_axis, z_axis } = world_from_mesh.matrix3;
    // Of a flat transform, these take the lost direction to the normal of what is left, and all others to nothing.
    let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    let area = cofactors.x_axis.length() + cofactors.y_axis.length() + cofactors.z_axis.length();
    let thickness = world_from_mesh.matrix3.determinant().abs() / area;
    let min_thickness = FLAT_THICKNESS * area.sqrt();
    if area > 0.0 && thickness < 0.1 * min_thickness {
        let matrix3 = world_from_mesh.matrix3 + cofactors * (min_thickness / area);
        return Affine3A { matrix3, ..world_from_mesh };
    }
    world_from_mesh
}
