// Reads what surfaces.wgsl has stored.

import package::bindings::camera::camera;
import package::bindings::screen::{screen, surfaces};
import package::lib::camera::{depth_of, linear_depth, pixel_metres_at, unproject};
import package::lib::guarded::positive;
import package::lib::math::square;
import package::lib::octahedral::unpack_direction;

struct ScreenSurface {
    /// The depth buffer's value, which is 0 where there is no surface.
    stored_depth: f32,
    offset: vec3f,
    geometric_normal: vec3f,
    normal: vec3f,
    roughness: f32,
    is_blended: bool,
}

fn is_in_picture(pixel: vec2i) -> bool {
    return all(pixel >= vec2i(0)) && all(pixel < vec2i(camera.size_pixels));
}

/// The place in the picture that a pixel shows in this frame.
fn uv_of(pixel: vec2i) -> vec2f {
    return (vec2f(pixel) + 0.5 + camera.jitter_pixels) / camera.size_pixels;
}

/// Beyond the picture's edge there is no surface.
fn screen_surface_at(pixel: vec2i) -> ScreenSurface {
    let words = textureLoad(surfaces, clamp(pixel, vec2i(0), vec2i(camera.size_pixels) - 1), 0);
    let stored_depth = select(0.0, bitcast<f32>(words.x), is_in_picture(pixel));
    let offset = unproject(uv_of(pixel), linear_depth(stored_depth));
    let material = unpack2x16unorm(words.w);
    return ScreenSurface(stored_depth, offset, unpack_direction(words.y), unpack_direction(words.z), material.y, material.x > 0.0);
}

/// From 1 for a neighbour that lies in the same plane, to 0 for one on another surface, which has other light.
fn likeness(own: ScreenSurface, other: ScreenSurface) -> f32 {
    let apart = other.offset - own.offset;
    let allowed_metres = 0.25 * length(apart) + pixel_metres_at(depth_of(own.offset));
    let off_plane = max(abs(dot(apart, own.geometric_normal)), abs(dot(apart, other.geometric_normal)));
    let facing_alike = square(square(saturate(dot(own.geometric_normal, other.geometric_normal))));
    return saturate(1.0 - off_plane / positive(allowed_metres)) * facing_alike * f32(other.stored_depth > 0.0);
}

/// Cones start from one pixel in each square cell of the picture.
fn cell_counts() -> vec2i {
    return vec2i((vec2u(camera.size_pixels) + screen.cell_pixels - 1u) / screen.cell_pixels);
}

fn pixel_of_cell(cell: vec2i) -> vec2i {
    return min(cell * i32(screen.cell_pixels) + i32(screen.cell_pixels / 2u), vec2i(camera.size_pixels) - 1);
}

/// A cell beyond the picture's edge has no surface.
fn surface_of_cell(cell: vec2i) -> ScreenSurface {
    return screen_surface_at(select(vec2i(-1), pixel_of_cell(cell), all(cell < cell_counts())));
}

/// The inverse of `pixel_of_cell`, for any place among the pixels.
fn cell_place_of(pixel: vec2f) -> vec2f {
    return (pixel - f32(screen.cell_pixels / 2u)) / f32(screen.cell_pixels);
}
