//! Sorts the triangles of concave, blended objects from far to near.
//!
//! Sorting by their centres would go wrong all along an outline, where the near side and the far side meet. So a
//! triangle on the near side counts by its nearest corner, and one on the far side by its farthest.

use super::list::DrawList;
use crate::geometry::View;
use crate::scene::{Facing, Mesh};
use crate::visibility::LiveScene;
use glam::Affine3A;
use std::ops::Range;

/// The indices of a view's sorted triangles.
#[derive(Debug, Default)]
pub struct TriangleOrder {
    indices: Vec<u32>,
    /// For each of the view's transparent draws: its part of `indices`, if it was sorted.
    ranges: Vec<Option<Range<u32>>>,
    triangles: Vec<Triangle>,
}

#[derive(Clone, Copy, Debug)]
struct Triangle {
    depth: f32,
    /// Breaks a tie in depth in favour of the near side, which has the top bit. The rest is the triangle's number.
    side_and_number: u32,
}

const NEAR_SIDE_BIT: u32 = 1 << 31;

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

        self.triangles.clear();
        for number in 0..mesh.triangle_count() {
            let [a, b, c] = mesh.triangle(number);
            let line_of_sight = if view.orthographic { forward } else { a - eye };
            let shows_front = (b - a).cross(c - a).dot(line_of_sight) < 0.0;
            let [depth_a, depth_b, depth_c] = [a, b, c].map(|corner| depth_gradient.dot(corner));
            self.triangles.push(if shows_front == (mesh.facing != Facing::Inward) {
                Triangle { depth: depth_a.min(depth_b).min(depth_c), side_and_number: NEAR_SIDE_BIT | number as u32 }
            } else {
                Triangle { depth: depth_a.max(depth_b).max(depth_c), side_and_number: number as u32 }
            });
        }
        self.triangles
            .sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(a.side_and_number.cmp(&b.side_and_number)));

        let (indices_by_triangle, _) = mesh.indices().as_chunks::<3>();
        for triangle in &self.triangles {
            self.indices.extend(indices_by_triangle[(triangle.side_and_number & !NEAR_SIDE_BIT) as usize]);
        }
    }
}
