// Writes the cluster lists, with a workgroup for each cluster. Its 64 threads test the 64 children of a node at once.
//
// Each thread keeps the lights that it finds in workgroup memory, until the lists' length is known and they have found
// room. Only a cluster with too many lights for that walks the tree a second time. If the buffer has no room left, the
// cluster gets the lists of everything in view, which are slow and just as right, and the CPU makes the buffer larger.

import package::bindings::camera::camera;
import package::bindings::list_clusters::{cluster_words, counts, slice_depths, sorted, tree};
import package::bindings::volumes::build;
import package::constants::{LIST_ROW_WORDS, MAX_BOX_VOLUMES, TREE_WIDTH};
import package::lib::lists::touch::touches;
import package::lib::lists::volumes::{EMPTY_BOX, holds, kind_of, load_volume};
import package::lib::prefix_sum::{prefix_sum, share_of};
import package::lib::view_volumes::{Cell, TILE_PADDING};
import package::standalone::cluster_lists::cluster_first_word;

/// The count of wanted rows stops here, long before it could wrap around.
const MAX_WANTED_ROWS: u32 = 1u << 27u;
/// These two stand in place of the start of a cluster's room.
const NEEDS_NO_ROOM: u32 = 0u;
const HAS_NO_ROOM: u32 = 1u;
/// In place of the start of a thread's own room, while that is not known yet.
const KEEPS_LIGHTS: u32 = 0u;
/// How many lights a thread can keep.
const MAX_KEPT: u32 = 12u;

/// A bit for each twig of the branch under way, set if its box holds the cluster.
var<workgroup> twig_bits: array<atomic<u32>, 2>;
/// A row for each thread's first light, one for its second, and so on.
var<workgroup> kept_lights: array<u32, MAX_KEPT * TREE_WIDTH>;
/// How many lights, decals and probes the threads have found together.
var<workgroup> totals: array<atomic<u32>, 3>;
var<workgroup> most_lights_of_a_thread: atomic<u32>;
/// A bit for each decal and probe of the scene. Read in order, they give lists in rising order.
var<workgroup> box_bits: array<atomic<u32>, MAX_BOX_VOLUMES / 32u>;
var<workgroup> shared_room: Room;

struct Room {
    start: u32,
    lengths: vec3u,
    most_lights_of_a_thread: u32,
}

fn cell_of(cluster: vec3u) -> Cell {
    let tile_uv = 1.0 / vec2f(build.grid.size.xy);
    let top_left = (2.0 * (vec2f(cluster.xy) * tile_uv - TILE_PADDING) - 1.0) * camera.half_extent;
    let bottom_right = (2.0 * (vec2f(cluster.xy + 1u) * tile_uv + TILE_PADDING) - 1.0) * camera.half_extent;
    return Cell(vec2f(top_left.x, bottom_right.x), vec2f(-bottom_right.y, -top_left.y), slice_depths[cluster.z]);
}

/// Clears the lowest bit that is set, and returns its number.
fn take_lowest_bit(bits: ptr<function, vec2u>) -> u32 {
    let old = *bits;
    if old.x != 0u {
        *bits = vec2u(old.x & (old.x - 1u), old.y);
        return firstTrailingBit(old.x);
    }
    *bits = vec2u(0u, old.y & (old.y - 1u));
    return 32u + firstTrailingBit(old.y);
}

/// The whole workgroup calls this. It returns a bit for each twig of a branch whose box holds the cluster.
fn twigs_holding(cluster: vec3u, branch: u32, thread: u32) -> vec2u {
    let twig = build.twigs_start + branch * TREE_WIDTH + thread;
    let own_bit = 1u << (thread % 32u);
    let is_held = twig < build.branches_start && holds(tree[twig], cluster);
    if is_held {
        atomicOr(&twig_bits[thread / 32u], own_bit);
    }
    workgroupBarrier();
    let bits = vec2u(atomicLoad(&twig_bits[0]), atomicLoad(&twig_bits[1]));
    workgroupBarrier();
    if is_held {
        atomicAnd(&twig_bits[thread / 32u], ~own_bit);
    }
    return bits;
}

fn leaf_at(branch: u32, twig: u32, child: u32) -> u32 {
    return (branch * TREE_WIDTH + twig) * TREE_WIDTH + child;
}

/// Whether any volume in view lies in a branch or after it.
fn is_branch_in_use(branch: u32) -> bool {
    let node = build.branches_start + branch;
    return node < build.tree_end && tree[min(node, build.tree_end - 1u)].x != EMPTY_BOX.x;
}

fn is_in_any_branch(cluster: vec3u) -> bool {
    var is_held = false;
    for (var branch = 0u; !is_held && is_branch_in_use(branch); branch++) {
        is_held = holds(tree[build.branches_start + branch], cluster);
    }
    return is_held;
}

/// Of these twigs, the ones in which this thread's leaf has a box that holds the cluster.
fn own_candidates(cluster: vec3u, branch: u32, twigs_to_test: vec2u, thread: u32) -> vec2u {
    var candidates = vec2u(0u);
    var twigs = twigs_to_test;
    while any(twigs != vec2u(0u)) {
        let before = twigs;
        let twig = take_lowest_bit(&twigs);
        if holds(tree[leaf_at(branch, twig, thread)], cluster) {
            candidates |= before ^ twigs;
        }
    }
    return candidates;
}

/// The whole workgroup calls this. It sets the bits of the decals and probes that touch the cluster, and returns how many
/// of each kind this thread has found. Its lights are written from `own_start` on, or kept if that is KEEPS_LIGHTS.
fn walk(cluster: vec3u, own_start: u32, thread: u32) -> vec3u {
    let cell = cell_of(cluster);
    var found = vec3u(0u);
    for (var branch = 0u; is_branch_in_use(branch); branch++) {
        if holds(tree[build.branches_start + branch], cluster) {
            // The boxes are tested first and by themselves, so that the threads come to the costly test together.
            var candidates = own_candidates(cluster, branch, twigs_holding(cluster, branch, thread), thread);
            while any(candidates != vec2u(0u)) {
                let volume = sorted[leaf_at(branch, take_lowest_bit(&candidates), thread)].y;
                if touches(load_volume(volume), cell) {
                    note_volume(volume, own_start, found.x, thread);
                    found += vec3u(vec3u(kind_of(volume)) == vec3u(0u, 1u, 2u));
                }
            }
        }
    }
    return found;
}

fn note_volume(volume: u32, own_start: u32, lights_before: u32, thread: u32) {
    if volume >= build.light_count {
        let box = volume - build.light_count;
        atomicOr(&box_bits[box / 32u], 1u << (box % 32u));
    } else if own_start != KEEPS_LIGHTS {
        cluster_words[own_start + lights_before] = volume;
    } else if lights_before < MAX_KEPT {
        kept_lights[lights_before * TREE_WIDTH + thread] = volume;
    }
}

fn allocate(words: u32) -> u32 {
    if words == 0u {
        return NEEDS_NO_ROOM;
    }
    let rows = (words + LIST_ROW_WORDS - 1u) / LIST_ROW_WORDS;
    let first_row = atomicAdd(&counts.wanted_rows, rows);
    if first_row + rows > (build.room_end - build.room_start) / LIST_ROW_WORDS {
        atomicMin(&counts.wanted_rows, MAX_WANTED_ROWS);
        return HAS_NO_ROOM;
    }
    return build.room_start + first_row * LIST_ROW_WORDS;
}

fn box_word_count() -> u32 {
    return (build.volume_count - build.light_count + 31u) / 32u;
}

/// The whole workgroup calls this. The bits of the probes follow those of the decals, and so do their entries.
fn write_boxes(start: u32, thread: u32) {
    let words = share_of(thread, box_word_count());
    var own_count = 0u;
    for (var word = words.first; word < words.end; word++) {
        own_count += countOneBits(atomicLoad(&box_bits[word]));
    }
    var entry = start + prefix_sum(thread, own_count).before;
    for (var word = words.first; word < words.end; word++) {
        for (var bits = atomicLoad(&box_bits[word]); bits != 0u; bits &= bits - 1u) {
            let box = 32u * word + firstTrailingBit(bits);
            cluster_words[entry] = select(box, box - build.decal_count, box >= build.decal_count);
            entry++;
        }
    }
}

fn write_offsets(cluster: vec3u, start: u32, lengths: vec3u) {
    let word = cluster_first_word(build.grid, cluster.xy, cluster.z);
    cluster_words[word] = start;
    cluster_words[word + 1u] = start + lengths.x;
    cluster_words[word + 2u] = start + lengths.x + lengths.y;
    cluster_words[word + 3u] = start + lengths.x + lengths.y + lengths.z;
    for (var kind = 0u; kind < 3u; kind++) {
        if lengths[kind] > 0u {
            atomicAdd(&counts.pairs[kind], lengths[kind]);
            atomicMax(&counts.longest[kind], lengths[kind]);
        }
    }
}

/// One thread calls this, once all have added to the totals. It writes the cluster's offsets.
fn find_room(cluster: vec3u) -> Room {
    let lengths = vec3u(atomicLoad(&totals[0]), atomicLoad(&totals[1]), atomicLoad(&totals[2]));
    let start = allocate(lengths.x + lengths.y + lengths.z);
    if start == HAS_NO_ROOM {
        let probe_count = build.volume_count - build.light_count - build.decal_count;
        let everything = vec3u(atomicLoad(&counts.in_view[0]), build.decal_count, probe_count);
        write_offsets(cluster, build.everything_start + build.light_count - everything.x, everything);
    } else {
        write_offsets(cluster, start, lengths);
    }
    return Room(start, lengths, atomicLoad(&most_lights_of_a_thread));
}

/// The whole workgroup calls this.
fn clear_workgroup_memory(thread: u32) {
    if thread < 3u {
        atomicStore(&most_lights_of_a_thread, 0u);
        atomicStore(&twig_bits[thread % 2u], 0u);
        atomicStore(&totals[thread], 0u);
    }
    for (var word = thread; word < box_word_count(); word += TREE_WIDTH) {
        atomicStore(&box_bits[word], 0u);
    }
    workgroupBarrier();
}

/// The whole workgroup calls this.
fn add_to_totals(found: vec3u) {
    if any(found != vec3u(0u)) {
        atomicAdd(&totals[0], found.x);
        atomicAdd(&totals[1], found.y);
        atomicAdd(&totals[2], found.z);
        atomicMax(&most_lights_of_a_thread, found.x);
    }
    workgroupBarrier();
}

@compute @workgroup_size(TREE_WIDTH)
fn list_clusters(@builtin(workgroup_id) cluster: vec3u, @builtin(local_invocation_index) thread: u32) {
    // The extra slice has no depths if it starts beyond the camera's far plane.
    let depths = slice_depths[cluster.z];
    if depths.x > depths.y || !is_in_any_branch(cluster) {
        if thread == 0u {
            write_offsets(cluster, NEEDS_NO_ROOM, vec3u(0u));
        }
        return;
    }

    clear_workgroup_memory(thread);
    let found = walk(cluster, KEEPS_LIGHTS, thread);
    add_to_totals(found);
    if thread == 0u {
        shared_room = find_room(cluster);
    }
    let room = workgroupUniformLoad(&shared_room);
    if room.start <= HAS_NO_ROOM {
        return;
    }

    let own_start = room.start + prefix_sum(thread, found.x).before;
    if room.most_lights_of_a_thread > MAX_KEPT {
        walk(cluster, own_start, thread);
    } else {
        for (var light = 0u; light < found.x; light++) {
            cluster_words[own_start + light] = kept_lights[light * TREE_WIDTH + thread];
        }
    }
    if room.lengths.y + room.lengths.z > 0u {
        write_boxes(room.start + room.lengths.x, thread);
    }
}
