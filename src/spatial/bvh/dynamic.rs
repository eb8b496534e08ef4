use crate::geometry::Aabb;
use crate::spatial::walk::Tree;
use crate::spatial::{NONE, SpatialError, SpatialIndex, bytes_of, checked};

/// Beyond this difference in height between two siblings, a rotation evens them out whatever it does to the areas.
const MOST_IMBALANCE: u32 = 6;

/// A BVH whose items come, move and go one at a time. Each leaf has one item, in a box that is fatter by a margin.
///
/// An item that stays in its fat box changes nothing in the tree. One that leaves is taken out and inserted again,
/// and rotations on the way up keep the tree cheap and shallow.
#[derive(Clone, Debug, Default)]
pub struct DynamicBvh {
    nodes: Vec<Node>,
    free_nodes: Vec<u32>,
    root: Option<u32>,
    margin: f32,
    /// Indexed by item: its leaf or `NONE`, and its own box.
    leaves: Vec<(u32, Aabb)>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Aabb,
    parent: u32,
    /// A leaf has its item twice.
    children: [u32; 2],
    /// 0 for a leaf.
    height: u32,
}

impl DynamicBvh {
    /// An empty tree, whose fat boxes reach `margin` beyond their items on every side.
    pub fn new(margin: f32) -> Result<Self, SpatialError> {
        match (0.0..=1e12).contains(&margin) {
            true => Ok(Self { margin, ..Self::default() }),
            false => Err(SpatialError::InvalidOption("the margin must be from 0 to 1e12")),
        }
    }

    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let bounds = checked(item, bounds)?;
        if let Ok(leaf) = self.leaf_of(item) {
            if self.node(leaf).bounds.contains(&bounds) {
                self.leaves[item as usize].1 = bounds;
                return Ok(());
            }
            self.remove(item)?;
        }
        self.insert(item, bounds);
        Ok(())
    }

    /// Moves an item without inserting it again: its leaf stays among the same neighbours, and the boxes above follow.
    pub fn refit_item(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let (leaf, bounds) = (self.leaf_of(item)?, checked(item, bounds)?);
        (self.leaves[item as usize].1, self.nodes[leaf as usize].bounds) = (bounds, bounds.grown(self.margin));
        self.repair_from(self.node(leaf).parent);
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let leaf = self.leaf_of(item)?;
        self.leaves[item as usize].0 = NONE;
        self.free_nodes.push(leaf);
        let parent = self.node(leaf).parent;
        let Some(&Node { parent: above, children: [left, right], .. }) = self.nodes.get(parent as usize) else {
            self.root = None;
            return Ok(());
        };
        self.free_nodes.push(parent);
        self.relink(above, parent, if left == leaf { right } else { left });
        self.repair_from(above);
        Ok(())
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        let (nodes, item_count) = (self.nodes(), self.leaves.iter().filter(|(leaf, _)| *leaf != NONE).count());
        for listed in &nodes {
            let node = self.node(listed.number);
            let is_sound = match self.children_or_item(listed.number) {
                Ok(children) => (node.bounds, node.height) == self.fitted(children),
                Err(item) => self.leaf_of(item) == Ok(listed.number) && node.bounds.contains(&listed.tight),
            };
            if !is_sound || node.parent != listed.parent.unwrap_or(NONE) {
                return Err("a node does not fit what is below it, or names another parent");
            }
        }
        if nodes.len().div_ceil(2) == item_count { Ok(()) } else { Err("an item cannot be reached from the root") }
    }

    pub(super) fn root_node(&self) -> Option<u32> {
        self.root
    }

    pub(super) fn children_or_item(&self, node: u32) -> Result<[u32; 2], u32> {
        let Node { children, height, .. } = *self.node(node);
        if height > 0 { Ok(children) } else { Err(children[0]) }
    }

    /// The item must be absent, and its box valid.
    pub(super) fn insert(&mut self, item: u32, bounds: Aabb) {
        let fat = bounds.grown(self.margin);
        let leaf = self.allocate(Node { bounds: fat, parent: NONE, children: [item; 2], height: 0 });
        self.leaves.resize(self.leaves.len().max(item as usize + 1), (NONE, Aabb::EMPTY));
        self.leaves[item as usize] = (leaf, bounds);
        let Some(root) = self.root else { return self.root = Some(leaf) };
        let sibling = self.cheapest_sibling(root, &fat);
        let above = self.node(sibling).parent;
        let pair = self.allocate(Node { bounds: Aabb::EMPTY, parent: above, children: [sibling, leaf], height: 1 });
        self.relink(above, sibling, pair);
        (self.nodes[sibling as usize].parent, self.nodes[leaf as usize].parent) = (pair, pair);
        self.repair_from(pair);
    }

    /// Follows the child that could add the least area, and keeps the best place on that way.
    fn cheapest_sibling(&self, mut index: u32, bounds: &Aabb) -> u32 {
        let joined_area = |node: u32| self.node(node).bounds.union(bounds).surface_area();
        let (mut best, mut growth_above) = ((joined_area(index), index), 0.0);
        while let Ok(children) = self.children_or_item(index) {
            growth_above += joined_area(index) - self.node(index).bounds.surface_area();
            let [left, right] = children.map(|child| {
                let (node, cost) = (self.node(child), growth_above + joined_area(child));
                best = if cost < best.0 { (cost, child) } else { best };
                let least_below = cost - node.bounds.surface_area() + bounds.surface_area();
                let offset = node.bounds.center().distance_squared(bounds.center());
                (if node.height > 0 { least_below } else { f32::INFINITY }, offset, child)
            });
            let (least_below, _, child) = if left < right { left } else { right };
            if least_below >= best.0 {
                break;
            }
            index = child;
        }
        best.1
    }

    /// Refits and rotates a node and its ancestors.
    fn repair_from(&mut self, mut index: u32) {
        while index != NONE {
            self.rotate(index);
            index = self.node(index).parent;
        }
    }

    fn rotate(&mut self, index: u32) {
        if let Some((child, grandchild)) = self.best_rotation(index) {
            let other = self.node(grandchild).parent;
            self.relink(index, child, grandchild);
            self.relink(other, grandchild, child);
            // A leaf that was put beside a tall subtree has to sink through several levels.
            let [left, right] = self.node(other).children.map(|child| self.node(child).height);
            if left.abs_diff(right) > MOST_IMBALANCE { self.rotate(other) } else { self.fit(other) }
        }
        self.fit(index);
    }

    /// The child and the grandchild on its other side that had better change places, if any.
    fn best_rotation(&self, index: u32) -> Option<(u32, u32)> {
        let ([left, right], height) = (self.node(index).children, |node: u32| self.node(node).height);
        let (mut best_saving, mut best) = (0.0, None);
        for (child, other) in [(left, right), (right, left)] {
            let Ok([first, second]) = self.children_or_item(other) else { continue };
            if height(other) > height(child) + MOST_IMBALANCE {
                return Some((child, if height(first) > height(second) { first } else { second }));
            }
            for (rising, staying) in [(first, second), (second, first)] {
                let (bounds, new_height) = self.fitted([child, staying]);
                let saving = self.node(other).bounds.surface_area() - bounds.surface_area();
                let imbalance = height(child).abs_diff(height(staying)).max(new_height.abs_diff(height(rising)));
                if saving > best_saving && imbalance <= MOST_IMBALANCE {
                    (best_saving, best) = (saving, Some((child, rising)));
                }
            }
        }
        best
    }

    #[inline]
    fn fitted(&self, [left, right]: [u32; 2]) -> (Aabb, u32) {
        let (left, right) = (self.node(left), self.node(right));
        (left.bounds.union(&right.bounds), 1 + left.height.max(right.height))
    }

    fn fit(&mut self, index: u32) {
        let (fitted, node) = (self.fitted(self.node(index).children), &mut self.nodes[index as usize]);
        (node.bounds, node.height) = fitted;
    }

    /// Puts `new` where `old` was below `parent`, which is `NONE` at the root.
    fn relink(&mut self, parent: u32, old: u32, new: u32) {
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(parent) => parent.children[usize::from(parent.children[1] == old)] = new,
            None => self.root = Some(new),
        }
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let index = self.free_nodes.pop().unwrap_or(self.nodes.len() as u32);
        self.nodes.resize(self.nodes.len().max(index as usize + 1), node);
        self.nodes[index as usize] = node;
        index
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn leaf_of(&self, item: u32) -> Result<u32, SpatialError> {
        let leaf = self.leaves.get(item as usize).map(|&(leaf, _)| leaf);
        leaf.filter(|&leaf| leaf != NONE).ok_or(SpatialError::UnknownItem(item))
    }
}

impl SpatialIndex for DynamicBvh {}

impl Tree for DynamicBvh {
    fn root(&self) -> Option<(u32, Aabb)> {
        self.root.map(|root| (root, self.node(root).bounds))
    }

    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let node = self.node(node);
        node.children[..if node.height > 0 { 2 } else { 0 }].iter().map(|&child| (child, self.node(child).bounds))
    }

    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        self.children_or_item(node).err().map(|item| (item, self.leaves[item as usize].1)).into_iter()
    }

    fn outlines(&self, node: u32, bounds: Aabb) -> [Aabb; 2] {
        let below = self.children(node).map(|(child, bounds)| self.outlines(child, bounds)[0]);
        [self.items(node).map(|(_, own)| own).chain(below).fold(Aabb::EMPTY, |all, one| all.union(&one)), bounds]
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.free_nodes) + bytes_of(&self.leaves)
    }
}
