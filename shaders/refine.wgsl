// Narrows the cluster lists to small screen tiles, by the depths that the pre-pass found in each.
//
// A tile gets one segment for each slice that it has surfaces in, so an edge between a near and a far surface does
// not pull in the lights between them. A fragment that no segment holds reads its cluster's list.

@group(1) @binding(0) var<uniform> shading: Shading;
@group(1) @binding(1) var<storage, read_write> lists: array<u32>;
@group(1) @binding(2) var<storage> lights: array<Light>;
@group(1) @binding(3) var<storage> decals: array<Decal>;
@group(1) @binding(4) var<storage> probes: array<Probe>;
@group(1) @binding(5) var depth_buffer: DepthBuffer;
@group(1) @binding(6) var<storage, read_write> pool_used: atomic<u32>;

const HUGE: f32 = 1e30;
/// A fragment's own depth differs a little from the depth buffer's.
const DEPTH_SLACK: f32 = 1e-3;
/// Keeps two passes over a list within the 65,535 iterations that software adapters allow.
const LONGEST_LIST: u32 = 15000u;

fn slice_start(slice: u32) -> f32 {
    if slice == 0u || slice > shading.grid.z {
        return select(HUGE, -HUGE, slice == 0u);
    }
    if camera.is_orthographic != 0u {
        return camera.near + f32(slice) / shading.slice_scale;
    }
    return shading.first_slice * exp2(f32(slice - 1u) / shading.slice_scale);
}

/// Writes each segment's depths, and the offsets of its cluster.
@compute @workgroup_size(8, 8, 1)
fn find_segments(@builtin(global_invocation_id) id: vec3u) {
    let tile = id.xy;
    if any(tile >= shading.refined_tiles) {
        return;
    }
    let pixels_per_tile = camera.size_pixels / vec2f(shading.refined_tiles);
    let first = vec2u(vec2f(tile) * pixels_per_tile + 0.5);
    let end = min(vec2u(vec2f(tile + 1u) * pixels_per_tile + 0.5), vec2u(camera.size_pixels));

    // The last element takes whatever does not fit, and is dropped.
    var slices: array<u32, TILE_SEGMENTS + 1u>;
    var depths: array<vec2f, TILE_SEGMENTS + 1u>;
    var count = 0u;
    // Neighbours mostly share a slice, so the present segment stays out of the arrays until the slice changes.
    var present = TILE_SEGMENTS;
    var present_slice = vec2f(HUGE, -HUGE);
    var present_depths = vec2f(HUGE, -HUGE);
    for (var y = first.y; y < end.y; y++) {
        var step = first.x * DEPTH_SAMPLES;
        while step < end.x * DEPTH_SAMPLES {
            var depth = 0.0;
            var leaves_slice = false;
            for (; step < end.x * DEPTH_SAMPLES && !leaves_slice; step++) {
                let stored = textureLoad(depth_buffer, vec2u(step / DEPTH_SAMPLES, y), i32(step % DEPTH_SAMPLES)).x;
                depth = depth_from_buffer(stored);
                leaves_slice = stored > 0.0 && (depth < present_slice.x || depth > present_slice.y);
                if stored > 0.0 && !leaves_slice {
                    present_depths = vec2f(min(present_depths.x, depth), max(present_depths.y, depth));
                }
            }
            if leaves_slice {
                let slice = slice_index(depth);
                depths[present] = present_depths;
                for (present = 0u; present < count && slices[present] != slice; present++) {}
                let before = select(vec2f(depth), depths[present], present < count);
                count = min(max(count, present + 1u), TILE_SEGMENTS);
                slices[present] = slice;
                present_slice = vec2f(slice_start(slice), slice_start(slice + 1u));
                present_depths = vec2f(min(before.x, depth), max(before.y, depth));
            }
        }
    }
    depths[present] = present_depths;

    for (var segment = 0u; segment < TILE_SEGMENTS; segment++) {
        let slice = slices[segment];
        var bounds = vec2f(HUGE, -HUGE);
        if segment < count {
            let slack = DEPTH_SLACK * select(depths[segment].y, camera.half_extent.y, camera.is_orthographic != 0u);
            // The cluster's list is only known to be whole within its own slice.
            bounds = vec2f(max(depths[segment].x - slack, slice_start(slice)), min(depths[segment].y + slack, slice_start(slice + 1u)));
        }
        let word = segment_word(tile, segment);
        lists[word] = bitcast<u32>(bounds.x);
        lists[word + 1u] = bitcast<u32>(bounds.y);
        store_offsets(word, four_offsets(cluster_word(tile / (shading.refined_tiles / shading.grid.xy), slice)));
    }
}

fn store_offsets(segment: u32, offsets: vec4u) {
    lists[segment + 2u] = offsets.x;
    lists[segment + 3u] = offsets.y;
    lists[segment + 4u] = offsets.z;
    lists[segment + 5u] = offsets.w;
}

/// A box around a segment, with its z along the tile's line of sight.
struct Cell {
    center: vec3f,
    axes: mat3x3f,
    half_size: vec3f,
}

fn cell_of(tile: vec2u, depths: vec2f) -> Cell {
    let tile_uv = 1.0 / vec2f(shading.refined_tiles);
    let middle = offset_at((vec2f(tile) + 0.5) * tile_uv, 0.5 * (depths.x + depths.y));
    let along = sight_line(middle).xyz;
    let across = normalize(cross(along, camera.up));
    let axes = mat3x3f(across, cross(across, along), along);
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var corner = 0u; corner < 8u; corner++) {
        let uv = vec2f(tile + vec2u(corner & 1u, (corner >> 1u) & 1u)) * tile_uv;
        let local = (offset_at(uv, depths[corner >> 2u]) - middle) * axes;
        low = min(low, local);
        high = max(high, local);
    }
    let rounding = 1e-5 * (length(middle) + half_extent_at(depths.y).x) + 1e-6 * length(camera.eye);
    return Cell(camera.eye + middle + axes * (0.5 * (low + high)), axes, 0.5 * (high - low) + rounding);
}

fn ball_touches(cell: Cell, light: u32) -> bool {
    let gap = max(abs((lights[light].position - cell.center) * cell.axes) - cell.half_size, vec3f(0.0));
    return dot(gap, gap) <= lights[light].range_squared * 1.00001;
}

/// Whether a cone lies wholly behind the plane through its apex that touches it on the side of `toward`,
/// and the cell wholly in front. All is in the cell's frame, and `apex` is relative to its centre.
fn is_beside_cone(cell: Cell, apex: vec3f, axis: vec3f, sin_cos: vec2f, toward: vec3f) -> bool {
    let aside = toward - axis * dot(toward, axis);
    let outward = normalize_or(aside - axis * dot(aside, axis), vec3f(0.0));
    let normal = outward * sin_cos.y - axis * sin_cos.x;
    return -dot(normal, apex) > dot(abs(normal), cell.half_size) + 1e-4 * length(apex);
}

fn cone_touches(cell: Cell, light: u32) -> bool {
    let slope = length(lights[light].cone_axis);
    if slope == 0.0 {
        return true;
    }
    let apex = (lights[light].position - cell.center) * cell.axes;
    let axis = lights[light].cone_axis * cell.axes / slope;
    let cos_outer = saturate(-lights[light].cone_offset / slope - 1e-6);
    let sin_cos = vec2f(sqrt(1.0 - square(cos_outer)), cos_outer);

    // The cone's extent along each axis of the cell, as on the CPU.
    let across = sqrt(axis.yzx * axis.yzx + axis.zxy * axis.zxy);
    let range = sqrt(lights[light].range_squared) * 1.00001;
    let high = select(max(axis * cos_outer + across * sin_cos.x, vec3f(0.0)), vec3f(1.0), axis * sin_cos.x >= across * cos_outer);
    let low = select(max(across * sin_cos.x - axis * cos_outer, vec3f(0.0)), vec3f(1.0), -axis * sin_cos.x >= across * cos_outer);
    if any(apex + range * high < -cell.half_size) || any(apex - range * low > cell.half_size) {
        return false;
    }
    // A cell is often long, so try its point nearest to the cone's middle as well as its centre.
    let nearest = clamp(apex + 0.7 * range * axis, -cell.half_size, cell.half_size);
    return !is_beside_cone(cell, apex, axis, sin_cos, -apex) && !is_beside_cone(cell, apex, axis, sin_cos, nearest - apex);
}

/// Tries the faces of both boxes as separating planes.
fn box_touches(cell: Cell, center: vec3f, axes: mat3x3f, half_size: vec3f) -> bool {
    let between = center - cell.center;
    let turn = transpose(cell.axes) * axes;
    let spread = mat3x3f(abs(turn[0]), abs(turn[1]), abs(turn[2]));
    let reach = half_size + 1e-5 * max_component(half_size);
    return all(abs(between * cell.axes) <= cell.half_size + spread * reach) && all(abs(between * axes) <= reach + cell.half_size * spread);
}

fn decal_touches(cell: Cell, id: u32) -> bool {
    let decal = decals[id];
    let size = 1.0 / vec3f(length(decal.x_axis), length(decal.y_axis), length(decal.z_axis));
    return box_touches(cell, decal.center, mat3x3f(decal.x_axis * size.x, decal.y_axis * size.y, decal.z_axis * size.z), 0.5 * size);
}

fn probe_touches(cell: Cell, id: u32) -> bool {
    let probe = probes[id];
    return box_touches(cell, probe.center, mat3x3f(probe.x_axis, probe.y_axis, probe.z_axis), vec3f(probe.half_width, probe.half_height, probe.half_depth));
}

/// Counts an entry, and stores it if there is room.
fn keep(id: u32, next: ptr<function, u32>, end: u32) {
    if *next < end {
        lists[*next] = id;
    }
    *next += 1u;
}

/// Copies the entries that touch the cell, in their order, to the room from `start` to `end`. Returns their offsets.
fn copy_touching(cell: Cell, source: vec4u, start: u32, end: u32) -> vec4u {
    var offsets = vec4u(start);
    var next = start;
    var entry = source.x;
    while entry < source.y {
        // Few lights pass the cheap test, so run through to the next that does before trying the costly one.
        var light = 0u;
        var is_near = false;
        for (; entry < source.y && !is_near; entry++) {
            light = lists[entry];
            is_near = ball_touches(cell, light);
        }
        if is_near && cone_touches(cell, light) {
            keep(light, &next, end);
        }
    }
    offsets.y = next;
    for (entry = source.y; entry < source.z; entry++) {
        if decal_touches(cell, lists[entry]) {
            keep(lists[entry], &next, end);
        }
    }
    offsets.z = next;
    for (entry = source.z; entry < source.w; entry++) {
        if probe_touches(cell, lists[entry]) {
            keep(lists[entry], &next, end);
        }
    }
    offsets.w = next;
    return offsets;
}

/// Points each segment at a narrowed copy of its cluster's lists. With no room left, it keeps the cluster's own.
@compute @workgroup_size(8, 8, 1)
fn narrow_lists(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= shading.refined_tiles) {
        return;
    }
    let word = segment_word(id.xy, id.z);
    let depths = vec2f(bitcast<f32>(lists[word]), bitcast<f32>(lists[word + 1u]));
    let source = four_offsets(word + 2u);
    let length = source.w - source.x;
    let is_used = depths.x <= depths.y && length > 0u && length <= LONGEST_LIST;
    let cell = cell_of(id.xy, select(vec2f(1.0), depths, is_used));

    // Guessing the room saves a counting pass. When the guess is short, the first try has counted.
    var room = min(length, 24u + length / 8u);
    var is_done = !is_used;
    while !is_done {
        let start = shading.pool_start + atomicAdd(&pool_used, room);
        let fits = start >= shading.pool_start && start + room <= shading.pool_end;
        let offsets = copy_touching(cell, select(vec4u(0u), source, fits), start, start + room);
        is_done = offsets.w - start <= room;
        if fits && is_done {
            store_offsets(word, offsets);
        }
        room = offsets.w - start;
    }
}
