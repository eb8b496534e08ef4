//! Every structure against plain loops over the boxes.

use super::{BUILDERS, random_box, random_frustum, random_place, random_ray, sorted};
use crate::Dice;
use froxel::geometry::{Aabb, Capsule, Ray, Sphere};
use froxel::glam::Vec3;
use froxel::spatial::*;

fn orthtree_options(capacity: usize) -> [OrthtreeOptions; 4] {
    let [plain, loose, mut repeated, mut shallow] =
        [1.0, 2.0, 1.0, 1.5].map(|loose| OrthtreeOptions::new(capacity, loose));
    (repeated.straddlers, repeated.max_depth, shallow.max_depth) = (Straddlers::Repeated, 8, 2);
    [plain, loose, repeated, shallow]
}

pub(super) fn every_kind(leaf_size: usize) -> Vec<IndexKind> {
    use IndexKind::*;
    let mut kinds =
        vec![BruteForce, Flat, PointQuadtree, DynamicBvh(0.0), DynamicBvh(0.5), Grid(None), Grid(Some(1.0))];
    kinds.extend([RTree(RTreeLoading::Bulk), RTree(RTreeLoading::Insertion), SphereTree(leaf_size)]);
    kinds.extend([HierarchicalGrid(None), HierarchicalGrid(Some(0.1))]);
    for options in BUILDERS.map(|builder| BvhOptions::new(builder, leaf_size)) {
        kinds.extend([Bvh(options), WideBvh(options)]);
    }
    kinds.extend(orthtree_options(leaf_size).into_iter().flat_map(|options| [Octree(options), Quadtree(options)]));
    kinds.extend([LinearOctree, LinearQuadtree].map(|kind| kind(OrthtreeOptions::new(leaf_size, 1.0))));
    for axis in [KdAxis::RoundRobin, KdAxis::Longest, KdAxis::Variance] {
        kinds.extend(
            [KdSplit::Median, KdSplit::Midpoint, KdSplit::Sah].map(|x| KdTree(KdOptions::new(axis, x, leaf_size))),
        );
    }
    kinds
}

fn present(boxes: &[Aabb]) -> impl Iterator<Item = (u32, &Aabb)> {
    (0..).zip(boxes).filter(|(_, bounds)| bounds.is_valid())
}

fn by_distance(boxes: &[Aabb], distance_to: impl Fn(&Aabb) -> Option<f32>) -> Vec<(f32, u32)> {
    let mut hits: Vec<_> = present(boxes).filter_map(|(item, bounds)| Some((distance_to(bounds)?, item))).collect();
    hits.sort_by(|a, b| a.partial_cmp(b).unwrap());
    hits
}

/// Returns how many items the shape touches.
fn check_region(indexes: &[AnyIndex], boxes: &[Aabb], region: &(impl Region + std::fmt::Debug)) -> usize {
    let expected: Vec<_> = present(boxes).filter(|(_, bounds)| region.touches(bounds)).map(|(item, _)| item).collect();
    for index in indexes {
        assert_eq!(sorted(|found| index.overlapping(region, (), found)), expected, "{:?} {region:?}", index.kind());
    }
    expected.len()
}

pub(super) fn check_queries(indexes: &[AnyIndex], boxes: &[Aabb], dice: &mut Dice) -> usize {
    let (ray, point, radius) = (random_ray(dice), random_place(dice), [0.0, 0.5, dice.scale(0.1, 40.0)][dice.index(3)]);
    let along = by_distance(boxes, |bounds| ray.entry(bounds));
    let around = by_distance(boxes, |bounds| Some(bounds.distance_squared(&Aabb::at(point))));
    let around: Vec<_> =
        around.into_iter().take(dice.index(12)).map(|(squared, item)| (squared.sqrt(), item)).collect();
    let pair = |hit: Hit| (hit.distance, hit.item);
    for index in indexes {
        let context = (index.kind(), ray, point);
        assert_eq!(index.closest_hit(&ray, ()).map(pair), along.first().copied(), "{context:?}");
        assert!(index.any_hit(&ray, ()).map_or(along.is_empty(), |hit| along.contains(&pair(hit))), "{context:?}");
        assert_eq!(
            Vec::from_iter(index.k_nearest(point, around.len(), ()).into_iter().map(pair)),
            around,
            "{context:?}"
        );
        assert!(around.is_empty() || index.nearest(point, ()).map(pair) == Some(around[0]), "{context:?}");
    }
    check_region(indexes, boxes, &ray)
        + check_region(indexes, boxes, &point)
        + check_region(indexes, boxes, &Aabb::around(point, Vec3::splat(radius)))
        + check_region(indexes, boxes, &Sphere { center: point, radius })
        + check_region(indexes, boxes, &Capsule { start: point, end: random_place(dice), radius: 0.2 * radius })
        + check_region(indexes, boxes, &random_frustum(dice))
}

fn check_pairs(indexes: &[AnyIndex], boxes: &[Aabb], distance: f32) {
    let is_close = |a: &Aabb, b: &Aabb| a.distance_squared(b) <= distance * distance;
    let later =
        |(a, own)| present(boxes).filter(move |&(b, other)| a < b && is_close(own, other)).map(move |(b, _)| (a, b));
    let expected: Vec<_> = present(boxes).flat_map(later).collect();
    for index in indexes {
        let mut pairs = Vec::new();
        index.close_pairs(distance, (), |a, b| pairs.push((a, b)));
        pairs.sort_unstable();
        assert!(pairs == expected, "{:?}", index.kind());
    }
}

#[test]
fn every_structure_answers_as_brute_force_after_builds_moves_and_removals() {
    let mut total_found = 0;
    for case in 0..84 {
        let (dice, leaf_size, count) =
            (&mut Dice::new(case), [1, 2, 4][case as usize % 3], [0, 1, 40, 300][case as usize % 4]);
        let mut boxes: Vec<_> = (0..count).map(|_| random_box(dice, case)).collect();
        let mut indexes: Vec<_> =
            every_kind(leaf_size).into_iter().map(|kind| AnyIndex::new(kind, &boxes).unwrap()).collect();
        // Small moves, which are refitted; then removals; then far moves, which also bring items back.
        for round in 0..4 {
            total_found += (0..5).map(|_| check_queries(&indexes, &boxes, dice)).sum::<usize>();
            if count < 100 || round == case / 4 % 4 {
                check_pairs(&indexes, &boxes, [0.0, 1.0, 6.0][dice.index(3)]);
            }
            let changed: Vec<_> = (0..count).filter(|_| dice.index([3, 12][case as usize / 42]) == 0).collect();
            for &item in &changed {
                let (old, nudge) = (boxes[item as usize], dice.point(0.3));
                boxes[item as usize] = match round {
                    0 => Aabb { min: old.min + nudge, max: old.max + nudge },
                    1 => Aabb::EMPTY,
                    _ => random_box(dice, case + u64::from(item % 2)),
                };
            }
            indexes.iter_mut().for_each(|index| index.update(&boxes, &changed).unwrap());
        }
    }
    assert!(total_found > 50_000, "the queries found too little to prove anything: {total_found}");
}

#[test]
fn trees_keep_their_invariants_as_items_move_and_go() {
    for case in 0..42 {
        let (dice, leaf_size) = (&mut Dice::new(case), [1, 2, 4][case as usize % 3]);
        let mut boxes: Vec<_> = (0..300).map(|_| random_box(dice, case)).collect();
        let mut bvhs = BUILDERS.map(|builder| Bvh::with_options(&boxes, BvhOptions::new(builder, leaf_size)).unwrap());
        let (mut wide, mut dynamic) =
            (WideBvh::build(&boxes, BvhOptions::default()).unwrap(), DynamicBvh::new(0.1).unwrap());
        let mut octrees = orthtree_options(leaf_size).map(|options| Octree::with_options(boxes[0], options).unwrap());
        let mut quadtrees =
            orthtree_options(leaf_size).map(|options| Quadtree::with_options(boxes[0], options).unwrap());
        for round in 0..3 {
            for (item, &bounds) in (0..).zip(&boxes) {
                octrees.iter_mut().for_each(|tree| tree.set(item, bounds).unwrap());
                quadtrees.iter_mut().for_each(|tree| tree.set(item, bounds).unwrap());
                if round == 1 { dynamic.refit_item(item, bounds) } else { dynamic.set(item, bounds) }.unwrap();
            }
            let region = random_box(dice, 0).grown(20.0);
            let expected = sorted(|found| BruteForce(boxes.clone()).overlapping(&region, (), found));
            assert_eq!(sorted(|found| wide.overlapping(&region, (), found)), expected);
            assert_eq!(sorted(|found| dynamic.overlapping(&region, (), found)), expected);
            assert_eq!(dynamic.validate(), Ok(()));
            octrees.iter().for_each(|tree| assert_eq!(tree.validate(), Ok(())));
            quadtrees.iter().for_each(|tree| assert_eq!(tree.validate(), Ok(())));

            let next: Vec<_> = (0..300).map(|_| random_box(dice, case + round)).collect();
            for bvh in &mut bvhs {
                assert_eq!(
                    (bvh.validate(), sorted(|found| bvh.touching(&region, ()).for_each(found))),
                    (Ok(()), expected.clone())
                );
                assert!(bvh.nodes().iter().all(|node| node.item_count <= leaf_size));
                bvh.refit(&next).unwrap();
            }
            wide.refit(&next).unwrap();
            boxes = next;
        }
        (0..300).for_each(|item| dynamic.remove(item).and(octrees[2].remove(item)).unwrap());
        assert_eq!((dynamic.nodes().len(), octrees[2].nodes().len()), (0, 1));
    }
}

#[test]
fn an_r_tree_stays_balanced_and_full_enough_through_any_changes() {
    for case in 0..42 {
        let dice = &mut Dice::new(case);
        let count = [0, 1, 8, 9, 64, 65, 513, dice.index(900)][case as usize % 8];
        let mut boxes: Vec<_> = (0..count).map(|_| random_box(dice, case)).collect();
        let mut tree = RTree::build(&boxes).unwrap();
        boxes.resize(count + 100, Aabb::EMPTY);
        // It grows, churns and then dwindles.
        for removals_in_four in [0, 2, 4] {
            for change in 0..2 * boxes.len() {
                let item = dice.index(boxes.len());
                if dice.index(4) < removals_in_four {
                    assert_eq!(tree.remove(item as u32).is_ok(), boxes[item].is_valid());
                    boxes[item] = Aabb::EMPTY;
                } else {
                    boxes[item] = random_box(dice, case);
                    tree.set(item as u32, boxes[item]).unwrap();
                }
                if change % 64 == 0 {
                    assert_eq!(tree.validate(), Ok(()), "case {case}");
                }
            }
            let region = random_box(dice, 0).grown(20.0);
            let expected = sorted(|found| BruteForce(boxes.clone()).overlapping(&region, (), found));
            assert_eq!(sorted(|found| tree.overlapping(&region, (), found)), expected);
        }
        present(&boxes).for_each(|(item, _)| tree.remove(item).unwrap());
        assert!(tree.nodes().is_empty());
    }
}

#[test]
fn hostile_orders_leave_every_tree_shallow() {
    let doubling = (0..240).map(|power| Aabb::at(Vec3::X * 2f32.powi(power - 120)));
    let widening = (0..4000).map(|i| Aabb::around(Vec3::X * (i * i) as f32, Vec3::ONE));
    let nested = (0..2000).map(|i| Aabb::around(Vec3::ZERO, Vec3::splat(1.01f32.powi(i))));
    for boxes in [Vec::from_iter(doubling), widening.collect(), nested.collect(), vec![Aabb::at(Vec3::ONE); 4000]] {
        for kind in every_kind(1) {
            let index = AnyIndex::new(kind, &boxes).unwrap();
            assert!(index.nodes().iter().all(|node| node.depth < 64), "{kind:?}");
            let along = Ray::new(Vec3::ZERO.with_x(-1.0), Vec3::X);
            check_region(std::slice::from_ref(&index), &boxes, &along);
            assert_eq!(index.nearest(boxes[0].center(), ()).map(|hit| hit.distance), Some(0.0), "{kind:?}");
        }
    }
}

#[test]
fn threads_build_the_same_tree() {
    let dice = &mut Dice::new(0);
    let boxes: Vec<_> = (0..20_000).map(|_| random_box(dice, 0)).collect();
    for builder in BUILDERS {
        let [shared, alone] = [true, false].map(|threads| {
            let mut options = BvhOptions::new(builder, 4);
            options.threads = threads;
            Bvh::with_options(&boxes, options).unwrap().packed()
        });
        assert!(shared == alone, "{builder:?}");
    }
}

#[test]
fn every_structure_refuses_nan_and_empty_leaves_and_finds_nothing_with_a_nan_shape() {
    let (good, nan) = (Aabb::around(Vec3::ZERO, Vec3::ONE), Aabb::around(Vec3::ZERO.with_y(f32::NAN), Vec3::ONE));
    for (kind, with_empty_leaves) in every_kind(2).into_iter().zip(every_kind(0)) {
        assert_eq!(AnyIndex::new(kind, &[good, nan]).err(), Some(SpatialError::InvalidBounds(1)));
        if kind != with_empty_leaves {
            assert_eq!(AnyIndex::new(with_empty_leaves, &[good]).err(), Some(SpatialError::ZeroLeafSize));
        }
        let mut index = AnyIndex::new(kind, &[good; 2]).unwrap();
        assert_eq!(index.update(&[Aabb::EMPTY, nan], &[0, 1]), Err(SpatialError::InvalidBounds(1)));
        assert_eq!(index.update(&[good; 2], &[2]), Err(SpatialError::UnknownItem(2)));
        assert_eq!(index.update(&[good], &[]), Err(SpatialError::WrongCount { built: 2, given: 1 }));
        assert_eq!(sorted(|found| index.overlapping(&Aabb::around(Vec3::ZERO, Vec3::INFINITY), (), found)), [0, 1]);

        assert_eq!((index.nearest(nan.min, ()), index.closest_hit(&Ray::new(Vec3::ZERO, nan.min), ())), (None, None));
        index.overlapping(&nan, (), |_| panic!("{kind:?}"));
        index.overlapping(&Sphere { center: nan.center(), radius: 5.0 }, (), |_| panic!("{kind:?}"));
    }
    let options = OrthtreeOptions::default();
    let refusals = [
        KdTree::of_points(&[nan.min], KdOptions::default()).err(),
        KdTree::build(&[nan], KdOptions::default()).err(),
        WideBvh::build(&[nan], BvhOptions::default()).err(),
        LinearOctree::build(&[nan], options).err(),
        PointQuadtree::build(&[nan]).err(),
        Grid::new(1.0).unwrap().set(0, nan).err(),
        HierarchicalGrid::new(1.0).unwrap().set(0, nan).err(),
        RTree::build(&[nan]).err(),
        SphereTree::build(&[nan], 1).err(),
        DynamicBvh::default().set(0, nan).err(),
        Bvh::build(&[good], 1).unwrap().refit(&[nan]).err(),
        MeshBvh::build(vec![[nan.min, Vec3::X, Vec3::Y].into()], BvhOptions::default()).err(),
    ];
    assert_eq!(refusals, [Some(SpatialError::InvalidBounds(0)); 12]);
    let options = [
        Grid::new(0.0).err(),
        DynamicBvh::new(f32::NAN).err(),
        Octree::with_options(good, OrthtreeOptions::new(1, 0.5)).err(),
    ];
    assert!(options.iter().all(|error| matches!(error, Some(SpatialError::InvalidOption(_)))));
}
