use super::meet;
use crate::Dice;
use froxel::glam::{Affine3A, Quat, UVec2, Vec3};
use froxel::scene::*;
use froxel::visibility::{DrawList, LiveScene};

fn add_glass(scene: &mut Scene, shape: Shape, world_from_mesh: Affine3A) -> &mut Object {
    let mut material = Material::default();
    material.alpha_mode = AlphaMode::Blend;
    let (mesh, material) = (scene.add_mesh(shape.mesh()), scene.add_material(material));
    scene.objects.push_mut(Object::new(mesh, material, world_from_mesh))
}

/// The distance and the object of each triangle that a ray from the eye meets, in the order of drawing.
fn layers(live: &LiveScene, list: &DrawList, direction: Vec3) -> Vec<(f64, u32)> {
    let (scene, mut layers) = (live.scene(), Vec::new());
    for (draw, instance) in list.transparent().iter().flat_map(|draw| draw.instances.clone().map(move |i| (draw, i))) {
        let (mesh, object) = (&scene.meshes()[draw.mesh.index()], list.objects()[instance as usize]);
        let world_from_mesh = scene.objects[object as usize].world_from_mesh_at(0.0).as_daffine3();
        for corners in mesh.indices()[draw.indices.start as usize..draw.indices.end as usize].as_chunks::<3>().0 {
            let corners =
                corners.map(|i| world_from_mesh.transform_point3(mesh.vertices()[i as usize].position.as_dvec3()));
            layers.extend(
                meet(scene.camera.position.as_dvec3(), direction.as_dvec3(), corners).map(|hit| (hit.0, object)),
            );
        }
    }
    layers
}

fn drawn(scene: &Scene) -> (LiveScene, DrawList) {
    let (live, mut list) = (LiveScene::new(scene.clone(), 0.0).unwrap(), DrawList::default());
    list.fill(&live, &scene.camera.view(UVec2::ONE), |_| true);
    (live, list)
}

#[test]
fn crossing_glass_is_drawn_from_far_to_near_at_every_pixel() {
    let mut sorted_wrongly = 0;
    for case in 0..20 {
        let (dice, mut scene) = (&mut Dice::new(case), Scene::default());
        let middle = Vec3::splat([0.0, 5e5][case as usize % 2]);
        for shape in [Shape::Plane, Shape::Plane, Shape::Plane, Shape::Box, Shape::Box, Shape::Cylinder] {
            let rotation = Quat::from_axis_angle(dice.direction(), dice.between(0.0, 6.0));
            let scale = (dice.point(1.0) + 2.5) * [1.0, -1.0][dice.index(2)];
            add_glass(
                &mut scene,
                shape,
                Affine3A::from_scale_rotation_translation(scale, rotation, middle + dice.point(1.0)),
            );
        }
        scene.camera = Camera::looking(middle + 10.0 * dice.direction(), middle);
        let (live, exact) = drawn(&scene);
        scene.settings.exact_glass = false;
        let (_, sorted) = drawn(&scene);
        assert_eq!(exact.objects(), sorted.objects());
        for _ in 0..100 {
            let direction = (dice.point(1.5) - (scene.camera.position - middle)).normalize();
            let (exact, sorted) = (layers(&live, &exact, direction), layers(&live, &sorted, direction));
            let is_ordered = |layers: &[(f64, u32)]| layers.is_sorted_by(|a, b| a.0 > b.0 - 1e-3);
            assert!(exact.len() == sorted.len() && is_ordered(&exact), "case {case}: {exact:?} for {sorted:?}");
            sorted_wrongly += usize::from(!is_ordered(&sorted));
        }
    }
    assert!(sorted_wrongly > 500);
}

#[test]
fn large_and_moving_objects_are_drawn_whole_between_the_fragments() {
    let mut scene = Scene::default();
    let at =
        |y: f32, size: f32| Affine3A::from_scale_rotation_translation(Vec3::splat(size), Quat::IDENTITY, y * Vec3::Y);
    // The panes' centres are far to one side, where sorting would take them for the farthest.
    for y in [0.0, 2.0] {
        add_glass(&mut scene, Shape::Plane, Affine3A::from_translation(20.0 * Vec3::X) * at(y, 50.0));
    }
    add_glass(&mut scene, Shape::Sphere, at(1.0, 0.8));
    add_glass(&mut scene, Shape::Box, at(3.0, 0.5)).motion = Some(Motion::orbit(0.01, 1.0, 0.0));
    scene.camera = Camera::looking(Vec3::new(-1.0, 10.0, 0.1), Vec3::ZERO);
    let (live, list) = drawn(&scene);
    let order: Vec<_> = layers(&live, &list, Vec3::new(0.95, -9.0, -0.07)).iter().map(|layer| layer.1).collect();
    assert_eq!(order, [0, 2, 2, 1, 3, 3]);
    assert!([2, 3].iter().all(|&own| list.transparent().iter().any(|draw| draw.mesh == scene.objects[own].mesh)));
    assert_eq!(live.into_scene().meshes(), scene.meshes());
}
