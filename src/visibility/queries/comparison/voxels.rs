//! Compares the sparse voxel structures with a dense grid, over the voxels that the scene's triangles touch.

use super::measure::{Queries, timed, timed_queries};
use super::table::{ComparisonRow, VOXELS};
use crate::geometry::{Aabb, Ray, Triangle, View};
use crate::spatial::{BrickMap, Lattice, Observer, QueryCost, Step, VoxelOctree, walk_cells};
use crate::visibility::LiveScene;
use crate::visibility::queries::voxels::colored_triangles;
use glam::{UVec3, Vec3};
use std::ops::ControlFlow;

/// Six such cones cover a hemisphere, as diffuse light needs.
const CONE_HALF_ANGLE_DEGREES: f32 = 30.0;

/// The reference, with four bytes for every voxel.
struct DenseGrid {
    lattice: Lattice,
    values: Vec<f32>,
}

impl DenseGrid {
    fn build(lattice: Lattice, triangles: &[(Triangle, Vec3)]) -> Self {
        let mut grid = Self { lattice, values: vec![0.0; (lattice.resolution as usize).pow(3)] };
        for voxel in touched_voxels(lattice, triangles) {
            let position = grid.position_of(voxel);
            grid.values[position] = 1.0;
        }
        grid
    }

    fn position_of(&self, voxel: UVec3) -> usize {
        let side = self.lattice.resolution;
        ((voxel.z * side + voxel.y) * side + voxel.x) as usize
    }

    fn closest_hit(&self, ray: &Ray, mut observer: impl Observer) -> Option<f32> {
        let counts = UVec3::splat(self.lattice.resolution);
        let ray = in_voxels(&self.lattice, ray);
        let [entry, exit] = ray.span(&Aabb { min: Vec3::ZERO, max: counts.as_vec3() });
        let walked = walk_cells(&ray, entry..exit, UVec3::ZERO, 1, counts, |voxel, stretch| {
            observer.step(Step::Tested(self.position_of(voxel) as u32));
            let is_filled = self.values[self.position_of(voxel)] != 0.0;
            if is_filled { ControlFlow::Break(stretch.start) } else { ControlFlow::Continue(()) }
        });
        walked.break_value()
    }
}

/// A voxel comes once for each triangle that touches it.
fn touched_voxels(lattice: Lattice, triangles: &[(Triangle, Vec3)]) -> Vec<UVec3> {
    let mut voxels = Vec::new();
    for (triangle, _) in triangles {
        lattice.for_each_touched(triangle, |voxel| voxels.push(voxel));
    }
    voxels
}

/// Distances along it stay as they were.
fn in_voxels(lattice: &Lattice, ray: &Ray) -> Ray {
    Ray::new(lattice.place_of(ray.origin()), ray.direction() / lattice.voxel_metres).up_to(ray.reach())
}

/// One way to search the voxels.
enum Searched<'a> {
    Dense(&'a DenseGrid),
    Octree(&'a VoxelOctree),
    Bricks(&'a BrickMap, Lattice),
}

impl Searched<'_> {
    fn holds(&self, point: Vec3) -> bool {
        match self {
            Self::Dense(grid) => {
                grid.lattice.voxel_at(point).is_some_and(|at| grid.values[grid.position_of(at)] != 0.0)
            }
            Self::Octree(tree) => tree.voxel_at(point, tree.leaf_depth()).is_some(),
            Self::Bricks(map, lattice) => lattice.voxel_at(point).is_some_and(|voxel| map.value(voxel) != 0.0),
        }
    }

    fn closest_hit(&self, ray: &Ray, observer: impl Observer) -> Option<f32> {
        match self {
            Self::Dense(grid) => grid.closest_hit(ray, observer),
            Self::Octree(tree) => tree.closest_hit(ray, observer).map(|hit| hit.distance),
            Self::Bricks(map, lattice) => {
                map.along_ray(&in_voxels(lattice, ray), observer, |stretch, _| ControlFlow::Break(stretch.start))
            }
        }
    }

    /// A row with the figures for points and rays. The caller adds the others.
    fn measure(&self, structure: &str, queries: &Queries, reference: &DenseGrid) -> ComparisonRow {
        let (nearest_us, held) = timed_queries(&queries.points, |&point| self.holds(point));
        let (ray_us, hits) = timed_queries(&queries.rays, |ray| self.closest_hit(ray, ()));
        let mut cost = QueryCost::default();
        for ray in &queries.rays {
            self.closest_hit(ray, &mut cost);
        }
        let is_same_hit = |(ray, hit): (&Ray, Option<f32>)| match (hit, reference.closest_hit(ray, ())) {
            (Some(own), Some(expected)) => {
                (own - expected).abs() <= 1e-4 * expected + 0.01 * reference.lattice.voxel_metres
            }
            (own, expected) => own == expected,
        };
        let expected_held = queries.points.iter().map(|&point| Searched::Dense(reference).holds(point));
        ComparisonRow {
            items: VOXELS,
            structure: structure.into(),
            ray_us,
            nearest_us,
            tests_per_query: (cost.nodes_tested + cost.items_tested) as f64 / queries.rays.len() as f64,
            is_right: expected_held.eq(held) && queries.rays.iter().zip(hits).all(is_same_hit),
            ..ComparisonRow::default()
        }
    }
}

/// Adds a row for the dense grid, for the octree and for the brick map.
pub(super) fn compare(live: &LiveScene, view: &View, add_row: &mut impl FnMut(ComparisonRow)) {
    let triangles = colored_triangles(live);
    let resolution = live.scene().settings.svo_resolution;
    let (octree_ms, octree) = timed(|| VoxelOctree::build(&triangles, resolution));
    let Some(octree) = octree.ok().filter(|octree| octree.leaf_count() > 0) else { return };
    let item_count = octree.leaf_count();
    let bounds: Vec<_> = triangles.iter().map(|(triangle, _)| triangle.bounds()).collect();
    let lattice = Lattice::around(bounds.iter().copied().collect(), resolution);
    let queries = Queries::among(&bounds, view);

    let (build_ms, dense) = timed(|| DenseGrid::build(lattice, &triangles));
    let row = Searched::Dense(&dense).measure("dense grid", &queries, &dense);
    add_row(ComparisonRow { item_count, build_ms, memory_bytes: size_of_val(&dense.values[..]), ..row });

    let row = Searched::Octree(&octree).measure("voxel octree", &queries, &dense);
    let (cone_us, _) = timed_queries(&queries.rays, |ray| octree.trace_cone(ray, CONE_HALF_ANGLE_DEGREES.to_radians()));
    let memory_bytes = octree.memory_bytes();
    add_row(ComparisonRow { item_count, build_ms: octree_ms, cone_us: Some(cone_us), memory_bytes, ..row });

    let filled = || touched_voxels(lattice, &triangles).into_iter().map(|voxel| (voxel, 1.0));
    let (build_ms, bricks) = timed(|| BrickMap::from_voxels(UVec3::splat(resolution), filled()));
    let Ok(bricks) = bricks else { return };
    let row = Searched::Bricks(&bricks, lattice).measure("brick map", &queries, &dense);
    add_row(ComparisonRow { item_count, build_ms, memory_bytes: bricks.memory_bytes(), ..row });
}
