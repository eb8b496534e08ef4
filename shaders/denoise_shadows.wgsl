// Filters traced shadows over space. For each of its lights, a pixel borrows what its neighbours know of that same light.
//
// A sharp shadow that has just had its ray is exact, and is left alone. The more rays two pixels have had, the less they
// may disagree and still be mixed, so a settled picture keeps its edges and no light seeps under a wall.

import package::bindings::camera::camera;
import package::bindings::lighting::pixel_shadows;
import package::bindings::new_shadows::new_pixel_shadows;
import package::constants::SHADOW_SLOTS;
import package::lib::camera::linear_depth;
import package::lib::depth_surface::{depth_surface_at, depth_tolerance};
import package::lib::guarded::positive;
import package::lib::light_shapes::has_extent;
import package::lib::math::{max_component, square};
import package::lib::shadow_slots::{
    Estimate, PixelState, Slots, estimate_of, light_of, load_slots, load_state, pack_rest, pack_slot, rest_confidence,
    rest_visibility,
};

const NEIGHBOUR_COUNT: u32 = 12u;
const NEIGHBOURS = array(
    vec2i(1, 0), vec2i(-1, 0), vec2i(0, 1), vec2i(0, -1), vec2i(1, 1), vec2i(-1, 1), vec2i(1, -1), vec2i(-1, -1),
    vec2i(2, 1), vec2i(-2, -1), vec2i(-1, 2), vec2i(1, -2),
);

var<private> own_slots: array<u32, SHADOW_SLOTS>;
var<private> own_estimates: array<Estimate, SHADOW_SLOTS>;
/// For each slot: the sum of weighted visibilities, and the sum of their weights. They stay zero for one that is exact.
var<private> sums: array<vec2f, SHADOW_SLOTS>;
var<private> rest_sum: vec4f;

/// A neighbour's weight: its confidence, unless the two differ by more than their noise can explain.
fn weight_of(difference: f32, own_confidence: f32, other_confidence: f32) -> f32 {
    // The variance of a mean of n rays is at most 1 / (4 n). This allows three and a half standard deviations.
    let allowed_squared = 3.0 * (1.0 / max(own_confidence, 0.01) + 1.0 / max(other_confidence, 0.01));
    return other_confidence * saturate(1.0 - square(difference) / positive(allowed_squared));
}

/// Returns whether any slot wants its neighbours' help.
fn begin_sums(slots: Slots, state: PixelState) -> bool {
    own_slots = array(slots.first.x, slots.first.y, slots.first.z, slots.first.w, slots.second.x, slots.second.y, slots.second.z);
    var wants_help = false;
    for (var slot = 0u; slot < SHADOW_SLOTS && own_slots[slot] != 0u; slot++) {
        let light = light_of(own_slots[slot]);
        let own = estimate_of(slots, state, light);
        own_estimates[slot] = own;
        if has_extent(light) || own.confidence < 1.0 {
            // With no ray at all, a light counts as blocked.
            sums[slot] = max(own.confidence, 1e-3) * vec2f(own.visibility, 1.0);
            wants_help = true;
        }
    }
    rest_sum = max(rest_confidence(state), 1e-3) * vec4f(rest_visibility(slots), 1.0);
    // Only a pixel whose slots are all taken can have a rest.
    return wants_help || own_slots[SHADOW_SLOTS - 1u] != 0u;
}

fn add_neighbour(own: Slots, own_state: PixelState, slots: Slots, state: PixelState) {
    for (var slot = 0u; slot < SHADOW_SLOTS && own_slots[slot] != 0u; slot++) {
        if sums[slot].y > 0.0 {
            let mine = own_estimates[slot];
            let theirs = estimate_of(slots, state, light_of(own_slots[slot]));
            let weight = weight_of(theirs.visibility - mine.visibility, mine.confidence, theirs.confidence);
            sums[slot] += weight * vec2f(theirs.visibility, 1.0);
        }
    }
    let difference = max_component(abs(rest_visibility(slots) - rest_visibility(own)));
    rest_sum += weight_of(difference, rest_confidence(own_state), rest_confidence(state)) * vec4f(rest_visibility(slots), 1.0);
}

fn filtered(slot: u32) -> u32 {
    if sums[slot].y == 0.0 {
        return own_slots[slot];
    }
    return pack_slot(light_of(own_slots[slot]), sums[slot].x / positive(sums[slot].y));
}

@compute @workgroup_size(8, 8, 1)
fn denoise(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let size = vec2i(camera.size_pixels);
    if any(pixel >= size) {
        return;
    }
    let slots = load_slots(pixel);
    let state = load_state(pixel);
    if begin_sums(slots, state) {
        let depth = linear_depth(state.stored_depth);
        let tolerance = depth_tolerance(depth_surface_at(pixel));
        var steps = NEIGHBOURS;
        for (var index = 0u; index < NEIGHBOUR_COUNT; index++) {
            let neighbour = clamp(pixel + steps[index], vec2i(0), size - 1);
            let neighbour_state = load_state(neighbour);
            if abs(linear_depth(neighbour_state.stored_depth) - depth) <= tolerance * length(vec2f(steps[index])) {
                add_neighbour(slots, state, load_slots(neighbour), neighbour_state);
            }
        }
    }
    let rest = pack_rest(rest_sum.rgb / positive(rest_sum.a));
    textureStore(new_pixel_shadows, pixel, 0, textureLoad(pixel_shadows, pixel, 0, 0));
    textureStore(new_pixel_shadows, pixel, 1, vec4u(filtered(0u), filtered(1u), filtered(2u), filtered(3u)));
    textureStore(new_pixel_shadows, pixel, 2, vec4u(filtered(4u), filtered(5u), filtered(6u), rest));
}
