//! The planes at which a node of a BVH could have been split, and what the surface area heuristic says of each.

use super::line_list::LineList;
use crate::geometry::Aabb;
use crate::spatial::Bvh;
use glam::Vec3;

/// For X, Y and Z.
pub const AXIS_COLORS: [Vec3; 3] = [Vec3::new(1.0, 0.35, 0.35), Vec3::new(0.47, 0.9, 0.35), Vec3::new(0.35, 0.6, 1.0)];
/// Each axis is cut into this many equal parts. The `sah` builder uses from 4 to 32, by the number of items.
const BINS: usize = 16;

/// Costs are shares of the tests that a query would make if the node were a leaf.
#[derive(Clone, Debug)]
pub struct SplitChoice {
    pub item_count: usize,
    pub candidates: Vec<Candidate>,
    /// Of the split that the builder made.
    pub chosen_cost: f32,
    bounds: Aabb,
    children: [Aabb; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub axis: usize,
    /// How far across the items' centres the plane lies, from 0 to 1.
    pub share: f32,
    pub cost: f32,
    metres: f32,
}

/// The chance of entering a box follows its area, and a query that does tests all that it holds.
fn weight(items: impl Iterator<Item = Aabb>) -> f32 {
    let (bounds, count) = items.fold((Aabb::EMPTY, 0), |(bounds, count), item| (bounds.union(&item), count + 1));
    if count == 0 { 0.0 } else { bounds.surface_area() * count as f32 }
}

impl SplitChoice {
    /// None for a leaf.
    pub fn at(tree: &Bvh, node: u32) -> Option<Self> {
        let sides = tree.item_bounds_of_children(node)?;
        let items = || sides.into_iter().flatten().copied().filter(Aabb::is_valid);
        let leaf_weight = weight(items()).max(f32::MIN_POSITIVE);
        let centers = Aabb::from_points(items().map(|item| item.center()));

        let mut candidates = Vec::new();
        for axis in 0..3 {
            for border in 1..BINS {
                let share = border as f32 / BINS as f32;
                let metres = centers.min[axis] + share * centers.size()[axis];
                let side = |is_low: bool| weight(items().filter(|item| (item.center()[axis] < metres) == is_low));
                candidates.push(Candidate { axis, share, metres, cost: (side(true) + side(false)) / leaf_weight });
            }
        }
        let present = |side: &[Aabb]| side.iter().copied().filter(Aabb::is_valid).collect::<Vec<_>>().into_iter();
        Some(Self {
            item_count: items().count(),
            candidates,
            chosen_cost: sides.map(|side| weight(present(side))).iter().sum::<f32>() / leaf_weight,
            bounds: items().collect(),
            children: sides.map(|side| present(side).collect()),
        })
    }

    pub fn cheapest(&self) -> Option<&Candidate> {
        self.candidates.iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// A candidate's plane is the brighter the cheaper it is. The two children that were made are white.
    pub fn draw(&self, lines: &mut LineList) {
        let Some(cheapest) = self.cheapest() else { return };
        for candidate in &self.candidates {
            let mut plane = self.bounds;
            plane.min[candidate.axis] = candidate.metres;
            plane.max[candidate.axis] = candidate.metres;
            let merit = (1.0 - candidate.cost) / (1.0 - cheapest.cost).max(1e-6);
            lines.set_color(AXIS_COLORS[candidate.axis], 0.03 + 0.4 * merit.clamp(0.0, 1.0).powi(8));
            lines.box_edges(plane.corners());
        }
        lines.set_color(Vec3::ONE, 1.0);
        for child in self.children {
            lines.box_edges(child.corners());
        }
    }
}
