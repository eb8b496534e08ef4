// Whether a volume touches a cluster, by the same slabs that the CPU's rasterizer clips with.
//
// Two convex shapes are apart if their extents along some direction do not overlap. Any direction is safe to try, so a
// poor one can only make a list longer.

import package::lib::camera::is_orthographic;
import package::lib::guarded::{positive, safe_normalize, safe_sqrt};
import package::lib::math::square;
import package::lib::view_volumes::{BOX, CONE, Cell, ViewVolume, extent};

const X = vec3f(1.0, 0.0, 0.0);
const Y = vec3f(0.0, 1.0, 0.0);
const Z = vec3f(0.0, 0.0, 1.0);

fn scaled(interval: vec2f, factor: f32) -> vec2f {
    let ends = interval * factor;
    return select(ends, ends.yx, factor < 0.0);
}

/// The values of `dot(direction, point)` over a cell.
fn cell_extent(cell: Cell, direction: vec3f) -> vec2f {
    let sideways = scaled(cell.u, direction.x) + scaled(cell.v, direction.y);
    if is_orthographic() {
        return sideways + scaled(cell.depth, direction.z);
    }
    let per_metre = sideways + direction.z;
    return vec2f(scaled(cell.depth, per_metre.x).x, scaled(cell.depth, per_metre.y).y);
}

fn is_apart_along(volume: ViewVolume, cell: Cell, direction: vec3f) -> bool {
    let of_volume = extent(volume, direction);
    let of_cell = cell_extent(cell, direction);
    return of_volume.x > of_cell.y || of_cell.x > of_volume.y;
}

/// The direction of the line of sight through a place on the screen.
fn sight_through(u: f32, v: f32) -> vec3f {
    return select(vec3f(u, v, 1.0), Z, is_orthographic());
}

/// Tries the cell's four sides.
fn is_beside(volume: ViewVolume, cell: Cell) -> bool {
    let low = sight_through(cell.u.x, cell.v.x);
    let high = sight_through(cell.u.y, cell.v.y);
    return is_apart_along(volume, cell, X - low.x * Z)
        || is_apart_along(volume, cell, X - high.x * Z)
        || is_apart_along(volume, cell, Y - low.y * Z)
        || is_apart_along(volume, cell, Y - high.y * Z);
}

/// The nearest point to `point` in the cell's cross-section at a depth.
fn nearest_at_depth(cell: Cell, point: vec3f, depth: f32) -> vec3f {
    let scale = select(depth, 1.0, is_orthographic());
    return vec3f(clamp(point.xy, vec2f(cell.u.x, cell.v.x) * scale, vec2f(cell.u.y, cell.v.y) * scale), depth);
}

/// Slides a guess along the sides that it lies on, to the depth at which those come nearest to `point`.
fn better_guess(cell: Cell, point: vec3f, guess: vec3f) -> vec3f {
    let slopes = select(vec2f(0.0), guess.xy / positive(guess.z), guess.xy != point.xy);
    let depth = (point.z + dot(slopes, point.xy)) / positive(1.0 + dot(slopes, slopes));
    return nearest_at_depth(cell, point, clamp(depth, cell.depth.x, cell.depth.y));
}

/// The point of a cell that is nearest to `point`, or one close to that.
fn nearest_in_cell(cell: Cell, point: vec3f) -> vec3f {
    let guess = nearest_at_depth(cell, point, clamp(point.z, cell.depth.x, cell.depth.y));
    if is_orthographic() {
        return guess;
    }
    return better_guess(cell, point, better_guess(cell, point, guess));
}

fn nearest_in_cone(cone: ViewVolume, point: vec3f) -> vec3f {
    let from_apex = point - cone.center;
    let along = dot(from_apex, cone.axis);
    let aside = from_apex - along * cone.axis;
    let is_within_angle = along * cone.sin >= length(aside) * cone.cos;
    let ray = select(cone.axis * cone.cos + safe_normalize(aside) * cone.sin, safe_normalize(from_apex), is_within_angle);
    return cone.center + ray * clamp(dot(from_apex, ray), 0.0, cone.radius);
}

/// Tries the cone's two sides, as it is seen along the unit vector `sight`.
fn is_beside_profile(cone: ViewVolume, cell: Cell, sight: vec3f) -> bool {
    let across = cross(sight, cone.axis);
    let backward = -cone.sin * cross(across, sight);
    let sideways = across * safe_sqrt(dot(across, across) - square(cone.sin));
    return is_apart_along(cone, cell, backward + sideways) || is_apart_along(cone, cell, backward - sideways);
}

fn is_apart_from_cone(cone: ViewVolume, cell: Cell) -> bool {
    let from_eye = select(safe_normalize(cone.center), Z, is_orthographic());
    if is_beside_profile(cone, cell, X) || is_beside_profile(cone, cell, Y) || is_beside_profile(cone, cell, from_eye) {
        return true;
    }
    // Going back and forth between the two shapes closes in on their nearest points, and so on the best direction.
    let first_in_cell = nearest_in_cell(cell, cone.center + 0.6 * cone.radius * cone.cos * cone.axis);
    let in_cell = nearest_in_cell(cell, nearest_in_cone(cone, first_in_cell));
    return is_apart_along(cone, cell, cone.axis) || is_apart_along(cone, cell, in_cell - nearest_in_cone(cone, in_cell));
}

/// Tries the faces across one of a box's axes, and each plane along that axis and an edge of the cell.
fn is_apart_across(box: ViewVolume, cell: Cell, axis: vec3f) -> bool {
    var is_apart = is_apart_along(box, cell, axis) || is_apart_along(box, cell, cross(axis, X)) || is_apart_along(box, cell, cross(axis, Y));
    for (var corner = 0u; corner < 4u && !is_apart; corner++) {
        let edge = sight_through(select(cell.u.x, cell.u.y, corner % 2u == 1u), select(cell.v.x, cell.v.y, corner >= 2u));
        is_apart = is_apart_along(box, cell, cross(axis, edge));
    }
    return is_apart;
}

/// It may say yes for a near miss, and never says no for a hit. The volume's depths must overlap the cell's.
fn touches(volume: ViewVolume, cell: Cell) -> bool {
    if is_beside(volume, cell) {
        return false;
    }
    if volume.shape == BOX {
        let axes = volume.half_axes;
        return !(is_apart_across(volume, cell, axes[0]) || is_apart_across(volume, cell, axes[1]) || is_apart_across(volume, cell, axes[2]));
    }
    if is_apart_along(volume, cell, volume.center - nearest_in_cell(cell, volume.center)) {
        return false;
    }
    return volume.shape != CONE || !is_apart_from_cone(volume, cell);
}
