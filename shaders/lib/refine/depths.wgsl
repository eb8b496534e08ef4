// Sorts the depths that the pre-pass found in a tile into segments: one for each slice that it has surfaces in.
//
// A quarter of the tile has sixteen of the workgroup's threads, four by four, which step across its pixels.

import package::bindings::camera::camera;
import package::bindings::refine::{DEPTH_SAMPLES, depth_buffer, shading};
import package::constants::{MAX_GRID_SIDE, TILE_SEGMENTS};
import package::lib::camera::{is_orthographic, linear_depth};
import package::standalone::cluster_lists::cluster_slice;

const QUARTERS: u32 = 4u;
/// A *cell* is one quarter of one segment, and has the number `segment * QUARTERS + quarter`.
const CELLS: u32 = TILE_SEGMENTS * QUARTERS;
/// With the extra slice.
const SLICE_WORDS: u32 = MAX_GRID_SIDE / 32u + 1u;
const HUGE: f32 = 1e30;
/// A fragment's own depth differs from the depth buffer's by less than this share.
const DEPTH_SLACK: f32 = 1e-3;

/// A bit for each slice that has a surface.
var<workgroup> slice_bits: array<atomic<u32>, SLICE_WORDS>;
var<workgroup> segment_slices: array<atomic<u32>, TILE_SEGMENTS>;
/// For each cell, the bits of its least and its greatest value in the depth buffer, which sort as the values do.
var<workgroup> least_stored: array<atomic<u32>, CELLS>;
var<workgroup> greatest_stored: array<atomic<u32>, CELLS>;

struct DepthRange {
    near: f32,
    far: f32,
}

const NO_DEPTHS = DepthRange(HUGE, -HUGE);

/// The pixels of one thread. It takes every fourth each way.
struct PixelShare {
    first: vec2u,
    end: vec2u,
}

/// Counted across the whole picture.
fn quarter_in(tile: vec2u, quarter: u32) -> vec2u {
    return 2u * tile + vec2u(quarter & 1u, quarter >> 1u);
}

fn pixel_share(quarter: vec2u, thread: u32) -> PixelShare {
    let pixels_per_quarter = camera.size_pixels / vec2f(shading.refined_quarters);
    let first = vec2u(vec2f(quarter) * pixels_per_quarter + 0.5);
    let end = min(vec2u(vec2f(quarter + 1u) * pixels_per_quarter + 0.5), vec2u(camera.size_pixels));
    return PixelShare(first + vec2u(thread % 4u, thread / 4u % 4u), end);
}

fn slice_of(stored: f32) -> u32 {
    return cluster_slice(shading.grid, linear_depth(stored));
}

/// Segments count from the farthest, so if there are too many, the ones with the longest lists have theirs.
fn segment_of(slice: u32) -> u32 {
    var farther_slices = countOneBits(atomicLoad(&slice_bits[slice / 32u]) >> (slice % 32u)) - 1u;
    for (var word = slice / 32u + 1u; word <= shading.grid.size.z / 32u; word++) {
        farther_slices += countOneBits(atomicLoad(&slice_bits[word]));
    }
    return farther_slices;
}

/// Widens a cell by values of the depth buffer that lie in one slice.
fn add_to_cell(quarter: u32, slice: u32, least: f32, greatest: f32) {
    let segment = segment_of(slice);
    if segment < TILE_SEGMENTS {
        atomicStore(&segment_slices[segment], slice);
        atomicMin(&least_stored[segment * QUARTERS + quarter], bitcast<u32>(least));
        atomicMax(&greatest_stored[segment * QUARTERS + quarter], bitcast<u32>(greatest));
    }
}

/// What one thread has seen. With no surface, `greatest` is 0.
struct Seen {
    least: f32,
    greatest: f32,
    /// Meaningful only if it has seen just one.
    slice: u32,
    slice_changes: u32,
}

/// Sets the bit of each slice that a thread's pixels show.
fn mark_slices(pixels: PixelShare) -> Seen {
    var seen = Seen(1.0, 0.0, 0xffffffffu, 0u);
    for (var y = pixels.first.y; y < pixels.end.y; y += 4u) {
        for (var x = pixels.first.x; x < pixels.end.x; x += 4u) {
            for (var sample = 0u; sample < DEPTH_SAMPLES; sample++) {
                let stored = textureLoad(depth_buffer, vec2u(x, y), i32(sample)).x;
                let slice = slice_of(stored);
                if stored > 0.0 && slice != seen.slice {
                    atomicOr(&slice_bits[slice / 32u], 1u << (slice % 32u));
                    seen.slice = slice;
                    seen.slice_changes++;
                }
                seen.least = select(seen.least, min(seen.least, stored), stored > 0.0);
                seen.greatest = max(seen.greatest, stored);
            }
        }
    }
    return seen;
}

/// For the few threads whose pixels lie in several slices.
fn add_each_sample(quarter: u32, pixels: PixelShare) {
    for (var y = pixels.first.y; y < pixels.end.y; y += 4u) {
        for (var x = pixels.first.x; x < pixels.end.x; x += 4u) {
            for (var sample = 0u; sample < DEPTH_SAMPLES; sample++) {
                let stored = textureLoad(depth_buffer, vec2u(x, y), i32(sample)).x;
                if stored > 0.0 {
                    add_to_cell(quarter, slice_of(stored), stored, stored);
                }
            }
        }
    }
}

/// The whole workgroup calls this. It returns how many segments the tile has.
fn find_segments(tile: vec2u, thread: u32) -> u32 {
    if thread < SLICE_WORDS {
        atomicStore(&slice_bits[thread], 0u);
    }
    if thread < TILE_SEGMENTS {
        atomicStore(&segment_slices[thread], 0u);
    }
    if thread < CELLS {
        atomicStore(&least_stored[thread], 0xffffffffu);
        atomicStore(&greatest_stored[thread], 0u);
    }
    workgroupBarrier();

    let quarter = thread / 16u;
    let pixels = pixel_share(quarter_in(tile, quarter), thread);
    let seen = mark_slices(pixels);
    workgroupBarrier();

    if seen.slice_changes == 1u {
        add_to_cell(quarter, seen.slice, seen.least, seen.greatest);
    } else if seen.slice_changes > 1u {
        add_each_sample(quarter, pixels);
    }
    workgroupBarrier();

    var slice_count = 0u;
    for (var word = 0u; word <= shading.grid.size.z / 32u; word++) {
        slice_count += countOneBits(atomicLoad(&slice_bits[word]));
    }
    return min(slice_count, TILE_SEGMENTS);
}

fn segment_slice(segment: u32) -> u32 {
    return atomicLoad(&segment_slices[segment]);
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

/// The depths that a cell's lists will hold for. Only after `find_segments`.
fn cell_depths(cell: u32) -> DepthRange {
    let greatest = atomicLoad(&greatest_stored[cell]);
    if greatest == 0u {
        return NO_DEPTHS;
    }
    // The depth buffer is reversed.
    let near = linear_depth(bitcast<f32>(greatest));
    let far = linear_depth(bitcast<f32>(atomicLoad(&least_stored[cell])));
    let slack = DEPTH_SLACK * select(far, camera.half_extent.y, is_orthographic());
    // The cluster's list is only known to be whole within its own slice.
    let slice = segment_slice(cell / QUARTERS);
    return DepthRange(max(near - slack, slice_start(slice)), min(far + slack, slice_start(slice + 1u)));
}
