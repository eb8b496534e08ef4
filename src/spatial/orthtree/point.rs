use super::{divided_axes, outline, part_of};
use crate::geometry::Aabb;
use crate::spatial::walk::Tree;
use crate::spatial::{NONE, SpatialError, SpatialIndex, bytes_of, check_all, partition, present};

/// Finkel and Bentley's point quadtree: each node holds one item, whose centre divides its cell in four across X and Z.
///
/// That item is the median in X, so no child gets more than half of the rest.
#[derive(Clone, Debug, Default)]
pub struct PointQuadtree {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    content: Aabb,
    children: [u32; 4],
    item: (u32, Aabb),
    cell: Aabb,
}

impl PointQuadtree {
    /// Builds a tree in which `bounds[i]` is item `i`. [`Aabb::at`] makes a box of a point.
    pub fn build(bounds: &[Aabb]) -> Result<Self, SpatialError> {
        check_all(bounds).map(|()| Self::of_present(bounds))
    }

    pub(crate) fn of_present(bounds: &[Aabb]) -> Self {
        let mut items: Vec<_> = present(bounds).collect();
        let (mut tree, cell) =
            (Self { nodes: Vec::with_capacity(items.len()) }, items.iter().map(|one| one.1).collect());
        tree.add_subtree(&mut items, cell);
        tree
    }

    fn add_subtree(&mut self, items: &mut [(u32, Aabb)], cell: Aabb) -> u32 {
        if items.is_empty() {
            return NONE;
        }
        let (west, &mut item, east) =
            items.select_nth_unstable_by(items.len() / 2, |a, b| a.1.center().x.total_cmp(&b.1.center().x));
        let (index, center) = (self.nodes.len() as u32, item.1.center());
        self.nodes.push(Node { content: item.1, children: [NONE; 4], item, cell });
        for (x, half) in [west, east].into_iter().enumerate() {
            let count = partition(half, |other| other.1.center().z < center.z);
            for (z, quarter) in <[_; 2]>::from(half.split_at_mut(count)).into_iter().enumerate() {
                let child = self.add_subtree(quarter, part_of(&cell, center, x | z << 2, divided_axes(2)));
                self.nodes[index as usize].children[x | z << 1] = child;
            }
        }
        self.nodes[index as usize].content = self.children(index).chain([item]).map(|one| one.1).collect();
        index
    }
}

impl SpatialIndex for PointQuadtree {}

impl Tree for PointQuadtree {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.nodes.first().map(|root| (0, root.content))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let children = self.nodes[node as usize].children.into_iter();
        children.filter_map(|child| Some((child, self.nodes.get(child as usize)?.content)))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::once(self.nodes[node as usize].item)
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> [Aabb; 2] {
        let tight = outline(&self.nodes[node as usize].cell, &bounds, divided_axes(2));
        [tight, tight.union(&bounds)]
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes)
    }
}
