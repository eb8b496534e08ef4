// Copies a texture's alpha into the ray scene's rows, a byte for each texel, line after line.

import package::bindings::ray_masks::{job, mask_texture, rows};
import package::constants::RAY_TEXELS_PER_ROW;

fn alpha_of(texel: u32) -> f32 {
    let place = min(vec2u(texel % job.size.x, texel / job.size.x), job.size - 1u);
    return textureLoad(mask_texture, place, i32(job.level)).a;
}

fn four_alphas(first: u32) -> u32 {
    return pack4x8unorm(vec4f(alpha_of(first), alpha_of(first + 1u), alpha_of(first + 2u), alpha_of(first + 3u)));
}

/// A thread for each row.
@compute @workgroup_size(64)
fn copy_alpha(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x * RAY_TEXELS_PER_ROW;
    if first < job.size.x * job.size.y {
        let row = vec4u(four_alphas(first), four_alphas(first + 4u), four_alphas(first + 8u), four_alphas(first + 12u));
        rows[job.first_row + id.x] = row;
    }
}
