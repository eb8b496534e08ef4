//! The surface area heuristic (SAH): a node costs the chance of entering it, which follows its area, times its items.

use crate::geometry::Aabb;
use glam::Vec3A;

/// No builder makes a deeper tree, so a traversal stack of this size cannot overflow.
pub const MAX_DEPTH: usize = 64;

/// Whether only even splits from here on will keep the tree within [`MAX_DEPTH`].
pub fn must_halve(depth: usize, count: usize) -> bool {
    depth + count.next_power_of_two().ilog2() as usize >= MAX_DEPTH - 1
}

/// Some boxes, as the box around them and their number.
#[derive(Clone, Copy)]
pub struct Bin {
    min: Vec3A,
    max: Vec3A,
    pub count: u32,
}

impl Bin {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, count: 0 };

    #[inline]
    pub fn of(bounds: Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into(), count: 1 }
    }

    #[inline]
    pub fn merged(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), count: self.count + other.count }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.min.into(), max: self.max.into() }
    }

    /// Half the surface area. Not finite for an empty bin.
    #[inline]
    pub fn area(&self) -> f32 {
        let size = self.max - self.min;
        size.dot(glam::Vec3Swizzles::yzx(size))
    }

    /// Items that are tested in packets of two to the `packet_bits` cost as much as the packets that they need.
    #[inline]
    pub fn cost(&self, packet_bits: u32) -> f32 {
        self.area() * ((self.count + (1 << packet_bits) - 1) >> packet_bits) as f32
    }

    #[inline]
    fn center(&self) -> Vec3A {
        0.5 * self.min + 0.5 * self.max
    }
}

/// The box around some boxes, and the box around their centres.
#[inline]
pub fn measure(boxes: impl Iterator<Item = Aabb>) -> (Aabb, Aabb) {
    let (mut all, mut centers) = (Bin::EMPTY, Bin::EMPTY);
    for bin in boxes.map(Bin::of) {
        all = all.merged(bin);
        centers = centers.merged(Bin { min: bin.center(), max: bin.center(), count: 1 });
    }
    (all.bounds(), centers.bounds())
}

/// A border between two bins.
#[derive(Clone, Copy)]
pub struct Split {
    pub cost: f32,
    axis: usize,
    low: f32,
    bins_per_metre: f32,
    first_high_bin: usize,
}

/// Adding this to a small number rounds it, and leaves the whole part in the lowest bits: far quicker than a cast.
const ROUNDER: f32 = 12_582_912.0;

impl Split {
    #[inline]
    pub fn is_low(&self, bounds: &Aabb) -> bool {
        let center = 0.5 * bounds.min.as_ref()[self.axis] + 0.5 * bounds.max.as_ref()[self.axis];
        (center - self.low) * self.bins_per_metre - 0.49 + ROUNDER < ROUNDER + self.first_high_bin as f32
    }

    /// Where on its axis the border is.
    pub fn place(&self) -> f32 {
        self.low + self.first_high_bin as f32 / self.bins_per_metre
    }
}

/// Sorts the boxes into bins by their centres, and finds the cheapest border on any of the axes.
/// Gives up when the centres cannot be told apart.
#[inline]
pub fn cheapest_split<const AXES: usize, const BINS: usize>(
    boxes: impl Iterator<Item = Aabb>,
    centers: &Aabb,
    axes: [usize; AXES],
    packet_bits: u32,
) -> Option<Split> {
    let low = Vec3A::from(centers.min);
    let bins_per_metre = (BINS as f32 - 0.05) / Vec3A::from(centers.size()).max(Vec3A::splat(1e-30));
    let mut bins = [[Bin::EMPTY; BINS]; AXES];
    for one in boxes.map(Bin::of) {
        let places = ((one.center() - low) * bins_per_metre - 0.49 + ROUNDER).to_array();
        for (bins, axis) in bins.iter_mut().zip(axes) {
            let bin = &mut bins[places[axis].to_bits() as usize % BINS];
            *bin = bin.merged(one);
        }
    }
    let (mut cost, mut best) = (f32::INFINITY, None);
    for (bins, axis) in bins.iter().zip(axes) {
        let (axis_cost, border) = cheapest_border(bins, bins, packet_bits);
        if axis_cost < cost {
            (cost, best) = (axis_cost, Some((axis, border)));
        }
    }
    best.map(|(axis, first_high_bin)| Split {
        cost,
        axis,
        low: low[axis],
        bins_per_metre: bins_per_metre[axis],
        first_high_bin,
    })
}

/// The lowest cost of `lows` before a border plus `highs` from it on, and that border. Infinite if there is none.
#[inline]
pub fn cheapest_border<const BINS: usize>(lows: &[Bin; BINS], highs: &[Bin; BINS], packet_bits: u32) -> (f32, usize) {
    let (mut high, mut high_costs) = (Bin::EMPTY, [0.0; BINS]);
    for border in (1..BINS).rev() {
        high = high.merged(highs[border]);
        high_costs[border] = high.cost(packet_bits);
    }
    let (mut low, mut best) = (Bin::EMPTY, (f32::INFINITY, 0));
    for border in 1..BINS {
        low = low.merged(lows[border - 1]);
        // An empty side costs infinity times zero, and that NaN never wins.
        let cost = low.cost(packet_bits) + high_costs[border];
        best = if cost < best.0 { (cost, border) } else { best };
    }
    best
}
