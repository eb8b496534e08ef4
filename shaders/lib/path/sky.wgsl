// The environment as paths meet it, and directions drawn by how bright it is there.

import package::bindings::lighting::shading;
import package::bindings::paths::{panorama, panorama_sampler, wave};
import package::lib::color::unpack_radiance;
import package::lib::math::{PI, panorama_uv};
import package::lib::path::tables::table_row;
import package::lib::random::{random_bits, random_point};

/// A sky of one colour is best found by the directions that surfaces draw.
fn is_sky_sampled() -> bool {
    return wave.sky_cells.x > 0u;
}

fn sky_radiance(direction: vec3f) -> vec3f {
    return shading.environment_tint * unpack_radiance(textureSampleLevel(panorama, panorama_sampler, panorama_uv(direction), 0.0));
}

fn chance_up_to(cell: u32) -> u32 {
    return table_row(wave.sky_row + cell / 4u)[cell % 4u];
}

fn draw_sky_direction() -> vec3f {
    let drawn = random_bits();
    var cell = 0u;
    var last = wave.sky_cells.x * wave.sky_cells.y - 1u;
    while cell < last {
        let middle = (cell + last) / 2u;
        if chance_up_to(middle) > drawn {
            last = middle;
        } else {
            cell = middle + 1u;
        }
    }
    let uv = (vec2f(vec2u(cell % wave.sky_cells.x, cell / wave.sky_cells.x)) + random_point()) / vec2f(wave.sky_cells);
    let azimuth = 2.0 * PI * (uv.x - 0.5);
    return vec3f(sin(PI * uv.y) * cos(azimuth), cos(PI * uv.y), sin(PI * uv.y) * sin(azimuth));
}

/// The density of `draw_sky_direction`, per steradian.
fn sky_density(direction: vec3f) -> f32 {
    if !is_sky_sampled() {
        return 0.0;
    }
    let place = min(vec2u(panorama_uv(direction) * vec2f(wave.sky_cells)), wave.sky_cells - 1u);
    let cell = place.y * wave.sky_cells.x + place.x;
    let chance = f32(chance_up_to(cell) - select(0u, chance_up_to(max(cell, 1u) - 1u), cell > 0u)) / 4294967296.0;
    let solid_angle = 2.0 * PI * PI * length(direction.xz) / f32(wave.sky_cells.x * wave.sky_cells.y);
    return chance / max(solid_angle, 1e-12);
}
