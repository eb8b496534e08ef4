//! The builders that start from the items: by Morton code, by clustering and by insertion.

use super::build::{Order, Primitive, seam_at};
use super::{BvhBuilder, BvhOptions, DynamicBvh, top_down};
use crate::geometry::Aabb;
use crate::spatial::sah::Bin;
use crate::spatial::{morton, present};
use glam::Vec3;
use rayon::prelude::*;

/// An HLBVH's cells are what the lowest this many bits of a code divide.
const BITS_WITHIN_CELL: u8 = 15;
/// How many places to each side in Morton order a cluster looks for its nearest.
const SEARCH_RADIUS: usize = 8;

/// `work` of each number below `count`, in order.
fn map_range<T: Send>(count: usize, options: BvhOptions, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    if options.shares(count) { (0..count).into_par_iter().map(work).collect() } else { (0..count).map(work).collect() }
}

/// A seam's rank is the position of the highest bit in which the codes on its two sides differ.
pub(super) fn by_morton_code(bounds: &[Aabb], options: BvhOptions) -> Order {
    let (coded, _) = morton::sorted(bounds, Vec3::ONE);
    let primitive = |item: u32| Primitive { bounds: bounds[item as usize], item };
    let rank = |pair: &[morton::Coded]| (u32::BITS - (pair[0].code ^ pair[1].code).leading_zeros()) as u8;
    Order {
        primitives: map_range(coded.len(), options, |i| primitive(coded[i].item)),
        seams: coded.first().map(|_| 0).into_iter().chain(coded.windows(2).map(rank)).collect(),
    }
}

pub(super) fn by_cells(bounds: &[Aabb], options: BvhOptions) -> Order {
    let Order { primitives, seams } = by_morton_code(bounds, options);
    let mut starts: Vec<_> = (0..seams.len()).filter(|&i| i == 0 || seams[i] > BITS_WITHIN_CELL).collect();
    starts.push(seams.len());
    let range_of = |cell: u32| starts[cell as usize]..starts[cell as usize + 1];
    let cell = |item| Primitive { bounds: top_down::boxes(&primitives[range_of(item)]).collect(), item };
    let cell_options = BvhOptions { builder: BvhBuilder::Sah, leaf_size: 1, ..options };
    let cells = top_down::order((0..starts.len() as u32 - 1).map(cell).collect(), cell_options, 0);

    let mut order = Order { primitives: Vec::with_capacity(seams.len()), seams: Vec::with_capacity(seams.len()) };
    for (cell, seam) in cells.primitives.iter().zip(cells.seams) {
        order.primitives.extend(&primitives[range_of(cell.item)]);
        order.seams.push(seam);
        order.seams.extend(&seams[range_of(cell.item)][1..]);
    }
    order
}

/// Meister and Bittner's "Parallel Locally-Ordered Clustering".
pub(super) fn by_clustering(bounds: &[Aabb], options: BvhOptions) -> Order {
    let (coded, _) = morton::sorted(bounds, Vec3::ONE);
    // A cluster is named by its item, or by its place in `merges` counted on from the last item.
    let mut clusters: Vec<_> = coded.iter().map(|one| (Bin::of(bounds[one.item as usize]), one.item)).collect();
    let mut merges = Vec::with_capacity(clusters.len());
    while clusters.len() > 1 {
        let mut nearest = map_range(clusters.len(), options, |i| nearest_cluster(&clusters, i));
        // Gaps that widen steadily have one mutual pair a round, which would take quadratic time.
        if (0..clusters.len()).filter(|&i| nearest[nearest[i]] == i).count() < clusters.len() / 32 {
            nearest = (0..clusters.len()).map(|i| i ^ 1).collect();
        }
        let mut kept = 0;
        for (i, &other) in nearest.iter().enumerate() {
            clusters[kept] = match nearest.get(other) == Some(&i) {
                false => clusters[i],
                true if other < i => continue,
                true => {
                    merges.push([clusters[i].1, clusters[other].1]);
                    (clusters[i].0.merged(clusters[other].0), (bounds.len() + merges.len() - 1) as u32)
                }
            };
            kept += 1;
        }
        clusters.truncate(kept);
    }
    let children_of = |name: u32| (name as usize).checked_sub(bounds.len()).map(|merge| merges[merge]).ok_or(name);
    flatten(clusters.first().map(|root| root.1), children_of, bounds)
}

fn nearest_cluster(clusters: &[(Bin, u32)], own: usize) -> usize {
    let others = own.saturating_sub(SEARCH_RADIUS)..clusters.len().min(own + SEARCH_RADIUS + 1);
    // Both of a pair rank it alike. Among equal areas the lowest bits decide, so identical boxes pair up at once.
    let rank = |other: usize| {
        let area = clusters[own].0.merged(clusters[other].0).area();
        if other == own { u64::MAX } else { u64::from(area.to_bits()) << 32 | (own ^ other) as u64 }
    };
    own ^ others.map(rank).min().unwrap_or_default() as u32 as usize
}

pub(super) fn by_insertion(bounds: &[Aabb]) -> Order {
    let mut tree = DynamicBvh::default();
    present(bounds).for_each(|(item, bounds)| tree.insert(item, bounds));
    flatten(tree.root_node(), |node| tree.children_or_item(node), bounds)
}

/// Reads a binary tree from left to right. `open` gives a node's children, or else a leaf's item.
fn flatten(root: Option<u32>, open: impl Fn(u32) -> Result<[u32; 2], u32>, bounds: &[Aabb]) -> Order {
    let mut order = Order { primitives: Vec::with_capacity(bounds.len()), seams: Vec::with_capacity(bounds.len()) };
    let mut pending = Vec::from_iter(root.map(|root| (root, 0, 0)));
    while let Some((node, depth, seam)) = pending.pop() {
        match open(node) {
            Ok([left, right]) => pending.extend([(right, depth + 1, seam_at(depth)), (left, depth + 1, seam)]),
            Err(item) => {
                order.primitives.push(Primitive { bounds: bounds[item as usize], item });
                order.seams.push(seam);
            }
        }
    }
    order
}
