use super::{ComparisonRow, QUERY_COUNT, Queries, timed, timed_queries};
use crate::geometry::{Aabb, Ray, Triangle, View};
use crate::spatial::{BvhBuilder, BvhOptions, Instance, MeshBvh, Observer, QueryCost, SpatialIndex, TwoLevelBvh};
use crate::visibility::LiveScene;
use crate::visibility::queries::structure::bvh_options;
use glam::Vec3;

/// Objects are taken, in order, while their triangles stay below this number.
const MOST_TRIANGLES: usize = 500_000;

pub(super) fn builders() -> impl Iterator<Item = (String, BvhBuilder)> {
    use BvhBuilder::*;
    let all = [Sah, Median, Lbvh, Hlbvh, Ploc, Incremental, SpatialSplits];
    all.into_iter().map(|builder| (format!("bvh {}", BvhBuilder::WORDS[builder as usize]), builder))
}

enum Searched<'a> {
    Everything(&'a [Triangle]),
    Mesh(&'a MeshBvh),
    Instances(&'a TwoLevelBvh),
}

impl Searched<'_> {
    fn touches_any(&self, region: &Aabb, observer: impl Observer) -> bool {
        let mut count = 0;
        match self {
            Self::Everything(all) => {
                count = all.iter().filter(|one| one.bounds().overlaps(region) && one.overlaps(region)).count()
            }
            Self::Mesh(mesh) => count = mesh.touching(region, observer).count(),
            Self::Instances(tree) => tree.overlapping(region, observer, |_, _| count += 1),
        }
        count > 0
    }

    fn closest_hit(&self, ray: &Ray, observer: impl Observer) -> Option<f32> {
        match self {
            Self::Everything(all) => all.iter().filter_map(|one| Some(ray.crossing(one)?.distance)).reduce(f32::min),
            Self::Mesh(mesh) => mesh.closest_hit(ray, observer).map(|hit| hit.distance),
            Self::Instances(tree) => tree.closest_hit(ray, observer).map(|hit| hit.distance),
        }
    }

    fn nearest(&self, point: Vec3, observer: impl Observer) -> Option<f32> {
        match self {
            Self::Everything(all) => all.iter().map(|one| one.closest_point(point).distance(point)).reduce(f32::min),
            Self::Mesh(mesh) => mesh.closest_point(point, observer).map(|hit| hit.distance),
            Self::Instances(tree) => tree.closest_point(point, observer).map(|hit| hit.distance),
        }
    }
}

struct Trial {
    queries: Queries,
    item_count: usize,
    /// Distances that differ by less are the same but for rounding.
    tolerance: f32,
    expected: Option<(Vec<bool>, Vec<Option<f32>>)>,
}

impl Trial {
    /// The first to be measured gives the answers that the others must match.
    fn measure(&mut self, structure: String, searched: Searched) -> ComparisonRow {
        let Queries { boxes, rays, points } = &self.queries;
        let (box_us, touched) = timed_queries(boxes, |region| searched.touches_any(region, ()));
        let (ray_us, hits) = timed_queries(rays, |ray| searched.closest_hit(ray, ()));
        let (nearest_us, nearest) = timed_queries(points, |&point| searched.nearest(point, ()));
        let mut cost = QueryCost::default();
        if matches!(searched, Searched::Everything(_)) {
            cost.items_tested = 3 * QUERY_COUNT * self.item_count;
        } else {
            boxes.iter().for_each(|region| _ = searched.touches_any(region, &mut cost));
            rays.iter().for_each(|ray| _ = searched.closest_hit(ray, &mut cost));
            points.iter().for_each(|&point| _ = searched.nearest(point, &mut cost));
        }
        let distances = [hits, nearest].concat();
        let expected = self.expected.get_or_insert_with(|| (touched.clone(), distances.clone()));
        let agree =
            |(a, b): (&Option<f32>, &Option<f32>)| a.zip(*b).map_or(a == b, |(a, b)| (a - b).abs() <= self.tolerance);
        ComparisonRow {
            items: "triangles",
            item_count: self.item_count,
            structure,
            box_us,
            ray_us,
            nearest_us,
            tests_per_query: (cost.nodes_tested + cost.items_tested) as f64 / (3 * QUERY_COUNT) as f64,
            is_right: touched == expected.0 && distances.iter().zip(&expected.1).all(agree),
            ..ComparisonRow::default()
        }
    }
}

pub(super) fn compare(live: &LiveScene, view: &View, add: &mut impl FnMut(ComparisonRow)) {
    let (scene, mut triangles) = (live.scene(), Vec::new());
    let mut place = |instance: &Instance| {
        let (mesh, transform) = (instance.mesh as usize, &instance.world_from_mesh);
        let fits = triangles.is_empty() || triangles.len() + scene.meshes()[mesh].triangle_count() <= MOST_TRIANGLES;
        triangles.extend(fits.then(|| scene.triangles_of(mesh)).iter().flatten().map(|one| one.transformed(transform)));
        fits
    };
    let instances: Vec<_> =
        scene.objects.iter().map(|one| one.instance_at(live.seconds()).filter(&mut place)).collect();
    if triangles.is_empty() {
        return;
    }
    let bounds: Vec<_> = triangles.iter().map(Triangle::bounds).collect();
    let all = bounds.iter().copied().collect::<Aabb>().union(&Aabb::at(view.eye));
    let tolerance = 1e-4 * all.min.abs().max(all.max.abs()).max_element();
    let mut trial =
        Trial { queries: Queries::among(&bounds, view), item_count: bounds.len(), tolerance, expected: None };
    add(trial.measure("brute force".into(), Searched::Everything(&triangles)));

    let options = BvhOptions { threads: false, ..bvh_options(&scene.settings) };
    let binary = builders().map(|(name, builder)| (name, BvhOptions { builder, wide_rays: false, ..options }));
    for (name, options) in binary.chain([("bvh wide".into(), BvhOptions { leaf_size: 8, ..options })]) {
        let (build_ms, Ok(mut mesh)) = timed(|| MeshBvh::build(triangles.clone(), options)) else { continue };
        let (memory_bytes, tree_cost) = (mesh.memory_bytes(), mesh.tree().tree_cost());
        let row = trial.measure(name, Searched::Mesh(&mesh));
        add(ComparisonRow {
            build_ms,
            update_ms: timed(|| mesh.refit(triangles.clone())).0,
            memory_bytes,
            tree_cost,
            ..row
        });
    }

    let (build_ms, mut tree) = timed(|| scene.surface_tree(instances.clone(), options, Vec::new()));
    let row = trial.measure("bvh two-level".into(), Searched::Instances(&tree));
    let (update_ms, _) = timed(|| tree.update((0..).zip(instances.iter().copied()).filter(|(_, one)| one.is_some())));
    add(ComparisonRow { build_ms, update_ms, memory_bytes: tree.memory_bytes(), ..row });
}
