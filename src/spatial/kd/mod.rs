mod build;

use super::lanes::{BoxLanes, LANES, set_lanes, splat, with_simd};
use super::walk::{OrderedWalk, Tree, from_point};
use super::{NONE, Observer, SpatialIndex, Step, bytes_of};
use crate::geometry::Aabb;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;
use std::ops::Range;

/// How a kd-tree chooses the axis of each split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KdAxis {
    /// X, Y and Z in turn, passing over an axis on which all centres agree.
    RoundRobin,
    /// The one on which the centres reach farthest.
    Longest,
    /// The one on which the centres vary most.
    Variance,
}

/// Where along the axis a kd-tree splits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KdSplit {
    /// Half of the items go to each side.
    Median,
    /// Halfway between the outermost centres.
    Midpoint,
    /// Where the surface area heuristic is lowest.
    Sah,
}

/// The parameters of a [`KdTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KdOptions {
    /// How each axis is chosen.
    pub axis: KdAxis,
    /// How each plane is placed.
    pub split: KdSplit,
    /// The most items in a leaf.
    pub leaf_size: usize,
}

impl KdOptions {
    /// All the parameters.
    pub fn new(axis: KdAxis, split: KdSplit, leaf_size: usize) -> Self {
        Self { axis, split, leaf_size }
    }
}

/// Leaves are large, since to scan one eight points at a time takes less than the cache misses of a deeper tree.
impl Default for KdOptions {
    fn default() -> Self {
        Self::new(KdAxis::Longest, KdSplit::Midpoint, 128)
    }
}

/// A kd-tree: each node divides its cell by one plane, and an item goes to the side of its centre.
///
/// It takes boxes too, but is quickest with points, whose nearest neighbours it finds by the planes alone.
#[derive(Clone, Debug, Default)]
pub struct KdTree {
    nodes: Vec<Node>,
    /// For each node, the box around its items and its cell. Kept apart, as a search among points needs neither.
    extents: Vec<[Aabb; 2]>,
    /// The leaves' items are in one of these two lists, and the other is empty.
    points: Vec<PointLanes>,
    boxes: Vec<BoxLanes>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// Along the axis, where the low child's items end and where the high child's begin.
    gap: [f32; 2],
    /// The low child, which the high one follows; or a leaf's first block of lanes.
    first: u32,
    /// The axis; or for a leaf, `LEAF` plus its number of blocks.
    tag: u32,
}

const LEAF: u32 = 3;

impl Node {
    fn blocks(&self) -> Range<usize> {
        self.tag.checked_sub(LEAF).map_or(0..0, |count| self.first as usize..(self.first + count) as usize)
    }
}

/// Unused lanes are infinitely far away, and hold `NONE`.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct PointLanes {
    coordinates: [[f32; LANES]; 3],
    items: [u32; LANES],
}

impl PointLanes {
    fn entries(&self) -> impl Iterator<Item = (u32, Aabb)> {
        let entry = |lane: usize| (self.items[lane], Aabb::at(self.coordinates.map(|axis| axis[lane]).into()));
        (0..LANES).map(entry).take_while(|&(item, _)| item != NONE)
    }

    #[inline(always)]
    fn squared_distances<S: Simd>(&self, simd: S, point: &[f32x8<S>; 3]) -> f32x8<S> {
        let x = f32x8::load_array_ref(simd, &self.coordinates[0]) - point[0];
        let y = f32x8::load_array_ref(simd, &self.coordinates[1]) - point[1];
        let z = f32x8::load_array_ref(simd, &self.coordinates[2]) - point[2];
        x * x + y * y + z * z
    }
}

impl KdTree {
    /// Goes down to the point's own leaf, and then back to each far side that may hold something nearer.
    #[inline(always)]
    fn search_points<S: Simd>(
        &self,
        simd: S,
        point: Vec3,
        walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>,
    ) {
        // Each far side, with the square of a distance that none of its points is within.
        let (mut pending, mut height) = ([(0, 0.0); build::MAX_DEPTH], 1);
        let (lanes, point) = (splat(simd, point), point.to_array());
        while height > 0 {
            height -= 1;
            let (mut index, least) = pending[height];
            if !walk.admits(index, Some(least)) {
                continue;
            }
            let mut node = &self.nodes[index as usize];
            while node.tag < LEAF {
                let place = point[node.tag as usize];
                let (past_low, before_high) = (place - node.gap[0], node.gap[1] - place);
                let is_high = past_low > before_high;
                let gap = if is_high { past_low } else { before_high };
                let squared = gap * gap;
                pending[height] = (node.first + u32::from(!is_high), if squared > least { squared } else { least });
                (index, height) = (node.first + u32::from(is_high), height + 1);
                walk.observer.step(Step::Visited(index));
                node = &self.nodes[index as usize];
            }
            offer_leaf(simd, &self.points[node.blocks()], &lanes, walk);
        }
    }
}

/// Offers the nearest point first, which shrinks the limit so that few others pass it.
#[inline(always)]
fn offer_leaf<S: Simd>(
    simd: S,
    blocks: &[PointLanes],
    point: &[f32x8<S>; 3],
    walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>,
) {
    let mut least = f32x8::splat(simd, f32::INFINITY);
    for block in blocks {
        block.items.iter().filter(|&&item| item != NONE).for_each(|&item| walk.observer.step(Step::Tested(item)));
        least = least.min(block.squared_distances(simd, point));
    }
    let least = least.reduce_min();
    for is_first_pass in [true, false] {
        if least > walk.limit || (least == walk.limit && !is_first_pass) {
            return;
        }
        for block in blocks {
            let squared = block.squared_distances(simd, point);
            let due = if is_first_pass { squared.simd_eq(least) } else { squared.simd_gt(least) };
            for lane in set_lanes((due & squared.simd_le(walk.limit)).to_bitmask() as u32) {
                if block.items[lane] != NONE {
                    walk.offer(block.items[lane], squared.to_array()[lane]);
                }
            }
        }
    }
}

impl SpatialIndex for KdTree {}

impl Tree for KdTree {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.extents.first().map(|&[content, _]| (0, content))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let Node { first, tag, .. } = self.nodes[node as usize];
        (first..first + if tag < LEAF { 2 } else { 0 }).map(|child| (child, self.extents[child as usize][0]))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let blocks = self.nodes[node as usize].blocks();
        let points = self.points.get(blocks.clone()).unwrap_or_default().iter().flat_map(PointLanes::entries);
        points.chain(self.boxes.get(blocks).unwrap_or_default().iter().flat_map(BoxLanes::entries))
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> [Aabb; 2] {
        let [_, cell] = self.extents[node as usize];
        [cell, cell.union(&bounds)]
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.extents) + bytes_of(&self.points) + bytes_of(&self.boxes)
    }

    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        match self.points.is_empty() {
            true => walk.whole(self, &from_point(point)),
            false => with_simd!(simd => self.search_points(simd, point, walk)),
        }
    }
}
