// Reads the ray scene, which src/render/gpu_scene/rays lays out as rows of four words. Each part is named by its first row.
//
//     header     | still objects' root | moving objects' root | the end of their nodes | the first instance |
//
//     node       | lowest corner  | right child        |  or, for a leaf,  | first item                     |
//                | highest corner | the end of subtree |                   | the end of its items, RAY_LEAF |
//
//     triangle   | corner a | its number in the mesh |
//                | corner b | the alphas of a and b  |
//                | corner c | the alpha of c         |
//
//     instance   | lowest corner  | flags         |
//                | highest corner | its mask or 0 |
//                three rows of `mesh_from_world`
//                | its mesh's root | first triangle | rows from a triangle to its texture coordinates | |
//                | object | mesh | material | |
//
// A terrain has an instance too, and rows of its own, which terrain_rows.wgsl shows.
//
// A node's left child follows it, and all that is below the node lies before the end of its subtree.

import package::bindings::lighting::ray_rows;
import package::constants::RAY_LEAF;

/// Some rows: a run of nodes, of triangles or of instances.
struct Rows {
    start: u32,
    end: u32,
}

struct TopLevel {
    still_root: u32,
    moving_root: u32,
    nodes_end: u32,
    first_instance: u32,
}

struct Node {
    low: vec3f,
    high: vec3f,
    is_leaf: bool,
    /// A leaf's items. For another node, its right child and the end of its subtree.
    rows: Rows,
}

/// In its mesh's space.
struct Triangle {
    a: vec3f,
    b: vec3f,
    c: vec3f,
}

struct InstanceBox {
    low: vec3f,
    high: vec3f,
    /// The RAY_ constants.
    flags: u32,
    mask: u32,
}

/// Positions among the scene's items.
struct InstanceIds {
    object: u32,
    mesh: u32,
    material: u32,
}

fn floats_at(row: u32) -> vec4f {
    return bitcast<vec4f>(ray_rows[row]);
}

fn top_level() -> TopLevel {
    let header = ray_rows[0];
    return TopLevel(header.x, header.y, header.z, header.w);
}

fn node_at(row: u32) -> Node {
    let low = ray_rows[row];
    let high = ray_rows[row + 1u];
    return Node(bitcast<vec3f>(low.xyz), bitcast<vec3f>(high.xyz), high.w >= RAY_LEAF, Rows(low.w, high.w & ~RAY_LEAF));
}

fn triangle_at(row: u32) -> Triangle {
    return Triangle(floats_at(row).xyz, floats_at(row + 1u).xyz, floats_at(row + 2u).xyz);
}

fn triangle_number(triangle: u32) -> u32 {
    return ray_rows[triangle].w;
}

/// Of the vertex colours at its three corners.
fn triangle_alphas(triangle: u32) -> vec3f {
    return vec3f(unpack2x16unorm(ray_rows[triangle + 1u].w), unpack2x16unorm(ray_rows[triangle + 2u].w).x);
}

fn instance_box(instance: u32) -> InstanceBox {
    let low = ray_rows[instance];
    let high = ray_rows[instance + 1u];
    return InstanceBox(bitcast<vec3f>(low.xyz), bitcast<vec3f>(high.xyz), low.w, high.w);
}

/// Its columns are the rows of the transform, so a point goes on its left.
fn mesh_from_world(instance: u32) -> mat3x4f {
    return mat3x4f(floats_at(instance + 2u), floats_at(instance + 3u), floats_at(instance + 4u));
}

/// The nodes of the instance's mesh. Its triangles start where they end.
fn mesh_nodes(instance: u32) -> Rows {
    let mesh = ray_rows[instance + 5u];
    return Rows(mesh.x, mesh.y);
}

/// A column for each corner, with both of its sets of coordinates. Only a mesh with a mask has them.
fn triangle_uv_sets(instance: u32, triangle: u32) -> mat3x4f {
    let row = triangle + ray_rows[instance + 5u].z;
    return mat3x4f(floats_at(row), floats_at(row + 1u), floats_at(row + 2u));
}

fn instance_ids(instance: u32) -> InstanceIds {
    let ids = ray_rows[instance + 6u];
    return InstanceIds(ids.x, ids.y, ids.z);
}
