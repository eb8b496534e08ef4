//! Cones, the volumes of spot lights: the part of a sphere around the apex that is within an angle of the axis.
//!
//! ```text
//!                   rim
//!                 .-'\
//!             .-'     |
//!   apex  .-' θ       |            θ is the half-angle, at most 90 degrees.
//!        *─ ─ ─ ─ ─ ─ | ─→ axis
//!         '-.         | cap
//!             '-.     |
//!                 '-./
//! ```
//!
//! A cone's exact span in a row has no cheap formula. So its outline is clipped by up to nine slabs that touch it,
//! and it may be listed in clusters that it just misses. Around a cone that spans many clusters,
//! so few planes would leave wide corners. Each of its rows therefore gets planes of its own, at the ends of its span.

use super::directions::{Direction, Planar, U, V};
use super::lanes::{Floats, LANES, Vec3x8};
use super::outline::{Interval, Outline, ViewBounds};
use super::shapes::{Shapes, line_of_sight, load_detail, rotate_to_view};
use super::spheres::Spheres;
use super::volumes::VolumeSet;
use crate::geometry::View;
use fearless_simd::{mask32x8, prelude::*};

/// A cone whose rectangle has the area of fewer tiles than this is clipped by no slanted strip.
const SMALL_TILES: f32 = 0.4;
/// One with more than this gets planes for each row.
const LARGE_TILES: f32 = 12.0;
/// A difference of squares is raised by this share of the larger, which is more than rounding can take from it.
const SQUARES_ROUNDING: f32 = 2e-6;
/// Keeps a length that is next to zero from being rounded down to it.
const MIN_SQUARE: f32 = 1e-36;

/// Eight cones in view space.
#[derive(Clone, Copy)]
pub struct Cones<S: Simd> {
    /// Centred on the apex, with the cone's range as its radius.
    sphere: Spheres<S>,
    /// Of unit length.
    axis: Vec3x8<S>,
    /// The sine and cosine of the half-angle.
    sin: Floats<S>,
    cos: Floats<S>,
}

impl<S: Simd> Cones<S> {
    /// How far the cone reaches from its apex in a direction of this `length`, which has these parts `along` and
    /// `across` the axis.
    ///
    /// If the direction is within the cone, the farthest point is on the cap, a whole range away. Otherwise it is on
    /// the rim, at `cos(angle - θ)` of the range; or it is the apex, if that cosine is negative.
    #[inline(always)]
    fn reach(&self, along: Floats<S>, across: Floats<S>, length: Floats<S>) -> Floats<S> {
        let on_rim_or_apex = (along * self.cos + across * self.sin).max(0.0);
        let is_within_cone = (along * self.sin).simd_ge(across * self.cos);
        let per_unit_of_range = is_within_cone.select(length, on_rim_or_apex);
        self.sphere.radius * per_unit_of_range + self.sphere.padding * length
    }

    /// The cone's extent along a direction, given the direction's dot products with the apex and the axis.
    #[inline(always)]
    fn extent_from(&self, apex: Floats<S>, along: Floats<S>, length_squared: Floats<S>) -> Interval<S> {
        let length = length_squared.max(MIN_SQUARE).sqrt();
        let across = (length_squared * (1.0 + SQUARES_ROUNDING) - along * along).max(MIN_SQUARE).sqrt();
        Interval { low: apex - self.reach(-along, across, length), high: apex + self.reach(along, across, length) }
    }

    /// The normal of a plane along one of the cone's sides, as it is seen from some direction, is the sum of two parts.
    /// One is `sin θ` times the way that the axis seems to point, backward. This gives the factor for the other part,
    /// which is as long as that way and at right angles to it.
    ///
    /// It is zero for a cone that points so nearly at the viewer that it shows no sides.
    #[inline(always)]
    fn sideways_factor(&self, apparent_axis_squared: Floats<S>) -> Floats<S> {
        (apparent_axis_squared - self.sin * self.sin).max(0.0).sqrt()
    }

    /// Tightens the rectangle along one axis of the screen.
    #[inline(always)]
    fn clip_rectangle<const AXIS: usize>(&self, outline: &mut Outline<S>) {
        // The sides as they are seen from above, or from beside. These cut off what lies outside the slice.
        let ahead = Planar::<S, AXIS>::projection_of(self.axis);
        let across = ahead.perpendicular();
        let factor = self.sideways_factor(ahead.length_squared());
        for sideways in [factor, -factor] {
            let side = across.side * sideways - ahead.side * self.sin;
            let z = across.z * sideways - ahead.z * self.sin;
            self.clip_to_planar_slab(Planar::<S, AXIS> { side, z }, outline);
        }
        // A slab that points at the eye, as the sides of a cluster do.
        if !outline.is_orthographic() {
            let middle = if AXIS == U { outline.u().middle() } else { outline.v().middle() };
            self.clip_to_planar_slab(Planar::<S, AXIS>::across_slope(middle), outline);
        }
    }

    /// The direction from the nearest point of the cone to a point outside it. It may have any length.
    #[inline(always)]
    fn normal_toward(&self, point: Vec3x8<S>) -> Vec3x8<S> {
        let from_apex = point - self.sphere.center;
        let along = from_apex.dot(self.axis);
        let aside = from_apex - self.axis * along;
        let across = aside.length_squared().max(MIN_SQUARE).sqrt();
        let faces_cap = (along * self.sin).simd_ge(across * self.cos);

        // Otherwise the nearest point is on the straight line from the apex to the rim.
        let along_side = (along * self.cos + across * self.sin).max(0.0).min(self.sphere.radius);
        let along_side = faces_cap.select(Floats::splat(along.token(), 0.0), along_side);
        let side = self.axis * self.cos + aside * (self.sin / across);
        from_apex - side * along_side
    }

    /// The span that is left of a row by the slab which faces a point in it.
    #[inline(always)]
    fn span_facing(&self, point: Vec3x8<S>, outline: &Outline<S>, row: Interval<S>) -> Interval<S> {
        let normal = self.normal_toward(point);
        outline.strip(normal, self.extent(normal)).row_span(row)
    }

    /// Clips the lanes that are `wanted` by the sides as they are seen from the eye, and by the cap and the apex.
    #[inline(always)]
    fn clip_to_silhouette(&self, simd: S, wanted: mask32x8<S>, outline: &mut Outline<S>) {
        // A normal of zero clips nothing.
        let axis = self.axis.or_zero(wanted);
        let sight = line_of_sight(simd, self.sphere.center, outline).normalized();
        let across = sight.cross(axis);
        let backward = across.cross(sight) * -self.sin;
        let sideways = across * self.sideways_factor(across.length_squared());
        self.clip_to_slab(backward + sideways, outline);
        self.clip_to_slab(backward - sideways, outline);
        self.clip_to_slab(axis, outline);
    }
}

impl<S: Simd> Shapes<S> for Cones<S> {
    /// The lanes that get planes for each row.
    type RowSetup = mask32x8<S>;

    #[inline(always)]
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self {
        let (world_axis, half_tangent) = load_detail(simd, set, ids, 0);
        let axis = rotate_to_view(simd, world_axis, view);
        // With t = tan(θ / 2): sin θ = 2t / (1 + t²), and cos θ = 2 / (1 + t²) - 1.
        let twice_scale = (half_tangent * half_tangent + 1.0).recip() * 2.0;
        let sin = half_tangent * twice_scale;
        let cos = twice_scale - 1.0;
        Self { sphere: Spheres::load(simd, set, ids, view), axis, sin, cos }
    }

    #[inline(always)]
    fn extent(&self, direction: impl Direction<S>) -> Interval<S> {
        self.extent_from(direction.dot(self.sphere.center), direction.dot(self.axis), direction.length_squared())
    }

    #[inline(always)]
    fn bounds(&self) -> ViewBounds<S> {
        let apex = self.sphere.center;
        let one = Floats::splat(apex.x.token(), 1.0);
        ViewBounds {
            x: self.extent_from(apex.x, self.axis.x, one),
            y: self.extent_from(apex.y, self.axis.y, one),
            depth: self.extent_from(apex.z, self.axis.z, one),
        }
    }

    #[inline(always)]
    fn clip_outline(&self, simd: S, outline: &mut Outline<S>) -> mask32x8<S> {
        self.clip_rectangle::<U>(outline);
        self.clip_rectangle::<V>(outline);
        let is_not_small = outline.is_larger_than(SMALL_TILES);
        if is_not_small.any_true() {
            self.clip_to_silhouette(simd, is_not_small, outline);
        }
        outline.is_larger_than(LARGE_TILES)
    }

    #[inline(always)]
    fn row_span(&self, is_large: mask32x8<S>, outline: &Outline<S>, row: Interval<S>) -> Interval<S> {
        let span = outline.row_span(row);
        if !is_large.any_true() {
            return span;
        }
        let v = row.intersection(outline.v()).middle();
        let depth = outline.depth().middle();
        let from_left = self.span_facing(outline.point_at(span.low, v, depth), outline, row);
        let from_right = self.span_facing(outline.point_at(span.high, v, depth), outline, row);
        // The ends of an empty span may be infinite, and give no normal.
        let is_narrowed = is_large & span.low.simd_le(span.high);
        span.intersection(from_left).intersection(from_right).or_else(is_narrowed, span)
    }
}
