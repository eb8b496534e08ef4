// Counts the lights at a sparse grid of the last frame's pixels, with a thread for each. That is cheap enough to go on all the time.

import package::bindings::camera::camera;
import package::bindings::light_meter::{depth_buffer, sums};
import package::lib::camera::{linear_depth, unproject};
import package::lib::clusters::{listed_item, refined_lists_at};
import package::lib::lights::light_reaches;

@compute @workgroup_size(8, 4, 1)
fn meter_lights(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let grid_size = vec2f(workgroups.xy * vec2u(8u, 4u));
    let pixel = floor((vec2f(id.xy) + 0.5) / max(grid_size, vec2f(1.0)) * camera.size_pixels);
    let stored_depth = textureLoad(depth_buffer, vec2u(pixel), 0).x;
    if stored_depth == 0.0 {
        return;
    }
    let uv = (pixel + 0.5) / max(camera.size_pixels, vec2f(1.0));
    let offset = unproject(uv, linear_depth(stored_depth));
    let list = refined_lists_at(offset).lights;
    var reaching = 0u;
    for (var entry = list.start; entry < list.end; entry++) {
        reaching += u32(light_reaches(listed_item(entry), camera.eye + offset));
    }
    atomicAdd(&sums.covered_pixels, 1u);
    atomicAdd(&sums.evaluated, list.end - list.start);
    atomicAdd(&sums.reaching, reaching);
}
