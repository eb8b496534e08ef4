// Reads the terrain's part of the ray scene, which src/render/gpu_scene/rays/terrain.rs lays out after its instance:
//
//     | its corner    | the level of its root  |
//     | its scale     | the first row of samples |
//     | its last sample | | |
//     a row for each level that has ranges, which starts with the first row of those
//     the ranges, four to a row, each | highest : 16 | lowest : 16 |
//     the samples, eight to a row
//
// A triangle's number is | its cell's row : 14 | its cell's column : 14 | which of the two : 1 |.

import package::bindings::lighting::ray_rows;
import package::constants::{FIRST_RANGE_LEVEL, RAY_INSTANCE_ROWS, RAY_TERRAIN_INSTANCE};
import package::lib::rays::rows::Triangle;

const FIRST_ROW: u32 = RAY_TERRAIN_INSTANCE + RAY_INSTANCE_ROWS;

struct HeightField {
    corner: vec3f,
    root_level: u32,
    scale: vec3f,
    samples_row: u32,
    last_sample: vec2u,
}

fn height_field() -> HeightField {
    let first = ray_rows[FIRST_ROW];
    let second = ray_rows[FIRST_ROW + 1u];
    return HeightField(bitcast<vec3f>(first.xyz), first.w, bitcast<vec3f>(second.xyz), second.w, ray_rows[FIRST_ROW + 2u].xy);
}

fn word_at(first_row: u32, index: u32) -> u32 {
    return ray_rows[first_row + index / 4u][index % 4u];
}

fn point_of(field: HeightField, sample: vec2u, value: u32) -> vec3f {
    return field.corner + vec3f(vec3u(sample.x, value, sample.y)) * field.scale;
}

fn point_at_sample(field: HeightField, sample: vec2u) -> vec3f {
    let index = sample.y * (field.last_sample.x + 1u) + sample.x;
    return point_of(field, sample, (word_at(field.samples_row, index / 2u) >> (16u * (index % 2u))) & 0xffffu);
}

/// The lowest and the highest corner of a square's box. The square must lie on the map.
fn square_box(field: HeightField, level: u32, place: vec2u) -> mat2x3f {
    let first = place << vec2u(level);
    let last = min((place + 1u) << vec2u(level), field.last_sample);
    let range_level = max(level, FIRST_RANGE_LEVEL);
    let ranges_across = ((field.last_sample.x - 1u) >> range_level) + 1u;
    let ranges_row = ray_rows[FIRST_ROW + 3u + range_level - FIRST_RANGE_LEVEL].x;
    let range = word_at(ranges_row, (first.y >> range_level) * ranges_across + (first.x >> range_level));
    return mat2x3f(point_of(field, first, range & 0xffffu), point_of(field, last, range >> 16u));
}

/// The second of a cell's triangles is the one on the side of +X.
fn terrain_triangle_number(cell: vec2u, is_second: bool) -> u32 {
    return (cell.y << 15u) | (cell.x << 1u) | u32(is_second);
}

/// In the world, and facing up.
fn terrain_triangle(field: HeightField, number: u32) -> Triangle {
    let cell = vec2u((number >> 1u) & 0x3fffu, number >> 15u);
    let is_second = number % 2u;
    let b = point_at_sample(field, cell + vec2u(is_second, 1u));
    let c = point_at_sample(field, cell + vec2u(1u, 1u - is_second));
    return Triangle(point_at_sample(field, cell), b, c);
}
