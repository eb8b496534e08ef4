//! Clips, skins and morph targets. Every clip here is two seconds long.

use super::support::*;
use crate::Dice;
use froxel::geometry::{Aabb, Projection};
use froxel::glam::{Mat4, Vec3, vec3};
use froxel::scene::{LightKind, Scene};
use froxel::visibility::LiveScene;
use serde_json::json;

const SLIDE: [f32; 6] = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
const QUARTER_TURN: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0];

fn with_clip(pointer: &str, interpolation: &str, kind: &str, values: &[f32]) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.clip(pointer, interpolation, kind, values);
    gltf
}

#[test]
fn the_three_interpolations_follow_their_formulas_and_loop() {
    // At a quarter of the span, the Hermite weights of the end value and the two tangents are 5/32, 9/64 and -3/64.
    let cubic = [99.0, 0.0, 16.0, 32.0, 8.0, 99.0].map(|x| [x, 0.0, 0.0]).concat();
    let expected_cubic = 8.0 * 5.0 / 32.0 + 2.0 * (16.0 * 9.0 - 32.0 * 3.0) / 64.0;
    for (interpolation, values, x) in
        [("STEP", &SLIDE[..], 0.0), ("LINEAR", &SLIDE, 2.0), ("CUBICSPLINE", &cubic, expected_cubic)]
    {
        for seconds in [0.5, 1000.5, -1.5] {
            assert_close(
                corners(&with_clip("/nodes/0/translation", interpolation, "VEC3", values).at(seconds), 0)[0],
                [x, 0.0, 0.0],
            );
        }
    }
}

#[test]
fn rotations_take_the_short_way_at_an_even_pace() {
    let (sin, cos) = 22.5f32.to_radians().sin_cos();
    for sign in [1.0, -1.0] {
        let keys = [0.0, 0.0, 0.0, sign, 0.0, 0.0, 1.0, 1.0];
        assert_close(corners(&with_clip("/nodes/0/rotation", "LINEAR", "VEC4", &keys).at(0.5), 0)[1], [cos, sin, 0.0]);
    }
}

#[test]
fn the_settings_choose_the_clip_and_auto_plays_those_that_do_not_clash() {
    let mut gltf = with_clip("/nodes/0/translation", "LINEAR", "VEC3", &SLIDE).with("/animations/0/name", "Slide");
    gltf.clip("/nodes/0/translation", "STEP", "VEC3", &[0.0, 5.0, 0.0].repeat(2));
    gltf.clip("/nodes/0/scale", "STEP", "VEC3", &[3.0; 6]);
    assert_eq!(gltf.scene().clips().collect::<Vec<_>>(), [("Slide", 2.0), ("clip1", 2.0), ("clip2", 2.0)]);
    let mut live = LiveScene::new(gltf.scene(), 1.0).unwrap();
    for (is_on, clip, tip) in [
        (true, None, [7.0, 0.0, 0.0]),
        (true, Some(1), [1.0, 5.0, 0.0]),
        (true, Some(0), [5.0, 0.0, 0.0]),
        (false, Some(0), [1.0, 0.0, 0.0]),
        (true, Some(9), [1.0, 0.0, 0.0]),
    ] {
        let mut settings = live.scene().settings;
        (settings.animation, settings.animation_clip) = (is_on, clip);
        live.set_settings(settings).unwrap();
        assert_close(corners(live.scene(), 0)[1], tip);
    }
}

#[test]
fn morph_targets_take_the_weights_of_mesh_node_or_clip_and_flat_normals_follow() {
    let mut gltf = Gltf::triangle().with("/meshes/0/weights", json!([0.5, 0]));
    let targets =
        [2.0, -4.0].map(|z| json!({ "POSITION": gltf.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, z, 0.0, 0.0, 0.0]) }));
    gltf.set_in_primitive("targets", json!(targets));
    gltf.push("nodes", json!({ "mesh": 0, "weights": [0, 1] }));
    let tips = |scene: &Scene| [0, 1].map(|object| corners(scene, object)[1].z);
    assert_eq!(tips(&gltf.scene()), [1.0, -4.0]);
    assert_close(mesh_of(&gltf.scene(), 0).vertices()[0].normal, vec3(-1.0, 0.0, 1.0).normalize());
    gltf.clip("/nodes/0/weights", "LINEAR", "SCALAR", &[0.0, 0.0, 1.0, 2.0]);
    gltf.clip("/nodes/1/weights/1", "STEP", "SCALAR", &[0.25; 2]);
    assert_eq!(tips(&gltf.at(1.0)), [-3.0, -1.0]);
}

/// Many triangles whose corners go with joint 0, with joint 1, and with both, the second through a second set.
/// Joint 1 stands at x = 1, and turns.
fn skinned(triangles: usize) -> Gltf {
    let mut gltf = with_clip("/nodes/2/rotation", "LINEAR", "VEC4", &QUARTER_TURN);
    gltf.attribute("POSITION", "VEC3", &[0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 1.0, 2.0, 0.0].repeat(triangles));
    gltf.attribute("NORMAL", "VEC3", &Vec3::X.to_array().repeat(3 * triangles));
    for (set, weights) in [[3.0, 0.0, 1.0], [0.0, 1.0, 1.0]].into_iter().enumerate() {
        let joints = gltf.accessor("VEC4", 5121, &[set as u8, 200, 200, 200].repeat(3 * triangles));
        gltf.set_in_primitive(&format!("attributes/JOINTS_{set}"), joints);
        gltf.attribute(
            &format!("WEIGHTS_{set}"),
            "VEC4",
            &weights.map(|weight| [weight, 0.0, 0.0, 0.0]).concat().repeat(triangles),
        );
    }
    let matrices =
        gltf.floats("MAT4", &[Mat4::IDENTITY, Mat4::from_translation(-Vec3::X)].map(|m| m.to_cols_array()).concat());
    gltf.with("/skins", json!([{ "joints": [1, 2], "inverseBindMatrices": matrices }])).with(
        "/nodes",
        json!([{ "mesh": 0, "skin": 0, "translation": [0, 0, 70] }, { "children": [2] }, { "translation": [1, 0, 0] }]),
    )
}

#[test]
fn a_skin_blends_its_joints_ignores_its_node_and_has_exact_bounds() {
    let (scene, half) = (skinned(3000).at(1.0), 0.5f32.sqrt());
    for triangle in corners(&scene, 0).as_chunks::<3>().0 {
        assert_close(triangle[0], Vec3::ZERO);
        assert_close(triangle[1], [1.0 + 2.0 * half, 2.0 * half, 0.0]);
        assert_close(triangle[2], [1.0 - half, 1.0 + half, 0.0]);
    }
    assert_close(mesh_of(&scene, 0).vertices()[1].normal, [half, half, 0.0]);
    assert_eq!(mesh_of(&scene, 0).bounds(), Aabb::from_points(corners(&scene, 0)));
    assert_refused(
        skinned(1).with("/skins/0/joints", json!([1])).load(),
        "primitives[0]: it uses joint 1, which skins[0]",
    );
}

#[test]
fn a_mirrored_skeleton_mirrors_its_object_so_that_the_winding_is_known() {
    let scene = skinned(1).with("/nodes/1/scale", json!([1, -1, 1])).at(0.0);
    assert_close(corners(&scene, 0)[2], [1.0, -2.0, 0.0]);
    assert!(scene.objects[0].world_from_mesh.matrix3.determinant() < 0.0);
}

#[test]
fn pointers_reach_lights_materials_cameras_and_visibility() {
    let mut gltf = Gltf::textured("image.png")
        .with("/extensions/KHR_lights_punctual/lights", json!([{ "type": "spot" }]))
        .with("/cameras", json!([{ "perspective": { "yfov": 1, "znear": 0.1 } }]))
        .with("/materials/0/emissiveFactor", json!([1, 0, 0]))
        .with(
            "/nodes",
            json!([{ "mesh": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }, { "camera": 0 }]),
        );
    for pointer in [
        "/extensions/KHR_lights_punctual/lights/0/intensity",
        "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle",
        "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength",
        "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation",
        "/cameras/0/perspective/yfov",
    ] {
        gltf.clip(pointer, "LINEAR", "SCALAR", &[0.25, 0.75]);
    }
    gltf.clip("/nodes/1/translation", "LINEAR", "VEC3", &SLIDE);
    let at_one_second = |gltf: &Gltf| posed(clean(Folder::with_samples().load("model.glb", gltf.glb())), 1.0);
    let (scene, degrees) = (at_one_second(&gltf), 0.5f32.to_degrees());
    let (light, material) = (scene.lights[0], material_of(&scene, 0));
    assert_eq!((light.intensity, light.kind), (0.5, LightKind::Spot { inner_degrees: 0.0, outer_degrees: degrees }));
    assert_eq!((material.emissive.x, material.textures.base_color.unwrap().transform.rotation_radians), (0.5, 0.5));
    assert_eq!(
        (scene.camera.position.x, scene.camera.projection),
        (4.0, Projection::Perspective { fov_y_degrees: degrees })
    );

    gltf.clip("/nodes/0/extensions/KHR_node_visibility/visible", "STEP", "SCALAR", &[0.0, 1.0]);
    let scene = at_one_second(&gltf);
    assert!(scene.objects[0].hidden && scene.lights[0].intensity == 0.0);
}

#[test]
fn each_placed_copy_is_posed_where_it_stands_and_a_bare_model_is_framed_over_its_clip() {
    let folder = Folder::new();
    folder.write("arm.glb", skinned(1).glb());
    let copies = "[[object]]\nmodel = 'arm.glb'\nscale = 2\n[[object]]\nshape = 'box'\n[[object]]\nmodel = 'arm.glb'\nposition = [0, 0, 9]";
    let scene = posed(clean(folder.load("scene.toml", format!("version = 1\n{copies}"))), 1.0);
    let alone = corners(&skinned(1).at(1.0), 0)[1];
    assert_close(corners(&scene, 0)[1], 2.0 * alone);
    assert_close(corners(&scene, 2)[1], alone + 9.0 * Vec3::Z);
    assert!((with_clip("/nodes/0/translation", "LINEAR", "VEC3", &SLIDE).scene().camera.look_at.x - 4.5).abs() < 0.01);
}

#[test]
fn a_pose_does_not_depend_on_those_before_it() {
    let (folder, mut dice) = (Folder::with_samples(), Dice::new(0));
    let scene = clean(folder.load("everything.gltf", folder.read("everything.gltf")));
    let mut live = LiveScene::new(scene.clone(), 0.0).unwrap();
    for _ in 0..50 {
        let (mut fresh, seconds) = (scene.clone(), 0.5 * dice.index(9) as f64);
        (fresh.settings.animation, fresh.settings.threads) = (dice.index(4) > 0, dice.index(2) as u32);
        live.set_settings(fresh.settings).unwrap();
        live.set_time(seconds);
        let (fresh, played) = (posed(fresh, seconds), live.scene());
        assert_eq!((&played.objects, &played.lights, played.camera), (&fresh.objects, &fresh.lights, fresh.camera));
        assert_eq!((played.meshes(), played.materials()), (fresh.meshes(), fresh.materials()));
    }
}

#[test]
fn no_keyframes_make_a_scene_invalid() {
    let (base, mut dice) = (super::mutation::everything(), Dice::new(0));
    for _ in 0..100 {
        let mut gltf = base.clone();
        for (sampler, kind) in ["VEC3", "VEC4", "SCALAR"].into_iter().enumerate() {
            let mut value =
                || [0.0, 1.0, f32::MAX, dice.scale(1e-38, 1e38)][dice.index(4)] * dice.between(-1.0, 2.0).signum();
            let output = gltf.floats(kind, &[0; 24].map(|_| value()));
            gltf.set(&format!("/animations/0/samplers/{sampler}/output"), output);
        }
        let mut live = LiveScene::new(gltf.load().unwrap().scene, 0.0).unwrap();
        for _ in 0..10 {
            live.set_time(dice.between(0.0, 2.0).into());
            live.scene().validate().unwrap();
            let mut vertices = live.scene().meshes().iter().flat_map(|mesh| mesh.vertices());
            assert!(vertices.all(|vertex| vertex.position.is_finite() && vertex.normal.is_normalized()));
        }
    }
}
