//! Draco, meshopt and Basis Universal.

use super::support::*;
use froxel::glam::{UVec2, Vec3};
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, ExpMode, IndexEncoding, VertexEncoding};
use serde_json::json;

/// The triangle in Draco's sequential form, turned by one corner, with its positions as attribute 7.
fn draco_triangle() -> Gltf {
    let (header, faces, attributes) = (b"DRACO\x02\x02\x01\0\0\0", [1, 3, 1, 1, 2, 0], [1, 1, 0, 9, 3, 0, 7, 0]);
    let mut gltf = Gltf::triangle().with("/accessors/0", json!({ "componentType": 5126, "count": 3, "type": "VEC3" }));
    let view = gltf.view(&[&header[..], &faces, &attributes, bytemuck::cast_slice(&TRIANGLE)].concat());
    gltf.set_in_primitive(
        "extensions/KHR_draco_mesh_compression",
        json!({ "bufferView": view, "attributes": { "POSITION": 7 } }),
    );
    gltf
}

#[test]
fn draco_gives_the_faces_and_its_own_attributes_beside_plain_ones() {
    let mut gltf = draco_triangle();
    gltf.attribute("NORMAL", "VEC3", &[1.0, 0.0, 0.0].repeat(3));
    let scene = gltf.scene();
    assert_eq!(
        (corners(&scene, 0), mesh_of(&scene, 0).vertices()[0].normal),
        (vec![Vec3::X, Vec3::Y, Vec3::ZERO], Vec3::X)
    );
    assert_refused(
        gltf.clone().with("/bufferViews/1/byteLength", 30).load(),
        "primitives[0]: cannot decode its Draco data",
    );
    gltf.set_in_primitive("extensions/KHR_draco_mesh_compression/attributes/POSITION", 0);
    assert_refused(gltf.load(), "no usable attribute 0, for POSITION");
}

/// The triangle, with both views compressed and a fallback buffer that does not exist.
pub fn meshopt_triangle(extension: &str, version: u8, index_mode: &str) -> Gltf {
    let workspace = &mut Workspace::default();
    let filtered = codec::encode_filter_exp(3, 12, 15, &TRIANGLE, ExpMode::Separate, workspace).unwrap();
    let vertices = codec::encode_vertex_buffer(&filtered, 3, 12, VertexEncoding::new(version, 2).unwrap(), workspace);
    let encode = if index_mode == "TRIANGLES" { codec::encode_index_buffer } else { codec::encode_index_sequence };
    let indices = encode(&[0, 2, 1], IndexEncoding::DEFAULT, workspace);
    let mut gltf = Gltf::triangle().with("/buffers", json!([{}, { "uri": "absent.bin" }]));
    for (stream, stride, mode, filter) in
        [(vertices, 12, "ATTRIBUTES", "EXPONENTIAL"), (indices, 2, index_mode, "NONE")]
    {
        let view = gltf.view(&stream.unwrap());
        let mut own = gltf.json["bufferViews"][view].take();
        (own["byteStride"], own["count"], own["mode"], own["filter"]) =
            (stride.into(), 3.into(), mode.into(), filter.into());
        gltf.json["bufferViews"][view] =
            json!({ "buffer": 1, "byteLength": 3 * stride, "extensions": { extension: own } });
    }
    let indices =
        gltf.push("accessors", json!({ "bufferView": 2, "componentType": 5123, "count": 3, "type": "SCALAR" }));
    gltf.set_in_primitive("indices", indices);
    gltf.with("/accessors/0/bufferView", 1)
}

#[test]
fn both_meshopt_extensions_are_decoded_and_filtered() {
    for (extension, version, mode) in
        [("EXT_meshopt_compression", 0, "TRIANGLES"), ("KHR_meshopt_compression", 1, "INDICES")]
    {
        let gltf = meshopt_triangle(extension, version, mode);
        assert_eq!(corners(&gltf.scene(), 0), [Vec3::ZERO, Vec3::Y, Vec3::X]);
        let with_count =
            |count: u64| gltf.clone().with(&format!("/bufferViews/1/extensions/{extension}/count"), count).load();
        assert_refused(with_count(300), "bufferViews[1]: cannot decode its meshopt data");
        assert_refused(with_count(1 << 28), "cannot hold 268435456 elements");
        assert_refused(with_count(1 << 60), "bufferViews: the scene needs at least");
    }
}

/// The triangle, with a KTX2 file in its buffer and a fallback image that does not exist.
pub fn basis_triangle(file: &[u8]) -> Gltf {
    let mut gltf = Gltf::textured("absent.png");
    let view = gltf.view(file);
    let image = gltf.push("images", json!({ "bufferView": view }));
    gltf.with("/textures/0/extensions/KHR_texture_basisu/source", image)
}

/// The samples are 8 by 8 pixels: red, green, blue and a quarter-opaque white. The UASTC one is also in Zstandard.
#[test]
fn etc1s_and_uastc_become_rgba() {
    let quadrants = [
        ((1, 1), [255, 0, 0, 255]),
        ((6, 1), [0, 255, 0, 255]),
        ((1, 6), [0, 0, 255, 255]),
        ((6, 6), [255, 255, 255, 64]),
    ];
    for (name, tolerance) in [("quadrants-etc1s.ktx2", 8), ("quadrants-uastc.ktx2", 0)] {
        let scene = basis_triangle(&Folder::with_samples().read(name)).scene();
        for (place, expected) in quadrants {
            let pixel = scene.images()[0].pixel(UVec2::from(place));
            assert!(pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance), "{name}: {pixel:?}");
        }
    }
}

#[test]
fn a_ktx2_header_cannot_ask_for_memory() {
    let (width, inflated_length) = (20, 100);
    for (offset, cause) in [(width, "pixels along a side, and the limit is 32768"), (inflated_length, "it is damaged")]
    {
        let mut file = Folder::with_samples().read("quadrants-uastc.ktx2");
        file[offset + 2] = 0x7f;
        assert_warned(&basis_triangle(&file).load().unwrap(), &[cause]);
    }
}
