//! Oriented boxes, the volumes of decals and probes. All but small ones are rasterized exactly.
//!
//! By the separating axis theorem, two convex polyhedra that do not touch have a plane between them that is parallel
//! to a face of one, or to an edge of each. A box's outline is clipped by every such plane that it and a cluster have:
//!
//! | The plane is parallel to | Applied by |
//! |---|---|
//! | The cluster's near or far face | The slice's test of the box's depths |
//! | A side of the cluster | `clip_to_corners`, or the bounding rectangle in an orthographic view |
//! | A face of the box | The slab across each half-axis |
//! | An edge of the box, and a cluster's edge along x or y | `clip_to_profiles` |
//! | An edge of the box, and a cluster's edge along the line of sight | `clip_to_silhouette` |

use super::directions::{Direction, Planar, U, V};
use super::lanes::{Floats, LANES, Vec3x8};
use super::outline::{Interval, Outline, ViewBounds};
use super::shapes::{Shapes, line_of_sight, load_detail, rotate_to_view};
use super::spheres::Spheres;
use super::volumes::VolumeSet;
use crate::geometry::View;
use fearless_simd::prelude::*;

/// A box whose rectangle has the area of fewer tiles than this is not clipped to its silhouette.
const SMALL_TILES: f32 = 1.2;
/// A corner's u and v are clamped to this, since one beside or behind the eye projects almost to infinity.
const MAX_SLOPE: f32 = 1e4;

/// Eight boxes in view space.
#[derive(Clone, Copy)]
pub struct Boxes<S: Simd> {
    /// Gives the centre and the padding.
    sphere: Spheres<S>,
    /// From the centre to the middle of three faces that meet at a corner.
    half_axes: [Vec3x8<S>; 3],
}

/// Of two opposite faces of a box, the one that is nearer to the eye.
#[derive(Clone, Copy)]
struct NearFace<S: Simd> {
    /// From the box's centre to the middle of the face.
    half_axis: Vec3x8<S>,
    /// -1 if the eye sees the face, and 1 if the eye is between its plane and that of the opposite face.
    silhouette_sign: Floats<S>,
}

impl<S: Simd> Boxes<S> {
    /// The nearer of the faces at `half_axis` and `-half_axis`.
    #[inline(always)]
    fn near_face(&self, simd: S, half_axis: Vec3x8<S>, outline: &Outline<S>) -> NearFace<S> {
        let one = Floats::splat(simd, 1.0);
        let away_from_eye = half_axis.dot(line_of_sight(simd, self.sphere.center, outline));
        // The eye sees the face if it is farther from the centre, along the half-axis, than the face is.
        let silhouette_sign =
            if outline.is_orthographic() { -one } else { one.copysign(half_axis.dot(half_axis) - away_from_eye.abs()) };
        NearFace { half_axis: half_axis * one.copysign(-away_from_eye), silhouette_sign }
    }

    /// In perspective, a box that is wholly in front of the eye stays within the rectangle of its projected corners.
    #[inline(always)]
    fn clip_to_corners(&self, simd: S, outline: &mut Outline<S>) {
        let [a, b, c] = self.half_axes;
        let mut u = Interval::empty(simd);
        let mut v = Interval::empty(simd);
        for to_edge in [a + b, a - b, b - a, -a - b] {
            for corner in [self.sphere.center + to_edge + c, self.sphere.center + to_edge - c] {
                let inverse_depth = corner.z.max(1e-9).recip();
                u = u.including(corner.x * inverse_depth);
                v = v.including(corner.y * inverse_depth);
            }
        }

        // The corners only choose the normals. For a box that reaches behind the eye they are poor ones, but safe.
        self.clip_to_slopes::<U>(u, outline);
        self.clip_to_slopes::<V>(v, outline);
    }

    #[inline(always)]
    fn clip_to_slopes<const AXIS: usize>(&self, slopes: Interval<S>, outline: &mut Outline<S>) {
        self.clip_to_planar_slab(Planar::<S, AXIS>::across_slope(clamp_slope(slopes.low)), outline);
        self.clip_to_planar_slab(Planar::<S, AXIS>::across_slope(clamp_slope(slopes.high)), outline);
    }

    /// Clips by the outermost edges along `axis`, as the box is seen from above and from beside.
    #[inline(always)]
    fn clip_to_profiles(&self, axis: Vec3x8<S>, outline: &mut Outline<S>) {
        self.clip_to_planar_slab(Planar::<S, U>::projection_of(axis).perpendicular(), outline);
        self.clip_to_planar_slab(Planar::<S, V>::projection_of(axis).perpendicular(), outline);
    }

    /// Clips by the planes through the eye and the two edges along `axis` that are on the box's silhouette.
    ///
    /// Each of the other two near faces gives one edge: its far edge if the eye sees it, and otherwise its near edge.
    /// Looking along the axis, with `*` for the two edges:
    ///
    /// ```text
    ///    *───────┐             ┌───────┐
    ///    │       │             │       │
    ///    └───────*             *───────*
    ///
    /// eye   sees two faces        eye   sees one
    /// ```
    #[inline(always)]
    fn clip_to_silhouette(&self, simd: S, axis: Vec3x8<S>, [a, b]: [NearFace<S>; 2], outline: &mut Outline<S>) {
        let to_edge_of_a = a.half_axis + b.half_axis * a.silhouette_sign;
        let to_edge_of_b = b.half_axis + a.half_axis * b.silhouette_sign;
        for to_edge in [to_edge_of_a, to_edge_of_b] {
            let sight = line_of_sight(simd, self.sphere.center + to_edge, outline);
            self.clip_to_slab(axis.cross(sight), outline);
        }
    }
}

#[inline(always)]
fn clamp_slope<S: Simd>(slope: Floats<S>) -> Floats<S> {
    slope.min(MAX_SLOPE).max(-MAX_SLOPE)
}

#[inline(always)]
fn load_half_axis<S: Simd>(simd: S, set: &VolumeSet, ids: &[u32; LANES], axis: u32, view: &View) -> Vec3x8<S> {
    let (world_half_axis, _) = load_detail(simd, set, ids, axis);
    rotate_to_view(simd, world_half_axis, view)
}

impl<S: Simd> Shapes<S> for Boxes<S> {
    /// The outline's strips are all that a row needs.
    type RowSetup = ();

    #[inline(always)]
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self {
        let half_axes = [
            load_half_axis(simd, set, ids, 0, view),
            load_half_axis(simd, set, ids, 1, view),
            load_half_axis(simd, set, ids, 2, view),
        ];
        Self { sphere: Spheres::load(simd, set, ids, view), half_axes }
    }

    /// The farthest corner is reached by taking each half-axis forward or backward, whichever gains.
    #[inline(always)]
    fn extent(&self, direction: impl Direction<S>) -> Interval<S> {
        let [a, b, c] = self.half_axes;
        let half_width = direction.dot(a).abs() + direction.dot(b).abs() + direction.dot(c).abs();
        let padding = self.sphere.padding * direction.manhattan_length();
        Interval::around(direction.dot(self.sphere.center), half_width + padding)
    }

    #[inline(always)]
    fn bounds(&self) -> ViewBounds<S> {
        let [a, b, c] = self.half_axes;
        let Spheres { center, padding, .. } = self.sphere;
        ViewBounds {
            x: Interval::around(center.x, a.x.abs() + b.x.abs() + c.x.abs() + padding),
            y: Interval::around(center.y, a.y.abs() + b.y.abs() + c.y.abs() + padding),
            depth: Interval::around(center.z, a.z.abs() + b.z.abs() + c.z.abs() + padding),
        }
    }

    #[inline(always)]
    fn clip_outline(&self, simd: S, outline: &mut Outline<S>) {
        if !outline.is_orthographic() {
            self.clip_to_corners(simd, outline);
        }
        for half_axis in self.half_axes {
            self.clip_to_slab(half_axis, outline);
            self.clip_to_profiles(half_axis, outline);
        }
        let is_not_small = outline.is_larger_than(SMALL_TILES);
        if !is_not_small.any_true() {
            return;
        }
        let a = self.near_face(simd, self.half_axes[0], outline);
        let b = self.near_face(simd, self.half_axes[1], outline);
        let c = self.near_face(simd, self.half_axes[2], outline);
        for (face, other_faces) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
            // A normal of zero clips nothing.
            self.clip_to_silhouette(simd, face.half_axis.or_zero(is_not_small), other_faces, outline);
        }
    }

    #[inline(always)]
    fn row_span(&self, (): (), outline: &Outline<S>, row: Interval<S>) -> Interval<S> {
        outline.row_span(row)
    }
}
