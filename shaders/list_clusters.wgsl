// Writes the cluster lists, with a workgroup for each cluster. Its 64 threads test the 64 children of a node at once.
//
// It walks the tree twice. The first walk only counts the boxes that hold the cluster, and so finds enough room for the
// lists. The second tests the volumes themselves. If the buffer has no room left, the cluster gets the lists of
// everything in view, which are slow and just as right, and the CPU makes the buffer larger for later frames.

import package::bindings::camera::camera;
import package::bindings::list_clusters::{cluster_words, counts, slice_depths, sorted, tree};
import package::bindings::volumes::build;
import package::constants::{LIST_ROW_WORDS, MAX_BOX_VOLUMES, TREE_WIDTH};
import package::lib::lists::touch::touches;
import package::lib::lists::volumes::{EMPTY_BOX, holds, load_volume};
import package::lib::prefix_sum::{prefix_sum, share_of};
import package::lib::view_volumes::{Cell, TILE_PADDING};
import package::standalone::cluster_lists::cluster_first_word;

/// The count of wanted rows stops here, long before it could wrap around.
const MAX_WANTED_ROWS: u32 = 1u << 27u;
/// These two stand in place of the start of a cluster's room.
const NEEDS_NO_ROOM: u32 = 0u;
const HAS_NO_ROOM: u32 = 1u;

/// A bit for each twig of the branch under way, set if its box holds the cluster.
var<workgroup> twig_bits: array<atomic<u32>, 2>;
/// Two words for each of those twigs, with a bit for each light that touches the cluster.
var<workgroup> light_bits: array<atomic<u32>, 2u * TREE_WIDTH>;
/// A bit for each decal and probe of the scene. Read in order, they give lists in rising order.
var<workgroup> box_bits: array<atomic<u32>, MAX_BOX_VOLUMES / 32u>;
var<workgroup> room_start: u32;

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
    if twig < build.branches_start && holds(tree[twig], cluster) {
        atomicOr(&twig_bits[thread / 32u], own_bit);
    } else {
        atomicAnd(&twig_bits[thread / 32u], ~own_bit);
    }
    workgroupBarrier();
    let bits = vec2u(atomicLoad(&twig_bits[0]), atomicLoad(&twig_bits[1]));
    workgroupBarrier();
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

/// The first walk. It counts the leaves of this thread whose boxes hold the cluster.
fn count_leaves(cluster: vec3u, thread: u32) -> u32 {
    var count = 0u;
    for (var branch = 0u; is_branch_in_use(branch); branch++) {
        if holds(tree[build.branches_start + branch], cluster) {
            var twigs = twigs_holding(cluster, branch, thread);
            while any(twigs != vec2u(0u)) {
                count += u32(holds(tree[leaf_at(branch, take_lowest_bit(&twigs), thread)], cluster));
            }
        }
    }
    return count;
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

/// Sets the bit of each volume of a branch that touches the cluster.
fn test_leaves(cluster: vec3u, branch: u32, twigs_to_test: vec2u, thread: u32) {
    let cell = cell_of(cluster);
    var twigs = twigs_to_test;
    while any(twigs != vec2u(0u)) {
        let twig = take_lowest_bit(&twigs);
        let leaf = leaf_at(branch, twig, thread);
        let volume = sorted[leaf].y;
        if holds(tree[leaf], cluster) && touches(load_volume(volume), cell) {
            if volume < build.light_count {
                atomicOr(&light_bits[2u * twig + thread / 32u], 1u << (thread % 32u));
            } else {
                let box = volume - build.light_count;
                atomicOr(&box_bits[box / 32u], 1u << (box % 32u));
            }
        }
    }
}

/// The whole workgroup calls this. Each thread writes the lights of one twig, and clears their bits. Returns their end.
fn write_lights(branch: u32, start: u32, thread: u32) -> u32 {
    var lights = vec2u(atomicExchange(&light_bits[2u * thread], 0u), atomicExchange(&light_bits[2u * thread + 1u], 0u));
    let sum = prefix_sum(thread, countOneBits(lights.x) + countOneBits(lights.y));
    for (var entry = start + sum.before; any(lights != vec2u(0u)); entry++) {
        cluster_words[entry] = sorted[leaf_at(branch, thread, take_lowest_bit(&lights))].y;
    }
    return start + sum.total;
}

fn box_word_count() -> u32 {
    return (build.volume_count - build.light_count + 31u) / 32u;
}

/// The whole workgroup calls this. Returns how many decals it has written, and how many probes.
fn write_boxes(start: u32, thread: u32) -> vec2u {
    let words = share_of(thread, box_word_count());
    // | probes : 16 | decals : 16 |
    var own_counts = 0u;
    for (var word = words.first; word < words.end; word++) {
        let bits = atomicLoad(&box_bits[word]);
        let decal_bit_count = min(build.decal_count - min(32u * word, build.decal_count), 32u);
        let probes = select(countOneBits(bits >> (decal_bit_count % 32u)), 0u, decal_bit_count == 32u);
        own_counts += (probes << 16u) + countOneBits(bits) - probes;
    }
    let sum = prefix_sum(thread, own_counts);
    var entry = start + (sum.before & 0xffffu) + (sum.before >> 16u);
    for (var word = words.first; word < words.end; word++) {
        for (var bits = atomicLoad(&box_bits[word]); bits != 0u; bits &= bits - 1u) {
            let box = 32u * word + firstTrailingBit(bits);
            cluster_words[entry] = select(box, box - build.decal_count, box >= build.decal_count);
            entry++;
        }
    }
    return vec2u(sum.total & 0xffffu, sum.total >> 16u);
}

/// The second walk. It returns the lengths of the three lists.
fn write_lists(cluster: vec3u, start: u32, thread: u32) -> vec3u {
    atomicStore(&light_bits[2u * thread], 0u);
    atomicStore(&light_bits[2u * thread + 1u], 0u);
    for (var word = thread; word < box_word_count(); word += TREE_WIDTH) {
        atomicStore(&box_bits[word], 0u);
    }
    var lights_end = start;
    for (var branch = 0u; is_branch_in_use(branch); branch++) {
        if holds(tree[build.branches_start + branch], cluster) {
            test_leaves(cluster, branch, twigs_holding(cluster, branch, thread), thread);
            workgroupBarrier();
            lights_end = write_lights(branch, lights_end, thread);
        }
    }
    return vec3u(lights_end - start, write_boxes(lights_end, thread));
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

@compute @workgroup_size(TREE_WIDTH)
fn list_clusters(@builtin(workgroup_id) cluster: vec3u, @builtin(local_invocation_index) thread: u32) {
    let leaves = prefix_sum(thread, count_leaves(cluster, thread));
    if thread == 0u {
        // The extra slice has no depths if it starts beyond the camera's far plane.
        let depths = slice_depths[cluster.z];
        room_start = allocate(select(0u, leaves.total, depths.x <= depths.y));
    }
    var start = workgroupUniformLoad(&room_start);
    var lengths = vec3u(0u);
    if start > HAS_NO_ROOM {
        lengths = write_lists(cluster, start, thread);
    }
    if thread == 0u {
        if start == HAS_NO_ROOM {
            let probe_count = build.volume_count - build.light_count - build.decal_count;
            lengths = vec3u(atomicLoad(&counts.in_view[0]), build.decal_count, probe_count);
            start = build.everything_start + build.light_count - lengths.x;
        }
        write_offsets(cluster, start, lengths);
    }
}
