use super::{Aabb, Triangle};
use glam::{Vec2, Vec3};

/// A half-line, or a part of one. Distances along it count in lengths of its direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
    reach: f32,
    /// A zero component gives an infinity of the same sign.
    pub(crate) inverse: Vec3,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// How far along the ray.
    pub distance: f32,
    /// The weights of the second and third corners at that point.
    pub weights: Vec2,
}

impl Ray {
    /// Stretches the distance at which a ray leaves a box by more than its rounding error, so that no graze is lost.
    pub(crate) const SLACK: f32 = 1.0 + 8.0 * f32::EPSILON;

    /// A ray without end. One that is not finite hits nothing.
    #[inline]
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        // Zero times a number is zero, unless that is infinite or NaN.
        let is_finite = (0.0 * origin + 0.0 * direction).element_sum() == 0.0;
        let reach = if is_finite { f32::MAX } else { -1.0 };
        Self { origin, direction, reach, inverse: direction.recip() }
    }

    /// The segment that is at `start` at distance 0, and ends at `end` at distance 1.
    #[inline]
    pub fn between(start: Vec3, end: Vec3) -> Self {
        Self::new(start, end - start).up_to(1.0)
    }

    /// The same ray, cut off at a distance.
    #[inline]
    pub fn up_to(self, distance: f32) -> Self {
        Self { reach: self.reach.min(distance), ..self }
    }

    /// Where it starts.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The way it goes, as given.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The distance at which it ends.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// The point at a distance.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + distance * self.direction
    }

    /// The distance at which the ray enters a box: 0 if it starts within. A ray that runs along a face enters.
    #[inline]
    pub fn entry(&self, bounds: &Aabb) -> Option<f32> {
        let [enters, leaves] = self.span(bounds);
        (enters <= leaves).then_some(enters)
    }

    /// The slab test: the distances at which the ray enters and leaves, which are out of order if it misses.
    #[inline]
    pub(crate) fn span(&self, bounds: &Aabb) -> [f32; 2] {
        let is_falling = self.inverse.cmplt(Vec3::ZERO);
        let near = (Vec3::select(is_falling, bounds.max, bounds.min) - self.origin) * self.inverse;
        let far = (Vec3::select(is_falling, bounds.min, bounds.max) - self.origin) * (self.inverse * Self::SLACK);
        // A ray in the plane of a face gives 0 times infinity. That NaN loses each comparison, and so sets no limit.
        [
            near.to_array().into_iter().fold(0.0, |latest, one| if one > latest { one } else { latest }),
            far.to_array().into_iter().fold(self.reach, |earliest, one| if one < earliest { one } else { earliest }),
        ]
    }

    /// Where the ray meets either side of a triangle. No ray slips between triangles that share an edge or a corner.
    #[inline]
    pub fn crossing(&self, triangle: &Triangle) -> Option<Crossing> {
        let shear = Shear::of(self);
        shear.crossing(triangle.corners.map(|corner| shear.axes.map(|axis| corner[axis])), self.reach)
    }
}

/// The map that takes a ray to the z axis, as in Woop, Benthin and Wald's "Watertight Ray/Triangle Intersection".
///
/// A corner lands in the same place for every triangle that has it, which is what leaves no cracks.
#[derive(Clone, Copy)]
pub(crate) struct Shear {
    /// The axes that become x, y and z.
    pub axes: [usize; 3],
    /// In the order of `axes`.
    pub origin: [f32; 3],
    /// How far the ray goes in x and y for each unit of z.
    pub slopes: [f32; 2],
    pub distance_per_z: f32,
}

impl Shear {
    #[inline]
    pub fn of(ray: &Ray) -> Self {
        // The longest component, found with no branch, since the next ray's will be another.
        let Vec3 { x, y, z } = ray.direction.abs();
        let along = usize::from(y > x).max(2 * usize::from((z > x) & (z > y)));
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][along];
        let [origin, direction, inverse] = [ray.origin, ray.direction, ray.inverse].map(|vector| vector.to_array());
        Self {
            axes,
            origin: [origin[axes[0]], origin[axes[1]], origin[along]],
            slopes: [direction[axes[0]] * inverse[along], direction[axes[1]] * inverse[along]],
            distance_per_z: inverse[along],
        }
    }

    /// Takes corners whose coordinates are in the order of `axes`.
    #[inline(always)]
    pub fn crossing(&self, [a, b, c]: [[f32; 3]; 3], reach: f32) -> Option<Crossing> {
        let sheared = |[x, y, z]: [f32; 3]| {
            let (x, y, z) = (x - self.origin[0], y - self.origin[1], z - self.origin[2]);
            Vec3::new(x - self.slopes[0] * z, y - self.slopes[1] * z, z)
        };
        self.crossing_of_sheared([sheared(a), sheared(b), sheared(c)], reach)
    }

    /// Takes corners that have been through the map.
    #[inline(always)]
    pub fn crossing_of_sheared(&self, [a, b, c]: [Vec3; 3], reach: f32) -> Option<Crossing> {
        let (a, b, c) = (a.as_dvec3(), b.as_dvec3(), c.as_dvec3());
        // Products of two `f32`s are exact in an `f64`, so these signs are too.
        let (u, v, w) = (c.x * b.y - c.y * b.x, a.x * c.y - a.y * c.x, b.x * a.y - b.y * a.x);
        let is_within = ((u >= 0.0) & (v >= 0.0) & (w >= 0.0)) | ((u <= 0.0) & (v <= 0.0) & (w <= 0.0));
        let scale = (u + v + w).recip();
        let distance = ((u * a.z + v * b.z + w * c.z) * scale) as f32 * self.distance_per_z;
        (is_within & (distance >= 0.0) & (distance <= reach))
            .then(|| Crossing { distance: distance.abs(), weights: Vec2::new((v * scale) as f32, (w * scale) as f32) })
    }
}
