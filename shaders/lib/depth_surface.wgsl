// Finds a pixel's surface again from the depth buffer alone.

import package::bindings::camera::camera;
import package::bindings::new_shadows::{DEPTH_SAMPLES, depth_buffer};
import package::lib::camera::{SAMPLE_OFFSETS, depth_of, linear_depth, pixel_metres_at, unproject, view_ray};
import package::lib::guarded::normalize_or;

struct DepthSurface {
    /// The depth buffer's value, which is 0 where there is no surface.
    stored_depth: f32,
    offset: vec3f,
    /// On the side of the eye. It is only a guess where a surface is less than two pixels wide.
    normal: vec3f,
}

/// With MSAA, a pixel's first sample stands for it. Beyond the picture's edge there is no surface.
fn stored_depth_at(pixel: vec2i) -> f32 {
    let inside = clamp(pixel, vec2i(0), vec2i(camera.size_pixels) - 1);
    return select(0.0, textureLoad(depth_buffer, inside, 0).x, all(inside == pixel));
}

fn offset_at(pixel: vec2i, stored_depth: f32) -> vec3f {
    let sample = 0.5 + camera.jitter_pixels + select(vec2f(0.0), SAMPLE_OFFSETS[0], DEPTH_SAMPLES > 1u);
    return unproject((vec2f(pixel) + sample) / camera.size_pixels, linear_depth(stored_depth));
}

/// A step of one pixel along the surface. Of the two neighbours, the one nearer in depth is likelier to lie on it.
fn step_along(pixel: vec2i, stored_depth: f32, axis: vec2i) -> vec3f {
    let change_before = stored_depth - stored_depth_at(pixel - axis);
    let change_after = stored_depth_at(pixel + axis) - stored_depth;
    let change = select(change_before, change_after, abs(change_after) < abs(change_before));
    return offset_at(pixel + axis, stored_depth + change) - offset_at(pixel, stored_depth);
}

fn depth_surface_at(pixel: vec2i) -> DepthSurface {
    let stored_depth = stored_depth_at(pixel);
    let offset = offset_at(pixel, stored_depth);
    let across = step_along(pixel, stored_depth, vec2i(1, 0));
    let down = step_along(pixel, stored_depth, vec2i(0, 1));
    let to_eye = -view_ray(offset).direction;
    let normal = normalize_or(cross(normalize_or(down, to_eye), normalize_or(across, to_eye)), to_eye);
    return DepthSurface(stored_depth, offset, select(-normal, normal, dot(normal, to_eye) >= 0.0));
}

/// How far apart in depth two points may be, a pixel apart, and still count as one surface.
fn depth_tolerance(surface: DepthSurface) -> f32 {
    let pixel_metres = pixel_metres_at(depth_of(surface.offset));
    return 2.0 * pixel_metres / max(abs(dot(surface.normal, view_ray(surface.offset).direction)), 0.05);
}
