//! The tests that brute force itself rests on, against known answers and dense sampling.

use crate::Dice;
use froxel::geometry::{Aabb, Capsule, Ray, Triangle};
use froxel::glam::Vec3;
use froxel::spatial::{Region, TriangleRegion};

fn random_triangle(dice: &mut Dice) -> Triangle {
    let [a, b, c] = [(); 3].map(|()| dice.point(2.0));
    [a, b, [c, c, c, a, a.lerp(b, 0.3)][dice.index(5)]].into()
}

fn points_of(triangle: &Triangle) -> impl Iterator<Item = Vec3> {
    let [a, b, c] = triangle.corners;
    (0..=40).flat_map(move |i| (0..=40).map(move |j| a.lerp(b.lerp(c, j as f32 / 40.0), i as f32 / 40.0)))
}

fn least(distances: impl Iterator<Item = f32>) -> f32 {
    distances.fold(f32::INFINITY, f32::min)
}

#[test]
fn the_slab_test_is_right_for_zeros_of_either_sign() {
    let unit = Aabb { min: Vec3::ZERO, max: Vec3::ONE };
    for (axis, zero) in (0..3).flat_map(|axis| [(axis, 0.0), (axis, -0.0)]) {
        for (across, expected) in
            [(-1e-6, None), (-0.0, Some(2.0)), (0.0, Some(2.0)), (1.0, Some(2.0)), (1.000001, None)]
        {
            let (mut origin, mut direction) = (Vec3::splat(across), Vec3::splat(zero));
            (origin[axis], direction[axis]) = (-2.0, 1.0);
            assert_eq!(Ray::new(origin, direction).entry(&unit), expected);
            assert_eq!(Ray::new(origin, -direction).entry(&unit), None);
            assert_eq!(Ray::new(origin, direction).up_to(1.99).entry(&unit), None);
        }
    }
    assert_eq!(Ray::new(Vec3::ONE, Vec3::ZERO).entry(&unit), Some(0.0));
    assert_eq!(Ray::new(Vec3::ZERO, Vec3::X).entry(&Aabb::EMPTY), None);
}

#[test]
fn a_ray_crosses_a_triangle_where_it_was_aimed() {
    let dice = &mut Dice::new(0);
    for _ in 0..2000 {
        let (corners @ [a, b, c], origin) = ([(); 3].map(|()| dice.point(2.0)), dice.point(9.0));
        let (u, v, triangle) = (dice.between(-0.5, 1.0), dice.between(-0.5, 1.0), Triangle::from(corners));
        let direction = 0.5 * (a + u * (b - a) + v * (c - a) - origin);
        let (depth, crossing) = (u.min(v).min(1.0 - u - v), Ray::new(origin, direction).crossing(&triangle));
        if depth.abs() > 0.01 && (b - a).cross(c - a).dot(direction.normalize()).abs() > 0.1 {
            assert_eq!(crossing.is_some(), depth > 0.0);
            assert!(crossing.is_none_or(|at| (at.distance - 2.0).abs() + at.weights.distance((u, v).into()) < 1e-2));
            assert_eq!(Ray::new(origin, -direction).crossing(&triangle), None);
        }
    }
}

#[test]
fn closest_points_and_overlaps_match_dense_sampling() {
    let dice = &mut Dice::new(0);
    for _ in 0..300 {
        let (triangle, start, bounds) =
            (random_triangle(dice), dice.point(3.0), Aabb::around(dice.point(1.0), dice.point(1.0).abs()));
        let capsule = |radius, end| Capsule { start, end, radius };
        let end = start + dice.direction() * [0.0, 4.0, 4.0][dice.index(3)];
        let axis = || (0..=400).map(|i| start.lerp(end, i as f32 / 400.0));

        let sampled = least(points_of(&triangle).map(|point| point.distance(start)));
        assert!((-1e-5..0.15).contains(&(sampled - triangle.closest_point(start).distance(start))));

        let to_box = least(axis().map(|point| point.distance(point.clamp(bounds.min, bounds.max))));
        assert!(capsule(to_box + 1e-4, end).touches(&bounds) && !capsule(to_box - 0.011, end).touches(&bounds));
        let to_triangle = least(axis().map(|point| point.distance(triangle.closest_point(point))));
        assert!(capsule(to_triangle + 1e-4, end).touches_triangle(&triangle));
        assert!(!capsule(to_triangle - 0.011, end).touches_triangle(&triangle));

        let gap = least(points_of(&triangle).map(|point| (bounds.min - point).max(point - bounds.max).max_element()));
        assert!(triangle.overlaps(&bounds.grown(gap + 1e-4)));
        assert!(!bounds.grown(gap - 0.15).is_valid() || !triangle.overlaps(&bounds.grown(gap - 0.15)));

        let (frustum, far_triangle) = (super::random_frustum(dice), Triangle::from(triangle.corners.map(|x| 20.0 * x)));
        let outside = |point: Vec3| -least(frustum.planes().iter().map(|plane| plane.dot(point.extend(1.0))));
        let gap = least(points_of(&far_triangle).map(outside));
        assert!((-1e-3..3.0).contains(&gap) || frustum.touches_triangle(&far_triangle) == (gap < 0.0));
    }
}
