// Reads the cube atlas: one texture that holds the prefiltered cube maps of the environment and of every probe,
// whatever their sizes. Its six layers are the six faces. On each layer, a cube map's slot is laid out like this:
//
//     +-----------------+---------+
//     |                 | level 1 |    Each level is half as wide as the one before, and rougher. The last, of
//     |                 |         |    roughness 1, is also the diffuse light, and has a size of its own.
//     |  level 0        +----+----+
//     |  (a mirror)     | 2  |         Every cell has a border of one texel, which repeats what lies across the
//     |                 +---++         cube's edge there, so that bilinear filtering shows no seam.
//     +-----------------+ 3 |
//                       +---+
//
// src/render/gpu_scene/cube_atlas.rs places the slots, and prefilter.wgsl fills them.

import package::constants::DIFFUSE_CUBE_SIDE;
import package::lib::color::unpack_radiance;
import package::lib::guarded::{positive, safe_normalize};
import package::lib::records::CubeSlot;

/// Where a direction meets a cube.
struct CubePoint {
    /// In the order +X, -X, +Y, -Y, +Z, -Z.
    face: u32,
    uv: vec2f,
}

/// The faces are turned as in the graphics interfaces' own cube maps.
fn cube_point(direction: vec3f) -> CubePoint {
    let size = abs(direction);
    let signs = select(vec3f(1.0), vec3f(-1.0), direction < vec3f(0.0));
    var face = 4u + u32(direction.z < 0.0);
    var on_face = vec3f(signs.z * direction.x, -direction.y, size.z);
    if size.x > max(size.y, size.z) {
        face = u32(direction.x < 0.0);
        on_face = vec3f(-signs.x * direction.z, -direction.y, size.x);
    } else if size.y > size.z {
        face = 2u + u32(direction.y < 0.0);
        on_face = vec3f(direction.x, signs.y * direction.z, size.y);
    }
    return CubePoint(face, 0.5 + 0.5 * on_face.xy / positive(on_face.z));
}

/// Turns a vector from a face's own frame, with x to its right, y down it and z out through it, into a unit direction.
fn world_from_face(face: u32, v: vec3f) -> vec3f {
    switch face {
        case 0u: { return safe_normalize(vec3f(v.z, -v.y, -v.x)); }
        case 1u: { return safe_normalize(vec3f(-v.z, -v.y, v.x)); }
        case 2u: { return safe_normalize(vec3f(v.x, v.z, v.y)); }
        case 3u: { return safe_normalize(vec3f(v.x, -v.z, -v.y)); }
        case 4u: { return safe_normalize(vec3f(v.x, -v.y, v.z)); }
        default: { return safe_normalize(vec3f(-v.x, -v.y, -v.z)); }
    }
}

/// The top left corner of a level's cell, border included, in texels of the atlas.
fn cell_origin(cube: CubeSlot, level: u32) -> vec2u {
    let cells_above = max(level, 1u) - 1u;
    // side / 2 + side / 4 + ..., and two borders for each.
    let y = cube.side_texels - (cube.side_texels >> cells_above) + 2u * cells_above;
    return cube.origin_texels + select(vec2u(cube.side_texels + 2u, y), vec2u(0u), level == 0u);
}

fn sample_level(atlas: texture_2d_array<f32>, bilinear: sampler, cube: CubeSlot, level: u32, point: CubePoint) -> vec3f {
    let side = select(cube.side_texels >> level, DIFFUSE_CUBE_SIDE, level == cube.last_level);
    let texel = vec2f(cell_origin(cube, level) + 1u) + point.uv * f32(side);
    return unpack_radiance(textureSampleLevel(atlas, bilinear, texel / vec2f(textureDimensions(atlas)), point.face, 0.0));
}

/// The mean radiance over a specular lobe. `blur` runs from 0 at level 0 to 1 at the last level.
fn sample_specular(atlas: texture_2d_array<f32>, bilinear: sampler, cube: CubeSlot, direction: vec3f, blur: f32) -> vec3f {
    let point = cube_point(direction);
    let level = saturate(blur) * f32(cube.last_level);
    let lower = min(u32(level), cube.last_level - 1u);
    let sharper = sample_level(atlas, bilinear, cube, lower, point);
    let rougher = sample_level(atlas, bilinear, cube, lower + 1u, point);
    return mix(sharper, rougher, level - f32(lower));
}

/// The cosine-weighted mean radiance around a normal.
fn sample_diffuse(atlas: texture_2d_array<f32>, bilinear: sampler, cube: CubeSlot, normal: vec3f) -> vec3f {
    return sample_level(atlas, bilinear, cube, cube.last_level, cube_point(normal));
}
