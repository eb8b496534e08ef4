// Reads traced shadows while shading. An opaque surface finds them in its pixel's slots. What has no slot there, such as
// glass, fog, or a weak light among many, casts a ray of its own.

import package::bindings::camera::camera;
import package::bindings::lighting::shading;
import package::feature;
import package::lib::camera::SAMPLE_OFFSETS;
import package::lib::features::has;
import package::lib::light_shapes::{has_extent, to_light_center};
import package::lib::random::hash;
import package::lib::rays::any_hit::is_ray_blocked;
import package::lib::shadow_rays::{aim_at_light, lifted_position, ray_from_surface, ray_to_light};
import package::lib::shadow_slots::{Slots, load_slots, load_state, rest_visibility, slot_of, visibility_of};
import package::lib::shadows::Receiver;

/// A pixel whose depth is off by more than this share shows another surface.
const MAX_DEPTH_ERROR: f32 = 0.01;

/// Those of the fragment that is being shaded.
var<private> slots: Slots;
var<private> pixel_key: u32;

/// How far a pixel's first sample lies from a plane, as a value of the depth buffer. The plane has `depth` at the centre
/// of `own_pixel`, and changes by `slope` from one pixel to the next.
fn depth_error(own_pixel: vec2i, step: vec2i, depth: f32, slope: vec2f) -> f32 {
    let pixel = clamp(own_pixel + step, vec2i(0), vec2i(camera.size_pixels) - 1);
    return abs(load_state(pixel).stored_depth - (depth + dot(slope, vec2f(step) + SAMPLE_OFFSETS[0])));
}

/// With MSAA a pixel may show several surfaces, and its rays came from only one. The others take the shadows of the
/// neighbour that lies best in their plane. One that is too thin to have such a neighbour gets no slots.
fn load_slots_of_plane(pixel: vec2i, depth: f32, slope: vec2f) {
    // The pixel itself wins unless a neighbour fits clearly better.
    let own_error = depth_error(pixel, vec2i(0), depth, slope);
    var best_error = 0.25 * own_error - 1e-5 * depth;
    var best_step = vec2i(0);
    var steps = array(vec2i(1, 0), vec2i(0, 1), vec2i(-1, 0), vec2i(0, -1));
    for (var index = 0u; index < 4u && best_error > 0.0; index++) {
        let error = depth_error(pixel, steps[index], depth, slope);
        if error < best_error {
            best_error = error;
            best_step = steps[index];
        }
    }
    let is_own = all(best_step == vec2i(0));
    if select(best_error, own_error, is_own) < MAX_DEPTH_ERROR * depth {
        slots = load_slots(clamp(pixel + best_step, vec2i(0), vec2i(camera.size_pixels) - 1));
    }
}

/// Call this before shading a fragment, and outside any branch. `clip` is the fragment's built-in position.
fn load_pixel_shadows(clip: vec4f) {
    let depth_slope = vec2f(dpdx(clip.z), dpdy(clip.z));
    pixel_key = hash(u32(clip.x) + hash(u32(clip.y)));
    if has(feature::PIXEL_SHADOWS) && has(feature::MSAA) {
        load_slots_of_plane(vec2i(clip.xy), clip.z, depth_slope);
    } else if has(feature::PIXEL_SHADOWS) {
        slots = load_slots(vec2i(clip.xy));
    }
}

/// No filter follows this ray. So it aims at the light's centre, unless temporal anti-aliasing can gather a soft shadow.
fn is_shadowed(light: u32, receiver: Receiver) -> bool {
    var ray = ray_to_light(light, receiver.position, to_light_center(light, receiver.position));
    if !receiver.is_in_air {
        let position = lifted_position(receiver.position - camera.eye, receiver.normal);
        var aim = to_light_center(light, position);
        if has_extent(light) && shading.has_taa != 0u {
            aim = aim_at_light(light, position, receiver.normal, shading.frames_since_cut, hash(pixel_key + light));
        }
        ray = ray_from_surface(light, position, aim);
    }
    return is_ray_blocked(ray);
}

/// The share of a light that reaches the receiver.
fn traced_shadow(light: u32, receiver: Receiver) -> vec3f {
    let slot = slot_of(slots, light);
    if has(feature::PIXEL_SHADOWS) && slot != 0u {
        return vec3f(visibility_of(slot));
    }
    // Only on a budget, and only where all the slots are taken, have rays been cast for the rest.
    let is_among_rest = has(feature::PIXEL_SHADOWS) && shading.shadow_rays > 0u && slots.second.z != 0u;
    if has(feature::INLINE_RAYS) && !is_among_rest {
        return vec3f(f32(!is_shadowed(light, receiver)));
    }
    return rest_visibility(slots);
}
