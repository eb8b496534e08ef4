// Decides whether a triangle that a ray crosses stops it. Our own traversals and the hardware's share these rules.

import package::constants::{RAY_IS_DOUBLE_SIDED, RAY_MAY_BE_BULB, RAY_ONLY_FRONT_BLOCKS, RAY_TERRAIN_INSTANCE};
import package::feature;
import package::lib::features::has;
import package::lib::guarded::safe_normalize;
import package::lib::math::max_component;
import package::lib::random::{hash, unit_float};
import package::lib::rays::intersect::front_normal;
import package::lib::rays::masks::is_hole;
import package::lib::rays::rows::{Triangle, instance_box, mesh_from_world, mesh_nodes, node_at, triangle_at, triangle_number};
import package::lib::rays::terrain_rows::{height_field, terrain_triangle};

/// Arithmetic on an object's corners is off by less than this share of its size.
const ROUNDING_PER_SIZE: f32 = 2e-6;

/// In world space.
struct Ray {
    origin: vec3f,
    /// Of unit length.
    direction: vec3f,
    /// Where it ends, in metres.
    reach: f32,
    /// For a ray from a surface: a unit direction from there into the open, such as toward the eye. Otherwise zero.
    open_side: vec3f,
    /// How far beneath that surface the origin may lie, in metres.
    slack: f32,
    /// For a ray from a point that was rasterized: how far that may lie beneath the terrain's whole height map.
    sunken_metres: f32,
    /// For a ray that ends at a lamp: the radius of its bulb. Otherwise zero.
    bulb_metres: f32,
    /// The RAY_ flag of the instances that can stop it. For a ray toward a light, also those of the exceptions that hold.
    heeded_flags: u32,
    /// Decides which blended surfaces it passes through.
    key: u32,
}

/// Where a ray crosses a triangle. The instance and the triangle are rows of the ray scene, but the terrain's
/// triangles are only numbered.
struct Hit {
    instance: u32,
    triangle: u32,
    distance: f32,
    /// The share of each corner in the point.
    weights: vec3f,
}

fn is_on_terrain(hit: Hit) -> bool {
    return has(feature::RAY_TERRAIN) && hit.instance == RAY_TERRAIN_INSTANCE;
}

/// In its mesh's space.
fn triangle_of(hit: Hit) -> Triangle {
    if is_on_terrain(hit) {
        return terrain_triangle(height_field(), hit.triangle);
    }
    return triangle_at(hit.triangle);
}

/// In world space, of unit length, and out of the triangle's front.
fn hit_normal(hit: Hit) -> vec3f {
    let in_mesh = front_normal(triangle_of(hit));
    return safe_normalize((mesh_from_world(hit.instance) * safe_normalize(in_mesh)).xyz);
}

/// Rounding may leave a ray's origin just beneath its own surface, which would then shadow itself. The usual cure is to
/// ignore all that is near, but that lets light through the foot of a wall. So a near triangle is ignored only if the
/// ray comes out of it on the open side. A ray into a wall comes out on the other.
fn is_own_surface(ray: Ray, hit: Hit, normal: vec3f) -> bool {
    let bounds = instance_box(hit.instance);
    let rise_per_metre = dot(normal, ray.direction);
    let is_near = hit.distance * abs(rise_per_metre) < ray.slack + ROUNDING_PER_SIZE * max_component(bounds.high - bounds.low);
    return is_near && sign(rise_per_metre) * dot(normal, ray.open_side) > 1e-4;
}

fn is_cut_away(ray: Ray, hit: Hit) -> bool {
    let mask = instance_box(hit.instance).mask;
    if !has(feature::RAY_MASKS) || mask == 0u {
        return false;
    }
    // A spatial split lists a triangle twice, and both copies must give one answer.
    let random = unit_float(hash(ray.key + hash(hit.instance + hash(triangle_number(hit.triangle)))));
    return is_hole(mask, hit.instance, hit.triangle, hit.weights, random);
}

/// Whether the hit is on a bulb: near the lamp, and on a mesh whose box holds that lamp.
fn is_on_bulb(ray: Ray, hit: Hit) -> bool {
    if ray.reach - hit.distance >= ray.bulb_metres {
        return false;
    }
    let lamp = vec4f(ray.origin + ray.reach * ray.direction, 1.0) * mesh_from_world(hit.instance);
    let root = node_at(mesh_nodes(hit.instance).start);
    return all(lamp > root.low) && all(lamp < root.high);
}

/// For a ray toward a light. The back faces that let light through are those of src/visibility/shadows/casters.rs.
fn blocks_light(ray: Ray, hit: Hit) -> bool {
    let normal = hit_normal(hit);
    let flags = instance_box(hit.instance).flags & ray.heeded_flags;
    let turns_back_on_light = dot(normal, ray.direction) < 0.0;
    if turns_back_on_light && (flags & RAY_ONLY_FRONT_BLOCKS) != 0u {
        return false;
    }
    if turns_back_on_light && (flags & RAY_MAY_BE_BULB) != 0u && is_on_bulb(ray, hit) {
        return false;
    }
    return !is_own_surface(ray, hit, normal) && !is_cut_away(ray, hit);
}

/// For a ray that looks for a surface. The camera does not see the back of a one-sided material.
fn is_seen(ray: Ray, hit: Hit, culls_back_faces: bool) -> bool {
    let normal = hit_normal(hit);
    let is_one_sided = (instance_box(hit.instance).flags & RAY_IS_DOUBLE_SIDED) == 0u;
    if culls_back_faces && is_one_sided && dot(normal, ray.direction) > 0.0 {
        return false;
    }
    return !is_own_surface(ray, hit, normal) && !is_cut_away(ray, hit);
}
