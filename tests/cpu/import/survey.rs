//! Models in survey coordinates, each against the same model at the origin.

use super::support::*;
use froxel::glam::{DMat4, DQuat, DVec3, Vec3, dvec3};
use froxel::import::LoadOptions;
use froxel::scene::{Camera, Scene};
use serde_json::json;

/// No `f32` holds its second coordinate to within 0.1 m.
const SITE: DVec3 = dvec3(431_207.37, 5_402_318.21, 112.4);
/// Binary data is `f32`, so there a site must be one that it holds.
const ROUND_SITE: DVec3 = dvec3(431_207.0, 5_402_318.0, 112.0);
const SAIL: [DVec3; 3] = [DVec3::ZERO, dvec3(0.31, 0.02, 0.0), dvec3(0.05, 0.43, 0.11)];

fn obj(site: DVec3) -> String {
    let vertex = |corner: DVec3| format!("v {} {} {}\n", site.x + corner.x, site.y + corner.y, site.z + corner.z);
    // The unused vertex must not count.
    format!("{}v 0 0 0\nf 1 2 3\n", SAIL.map(vertex).concat())
}

fn moving() -> LoadOptions<'static> {
    let mut options = LoadOptions::default();
    options.move_origin = true;
    options
}

fn moved(gltf: &Gltf) -> Scene {
    clean(Folder::new().load_with("model.glb", gltf.glb(), moving()))
}

/// Every position of a scene.
fn points(scene: &Scene) -> Vec<Vec3> {
    let mut points: Vec<_> = (0..scene.objects.len()).flat_map(|object| corners(scene, object)).collect();
    points.extend(scene.lights.iter().map(|light| light.position));
    points.extend(scene.decals.iter().map(|decal| decal.volume.center));
    points.extend(scene.probes.iter().map(|probe| probe.volume.center));
    points.extend(scene.brushes.iter().map(|brush| brush.volume.center));
    points.extend(scene.tour.iter().flat_map(|tour| &tour.stops).flat_map(|stop| [stop.0, stop.1]));
    let Camera { position, look_at, .. } = scene.camera;
    points.extend([position, position + (look_at - position).normalize()]);
    points
}

/// The far scene is the near one, moved by `shift` in the coordinates of its file.
#[track_caller]
fn assert_moved(near: &Scene, far: &Scene, shift: DVec3) {
    assert_eq!(near.origin(), DVec3::ZERO);
    assert_eq!(points(near).len(), points(far).len());
    for (expected, actual) in points(near).into_iter().zip(points(far)) {
        assert!(actual.length() < 100.0, "{actual} is too far out to be drawn well");
        assert_close((far.position_in_file(actual) - shift).as_vec3(), expected);
    }
}

#[test]
fn a_bare_obj_keeps_its_shape_and_its_framing() {
    let load = |site| clean(Folder::new().load_with("model.obj", obj(site), moving()));
    assert_moved(&load(DVec3::ZERO), &load(SITE), SITE);
    assert_moved(&load(DVec3::ZERO), &load(-SITE), -SITE);
}

#[test]
fn nested_and_turned_nodes_keep_their_meshes_lights_and_cameras_together() {
    let turn = DQuat::from_rotation_x(-1.2);
    let load = |site: DVec3, as_matrix: bool| {
        let mut nodes = json!([
            { "rotation": turn.to_array(), "children": [1, 2, 3] },
            { "mesh": 0 },
            { "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "camera": 0 },
        ]);
        for (node, offset) in (1..).zip(SAIL) {
            if as_matrix {
                nodes[node]["matrix"] = json!(DMat4::from_translation(site + offset).to_cols_array());
            } else {
                nodes[node]["translation"] = json!((site + offset).to_array());
            }
        }
        moved(
            &Gltf::triangle()
                .with("/nodes", nodes)
                .with("/extensions/KHR_lights_punctual/lights", json!([{ "type": "point" }]))
                .with("/cameras", json!([{ "perspective": { "yfov": 1, "znear": 0.1 } }])),
        )
    };
    for as_matrix in [false, true] {
        assert_moved(&load(DVec3::ZERO, as_matrix), &load(SITE, as_matrix), turn * SITE);
    }
}

fn triangle_at(site: DVec3) -> Gltf {
    let mut gltf = Gltf::triangle();
    let positions = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|corner| (site + corner).as_vec3().to_array());
    gltf.attribute("POSITION", "VEC3", positions.as_flattened());
    gltf
}

#[test]
fn far_vertices_are_turned_and_skinned_without_loss() {
    let turn = DQuat::from_rotation_z(0.7);
    let turned = |site| moved(&triangle_at(site).with("/nodes/0/rotation", json!(turn.to_array())));
    assert_moved(&turned(DVec3::ZERO), &turned(ROUND_SITE), turn * ROUND_SITE);

    let skinned = |site: DVec3| {
        let mut gltf = triangle_at(site);
        let joints = gltf.accessor("VEC4", 5121, &[0u8; 12]);
        gltf.set_in_primitive("attributes/JOINTS_0", joints);
        gltf.attribute("WEIGHTS_0", "VEC4", [[1.0, 0.0, 0.0, 0.0]; 3].as_flattened());
        let unbind = gltf.floats("MAT4", &DMat4::from_translation(-site).as_mat4().to_cols_array());
        gltf.set("/skins", json!([{ "joints": [1], "inverseBindMatrices": unbind }]));
        gltf.set("/nodes", json!([{ "mesh": 0, "skin": 0 }, { "translation": site.to_array() }]));
        gltf.clip("/nodes/1/rotation", "LINEAR", "VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.6, 0.8]);
        posed(moved(&gltf), 0.7)
    };
    assert_moved(&skinned(DVec3::ZERO), &skinned(ROUND_SITE), ROUND_SITE);
}

#[test]
fn far_instances_and_keyframes_are_blended_without_loss() {
    let two_places = |site: DVec3| [site, site + dvec3(1.0, 3.0, 2.0)].map(|place| place.as_vec3().to_array());
    let instanced = |site| {
        let mut gltf = Gltf::triangle().with("/nodes/0/translation", json!([0.1, 0.2, 0.3]));
        let translations = gltf.floats("VEC3", two_places(site).as_flattened());
        moved(&gltf.with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", translations))
    };
    assert_moved(&instanced(DVec3::ZERO), &instanced(ROUND_SITE), ROUND_SITE);

    // Only the clip says where the node is.
    let animated = |site| {
        let mut gltf = Gltf::triangle();
        gltf.clip("/nodes/0/translation", "LINEAR", "VEC3", two_places(site).as_flattened());
        posed(moved(&gltf), 0.7)
    };
    assert_moved(&animated(DVec3::ZERO), &animated(ROUND_SITE), ROUND_SITE);
}

#[test]
fn a_scene_file_places_everything_in_the_models_own_coordinates() {
    let load = |site: DVec3, model: &str| {
        let folder = Folder::new();
        folder.write("model.obj", obj(site));
        let [a, b, c] = SAIL.map(|offset| format!("{:?}", (site + offset).to_array()));
        let text = format!(
            "version = 1\n{model}\n[camera]\nposition = {b}\nlook_at = {c}\n[[tour.stop]]\nposition = {c}\nlook_at = {a}
            [[object]]\nshape = 'box'\nposition = {a}\n[[light]]\nposition = {b}\n[[decal]]\nposition = {c}
            [[probe]]\nposition = {a}\n[[brush]]\nposition = {b}"
        );
        clean(folder.load_with("scene.toml", text, moving()))
    };
    for model in [
        "base = 'model.obj'",
        "base = 'model.obj'\n[[override]]\nobject = 0\nposition = [0.1, 0.2, 0.3]",
        "[[object]]\nmodel = 'model.obj'\nposition = [0.1, 0.2, 0.3]",
    ] {
        assert_moved(&load(DVec3::ZERO, model), &load(SITE, model), SITE);
    }
}

#[test]
fn a_far_model_can_be_brought_home_and_does_not_disturb_a_view_of_the_origin() {
    let folder = Folder::new();
    folder.write("far.obj", obj(SITE));
    folder.write("near.obj", obj(DVec3::ZERO));
    let load = |name: &str, keys: &str| {
        clean(folder.load_with("scene.toml", format!("version = 1\n[[object]]\nmodel = '{name}'\n{keys}"), moving()))
    };
    let turn = "rotation = [-90, 0, 0]\nscale = 0.3";
    let home = -0.3 * dvec3(SITE.x, SITE.z, -SITE.y);
    let brought_home = load("far.obj", &format!("{turn}\nposition = {:?}", home.to_array()));
    assert_eq!(brought_home.origin(), DVec3::ZERO);
    assert_moved(&load("near.obj", turn), &brought_home, DVec3::ZERO);

    assert_eq!(load("far.obj", "[camera]\nposition = [0, 1, 5]").origin(), DVec3::ZERO);
}

#[test]
fn framing_does_not_depend_on_where_the_bounds_are() {
    let distance = |center: Vec3| {
        let camera = Camera::framing(froxel::geometry::Aabb::around(center, Vec3::ONE));
        camera.position.distance(camera.look_at)
    };
    assert!((distance(Vec3::splat(100_000.0)) - distance(Vec3::ZERO)).abs() < 0.02);
}

#[test]
fn a_load_keeps_the_files_coordinates_unless_it_is_asked_to_move_the_origin() {
    let site = dvec3(5000.0, 0.0, 0.0);
    let folder = Folder::new();
    let bare = clean(folder.load("model.obj", obj(site)));
    let based = clean(folder.load("scene.toml", "version = 1\nbase = 'model.obj'"));
    for scene in [bare, based, triangle_at(site).scene()] {
        assert_eq!(scene.origin(), DVec3::ZERO);
        assert_eq!(scene.objects[0].world_from_mesh, froxel::glam::Affine3A::IDENTITY);
        assert_eq!(corners(&scene, 0)[0], site.as_vec3());
    }
}

#[test]
fn only_primitives_that_are_near_each_other_share_an_origin() {
    let elsewhere = dvec3(0.1, 0.2, 5000.3);
    let mut gltf = Gltf::triangle();
    let primitives = [ROUND_SITE, elsewhere, ROUND_SITE + 100.0].map(|site| {
        let positions = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|corner| (site + 80.0 * corner).as_vec3().to_array());
        json!({ "attributes": { "POSITION": gltf.floats("VEC3", positions.as_flattened()) } })
    });
    let scene = moved(&gltf.with("/meshes/0/primitives", json!(primitives)));
    assert!(corners(&scene, 1)[0].abs_diff_eq(elsewhere.as_vec3(), 1e-3), "{}", corners(&scene, 1)[0]);
    assert_eq!(scene.objects[0].world_from_mesh, scene.objects[2].world_from_mesh);
}

#[test]
fn the_origin_is_near_the_callers_eye_or_else_the_tour() {
    let folder = Folder::new();
    folder.write("far.obj", obj(SITE));
    let is_moved = |keys: &str, eye: Option<DVec3>| {
        let mut options = moving();
        options.eye = eye;
        let text = format!("version = 1\nbase = 'far.obj'\n{keys}");
        clean(folder.load_with("scene.toml", text, options)).origin() != DVec3::ZERO
    };
    let view = |table: &str, eye: DVec3| format!("{table}\nposition = {:?}\nlook_at = [0, 0, 0]\n", eye.to_array());
    assert!(!is_moved(&view("[[tour.stop]]", DVec3::X), None));
    assert!(is_moved(&(view("[camera]", DVec3::X) + &view("[[tour.stop]]", SITE)), None));
    assert!(is_moved(&view("[[tour.stop]]", DVec3::X), Some(SITE)));
    assert!(!is_moved("", Some(DVec3::X)));
}

#[test]
fn a_stray_part_that_keeps_the_origin_from_moving_gets_a_warning() {
    let stray_face = format!("{}v 1 0 0\nv 0 1 0\nf 4 5 6\n", obj(SITE));
    let nodes = json!([{ "mesh": 0 }, { "mesh": 0, "translation": SITE.to_array() }]);
    let stray_node = Gltf::triangle().with("/nodes", nodes).with("/scenes", json!([{ "nodes": [0, 1] }])).glb();
    for (name, bytes, place) in [("a.obj", stray_face.into_bytes(), "line 5"), ("a.glb", stray_node, "nodes[1]")] {
        let warnings = Folder::new().load_with(name, bytes, moving()).unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(place) && warnings[0].contains("stray"), "{warnings:?}");
    }
}

#[test]
fn a_stray_part_with_fewer_vertices_neither_spoils_the_rest_nor_is_framed() {
    let twice = |site| format!("{}f 3 2 1\n", obj(site));
    let stray_face = format!("{}v 1 0 0\nv 0 1 0\nf 4 5 6\n", twice(SITE));
    let with_nodes = |site: DVec3, count: usize| {
        let at_site = json!({ "mesh": 0, "translation": site.to_array() });
        let nodes = json!([at_site, at_site, { "mesh": 0 }]);
        Gltf::triangle().with("/nodes", nodes).with("/scenes", json!([{ "nodes": Vec::from_iter(0..count) }])).glb()
    };
    for (name, near, far, place) in [
        ("a.obj", twice(DVec3::ZERO).into_bytes(), stray_face.into_bytes(), "line 9"),
        ("a.glb", with_nodes(DVec3::ZERO, 2), with_nodes(SITE, 3), "nodes[2]"),
    ] {
        let near = clean(Folder::new().load_with(name, near, moving()));
        let loaded = Folder::new().load_with(name, far, moving()).unwrap();
        assert!(loaded.warnings.len() == 1 && loaded.warnings[0].contains(place), "{:?}", loaded.warnings);

        let far = loaded.scene;
        let in_near_file = |position| (far.position_in_file(position) - SITE).as_vec3();
        for (expected, actual) in corners(&near, 0).into_iter().zip(corners(&far, 0)) {
            assert_close(in_near_file(actual), expected);
        }
        assert_close(in_near_file(far.camera.position), near.camera.position);
    }
}
