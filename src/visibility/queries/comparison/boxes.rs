use super::{ComparisonRow, QUERY_COUNT, Queries, timed, timed_queries};
use crate::geometry::{Aabb, View};
use crate::scene::{BvhForm, Culling, OctreeForm, QuadtreeForm, Settings};
use crate::spatial::{AnyIndex, BvhBuilder, QueryCost, Region, SpatialIndex, Straddlers};
use crate::visibility::queries::structure::kind_of;
use glam::Vec3;

/// The structures by name, each as the settings that choose it. Brute force is first.
fn contenders(given: &Settings) -> Vec<(String, Settings)> {
    let mut base = Settings { threads: 1, bvh_form: BvhForm::Binary, octree_straddlers: Straddlers::Kept, ..*given };
    (base.octree_form, base.quadtree_form) = (OctreeForm::Pointers, QuadtreeForm::Pointers);
    let [none, flat, bvh, octree, quadtree, kd_tree, grid] = [
        Culling::None,
        Culling::Flat,
        Culling::Bvh,
        Culling::Octree,
        Culling::Quadtree,
        Culling::KdTree,
        Culling::Grid,
    ]
    .map(|culling| Settings { culling, ..base });
    let builders = super::triangles::builders().filter(|&(_, builder)| builder != BvhBuilder::SpatialSplits);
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
        ("kdtree", kd_tree),
        ("grid", grid),
    ];
    let named = |(name, settings): (&str, Settings)| (name.to_owned(), settings);
    let bvhs = builders.map(|(name, bvh_builder)| (name, Settings { bvh_builder, ..bvh }));
    [("brute force", none), ("flat", flat)].map(named).into_iter().chain(bvhs).chain(others.map(named)).collect()
}

/// A sum that tells sets of items apart, whatever their order.
fn fingerprint(index: &AnyIndex, region: &impl Region) -> u64 {
    let mut sum = 0u64;
    index.overlapping(region, (), |item| sum = sum.wrapping_add((u64::from(item) + 1).wrapping_pow(3)));
    sum
}

/// `travels` says how far each item goes in a frame.
pub(super) fn compare(
    items: &'static str,
    bounds: &[Aabb],
    mut travels: Vec<Vec3>,
    view: &View,
    settings: &Settings,
    add: &mut impl FnMut(ComparisonRow),
) {
    let present: Vec<_> = bounds.iter().copied().filter(Aabb::is_valid).collect();
    if present.is_empty() {
        return;
    }
    if travels.iter().all(|&travel| travel == Vec3::ZERO) {
        travels.iter_mut().zip(bounds).step_by(10).for_each(|(travel, bounds)| *travel = 0.05 * bounds.size());
    }
    let moves = |&item: &u32| travels[item as usize] != Vec3::ZERO && bounds[item as usize].is_valid();
    let (changed, mut moved): (Vec<_>, _) = ((0..bounds.len() as u32).filter(moves).collect(), bounds.to_vec());
    for item in changed.iter().map(|&item| item as usize) {
        moved[item] = Aabb { min: bounds[item].min + travels[item], max: bounds[item].max + travels[item] };
    }

    let (queries, frustum, mut expected) = (Queries::among(&present, view), view.frustum(), None);
    for (structure, settings) in contenders(settings) {
        let (build_ms, built) = timed(|| AnyIndex::new(kind_of(settings.culling, &settings, bounds.len()), bounds));
        let Ok(mut index) = built else { continue };
        let (frustum_us, in_view) = timed_queries(&[frustum], |frustum| fingerprint(&index, frustum));
        let (box_us, in_boxes) = timed_queries(&queries.boxes, |region| fingerprint(&index, region));
        let (ray_us, hits) = timed_queries(&queries.rays, |ray| index.closest_hit(ray, ()));
        let (nearest_us, nearest) = timed_queries(&queries.points, |&point| index.nearest(point, ()));
        let mut cost = QueryCost::default();
        queries.boxes.iter().for_each(|region| index.overlapping(region, &mut cost, drop));
        queries.rays.iter().for_each(|ray| _ = index.closest_hit(ray, &mut cost));
        queries.points.iter().for_each(|&point| _ = index.nearest(point, &mut cost));

        let (memory_bytes, tree_cost) = (index.memory_bytes(), index.tree_cost());
        let mut there_and_back = [&moved[..], bounds].into_iter().cycle();
        let (update_ms, updated) = timed(|| index.update(there_and_back.next().unwrap_or(bounds), &changed));
        let answers = (in_view, in_boxes, hits, nearest);
        add(ComparisonRow {
            items,
            item_count: present.len(),
            structure,
            build_ms,
            update_ms,
            frustum_us: Some(frustum_us),
            box_us,
            ray_us,
            nearest_us,
            memory_bytes,
            tree_cost,
            tests_per_query: (cost.nodes_tested + cost.items_tested) as f64 / (3 * QUERY_COUNT) as f64,
            is_right: updated.is_ok() && *expected.get_or_insert_with(|| answers.clone()) == answers,
        });
    }
}
