//! A sparse voxel octree. Each depth is one array in Morton order, so a node's children lie side by side, and the node
//! needs only a mask of which there are and the position of the first.
//!
//! ```text
//! depth 0    | root |
//!               └─ mask 0b0010_0101, first 0
//! depth 1    | child 0 | child 2 | child 5 |
//! ```

use super::lattice::Lattice;
use crate::geometry::{Aabb, Ray, Triangle};
use crate::spatial::{Observer, SpatialError, Step, bytes_of, checked};
use glam::{UVec3, Vec3, Vec4};

const MAX_RESOLUTION: u32 = 4096;
/// A cone ends once less than this share of it gets through.
const MIN_TRANSMITTANCE: f32 = 1e-3;

/// What a node of a [`VoxelOctree`] holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Voxel {
    /// The mean colour of the surfaces in it.
    pub color: Vec3,
    /// How much it hides when seen along X, Y and Z. So a thin wall stays opaque from the front at every depth.
    pub opacity: Vec3,
}

/// Where a ray enters a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelHit {
    /// The leaf's place in the grid.
    pub cell: UVec3,
    /// Along the ray.
    pub distance: f32,
}

/// The surfaces of a scene as voxels, with a filtered copy for each halving of the resolution.
#[derive(Clone, Debug)]
pub struct VoxelOctree {
    lattice: Lattice,
    /// From the root to the leaves.
    levels: Vec<Level>,
}

#[derive(Clone, Debug, Default)]
struct Level {
    /// Colour and then opacity, with a byte for each channel.
    voxels: Vec<[u8; 6]>,
    /// Bits 0, 1 and 2 of a child's number choose the high side in x, y and z. Leaves have no masks.
    child_masks: Vec<u8>,
    first_children: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    depth: u32,
    /// In its level.
    position: u32,
    /// In the grid of its own depth.
    cell: UVec3,
}

impl Voxel {
    fn packed(self) -> [u8; 6] {
        let [r, g, b] = self.color.to_array();
        let [x, y, z] = self.opacity.to_array();
        [r, g, b, x, y, z].map(|share| (255.0 * share).round() as u8)
    }

    fn unpacked(bytes: [u8; 6]) -> Self {
        let [r, g, b, x, y, z] = bytes.map(|byte| f32::from(byte) / 255.0);
        Self { color: Vec3::new(r, g, b), opacity: Vec3::new(x, y, z) }
    }

    /// Seen along an axis, the eight children stand in four columns of two.
    fn parent_of(children: [Option<Self>; 8]) -> Self {
        let opacity_of = |child: usize| children[child].map_or(Vec3::ZERO, |voxel| voxel.opacity);
        let mut opacity = Vec3::ZERO;
        for axis in 0..3 {
            for front in (0..8).filter(|child| child & 1 << axis == 0) {
                let back = front | 1 << axis;
                let transmittance = (1.0 - opacity_of(front)[axis]) * (1.0 - opacity_of(back)[axis]);
                opacity[axis] += (1.0 - transmittance) / 4.0;
            }
        }
        // The small constant leaves a child some say after its opacity has been rounded away.
        let weighted = |voxel: Self| voxel.color.extend(1.0) * (voxel.opacity.element_sum() + 1e-3);
        let sum: Vec4 = children.into_iter().flatten().map(weighted).sum();
        Self { color: sum.truncate() / sum.w, opacity }
    }
}

/// Building it.
impl VoxelOctree {
    /// Fills every voxel that a triangle touches, in a cube around them all that has `resolution` voxels a side.
    ///
    /// Each triangle comes with a colour, whose channels run from 0 to 1. `resolution` is a power of two up to 4,096.
    pub fn build(triangles: &[(Triangle, Vec3)], resolution: u32) -> Result<Self, SpatialError> {
        if !resolution.is_power_of_two() || resolution > MAX_RESOLUTION {
            return Err(SpatialError::InvalidOption("the resolution must be a power of two, up to 4,096"));
        }
        let mut bounds = Aabb::EMPTY;
        for (item, (triangle, _)) in (0..).zip(triangles) {
            if !triangle.corners.iter().all(|corner| corner.is_finite()) {
                return Err(SpatialError::InvalidBounds(item));
            }
            bounds = checked(item, bounds.union(&triangle.bounds()))?;
        }
        let lattice = Lattice::around(if triangles.is_empty() { Aabb::at(Vec3::ZERO) } else { bounds }, resolution);

        let (mut codes, leaves) = leaves_of(triangles, &lattice);
        let mut levels = vec![leaves];
        for _depth in 0..resolution.ilog2() {
            let (parent_codes, parents) = parents_of(&codes, &levels[0]);
            codes = parent_codes;
            levels.insert(0, parents);
        }
        Ok(Self { lattice, levels })
    }
}

/// Each group of three bits is the number of a child, from the root down.
fn morton_code(cell: UVec3) -> u64 {
    let child_at = |bit: u32| u64::from(((cell >> bit) & 1).dot(UVec3::new(1, 2, 4)));
    (0..MAX_RESOLUTION.ilog2()).map(|bit| child_at(bit) << (3 * bit)).sum()
}

/// The leaves in Morton order, and their codes.
fn leaves_of(triangles: &[(Triangle, Vec3)], lattice: &Lattice) -> (Vec<u64>, Level) {
    let mut touches = Vec::new();
    for (number, (triangle, _)) in triangles.iter().enumerate() {
        lattice.for_each_touched(triangle, |cell| touches.push((morton_code(cell), number)));
    }
    touches.sort_unstable();

    let mut codes = Vec::new();
    let mut leaves = Level::default();
    for in_one_voxel in touches.chunk_by(|a, b| a.0 == b.0) {
        let color_sum: Vec3 = in_one_voxel.iter().map(|&(_, number)| triangles[number].1).sum();
        codes.push(in_one_voxel[0].0);
        leaves.voxels.push(Voxel { color: color_sum / in_one_voxel.len() as f32, opacity: Vec3::ONE }.packed());
    }
    leaves.voxels.shrink_to_fit();
    (codes, leaves)
}

/// The level above one whose nodes have these codes, and its own codes.
fn parents_of(codes: &[u64], level: &Level) -> (Vec<u64>, Level) {
    let mut parent_codes = Vec::new();
    let mut parents = Level::default();
    let mut next_child = 0;
    for siblings in codes.chunk_by(|a, b| a >> 3 == b >> 3) {
        parent_codes.push(siblings[0] >> 3);
        parents.first_children.push(next_child as u32);
        let mut children = [None; 8];
        let mut mask = 0;
        for code in siblings {
            children[(code & 7) as usize] = Some(Voxel::unpacked(level.voxels[next_child]));
            mask |= 1 << (code & 7);
            next_child += 1;
        }
        parents.child_masks.push(mask);
        parents.voxels.push(Voxel::parent_of(children).packed());
    }
    parents.voxels.shrink_to_fit();
    parents.child_masks.shrink_to_fit();
    parents.first_children.shrink_to_fit();
    (parent_codes, parents)
}

/// Asking it.
impl VoxelOctree {
    /// The depth of the leaves. The root's is 0.
    pub fn leaf_depth(&self) -> u32 {
        self.levels.len() as u32 - 1
    }

    /// How many voxels the triangles touch.
    pub fn leaf_count(&self) -> usize {
        self.levels[self.leaf_depth() as usize].voxels.len()
    }

    /// The memory that it has allocated.
    pub fn memory_bytes(&self) -> usize {
        let of_level =
            |level: &Level| bytes_of(&level.voxels) + bytes_of(&level.child_masks) + bytes_of(&level.first_children);
        self.levels.iter().map(of_level).sum()
    }

    /// The box of a cell in the grid of one depth, which has `2^depth` cells a side.
    pub fn cell_bounds(&self, cell: UVec3, depth: u32) -> Aabb {
        let side = 1 << self.leaf_depth().saturating_sub(depth);
        self.lattice.bounds_of(cell.min(UVec3::splat(MAX_RESOLUTION)) * side, side)
    }

    /// The node at this depth that holds a point, or None where it is empty. A depth past the leaves' means theirs.
    pub fn voxel_at(&self, point: Vec3, depth: u32) -> Option<Voxel> {
        let leaf_cell = self.lattice.voxel_at(point)?;
        let mut node = self.root()?;
        while node.depth < depth.min(self.leaf_depth()) {
            let high_sides = (leaf_cell >> (self.leaf_depth() - node.depth - 1)) & 1;
            node = self.child(node, high_sides.dot(UVec3::new(1, 2, 4)))?;
        }
        Some(Voxel::unpacked(self.levels[node.depth as usize].voxels[node.position as usize]))
    }

    /// The first leaf that a ray enters. The observer gets each node's position within its own depth.
    pub fn closest_hit(&self, ray: &Ray, mut observer: impl Observer) -> Option<VoxelHit> {
        let mut closest = None;
        self.search(self.root()?, ray, &mut closest, &mut observer);
        closest
    }

    /// What a cone around the ray sees: premultiplied colour, and in `w` the share of the cone that is hidden.
    ///
    /// The cone steps by its own width, and reads the depth whose voxels are as wide. So its cost grows only with the
    /// logarithm of the distance. Start it a voxel or two off a surface, or that surface will hide it.
    pub fn trace_cone(&self, ray: &Ray, half_angle_radians: f32) -> Vec4 {
        let [entry, exit] = ray.span(&self.cell_bounds(UVec3::ZERO, 0));
        let metres_per_unit = ray.direction().length();
        let share_per_axis = ray.direction().normalize_or_zero().powf(2.0);
        let mut seen = Vec4::ZERO;
        let mut distance = entry;
        while distance < exit && seen.w < 1.0 - MIN_TRANSMITTANCE {
            let width_metres = 2.0 * half_angle_radians.tan() * distance * metres_per_unit;
            let levels_up = ((width_metres / self.lattice.voxel_metres).log2() as u32).min(self.leaf_depth());
            let step = self.lattice.voxel_metres * (1 << levels_up) as f32 / metres_per_unit;
            if let Some(voxel) = self.voxel_at(ray.at(distance + 0.5 * step), self.leaf_depth() - levels_up) {
                seen += (1.0 - seen.w) * voxel.opacity.dot(share_per_axis) * voxel.color.extend(1.0);
            }
            // From very far away, a step may be smaller than a float can show.
            distance = (distance + step).max(distance.next_up());
        }
        seen
    }

    /// Calls `visit` with the box and the depth of every node, down to a depth.
    pub fn for_each_node(&self, max_depth: u32, mut visit: impl FnMut(Aabb, u32)) {
        let mut stack = Vec::from_iter(self.root());
        while let Some(node) = stack.pop() {
            visit(self.cell_bounds(node.cell, node.depth), node.depth);
            if node.depth < max_depth.min(self.leaf_depth()) {
                stack.extend((0..8).filter_map(|number| self.child(node, number)));
            }
        }
    }

    fn root(&self) -> Option<Node> {
        self.levels[0].voxels.first().map(|_| Node { depth: 0, position: 0, cell: UVec3::ZERO })
    }

    /// The node must not be a leaf.
    fn child(&self, node: Node, number: u32) -> Option<Node> {
        let level = &self.levels[node.depth as usize];
        let mask = u32::from(level.child_masks[node.position as usize]);
        let earlier_siblings = (mask & ((1 << number) - 1)).count_ones();
        (mask & 1 << number != 0).then(|| Node {
            depth: node.depth + 1,
            position: level.first_children[node.position as usize] + earlier_siblings,
            cell: 2 * node.cell + (UVec3::new(number, number >> 1, number >> 2) & 1),
        })
    }

    fn search(&self, node: Node, ray: &Ray, closest: &mut Option<VoxelHit>, observer: &mut impl Observer) {
        let is_nearer = |entry: &f32| closest.is_none_or(|hit| *entry < hit.distance);
        let entry = ray.entry(&self.cell_bounds(node.cell, node.depth)).filter(is_nearer);
        observer.step(Step::at_node(node.position, entry.is_some()));
        let Some(distance) = entry else { return };
        if node.depth == self.leaf_depth() {
            observer.step(Step::Hit(node.position));
            *closest = Some(VoxelHit { cell: node.cell, distance });
            return;
        }
        // Flipping the bit of each axis along which the ray falls puts the children in order from front to back.
        let nearest_child = ray.direction().is_negative_bitmask();
        for child in (0..8).filter_map(|rank| self.child(node, rank ^ nearest_child)) {
            self.search(child, ray, closest, observer);
        }
    }
}
