//! Eight-wide arithmetic, and the choice of instruction set.
//!
//! A SIMD register holds eight floats, one in each *lane*, and one instruction works on all eight. Here every lane
//! holds a different volume, in a structure-of-arrays layout:
//!
//! ```text
//!            lane 0     lane 1          lane 7
//! center.x | volume 3 | volume 4 | .. | volume 90 |
//! center.y | volume 3 | volume 4 | .. | volume 90 |
//! ```
//!
//! So the code reads as if it were written for one volume. Had the lanes been eight tiles of one volume, most would
//! be idle, since most volumes cover only one or two tiles in a row.
//!
//! Lanes cannot branch apart. In place of `if`, a comparison such as `a.simd_lt(b)` gives a *mask* with one truth
//! value for each lane, and `mask.select(x, y)` takes `x` where it is true and `y` where it is not.
//!
//! Whatever touches lanes is `#[inline(always)]`: only inlined code is compiled for the chosen instruction set. That
//! is also why such code spells out its arrays, and does not use `map`, whose closure might not be inlined.
//! Nothing uses fused multiply-add, so every instruction set gives the same lists.

use fearless_simd::{Fallback, f32x4, f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3;
use std::ops::{Add, Mul, Neg, Sub};

pub const LANES: usize = 8;

/// One float for each lane. `S` is the instruction set.
pub type Floats<S> = f32x8<S>;

/// Work that is written once and compiled for each instruction set.
pub trait Kernel {
    fn run<S: Simd>(self, simd: S);
}

/// Runs the kernel with AVX2 or NEON if allowed and present, and in portable code otherwise.
#[inline(never)]
pub fn dispatch(allow_simd: bool, kernel: impl Kernel) {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let native = fearless_simd::Level::new().as_avx2();
    #[cfg(target_arch = "aarch64")]
    let native = fearless_simd::Level::new().as_neon();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
    let native = None::<Fallback>;
    if allow_simd && let Some(simd) = native {
        simd.vectorize(
            #[inline(always)]
            || kernel.run(simd),
        );
    } else {
        kernel.run(Fallback::new());
    }
}

/// One 3D vector for each lane.
#[derive(Clone, Copy)]
pub struct Vec3x8<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vec3x8<S> {
    /// The same vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self { x: Floats::splat(simd, v.x), y: Floats::splat(simd, v.y), z: Floats::splat(simd, v.z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// This vector in the lanes that `keep` selects, and zero in the rest.
    #[inline(always)]
    pub fn or_zero(self, keep: mask32x8<S>) -> Self {
        let zero = Floats::splat(self.x.token(), 0.0);
        Self { x: keep.select(self.x, zero), y: keep.select(self.y, zero), z: keep.select(self.z, zero) }
    }

    /// Of unit length, or shorter where the vector is next to zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.dot(self).sqrt().max(1e-18).recip()
    }
}

impl<S: Simd> Add for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Neg for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: Floats<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

/// Loads eight `[x, y, z, w]` records and transposes them, so that lane `i` holds record `indices[i]`.
///
/// Each register first takes two records that lie four apart. The rest of the work then stays within the halves of the
/// registers, which is much quicker than crossing between them:
///
/// ```text
/// x0 y0 z0 w0 | x4 y4 z4 w4          x0 x1 x2 x3 | x4 x5 x6 x7
/// x1 y1 z1 w1 | x5 y5 z5 w5    →     y0 y1 y2 y3 | y4 y5 y6 y7
/// x2 y2 z2 w2 | x6 y6 z6 w6          z0 z1 z2 z3 | z4 z5 z6 z7
/// x3 y3 z3 w3 | x7 y7 z7 w7          w0 w1 w2 w3 | w4 w5 w6 w7
/// ```
#[inline(always)]
pub fn gather<S: Simd>(simd: S, records: &[[f32; 4]], indices: &[u32; LANES]) -> (Vec3x8<S>, Floats<S>) {
    let mut rows = [Floats::splat(simd, 0.0); 4];
    for (lane, row) in rows.iter_mut().enumerate() {
        let low = f32x4::load_array_ref(simd, &records[indices[lane] as usize]);
        let high = f32x4::load_array_ref(simd, &records[indices[lane + 4] as usize]);
        *row = low.combine(high);
    }
    let (xy_even, zw_even) = interleave_halves(rows[0], rows[2]);
    let (xy_odd, zw_odd) = interleave_halves(rows[1], rows[3]);
    let (x, y) = interleave_halves(xy_even, xy_odd);
    let (z, w) = interleave_halves(zw_even, zw_odd);
    (Vec3x8 { x, y, z }, w)
}

/// Makes `a0 b0 a1 b1` and `a2 b2 a3 b3`, in each half.
#[inline(always)]
fn interleave_halves<S: Simd>(a: Floats<S>, b: Floats<S>) -> (Floats<S>, Floats<S>) {
    let (a_low, a_high) = a.split();
    let (b_low, b_high) = b.split();
    (a_low.zip_low(b_low).combine(a_high.zip_low(b_high)), a_low.zip_high(b_low).combine(a_high.zip_high(b_high)))
}

/// 0 in the first lane, 1 in the next, and so on.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> u32x8<S> {
    u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// A mask that is true in the first `count` lanes.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    Floats::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).simd_lt(count.min(LANES) as f32)
}

/// Writes the lanes that `keep` selects to the front of `destination`, and returns how many they are.
///
/// No branch depends on which they are: `compress` moves them to the front, and all eight lanes are written.
#[inline(always)]
pub fn compress_into<S: Simd, T: Copy, V>(destination: &mut [T], vector: V, keep: mask32x8<S>) -> usize
where
    V: SimdBase<S, Mask = mask32x8<S>, Array = [T; LANES]>,
{
    destination[..LANES].copy_from_slice(&vector.compress(keep).to_array());
    keep.to_bitmask().count_ones() as usize
}

/// A list that is written and read eight entries at a time.
///
/// At least eight stale entries lie past its end, so that a whole register can be read from any position. An append
/// likewise writes all eight lanes, and then advances the length by only as many as it keeps.
#[derive(Clone, Debug, Default)]
pub struct LaneList<T> {
    entries: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> LaneList<T> {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn as_slice(&self) -> &[T] {
        &self.entries[..self.len]
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The eight entries from `start`, which must be less than the length.
    #[inline(always)]
    pub fn lanes(&self, start: usize) -> &[T; LANES] {
        &self.entries[start..start + LANES].as_chunks().0[0]
    }

    /// Appends the lanes that `keep` selects.
    #[inline(always)]
    pub fn push_where<S: Simd, V>(&mut self, vector: V, keep: mask32x8<S>)
    where
        V: SimdBase<S, Mask = mask32x8<S>, Array = [T; LANES]>,
    {
        let count = compress_into(self.spare(LANES), vector, keep);
        self.advance(count);
    }

    /// Room for `count` entries past the end, to be filled and then taken in by [`LaneList::advance`].
    #[inline(always)]
    pub fn spare(&mut self, count: usize) -> &mut [T] {
        while self.entries.len() < self.len + count + LANES {
            self.grow();
        }
        &mut self.entries[self.len..self.len + count]
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// Empties the list, and returns its first `count` entries to be rewritten in place. Some may be stale.
    #[inline(always)]
    pub fn take_all(&mut self, count: usize) -> &mut [T] {
        self.clear();
        self.spare(count)
    }

    #[inline(always)]
    pub fn extend(&mut self, entries: &[T]) {
        self.spare(entries.len()).copy_from_slice(entries);
        self.advance(entries.len());
    }

    /// Pads the last group of eight with copies of the last entry, so that no lane works on stale data.
    pub fn pad(&mut self) {
        if let Some(&last) = self.as_slice().last() {
            self.pad_with(last);
        }
    }

    /// Pads the last group of eight with `filler`. The length does not change.
    pub fn pad_with(&mut self, filler: T) {
        self.entries[self.len..self.len.next_multiple_of(LANES)].fill(filler);
    }

    #[cold]
    fn grow(&mut self) {
        self.entries.resize(2 * self.entries.len() + 8 * LANES, T::default());
    }
}

impl LaneList<u32> {
    /// Appends `first + i` for each bit `i` that is set.
    #[inline(always)]
    pub fn push_set_bits<S: Simd>(&mut self, simd: S, mut bits: u64, first: u32) {
        const FEW: usize = 4;
        let count = bits.count_ones() as usize;
        if count <= FEW {
            // As many numbers are written every time, so that no branch depends on how many of them count.
            for number in self.spare(FEW) {
                *number = first + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            return self.advance(count);
        }
        // Each byte serves as a mask over the eight numbers that it stands for.
        let numbers = lane_numbers(simd) + first;
        let spare = self.spare(u64::BITS as usize);
        let mut written = 0;
        for (byte, first_bit) in bits.to_le_bytes().into_iter().zip((0..).step_by(LANES)) {
            written +=
                compress_into(&mut spare[written..], numbers + first_bit, mask32x8::from_bitmask(simd, byte.into()));
        }
        self.advance(count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Notes the instruction set that it is run with.
    struct NameOfSet<'a>(&'a mut &'static str);

    impl Kernel for NameOfSet<'_> {
        fn run<S: Simd>(self, _: S) {
            *self.0 = std::any::type_name::<S>();
        }
    }

    fn instruction_set(allow_simd: bool) -> &'static str {
        let mut name = "";
        dispatch(allow_simd, NameOfSet(&mut name));
        name.rsplit("::").next().unwrap()
    }

    /// Otherwise the test that every instruction set gives the same lists would compare the portable code with itself.
    #[test]
    fn a_kernel_runs_on_the_processors_own_vectors() {
        #[cfg(target_arch = "x86_64")]
        assert_eq!(instruction_set(true), if is_x86_feature_detected!("avx2") { "Avx2" } else { "Fallback" });
        #[cfg(target_arch = "aarch64")]
        assert_eq!(instruction_set(true), "Neon");
        assert_eq!(instruction_set(false), "Fallback");
    }
}
