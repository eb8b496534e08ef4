//! Sorts the triangles of concave, blended objects from far to near.
//!
//! Sorting by their centres would go wrong all along an outline, where the near side and the far side meet. So a
//! triangle on the near side counts by its nearest corner, and one on the far side by its farthest.

use super::list::DrawList;
use crate::geometry::View;
use crate::scene::{Facing, Mesh};
use crate::visibility::LiveScene;
use glam::{Affine3A, Vec3};
use std::ops::Range;

/// The indices of a view's sorted triangles.
#[derive(Debug, Default)]
pub struct TriangleOrder {
    indices: Vec<u32>,
    /// For each of the view's transparent draws: its part of `indices`, if it is sorted.
    ranges: Vec<Option<Range<u32>>>,
    /// `| nearness : 32 | is on the near side : 1 | the triangle's number : 31 |`
    sort_keys: Vec<u64>,
}

const NEAR_SIDE_BIT: u64 = 1 << 31;

impl TriangleOrder {
    pub fn sort(&mut self, live: &LiveScene, view: &View, draws: &DrawList) {
        let scene = live.scene();
        self.indices.clear();
        self.ranges.clear();
        for draw in draws.transparent() {
            let mut range = None;
            if scene.settings.exact_glass && live.glass().needs_sorting(draw.mesh) {
                let object = &scene.objects[draws.objects()[draw.instances.start as usize] as usize];
                let start = self.indices.len() as u32;
                self.add(&scene.meshes()[draw.mesh.index()], object.world_from_mesh_at(live.seconds()), view);
                range = Some(start..self.indices.len() as u32);
            }
            self.ranges.push(range);
        }
    }

    /// They count from the first vertex of their mesh, as the mesh's own do.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    pub fn ranges(&self) -> &[Option<Range<u32>>] {
        &self.ranges
    }

    /// The work is done in the mesh's space, so that no vertex has to be transformed.
    fn add(&mut self, mesh: &Mesh, world_from_mesh: Affine3A, view: &View) {
        let mesh_from_world = world_from_mesh.inverse();
        let eye = mesh_from_world.transform_point3(view.eye);
        let forward = mesh_from_world.transform_vector3(view.forward);
        let depth_gradient = world_from_mesh.matrix3.transpose() * view.forward;

        self.sort_keys.clear();
        for number in 0..mesh.triangle_count() {
            let [a, b, c] = mesh.triangle(number);
            let line_of_sight = if view.orthographic { forward } else { a - eye };
            let shows_front = (b - a).cross(c - a).dot(line_of_sight) < 0.0;
            let depths = Vec3::from([a, b, c].map(|corner| depth_gradient.dot(corner)));
            // A tie in depth goes to the near side.
            self.sort_keys.push(if shows_front == (mesh.facing != Facing::Inward) {
                nearness(depths.min_element()) << 32 | NEAR_SIDE_BIT | number as u64
            } else {
                nearness(depths.max_element()) << 32 | number as u64
            });
        }
        self.sort_keys.sort_unstable();

        let (indices_by_triangle, _) = mesh.indices().as_chunks::<3>();
        for key in &self.sort_keys {
            self.indices.extend(indices_by_triangle[(key % NEAR_SIDE_BIT) as usize]);
        }
    }
}

/// A number of 32 bits that falls as the depth rises. A float's bits rise with its size, and its top bit is its sign.
fn nearness(depth: f32) -> u64 {
    let bits = depth.to_bits();
    u64::from(if depth.is_sign_negative() { bits } else { u32::MAX / 2 - bits })
}
