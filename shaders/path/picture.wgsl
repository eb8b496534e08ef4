// Adds a wave's paths to their pixels' sums, and shows the means.

import package::bindings::path_picture::{finished_sums, shading};
import package::bindings::path_sums::sums;
import package::bindings::paths::{paths, wave};
import package::lib::color::clamp_radiance;
import package::lib::path::pixels::{place_count, place_of};
import package::vertex::screen::ScreenPoint;

/// Far above any real radiance, and so far below the largest float that no sum overflows.
const MAX_RADIANCE: f32 = 1e30;

/// Drops what is not a number. The test is on the bits, as in `clamp_radiance`.
fn finite(gathered: vec4f) -> vec4f {
    return select(vec4f(0.0), min(gathered, vec4f(MAX_RADIANCE)), bitcast<vec4u>(gathered) <= vec4u(0x7f800000u));
}

/// A thread for each place that the wave has. In a small picture it has several samples of each, which are added in order,
/// so the sum does not depend on the size of a wave.
@compute @workgroup_size(64)
fn add_paths(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= min(wave.path_count, place_count()) {
        return;
    }
    let place = (wave.first_place + id.x) % place_count();
    let is_first_sample = wave.first_sample == 0u && wave.first_place + id.x < place_count();
    var sum = select(sums[place], vec4f(0.0), is_first_sample);
    for (var number = id.x; number < wave.path_count; number += place_count()) {
        sum += finite(paths[number].gathered);
    }
    sums[place] = sum;
}

fn samples_at(place: u32) -> u32 {
    let end = wave.first_place + wave.path_count;
    return wave.first_sample + end / place_count() + u32(place < end % place_count());
}

/// A pixel that has no sample yet shows the first pixel of ever larger squares around it.
@fragment
fn show_means(point: ScreenPoint) -> @location(0) vec4f {
    var place = place_of(vec2u(point.pixel.xy));
    for (var side = 2u; side <= 8u && samples_at(place) == 0u; side *= 2u) {
        place = place_of(vec2u(point.pixel.xy) / side * side);
    }
    let mean = select(vec4f(0.0), finished_sums[place] / f32(max(samples_at(place), 1u)), samples_at(place) > 0u);
    return vec4f(clamp_radiance(mean.rgb * shading.exposure), select(mean.a, 1.0, wave.has_background != 0u));
}
