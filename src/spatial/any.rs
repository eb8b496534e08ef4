//! One type that stands for any of the structures.

use super::bvh::{Bvh, BvhOptions, DynamicBvh, REBUILD_ABOVE_DEGRADATION, WideBvh};
use super::flat::{BruteForce, FlatBoxes};
use super::grid::Grid;
use super::hierarchical_grid::HierarchicalGrid;
use super::kd::{KdOptions, KdTree};
use super::orthtree::{LinearOctree, LinearQuadtree, Octree, OrthtreeOptions, PointQuadtree, Quadtree};
use super::rtree::{RTree, RTreeLoading};
use super::sphere_tree::SphereTree;
use super::walk::{NodeInfo, OrderedWalk, RegionWalk, Tree};
use super::{Observer, Region, SpatialError, SpatialIndex, check_count, checked, present};
use crate::geometry::{Aabb, Ray};
use glam::Vec3;

/// A structure and its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum IndexKind {
    /// [`BruteForce`].
    BruteForce,
    /// [`FlatBoxes`].
    Flat,
    /// [`Bvh`].
    Bvh(BvhOptions),
    /// [`WideBvh`].
    WideBvh(BvhOptions),
    /// [`DynamicBvh`], with this margin.
    DynamicBvh(f32),
    /// [`Octree`].
    Octree(OrthtreeOptions),
    /// [`Quadtree`].
    Quadtree(OrthtreeOptions),
    /// [`LinearOctree`].
    LinearOctree(OrthtreeOptions),
    /// [`LinearQuadtree`].
    LinearQuadtree(OrthtreeOptions),
    /// [`PointQuadtree`].
    PointQuadtree,
    /// [`KdTree`].
    KdTree(KdOptions),
    /// [`Grid`], with this cell size, or else the one from [`Grid::cell_size_for`].
    Grid(Option<f32>),
    /// [`RTree`].
    RTree(RTreeLoading),
    /// [`SphereTree`], with this leaf size.
    SphereTree(usize),
    /// [`HierarchicalGrid`], with this size for its finest cells, or else the one from [`Grid::cell_size_for`].
    HierarchicalGrid(Option<f32>),
}

/// Any structure over a list of boxes, chosen at run time, and updated in the way that suits it.
///
/// Box `i` is item `i`, and [`Aabb::EMPTY`] stands for an item that is absent.
#[derive(Clone, Debug)]
pub struct AnyIndex {
    kind: IndexKind,
    structure: Structure,
    is_present: Vec<bool>,
}

/// Declares `Structure`, with a variant for each type, and `with_structure!`, which runs the same code on any of them.
macro_rules! structures {
    ($($name:ident),*) => {
        #[derive(Clone, Debug)]
        enum Structure { $($name($name)),* }

        macro_rules! with_structure {
            ($index:expr, $structure:ident => $work:expr) => {
                match &$index.structure { $(Structure::$name($structure) => $work),* }
            };
        }
    };
}

structures! {
    BruteForce, FlatBoxes, Bvh, WideBvh, DynamicBvh, Octree, Quadtree, LinearOctree, LinearQuadtree, PointQuadtree,
    KdTree, Grid, RTree, SphereTree, HierarchicalGrid
}

fn check_or_absent(item: u32, bounds: Aabb) -> Result<(), SpatialError> {
    if bounds != Aabb::EMPTY {
        checked(item, bounds)?;
    }
    Ok(())
}

impl AnyIndex {
    /// Builds the structure.
    pub fn new(kind: IndexKind, bounds: &[Aabb]) -> Result<Self, SpatialError> {
        for (item, &bounds) in (0..).zip(bounds) {
            check_or_absent(item, bounds)?;
        }
        let extent = || bounds.iter().copied().collect();
        let cell_size = |size: Option<f32>| size.unwrap_or_else(|| Grid::cell_size_for(bounds));
        let structure = match kind {
            IndexKind::BruteForce => Structure::BruteForce(BruteForce(bounds.to_vec())),
            IndexKind::Flat => Structure::FlatBoxes(FlatBoxes::default()),
            IndexKind::Bvh(options) => Structure::Bvh(Bvh::of_present(bounds, options)?),
            IndexKind::WideBvh(options) => Structure::WideBvh(WideBvh::of_present(bounds, options)?),
            IndexKind::DynamicBvh(margin) => Structure::DynamicBvh(DynamicBvh::new(margin)?),
            IndexKind::Octree(options) => Structure::Octree(Octree::with_options(extent(), options)?),
            IndexKind::Quadtree(options) => Structure::Quadtree(Quadtree::with_options(extent(), options)?),
            IndexKind::LinearOctree(options) => Structure::LinearOctree(LinearOctree::of_present(bounds, options)?),
            IndexKind::LinearQuadtree(options) => {
                Structure::LinearQuadtree(LinearQuadtree::of_present(bounds, options)?)
            }
            IndexKind::PointQuadtree => Structure::PointQuadtree(PointQuadtree::of_present(bounds)),
            IndexKind::KdTree(options) => Structure::KdTree(KdTree::of_present(bounds, options)?),
            IndexKind::Grid(size) => Structure::Grid(Grid::new(cell_size(size))?),
            IndexKind::RTree(RTreeLoading::Bulk) => Structure::RTree(RTree::of_present(bounds)),
            IndexKind::RTree(RTreeLoading::Insertion) => Structure::RTree(RTree::default()),
            IndexKind::SphereTree(leaf_size) => Structure::SphereTree(SphereTree::of_present(bounds, leaf_size)?),
            IndexKind::HierarchicalGrid(size) => Structure::HierarchicalGrid(HierarchicalGrid::new(cell_size(size))?),
        };
        let mut index = Self { kind, structure, is_present: bounds.iter().map(Aabb::is_valid).collect() };
        let starts_empty = matches!(
            kind,
            IndexKind::Flat
                | IndexKind::DynamicBvh(_)
                | IndexKind::Octree(_)
                | IndexKind::Quadtree(_)
                | IndexKind::Grid(_)
                | IndexKind::RTree(RTreeLoading::Insertion)
                | IndexKind::HierarchicalGrid(_)
        );
        if starts_empty {
            for (item, bounds) in present(bounds) {
                index.change_in_place(item, bounds);
            }
        }
        Ok(index)
    }

    #[cfg(feature = "render")]
    pub(crate) fn as_binary_bvh(&self) -> Option<&Bvh> {
        if let Structure::Bvh(tree) = &self.structure { Some(tree) } else { None }
    }

    /// What it was built as.
    pub fn kind(&self) -> IndexKind {
        self.kind
    }

    /// Updates the items in `changed`, which have moved, come or gone. `bounds` is the whole list as it is now, and
    /// its other boxes must be as they were.
    ///
    /// If the list's length or an item in `changed` is refused, the structure is as it was.
    pub fn update(&mut self, bounds: &[Aabb], changed: &[u32]) -> Result<(), SpatialError> {
        check_count(self.is_present.len(), bounds.len())?;
        for &item in changed {
            check_or_absent(item, *bounds.get(item as usize).ok_or(SpatialError::UnknownItem(item))?)?;
        }
        // When many items move, one pass over a BVH is quicker than a climb from each of their leaves.
        let refits_whole_bvh = matches!(self.kind, IndexKind::Bvh(_)) && changed.len() > bounds.len() / 8;
        let mut is_current = !refits_whole_bvh;
        let mut has_same_items = true;
        for &item in changed {
            let bounds = bounds[item as usize];
            let is_present = bounds.is_valid();
            let was_present = std::mem::replace(&mut self.is_present[item as usize], is_present);
            has_same_items &= was_present == is_present;
            if is_current && (was_present || is_present) {
                is_current = self.change_in_place(item, bounds);
            }
        }
        let needs_rebuild = match &mut self.structure {
            Structure::Bvh(bvh) if refits_whole_bvh && has_same_items => {
                bvh.fit(bounds);
                bvh.degradation() > REBUILD_ABOVE_DEGRADATION
            }
            Structure::Bvh(bvh) => !is_current || bvh.degradation() > REBUILD_ABOVE_DEGRADATION,
            Structure::WideBvh(wide) if !is_current && has_same_items => {
                wide.fit(bounds);
                wide.degradation() > REBUILD_ABOVE_DEGRADATION
            }
            Structure::SphereTree(tree) => !is_current || tree.degradation() > REBUILD_ABOVE_DEGRADATION,
            _ => !is_current,
        };
        if needs_rebuild {
            *self = Self::new(self.kind, bounds)?;
        }
        Ok(())
    }

    pub(crate) fn octree(&self) -> Option<&Octree> {
        if let Structure::Octree(octree) = &self.structure { Some(octree) } else { None }
    }

    /// Adds, moves or removes one item, and returns whether the structure was able to.
    fn change_in_place(&mut self, item: u32, bounds: Aabb) -> bool {
        macro_rules! in_place {
            ($($name:ident),*) => {
                match &mut self.structure {
                    $(Structure::$name(structure) if bounds.is_valid() => structure.set(item, bounds).is_ok(),)*
                    $(Structure::$name(structure) => structure.remove(item).is_ok(),)*
                    Structure::BruteForce(all) => {
                        all.0[item as usize] = bounds;
                        true
                    }
                    _ => false,
                }
            };
        }
        in_place!(FlatBoxes, Bvh, DynamicBvh, Octree, Quadtree, Grid, RTree, SphereTree, HierarchicalGrid)
    }
}

impl SpatialIndex for AnyIndex {}

impl Tree for AnyIndex {
    fn repeats_items(&self) -> bool {
        with_structure!(self, structure => structure.repeats_items())
    }

    fn heap_bytes(&self) -> usize {
        with_structure!(self, structure => structure.heap_bytes())
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        with_structure!(self, structure => structure.search_region(region, walk));
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        with_structure!(self, structure => structure.search_ray(ray, walk));
    }

    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        with_structure!(self, structure => structure.search_point(point, walk));
    }

    fn for_each_item(&self, visit: &mut dyn FnMut(u32, Aabb)) {
        with_structure!(self, structure => structure.for_each_item(visit));
    }

    fn list_nodes(&self) -> Vec<NodeInfo> {
        with_structure!(self, structure => structure.list_nodes())
    }
}
