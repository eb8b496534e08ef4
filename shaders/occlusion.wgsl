// Shows the depth pyramid, and outlines the objects that it has hidden.

import package::bindings::camera::camera;
import package::bindings::occlusion::{culling, drawn_ids, mesh_bounds, objects, pyramid, visibilities};
import package::constants::{OBJECT_IS_OCCLUDED, PYRAMID_TEXEL_PIXELS};
import package::lib::camera::linear_depth;
import package::lib::color::encode_for_target;
import package::lib::guarded::positive;
import package::vertex::screen::ScreenPoint;

override IS_SRGB_TARGET: bool;

const NEAR_COLOR = vec3f(1.0, 0.95, 0.8);
const FAR_COLOR = vec3f(0.03, 0.08, 0.25);
/// The depth that gets the colour half-way between those.
const MIDDLE_METRES: f32 = 8.0;
const OCCLUDED_COLOR = vec3f(1.0, 0.25, 0.2);

/// The draw's parameter is the level.
@fragment
fn draw_pyramid(point: ScreenPoint) -> @location(0) vec4f {
    let level = min(point.parameter, culling.pyramid_level_count - 1u);
    let texels = culling.pyramid_levels[level];
    let texel = min((vec2u(point.uv * camera.size_pixels) / PYRAMID_TEXEL_PIXELS) >> vec2u(level), texels.size - 1u);
    let metres = linear_depth(pyramid[texels.first_texel + texel.y * texels.size.x + texel.x]) - camera.near;
    let color = mix(NEAR_COLOR, FAR_COLOR, metres / positive(metres + MIDDLE_METRES));
    return vec4f(encode_for_target(color, IS_SRGB_TARGET), 0.85);
}

/// The corner of a cube from -1 to 1 at which a vertex of its twelve edges lies. Four edges run along each axis.
fn edge_corner(vertex: u32) -> vec3f {
    let along_x = 2.0 * vec3f((vec3u(vertex) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) - 1.0;
    return select(select(along_x, along_x.zxy, vertex >= 8u), along_x.yzx, vertex >= 16u);
}

/// An instance for each candidate.
@vertex
fn transform_edge(@builtin(vertex_index) vertex: u32, @builtin(instance_index) candidate: u32) -> @builtin(position) vec4f {
    let id = drawn_ids[candidate];
    if visibilities[id] != OBJECT_IS_OCCLUDED {
        // Outside the picture.
        return vec4f(2.0, 2.0, 2.0, 1.0);
    }
    let object = objects[id];
    let corner = mesh_bounds[object.mesh].center + edge_corner(vertex) * mesh_bounds[object.mesh].half_size;
    let offset = mat3x3f(object.x_axis, object.y_axis, object.z_axis) * corner + (object.origin - camera.eye);
    return camera.clip_from_offset * vec4f(offset, 1.0);
}

@fragment
fn draw_edge() -> @location(0) vec4f {
    return vec4f(encode_for_target(OCCLUDED_COLOR, IS_SRGB_TARGET), 0.45);
}
