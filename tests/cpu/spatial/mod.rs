mod extremes;
mod meshes;
mod pruning;
mod shapes;
mod structures;
mod voxels;

use crate::Dice;
use froxel::geometry::{Aabb, Containment, Frustum, Projection, Ray, View};
use froxel::glam::Vec3;
use froxel::spatial::{Bvh, BvhBuilder, FlatBoxes, LooseOctree, Region, SpatialError};

/// Each case has a distribution of its own: mixed sizes, identical, flat, touching in a line, points over many
/// magnitudes, huge among small, or a lattice whose faces, edges and corners touch.
fn random_box(dice: &mut Dice, case: u64) -> Aabb {
    let (center, half) = (dice.point(50.0), dice.point(1.0).abs() * dice.scale(0.01, 20.0));
    match case % 7 {
        0 => Aabb::around(center, half),
        1 => Aabb::around(Vec3::ONE, Vec3::splat(0.5)),
        2 => Aabb::around(center.with_y(0.0), half.with_y(0.0)),
        3 => Aabb::around(center.x.round() * Vec3::X, Vec3::splat(0.5)),
        4 => Aabb::at(center * dice.scale(1e-6, 1e6)),
        5 => Aabb::around(center, half * [1.0, 1.0, 1e3, 1e30][dice.index(4)]),
        _ => Aabb::around((0.1 * center).round(), Vec3::splat(0.5)),
    }
}

fn random_frustum(dice: &mut Dice) -> Frustum {
    let perspective = Projection::Perspective { fov_y_degrees: dice.between(5.0, 150.0) };
    let projection = [perspective, Projection::Orthographic { height: 40.0 }][dice.index(2)];
    View::new(dice.point(40.0), dice.direction(), Vec3::Y, projection, 1.5, [0.1, dice.scale(10.0, 500.0)]).frustum()
}

fn by_brute_force(boxes: &[Option<Aabb>], region: &impl Region) -> Vec<u32> {
    let touches = |bounds: &Option<Aabb>| bounds.is_some_and(|bounds| region.classify(&bounds) != Containment::Outside);
    (0..).zip(boxes).filter(|(_, bounds)| touches(bounds)).map(|(item, _)| item).collect()
}

/// Often on the lattice, so that shapes touch boxes exactly and rays run along their faces.
fn random_place(dice: &mut Dice) -> Vec3 {
    [dice.point(50.0), 0.5 * dice.point(10.0).round(), dice.point(50.0).round().with_y(0.0)][dice.index(3)]
}

fn random_ray(dice: &mut Dice) -> Ray {
    let origin = random_place(dice);
    let direction = if dice.index(2) == 0 { dice.direction() } else { random_place(dice) - origin };
    Ray::new(origin, direction).up_to([f32::INFINITY, 1.0, 30.0][dice.index(3)])
}

const BUILDERS: [BvhBuilder; 7] = {
    use BvhBuilder::*;
    [Sah, Median, Lbvh, Hlbvh, Ploc, Incremental, SpatialSplits]
};

fn sorted<R>(query: impl FnOnce(&mut dyn FnMut(u32)) -> R) -> Vec<u32> {
    let mut found = Vec::new();
    query(&mut |item| found.push(item));
    found.sort_unstable();
    found
}

#[test]
fn trees_agree_with_brute_force_after_builds_moves_and_removals() {
    let mut total_found = 0;
    for case in 0..60 {
        let dice = &mut Dice::new(case);
        let first: Vec<_> = (0..[0, 1, 2, 40, 700, 1500][case as usize % 6]).map(|_| random_box(dice, case)).collect();
        let mut bvh = Bvh::build(&first, [1, 2, 4, 16][case as usize % 4]).unwrap();
        // Far too small a root, so that it has to grow.
        let mut octree = LooseOctree::new(Aabb::around(Vec3::ZERO, Vec3::ONE), [1, 8, 64][dice.index(3)]);
        (0..).zip(&first).for_each(|(item, &bounds)| octree.set(item, bounds).unwrap());
        let mut boxes: Vec<_> = first.into_iter().map(Some).collect();

        for round in 0..6 {
            assert_eq!((bvh.validate(), octree.validate()), (Ok(()), Ok(())), "case {case}, round {round}");
            for _ in 0..8 {
                let (frustum, region) = (random_frustum(dice), random_box(dice, 0).grown(10.0));
                let (in_frustum, in_region) = (by_brute_force(&boxes, &frustum), by_brute_force(&boxes, &region));
                assert_eq!(sorted(|found| bvh.query(&frustum, found)), in_frustum, "case {case}");
                assert_eq!(sorted(|found| octree.query(&frustum, found)), in_frustum, "case {case}");
                assert_eq!(sorted(|found| bvh.query(&region, found)), in_region, "case {case}");
                assert_eq!(sorted(|found| octree.query(&region, found)), in_region, "case {case}");
                total_found += in_frustum.len() + in_region.len();
            }
            for (item, slot) in (0..).zip(&mut boxes) {
                let Some(old) = *slot else { continue };
                *slot = match dice.index(8) {
                    0 => None,
                    1 | 2 => Some(random_box(dice, case + round)),
                    3 | 4 => Some(Aabb::around(old.center() + dice.point(0.3), 0.5 * old.size())),
                    _ => continue,
                };
                match *slot {
                    Some(new) => bvh.set(item, new).and(octree.set(item, new)).unwrap(),
                    None => bvh.remove(item).and(octree.remove(item)).unwrap(),
                }
            }
        }
    }
    assert!(total_found > 50_000, "the queries found too little to prove anything: {total_found}");
}

#[test]
fn the_flat_scan_agrees_with_brute_force() {
    for case in 0..20 {
        let (dice, mut flat) = (&mut Dice::new(case), FlatBoxes::default());
        let boxes: Vec<_> = (0..301).map(|_| (dice.index(9) > 0).then(|| random_box(dice, case))).collect();
        (0..)
            .zip(&boxes)
            .filter_map(|(item, bounds)| Some((item, (*bounds)?)))
            .for_each(|(item, b)| flat.set(item, b).unwrap());
        let frustum = random_frustum(dice);
        assert_eq!(sorted(|found| flat.query(&frustum, found)), by_brute_force(&boxes, &frustum));
    }
}

#[test]
fn a_subtree_that_is_wholly_inside_is_accepted_without_tests() {
    let dice = &mut Dice::new(0);
    let boxes: Vec<_> = (0..20_000).map(|_| Aabb::around(dice.point(100.0), Vec3::splat(0.2))).collect();
    let (bvh, mut octree) = (Bvh::build(&boxes, 4).unwrap(), LooseOctree::new(boxes.iter().copied().collect(), 8));
    (0..).zip(&boxes).for_each(|(item, &bounds)| octree.set(item, bounds).unwrap());

    let (everything, half) =
        (Aabb::around(Vec3::ZERO, Vec3::splat(200.0)), Aabb::around(200.0 * Vec3::X, Vec3::splat(190.0)));
    for cost in [bvh.query(&everything, drop), octree.query(&everything, drop)] {
        assert_eq!((cost.nodes_tested, cost.items_tested), (1, 0));
    }
    for cost in [bvh.query(&half, drop), octree.query(&half, drop)] {
        assert!(cost.nodes_tested + cost.items_tested < 4000, "{cost:?}");
    }
}

#[test]
fn an_item_that_travels_leaves_no_nodes_behind() {
    let mut octree = LooseOctree::new(Aabb::around(Vec3::ZERO, Vec3::splat(1000.0)), 1);
    octree.set(0, Aabb::around(Vec3::splat(900.0), Vec3::ONE)).unwrap();
    for step in 0..2000 {
        octree.set(1, Aabb::around(Vec3::X * (step as f32 - 1000.0), Vec3::splat(0.1))).unwrap();
    }
    let mut nodes = 0;
    octree.for_each_node(|_, _| nodes += 1);
    assert!(nodes < 10, "{nodes} nodes for two items");
}

#[test]
fn scattering_its_items_degrades_a_bvh() {
    let dice = &mut Dice::new(0);
    let mut random = || Aabb::around(dice.point(50.0), Vec3::ONE);
    let mut bvh = Bvh::build(&(0..1000).map(|_| random()).collect::<Vec<_>>(), 4).unwrap();
    assert!((bvh.degradation() - 1.0).abs() < 1e-4);
    (0..1000).for_each(|item| bvh.set(item, random()).unwrap());
    assert!(bvh.degradation() > 5.0);
}

#[test]
fn bad_input_is_refused() {
    let (good, nan) = (Aabb::around(Vec3::ZERO, Vec3::ONE), Aabb::around(Vec3::NAN, Vec3::ONE));
    assert_eq!(Bvh::build(&[good], 0).err(), Some(SpatialError::ZeroLeafSize));
    assert_eq!(Bvh::build(&[good, nan], 1).err(), Some(SpatialError::InvalidBounds(1)));
    assert_eq!(Bvh::build(&[good], 1).unwrap().remove(1), Err(SpatialError::UnknownItem(1)));
    assert_eq!(LooseOctree::new(good, 8).set(3, Aabb::EMPTY), Err(SpatialError::InvalidBounds(3)));
    assert_eq!(LooseOctree::new(good, 8).remove(0), Err(SpatialError::UnknownItem(0)));
}
