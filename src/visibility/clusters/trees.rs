//! The two BVHs of a volume set, which find the volumes that may be in view without testing them all.
//!
//! One tree holds the still volumes, and is built once. The other holds the moving ones, each in a *fat box* that is
//! larger than the volume. While a volume stays in its fat box, the tree needs no change:
//!
//! ```text
//!   ┌─────────┐       ┌─────────┐       ┌ ─ ─ ┌─────────┐
//!   │   ( )   │       │     ( ) │             │   ( )   │
//!   └─────────┘       └─────────┘       └ ─ ─ └─────────┘
//!    new fat box      moved: no work    escaped: a new box, and the nodes above it are refitted
//! ```
//!
//! Refitting keeps the tree right, but its nodes spread and overlap as the volumes drift apart. Such a tree is rebuilt
//! a little each frame, beside the one in use, so that no frame has to wait for a whole build.
//!
//! To check a fat box and then find it in the tree costs more than to sift its volume. So while much of the moving tree
//! is in view, it is left alone, and all its volumes are candidates. It catches up when it is next searched.

use super::threading::Team;
use crate::geometry::{Aabb, Frustum};
use crate::spatial::{Bvh, BvhBuild};
use glam::{Vec3, Vec4, Vec4Swizzles};

/// Leaves are large, because the sift that follows tests volumes eight at a time.
const LEAF_SIZE: usize = 32;
/// A fat box is this many times as wide as its volume's bounding sphere.
const FATNESS: f32 = 2.5;
/// The moving tree is rebuilt when its SAH cost has grown by this factor.
const REBUILD_ABOVE_DEGRADATION: f32 = 1.5;
/// The moving tree is passed over while more than this share of its volumes is in view.
const SCAN_FROM_SHARE: f32 = 0.4;
/// That share is estimated from about this many of them.
const SHARE_SAMPLES: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Trees {
    still: Tree,
    moving: Tree,
    /// One bit for each volume of the set, set if it is in the moving tree.
    moving_bits: Vec<u64>,
    /// For each item of the moving tree.
    fat_boxes: Vec<Aabb>,
    /// The fat boxes again, as `(centre, half-size)` with no padding: one vector operation tests a sphere against it.
    fat_cubes: Vec<Vec4>,
    /// The items that left their fat boxes this frame.
    escaped: Vec<u32>,
    /// Volumes of the still tree that have begun to move. They are always candidates, until the trees are next made.
    strays: Vec<u32>,
    /// The next moving tree, while `is_rebuilding`.
    rebuild: BvhBuild,
    is_rebuilding: bool,
    rebuild_count: usize,
    is_stale: bool,
}

#[derive(Clone, Debug, Default)]
struct Tree {
    bvh: Bvh,
    /// The volume that each of the BVH's items stands for.
    ids: Vec<u32>,
    /// The same, leaf after leaf, so that a search reads them in order.
    ids_by_leaf: Vec<u32>,
}

impl Trees {
    /// Takes the number and box of each still volume, the numbers of the moving ones, and the bounding spheres of the
    /// whole set. All must be valid.
    pub fn new(still: impl Iterator<Item = (u32, Aabb)>, moving_ids: Vec<u32>, spheres: &[[f32; 4]]) -> Self {
        let mut trees = Self::default();

        let (still_ids, still_boxes): (_, Vec<_>) =
            still.map(|(id, bounds)| (id, bounds.padded_for_rounding())).unzip();
        trees.still.ids = still_ids;
        BvhBuild::default().build_at_once(&still_boxes, LEAF_SIZE, &mut trees.still.bvh);
        trees.still.list_leaves();

        trees.fat_cubes = moving_ids.iter().map(|&id| fat_cube(spheres[id as usize])).collect();
        trees.fat_boxes = trees.fat_cubes.iter().copied().map(fat_box).collect();
        trees.moving_bits = vec![0; spheres.len().div_ceil(64)];
        for &id in &moving_ids {
            set_bit(&mut trees.moving_bits, id);
        }
        trees.moving.ids = moving_ids;
        trees.rebuild.build_at_once(&trees.fat_boxes, LEAF_SIZE, &mut trees.moving.bvh);
        trees.moving.list_leaves();

        // The two arrays of nodes swap at each rebuild; with room in both, no later frame allocates.
        trees.rebuild.reserve_like(&mut trees.moving.bvh);
        trees.escaped.reserve(trees.moving.ids.len());
        trees
    }

    pub fn moving_count(&self) -> usize {
        self.moving.ids.len()
    }

    /// How many times the moving tree has been rebuilt because it had degraded.
    pub fn rebuild_count(&self) -> usize {
        self.rebuild_count
    }

    /// Notes a change that refitting cannot follow: a volume was added, or a still one changed.
    #[inline]
    pub fn mark_stale(&mut self) {
        self.is_stale = true;
    }

    /// Notes that a still volume may leave its box from now on.
    pub fn add_stray(&mut self, id: u32) {
        self.strays.push(id);
        // Each stray costs a test in every frame, so once there are many, new trees pay for themselves.
        self.is_stale |= self.strays.len() > LEAF_SIZE + self.still.ids.len() / 16;
    }

    /// Whether these trees must be replaced by new ones before the next search.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Sets the bit of every volume that may be in the frustum. Unless it `may_scan`, it always searches both trees.
    pub fn mark_candidates(
        &mut self,
        spheres: &[[f32; 4]],
        frustum: &Frustum,
        may_scan: bool,
        team: &Team,
        candidates: &mut [u64],
    ) {
        if may_scan && self.is_largely_in_view(spheres, frustum) {
            self.still.mark_candidates(frustum, candidates);
            for (candidates, moving) in candidates.iter_mut().zip(&self.moving_bits) {
                *candidates |= moving;
            }
        } else {
            self.search_and_refit(spheres, frustum, team, candidates);
        }
        for &id in &self.strays {
            set_bit(candidates, id);
        }
    }

    fn is_largely_in_view(&self, spheres: &[[f32; 4]], frustum: &Frustum) -> bool {
        // An odd step does not fall in with a scene that repeats every two, four or eight lights.
        let step = (self.moving.ids.len() / SHARE_SAMPLES) | 1;
        let samples = self.moving.ids.iter().step_by(step);
        let is_in_view = |id: &&u32| frustum.overlaps(&fat_box(spheres[**id as usize].into()));
        samples.clone().filter(is_in_view).count() as f32 > SCAN_FROM_SHARE * samples.len() as f32
    }

    /// Searches both trees, and brings the moving one up to date.
    fn search_and_refit(&mut self, spheres: &[[f32; 4]], frustum: &Frustum, team: &Team, candidates: &mut [u64]) {
        let rebuild_budget = self.schedule_rebuild();

        // The tree is still right for every volume that stayed in its fat box, so the search need not wait for the
        // refit. The volumes that escaped become candidates afterwards, wherever they are.
        let mut search = || {
            self.still.mark_candidates(frustum, candidates);
            self.moving.mark_candidates(frustum, candidates);
        };
        let mut upkeep = || {
            self.escaped.clear();
            for (item, (&id, &cube)) in (0..).zip(self.moving.ids.iter().zip(&self.fat_cubes)) {
                if has_escaped(spheres[id as usize], cube) {
                    self.escaped.push(item);
                }
            }
            self.rebuild.advance(rebuild_budget);
        };
        team.join(&mut search, &mut upkeep);

        for &item in &self.escaped {
            let index = item as usize;
            let id = self.moving.ids[index];
            self.fat_cubes[index] = fat_cube(spheres[id as usize]);
            self.fat_boxes[index] = fat_box(self.fat_cubes[index]);
            let refitted = self.moving.bvh.set(item, self.fat_boxes[index]);
            debug_assert!(refitted.is_ok(), "the set checks every volume that it takes");
            set_bit(candidates, id);
        }
    }

    /// Starts a rebuild of the moving tree if it has degraded, or swaps in a rebuild that is complete.
    ///
    /// Returns how many items the rebuild may sort in this frame: none in a frame that has started or ended it.
    fn schedule_rebuild(&mut self) -> usize {
        if !self.is_rebuilding {
            if self.moving.bvh.degradation() > REBUILD_ABOVE_DEGRADATION {
                self.rebuild.start(&self.fat_boxes, LEAF_SIZE);
                self.is_rebuilding = true;
            }
            return 0;
        }
        if self.rebuild.is_complete() {
            self.rebuild.finish(&self.fat_boxes, &mut self.moving.bvh);
            self.moving.list_leaves();
            self.is_rebuilding = false;
            self.rebuild_count += 1;
            return 0;
        }
        // Each level of the tree sorts every item once, so this is a third of a level.
        self.moving.ids.len() / 3 + LEAF_SIZE
    }

    /// Calls `visit` with the box and the depth of every node of both trees.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        self.still.bvh.for_each_node(&mut visit);
        self.moving.bvh.for_each_node(&mut visit);
    }
}

impl Tree {
    /// Follows each build of the BVH.
    fn list_leaves(&mut self) {
        self.ids_by_leaf.clear();
        self.ids_by_leaf.extend(self.bvh.leaf_order().iter().map(|&item| self.ids[item as usize]));
    }

    /// Sets the bit of every volume in a leaf that touches the frustum.
    fn mark_candidates(&self, frustum: &Frustum, candidates: &mut [u64]) {
        self.bvh.query_leaves(frustum, |leaf| self.ids_by_leaf[leaf].iter().for_each(|&id| set_bit(candidates, id)));
    }
}

fn fat_cube(sphere: [f32; 4]) -> Vec4 {
    Vec4::from(sphere) * Vec4::new(1.0, 1.0, 1.0, FATNESS)
}

fn fat_box(cube: Vec4) -> Aabb {
    Aabb::around(cube.truncate(), Vec3::splat(cube.w)).padded_for_rounding()
}

/// Whether a sphere pokes out of a cube along x, y or z.
#[inline]
fn has_escaped(sphere: [f32; 4], cube: Vec4) -> bool {
    const XYZ: u32 = 0b111;
    let sphere = Vec4::from(sphere);
    let reach_from_cube_center = (sphere - cube).abs() + sphere.wwww();
    reach_from_cube_center.cmpgt(cube.wwww()).bitmask() & XYZ != 0
}

#[inline]
fn set_bit(bits: &mut [u64], index: u32) {
    bits[index as usize / 64] |= 1 << (index % 64);
}
