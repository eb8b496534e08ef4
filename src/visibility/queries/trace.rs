//! The query of the `query.*` settings, step by step.

use super::Structure;
use crate::geometry::{Aabb, Capsule, Ray, Sphere};
use crate::scene::{QueryFind, QueryShape, Settings};
use crate::spatial::{Observer, QueryCost, SpatialIndex, Step, later_neighbours};
use glam::Vec3;

const MOST_RECORDED_STEPS: usize = 1 << 20;
/// A search for pairs can take quadratic time, so it is given up after about this many tests.
const MOST_PAIR_TESTS: usize = 1 << 22;

/// What a query did and found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// The first million or so.
    pub steps: Vec<Step>,
    /// Of the whole query.
    pub cost: QueryCost,
    /// The tests that it takes to ask every item, or every pair.
    pub brute_force_tests: usize,
    /// The answer: the nearest first, or else in the order found. For pairs, each item that is in one.
    pub items: Vec<u32>,
    pub pairs: Vec<[u32; 2]>,
    /// How far the last of the nearest items is, or the hit, in metres.
    pub distance: Option<f32>,
    /// Whether there were too many pairs to finish.
    pub is_cut_short: bool,
}

impl Observer for Trace {
    fn step(&mut self, step: Step) {
        self.cost.step(step);
        if self.steps.len() < MOST_RECORDED_STEPS {
            self.steps.push(step);
        }
    }
}

impl Structure {
    /// Runs the query that the settings describe.
    pub fn trace(&self, settings: &Settings) -> Trace {
        let Settings { query_position: start, query_end: end, query_size: size, .. } = *settings;
        let ray = Ray::new(start, (end - start).normalize_or_zero()).up_to(start.distance(end));
        let (index, count, mut items) = (self.index(), self.present().count(), Vec::new());
        let mut trace = Trace { brute_force_tests: count, ..Trace::default() };
        let hits = match settings.query_find {
            QueryFind::Nearest => index.k_nearest(start, settings.query_count as usize, &mut trace),
            QueryFind::ClosestHit => Vec::from_iter(index.closest_hit(&ray, &mut trace)),
            QueryFind::AnyHit => Vec::from_iter(index.any_hit(&ray, &mut trace)),
            QueryFind::Pairs => return self.trace_pairs(size, count),
            QueryFind::Overlaps => {
                let (trace, found) = (&mut trace, |item| items.push(item));
                match settings.query {
                    QueryShape::None => {}
                    QueryShape::Point => index.overlapping(&start, trace, found),
                    QueryShape::Box => index.overlapping(&Aabb::around(start, Vec3::splat(size)), trace, found),
                    QueryShape::Sphere => index.overlapping(&Sphere { center: start, radius: size }, trace, found),
                    QueryShape::Capsule => index.overlapping(&Capsule { start, end, radius: size }, trace, found),
                    QueryShape::Ray => index.overlapping(&ray, trace, found),
                }
                Vec::new()
            }
        };
        items.extend(hits.iter().map(|hit| hit.item));
        Trace { items, distance: hits.last().map(|hit| hit.distance), ..trace }
    }

    fn trace_pairs(&self, distance: f32, count: usize) -> Trace {
        let mut trace = Trace { brute_force_tests: count * count.saturating_sub(1) / 2, ..Trace::default() };
        let mut pairs = Vec::new();
        for (item, bounds) in self.present() {
            trace.is_cut_short = trace.cost.items_tested + trace.cost.nodes_tested > MOST_PAIR_TESTS;
            if trace.is_cut_short {
                break;
            }
            later_neighbours(self.index(), (item, bounds), distance, &mut trace, |other| pairs.push([item, other]));
        }
        let mut items = pairs.concat();
        items.sort_unstable();
        items.dedup();
        Trace { items, pairs, ..trace }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{BvhForm, Culling};

    #[test]
    fn every_step_names_a_listed_node_whose_parent_was_visited() {
        let place = |i: u32| Vec3::new((i % 10) as f32, (i / 10 % 10) as f32, (i / 100) as f32);
        let boxes: Vec<_> = (0..1000).map(|i| Aabb::around(place(i), Vec3::splat(0.25))).collect();
        let mut settings = Settings { query: QueryShape::Ray, query_size: 0.6, query_count: 1, ..Settings::default() };
        (settings.query_position, settings.query_end) = (Vec3::new(-1.0, 2.0, 3.0), Vec3::new(2.0, 2.0, 3.0));
        let kinds = [Culling::None, Culling::Flat, Culling::Octree, Culling::Quadtree, Culling::Grid, Culling::KdTree];
        let forms = [BvhForm::Binary, BvhForm::Wide, BvhForm::Dynamic].map(|form| (Culling::Bvh, form));
        for (kind, bvh_form) in kinds.map(|kind| (kind, BvhForm::Binary)).into_iter().chain(forms) {
            let structure = Structure::new(kind, &Settings { bvh_form, ..settings }, boxes.clone());
            let nodes = structure.nodes_in_build_order();
            for (query_find, count) in [(QueryFind::Overlaps, 3), (QueryFind::ClosestHit, 1), (QueryFind::Nearest, 1)] {
                let trace = structure.trace(&Settings { query_find, ..settings });
                assert!(trace.items.len() == count && trace.items.contains(&320), "{kind:?} {query_find:?}");
                assert!(trace.steps.contains(&Step::Hit(320)));
                for (position, step) in trace.steps.iter().enumerate() {
                    let (Step::Visited(number) | Step::Pruned(number)) = *step else { continue };
                    let parent = nodes.iter().find(|node| node.number == number).unwrap().parent;
                    assert!(parent.is_none_or(|parent| trace.steps[..position].contains(&Step::Visited(parent))));
                }
            }
            assert_eq!(structure.trace(&Settings { query_find: QueryFind::Pairs, ..settings }).pairs.len(), 2700);
        }
    }
}
