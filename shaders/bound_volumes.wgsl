// Finds the box of clusters around each volume, and gives those in view a key that sorts neighbours together.

import package::bindings::bound_volumes::{cluster_boxes, counts, keys};
import package::bindings::camera::camera;
import package::bindings::volumes::{build, lights};
import package::constants::{NO_KEY, SORT_THREADS};
import package::lib::camera::is_orthographic;
import package::lib::guarded::positive;
import package::lib::lists::volumes::{ClusterBox, kind_of, load_volume, pack_corner};
import package::lib::view_volumes::{Cell, TILE_PADDING, is_empty, uv_rectangle, view_bounds};
import package::standalone::cluster_lists::{cluster_slice, cluster_tile};

/// As in src/visibility/clusters/grid.rs, which explains them.
const RELATIVE_DEPTH_PADDING: f32 = 3e-5;
const ORTHOGRAPHIC_DEPTH_PADDING: f32 = 2e-6;

/// The workgroup's part of `counts`: the volumes in view of each kind, and the two depths.
var<workgroup> totals: array<atomic<u32>, 5>;

fn cluster_box(bounds: Cell) -> ClusterBox {
    let grid = build.grid;
    let uv = uv_rectangle(bounds);
    let grid_depth = select(0.0, f32(grid.size.z) / positive(grid.slice_scale), is_orthographic());
    let padding = RELATIVE_DEPTH_PADDING * abs(bounds.depth) + ORTHOGRAPHIC_DEPTH_PADDING * grid_depth;
    let first = vec3u(cluster_tile(grid.size.xy, uv.xy - TILE_PADDING), cluster_slice(grid, bounds.depth.x - padding.x));
    let last = vec3u(cluster_tile(grid.size.xy, uv.zw + TILE_PADDING), cluster_slice(grid, bounds.depth.y + padding.y));
    return ClusterBox(pack_corner(first), pack_corner(last));
}

/// Puts two zeros between each two of the low five bits.
fn spread_bits(bits: vec3u) -> vec3u {
    var spread = bits & vec3u(0x1fu);
    spread = (spread | (spread << vec3u(8u))) & vec3u(0x100fu);
    spread = (spread | (spread << vec3u(4u))) & vec3u(0x10c3u);
    return (spread | (spread << vec3u(2u))) & vec3u(0x1249u);
}

/// The Morton code of a volume's middle, in 32 by 32 tiles and 128 slices, so that a cell is shaped as a cluster is.
///
/// Those slices are not the grid's, which follow earlier frames. So the order of the lights depends on this view alone.
fn morton_code(bounds: Cell) -> u32 {
    let uv = uv_rectangle(bounds);
    let depth = 0.5 * (bounds.depth.x + bounds.depth.y);
    var depth_share = 1.0 + log2(positive(depth / positive(build.far))) / 16.0;
    if is_orthographic() {
        depth_share = (depth - camera.near) / positive(build.far - camera.near);
    }
    let cell = vec3u(cluster_tile(vec2u(32u), 0.5 * (uv.xy + uv.zw)), u32(clamp(128.0 * depth_share, 0.0, 127.0)));
    let spread = spread_bits(cell);
    return ((cell.z >> 5u) << 15u) | (spread.z << 2u) | (spread.x << 1u) | spread.y;
}

/// A key is `| is not a light : 1 | Morton code : 17 |`.
fn bound(volume: u32) -> u32 {
    let kind = kind_of(volume);
    // A directional light has no range.
    if kind == 0u && lights[volume].range_squared <= 0.0 {
        return NO_KEY;
    }
    let bounds = view_bounds(load_volume(volume), build.far);
    if is_empty(bounds) {
        return NO_KEY;
    }
    cluster_boxes[volume] = cluster_box(bounds);

    // The bits of floats that are not negative sort as the floats do.
    let depth_bits = bitcast<vec2u>(abs(bounds.depth - camera.near));
    atomicAdd(&totals[kind], 1u);
    atomicMax(&totals[3], ~depth_bits.x);
    atomicMax(&totals[4], depth_bits.y);
    return (u32(kind != 0u) << 17u) | morton_code(bounds);
}

/// A thread for each volume, and a few more to fill the last block of keys.
@compute @workgroup_size(SORT_THREADS)
fn bound_volumes(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread < 5u {
        atomicStore(&totals[thread], 0u);
    }
    workgroupBarrier();

    var key = NO_KEY;
    if id.x < build.volume_count {
        key = bound(id.x);
    }
    keys[id.x] = vec2u(key, id.x);
    workgroupBarrier();

    if thread < 3u {
        atomicAdd(&counts.in_view[thread], atomicLoad(&totals[thread]));
    }
    if thread == 0u {
        atomicMax(&counts.inverted_nearest, atomicLoad(&totals[3]));
        atomicMax(&counts.farthest, atomicLoad(&totals[4]));
    }
}
