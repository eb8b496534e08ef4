//! How few tests the structures get by with, on uniform inputs.

use super::BUILDERS;
use crate::Dice;
use froxel::geometry::{Aabb, Frustum, Ray, Sphere, Triangle};
use froxel::glam::Vec3;
use froxel::spatial::*;

fn filled(kind: IndexKind, points: impl Iterator<Item = Vec3>) -> AnyIndex {
    AnyIndex::new(kind, &points.map(Aabb::at).collect::<Vec<_>>()).unwrap()
}

#[test]
fn an_octree_range_query_for_10_of_1200_points_tests_at_most_83() {
    let dice = &mut Dice::new(0);
    for looseness in [1.0, 2.0] {
        let octree = filled(IndexKind::Octree(OrthtreeOptions::new(8, looseness)), (0..1200).map(|_| dice.point(1.0)));
        let (mut cost, mut found) = (QueryCost::default(), 0);
        (0..200).for_each(|_| {
            octree.overlapping(&Sphere { center: dice.point(0.7), radius: 0.252 }, &mut cost, |_| found += 1)
        });
        assert!((1700..2400).contains(&found) && cost.items_tested <= 83 * 200, "{found} {cost:?}");
    }
}

#[test]
fn closest_hit_rays_among_320_triangles_test_at_most_4() {
    let dice = &mut Dice::new(0);
    let centers: Vec<_> = (0..320).map(|_| dice.point(1.0)).collect();
    let triangles: Vec<Triangle> =
        centers.iter().map(|&center| [(); 3].map(|()| center + dice.point(0.07)).into()).collect();
    let ray = |i: usize| {
        let (origin, aim) =
            (3.0 * dice.point(1.0).normalize(), triangles[dice.index(320)].corners.iter().sum::<Vec3>() / 3.0);
        Ray::new(origin, if i % 9 < 4 { aim } else { dice.point(1.0) } - origin)
    };
    let rays: Vec<_> = (0..1000).map(ray).collect();
    // The median builder takes no heed of which two triangles share a leaf, and then tests from 3.6 to 4.1.
    let paired = BUILDERS.into_iter().filter(|&builder| builder != BvhBuilder::Median).map(|x| (x, 2, false));
    let single = BUILDERS.into_iter().flat_map(|builder| [(builder, 1, false), (builder, 1, true)]);
    for (builder, leaf_size, wide_rays) in single.chain(paired) {
        let (mut options, mut cost) = (BvhOptions::new(builder, leaf_size), QueryCost::default());
        options.wide_rays = wide_rays;
        let mesh = MeshBvh::build(triangles.clone(), options).unwrap();
        let hits = rays.iter().filter(|ray| mesh.closest_hit(ray, &mut cost).is_some()).count();
        assert!((440..560).contains(&hits) && cost.items_tested <= 4 * 1000, "{options:?} {hits} {cost:?}");
    }
}

#[test]
fn a_quadtree_finds_40_close_pairs_of_184_points_in_at_most_923_tests() {
    let dice = &mut Dice::new(0);
    let points: Vec<_> = (0..184).map(|_| dice.point(1.0).with_y(0.0)).collect();
    let [quadtree, all] = [IndexKind::Quadtree(OrthtreeOptions::new(4, 1.0)), IndexKind::BruteForce].map(|kind| {
        let (mut cost, mut pairs) = (QueryCost::default(), 0);
        filled(kind, points.iter().copied()).close_pairs(0.056, &mut cost, |_, _| pairs += 1);
        (pairs, cost.items_tested)
    });
    assert!((20..65).contains(&quadtree.0) && quadtree.1 <= 923, "{quadtree:?}");
    assert_eq!(all, (quadtree.0, 16_836));
}

#[test]
fn every_structure_prunes_rays_and_nearest_queries_and_stops_at_any_hit() {
    let dice = &mut Dice::new(0);
    let boxes: Vec<_> = (0..10_000).map(|_| Aabb::around(dice.point(50.0).with_y(0.0), Vec3::splat(0.1))).collect();
    let (cells, bvh) = (OrthtreeOptions::default(), BvhOptions::default());
    use IndexKind::*;
    let trees = [
        Bvh(bvh),
        WideBvh(bvh),
        DynamicBvh(0.1),
        KdTree(KdOptions::new(KdAxis::Longest, KdSplit::Midpoint, 8)),
        Grid(None),
        PointQuadtree,
        RTree(RTreeLoading::Bulk),
        RTree(RTreeLoading::Insertion),
        SphereTree(8),
        HierarchicalGrid(None),
    ];
    for kind in trees.into_iter().chain([Octree, Quadtree, LinearOctree, LinearQuadtree].map(|kind| kind(cells))) {
        let (index, mut cost, mut steps) = (AnyIndex::new(kind, &boxes).unwrap(), QueryCost::default(), Vec::new());
        for _ in 0..100 {
            let (point, aim) = (dice.point(50.0).with_y(0.0), boxes[dice.index(10_000)].center());
            assert!(
                index.nearest(point, &mut cost).is_some()
                    && index.closest_hit(&Ray::new(point, aim - point), &mut cost).is_some()
            );
            let hit = index.any_hit(&Ray::new(point, aim - point), &mut steps).unwrap();
            assert_eq!(steps.last(), Some(&Step::Hit(hit.item)), "{kind:?}");
        }
        assert!(cost.items_tested + cost.nodes_tested < 200 * 150, "{kind:?} {cost:?}");
    }
}

#[test]
fn a_hierarchical_grid_tests_far_fewer_items_of_mixed_sizes_than_a_uniform_one() {
    let dice = &mut Dice::new(0);
    let half_size = |item: usize| Vec3::splat(if item.is_multiple_of(10) { 12.0 } else { 0.2 });
    let boxes: Vec<_> = (0..10_000).map(|item| Aabb::around(dice.point(200.0), half_size(item))).collect();
    let points: Vec<_> = (0..100).map(|_| dice.point(200.0)).collect();
    let [uniform, hierarchical] = [IndexKind::Grid(Some(2.0)), IndexKind::HierarchicalGrid(Some(2.0))].map(|kind| {
        let index = AnyIndex::new(kind, &boxes).unwrap();
        let mut cost = QueryCost::default();
        points.iter().for_each(|point| index.overlapping(point, &mut cost, drop));
        cost.items_tested
    });
    assert!(20 * hierarchical < uniform, "{hierarchical} against {uniform}");
}

#[test]
fn a_sphere_tree_prunes_a_node_whose_box_is_touched_but_whose_sphere_is_not() {
    let tree = SphereTree::build(&[Aabb::at(-Vec3::X), Aabb::at(Vec3::X)], 2).unwrap();
    let corner = Vec3::splat(0.9);
    let mut steps = Vec::new();
    tree.overlapping(&corner, &mut steps, drop);
    tree.overlapping(&Sphere { center: corner, radius: 0.1 }, &mut steps, drop);
    tree.closest_hit(&Ray::new(corner, Vec3::NEG_Z), &mut steps);
    assert_eq!(steps, [Step::Pruned(0); 3]);
}

#[test]
fn a_sphere_tree_loses_no_hit_to_planes_whose_normals_are_tiny() {
    let tree = SphereTree::build(&[Aabb::at(-10.0 * Vec3::X), Aabb::at(Vec3::X)], 2).unwrap();
    let frustum = Frustum::from_planes([1e-24 * froxel::glam::Vec4::X; 6]);
    let mut found = Vec::new();
    tree.overlapping(&frustum, (), |item| found.push(item));
    assert_eq!(found, [1]);
}
