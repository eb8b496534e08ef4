//! Runs the query of the `query.*` settings and records its steps, so that they can be played back one by one.

use crate::geometry::{Aabb, Capsule, Projection, Ray, Sphere, View};
use crate::scene::{QueryFind, QueryShape, Settings};
use crate::spatial::{Hit, Observer, QueryCost, SpatialIndex, Step, later_neighbours};
use crate::visibility::structure::Structure;
use glam::Vec3;

const MAX_RECORDED_STEPS: usize = 1 << 20;
/// A search for pairs can take quadratic time, so it is given up after about this many tests.
const MAX_PAIR_TESTS: usize = 1 << 22;

/// What a query did and found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// The first `MAX_RECORDED_STEPS` steps.
    pub steps: Vec<Step>,
    /// The cost of the whole query, even if not all its steps were recorded.
    pub cost: QueryCost,
    /// How many tests the query would take with no structure: one for each item, or for each pair.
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
        if self.steps.len() < MAX_RECORDED_STEPS {
            self.steps.push(step);
        }
    }
}

impl Trace {
    /// Takes the answer of a query that measures distances.
    fn set_hits(&mut self, hits: &[Hit]) {
        self.items = hits.iter().map(|hit| hit.item).collect();
        self.distance = hits.last().map(|hit| hit.distance);
    }
}

impl Trace {
    /// Runs the query that the settings describe.
    pub fn of_query(structure: &Structure, settings: &Settings) -> Self {
        let index = structure.index();
        let item_count = structure.present().count();
        let mut trace = Trace { brute_force_tests: item_count, ..Trace::default() };
        match settings.query_find {
            QueryFind::Nearest => {
                let hits = index.k_nearest(settings.query_position, settings.query_count as usize, &mut trace);
                trace.set_hits(&hits);
            }
            QueryFind::ClosestHit => {
                let hit = index.closest_hit(&query_ray(settings), &mut trace);
                trace.set_hits(hit.as_slice());
            }
            QueryFind::AnyHit => {
                let hit = index.any_hit(&query_ray(settings), &mut trace);
                trace.set_hits(hit.as_slice());
            }
            QueryFind::Overlaps => trace.items = find_overlaps(structure, settings, &mut trace),
            QueryFind::Pairs => {
                trace.brute_force_tests = item_count * item_count.saturating_sub(1) / 2;
                trace_pairs(structure, settings.query_size, &mut trace);
            }
        }
        trace
    }
}

/// From `query.position` to `query.end`.
fn query_ray(settings: &Settings) -> Ray {
    let Settings { query_position: start, query_end: end, .. } = *settings;
    Ray::new(start, (end - start).normalize_or_zero()).up_to(start.distance(end))
}

/// What a camera at `query.position` sees as far as `query.end`, where its square picture is twice `query.size` wide.
pub(crate) fn query_view(settings: &Settings) -> View {
    let Settings { query_position: eye, query_end: end, query_size: half_side, .. } = *settings;
    let far = eye.distance(end).max(1e-3);
    let fov_y_degrees = (2.0 * half_side.atan2(far).to_degrees()).clamp(0.01, 179.0);
    View::new(eye, end - eye, Vec3::Y, Projection::Perspective { fov_y_degrees }, 1.0, [0.01 * far, far])
}

/// The items that the query's shape overlaps, in the order found.
fn find_overlaps(structure: &Structure, settings: &Settings, trace: &mut Trace) -> Vec<u32> {
    let Settings { query_position: start, query_end: end, query_size: size, .. } = *settings;
    let index = structure.index();
    let mut items = Vec::new();
    let found = |item| items.push(item);
    match settings.query {
        QueryShape::None => {}
        QueryShape::Point => index.overlapping(&start, trace, found),
        QueryShape::Box => index.overlapping(&Aabb::around(start, Vec3::splat(size)), trace, found),
        QueryShape::Sphere => index.overlapping(&Sphere { center: start, radius: size }, trace, found),
        QueryShape::Capsule => index.overlapping(&Capsule { start, end, radius: size }, trace, found),
        QueryShape::Ray => index.overlapping(&query_ray(settings), trace, found),
        QueryShape::Frustum => index.overlapping(&query_view(settings).frustum(), trace, found),
    }
    items
}

/// Finds the pairs of items that are within `distance` of each other.
fn trace_pairs(structure: &Structure, distance: f32, trace: &mut Trace) {
    let mut pairs = Vec::new();
    for (item, bounds) in structure.present() {
        if trace.cost.items_tested + trace.cost.nodes_tested > MAX_PAIR_TESTS {
            trace.is_cut_short = true;
            break;
        }
        later_neighbours(structure.index(), (item, bounds), distance, &mut *trace, |other| pairs.push([item, other]));
    }
    trace.items = pairs.concat();
    trace.items.sort_unstable();
    trace.items.dedup();
    trace.pairs = pairs;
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
        settings.query_position = Vec3::new(-1.0, 2.0, 3.0);
        settings.query_end = Vec3::new(2.0, 2.0, 3.0);
        let kinds = [
            Culling::None,
            Culling::Flat,
            Culling::Octree,
            Culling::Quadtree,
            Culling::Grid,
            Culling::KdTree,
            Culling::RTree,
            Culling::SphereTree,
            Culling::HierarchicalGrid,
        ];
        let forms = [BvhForm::Binary, BvhForm::Wide, BvhForm::Dynamic].map(|form| (Culling::Bvh, form));
        for (kind, bvh_form) in kinds.map(|kind| (kind, BvhForm::Binary)).into_iter().chain(forms) {
            let structure = Structure::new(kind, &Settings { bvh_form, ..settings }, boxes.clone());
            let nodes = structure.nodes_in_build_order();
            for (query_find, count) in [(QueryFind::Overlaps, 3), (QueryFind::ClosestHit, 1), (QueryFind::Nearest, 1)] {
                let trace = Trace::of_query(&structure, &Settings { query_find, ..settings });
                assert!(trace.items.len() == count && trace.items.contains(&320), "{kind:?} {query_find:?}");
                assert!(trace.steps.contains(&Step::Hit(320)));
                for (position, step) in trace.steps.iter().enumerate() {
                    let (Step::Visited(number) | Step::Pruned(number)) = *step else { continue };
                    let parent = nodes.iter().find(|node| node.number == number).unwrap().parent;
                    assert!(parent.is_none_or(|parent| trace.steps[..position].contains(&Step::Visited(parent))));
                }
            }
            assert_eq!(
                Trace::of_query(&structure, &Settings { query_find: QueryFind::Pairs, ..settings }).pairs.len(),
                2700
            );
        }
    }
}
