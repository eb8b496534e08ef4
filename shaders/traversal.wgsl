// `view = "traversal"`: one ray a pixel through the two-level BVH and the terrain's quadtree, counting the nodes that it visits.

import package::bindings::camera::camera;
import package::constants::RAY_IS_DRAWN;
import package::lib::camera::{unproject, view_ray};
import package::lib::color::MAX_STORED_RADIANCE;
import package::lib::rays::closest_hit::{closest_hit, nodes_visited};
import package::lib::rays::hits::Ray;
import package::lib::rays::terrain::squares_visited;
import package::vertex::screen::ScreenPoint;

@fragment
fn count_nodes(point: ScreenPoint) -> @location(0) vec4f {
    let near = unproject(point.uv, camera.near);
    let far = unproject(point.uv, camera.far);
    var ray: Ray;
    ray.origin = camera.eye + near;
    ray.direction = view_ray(far).direction;
    ray.reach = distance(near, far);
    ray.heeded_flags = RAY_IS_DRAWN;
    _ = closest_hit(ray, false);
    return vec4f(vec3f(min(f32(nodes_visited + squares_visited), MAX_STORED_RADIANCE)), 1.0);
}
