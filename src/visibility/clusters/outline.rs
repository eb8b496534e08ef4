//! The region of the screen that a volume can cover within one slice, for eight volumes at a time.
//!
//! View space has x to the right, y up and the depth in z. A place on the screen is `(u, v) = (x, y) / s`, where the
//! scale `s` is the depth in perspective, and 1 in an orthographic view.
//!
//! An outline starts as a rectangle, and is clipped by *slabs*: pairs of parallel planes that have the whole volume
//! between them. Each slab becomes a straight *strip* on the screen. With normal `n`, every point of the volume has
//!
//! ```text
//!                     low <= n.x * x + n.y * y + n.z * depth <= high
//! (low - n.z * depth) / s <=        n.x * u + n.y * v        <= (high - n.z * depth) / s      after dividing by s
//! ```
//!
//! The right side is `high / depth - n.z` in perspective, and `high - n.z * depth` otherwise. Either only rises or only
//! falls with the depth, so it is greatest at one of the slice's two ends. The left side is least at one of them. Those
//! two values are the strip's `limits`. They hold throughout the slice, so clipping by them can never lose an overlap.
//!
//! ```text
//! v       ┌─────╱──────╲──┐       the rectangle, and one edge of each of two strips
//! ↑       │    ╱        ╲ │
//!      ───┼───╱──────────╲┼───    row.high
//!         │  ╱            ╲
//!      ───┼─╱─────────────┼╲──    row.low
//!         └╱──────────────┘
//!           ├─ row_span ──┤       → u
//! ```

use super::directions::{Planar, U, V};
use super::lanes::{Floats, Vec3x8};
use fearless_simd::{mask32x8, prelude::*};

/// A box has the most slanted strips: three for its faces, and six for the edges of its silhouette.
const MAX_STRIPS: usize = 9;

/// The values from `low` to `high`, in each lane. Empty where `low` is the greater.
#[derive(Clone, Copy)]
pub struct Interval<S: Simd> {
    pub low: Floats<S>,
    pub high: Floats<S>,
}

impl<S: Simd> Interval<S> {
    /// The same interval in every lane.
    #[inline(always)]
    pub fn splat(simd: S, low: f32, high: f32) -> Self {
        Self { low: Floats::splat(simd, low), high: Floats::splat(simd, high) }
    }

    /// Holds nothing, and is the start for finding a minimum and a maximum.
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self::splat(simd, f32::MAX, f32::MIN)
    }

    #[inline(always)]
    pub fn around(center: Floats<S>, half_length: Floats<S>) -> Self {
        Self { low: center - half_length, high: center + half_length }
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The smallest interval that holds both this one and `value`.
    #[inline(always)]
    pub fn including(self, value: Floats<S>) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    /// The point of the interval that is nearest to `value`.
    #[inline(always)]
    pub fn nearest_to(self, value: Floats<S>) -> Floats<S> {
        value.max(self.low).min(self.high)
    }

    #[inline(always)]
    pub fn middle(self) -> Floats<S> {
        (self.low + self.high) * 0.5
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.high - self.low
    }

    /// This interval in the lanes that `keep` selects, and `other` in the rest.
    #[inline(always)]
    pub fn or_else(self, keep: mask32x8<S>, other: Self) -> Self {
        Self { low: keep.select(self.low, other.low), high: keep.select(self.high, other.high) }
    }

    /// Every value times `factor`. A negative factor makes the ends change places.
    #[inline(always)]
    fn scaled(self, factor: Floats<S>) -> Self {
        let one_end = self.low * factor;
        let other_end = self.high * factor;
        Self { low: one_end.min(other_end), high: one_end.max(other_end) }
    }
}

/// An axis-aligned box in view space, in each lane.
#[derive(Clone, Copy)]
pub struct ViewBounds<S: Simd> {
    pub x: Interval<S>,
    pub y: Interval<S>,
    pub depth: Interval<S>,
}

/// The part of the screen where `u_factor * u + v_factor * v` is within `limits`.
#[derive(Clone, Copy)]
pub struct Strip<S: Simd> {
    /// `1 / u_factor`, so that no row has to divide.
    inverse_u_factor: Floats<S>,
    v_factor: Floats<S>,
    limits: Interval<S>,
}

impl<S: Simd> Strip<S> {
    /// The values of u that the strip has within a row of tiles, given the row's values of v.
    #[inline(always)]
    pub fn row_span(&self, row: Interval<S>) -> Interval<S> {
        let v_term = row.scaled(self.v_factor);
        let u_term = Interval { low: self.limits.low - v_term.high, high: self.limits.high - v_term.low };
        u_term.scaled(self.inverse_u_factor)
    }
}

/// A rectangle on the screen, and slanted strips that clip it.
pub struct Outline<S: Simd> {
    /// Its values of u, and of v.
    rectangle: [Interval<S>; 2],
    /// The depths that the volume has within the slice.
    depth: Interval<S>,
    is_orthographic: bool,
    /// The width of a tile in u, times its height in v.
    tile_area: f32,
    /// `1 / s` at `depth.low` and at `depth.high`.
    near_inverse_scale: Floats<S>,
    far_inverse_scale: Floats<S>,
    strips: [Strip<S>; MAX_STRIPS],
    strip_count: usize,
}

/// `1 / factor`. A factor of zero counts as a tiny one, whose strip then keeps or drops everything, as it should.
#[inline(always)]
fn inverse<S: Simd>(factor: Floats<S>) -> Floats<S> {
    factor.abs().max(1e-30).copysign(factor).recip()
}

impl<S: Simd> Outline<S> {
    /// Room for an outline. It means nothing until [`Outline::reset`].
    #[inline(always)]
    pub fn new(simd: S, is_orthographic: bool, tile_area: f32) -> Self {
        let one = Floats::splat(simd, 1.0);
        let unset = Interval::splat(simd, 0.0, 0.0);
        Self {
            rectangle: [unset; 2],
            depth: unset,
            is_orthographic,
            tile_area,
            near_inverse_scale: one,
            far_inverse_scale: one,
            strips: [Strip { inverse_u_factor: one, v_factor: one, limits: unset }; MAX_STRIPS],
            strip_count: 0,
        }
    }

    /// Starts again from the rectangle that a box covers on the screen. In perspective its depths must be positive.
    #[inline(always)]
    pub fn reset(&mut self, bounds: ViewBounds<S>, screen_u: Interval<S>, screen_v: Interval<S>) {
        if !self.is_orthographic {
            self.near_inverse_scale = bounds.depth.low.recip();
            self.far_inverse_scale = bounds.depth.high.recip();
        }
        self.rectangle[U] = self.projected(bounds.x).intersection(screen_u);
        self.rectangle[V] = self.projected(bounds.y).intersection(screen_v);
        self.depth = bounds.depth;
        self.strip_count = 0;
    }

    /// The rectangle from left to right.
    #[inline(always)]
    pub fn u(&self) -> Interval<S> {
        self.rectangle[U]
    }

    /// The rectangle from bottom to top.
    #[inline(always)]
    pub fn v(&self) -> Interval<S> {
        self.rectangle[V]
    }

    /// The depths that the volume has within the slice.
    #[inline(always)]
    pub fn depth(&self) -> Interval<S> {
        self.depth
    }

    #[inline(always)]
    pub fn is_orthographic(&self) -> bool {
        self.is_orthographic
    }

    /// Where the rectangle's area is more than that of this many tiles.
    ///
    /// A smaller outline seldom has a corner of its own in a tile, so there is little to gain by rounding it off.
    #[inline(always)]
    pub fn is_larger_than(&self, tiles: f32) -> mask32x8<S> {
        (self.u().length() * self.v().length()).simd_gt(tiles * self.tile_area)
    }

    /// The view-space point at a depth under a place on the screen.
    #[inline(always)]
    pub fn point_at(&self, u: Floats<S>, v: Floats<S>, depth: Floats<S>) -> Vec3x8<S> {
        if self.is_orthographic {
            return Vec3x8 { x: u, y: v, z: depth };
        }
        Vec3x8 { x: u * depth, y: v * depth, z: depth }
    }

    /// Keeps the slab where `normal · point` is within `extent`. Its strip is upright or level on the screen, so it
    /// just moves two of the rectangle's sides.
    #[inline(always)]
    pub fn clip_rectangle<const AXIS: usize>(&mut self, normal: Planar<S, AXIS>, extent: Interval<S>) {
        let kept = self.limits(normal.z, extent).scaled(inverse(normal.side));
        self.rectangle[AXIS] = self.rectangle[AXIS].intersection(kept);
    }

    /// Keeps the slab where `normal · point` is within `extent`. Its strip is stored, for each row to apply.
    #[inline(always)]
    pub fn clip(&mut self, normal: Vec3x8<S>, extent: Interval<S>) {
        self.strips[self.strip_count] = self.strip(normal, extent);
        self.strip_count += 1;
    }

    /// What the slab where `normal · point` is within `extent` covers of the screen.
    #[inline(always)]
    pub fn strip(&self, normal: Vec3x8<S>, extent: Interval<S>) -> Strip<S> {
        Strip { inverse_u_factor: inverse(normal.x), v_factor: normal.y, limits: self.limits(normal.z, extent) }
    }

    /// The values of u that the outline has within a row of tiles, given the row's values of v.
    #[inline(always)]
    pub fn row_span(&self, row: Interval<S>) -> Interval<S> {
        let mut span = self.u();
        for strip in &self.strips[..self.strip_count] {
            span = span.intersection(strip.row_span(row));
        }
        span
    }

    /// The values of u that an interval of x can have between the near and the far depth; or of v, for one of y.
    #[inline(always)]
    fn projected(&self, interval: Interval<S>) -> Interval<S> {
        let near = self.near_inverse_scale;
        let far = self.far_inverse_scale;
        Interval {
            low: (interval.low * near).min(interval.low * far),
            high: (interval.high * near).max(interval.high * far),
        }
    }

    /// A strip's limits, as derived at the top of this file.
    #[inline(always)]
    fn limits(&self, normal_z: Floats<S>, extent: Interval<S>) -> Interval<S> {
        // This makes a normal of zero, as from a flat box, clip nothing.
        const TINY: f32 = 1e-18;
        let near_term = normal_z * self.depth.low;
        let far_term = normal_z * self.depth.high;
        let near = self.near_inverse_scale;
        let far = self.far_inverse_scale;
        Interval {
            low: ((extent.low - near_term) * near).min((extent.low - far_term) * far) - TINY,
            high: ((extent.high - near_term) * near).max((extent.high - far_term) * far) + TINY,
        }
    }
}
