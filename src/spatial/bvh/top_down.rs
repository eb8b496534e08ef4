//! The builders that split the whole, and then each part.

use super::build::{Order, Primitive, seam_at};
use super::{BvhBuilder, BvhOptions};
use crate::geometry::Aabb;
use crate::spatial::partition;
use crate::spatial::sah::{self, Split};

pub(super) fn order(mut primitives: Vec<Primitive>, options: BvhOptions, packet_bits: u32) -> Order {
    let mut seams = vec![0; primitives.len()];
    arrange(&mut primitives, &mut seams, 0, options, packet_bits);
    Order { primitives, seams }
}

fn arrange(primitives: &mut [Primitive], seams: &mut [u8], depth: usize, options: BvhOptions, packet_bits: u32) {
    let count = primitives.len();
    if count <= options.leaf_size {
        return;
    }
    let low_count = match options.builder {
        BvhBuilder::Median => split_at(None, primitives, &measure(primitives).1),
        _ => split(primitives, depth, packet_bits),
    };
    seams[low_count] = seam_at(depth);
    let ((low, high), (low_seams, high_seams)) = (primitives.split_at_mut(low_count), seams.split_at_mut(low_count));
    let half = |primitives: &mut _, seams: &mut _| arrange(primitives, seams, depth + 1, options, packet_bits);
    if options.shares(count) {
        rayon::join(|| half(low, low_seams), || half(high, high_seams));
    } else {
        half(low, low_seams);
        half(high, high_seams);
    }
}

pub(super) fn boxes(primitives: &[Primitive]) -> impl Iterator<Item = Aabb> {
    primitives.iter().map(|primitive| primitive.bounds)
}

/// The box around the primitives, and the box around their centres.
#[inline]
pub(super) fn measure(primitives: &[Primitive]) -> (Aabb, Aabb) {
    sah::measure(boxes(primitives))
}

/// Partitions two or more primitives by SAH, unless the tree would get too deep, and returns the count on the low side.
pub(super) fn split(primitives: &mut [Primitive], depth: usize, packet_bits: u32) -> usize {
    let (count, (_, centers)) = (primitives.len(), measure(primitives));
    let is_open = count > 2 && !sah::must_halve(depth, count);
    split_at(is_open.then(|| cheapest_split(primitives, &centers, packet_bits)).flatten(), primitives, &centers)
}

pub(super) fn cheapest_split(primitives: &[Primitive], centers: &Aabb, packet_bits: u32) -> Option<Split> {
    // For a few primitives, going through the bins would cost more than filling them.
    match primitives.len() {
        ..=8 => sah::cheapest_split::<3, 4>(boxes(primitives), centers, [0, 1, 2], packet_bits),
        9..=48 => sah::cheapest_split::<3, 8>(boxes(primitives), centers, [0, 1, 2], packet_bits),
        _ => sah::cheapest_split::<3, 32>(boxes(primitives), centers, [0, 1, 2], packet_bits),
    }
}

/// Partitions at the split, or else at the median of the longest axis, and returns the count on the low side.
#[inline]
pub(super) fn split_at(split: Option<Split>, primitives: &mut [Primitive], centers: &Aabb) -> usize {
    let low_count = split.map(|split| partition(primitives, |primitive| split.is_low(&primitive.bounds)));
    low_count.filter(|count| (1..primitives.len()).contains(count)).unwrap_or_else(|| {
        let (axis, middle) = (centers.size().max_position(), primitives.len() / 2);
        let along = |one: &Primitive| one.bounds.min.as_ref()[axis] + one.bounds.max.as_ref()[axis];
        primitives.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
        middle
    })
}
