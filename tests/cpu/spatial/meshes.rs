//! Trees over triangles against plain loops over them.

use super::{BUILDERS, random_frustum, random_place, random_ray, sorted};
use crate::Dice;
use froxel::geometry::{Aabb, Capsule, Ray, Sphere, Triangle};
use froxel::glam::{Affine3A, Quat, Vec3};
use froxel::spatial::{
    BvhBuilder, BvhOptions, Instance, MeshBvh, SpatialError, SpatialIndex, TriangleRegion, TwoLevelBvh,
};

/// Mixed sizes, long slivers, identical, flat, or without area.
fn soup(dice: &mut Dice, count: usize, case: u64) -> Vec<Triangle> {
    let triangle = |_| {
        let (center, size) = (dice.point(40.0), dice.scale(0.5, 30.0));
        let [a, b, c] = [(); 3].map(|()| center + dice.point(size));
        Triangle::from(match case % 5 {
            0 => [a, b, c],
            1 => [a, dice.point(50.0), a + dice.point(2.0)],
            2 => [Vec3::ZERO, Vec3::new(30.0, 0.0, 1.0), Vec3::new(0.0, 30.0, 2.0)],
            3 => [a, b, c].map(|corner| corner.round().with_y(0.0)),
            _ => [a, b, [a, c][dice.index(2)]],
        })
    };
    (0..count).map(triangle).collect()
}

fn every_tree(triangles: &[Triangle], leaf_size: usize) -> Vec<(BvhOptions, MeshBvh)> {
    let build = |(builder, wide_rays)| {
        let mut options = BvhOptions::new(builder, leaf_size);
        options.wide_rays = wide_rays;
        (options, MeshBvh::build(triangles.to_vec(), options).unwrap())
    };
    BUILDERS.into_iter().flat_map(|builder| [(builder, true), (builder, false)]).map(build).collect()
}

fn first_crossing(triangles: &[Triangle], ray: &Ray) -> Option<f32> {
    triangles.iter().filter_map(|triangle| Some(ray.crossing(triangle)?.distance)).reduce(f32::min)
}

fn least_distance(triangles: &[Triangle], point: Vec3) -> Option<f32> {
    triangles.iter().map(|triangle| triangle.closest_point(point).distance(point)).reduce(f32::min)
}

/// Coplanar triangles give distances that differ by rounding, and any of those is right.
fn agree(a: Option<f32>, b: Option<f32>, tolerance: f32) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() <= tolerance * a.max(1.0))
}

fn touched(triangles: &[Triangle], region: &impl TriangleRegion) -> Vec<u32> {
    (0..).zip(triangles).filter(|(_, triangle)| region.touches_triangle(triangle)).map(|(number, _)| number).collect()
}

fn check_region(trees: &[(BvhOptions, MeshBvh)], region: &(impl TriangleRegion + std::fmt::Debug)) -> usize {
    let expected = touched(trees[0].1.triangles(), region);
    for (options, tree) in trees {
        let mut found = sorted(|found| tree.touching(region, ()).for_each(found));
        if options.builder == BvhBuilder::SpatialSplits {
            found.dedup();
        }
        assert_eq!(found, expected, "{options:?} {region:?}");
    }
    expected.len()
}

#[test]
fn mesh_queries_answer_as_brute_force_after_builds_and_refits() {
    let (mut hits, mut overlaps) = (0, 0);
    for case in 0..60 {
        let (dice, count) = (&mut Dice::new(case), [0, 1, 200][case as usize % 3]);
        let mut triangles = soup(dice, count, case);
        let mut trees = every_tree(&triangles, [1, 2, 4, 8][case as usize % 4]);
        for round in 1..3 {
            for _ in 0..20 {
                let (ray, point, radius) = (random_ray(dice), random_place(dice), dice.scale(0.1, 20.0));
                let (crossing, distance) = (first_crossing(&triangles, &ray), least_distance(&triangles, point));
                for (options, tree) in &trees {
                    let (closest, any) = (tree.closest_hit(&ray, ()), tree.any_hit(&ray, ()));
                    assert!(agree(closest.map(|hit| hit.distance), crossing, 1e-6), "{case} {options:?} {ray:?}");
                    assert_eq!(any.is_some(), crossing.is_some());
                    for hit in closest.into_iter().chain(any) {
                        assert_eq!(ray.crossing(&triangles[hit.triangle as usize]).unwrap().distance, hit.distance);
                    }
                    assert_eq!(tree.closest_point(point, ()).map(|hit| hit.distance), distance, "{case} {options:?}");
                }
                hits += usize::from(crossing.is_some());
                overlaps += check_region(&trees, &ray)
                    + check_region(&trees, &Aabb::around(point, Vec3::splat(radius)))
                    + check_region(&trees, &Sphere { center: point, radius })
                    + check_region(&trees, &Capsule { start: point, end: random_place(dice), radius: 0.2 * radius })
                    + check_region(&trees, &random_frustum(dice));
            }
            triangles = soup(dice, count, case + round);
            trees.iter_mut().for_each(|(_, tree)| tree.refit(triangles.clone()).unwrap());
        }
    }
    assert!(hits > 100 && overlaps > 10_000, "too little was found to prove anything: {hits}, {overlaps}");
}

#[test]
fn no_ray_slips_out_of_a_closed_mesh_at_an_edge_or_a_corner() {
    let dice = &mut Dice::new(0);
    let mut triangles: Vec<_> = Aabb::around(Vec3::ZERO, Vec3::ONE)
        .corners()
        .map(|signs| Triangle::from(Vec3::AXES.map(|axis| axis * signs)))
        .into();
    for _ in 0..3 {
        let quarters = |&Triangle { corners: [a, b, c] }| {
            let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]].map(Triangle::from)
        };
        triangles = triangles.iter().flat_map(quarters).collect();
    }
    for center in [Vec3::ZERO, dice.point(100.0)] {
        let moved: Vec<_> = triangles.iter().map(|one| one.transformed(&Affine3A::from_translation(center))).collect();
        for (options, tree) in every_tree(&moved, 4) {
            for &Triangle { corners: [a, b, _] } in &moved {
                let origins = [center, center + dice.point(0.4)];
                for (origin, target) in
                    origins.into_iter().flat_map(|x| [(x, a), (x, a.lerp(b, 0.5)), (x, a.lerp(b, 0.1))])
                {
                    assert!(
                        tree.any_hit(&Ray::new(origin, target - origin), ()).is_some(),
                        "{options:?} {origin} {target}"
                    );
                }
            }
        }
    }
}

#[test]
fn spatial_splits_make_a_cheaper_tree_of_slivers() {
    let slivers = soup(&mut Dice::new(0), 2000, 1);
    let [whole, cut] = [BvhBuilder::Sah, BvhBuilder::SpatialSplits]
        .map(|builder| MeshBvh::build(slivers.clone(), BvhOptions::new(builder, 2)).unwrap());
    let pieces: usize = cut.tree().nodes().iter().map(|node| node.item_count).sum();
    assert!((2001..=4000).contains(&pieces), "{pieces}");
    assert!(cut.tree().tree_cost() < whole.tree().tree_cost());
}

#[test]
fn two_levels_answer_as_brute_force_as_instances_move_mirror_flatten_and_go() {
    let mut hits = 0;
    for case in 0..21 {
        let (dice, options) =
            (&mut Dice::new(case), BvhOptions::new(BUILDERS[case as usize % 7], [1, 2, 4][case as usize % 3]));
        let mut meshes = [0, 1, 30].map(|count| soup(dice, count, 0));
        let random_instance = |dice: &mut Dice| {
            let scale =
                (dice.point(0.3) + 0.05 * Vec3::ONE) * [Vec3::ONE, Vec3::ONE, Vec3::new(1.0, 0.0, 1.0)][dice.index(3)];
            let turn = Quat::from_axis_angle(dice.direction(), 1.0);
            let transform = Affine3A::from_scale_rotation_translation(scale, turn, dice.point(30.0));
            (dice.index(5) > 0).then(|| Instance::new(dice.index(3) as u32, transform))
        };
        let built = meshes.iter().map(|mesh| MeshBvh::build(mesh.clone(), options).unwrap()).collect();
        let mut tree = TwoLevelBvh::build(built, (0..40).map(|_| random_instance(dice)).collect(), options).unwrap();
        for _ in 0..3 {
            let (mut names, mut world) = (Vec::new(), Vec::new());
            for (number, instance) in (0..).zip(tree.instances()).filter_map(|(number, one)| Some((number, (*one)?))) {
                names.extend((0..meshes[instance.mesh as usize].len() as u32).map(|triangle| (number, triangle)));
                world.extend(
                    meshes[instance.mesh as usize].iter().map(|one| one.transformed(&instance.world_from_mesh)),
                );
            }
            for _ in 0..30 {
                let (start, end) = (dice.point(40.0), world[dice.index(world.len())].corners[0] + dice.point(1.0));
                let (ray, capsule) = (Ray::new(start, end - start), Capsule { start, end, radius: 1.5 });
                let crossing = first_crossing(&world, &ray);
                assert!(agree(tree.closest_hit(&ray, ()).map(|hit| hit.distance), crossing, 1e-3), "{case} {ray:?}");
                assert_eq!(tree.any_hit(&ray, ()).is_some(), crossing.is_some());
                assert_eq!(tree.closest_point(start, ()).map(|hit| hit.distance), least_distance(&world, start));
                let mut found = std::collections::BTreeSet::new();
                tree.overlapping(&capsule, (), |instance, triangle| _ = found.insert((instance, triangle)));
                assert!(found.into_iter().eq(touched(&world, &capsule).into_iter().map(|at| names[at as usize])));
                hits += usize::from(crossing.is_some());
            }
            tree.update((0..40).step_by(3).map(|number| (number, random_instance(dice)))).unwrap();
            meshes[2] = soup(dice, 30, 0);
            tree.refit_mesh(2, meshes[2].clone()).unwrap();
        }
        assert_eq!(tree.update([(0, Some(Instance::new(3, Affine3A::IDENTITY)))]), Err(SpatialError::UnknownMesh(3)));
    }
    assert!(hits > 100, "{hits}");
}
