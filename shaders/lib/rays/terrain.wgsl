// Follows a ray through the terrain's quadtree.
//
// Squares do not overlap as seen from above, so the ray meets a square's children in an order that its direction alone
// gives, and its first hit is its closest. The bits of a square's place say which children are left, so there is no stack.

import package::constants::RAY_TERRAIN_INSTANCE;
import package::feature;
import package::lib::features::has;
import package::lib::guarded::nonzero;
import package::lib::rays::hits::{Hit, Ray, is_seen};
import package::lib::rays::intersect::{Line, MISS, box_entry, cross_triangle, front_normal, line_of};
import package::lib::rays::terrain_rows::{HeightField, height_field, square_box, terrain_triangle, terrain_triangle_number};

/// How many squares all the rays of this thread have entered.
var<private> squares_visited: u32;

struct Square {
    level: u32,
    place: vec2u,
}

/// The camera draws the terrain with less detail than rays meet. So a point that it shows may lie a little beneath the
/// ground, and its rays start from above that.
fn above_ground(field: HeightField, ray: Ray) -> vec3f {
    let on_map = (ray.origin.xz - field.corner.xz) / max(field.scale.xz, vec2f(1e-20));
    if ray.sunken_metres == 0.0 || any(on_map < vec2f(0.0)) || any(on_map >= vec2f(field.last_sample)) {
        return ray.origin;
    }
    let triangle = terrain_triangle(field, terrain_triangle_number(vec2u(on_map), fract(on_map.x) > fract(on_map.y)));
    let normal = front_normal(triangle);
    let lift = dot(normal, triangle.a - ray.origin) / nonzero(normal.y) + ray.slack;
    return ray.origin + vec3f(0.0, clamp(lift, 0.0, ray.sunken_metres + 2.0 * ray.slack), 0.0);
}

fn enters_square(field: HeightField, line: Line, square: Square, reach: f32) -> bool {
    if any((square.place << vec2u(square.level)) >= field.last_sample) {
        return false;
    }
    let corners = square_box(field, square.level, square.place);
    return box_entry(line, corners[0], corners[1], reach) < MISS;
}

/// The square that follows all that is below this one. `nearest` is the corner that the ray comes from. After the last
/// square, the level is the root's or above.
///
/// From the corner (0, 0), a parent's children come as (0, 0), (1, 0), (0, 1) and (1, 1). So (2, 0) is followed by its
/// sibling (3, 0). But (3, 1) is the last child of (1, 0), and is followed by that one's sibling (0, 1), a level up.
fn next_square(square: Square, nearest: vec2u) -> Square {
    // A bit is set for each level at which the square or its ancestor is on the far side of its parent. The bits
    // from 16 on stay clear, so the search below always ends.
    let is_far = square.place ^ (nearest * 0xffffu);
    let finished_levels = firstTrailingBit(~(is_far.x & is_far.y));
    let was_far_in_x = (is_far.x >> finished_levels) & 1u;
    return Square(square.level + finished_levels, (square.place >> vec2u(finished_levels)) ^ vec2u(1u, was_far_in_x));
}

fn hit_in_cell(field: HeightField, ray: Ray, line: Line, cell: vec2u, culls_back_faces: bool) -> Hit {
    var closest = Hit(0u, 0u, ray.reach, vec3f(0.0));
    for (var which = 0u; which < 2u; which++) {
        let number = terrain_triangle_number(cell, which == 1u);
        let crossing = cross_triangle(line, terrain_triangle(field, number));
        let hit = Hit(RAY_TERRAIN_INSTANCE, number, crossing.distance, crossing.weights);
        if hit.distance < closest.distance && is_seen(ray, hit, culls_back_faces) {
            closest = hit;
        }
    }
    return closest;
}

/// Its instance is 0 if the ray does not meet the terrain, or there is none.
fn terrain_hit(ray: Ray, culls_back_faces: bool) -> Hit {
    var hit = Hit(0u, 0u, ray.reach, vec3f(0.0));
    if !has(feature::RAY_TERRAIN) {
        return hit;
    }
    let field = height_field();
    let line = line_of(above_ground(field, ray), ray.direction);
    let nearest = vec2u(ray.direction.xz < vec2f(0.0));
    var square = Square(field.root_level - 1u, nearest);
    while hit.instance == 0u && square.level < field.root_level {
        let is_entered = enters_square(field, line, square, ray.reach);
        squares_visited += u32(is_entered);
        if is_entered && square.level == 0u {
            hit = hit_in_cell(field, ray, line, square.place, culls_back_faces);
        }
        if is_entered && square.level > 0u {
            square = Square(square.level - 1u, 2u * square.place + nearest);
        } else {
            square = next_square(square, nearest);
        }
    }
    return hit;
}
