//! The inner nodes of a BVH with eight children each, and the way of a ray through them.

use super::Bvh;
use crate::geometry::{Aabb, Ray};
use crate::spatial::lanes::{BoxLanes, LANES, RayLanes, set_lanes};
use crate::spatial::{NONE, Observer, Step};
use fearless_simd::Simd;
use std::ops::Range;

/// Most trees need no more, and a larger one would take longer to clear than a ray takes.
const USUAL_STACK: usize = 96;

/// A node's number is twice its index, and a leaf's is twice its index plus one. Node 0 is the root.
#[derive(Clone, Debug, Default)]
pub(super) struct WideNodes {
    /// Children come after their parent. The lanes of each go from the smallest box to the largest.
    pub nodes: Vec<BoxLanes>,
    /// The most entries that a traversal can have pending.
    stack_size: usize,
}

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

impl<'a> Collapse<'a> {
    fn of(binary: &'a Bvh) -> Self {
        let mut collapse = Self { binary, costs: vec![[0.0; LANES - 1]; binary.nodes.len()] };
        for (index, node) in binary.nodes.iter().enumerate().rev().filter(|(_, node)| node.left_child != NONE) {
            let as_node = node.bounds.surface_area().clamp(1e-30, 1e30) + collapse.share(node.left_child, LANES).0;
            let mut costs = [as_node; LANES - 1];
            for lanes in 2..LANES {
                costs[lanes - 1] = as_node.min(collapse.share(node.left_child, lanes).0);
            }
            collapse.costs[index] = costs;
        }
        collapse
    }

    /// The least cost of two siblings in so many lanes, and how many of them the left one then takes.
    #[inline(always)]
    fn share(&self, left: u32, lanes: usize) -> (f32, usize) {
        let (left, right) = (&self.costs[left as usize], &self.costs[left as usize + 1]);
        let ways = (1..lanes).map(|taken| (left[taken - 1] + right[lanes - taken - 1], taken));
        ways.fold((f32::INFINITY, 1), |best, way| if way.0 < best.0 { way } else { best })
    }

    /// Calls `keep` with the binary nodes that stand for a subtree in so many lanes.
    fn spread(&self, index: u32, lanes: usize, keep: &mut impl FnMut(u32)) {
        let (left, costs) = (self.binary.nodes[index as usize].left_child, &self.costs[index as usize]);
        if left == NONE || (lanes < LANES && costs[lanes - 1] >= costs[0]) {
            return keep(index);
        }
        let (_, taken) = self.share(left, lanes);
        self.spread(left, taken, keep);
        self.spread(left + 1, lanes - taken, keep);
    }
}

impl WideNodes {
    /// Calls `add` with the number of each leaf and of each node but the root, and the positions of the items below it.
    /// The leaves come in the order of their indices, and so do the nodes.
    pub fn collapse(binary: &Bvh, mut add: impl FnMut(u32, Range<usize>)) -> Self {
        let (collapse, mut leaf_count) = (Collapse::of(binary), 0);
        let mut wide = Self { nodes: vec![BoxLanes::EMPTY; binary.nodes.len().min(1)], stack_size: 0 };
        let mut pending = vec![(0, 0, 0); wide.nodes.len()];
        while let Some((index, source, waiting)) = pending.pop() {
            let (mut kept, mut count) = ([(0, 0); LANES], 0);
            collapse.spread(source, LANES, &mut |one| {
                (kept[count], count) = ((binary.nodes[one as usize].bounds.surface_area().to_bits(), one), count + 1);
            });
            kept[..count].sort_unstable();
            let mut lanes = BoxLanes::EMPTY;
            for (lane, &(_, source)) in kept[..count].iter().enumerate() {
                let node = &binary.nodes[source as usize];
                let number = if node.left_child == NONE {
                    leaf_count += 1;
                    2 * leaf_count - 1
                } else {
                    pending.push((wide.nodes.len(), source, waiting + count - 1));
                    wide.nodes.push(BoxLanes::EMPTY);
                    2 * (wide.nodes.len() - 1)
                };
                add(number as u32, node.item_range());
                lanes.set(lane, number as u32, &node.bounds);
            }
            (wide.nodes[index], wide.stack_size) = (lanes, wide.stack_size.max(waiting + count));
        }
        wide
    }

    /// Refits every node to its leaves, and returns the sum of the nodes' areas.
    pub fn fit(&mut self, leaf_bounds: &[Aabb]) -> f64 {
        let mut node_bounds = vec![Aabb::EMPTY; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            for (lane, number) in node.numbers.into_iter().enumerate().take_while(|&(_, number)| number != NONE) {
                let bounds = [&node_bounds, leaf_bounds][number as usize & 1][number as usize / 2];
                node.set(lane, number, &bounds);
                node_bounds[index] = node_bounds[index].union(&bounds);
            }
        }
        node_bounds.iter().chain(leaf_bounds).map(|bounds| f64::from(bounds.surface_area().min(f32::MAX))).sum()
    }

    /// Takes a ray to each leaf that it enters: the nearest first if `IS_ORDERED`, and otherwise the largest.
    #[inline(always)]
    pub fn cast<const IS_ORDERED: bool, S: Simd>(&self, simd: S, ray: &Ray, leaves: &mut impl Leaves<S>) {
        let (mut usual, mut large) = ([0; USUAL_STACK], Vec::new());
        let stack: &mut [u64] = if self.stack_size <= USUAL_STACK {
            &mut usual
        } else {
            large.resize(self.stack_size, 0);
            &mut large
        };
        let (lanes, mut limit, mut height, mut number) = (RayLanes::new(simd, ray), ray.reach(), 0, 0);
        if self.nodes.is_empty() {
            return;
        }
        loop {
            leaves.observer().step(Step::Visited(number));
            if let Some(leaf) = leaf_index(number) {
                limit = leaves.test(simd, leaf, &lanes, limit);
                if limit < 0.0 {
                    return;
                }
            } else {
                let node = &self.nodes[number as usize / 2];
                let (entered, distances) = lanes.entries(node, limit);
                observe_pruned(node, entered, leaves.observer());
                // Distances are not negative, so these sort by distance as whole numbers.
                let entry = |lane: usize| u64::from(distances[lane].to_bits()) << 32 | u64::from(node.numbers[lane]);
                let mut entered = set_lanes(entered);
                if let Some(lane) = entered.next() {
                    let (mut next, base) = (entry(lane), height);
                    for lane in entered {
                        let (other, mut place) = (entry(lane), height);
                        let later = if IS_ORDERED { next.max(other) } else { next };
                        next = if IS_ORDERED { next.min(other) } else { other };
                        while IS_ORDERED && place > base && stack[place - 1] < later {
                            (stack[place], place) = (stack[place - 1], place - 1);
                        }
                        (stack[place], height) = (later, height + 1);
                    }
                    number = next as u32;
                    continue;
                }
            }
            loop {
                let Some(top) = height.checked_sub(1) else { return };
                (number, height) = (stack[top] as u32, top);
                if !IS_ORDERED || f32::from_bits((stack[top] >> 32) as u32) <= limit {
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

#[inline(always)]
pub(super) fn observe_pruned(node: &BoxLanes, entered: u32, observer: &mut impl Observer) {
    for (lane, &number) in node.numbers.iter().enumerate() {
        if entered >> lane & 1 == 0 && number != NONE {
            observer.step(Step::Pruned(number));
        }
    }
}
