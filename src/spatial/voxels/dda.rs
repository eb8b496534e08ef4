//! Steps a ray through a grid from cell to cell, as in Amanatides and Woo's "A Fast Voxel Traversal Algorithm".

use crate::geometry::Ray;
use glam::{IVec3, UVec3, Vec3};
use std::ops::{ControlFlow, Range};

/// Visits in order the cells that a stretch of the ray crosses, each with its own part of the stretch.
///
/// The grid starts at `corner`, and has `counts` cells that are `side` wide. The stretch must lie within it.
pub fn walk_cells<Found>(
    ray: &Ray,
    stretch: Range<f32>,
    corner: UVec3,
    side: u32,
    counts: UVec3,
    mut visit: impl FnMut(UVec3, Range<f32>) -> ControlFlow<Found>,
) -> ControlFlow<Found> {
    let origin = ray.origin() - corner.as_vec3();
    let is_still = ray.direction().cmpeq(Vec3::ZERO);
    let step = ray.direction().signum().as_ivec3();
    let start = (origin + stretch.start * ray.direction()) / side as f32;
    let mut cell = start.as_uvec3().min(counts - 1).as_ivec3();
    let mut entry = stretch.start;

    while entry < stretch.end && cell.cmpge(IVec3::ZERO).all() && cell.cmplt(counts.as_ivec3()).all() {
        let far_faces = (cell + step.max(IVec3::ZERO)).as_vec3() * side as f32;
        let to_far_faces = Vec3::select(is_still, Vec3::INFINITY, (far_faces - origin) * ray.inverse);
        let axis = to_far_faces.min_position();
        let exit = to_far_faces[axis].max(entry).min(stretch.end);
        if exit > entry {
            visit(cell.as_uvec3(), entry..exit)?;
        }
        entry = exit;
        cell[axis] += step[axis];
    }
    ControlFlow::Continue(())
}
