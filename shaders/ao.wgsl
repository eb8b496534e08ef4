// Ambient occlusion, after Jimenez and others' ground-truth method. A few planes through the view ray each cut a slice
// from the hemisphere. In each, the screen gives the horizon on both sides, and the arc between them is integrated exactly.

import package::bindings::camera::camera;
import package::bindings::screen::{destination, screen, source};
import package::constants::VISIBILITY_LAYER;
import package::feature;
import package::lib::camera::{depth_of, pixel_metres_at, view_ray};
import package::lib::features::has;
import package::lib::guarded::{normalize_or, positive, safe_acos, safe_atan2, safe_sqrt};
import package::lib::math::{PI, square};
import package::lib::screen::surface::{ScreenSurface, is_in_picture, likeness, screen_surface_at};

const SLICE_COUNT: f32 = 2.0;
const STEPS_PER_SIDE: f32 = 4.0;
/// The search reaches at most this share of the picture's height, which keeps it within the cache.
const MAX_REACH_SHARE: f32 = 0.15;
/// What rises less steeply than this sine above a surface is taken to be that surface itself.
const MIN_RISE: f32 = 0.1;

/// The cosine-weighted share of a slice that lies between the view ray and an angle from it. `normal_angle` is the normal's.
fn arc_integral(angle: f32, normal_angle: f32) -> f32 {
    return 0.25 * (cos(normal_angle) + 2.0 * angle * sin(normal_angle) - cos(2.0 * angle - normal_angle));
}

/// The cosine between the way to the eye and the horizon. `open_cosine` is that of the surface's own plane.
fn horizon_cosine(pixel: vec2i, own: ScreenSurface, reach_pixels: vec2f, phase: f32, open_cosine: f32) -> f32 {
    let to_eye = -view_ray(own.offset).direction;
    var highest = open_cosine;
    for (var step = phase; step < STEPS_PER_SIDE; step += 1.0) {
        let along_pixels = reach_pixels * square(step / STEPS_PER_SIDE) + normalize_or(vec3f(reach_pixels, 0.0), vec3f(0.0)).xy;
        let other = screen_surface_at(pixel + vec2i(round(along_pixels)));
        let apart = other.offset - own.offset;
        let direction = normalize_or(apart, vec3f(0.0));
        if other.stored_depth > 0.0 && dot(direction, own.geometric_normal) > MIN_RISE {
            // Fading toward the radius keeps what is far in front from casting a halo.
            let nearness = saturate(2.0 - 2.0 * length(apart) / positive(screen.ao_radius));
            highest = max(highest, mix(open_cosine, dot(direction, to_eye), nearness));
        }
    }
    return highest;
}

/// Each pixel of a square of four by four takes other slices and steps, and `store_visibility` averages the sixteen.
@compute @workgroup_size(8, 8, 1)
fn find_horizons(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if !is_in_picture(pixel) {
        return;
    }
    let own = screen_surface_at(pixel);
    let depth = depth_of(own.offset);
    let to_eye = -view_ray(own.offset).direction;
    let reach_pixels = min(screen.ao_radius / positive(pixel_metres_at(depth)), MAX_REACH_SHARE * camera.size_pixels.y);
    let turn = (f32(id.x % 4u + 4u * (id.y % 4u)) + 0.5) / 16.0;
    let phase = (f32((id.x + 2u * id.y) % 4u) + 0.5) / 4.0;

    var visible = 0.0;
    var whole = 0.0;
    for (var slice = turn; slice < SLICE_COUNT && own.stored_depth > 0.0; slice += 1.0) {
        let on_screen = vec2f(cos(PI * slice / SLICE_COUNT), sin(PI * slice / SLICE_COUNT));
        let aside = on_screen.x * camera.right - on_screen.y * camera.up;
        let tangent = normalize_or(aside - to_eye * dot(aside, to_eye), aside);
        let normal_in_slice = vec2f(dot(own.geometric_normal, tangent), max(dot(own.geometric_normal, to_eye), 0.0));
        let normal_angle = safe_atan2(normal_in_slice.x, normal_in_slice.y);
        for (var side = -1.0; side <= 1.0; side += 2.0) {
            let open_angle = normal_angle + side * 0.5 * PI;
            let cosine = horizon_cosine(pixel, own, side * reach_pixels * on_screen, phase, cos(open_angle));
            visible += length(normal_in_slice) * arc_integral(side * safe_acos(cosine), normal_angle);
            whole += length(normal_in_slice) * arc_integral(open_angle, normal_angle);
        }
    }
    // Measured against these very slices, an open surface is exactly 1 however few they are.
    textureStore(destination, pixel, 0, vec4f(select(1.0, saturate(visible / positive(whole)), whole > 1e-4)));
}

fn mean_visibility(pixel: vec2i, own: ScreenSurface) -> f32 {
    var sum = 1e-3 * vec2f(textureLoad(source, pixel, 0, 0).x, 1.0);
    for (var index = 0; index < 16; index++) {
        let neighbour = clamp(pixel + vec2i(index % 4, index / 4) - 2, vec2i(0), vec2i(camera.size_pixels) - 1);
        sum += likeness(own, screen_surface_at(neighbour)) * vec2f(textureLoad(source, neighbour, 0, 0).x, 1.0);
    }
    return sum.x / positive(sum.y);
}

/// The other effects need this layer's depths too, so it is written even while ambient occlusion is off.
@compute @workgroup_size(8, 8, 1)
fn store_visibility(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if !is_in_picture(pixel) {
        return;
    }
    let own = screen_surface_at(pixel);
    var visibility = 1.0;
    if has(feature::AO) && own.stored_depth > 0.0 {
        visibility = mean_visibility(pixel, own);
    }
    textureStore(destination, pixel, VISIBILITY_LAYER, vec4f(visibility, safe_sqrt(own.stored_depth), f32(own.is_blended), 0.0));
}
