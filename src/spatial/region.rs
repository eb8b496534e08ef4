//! The shapes of overlap queries.

use super::lanes::{BoxLanes, Corner, LANES, LaneMasks};
use crate::geometry::{Aabb, Capsule, Containment, Frustum, Ray, Sphere, Triangle};
use fearless_simd::Simd;
use glam::{DVec4, Vec3};

/// A shape that a structure can be searched with: a point, box, sphere, capsule, ray or frustum, or your own.
pub trait Region {
    /// Where `bounds` lies. If a box is outside or inside, so must be every box within it.
    fn classify(&self, bounds: &Aabb) -> Containment;

    /// Whether an item with this box is an answer. It may refuse a box that is crossing, but must refuse
    /// one that is outside and accept one that is inside.
    #[inline]
    fn touches(&self, bounds: &Aabb) -> bool {
        self.classify(bounds) != Containment::Outside
    }

    /// A box around the shape, which may be infinite. It lets a structure skip the cells that lie outside.
    ///
    /// A shape that gives one makes a promise: if it touches a box, and that box is cut into parts, at least one part
    /// is not classified as outside. A frustum cannot promise that, since its test passes some boxes beyond its
    /// corners.
    #[inline]
    fn extent(&self) -> Option<Aabb> {
        None
    }

    /// Whether it is certain that the shape touches no box within a sphere. Saying no is always safe: a
    /// [`SphereTree`](super::SphereTree) then classifies the box around the sphere.
    #[inline]
    fn misses_sphere(&self, _sphere: &Sphere) -> bool {
        false
    }

    /// [`Region::classify`] for eight boxes.
    #[doc(hidden)]
    #[inline(always)]
    fn classify_lanes<S: Simd>(&self, _: S, boxes: &BoxLanes) -> LaneMasks
    where
        Self: Sized,
    {
        let results: [_; LANES] = std::array::from_fn(|lane| self.classify(&boxes.get(lane)));
        LaneMasks {
            touching: mask(|lane| results[lane] != Containment::Outside),
            inside: mask(|lane| results[lane] == Containment::Inside),
        }
    }

    /// A bit for each box that the shape touches.
    #[doc(hidden)]
    #[inline(always)]
    fn touch_lanes<S: Simd>(&self, _: S, boxes: &BoxLanes) -> u32
    where
        Self: Sized,
    {
        mask(|lane| self.touches(&boxes.get(lane)))
    }
}

/// A shape that a mesh can be searched with.
pub trait TriangleRegion: Region {
    /// Whether the shape shares a point with the triangle.
    fn touches_triangle(&self, triangle: &Triangle) -> bool;
}

fn mask(is_set: impl Fn(usize) -> bool) -> u32 {
    (0..LANES).fold(0, |mask, lane| mask | u32::from(is_set(lane)) << lane)
}

/// How far apart a sphere and a shape must be before no test of a box within the sphere can round its way to touching.
///
/// `magnitude` is at least that of the shape's coordinates. It is infinite where squares could overflow.
#[inline]
pub(super) fn rounding_gap(sphere: &Sphere, magnitude: f32) -> f32 {
    let magnitude = magnitude + magnitude_of(sphere.center) + sphere.radius;
    if magnitude < 1e18 { 1e-5 * magnitude + 1e-18 } else { f32::INFINITY }
}

#[inline]
pub(super) fn magnitude_of(point: Vec3) -> f32 {
    point.abs().element_sum()
}

/// Whether a sphere lies beyond a distance from the first `length` of a line, which counts in lengths of `along`.
fn is_beyond_line(sphere: &Sphere, start: Vec3, along: Vec3, length: f32, distance: f32) -> bool {
    let to_center = sphere.center.as_dvec3() - start.as_dvec3();
    let along = along.as_dvec3();
    let share = to_center.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    let gap = to_center.distance(share.min(length.into()).max(0.0) * along) as f32;
    gap > distance + sphere.radius + rounding_gap(sphere, magnitude_of(start) + distance.abs())
}

#[inline]
fn containment(overlaps: bool, contains: bool) -> Containment {
    match (overlaps, contains) {
        (false, _) => Containment::Outside,
        (true, false) => Containment::Crossing,
        (true, true) => Containment::Inside,
    }
}

impl Region for Frustum {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        Frustum::classify(self, bounds)
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        // A plane's normal may have any length. Its square could underflow in an `f32`, and so can the test of a box.
        let reach = f64::from(sphere.radius + rounding_gap(sphere, 0.0));
        let center = sphere.center.as_dvec3().extend(1.0);
        let is_behind =
            |plane: DVec4| plane.dot(center) < -reach * plane.truncate().length() - f64::from(f32::MIN_POSITIVE);
        self.planes().iter().any(|plane| is_behind(plane.as_dvec4()))
    }

    #[inline(always)]
    fn classify_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> LaneMasks {
        LaneMasks {
            touching: boxes.inside_planes(simd, self, Corner::Innermost),
            inside: boxes.inside_planes(simd, self, Corner::Outermost),
        }
    }

    #[inline(always)]
    fn touch_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> u32 {
        boxes.inside_planes(simd, self, Corner::Innermost)
    }
}

impl Region for Aabb {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        containment(self.overlaps(bounds), self.contains(bounds))
    }

    fn extent(&self) -> Option<Aabb> {
        Some(*self)
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        self.is_valid() && Near { bounds: *self, distance: 0.0 }.misses_sphere(sphere)
    }

    #[inline(always)]
    fn classify_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> LaneMasks {
        boxes.against_box(simd, self)
    }

    #[inline(always)]
    fn touch_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> u32 {
        boxes.against_box(simd, self).touching
    }
}

impl Region for Vec3 {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        containment(bounds.overlaps(&Aabb::at(*self)), false)
    }

    fn extent(&self) -> Option<Aabb> {
        Some(Aabb::at(*self))
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        Aabb::at(*self).misses_sphere(sphere)
    }
}

/// Everything within a distance of a box.
pub(super) struct Near {
    pub bounds: Aabb,
    pub distance: f32,
}

/// The square with the sign kept, so that nothing is within a negative distance.
#[inline]
fn signed_square(distance: f32) -> f32 {
    distance * distance.abs()
}

impl Region for Near {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        containment(self.bounds.distance_squared(bounds) <= signed_square(self.distance), false)
    }

    fn extent(&self) -> Option<Aabb> {
        // The square of a gap under 1e-18 can round to zero, and then passes the test above. So does any gap if the
        // distance's own square overflows.
        let is_bounded = signed_square(self.distance) != f32::INFINITY;
        is_bounded.then(|| self.bounds.grown(self.distance + 1e-18).padded_for_rounding())
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        let reach = self.distance + sphere.radius + rounding_gap(sphere, self.distance.abs());
        self.bounds.distance_squared(&Aabb::at(sphere.center)) > reach * reach
    }
}

impl Region for Sphere {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        let to_farthest = (bounds.max - self.center).max(self.center - bounds.min);
        let overlaps = Near { bounds: Aabb::at(self.center), distance: self.radius }.touches(bounds);
        containment(overlaps, to_farthest.length_squared() <= self.radius * self.radius)
    }

    fn extent(&self) -> Option<Aabb> {
        Near { bounds: Aabb::at(self.center), distance: self.radius }.extent()
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        Near { bounds: Aabb::at(self.center), distance: self.radius }.misses_sphere(sphere)
    }
}

impl Region for Ray {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        containment(self.entry(bounds).is_some(), false)
    }

    fn extent(&self) -> Option<Aabb> {
        Some(Aabb::from_points([self.origin(), self.at(self.reach())]).padded_for_rounding())
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        // Along a very long direction, the distance to a box just behind the origin underflows to zero.
        let underflow = magnitude_of(self.direction()) * f32::MIN_POSITIVE;
        is_beyond_line(sphere, self.origin(), self.direction(), self.reach(), underflow)
    }
}

impl Region for Capsule {
    /// Tests the axis against the box grown by the radius. That passes too much near the edges, which `touches` mends.
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        Ray::between(self.start, self.end).classify(&bounds.grown(self.radius))
    }

    #[inline]
    fn touches(&self, bounds: &Aabb) -> bool {
        self.classify(bounds) != Containment::Outside
            && self.axis_distance_squared(bounds) <= signed_square(self.radius)
    }

    fn extent(&self) -> Option<Aabb> {
        Some(self.bounds().padded_for_rounding())
    }

    #[inline]
    fn misses_sphere(&self, sphere: &Sphere) -> bool {
        is_beyond_line(sphere, self.start, self.end - self.start, 1.0, self.radius)
    }
}

impl TriangleRegion for Aabb {
    fn touches_triangle(&self, triangle: &Triangle) -> bool {
        triangle.overlaps(self)
    }
}

impl TriangleRegion for Sphere {
    fn touches_triangle(&self, triangle: &Triangle) -> bool {
        self.touches(&Aabb::at(triangle.closest_point(self.center)))
    }
}

impl TriangleRegion for Capsule {
    fn touches_triangle(&self, triangle: &Triangle) -> bool {
        let [on_axis, on_triangle] = self.closest_points(triangle);
        on_axis.distance_squared(on_triangle) <= signed_square(self.radius)
    }
}

impl TriangleRegion for Ray {
    fn touches_triangle(&self, triangle: &Triangle) -> bool {
        self.crossing(triangle).is_some()
    }
}

impl TriangleRegion for Frustum {
    /// Clips the triangle by each plane in turn, and sees whether anything is left.
    fn touches_triangle(&self, triangle: &Triangle) -> bool {
        // A plane adds at most one corner to a convex polygon. Rounding can dent it, so there is room for more.
        let mut polygon = [Vec3::ZERO; 16];
        polygon[..3].copy_from_slice(&triangle.corners);
        let mut count = 3;
        for plane in self.planes() {
            let unclipped = polygon;
            let unclipped_count = std::mem::take(&mut count);
            let mut keep = |corner| {
                if count < polygon.len() {
                    polygon[count] = corner;
                    count += 1;
                }
            };
            for i in 0..unclipped_count {
                let from = unclipped[i];
                let to = unclipped[(i + 1) % unclipped_count];
                let from_distance = plane.dot(from.extend(1.0));
                let to_distance = plane.dot(to.extend(1.0));
                if from_distance >= 0.0 {
                    keep(from);
                }
                if (from_distance >= 0.0) != (to_distance >= 0.0) {
                    keep(from.lerp(to, from_distance / (from_distance - to_distance)));
                }
            }
        }
        count > 0
    }
}
