// The cluster lists of the smoke. They follow all the others in `cluster_words`, and have a grid of their own.

import package::bindings::lighting::{cluster_words, shading};
import package::standalone::cluster_lists::{ClusterList, cluster_first_word, cluster_lists_from, cluster_tile};

/// The boxes that may touch a cluster. They take the place of the decals, and their offsets count from their own start.
fn smoke_list(uv: vec2f, slice: u32) -> ClusterList {
    let first_word = cluster_first_word(shading.smoke_grid, cluster_tile(shading.smoke_grid.size.xy, uv), slice);
    let list = cluster_lists_from(shading.smoke_start + first_word).decals;
    return ClusterList(shading.smoke_start + list.start, shading.smoke_start + list.end);
}

fn listed_smoke(entry: u32) -> u32 {
    return cluster_words[entry];
}

fn is_smoke_in_view() -> bool {
    return shading.smoke_grid.size.z != 0u;
}

/// The inverse of `cluster_slice_position`, at the far boundary of a slice.
fn smoke_slice_end(slice: u32) -> f32 {
    let grid = shading.smoke_grid;
    if grid.is_orthographic != 0u {
        return grid.near + f32(slice + 1u) / shading.smoke_grid.slice_scale;
    }
    return grid.first_slice * exp2(f32(slice) / shading.smoke_grid.slice_scale);
}
