//! Where eight volumes lie on the screen within one slice.
//!
//! A place on the screen is (u, v) = (x, y) / s, where s is the depth in perspective and 1 otherwise. A half-space
//! `n.x * x + n.y * y + n.z * depth <= w` that holds a volume becomes `n.x * u + n.y * v <= (w - n.z * depth) / s`.
//! The right side is monotonic in depth, so its larger value at the slice's two ends holds throughout, and the
//! half-space turns into a straight edge on the screen. Cutting by such edges can never lose an overlap.

use super::lanes::{Floats, Vectors};
use fearless_simd::prelude::*;

/// A box has the most: six faces, and six planes through the eye and the edges of its silhouette.
const MAX_EDGES: usize = 12;

/// From low to high, in each lane. Empty where low is the greater.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub low: Floats<S>,
    pub high: Floats<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn splat(simd: S, low: f32, high: f32) -> Self {
        Self { low: Floats::splat(simd, low), high: Floats::splat(simd, high) }
    }

    #[inline(always)]
    pub fn around(center: Floats<S>, half_length: Floats<S>) -> Self {
        Self { low: center - half_length, high: center + half_length }
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline(always)]
    pub fn nearest_to(self, value: Floats<S>) -> Floats<S> {
        value.max(self.low).min(self.high)
    }

    /// Keeps the part where `factor * value <= limit`, given the factor's inverse.
    #[inline(always)]
    fn cut(&mut self, inverse_factor: Floats<S>, limit: Floats<S>) {
        let (boundary, is_upper) = (limit * inverse_factor, inverse_factor.simd_gt(0.0));
        self.high = is_upper.select(self.high.min(boundary), self.high);
        self.low = is_upper.select(self.low, self.low.max(boundary));
    }
}

/// `u / inverse_u_factor + v_factor * v <= limit`.
#[derive(Clone, Copy)]
struct Edge<S: Simd> {
    inverse_u_factor: Floats<S>,
    v_factor: Floats<S>,
    limit: Floats<S>,
}

/// A rectangle on the screen, and slanted edges that cut it.
pub struct Outline<S: Simd> {
    pub u: Span<S>,
    pub v: Span<S>,
    pub depth: Span<S>,
    pub orthographic: bool,
    /// 1 / s at the near and far depth.
    inverse_scale: [Floats<S>; 2],
    edges: [Edge<S>; MAX_EDGES],
    edge_count: usize,
}

/// A factor of zero becomes a tiny one, whose edge then keeps or drops everything, as it should.
#[inline(always)]
fn inverse<S: Simd>(factor: Floats<S>) -> Floats<S> {
    factor.abs().max(1e-30).copysign(factor).recip()
}

impl<S: Simd> Outline<S> {
    #[inline(always)]
    pub fn new(simd: S, orthographic: bool) -> Self {
        let (one, span) = (Floats::splat(simd, 1.0), Span::splat(simd, 0.0, 0.0));
        let edges = [Edge { inverse_u_factor: one, v_factor: one, limit: one }; MAX_EDGES];
        Self { u: span, v: span, depth: span, orthographic, inverse_scale: [one; 2], edges, edge_count: 0 }
    }

    /// Starts again from the part of the screen that a view-space box covers. In perspective its depths are positive.
    #[inline(always)]
    pub fn reset(&mut self, [x, y, depth]: [Span<S>; 3], [screen_u, screen_v]: [Span<S>; 2]) {
        if !self.orthographic {
            self.inverse_scale = [depth.low.recip(), depth.high.recip()];
        }
        (self.u, self.v) = (self.projected(x).intersection(screen_u), self.projected(y).intersection(screen_v));
        (self.depth, self.edge_count) = (depth, 0);
    }

    /// Cuts by `normal · point <= reach`, where the normal's y is zero.
    #[inline(always)]
    pub fn cut_u(&mut self, normal: Vectors<S>, reach: Floats<S>) {
        self.u.cut(inverse(normal.x), self.limit(normal, reach));
    }

    /// Cuts by `normal · point <= reach`, where the normal's x is zero.
    #[inline(always)]
    pub fn cut_v(&mut self, normal: Vectors<S>, reach: Floats<S>) {
        self.v.cut(inverse(normal.y), self.limit(normal, reach));
    }

    /// Cuts by `normal · point <= reach`.
    #[inline(always)]
    pub fn cut(&mut self, normal: Vectors<S>, reach: Floats<S>) {
        let limit = self.limit(normal, reach);
        self.edges[self.edge_count] = Edge { inverse_u_factor: inverse(normal.x), v_factor: normal.y, limit };
        self.edge_count += 1;
    }

    /// What is left of the rectangle's width within a row of tiles.
    #[inline(always)]
    pub fn row_span(&self, row: Span<S>) -> Span<S> {
        let mut span = self.u;
        for edge in &self.edges[..self.edge_count] {
            span.cut(edge.inverse_u_factor, edge.limit - (edge.v_factor * row.low).min(edge.v_factor * row.high));
        }
        span
    }

    #[inline(always)]
    fn projected(&self, span: Span<S>) -> Span<S> {
        let [near, far] = self.inverse_scale;
        Span { low: (span.low * near).min(span.low * far), high: (span.high * near).max(span.high * far) }
    }

    #[inline(always)]
    fn limit(&self, normal: Vectors<S>, reach: Floats<S>) -> Floats<S> {
        let at_near = (reach - normal.z * self.depth.low) * self.inverse_scale[0];
        let at_far = (reach - normal.z * self.depth.high) * self.inverse_scale[1];
        // The small addition makes a normal of zero, as from a flat box, cut nothing.
        at_near.max(at_far) + 1e-18
    }
}
