// Reads the cluster lists. This is plain WGSL with no imports, so that any renderer can put it before its own shader.
// That shader declares `var<storage> cluster_words: array<u32>`, holding `ClusterLists::words()`, and a uniform of
// the type `ClusterGrid`, holding a `ClusterGridUniform`. Then:
//
//     let lists = cluster_lists_at(grid, uv, depth);
//     for (var entry = lists.lights.start; entry < lists.lights.end; entry++) {
//         let light = my_lights[cluster_words[entry]];
//     }
//
// `uv` runs from (0, 0) at the picture's top left to (1, 1). `depth` is the distance along the view axis, in metres.

/// How a view is cut into clusters.
struct ClusterGrid {
    /// Tiles across, tiles down, and slices. One more slice runs from the last of those to the far plane.
    size: vec3u,
    is_orthographic: u32,
    near: f32,
    /// The depth at which slice 1 starts.
    first_slice: f32,
    /// Slices for each doubling of the depth, or in an orthographic view for each metre.
    slice_scale: f32,
    /// 0 for lists that follow one another in the order of their clusters. 1 if each cluster states its own end.
    has_own_ends: u32,
}

/// Positions in `cluster_words`, from `start` up to but not including `end`. Each holds the number of one item.
struct ClusterList {
    start: u32,
    end: u32,
}

/// Everything that may touch one cluster.
struct ClusterLists {
    lights: ClusterList,
    decals: ClusterList,
    probes: ClusterList,
}

/// The slice at a depth as a continuous number, whose whole part is the slice.
fn cluster_slice_position(grid: ClusterGrid, depth: f32) -> f32 {
    if grid.is_orthographic != 0u {
        return (depth - grid.near) * grid.slice_scale;
    }
    return 1.0 + log2(max(depth / grid.first_slice, 1e-20)) * grid.slice_scale;
}

fn cluster_slice(grid: ClusterGrid, depth: f32) -> u32 {
    return u32(clamp(cluster_slice_position(grid, depth), 0.0, f32(grid.size.z)));
}

/// The tile under `uv`, when the picture is split evenly into `tile_counts`.
fn cluster_tile(tile_counts: vec2u, uv: vec2f) -> vec2u {
    return min(vec2u(saturate(uv) * vec2f(tile_counts)), tile_counts - 1u);
}

/// Where a cluster's offsets lie in `cluster_words`. It has one for each of its three lists.
fn cluster_first_word(grid: ClusterGrid, tile: vec2u, slice: u32) -> u32 {
    let cluster = (slice * grid.size.y + tile.y) * grid.size.x + tile.x;
    return (3u + grid.has_own_ends) * cluster;
}

/// Each list ends where the next one starts, so four offsets in a row describe three lists.
fn cluster_lists_from(first_word: u32) -> ClusterLists {
    let lights = cluster_words[first_word];
    let decals = cluster_words[first_word + 1u];
    let probes = cluster_words[first_word + 2u];
    let end = cluster_words[first_word + 3u];
    return ClusterLists(ClusterList(lights, decals), ClusterList(decals, probes), ClusterList(probes, end));
}

/// The lists of the cluster that holds a point.
fn cluster_lists_at(grid: ClusterGrid, uv: vec2f, depth: f32) -> ClusterLists {
    let tile = cluster_tile(grid.size.xy, uv);
    let slice = cluster_slice(grid, depth);
    return cluster_lists_from(cluster_first_word(grid, tile, slice));
}
