// Shows the renderer's own textures to people. The draw's parameter is the number of images or probes in use.

import package::bindings::preview::{color_layers, cube_atlas, linear_sampler, probes, shadow_atlas};
import package::constants::MAX_CAPTURED_PROBES;
import package::lib::color::srgb_from_linear;
import package::lib::cube_atlas::sample_specular;
import package::lib::guarded::{positive, safe_pow, safe_sqrt};
import package::lib::math::PI;
import package::vertex::screen::ScreenPoint;

const EMPTY = vec4f(0.06, 0.065, 0.08, 1.0);

/// One place in a contact sheet.
struct Cell {
    uv: vec2f,
    item: u32,
    /// False in the gaps between cells, and after the last item.
    is_used: bool,
}

/// Lays the items out in a square, in cells `aspect` times as wide as high.
fn cell_at(point: ScreenPoint, aspect: f32) -> Cell {
    let columns = max(ceil(safe_sqrt(f32(point.parameter) / positive(aspect))), 1.0);
    let position = point.uv * vec2f(columns, columns * aspect);
    let uv = 1.04 * fract(position) - 0.02;
    let item = u32(floor(position.y) * columns + floor(position.x));
    return Cell(uv, item, item < point.parameter && all(uv == saturate(uv)));
}

/// Depth is reversed, and in perspective most of it is near zero, so a root spreads it out. Near is bright.
@fragment
fn show_shadow_atlas(point: ScreenPoint) -> @location(0) vec4f {
    let texel = vec2u(point.uv * vec2f(textureDimensions(shadow_atlas)));
    let depth = textureLoad(shadow_atlas, texel, 0).x;
    return select(EMPTY, vec4f(safe_pow(vec3f(depth), 0.2), 1.0), depth > 0.0);
}

@fragment
fn show_decal_images(point: ScreenPoint) -> @location(0) vec4f {
    let cell = cell_at(point, 1.0);
    let texel = textureSample(color_layers, linear_sampler, cell.uv, cell.item);
    let checker = vec2u(point.pixel.xy) / 8u;
    let checkerboard = 0.08 + 0.05 * f32((checker.x ^ checker.y) & 1u);
    return select(EMPTY, vec4f(srgb_from_linear(texel.rgb + (1.0 - texel.a) * checkerboard), 1.0), cell.is_used);
}

/// Each probe as an equirectangular panorama.
@fragment
fn show_probes(point: ScreenPoint) -> @location(0) vec4f {
    let cell = cell_at(point, 2.0);
    let azimuth = 2.0 * PI * (cell.uv.x - 0.5);
    let polar_angle = PI * cell.uv.y;
    let direction = vec3f(sin(polar_angle) * cos(azimuth), cos(polar_angle), sin(polar_angle) * sin(azimuth));
    let cube = probes[min(cell.item, MAX_CAPTURED_PROBES - 1u)].cube;
    let exposed = max(sample_specular(cube_atlas, linear_sampler, cube, direction, 0.0), vec3f(0.0));
    return select(EMPTY, vec4f(srgb_from_linear(exposed / (exposed + 0.5)), 1.0), cell.is_used);
}
