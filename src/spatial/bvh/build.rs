//! Every builder only puts the items in order and ranks the seams between them. One function then makes the nodes.

use super::{Bvh, Node, bottom_up, top_down};
use crate::geometry::Aabb;
use crate::spatial::{NONE, SpatialError, check_all, check_leaf_size, present, sah};

/// How a BVH is built. The trees give the same answers, at different costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BvhBuilder {
    /// Splits where the surface area heuristic is lowest, among bins on all three axes.
    Sah,
    /// Halves the items along the longest axis.
    Median,
    /// Sorts by Morton code, and splits where the codes first differ. The quickest to build.
    Lbvh,
    /// Like `Lbvh` within coarse cells, with the surface area heuristic above them.
    Hlbvh,
    /// Merges mutual nearest neighbours from the bottom up (parallel locally ordered clustering).
    Ploc,
    /// Inserts the items one by one into a [`DynamicBvh`](super::DynamicBvh).
    Incremental,
    /// Like `Sah`, but may cut a triangle in two, so that both children list it (SBVH). Boxes are never cut.
    SpatialSplits,
}

/// The parameters of a BVH.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BvhOptions {
    /// The method.
    pub builder: BvhBuilder,
    /// The most items in a leaf. The wide forms take at most 8.
    pub leaf_size: usize,
    /// Whether a large build shares its work among the threads of the current Rayon pool. The tree is the same.
    pub threads: bool,
    /// Whether a [`MeshBvh`](super::MeshBvh) keeps a wide form as well, for its rays.
    pub wide_rays: bool,
}

impl BvhOptions {
    /// With threads and wide rays.
    pub fn new(builder: BvhBuilder, leaf_size: usize) -> Self {
        Self { builder, leaf_size, threads: true, wide_rays: true }
    }

    /// Whether this many items are worth sharing among threads.
    pub(super) fn shares(&self, count: usize) -> bool {
        self.threads && count > 8192
    }
}

impl Default for BvhOptions {
    fn default() -> Self {
        Self::new(BvhBuilder::Sah, 8)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Primitive {
    pub bounds: Aabb,
    pub item: u32,
}

pub(super) fn primitives(bounds: &[Aabb]) -> Vec<Primitive> {
    let mut primitives = Vec::with_capacity(bounds.len());
    primitives.extend(present(bounds).map(|(item, bounds)| Primitive { bounds, item }));
    primitives
}

/// Primitives in the order of the leaves. Each range of them splits at its highest seam.
#[derive(Default)]
pub(super) struct Order {
    pub primitives: Vec<Primitive>,
    /// The rank of the seam before each primitive. Zero leaves the choice open.
    pub seams: Vec<u8>,
}

/// The rank of the seam between the children of a node at this depth.
pub(super) fn seam_at(depth: usize) -> u8 {
    u8::MAX - depth.min(usize::from(u8::MAX)) as u8
}

impl Order {
    /// See [`sah::Bin::cost`] for `packet_bits`.
    pub fn of(bounds: &[Aabb], options: BvhOptions, packet_bits: u32) -> Self {
        match options.builder {
            BvhBuilder::Sah | BvhBuilder::SpatialSplits | BvhBuilder::Median => {
                top_down::order(primitives(bounds), options, packet_bits)
            }
            BvhBuilder::Lbvh => bottom_up::by_morton_code(bounds, options),
            BvhBuilder::Hlbvh => bottom_up::by_cells(bounds, options),
            BvhBuilder::Ploc => bottom_up::by_clustering(bounds, options),
            BvhBuilder::Incremental => bottom_up::by_insertion(bounds),
        }
    }

    /// `item_count` is more than any item's number.
    pub fn into_tree(self, item_count: usize, leaf_size: usize) -> Bvh {
        let Self { mut primitives, seams } = self;
        let mut nodes = Vec::with_capacity(3 * primitives.len() / leaf_size);
        let mut pending = Vec::new();
        if !primitives.is_empty() {
            nodes.push(Node::over(0..primitives.len(), NONE));
            pending.push((0, 0));
        }
        while let Some((index, depth)) = pending.pop() {
            let range = nodes[index].item_range();
            if range.len() <= leaf_size {
                continue;
            }
            let inner_seams = &seams[range.start + 1..range.end];
            let highest = inner_seams.iter().fold(0, |highest, &seam| highest.max(seam));
            let low_count = match highest > 0 && !sah::must_halve(depth, range.len()) {
                true => 1 + inner_seams.iter().position(|&seam| seam == highest).unwrap_or(0),
                false => top_down::split(&mut primitives[range], depth, 0),
            };
            let left = Node::split(&mut nodes, index, low_count);
            pending.extend([(left + 1, depth + 1), (left, depth + 1)]);
        }
        let mut tree = Bvh { nodes, ..Bvh::default() };
        tree.take_items(primitives.iter().copied(), item_count);
        tree.cost_when_built = tree.cost;
        tree
    }
}

impl Bvh {
    /// Builds a tree in which `bounds[i]` is item `i`, with at most `leaf_size` items in a leaf, by binned SAH.
    pub fn build(bounds: &[Aabb], leaf_size: usize) -> Result<Self, SpatialError> {
        Self::with_options(bounds, BvhOptions::new(BvhBuilder::Sah, leaf_size))
    }

    /// Builds a tree in which `bounds[i]` is item `i`.
    pub fn with_options(bounds: &[Aabb], options: BvhOptions) -> Result<Self, SpatialError> {
        check_all(bounds)?;
        Self::of_present(bounds, options)
    }

    pub(crate) fn of_present(bounds: &[Aabb], options: BvhOptions) -> Result<Self, SpatialError> {
        check_leaf_size(options.leaf_size)?;
        Ok(Order::of(bounds, options, 0).into_tree(bounds.len(), options.leaf_size))
    }
}
