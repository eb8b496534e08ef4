// The slices in which smoke is lit. Each run of depth that holds smoke has an equal share of them, spaced as the fog's are.

import package::bindings::lighting::shading;
import package::constants::FOG_SLICES;
import package::lib::fog::{depth_of_slice, slice_at_depth};

fn slices_per_run() -> u32 {
    return FOG_SLICES / max(shading.smoke_run_count, 1u);
}

/// The depth that lies `share` of the way through a slice.
fn depth_in_smoke_slice(slice: u32, share: f32) -> f32 {
    let count = max(slices_per_run(), 1u);
    let run = min(slice / count, 3u);
    let as_in_fog = (f32(slice % count) + share) * f32(FOG_SLICES) / f32(count);
    return depth_of_slice(as_in_fog, shading.smoke_run_starts[run], shading.smoke_run_ends[run]);
}

/// Where a depth lies among the middles of the slices.
fn smoke_slice_at(depth: f32) -> f32 {
    let runs_begun = dot(vec4u(vec4f(depth) >= shading.smoke_run_starts), vec4u(1u));
    let run = clamp(runs_begun, 1u, max(shading.smoke_run_count, 1u)) - 1u;
    let count = f32(slices_per_run());
    let within = slice_at_depth(depth, shading.smoke_run_starts[run], shading.smoke_run_ends[run]) * count / f32(FOG_SLICES);
    return f32(run) * count + clamp(within - 0.5, 0.0, count - 1.0);
}
