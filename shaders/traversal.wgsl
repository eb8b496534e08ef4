// `view = "traversal"`: one ray a pixel through the two-level BVH, front to back, counting the nodes that it visits.

struct PlacedMesh {
    /// The rows of the inverse of its transform.
    mesh_from_world: mat3x4f,
    /// Where its tree begins, or NO_NODE if the transform has no inverse.
    root: u32,
    first_triangle: u32,
    padding: vec2u,
}

/// The tree of each mesh, and then the tree of instances.
@group(1) @binding(0) var<storage> bvh: array<BvhNode>;
@group(1) @binding(1) var<storage> placed_meshes: array<PlacedMesh>;
/// Nine for each triangle.
@group(1) @binding(2) var<storage> coordinates: array<f32>;

const NO_NODE: u32 = 0xffffffffu;

/// A ray on its way through one tree.
struct Descent {
    origin: vec3f,
    direction: vec3f,
    height: u32,
    /// No builder makes a deeper tree.
    pending: array<u32, 64>,
}

/// The distance to the closest hit so far.
var<private> limit: f32;
var<private> nodes_visited: u32;
var<private> among_instances: Descent;
var<private> among_triangles: Descent;

fn begin(descent: ptr<private, Descent>, root: u32, origin: vec3f, direction: vec3f) {
    (*descent).origin = origin;
    (*descent).direction = direction;
    (*descent).height = u32(root != NO_NODE);
    (*descent).pending[0] = root;
}

fn entry_to(descent: ptr<private, Descent>, node: u32) -> f32 {
    return bvh_entry(bvh[node].min - (*descent).origin, bvh[node].max - (*descent).origin, (*descent).direction, limit);
}

/// The records of the items of the next leaf that the ray enters within the limit; none when there is no more.
fn next_leaf(descent: ptr<private, Descent>) -> vec2u {
    var items = vec2u(0u);
    while items.x == items.y && (*descent).height > 0u {
        (*descent).height--;
        let height = (*descent).height;
        let node = (*descent).pending[height];
        if entry_to(descent, node) < BVH_MISS {
            nodes_visited++;
            if bvh[node].item == BVH_LEAF {
                items = node + vec2u(1u, bvh[node].size);
            } else {
                let children = node + 1u + vec2u(0u, bvh[node + 1u].size);
                let near_first = select(children.yx, children, entry_to(descent, children.x) <= entry_to(descent, children.y));
                (*descent).pending[height] = near_first.y;
                (*descent).pending[height + 1u] = near_first.x;
                (*descent).height += 2u;
            }
        }
    }
    return items;
}

fn corner_at(first: u32) -> vec3f {
    return vec3f(coordinates[first], coordinates[first + 1u], coordinates[first + 2u]) - among_triangles.origin;
}

/// Each edge and the ray span a volume. The ray is within the triangle if the three have one sign.
fn shorten_to(triangle: u32) {
    let a = corner_at(9u * triangle);
    let b = corner_at(9u * triangle + 3u);
    let c = corner_at(9u * triangle + 6u);
    let volumes = among_triangles.direction * mat3x3f(cross(b, c - b), cross(c, a - c), cross(a, b - a));
    let normal = cross(b - a, c - a);
    let facing = dot(normal, among_triangles.direction);
    if facing != 0.0 && (all(volumes >= vec3f(0.0)) || all(volumes <= vec3f(0.0))) {
        let along = dot(normal, a) / facing;
        limit = select(limit, min(limit, along), along >= 0.0);
    }
}

fn trace_mesh(placed: PlacedMesh) {
    let origin = vec4f(among_instances.origin, 1.0) * placed.mesh_from_world;
    begin(&among_triangles, placed.root, origin, vec4f(among_instances.direction, 0.0) * placed.mesh_from_world);
    for (var items = next_leaf(&among_triangles); items.x < items.y; items = next_leaf(&among_triangles)) {
        for (var record = items.x; record < items.y; record++) {
            shorten_to(placed.first_triangle + bvh[record].item);
        }
    }
}

/// The draw's parameter is where the tree of instances begins.
@fragment
fn count_nodes(point: ScreenPoint) -> @location(0) vec4f {
    // Distances along this ray are depths beyond the near plane.
    let across = offset_at(point.uv, 1.0);
    let direction = select(across, camera.forward, camera.is_orthographic != 0u);
    begin(&among_instances, point.parameter, camera.eye + offset_at(point.uv, camera.near), direction);
    limit = camera.far - camera.near;
    for (var items = next_leaf(&among_instances); items.x < items.y; items = next_leaf(&among_instances)) {
        for (var record = items.x; record < items.y; record++) {
            if entry_to(&among_instances, record) < BVH_MISS {
                trace_mesh(placed_meshes[bvh[record].item]);
            }
        }
    }
    return vec4f(vec3f(min(f32(nodes_visited), MAX_STORED_RADIANCE)), 1.0);
}
