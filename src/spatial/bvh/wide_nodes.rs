//! The inner nodes of a BVH with eight children each, and the traversal of a ray through them.

use super::{Bvh, finite_area};
use crate::geometry::{Aabb, Ray};
use crate::spatial::lanes::{BoxLanes, LANES, RayLanes, set_lanes};
use crate::spatial::sah::MAX_DEPTH;
use crate::spatial::{NONE, Observer, Step};
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use std::ops::Range;

/// Each level of the tree leaves at most seven children pending.
const STACK_SIZE: usize = (LANES - 1) * MAX_DEPTH + 1;

/// A node's number is twice its index, and a leaf's is twice its index plus one. Node 0 is the root.
#[derive(Clone, Debug, Default)]
pub(super) struct WideNodes {
    /// Children come after their parent. The lanes of each go from the lowest priority to the highest.
    pub nodes: Vec<BoxLanes>,
}

/// The index of the leaf with this number, or none for an inner node.
#[inline(always)]
pub(super) fn leaf_index(number: u32) -> Option<usize> {
    (number & 1 == 1).then_some(number as usize / 2)
}

/// Chooses which binary nodes to keep, so that their total area is least, as in Ylitie, Karras and Laine's
/// "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs".
struct Collapse<'a> {
    binary: &'a Bvh,
    /// For each binary node, the least cost of its subtree when it may take 1, 2, ... 7 lanes of a wide node.
    costs: Vec<[f32; LANES - 1]>,
}

/// The cheapest way for two siblings to share some lanes.
struct Distribution {
    cost: f32,
    left_lanes: usize,
}

impl<'a> Collapse<'a> {
    fn of(binary: &'a Bvh) -> Self {
        let mut collapse = Self { binary, costs: vec![[0.0; LANES - 1]; binary.nodes.len()] };
        for (index, node) in binary.nodes.iter().enumerate().rev() {
            if node.is_leaf() {
                continue;
            }
            // A flat box whose length overflows has an area of infinity times zero. With that NaN as its cost, a
            // subtree would never be kept whole, even when only one lane is left for it.
            let area = node.bounds.surface_area();
            let area = if area.is_nan() { 1e30 } else { area.clamp(1e-30, 1e30) };
            let as_wide_node = area + collapse.distribute(node.left_child, LANES).cost;
            let mut costs = [as_wide_node; LANES - 1];
            for lanes in 2..LANES {
                costs[lanes - 1] = as_wide_node.min(collapse.distribute(node.left_child, lanes).cost);
            }
            collapse.costs[index] = costs;
        }
        collapse
    }

    #[inline(always)]
    fn distribute(&self, left_child: u32, lanes: usize) -> Distribution {
        let left = &self.costs[left_child as usize];
        let right = &self.costs[left_child as usize + 1];
        let mut best = Distribution { cost: f32::INFINITY, left_lanes: 1 };
        for left_lanes in 1..lanes {
            let cost = left[left_lanes - 1] + right[lanes - left_lanes - 1];
            if cost < best.cost {
                best = Distribution { cost, left_lanes };
            }
        }
        best
    }

    /// Calls `keep` with the binary nodes, at most `lanes` of them, that stand for a subtree in a wide node.
    fn select(&self, index: u32, lanes: usize, keep: &mut impl FnMut(u32)) {
        let node = &self.binary.nodes[index as usize];
        let costs = &self.costs[index as usize];
        if node.is_leaf() || (lanes < LANES && costs[lanes - 1] >= costs[0]) {
            keep(index);
            return;
        }
        let left_lanes = self.distribute(node.left_child, lanes).left_lanes;
        self.select(node.left_child, left_lanes, keep);
        self.select(node.left_child + 1, lanes - left_lanes, keep);
    }
}

/// A wide node whose lanes have yet to be filled.
#[derive(Clone, Copy, Default)]
struct Unfilled {
    index: usize,
    binary_node: u32,
}

/// A node's distance and its number in one word. Distances are not negative, so the words sort by distance.
#[derive(Clone, Copy)]
struct StackEntry(u64);

impl StackEntry {
    #[inline(always)]
    fn new(distance: f32, number: u32) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(number))
    }

    #[inline(always)]
    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn number(self) -> u32 {
        self.0 as u32
    }
}

impl WideNodes {
    /// Calls `add` with the number of each leaf and of each node but the root, and the positions of the items below it.
    /// The leaves come in the order of their indices, and so do the nodes.
    ///
    /// An unordered ray tries the child of the highest `priority` first. That is given its box and those positions.
    pub fn collapse(
        binary: &Bvh,
        priority: impl Fn(&Aabb, Range<usize>) -> f32,
        mut add: impl FnMut(u32, Range<usize>),
    ) -> Self {
        if binary.nodes.is_empty() {
            return Self::default();
        }
        let collapse = Collapse::of(binary);
        let mut wide = Self { nodes: vec![BoxLanes::EMPTY] };
        let mut leaf_count = 0;
        let mut pending = vec![Unfilled::default()];
        while let Some(Unfilled { index, binary_node }) = pending.pop() {
            let mut by_priority = [(0, 0); LANES];
            let mut count = 0;
            collapse.select(binary_node, LANES, &mut |child| {
                let node = &binary.nodes[child as usize];
                by_priority[count] = (priority(&node.bounds, node.item_range()).to_bits(), child);
                count += 1;
            });
            by_priority[..count].sort_unstable();
            let mut lanes = BoxLanes::EMPTY;
            for (lane, &(_, child)) in by_priority[..count].iter().enumerate() {
                let node = &binary.nodes[child as usize];
                let number = if node.is_leaf() {
                    leaf_count += 1;
                    2 * leaf_count - 1
                } else {
                    let index = wide.nodes.len();
                    pending.push(Unfilled { index, binary_node: child });
                    wide.nodes.push(BoxLanes::EMPTY);
                    2 * index
                };
                add(number as u32, node.item_range());
                lanes.set(lane, number as u32, &node.bounds);
            }
            wide.nodes[index] = lanes;
        }
        wide
    }

    /// Refits every node to its leaves, and returns the sum of the nodes' areas.
    pub fn fit(&mut self, leaf_bounds: &[Aabb]) -> f64 {
        let mut node_bounds = vec![Aabb::EMPTY; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            for (lane, number) in node.numbers.into_iter().enumerate().take_while(|&(_, number)| number != NONE) {
                // The lowest bit, which marks a leaf, chooses the list without a branch.
                let bounds = [&node_bounds, leaf_bounds][number as usize & 1][number as usize / 2];
                node.set(lane, number, &bounds);
                node_bounds[index] = node_bounds[index].union(&bounds);
            }
        }
        node_bounds.iter().chain(leaf_bounds).map(finite_area).sum()
    }

    /// Takes a ray to each leaf that it enters: the nearest first if `IS_ORDERED`, and otherwise by priority.
    #[inline(always)]
    pub fn cast<const IS_ORDERED: bool, S: Simd>(&self, simd: S, ray: &Ray, leaves: &mut impl Leaves<S>) {
        if self.nodes.is_empty() {
            return;
        }
        let mut stack = ArrayVec::<StackEntry, STACK_SIZE>::new();
        let ray_lanes = RayLanes::new(simd, ray);
        let mut limit = ray.reach();
        let mut number = 0;
        loop {
            leaves.observer().step(Step::Visited(number));
            if let Some(leaf) = leaf_index(number) {
                limit = leaves.test(simd, leaf, &ray_lanes, limit);
                if limit < 0.0 {
                    return;
                }
            } else {
                let node = &self.nodes[number as usize / 2];
                let (entered, distances) = ray_lanes.entries(node, limit);
                observe_pruned(node, entered, leaves.observer());
                let entry = |lane: usize| StackEntry::new(distances[lane], node.numbers[lane]);
                let mut entered = set_lanes(entered);
                if let Some(lane) = entered.next() {
                    // One child is visited next, and the others are pushed. If ordered, an insertion sort among
                    // them leaves the nearest on top.
                    let mut next = entry(lane);
                    let first_pushed = stack.len();
                    for lane in entered {
                        let other = entry(lane);
                        let later = if IS_ORDERED { StackEntry(next.0.max(other.0)) } else { next };
                        next = if IS_ORDERED { StackEntry(next.0.min(other.0)) } else { other };
                        let mut slot = stack.len();
                        stack.push(later);
                        while IS_ORDERED && slot > first_pushed && stack[slot - 1].0 < later.0 {
                            stack[slot] = stack[slot - 1];
                            slot -= 1;
                        }
                        if IS_ORDERED {
                            stack[slot] = later;
                        }
                    }
                    number = next.number();
                    continue;
                }
            }
            // Pops entries until one is still within the limit.
            loop {
                let Some(top) = stack.pop() else { return };
                number = top.number();
                if !IS_ORDERED || top.distance() <= limit {
                    break;
                }
                leaves.observer().step(Step::Pruned(number));
            }
        }
    }
}

/// What a ray does at the leaves. A closure would not do: only inlined code gets the instruction set of its caller.
pub(super) trait Leaves<S: Simd> {
    fn observer(&mut self) -> &mut impl Observer;

    /// Tests a leaf's items, and returns the limit that is left; a negative one ends the search.
    fn test(&mut self, simd: S, leaf: usize, ray: &RayLanes<S>, limit: f32) -> f32;
}

/// Reports the children whose bits in `entered` are not set.
#[inline(always)]
pub(super) fn observe_pruned(node: &BoxLanes, entered: u32, observer: &mut impl Observer) {
    for (lane, &number) in node.numbers.iter().enumerate() {
        if entered >> lane & 1 == 0 && number != NONE {
            observer.step(Step::Pruned(number));
        }
    }
}
