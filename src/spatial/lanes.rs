//! Eight boxes at a time.
//!
//! Whatever touches a vector is `#[inline(always)]`, since only inlined code is compiled for the instruction set that
//! is chosen at run time. Each test rounds exactly as its counterpart for one box does.

use super::{NONE, Observer, Step};
use crate::geometry::{Aabb, Frustum, Ray};
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

pub const LANES: usize = 8;

/// Runs an expression with the best instruction set at hand.
///
/// Each set is another copy of every query, so on x86-64 there are only two: AVX2, and what every processor has.
macro_rules! with_simd {
    ($simd:ident => $work:expr) => {{
        let level = fearless_simd::Level::new();
        #[cfg(target_arch = "x86_64")]
        match (level.as_avx2(), level.as_sse2()) {
            (Some($simd), _) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $work,
            ),
            (None, Some($simd)) => $work,
            (None, None) => unreachable!("SSE2 is part of x86-64"),
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            fearless_simd::dispatch!(level, $simd => $work)
        }
    }};
}
pub(crate) use with_simd;

/// Eight boxes, each with the number of what it holds. Unused lanes have an empty box and `NONE`.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct BoxLanes {
    /// Indexed by `[axis][is the high side][lane]`.
    sides: [[[f32; LANES]; 2]; 3],
    pub numbers: [u32; LANES],
}

/// Where eight boxes lie relative to a shape, with a bit for each.
pub struct LaneMasks {
    /// The boxes that are not outside it.
    pub touching: u32,
    /// The boxes that are wholly inside it.
    pub inside: u32,
}

/// The corner of a box that is tested against a plane.
#[derive(Clone, Copy, PartialEq)]
pub enum Corner {
    /// The farthest in the direction of the plane's normal. If it is outside, the whole box is.
    Innermost,
    /// The opposite one. If it is inside, the whole box is.
    Outermost,
}

/// Reports a test of the item in each lane that is in use.
#[inline(always)]
pub fn observe_tests(items: &[u32; LANES], observer: &mut impl Observer) {
    for &item in items {
        if item != NONE {
            observer.step(Step::Tested(item));
        }
    }
}

/// The positions of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl BoxLanes {
    pub const EMPTY: Self =
        Self { sides: [[[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]; 3], numbers: [NONE; LANES] };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Aabb {
        let [x, y, z] = &self.sides;
        let corner = |side: usize| Vec3::new(x[side][lane], y[side][lane], z[side][lane]);
        Aabb { min: corner(0), max: corner(1) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, number: u32, bounds: &Aabb) {
        for (axis, [low, high]) in self.sides.iter_mut().enumerate() {
            low[lane] = bounds.min[axis];
            high[lane] = bounds.max[axis];
        }
        self.numbers[lane] = number;
    }

    /// The number and box of each lane in use.
    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (u32, Aabb)> {
        (0..LANES).filter(|&lane| self.numbers[lane] != NONE).map(|lane| (self.numbers[lane], self.get(lane)))
    }

    /// A bit for each lane in use.
    #[inline(always)]
    pub fn used<S: Simd>(&self, simd: S) -> u32 {
        fearless_simd::u32x8::load_array_ref(simd, &self.numbers).simd_ne(NONE).to_bitmask() as u32
    }

    #[inline(always)]
    fn side<S: Simd>(&self, simd: S, axis: usize, is_high: bool) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.sides[axis][usize::from(is_high)])
    }

    /// Where the boxes lie relative to `other`.
    #[inline(always)]
    pub fn against_box<S: Simd>(&self, simd: S, other: &Aabb) -> LaneMasks {
        let mut overlaps = fearless_simd::mask32x8::splat(simd, true);
        let mut within = overlaps;
        for axis in 0..3 {
            let low = self.side(simd, axis, false);
            let high = self.side(simd, axis, true);
            overlaps &= low.simd_le(other.max[axis]) & high.simd_ge(other.min[axis]);
            within &= low.simd_ge(other.min[axis]) & high.simd_le(other.max[axis]);
        }
        LaneMasks { touching: overlaps.to_bitmask() as u32, inside: within.to_bitmask() as u32 }
    }

    /// A bit for each box whose `corner` is inside every plane.
    #[inline(always)]
    pub fn inside_planes<S: Simd>(&self, simd: S, frustum: &Frustum, corner: Corner) -> u32 {
        let is_innermost = corner == Corner::Innermost;
        let mut inside = fearless_simd::mask32x8::splat(simd, true);
        for (plane, faces_up) in frustum.planes().iter().zip(&frustum.faces_up) {
            let x = self.side(simd, 0, faces_up[0] == is_innermost) * plane.x;
            let y = self.side(simd, 1, faces_up[1] == is_innermost) * plane.y;
            let z = self.side(simd, 2, faces_up[2] == is_innermost) * plane.z;
            inside &= (x + y + z + plane.w).simd_ge(0.0);
        }
        inside.to_bitmask() as u32
    }
}

/// A ray, ready to be tested against eight boxes.
pub struct RayLanes<S: Simd> {
    simd: S,
    origin: [f32x8<S>; 3],
    inverse: [f32x8<S>; 3],
    /// `inverse` times [`Ray::SLACK`], for the far sides.
    slack_inverse: [f32x8<S>; 3],
    /// For each axis, whether the ray goes toward lower values, and so enters a box by its high side.
    is_falling: [bool; 3],
}

impl<S: Simd> RayLanes<S> {
    #[inline(always)]
    pub fn new(simd: S, ray: &Ray) -> Self {
        Self {
            simd,
            origin: splat(simd, ray.origin()),
            inverse: splat(simd, ray.inverse),
            slack_inverse: splat(simd, ray.inverse * Ray::SLACK),
            is_falling: ray.inverse.cmplt(Vec3::ZERO).into(),
        }
    }

    /// A bit for each box that the ray enters within `limit`, and the distances at which it does.
    #[inline(always)]
    pub fn entries(&self, boxes: &BoxLanes, limit: f32) -> (u32, [f32; LANES]) {
        let mut enters = f32x8::splat(self.simd, 0.0);
        let mut leaves = f32x8::splat(self.simd, limit);
        for axis in 0..3 {
            let origin = self.origin[axis];
            let is_falling = self.is_falling[axis];
            let near = (boxes.side(self.simd, axis, is_falling) - origin) * self.inverse[axis];
            let far = (boxes.side(self.simd, axis, !is_falling) - origin) * self.slack_inverse[axis];
            // A ray in the plane of a face gives a NaN, which must be ignored. On x86 the quick forms of min and max
            // do that, since they return their second operand if either is a NaN.
            if cfg!(target_arch = "x86_64") {
                enters = near.max(enters);
                leaves = far.min(leaves);
            } else {
                enters = near.max_precise(enters);
                leaves = far.min_precise(leaves);
            }
        }
        (enters.simd_le(leaves).to_bitmask() as u32, enters.to_array())
    }
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, vector: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_query_runs_on_the_processors_own_vectors() {
        let instruction_set: &str = with_simd!(simd => std::any::type_name_of_val(&simd));
        #[cfg(target_arch = "x86_64")]
        assert!(instruction_set.ends_with(if is_x86_feature_detected!("avx2") { "::Avx2" } else { "::Sse2" }));
        #[cfg(target_arch = "aarch64")]
        assert!(instruction_set.ends_with("::Neon"), "{instruction_set}");
    }
}
