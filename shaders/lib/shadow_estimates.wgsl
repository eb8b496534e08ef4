// Decides which shadow rays a pixel casts, and gathers what they find. The caller does the tracing:
//
//     begin_pixel(pixel);
//     while choose_ray() { record_ray(is_blocked(chosen_ray())); }
//     store_pixel();
//
// Each strong light's visibility is estimated by itself, from rays to that light alone. So however the rays are shared
// out, no light is biased by another, and shading still weighs each by the exact BRDF. No choice depends on the order
// of the list, so every list that holds the lights which reach the pixel gives the same picture.

import package::bindings::camera::camera;
import package::bindings::lighting::{lights, shading};
import package::bindings::new_shadows::new_pixel_shadows;
import package::constants::SHADOW_SLOTS;
import package::feature;
import package::lib::camera::{linear_depth, previous_place};
import package::lib::clusters::{listed_item, refined_lists_at};
import package::lib::depth_surface::{DepthSurface, depth_surface_at, depth_tolerance};
import package::lib::features::has;
import package::lib::guarded::{TINY, positive};
import package::lib::light_shapes::{extent_of, foreshortening, has_extent, is_directional, to_light_center};
import package::lib::lights::{color_toward, cone_attenuation, range_attenuation};
import package::lib::math::square;
import package::lib::random::{even_point, hash, unit_float};
import package::lib::rays::hits::Ray;
import package::lib::shadow_rays::{aim_at_light, has_traced_shadow, lifted_position, ray_from_surface};
import package::lib::shadow_slots::{
    MAX_CONFIDENCE, PixelState, estimate_of, load_slots, load_state, pack_rest, pack_slot, pack_state, rest_confidence,
    rest_visibility,
};
import package::standalone::cluster_lists::ClusterList;

/// The lights that are too weak for a slot come after the slots.
const REST: u32 = SHADOW_SLOTS;
/// A normal map may turn a point toward a light that the surface faces away from, so such a light keeps some weight.
const MIN_FACING: f32 = 0.02;
/// While the picture changes, each frame leaves this much of the confidence in a sharp shadow, and in a soft one.
const SHARP_FADE: f32 = 0.5;
const SOFT_FADE: f32 = 0.8;

var<private> pixel: vec2i;
var<private> surface: DepthSurface;
var<private> position: vec3f;
var<private> list: ClusterList;

// The slots, from the strongest light to the weakest, and then the rest. A weight of zero means an empty one.
var<private> slot_lights: array<u32, SHADOW_SLOTS + 1u>;
var<private> weights: array<f32, SHADOW_SLOTS + 1u>;
var<private> visibilities: array<f32, SHADOW_SLOTS + 1u>;
var<private> confidences: array<f32, SHADOW_SLOTS + 1u>;
/// The rest are lights of many colours, so their illuminance and their visibility have a colour too.
var<private> rest_illuminance: vec3f;
var<private> rest_visible: vec3f;

var<private> rays_cast: u32;
/// The slot that the present ray is for.
var<private> chosen: u32;

/// About what a light gives the surface if nothing is in the way. Zero if it has no traced shadow.
fn illuminance_from(light: u32) -> vec3f {
    let to_position = lights[light].position - position;
    let distance_squared = dot(to_position, to_position);
    if (!is_directional(light) && distance_squared >= lights[light].range_squared) || !has_traced_shadow(light) {
        return vec3f(0.0);
    }
    let to_light = to_light_center(light, position).direction;
    var falloff = 1.0;
    if !is_directional(light) {
        let attenuation = range_attenuation(light, distance_squared) * cone_attenuation(light, to_light);
        falloff = attenuation * foreshortening(light, to_light) / max(distance_squared + square(extent_of(light)), 1e-12);
    }
    return color_toward(light, to_light) * falloff * max(dot(surface.normal, to_light), MIN_FACING);
}

fn weight_of(illuminance: vec3f) -> f32 {
    return illuminance.r + illuminance.g + illuminance.b;
}

/// The directional lights come after the list's own.
fn candidate_count() -> u32 {
    return list.end - list.start + select(0u, shading.directional_count, has(feature::DIRECTIONAL));
}

fn candidate(index: u32) -> u32 {
    let entry = list.start + index;
    if entry >= list.end {
        return shading.light_count + entry - list.end;
    }
    return listed_item(entry);
}

/// Whether a light ranks above the one in a slot. Their numbers settle a tie.
fn outranks(light: u32, weight: f32, slot: u32) -> bool {
    return weight > weights[slot] || (weight == weights[slot] && light < slot_lights[slot]);
}

/// Sorts a light into the slots. Whichever light that leaves without one joins the rest.
fn rank_light(light: u32, weight: f32) {
    var place = REST;
    for (; place > 0u && outranks(light, weight, place - 1u); place--) {
        slot_lights[place] = slot_lights[place - 1u];
        weights[place] = weights[place - 1u];
    }
    slot_lights[place] = light;
    weights[place] = weight;
    if shading.shadow_rays > 0u && weights[REST] > 0.0 {
        rest_illuminance += illuminance_from(slot_lights[REST]);
    }
}

fn rank_lights() {
    for (var index = 0u; index < candidate_count(); index++) {
        let light = candidate(index);
        let weight = weight_of(illuminance_from(light));
        if weight > 0.0 {
            rank_light(light, weight);
        }
    }
    weights[REST] = weight_of(rest_illuminance);
}

/// A point light is either seen or not, so one ray settles it. The others need many.
fn is_sharp(slot: u32) -> bool {
    return slot != REST && !has_extent(slot_lights[slot]);
}

/// Takes up what the last frame knew of this point, if it showed it.
fn recall_history() {
    let is_still = shading.frames_at_rest > 0u;
    let previous = previous_place(surface.offset);
    let place = previous.xy * camera.size_pixels;
    if !is_still && (any(place < vec2f(0.0)) || any(place >= camera.size_pixels)) {
        return;
    }
    let old_pixel = select(vec2i(place), pixel, is_still);
    let state = load_state(old_pixel);
    let depth_gap = abs(linear_depth(state.stored_depth) - linear_depth(previous.z));
    if state.stored_depth == 0.0 || !(depth_gap <= depth_tolerance(surface)) {
        return;
    }

    let slots = load_slots(old_pixel);
    for (var slot = 0u; slot < SHADOW_SLOTS && weights[slot] > 0.0; slot++) {
        let estimate = estimate_of(slots, state, slot_lights[slot]);
        visibilities[slot] = estimate.visibility;
        confidences[slot] = faded(estimate.confidence, slot);
    }
    rest_visible = rest_visibility(slots);
    confidences[REST] = faded(rest_confidence(state), REST);
}

/// What was found in a picture that has since changed counts for less, and for no more than a few rays.
fn faded(confidence: f32, slot: u32) -> f32 {
    if shading.frames_at_rest > 0u {
        return confidence;
    }
    let fade = select(SOFT_FADE, SHARP_FADE, is_sharp(slot));
    return fade * min(confidence, 1.0 / (1.0 - SOFT_FADE));
}

fn begin_pixel(new_pixel: vec2u) {
    pixel = vec2i(new_pixel);
    surface = depth_surface_at(pixel);
    if surface.stored_depth == 0.0 {
        return;
    }
    position = lifted_position(surface.offset, surface.normal);
    list = refined_lists_at(surface.offset).lights;
    rank_lights();
    if has(feature::SHADOW_NOISE) && shading.frames_since_cut > 0u {
        recall_history();
    }
}

/// The same for a pixel in every frame.
fn pixel_key() -> u32 {
    return hash(u32(pixel.x) + hash(u32(pixel.y)));
}

/// Counts the pixel's rays on from frame to frame.
fn ray_number() -> u32 {
    return shading.frames_since_cut * shading.shadow_rays + rays_cast;
}

/// A slot's share of the pixel, times how much another ray would tell about it.
fn priority_of(slot: u32) -> f32 {
    let doubt = saturate(1.0 - confidences[slot]);
    // Even a settled sharp shadow keeps a little, so that spare rays find what a change too small to count has moved.
    return weights[slot] * (doubt + select(0.25, 0.002, is_sharp(slot)));
}

/// Draws a slot by priority. `random` is from 0 to 1.
fn draw_slot(random: f32) -> u32 {
    var total = 0.0;
    for (var slot = 0u; slot <= REST; slot++) {
        total += priority_of(slot);
    }
    var remaining = random * total;
    var drawn = 0u;
    for (var slot = 0u; slot <= REST && remaining >= 0.0; slot++) {
        drawn = select(drawn, slot, weights[slot] > 0.0);
        remaining -= priority_of(slot);
    }
    return drawn;
}

/// Draws one of the rest by weight. They race, each with an exponential time from its own random key and its weight.
fn draw_from_rest() -> u32 {
    let key = hash(pixel_key() + ray_number());
    let weakest_slot = SHADOW_SLOTS - 1u;
    var winner = slot_lights[REST];
    var best_speed = 0.0;
    for (var index = 0u; index < candidate_count(); index++) {
        let light = candidate(index);
        let weight = weight_of(illuminance_from(light));
        if weight > 0.0 && light != slot_lights[weakest_slot] && !outranks(light, weight, weakest_slot) {
            let speed = weight / positive(-log(positive(unit_float(hash(key + light)))));
            winner = select(winner, light, speed > best_speed);
            best_speed = max(best_speed, speed);
        }
    }
    return winner;
}

/// Returns false when the pixel has cast all its rays.
fn choose_ray() -> bool {
    if shading.shadow_rays == 0u {
        chosen = rays_cast;
        return chosen < SHADOW_SLOTS && weights[chosen] > 0.0;
    }
    if rays_cast == shading.shadow_rays || weights[0] == 0.0 {
        return false;
    }
    chosen = draw_slot(even_point(ray_number(), vec2u(pixel_key())).x);
    if chosen == REST {
        slot_lights[REST] = draw_from_rest();
    }
    return true;
}

fn chosen_ray() -> Ray {
    let light = slot_lights[chosen];
    // In a still picture a light's rays take the points of one sequence in turn, which cover it evenly.
    let is_counting = shading.frames_at_rest > 0u && confidences[chosen] < MAX_CONFIDENCE - 1.0;
    let index = select(ray_number() + shading.frames_since_cut, u32(confidences[chosen]), is_counting);
    let aim = aim_at_light(light, position, surface.normal, index, hash(pixel_key() + light));
    return ray_from_surface(light, position, aim);
}

/// What one ray says of the rest's visibility. Its light was drawn by its weight and not by its colour, so each channel
/// is scaled to make up for that. Only the difference from what was expected is scaled, which keeps the mean and leaves
/// no noise where all the lights agree.
fn sample_of_rest(visibility: f32) -> vec3f {
    let illuminance = illuminance_from(slot_lights[REST]);
    let scale = illuminance / positive(weight_of(illuminance)) * weights[REST] / max(rest_illuminance, vec3f(TINY));
    let expected = select(vec3f(visibility), rest_visible, confidences[REST] > 0.0);
    return expected + (visibility - expected) * scale;
}

fn record_ray(is_blocked: bool) {
    let visibility = f32(!is_blocked);
    let confidence = select(min(confidences[chosen] + 1.0, MAX_CONFIDENCE), 1.0, is_sharp(chosen));
    if chosen == REST {
        rest_visible = mix(rest_visible, sample_of_rest(visibility), 1.0 / positive(confidence));
    }
    visibilities[chosen] = mix(visibilities[chosen], visibility, 1.0 / positive(confidence));
    confidences[chosen] = confidence;
    rays_cast++;
}

fn packed(slot: u32) -> u32 {
    return select(0u, pack_slot(slot_lights[slot], visibilities[slot]), weights[slot] > 0.0);
}

fn store_pixel() {
    let first_confidences = vec4f(confidences[0], confidences[1], confidences[2], confidences[3]);
    let second_confidences = vec4f(confidences[4], confidences[5], confidences[6], confidences[REST] * f32(weights[REST] > 0.0));
    let state = PixelState(first_confidences, second_confidences, surface.stored_depth);
    textureStore(new_pixel_shadows, pixel, 0, pack_state(state, rays_cast));
    textureStore(new_pixel_shadows, pixel, 1, vec4u(packed(0u), packed(1u), packed(2u), packed(3u)));
    textureStore(new_pixel_shadows, pixel, 2, vec4u(packed(4u), packed(5u), packed(6u), pack_rest(rest_visible)));
}
