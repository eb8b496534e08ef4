// Traces one cone. Its axis goes through the scene's BVH, so no wall is too thin to stop it and no window too small to
// let it out. Where it lands, its width chooses the level of voxels that gives the light there.
//
// The surface's colour comes from tables that follow the voxels in `voxel_rows`:
//
//     material    | base colour | the row of its textures' means |      textures    | mean of the base colour's |
//                 | emissive    | whether it is unlit             |                  | mean of the emissive one  |
//     mesh        | the mean of its vertex colours |

import package::bindings::lighting::{cube_atlas, linear_sampler, shading};
import package::bindings::voxels::{voxel_rows, voxels};
import package::constants::{RAY_IS_DOUBLE_SIDED, RAY_IS_OPAQUE};
import package::feature;
import package::lib::color::brightness;
import package::lib::cube_atlas::sample_specular;
import package::lib::features::has;
import package::lib::guarded::positive;
import package::lib::light_shapes::SKY_DISTANCE;
import package::lib::rays::closest_hit::closest_hit;
import package::lib::rays::hits::{Hit, Ray, hit_normal};
import package::lib::rays::rows::{instance_box, instance_ids};
import package::lib::voxels::lookup::light_on_surface;

/// In metres for each metre of its length.
const DIFFUSE_CONE_WIDTH: f32 = 0.04;
/// Few cones meet an object that spans less than this many radians, and a bright one would show as blotches. So its glow
/// counts only up to this exposed radiance.
const SMALL_RADIANS: f32 = 0.1;
const MAX_SMALL_GLOW: f32 = 4.0;

struct ConeSight {
    /// From a surface.
    radiance: vec3f,
    /// The albedo of that surface if no voxel has its light, and otherwise 0.
    unlit_albedo: f32,
    is_sky: bool,
}

struct Paint {
    albedo: vec3f,
    glow: vec3f,
}

fn color_in_row(row: u32) -> vec3f {
    return bitcast<vec3f>(voxel_rows[row].xyz);
}

fn paint_of(hit: Hit) -> Paint {
    let ids = instance_ids(hit.instance);
    let material = voxels.materials_row + 2u * ids.material;
    let textures = voxel_rows[material].w;
    let base_color = color_in_row(material) * color_in_row(textures) * color_in_row(voxels.meshes_row + ids.mesh);
    if voxel_rows[material + 1u].w != 0u {
        return Paint(vec3f(0.0), base_color);
    }
    // The specular lobe takes about 4% from the diffuse light, and gives most of that back untinted.
    return Paint(0.96 * saturate(base_color) + 0.03, color_in_row(material + 1u) * color_in_row(textures + 1u));
}

/// The first opaque surface along a ray. Light passes through glass and blended surfaces as if they were not there.
fn first_surface(ray: Ray, reach: f32) -> Hit {
    var to_surface = ray;
    to_surface.reach = reach;
    to_surface.heeded_flags = RAY_IS_OPAQUE;
    return closest_hit(to_surface, false);
}

/// `width` is in metres for each metre of the cone's length.
fn trace_cone(ray: Ray, width: f32) -> ConeSight {
    let hit = first_surface(ray, SKY_DISTANCE);
    if hit.instance == 0u {
        return ConeSight(vec3f(0.0), 0.0, true);
    }
    let front = hit_normal(hit);
    let is_front = dot(front, ray.direction) < 0.0;
    let bounds = instance_box(hit.instance);
    var paint = paint_of(hit);
    paint.glow *= f32(is_front || (bounds.flags & RAY_IS_DOUBLE_SIDED) != 0u);
    if distance(bounds.low, bounds.high) < SMALL_RADIANS * hit.distance {
        paint.glow *= min(MAX_SMALL_GLOW / positive(brightness(paint.glow) * shading.exposure), 1.0);
    }
    let light = light_on_surface(ray.origin + hit.distance * ray.direction, select(-front, front, is_front), width * hit.distance);
    return ConeSight(paint.glow + paint.albedo * light.rgb, brightness(paint.albedo) * (1.0 - light.w), false);
}

/// Blurred, so that a sun in the panorama is not found by chance alone.
fn sky_in_cone(direction: vec3f) -> vec3f {
    if !has(feature::ENVIRONMENT_MAP) {
        return shading.environment_tint;
    }
    return shading.environment_tint * sample_specular(cube_atlas, linear_sampler, shading.environment_cube, direction, 0.6);
}

/// Takes the mean radiance of some cones, with their mean `unlit_albedo` in `w`. The surfaces that no voxel has lit are
/// taken to get as much light as the point itself, which makes a geometric series.
fn with_unlit_surfaces(mean: vec4f) -> vec3f {
    return mean.rgb / max(1.0 - mean.w, 0.3);
}
