// Debug drawing over the finished picture.

import package::bindings::camera::camera;
import package::bindings::lines::{depth_buffer, shading};
import package::lib::camera::{linear_depth, project, shifted_by_pixels};
import package::lib::color::encode_for_target;
import package::lib::guarded::TINY;
import package::standalone::cluster_lists::{cluster_slice, cluster_tile};
import package::vertex::screen::ScreenPoint;

override IS_SRGB_TARGET: bool;

struct LineFragment {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
    /// sRGB and alpha.
    @location(1) color: vec4f,
}

fn surface_depth(uv: vec2f) -> f32 {
    let pixel = cluster_tile(vec2u(camera.size_pixels), uv);
    return linear_depth(textureLoad(depth_buffer, pixel, 0).x);
}

fn surface_slice(uv: vec2f) -> u32 {
    return cluster_slice(shading.grid, surface_depth(uv));
}

@vertex
fn transform_line(@location(0) position: vec3f, @location(1) color: vec4f) -> LineFragment {
    let offset = position - camera.eye;
    // Lines are drawn after temporal anti-aliasing, and so without its jitter.
    let clip = shifted_by_pixels(camera.clip_from_offset * vec4f(offset, 1.0), camera.jitter_pixels);
    return LineFragment(clip, offset, color);
}

/// Hidden lines are faint but not gone, so that a whole structure can be seen from inside the scene.
@fragment
fn draw_line(fragment: LineFragment) -> @location(0) vec4f {
    let point = project(fragment.offset);
    let is_hidden = point.depth > surface_depth(point.uv) + 0.01 * abs(point.depth);
    let alpha = fragment.color.a * select(1.0, 0.12, is_hidden);
    return vec4f(encode_for_target(fragment.color.rgb, IS_SRGB_TARGET), alpha);
}

/// From the camera that it belongs to, the grid shows as tile borders, and as contours where slices meet surfaces.
@fragment
fn draw_grid(point: ScreenPoint) -> @location(0) vec4f {
    let pixel_uv = fwidth(point.uv);
    let slice = surface_slice(point.uv);
    let slice_to_the_right = surface_slice(point.uv + vec2f(pixel_uv.x, 0.0));
    let slice_below = surface_slice(point.uv + vec2f(0.0, pixel_uv.y));
    let is_contour = slice != slice_to_the_right || slice != slice_below;

    // In whole numbers, since a border may run exactly through the centres of pixels.
    let target_size = vec2u(round(1.0 / max(pixel_uv, vec2f(TINY))));
    let tile_counts = shading.grid.size.xy;
    let is_border = any(vec2u(point.pixel.xy) * tile_counts % target_size < tile_counts);

    let color = select(vec3f(1.0), vec3f(0.2, 0.9, 1.0), is_contour);
    let alpha = select(0.45 * f32(is_border), 0.8, is_contour);
    return vec4f(encode_for_target(color, IS_SRGB_TARGET), alpha);
}
