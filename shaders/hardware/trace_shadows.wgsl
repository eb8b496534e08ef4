// Traces each pixel's shadow rays with the device's ray queries, by the same rules as trace_shadows.wgsl.

import package::bindings::camera::camera;
import package::bindings::hardware_rays::hardware_tree;
import package::constants::{RAY_INSTANCE_ROWS, RAY_TRIANGLE_ROWS};
import package::lib::rays::hits::{Hit, Ray, blocks_light};
import package::lib::rays::rows::{mesh_nodes, top_level};
import package::lib::rays::terrain::terrain_hit;
import package::lib::shadow_estimates::{begin_pixel, choose_ray, chosen_ray, record_ray, store_pixel};

enable wgpu_ray_query;

fn query_of(ray: Ray, flags: u32) -> RayDesc {
    return RayDesc(flags | RAY_FLAG_TERMINATE_ON_FIRST_HIT, 0xffu, 0.0, ray.reach, ray.origin, ray.direction);
}

fn hit_of(found: RayIntersection) -> Hit {
    let instance = top_level().first_instance + found.instance_custom_data * RAY_INSTANCE_ROWS;
    let triangle = mesh_nodes(instance).end + found.primitive_index * RAY_TRIANGLE_ROWS;
    let weights = vec3f(1.0 - found.barycentrics.x - found.barycentrics.y, found.barycentrics);
    return Hit(instance, triangle, found.t, weights);
}

/// Has the hardware come back with every triangle that the ray crosses, until one blocks it.
fn is_blocked_by_any_candidate(ray: Ray) -> bool {
    var query: ray_query;
    rayQueryInitialize(&query, hardware_tree, query_of(ray, RAY_FLAG_FORCE_NO_OPAQUE));
    var is_blocked = false;
    while !is_blocked {
        if !rayQueryProceed(&query) {
            break;
        }
        is_blocked = blocks_light(ray, hit_of(rayQueryGetCandidateIntersection(&query)));
    }
    return is_blocked;
}

/// The hardware is quickest when it may stop at the first triangle by itself, and nearly every triangle does block.
fn is_ray_blocked(ray: Ray) -> bool {
    var query: ray_query;
    rayQueryInitialize(&query, hardware_tree, query_of(ray, RAY_FLAG_FORCE_OPAQUE));
    while rayQueryProceed(&query) {}
    let found = rayQueryGetCommittedIntersection(&query);
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return false;
    }
    if blocks_light(ray, hit_of(found)) {
        return true;
    }
    return is_blocked_by_any_candidate(ray);
}

@compute @workgroup_size(8, 8, 1)
fn trace_shadows(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(camera.size_pixels)) {
        return;
    }
    begin_pixel(id.xy);
    while choose_ray() {
        // The terrain has too many triangles for the driver's tree.
        let ray = chosen_ray();
        record_ray(is_ray_blocked(ray) || terrain_hit(ray, false).instance != 0u);
    }
    store_pixel();
}
