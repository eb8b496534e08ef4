//! What blocks light does not depend on how a scene is split into meshes and files.

use crate::support::*;
use froxel::glam::{Affine3A, Vec3, vec3};
use froxel::scene::{Camera, Material, Mesh, Object, Scene, Shape};

const SUN: &str = "[[light]]\nkind = 'directional'\ndirection = [0.3, -1, -0.4]\nintensity = 3\nshadow = true\n";
const INSIDE: &str = "camera = { position = [0, 1.6, 2.5], look_at = [0, 1, -3] }\n";

/// A box of six metres whose faces look inward, in some meshes.
fn add_room(scene: &mut Scene, mesh_count: usize, material: Material) {
    let cube = Shape::Box.mesh();
    let mut vertices = cube.vertices().to_vec();
    for vertex in &mut vertices {
        vertex.normal = -vertex.normal;
    }
    let inward: Vec<u32> = cube.indices().iter().rev().copied().collect();
    let material = scene.add_material(material);
    let world_from_mesh = Affine3A::from_translation(2.9 * Vec3::Y) * Affine3A::from_scale(Vec3::splat(6.0));
    for indices in inward.chunks(inward.len() / mesh_count) {
        let mesh = scene.add_mesh(Mesh::new(vertices.clone(), indices.to_vec()).unwrap());
        scene.objects.push(Object::new(mesh, material, world_from_mesh));
    }
}

fn lit_share(radiance: &Radiance) -> f32 {
    radiance.texels.iter().filter(|texel| texel.y > 0.01).count() as f32 / radiance.texels.len() as f32
}

#[test]
fn a_sealed_room_is_dark_in_any_number_of_meshes() {
    for mesh_count in [1, 2, 12] {
        let mut scene = scene(&format!("{INSIDE}{SUN}"));
        let mut walls = Material::default();
        walls.emissive = 0.001 * Vec3::X;
        add_room(&mut scene, mesh_count, walls);
        let radiance = Radiance::of(scene, SQUARE);
        // What is left is the filter's reach past the room's outline, in a few pixels of its corners.
        let mean = radiance.texels.iter().map(|texel| texel.y).sum::<f32>() / radiance.texels.len() as f32;
        assert!(lit_share(&radiance) < 0.002 && mean < 2e-4, "{mesh_count} meshes: {}, {mean}", lit_share(&radiance));
    }
}

#[test]
fn a_wide_hall_is_no_sky_dome() {
    let mut hall = scene(&format!("{INSIDE}{FLOOR}{SUN}"));
    add_room(&mut hall, 1, Material::default());
    hall.objects[1].world_from_mesh = Affine3A::from_scale(vec3(80.0, 20.0, 80.0));
    assert_eq!(Radiance::of(hall, SQUARE).at(64, 120), Vec3::ZERO);
}

#[test]
fn the_sun_passes_a_glowing_dome_and_an_inside_out_mesh_that_is_seen_from_outside() {
    let mut domed = scene(&format!("{INSIDE}{FLOOR}{SUN}"));
    let mut sky = Material::new(Vec3::ZERO, 0.0, 1.0);
    sky.emissive = Vec3::Z;
    add_room(&mut domed, 2, sky);
    assert!(Radiance::of(domed, SQUARE).at(64, 120).y > 0.2);

    let mut vast = scene(&format!("{INSIDE}{FLOOR}{SUN}"));
    add_room(&mut vast, 1, Material::default());
    vast.objects[1].world_from_mesh = Affine3A::from_scale(Vec3::splat(200.0));
    assert!(Radiance::of(vast, SQUARE).at(64, 120).y > 0.2, "a vast dome need not glow");

    let mut inside_out = scene(&format!("{INSIDE}{SUN}"));
    add_room(&mut inside_out, 1, Material::default());
    let inside = inside_out.camera;
    let outside = Camera::looking(vec3(0.0, 6.0, 12.0), 2.0 * Vec3::Y);
    // The tiles that were drawn for one side must not be kept for the other.
    let mut renderer = renderer_of(inside_out);
    for (camera, is_lit) in [(outside, true), (inside, false), (outside, true)] {
        renderer.set_camera(Some(camera));
        assert_eq!(Radiance::from_frame(&mut renderer, SQUARE).middle().y > 0.1, is_lit);
    }
}

/// The light on the floor under a lamp that is two metres up, in a scene file or in a model.
fn under_a_lamp(is_from_model: bool, add_caster: impl Fn(&mut Scene)) -> f32 {
    let folder = Folder::new();
    folder.write(
        "lamp.gltf",
        r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 10, "range": 8 }] } },
        "nodes": [{ "translation": [0, 2, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } }] }"#,
    );
    let lamp = if is_from_model {
        "[[object]]\nmodel = 'lamp.gltf'"
    } else {
        "[[light]]\nposition = [0, 2, 0]\nintensity = 10\nrange = 8\nshadow = true"
    };
    let low_camera = "camera = { position = [0, 0.4, 1], look_at = [0, 0, 0] }\n";
    let mut scene = folder.scene(&format!("{low_camera}{FLOOR}{lamp}"));
    add_caster(&mut scene);
    Radiance::of(scene, SQUARE).middle().y
}

fn add_shape(scene: &mut Scene, shape: Shape, scale: Vec3, height: f32) {
    let mesh = scene.add_mesh(shape.mesh());
    let material = scene.add_material(Material::default());
    let world_from_mesh = Affine3A::from_translation(height * Vec3::Y) * Affine3A::from_scale(scale);
    scene.objects.push(Object::new(mesh, material, world_from_mesh));
}

fn add_two_bulbs_in_one_mesh(scene: &mut Scene) {
    let ball = Shape::Sphere.mesh();
    let mut vertices = ball.vertices().repeat(2);
    for vertex in &mut vertices[ball.vertices().len()..] {
        vertex.position.x += 60.0;
    }
    let second = ball.indices().iter().map(|index| index + ball.vertices().len() as u32);
    let mesh = scene.add_mesh(Mesh::new(vertices, ball.indices().iter().copied().chain(second).collect()).unwrap());
    let material = scene.add_material(Material::default());
    let world_from_mesh = Affine3A::from_translation(2.0 * Vec3::Y) * Affine3A::from_scale(Vec3::splat(0.1));
    scene.objects.push(Object::new(mesh, material, world_from_mesh));
}

#[test]
fn the_same_things_block_a_models_lamp_and_a_scene_files() {
    for is_from_model in [false, true] {
        let with = |shape, scale, height| under_a_lamp(is_from_model, |scene| add_shape(scene, shape, scale, height));
        let open = under_a_lamp(is_from_model, |_| ());
        assert!(open > 0.2);
        assert_eq!(with(Shape::Plane, Vec3::ONE, 1.0), 0.0, "a panel that faces the lamp");
        assert_eq!(with(Shape::Plane, vec3(1.0, -1.0, 1.0), 1.0), 0.0, "a panel that faces away");
        assert_eq!(with(Shape::Box, vec3(4.0, 2.0, 4.0), 2.0), 0.0, "a building around the lamp");
        assert_eq!(with(Shape::Sphere, Vec3::splat(0.2), 2.02), open, "a bulb");
        assert_eq!(under_a_lamp(is_from_model, add_two_bulbs_in_one_mesh), open);
    }
}

#[test]
fn an_object_with_its_shadow_switched_off_casts_none() {
    let folder = Folder::new();
    folder.write("slab.obj", "o slab\nv -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
    let sun = "[[light]]\nkind = 'directional'\ndirection = [2.5, -1, 0]\nintensity = 9\nshadow = true\n";
    for (keys, casts) in [
        ("shape = 'box'", true),
        ("shape = 'box'\nshadow = false", false),
        ("model = 'slab.obj'\nshadow = true", true),
        ("model = 'slab.obj'\nshadow = false", false),
        ("model = 'slab.obj'\n[[object.override]]\nobject = 0\nshadow = false", false),
    ] {
        let scene = folder.scene(&format!("{FROM_ABOVE}{FLOOR}{sun}[[object]]\nposition = [-5, 2, 0]\n{keys}"));
        assert_eq!(Radiance::of(scene, SQUARE).middle().y == 0.0, casts, "{keys}");
    }
}

#[test]
fn shadows_that_find_no_room_are_reported_before_the_first_frame() {
    let lamp = "[[light]]\nposition = [0, 1, 0]\nrange = 0.5\nshadow = true\n";
    for (lamps, warning_count) in [(170, 0), (173, 1)] {
        let mut renderer = renderer_of(scene(&format!("{FROM_ABOVE}{FLOOR}{}", lamp.repeat(lamps))));
        renderer.settle(SQUARE).unwrap();
        let warnings = renderer.take_warnings();
        assert_eq!(warnings.len(), warning_count);
        assert!(warnings.iter().all(|warning| warning.starts_with("3 of the lights in view cast no shadow")));
    }
}
