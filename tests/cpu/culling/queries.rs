//! Picking, walking and the other questions about a live scene.

use super::{crowd, with};
use crate::Dice;
use froxel::geometry::Ray;
use froxel::glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use froxel::scene::{Camera, Light, LightKind, Material, Motion, Object, Scene, Shape};
use froxel::visibility::LiveScene;
use froxel::visibility::queries::{Surfaces, Walker, compare_structures, nearest_lights, overlapping_lights};

/// Takes each box's centre and size.
fn of_boxes(boxes: impl IntoIterator<Item = ([f32; 3], [f32; 3])>) -> Scene {
    let mut scene = Scene::default();
    let (mesh, material) = (scene.add_mesh(Shape::Box.mesh()), scene.add_material(Material::default()));
    for (center, size) in boxes {
        let transform = Affine3A::from_scale_rotation_translation(size.into(), Quat::IDENTITY, center.into());
        scene.objects.push(Object::new(mesh, material, transform));
    }
    scene
}

#[test]
fn a_pick_finds_the_first_visible_object_as_it_moves() {
    let mut scene =
        of_boxes([([0.0, 0.0, 3.0], [1.0; 3]), ([-4.0, 0.0, 1.0], [-1.0, 1.0, 1.0]), ([0.0, 0.0, -2.0], [2.0; 3])]);
    (scene.objects[0].hidden, scene.objects[1].motion) = (true, Some(Motion::orbit(4.0, 2.0, 0.0)));
    let (mut live, mut surfaces) = (LiveScene::new(scene, 0.0).unwrap(), Surfaces::default());
    let view = Camera::looking(Vec3::new(0.1, 0.2, 9.0), Vec3::new(0.1, 0.2, 0.0)).view(UVec2::ONE);
    for (seconds, object, z) in [(0.0, 1, 1.5), (1.0, 2, -1.0), (2.0, 1, 1.5)] {
        live.set_time(seconds);
        let pick = surfaces.pick(&live, &view.ray_at(Vec2::ZERO)).unwrap();
        assert!(pick.object == object && pick.point.distance(Vec3::new(0.1, 0.2, z)) < 1e-4, "{pick:?}");
        assert_eq!(
            (pick.normal, surfaces.tree(&live).triangle(object, pick.triangle).unwrap().normal()),
            (Vec3::Z, Vec3::Z)
        );
    }
    assert_eq!(surfaces.pick(&live, &view.ray_at(Vec2::ONE)), None);
    live.set_settings(with(live.scene().settings, "scatter.objects=50")).unwrap();
    let last = live.object_bounds(52).center();
    assert!(surfaces.pick(&live, &Ray::new(last, Vec3::Y)).is_some_and(|pick| pick.distance < 0.5));
}

#[test]
fn a_walker_falls_slides_climbs_and_is_stopped() {
    let (floor, wall) = (([0.0, -0.5, 0.0], [40.0, 1.0, 40.0]), ([5.0, 2.0, 0.0], [0.01, 4.0, 40.0]));
    let (table, beam) = (([0.0, 0.4, 5.0], [2.0, 0.8, 2.0]), ([0.0, 1.6, -5.0], [2.0, 0.2, 2.0]));
    let stairs = (0..10).map(|step| {
        ([-10.0 - 0.14 * step as f32, 0.09 + 0.18 * step as f32, 0.0], [10.0 - 0.28 * step as f32, 0.18, 2.0])
    });
    let live = LiveScene::new(of_boxes([floor, wall, table, beam].into_iter().chain(stairs)), 0.0).unwrap();
    let mut surfaces = Surfaces::default();
    let tree = surfaces.tree(&live);
    for frames in [4, 120] {
        let check = |start: [f32; 3], way: [f32; 3], end: [f32; 3]| {
            let (mut walker, share) = (Walker::default(), 1.0 / frames as f32);
            let eye = (0..frames)
                .fold(Vec3::from(start), |eye, _| walker.step(tree, eye, share * Vec3::from(way), 2.0 * share));
            assert!(eye.distance(end.into()) < 0.02 && !walker.is_falling(), "{start:?} by {way:?} ends at {eye}");
        };
        check([0.0, 9.0, 0.0], [0.0; 3], [0.0, 1.7, 0.0]);
        check([0.0, 1.7, 0.0], [30.0, 5.0, 9.0], [4.695, 1.7, 9.0]);
        check([0.0, 1.7, 0.0], [0.0, 0.0, 9.0], [0.0, 1.7, 3.7]);
        check([0.0, 1.7, 0.0], [0.0, 0.0, -9.0], [0.0, 1.7, -3.7]);
        check([0.0, 1.7, 0.0], [-12.0, 0.0, 0.0], [-12.0, 3.5, 0.0]);
        check([-12.0, 3.5, 0.0], [12.0, 0.0, 0.0], [0.0, 1.7, 0.0]);
        check([-12.0, 3.5, 0.0], [0.0, 0.0, 5.0], [-12.0, 1.7, 5.0]);
        check([5.0, 1.7, 0.0], [0.0, 0.0, 2.0], [5.0, 1.7, 2.0]);
        check([30.0, 5.0, 0.0], [1.0, 0.0, 0.0], [31.0, 5.0, 0.0]);
    }
    let fallen = 9.0 - Walker::default().step(tree, 9.0 * Vec3::Y, Vec3::ZERO, 1.0).y;
    assert!((fallen - 4.905).abs() < 1e-3);
}

#[test]
fn nearest_and_overlapping_lights_are_those_of_brute_force() {
    let (dice, mut scene) = (&mut Dice::new(0), Scene::default());
    scene.lights.push(Light::new(LightKind::Directional, Vec3::ZERO, 1.0));
    for _ in 0..400 {
        let mut light = Light::new(LightKind::Point, dice.point(20.0), 1.0);
        (light.range, light.motion) =
            (Some(dice.between(0.5, 3.0)), Some(Motion::orbit(dice.between(0.0, 5.0), 3.0, 0.0)));
        scene.lights.push(light);
    }
    let (live, points) = (LiveScene::new(scene, 1.0).unwrap(), [(); 20].map(|()| dice.point(25.0)));
    let lights = &live.scene().lights;
    let (place, range) =
        (|light: u32| lights[light as usize].position_at(1.0), |light: u32| lights[light as usize].range.unwrap());
    for (point, nearest) in points.into_iter().zip(nearest_lights(&live, &points, 5)) {
        let mut all: Vec<_> = (1..=400).collect();
        all.sort_by(|&a, &b| place(a).distance(point).total_cmp(&place(b).distance(point)));
        assert_eq!(Vec::from_iter(nearest.iter().map(|hit| hit.item)), all[..5]);
    }
    let pairs = (1..=400).flat_map(|a| (a + 1..=400).map(move |b| [a, b]));
    let expected: Vec<_> = pairs.filter(|&[a, b]| place(a).distance(place(b)) <= range(a) + range(b)).collect();
    assert_eq!(
        (overlapping_lights(&live, usize::MAX), overlapping_lights(&live, 20)),
        (expected.clone(), expected[..20].into())
    );
}

#[test]
fn the_comparison_measures_every_structure_and_finds_each_right() {
    let mut scene = crowd(&mut Dice::new(0), 300, 15.0);
    scene.settings.scatter_lights = 100;
    let (live, view) =
        (LiveScene::new(scene, 0.0).unwrap(), Camera::looking(Vec3::splat(14.0), Vec3::ZERO).view(UVec2::ONE));
    let comparison = compare_structures(&live, &view, |_| ());
    let tables: Vec<_> = comparison.rows.chunk_by(|a, b| a.items == b.items).collect();
    let shapes: Vec<_> = tables.iter().map(|table| (table[0].items, table[0].item_count, table.len())).collect();
    assert_eq!(
        shapes,
        [("objects", 300, 23), ("lights", 100, 23), ("triangles", 2100, 10), ("voxels", shapes[3].1, 3)]
    );
    for row in &comparison.rows {
        let is_flat = matches!(&*row.structure, "brute force" | "flat");
        assert!(row.is_right && is_flat == (row.tests_per_query == row.item_count as f64), "{comparison}");
    }
    assert_eq!(comparison.to_string().matches("right\n").count(), 59);
    assert!(compare_structures(&LiveScene::new(Scene::default(), 0.0).unwrap(), &view, |_| ()).rows.is_empty());
}
