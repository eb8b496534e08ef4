// Conservative tests of lights, decals and probes against a box. Each may say yes for a near miss, and never says no
// for a hit.

import package::lib::guarded::{normalize_or, safe_sqrt};
import package::lib::math::{max_component, square};

/// An oriented box in world space. The axes have unit length.
struct Obb {
    center: vec3f,
    axes: mat3x3f,
    half_size: vec3f,
}

/// A spot light's volume in the frame of a box, with the origin at the box's centre.
struct LocalCone {
    apex: vec3f,
    axis: vec3f,
    /// Of its half-angle.
    sin: f32,
    cos: f32,
}

fn sphere_overlaps(obb: Obb, center: vec3f, radius_squared: f32) -> bool {
    let gap = max(abs((center - obb.center) * obb.axes) - obb.half_size, vec3f(0.0));
    return dot(gap, gap) <= radius_squared * 1.00001;
}

/// Tries one separating plane: the one through the apex that touches the cone on the side of `toward`.
fn is_beside_cone(half_size: vec3f, cone: LocalCone, toward: vec3f) -> bool {
    let aside = toward - cone.axis * dot(toward, cone.axis);
    // Taking the axis out a second time removes what rounding left of it.
    let outward = normalize_or(aside - cone.axis * dot(aside, cone.axis), vec3f(0.0));
    let plane_normal = outward * cone.cos - cone.axis * cone.sin;
    let box_radius = dot(abs(plane_normal), half_size);
    return -dot(plane_normal, cone.apex) > box_radius + 1e-4 * length(cone.apex);
}

/// How far a cone of range 1 reaches from its apex along +x, +y and +z.
fn cone_extent(axis: vec3f, sin_half_angle: f32, cos_half_angle: f32) -> vec3f {
    // The sine of the angle between the cone's axis and each of the three directions; `axis` holds the cosines.
    let squares = axis * axis;
    let sines = sqrt(squares.yzx + squares.zxy);
    let holds_direction = axis * sin_half_angle >= sines * cos_half_angle;
    let rim_extent = axis * cos_half_angle + sines * sin_half_angle;
    return select(max(rim_extent, vec3f(0.0)), vec3f(1.0), holds_direction);
}

fn cone_overlaps(obb: Obb, apex: vec3f, unit_axis: vec3f, cos_half_angle: f32, range: f32) -> bool {
    var cone: LocalCone;
    cone.apex = (apex - obb.center) * obb.axes;
    cone.axis = unit_axis * obb.axes;
    cone.cos = saturate(cos_half_angle - 1e-6);
    cone.sin = safe_sqrt(1.0 - square(cone.cos));

    let padded_range = range * 1.00001;
    let high = cone.apex + padded_range * cone_extent(cone.axis, cone.sin, cone.cos);
    let low = cone.apex - padded_range * cone_extent(-cone.axis, cone.sin, cone.cos);
    if any(high < -obb.half_size) || any(low > obb.half_size) {
        return false;
    }
    // The box is often long, so try the side of its point nearest to the cone's middle as well as that of its centre.
    let nearest = clamp(cone.apex + 0.7 * padded_range * cone.axis, -obb.half_size, obb.half_size);
    return !is_beside_cone(obb.half_size, cone, -cone.apex) && !is_beside_cone(obb.half_size, cone, nearest - cone.apex);
}

/// The separating axis test, with the faces of both boxes but without their edges.
fn boxes_overlap(obb: Obb, other: Obb) -> bool {
    let between = other.center - obb.center;
    let rotation = transpose(obb.axes) * other.axes;
    let abs_rotation = mat3x3f(abs(rotation[0]), abs(rotation[1]), abs(rotation[2]));
    let padded_half_size = other.half_size + 1e-5 * max_component(other.half_size);
    return all(abs(between * obb.axes) <= obb.half_size + abs_rotation * padded_half_size)
        && all(abs(between * other.axes) <= padded_half_size + obb.half_size * abs_rotation);
}
