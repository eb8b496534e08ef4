//! Packs a brick map into words for the GPU. shaders/lib/smoke/density.wgsl shows the layout.
//!
//! The shader blends between voxels, so each of its bricks repeats the first voxels of the bricks after it.

use crate::spatial::{BrickMap, cells_of};
use glam::{BVec3, UVec3, uvec3};
use std::collections::HashMap;

const BRICK_SIDE: u32 = BrickMap::BRICK_SIDE;
const NODE_SIDE: u32 = BrickMap::NODE_SIDE;
const BRICKS_PER_NODE: UVec3 = UVec3::splat(NODE_SIDE / BRICK_SIDE);
/// The bricks of a node, or the cells of a brick.
const PARTS: usize = 8 * 8 * 8;
/// With the repeated ones.
const VOXELS_ACROSS: u32 = BRICK_SIDE + 1;

/// The grids of a scene, one after another.
pub struct SmokeWords {
    words: Vec<u32>,
    /// The inside of a cloud is many bricks of one value, which are stored once. The key is that value's bits.
    uniform_bricks: HashMap<u32, u32>,
    max_words: usize,
}

impl SmokeWords {
    /// Once there are more than `max_words`, it adds no more nodes, and the words are of no use.
    pub fn new(max_words: usize) -> Self {
        // No part may start at 0, which stands for an empty one. That word also serves as no clearance.
        Self { words: vec![0], uniform_bricks: HashMap::new(), max_words }
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words
    }

    /// Returns where its root starts.
    pub fn append_grid(&mut self, grid: &BrickMap) -> u32 {
        let root = self.reserve(grid.node_counts().element_product() as usize);
        for (position, node) in (root..).zip(cells_of(grid.node_counts())) {
            if has_smoke(grid, node * NODE_SIDE, NODE_SIDE) && self.words.len() <= self.max_words {
                self.words[position] = self.append_node(grid, node * NODE_SIDE);
            }
        }
        root as u32
    }

    fn reserve(&mut self, count: usize) -> usize {
        let start = self.words.len();
        self.words.resize(start + count, 0);
        start
    }

    fn append_node(&mut self, grid: &BrickMap, corner: UVec3) -> u32 {
        let table = self.reserve(2 * PARTS);
        for (position, brick) in (table..).zip(cells_of(BRICKS_PER_NODE)) {
            let first = corner + brick * BRICK_SIDE;
            if first.cmplt(grid.size()).all() && has_smoke(grid, first, BRICK_SIDE) {
                self.words[position] = self.append_brick(grid, first);
            }
        }
        if self.words[table..].iter().all(|&word| word == 0) {
            self.words.truncate(table);
            return 0;
        }
        let is_empty: Vec<bool> = self.words[table..][..PARTS].iter().map(|&brick| brick == 0).collect();
        self.words[table + PARTS..][..PARTS].copy_from_slice(&clearances(&is_empty));
        table as u32
    }

    fn append_brick(&mut self, grid: &BrickMap, first: UVec3) -> u32 {
        let (low, high) = grid.value_bounds(first, (first + BRICK_SIDE).min(grid.size() - 1)).into_inner();
        let is_uniform = low == high;
        if is_uniform && let Some(&shared_start) = self.uniform_bricks.get(&high.to_bits()) {
            return shared_start;
        }
        let value_at = |within: UVec3| grid.value((first + within).min(grid.size() - 1)).max(0.0);
        let values: Vec<f32> = cells_of(UVec3::splat(VOXELS_ACROSS)).map(value_at).collect();
        let greatest = values.iter().copied().fold(0.0, f32::max);
        if greatest == 0.0 {
            return 0;
        }
        let start = self.words.len() as u32;
        if is_uniform {
            self.uniform_bricks.insert(high.to_bits(), start);
        }
        let byte_at = |voxel: UVec3| {
            let position = voxel.dot(uvec3(1, VOXELS_ACROSS, VOXELS_ACROSS * VOXELS_ACROSS));
            (255.0 * (values[position as usize] / greatest)).round() as u8
        };
        let corners_of =
            |cell: UVec3| [UVec3::ZERO, UVec3::X, UVec3::Y, uvec3(1, 1, 0)].map(|step| byte_at(cell + step));
        self.words.push(greatest.to_bits());
        self.words
            .extend(cells_of(uvec3(BRICK_SIDE, BRICK_SIDE, VOXELS_ACROSS)).map(corners_of).map(u32::from_le_bytes));

        let layers = &self.words[start as usize + 1..];
        let next_layers = &layers[(BRICK_SIDE * BRICK_SIDE) as usize..];
        let is_empty: Vec<bool> = layers.iter().zip(next_layers).map(|(near, far)| near | far == 0).collect();
        if is_empty.contains(&true) {
            self.words.extend(clearances(&is_empty));
        }
        start
    }
}

/// Whether a cube of cells may have any density.
fn has_smoke(grid: &BrickMap, first: UVec3, side: u32) -> bool {
    *grid.value_bounds(first, (first + side).min(grid.size() - 1)).end() > 0.0
}

/// For each part of a block and each octant, the side of the largest empty cube that starts there and grows that way.
///
/// A cube is one part longer than the least of those that start at its seven neighbours ahead, so the parts are visited
/// against the octant's direction. Beyond the block, all counts as empty.
fn clearances(is_empty: &[bool]) -> [u32; PARTS] {
    let mut words = [0; PARTS];
    for octant in 0..8 {
        let is_rising = BVec3::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0);
        // By how far each part lies from the faces ahead, with one more layer for what is beyond those.
        let mut sides = [[[8_u32; 9]; 9]; 9];
        for from_ahead in cells_of(UVec3::splat(8)) {
            let part = UVec3::select(is_rising, 7 - from_ahead, from_ahead).dot(uvec3(1, 8, 64)) as usize;
            let [x, y, z] = from_ahead.to_array().map(|steps| steps as usize);
            let side_ahead = |corner: usize| sides[z + (corner >> 2)][y + (corner >> 1 & 1)][x + (corner & 1)];
            let side = if is_empty[part] { (0..7).map(side_ahead).fold(7, u32::min) + 1 } else { 0 };
            sides[z + 1][y + 1][x + 1] = side;
            words[part] |= side << (4 * octant);
        }
    }
    words
}
