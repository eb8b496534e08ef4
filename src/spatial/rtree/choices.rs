//! The three choices that make an R-tree an R*-tree: where an entry goes, which are reinserted, and how a node splits.

use super::node::{Entry, MAX_ENTRIES, MIN_ENTRIES, Node};
use crate::geometry::Aabb;

/// The entries of a node that has overflowed.
type Overflow = [Entry; MAX_ENTRIES + 1];

/// The sum of a box's sides. Of boxes with one area, a cube has the least.
fn margin(bounds: &Aabb) -> f32 {
    bounds.size().element_sum()
}

fn shared_area(one: &Aabb, other: &Aabb) -> f32 {
    if one.overlaps(other) { one.intersection(other).surface_area() } else { 0.0 }
}

/// The choice with the least costs. Each cost only breaks the ties of those before it.
fn cheapest<Choice, const N: usize>(choices: impl Iterator<Item = (Choice, [f32; N])>) -> Choice {
    let best = choices.reduce(|best, other| if other.1 < best.1 { other } else { best });
    best.expect("a node has entries").0
}

/// The child that grows least by taking in a box. Just above the leaves, what counts first is how much more it would
/// overlap its siblings, since a query there must enter both.
pub fn best_child(node: &Node, bounds: &Aabb) -> u32 {
    let overlap_with_siblings = |child: u32, bounds: &Aabb| -> f32 {
        let siblings = node.entries().filter(|sibling| sibling.number != child);
        siblings.map(|sibling| shared_area(&sibling.bounds, bounds)).sum()
    };
    // A child that holds the box already adds no overlap, and is the best anyway.
    let weighs_overlap = node.height == 1 && !node.entries().any(|child| child.bounds.contains(bounds));
    cheapest(node.entries().map(|child| {
        let grown = child.bounds.union(bounds);
        let added_overlap = if weighs_overlap {
            overlap_with_siblings(child.number, &grown) - overlap_with_siblings(child.number, &child.bounds)
        } else {
            0.0
        };
        let area = child.bounds.surface_area();
        (child.number, [added_overlap, grown.surface_area() - area, margin(&grown) - margin(&child.bounds), area])
    }))
}

/// Puts the entries that lie farthest from the middle last.
pub fn sort_from_center(entries: &mut Overflow) {
    let center = entries.iter().map(|entry| entry.bounds).collect::<Aabb>().center();
    let distance = |entry: &Entry| entry.bounds.center().distance_squared(center);
    entries.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));
}

/// Orders the entries so that the best split is a cut through them, and returns how many come before the cut.
///
/// The axis is the one whose splits have the least margin in all. Along it, the split is the one with the least overlap.
pub fn sort_for_split(entries: &mut Overflow) -> usize {
    let orders = cheapest((0..3).map(|axis| {
        let orders = orders_along(entries, axis);
        let margins = orders.iter().flat_map(splits).map(|(_, [low, high])| margin(&low) + margin(&high));
        (orders, [margins.sum()])
    }));
    let (order, count) = cheapest(orders.iter().flat_map(|order| {
        splits(order).map(move |(count, [low, high])| {
            (
                (order, count),
                [shared_area(&low, &high), low.surface_area() + high.surface_area(), margin(&low) + margin(&high)],
            )
        })
    }));
    *entries = *order;
    count
}

/// By the boxes' low sides, and by their high sides.
fn orders_along(entries: &Overflow, axis: usize) -> [Overflow; 2] {
    let [mut by_low, mut by_high] = [*entries; 2];
    by_low.sort_unstable_by(|a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
    by_high.sort_unstable_by(|a, b| a.bounds.max[axis].total_cmp(&b.bounds.max[axis]));
    [by_low, by_high]
}

/// Each cut that leaves enough on both sides: how many come before it, and the boxes of the two sides.
fn splits(entries: &Overflow) -> impl Iterator<Item = (usize, [Aabb; 2])> {
    let around = |side: &[Entry]| side.iter().map(|entry| entry.bounds).collect();
    (MIN_ENTRIES..=entries.len() - MIN_ENTRIES)
        .map(move |count| (count, [around(&entries[..count]), around(&entries[count..])]))
}
