use super::{OrthtreeOptions, divided_axes, outline, part_of};
use crate::geometry::Aabb;
use crate::spatial::walk::Tree;
use crate::spatial::{SpatialError, SpatialIndex, bytes_of, check_all, morton};
use glam::{BVec3, Vec3};
use std::ops::Range;

/// A [`LinearOctree`](super::LinearOctree) or a [`LinearQuadtree`](super::LinearQuadtree): items in the Morton order
/// of their centres, and nodes in the order of their keys, with no pointers between them.
///
/// A node's key is a 1 followed by three bits for each step down from the root, so its children are found by a binary
/// search. It is built by one sort, and at most 10 levels deep.
#[derive(Clone, Debug)]
pub struct LinearOrthtree<const DIMENSIONS: usize> {
    keys: Vec<u32>,
    nodes: Vec<Node>,
    items: Vec<(u32, Aabb)>,
    cube: Aabb,
}

#[derive(Clone, Debug)]
struct Node {
    content: Aabb,
    items: Range<u32>,
    is_leaf: bool,
}

impl<const DIMENSIONS: usize> LinearOrthtree<DIMENSIONS> {
    const AXES: BVec3 = divided_axes(DIMENSIONS);

    /// Builds a tree in which `bounds[i]` is item `i`. Of the options, only the capacity and the depth limit apply.
    pub fn build(bounds: &[Aabb], options: OrthtreeOptions) -> Result<Self, SpatialError> {
        check_all(bounds)?;
        Self::of_present(bounds, options)
    }

    pub(crate) fn of_present(bounds: &[Aabb], options: OrthtreeOptions) -> Result<Self, SpatialError> {
        options.check()?;
        let (coded, cube) = morton::sorted(bounds, Vec3::from(Self::AXES));
        let items = coded.iter().map(|one| (one.item, bounds[one.item as usize])).collect();
        let mut tree = Self { keys: Vec::new(), nodes: Vec::new(), items, cube };
        tree.push(1, 0..coded.len() as u32);
        let mut next = 0;
        while let Some(&key) = tree.keys.get(next) {
            let (depth, Range { mut start, end }) = (key.ilog2() / 3, tree.nodes[next].items.clone());
            if (end - start) as usize > options.capacity && depth < options.max_depth.min(morton::LEVELS) {
                tree.nodes[next].is_leaf = false;
                let octant_of = |one: &morton::Coded| one.code >> (3 * (morton::LEVELS - 1 - depth)) & 7;
                while let rest @ [first, ..] = &coded[start as usize..end as usize] {
                    let count = rest.partition_point(|one| octant_of(one) == octant_of(first)) as u32;
                    tree.push(key << 3 | octant_of(first), start..start + count);
                    start += count;
                }
            }
            next += 1;
        }
        for node in (0..tree.nodes.len() as u32).rev() {
            tree.nodes[node as usize].content = tree.items(node).chain(tree.children(node)).map(|one| one.1).collect();
        }
        Ok(tree)
    }

    fn push(&mut self, key: u32, items: Range<u32>) {
        if !items.is_empty() {
            self.keys.push(key);
            self.nodes.push(Node { content: Aabb::EMPTY, items, is_leaf: true });
        }
    }
}

impl<const DIMENSIONS: usize> SpatialIndex for LinearOrthtree<DIMENSIONS> {}

impl<const DIMENSIONS: usize> Tree for LinearOrthtree<DIMENSIONS> {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.nodes.first().map(|root| (0, root.content))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let (key, count) = (self.keys[node as usize], self.keys.len());
        let first =
            if self.nodes[node as usize].is_leaf { count } else { self.keys.partition_point(|&k| k >> 3 < key) };
        let children = (first..count).take_while(move |&child| self.keys[child] >> 3 == key);
        children.map(|child| (child as u32, self.nodes[child].content))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let Node { items, is_leaf, .. } = &self.nodes[node as usize];
        self.items[items.start as usize..if *is_leaf { items.end } else { items.start } as usize].iter().copied()
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> [Aabb; 2] {
        let key = self.keys[node as usize];
        let octants = (0..key.ilog2() / 3).rev().map(|level| (key >> (3 * level) & 7) as usize);
        let cell = octants.fold(self.cube, |cell, octant| part_of(&cell, cell.center(), octant, Self::AXES));
        let tight = outline(&cell, &bounds, Self::AXES);
        [tight, tight.union(&bounds)]
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.keys) + bytes_of(&self.nodes) + bytes_of(&self.items)
    }
}
