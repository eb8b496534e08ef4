use super::{Bvh, MAX_DEPTH, NONE, Node, Place};
use crate::geometry::Aabb;
use glam::Vec3A;

const BINS: usize = 16;
/// Below this depth every split is at the median, which ends within 31 more levels for any `u32` count.
const SAH_DEPTH: usize = MAX_DEPTH - 33;

/// A binned SAH build that can be paused, so that a large one can be spread over frames.
///
/// It works on its own copy of the boxes, and keeps its memory from one build to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct BvhBuild {
    primitives: Vec<Primitive>,
    nodes: Vec<Node>,
    /// Nodes that have yet to be split, with their depth.
    pending: Vec<(u32, usize)>,
    leaf_size: usize,
    cost: f64,
}

#[derive(Clone, Copy, Debug)]
struct Primitive {
    bounds: Aabb,
    item: u32,
}

#[derive(Clone, Copy)]
struct Bin {
    min: Vec3A,
    max: Vec3A,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, count: 0 };

    fn of(primitive: &Primitive) -> Self {
        Self { min: primitive.bounds.min.into(), max: primitive.bounds.max.into(), count: 1 }
    }

    fn merged(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), count: self.count + other.count }
    }

    fn bounds(&self) -> Aabb {
        Aabb { min: self.min.into(), max: self.max.into() }
    }

    fn cost(&self) -> f32 {
        self.bounds().surface_area() * self.count as f32
    }
}

impl BvhBuild {
    /// Replaces `tree` with one over valid boxes, without pausing.
    pub fn build_at_once(&mut self, bounds: &[Aabb], leaf_size: usize, tree: &mut Bvh) {
        self.start(bounds, leaf_size);
        self.advance(usize::MAX);
        self.finish(bounds, tree);
    }

    /// Gives this build and `tree` room for half as many nodes again as `tree` has.
    pub fn reserve_like(&mut self, tree: &mut Bvh) {
        tree.nodes.reserve(tree.nodes.len() / 2);
        self.nodes.reserve(tree.nodes.capacity());
        self.pending.reserve(MAX_DEPTH + 1);
    }

    pub fn is_complete(&self) -> bool {
        self.pending.is_empty()
    }

    /// Begins a tree over valid boxes, dropping any build in progress.
    pub fn start(&mut self, bounds: &[Aabb], leaf_size: usize) {
        self.primitives.clear();
        self.primitives.extend((0..).zip(bounds).map(|(item, &bounds)| Primitive { bounds, item }));
        self.nodes.clear();
        self.pending.clear();
        (self.leaf_size, self.cost) = (leaf_size, 0.0);
        if !bounds.is_empty() {
            self.push_node(NONE, 0, bounds.len(), 0);
        }
    }

    /// Splits nodes until about `item_budget` items have been sorted.
    pub fn advance(&mut self, mut item_budget: usize) {
        while item_budget > 0
            && let Some((index, depth)) = self.pending.pop()
        {
            let range = self.nodes[index as usize].item_range();
            let primitives = &mut self.primitives[range.clone()];
            item_budget = item_budget.saturating_sub(primitives.len());
            let (bounds, centers) = measure(primitives);
            if primitives.len() > self.leaf_size {
                let by_sah = if depth < SAH_DEPTH { split_by_sah(primitives, &centers) } else { None };
                let left_count = by_sah.unwrap_or_else(|| split_at_median(primitives, &centers));
                self.nodes[index as usize].left_child = self.nodes.len() as u32;
                self.push_node(index, range.start, left_count, depth + 1);
                self.push_node(index, range.start + left_count, range.len() - left_count, depth + 1);
            }
            self.nodes[index as usize].bounds = bounds;
            self.cost += self.nodes[index as usize].cost();
        }
    }

    /// Replaces `tree` with the completed build, fitted to where the items are now.
    pub fn finish(&mut self, bounds_now: &[Aabb], tree: &mut Bvh) {
        std::mem::swap(&mut self.nodes, &mut tree.nodes);
        tree.items.clear();
        tree.items.extend(self.primitives.iter().map(|primitive| primitive.item));
        tree.item_bounds.clear();
        tree.item_bounds.extend(tree.items.iter().map(|&item| bounds_now[item as usize]));
        tree.places.resize(tree.items.len(), Place { leaf: NONE, position: 0 });
        (tree.cost, tree.cost_when_built) = (0.0, self.cost);
        // Children follow their parent in the array, so this order is bottom-up.
        for index in (0..tree.nodes.len()).rev() {
            tree.nodes[index].bounds = tree.fitted_bounds(&tree.nodes[index]);
            let node = tree.nodes[index];
            tree.cost += node.cost();
            for position in node.item_range().take_while(|_| node.left_child == NONE) {
                tree.places[tree.items[position] as usize] = Place { leaf: index as u32, position: position as u32 };
            }
        }
    }

    fn push_node(&mut self, parent: u32, first_item: usize, item_count: usize, depth: usize) {
        self.pending.push((self.nodes.len() as u32, depth));
        let (first_item, item_count) = (first_item as u32, item_count as u32);
        self.nodes.push(Node { bounds: Aabb::EMPTY, left_child: NONE, parent, first_item, item_count });
    }
}

/// The box around the primitives, and the box around their centres.
fn measure(primitives: &[Primitive]) -> (Aabb, Aabb) {
    let (mut all, mut centers) = (Bin::EMPTY, Bin::EMPTY);
    for bin in primitives.iter().map(Bin::of) {
        let center = 0.5 * bin.min + 0.5 * bin.max;
        all = all.merged(bin);
        centers = centers.merged(Bin { min: center, max: center, count: 1 });
    }
    (all.bounds(), centers.bounds())
}

/// Partitions at the cheapest bin boundary of the longest axis, and returns the count on the left.
/// Gives up when the centres cannot be told apart.
fn split_by_sah(primitives: &mut [Primitive], centers: &Aabb) -> Option<usize> {
    let axis = centers.size().max_position();
    let (low, bins_per_metre) = (centers.min[axis], BINS as f32 / centers.size()[axis]);
    let bin_of = |primitive: &Primitive| {
        let center = 0.5 * primitive.bounds.min[axis] + 0.5 * primitive.bounds.max[axis];
        (((center - low) * bins_per_metre) as u32 as usize).min(BINS - 1)
    };
    let mut bins = [Bin::EMPTY; BINS];
    for primitive in primitives.iter() {
        let bin = &mut bins[bin_of(primitive)];
        *bin = bin.merged(Bin::of(primitive));
    }

    let mut from_right = bins;
    for i in (0..BINS - 1).rev() {
        from_right[i] = from_right[i].merged(from_right[i + 1]);
    }
    let (mut left, mut best_cost, mut best_boundary) = (Bin::EMPTY, f32::INFINITY, None);
    for boundary in 1..BINS {
        left = left.merged(bins[boundary - 1]);
        let (right, cost) = (from_right[boundary], left.cost() + from_right[boundary].cost());
        if left.count > 0 && right.count > 0 && cost < best_cost {
            (best_cost, best_boundary) = (cost, Some(boundary));
        }
    }

    // Swapping every time avoids a branch that could not be predicted.
    let (boundary, mut left_count) = (best_boundary?, 0);
    for i in 0..primitives.len() {
        let goes_left = bin_of(&primitives[i]) < boundary;
        primitives.swap(i, left_count);
        left_count += usize::from(goes_left);
    }
    Some(left_count)
}

fn split_at_median(primitives: &mut [Primitive], centers: &Aabb) -> usize {
    let (axis, middle) = (centers.size().max_position(), primitives.len() / 2);
    primitives.select_nth_unstable_by(middle, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
    middle
}
