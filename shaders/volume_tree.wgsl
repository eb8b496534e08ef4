// Builds a linear BVH over the sorted volumes. Its shape follows from their order alone, so it needs no pointers:
//
//     | leaves: one for each volume | twigs: one around each 64 leaves | branches: one around each 64 twigs |
//
// The volumes that are out of view have left empty nodes at the end of each level.

import package::bindings::volume_tree::{cluster_boxes, cluster_words, counts, sorted, tree};
import package::bindings::volumes::build;
import package::constants::{NO_KEY, TREE_WIDTH};
import package::lib::lists::volumes::{ClusterBox, EMPTY_BOX, pack_corner, unpack_corner};

var<workgroup> children: array<ClusterBox, TREE_WIDTH>;

fn box_around(one: ClusterBox, other: ClusterBox) -> ClusterBox {
    let first = min(unpack_corner(one.x), unpack_corner(other.x));
    let last = max(unpack_corner(one.y), unpack_corner(other.y));
    return ClusterBox(pack_corner(first), pack_corner(last));
}

/// The box around eight children, `step` apart.
fn box_around_eight(first: u32, step: u32) -> ClusterBox {
    var box = EMPTY_BOX;
    for (var index = 0u; index < 8u; index++) {
        box = box_around(box, children[first + index * step]);
    }
    return box;
}

/// The whole workgroup calls this, each thread with one child.
fn write_parent(node: u32, thread: u32, child: ClusterBox) {
    children[thread] = child;
    workgroupBarrier();
    if thread < 8u {
        children[thread] = box_around_eight(thread, 8u);
    }
    workgroupBarrier();
    if thread == 0u {
        tree[node] = box_around_eight(0u, 1u);
    }
}

/// Writes one entry of the lists for a cluster that finds no room for its own: the lights in view, which end where the
/// decals start, and every decal and probe.
fn list_everything(position: u32, pair: vec2u) {
    let decals_start = build.everything_start + build.light_count;
    if pair.x != NO_KEY && pair.y < build.light_count {
        cluster_words[decals_start - atomicLoad(&counts.in_view[0]) + position] = pair.y;
    }
    if position < build.volume_count - build.light_count {
        cluster_words[decals_start + position] = select(position, position - build.decal_count, position >= build.decal_count);
    }
}

/// A thread for each leaf.
@compute @workgroup_size(TREE_WIDTH)
fn make_twigs(@builtin(workgroup_id) twig: vec3u, @builtin(local_invocation_index) thread: u32) {
    let leaf = twig.x * TREE_WIDTH + thread;
    let pair = sorted[leaf];
    var box = EMPTY_BOX;
    if pair.x != NO_KEY {
        box = cluster_boxes[pair.y];
    }
    tree[leaf] = box;
    list_everything(leaf, pair);
    write_parent(build.twigs_start + twig.x, thread, box);
}

/// A thread for each twig.
@compute @workgroup_size(TREE_WIDTH)
fn make_branches(@builtin(workgroup_id) branch: vec3u, @builtin(local_invocation_index) thread: u32) {
    let twig = build.twigs_start + branch.x * TREE_WIDTH + thread;
    var box = EMPTY_BOX;
    if twig < build.branches_start {
        box = tree[twig];
    }
    write_parent(build.branches_start + branch.x, thread, box);
}
