// Traces each pixel's shadow rays through our own BVH. hardware/trace_shadows.wgsl does the same with ray queries.

import package::bindings::camera::camera;
import package::lib::rays::any_hit::is_ray_blocked;
import package::lib::shadow_estimates::{begin_pixel, choose_ray, chosen_ray, record_ray, store_pixel};

@compute @workgroup_size(8, 8, 1)
fn trace_shadows(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(camera.size_pixels)) {
        return;
    }
    begin_pixel(id.xy);
    while choose_ray() {
        record_ray(is_ray_blocked(chosen_ray()));
    }
    store_pixel();
}
