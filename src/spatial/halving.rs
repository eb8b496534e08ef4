//! The step that a balanced tree is built from.

use crate::geometry::Aabb;

/// Cuts across the longest side of the items' centres, so that `low_count` of them lie below the cut.
pub fn halve_at<T>(items: &mut [T], low_count: usize, bounds_of: impl Fn(&T) -> Aabb) -> (&mut [T], &mut [T]) {
    let centers: Aabb = items.iter().map(|item| Aabb::at(bounds_of(item).center())).collect();
    let axis = centers.size().max_position();
    let twice_center = |item: &T| bounds_of(item).min[axis] + bounds_of(item).max[axis];
    items.select_nth_unstable_by(low_count, |a, b| twice_center(a).total_cmp(&twice_center(b)));
    items.split_at_mut(low_count)
}
