// The order in which one sample visits the pixels. The picture is cut into blocks of 8 by 8. Every block gets its first
// pixel, then every block its second, and so on, each far from those before. So a picture is whole, though coarse, early on.
//
// A pixel's position in that order is its "place".

import package::bindings::camera::camera;

fn block_counts() -> vec2u {
    return (vec2u(camera.size_pixels) + 7u) / 8u;
}

/// With the pixels that the last blocks have beyond the picture's edge.
fn place_count() -> u32 {
    return 64u * block_counts().x * block_counts().y;
}

/// The bits of the turn are those of x and y, interleaved and reversed.
fn pixel_at(place: u32) -> vec2u {
    let blocks = block_counts();
    let block = place % (blocks.x * blocks.y);
    let turn = vec2u(place / (blocks.x * blocks.y)) >> vec2u(0u, 1u);
    let within = ((turn & vec2u(1u)) << vec2u(2u)) | ((turn & vec2u(4u)) >> vec2u(1u)) | ((turn & vec2u(16u)) >> vec2u(4u));
    return 8u * vec2u(block % blocks.x, block / blocks.x) + within;
}

/// The inverse of `pixel_at`.
fn place_of(pixel: vec2u) -> u32 {
    let blocks = block_counts();
    let turn = ((pixel & vec2u(4u)) >> vec2u(2u)) | ((pixel & vec2u(2u)) << vec2u(1u)) | ((pixel & vec2u(1u)) << vec2u(4u));
    return (turn.x | (turn.y << 1u)) * blocks.x * blocks.y + pixel.y / 8u * blocks.x + pixel.x / 8u;
}
