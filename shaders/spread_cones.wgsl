// Spreads what the cones have gathered: first among neighbouring cells, to take out the noise, and then to the pixels
// between them. Light passes only between surfaces that are alike, so none seeps around a corner.

import package::bindings::screen::destination;
import package::constants::{CONE_LAYER, DIFFUSE_LAYER};
import package::lib::color::{brightness, clamp_radiance};
import package::lib::guarded::positive;
import package::lib::math::square;
import package::lib::screen::cells::{Gathered, add_weighted, load_gathered, scaled, store_gathered};
import package::lib::screen::surface::{
    ScreenSurface, cell_counts, cell_place_of, is_in_picture, likeness, screen_surface_at, surface_of_cell,
};
import package::lib::voxels::cones::with_unlit_surfaces;

/// Weighted sums over some cells.
struct Sums {
    gathered: Gathered,
    weight: f32,
    specular_weight: f32,
}

/// A neighbour's lobe is of use if it is about as wide, and lies less far away than it spreads.
fn specular_likeness(own: ScreenSurface, other: ScreenSurface, cells_apart: f32) -> f32 {
    let spread_cells = 0.5 + 40.0 * square(own.roughness);
    return saturate(1.0 - 4.0 * abs(own.roughness - other.roughness)) * exp(-square(cells_apart / positive(spread_cells)));
}

fn add_cell(sums: ptr<function, Sums>, cell: vec2i, weight: f32, specular_share: f32) {
    if weight > 0.0 {
        sums.gathered = add_weighted(sums.gathered, load_gathered(cell), weight, weight * specular_share);
        sums.weight += weight;
        sums.specular_weight += weight * specular_share;
    }
}

fn mean_of(sums: Sums) -> Gathered {
    return scaled(sums.gathered, 1.0 / positive(sums.weight), 1.0 / positive(sums.specular_weight));
}

/// One round of an à-trous filter: nine cells that lie `stride` apart. Three rounds reach over fifteen cells each way.
fn blur(cell: vec2i, stride: i32) {
    if any(cell >= cell_counts()) {
        return;
    }
    let own = surface_of_cell(cell);
    var sums = Sums();
    for (var index = 0; index < 9 && own.stored_depth > 0.0; index++) {
        let step = vec2i(index % 3, index / 3) - 1;
        let other = surface_of_cell(cell + stride * step);
        let tent = exp2(-0.7 * f32(dot(step, step)));
        add_cell(&sums, cell + stride * step, tent * likeness(own, other), specular_likeness(own, other, length(vec2f(stride * step))));
    }
    store_gathered(cell, mean_of(sums));
}

@compute @workgroup_size(8, 8, 1)
fn blur_near(@builtin(global_invocation_id) id: vec3u) {
    blur(vec2i(id.xy), 1);
}

@compute @workgroup_size(8, 8, 1)
fn blur_farther(@builtin(global_invocation_id) id: vec3u) {
    blur(vec2i(id.xy), 2);
}

@compute @workgroup_size(8, 8, 1)
fn blur_farthest(@builtin(global_invocation_id) id: vec3u) {
    blur(vec2i(id.xy), 4);
}

/// The cells of a square around a place, each by its nearness and its likeness. A trace of any surface counts, so that a
/// pixel which is like none of them still gets some light.
fn cells_around(place: vec2f, own: ScreenSurface, side: i32) -> Sums {
    let first = vec2i(floor(place)) + 1 - side / 2;
    var sums = Sums();
    for (var index = 0; index < side * side; index++) {
        let cell = first + vec2i(index % side, index / side);
        let other = surface_of_cell(cell);
        let nearness = 1.0 - abs(vec2f(cell) - place) / f32(side / 2);
        let weight = nearness.x * nearness.y * (likeness(own, other) + 1e-4 * f32(other.stored_depth > 0.0));
        add_cell(&sums, cell, weight, specular_likeness(own, other, 0.0) + 1e-3);
    }
    return sums;
}

@compute @workgroup_size(8, 8, 1)
fn fill_pixels(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if !is_in_picture(pixel) {
        return;
    }
    let own = screen_surface_at(pixel);
    var sums = Sums();
    // Something thin may lie between the four nearest cells, and then the search widens.
    for (var side = 2; side <= 6 && sums.weight < 0.05 && own.stored_depth > 0.0; side += 4) {
        sums = cells_around(cell_place_of(vec2f(pixel)), own, side);
    }
    let mean = mean_of(sums);
    let tilt = clamp(dot(own.normal - own.geometric_normal, mean.slope.xyz) / positive(brightness(mean.diffuse.rgb)), -0.7, 0.7);
    let diffuse = with_unlit_surfaces(mean.diffuse) * (1.0 + tilt);
    textureStore(destination, pixel, DIFFUSE_LAYER, vec4f(clamp_radiance(diffuse), f32(sums.weight > 0.0)));
    textureStore(destination, pixel, CONE_LAYER, vec4f(clamp_radiance(mean.specular.rgb), saturate(mean.specular.w)));
}
