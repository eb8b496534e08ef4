// Tests a ray against boxes and triangles. No rounding lets a ray slip between two triangles that share an edge.

import package::lib::guarded::nonzero;
import package::lib::math::{max_component, min_component};
import package::lib::rays::rows::{Triangle, mesh_from_world};

/// The distance to what a ray does not meet.
const MISS: f32 = 3e38;

/// A ray in the space of one tree. Its direction has a length of one metre, so distances are the same in every space.
struct Line {
    origin: vec3f,
    direction: vec3f,
    inverse_direction: vec3f,
}

struct Crossing {
    /// MISS if the line passes by, or the triangle lies behind its origin.
    distance: f32,
    /// The share of each corner in the point.
    weights: vec3f,
}

fn line_of(origin: vec3f, direction: vec3f) -> Line {
    // A shader has no infinities, so a ray that runs along an axis is tilted by next to nothing.
    let is_still = abs(direction) < vec3f(1e-20);
    return Line(origin, direction, 1.0 / select(direction, vec3f(1e-20), is_still));
}

fn line_in_mesh(line: Line, instance: u32) -> Line {
    let transform = mesh_from_world(instance);
    return line_of(vec4f(line.origin, 1.0) * transform, vec4f(line.direction, 0.0) * transform);
}

/// The slab test: where the line enters a box, or MISS if it does not before `reach`.
fn box_entry(line: Line, low: vec3f, high: vec3f, reach: f32) -> f32 {
    let to_low = (low - line.origin) * line.inverse_direction;
    let to_high = (high - line.origin) * line.inverse_direction;
    let entry = max(max_component(min(to_low, to_high)), 0.0);
    // A box around a flat wall has no thickness, and rounding must not make the line miss it.
    let exit = min_component(max(to_low, to_high)) * 1.000002;
    return select(MISS, entry, entry <= min(exit, reach));
}

/// Twice the triangle's area, out of its front.
fn front_normal(triangle: Triangle) -> vec3f {
    return cross(triangle.b - triangle.a, triangle.c - triangle.a);
}

/// The side of an edge on which a line through the origin passes. The neighbour that shares the edge walks it the other
/// way, and in this form gets exactly the opposite.
fn side_of_edge(direction: vec3f, start: vec3f, end: vec3f) -> f32 {
    return dot(direction, cross(start + end, end - start));
}

fn cross_triangle(line: Line, triangle: Triangle) -> Crossing {
    let a = triangle.a - line.origin;
    let b = triangle.b - line.origin;
    let c = triangle.c - line.origin;
    let sides = vec3f(side_of_edge(line.direction, b, c), side_of_edge(line.direction, c, a), side_of_edge(line.direction, a, b));
    let is_within = min_component(sides) >= 0.0 || max_component(sides) <= 0.0;

    let normal = front_normal(triangle);
    let facing = dot(normal, line.direction);
    let distance = dot(normal, a) / nonzero(facing);
    let is_crossed = is_within && facing != 0.0 && distance >= 0.0;
    return Crossing(select(MISS, distance, is_crossed), sides / nonzero(sides.x + sides.y + sides.z));
}
