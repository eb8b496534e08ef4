//! Compares the structures over a list of boxes: those of the objects, or of the lights.

use super::measure::{Queries, bvh_builders, timed, timed_queries, timed_with_spread};
use super::table::ComparisonRow;
use crate::geometry::{Aabb, View};
use crate::scene::{BvhForm, Culling, OctreeForm, QuadtreeForm, Settings};
use crate::spatial::{AnyIndex, BvhBuilder, Hit, QueryCost, RTreeLoading, Region, SpatialIndex, Straddlers};
use crate::visibility::structure::kind_of;
use glam::Vec3;

/// The structures by name, each as the settings that choose it. Brute force is first.
fn contenders(given: &Settings) -> Vec<(String, Settings)> {
    let base = Settings {
        threads: 1,
        bvh_form: BvhForm::Binary,
        octree_form: OctreeForm::Pointers,
        octree_straddlers: Straddlers::Kept,
        quadtree_form: QuadtreeForm::Pointers,
        ..*given
    };
    let with = |culling| Settings { culling, ..base };
    let bvh = with(Culling::Bvh);
    let octree = with(Culling::Octree);
    let quadtree = with(Culling::Quadtree);

    let mut contenders =
        vec![("brute force".to_owned(), with(Culling::None)), ("flat".to_owned(), with(Culling::Flat))];
    for (name, bvh_builder) in bvh_builders() {
        // Spatial splits cut triangles, so they have no row among boxes.
        if bvh_builder != BvhBuilder::SpatialSplits {
            contenders.push((name, Settings { bvh_builder, ..bvh }));
        }
    }
    let others = [
        ("bvh wide", Settings { bvh_form: BvhForm::Wide, ..bvh }),
        ("bvh dynamic", Settings { bvh_form: BvhForm::Dynamic, ..bvh }),
        ("octree", octree),
        ("octree plain", Settings { octree_looseness: 1.0, ..octree }),
        ("octree repeated", Settings { octree_straddlers: Straddlers::Repeated, ..octree }),
        ("octree linear", Settings { octree_form: OctreeForm::Linear, ..octree }),
        ("quadtree", quadtree),
        ("quadtree linear", Settings { quadtree_form: QuadtreeForm::Linear, ..quadtree }),
        ("quadtree point", Settings { quadtree_form: QuadtreeForm::Point, ..quadtree }),
        ("kdtree", with(Culling::KdTree)),
        ("grid", with(Culling::Grid)),
        ("hgrid", with(Culling::HierarchicalGrid)),
        ("rtree", Settings { rtree_loading: RTreeLoading::Bulk, ..with(Culling::RTree) }),
        ("rtree inserted", Settings { rtree_loading: RTreeLoading::Insertion, ..with(Culling::RTree) }),
        ("spheretree", with(Culling::SphereTree)),
    ];
    contenders.extend(others.map(|(name, settings)| (name.to_owned(), settings)));
    contenders
}

/// A hash of the items that overlap a region. It is a sum, so the order in which they are found does not matter.
fn fingerprint(index: &AnyIndex, region: &impl Region) -> u64 {
    let mut sum = 0u64;
    index.overlapping(region, (), |item| sum = sum.wrapping_add((u64::from(item) + 1).wrapping_pow(3)));
    sum
}

/// The boxes one frame later, for timing updates.
struct NextFrame {
    bounds: Vec<Aabb>,
    /// The items whose boxes have changed.
    moved: Vec<u32>,
}

impl NextFrame {
    /// If no item has a shift, every tenth one is given a small one.
    fn new(bounds: &[Aabb], mut shifts: Vec<Vec3>) -> Self {
        if shifts.iter().all(|&shift| shift == Vec3::ZERO) {
            for (shift, bounds) in shifts.iter_mut().zip(bounds).step_by(10) {
                *shift = 0.05 * bounds.size();
            }
        }
        let mut next = Self { bounds: bounds.to_vec(), moved: Vec::new() };
        for (item, (bounds, shift)) in (0..).zip(next.bounds.iter_mut().zip(shifts)) {
            if shift != Vec3::ZERO && bounds.is_valid() {
                *bounds = Aabb { min: bounds.min + shift, max: bounds.max + shift };
                next.moved.push(item);
            }
        }
        next
    }
}

/// What a structure answered to each query.
#[derive(Clone, PartialEq)]
struct Answers {
    in_view: Vec<u64>,
    in_boxes: Vec<u64>,
    ray_hits: Vec<Option<Hit>>,
    nearest: Vec<Option<Hit>>,
}

/// Runs every query once more, with its tests counted. The timed runs count nothing, because counting takes time.
fn count_tests(index: &AnyIndex, queries: &Queries) -> QueryCost {
    let mut cost = QueryCost::default();
    for region in &queries.boxes {
        index.overlapping(region, &mut cost, drop);
    }
    for ray in &queries.rays {
        index.closest_hit(ray, &mut cost);
    }
    for &point in &queries.points {
        index.nearest(point, &mut cost);
    }
    cost
}

/// Adds a row for each structure. `items` names what the boxes are, and `shifts` says how far each moves in a frame.
pub(super) fn compare(
    items: &'static str,
    bounds: &[Aabb],
    shifts: Vec<Vec3>,
    view: &View,
    settings: &Settings,
    add_row: &mut impl FnMut(ComparisonRow),
) {
    let present: Vec<_> = bounds.iter().copied().filter(Aabb::is_valid).collect();
    if present.is_empty() {
        return;
    }
    let next_frame = NextFrame::new(bounds, shifts);
    let queries = Queries::among(&present, view);
    let frustum = view.frustum();
    let mut brute_force_answers = None;

    for (structure, settings) in contenders(settings) {
        let (build, built) =
            timed_with_spread(|| AnyIndex::new(kind_of(settings.culling, &settings, bounds.len()), bounds));
        let Ok(mut index) = built else { continue };
        let (frustum_us, in_view) = timed_queries(&[frustum], |frustum| fingerprint(&index, frustum));
        let (box_us, in_boxes) = timed_queries(&queries.boxes, |region| fingerprint(&index, region));
        let (ray_us, ray_hits) = timed_queries(&queries.rays, |ray| index.closest_hit(ray, ()));
        let (nearest_us, nearest) = timed_queries(&queries.points, |&point| index.nearest(point, ()));
        let answers = Answers { in_view, in_boxes, ray_hits, nearest };
        let expected = brute_force_answers.get_or_insert_with(|| answers.clone());

        let tests_per_query = queries.tests_per_query(count_tests(&index, &queries));
        let memory_bytes = index.memory_bytes();
        let tree_cost = index.tree_cost();

        // The items go there and back, so that every timed run has something to move.
        let mut is_next_frame = false;
        let (update_ms, updated) = timed(|| {
            is_next_frame = !is_next_frame;
            index.update(if is_next_frame { &next_frame.bounds } else { bounds }, &next_frame.moved)
        });
        add_row(ComparisonRow {
            items,
            item_count: present.len(),
            structure,
            build_ms: build.median_ms,
            build_spread_ms: Some(build.spread_ms),
            update_ms,
            frustum_us: Some(frustum_us),
            box_us,
            ray_us,
            nearest_us,
            cone_us: None,
            memory_bytes,
            tree_cost,
            tests_per_query,
            is_right: updated.is_ok() && answers == *expected,
        });
    }
}
