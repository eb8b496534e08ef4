// Tests a material's alpha mask where a ray crosses it. A mask takes four of the ray scene's rows:
//
//     | the two axes of its texture's transform                      |
//     | that transform's origin     | alpha factor | cut-off         |
//     | its size in texels          | wrapping across | and down     |
//     | the first row of its texels | uses second set | is nearest | |

import package::bindings::lighting::ray_rows;
import package::constants::{RAY_TEXELS_PER_ROW, WRAP_MIRROR, WRAP_REPEAT};
import package::lib::rays::rows::{floats_at, triangle_alphas, triangle_uv_sets};

/// The texels of one mask.
struct MaskImage {
    first_row: u32,
    size: vec2u,
    wrap: vec2u,
}

/// `place` holds whole numbers, and may lie outside the image.
fn alpha_of_texel(image: MaskImage, place: vec2f) -> f32 {
    let size = max(vec2f(image.size), vec2f(1.0));
    let uv = (place + 0.5) / size;
    var wrapped = select(uv, fract(uv), image.wrap == vec2u(WRAP_REPEAT));
    wrapped = select(wrapped, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), image.wrap == vec2u(WRAP_MIRROR));
    let texel = vec2u(clamp(wrapped * size, vec2f(0.0), size - 1.0));

    let number = texel.y * image.size.x + texel.x;
    let word = ray_rows[image.first_row + number / RAY_TEXELS_PER_ROW][(number / 4u) % 4u];
    return f32((word >> (8u * (number % 4u))) & 0xffu) / 255.0;
}

fn sample_alpha(image: MaskImage, uv: vec2f, is_nearest: bool) -> f32 {
    let place = uv * vec2f(image.size) - 0.5;
    let corner = floor(place);
    let share = select(place - corner, step(vec2f(0.5), place - corner), is_nearest);
    let upper = mix(alpha_of_texel(image, corner), alpha_of_texel(image, corner + vec2f(1.0, 0.0)), share.x);
    let lower = mix(alpha_of_texel(image, corner + vec2f(0.0, 1.0)), alpha_of_texel(image, corner + 1.0), share.x);
    return mix(upper, lower, share.y);
}

/// Whether the mask cuts away the point of a triangle that has these weights. A blended material has a negative
/// cut-off, and `random` takes its place, so a ray gets through as often as light does.
fn is_hole(mask: u32, instance: u32, triangle: u32, weights: vec3f, random: f32) -> bool {
    let axes = floats_at(mask);
    let origin_and_factors = floats_at(mask + 1u);
    let size_and_wrap = ray_rows[mask + 2u];
    let texels = ray_rows[mask + 3u];

    let uv_sets = triangle_uv_sets(instance, triangle) * weights;
    let uv = select(uv_sets.xy, uv_sets.zw, texels.y != 0u);
    let image_uv = uv.x * axes.xy + uv.y * axes.zw + origin_and_factors.xy;
    let texture_alpha = sample_alpha(MaskImage(texels.x, size_and_wrap.xy, size_and_wrap.zw), image_uv, texels.z != 0u);

    // The weights add up to one only within rounding, and a solid texel must pass a cut-off of one.
    let vertex_alpha = 1.0 - dot(1.0 - triangle_alphas(triangle), weights);
    let cutoff = select(origin_and_factors.w, random, origin_and_factors.w < 0.0);
    return origin_and_factors.z * vertex_alpha * texture_alpha < cutoff;
}
