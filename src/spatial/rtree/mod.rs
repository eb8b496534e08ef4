//! The R-tree, with the insertion of Beckmann, Kriegel, Schneider and Seeger's "The R*-tree".
//!
//! The paper weighs boxes by their volume. Here it is their surface area, since a flat world has no volume.

mod bulk;
mod choices;
mod node;
mod search;

use super::walk::Tree;
use super::{NONE, SpatialError, SpatialIndex, allocate, check_all, checked, grow_table, present};
use crate::geometry::Aabb;
use node::{Entry, MAX_ENTRIES, MIN_ENTRIES, Node};

/// A node that overflows first sends this many of its entries down from the root again, in case they fit better elsewhere.
const REINSERTED_ENTRIES: usize = 2;

/// How an R-tree takes in a whole list of boxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RTreeLoading {
    /// All at once, into nodes that are nearly full.
    Bulk,
    /// One by one, as [`RTree::set`] does.
    Insertion,
}

/// A balanced tree of boxes, in which every leaf has the same depth and a node has from three to eight entries.
///
/// Like a B-tree, it grows at the root and stays balanced however its items come and go, so it never needs a rebuild.
#[derive(Clone, Debug, Default)]
pub struct RTree {
    nodes: Vec<Node>,
    free_nodes: Vec<u32>,
    root: Option<u32>,
    /// Indexed by item. `NONE` for one that is absent.
    leaves: Vec<u32>,
}

/// A bit for each height at which the insertion under way has reinserted entries. Each gets one try, and then splits.
struct ReinsertedHeights(u32);

impl RTree {
    /// Loads a tree in bulk, in which `bounds[i]` is item `i`.
    pub fn build(bounds: &[Aabb]) -> Result<Self, SpatialError> {
        check_all(bounds)?;
        Ok(Self::of_present(bounds))
    }

    pub(super) fn of_present(bounds: &[Aabb]) -> Self {
        let mut items: Vec<_> = present(bounds).map(|(number, bounds)| Entry { number, bounds }).collect();
        let nodes = bulk::load(&mut items);
        let mut tree = Self { leaves: vec![NONE; bounds.len()], nodes, ..Self::default() };
        for node in 0..tree.nodes.len() as u32 {
            tree.adopt_entries(node);
            tree.root = Some(node);
        }
        tree
    }

    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let entry = Entry { number: item, bounds: checked(item, bounds)? };
        grow_table(&mut self.leaves, item as usize, NONE, item)?;
        let leaf = self.leaves[item as usize];
        if leaf != NONE {
            // An item that stays within its leaf's box is as well off there as it was.
            if self.node(leaf).bounds().contains(&bounds) {
                self.node_mut(leaf).replace(entry);
                self.refit_above(leaf);
                return Ok(());
            }
            self.remove(item)?;
        }
        self.insert(entry, 0, &mut ReinsertedHeights(0));
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let leaf = self.leaves.get_mut(item as usize).filter(|leaf| **leaf != NONE);
        let leaf = std::mem::replace(leaf.ok_or(SpatialError::UnknownItem(item))?, NONE);
        self.node_mut(leaf).remove(item);
        self.condense(leaf);
        self.shorten();
        Ok(())
    }

    /// Checks the tree's invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        let mut item_count = 0;
        for listed in self.nodes() {
            let node = self.node(listed.number);
            if node.parent != listed.parent.unwrap_or(NONE) || node.bounds() != listed.bounds {
                return Err("a node does not fit what is below it, or names another parent");
            }
            if listed.parent.is_some_and(|parent| self.node(parent).height != node.height + 1) {
                return Err("the leaves are not all at one depth");
            }
            if listed.parent.is_some() && node.len() < MIN_ENTRIES {
                return Err("a node has too few entries");
            }
            if self.items(listed.number).any(|(item, _)| self.leaves[item as usize] != listed.number) {
                return Err("an item names another leaf");
            }
            item_count += listed.item_count;
        }
        let is_complete = item_count == self.leaves.iter().filter(|&&leaf| leaf != NONE).count();
        if is_complete { Ok(()) } else { Err("an item is in no leaf") }
    }

    fn node(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }

    fn node_mut(&mut self, number: u32) -> &mut Node {
        &mut self.nodes[number as usize]
    }

    /// What a node's parent is to hold for it.
    fn entry_for(&self, node: u32) -> Entry {
        Entry { number: node, bounds: self.node(node).bounds() }
    }

    fn add_node(&mut self, height: u32, entries: &[Entry]) -> u32 {
        let node = allocate(&mut self.nodes, &mut self.free_nodes, Node::new(height, entries));
        self.adopt_entries(node);
        node
    }

    /// Tells an item, or a child, which node holds it.
    fn adopt(&mut self, node: u32, number: u32) {
        if self.node(node).is_leaf() {
            self.leaves[number as usize] = node;
        } else {
            self.node_mut(number).parent = node;
        }
    }

    fn adopt_entries(&mut self, node: u32) {
        for lane in 0..self.node(node).len() {
            self.adopt(node, self.node(node).entry(lane).number);
        }
    }

    /// Fits the boxes above a node whose entries have changed, as far up as they need it.
    fn refit_above(&mut self, mut node: u32) {
        while self.node(node).parent != NONE {
            let entry = self.entry_for(node);
            node = self.node(node).parent;
            if self.node_mut(node).replace(entry) == entry.bounds {
                return;
            }
        }
    }

    /// Puts an entry into the best node of this height. An item goes to height 0.
    fn insert(&mut self, entry: Entry, height: u32, reinserted: &mut ReinsertedHeights) {
        let Some(mut node) = self.root else {
            self.root = Some(self.add_node(0, &[entry]));
            return;
        };
        while self.node(node).height > height {
            node = choices::best_child(self.node(node), &entry.bounds);
        }
        self.add_to(node, entry, reinserted);
    }

    fn add_to(&mut self, node: u32, entry: Entry, reinserted: &mut ReinsertedHeights) {
        self.adopt(node, entry.number);
        if self.node(node).len() < MAX_ENTRIES {
            self.node_mut(node).push(entry);
            return self.refit_above(node);
        }
        let mut entries = self.node(node).entries_with(entry);
        let height = self.node(node).height;
        if self.root == Some(node) || reinserted.0 & (1 << height) != 0 {
            return self.split(node, entries, reinserted);
        }
        reinserted.0 |= 1 << height;
        choices::sort_from_center(&mut entries);
        let (kept, outermost) = entries.split_at(entries.len() - REINSERTED_ENTRIES);
        self.node_mut(node).refill(kept);
        self.refit_above(node);
        for &entry in outermost {
            self.insert(entry, height, reinserted);
        }
    }

    fn split(&mut self, node: u32, mut entries: [Entry; MAX_ENTRIES + 1], reinserted: &mut ReinsertedHeights) {
        let kept_count = choices::sort_for_split(&mut entries);
        let (kept, moved) = entries.split_at(kept_count);
        let Node { height, parent, .. } = *self.node(node);
        self.node_mut(node).refill(kept);
        self.refit_above(node);
        let sibling = self.add_node(height, moved);
        if parent == NONE {
            self.root = Some(self.add_node(height + 1, &[self.entry_for(node), self.entry_for(sibling)]));
        } else {
            self.add_to(parent, self.entry_for(sibling), reinserted);
        }
    }

    /// Dissolves a node that has too few entries left, and then each ancestor that this leaves with too few. Their
    /// entries are inserted again.
    fn condense(&mut self, node: u32) {
        let dissolved = *self.node(node);
        if dissolved.parent == NONE || dissolved.len() >= MIN_ENTRIES {
            return self.refit_above(node);
        }
        self.node_mut(dissolved.parent).remove(node);
        self.free_nodes.push(node);
        self.condense(dissolved.parent);
        for entry in dissolved.entries() {
            self.insert(entry, dissolved.height, &mut ReinsertedHeights(0));
        }
    }

    /// Drops a root that has nothing left, or only one child.
    fn shorten(&mut self) {
        while let Some(root) = self.root {
            let node = self.node(root);
            let least_worth_keeping = if node.is_leaf() { 1 } else { 2 };
            if node.len() >= least_worth_keeping {
                return;
            }
            let only_child = node.entries().next().map(|child| child.number);
            self.free_nodes.push(root);
            self.root = only_child;
            if let Some(child) = only_child {
                self.node_mut(child).parent = NONE;
            }
        }
    }
}
