// Shows the renderer's own textures to people. The parameter is the number of layers or probes in use.

@group(0) @binding(0) var shadow_atlas: texture_2d<f32>;
@group(0) @binding(1) var color_layers: texture_2d_array<f32>;
@group(0) @binding(2) var probe_cubes: texture_cube_array<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;

const EMPTY = vec4f(0.06, 0.065, 0.08, 1.0);

/// Depth is reversed, and in perspective most of it is near zero, so a root spreads it out. Near is bright.
@fragment
fn shadows(point: ScreenPoint) -> @location(0) vec4f {
    let depth = textureLoad(shadow_atlas, vec2u(point.uv * vec2f(textureDimensions(shadow_atlas))), 0).x;
    return select(EMPTY, vec4f(vec3f(pow(depth, 0.2)), 1.0), depth > 0.0);
}

struct Cell {
    uv: vec2f,
    number: u32,
    is_used: bool,
}

/// Lays the items out in a square, in cells `aspect` times as wide as high.
fn cell_at(point: ScreenPoint, aspect: f32) -> Cell {
    let columns = max(ceil(sqrt(f32(point.parameter) / aspect)), 1.0);
    let place = point.uv * vec2f(columns, columns * aspect);
    let uv = 1.04 * fract(place) - 0.02;
    let number = u32(floor(place.y) * columns + floor(place.x));
    return Cell(uv, number, number < point.parameter && all(uv == saturate(uv)));
}

@fragment
fn decals(point: ScreenPoint) -> @location(0) vec4f {
    let cell = cell_at(point, 1.0);
    let texel = textureSample(color_layers, smooth_sampler, cell.uv, cell.number);
    let square_of_board = vec2u(point.pixel.xy) / 8u;
    let board = 0.08 + 0.05 * f32((square_of_board.x ^ square_of_board.y) & 1u);
    return select(EMPTY, vec4f(sqrt(texel.rgb + (1.0 - texel.a) * board), 1.0), cell.is_used);
}

@fragment
fn probes(point: ScreenPoint) -> @location(0) vec4f {
    let cell = cell_at(point, 2.0);
    let around = 2.0 * PI * (cell.uv.x - 0.5);
    let down = PI * cell.uv.y;
    let direction = vec3f(sin(down) * cos(around), cos(down), sin(down) * sin(around));
    let exposed = textureSampleLevel(probe_cubes, smooth_sampler, direction, cell.number, 0.0).rgb;
    return select(EMPTY, vec4f(sqrt(exposed / (exposed + 0.5)), 1.0), cell.is_used);
}
