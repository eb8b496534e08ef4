//! A cube that is cut into voxels, and the voxels that a triangle touches.

use crate::geometry::{Aabb, Triangle};
use glam::{UVec3, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    /// The cube's lowest corner.
    pub corner: Vec3,
    pub voxel_metres: f32,
    /// Voxels along each side.
    pub resolution: u32,
}

impl Lattice {
    /// The cube is a little larger than the box, so that rounding leaves nothing outside it.
    pub fn around(bounds: Aabb, resolution: u32) -> Self {
        let side_metres = (1.001 * bounds.padded_for_rounding().size().max_element()).max(1e-20);
        let corner = bounds.center() - 0.5 * side_metres;
        Self { corner, voxel_metres: side_metres / resolution as f32, resolution }
    }

    /// The box of `side` voxels each way that starts at `first`.
    pub fn bounds_of(&self, first: UVec3, side: u32) -> Aabb {
        let in_world = |corner: UVec3| self.corner + corner.as_vec3() * self.voxel_metres;
        Aabb { min: in_world(first), max: in_world(first + side) }
    }

    /// A point in units of voxels, from the cube's lowest corner.
    pub fn place_of(&self, point: Vec3) -> Vec3 {
        (point - self.corner) / self.voxel_metres
    }

    /// None outside the cube.
    pub fn voxel_at(&self, point: Vec3) -> Option<UVec3> {
        let place = self.place_of(point);
        let is_inside = place.cmpge(Vec3::ZERO).all() && place.cmplt(Vec3::splat(self.resolution as f32)).all();
        is_inside.then(|| place.as_uvec3())
    }

    /// Conservative voxelization: visits every voxel that shares a point with the triangle, however thin that is.
    ///
    /// Along the axis that the triangle faces most, its plane crosses only a few voxels of each column. So the work
    /// follows the area of the triangle's box, and not its volume.
    pub fn for_each_touched(&self, triangle: &Triangle, mut visit: impl FnMut(UVec3)) {
        // Far more than any rounding, in voxels. The exact test has the last word.
        const MARGIN: f32 = 0.05;
        let last = UVec3::splat(self.resolution - 1);
        let low = (self.place_of(triangle.bounds().min) - MARGIN).as_uvec3().min(last);
        let high = (self.place_of(triangle.bounds().max) + MARGIN).as_uvec3().min(last);

        let normal = normal_or_any(triangle);
        let up = normal.abs().max_position();
        let across = (up + 1) % 3;
        let along = (up + 2) % 3;
        let on_plane = self.place_of(triangle.corners[0]);
        let half_rise = 0.5 * (normal[across].abs() + normal[along].abs()) / normal[up].abs() + MARGIN;

        let mut voxel = UVec3::ZERO;
        for column_along in low[along]..=high[along] {
            for column_across in low[across]..=high[across] {
                voxel[across] = column_across;
                voxel[along] = column_along;
                let to_column = voxel.as_vec3() + 0.5 - on_plane;
                let height =
                    on_plane[up] - (normal[across] * to_column[across] + normal[along] * to_column[along]) / normal[up];
                // A triangle that is one point has no plane. Its NaN loses both comparisons, which leaves the whole column.
                let bottom = (height - half_rise).max(low[up] as f32) as u32;
                let top = (height + half_rise).min(high[up] as f32) as u32;
                for level in bottom..=top {
                    voxel[up] = level;
                    if triangle.overlaps(&self.bounds_of(voxel, 1)) {
                        visit(voxel);
                    }
                }
            }
        }
    }
}

/// A triangle with no area is a line, and any plane through that will do.
fn normal_or_any(triangle: &Triangle) -> Vec3 {
    let [a, b, c] = triangle.corners;
    let along_line = if a == b { c - a } else { b - a };
    triangle.normal().try_normalize().unwrap_or_else(|| along_line.any_orthogonal_vector())
}
