// Finds the light that the voxels hold for a point of a surface.

import package::bindings::voxels::voxels;
import package::constants::{RAY_IS_OPAQUE, VOXELS_ACROSS};
import package::lib::guarded::{nonzero, normalize_or, positive};
import package::lib::math::square;
import package::lib::rays::any_hit::is_ray_blocked;
import package::lib::rays::hits::Ray;
import package::lib::records::VoxelLevel;
import package::lib::voxels::sides::{Side, direction_of_side, load_side, side_number, unit_along};

/// Two normals with a smaller cosine than this belong to different surfaces.
const SAME_SURFACE_COSINE: f32 = 0.5;
/// Between the rows of larger voxels there may lie a whole room, whose walls none of them sees.
const MAX_FINE_METRES: f32 = 0.3;

/// What the voxels around a point hold for its surface.
struct Neighbours {
    /// The weighted sum of their light, and in `w` the sum of the weights.
    sum: vec4f,
    /// The light of the nearest, and in `w` its weight.
    nearest: vec4f,
    /// From the point to that one's centre, in voxels.
    to_nearest: vec3f,
}

/// How far a point lies in front of the plane that a side sees, in voxels. The point is given from the voxel's centre.
fn height_over(side: Side, number: u32, point: vec3f) -> f32 {
    return dot(side.normal, point - side.distance * direction_of_side(number));
}

/// Whether the voxel sees, along one axis, a wall that stands between it and the point.
fn is_walled_off(level: VoxelLevel, voxel: vec3f, axis: u32, point: vec3f, normal: vec3f) -> bool {
    let number = side_number(axis, point[axis] < 0.0);
    let side = load_side(level, voxel, number);
    return side.distance > 0.0 && dot(side.normal, normal) < 0.9 && height_over(side, number, point) < -1e-3;
}

/// Whether a side sees the surface that the point lies on. A curved one falls away from the side's plane as it turns.
fn is_on_surface_of(side: Side, number: u32, point: vec3f, normal: vec3f) -> bool {
    let allowed = 0.15 + distance(side.normal, normal);
    return side.distance > 0.0 && dot(side.normal, normal) > SAME_SURFACE_COSINE && height_over(side, number, point) > -allowed;
}

/// Four rows of voxels run past the point, along the axis that its surface faces most. In each, the last voxel in front
/// of the surface may see it.
fn neighbours_in_level(level: VoxelLevel, place: vec3f, normal: vec3f) -> Neighbours {
    let size = abs(normal);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    let across = (axis + 1u) % 3u;
    let along = (axis + 2u) % 3u;
    let number = side_number(axis, normal[axis] > 0.0);

    var found = Neighbours();
    for (var row = 0u; row < 4u; row++) {
        let to_row = (f32(row % 2u) - fract(place[across])) * unit_along(across) + (f32(row / 2u) - fract(place[along])) * unit_along(along);
        let crossing = place[axis] - dot(normal, to_row) / nonzero(normal[axis]);
        let last_in_front = select(floor(crossing), ceil(crossing), normal[axis] > 0.0);
        let voxel = round(place + to_row + (last_in_front - place[axis]) * unit_along(axis));

        let side = load_side(level, voxel, number);
        let point = place - voxel;
        if is_on_surface_of(side, number, point, normal)
            && !is_walled_off(level, voxel, across, point, normal)
            && !is_walled_off(level, voxel, along, point, normal) {
            let weight = square((1.0 - abs(to_row[across])) * (1.0 - abs(to_row[along])));
            found.sum += weight * vec4f(side.light, 1.0);
            if weight > found.nearest.w {
                found.nearest = vec4f(side.light, weight);
                found.to_nearest = -point;
            }
        }
    }
    return found;
}

/// It starts a little way along, to get clear of the surface.
fn is_way_blocked(position: vec3f, way: vec3f) -> bool {
    var ray: Ray;
    ray.origin = position + 0.002 * way;
    ray.direction = normalize_or(way, vec3f(0.0, 1.0, 0.0));
    ray.reach = length(way);
    ray.heeded_flags = RAY_IS_OPAQUE;
    return is_ray_blocked(ray);
}

fn place_in_level(level: VoxelLevel, position: vec3f) -> vec3f {
    return (position - level.first_center) / positive(level.voxel_metres);
}

/// From the finest level that holds the point, of those whose voxels are at least `footprint_metres` wide. The light is
/// in `rgb`, and `w` is 0 if no voxel sees the surface, as happens with what is thinner than a voxel.
fn light_on_surface(position: vec3f, normal: vec3f, footprint_metres: f32) -> vec4f {
    var number = 0u;
    for (; number < voxels.level_count; number++) {
        let level = voxels.levels[number];
        let place = place_in_level(level, position);
        let is_inside = all(place >= vec3f(1.0)) && all(place <= vec3f(f32(VOXELS_ACROSS - 2u)));
        let is_wide_enough = level.voxel_metres >= footprint_metres || number + 1u == voxels.level_count;
        if is_inside && is_wide_enough && level.is_lit != 0u {
            break;
        }
    }
    if number == voxels.level_count {
        return vec4f(0.0);
    }
    let level = voxels.levels[number];
    let found = neighbours_in_level(level, place_in_level(level, position), normal);
    if found.sum.w <= 1e-4 {
        return vec4f(0.0);
    }
    if number == 0u && level.voxel_metres <= MAX_FINE_METRES {
        return found.sum / positive(found.sum.w);
    }
    return vec4f(found.nearest.rgb, 1.0) * f32(!is_way_blocked(position, found.to_nearest * level.voxel_metres));
}
