use super::{QueryCost, Region, SpatialError, checked};
use crate::geometry::{Aabb, Containment};
use glam::{BVec3, Vec3};

/// A node takes items that stay within this multiple of its cell.
const LOOSENESS: f32 = 2.0;
/// Cells stop splitting at this fraction of the root's size, which ends the descent for coincident items.
const SMALLEST_CELL: f32 = 1.0 / 65_536.0;
const NONE: u32 = u32::MAX;

/// A loose octree: each item lives in exactly one node, chosen by its centre and its size.
///
/// An item that stays within its node's loose bounds moves in place; any other is unlinked in constant time and
/// descends again, through a bounded number of levels. The root doubles when an item leaves it.
#[derive(Clone, Debug)]
pub struct LooseOctree {
    nodes: Vec<Node>,
    free_nodes: Vec<u32>,
    root: u32,
    node_capacity: usize,
    /// Indexed by item.
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    node: u32,
    index: u32,
}

#[derive(Clone, Debug)]
struct Node {
    /// Around everything that has been in this subtree. Far tighter than the loose bounds, so queries test this.
    content: Aabb,
    children: [u32; 8],
    items: Vec<u32>,
    item_bounds: Vec<Aabb>,
    center: Vec3,
    half_size: f32,
    parent: u32,
    is_split: bool,
}

impl Node {
    fn new(center: Vec3, half_size: f32, parent: u32) -> Self {
        let (items, item_bounds) = (Vec::new(), Vec::new());
        Self {
            content: Aabb::EMPTY,
            children: [NONE; 8],
            items,
            item_bounds,
            center,
            half_size,
            parent,
            is_split: false,
        }
    }

    fn cell(&self) -> Aabb {
        Aabb::around(self.center, Vec3::splat(self.half_size))
    }

    fn can_hold(&self, bounds: &Aabb) -> bool {
        Aabb::around(self.center, Vec3::splat(LOOSENESS * self.half_size)).contains(bounds)
    }

    fn octant_of(&self, point: Vec3) -> usize {
        point.cmpge(self.center).bitmask() as usize
    }

    /// An empty node for one octant; `own_index` is this node's.
    fn child(&self, octant: usize, own_index: u32) -> Self {
        Self::new(self.center + 0.5 * self.half_size * octant_direction(octant), 0.5 * self.half_size, own_index)
    }

    fn child_indices(&self) -> impl Iterator<Item = u32> {
        self.children.iter().copied().filter(|&child| child != NONE)
    }
}

fn octant_direction(octant: usize) -> Vec3 {
    Vec3::select(BVec3::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0), Vec3::ONE, Vec3::NEG_ONE)
}

impl LooseOctree {
    /// An empty tree whose root covers `expected`. Items may lie anywhere all the same.
    ///
    /// A node that gets more than `node_capacity` items passes those that fit to its children.
    pub fn new(expected: Aabb, node_capacity: usize) -> Self {
        let expected = if expected.is_valid() { expected } else { Aabb::around(Vec3::ZERO, Vec3::ONE) };
        let root = Node::new(expected.center(), (0.5 * expected.size().max_element()).max(1e-3), NONE);
        Self { nodes: vec![root], free_nodes: Vec::new(), root: 0, node_capacity, places: Vec::new() }
    }

    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let bounds = checked(item, bounds)?;
        if let Some(place) = self.place_of(item) {
            let node = &mut self.nodes[place.node as usize];
            if node.can_hold(&bounds) {
                node.item_bounds[place.index as usize] = bounds;
                self.include_in_content(place.node, &bounds);
                return Ok(());
            }
            self.unlink(item, place);
        }
        if item as usize >= self.places.len() {
            self.places.resize(item as usize + 1, Place { node: NONE, index: 0 });
        }
        self.grow_to_hold(&bounds);
        self.insert_below(self.root, item, bounds);
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let place = self.place_of(item).ok_or(SpatialError::UnknownItem(item))?;
        self.unlink(item, place);
        Ok(())
    }

    /// Calls `found` once with every item whose box is not outside `region`.
    pub fn query(&self, region: &impl Region, mut found: impl FnMut(u32)) -> QueryCost {
        let mut cost = QueryCost::default();
        self.query_node(self.root, region, &mut found, &mut cost);
        cost
    }

    /// Calls `visit` with the cell and the depth of every node, parents first.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb, u32)) {
        let mut queue = std::collections::VecDeque::from([(self.root, 0)]);
        while let Some((index, depth)) = queue.pop_front() {
            let node = &self.nodes[index as usize];
            visit(node.cell(), depth);
            queue.extend(node.child_indices().map(|child| (child, depth + 1)));
        }
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        let (mut stack, mut item_count) = (vec![self.root], 0);
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index as usize];
            for (position, (&item, bounds)) in node.items.iter().zip(&node.item_bounds).enumerate() {
                let place = self.places[item as usize];
                if (place.node, place.index as usize) != (index, position) {
                    return Err("an item is not where the tree recorded it");
                }
                if !node.content.contains(bounds) || !(node.can_hold(bounds) || index == self.root) {
                    return Err("an item sticks out of its node");
                }
            }
            item_count += node.items.len();
            for child in node.child_indices() {
                let child_node = &self.nodes[child as usize];
                if child_node.parent != index || !node.content.contains(&child_node.content) {
                    return Err("a child is not within its parent");
                }
                stack.push(child);
            }
        }
        let placed = self.places.iter().filter(|place| place.node != NONE).count();
        if placed == item_count { Ok(()) } else { Err("an item cannot be reached from the root") }
    }

    fn place_of(&self, item: u32) -> Option<Place> {
        self.places.get(item as usize).copied().filter(|place| place.node != NONE)
    }

    fn query_node(&self, index: u32, region: &impl Region, found: &mut impl FnMut(u32), cost: &mut QueryCost) {
        let node = &self.nodes[index as usize];
        cost.nodes_tested += 1;
        match region.classify(&node.content) {
            Containment::Outside => {}
            Containment::Inside => self.accept_subtree(node, found),
            Containment::Crossing => {
                cost.items_tested += node.items.len();
                for (&item, bounds) in node.items.iter().zip(&node.item_bounds) {
                    if region.classify(bounds) != Containment::Outside {
                        found(item);
                    }
                }
                node.child_indices().for_each(|child| self.query_node(child, region, found, cost));
            }
        }
    }

    fn accept_subtree(&self, node: &Node, found: &mut impl FnMut(u32)) {
        node.items.iter().for_each(|&item| found(item));
        node.child_indices().for_each(|child| self.accept_subtree(&self.nodes[child as usize], found));
    }

    /// Doubles the root toward `bounds`; the old root becomes one octant of the new.
    fn grow_to_hold(&mut self, bounds: &Aabb) {
        loop {
            let old = &self.nodes[self.root as usize];
            // Past this size the loose bounds would overflow, so the root keeps the item as it is.
            if old.can_hold(bounds) || old.half_size > f32::MAX / 64.0 {
                return;
            }
            let toward = old.octant_of(bounds.center());
            let mut root = Node::new(old.center + old.half_size * octant_direction(toward), 2.0 * old.half_size, NONE);
            (root.content, root.is_split, root.children[toward ^ 7]) = (old.content, true, self.root);
            let (old_root, new_root) = (self.root, self.allocate(root));
            (self.nodes[old_root as usize].parent, self.root) = (new_root, new_root);
        }
    }

    fn insert_below(&mut self, mut index: u32, item: u32, bounds: Aabb) {
        while self.nodes[index as usize].is_split {
            let node = &self.nodes[index as usize];
            let octant = node.octant_of(bounds.center());
            let child = match node.children[octant] {
                NONE => match node.child(octant, index) {
                    fresh if fresh.can_hold(&bounds) => self.allocate(fresh),
                    _ => break,
                },
                child if self.nodes[child as usize].can_hold(&bounds) => child,
                _ => break,
            };
            self.nodes[index as usize].children[octant] = child;
            index = child;
        }
        self.include_in_content(index, &bounds);
        let smallest = SMALLEST_CELL * self.nodes[self.root as usize].half_size;
        let node = &mut self.nodes[index as usize];
        self.places[item as usize] = Place { node: index, index: node.items.len() as u32 };
        node.items.push(item);
        node.item_bounds.push(bounds);
        if !node.is_split && node.items.len() > self.node_capacity && node.half_size > smallest {
            node.is_split = true;
            let (items, item_bounds) = (std::mem::take(&mut node.items), std::mem::take(&mut node.item_bounds));
            items.into_iter().zip(item_bounds).for_each(|(item, bounds)| self.insert_below(index, item, bounds));
        }
    }

    fn include_in_content(&mut self, mut index: u32, bounds: &Aabb) {
        while let Some(node) = self.nodes.get_mut(index as usize).filter(|node| !node.content.contains(bounds)) {
            node.content = node.content.union(bounds);
            index = node.parent;
        }
    }

    fn unlink(&mut self, item: u32, place: Place) {
        let node = &mut self.nodes[place.node as usize];
        node.items.swap_remove(place.index as usize);
        node.item_bounds.swap_remove(place.index as usize);
        if let Some(&swapped) = node.items.get(place.index as usize) {
            self.places[swapped as usize] = place;
        }
        self.places[item as usize].node = NONE;
        self.prune(place.node);
    }

    /// Frees the node if it is empty, then its ancestors likewise, so that a travelling item leaves no trail.
    fn prune(&mut self, mut index: u32) {
        while index != self.root {
            let node = &self.nodes[index as usize];
            if !node.items.is_empty() || node.child_indices().next().is_some() {
                return;
            }
            let parent = node.parent;
            self.nodes[parent as usize].children.iter_mut().filter(|child| **child == index).for_each(|c| *c = NONE);
            self.free_nodes.push(index);
            index = parent;
        }
    }

    fn allocate(&mut self, node: Node) -> u32 {
        if let Some(index) = self.free_nodes.pop() {
            self.nodes[index as usize] = node;
            return index;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }
}
