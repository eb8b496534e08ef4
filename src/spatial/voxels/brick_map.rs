//! A brick map, in the manner of Museth's VDB: a tree of fixed depth, whose leaves are small dense grids.
//!
//! ```text
//! root: a slot for each 64³ voxels ──> node: 8³ slots of 8³ voxels each ──> brick: 8³ values
//! ```
//!
//! Every slot knows the least and the greatest value under it. Where the two are equal, it needs no child.

use super::dda::walk_cells;
use crate::geometry::{Aabb, Ray};
use crate::spatial::{NONE, Observer, SpatialError, Step, bytes_of};
use glam::{UVec3, Vec3};
use std::ops::{ControlFlow, Range, RangeInclusive};

/// A node has this many slots each way, and a brick this many voxels.
const FAN: u32 = 8;
const PER_BLOCK: usize = (FAN * FAN * FAN) as usize;

/// A value for each voxel of a grid that is mostly empty, such as the density of a cloud.
///
/// Points and rays are in units of voxels: voxel `v` fills the cube from `v` to `v + 1`.
#[derive(Clone, Debug)]
pub struct BrickMap {
    size: UVec3,
    root: Vec<Slot>,
    nodes: Vec<[Slot; PER_BLOCK]>,
    bricks: Vec<[f32; PER_BLOCK]>,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    low: f32,
    high: f32,
    /// NONE if every voxel under it has the one value.
    child: u32,
}

impl Slot {
    const EMPTY: Self = Self { low: 0.0, high: 0.0, child: NONE };

    /// Keeps a block only if its values differ.
    fn over<Block>(block: Block, values: impl Iterator<Item = f32> + Clone, kept: &mut Vec<Block>) -> Self {
        let low = values.clone().fold(f32::INFINITY, f32::min);
        let high = values.fold(f32::NEG_INFINITY, f32::max);
        if low == high {
            return Self { low, high, child: NONE };
        }
        kept.push(block);
        Self { low, high, child: kept.len() as u32 - 1 }
    }

    fn is_empty(&self) -> bool {
        self.low == 0.0 && self.high == 0.0
    }
}

/// Every cell of a grid, with x changing fastest.
pub(crate) fn cells_of(counts: UVec3) -> impl Iterator<Item = UVec3> + Clone {
    (0..counts.z).flat_map(move |z| (0..counts.y).flat_map(move |y| (0..counts.x).map(move |x| UVec3::new(x, y, z))))
}

/// A cell's position within its node or its brick.
fn within_block(cell: UVec3) -> usize {
    (cell % FAN).dot(UVec3::new(1, FAN, FAN * FAN)) as usize
}

/// Building it.
impl BrickMap {
    /// The most voxels along a side.
    pub const MAX_SIDE: u32 = 4096;
    pub(crate) const BRICK_SIDE: u32 = FAN;
    pub(crate) const NODE_SIDE: u32 = FAN * FAN;

    /// Takes the voxels that are not zero, in any order. Each must lie within `size`, and be finite.
    pub fn from_voxels(size: UVec3, voxels: impl IntoIterator<Item = (UVec3, f32)>) -> Result<Self, SpatialError> {
        if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            return Err(SpatialError::InvalidOption("a brick map has from 1 to 4,096 voxels along each side"));
        }
        let mut map = Self { size, root: Vec::new(), nodes: Vec::new(), bricks: Vec::new() };
        map.root = vec![Slot::EMPTY; map.node_counts().element_product() as usize];
        for (voxel, value) in voxels {
            if voxel.cmpge(size).any() || !value.is_finite() {
                return Err(SpatialError::InvalidOption("each voxel must lie within the brick map, and be finite"));
            }
            map.store(voxel, value);
        }
        map.find_bounds();
        Ok(map)
    }

    /// Calls `value_at` for every voxel.
    pub fn from_fn(size: UVec3, mut value_at: impl FnMut(UVec3) -> f32) -> Result<Self, SpatialError> {
        let voxels = cells_of(size).map(|voxel| (voxel, value_at(voxel)));
        Self::from_voxels(size, voxels.filter(|&(_, value)| value != 0.0))
    }

    fn store(&mut self, voxel: UVec3, value: f32) {
        let position = self.root_position(voxel / Self::NODE_SIDE);
        let over_node = &mut self.root[position];
        if over_node.child == NONE {
            over_node.child = self.nodes.len() as u32;
            self.nodes.push([Slot::EMPTY; PER_BLOCK]);
        }
        let over_brick = &mut self.nodes[over_node.child as usize][within_block(voxel / FAN)];
        if over_brick.child == NONE {
            over_brick.child = self.bricks.len() as u32;
            self.bricks.push([0.0; PER_BLOCK]);
        }
        self.bricks[over_brick.child as usize][within_block(voxel)] = value;
    }

    /// Gives every slot its bounds, and drops the bricks and nodes that hold one value throughout.
    fn find_bounds(&mut self) {
        let old_nodes = std::mem::take(&mut self.nodes);
        let old_bricks = std::mem::take(&mut self.bricks);
        for over_node in self.root.iter_mut().filter(|slot| slot.child != NONE) {
            let mut node = old_nodes[over_node.child as usize];
            for over_brick in node.iter_mut().filter(|slot| slot.child != NONE) {
                let brick = &old_bricks[over_brick.child as usize];
                *over_brick = Slot::over(*brick, brick.iter().copied(), &mut self.bricks);
            }
            *over_node = Slot::over(node, node.iter().flat_map(|slot| [slot.low, slot.high]), &mut self.nodes);
        }
        self.nodes.shrink_to_fit();
        self.bricks.shrink_to_fit();
    }
}

/// Asking it.
impl BrickMap {
    /// How many voxels it has each way.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The memory that it has allocated.
    pub fn memory_bytes(&self) -> usize {
        bytes_of(&self.root) + bytes_of(&self.nodes) + bytes_of(&self.bricks)
    }

    /// A voxel's value, which is zero outside the grid.
    #[inline]
    pub fn value(&self, voxel: UVec3) -> f32 {
        if voxel.cmpge(self.size).any() {
            return 0.0;
        }
        let slot = self.slot_over_brick(voxel / FAN);
        self.bricks.get(slot.child as usize).map_or(slot.low, |brick| brick[within_block(voxel)])
    }

    /// A range that holds the value of every voxel from `first` to `last`. It reads no voxel, so it may be too wide.
    pub fn value_bounds(&self, first: UVec3, last: UVec3) -> RangeInclusive<f32> {
        let reaches_outside = last.cmpge(self.size).any();
        let mut low = if reaches_outside { 0.0 } else { f32::INFINITY };
        let mut high = if reaches_outside { 0.0 } else { f32::NEG_INFINITY };
        // A box that is as wide as a node is answered by the root alone.
        let is_wide = last.saturating_sub(first).max_element() >= Self::NODE_SIDE - 1;
        let side = if is_wide { Self::NODE_SIDE } else { FAN };
        let counts = (last.min(self.size - 1) / side + 1).saturating_sub(first / side);
        for cell in cells_of(counts).map(|cell| first / side + cell) {
            let slot = if is_wide { self.root[self.root_position(cell)] } else { self.slot_over_brick(cell) };
            low = low.min(slot.low);
            high = high.max(slot.high);
        }
        low..=high
    }

    /// Hierarchical DDA: visits in order the stretches of a ray on which the value is not zero, each with that value.
    ///
    /// A slot that is empty, or has one value throughout, takes a single step. The observer is told of each slot and
    /// each voxel, by its position in its own block.
    pub fn along_ray<Found>(
        &self,
        ray: &Ray,
        mut observer: impl Observer,
        mut visit: impl FnMut(Range<f32>, f32) -> ControlFlow<Found>,
    ) -> Option<Found> {
        let [entry, exit] = ray.span(&Aabb { min: Vec3::ZERO, max: self.size.as_vec3() });
        let walked = walk_cells(ray, entry..exit, UVec3::ZERO, Self::NODE_SIDE, self.node_counts(), |cell, stretch| {
            let slot = self.root[self.root_position(cell)];
            observer.step(Step::at_node(self.root_position(cell) as u32, !slot.is_empty()));
            match self.nodes.get(slot.child as usize) {
                Some(node) => self.walk_node(node, cell * Self::NODE_SIDE, ray, stretch, &mut observer, &mut visit),
                None => unless_zero(stretch, slot.low, &mut visit),
            }
        });
        walked.break_value()
    }

    /// The integral of the value over the distance along a ray. For a density, that is the optical depth.
    pub fn integral(&self, ray: &Ray, observer: impl Observer) -> f32 {
        let mut sum = 0.0;
        self.along_ray::<()>(ray, observer, |stretch, value| {
            sum += value * (stretch.end - stretch.start);
            ControlFlow::Continue(())
        });
        sum
    }

    /// Calls `visit` with the box and the depth of all that is not empty: 0 for the whole, 1 for a node, 2 for a brick.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        let cube =
            |first: UVec3, side: u32| Aabb { min: first.as_vec3(), max: (first + side).min(self.size).as_vec3() };
        visit(cube(UVec3::ZERO, Self::MAX_SIDE), 0);
        for (cell, slot) in cells_of(self.node_counts()).zip(&self.root).filter(|(_, slot)| !slot.is_empty()) {
            let corner = cell * Self::NODE_SIDE;
            visit(cube(corner, Self::NODE_SIDE), 1);
            let slots = self.nodes.get(slot.child as usize).into_iter().flatten();
            for (brick, _) in cells_of(UVec3::splat(FAN)).zip(slots).filter(|(_, slot)| !slot.is_empty()) {
                visit(cube(corner + brick * FAN, FAN), 2);
            }
        }
    }

    pub(crate) fn node_counts(&self) -> UVec3 {
        self.size.map(|side| side.div_ceil(Self::NODE_SIDE))
    }

    fn root_position(&self, node: UVec3) -> usize {
        let counts = self.node_counts();
        ((node.z * counts.y + node.y) * counts.x + node.x) as usize
    }

    /// Where the node has one value throughout, the root's slot stands in.
    #[inline]
    fn slot_over_brick(&self, brick: UVec3) -> Slot {
        let slot = self.root[self.root_position(brick / FAN)];
        self.nodes.get(slot.child as usize).map_or(slot, |node| node[within_block(brick)])
    }

    fn walk_node<Found>(
        &self,
        node: &[Slot; PER_BLOCK],
        corner: UVec3,
        ray: &Ray,
        stretch: Range<f32>,
        observer: &mut impl Observer,
        visit: &mut impl FnMut(Range<f32>, f32) -> ControlFlow<Found>,
    ) -> ControlFlow<Found> {
        walk_cells(ray, stretch, corner, FAN, UVec3::splat(FAN), |cell, stretch| {
            let slot = node[within_block(cell)];
            observer.step(Step::at_node(within_block(cell) as u32, !slot.is_empty()));
            let Some(brick) = self.bricks.get(slot.child as usize) else {
                return unless_zero(stretch, slot.low, visit);
            };
            walk_cells(ray, stretch, corner + cell * FAN, 1, UVec3::splat(FAN), |voxel, stretch| {
                observer.step(Step::Tested(within_block(voxel) as u32));
                unless_zero(stretch, brick[within_block(voxel)], visit)
            })
        })
    }
}

fn unless_zero<Found>(
    stretch: Range<f32>,
    value: f32,
    visit: &mut impl FnMut(Range<f32>, f32) -> ControlFlow<Found>,
) -> ControlFlow<Found> {
    if value == 0.0 { ControlFlow::Continue(()) } else { visit(stretch, value) }
}
