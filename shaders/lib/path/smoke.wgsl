// Finds where smoke stops a ray, by Woodcock's delta tracking: the ray takes random steps as if the whole box had its
// greatest density, and each stop is real as often as the density there comes up to that.

import package::bindings::lighting::{shading, smoke_boxes};
import package::feature;
import package::lib::features::has;
import package::lib::guarded::positive;
import package::lib::random::random_float;
import package::lib::rays::intersect::MISS;
import package::lib::smoke::density::{density_along, ray_in_box};

/// A grid that would need more steps than this is taken to be no denser than they allow.
const MAX_MEAN_STEPS: f32 = 2048.0;

struct Collision {
    /// MISS if the ray gets through.
    distance: f32,
    color: vec3f,
}

fn first_collision(origin: vec3f, direction: vec3f, reach: f32) -> Collision {
    var first = Collision(MISS, vec3f(0.0));
    for (var id = 0u; has(feature::SMOKE) && id < shading.smoke_count; id++) {
        let ray = ray_in_box(id, origin - smoke_boxes[id].center, direction);
        let metres = min(ray.exit, min(reach, first.distance)) - ray.entry;
        let greatest = positive(min(smoke_boxes[id].density * smoke_boxes[id].max_value, MAX_MEAN_STEPS / positive(metres)));
        var inside = -log(positive(random_float())) / greatest;
        while inside < metres && random_float() * greatest > density_along(id, ray, ray.entry + inside) {
            inside -= log(positive(random_float())) / greatest;
        }
        if inside < metres {
            first = Collision(ray.entry + inside, smoke_boxes[id].color);
        }
    }
    return first;
}
