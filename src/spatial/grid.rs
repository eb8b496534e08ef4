use super::walk::{OrderedWalk, RegionWalk, Tree, from_point};
use super::{Observer, Region, SpatialError, SpatialIndex, bytes_of, checked, present};
use crate::geometry::{Aabb, Ray};
use glam::{IVec3, Vec3};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// An item is listed in every cell that it comes this near to, in cells, which covers the rounding of a ray's steps.
const MARGIN: f32 = 1.0 / 32.0;
/// The margin holds up to this many cells from the origin, and along a ray.
const FARTHEST_CELL: f32 = 16_384.0;
const MOST_CELLS_PER_ITEM: usize = 64;
/// The node above all cells. Cell `i` is node `i + 1`.
const ROOT: u32 = 0;

/// A uniform grid that stores only the cells in use, in a hash table. An item is listed in every cell that it touches.
///
/// Items that would fill more than 64 cells, or lie over 16,384 cells from the origin, are tested by every query.
#[derive(Clone, Debug)]
pub struct Grid {
    cell_size: f32,
    cells: Vec<Cell>,
    table: HashMap<[i32; 3], u32, BuildHasherDefault<CellHasher>>,
    /// Around everything that has been in a cell.
    content: Aabb,
    oversized: Vec<u32>,
    /// Indexed by item, and empty for one that is absent.
    item_bounds: Vec<Aabb>,
}

#[derive(Clone, Debug)]
struct Cell {
    place: IVec3,
    content: Aabb,
    items: Vec<u32>,
}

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

/// The cells from one corner to the other.
#[derive(Clone, Copy, PartialEq)]
struct Block(IVec3, IVec3);

impl Block {
    fn count(self) -> usize {
        (self.1 - self.0 + 1).max(IVec3::ZERO).as_dvec3().element_product() as usize
    }

    fn places(self) -> impl Iterator<Item = IVec3> {
        let Self(low, high) = self;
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
        let (cells, table, oversized, item_bounds) = Default::default();
        Ok(Self { cell_size, cells, table, content: Aabb::EMPTY, oversized, item_bounds })
    }

    /// A cell size that suits these boxes: a few to a cell if they are spread evenly, and twice the usual one's size.
    pub fn cell_size_for(bounds: &[Aabb]) -> f32 {
        let mut sizes: Vec<_> = present(bounds).map(|(_, bounds)| bounds.size().max_element()).collect();
        let (middle, cells) = (sizes.len() / 2, sizes.len() as f32 / 8.0);
        if sizes.is_empty() {
            return 1.0;
        }
        let mut sides = present(bounds).map(|(_, bounds)| bounds).collect::<Aabb>().size().to_array();
        sides.sort_by(f32::total_cmp);
        // The boxes may fill a volume, a plane or a line.
        let [short, medium, long] = sides;
        let spacing = (short * medium * long / cells).cbrt().max((medium * long / cells).sqrt()).max(long / cells);
        spacing.max(2.0 * *sizes.select_nth_unstable_by(middle, f32::total_cmp).1).clamp(1e-6, 1e12)
    }

    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let (block, index) = (self.block_for(&checked(item, bounds)?), item as usize);
        if index >= self.item_bounds.len() {
            self.item_bounds.resize(index + 1, Aabb::EMPTY);
        }
        let old = self.item_bounds[index];
        let stays = old.is_valid() && self.block_for(&old) == block;
        if old.is_valid() && !stays {
            self.remove(item)?;
        }
        self.item_bounds[index] = bounds;
        let Some(block) = block else {
            self.oversized.extend((!stays).then_some(item));
            return Ok(());
        };
        self.content = self.content.union(&bounds);
        for place in block.places() {
            let index = *self.table.entry(place.into()).or_insert_with(|| {
                self.cells.push(Cell { place, content: Aabb::EMPTY, items: Vec::new() });
                self.cells.len() as u32 - 1
            });
            let cell = &mut self.cells[index as usize];
            cell.content = cell.content.union(&bounds);
            cell.items.extend((!stays).then_some(item));
        }
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let slot = self.item_bounds.get_mut(item as usize).filter(|bounds| bounds.is_valid());
        let bounds = std::mem::replace(slot.ok_or(SpatialError::UnknownItem(item))?, Aabb::EMPTY);
        let Some(block) = self.block_for(&bounds) else {
            self.oversized.retain(|&other| other != item);
            return Ok(());
        };
        for place in block.places() {
            let index = self.table[&place.to_array()];
            let items = &mut self.cells[index as usize].items;
            items.retain(|&other| other != item);
            if items.is_empty() {
                self.table.remove(&self.cells.swap_remove(index as usize).place.to_array());
                self.table.extend(self.cells.get(index as usize).map(|swapped| (swapped.place.to_array(), index)));
            }
        }
        Ok(())
    }

    fn place_of(&self, point: Vec3) -> IVec3 {
        // Made positive, so that the cast rounds down: `floor` is a library call on plain x86-64.
        let shift = 2.0 * FARTHEST_CELL;
        ((point / self.cell_size).max(Vec3::splat(-shift)).min(Vec3::splat(shift)) + shift).as_ivec3() - shift as i32
    }

    fn block_under(&self, bounds: &Aabb) -> Block {
        Block(self.place_of(bounds.min), self.place_of(bounds.max))
    }

    /// The cells that list an item with this box, unless it is oversized.
    fn block_for(&self, bounds: &Aabb) -> Option<Block> {
        let block = self.block_under(&bounds.grown(MARGIN * self.cell_size));
        let is_near = block.0.abs().max(block.1.abs()).max_element() < FARTHEST_CELL as i32;
        (is_near && block.count() <= MOST_CELLS_PER_ITEM).then_some(block)
    }

    fn cube(&self, place: IVec3) -> Aabb {
        Aabb { min: place.as_vec3() * self.cell_size, max: (place + 1).as_vec3() * self.cell_size }
    }

    fn node_at(&self, place: IVec3) -> Option<(u32, Aabb)> {
        self.table.get(&place.to_array()).map(|&index| (index + 1, self.cells[index as usize].content))
    }

    fn cell(&self, node: u32) -> Option<&Cell> {
        self.cells.get((node as usize).wrapping_sub(1))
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
            if walk.admits(node, distance_to(&self.own_part(node, content))) {
                walk.test(self.items(node), distance_to);
            }
        }
    }
}

impl SpatialIndex for Grid {}

impl Tree for Grid {
    fn root(&self) -> Option<(u32, Aabb)> {
        (!self.cells.is_empty()).then_some((ROOT, self.content))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        (1..).zip(if node == ROOT { &self.cells[..] } else { &[] }.iter().map(|cell| cell.content))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.with_bounds(self.cell(node).map_or(&[], |cell| &cell.items))
    }

    fn strays(&self) -> impl Iterator<Item = (u32, Aabb)> {
        self.with_bounds(&self.oversized)
    }

    fn repeats_items(&self) -> bool {
        true
    }

    fn own_part(&self, node: u32, bounds: Aabb) -> Aabb {
        let reach = |cell: &Cell| self.cube(cell.place).grown(2.0 * MARGIN * self.cell_size);
        self.cell(node).map_or(bounds, |cell| bounds.intersection(&reach(cell)))
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> [Aabb; 2] {
        [self.cell(node).map_or(bounds, |cell| self.cube(cell.place)); 2]
    }

    fn heap_bytes(&self) -> usize {
        let lists: usize = self.cells.iter().map(|cell| bytes_of(&cell.items)).sum();
        let table = self.table.capacity() * size_of::<([i32; 3], u32)>();
        lists + table + bytes_of(&self.cells) + bytes_of(&self.oversized) + bytes_of(&self.item_bounds)
    }

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        let block = region.extent().map(|extent| self.block_under(&extent.intersection(&self.content)));
        let Some(block) = block.filter(|block| block.count() < self.cells.len()) else {
            return walk.whole(self, region);
        };
        walk.test(self, self.strays(), region);
        walk.observer.step(super::Step::Visited(ROOT));
        block.places().filter_map(|place| self.node_at(place)).for_each(|cell| walk.enter(self, cell, region));
    }

    /// Steps from cell to cell, as in Amanatides and Woo's "A Fast Voxel Traversal Algorithm".
    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        let distance_to = &|bounds: &Aabb| ray.entry(bounds);
        walk.test(self.strays(), distance_to);
        if self.cells.is_empty() || !walk.admits(ROOT, ray.entry(&self.content)) {
            return;
        }
        let [mut distance, leaves] = ray.span(&self.content);
        let cells_per_distance = ray.direction().abs().element_sum() / self.cell_size;
        let is_sparse = (leaves - distance) * cells_per_distance > 4.0 * self.cells.len() as f32;
        if is_sparse || leaves * cells_per_distance > FARTHEST_CELL {
            return self.visit_cells(self.children(ROOT), distance_to, walk);
        }
        let (mut place, is_falling) = (self.place_of(ray.at(distance)), ray.inverse.cmplt(Vec3::ZERO));
        while distance <= leaves.min(walk.limit) {
            self.visit_cells(self.node_at(place), distance_to, walk);
            let cube = self.cube(place);
            let to_faces = (Vec3::select(is_falling, cube.min, cube.max) - ray.origin()) * ray.inverse;
            let to_faces = Vec3::select(ray.inverse.is_finite_mask(), to_faces, Vec3::INFINITY);
            let axis = to_faces.min_position();
            place[axis] += if is_falling.test(axis) { -1 } else { 1 };
            distance = to_faces[axis];
        }
    }

    /// Searches shells of cells, outward from the point.
    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        let (distance_to, middle, all) = (&from_point(point), self.place_of(point), self.block_under(&self.content));
        walk.test(self.strays(), distance_to);
        if self.cells.is_empty() || !walk.admits(ROOT, distance_to(&self.content)) {
            return;
        }
        let shell_of = |place: IVec3| (place - middle).abs().max_element();
        let mut lookups = 0;
        for shell in 0.. {
            let block = Block((middle - shell).max(all.0), (middle + shell).min(all.1));
            lookups += block.count().max(1);
            if lookups > self.cells.len() {
                let rest =
                    self.children(ROOT).filter(|&(node, _)| shell_of(self.cells[node as usize - 1].place) >= shell);
                return self.visit_cells(rest, distance_to, walk);
            }
            let places = block.places().filter(|&place| shell_of(place) == shell);
            self.visit_cells(places.filter_map(|place| self.node_at(place)), distance_to, walk);
            let searched = self.cube(middle - shell).union(&self.cube(middle + shell));
            let clearance = (point - searched.min).min(searched.max - point).min_element().max(0.0);
            if block == all || clearance * clearance > walk.limit {
                return;
            }
        }
    }
}
