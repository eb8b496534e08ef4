//! The hierarchical hash grid: a stack of uniform grids, from fine to coarse.

use super::grid::Grid;
use super::walk::{OrderedWalk, Outlines, RegionWalk, Tree};
use super::{Observer, Region, SpatialError, SpatialIndex, Step, bytes_of, checked, grow_table};
use crate::geometry::{Aabb, Ray};
use glam::Vec3;

const MAX_LEVELS: usize = 12;
/// Each level's cells are this many times as wide as the last's. A query asks every level in use, so there should be few.
const GROWTH: f32 = 4.0;
/// The node above all levels. Any other node's number is `| level + 1 : 4 | its number in that level : 28 |`.
const ROOT: u32 = 0;
const LEVEL_SHIFT: u32 = 28;

/// Hashed grids with cells of several sizes. An item goes into the finest whose cells are as large as it is.
///
/// So it is listed by few cells, and no coarse cell is crowded with items far smaller than itself, which one [`Grid`] cannot
/// promise for items of very different sizes. Each level in use has a table that reaches the highest item number in it.
#[derive(Clone, Debug)]
pub struct HierarchicalGrid {
    /// The finest is first. The last also takes whatever suits none.
    levels: Vec<Grid>,
    /// Indexed by item.
    item_levels: Vec<Option<u8>>,
}

impl HierarchicalGrid {
    /// An empty grid whose finest cells have this side. [`Grid::cell_size_for`] suggests one.
    pub fn new(cell_size: f32) -> Result<Self, SpatialError> {
        let coarser = (1..MAX_LEVELS as i32).map_while(|level| Grid::new(cell_size * GROWTH.powi(level)).ok());
        let levels = std::iter::once(Grid::new(cell_size)?).chain(coarser);
        let levels = (1..).zip(levels).map(|(number, grid)| grid.numbered_from(number << LEVEL_SHIFT));
        Ok(Self { levels: levels.collect(), item_levels: Vec::new() })
    }

    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let bounds = checked(item, bounds)?;
        grow_table(&mut self.item_levels, item as usize, None, item)?;
        let level = self.levels.iter().position(|grid| grid.suits(&bounds)).unwrap_or(self.levels.len() - 1);
        self.levels[level].set(item, bounds)?;
        match self.item_levels[item as usize].replace(level as u8).map(usize::from) {
            Some(old_level) if old_level != level => self.levels[old_level].remove(item),
            _ => Ok(()),
        }
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let level = self.item_levels.get_mut(item as usize).and_then(Option::take);
        self.levels[usize::from(level.ok_or(SpatialError::UnknownItem(item))?)].remove(item)
    }

    /// None for the root.
    fn level_of(&self, node: u32) -> Option<&Grid> {
        self.levels.get(((node >> LEVEL_SHIFT) as usize).wrapping_sub(1))
    }

    /// The coarsest come first. They are the quickest to search, and may bring an ordered search's limit nearer.
    fn levels_in_use(&self) -> impl Iterator<Item = &Grid> {
        self.levels.iter().rev().filter(|grid| grid.root().is_some() || grid.unindexed_items().next().is_some())
    }

    fn observe_root(&self, observer: &mut impl Observer) {
        if self.levels.iter().any(|grid| grid.root().is_some()) {
            observer.step(Step::Visited(ROOT));
        }
    }
}

impl SpatialIndex for HierarchicalGrid {}

impl Tree for HierarchicalGrid {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.children(ROOT).map(|(_, bounds)| bounds).reduce(|all, one| all.union(&one)).map(|bounds| (ROOT, bounds))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let levels = self.levels.iter().rev().filter(move |_| node == ROOT).filter_map(Grid::root);
        levels.chain(self.level_of(node).into_iter().flat_map(move |grid| grid.children(node)))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.level_of(node).into_iter().flat_map(move |grid| grid.items(node))
    }

    fn unindexed_items(&self) -> impl Iterator<Item = (u32, Aabb)> {
        self.levels.iter().flat_map(Grid::unindexed_items)
    }

    fn repeats_items(&self) -> bool {
        true
    }

    fn clip_to_cell(&self, node: u32, bounds: Aabb) -> Aabb {
        self.level_of(node).map_or(bounds, |grid| grid.clip_to_cell(node, bounds))
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> Outlines {
        self.level_of(node).map_or(Outlines { tight: bounds, loose: bounds }, |grid| grid.outlines(node, bounds))
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.levels) + bytes_of(&self.item_levels) + self.levels.iter().map(Grid::heap_bytes).sum::<usize>()
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        self.observe_root(&mut walk.observer);
        for grid in self.levels_in_use() {
            grid.search_region(region, walk);
        }
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        self.observe_root(&mut walk.observer);
        for grid in self.levels_in_use() {
            grid.search_ray(ray, walk);
        }
    }

    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        self.observe_root(&mut walk.observer);
        for grid in self.levels_in_use() {
            grid.search_point(point, walk);
        }
    }
}
