//! A binary tree with one lamp or decal to a leaf, as rows of the path tracer's tables.
//!
//! It is no [`Bvh`](crate::spatial::Bvh), because each node also sums up the lamps below it, for a draw to choose by.

use crate::geometry::Aabb;
use crate::render::gpu_scene::{Row, row_of};
use crate::render::interface::constants::PATH_NODE_ROWS;

/// A lamp or a decal, or all those below a node.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub number: u32,
    pub bounds: Aabb,
    pub candela: f32,
    pub range: f32,
    pub is_visible: bool,
}

impl Item {
    fn joined(self, other: Self) -> Self {
        Self {
            number: 0,
            bounds: self.bounds.union(&other.bounds),
            candela: self.candela + other.candela,
            range: self.range.max(other.range),
            is_visible: self.is_visible || other.is_visible,
        }
    }
}

/// Appends the items' tree, with each node ahead of all that is below it. Returns its root, unless there are no items.
pub fn append_tree(rows: &mut Vec<Row>, items: &mut [Item]) -> Option<Item> {
    let first = *items.first()?;
    let start = rows.len();
    rows.resize(start + PATH_NODE_ROWS as usize, [0; 4]);
    let mut node = first;
    let mut right_child = 0;
    if items.len() > 1 {
        let (left, right) = halves(items);
        let left = append_tree(rows, left)?;
        right_child = rows.len() as u32;
        node = left.joined(append_tree(rows, right)?);
    }
    rows[start] = row_of(node.bounds.min, right_child);
    rows[start + 1] = row_of(node.bounds.max, rows.len() as u32);
    rows[start + 2] = [node.candela.to_bits(), node.range.to_bits(), node.number, node.is_visible.into()];
    Some(node)
}

/// Splits at the median, along the axis on which the centres lie farthest apart.
fn halves(items: &mut [Item]) -> (&mut [Item], &mut [Item]) {
    let axis = Aabb::from_points(items.iter().map(|item| item.bounds.center())).size().max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
    items.split_at_mut(middle)
}
