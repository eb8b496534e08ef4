// Finds what may touch a point. Brute force differs from clustered shading in this file alone.

@group(1) @binding(0) var<uniform> shading: Shading;
@group(1) @binding(1) var<storage> lists: array<u32>;
@group(1) @binding(2) var<storage> lights: array<Light>;
@group(1) @binding(3) var<storage> decals: array<Decal>;
@group(1) @binding(4) var<storage> probes: array<Probe>;
@group(1) @binding(5) var smooth_sampler: sampler;
/// The colour images of decals and projectors, with premultiplied alpha.
@group(1) @binding(6) var color_layers: texture_2d_array<f32>;

/// Each is a half-open range of entries, to be read through `listed`.
struct Lists {
    lights: vec2u,
    decals: vec2u,
    probes: vec2u,
}

fn listed(entry: u32) -> u32 {
    if has(FEATURE_BRUTE_FORCE) {
        return entry;
    }
    return lists[entry];
}

/// The cluster comes from the point itself and not from its pixel, so that the two can never disagree.
fn lists_at(offset: vec3f, may_use_refined: bool) -> Lists {
    if has(FEATURE_BRUTE_FORCE) {
        return Lists(vec2u(0u, shading.light_count), vec2u(0u, shading.decal_count), vec2u(0u, shading.probe_count));
    }
    let place = project(offset);
    var word = cluster_word(tile_at(place.xy, shading.grid.xy), slice_index(place.z));
    if may_use_refined && has(FEATURE_REFINED) {
        let tile = tile_at(place.xy, shading.refined_tiles);
        for (var segment = 0u; segment < TILE_SEGMENTS; segment++) {
            let start = segment_word(tile, segment);
            if place.z >= bitcast<f32>(lists[start]) && place.z <= bitcast<f32>(lists[start + 1u]) {
                word = start + 2u;
                break;
            }
        }
    }
    let offsets = four_offsets(word);
    return Lists(offsets.xy, offsets.yz, offsets.zw);
}

/// The part of a light list that belongs to this pass.
fn in_batch(list: vec2u) -> vec2u {
    let start = list.x + shading.batch_start;
    return vec2u(start, min(list.y, start + shading.batch_size));
}

fn is_first_batch() -> bool {
    return shading.batch_start == 0u;
}
