// Starts each of a wave's paths at the camera.

import package::bindings::camera::camera;
import package::bindings::paths::{paths, wave};
import package::lib::camera::{unproject, view_ray};
import package::lib::path::pixels::{pixel_at, place_count};
import package::lib::path::state::{ENDED, Segment, TO_EXTEND};
import package::lib::random::{even_point, hash};

@compute @workgroup_size(64)
fn start_paths(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= wave.path_count {
        return;
    }
    let number = wave.first_place + id.x;
    let sample = wave.first_sample + number / place_count();
    let pixel = pixel_at(number % place_count());
    let pixel_key = hash(pixel.x + hash(pixel.y));

    let uv = (vec2f(pixel) + even_point(sample, vec2u(pixel_key, hash(pixel_key)))) / camera.size_pixels;
    let near = unproject(uv, camera.near);
    let far = unproject(uv, camera.far);
    paths[id.x].segment = Segment(camera.eye + near, distance(near, far), view_ray(far).direction, 0.0, vec3f(0.0), 0.0);
    paths[id.x].stage = select(ENDED, TO_EXTEND, all(pixel < vec2u(camera.size_pixels)));
    paths[id.x].bounces = 0u;
    paths[id.x].key = hash(pixel_key + hash(sample));
    paths[id.x].is_split = 0u;
    paths[id.x].has_looked_through = 0u;
    paths[id.x].throughput = vec3f(1.0);
    paths[id.x].gathered = vec4f(0.0);
}
