// Reads a fragment's core glTF textures, and decides what its alpha means.

import package::bindings::camera::material_details;
import package::bindings::material::{base_color_sampler, base_color_texture};
import package::feature;
import package::lib::features::has;
import package::texture_slot;
import package::vertex::mesh::Fragment;

/// The coordinates at which a texture slot is read: one of the two sets, under the slot's transform.
fn slot_uv(fragment: Fragment, uv_sets: vec4f, slot: u32) -> vec2f {
    let uses_second_set = (fragment.texture_flags & (1u << slot)) != 0u;
    let uv = select(uv_sets.xy, uv_sets.zw, uses_second_set);
    if !has(feature::UV_TRANSFORMS) {
        return uv;
    }
    let transform = material_details[fragment.details].slots[slot];
    return uv.x * transform.u_axis + uv.y * transform.v_axis + transform.origin;
}

/// What a step in the two sets of coordinates comes to in a slot's own.
fn slot_uv_step(fragment: Fragment, sets_step: vec4f, slot: u32) -> vec2f {
    return slot_uv(fragment, sets_step, slot) - slot_uv(fragment, vec4f(0.0), slot);
}

/// White if the material has no texture in the slot.
fn sample_core_slot(fragment: Fragment, slot: u32, image: texture_2d<f32>, image_sampler: sampler) -> vec4f {
    // The first feature bits are those of the core slots, in the same order.
    if !has(vec2u(1u << slot, 0u)) {
        return vec4f(1.0);
    }
    return textureSample(image, image_sampler, slot_uv(fragment, fragment.uv_sets, slot));
}

fn base_color_of(fragment: Fragment) -> vec4f {
    // With MSAA, a vertex colour can be extrapolated past zero.
    let factor = max(fragment.color, vec4f(0.0));
    return factor * sample_core_slot(fragment, texture_slot::BASE_COLOR, base_color_texture, base_color_sampler);
}

fn alpha_cutoff(fragment: Fragment) -> f32 {
    return fragment.emissive_and_cutoff.w;
}

/// How much of what lies behind the fragment it hides. Only a blended material hides less than all.
fn opacity(fragment: Fragment, alpha: f32) -> f32 {
    let is_blended = alpha_cutoff(fragment) < 0.0;
    return select(1.0, saturate(alpha), is_blended);
}
