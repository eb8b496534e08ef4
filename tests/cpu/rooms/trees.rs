use super::meet;
use crate::Dice;
use froxel::glam::{DAffine3, DVec3};
use froxel::spatial::bsp::{Bsp, BspError, Eye, Polygon, Solid, Splitter};

const SPLITTERS: [Splitter; 5] =
    [Splitter::Balanced, Splitter::FewestSplits, Splitter::Largest, Splitter::Random, Splitter::AxisAligned];

/// Triangles that cross each other. Every third lies in one of a few planes that face along Z.
fn soup(dice: &mut Dice, count: u32) -> Vec<Polygon> {
    let triangle = |tag| {
        let (center, z) = (dice.point(3.0), dice.index(3) as f32);
        let corner = |_| Some(center + dice.point(2.0)).map(|at| if tag % 3 == 0 { at.with_z(z) } else { at }).unwrap();
        Polygon::new((0..3).map(corner).map(|corner| corner.as_dvec3()).collect(), tag).unwrap()
    };
    (0..count).map(triangle).collect()
}

fn distance_to(polygon: &Polygon, origin: DVec3, direction: DVec3) -> Option<f64> {
    let corners = polygon.corners();
    let mut fan = corners[1..].windows(2).map(|ends| [corners[0], ends[0], ends[1]]);
    fan.find_map(|triangle| meet(origin, direction, triangle)).map(|hit| hit.0).filter(|&distance| distance > 0.0)
}

fn nearest(polygons: &[Polygon], origin: DVec3, direction: DVec3) -> Option<f64> {
    polygons.iter().filter_map(|polygon| distance_to(polygon, origin, direction)).min_by(f64::total_cmp)
}

#[track_caller]
fn assert_agree(actual: Option<f64>, expected: Option<f64>) {
    assert!(
        actual.zip(expected).map_or(actual == expected, |(a, b)| (a - b).abs() < 1e-4),
        "{actual:?} is not {expected:?}"
    );
}

#[test]
fn the_painters_order_matches_a_depth_buffer() {
    let mut covered = 0;
    for case in 0..30 {
        let dice = &mut Dice::new(case);
        let polygons = soup(dice, 40);
        let tree = Bsp::new(polygons.clone(), SPLITTERS[case as usize % 5]).unwrap();
        let (place, is_parallel) = (dice.point(6.0).as_dvec3(), case % 3 == 0);
        let eye = if is_parallel { Eye::Along(place.normalize()) } else { Eye::At(place) };
        let (mut painted, mut reversed) = (Vec::new(), Vec::new());
        tree.back_to_front(eye, |fragment| painted.push(fragment.clone()));
        tree.front_to_back(eye, |fragment| reversed.push(fragment.clone()));
        assert!(painted.len() == tree.fragments().len() && painted.iter().eq(reversed.iter().rev()));

        for _pixel in 0..300 {
            let target = dice.point(3.0).as_dvec3();
            let origin = if is_parallel { target - 20.0 * place.normalize() } else { place };
            let direction = (target - origin).normalize();
            let on_top = painted.iter().rev().find_map(|fragment| distance_to(fragment, origin, direction));
            assert_agree(on_top, nearest(&polygons, origin, direction));
            covered += usize::from(on_top.is_some());
        }
    }
    assert!(covered > 3000);
}

#[test]
fn rays_and_segments_meet_what_brute_force_meets() {
    for case in 0..20 {
        let dice = &mut Dice::new(case);
        let polygons = soup(dice, 60);
        let tree = Bsp::new(polygons.clone(), SPLITTERS[case as usize % 5]).unwrap();
        for _ in 0..300 {
            let (origin, direction) = (dice.point(4.0).as_dvec3(), dice.direction().as_dvec3());
            let (hit, expected) =
                (tree.cast_ray(origin, direction, f64::INFINITY), nearest(&polygons, origin, direction));
            assert_agree(hit.map(|hit| hit.distance), expected);
            let tag = hit.map(|hit| tree.fragments()[hit.fragment].tag as usize);
            assert_agree(tag.and_then(|tag| distance_to(&polygons[tag], origin, direction)), expected);
            assert_eq!(tree.is_clear(origin, origin + 2.0 * direction), expected.is_none_or(|distance| distance > 2.0));
        }
    }
}

#[test]
fn splitters_differ_in_their_fragments_and_lose_no_area() {
    let polygons = soup(&mut Dice::new(0), 300);
    let area = |polygons: &[Polygon]| polygons.iter().map(Polygon::area).sum::<f64>();
    let trees = SPLITTERS.map(|splitter| Bsp::new(polygons.clone(), splitter).unwrap());
    trees.iter().for_each(|tree| assert!((area(tree.fragments()) / area(&polygons) - 1.0).abs() < 1e-9));
    let [balanced, fewest, _, random, _] = &trees;
    assert!(
        fewest.fragments().len() < random.fragments().len() && balanced.fragments().len() < random.fragments().len()
    );
}

#[test]
fn a_deep_tree_does_not_overflow_a_small_stack() {
    let work = || {
        // Every face of a convex solid is behind all the others, so its tree is one chain.
        let solid = Solid::cylinder(2000, DAffine3::IDENTITY, 0).unwrap();
        let (tree, mut visited) = (solid.tree().clone(), 0);
        tree.back_to_front(Eye::At(DVec3::ONE), |_| visited += 1);
        assert_eq!((tree.depth(), tree.plane_count(), visited), (2002, 2002, 2002));
        assert!(tree.contains(DVec3::ZERO) && !tree.is_clear(DVec3::ZERO, DVec3::new(0.3, 0.1, 0.9)));
        let core = Solid::cuboid(DAffine3::from_scale(DVec3::splat(0.1)), 1).unwrap();
        assert!(!solid.difference(&core).unwrap().contains(DVec3::ZERO));
    };
    std::thread::Builder::new().stack_size(96 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn what_is_not_a_polygon_is_refused() {
    let polygon =
        |corners: &[[f64; 3]]| Polygon::new(corners.iter().map(|&corner| corner.into()).collect(), 0).map(drop);
    for corners in [&[][..], &[[0.0; 3], [1.0; 3], [2.0; 3]], &[[0.0; 3], [1.0, 0.0, 0.0], [f64::NAN; 3]]] {
        assert_eq!(polygon(corners), Err(BspError::Degenerate));
    }
    for last in [[0.0, 2.0, 0.5], [1.5, 0.5, 0.0]] {
        assert_eq!(polygon(&[[0.0; 3], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], last]), Err(BspError::NotConvex));
    }
    assert_eq!(Solid::cylinder(2, DAffine3::IDENTITY, 0).err(), Some(BspError::Degenerate));
    let empty = Bsp::new(Vec::new(), Splitter::Random).unwrap();
    assert!(!empty.contains(DVec3::ZERO) && empty.is_clear(DVec3::ZERO, DVec3::ONE));
}
