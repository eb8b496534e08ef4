// `view = "traversal"`: one ray a pixel through the two-level BVH, front to back, counting the nodes that it visits.
// The triangles come from the same buffers that the other passes draw from.

import package::bindings::camera::camera;
import package::bindings::traversal::{bvh, indices, meshes, positions, ray_instances};
import package::lib::camera::{is_orthographic, unproject};
import package::lib::color::MAX_STORED_RADIANCE;
import package::lib::guarded::nonzero;
import package::lib::records::{Mesh, RayInstance};
import package::standalone::bvh::{BVH_LEAF, BVH_MISS, bvh_entry};
import package::vertex::screen::ScreenPoint;

const NO_NODE: u32 = 0xffffffffu;

/// A ray on its way through one tree.
struct Traversal {
    origin: vec3f,
    direction: vec3f,
    /// Its part of `stack`.
    stack_start: u32,
    stack_end: u32,
}

/// Positions in `bvh` of the records of a leaf's items.
struct LeafItems {
    start: u32,
    end: u32,
}

/// The distance to the closest hit so far.
var<private> t_max: f32;
var<private> nodes_visited: u32;
/// The nodes still to visit: those of the top level, and after them those of the bottom level. No builder makes a tree
/// deeper than 64. It is no member of `Traversal`, because FXC cannot store into an array that lies in a struct.
var<private> stack: array<u32, 128>;
/// Through the tree of instances, in world space.
var<private> top_level: Traversal;
/// Through one mesh's tree, in that mesh's space.
var<private> bottom_level: Traversal;

fn begin(traversal: ptr<private, Traversal>, stack_start: u32, root: u32, origin: vec3f, direction: vec3f) {
    traversal.origin = origin;
    traversal.direction = direction;
    traversal.stack_start = stack_start;
    traversal.stack_end = stack_start + u32(root != NO_NODE);
    stack[stack_start] = root;
}

/// BVH_MISS if the ray does not enter the node's box before the closest hit.
fn entry_distance(traversal: ptr<private, Traversal>, node: u32) -> f32 {
    return bvh_entry(bvh[node].min - traversal.origin, bvh[node].max - traversal.origin, traversal.direction, t_max);
}

/// The items of the next leaf that the ray enters; none when there are no more.
fn next_leaf(traversal: ptr<private, Traversal>) -> LeafItems {
    var items = LeafItems();
    while items.start == items.end && traversal.stack_end > traversal.stack_start {
        traversal.stack_end--;
        let top = traversal.stack_end;
        let node = stack[top];
        if entry_distance(traversal, node) < BVH_MISS {
            nodes_visited++;
            if bvh[node].item == BVH_LEAF {
                items = LeafItems(node + 1u, node + bvh[node].size);
            } else {
                let left = node + 1u;
                let right = left + bvh[left].size;
                let is_left_nearer = entry_distance(traversal, left) <= entry_distance(traversal, right);
                // The nearer child goes on top, since a hit in it may spare the other.
                stack[top] = select(left, right, is_left_nearer);
                stack[top + 1u] = select(right, left, is_left_nearer);
                traversal.stack_end += 2u;
            }
        }
    }
    return items;
}

/// The position, in the mesh's space, of the vertex that one of its indices names.
fn vertex_position(mesh: Mesh, index: u32) -> vec3f {
    let first = 3u * (mesh.first_vertex + indices[mesh.first_index + index]);
    return vec3f(positions[first], positions[first + 1u], positions[first + 2u]);
}

/// Shortens the ray if it hits the triangle.
fn intersect_triangle(mesh: Mesh, triangle: u32) {
    let a = vertex_position(mesh, 3u * triangle) - bottom_level.origin;
    let b = vertex_position(mesh, 3u * triangle + 1u) - bottom_level.origin;
    let c = vertex_position(mesh, 3u * triangle + 2u) - bottom_level.origin;
    // Each edge and the ray span a signed volume. The ray passes within the triangle if the three have one sign.
    let volumes = bottom_level.direction * mat3x3f(cross(b, c - b), cross(c, a - c), cross(a, b - a));
    let is_within = all(volumes >= vec3f(0.0)) || all(volumes <= vec3f(0.0));
    let normal = cross(b - a, c - a);
    let facing = dot(normal, bottom_level.direction);
    if facing != 0.0 && is_within {
        let t = dot(normal, a) / nonzero(facing);
        t_max = select(t_max, min(t_max, t), t >= 0.0);
    }
}

fn intersect_instance(instance: RayInstance) {
    let origin = vec4f(top_level.origin, 1.0) * instance.mesh_from_world;
    let direction = vec4f(top_level.direction, 0.0) * instance.mesh_from_world;
    let mesh = meshes[instance.mesh];
    begin(&bottom_level, top_level.stack_end, instance.root, origin, direction);
    for (var items = next_leaf(&bottom_level); items.start < items.end; items = next_leaf(&bottom_level)) {
        for (var record = items.start; record < items.end; record++) {
            intersect_triangle(mesh, bvh[record].item);
        }
    }
}

/// The draw's parameter is where the tree of instances begins.
@fragment
fn count_nodes(point: ScreenPoint) -> @location(0) vec4f {
    // The direction is one metre deep, so distances along the ray are depths beyond the near plane.
    let direction = select(unproject(point.uv, 1.0), camera.forward, is_orthographic());
    begin(&top_level, 0u, point.parameter, camera.eye + unproject(point.uv, camera.near), direction);
    t_max = camera.far - camera.near;
    for (var items = next_leaf(&top_level); items.start < items.end; items = next_leaf(&top_level)) {
        for (var record = items.start; record < items.end; record++) {
            if entry_distance(&top_level, record) < BVH_MISS {
                intersect_instance(ray_instances[bvh[record].item]);
            }
        }
    }
    return vec4f(vec3f(min(f32(nodes_visited), MAX_STORED_RADIANCE)), 1.0);
}
