// The layout of `pixel_shadows`, which holds what shadow rays have found at each pixel.
//
// A pixel has a slot for each of its SHADOW_SLOTS strongest shadowed lights. Any others, "the rest", share one more.
// A visibility is the share of a light that gets through, and a confidence is how many rays that is worth.
//
//     layer 0    | the confidence in each slot and in the rest, a byte each | the depth buffer's value | rays cast |
//     layer 1    | slot 0 | slot 1 | slot 2 | slot 3 |
//     layer 2    | slot 4 | slot 5 | slot 6 | the rest's visibility in red, green and blue : 10 each |
//
//     a slot     | its light + 1 : 22 | visibility : 10 |, or 0 if it is empty

import package::bindings::lighting::pixel_shadows;

const VISIBILITY_BITS: u32 = 10u;
const VISIBILITY_STEPS: u32 = (1u << VISIBILITY_BITS) - 1u;
/// Confidence is stored in quarters of a ray.
const MAX_CONFIDENCE: f32 = 255.0 / 4.0;

/// Layers 1 and 2.
struct Slots {
    first: vec4u,
    second: vec4u,
}

/// Layer 0.
struct PixelState {
    /// Laid out as `Slots` is.
    first_confidences: vec4f,
    second_confidences: vec4f,
    /// 0 where there is no surface.
    stored_depth: f32,
}

/// What is known of one light at one pixel.
struct Estimate {
    visibility: f32,
    confidence: f32,
}

fn load_slots(pixel: vec2i) -> Slots {
    return Slots(textureLoad(pixel_shadows, pixel, 1, 0), textureLoad(pixel_shadows, pixel, 2, 0));
}

fn load_state(pixel: vec2i) -> PixelState {
    let words = textureLoad(pixel_shadows, pixel, 0, 0);
    return PixelState(MAX_CONFIDENCE * unpack4x8unorm(words.x), MAX_CONFIDENCE * unpack4x8unorm(words.y), bitcast<f32>(words.z));
}

/// Confidences are rounded down, so that one which keeps fading comes to nothing.
fn pack_state(state: PixelState, rays_cast: u32) -> vec4u {
    let first = pack4x8unorm(floor(4.0 * state.first_confidences + 0.01) / 255.0);
    let second = pack4x8unorm(floor(4.0 * state.second_confidences + 0.01) / 255.0);
    return vec4u(first, second, bitcast<u32>(state.stored_depth), rays_cast);
}

fn pack_visibility(visibility: f32) -> u32 {
    return u32(saturate(visibility) * f32(VISIBILITY_STEPS) + 0.5);
}

/// Takes a slot, or any word that has a visibility in its lowest bits.
fn visibility_of(word: u32) -> f32 {
    return f32(word & VISIBILITY_STEPS) / f32(VISIBILITY_STEPS);
}

fn pack_slot(light: u32, visibility: f32) -> u32 {
    return ((light + 1u) << VISIBILITY_BITS) | pack_visibility(visibility);
}

/// The slot must not be empty.
fn light_of(slot: u32) -> u32 {
    return (slot >> VISIBILITY_BITS) - 1u;
}

fn pack_rest(visibility: vec3f) -> u32 {
    let green = pack_visibility(visibility.g) << VISIBILITY_BITS;
    return pack_visibility(visibility.r) | green | (pack_visibility(visibility.b) << (2u * VISIBILITY_BITS));
}

fn rest_visibility(slots: Slots) -> vec3f {
    let word = slots.second.w;
    return vec3f(visibility_of(word), visibility_of(word >> VISIBILITY_BITS), visibility_of(word >> (2u * VISIBILITY_BITS)));
}

fn rest_confidence(state: PixelState) -> f32 {
    return state.second_confidences.w;
}

/// 1 in the place of the light's slot, and 0 everywhere else.
fn slots_matching(slots: Slots, light: u32) -> Slots {
    let first = vec4u((slots.first >> vec4u(VISIBILITY_BITS)) == vec4u(light + 1u));
    let second = vec3u((slots.second.xyz >> vec3u(VISIBILITY_BITS)) == vec3u(light + 1u));
    return Slots(first, vec4u(second, 0u));
}

/// 0 if the light has none.
fn slot_of(slots: Slots, light: u32) -> u32 {
    let matching = slots_matching(slots, light);
    return dot(matching.first, slots.first) + dot(matching.second, slots.second);
}

/// It has no confidence if the light has no slot.
fn estimate_of(slots: Slots, state: PixelState, light: u32) -> Estimate {
    let matching = slots_matching(slots, light);
    let confidence = dot(vec4f(matching.first), state.first_confidences) + dot(vec4f(matching.second), state.second_confidences);
    return Estimate(visibility_of(slot_of(slots, light)), confidence);
}
