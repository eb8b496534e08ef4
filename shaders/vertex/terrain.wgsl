// The vertex stages of the terrain. They lift one flat patch to the height map, once for each square that is drawn.
//
// src/spatial/heights/detail.rs explains the weights, and src/visibility/terrain/patch.rs the vertices' numbers. Two
// patches that share a vertex work it out from the same whole numbers and the same weight, and so get the same bits.

import package::bindings::camera::{camera, terrain_place};
import package::constants::{PATCH_CELLS, PATCH_VERTICES, TERRAIN_OBJECT};
import package::lib::height_map::{sample_counts, value_at, value_between};
import package::vertex::mesh::Fragment;

/// A filler with no width would fit its gap exactly, but a rasterizer could not find a sound depth on it.
const FILLER_WIDTH_CELLS: f32 = 1.0 / 16.0;

struct Patch {
    @location(0) place: vec2u,
    @location(1) coarseness: u32,
    @location(2) weight: f32,
    /// At its low X, high X, low Z and high Z.
    @location(3) edge_weights: vec4f,
}

/// A vertex beyond the map lies on its edge.
fn sample_of(vertex: vec2u, coarseness: u32) -> vec2u {
    return min(vertex << vec2u(coarseness), sample_counts() - 1u);
}

/// The value of the parent's patch under a vertex. That patch has only the even vertices.
fn value_on_parent(vertex: vec2u, coarseness: u32) -> f32 {
    let is_odd = vertex % 2u;
    let first = sample_of(vertex - is_odd, coarseness);
    let last = sample_of(vertex + is_odd, coarseness);
    let place = vec2f(sample_of(vertex, coarseness) - first) / max(vec2f(last - first), vec2f(1.0));
    return value_between(first, last, place);
}

fn weight_at(in_patch: vec2u, drawn: Patch) -> f32 {
    var weight = drawn.weight;
    weight = select(weight, drawn.edge_weights.x, in_patch.x == 0u);
    weight = select(weight, drawn.edge_weights.y, in_patch.x == PATCH_CELLS);
    weight = select(weight, drawn.edge_weights.z, in_patch.y == 0u);
    return select(weight, drawn.edge_weights.w, in_patch.y == PATCH_CELLS);
}

/// A vertex's column, value and row.
fn morphed_point(in_patch: vec2u, drawn: Patch) -> vec3f {
    let vertex = drawn.place * PATCH_CELLS + in_patch;
    let sample = sample_of(vertex, drawn.coarseness);
    let own = value_at(sample);
    let value = own + (1.0 - weight_at(in_patch, drawn)) * (value_on_parent(vertex, drawn.coarseness) - own);
    return vec3f(f32(sample.x), value, f32(sample.y));
}

fn point_on_map(number: u32, drawn: Patch) -> vec3f {
    let in_grid = number % PATCH_VERTICES;
    var in_patch = vec2u(in_grid % (PATCH_CELLS + 1u), in_grid / (PATCH_CELLS + 1u));
    let is_tip = number >= PATCH_VERTICES;
    let is_beside_coarser = weight_at(in_patch, drawn) == 0.0;
    // A filler is needed only beside a coarser patch. Elsewhere its tip joins one of its ends, and it vanishes.
    if is_tip && !is_beside_coarser {
        in_patch -= in_patch % 2u;
    }
    let point = morphed_point(in_patch, drawn);
    if is_tip && is_beside_coarser {
        let further_in = clamp(in_patch, vec2u(1u), vec2u(PATCH_CELLS - 1u));
        return mix(point, morphed_point(further_in, drawn), FILLER_WIDTH_CELLS);
    }
    return point;
}

fn offset_of(on_map: vec3f) -> vec3f {
    return on_map * terrain_place.scale + (terrain_place.corner - camera.eye);
}

/// For passes that need nothing but depth.
@vertex
fn displace_position(@builtin(vertex_index) number: u32, drawn: Patch) -> @builtin(position) @invariant vec4f {
    return camera.clip_from_offset * vec4f(offset_of(point_on_map(number, drawn)), 1.0);
}

/// The normal and the material are left to lib/ground.wgsl, so that they do not change with the level of detail.
@vertex
fn displace_vertex(@builtin(vertex_index) number: u32, drawn: Patch) -> Fragment {
    let on_map = point_on_map(number, drawn);
    let offset = offset_of(on_map);
    let slopes_uv = (on_map.xz + 0.5) / max(vec2f(sample_counts()), vec2f(1.0));
    let level = f32(drawn.coarseness) + 1.0 - drawn.weight;

    var fragment: Fragment;
    fragment.clip = camera.clip_from_offset * vec4f(offset, 1.0);
    fragment.offset = offset;
    fragment.centroid_offset = offset;
    // The terrain has no second set of coordinates, so its level of detail takes that place for `view = terrain-lod`.
    fragment.uv_sets = vec4f(slopes_uv, level, 0.0);
    fragment.color = vec4f(1.0);
    fragment.metres_per_unit = 1.0;
    fragment.object = TERRAIN_OBJECT;
    return fragment;
}
