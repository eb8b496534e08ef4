// Decides which samples of a pixel an alpha mask keeps.
//
// A mip level averages the alpha of a fence's wires with that of its holes, and the average falls below the cut-off:
// the fence would vanish at a distance. So where a pixel spans several texels, each sample tests the full-size
// texture at its own place, as if the wires were triangles.

import package::bindings::material::{base_color_sampler, base_color_texture};
import package::feature;
import package::lib::camera::SAMPLE_OFFSETS;
import package::lib::features::has;
import package::lib::guarded::positive;
import package::lib::material::{alpha_cutoff, slot_uv, slot_uv_step};
import package::texture_slot;
import package::vertex::mesh::Fragment;

/// A sample mask for four samples.
const ALL_SAMPLES: u32 = 0xfu;

/// A pixel in the texture's coordinates.
struct Footprint {
    center: vec2f,
    across: vec2f,
    down: vec2f,
}

/// For a pass that keeps or drops whole pixels. `alpha` is the fragment's, filtered as usual.
fn is_masked_out(fragment: Fragment, alpha: f32) -> bool {
    return kept_samples(fragment, alpha, false) == 0u;
}

/// For a pass that writes a sample mask.
fn masked_samples(fragment: Fragment, alpha: f32) -> u32 {
    return kept_samples(fragment, alpha, true);
}

fn kept_samples(fragment: Fragment, alpha: f32, is_per_sample: bool) -> u32 {
    let change_per_pixel = fwidth(alpha);
    // Derivatives are taken ahead of any branch, where every driver gets them right.
    let sets_across = dpdx(fragment.uv_sets);
    let sets_down = dpdy(fragment.uv_sets);
    if has(feature::BASE_COLOR_TEXTURE) {
        let pixel = Footprint(
            slot_uv(fragment, fragment.uv_sets, texture_slot::BASE_COLOR),
            slot_uv_step(fragment, sets_across, texture_slot::BASE_COLOR),
            slot_uv_step(fragment, sets_down, texture_slot::BASE_COLOR),
        );
        let size = vec2f(textureDimensions(base_color_texture));
        let texels_per_pixel = max(length(pixel.across * size), length(pixel.down * size));
        // Most pixels are wholly solid or wholly clear, and need no closer look.
        let is_mixed = alpha > 0.0 && alpha < 0.999 * fragment.color.a;
        if texels_per_pixel > 1.0 && is_mixed {
            return samples_at_full_size(fragment, pixel, change_per_pixel, is_per_sample);
        }
    }

    // With MSAA, the edge fades over one pixel (alpha to coverage).
    let margin = alpha - alpha_cutoff(fragment);
    if is_per_sample && change_per_pixel > 1e-4 {
        let sample_count = u32(4.0 * saturate(margin / positive(change_per_pixel) + 0.5) + 0.5);
        return (1u << sample_count) - 1u;
    }
    return select(0u, ALL_SAMPLES, margin >= 0.0);
}

fn samples_at_full_size(fragment: Fragment, pixel: Footprint, change_per_pixel: f32, is_per_sample: bool) -> u32 {
    // Wires that are finer than the pixels would beat against them in bands. The filtered alpha hardly changes there,
    // and only there is each pixel's test moved at random. An outline stays clean.
    let jitter = (1.0 - smoothstep(0.1, 0.4, change_per_pixel)) * (random_pair(vec2u(fragment.clip.xy)) - 0.5);
    if !is_per_sample {
        return select(0u, ALL_SAMPLES, is_solid_at(fragment, pixel, jitter));
    }
    var samples = 0u;
    var offsets = SAMPLE_OFFSETS;
    for (var index = 0u; index < 4u; index++) {
        samples |= u32(is_solid_at(fragment, pixel, offsets[index] + jitter)) << index;
    }
    return samples;
}

fn is_solid_at(fragment: Fragment, pixel: Footprint, offset_pixels: vec2f) -> bool {
    let uv = pixel.center + offset_pixels.x * pixel.across + offset_pixels.y * pixel.down;
    let alpha = fragment.color.a * textureSampleLevel(base_color_texture, base_color_sampler, uv, 0.0).a;
    return alpha >= alpha_cutoff(fragment);
}

/// Two numbers from 0 to 1, the same for a pixel in every pass and frame.
fn random_pair(pixel: vec2u) -> vec2f {
    var bits = (pixel.x * 0x9e3779b1u) ^ (pixel.y * 0x85ebca6bu);
    bits = (bits ^ (bits >> 15u)) * 0xc2b2ae35u;
    bits = (bits ^ (bits >> 13u)) * 0x9e3779b1u;
    bits ^= bits >> 16u;
    return vec2f(vec2u(bits & 0xffffu, bits >> 16u)) / 65536.0;
}
