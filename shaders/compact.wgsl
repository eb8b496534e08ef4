// Turns the marks that cull.wgsl has left into instances and indirect draws.
//
// Each draw keeps the room of all its candidates, and the marked ones move to the front of it, in their order:
//
//     candidates   | a  b  c  d | e  f |
//     marks        | 0  1  0  1 | 1  0 |
//     instances    | b  d  .  . | e  . |
//
// `marks` has an element for each 64 candidates: two words of their bits, and then how many are marked before them.

import package::bindings::compact::{counts, culling, drawn_ids, draws, instances, marks, objects};
import package::lib::prefix_sum::{SUM_THREADS, prefix_sum, share_of};

/// The place after the last candidate has an element too, so that the end of the last draw has a rank.
fn mark_count() -> u32 {
    return culling.candidate_count / 64u + 1u;
}

fn marked_in(index: u32) -> u32 {
    return countOneBits(marks[index].x) + countOneBits(marks[index].y);
}

/// Step 1, with one workgroup.
@compute @workgroup_size(SUM_THREADS)
fn sum_marks(@builtin(local_invocation_index) thread: u32) {
    let share = share_of(thread, mark_count());
    var own_sum = 0u;
    for (var index = share.first; index < share.end; index++) {
        own_sum += marked_in(index);
    }
    var sum = prefix_sum(thread, own_sum);
    for (var index = share.first; index < share.end; index++) {
        marks[index].z = sum.before;
        sum.before += marked_in(index);
    }
    if thread == 0u {
        atomicStore(&counts.drawn, sum.total);
        atomicStore(&counts.triangles, 0u);
    }
}

/// How many of the candidates before this one are marked.
fn rank_of(candidate: u32) -> u32 {
    let mark = marks[candidate / 64u];
    let lower_bits = (1u << (candidate % 32u)) - 1u;
    if candidate % 64u < 32u {
        return mark.z + countOneBits(mark.x & lower_bits);
    }
    return mark.z + countOneBits(mark.x) + countOneBits(mark.y & lower_bits);
}

/// A binary search for the draw that a candidate belongs to.
fn draw_of(candidate: u32) -> u32 {
    var low = 0u;
    var high = culling.draw_count - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if candidate < draws[middle].end_candidate {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return low;
}

/// Step 2, with a thread for each instance. There are never more draws than those, so it also stands for one draw.
@compute @workgroup_size(64)
fn place_instances(@builtin(global_invocation_id) id: vec3u) {
    if id.x < culling.draw_count {
        let count = rank_of(draws[id.x].end_candidate) - rank_of(draws[id.x].first_candidate);
        draws[id.x].instance_count = count;
        atomicAdd(&counts.triangles, count * draws[id.x].triangle_count);
    }
    if id.x < culling.candidate_count {
        let rank = rank_of(id.x);
        let is_marked = rank_of(id.x + 1u) > rank;
        if is_marked {
            let first = draws[draw_of(id.x)].first_candidate;
            instances[first + rank - rank_of(first)] = objects[drawn_ids[id.x]];
        }
    } else if id.x < culling.instance_count {
        instances[id.x] = objects[drawn_ids[id.x]];
    }
}
