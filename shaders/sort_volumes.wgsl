// One round of a radix sort: it sorts pairs of a key and a volume by the key's lowest six bits, its *digit*.
//
// Pairs with the same digit keep their order, and each round shifts the keys down. So three rounds sort by 18 bits.
// Pairs with NO_KEY are dropped, and the end of the destination is filled with such.
//
// The pairs come in blocks, one for each workgroup. `digit_counts` has a row for each digit, and a column for each
// block. One more column holds the sums of the rows.

import package::bindings::sort_volumes::{destination, digit_counts, source};
import package::constants::{NO_KEY, SORT_DIGITS, SORT_THREADS};
import package::lib::prefix_sum::{SUM_THREADS, prefix_sum, share_of};

const DIGIT_BITS: u32 = 6u;
const WORDS_PER_DIGIT: u32 = SORT_THREADS / 32u;

var<workgroup> block_counts: array<atomic<u32>, SORT_DIGITS>;
/// For each digit, a bit for each thread whose key has it.
var<workgroup> threads_by_digit: array<atomic<u32>, SORT_DIGITS * WORDS_PER_DIGIT>;
var<workgroup> digit_totals: array<u32, SORT_DIGITS>;
/// Where the first pair of each digit goes, and then how many pairs there are.
var<workgroup> digit_starts: array<u32, SORT_DIGITS + 1u>;

fn block_count() -> u32 {
    return arrayLength(&source) / SORT_THREADS;
}

fn count_index(digit: u32, block: u32) -> u32 {
    return digit * (block_count() + 1u) + block;
}

/// Step 1, with a thread for each pair.
@compute @workgroup_size(SORT_THREADS)
fn count_digits(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread < SORT_DIGITS {
        atomicStore(&block_counts[thread], 0u);
    }
    workgroupBarrier();

    let key = source[block.x * SORT_THREADS + thread].x;
    if key != NO_KEY {
        atomicAdd(&block_counts[key % SORT_DIGITS], 1u);
    }
    workgroupBarrier();

    if thread < SORT_DIGITS {
        digit_counts[count_index(thread, block.x)] = atomicLoad(&block_counts[thread]);
    }
}

/// Step 2, with a workgroup for each digit: replaces each count by the sum of those in the blocks before it.
@compute @workgroup_size(SUM_THREADS)
fn sum_counts(@builtin(workgroup_id) digit: vec3u, @builtin(local_invocation_index) thread: u32) {
    let blocks = share_of(thread, block_count());
    var own_sum = 0u;
    for (var block = blocks.first; block < blocks.end; block++) {
        own_sum += digit_counts[count_index(digit.x, block)];
    }
    var sum = prefix_sum(thread, own_sum);
    for (var block = blocks.first; block < blocks.end; block++) {
        let count = digit_counts[count_index(digit.x, block)];
        digit_counts[count_index(digit.x, block)] = sum.before;
        sum.before += count;
    }
    if thread == 0u {
        digit_counts[count_index(digit.x, block_count())] = sum.total;
    }
}

/// How many of the threads before this one have the same digit.
fn rank_in_block(digit: u32, thread: u32) -> u32 {
    let first_word = digit * WORDS_PER_DIGIT;
    let lower_bits = (1u << (thread % 32u)) - 1u;
    var rank = countOneBits(atomicLoad(&threads_by_digit[first_word + thread / 32u]) & lower_bits);
    for (var word = 0u; word < thread / 32u; word++) {
        rank += countOneBits(atomicLoad(&threads_by_digit[first_word + word]));
    }
    return rank;
}

/// Step 3, with a thread for each pair.
@compute @workgroup_size(SORT_THREADS)
fn scatter(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var word = thread; word < SORT_DIGITS * WORDS_PER_DIGIT; word += SORT_THREADS) {
        atomicStore(&threads_by_digit[word], 0u);
    }
    if thread < SORT_DIGITS {
        digit_totals[thread] = digit_counts[count_index(thread, block_count())];
    }
    workgroupBarrier();

    let position = block.x * SORT_THREADS + thread;
    let pair = source[position];
    let digit = pair.x % SORT_DIGITS;
    if pair.x != NO_KEY {
        atomicOr(&threads_by_digit[digit * WORDS_PER_DIGIT + thread / 32u], 1u << (thread % 32u));
    }
    if thread <= SORT_DIGITS {
        var start = 0u;
        for (var lower_digit = 0u; lower_digit < thread; lower_digit++) {
            start += digit_totals[lower_digit];
        }
        digit_starts[thread] = start;
    }
    workgroupBarrier();

    if pair.x != NO_KEY {
        let place = digit_starts[digit] + digit_counts[count_index(digit, block.x)] + rank_in_block(digit, thread);
        destination[place] = vec2u(pair.x >> DIGIT_BITS, pair.y);
    }
    if position >= digit_starts[SORT_DIGITS] {
        destination[position] = vec2u(NO_KEY, 0u);
    }
}
