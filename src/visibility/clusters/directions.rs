//! Directions in view space, which serve as the normals of planes.
//!
//! Most of the planes that clip an outline stand upright or lie level on the screen. Their normals have no y, or no
//! x, and a type of their own spares them a third of the arithmetic.

use super::lanes::{Floats, Vec3x8};
use fearless_simd::prelude::*;

/// The screen's axis along the view's x.
pub const U: usize = 0;
/// The screen's axis along the view's y.
pub const V: usize = 1;

/// One direction for each lane, of any length.
pub trait Direction<S: Simd>: Copy {
    fn dot(self, vector: Vec3x8<S>) -> Floats<S>;

    fn length_squared(self) -> Floats<S>;

    /// Never less than the length, and cheaper.
    fn manhattan_length(self) -> Floats<S>;
}

impl<S: Simd> Direction<S> for Vec3x8<S> {
    #[inline(always)]
    fn dot(self, vector: Vec3x8<S>) -> Floats<S> {
        Vec3x8::dot(self, vector)
    }

    #[inline(always)]
    fn length_squared(self) -> Floats<S> {
        Vec3x8::dot(self, self)
    }

    #[inline(always)]
    fn manhattan_length(self) -> Floats<S> {
        self.x.abs() + self.y.abs() + self.z.abs()
    }
}

/// A direction in the plane of the depth and one of the screen's axes, [`U`] or [`V`].
#[derive(Clone, Copy)]
pub struct Planar<S: Simd, const AXIS: usize> {
    /// Its x or its y.
    pub side: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd, const AXIS: usize> Planar<S, AXIS> {
    /// A vector as it looks from above, for [`U`], or from beside, for [`V`].
    #[inline(always)]
    pub fn projection_of(vector: Vec3x8<S>) -> Self {
        Self { side: if AXIS == U { vector.x } else { vector.y }, z: vector.z }
    }

    /// The normal of the plane through the eye on which `side / depth` is `slope`.
    #[inline(always)]
    pub fn across_slope(slope: Floats<S>) -> Self {
        Self { side: Floats::splat(slope.token(), 1.0), z: -slope }
    }

    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        Self { side: self.z, z: -self.side }
    }
}

impl<S: Simd, const AXIS: usize> Direction<S> for Planar<S, AXIS> {
    #[inline(always)]
    fn dot(self, vector: Vec3x8<S>) -> Floats<S> {
        self.side * Self::projection_of(vector).side + self.z * vector.z
    }

    #[inline(always)]
    fn length_squared(self) -> Floats<S> {
        self.side * self.side + self.z * self.z
    }

    #[inline(always)]
    fn manhattan_length(self) -> Floats<S> {
        self.side.abs() + self.z.abs()
    }
}
