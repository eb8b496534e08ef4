//! Spheres, the volumes of point lights. Small ones are drawn as rectangles. For the rest, each row's span has an
//! exact closed form.
//!
//! In perspective, it all rests on one fact of plane geometry. Take a disc of radius `r` whose centre `(x, z)` is at
//! distance `D` from the eye. The lines from the eye that touch it have length `L`, where `L² = D² - r²`:
//!
//! ```text
//! z       .-"""-.
//! ↑      /       \           The touching point T is the centre C = (x, z), turned about the eye by the angle
//!       |    C    |          whose sine is r / D and cosine is L / D, and scaled by L / D. So its depth is
//!        \   ┆ r T
//!         '-.┆.-╱                (z * L - x * r) * L / D²       on the right, and
//!          D ┆ ╱ L               (z * L + x * r) * L / D²       on the left.
//!            ┆╱
//!           eye     → x      T is the point of the disc that is farthest to the right on the screen.
//! ```

use super::directions::{Direction, Planar, U, V};
use super::lanes::{Floats, LANES, Vec3x8, gather};
use super::outline::{Interval, Outline, ViewBounds};
use super::shapes::{Shapes, rotate_to_view};
use super::volumes::VolumeSet;
use crate::geometry::View;
use fearless_simd::{mask32x8, prelude::*};

/// A sphere whose rectangle has the area of fewer tiles than this covers all of that rectangle.
const SMALL_TILES: f32 = 0.3;
/// Volumes grow by this share of their coordinates. It is about twenty `f32` roundings, for the CPU's and the GPU's.
const ROUNDING: f32 = 2.5e-6;

/// Eight spheres in view space. Cones and boxes keep their bounding spheres in one too.
#[derive(Clone, Copy)]
pub struct Spheres<S: Simd> {
    pub center: Vec3x8<S>,
    /// With the padding.
    pub radius: Floats<S>,
    /// How far the volume is grown on every side, to cover rounding errors.
    pub padding: Floats<S>,
}

/// What all rows of a sphere have in common, in perspective.
#[derive(Clone, Copy)]
pub struct Silhouette<S: Simd> {
    /// The length of a line from the eye that touches the sphere; zero from inside.
    tangent_length: Floats<S>,
    /// The v of the leftmost point within the slice.
    leftmost_v: Floats<S>,
    /// The v of the rightmost point within the slice.
    rightmost_v: Floats<S>,
    /// The other lanes cover their whole rectangles.
    is_round: mask32x8<S>,
}

/// How far right a sphere reaches along one horizontal line of the screen.
struct Rightmost<S: Simd> {
    u: Floats<S>,
    /// Negative if the line misses the part of the sphere that is in the slice. Then `u` means nothing.
    overlap: Floats<S>,
}

impl<S: Simd> Spheres<S> {
    /// Fits the rectangle to the part of the sphere that is in the slice.
    #[inline(always)]
    fn clip_rectangle(&self, outline: &mut Outline<S>) {
        // If the centre is outside the slice, that part lies within a smaller sphere, centred on the slice's face.
        let depth = outline.depth().nearest_to(self.center.z);
        let gap = depth - self.center.z;
        let radius = ((self.radius + gap) * (self.radius - gap)).max(0.0).sqrt() + self.padding;
        let part = Self { center: Vec3x8 { z: depth, ..self.center }, radius, padding: self.padding };

        let inverse_depth = if outline.is_orthographic() { Floats::splat(depth.token(), 0.0) } else { depth.recip() };
        part.clip_to_planar_slab(Planar::<S, U>::across_slope(self.center.x * inverse_depth), outline);
        part.clip_to_planar_slab(Planar::<S, V>::across_slope(self.center.y * inverse_depth), outline);
    }

    /// The greatest u within the slice on the screen's line at `v`, if the centre's x is `center_x`.
    ///
    /// That line is the plane `y = v * depth` in space, which passes through the eye and cuts the sphere in a disc.
    /// On the disc, `u = x / depth` peaks where a line from the eye touches it. There is no other peak, so the best
    /// point within the slice is on the disc's rim, at the depth nearest to that of the touching point.
    #[inline(always)]
    fn rightmost_at(
        &self,
        center_x: Floats<S>,
        v: Floats<S>,
        tangent_length: Floats<S>,
        slice: Interval<S>,
    ) -> Rightmost<S> {
        // The plane slopes: it runs along (0, v, 1), and its normal is (0, 1, -v). Both have this squared length.
        let stretch = v * v + 1.0;
        let inverse_stretch = stretch.recip();
        let along_plane = self.center.y * v + self.center.z;
        let off_plane = self.center.y - v * self.center.z;
        let disc_depth = along_plane * inverse_stretch;
        let disc_radius_squared = self.radius * self.radius - off_plane * off_plane * inverse_stretch;

        // The formula at the top of this file, with lengths along the slope turned into depths. A line that touches
        // the disc touches the sphere too, so L is the same for every row.
        let disc_distance_squared = (center_x * center_x + along_plane * disc_depth).max(1e-30);
        let scale = tangent_length / disc_distance_squared;
        let disc_radius_in_depth = (disc_radius_squared * inverse_stretch).max(0.0).sqrt();
        let touching_depth = (disc_depth * tangent_length - center_x * disc_radius_in_depth) * scale;

        // Pythagoras gives half of the disc's width at a depth. If even its widest chord in the slice has a negative
        // square, the disc misses the slice.
        let best_depth = slice.nearest_to(touching_depth);
        let to_best = best_depth - disc_depth;
        let to_slice = slice.nearest_to(disc_depth) - disc_depth;
        let half_width = (disc_radius_squared - to_best * to_best * stretch).max(0.0).sqrt();
        Rightmost {
            u: (center_x + half_width) * best_depth.recip(),
            overlap: disc_radius_squared - to_slice * to_slice * stretch,
        }
    }
}

impl<S: Simd> Shapes<S> for Spheres<S> {
    /// None if every lane is small.
    type RowSetup = Option<Silhouette<S>>;

    #[inline(always)]
    fn load(simd: S, set: &VolumeSet, ids: &[u32; LANES], view: &View) -> Self {
        let (world_center, radius) = gather(simd, set.bounding_spheres(), ids);
        let from_eye = world_center - Vec3x8::splat(simd, view.eye);
        // A rounding error is in proportion to the numbers that are rounded.
        let magnitude = from_eye.manhattan_length() + radius + 0.1 * view.eye.abs().element_sum();
        let padding = magnitude * ROUNDING;
        Self { center: rotate_to_view(simd, from_eye, view), radius: radius + padding, padding }
    }

    #[inline(always)]
    fn extent(&self, direction: impl Direction<S>) -> Interval<S> {
        Interval::around(direction.dot(self.center), self.radius * direction.length_squared().sqrt())
    }

    #[inline(always)]
    fn bounds(&self) -> ViewBounds<S> {
        ViewBounds {
            x: Interval::around(self.center.x, self.radius),
            y: Interval::around(self.center.y, self.radius),
            depth: Interval::around(self.center.z, self.radius),
        }
    }

    /// Tightens the rectangles if any of the spheres is small. For large ones, it finds how high on the screen they are widest.
    #[inline(always)]
    fn clip_outline(&self, _: S, outline: &mut Outline<S>) -> Self::RowSetup {
        let is_round = outline.is_larger_than(SMALL_TILES);
        if !is_round.all_true() {
            self.clip_rectangle(outline);
        }
        if !is_round.any_true() {
            return None;
        }
        // u does not depend on y, so the leftmost and rightmost points are on the sphere's equator: the disc that is
        // seen from above. The formula at the top of this file gives their depths as `middle` ± `apart`.
        let Vec3x8 { x, y, z } = self.center;
        let distance_squared = (x * x + z * z).max(1e-30);
        let flat_tangent_squared = distance_squared - self.radius * self.radius;
        let flat_tangent = flat_tangent_squared.max(0.0).sqrt();
        let scale = flat_tangent / distance_squared;
        let middle = z * flat_tangent * scale;
        let apart = x * self.radius * scale;
        let slice = outline.depth();
        Some(Silhouette {
            tangent_length: (flat_tangent_squared + y * y).max(0.0).sqrt(),
            leftmost_v: y / slice.nearest_to(middle + apart),
            rightmost_v: y / slice.nearest_to(middle - apart),
            is_round,
        })
    }

    #[inline(always)]
    fn row_span(&self, silhouette: Self::RowSetup, outline: &Outline<S>, row: Interval<S>) -> Interval<S> {
        let Some(Silhouette { tangent_length, leftmost_v, rightmost_v, is_round }) = silhouette else {
            return outline.u();
        };
        let Vec3x8 { x, y, z } = self.center;
        let slice = outline.depth();
        let (span, overlap) = if outline.is_orthographic() {
            // A row of a slice is a straight bar. The sphere is widest along the bar's line nearest to its centre.
            let gap_y = row.nearest_to(y) - y;
            let gap_z = slice.nearest_to(z) - z;
            let half_width_squared = self.radius * self.radius - gap_y * gap_y - gap_z * gap_z;
            (Interval::around(x, half_width_squared.max(0.0).sqrt()), half_width_squared)
        } else {
            // The sphere's picture is convex, so a row reaches farthest at the v nearest to that of the farthest
            // point of all. The left side is the right side of the mirror image.
            let mirrored = self.rightmost_at(-x, row.nearest_to(leftmost_v), tangent_length, slice);
            let right = self.rightmost_at(x, row.nearest_to(rightmost_v), tangent_length, slice);
            (Interval { low: -mirrored.u, high: right.u }, mirrored.overlap.max(right.overlap))
        };
        let span = span.intersection(outline.u());
        // Where the sphere misses the row, the span is made empty.
        let high = overlap.simd_ge(0.0).select(span.high, Floats::splat(x.token(), f32::MIN));
        Interval { low: span.low, high }.or_else(is_round, outline.u())
    }
}
