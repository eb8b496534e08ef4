use crate::Dice;
use froxel::glam::{Affine3A, Quat, UVec2, Vec3};
use froxel::scene::{AlphaMode, Camera, Culling, Material, Motion, Object, Scene, Shape};
use froxel::visibility::{DrawList, LiveScene};

/// Two meshes, many colours, and some objects that move, mirror or blend.
fn crowd(dice: &mut Dice, count: usize, reach: f32) -> Scene {
    let mut scene = Scene::default();
    let meshes = [Shape::Box, Shape::Plane].map(|shape| scene.add_mesh(shape.mesh()));
    for i in 0..count {
        let mut material = Material::new(dice.point(1.0).abs(), 0.0, 0.5);
        material.alpha_mode = if i % 50 == 0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        let scale = Vec3::new(if i % 7 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0) * dice.scale(0.1, 3.0);
        let transform = Affine3A::from_scale_rotation_translation(
            scale,
            Quat::from_axis_angle(dice.direction(), 1.0),
            dice.point(reach),
        );
        let mut object = Object::new(meshes[i % 2], scene.add_material(material), transform);
        object.motion = (i % 5 == 0).then(|| Motion::orbit(dice.scale(0.1, 300.0), 10.0, 0.0));
        scene.objects.push(object);
    }
    scene
}

fn drawn(live: &LiveScene, camera: &Camera) -> DrawList {
    let mut list = DrawList::default();
    list.fill(live, &camera.view(UVec2::new(16, 9)), |_| true);
    list
}

#[test]
fn every_structure_draws_the_objects_in_view_in_the_same_order() {
    let dice = &mut Dice::new(0);
    let mut scene = crowd(dice, 3000, 60.0);
    let mut lives = [Culling::None, Culling::Octree, Culling::Flat].map(|culling| {
        scene.settings.culling = culling;
        LiveScene::new(scene.clone(), 0.0).unwrap()
    });
    for step in 0..30 {
        lives.iter_mut().for_each(|live| live.set_time(0.37 * f64::from(step)));
        let camera = Camera::looking(dice.point(50.0), dice.point(10.0));
        let (frustum, [all, by_octree, by_scan]) =
            (camera.view(UVec2::new(16, 9)).frustum(), lives.each_ref().map(|live| drawn(live, &camera)));
        let in_view: Vec<_> =
            all.objects().iter().copied().filter(|&object| frustum.overlaps(&lives[0].object_bounds(object))).collect();
        assert!(all.objects().len() == 3000 && (100..2900).contains(&in_view.len()));
        assert_eq!((by_octree.objects(), by_scan.objects()), (&in_view[..], &in_view[..]));
    }
}

#[test]
fn opaque_objects_are_instanced_and_blended_ones_come_from_far_to_near() {
    let live = LiveScene::new(crowd(&mut Dice::new(0), 1000, 20.0), 0.0).unwrap();
    let camera = Camera::looking(Vec3::new(0.0, 0.0, 60.0), Vec3::ZERO);
    let list = drawn(&live, &camera);
    assert_eq!(list.opaque().len(), 4, "two meshes, each plain and mirrored");
    let blended = &list.objects()[list.transparent()[0].instances.start as usize..];
    assert!(blended.len() > 5 && blended.is_sorted_by_key(|&object| live.object_bounds(object).center().z));
}

#[test]
fn the_work_of_culling_follows_what_is_in_view() {
    let live = LiveScene::new(crowd(&mut Dice::new(0), 100_000, 500.0), 0.0).unwrap();
    let mut camera = Camera::default();
    camera.far = 150.0;
    let cost = drawn(&live, &camera).cull_cost();
    assert!(cost.items_tested + cost.nodes_tested < 2500, "{cost:?}");
}

#[test]
fn a_seed_scatters_the_same_items_and_decals_lie_on_surfaces() {
    let scattered = |seed| {
        let mut scene = Scene::default();
        let (mesh, material) = (scene.add_mesh(Shape::Box.mesh()), scene.add_material(Material::default()));
        scene.objects.push(Object::new(mesh, material, Affine3A::from_scale(Vec3::new(200.0, 2.0, 100.0))));
        let settings = &mut scene.settings;
        (settings.scatter_lights, settings.scatter_decals, settings.scatter_probes, settings.scatter_seed) =
            (50, 40, 3, seed);
        LiveScene::new(scene, 0.0).unwrap()
    };
    let (live, again, other) = (scattered(1), scattered(1), scattered(2));
    let scene = live.scene();
    assert_eq!((scene.lights.len(), scene.decals.len(), scene.probes.len()), (50, 40, 3));
    assert!(
        scene.lights == again.scene().lights
            && scene.decals == again.scene().decals
            && scene.lights != other.scene().lights
    );
    assert!(scene.lights.iter().all(|light| light.motion.is_some() && (10.0..100.0).contains(&light.range.unwrap())));
    for decal in &scene.decals {
        let (on_unit_box, facing) =
            (decal.volume.center / Vec3::new(100.0, 1.0, 50.0), decal.volume.rotation * Vec3::Z);
        assert!((on_unit_box.dot(facing) - 1.0).abs() < 1e-3, "{decal:?}");
    }
    assert!(live.into_scene().lights.is_empty());
}

#[test]
fn the_foundry_has_what_it_promises() {
    let scene = froxel::catalog::scene("foundry").unwrap();
    assert_eq!(scene.validate(), Ok(()));
    assert!(
        scene.lights.len() >= 300 && scene.decals.len() >= 1200 && scene.probes.len() == 16 && scene.tour.is_some()
    );
}
