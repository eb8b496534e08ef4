use glam::{Affine3A, BVec3, Vec3, Vec3A};

/// An axis-aligned box. Its surface belongs to it, so boxes that only touch do overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// Holds no point, and leaves any box unchanged in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box that extends `half_extents` to each side of `center`.
    #[inline]
    pub fn around(center: Vec3, half_extents: Vec3) -> Self {
        Self { min: center - half_extents, max: center + half_extents }
    }

    /// The box that holds just one point.
    #[inline]
    pub fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest box that holds all the points.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self::at(point)))
    }

    /// Whether the corners are finite and in order. Spatial structures take only such boxes.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.min.cmple(self.max).all() && (self.max - self.min).is_finite()
    }

    /// The point halfway between the corners.
    #[inline]
    pub fn center(&self) -> Vec3 {
        0.5 * self.min + 0.5 * self.max
    }

    /// The full length of each side.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The area of all six faces; zero for an empty box.
    #[inline]
    pub fn surface_area(&self) -> f32 {
        let size = self.size().max(Vec3::ZERO);
        2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What the boxes share. Its corners are out of order if they do not overlap.
    #[inline]
    pub fn intersection(&self, other: &Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The square of the least distance between the boxes: 0 if they overlap.
    #[inline]
    pub fn distance_squared(&self, other: &Self) -> f32 {
        Vec3::ZERO.max((self.min - other.max).max(other.min - self.max)).length_squared()
    }

    /// The box with every face moved outward by `margin`.
    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether all of `other` lies in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    /// The smallest axis-aligned box around this one after a transform.
    #[inline]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        Self::around(transform.transform_point3(self.center()), transform.matrix3.abs() * (0.5 * self.size()))
    }

    /// Bits 0, 1 and 2 of a corner's index choose the high side in x, y and z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The box grown by more than the rounding error of any test on coordinates of its magnitude.
    #[inline]
    pub(crate) fn padded_for_rounding(&self) -> Self {
        self.grown(32.0 * f32::EPSILON * self.min.abs().max(self.max.abs()).max_element())
    }
}

impl FromIterator<Aabb> for Aabb {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Aabb>>(boxes: I) -> Self {
        let grow = |(min, max): (Vec3A, Vec3A), one: Aabb| (min.min(one.min.into()), max.max(one.max.into()));
        let (min, max) = boxes.into_iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), grow);
        Self { min: min.into(), max: max.into() }
    }
}
