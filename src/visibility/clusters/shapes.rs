//! What the sift and the rasterizer ask of a shape. `spheres.rs`, `boxes.rs` and `cones.rs` give the answers.
//!
//! The main tool is a volume's *extent* along a direction `n`: how far it reaches each way. (One end of that is known
//! as the *support function*.) The two planes with normal `n` at those ends touch the volume, and hold it between them.
//!
//! ```text
//!   │ .-"""-. │
//!   │/       \│
//!   │ volume  │ ──→ n          every point of the volume has  low <= n · point <= high
//!   │\       /│
//!   │ '-...-' │
//! ```
//!
//! A shape chooses only the normals of the slabs that clip its outline; their places come from its extent. So a poor
//! normal, even one spoilt by rounding, makes the lists longer, but never makes them miss an overlap.

use super::directions::{Direction, Planar};
use super::lanes::{Floats, LANES, Vec3x8, gather};
use super::outline::{Interval, Outline, ViewBounds};
use super::volumes::VolumeSet;
use crate::geometry::View;
use fearless_simd::prelude::*;
use glam::Vec3;

/// Eight convex volumes of one shape, in view space.
pub trait Shapes<S: Simd>: Copy {
    /// What [`Shapes::clip_outline`] works out once, for every row to use.
    type RowSetup: Copy;

    /// Loads the volumes with these numbers, which must all have this shape.
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self;

    /// The values of `direction · point` over the volume, or a few more.
    fn extent(&self, direction: impl Direction<S>) -> Interval<S>;

    /// The box around the volume.
    fn bounds(&self) -> ViewBounds<S>;

    /// Narrows an outline that so far is the volume's bounding rectangle.
    fn clip_outline(&self, simd: S, outline: &mut Outline<S>) -> Self::RowSetup;

    /// The values of u that the volume can have within a row of tiles, given the row's values of v.
    fn row_span(&self, setup: Self::RowSetup, outline: &Outline<S>, row: Interval<S>) -> Interval<S>;

    /// Clips an outline to the thinnest slab with this normal that holds the volume.
    #[inline(always)]
    fn clip_to_slab(&self, normal: Vec3x8<S>, outline: &mut Outline<S>) {
        outline.clip(normal, self.extent(normal));
    }

    /// The same for a slab that is upright or level on the screen.
    #[inline(always)]
    fn clip_to_planar_slab<const AXIS: usize>(&self, normal: Planar<S, AXIS>, outline: &mut Outline<S>) {
        outline.clip_rectangle(normal, self.extent(normal));
    }
}

/// Rotates a direction, or an offset from the eye, from world space to view space.
#[inline(always)]
pub fn rotate_to_view<S: Simd>(simd: S, world_vector: Vec3x8<S>, view: &View) -> Vec3x8<S> {
    Vec3x8 {
        x: world_vector.dot(Vec3x8::splat(simd, view.right)),
        y: world_vector.dot(Vec3x8::splat(simd, view.up)),
        z: world_vector.dot(Vec3x8::splat(simd, view.forward)),
    }
}

/// Loads detail record number `record` of each volume, as `(xyz, w)`. [`VolumeSet`] shows what the records hold.
#[inline(always)]
pub fn load_detail<S: Simd>(simd: S, set: &VolumeSet, ids: &[u32; LANES], record: u32) -> (Vec3x8<S>, Floats<S>) {
    let mut indices = [0; LANES];
    for lane in 0..LANES {
        indices[lane] = set.first_detail(ids[lane]) + record;
    }
    gather(simd, set.details(), &indices)
}

/// The direction in which the eye sees a view-space point. It is not of unit length.
#[inline(always)]
pub fn line_of_sight<S: Simd>(simd: S, point: Vec3x8<S>, outline: &Outline<S>) -> Vec3x8<S> {
    if outline.is_orthographic() { Vec3x8::splat(simd, Vec3::Z) } else { point }
}
