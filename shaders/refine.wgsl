// Narrows the cluster lists to small screen tiles, by the depths that the pre-pass found in each.
//
// A workgroup takes one tile. The tile gets one segment for each slice that it has surfaces in, so an edge between a
// near and a far surface does not pull in the lights between them. The cluster's long list is sifted once for a whole
// segment, and only the few survivors are then tested against each quarter of it:
//
//     the cluster's list ── 64 entries at a time ──> survivors ── four tests each ──> a list for each quarter
//
// A fragment that no segment holds reads its cluster's list.

import package::bindings::refine::{cluster_words, pool_used, shading};
import package::constants::TILE_SEGMENTS;
import package::lib::overlap::Obb;
import package::lib::refine::bounds::{bounds_of, decal_touches, light_cone_touches, light_sphere_touches, probe_touches};
import package::lib::refine::depths::{
    CELLS, DepthRange, NO_DEPTHS, QUARTERS, cell_depths, find_segments, quarter_in, segment_slice,
};
import package::lib::segments::{SEGMENT_FAR, SEGMENT_NEAR, SEGMENT_OFFSETS, segment_first_word};
import package::standalone::cluster_lists::cluster_first_word;

const THREADS: u32 = 64u;
/// A tile with more survivors keeps its clusters' lists.
const MAX_SURVIVORS: u32 = 1023u;
/// So does a segment whose cluster has this many entries.
const MAX_ENTRIES: u32 = 1u << 18u;

/// Where three lists that follow one another lie in `cluster_words`.
struct Offsets {
    lights: u32,
    decals: u32,
    probes: u32,
    end: u32,
}

/// The lists of each segment's cluster.
var<workgroup> sources: array<Offsets, TILE_SEGMENTS>;
/// Those of the cells, and then those of the whole segments.
var<workgroup> boxes: array<Obb, CELLS + TILE_SEGMENTS>;
/// In no order. Each is `| segment : 10 | its position in the cluster's lists : 18 | a bit for each quarter it touches : 4 |`.
var<workgroup> survivors: array<atomic<u32>, MAX_SURVIVORS>;
var<workgroup> survivor_count: atomic<u32>;
/// For each cell, `| probes : 10 | decals : 10 | lights : 10 |`.
var<workgroup> cell_counts: array<atomic<u32>, CELLS>;
/// Where each cell's lists start in `cluster_words`, or 0 if it has none of its own.
var<workgroup> cell_starts: array<u32, CELLS>;

fn segment_of_survivor(survivor: u32) -> u32 {
    return survivor >> 22u;
}

/// The word of `cluster_words` that holds the survivor's number.
fn entry_of_survivor(survivor: u32) -> u32 {
    return sources[segment_of_survivor(survivor)].lights + ((survivor >> 4u) % MAX_ENTRIES);
}

fn is_short_enough(source: Offsets) -> bool {
    return source.end - source.lights < MAX_ENTRIES;
}

/// A thread for each cell, and one for each segment.
fn prepare_boxes(tile: vec2u, thread: u32) {
    var first_quarter = quarter_in(tile, thread % QUARTERS);
    var side = 1u;
    var depths = NO_DEPTHS;
    if thread < CELLS {
        depths = cell_depths(thread);
        atomicStore(&cell_counts[thread], 0u);
    } else if thread < CELLS + TILE_SEGMENTS {
        let segment = thread - CELLS;
        for (var quarter = 0u; quarter < QUARTERS; quarter++) {
            let part = cell_depths(segment * QUARTERS + quarter);
            depths = DepthRange(min(depths.near, part.near), max(depths.far, part.far));
        }
        first_quarter = 2u * tile;
        side = 2u;

        let cluster_tile = first_quarter / (shading.refined_quarters / shading.grid.size.xy);
        let word = cluster_first_word(shading.grid, cluster_tile, segment_slice(segment));
        sources[segment] = Offsets(cluster_words[word], cluster_words[word + 1u], cluster_words[word + 2u], cluster_words[word + 3u]);
    }
    if depths.near <= depths.far {
        boxes[thread] = bounds_of(first_quarter, side, depths);
    } else if thread < CELLS + TILE_SEGMENTS {
        boxes[thread] = Obb();
    }
    if thread == 0u {
        atomicStore(&survivor_count, 0u);
    }
}

fn add_survivor(segment: u32, position: u32) {
    let slot = atomicAdd(&survivor_count, 1u);
    if slot < MAX_SURVIVORS {
        atomicStore(&survivors[slot], (segment << 22u) | (position << 4u));
    }
}

/// For an entry that is a decal or a probe.
fn box_touches(bounds: Obb, source: Offsets, entry: u32) -> bool {
    if entry < source.probes {
        return decal_touches(bounds, cluster_words[entry]);
    }
    return probe_touches(bounds, cluster_words[entry]);
}

/// Tests the cluster's lists against a whole segment. A light gets only the cheap test of its sphere here.
fn sift(segment: u32, thread: u32) {
    let source = sources[segment];
    if !is_short_enough(source) {
        return;
    }
    let bounds = boxes[CELLS + segment];
    for (var entry = source.lights + thread; entry < source.decals; entry += THREADS) {
        if light_sphere_touches(bounds, cluster_words[entry]) {
            add_survivor(segment, entry - source.lights);
        }
    }
    for (var entry = source.decals + thread; entry < source.end; entry += THREADS) {
        if box_touches(bounds, source, entry) {
            add_survivor(segment, entry - source.lights);
        }
    }
}

/// Notes whether a survivor touches one quarter of its segment.
fn test_quarter(slot: u32, quarter: u32) {
    let survivor = atomicLoad(&survivors[slot]);
    let source = sources[segment_of_survivor(survivor)];
    let cell = segment_of_survivor(survivor) * QUARTERS + quarter;
    let entry = entry_of_survivor(survivor);
    let bounds = boxes[cell];
    // A cell with no surfaces has a box with no axes.
    var touches = any(bounds.axes[2] != vec3f(0.0));
    if touches && entry < source.decals {
        touches = light_sphere_touches(bounds, cluster_words[entry]) && light_cone_touches(bounds, cluster_words[entry]);
    } else if touches {
        touches = box_touches(bounds, source, entry);
    }
    if touches {
        let kind = u32(entry >= source.decals) + u32(entry >= source.probes);
        atomicOr(&survivors[slot], 1u << quarter);
        atomicAdd(&cell_counts[cell], 1u << (10u * kind));
    }
}

/// Takes room from the pool for a cell's lists. If there is none, the cell keeps its cluster's.
fn allocate(cell: u32, has_all_survivors: bool) -> Offsets {
    let source = sources[cell / QUARTERS];
    if !has_all_survivors || !is_short_enough(source) {
        return source;
    }
    let counts = (vec3u(atomicLoad(&cell_counts[cell])) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
    let room = counts.x + counts.y + counts.z;
    if room == 0u {
        return Offsets();
    }
    let start = shading.pool_start + atomicAdd(&pool_used, room);
    if start < shading.pool_start || start + room > shading.pool_end {
        return source;
    }
    cell_starts[cell] = start;
    return Offsets(start, start + counts.x, start + counts.x + counts.y, start + room);
}

fn write_segment(tile: vec2u, cell: u32, has_all_survivors: bool) {
    let quarter = quarter_in(tile, cell % QUARTERS);
    let word = shading.segments_start + segment_first_word(shading.refined_quarters, quarter, cell / QUARTERS);
    let depths = cell_depths(cell);
    cluster_words[word + SEGMENT_NEAR] = bitcast<u32>(depths.near);
    cluster_words[word + SEGMENT_FAR] = bitcast<u32>(depths.far);
    cell_starts[cell] = 0u;
    if depths.near <= depths.far {
        let offsets = allocate(cell, has_all_survivors);
        cluster_words[word + SEGMENT_OFFSETS] = offsets.lights;
        cluster_words[word + SEGMENT_OFFSETS + 1u] = offsets.decals;
        cluster_words[word + SEGMENT_OFFSETS + 2u] = offsets.probes;
        cluster_words[word + SEGMENT_OFFSETS + 3u] = offsets.end;
    }
}

/// 1 for each quarter that a survivor touches.
fn quarters_of(survivor: u32) -> vec4u {
    return (vec4u(survivor) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
}

/// Copies a survivor into its quarters' lists, after those that the cluster lists before it. Decals depend on that
/// order, and it makes the sum of the lights round the same way every time.
fn write_entry(slot: u32, count: u32) {
    let survivor = atomicLoad(&survivors[slot]);
    let segment = segment_of_survivor(survivor);
    var places = vec4u(0u);
    for (var other_slot = 0u; other_slot < count; other_slot++) {
        let other = atomicLoad(&survivors[other_slot]);
        places += quarters_of(other) * u32(other < survivor && segment_of_survivor(other) == segment);
    }
    let item = cluster_words[entry_of_survivor(survivor)];
    for (var quarter = 0u; quarter < QUARTERS; quarter++) {
        let start = cell_starts[segment * QUARTERS + quarter];
        if start != 0u && ((survivor >> quarter) & 1u) == 1u {
            cluster_words[start + places[quarter]] = item;
        }
    }
}

@compute @workgroup_size(THREADS)
fn refine(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup.xy;
    let segment_count = find_segments(tile, thread);
    prepare_boxes(tile, thread);
    workgroupBarrier();

    for (var segment = 0u; segment < segment_count; segment++) {
        sift(segment, thread);
    }
    workgroupBarrier();

    let has_all_survivors = atomicLoad(&survivor_count) <= MAX_SURVIVORS;
    let count = select(0u, atomicLoad(&survivor_count), has_all_survivors);
    for (var test = thread; test < count * QUARTERS; test += THREADS) {
        test_quarter(test / QUARTERS, test % QUARTERS);
    }
    workgroupBarrier();

    if thread < CELLS {
        write_segment(tile, thread, has_all_survivors);
    }
    workgroupBarrier();

    for (var slot = thread; slot < count; slot += THREADS) {
        write_entry(slot, count);
    }
}
