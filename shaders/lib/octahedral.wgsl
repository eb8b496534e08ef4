// A unit vector in one word. The sphere is pressed into an octahedron, whose lower half is folded out over the corners of
// a square.

import package::lib::guarded::{positive, safe_normalize};

fn folded(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn pack_direction(direction: vec3f) -> u32 {
    let point = direction.xy / positive(dot(abs(direction), vec3f(1.0)));
    return pack2x16snorm(select(folded(point), point, direction.z >= 0.0));
}

fn unpack_direction(word: u32) -> vec3f {
    let point = unpack2x16snorm(word);
    let z = 1.0 - abs(point.x) - abs(point.y);
    return safe_normalize(vec3f(select(folded(point), point, z >= 0.0), z));
}
