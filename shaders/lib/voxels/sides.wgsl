// How voxels are stored. Each looks from its centre along the six axes, as far as the next centre. Where it sees a
// surface, that *side* of it holds the surface's plane and the light that arrives there, in one row of `voxel_rows`:
//
//     | distance in voxels, and blue : 16 each | normal | red and green : 16 each | what the three are shares of |
//
// So the two faces of a wall are kept apart however thin it is, and every voxel knows which walls are around it.

import package::bindings::voxels::voxel_rows;
import package::constants::VOXELS_ACROSS;
import package::lib::guarded::positive;
import package::lib::math::max_component;
import package::lib::octahedral::{pack_direction, unpack_direction};
import package::lib::records::VoxelLevel;

struct Side {
    /// From the voxel's centre to the surface, in voxels. Zero if it sees none.
    distance: f32,
    /// Toward the centre.
    normal: vec3f,
    /// The mean radiance that arrives around the normal, which is also what a white surface gives off.
    light: vec3f,
}

/// Sides are numbered +X, -X, +Y, -Y, +Z, -Z.
fn side_number(axis: u32, is_negative: bool) -> u32 {
    return 2u * axis + u32(is_negative);
}

fn unit_along(axis: u32) -> vec3f {
    return vec3f(vec3u(0u, 1u, 2u) == vec3u(axis));
}

fn direction_of_side(number: u32) -> vec3f {
    return unit_along(number / 2u) * select(1.0, -1.0, number % 2u == 1u);
}

fn row_of_side(level: VoxelLevel, voxel: vec3u, number: u32) -> u32 {
    return level.first_row + 6u * ((voxel.z * VOXELS_ACROSS + voxel.y) * VOXELS_ACROSS + voxel.x) + number;
}

/// `voxel` holds whole numbers. One outside the level sees nothing.
fn load_side(level: VoxelLevel, voxel: vec3f, number: u32) -> Side {
    let inside = clamp(voxel, vec3f(0.0), vec3f(f32(VOXELS_ACROSS - 1u)));
    let row = voxel_rows[row_of_side(level, vec3u(inside), number)];
    let distance_and_blue = unpack2x16unorm(row.x);
    let light = vec3f(unpack2x16unorm(row.z), distance_and_blue.y) * bitcast<f32>(row.w);
    return Side(select(0.0, distance_and_blue.x, all(inside == voxel)), unpack_direction(row.y), light);
}

fn store_side(level: VoxelLevel, voxel: vec3u, number: u32, side: Side) {
    let scale = positive(max_component(side.light));
    let shares = side.light / scale;
    let row = vec4u(pack2x16unorm(vec2f(side.distance, shares.b)), pack_direction(side.normal), pack2x16unorm(shares.rg), bitcast<u32>(scale));
    voxel_rows[row_of_side(level, voxel, number)] = row;
}
