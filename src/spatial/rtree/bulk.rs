//! Loads an R-tree from the top down, as in Lee and Lee's "OMT": each node shares its items evenly among the fewest
//! children that can hold them.

use super::node::{Entry, MAX_ENTRIES, Node};
use crate::spatial::halving::halve_at;

/// Children come before their parents, so the root is last. No node knows its parent yet.
pub fn load(items: &mut [Entry]) -> Vec<Node> {
    let mut nodes = Vec::new();
    if !items.is_empty() {
        let height = (items.len() - 1).max(1).ilog(MAX_ENTRIES);
        add_subtree(items, height, &mut nodes);
    }
    nodes
}

fn add_subtree(items: &mut [Entry], height: u32, nodes: &mut Vec<Node>) -> Entry {
    let mut node = Node::new(height, if height == 0 { items } else { &[] });
    if height > 0 {
        let child_count = items.len().div_ceil(MAX_ENTRIES.pow(height));
        add_children(&mut node, items, child_count, nodes);
    }
    nodes.push(node);
    Entry { number: nodes.len() as u32 - 1, bounds: node.bounds() }
}

fn add_children(parent: &mut Node, items: &mut [Entry], child_count: usize, nodes: &mut Vec<Node>) {
    if child_count == 1 {
        return parent.push(add_subtree(items, parent.height - 1, nodes));
    }
    let low_child_count = child_count / 2;
    let low_item_count = items.len() * low_child_count / child_count;
    let (low, high) = halve_at(items, low_item_count, |item| item.bounds);
    add_children(parent, low, low_child_count, nodes);
    add_children(parent, high, child_count - low_child_count, nodes);
}
