//! Rays against a mesh, eight boxes or eight triangles at a time.

use super::Bvh;
use super::wide_nodes::{Leaves, WideNodes, leaf_index};
use crate::geometry::{Aabb, Ray, Shear, Triangle};
use crate::spatial::lanes::{LANES, RayLanes, observe_tests, set_lanes, with_simd};
use crate::spatial::walk::STOP;
use crate::spatial::{NONE, Observer, Step, bytes_of};
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::Vec3;
use std::ops::Range;

/// A wide BVH whose leaves hold copies of the triangles.
#[derive(Clone, Debug)]
pub(super) struct WideTriangles {
    inner: WideNodes,
    packets: Vec<Packet>,
}

/// Compared field by field, so that the lower number wins among equal distances.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct TriangleHit {
    pub distance: f32,
    pub triangle: u32,
}

/// The triangles of one leaf.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Packet {
    /// Indexed by `[axis][corner][lane]`.
    coordinates: [[[f32; LANES]; 3]; 3],
    /// `NONE` in the unused lanes.
    triangles: [u32; LANES],
}

impl WideTriangles {
    /// No leaf of `binary` may have more than eight triangles.
    pub fn of(binary: &Bvh, triangles: &[Triangle]) -> Self {
        let mut packets = Vec::with_capacity(binary.nodes.len().div_ceil(2));
        let area_before = running_areas(binary, triangles);
        // A ray that wants any hit does best to try first what is most likely to stop it for the least work: a box
        // that its triangles fill, with few levels below it.
        let priority = |bounds: &Aabb, positions: Range<usize>| {
            let filled_share =
                (area_before[positions.end] - area_before[positions.start]) as f32 / bounds.surface_area();
            let levels = 1.0 + (positions.len() as f32 / LANES as f32).max(1.0).log2();
            filled_share / (levels * levels)
        };
        let inner = WideNodes::collapse(binary, priority, |number, positions| {
            if leaf_index(number).is_none() {
                return;
            }
            let packet = packets.push_mut(Packet { coordinates: [[[0.0; LANES]; 3]; 3], triangles: [NONE; LANES] });
            for (lane, &triangle) in (0..LANES).zip(&binary.items[positions]) {
                packet.triangles[lane] = triangle;
                for (corner, point) in triangles[triangle as usize].corners.iter().enumerate() {
                    for axis in 0..3 {
                        packet.coordinates[axis][corner][lane] = point[axis];
                    }
                }
            }
        });
        Self { inner, packets }
    }

    pub fn heap_bytes(&self) -> usize {
        bytes_of(&self.inner.nodes) + bytes_of(&self.packets)
    }

    /// The closest triangle that the ray crosses if `IS_CLOSEST`, and otherwise the first that is found.
    #[inline]
    pub fn cast<const IS_CLOSEST: bool>(&self, ray: &Ray, observer: impl Observer) -> Option<TriangleHit> {
        let best = TriangleHit { distance: ray.reach(), triangle: NONE };
        let mut search = Search::<_, IS_CLOSEST> { packets: &self.packets, shear: Shear::of(ray), best, observer };
        with_simd!(simd => self.inner.cast::<IS_CLOSEST, _>(simd, ray, &mut search));
        (search.best.triangle != NONE).then_some(search.best)
    }
}

/// For each position in the order of the leaves, and for their end: the area of all the triangles before it.
fn running_areas(binary: &Bvh, triangles: &[Triangle]) -> Vec<f64> {
    let mut sums = Vec::with_capacity(binary.items.len() + 1);
    let mut sum = 0.0;
    sums.push(sum);
    for &triangle in &binary.items {
        let [a, b, c] = triangles[triangle as usize].corners.map(|corner| corner.as_dvec3());
        sum += 0.5 * (b - a).cross(c - a).length();
        sums.push(sum);
    }
    sums
}

struct Search<'a, O, const IS_CLOSEST: bool> {
    packets: &'a [Packet],
    shear: Shear,
    best: TriangleHit,
    observer: O,
}

impl<S: Simd, O: Observer, const IS_CLOSEST: bool> Leaves<S> for Search<'_, O, IS_CLOSEST> {
    #[inline(always)]
    fn observer(&mut self) -> &mut impl Observer {
        &mut self.observer
    }

    #[inline(always)]
    fn test(&mut self, simd: S, leaf: usize, _: &RayLanes<S>, mut limit: f32) -> f32 {
        let packet = &self.packets[leaf];
        observe_tests(&packet.triangles, &mut self.observer);
        let [x, y, z] = self.shear.axes;
        let axes = [&packet.coordinates[x], &packet.coordinates[y], &packet.coordinates[z]];
        let used = fearless_simd::u32x8::load_array_ref(simd, &packet.triangles).simd_ne(NONE);
        let sheared = Sheared::of(simd, axes, &self.shear);
        let candidates = used & !sheared.passes_aside() & !sheared.is_out_of_reach(&self.shear, self.best.distance);
        for lane in set_lanes(candidates.to_bitmask() as u32) {
            let Some(crossing) = self.shear.crossing_of_sheared(sheared.corners(lane), self.best.distance) else {
                continue;
            };
            let hit = TriangleHit { distance: crossing.distance, triangle: packet.triangles[lane] };
            if hit < self.best {
                self.observer.step(Step::Hit(hit.triangle));
                self.best = hit;
                limit = limit.min(hit.distance * Ray::SLACK);
                if !IS_CLOSEST {
                    return STOP;
                }
            }
        }
        limit
    }
}

/// The corners of eight triangles, in the space where the ray is the z axis.
struct Sheared<S: Simd> {
    x: [f32x8<S>; 3],
    y: [f32x8<S>; 3],
    z: [f32x8<S>; 3],
}

impl<S: Simd> Sheared<S> {
    /// It rounds exactly as [`Shear::crossing`] does.
    #[inline(always)]
    fn of(simd: S, axes: [&[[f32; LANES]; 3]; 3], shear: &Shear) -> Self {
        let zeros = [f32x8::splat(simd, 0.0); 3];
        let mut sheared = Self { x: zeros, y: zeros, z: zeros };
        let [xs, ys, zs] = axes;
        for corner in 0..3 {
            let z = f32x8::load_array_ref(simd, &zs[corner]) - shear.origin[2];
            sheared.x[corner] = f32x8::load_array_ref(simd, &xs[corner]) - shear.origin[0] - z * shear.slopes[0];
            sheared.y[corner] = f32x8::load_array_ref(simd, &ys[corner]) - shear.origin[1] - z * shear.slopes[1];
            sheared.z[corner] = z;
        }
        sheared
    }

    #[inline(always)]
    fn corners(&self, lane: usize) -> [Vec3; 3] {
        [
            Vec3::new(self.x[0][lane], self.y[0][lane], self.z[0][lane]),
            Vec3::new(self.x[1][lane], self.y[1][lane], self.z[1][lane]),
            Vec3::new(self.x[2][lane], self.y[2][lane], self.z[2][lane]),
        ]
    }

    /// The edge tests of [`Shear::crossing`] in single precision, where rounding can make a sign zero but never wrong.
    #[inline(always)]
    fn passes_aside(&self) -> mask32x8<S> {
        let Self { x, y, .. } = *self;
        let u = x[2] * y[1] - y[2] * x[1];
        let v = x[0] * y[2] - y[0] * x[2];
        let w = x[1] * y[0] - y[1] * x[0];
        // The ray misses if it is on different sides of two edges.
        u.min(v).min(w).simd_lt(0.0) & u.max(v).max(w).simd_gt(0.0)
    }

    /// Where all three corners lie before the ray's start, or past `reach`. A crossing lies between them.
    #[inline(always)]
    fn is_out_of_reach(&self, shear: &Shear, reach: f32) -> mask32x8<S> {
        let a = self.z[0] * shear.distance_per_z;
        let b = self.z[1] * shear.distance_per_z;
        let c = self.z[2] * shear.distance_per_z;
        a.max(b).max(c).simd_lt(0.0) | a.min(b).min(c).simd_gt(reach)
    }
}
