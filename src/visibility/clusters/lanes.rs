//! Eight-wide arithmetic, and the choice of instruction set.
//!
//! Whatever touches a vector is `#[inline(always)]`: only inlined code is compiled for the chosen instruction set.
//! Nothing uses fused multiply-add, so every instruction set gives the same lists.

use fearless_simd::{Fallback, f32x8, mask32x8, prelude::*};
use glam::Vec3;
use std::ops::{Add, Mul, Neg, Sub};

pub const LANES: usize = 8;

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
    match native.filter(|_| allow_simd) {
        Some(simd) => simd.vectorize(
            #[inline(always)]
            || kernel.run(simd),
        ),
        None => kernel.run(Fallback::new()),
    }
}

/// Eight 3D vectors.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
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

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.dot(self).sqrt()
    }

    /// Of unit length, or shorter where the vector is next to zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.length().max(1e-18).recip()
    }

    /// Never less than the length, and cheaper.
    #[inline(always)]
    pub fn manhattan_length(self) -> Floats<S> {
        self.x.abs() + self.y.abs() + self.z.abs()
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: Floats<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

/// Turns eight records of four floats into four vectors of eight lanes.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, records: &[[f32; 4]], indices: &[u32; LANES]) -> (Vectors<S>, Floats<S>) {
    let mut pairs = [Floats::splat(simd, 0.0); 4];
    for (pair, indices) in pairs.iter_mut().zip(indices.as_chunks::<2>().0) {
        let low = fearless_simd::f32x4::load_array_ref(simd, &records[indices[0] as usize]);
        *pair = low.combine(fearless_simd::f32x4::load_array_ref(simd, &records[indices[1] as usize]));
    }
    let ((xz_low, yw_low), (xz_high, yw_high)) = (pairs[0].deinterleave(pairs[1]), pairs[2].deinterleave(pairs[3]));
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    (Vectors { x, y, z }, w)
}

/// The first `count` lanes.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    Floats::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).simd_lt(count.min(LANES) as f32)
}

/// A list that takes and gives whole vectors. It keeps a vector's worth of valid, stale entries past its end.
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

    /// The entries from `start`, which must be less than the length.
    #[inline(always)]
    pub fn lanes(&self, start: usize) -> &[T; LANES] {
        &self.entries[start..start + LANES].as_chunks().0[0]
    }

    /// Appends the first `count` lanes.
    #[inline(always)]
    pub fn push(&mut self, lanes: [T; LANES], count: usize) {
        if self.entries.len() < self.len + 2 * LANES {
            self.grow();
        }
        self.entries[self.len..self.len + LANES].copy_from_slice(&lanes);
        self.len += count;
    }

    /// Appends the lanes that `keep` selects, with no branch on which they are.
    #[inline(always)]
    pub fn push_where<S: Simd, V>(&mut self, vector: V, keep: mask32x8<S>)
    where
        V: SimdBase<S, Mask = mask32x8<S>, Array = [T; LANES]>,
    {
        self.push(vector.compress(keep).to_array(), keep.to_bitmask().count_ones() as usize);
    }

    /// Whole vectors, the last of them ending in stale entries.
    pub fn vectors(&self) -> &[[T; LANES]] {
        self.entries[..self.len.next_multiple_of(LANES)].as_chunks().0
    }

    /// Like [`LaneList::push_where`] for each of at most `count` vectors, but with the length kept in a register.
    #[inline(always)]
    pub fn extend_where<S: Simd, V>(&mut self, count: usize, mut vector_at: impl FnMut(usize) -> (V, mask32x8<S>))
    where
        V: SimdBase<S, Mask = mask32x8<S>, Array = [T; LANES]>,
    {
        while self.entries.len() < self.len + (count + 1) * LANES {
            self.grow();
        }
        let (entries, mut len) = (&mut self.entries[..], self.len);
        for index in 0..count {
            let (vector, keep) = vector_at(index);
            entries[len..len + LANES].copy_from_slice(&vector.compress(keep).to_array());
            len += keep.to_bitmask().count_ones() as usize;
        }
        self.len = len;
    }

    /// Fills the last vector with copies of the last entry, so that every lane of it is a real one.
    pub fn pad(&mut self) {
        self.as_slice().last().copied().into_iter().for_each(|last| self.pad_with(last));
    }

    /// Fills the last vector with this.
    pub fn pad_with(&mut self, filler: T) {
        self.entries[self.len..self.len.next_multiple_of(LANES)].fill(filler);
    }

    #[cold]
    fn grow(&mut self) {
        self.entries.resize(2 * self.entries.len() + 8 * LANES, T::default());
    }
}
