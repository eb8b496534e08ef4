// Converts between the picture and the world.
//
// An "offset" is a world-space position minus the eye's, which stays precise far from the origin. A "depth" is a
// distance along the view axis, in metres.

import package::bindings::camera::camera;
import package::lib::guarded::{normalize_or, positive};
import package::lib::math::ndc_from_uv;

/// Where the four samples of MSAA lie, in pixels from the pixel's centre.
const SAMPLE_OFFSETS = array(vec2f(-0.125, -0.375), vec2f(0.375, -0.125), vec2f(-0.375, 0.125), vec2f(0.125, 0.375));

struct Projected {
    /// (0, 0) at the picture's top left, and (1, 1) at its bottom right.
    uv: vec2f,
    depth: f32,
}

/// From the eye to a point.
struct ViewRay {
    direction: vec3f,
    distance: f32,
}

fn is_orthographic() -> bool {
    return camera.is_orthographic != 0u;
}

/// Half the width and height of what the picture shows at a depth, in metres.
fn half_extent_at(depth: f32) -> vec2f {
    return camera.half_extent * select(depth, 1.0, is_orthographic());
}

/// The height of a pixel at a depth.
fn pixel_metres_at(depth: f32) -> f32 {
    return 2.0 * half_extent_at(depth).y / positive(camera.size_pixels.y);
}

/// Moves a clip-space position by some pixels, to the right and down.
fn shifted_by_pixels(clip: vec4f, pixels: vec2f) -> vec4f {
    return vec4f(clip.xy + clip.w * vec2f(2.0, -2.0) * pixels / camera.size_pixels, clip.zw);
}

/// Where the frame before would have drawn a point: (0, 0) at its top left, and (1, 1) at its bottom right. A point
/// behind that frame's eye lands far outside. The third component is what its depth buffer would have held.
fn previous_place(offset: vec3f) -> vec3f {
    let clip = camera.previous_clip_from_offset * vec4f(offset, 1.0);
    let ndc = clip.xyz / max(clip.w, 1e-20);
    return vec3f(0.5 + 0.5 * ndc.x, 0.5 - 0.5 * ndc.y, ndc.z);
}

fn depth_of(offset: vec3f) -> f32 {
    return dot(offset, camera.forward);
}

fn project(offset: vec3f) -> Projected {
    let depth = depth_of(offset);
    // What lies behind the eye is not in the picture, and lands far off to its side.
    let half_extent = max(half_extent_at(depth), vec2f(1e-20));
    let ndc = vec2f(dot(offset, camera.right), dot(offset, camera.up)) / half_extent;
    return Projected(vec2f(0.5 + 0.5 * ndc.x, 0.5 - 0.5 * ndc.y), depth);
}

/// The inverse of `project`: the offset of the point at a depth under a place in the picture.
fn unproject(uv: vec2f, depth: f32) -> vec3f {
    let across = ndc_from_uv(uv) * half_extent_at(depth);
    return across.x * camera.right + across.y * camera.up + depth * camera.forward;
}

fn view_ray(offset: vec3f) -> ViewRay {
    if is_orthographic() {
        return ViewRay(camera.forward, depth_of(offset) - camera.near);
    }
    return ViewRay(normalize_or(offset, camera.forward), length(offset));
}

/// The depth for a value of the depth buffer, which is reversed: it holds 1 at the near plane and 0 at the far.
fn linear_depth(stored: f32) -> f32 {
    if is_orthographic() {
        return mix(camera.far, camera.near, stored);
    }
    return camera.near * camera.far / positive(mix(camera.near, camera.far, stored));
}
