//! Writes boxes and trees as rows of the ray scene's buffer.

use crate::render::interface::constants::{RAY_LEAF, RAY_NODE_ROWS};
use crate::spatial::{Bvh, PackedNode};
use glam::{Vec3, Vec4};

/// Four numbers, each an integer or the bits of a float.
pub type Row = [u32; 4];

pub fn row_of(point: Vec3, last: u32) -> Row {
    [point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), last]
}

pub fn row_of_floats(floats: Vec4) -> Row {
    floats.to_array().map(f32::to_bits)
}

/// A tree with each node ahead of all that is below it, and its items apart, in the order of the leaves.
pub struct FlatTree {
    records: Vec<PackedNode>,
    pub items: Vec<u32>,
}

impl FlatTree {
    pub fn of(tree: &Bvh) -> Self {
        let mut records = tree.packed();
        let items: Vec<_> = records.iter().filter(|record| is_item(record)).map(|record| record.item).collect();
        if items.is_empty() {
            records.clear();
        }
        Self { records, items }
    }

    pub fn node_row_count(&self) -> u32 {
        (self.records.len() - self.items.len()) as u32 * RAY_NODE_ROWS
    }

    /// The nodes, for a place in the buffer. Their leaves point at items of `item_rows` each, from `first_item_row` on.
    pub fn node_rows(&self, first_row: u32, first_item_row: u32, item_rows: u32) -> Vec<Row> {
        // For each record, and for the end: the row of the first node that is not before it.
        let mut node_starts = vec![first_row];
        let mut next_row = first_row;
        for record in &self.records {
            next_row += if is_item(record) { 0 } else { RAY_NODE_ROWS };
            node_starts.push(next_row);
        }

        let mut rows = Vec::with_capacity(self.node_row_count() as usize);
        let mut items_end = first_item_row;
        for (position, node) in self.records.iter().enumerate().filter(|(_, record)| !is_item(record)) {
            if node.item == PackedNode::LEAF {
                let items_start = items_end;
                items_end += (node.size - 1) * item_rows;
                rows.extend([row_of(node.min, items_start), row_of(node.max, items_end | RAY_LEAF)]);
            } else {
                let left = position + 1;
                let right = left + self.records[left].size as usize;
                let end = position + node.size as usize;
                rows.extend([row_of(node.min, node_starts[right]), row_of(node.max, node_starts[end])]);
            }
        }
        rows
    }
}

fn is_item(record: &PackedNode) -> bool {
    record.item < PackedNode::LEAF
}
