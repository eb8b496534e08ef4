//! Primitives, accessors, nodes and scenes of glTF.

use super::support::*;
use froxel::glam::{Vec2, Vec3, vec3};
use froxel::import::LoadOptions;
use froxel::scene::Topology;
use serde_json::json;

#[test]
fn every_primitive_mode_gives_its_corners() {
    for (mode, topology, expected) in [
        (0, Topology::Points, &[0, 1, 2, 3][..]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (4, Topology::Triangles, &[0, 1, 2]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ] {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", "VEC3", &[0, 0, 0, 1, 0, 0, 2, 1, 0, 3, 5, 0].map(|value| value as f32));
        gltf.set_in_primitive("mode", mode);
        let scene = gltf.scene();
        assert_eq!(corners(&scene, 0).iter().map(|corner| corner.x as i32).collect::<Vec<_>>(), expected);
        assert_eq!((mesh_of(&scene, 0).topology(), material_of(&scene, 0).unlit), (topology, mode < 4));
    }
}

#[test]
fn every_component_type_is_read_plain_and_normalized() {
    fn tip<T: bytemuck::Pod>(code: u32, normalized: bool, value: T) -> f32 {
        let (mut gltf, mut components) = (Gltf::triangle(), [T::zeroed(); 9]);
        components[3] = value;
        let accessor = gltf.accessor("VEC3", code, &components);
        gltf.set(&format!("/accessors/{accessor}/normalized"), normalized);
        gltf.set_in_primitive("attributes/POSITION", accessor);
        corners(&gltf.scene(), 0)[1].x
    }
    assert_eq!([tip(5120, false, -5i8), tip(5120, true, -128i8), tip(5120, true, 127i8)], [-5.0, -1.0, 1.0]);
    assert_eq!([tip(5121, false, 200u8), tip(5121, true, 51u8)], [200.0, 0.2]);
    assert_eq!([tip(5122, false, -300i16), tip(5122, true, -32_767i16)], [-300.0, -1.0]);
    assert_eq!([tip(5123, false, 60_000u16), tip(5123, true, 13_107u16), tip(5125, false, 70_000u32)], [6e4, 0.2, 7e4]);
}

#[test]
fn a_sparse_accessor_replaces_elements_of_a_view_or_of_zeros() {
    let mut gltf = Gltf::triangle();
    let (indices, values) = (gltf.view(&[2, 1]), gltf.view(bytemuck::cast_slice(&[0.0f32, 7.0, 0.0, 5.0, 0.0, 0.0])));
    let sparse = |count| json!({ "count": count, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    assert_eq!(
        corners(&gltf.clone().with("/accessors/0/sparse", sparse(1)).scene(), 0),
        [Vec3::ZERO, Vec3::X, 7.0 * Vec3::Y]
    );
    gltf.set("/accessors/0", json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse(2) }));
    assert_eq!(corners(&gltf.scene(), 0), [Vec3::ZERO, 5.0 * Vec3::X, 7.0 * Vec3::Y]);
    assert_refused(gltf.with("/accessors/0/count", 2).load(), "accessors[0]: a sparse index is past its end");
}

#[test]
fn a_primitive_keeps_only_its_own_share_of_a_long_accessor() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", "VEC3", &(0..3000).map(|value| (value * value % 1009) as f32).collect::<Vec<_>>());
    gltf.attribute("NORMAL", "VEC3", &[1.0; 3000]);
    let indices = gltf.accessor("SCALAR", 5125, &[900u32, 1, 500]);
    gltf.set_in_primitive("indices", indices);
    let scene = gltf.scene();
    assert_eq!((mesh_of(&scene, 0).vertices().len(), corners(&scene, 0)[1]), (3, vec3(9.0, 16.0, 25.0)));
}

#[test]
fn missing_or_zero_normals_are_flat_and_tangents_come_with_whatever_needs_them() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", "VEC2", &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    let first = |gltf: &Gltf| mesh_of(&gltf.scene(), 0).vertices()[0];
    assert_eq!((first(&gltf).normal, first(&gltf).tangent), (Vec3::Z, [0.0; 4]));
    gltf.attribute("NORMAL", "VEC3", &[0.0; 9]);
    gltf.set("/materials/0/extensions/KHR_materials_anisotropy/anisotropyStrength", 1);
    assert_eq!((first(&gltf).normal, first(&gltf).tangent), (Vec3::Z, [0.0, 1.0, 0.0, 1.0]));
}

#[test]
fn colours_and_any_two_sets_of_texture_coordinates_reach_the_vertices() {
    let (folder, mut gltf) = (Folder::with_samples(), Gltf::textured("image.png"));
    gltf.attribute("COLOR_0", "VEC3", &[0.5; 9]);
    for set in 0..4 {
        gltf.attribute(&format!("TEXCOORD_{set}"), "VEC2", &[set as f32; 6]);
    }
    for set in 0..4 {
        gltf.set("/materials/0/emissiveTexture", json!({ "index": 0, "texCoord": set }));
        let scene = clean(folder.load("model.glb", gltf.glb()));
        let (vertex, textures) = (mesh_of(&scene, 0).vertices()[0], material_of(&scene, 0).textures);
        let uvs =
            [textures.base_color, textures.emissive].map(|texture| vertex.uv[usize::from(texture.unwrap().second_uv)]);
        assert_eq!((uvs, vertex.color), ([Vec2::ZERO, Vec2::splat(set as f32)], [32_768, 32_768, 32_768, 65_535]));
    }
}

#[test]
fn instances_share_a_mesh_and_stand_within_their_node() {
    let mut gltf = Gltf::triangle().with("/nodes/0/scale", json!([2, 2, 2]));
    let attributes = json!({
        "TRANSLATION": gltf.floats("VEC3", &[0.0, 0.0, 0.0, 5.0, 0.0, 0.0]),
        "ROTATION": gltf.accessor("VEC4", 5122, &[0i16, 0, 0, 32_767, 0, 0, 23_170, 23_170]),
        "SCALE": gltf.floats("VEC3", &[1.0, 1.0, 1.0, 3.0, 3.0, 3.0]),
    });
    let scene = gltf.with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes).scene();
    assert_eq!((scene.objects.len(), scene.meshes().len()), (2, 1));
    assert_close(corners(&scene, 0)[1], [2.0, 0.0, 0.0]);
    assert_close(corners(&scene, 1)[1], [10.0, 6.0, 0.0]);
}

#[test]
fn hidden_nodes_zero_scales_and_empty_meshes_draw_nothing_and_harm_nothing() {
    let mut gltf = Gltf::triangle().with("/extensions/KHR_lights_punctual/lights", json!([{ "type": "point" }]));
    let none = gltf.floats("VEC3", &[]);
    let empty =
        gltf.push("meshes", json!({ "primitives": [{ "attributes": {} }, { "attributes": { "POSITION": none } }] }));
    gltf.json["nodes"] = json!([
        { "mesh": 0 },
        { "children": [2], "translation": [50, 0, 0], "extensions": { "KHR_node_visibility": { "visible": false } } },
        { "mesh": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        { "mesh": 0, "translation": [90, 0, 0], "scale": [0, 0, 0] },
        { "mesh": empty },
    ]);
    let scene = gltf.at(0.0);
    assert_eq!(scene.objects.iter().map(|object| object.hidden).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!((scene.lights[0].intensity, scene.bounds().max), (0.0, vec3(1.0, 1.0, 0.0)));
}

#[test]
fn a_scene_is_chosen_by_the_file_by_number_or_by_name() {
    let gltf = Gltf::triangle()
        .with(
            "/nodes",
            json!([{ "mesh": 0 }, { "mesh": 0, "translation": [1, 0, 0] }, { "mesh": 0, "translation": [2, 0, 0] }]),
        )
        .with(
            "/scenes",
            json!([{ "nodes": [0], "name": "Hall" }, { "nodes": [1] }, { "nodes": [2, 2], "name": "Yard" }]),
        )
        .with("/scene", 1);
    let load = |scene| {
        let mut options = LoadOptions::default();
        options.scene = scene;
        Folder::new().load_with("model.glb", gltf.glb(), options)
    };
    for (wanted, x) in [(None, 1.0), (Some("0"), 0.0), (Some("yard"), 2.0)] {
        let loaded = load(wanted).unwrap();
        assert_eq!((loaded.scene.objects.len(), corners(&loaded.scene, 0)[0].x), (1, x));
        assert_eq!(loaded.scene_names, ["Hall", "", "Yard"]);
    }
    assert_refused(load(Some("3")), "there is no scene `3`; the file has 0 Hall, 1, 2 Yard");
}
