// Finds the lights, decals and probes that may touch a point. Brute force differs from clustered shading in this
// file alone: its lists hold everything.

import package::bindings::lighting::{cluster_words, shading};
import package::constants::TILE_SEGMENTS;
import package::feature;
import package::lib::camera::project;
import package::lib::features::has;
import package::lib::segments::{SEGMENT_FAR, SEGMENT_NEAR, SEGMENT_OFFSETS, segment_first_word};
import package::standalone::cluster_lists::{
    ClusterList, ClusterLists, cluster_first_word, cluster_lists_at, cluster_lists_from, cluster_slice, cluster_tile,
};

/// The number of the light, decal or probe at a position in a list.
fn listed_item(entry: u32) -> u32 {
    if has(feature::BRUTE_FORCE) {
        return entry;
    }
    return cluster_words[entry];
}

/// The lists of a point's cluster, which hold for any point in view.
///
/// The cluster comes from the point itself and not from its pixel, so that the two can never disagree.
fn lists_at(offset: vec3f) -> ClusterLists {
    if has(feature::BRUTE_FORCE) {
        let lights = ClusterList(0u, shading.light_count);
        let decals = ClusterList(0u, shading.decal_count);
        let probes = ClusterList(0u, shading.probe_count);
        return ClusterLists(lights, decals, probes);
    }
    let point = project(offset);
    return cluster_lists_at(shading.grid, point.uv, point.depth);
}

/// The shorter lists that the refine pass made for the depths of the pre-pass. A point at none of those depths gets
/// its cluster's lists.
fn refined_lists_at(offset: vec3f) -> ClusterLists {
    if !has(feature::REFINED) {
        return lists_at(offset);
    }
    let point = project(offset);
    let cluster_tile_here = cluster_tile(shading.grid.size.xy, point.uv);
    var first_word = cluster_first_word(shading.grid, cluster_tile_here, cluster_slice(shading.grid, point.depth));

    let quarter = cluster_tile(shading.refined_quarters, point.uv);
    // The refine pass skips a frame whose lists are all empty, or leave no room for its own.
    let has_segments = shading.pool_end != 0u;
    for (var segment = 0u; has_segments && segment < TILE_SEGMENTS; segment++) {
        let word = shading.segments_start + segment_first_word(shading.refined_quarters, quarter, segment);
        if point.depth >= bitcast<f32>(cluster_words[word + SEGMENT_NEAR])
            && point.depth <= bitcast<f32>(cluster_words[word + SEGMENT_FAR]) {
            first_word = word + SEGMENT_OFFSETS;
            break;
        }
    }
    return cluster_lists_from(first_word);
}

/// The part of a light list that this pass visits. That is all of it, unless the list is too long for one pass.
fn in_batch(lights: ClusterList) -> ClusterList {
    let start = lights.start + shading.batch_start;
    return ClusterList(start, min(lights.end, start + shading.batch_size));
}

/// Light that comes from no list is added by the first batch alone.
fn is_first_batch() -> bool {
    return shading.batch_start == 0u;
}
