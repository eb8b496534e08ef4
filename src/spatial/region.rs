//! The shapes of overlap queries.

use super::lanes::{BoxLanes, LANES};
use crate::geometry::{Aabb, Capsule, Containment, Frustum, Ray, Sphere, Triangle};
use fearless_simd::Simd;
use glam::Vec3;

/// A shape that a structure can be searched with: a point, box, sphere, capsule, ray or frustum, or your own.
pub trait Region {
    /// Where `bounds` lies. If a box is outside or inside, so must be every box within it.
    fn classify(&self, bounds: &Aabb) -> Containment;

    /// Whether an item with this box is an answer. It may refuse a crossing box, but must follow the other two cases.
    #[inline]
    fn touches(&self, bounds: &Aabb) -> bool {
        self.classify(bounds) != Containment::Outside
    }

    /// A box around the shape, which may be infinite. It lets a structure skip the cells that lie outside.
    ///
    /// To give one is to promise that however a box that the shape touches is cut up, some part is not outside. A
    /// frustum's test, which passes some boxes beyond its corners, cannot promise that.
    #[inline]
    fn extent(&self) -> Option<Aabb> {
        None
    }

    /// A bit for each box that is not outside, and a bit for each that is inside.
    #[doc(hidden)]
    #[inline(always)]
    fn classify_lanes<S: Simd>(&self, _: S, boxes: &BoxLanes) -> [u32; 2]
    where
        Self: Sized,
    {
        let places: [_; LANES] = std::array::from_fn(|lane| self.classify(&boxes.get(lane)));
        [mask(|lane| places[lane] != Containment::Outside), mask(|lane| places[lane] == Containment::Inside)]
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

    #[inline(always)]
    fn classify_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> [u32; 2] {
        [boxes.inside_planes(simd, self, true), boxes.inside_planes(simd, self, false)]
    }

    #[inline(always)]
    fn touch_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> u32 {
        boxes.inside_planes(simd, self, true)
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

    #[inline(always)]
    fn classify_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> [u32; 2] {
        boxes.against_box(simd, self)
    }

    #[inline(always)]
    fn touch_lanes<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> u32 {
        boxes.against_box(simd, self)[0]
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
}

/// Everything within a distance of a box.
pub(super) struct Near(pub Aabb, pub f32);

impl Region for Near {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        containment(self.0.distance_squared(bounds) <= self.1 * self.1.abs(), false)
    }

    fn extent(&self) -> Option<Aabb> {
        // The square of a shorter gap than this rounds to zero.
        Some(self.0.grown(self.1 + 1e-18).padded_for_rounding())
    }
}

impl Region for Sphere {
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        let to_farthest = (bounds.max - self.center).max(self.center - bounds.min);
        let overlaps = Near(Aabb::at(self.center), self.radius).touches(bounds);
        containment(overlaps, to_farthest.length_squared() <= self.radius * self.radius)
    }

    fn extent(&self) -> Option<Aabb> {
        Near(Aabb::at(self.center), self.radius).extent()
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
}

impl Region for Capsule {
    /// The segment against the grown box, which is square where it should be round.
    #[inline]
    fn classify(&self, bounds: &Aabb) -> Containment {
        Ray::between(self.start, self.end).classify(&bounds.grown(self.radius))
    }

    #[inline]
    fn touches(&self, bounds: &Aabb) -> bool {
        self.classify(bounds) != Containment::Outside
            && self.axis_distance_squared(bounds) <= self.radius * self.radius.abs()
    }

    fn extent(&self) -> Option<Aabb> {
        Some(self.bounds().padded_for_rounding())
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
        on_axis.distance_squared(on_triangle) <= self.radius * self.radius.abs()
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
        // A plane adds at most one corner to a convex polygon; the rest of the room is for rounding.
        let (mut polygon, mut count) = ([Vec3::ZERO; 16], 3);
        polygon[..3].copy_from_slice(&triangle.corners);
        for plane in self.planes() {
            let (before, count_before) = (polygon, std::mem::take(&mut count));
            for i in 0..count_before {
                let (from, to) = (before[i], before[(i + 1) % count_before]);
                let [from_height, to_height] = [from, to].map(|corner| plane.dot(corner.extend(1.0)));
                let cut = from.lerp(to, from_height / (from_height - to_height));
                for (corner, is_kept) in [(from, from_height >= 0.0), (cut, (from_height >= 0.0) != (to_height >= 0.0))]
                {
                    if is_kept && count < polygon.len() {
                        (polygon[count], count) = (corner, count + 1);
                    }
                }
            }
        }
        count > 0
    }
}
