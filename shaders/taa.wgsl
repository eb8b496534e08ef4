// Temporal anti-aliasing. Each frame samples another place within each pixel, and this blends it into the frames before.
//
// While nothing changes, that is a plain mean. Otherwise a pixel follows its surface back to where it was, drops what it
// finds there if that was another surface, and keeps the rest within the colours that lie around it now.
//
//     layer 0 of the history    | exposed radiance | coverage |
//     layer 1                   | the object's own motion, in pixels | how many frames it holds | log2 of the depth |

import package::bindings::camera::camera;
import package::bindings::taa::{depth_buffer, hdr_color, history, motion, new_history, settings};
import package::constants::{HISTORY_HAS_MOVED, HISTORY_IS_STILL};
import package::lib::camera::{is_orthographic, linear_depth, pixel_metres_at, previous_place, unproject};
import package::lib::color::clamp_radiance;
import package::lib::guarded::positive;
import package::lib::math::max_component;

/// The history may lie this many standard deviations from the mean of the nine pixels around.
const ALLOWED_DEVIATIONS: f32 = 1.25;
/// A surface that has come nearer by this share of its distance in one frame would look blurred.
const MAX_STEP_PER_DEPTH: f32 = 0.1;
/// While the picture changes, it is a blend of about this many frames, and of fewer where something see-through moves.
const FRAMES_IN_MOTION: f32 = 10.0;
const FRAMES_UNDER_GLASS: f32 = 2.0;

/// What the nine pixels around one have in common.
struct Neighbourhood {
    /// The range of likely colours, compressed.
    low: vec4f,
    high: vec4f,
    /// An edge belongs to the surface in front, so the nearest pixel gives the motion.
    nearest_pixel: vec2i,
    nearest_depth: f32,
}

/// Brings radiance below 1, so that a highlight does not outweigh all the frames before it and flicker.
fn compressed(color: vec4f) -> vec4f {
    return vec4f(color.rgb / positive(1.0 + max_component(color.rgb)), color.a);
}

fn expanded(color: vec4f) -> vec4f {
    return vec4f(color.rgb / max(1.0 - max_component(color.rgb), 1e-6), color.a);
}

fn neighbourhood_of(pixel: vec2i) -> Neighbourhood {
    var around = Neighbourhood(vec4f(1.0), vec4f(0.0), pixel, 0.0);
    var nearest_stored = 0.0;
    var mean = vec4f(0.0);
    var mean_square = vec4f(0.0);
    for (var index = 0; index < 9; index++) {
        let neighbour = clamp(pixel + vec2i(index % 3, index / 3) - 1, vec2i(0), vec2i(camera.size_pixels) - 1);
        let color = compressed(textureLoad(hdr_color, neighbour, 0));
        around.low = min(around.low, color);
        around.high = max(around.high, color);
        mean += color / 9.0;
        mean_square += color * color / 9.0;
        let stored = textureLoad(depth_buffer, neighbour, 0).x;
        around.nearest_pixel = select(around.nearest_pixel, neighbour, stored > nearest_stored);
        nearest_stored = max(nearest_stored, stored);
    }
    let spread = ALLOWED_DEVIATIONS * sqrt(max(mean_square - mean * mean, vec4f(0.0)));
    let low = clamp(mean - spread, around.low, around.high);
    let high = clamp(mean + spread, around.low, around.high);
    return Neighbourhood(low, high, around.nearest_pixel, linear_depth(nearest_stored));
}

/// Lagrange's weights for six texels in a row and for six in a column, around a point `t` of the way from the third to the fourth.
fn lagrange_weights(t: vec2f) -> array<vec2f, 6> {
    let inner = t * (t - 1.0);
    let middle = (t + 1.0) * (t - 2.0);
    let outer = (t + 2.0) * (t - 3.0);
    return array(
        (t - 3.0) * middle * inner / -120.0,
        (t - 2.0) * outer * inner / 24.0,
        (t - 1.0) * outer * middle / -12.0,
        t * outer * middle / 12.0,
        (t + 1.0) * outer * inner / -24.0,
        (t + 2.0) * middle * inner / 120.0,
    );
}

/// A moving picture is filtered again in every frame, so any blur adds up. Of stripes five pixels apart, a Catmull-Rom
/// filter loses a third that way, and this one a tenth.
fn sharp_history(uv: vec2f) -> vec4f {
    let size = vec2i(textureDimensions(history));
    let place = uv * vec2f(size) - 0.5;
    let first = vec2i(floor(place)) - 2;
    var weights = lagrange_weights(fract(place));
    var sum = vec4f(0.0);
    for (var y = 0; y < 6; y++) {
        for (var x = 0; x < 6; x++) {
            sum += weights[x].x * weights[y].y * textureLoad(history, clamp(first + vec2i(x, y), vec2i(0), size - 1), 0, 0);
        }
    }
    return max(sum, vec4f(0.0));
}

/// From 1 if the history shows the same surface, to 0 if it shows one that moves otherwise. `old` is from layer 1.
fn trust_in(old: vec4f, object_motion: vec2f, depth: f32) -> f32 {
    var apart_pixels = distance(old.xy, object_motion);
    if !is_orthographic() {
        // When the eye moves, surfaces at different depths slide past one another.
        apart_pixels += settings.eye_step_metres * abs(exp2(-old.w) - 1.0 / positive(depth)) / positive(pixel_metres_at(1.0));
        if settings.eye_step_metres > MAX_STEP_PER_DEPTH * depth {
            return 0.0;
        }
    }
    return saturate(1.5 - 2.0 * apart_pixels);
}

fn with_gain(old: vec4f) -> vec4f {
    return vec4f(clamp_radiance(old.rgb * settings.exposure_gain), old.a);
}

@compute @workgroup_size(8, 8, 1)
fn blend_frames(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(camera.size_pixels)) {
        return;
    }
    let pixel = vec2i(id.xy);
    let around = neighbourhood_of(pixel);
    // While nothing moves, the motion is one texel of zeros.
    let object_motion = textureLoad(motion, min(vec2u(around.nearest_pixel), textureDimensions(motion) - 1u), 0).xyz;
    let max_frames = select(FRAMES_IN_MOTION, FRAMES_UNDER_GLASS, object_motion.z > 0.0);

    var color = textureLoad(hdr_color, pixel, 0);
    var frames = 1.0;
    if settings.history == HISTORY_IS_STILL {
        color = mix(with_gain(textureLoad(history, pixel, 0, 0)), color, settings.share_at_rest);
        frames = min(textureLoad(history, pixel, 1, 0).z + 1.0, max_frames);
    } else if settings.history == HISTORY_HAS_MOVED {
        let offset = unproject((vec2f(pixel) + 0.5) / camera.size_pixels, around.nearest_depth);
        let old_uv = previous_place(offset).xy + object_motion.xy / camera.size_pixels;
        if all(old_uv > vec2f(0.0)) && all(old_uv < vec2f(1.0)) {
            let old_state = textureLoad(history, vec2u(old_uv * vec2f(textureDimensions(history))), 1, 0);
            let old = clamp(compressed(with_gain(sharp_history(old_uv))), around.low, around.high);
            frames = clamp(old_state.z * trust_in(old_state, object_motion.xy, around.nearest_depth) + 1.0, 1.0, max_frames);
            color = expanded(mix(old, compressed(color), 1.0 / positive(frames)));
        }
    }
    textureStore(new_history, pixel, 0, vec4f(clamp_radiance(color.rgb), saturate(color.a)));
    textureStore(new_history, pixel, 1, vec4f(object_motion.xy, frames, log2(max(around.nearest_depth, 1e-9))));
}
