//! The two BVHs of a volume set, and their upkeep.

use crate::geometry::{Aabb, Frustum};
use crate::spatial::{Bvh, BvhBuild};
use glam::{Vec3, Vec4, Vec4Swizzles};

/// Leaves are large, because the sift that follows tests volumes eight at a time.
const LEAF_SIZE: usize = 32;
/// A moving volume's box is this much larger than its ball, so that most moves do not touch the tree.
const FATNESS: f32 = 2.5;
const REBUILD_ABOVE_DEGRADATION: f32 = 1.5;

#[derive(Clone, Debug, Default)]
pub struct Trees {
    still: Tree,
    moving: Tree,
    fat_boxes: Vec<Aabb>,
    /// The centre and half-size of each fat box, less its padding: one vector operation tests a ball against it.
    fat_cubes: Vec<Vec4>,
    /// The items that left their fat boxes this frame.
    escaped: Vec<u32>,
    rebuild: BvhBuild,
    is_rebuilding: bool,
    pub rebuild_count: usize,
    pub is_stale: bool,
}

#[derive(Clone, Debug, Default)]
struct Tree {
    bvh: Bvh,
    /// The volume that each of the BVH's items stands for.
    ids: Vec<u32>,
}

fn fat_cube(ball: [f32; 4]) -> Vec4 {
    Vec4::from(ball) * Vec4::new(1.0, 1.0, 1.0, FATNESS)
}

fn fat_box(cube: Vec4) -> Aabb {
    Aabb::around(cube.truncate(), Vec3::splat(cube.w)).padded_for_rounding()
}

impl Trees {
    /// The boxes and balls must be valid.
    pub fn new(still: impl Iterator<Item = (u32, Aabb)>, moving_ids: Vec<u32>, balls: &[[f32; 4]]) -> Self {
        let (still_ids, still_boxes): (_, Vec<_>) =
            still.map(|(id, bounds)| (id, bounds.padded_for_rounding())).unzip();
        let fat_cubes: Vec<_> = moving_ids.iter().map(|&id| fat_cube(balls[id as usize])).collect();
        let mut trees =
            Self { fat_boxes: fat_cubes.iter().copied().map(fat_box).collect(), fat_cubes, ..Self::default() };
        (trees.still.ids, trees.moving.ids) = (still_ids, moving_ids);
        BvhBuild::default().build_at_once(&still_boxes, LEAF_SIZE, &mut trees.still.bvh);
        trees.rebuild.build_at_once(&trees.fat_boxes, LEAF_SIZE, &mut trees.moving.bvh);
        // The two arrays of nodes swap at each rebuild; with room in both, no later frame allocates.
        trees.rebuild.reserve_like(&mut trees.moving.bvh);
        trees.escaped.reserve(trees.moving.ids.len());
        trees
    }

    pub fn moving_count(&self) -> usize {
        self.moving.ids.len()
    }

    /// Brings the moving tree up to date, and sets the bit of every volume that may be in the frustum.
    ///
    /// A degraded tree is rebuilt a little each frame, beside the one in use, so that no frame has to wait for it.
    pub fn find(&mut self, balls: &[[f32; 4]], frustum: &Frustum, in_parallel: bool, candidates: &mut [u64]) {
        let is_starting = !self.is_rebuilding && self.moving.bvh.degradation() > REBUILD_ABOVE_DEGRADATION;
        if is_starting {
            self.rebuild.start(&self.fat_boxes, LEAF_SIZE);
        } else if self.is_rebuilding && self.rebuild.is_complete() {
            self.rebuild.finish(&self.fat_boxes, &mut self.moving.bvh);
            (self.is_rebuilding, self.rebuild_count) = (false, self.rebuild_count + 1);
        }
        let item_budget = if self.is_rebuilding { self.moving.ids.len() / 3 + LEAF_SIZE } else { 0 };
        self.is_rebuilding |= is_starting;

        // The tree still holds for every volume that stayed in its fat box, so it can be searched before the refit.
        let Self { still, moving, fat_cubes, escaped, rebuild, .. } = self;
        let search = || [&*still, &*moving].into_iter().for_each(|tree| tree.mark(frustum, candidates));
        let upkeep = || {
            escaped.clear();
            escaped.extend(
                (0..)
                    .zip(moving.ids.iter().zip(&*fat_cubes))
                    .filter(|&(_, (&id, &cube))| has_escaped(balls[id as usize], cube))
                    .map(|(item, _)| item),
            );
            rebuild.advance(item_budget);
        };
        super::builder::join(in_parallel, search, upkeep);

        for &item in &self.escaped {
            let (index, id) = (item as usize, self.moving.ids[item as usize]);
            self.fat_cubes[index] = fat_cube(balls[id as usize]);
            self.fat_boxes[index] = fat_box(self.fat_cubes[index]);
            let refitted = self.moving.bvh.set(item, self.fat_boxes[index]);
            debug_assert!(refitted.is_ok(), "the set checks every volume that it takes");
            set_bit(candidates, id);
        }
    }

    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        self.still.bvh.for_each_node(&mut visit);
        self.moving.bvh.for_each_node(&mut visit);
    }
}

impl Tree {
    fn mark(&self, frustum: &Frustum, candidates: &mut [u64]) {
        self.bvh.query_leaves(frustum, |item| set_bit(candidates, self.ids[item as usize]));
    }
}

#[inline]
fn has_escaped(ball: [f32; 4], cube: Vec4) -> bool {
    let ball = Vec4::from(ball);
    ((ball - cube).abs() + ball.wwww()).cmpgt(cube.wwww()).bitmask() & 0b111 != 0
}

#[inline]
fn set_bit(bits: &mut [u64], index: u32) {
    bits[index as usize / 64] |= 1 << (index % 64);
}
