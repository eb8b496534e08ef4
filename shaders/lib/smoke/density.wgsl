// The density in a box of smoke. src/render/gpu_scene/smoke_words.rs lays out its brick map, in `smoke_words`:
//
//     root     for each node of 64³ cells, where its table starts, or 0 if it is empty
//     table    | for each brick of 8³ cells, where that starts, or 0 if it is empty | clearances |
//     brick    | its greatest value | for each of 9 layers of 8 by 8 cells, a byte for each corner | clearances |
//
// A cell lies between the centres of eight voxels, so two words hold all that its density is blended from.
// The clearances have a word for each part of the node or brick. For each octant that a ray may head into, four bits
// give the side of the largest empty cube that starts there. A brick with no empty cell has none.

import package::bindings::lighting::{smoke_boxes, smoke_words};
import package::constants::{SMOKE_BRICK_SIDE, SMOKE_NODE_SIDE, SMOKE_WORDS_ACROSS};
import package::lib::math::{max_component, min_component, square};
import package::lib::rays::intersect::{Line, line_of};

/// How many samples a ray toward a light takes in a grid.
const SHADOW_SAMPLES: f32 = 12.0;
const TABLE_WORDS: u32 = 8u * 8u * 8u;
const BRICK_WORDS: u32 = 1u + 9u * 8u * 8u;

/// A ray in a box's own space, which runs from 0 to 1 each way. Distances along it are still in metres.
struct BoxRay {
    line: Line,
    /// It misses the box unless the entry is less than the exit.
    entry: f32,
    exit: f32,
}

struct GridSample {
    value: f32,
    /// In an empty cell, brick or node, the side of that in cells. Otherwise 0.
    empty_side: u32,
    /// Where its clearances lie. A node has none.
    clearance_word: u32,
}

fn box_axes(id: u32) -> mat3x3f {
    return mat3x3f(smoke_boxes[id].x_axis, smoke_boxes[id].y_axis, smoke_boxes[id].z_axis);
}

fn has_grid(id: u32) -> bool {
    return smoke_boxes[id].root_word != 0u;
}

/// `from_center` is the ray's origin minus the box's centre.
fn ray_in_box(id: u32, from_center: vec3f, direction: vec3f) -> BoxRay {
    let line = line_of(from_center * box_axes(id) + 0.5, direction * box_axes(id));
    let to_low = -line.origin * line.inverse_direction;
    let to_high = (1.0 - line.origin) * line.inverse_direction;
    return BoxRay(line, max(max_component(min(to_low, to_high)), 0.0), min_component(max(to_low, to_high)));
}

/// A point of the ray in cells. Beyond the centres of the outermost voxels, their values carry on.
fn cell_place(id: u32, ray: BoxRay, distance: f32) -> vec3f {
    let size = vec3f(smoke_boxes[id].grid_size);
    return clamp((ray.line.origin + distance * ray.line.direction) * size - 0.5, vec3f(0.0), size - 1.0);
}

fn smoke_word(position: u32) -> u32 {
    let texel = vec2u(position % SMOKE_WORDS_ACROSS, position / SMOKE_WORDS_ACROSS);
    // With unsigned coordinates, the bounds check that naga adds is invalid SPIR-V.
    return textureLoad(smoke_words, vec2i(texel), 0).x;
}

/// Nodes and bricks both have eight parts each way.
fn within_block(cell: vec3u) -> u32 {
    return dot(cell % 8u, vec3u(1u, 8u, 64u));
}

fn sample_grid(id: u32, place: vec3f) -> GridSample {
    let cell = vec3u(place);
    let node = cell / SMOKE_NODE_SIDE;
    let node_counts = (smoke_boxes[id].grid_size + SMOKE_NODE_SIDE - 1u) / SMOKE_NODE_SIDE;
    let table = smoke_word(smoke_boxes[id].root_word + (node.z * node_counts.y + node.y) * node_counts.x + node.x);
    if table == 0u {
        return GridSample(0.0, SMOKE_NODE_SIDE, 0u);
    }
    let brick_slot = table + within_block(cell / SMOKE_BRICK_SIDE);
    let brick = smoke_word(brick_slot);
    if brick == 0u {
        return GridSample(0.0, SMOKE_BRICK_SIDE, brick_slot + TABLE_WORDS);
    }
    let near_corners = smoke_word(brick + 1u + within_block(cell));
    let far_corners = smoke_word(brick + 1u + within_block(cell) + SMOKE_BRICK_SIDE * SMOKE_BRICK_SIDE);
    if (near_corners | far_corners) == 0u {
        return GridSample(0.0, 1u, brick + BRICK_WORDS + within_block(cell));
    }
    let share = fract(place);
    let corners = mix(unpack4x8unorm(near_corners), unpack4x8unorm(far_corners), share.z);
    let edges = mix(corners.xy, corners.zw, share.y);
    return GridSample(mix(edges.x, edges.y, share.x) * bitcast<f32>(smoke_word(brick)), 0u, 0u);
}

/// How far the ray stays in empty space, from a place whose sample is empty.
fn end_of_empty_space(id: u32, ray: BoxRay, place: vec3f, sample: GridSample) -> f32 {
    let is_rising = ray.line.inverse_direction > vec3f(0.0);
    let octant = dot(vec3u(is_rising), vec3u(1u, 2u, 4u));
    let clearance = max((smoke_word(sample.clearance_word) >> (4u * octant)) & 15u, 1u);

    // The empty cube is known only as far as the faces of its own node or brick.
    let part = vec3u(place) / max(sample.empty_side, 1u);
    let parts_ahead = min(vec3u(clearance), select(part % 8u + 1u, 8u - part % 8u, is_rising));
    let far_cells = select(part + 1u - parts_ahead, part + parts_ahead, is_rising) * sample.empty_side;
    let far_faces = (vec3f(far_cells) + 0.5) / vec3f(smoke_boxes[id].grid_size);
    return min_component((far_faces - ray.line.origin) * ray.line.inverse_direction);
}

/// Extinction per metre at a point of the ray.
fn density_along(id: u32, ray: BoxRay, distance: f32) -> f32 {
    if !has_grid(id) {
        return smoke_boxes[id].density;
    }
    return smoke_boxes[id].density * sample_grid(id, cell_place(id, ray, distance)).value;
}

/// How much of one box's smoke lies between a point and a light. The samples crowd near the point, whose own
/// surroundings shape its shadow most.
fn optical_depth_toward(id: u32, position: vec3f, direction: vec3f, reach: f32) -> f32 {
    let ray = ray_in_box(id, position - smoke_boxes[id].center, direction);
    let metres = min(ray.exit, reach) - ray.entry;
    if metres <= 0.0 || !has_grid(id) {
        return smoke_boxes[id].density * max(metres, 0.0);
    }
    var mean_density = 0.0;
    for (var sample = 0.5; sample < SHADOW_SAMPLES; sample += 1.0) {
        let along = sample / SHADOW_SAMPLES;
        mean_density += density_along(id, ray, ray.entry + metres * square(along)) * 2.0 * along / SHADOW_SAMPLES;
    }
    return mean_density * metres;
}
