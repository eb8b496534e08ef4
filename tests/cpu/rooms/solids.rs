use super::{assert_closed, meet};
use crate::Dice;
use froxel::glam::{DAffine3, DVec2, DVec3, Quat, Vec3, Vec3Swizzles};
use froxel::spatial::bsp::{Operation, Solid};

const OPERATIONS: [Operation; 3] = [Operation::Union, Operation::Intersection, Operation::Difference];
const SIDES: u16 = 8;

struct Shape {
    kind: usize,
    world_from_unit: DAffine3,
}

impl Shape {
    /// On a lattice, faces, edges and corners coincide all the time. Its step is not exact in an `f32`.
    fn new(dice: &mut Dice, is_on_lattice: bool, turn_of_all: Quat) -> Self {
        let mut steps = |count: usize| 0.3 * Vec3::from([0; 3].map(|_| dice.index(count) as f32));
        let (center, size, rotation) = match is_on_lattice {
            true => (
                steps(4) - 0.3,
                2.0 * steps(3) + 0.6,
                Quat::from_axis_angle(Vec3::AXES[dice.index(3)], 90f32.to_radians()),
            ),
            false => (
                dice.point(0.5),
                dice.point(0.6) + 1.2,
                Quat::from_axis_angle(dice.direction(), dice.between(0.0, 6.0)),
            ),
        };
        let (size, rotation) =
            (size.with_x(size.x * [1.0, -1.0][dice.index(2)]), (turn_of_all * rotation).as_dquat().normalize());
        let world_from_unit =
            DAffine3::from_scale_rotation_translation(size.as_dvec3(), rotation, (turn_of_all * center).as_dvec3());
        Self { kind: dice.index(3), world_from_unit }
    }

    fn solid(&self) -> Solid {
        let make = [Solid::cuboid, Solid::wedge, |transform, tag| Solid::cylinder(SIDES, transform, tag)][self.kind];
        make(self.world_from_unit, 0).unwrap()
    }

    /// Negative inside, and near zero on the surface.
    fn excess(&self, point: DVec3) -> f64 {
        let (point, half_step) =
            (self.world_from_unit.inverse().transform_point3(point), std::f64::consts::PI / f64::from(SIDES));
        let beyond_side =
            |side| DVec2::from_angle(half_step * f64::from(2 * side + 1)).dot(point.xz()) - 0.5 * half_step.cos();
        let own = [f64::MIN, point.y + point.z, (0..SIDES).map(beyond_side).fold(f64::MIN, f64::max)][self.kind];
        own.max(point.abs().max_element() - 0.5)
    }
}

#[test]
fn every_result_agrees_with_point_membership_and_is_closed() {
    let mut inside = 0;
    for case in 0..450 {
        let (dice, is_on_lattice) = (&mut Dice::new(case), case / 3 % 3 > 0);
        let turn_of_all = if case / 3 % 3 == 2 {
            Quat::from_axis_angle(dice.direction(), dice.between(0.0, 6.0))
        } else {
            Quat::IDENTITY
        };
        let (mut steps, mut result) = (Vec::new(), Solid::new(Vec::new()).unwrap());
        for operation in
            [Operation::Union, OPERATIONS[case as usize % 3], OPERATIONS[dice.index(3)], Operation::Difference]
        {
            let shape = Shape::new(dice, is_on_lattice, turn_of_all);
            result = result.apply(operation, &shape.solid()).unwrap();
            steps.push((operation, shape));

            let surface = result.surface();
            let triangles = surface.faces.iter().flat_map(|face| face.triangles.iter().copied());
            assert_closed(triangles.clone());
            let triangles: Vec<_> =
                triangles.map(|corners| corners.map(|point| surface.points[point as usize])).collect();
            for _ in 0..60 {
                let (point, direction) = (dice.point(1.2).as_dvec3(), dice.point(1.0).as_dvec3());
                if steps.iter().all(|(_, shape)| shape.excess(point).abs() > 1e-4) {
                    let expected = steps.iter().fold(false, |so_far, (operation, shape)| match operation {
                        Operation::Union => so_far || shape.excess(point) < 0.0,
                        Operation::Intersection => so_far && shape.excess(point) < 0.0,
                        Operation::Difference => so_far && shape.excess(point) > 0.0,
                    });
                    // Along a ray, ways out and ways in must take turns: a doubled or an inner face would break that.
                    let mut hits: Vec<_> =
                        triangles.iter().filter_map(|&t| meet(point, direction, t)).filter(|hit| hit.0 > 0.0).collect();
                    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
                    assert!(
                        hits.iter().rev().enumerate().all(|(i, hit)| hit.1 == (i % 2 == 1)),
                        "case {case}: {hits:?}"
                    );
                    assert_eq!([result.contains(point), hits.len() % 2 == 1], [expected; 2], "case {case} at {point}");
                    inside += usize::from(expected);
                }
            }
        }
    }
    assert!(inside > 3000);
}

#[test]
fn faces_in_one_plane_are_kept_once_or_not_at_all() {
    let cube = |x| Solid::cuboid(DAffine3::from_translation(DVec3::X * x), 0).unwrap();
    for (x, expected) in
        [(0.0, [6.0, 6.0, 0.0]), (0.5, [8.0, 4.0, 4.0]), (1.0, [10.0, 0.0, 6.0]), (3.0, [12.0, 0.0, 6.0])]
    {
        let results = [cube(0.0).union(&cube(x)), cube(0.0).intersection(&cube(x)), cube(0.0).difference(&cube(x))];
        assert_eq!(
            results.map(|result| result.unwrap().faces().iter().map(|face| face.area()).sum::<f64>()),
            expected,
            "at {x}"
        );
    }
}
