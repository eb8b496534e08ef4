// Sums the texels of a cube map into a quadtree, so that prefilter.wgsl can take a whole patch of them at once.
//
// A node holds the *light vector* of its patch: the sum of direction * radiance * solid angle over the texels. Its
// length is how much light there is, and it points to where that light is. So a small sun keeps its exact place and
// energy in every node above it, which it would not in a mip level.
//
// A node is a matrix with one light vector in each row: for red, green, blue, and for a radiance of 1 everywhere. That
// last row gives the patch's middle and solid angle.
//
//     | unused | 96 roots, 4 by 4 on each face | 384 children | ... | leaves, of 2 by 2 texels each |
//     0        32                              128            512
//
// The children of node n are 4n to 4n + 3. A level of `count` nodes starts at `count / 3`, and runs face by face, each
// in Morton order.

import package::bindings::cube_face::{face_texels, picture};
import package::bindings::light_tree::{nodes, texels};
import package::constants::{FACE_COUNT, LIGHT_TREE_WORKGROUP_SIZE};
import package::lib::cube_atlas::world_from_face;
import package::lib::guarded::positive;

/// From -1 to 1 across a face.
fn texel_center(texel: vec2u, side: u32) -> vec2f {
    return 2.0 * (vec2f(texel) + 0.5) / f32(side) - 1.0;
}

/// Stores a probe's picture as the texels of one face: radiance, and solid angle.
@compute @workgroup_size(LIGHT_TREE_WORKGROUP_SIZE)
fn store_face(@builtin(global_invocation_id) id: vec3u) {
    let side = textureDimensions(picture).x;
    let texel = vec2u(id.x % side, id.x / side);
    // Cube faces are stored as seen from outside, which mirrors a camera's picture.
    let radiance = textureLoad(picture, vec2u(side - 1u - texel.x, texel.y), 0).rgb;
    // Toward a face's corners a texel is both farther away and turned aside.
    let distance = length(vec3f(texel_center(texel, side), 1.0));
    let area = 4.0 / f32(side * side);
    face_texels[id.x] = vec4f(radiance, area / positive(distance * distance * distance));
}

/// The even bits of a Morton code are x, and the odd ones y.
fn morton_decode(code: u32) -> vec2u {
    var position = vec2u(0u);
    for (var bit = 0u; bit < 8u; bit++) {
        position.x |= ((code >> (2u * bit)) & 1u) << bit;
        position.y |= ((code >> (2u * bit + 1u)) & 1u) << bit;
    }
    return position;
}

/// A thread for each leaf.
@compute @workgroup_size(LIGHT_TREE_WORKGROUP_SIZE)
fn sum_texels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let leaf_count = workgroups.x * LIGHT_TREE_WORKGROUP_SIZE;
    let texels_per_face = 4u * leaf_count / FACE_COUNT;
    let side = 1u << (firstLeadingBit(texels_per_face) / 2u);
    var sum = mat3x4f();
    for (var index = 4u * id.x; index < 4u * id.x + 4u; index++) {
        let face = index / texels_per_face;
        let texel = morton_decode(index % texels_per_face);
        let stored = texels[(face * side + texel.y) * side + texel.x];
        let light = vec4f(stored.rgb, 1.0) * stored.w;
        let direction = world_from_face(face, vec3f(texel_center(texel, side), 1.0));
        sum += mat3x4f(light * direction.x, light * direction.y, light * direction.z);
    }
    nodes[leaf_count / 3u + id.x] = sum;
}

/// A thread for each node of one level, once the level below is complete.
@compute @workgroup_size(LIGHT_TREE_WORKGROUP_SIZE)
fn sum_children(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let node = workgroups.x * LIGHT_TREE_WORKGROUP_SIZE / 3u + id.x;
    let child = 4u * node;
    nodes[node] = nodes[child] + nodes[child + 1u] + nodes[child + 2u] + nodes[child + 3u];
}
