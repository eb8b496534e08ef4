use super::{OrthtreeOptions, Straddlers, divided_axes, outline};
use crate::geometry::Aabb;
use crate::spatial::walk::Tree;
use crate::spatial::{NONE, QueryCost, Region, SpatialError, SpatialIndex, bytes_of};
use glam::{BVec3, Vec3};

/// An [`Octree`](super::Octree) or a [`Quadtree`](super::Quadtree), plain or loose, whose items can come, move and go.
///
/// An item that stays within its node's loose bounds moves in place; any other is unlinked and descends again,
/// through a bounded number of levels. The root doubles when an item leaves it.
#[derive(Clone, Debug)]
pub struct Orthtree<const DIMENSIONS: usize> {
    pub(super) nodes: Vec<Node>,
    pub(super) free_nodes: Vec<u32>,
    pub(super) root: u32,
    pub(super) options: OrthtreeOptions,
    /// Indexed by item, where straddlers are kept.
    pub(super) places: Vec<Place>,
    /// Indexed by item, where straddlers are repeated: the box that leads to all its copies, or an empty one.
    pub(super) repeated_bounds: Vec<Aabb>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub node: u32,
    pub index: u32,
}

/// In this order, a pruned node costs a query one cache line.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Node {
    /// Around everything that has been in this subtree. Far tighter than the loose bounds, so queries test this.
    pub content: Aabb,
    pub children: [u32; 8],
    pub items: Vec<u32>,
    pub item_bounds: Vec<Aabb>,
    /// Shares its faces exactly with its neighbours. Infinite on an axis that is not divided.
    pub cell: Aabb,
    pub center: Vec3,
    pub half_size: f32,
    pub parent: u32,
    pub is_split: bool,
}

impl Node {
    pub fn new(cell: Aabb, center: Vec3, half_size: f32, parent: u32) -> Self {
        let (content, children, items, item_bounds) = (Aabb::EMPTY, [NONE; 8], Vec::new(), Vec::new());
        Self { content, children, items, item_bounds, cell, center, half_size, parent, is_split: false }
    }

    #[inline]
    pub fn loose_cell(&self, looseness: f32) -> Aabb {
        self.cell.grown((looseness - 1.0) * self.half_size)
    }

    #[inline]
    pub fn child_indices(&self) -> impl Iterator<Item = u32> {
        self.children.iter().copied().filter(|&child| child != NONE)
    }
}

impl<const DIMENSIONS: usize> Orthtree<DIMENSIONS> {
    pub(super) const AXES: BVec3 = divided_axes(DIMENSIONS);

    /// An empty tree, of looseness 2, whose root covers `expected`. Items may lie anywhere all the same.
    ///
    /// A node that gets more than `node_capacity` items passes those that fit to its children.
    pub fn new(expected: Aabb, node_capacity: usize) -> Self {
        let expected = if expected.is_valid() { expected } else { Aabb::around(Vec3::ZERO, Vec3::ONE) };
        let half_size = (0.5 * Vec3::select(Self::AXES, expected.size(), Vec3::ZERO).max_element()).max(1e-3);
        let cell = Aabb::around(expected.center(), Vec3::select(Self::AXES, Vec3::splat(half_size), Vec3::INFINITY));
        Self {
            nodes: vec![Node::new(cell.union(&expected), expected.center(), half_size, NONE)],
            free_nodes: Vec::new(),
            root: 0,
            options: OrthtreeOptions::new(node_capacity, 2.0),
            places: Vec::new(),
            repeated_bounds: Vec::new(),
        }
    }

    /// Like [`Orthtree::new`], with every parameter given.
    pub fn with_options(expected: Aabb, options: OrthtreeOptions) -> Result<Self, SpatialError> {
        options.check()?;
        let looseness = if options.straddlers == Straddlers::Repeated { 1.0 } else { options.looseness };
        Ok(Self { options: OrthtreeOptions { looseness, ..options }, ..Self::new(expected, options.capacity) })
    }

    /// Calls `found` once with every item that `region` touches.
    pub fn query(&self, region: &impl Region, found: impl FnMut(u32)) -> QueryCost {
        let mut cost = QueryCost::default();
        self.overlapping(region, &mut cost, found);
        cost
    }

    /// Calls `visit` with the cell and the depth of every node, parents first.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        self.nodes().into_iter().for_each(|node| visit(node.tight, node.depth));
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        let mut stack = vec![self.root];
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index as usize];
            for (position, (&item, bounds)) in (0..).zip(node.items.iter().zip(&node.item_bounds)) {
                let (is_recorded, belongs) = if self.repeats_items() {
                    (self.repeated_bounds[item as usize] == *bounds, node.cell.overlaps(bounds))
                } else {
                    let place = self.places[item as usize];
                    ((place.node, place.index) == (index, position), self.can_hold(node, bounds))
                };
                if !is_recorded {
                    return Err("an item is not where the tree recorded it");
                }
                if !node.content.contains(bounds) || !(belongs || index == self.root) {
                    return Err("an item sticks out of its node");
                }
            }
            for child in node.child_indices() {
                let child_node = &self.nodes[child as usize];
                if child_node.parent != index || !node.content.contains(&child_node.content) {
                    return Err("a child is not within its parent");
                }
                stack.push(child);
            }
        }
        let mut reached = 0;
        self.for_each_item(&mut |_, _| reached += 1);
        let placed = self.places.iter().filter(|place| place.node != NONE).count()
            + self.repeated_bounds.iter().filter(|bounds| bounds.is_valid()).count();
        if placed == reached { Ok(()) } else { Err("an item cannot be reached from the root") }
    }

    #[inline]
    pub(super) fn can_hold(&self, node: &Node, bounds: &Aabb) -> bool {
        node.loose_cell(self.options.looseness).contains(bounds)
    }
}

impl<const DIMENSIONS: usize> SpatialIndex for Orthtree<DIMENSIONS> {}

impl<const DIMENSIONS: usize> Tree for Orthtree<DIMENSIONS> {
    fn root(&self) -> Option<(u32, Aabb)> {
        Some((self.root, self.nodes[self.root as usize].content))
    }

    #[inline]
    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.nodes[node as usize].child_indices().map(|child| (child, self.nodes[child as usize].content))
    }

    #[inline]
    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let node = &self.nodes[node as usize];
        node.items.iter().copied().zip(node.item_bounds.iter().copied())
    }

    #[inline]
    fn repeats_items(&self) -> bool {
        self.options.straddlers == Straddlers::Repeated
    }

    fn own_part(&self, node: u32, bounds: Aabb) -> Aabb {
        if node == self.root { bounds } else { bounds.intersection(&self.nodes[node as usize].cell) }
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> [Aabb; 2] {
        let node = &self.nodes[node as usize];
        [node.cell, node.loose_cell(self.options.looseness)].map(|cell| outline(&cell, &bounds, Self::AXES))
    }

    fn heap_bytes(&self) -> usize {
        let lists: usize = self.nodes.iter().map(|node| bytes_of(&node.items) + bytes_of(&node.item_bounds)).sum();
        lists + bytes_of(&self.nodes) + bytes_of(&self.places) + bytes_of(&self.repeated_bounds)
    }
}
