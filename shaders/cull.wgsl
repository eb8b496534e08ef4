// Marks which of the candidates are to be drawn, with a thread for each. src/render/visible_objects.rs says in what
// order the entry points run.

import package::bindings::camera::camera;
import package::bindings::cull::{counts, culling, drawn_ids, marks, mesh_bounds, objects, pyramid, visibilities};
import package::constants::{OBJECT_IS_OCCLUDED, OBJECT_IS_OUT_OF_VIEW, OBJECT_IS_VISIBLE, PYRAMID_TEXEL_PIXELS};
import package::lib::camera::{is_orthographic, linear_depth};
import package::lib::view_volumes::{Cell, ROUNDING, box_volume, is_empty, manhattan_length, uv_rectangle, view_bounds};

/// Covers the jitter of `taa`, the snapping of vertices, and the width of points and lines.
const MARGIN_PIXELS: f32 = 1.5;
/// An object must lie this share of its depth behind the pyramid, or rounding could make it hide itself.
const DEPTH_SLACK: f32 = 1e-3;
/// An object is tested at the finest level where it is no wider than this many texels.
const TESTED_TEXELS: u32 = 6u;
const OUT_OF_VIEW = Cell(vec2f(0.0), vec2f(0.0), vec2f(1.0, 0.0));

/// A bit for each thread.
var<workgroup> marked: array<atomic<u32>, 2>;

/// The part of the view that a candidate's box lies in.
fn bounds_of(candidate: u32) -> Cell {
    if candidate >= culling.candidate_count {
        return OUT_OF_VIEW;
    }
    let object = objects[drawn_ids[candidate]];
    let mesh = mesh_bounds[object.mesh];
    if object.is_hidden != 0u || mesh.half_size.x < 0.0 {
        return OUT_OF_VIEW;
    }
    let axes = mat3x3f(object.x_axis, object.y_axis, object.z_axis);
    // A mesh that lies far from its own origin is rounded in proportion to that distance.
    let half_size = mesh.half_size + ROUNDING * manhattan_length(mesh.center);
    let half_axes = mat3x3f(axes[0] * half_size.x, axes[1] * half_size.y, axes[2] * half_size.z);
    return view_bounds(box_volume(axes * mesh.center + (object.origin - camera.eye), half_axes), camera.far);
}

/// The least value of the depth buffer within a rectangle of the picture, or a lesser one.
fn farthest_stored(uv: vec4f) -> f32 {
    let last_pixel = camera.size_pixels - 1.0;
    let first = vec2u(clamp(uv.xy * camera.size_pixels - MARGIN_PIXELS, vec2f(0.0), last_pixel)) / PYRAMID_TEXEL_PIXELS;
    let last = vec2u(clamp(uv.zw * camera.size_pixels + MARGIN_PIXELS, vec2f(0.0), last_pixel)) / PYRAMID_TEXEL_PIXELS;
    let span = max(last.x - first.x, last.y - first.y);
    let level = min(32u - countLeadingZeros(span / TESTED_TEXELS), culling.pyramid_level_count - 1u);
    let texels = culling.pyramid_levels[level];
    var farthest = 1.0;
    for (var y = first.y >> level; y <= last.y >> level; y++) {
        for (var x = first.x >> level; x <= last.x >> level; x++) {
            farthest = min(farthest, pyramid[texels.first_texel + y * texels.size.x + x]);
        }
    }
    return farthest;
}

fn is_occluded(bounds: Cell) -> bool {
    let farthest = linear_depth(farthest_stored(uv_rectangle(bounds)));
    let orthographic_slack = DEPTH_SLACK * camera.half_extent.y + ROUNDING * (camera.far - camera.near);
    return bounds.depth.x > farthest + select(DEPTH_SLACK * farthest, orthographic_slack, is_orthographic());
}

fn was_visible(candidate: u32) -> bool {
    return visibilities[drawn_ids[candidate]] == OBJECT_IS_VISIBLE;
}

/// The whole workgroup calls this. It stores the threads' marks as two words of bits.
fn store_marks(candidate: u32, is_marked: bool) {
    let thread = candidate % 64u;
    let own_bit = 1u << (thread % 32u);
    if is_marked {
        atomicOr(&marked[thread / 32u], own_bit);
    } else {
        atomicAnd(&marked[thread / 32u], ~own_bit);
    }
    workgroupBarrier();
    if thread == 0u {
        marks[candidate / 64u] = vec4u(atomicLoad(&marked[0]), atomicLoad(&marked[1]), 0u, 0u);
    }
}

@compute @workgroup_size(64)
fn mark_in_view(@builtin(global_invocation_id) id: vec3u) {
    store_marks(id.x, !is_empty(bounds_of(id.x)));
}

/// Those that the last frame saw. Most are still there, and they hide the most.
@compute @workgroup_size(64)
fn mark_last_visible(@builtin(global_invocation_id) id: vec3u) {
    store_marks(id.x, !is_empty(bounds_of(id.x)) && was_visible(id.x));
}

/// The others, unless the pyramid hides them.
@compute @workgroup_size(64)
fn mark_newly_visible(@builtin(global_invocation_id) id: vec3u) {
    let bounds = bounds_of(id.x);
    store_marks(id.x, !is_empty(bounds) && !was_visible(id.x) && !is_occluded(bounds));
}

/// All that the pyramid does not hide. This is what the next frame starts from.
@compute @workgroup_size(64)
fn mark_visible(@builtin(global_invocation_id) id: vec3u) {
    let bounds = bounds_of(id.x);
    var visibility = OBJECT_IS_OUT_OF_VIEW;
    if !is_empty(bounds) {
        visibility = select(OBJECT_IS_VISIBLE, OBJECT_IS_OCCLUDED, is_occluded(bounds));
    }
    if id.x < culling.candidate_count {
        visibilities[drawn_ids[id.x]] = visibility;
    }
    if visibility == OBJECT_IS_OCCLUDED {
        atomicAdd(&counts.occluded, 1u);
    }
    store_marks(id.x, visibility == OBJECT_IS_VISIBLE);
}
