// Builds the depth pyramid. Each texel holds the farthest depth under it, so whatever lies behind that is hidden.
//
// A texel of the finest level covers PYRAMID_TEXEL_PIXELS each way, and each later level is half as large. The depth
// buffer is reversed, so the farthest value is the least.

import package::bindings::pyramid::{DEPTH_SAMPLES, culling, depth_buffer, pyramid};
import package::constants::{PYRAMID_TEXEL_PIXELS, PYRAMID_TILE_LEVELS};

const COARSE_THREADS: u32 = 256u;

/// The workgroup's eight by eight texels. Each coarser texel takes the place of its top left one.
var<workgroup> tile: array<f32, 64>;

fn texel_index(level: u32, texel: vec2u) -> u32 {
    return culling.pyramid_levels[level].first_texel + texel.y * culling.pyramid_levels[level].size.x + texel.x;
}

fn store_texel(level: u32, texel: vec2u, stored: f32) {
    if all(texel < culling.pyramid_levels[level].size) {
        pyramid[texel_index(level, texel)] = stored;
    }
}

fn farthest_sample_under(texel: vec2u) -> f32 {
    let last_pixel = textureDimensions(depth_buffer) - 1u;
    var farthest = 1.0;
    for (var index = 0u; index < PYRAMID_TEXEL_PIXELS * PYRAMID_TEXEL_PIXELS; index++) {
        let pixel = PYRAMID_TEXEL_PIXELS * texel + vec2u(index % PYRAMID_TEXEL_PIXELS, index / PYRAMID_TEXEL_PIXELS);
        for (var sample = 0u; sample < DEPTH_SAMPLES; sample++) {
            farthest = min(farthest, textureLoad(depth_buffer, min(pixel, last_pixel), i32(sample)).x);
        }
    }
    return farthest;
}

/// Step 1, with a thread for each texel of the finest level: the levels that fit within a workgroup.
@compute @workgroup_size(8, 8, 1)
fn fine_levels(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    tile[thread] = farthest_sample_under(id.xy);
    store_texel(0u, id.xy, tile[thread]);
    for (var level = 1u; level < PYRAMID_TILE_LEVELS; level++) {
        workgroupBarrier();
        let step = 1u << (level - 1u);
        if all(id.xy % (2u * step) == vec2u(0u)) {
            let below = thread + 8u * step;
            tile[thread] = min(min(tile[thread], tile[thread + step]), min(tile[below], tile[below + step]));
            store_texel(level, id.xy >> vec2u(level), tile[thread]);
        }
    }
}

/// Step 2, with one workgroup: the rest, which are small.
@compute @workgroup_size(COARSE_THREADS)
fn coarse_levels(@builtin(local_invocation_index) thread: u32) {
    for (var level = PYRAMID_TILE_LEVELS; level < culling.pyramid_level_count; level++) {
        let size = culling.pyramid_levels[level].size;
        let last_below = culling.pyramid_levels[level - 1u].size - 1u;
        for (var index = thread; index < size.x * size.y; index += COARSE_THREADS) {
            let texel = vec2u(index % size.x, index / size.x);
            var farthest = 1.0;
            for (var corner = 0u; corner < 4u; corner++) {
                let below = min(2u * texel + vec2u(corner & 1u, corner >> 1u), last_below);
                farthest = min(farthest, pyramid[texel_index(level - 1u, below)]);
            }
            store_texel(level, texel, farthest);
        }
        storageBarrier();
    }
}
