mod queries;

use crate::Dice;
use froxel::glam::{Affine3A, Quat, UVec2, Vec3};
use froxel::scene::{AlphaMode, Camera, Material, Motion, Object, Scene, Settings, Shape, Value};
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

/// Takes `key=value` pairs with spaces between them.
fn with(mut settings: Settings, changes: &str) -> Settings {
    let pairs = changes.split(' ').filter_map(|change| change.split_once('='));
    pairs.for_each(|(key, value)| settings.set(key, &Value::parse(value)).unwrap());
    settings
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
    let choices = [
        "culling=none",
        "culling=flat",
        "culling=grid",
        "culling=grid grid.cell_size=3",
        "culling=octree",
        "culling=octree octree.form=linear",
        "culling=octree octree.straddlers=repeated octree.capacity=2 octree.depth=5",
        "culling=quadtree octree.looseness=1",
        "culling=quadtree quadtree.form=linear",
        "culling=quadtree quadtree.form=point",
        "culling=rtree",
        "culling=rtree rtree.loading=insertion",
        "culling=spheretree",
        "culling=hgrid",
        "culling=kdtree",
        "culling=kdtree kdtree.axis=variance kdtree.split=sah kdtree.leaf_size=1",
        "culling=bvh",
        "culling=bvh bvh.form=wide bvh.builder=lbvh",
        "culling=bvh bvh.form=dynamic",
        "culling=bvh bvh.builder=ploc bvh.leaf_size=1",
    ];
    scene.objects[1].hidden = true;
    let mut lives = choices.map(|choice| {
        // Switched while it runs, as the overlay does.
        let mut live = LiveScene::new(scene.clone(), 0.0).unwrap();
        live.set_settings(with(scene.settings, choice)).unwrap();
        live
    });
    let mut costs = Vec::new();
    for step in 0..30 {
        lives.iter_mut().for_each(|live| live.set_time(0.37 * f64::from(step)));
        let camera = Camera::looking(dice.point(40.0), dice.point(10.0));
        let (frustum, [all, culled @ ..]) =
            (camera.view(UVec2::new(16, 9)).frustum(), lives.each_ref().map(|live| drawn(live, &camera)));
        let in_view: Vec<_> =
            all.objects().iter().copied().filter(|&object| frustum.overlaps(&lives[0].object_bounds(object))).collect();
        assert!(all.objects().len() == 2999 && (100..2900).contains(&in_view.len()));
        culled.iter().zip(&choices[1..]).for_each(|(list, choice)| assert!(list.objects() == in_view, "{choice}"));
        costs = culled.iter().map(|list| (list.cull_cost().nodes_tested, list.cull_cost().items_tested)).collect();
    }
    costs.sort_unstable();
    assert!(costs.is_sorted_by(|a, b| a < b), "each choice must make another structure: {costs:?}");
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

#[test]
fn scattered_decals_are_not_buried() {
    let mut scene = Scene::default();
    let (mesh, material) = (scene.add_mesh(Shape::Box.mesh()), scene.add_material(Material::default()));
    // A third of the area is that of the inner box.
    let boxes = [10.0, 7.0].map(|side| Object::new(mesh, material, Affine3A::from_scale(Vec3::splat(side))));
    (scene.objects, scene.settings.scatter_decals) = (boxes.into(), 300);
    let live = LiveScene::new(scene, 0.0).unwrap();
    assert!(live.scene().decals.iter().filter(|decal| decal.volume.center.abs().max_element() < 4.9).count() < 3);
}

#[test]
fn the_lab_follows_its_settings_while_it_runs() {
    let mut live = LiveScene::new(froxel::catalog::scene("lab").unwrap(), 0.0).unwrap();
    let mut centers = |changes: &str, seconds: f64| {
        live.set_settings(with(live.scene().settings, changes)).unwrap();
        live.set_time(seconds);
        Vec::from_iter((0..live.scene().objects.len() as u32).map(|object| live.object_bounds(object).center()))
    };
    let cells_used = |centers: &[Vec3]| {
        centers.iter().map(|center| (*center / 12.0).floor().as_ivec3()).collect::<std::collections::HashSet<_>>().len()
    };
    let (uniform, clumps) = (centers("scatter.objects=3000", 0.0), centers("scatter.layout=clumps", 0.0));
    assert!(uniform.len() == 3000 && cells_used(&uniform) > 3 * cells_used(&clumps));
    let shell = centers("scatter.layout=shell", 0.0);
    assert!(shell.iter().all(|center| (center.length() - shell[0].length()).abs() < 0.01));
    assert!(centers("", 1.0) == shell && centers("scatter.moving=true", 1.0) != centers("", 2.0));
    assert_eq!(centers("scatter.layout=uniform scatter.moving=false", 0.0), uniform);
    assert_eq!((live.scene().meshes().len(), live.into_scene().objects.len()), (3, 0));
}
