//! Spheres, cones and boxes in view space, eight at a time, and how each carves its outline.
//!
//! Every cut takes its offset from [`Shapes::reach`], so it holds the whole volume whatever its normal is. A poor
//! choice of normal costs tightness, never an overlap.

use super::VolumeSet;
use super::lanes::{Floats, LANES, Vectors, gather};
use super::outline::{Outline, Span};
use crate::geometry::View;
use fearless_simd::{mask32x8, prelude::*};
use glam::Vec3;

/// Volumes grow by this share of their coordinates: about twenty times one `f32` rounding, for the CPU's and the GPU's.
const ROUNDING: f32 = 2.5e-6;

/// Eight convex volumes of one shape.
pub trait Shapes<S: Simd>: Copy {
    /// What [`Shapes::carve`] works out once for all rows.
    type Carved: Copy;

    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self;

    /// The support function: the greatest `direction · point` over the volume, or a little more.
    fn reach(&self, direction: Vectors<S>) -> Floats<S>;

    /// Narrows an outline that so far is the volume's bounding rectangle.
    fn carve(&self, simd: S, outline: &mut Outline<S>) -> Self::Carved;

    /// The values of u that the volume can have within a row of tiles.
    fn row_span(&self, carved: Self::Carved, outline: &Outline<S>, row: Span<S>) -> Span<S>;

    /// The extents along x, y and depth.
    fn bounds(&self) -> [Span<S>; 3];
}

#[inline(always)]
fn turned_to_view<S: Simd>(simd: S, offset: Vectors<S>, view: &View) -> Vectors<S> {
    Vectors {
        x: offset.dot(Vectors::splat(simd, view.right)),
        y: offset.dot(Vectors::splat(simd, view.up)),
        z: offset.dot(Vectors::splat(simd, view.forward)),
    }
}

/// One record of each volume's details: a direction, turned to view space, and a number.
#[inline(always)]
fn detail<S: Simd>(simd: S, set: &VolumeSet, ids: &[u32; LANES], record: u32, view: &View) -> (Vectors<S>, Floats<S>) {
    let (direction, number) = gather(simd, &set.details, &detail_indices(set, ids, record));
    (turned_to_view(simd, direction, view), number)
}

#[inline(always)]
fn detail_indices(set: &VolumeSet, ids: &[u32; LANES], record: u32) -> [u32; LANES] {
    let mut indices = *ids;
    for index in &mut indices {
        *index = set.first_detail[*index as usize] + record;
    }
    indices
}

/// Cuts by the two planes with this normal that enclose the volume. The normal's y must be zero.
#[inline(always)]
fn enclose_u<S: Simd>(shapes: &impl Shapes<S>, outline: &mut Outline<S>, normal: Vectors<S>) {
    outline.cut_u(normal, shapes.reach(normal));
    outline.cut_u(-normal, shapes.reach(-normal));
}

/// Likewise for a normal whose x is zero.
#[inline(always)]
fn enclose_v<S: Simd>(shapes: &impl Shapes<S>, outline: &mut Outline<S>, normal: Vectors<S>) {
    outline.cut_v(normal, shapes.reach(normal));
    outline.cut_v(-normal, shapes.reach(-normal));
}

/// The direction in which the eye sees a point.
#[inline(always)]
fn sight_line<S: Simd>(simd: S, point: Vectors<S>, outline: &Outline<S>) -> Vectors<S> {
    if outline.orthographic { Vectors::splat(simd, Vec3::Z) } else { point }
}

/// Rasterized exactly.
#[derive(Clone, Copy)]
pub struct Spheres<S: Simd> {
    center: Vectors<S>,
    /// With the padding.
    radius: Floats<S>,
    padding: Floats<S>,
}

/// What a sphere's rows have in common.
#[derive(Clone, Copy)]
pub struct Silhouette<S: Simd> {
    /// The length of a line from the eye that touches the sphere; zero from inside.
    tangent: Floats<S>,
    /// The v of the leftmost and of the rightmost point within the slice.
    widest_v: [Floats<S>; 2],
}

impl<S: Simd> Spheres<S> {
    /// The greatest `x / depth` within the slice on the plane `y = v * depth`, where the centre's x is taken as `x`;
    /// and how far the sphere's cut with that plane reaches into the slice, which is negative if it misses.
    ///
    /// The cut is a disc, on which `x / depth` peaks where a line from the eye touches it. There is no other peak,
    /// so the best point within the slice is at the depth nearest to that.
    #[inline(always)]
    fn rightmost_at(&self, x: Floats<S>, v: Floats<S>, tangent: Floats<S>, slice: Span<S>) -> (Floats<S>, Floats<S>) {
        // A step in depth is this much longer, squared, within the plane.
        let stretch = v * v + 1.0;
        let shrink = stretch.recip();
        let (along, off_plane) = (self.center.y * v + self.center.z, self.center.y - v * self.center.z);
        let (disc_depth, disc_radius_squared) =
            (along * shrink, self.radius * self.radius - off_plane * off_plane * shrink);
        let scale = tangent / (x * x + along * disc_depth).max(1e-30);
        let best =
            slice.nearest_to((disc_depth * tangent - x * (disc_radius_squared * shrink).max(0.0).sqrt()) * scale);
        let (to_best, to_slice) = (best - disc_depth, slice.nearest_to(disc_depth) - disc_depth);
        let half_width = (disc_radius_squared - to_best * to_best * stretch).max(0.0).sqrt();
        ((x + half_width) * best.recip(), disc_radius_squared - to_slice * to_slice * stretch)
    }
}

impl<S: Simd> Shapes<S> for Spheres<S> {
    type Carved = Silhouette<S>;

    #[inline(always)]
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self {
        let (center, radius) = gather(simd, &set.balls, ids);
        let offset = center - Vectors::splat(simd, view.eye);
        let padding = (offset.manhattan_length() + radius + 0.1 * view.eye.abs().element_sum()) * ROUNDING;
        Self { center: turned_to_view(simd, offset, view), radius: radius + padding, padding }
    }

    #[inline(always)]
    fn reach(&self, direction: Vectors<S>) -> Floats<S> {
        direction.dot(self.center) + self.radius * direction.length()
    }

    #[inline(always)]
    fn bounds(&self) -> [Span<S>; 3] {
        let Self { center, radius, .. } = *self;
        [Span::around(center.x, radius), Span::around(center.y, radius), Span::around(center.z, radius)]
    }

    #[inline(always)]
    fn carve(&self, _: S, outline: &mut Outline<S>) -> Self::Carved {
        // Seen from above, the sphere is a disc whose outermost points are where lines from the eye touch it.
        let (Vectors { x, y, z }, slice) = (self.center, outline.depth);
        let distance_squared = (x * x + z * z).max(1e-30);
        let level_squared = distance_squared - self.radius * self.radius;
        let level = level_squared.max(0.0).sqrt();
        let (middle, apart) = (z * level * (level / distance_squared), x * self.radius * (level / distance_squared));
        Silhouette {
            tangent: (level_squared + y * y).max(0.0).sqrt(),
            widest_v: [y / slice.nearest_to(middle + apart), y / slice.nearest_to(middle - apart)],
        }
    }

    #[inline(always)]
    fn row_span(&self, Silhouette { tangent, widest_v }: Self::Carved, outline: &Outline<S>, row: Span<S>) -> Span<S> {
        let Vectors { x, y, z } = self.center;
        let (span, overlap) = if outline.orthographic {
            let (gap_y, gap_z) = (row.nearest_to(y) - y, outline.depth.nearest_to(z) - z);
            let overlap = self.radius * self.radius - gap_y * gap_y - gap_z * gap_z;
            let half_width = overlap.max(0.0).sqrt();
            (Span { low: x - half_width, high: x + half_width }, overlap)
        } else {
            // The outline is convex, so a row is widest at the v nearest to that of the widest point of all.
            let (left, left_overlap) = self.rightmost_at(-x, row.nearest_to(widest_v[0]), tangent, outline.depth);
            let (right, right_overlap) = self.rightmost_at(x, row.nearest_to(widest_v[1]), tangent, outline.depth);
            (Span { low: -left, high: right }, left_overlap.max(right_overlap))
        };
        let span = span.intersection(outline.u);
        Span { high: overlap.simd_ge(0.0).select(span.high, Floats::splat(x.token(), f32::MIN)), ..span }
    }
}

/// Rasterized as what is left by fourteen planes that touch it, and if it looks large, by its sphere.
#[derive(Clone, Copy)]
pub struct Cones<S: Simd> {
    ball: Spheres<S>,
    axis: Vectors<S>,
    sin: Floats<S>,
    cos: Floats<S>,
}

impl<S: Simd> Cones<S> {
    /// The farthest point is on the cap if the direction is within the cone, and otherwise on the rim or the apex.
    #[inline(always)]
    fn reach_from_apex(&self, along: Floats<S>, across: Floats<S>, length: Floats<S>) -> Floats<S> {
        let on_rim_or_apex = (along * self.cos + across * self.sin).max(0.0);
        let farthest = (along * self.sin).simd_ge(across * self.cos).select(length, on_rim_or_apex);
        self.ball.radius * farthest + self.ball.padding * length
    }

    #[inline(always)]
    fn extent(&self, apex: Floats<S>, along: Floats<S>, across_squared: Floats<S>) -> Span<S> {
        let (across, one) = (across_squared.sqrt(), Floats::splat(apex.token(), 1.0));
        Span {
            low: apex - self.reach_from_apex(-along, across, one),
            high: apex + self.reach_from_apex(along, across, one),
        }
    }

    /// Normals around the cone as seen along a unit vector: the corners of its cap, its sides, and its cap.
    #[inline(always)]
    fn normals_seen_along(&self, sight: Vectors<S>) -> [Vectors<S>; 5] {
        let across = sight.cross(self.axis);
        let foreshortening = across.length().max(1e-9);
        let side = across * foreshortening.recip();
        let ahead = side.cross(sight);
        let sin = (self.sin / foreshortening).min(1.0);
        let cos = (-(sin * sin) + 1.0).sqrt();
        [ahead + side, ahead - side, side * cos - ahead * sin, -(side * cos) - ahead * sin, ahead]
    }

    /// The normal of a plane through the eye that touches the cone, or nearly, on the side that `outward` points to.
    #[inline(always)]
    fn grazing_normal(&self, outward: Vectors<S>, depth: Span<S>) -> Vectors<S> {
        let inverse_depth = (depth.low + depth.high).recip() * 2.0;
        let first_guess = Vectors { z: -(outward.dot(self.ball.center) * inverse_depth), ..outward };
        Vectors { z: first_guess.z - self.reach(first_guess) * inverse_depth, ..outward }
    }
}

impl<S: Simd> Shapes<S> for Cones<S> {
    /// With the lanes that look large, if any do.
    type Carved = Option<(Silhouette<S>, mask32x8<S>)>;

    #[inline(always)]
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self {
        let (axis, sin) = detail(simd, set, ids, 0, view);
        let cos = gather(simd, &set.details, &detail_indices(set, ids, 1)).0.x;
        Self { ball: Spheres::load(simd, set, ids, view), axis, sin, cos }
    }

    #[inline(always)]
    fn reach(&self, direction: Vectors<S>) -> Floats<S> {
        // The cross product keeps its precision near the axis, where sqrt(1 - along²) would not.
        let (along, across, length) =
            (direction.dot(self.axis), direction.cross(self.axis).length(), direction.length());
        direction.dot(self.ball.center) + self.reach_from_apex(along, across, length)
    }

    #[inline(always)]
    fn bounds(&self) -> [Span<S>; 3] {
        let (Vectors { x, y, z }, apex) = (self.axis, self.ball.center);
        [
            self.extent(apex.x, x, y * y + z * z),
            self.extent(apex.y, y, z * z + x * x),
            self.extent(apex.z, z, x * x + y * y),
        ]
    }

    #[inline(always)]
    fn carve(&self, simd: S, outline: &mut Outline<S>) -> Self::Carved {
        let (x, y) = (Vectors::splat(simd, Vec3::X), Vectors::splat(simd, Vec3::Y));
        if !outline.orthographic {
            for (horizontal, vertical) in [(x, y), (-x, -y)] {
                let normal = self.grazing_normal(horizontal, outline.depth);
                outline.cut_u(normal, self.reach(normal));
                let normal = self.grazing_normal(vertical, outline.depth);
                outline.cut_v(normal, self.reach(normal));
            }
        }
        // A cluster's edges run along y, along x and along the line of sight.
        let [.., left, right, ahead] = self.normals_seen_along(y);
        for normal in [left, right, ahead] {
            outline.cut_u(normal, self.reach(normal));
        }
        let [.., left, right, ahead] = self.normals_seen_along(x);
        for normal in [left, right, ahead] {
            outline.cut_v(normal, self.reach(normal));
        }
        let [left_corner, right_corner, left, right, _] =
            self.normals_seen_along(sight_line(simd, self.ball.center, outline).normalized());
        for normal in [left_corner, right_corner, left, right] {
            outline.cut(normal, self.reach(normal));
        }
        // The cap's curve only matters across several tiles.
        let looks_large =
            (self.ball.radius * if outline.orthographic { 1e9 } else { 10.0 }).simd_gt(outline.depth.high);
        if looks_large.any_true() { Some((self.ball.carve(simd, outline), looks_large)) } else { None }
    }

    #[inline(always)]
    fn row_span(&self, carved: Self::Carved, outline: &Outline<S>, row: Span<S>) -> Span<S> {
        let span = outline.row_span(row);
        let Some((silhouette, looks_large)) = carved else { return span };
        let capped = span.intersection(self.ball.row_span(silhouette, outline, row));
        Span { low: looks_large.select(capped.low, span.low), high: looks_large.select(capped.high, span.high) }
    }
}

/// Rasterized exactly: its cuts are all the separating planes that a box and a cluster can have.
#[derive(Clone, Copy)]
pub struct Boxes<S: Simd> {
    ball: Spheres<S>,
    half_axes: [Vectors<S>; 3],
}

impl<S: Simd> Boxes<S> {
    /// A half-axis turned toward the eye, with -1 if the eye sees the face at its end and 1 if not.
    #[inline(always)]
    fn toward_eye(&self, simd: S, half_axis: Vectors<S>, outline: &Outline<S>) -> (Vectors<S>, Floats<S>) {
        let (away, one) = (half_axis.dot(sight_line(simd, self.ball.center, outline)), Floats::splat(simd, 1.0));
        let flip = if outline.orthographic { -one } else { one.copysign(half_axis.dot(half_axis) - away.abs()) };
        (half_axis * one.copysign(-away), flip)
    }

    /// In perspective, a box that is wholly in front of the eye stays within its projected corners.
    #[inline(always)]
    fn cut_to_corners(&self, simd: S, outline: &mut Outline<S>) {
        let [a, b, c] = self.half_axes;
        let (mut u, mut v) = (Span::splat(simd, f32::MAX, f32::MIN), Span::splat(simd, f32::MAX, f32::MIN));
        for on_face in [a + b, a - b, b - a, -a - b] {
            for corner in [self.ball.center + on_face + c, self.ball.center + on_face - c] {
                let inverse_depth = corner.z.max(1e-9).recip();
                let (corner_u, corner_v) = (corner.x * inverse_depth, corner.y * inverse_depth);
                u = Span { low: u.low.min(corner_u), high: u.high.max(corner_u) };
                v = Span { low: v.low.min(corner_v), high: v.high.max(corner_v) };
            }
        }
        // The corners only choose the normals. For any other box those are poor, but as safe as ever.
        let (x, y) = (Vectors::splat(simd, Vec3::X), Vectors::splat(simd, Vec3::Y));
        for normal in [Vectors { z: -u.high.min(1e4).max(-1e4), ..x }, Vectors { z: u.low.min(1e4).max(-1e4), ..-x }] {
            outline.cut_u(normal, self.reach(normal));
        }
        for normal in [Vectors { z: -v.high.min(1e4).max(-1e4), ..y }, Vectors { z: v.low.min(1e4).max(-1e4), ..-y }] {
            outline.cut_v(normal, self.reach(normal));
        }
    }
}

impl<S: Simd> Shapes<S> for Boxes<S> {
    type Carved = ();

    #[inline(always)]
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self {
        let half_axes =
            [detail(simd, set, ids, 0, view).0, detail(simd, set, ids, 1, view).0, detail(simd, set, ids, 2, view).0];
        Self { ball: Spheres::load(simd, set, ids, view), half_axes }
    }

    #[inline(always)]
    fn reach(&self, direction: Vectors<S>) -> Floats<S> {
        let [a, b, c] = self.half_axes;
        let half_width = direction.dot(a).abs() + direction.dot(b).abs() + direction.dot(c).abs();
        direction.dot(self.ball.center) + (half_width + self.ball.padding * direction.manhattan_length())
    }

    #[inline(always)]
    fn bounds(&self) -> [Span<S>; 3] {
        let ([a, b, c], Spheres { center, padding, .. }) = (self.half_axes, self.ball);
        [
            Span::around(center.x, a.x.abs() + b.x.abs() + c.x.abs() + padding),
            Span::around(center.y, a.y.abs() + b.y.abs() + c.y.abs() + padding),
            Span::around(center.z, a.z.abs() + b.z.abs() + c.z.abs() + padding),
        ]
    }

    #[inline(always)]
    fn carve(&self, simd: S, outline: &mut Outline<S>) {
        if !outline.orthographic {
            self.cut_to_corners(simd, outline);
        }
        let ([a, b, c], zero) = (self.half_axes, Floats::splat(simd, 0.0));
        let [a, b, c] =
            [self.toward_eye(simd, a, outline), self.toward_eye(simd, b, outline), self.toward_eye(simd, c, outline)];
        for ((axis, _), (second, second_flip), (third, third_flip)) in [(a, b, c), (b, c, a), (c, a, b)] {
            outline.cut(axis, self.reach(axis));
            outline.cut(-axis, self.reach(-axis));
            enclose_u(self, outline, Vectors { x: axis.z, y: zero, z: -axis.x });
            enclose_v(self, outline, Vectors { x: zero, y: axis.z, z: -axis.y });
            // The silhouette runs along the far edge of each face that is seen, and else along the nearest edge.
            for to_edge in [second + third * second_flip, third + second * third_flip] {
                let normal = axis.cross(sight_line(simd, self.ball.center + to_edge, outline));
                let outward = normal * Floats::splat(simd, 1.0).copysign(normal.dot(to_edge));
                outline.cut(outward, self.reach(outward));
            }
        }
    }

    #[inline(always)]
    fn row_span(&self, (): (), outline: &Outline<S>, row: Span<S>) -> Span<S> {
        outline.row_span(row)
    }
}
