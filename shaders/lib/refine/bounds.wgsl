// The box around a part of the picture between two depths, and whether a light, a decal or a probe touches it.

import package::bindings::camera::camera;
import package::bindings::refine::{decals, lights, probes, shading};
import package::lib::camera::{half_extent_at, unproject, view_ray};
import package::lib::guarded::{TINY, positive, safe_normalize, safe_sqrt};
import package::lib::overlap::{Obb, boxes_overlap, cone_overlaps, sphere_overlaps};
import package::lib::refine::depths::{DepthRange, HUGE};

/// A box around a square of quarters, `side` of them each way. Its z runs along their line of sight.
fn bounds_of(first_quarter: vec2u, side: u32, depths: DepthRange) -> Obb {
    let quarter_uv = 1.0 / vec2f(shading.refined_quarters);
    let middle = unproject((vec2f(first_quarter) + 0.5 * f32(side)) * quarter_uv, 0.5 * (depths.near + depths.far));
    let along = view_ray(middle).direction;
    let across = safe_normalize(cross(along, camera.up));
    let axes = mat3x3f(across, cross(across, along), along);
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var corner = 0u; corner < 8u; corner++) {
        let uv = vec2f(first_quarter + side * vec2u(corner & 1u, (corner >> 1u) & 1u)) * quarter_uv;
        let depth = select(depths.near, depths.far, corner >= 4u);
        let local = (unproject(uv, depth) - middle) * axes;
        low = min(low, local);
        high = max(high, local);
    }
    let rounding = 1e-5 * (length(middle) + half_extent_at(depths.far).x) + 1e-6 * length(camera.eye);
    return Obb(camera.eye + middle + axes * (0.5 * (low + high)), axes, 0.5 * (high - low) + rounding);
}

fn light_sphere_touches(bounds: Obb, light: u32) -> bool {
    return sphere_overlaps(bounds, lights[light].position, lights[light].range_squared);
}

/// True for a point light, which has no cone.
fn light_cone_touches(bounds: Obb, light: u32) -> bool {
    let ramp_slope = length(lights[light].cone_axis);
    if ramp_slope == 0.0 {
        return true;
    }
    let axis = safe_normalize(lights[light].cone_axis);
    let cos_outer = -lights[light].cone_offset / positive(ramp_slope);
    return cone_overlaps(bounds, lights[light].position, axis, cos_outer, safe_sqrt(lights[light].range_squared));
}

fn decal_touches(bounds: Obb, id: u32) -> bool {
    let decal = decals[id];
    let lengths = vec3f(length(decal.x_axis), length(decal.y_axis), length(decal.z_axis));
    let size = 1.0 / max(lengths, vec3f(TINY));
    let axes = mat3x3f(decal.x_axis * size.x, decal.y_axis * size.y, decal.z_axis * size.z);
    return boxes_overlap(bounds, Obb(decal.center, axes, 0.5 * size));
}

fn probe_touches(bounds: Obb, id: u32) -> bool {
    if id >= shading.probe_count {
        return false;
    }
    let probe = probes[id];
    let axes = mat3x3f(probe.x_axis, probe.y_axis, probe.z_axis);
    return boxes_overlap(bounds, Obb(probe.center, axes, vec3f(probe.half_width, probe.half_height, probe.half_depth)));
}
