// Screen-space reflections. A smooth surface's mirror ray is marched across the picture until it passes behind another
// surface, whose colour then comes from the frame before. Wherever that may be wrong the trust falls to zero, and the
// cones, the probes or the sky take over.

import package::bindings::camera::camera;
import package::bindings::screen::{destination, last_picture, linear_sampler, screen, surfaces};
import package::constants::MIRROR_LAYER;
import package::lib::camera::{depth_of, half_extent_at, linear_depth, pixel_metres_at, previous_place, unproject, view_ray};
import package::lib::color::clamp_radiance;
import package::lib::guarded::{nonzero, positive};
import package::lib::math::square;
import package::lib::screen::surface::{ScreenSurface, is_in_picture, screen_surface_at};

/// Between these, the reflection gives way to the blurred ones.
const SHARP_ROUGHNESS: f32 = 0.2;
const MAX_ROUGHNESS: f32 = 0.4;
const PIXELS_PER_STEP: f32 = 3.0;
const MAX_STEPS: f32 = 96.0;
const BISECTIONS: u32 = 5u;
/// The screen shows only the front of things. They are taken to be this share of their depth thick.
const THICKNESS_SHARE: f32 = 0.02;
/// The share of the picture, along each edge, in which the trust fades.
const EDGE_SHARE: f32 = 0.06;

/// A ray from its start to where it leaves the view. Each end is a place in pixels and a value of the depth buffer, and
/// all three change evenly in between.
struct ScreenRay {
    start: vec3f,
    end: vec3f,
}

fn on_screen(offset: vec3f) -> vec3f {
    let clip = camera.clip_from_offset * vec4f(offset, 1.0);
    let ndc = clip.xyz / positive(clip.w);
    return vec3f((0.5 + vec2f(0.5, -0.5) * ndc.xy) * camera.size_pixels, ndc.z);
}

fn screen_ray(offset: vec3f, direction: vec3f) -> ScreenRay {
    let depth = depth_of(offset);
    let to_plane = (select(camera.near, camera.far, depth_of(direction) > 0.0) - depth) / nonzero(depth_of(direction));
    let start = on_screen(offset);
    let way = on_screen(offset + direction * min(0.99 * abs(to_plane), 1e3 * length(half_extent_at(depth)))) - start;

    let to_edges = abs(select(vec2f(0.0), camera.size_pixels, way.xy > vec2f(0.0)) - start.xy) / max(abs(way.xy), vec2f(1e-6));
    return ScreenRay(start, start + way * min(min(to_edges.x, to_edges.y), 1.0));
}

/// How far a point of the ray lies behind the surface that its pixel shows, in metres.
fn depth_behind(point: vec3f) -> f32 {
    let pixel = clamp(vec2i(point.xy), vec2i(0), vec2i(camera.size_pixels) - 1);
    return linear_depth(point.z) - linear_depth(bitcast<f32>(textureLoad(surfaces, pixel, 0).x));
}

/// Narrows a step that starts in front of a surface and ends behind it. Returns its far end.
fn bisect(ray: ScreenRay, in_front: f32, behind: f32) -> f32 {
    var bounds = vec2f(in_front, behind);
    for (var round = 0u; round < BISECTIONS; round++) {
        let middle = 0.5 * (bounds.x + bounds.y);
        bounds = select(vec2f(middle, bounds.y), vec2f(bounds.x, middle), depth_behind(mix(ray.start, ray.end, middle)) > 0.0);
    }
    return bounds.y;
}

/// How squarely a point of the ray has met the front of its pixel's surface, from 0 to 1.
fn trust_in_hit(point: vec3f, direction: vec3f) -> f32 {
    let met = screen_surface_at(vec2i(point.xy));
    let depth = linear_depth(point.z);
    let below_plane = abs(dot(met.offset - unproject((point.xy + camera.jitter_pixels) / camera.size_pixels, depth), met.geometric_normal));
    let thickness = 2.0 * THICKNESS_SHARE * half_extent_at(depth).y + 2.0 * pixel_metres_at(depth);
    let is_within = saturate(2.0 - 2.0 * max(below_plane, 0.2 * depth_behind(point)) / positive(thickness));
    return is_within * saturate(-20.0 * dot(met.geometric_normal, direction)) * f32(met.stored_depth > 0.0);
}

/// The last picture around a point, blurred as widely as the lobe has spread on its way there. Its alpha is the trust.
fn color_at(offset: vec3f, spread_metres: f32) -> vec4f {
    let uv = previous_place(offset).xy;
    let spread_uv = min(0.5 * spread_metres / max(half_extent_at(depth_of(offset)), vec2f(1e-20)), vec2f(0.02));
    var taps = array(vec2f(0.0), vec2f(0.9, 0.4), vec2f(-0.4, 0.9), vec2f(-0.9, -0.4), vec2f(0.4, -0.9));
    var mean = vec3f(0.0);
    for (var tap = 0u; tap < 5u; tap++) {
        mean += 0.2 * textureSampleLevel(last_picture, linear_sampler, uv + spread_uv * taps[tap], 0.0).rgb;
    }
    let from_edges = min(uv, 1.0 - uv);
    return vec4f(clamp_radiance(mean * screen.history_gain), smoothstep(0.0, EDGE_SHARE, min(from_edges.x, from_edges.y)));
}

fn reflection_of(own: ScreenSurface) -> vec4f {
    let direction = reflect(view_ray(own.offset).direction, own.normal);
    // A pixel's depth is that of its centre, so the ray starts a pixel clear of its own surface.
    let ray = screen_ray(own.offset + own.geometric_normal * pixel_metres_at(depth_of(own.offset)), direction);
    let step_count = clamp(distance(ray.start.xy, ray.end.xy) / PIXELS_PER_STEP, 4.0, MAX_STEPS);

    var was_in_front = true;
    for (var step = 1.0; step <= step_count; step += 1.0) {
        let is_behind = depth_behind(mix(ray.start, ray.end, step / step_count)) > 0.0;
        if is_behind && was_in_front {
            let point = mix(ray.start, ray.end, bisect(ray, (step - 1.0) / step_count, step / step_count));
            let trust = trust_in_hit(point, direction);
            // With no trust, the ray has only passed behind something, and goes on.
            if trust > 0.0 {
                let offset = unproject((floor(point.xy) + 0.5) / camera.size_pixels, linear_depth(point.z));
                let color = color_at(offset, square(own.roughness) * distance(offset, own.offset));
                return vec4f(color.rgb, color.a * trust * (1.0 - smoothstep(SHARP_ROUGHNESS, MAX_ROUGHNESS, own.roughness)));
            }
        }
        was_in_front = !is_behind;
    }
    return vec4f(0.0);
}

@compute @workgroup_size(8, 8, 1)
fn reflect_screen(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if !is_in_picture(pixel) {
        return;
    }
    let own = screen_surface_at(pixel);
    var reflection = vec4f(0.0);
    if own.stored_depth > 0.0 && own.roughness < MAX_ROUGHNESS && screen.history_gain > 0.0 {
        reflection = reflection_of(own);
    }
    textureStore(destination, pixel, MIRROR_LAYER, reflection);
}
