//! The uniform grid, stored as a spatial hash.

use super::walk::{OrderedWalk, Outlines, RegionWalk, Tree, squared_distance_from};
use super::{Observer, Region, SpatialError, SpatialIndex, Step, bytes_of, checked, grow_table, present};
use crate::geometry::{Aabb, Ray};
use glam::{IVec3, Vec3};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// An item is also listed in the cells that it nearly touches, in case rounding takes a ray through one of those.
const MARGIN_CELLS: f32 = 1.0 / 32.0;
/// Beyond this many cells from the origin, or along a ray, rounding errors can exceed the margin.
const MAX_DISTANCE_CELLS: f32 = 16_384.0;
const MAX_CELLS_PER_ITEM: usize = 64;

/// A uniform grid that stores only the cells in use, in a hash table. An item is listed in every cell that it touches.
///
/// Items that would fill more than 64 cells, or lie over 16,384 cells from the origin, are tested by every query.
#[derive(Clone, Debug)]
pub struct Grid {
    cell_size: f32,
    /// The number of the node above all cells. Those of the cells follow it.
    root: u32,
    cells: Vec<Cell>,
    /// From the coordinates of a cell to its index in `cells`.
    table: HashMap<[i32; 3], u32, BuildHasherDefault<CellHasher>>,
    /// Around everything that has been in a cell.
    content: Aabb,
    /// The items that are too large or too far away to be in cells.
    oversized: Vec<u32>,
    /// Indexed by item, and empty for one that is absent.
    item_bounds: Vec<Aabb>,
}

#[derive(Clone, Debug)]
struct Cell {
    coordinates: IVec3,
    /// Around every item that it has listed.
    content: Aabb,
    items: Vec<u32>,
}

/// One multiplication for each coordinate, which is far quicker than the standard hasher.
#[derive(Default)]
struct CellHasher(u64);

impl Hasher for CellHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for &word in bytes.as_chunks().0 {
            self.0 = (self.0.rotate_left(26) ^ u64::from(u32::from_ne_bytes(word))).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }

    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }
}

/// The cells from `low` to `high`, with both.
#[derive(Clone, Copy, PartialEq)]
struct Block {
    low: IVec3,
    high: IVec3,
}

impl Block {
    fn count(self) -> usize {
        (self.high - self.low + 1).max(IVec3::ZERO).as_dvec3().element_product() as usize
    }

    fn coordinates(self) -> impl Iterator<Item = IVec3> {
        let Self { low, high } = self;
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
    }
}

impl Grid {
    /// An empty grid of cubes with this side.
    pub fn new(cell_size: f32) -> Result<Self, SpatialError> {
        if !(1e-12..=1e12).contains(&cell_size) {
            return Err(SpatialError::InvalidOption("the cell size must be from 1e-12 to 1e12"));
        }
        Ok(Self {
            cell_size,
            root: 0,
            cells: Vec::new(),
            table: HashMap::default(),
            content: Aabb::EMPTY,
            oversized: Vec::new(),
            item_bounds: Vec::new(),
        })
    }

    /// For one of several grids, whose nodes must have different numbers.
    pub(super) fn numbered_from(self, root: u32) -> Self {
        Self { root, ..self }
    }

    /// Whether a box is no larger than a cell, and near enough to be in one.
    pub(super) fn suits(&self, bounds: &Aabb) -> bool {
        bounds.size().max_element() <= self.cell_size && self.block_for(bounds).is_some()
    }

    /// A cell size that suits these boxes: about eight to a cell if they are spread evenly, but at least twice the
    /// size of the median box.
    pub fn cell_size_for(bounds: &[Aabb]) -> f32 {
        let mut sizes: Vec<_> = present(bounds).map(|(_, bounds)| bounds.size().max_element()).collect();
        if sizes.is_empty() {
            return 1.0;
        }
        let cell_count = sizes.len() as f32 / 8.0;
        let middle = sizes.len() / 2;
        let (_, &mut median_size, _) = sizes.select_nth_unstable_by(middle, f32::total_cmp);

        let mut sides = present(bounds).map(|(_, bounds)| bounds).collect::<Aabb>().size().to_array();
        sides.sort_by(f32::total_cmp);
        let [short, medium, long] = sides;
        // The boxes may fill a volume, a plane or a line.
        let in_volume = (short * medium * long / cell_count).cbrt();
        let in_plane = (medium * long / cell_count).sqrt();
        let in_line = long / cell_count;
        in_volume.max(in_plane).max(in_line).max(2.0 * median_size).clamp(1e-6, 1e12)
    }

    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let block = self.block_for(&checked(item, bounds)?);
        grow_table(&mut self.item_bounds, item as usize, Aabb::EMPTY, item)?;
        let old = self.item_bounds[item as usize];
        let keeps_cells = old.is_valid() && self.block_for(&old) == block;
        if old.is_valid() && !keeps_cells {
            self.remove(item)?;
        }
        self.item_bounds[item as usize] = bounds;
        let Some(block) = block else {
            if !keeps_cells {
                self.oversized.push(item);
            }
            return Ok(());
        };
        self.content = self.content.union(&bounds);
        for at in block.coordinates() {
            let index = *self.table.entry(at.into()).or_insert_with(|| {
                self.cells.push(Cell { coordinates: at, content: Aabb::EMPTY, items: Vec::new() });
                self.cells.len() as u32 - 1
            });
            let cell = &mut self.cells[index as usize];
            cell.content = cell.content.union(&bounds);
            if !keeps_cells {
                cell.items.push(item);
            }
        }
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let Some(stored) = self.item_bounds.get_mut(item as usize).filter(|bounds| bounds.is_valid()) else {
            return Err(SpatialError::UnknownItem(item));
        };
        let bounds = std::mem::replace(stored, Aabb::EMPTY);
        let Some(block) = self.block_for(&bounds) else {
            self.oversized.retain(|&other| other != item);
            return Ok(());
        };
        for at in block.coordinates() {
            let index = self.table[&at.to_array()];
            let items = &mut self.cells[index as usize].items;
            items.retain(|&other| other != item);
            if items.is_empty() {
                self.remove_cell(index);
            }
        }
        Ok(())
    }

    /// The last cell takes the index of the one that is removed.
    fn remove_cell(&mut self, index: u32) {
        let removed = self.cells.swap_remove(index as usize);
        self.table.remove(&removed.coordinates.to_array());
        if let Some(moved) = self.cells.get(index as usize) {
            self.table.insert(moved.coordinates.to_array(), index);
        }
    }

    /// The coordinates of the cell that a point is in, clamped to twice the greatest distance.
    fn cell_coordinates(&self, point: Vec3) -> IVec3 {
        // Shifted to be positive, so that the cast rounds down. `floor` is a library call on plain x86-64.
        let shift = 2.0 * MAX_DISTANCE_CELLS;
        let in_cells = (point / self.cell_size).max(Vec3::splat(-shift)).min(Vec3::splat(shift));
        (in_cells + shift).as_ivec3() - shift as i32
    }

    fn block_under(&self, bounds: &Aabb) -> Block {
        Block { low: self.cell_coordinates(bounds.min), high: self.cell_coordinates(bounds.max) }
    }

    /// The cells that list an item with this box, unless it is oversized.
    fn block_for(&self, bounds: &Aabb) -> Option<Block> {
        let block = self.block_under(&bounds.grown(MARGIN_CELLS * self.cell_size));
        let is_near = block.low.abs().max(block.high.abs()).max_element() < MAX_DISTANCE_CELLS as i32;
        (is_near && block.count() <= MAX_CELLS_PER_ITEM).then_some(block)
    }

    fn cube(&self, at: IVec3) -> Aabb {
        Aabb { min: at.as_vec3() * self.cell_size, max: (at + 1).as_vec3() * self.cell_size }
    }

    fn node_at(&self, at: IVec3) -> Option<(u32, Aabb)> {
        self.table.get(&at.to_array()).map(|&index| (self.root + 1 + index, self.cells[index as usize].content))
    }

    /// None for the root.
    fn cell(&self, node: u32) -> Option<&Cell> {
        self.cells.get(node.wrapping_sub(self.root + 1) as usize)
    }

    fn with_bounds(&self, items: &[u32]) -> impl Iterator<Item = (u32, Aabb)> {
        items.iter().map(|&item| (item, self.item_bounds[item as usize]))
    }

    fn visit_cells(
        &self,
        cells: impl IntoIterator<Item = (u32, Aabb)>,
        distance_to: &impl Fn(&Aabb) -> Option<f32>,
        walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>,
    ) {
        for (node, content) in cells {
            if walk.admits(node, distance_to(&self.clip_to_cell(node, content))) {
                walk.test(self.items(node), distance_to);
            }
        }
    }
}

impl SpatialIndex for Grid {}

impl Tree for Grid {
    fn root(&self) -> Option<(u32, Aabb)> {
        (!self.cells.is_empty()).then_some((self.root, self.content))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let cells = if node == self.root { &self.cells[..] } else { &[] };
        (self.root + 1..).zip(cells.iter().map(|cell| cell.content))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.with_bounds(self.cell(node).map_or(&[], |cell| &cell.items))
    }

    fn unindexed_items(&self) -> impl Iterator<Item = (u32, Aabb)> {
        self.with_bounds(&self.oversized)
    }

    fn repeats_items(&self) -> bool {
        true
    }

    fn clip_to_cell(&self, node: u32, bounds: Aabb) -> Aabb {
        let reach = |cell: &Cell| self.cube(cell.coordinates).grown(2.0 * MARGIN_CELLS * self.cell_size);
        self.cell(node).map_or(bounds, |cell| bounds.intersection(&reach(cell)))
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> Outlines {
        let cube = self.cell(node).map_or(bounds, |cell| self.cube(cell.coordinates));
        Outlines { tight: cube, loose: cube }
    }

    fn heap_bytes(&self) -> usize {
        let lists: usize = self.cells.iter().map(|cell| bytes_of(&cell.items)).sum();
        let table = self.table.capacity() * size_of::<([i32; 3], u32)>();
        lists + table + bytes_of(&self.cells) + bytes_of(&self.oversized) + bytes_of(&self.item_bounds)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        let block = region.extent().map(|extent| self.block_under(&extent.intersection(&self.content)));
        // Under a large shape, it is quicker to test every cell that is in use.
        let Some(block) = block.filter(|block| block.count() < self.cells.len()) else {
            walk.search_tree(self, region);
            return;
        };
        walk.test(self, self.unindexed_items(), region);
        walk.observer.step(Step::Visited(self.root));
        block.coordinates().filter_map(|at| self.node_at(at)).for_each(|cell| walk.enter(self, cell, region));
    }

    /// Steps from cell to cell, as in Amanatides and Woo's "A Fast Voxel Traversal Algorithm".
    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        let distance_to = &|bounds: &Aabb| ray.entry(bounds);
        walk.test(self.unindexed_items(), distance_to);
        if self.cells.is_empty() || !walk.admits(self.root, ray.entry(&self.content)) {
            return;
        }
        let [mut distance, exit] = ray.span(&self.content);
        let cells_per_distance = ray.direction().abs().element_sum() / self.cell_size;
        // Every cell in use is tested instead if the steps would far outnumber them, or go too far to be exact.
        let is_sparse = (exit - distance) * cells_per_distance > 4.0 * self.cells.len() as f32;
        if is_sparse || exit * cells_per_distance > MAX_DISTANCE_CELLS {
            self.visit_cells(self.children(self.root), distance_to, walk);
            return;
        }
        let is_falling = ray.inverse.cmplt(Vec3::ZERO);
        let mut at = self.cell_coordinates(ray.at(distance));
        while distance <= exit.min(walk.limit) {
            self.visit_cells(self.node_at(at), distance_to, walk);
            let cube = self.cube(at);
            let to_faces = (Vec3::select(is_falling, cube.min, cube.max) - ray.origin()) * ray.inverse;
            let to_faces = Vec3::select(ray.inverse.is_finite_mask(), to_faces, Vec3::INFINITY);
            let axis = to_faces.min_position();
            at[axis] += if is_falling.test(axis) { -1 } else { 1 };
            distance = to_faces[axis];
        }
    }

    /// Searches shells of cells, outward from the point.
    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        let distance_to = &squared_distance_from(point);
        walk.test(self.unindexed_items(), distance_to);
        if self.cells.is_empty() || !walk.admits(self.root, distance_to(&self.content)) {
            return;
        }
        let middle = self.cell_coordinates(point);
        let all = self.block_under(&self.content);
        let shell_of = |at: IVec3| (at - middle).abs().max_element();
        let mut lookups = 0;
        for shell in 0.. {
            let block = Block { low: (middle - shell).max(all.low), high: (middle + shell).min(all.high) };
            lookups += block.count().max(1);
            if lookups > self.cells.len() {
                // The shells are mostly empty, so it is quicker to test the remaining cells that are in use.
                let rest = self
                    .children(self.root)
                    .filter(|&(node, _)| self.cell(node).is_some_and(|cell| shell_of(cell.coordinates) >= shell));
                self.visit_cells(rest, distance_to, walk);
                return;
            }
            let in_shell = block.coordinates().filter(|&at| shell_of(at) == shell);
            self.visit_cells(in_shell.filter_map(|at| self.node_at(at)), distance_to, walk);
            // An item that has not been met is at least as far away as the nearest face of the searched cells.
            let searched = self.cube(middle - shell).union(&self.cube(middle + shell));
            let clearance = (point - searched.min).min(searched.max - point).min_element().max(0.0);
            if block == all || clearance * clearance > walk.limit {
                return;
            }
        }
    }
}
