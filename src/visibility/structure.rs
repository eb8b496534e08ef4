//! Turns the settings into a spatial structure over a list of boxes, and keeps it up to date as they move.

use crate::geometry::{Aabb, Frustum};
use crate::scene::{BvhForm, Culling, OctreeForm, QuadtreeForm, Settings};
use crate::spatial::{
    AnyIndex, BvhBuilder, BvhOptions, IndexKind, KdOptions, NodeInfo, OrthtreeOptions, QueryCost, SpatialIndex,
};

/// A list of boxes, and one of the structures of the `culling` setting over them.
#[derive(Clone, Debug)]
pub(crate) struct Structure {
    /// The box of each item; empty for an item that is absent.
    bounds: Vec<Aabb>,
    index: AnyIndex,
    /// The items that were set since the last commit.
    changed: Vec<u32>,
}

/// The BVH that the `bvh.*` and `threads` settings describe.
pub fn bvh_options(settings: &Settings) -> BvhOptions {
    let options = BvhOptions::new(settings.bvh_builder, settings.bvh_leaf_size as usize);
    BvhOptions { threads: settings.threads != 1, ..options }
}

/// The structure with the parameters that the settings give it.
pub fn kind_of(structure: Culling, settings: &Settings, item_count: usize) -> IndexKind {
    // Large nodes save cache misses in a large scene, but a small scene would fit into one and get no tree at all.
    let automatic_capacity = (item_count / 256).clamp(8, 96);
    let orthtree = OrthtreeOptions {
        capacity: settings
            .octree_capacity
            .filter(|&count| count > 0)
            .map_or(automatic_capacity, |count| count as usize),
        max_depth: settings.octree_depth,
        looseness: settings.octree_looseness,
        straddlers: settings.octree_straddlers,
    };
    match structure {
        Culling::None => IndexKind::BruteForce,
        Culling::Flat => IndexKind::Flat,
        Culling::Bvh => match settings.bvh_form {
            BvhForm::Binary => IndexKind::Bvh(bvh_options(settings)),
            BvhForm::Wide => IndexKind::WideBvh(bvh_options(settings)),
            BvhForm::Dynamic => IndexKind::DynamicBvh(settings.bvh_margin),
        },
        // The CPU still has its own questions, such as what casts a shadow.
        Culling::Octree | Culling::Gpu => match settings.octree_form {
            OctreeForm::Pointers => IndexKind::Octree(orthtree),
            OctreeForm::Linear => IndexKind::LinearOctree(orthtree),
        },
        Culling::Quadtree => match settings.quadtree_form {
            QuadtreeForm::Pointers => IndexKind::Quadtree(orthtree),
            QuadtreeForm::Linear => IndexKind::LinearQuadtree(orthtree),
            QuadtreeForm::Point => IndexKind::PointQuadtree,
        },
        Culling::Grid => IndexKind::Grid(settings.grid_cell_size.fixed()),
        Culling::HierarchicalGrid => IndexKind::HierarchicalGrid(settings.grid_cell_size.fixed()),
        Culling::RTree => IndexKind::RTree(settings.rtree_loading),
        Culling::SphereTree => IndexKind::SphereTree(settings.spheretree_leaf_size as usize),
        Culling::KdTree => {
            let leaf_size = settings.kdtree_leaf_size as usize;
            IndexKind::KdTree(KdOptions::new(settings.kdtree_axis, settings.kdtree_split, leaf_size))
        }
    }
}

fn valid_or_absent(bounds: Aabb) -> Aabb {
    if bounds.is_valid() { bounds } else { Aabb::EMPTY }
}

impl Structure {
    /// The settings must be valid. An item with an invalid box counts as absent.
    pub fn new(structure: Culling, settings: &Settings, mut bounds: Vec<Aabb>) -> Self {
        for item_bounds in &mut bounds {
            *item_bounds = valid_or_absent(*item_bounds);
        }
        let index = AnyIndex::new(kind_of(structure, settings, bounds.len()), &bounds);
        Self { index: index.expect("valid settings suit every structure"), bounds, changed: Vec::new() }
    }

    /// Rebuilds over the same boxes, if another structure or other parameters are asked for.
    pub fn reshape(&mut self, structure: Culling, settings: &Settings) {
        if kind_of(structure, settings, self.bounds.len()) != self.index.kind() {
            *self = Self::new(structure, settings, std::mem::take(&mut self.bounds));
        }
    }

    /// Moves an item. An empty box takes it out.
    pub fn set(&mut self, item: u32, bounds: Aabb) {
        let bounds = valid_or_absent(bounds);
        let old_bounds = std::mem::replace(&mut self.bounds[item as usize], bounds);
        if old_bounds != bounds {
            self.changed.push(item);
        }
    }

    /// Ends a frame's calls to [`Structure::set`]. It must come before the next query.
    pub fn commit(&mut self) {
        let updated = self.index.update(&self.bounds, &self.changed);
        debug_assert!(updated.is_ok(), "every box is valid or absent");
        self.changed.clear();
    }

    /// Takes a new list of boxes. It moves the items that changed, and rebuilds only if the number of items, the
    /// structure or its parameters differ.
    pub fn sync(&mut self, structure: Culling, settings: &Settings, bounds: &[Aabb]) {
        if bounds.len() != self.bounds.len() || kind_of(structure, settings, bounds.len()) != self.index.kind() {
            *self = Self::new(structure, settings, bounds.to_vec());
            return;
        }
        for (item, &item_bounds) in (0..).zip(bounds) {
            self.set(item, item_bounds);
        }
        self.commit();
    }

    pub fn index(&self) -> &AnyIndex {
        &self.index
    }

    /// The box of each item; empty for an item that is absent.
    pub fn bounds(&self) -> &[Aabb] {
        &self.bounds
    }

    /// Empty for an item that is absent, or does not exist.
    pub fn bounds_of(&self, item: u32) -> Aabb {
        self.bounds.get(item as usize).copied().unwrap_or(Aabb::EMPTY)
    }

    /// Frustum culling: calls `found` with each item that may be in view.
    pub fn query_frustum(&self, frustum: &Frustum, found: impl FnMut(u32)) -> QueryCost {
        let mut cost = QueryCost::default();
        match self.index.kind() {
            // `culling = "none"` tests nothing.
            IndexKind::BruteForce => self.present().map(|(item, _)| item).for_each(found),
            // To count its tests one by one would take longer than they do.
            IndexKind::Flat => {
                self.index.overlapping(frustum, (), found);
                cost.items_tested = self.bounds.len();
            }
            _ => self.index.overlapping(frustum, &mut cost, found),
        }
        cost
    }

    /// Each item that is not absent, with its box.
    pub fn present(&self) -> impl Iterator<Item = (u32, Aabb)> {
        (0..).zip(self.bounds.iter().copied()).filter(|(_, bounds)| bounds.is_valid())
    }

    /// The nodes level by level: from the root for a builder that splits, and toward it for one that merges.
    pub fn nodes_in_build_order(&self) -> Vec<NodeInfo> {
        let mut nodes = self.index.nodes();
        if matches!(self.index.kind(), IndexKind::Bvh(BvhOptions { builder: BvhBuilder::Ploc, .. })) {
            // A node's height is its distance from its deepest leaf. Children are listed after their parents.
            let mut heights = vec![0; nodes.len()];
            for node in nodes.iter().rev() {
                let Some(parent) = node.parent else { continue };
                heights[parent as usize] = heights[parent as usize].max(heights[node.number as usize] + 1);
            }
            nodes.sort_by_key(|node| heights[node.number as usize]);
        }
        nodes
    }
}
