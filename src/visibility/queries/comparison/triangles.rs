//! Compares the BVH builders over the scene's triangles.

use super::measure::{Queries, bvh_builders, timed, timed_queries, timed_with_spread};
use super::table::ComparisonRow;
use crate::geometry::{Aabb, Ray, Triangle, View};
use crate::spatial::{BvhOptions, Instance, MeshBvh, Observer, QueryCost, SpatialIndex, TwoLevelBvh};
use crate::visibility::LiveScene;
use crate::visibility::structure::bvh_options;
use glam::Vec3;

/// An object that would take the triangles past this number is left out, unless it is the first.
const MAX_TRIANGLES: usize = 500_000;

/// One way to search the triangles.
enum Searched<'a> {
    BruteForce(&'a [Triangle]),
    /// One tree over all the triangles, in world space.
    Mesh(&'a MeshBvh),
    /// A tree for each mesh, and one over the objects.
    Instances(&'a TwoLevelBvh),
}

impl Searched<'_> {
    /// It finds every triangle in the region, since that is the work to be timed.
    fn touches_any(&self, region: &Aabb, observer: impl Observer) -> bool {
        let count = match self {
            Self::BruteForce(all) => {
                all.iter().filter(|triangle| triangle.bounds().overlaps(region) && triangle.overlaps(region)).count()
            }
            Self::Mesh(mesh) => mesh.touching(region, observer).count(),
            Self::Instances(tree) => {
                let mut count = 0;
                tree.overlapping(region, observer, |_, _| count += 1);
                count
            }
        };
        count > 0
    }

    fn closest_hit(&self, ray: &Ray, observer: impl Observer) -> Option<f32> {
        match self {
            Self::BruteForce(all) => {
                all.iter().filter_map(|triangle| Some(ray.crossing(triangle)?.distance)).reduce(f32::min)
            }
            Self::Mesh(mesh) => mesh.closest_hit(ray, observer).map(|hit| hit.distance),
            Self::Instances(tree) => tree.closest_hit(ray, observer).map(|hit| hit.distance),
        }
    }

    fn nearest(&self, point: Vec3, observer: impl Observer) -> Option<f32> {
        match self {
            Self::BruteForce(all) => {
                all.iter().map(|triangle| triangle.closest_point(point).distance(point)).reduce(f32::min)
            }
            Self::Mesh(mesh) => mesh.closest_point(point, observer).map(|hit| hit.distance),
            Self::Instances(tree) => tree.closest_point(point, observer).map(|hit| hit.distance),
        }
    }

    /// The nodes and triangles that the average query tests.
    fn tests_per_query(&self, queries: &Queries) -> f64 {
        if let Self::BruteForce(all) = self {
            return all.len() as f64;
        }
        let mut cost = QueryCost::default();
        for region in &queries.boxes {
            self.touches_any(region, &mut cost);
        }
        for ray in &queries.rays {
            self.closest_hit(ray, &mut cost);
        }
        for &point in &queries.points {
            self.nearest(point, &mut cost);
        }
        queries.tests_per_query(cost)
    }
}

/// What a structure answered to each query.
#[derive(Clone)]
struct Answers {
    /// For each box, whether it touches a triangle.
    touches: Vec<bool>,
    /// For each ray and then for each point, the distance to the triangle that was found.
    distances: Vec<Option<f32>>,
}

impl Answers {
    fn agree_with(&self, other: &Self, tolerance: f32) -> bool {
        let distances_agree = self.distances.iter().zip(&other.distances).all(|pair| match pair {
            (Some(a), Some(b)) => (a - b).abs() <= tolerance,
            (a, b) => a == b,
        });
        self.touches == other.touches && distances_agree
    }
}

/// Puts the same queries to one structure after another.
struct Trial {
    queries: Queries,
    item_count: usize,
    /// Distances that differ by less than this are the same but for rounding.
    tolerance: f32,
    /// The answers of the first structure to be measured, which the others must match.
    expected: Option<Answers>,
}

impl Trial {
    fn new(triangles: &[Triangle], view: &View) -> Self {
        let bounds: Vec<_> = triangles.iter().map(Triangle::bounds).collect();
        let all = bounds.iter().copied().collect::<Aabb>().union(&Aabb::at(view.eye));
        let largest_coordinate = all.min.abs().max(all.max.abs()).max_element();
        Self {
            queries: Queries::among(&bounds, view),
            item_count: triangles.len(),
            tolerance: 1e-4 * largest_coordinate,
            expected: None,
        }
    }

    /// A row with the figures for queries. The caller adds those for building, updating and memory.
    fn measure(&mut self, structure: String, searched: Searched) -> ComparisonRow {
        let Queries { boxes, rays, points } = &self.queries;
        let (box_us, touches) = timed_queries(boxes, |region| searched.touches_any(region, ()));
        let (ray_us, hits) = timed_queries(rays, |ray| searched.closest_hit(ray, ()));
        let (nearest_us, nearest) = timed_queries(points, |&point| searched.nearest(point, ()));
        let answers = Answers { touches, distances: [hits, nearest].concat() };
        let expected = self.expected.get_or_insert_with(|| answers.clone());
        ComparisonRow {
            items: "triangles",
            item_count: self.item_count,
            structure,
            box_us,
            ray_us,
            nearest_us,
            tests_per_query: searched.tests_per_query(&self.queries),
            is_right: answers.agree_with(expected, self.tolerance),
            ..ComparisonRow::default()
        }
    }
}

/// The same surfaces in two forms.
#[derive(Default)]
struct Geometry {
    /// In world space.
    triangles: Vec<Triangle>,
    /// For each object; None for one that is left out.
    instances: Vec<Option<Instance>>,
}

impl Geometry {
    fn of(live: &LiveScene) -> Self {
        let scene = live.scene();
        let mut geometry = Self::default();
        for object in &scene.objects {
            let taken = geometry.triangles.len();
            let fits = |instance: &Instance| {
                taken == 0 || taken + scene.meshes()[instance.mesh as usize].triangle_count() <= MAX_TRIANGLES
            };
            let instance = object.instance_at(live.seconds()).filter(fits);
            if let Some(instance) = &instance {
                for triangle in scene.triangles_of(instance.mesh as usize) {
                    geometry.triangles.push(triangle.transformed(&instance.world_from_mesh));
                }
            }
            geometry.instances.push(instance);
        }
        geometry
    }
}

/// Adds a row for brute force, for each builder, for the wide BVH and for the two-level BVH.
pub(super) fn compare(live: &LiveScene, view: &View, add_row: &mut impl FnMut(ComparisonRow)) {
    let scene = live.scene();
    let Geometry { triangles, instances } = Geometry::of(live);
    if triangles.is_empty() {
        return;
    }
    let mut trial = Trial::new(&triangles, view);
    add_row(trial.measure("brute force".into(), Searched::BruteForce(&triangles)));

    let options = BvhOptions { threads: false, ..bvh_options(&scene.settings) };
    let binary = bvh_builders().map(|(name, builder)| (name, BvhOptions { builder, wide_rays: false, ..options }));
    let wide = ("bvh wide".into(), BvhOptions { leaf_size: 8, ..options });
    for (name, options) in binary.chain([wide]) {
        let (build, built) = timed_with_spread(|| MeshBvh::build(triangles.clone(), options));
        let Ok(mut mesh) = built else { continue };
        let memory_bytes = mesh.memory_bytes();
        let tree_cost = mesh.tree().tree_cost();
        let row = trial.measure(name, Searched::Mesh(&mesh));
        let (update_ms, _) = timed(|| mesh.refit(triangles.clone()));
        add_row(ComparisonRow {
            build_ms: build.median_ms,
            build_spread_ms: Some(build.spread_ms),
            update_ms,
            memory_bytes,
            tree_cost,
            ..row
        });
    }

    let (build, mut tree) = timed_with_spread(|| scene.surface_tree(instances.clone(), options, Vec::new()));
    let row = trial.measure("bvh two-level".into(), Searched::Instances(&tree));
    let every_instance = || (0..).zip(instances.iter().copied()).filter(|(_, instance)| instance.is_some());
    let (update_ms, _) = timed(|| tree.update(every_instance()));
    add_row(ComparisonRow {
        build_ms: build.median_ms,
        build_spread_ms: Some(build.spread_ms),
        update_ms,
        memory_bytes: tree.memory_bytes(),
        ..row
    });
}
