// A running sum over the 64 threads of a workgroup. With it, each thread finds where its own output goes.

const SUM_THREADS: u32 = 64u;

/// The threads' values as eight rows of eight, and the sum of each row.
var<workgroup> summands: array<u32, SUM_THREADS>;
var<workgroup> row_sums: array<u32, 8>;

struct PrefixSum {
    /// Of the threads before this one.
    before: u32,
    total: u32,
}

/// The whole workgroup calls this.
fn prefix_sum(thread: u32, value: u32) -> PrefixSum {
    summands[thread] = value;
    workgroupBarrier();

    let row = thread / 8u;
    var sum = PrefixSum(0u, 0u);
    for (var earlier = 8u * row; earlier < thread; earlier++) {
        sum.before += summands[earlier];
    }
    if thread % 8u == 7u {
        row_sums[row] = sum.before + value;
    }
    workgroupBarrier();

    for (var other_row = 0u; other_row < 8u; other_row++) {
        sum.before += select(0u, row_sums[other_row], other_row < row);
        sum.total += row_sums[other_row];
    }
    return sum;
}

/// The items from `first` up to but not including `end`.
struct Share {
    first: u32,
    end: u32,
}

/// For a sum over more items than there are threads: each thread takes a run of them.
fn share_of(thread: u32, item_count: u32) -> Share {
    let per_thread = (item_count + SUM_THREADS - 1u) / SUM_THREADS;
    return Share(min(thread * per_thread, item_count), min((thread + 1u) * per_thread, item_count));
}
