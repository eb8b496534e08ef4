// Narrows the cluster lists to small screen tiles, by the depths that the pre-pass found in each.
//
// A tile gets one segment for each slice that it has surfaces in, so an edge between a near and a far surface does
// not pull in the lights between them. A fragment that no segment holds reads its cluster's list.

import package::bindings::camera::camera;
import package::bindings::refine::{DEPTH_SAMPLES, cluster_words, decals, depth_buffer, lights, pool_used, probes, shading};
import package::constants::TILE_SEGMENTS;
import package::lib::camera::{half_extent_at, is_orthographic, linear_depth, unproject, view_ray};
import package::lib::guarded::{TINY, positive, safe_normalize, safe_sqrt};
import package::lib::overlap::{Obb, boxes_overlap, cone_overlaps, sphere_overlaps};
import package::lib::segments::{SEGMENT_FAR, SEGMENT_NEAR, SEGMENT_OFFSETS, segment_first_word};
import package::standalone::cluster_lists::{cluster_first_word, cluster_slice};

const HUGE: f32 = 1e30;
/// A fragment's own depth differs from the depth buffer's by less than this share.
const DEPTH_SLACK: f32 = 1e-3;
/// Longer lists are left as they are, which keeps two passes over one within the 65,535 iterations that software
/// adapters allow.
const MAX_REFINED_ENTRIES: u32 = 15000u;

struct DepthRange {
    near: f32,
    far: f32,
}

const NO_DEPTHS = DepthRange(HUGE, -HUGE);

/// Where three lists that follow one another lie in `cluster_words`.
struct Offsets {
    lights: u32,
    decals: u32,
    probes: u32,
    end: u32,
}

fn load_offsets(word: u32) -> Offsets {
    return Offsets(cluster_words[word], cluster_words[word + 1u], cluster_words[word + 2u], cluster_words[word + 3u]);
}

fn store_offsets(word: u32, offsets: Offsets) {
    cluster_words[word] = offsets.lights;
    cluster_words[word + 1u] = offsets.decals;
    cluster_words[word + 2u] = offsets.probes;
    cluster_words[word + 3u] = offsets.end;
}

fn segment_word(tile: vec2u, segment: u32) -> u32 {
    return shading.segments_start + segment_first_word(shading.refined_tiles, tile, segment);
}

fn including(range: DepthRange, depth: f32) -> DepthRange {
    return DepthRange(min(range.near, depth), max(range.far, depth));
}

/// The first slice has no start, and the last no end.
fn slice_start(slice: u32) -> f32 {
    if slice == 0u || slice > shading.grid.size.z {
        return select(HUGE, -HUGE, slice == 0u);
    }
    if is_orthographic() {
        return camera.near + f32(slice) / shading.grid.slice_scale;
    }
    return shading.grid.first_slice * exp2(f32(slice - 1u) / shading.grid.slice_scale);
}

/// Gives a segment its depths, and for now the lists of its cluster.
fn write_segment(tile: vec2u, segment: u32, slice: u32, seen: DepthRange) {
    var range = NO_DEPTHS;
    if seen.near <= seen.far {
        let slack = DEPTH_SLACK * select(seen.far, camera.half_extent.y, is_orthographic());
        // The cluster's list is only known to be whole within its own slice.
        range.near = max(seen.near - slack, slice_start(slice));
        range.far = min(seen.far + slack, slice_start(slice + 1u));
    }
    let cluster_tile = tile / (shading.refined_tiles / shading.grid.size.xy);
    let word = segment_word(tile, segment);
    cluster_words[word + SEGMENT_NEAR] = bitcast<u32>(range.near);
    cluster_words[word + SEGMENT_FAR] = bitcast<u32>(range.far);
    store_offsets(word + SEGMENT_OFFSETS, load_offsets(cluster_first_word(shading.grid, cluster_tile, slice)));
}

/// Step 1, with a thread for each tile: sorts the tile's depths into segments.
@compute @workgroup_size(8, 8, 1)
fn find_segments(@builtin(global_invocation_id) id: vec3u) {
    let tile = id.xy;
    if any(tile >= shading.refined_tiles) {
        return;
    }
    let pixels_per_tile = camera.size_pixels / vec2f(shading.refined_tiles);
    let first_pixel = vec2u(vec2f(tile) * pixels_per_tile + 0.5);
    let end_pixel = min(vec2u(vec2f(tile + 1u) * pixels_per_tile + 0.5), vec2u(camera.size_pixels));

    // For each segment. One more element takes whatever does not fit, and is dropped.
    var slices: array<u32, TILE_SEGMENTS + 1u>;
    var depths: array<DepthRange, TILE_SEGMENTS + 1u>;
    var segment_count = 0u;
    // Neighbouring pixels mostly share a slice, so the current segment stays out of the arrays until that changes.
    var current = TILE_SEGMENTS;
    var current_slice = NO_DEPTHS;
    var current_depths = NO_DEPTHS;
    for (var y = first_pixel.y; y < end_pixel.y; y++) {
        // Counts through every sample of every pixel in the row.
        var sample = first_pixel.x * DEPTH_SAMPLES;
        let end_sample = end_pixel.x * DEPTH_SAMPLES;
        while sample < end_sample {
            var depth = 0.0;
            var leaves_slice = false;
            for (; sample < end_sample && !leaves_slice; sample++) {
                let stored = textureLoad(depth_buffer, vec2u(sample / DEPTH_SAMPLES, y), i32(sample % DEPTH_SAMPLES)).x;
                let is_surface = stored > 0.0;
                depth = linear_depth(stored);
                leaves_slice = is_surface && (depth < current_slice.near || depth > current_slice.far);
                if is_surface && !leaves_slice {
                    current_depths = including(current_depths, depth);
                }
            }
            if leaves_slice {
                // Puts the current segment away, and takes up that of the new slice, or starts one.
                let slice = cluster_slice(shading.grid, depth);
                depths[current] = current_depths;
                current = 0u;
                while current < segment_count && slices[current] != slice {
                    current++;
                }
                current_depths = DepthRange(depth, depth);
                if current < segment_count {
                    current_depths = including(depths[current], depth);
                }
                segment_count = min(max(segment_count, current + 1u), TILE_SEGMENTS);
                slices[current] = slice;
                current_slice = DepthRange(slice_start(slice), slice_start(slice + 1u));
            }
        }
    }
    depths[current] = current_depths;

    for (var segment = 0u; segment < TILE_SEGMENTS; segment++) {
        var seen = NO_DEPTHS;
        if segment < segment_count {
            seen = depths[segment];
        }
        write_segment(tile, segment, slices[segment], seen);
    }
}

/// A box around a segment, with its z along the tile's line of sight.
fn segment_bounds(tile: vec2u, depths: DepthRange) -> Obb {
    let tile_uv = 1.0 / vec2f(shading.refined_tiles);
    let middle = unproject((vec2f(tile) + 0.5) * tile_uv, 0.5 * (depths.near + depths.far));
    let along = view_ray(middle).direction;
    let across = safe_normalize(cross(along, camera.up));
    let axes = mat3x3f(across, cross(across, along), along);
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var corner = 0u; corner < 8u; corner++) {
        let uv = vec2f(tile + vec2u(corner & 1u, (corner >> 1u) & 1u)) * tile_uv;
        let depth = select(depths.near, depths.far, corner >= 4u);
        let local = (unproject(uv, depth) - middle) * axes;
        low = min(low, local);
        high = max(high, local);
    }
    let rounding = 1e-5 * (length(middle) + half_extent_at(depths.far).x) + 1e-6 * length(camera.eye);
    return Obb(camera.eye + middle + axes * (0.5 * (low + high)), axes, 0.5 * (high - low) + rounding);
}

/// True for a point light, whose sphere has been tested already.
fn light_cone_touches(bounds: Obb, light: u32) -> bool {
    let ramp_slope = length(lights[light].cone_axis);
    if ramp_slope == 0.0 {
        return true;
    }
    let axis = safe_normalize(lights[light].cone_axis);
    let cos_outer = -lights[light].cone_offset / positive(ramp_slope);
    return cone_overlaps(bounds, lights[light].position, axis, cos_outer, safe_sqrt(lights[light].range_squared));
}

fn decal_touches(bounds: Obb, id: u32) -> bool {
    let decal = decals[id];
    let lengths = vec3f(length(decal.x_axis), length(decal.y_axis), length(decal.z_axis));
    let size = 1.0 / max(lengths, vec3f(TINY));
    let axes = mat3x3f(decal.x_axis * size.x, decal.y_axis * size.y, decal.z_axis * size.z);
    return boxes_overlap(bounds, Obb(decal.center, axes, 0.5 * size));
}

fn probe_touches(bounds: Obb, id: u32) -> bool {
    if id >= shading.probe_count {
        return false;
    }
    let probe = probes[id];
    let axes = mat3x3f(probe.x_axis, probe.y_axis, probe.z_axis);
    return boxes_overlap(bounds, Obb(probe.center, axes, vec3f(probe.half_width, probe.half_height, probe.half_depth)));
}

/// Counts an item, and stores it if there is room before `end`.
fn append(item: u32, next: ptr<function, u32>, end: u32) {
    if *next < end {
        cluster_words[*next] = item;
    }
    *next += 1u;
}

/// Copies the items that touch the box, in their order, to the words from `start` to `end`. The offsets that it
/// returns pass `end` if they did not all fit.
fn copy_touching(bounds: Obb, source: Offsets, start: u32, end: u32) -> Offsets {
    var copy: Offsets;
    var next = start;

    copy.lights = next;
    var entry = source.lights;
    while entry < source.decals {
        // Few lights pass the cheap test, so run through to the next that does before trying the costly one.
        var light = 0u;
        var is_near = false;
        for (; entry < source.decals && !is_near; entry++) {
            light = cluster_words[entry];
            is_near = sphere_overlaps(bounds, lights[light].position, lights[light].range_squared);
        }
        if is_near && light_cone_touches(bounds, light) {
            append(light, &next, end);
        }
    }
    copy.decals = next;
    for (entry = source.decals; entry < source.probes; entry++) {
        if decal_touches(bounds, cluster_words[entry]) {
            append(cluster_words[entry], &next, end);
        }
    }
    copy.probes = next;
    for (entry = source.probes; entry < source.end; entry++) {
        if probe_touches(bounds, cluster_words[entry]) {
            append(cluster_words[entry], &next, end);
        }
    }
    copy.end = next;
    return copy;
}

/// Step 2, with a thread for each segment: points it at a narrowed copy of its cluster's lists. If the pool has no room
/// left, it keeps the cluster's own.
@compute @workgroup_size(8, 8, 1)
fn narrow_lists(@builtin(global_invocation_id) id: vec3u) {
    let tile = id.xy;
    if any(tile >= shading.refined_tiles) {
        return;
    }
    let word = segment_word(tile, id.z);
    let near = bitcast<f32>(cluster_words[word + SEGMENT_NEAR]);
    let far = bitcast<f32>(cluster_words[word + SEGMENT_FAR]);
    let source = load_offsets(word + SEGMENT_OFFSETS);
    let entry_count = source.end - source.lights;
    let is_used = near <= far && entry_count > 0u && entry_count <= MAX_REFINED_ENTRIES;
    let bounds = segment_bounds(tile, DepthRange(select(1.0, near, is_used), select(1.0, far, is_used)));

    // Guessing the room saves a counting pass. If the guess is too small, the first try has done the counting.
    var room = min(entry_count, 24u + entry_count / 8u);
    var is_done = !is_used;
    while !is_done {
        let start = shading.pool_start + atomicAdd(&pool_used, room);
        let has_room = start >= shading.pool_start && start + room <= shading.pool_end;
        var to_copy = Offsets();
        if has_room {
            to_copy = source;
        }
        let copy = copy_touching(bounds, to_copy, start, start + room);
        let needed = copy.end - start;
        is_done = needed <= room;
        if has_room && is_done {
            store_offsets(word + SEGMENT_OFFSETS, copy);
        }
        room = needed;
    }
}
