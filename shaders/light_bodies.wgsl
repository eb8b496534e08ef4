// Draws the glowing sphere, rectangle or disc of each light that is `visible`, as one quad each.

import package::bindings::camera::camera;
import package::bindings::lighting::{light_shapes, lights, shading};
import package::lib::camera::{depth_of, is_orthographic, pixel_metres_at, unproject, view_ray};
import package::lib::clusters::is_first_batch;
import package::lib::color::clamp_radiance;
import package::lib::fog::seen_through_haze;
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::haze::haze_before;
import package::lib::light_shapes::{area_of, forward_of, half_axes_of, is_directional, is_rectangle};
import package::lib::math::{basis_around, square};

/// A smaller sphere is drawn this large, and dimmer to make up for it, so that a distant lamp does not flicker.
const MIN_RADIUS_PIXELS: f32 = 1.0;

struct BodyFragment {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
    @location(1) @interpolate(flat) light: u32,
}

struct BodyOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) stored_depth: f32,
}

/// What a pixel shows of a body.
struct Glimpse {
    coverage: f32,
    offset: vec3f,
}

/// A quad through the sphere's centre, which faces the eye and holds its outline.
fn around_sphere(center: vec3f, radius: f32, corner: vec2f) -> vec3f {
    let ray = view_ray(center);
    let cos_half_angle = select(safe_sqrt(1.0 - square(radius / positive(ray.distance))), 1.0, is_orthographic());
    let margin = 2.0 * MIN_RADIUS_PIXELS * pixel_metres_at(depth_of(center));
    return center + basis_around(ray.direction) * vec3f(corner * (radius / max(cos_half_angle, 0.01) + margin), 0.0);
}

/// Draw it as a strip of four vertices.
@vertex
fn place_body(@builtin(vertex_index) number: u32, @location(0) light: u32) -> BodyFragment {
    let corner = 2.0 * vec2f(f32(number & 1u), f32(number >> 1u)) - 1.0;
    if is_directional(light) {
        // A disc may fill half the sky, so its quad is the whole far plane.
        return BodyFragment(vec4f(corner, 0.0, 1.0), unproject(0.5 + vec2f(0.5, -0.5) * corner, camera.far), light);
    }
    let center = lights[light].position - camera.eye;
    var offset = around_sphere(center, light_shapes[light].radius, corner);
    if is_rectangle(light) {
        offset = center + half_axes_of(light) * corner;
    }
    return BodyFragment(camera.clip_from_offset * vec4f(offset, 1.0), offset, light);
}

/// The share of a pixel that a circle covers, from its radius and the pixel's distance from its centre, both in pixels.
fn circle_coverage(radius: f32, from_center: f32) -> f32 {
    let drawn_radius = max(radius, MIN_RADIUS_PIXELS);
    let dimming = square(radius) / positive(square(drawn_radius) + 1.0 / 12.0);
    return saturate(0.5 + drawn_radius - from_center) * dimming;
}

fn glimpse_of_sphere(light: u32, offset: vec3f) -> Glimpse {
    let center = lights[light].position - camera.eye;
    let radius = light_shapes[light].radius;
    let direction = view_ray(offset).direction;
    let closest = offset + direction * dot(center - offset, direction);
    let aside = distance(closest, center);
    let pixel_metres = positive(pixel_metres_at(depth_of(center)));
    let entry = closest - direction * safe_sqrt(square(radius) - square(aside));
    return Glimpse(circle_coverage(radius / pixel_metres, aside / pixel_metres) * f32(depth_of(entry) > camera.near), entry);
}

fn glimpse_of_disc(light: u32, offset: vec3f) -> Glimpse {
    let direction = view_ray(offset).direction;
    let to_light = -lights[light].cone_axis;
    let pixel_radians = select(positive(pixel_metres_at(1.0)), 1e-6, is_orthographic());
    let coverage = circle_coverage(light_shapes[light].radius / pixel_radians, length(cross(direction, to_light)) / pixel_radians);
    return Glimpse(coverage * f32(dot(direction, to_light) > 0.0), offset);
}

@fragment
fn shade_body(fragment: BodyFragment) -> BodyOutput {
    let light = fragment.light;
    // A rectangle often lies in the very plane of a wall, and must win over it at every sample.
    var stored_depth = 1.00001 * fragment.clip.z + fwidth(fragment.clip.z);
    var glimpse = Glimpse(f32(dot(forward_of(light), view_ray(fragment.offset).direction) < 0.0), fragment.offset);
    if is_directional(light) {
        glimpse = glimpse_of_disc(light, fragment.offset);
        stored_depth = 0.0;
    } else if !is_rectangle(light) {
        glimpse = glimpse_of_sphere(light, fragment.offset);
        let clip = camera.clip_from_offset * vec4f(glimpse.offset, 1.0);
        stored_depth = clip.z / positive(clip.w);
    }
    if glimpse.coverage <= 0.0 {
        discard;
    }
    let luminance = lights[light].color / area_of(light) * f32(is_first_batch());
    // The light of a body that covers little of its pixel must not be clamped as if it covered all.
    let exposed = seen_through_haze(min(luminance * shading.exposure, vec3f(1e30)), haze_before(glimpse.offset));
    return BodyOutput(vec4f(clamp_radiance(exposed * glimpse.coverage), glimpse.coverage), saturate(stored_depth));
}
