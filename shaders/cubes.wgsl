// Makes prefiltered cube maps, one face and level to a draw. The draw's parameter is
// `| log2 of the source's side : 8 | the level being drawn : 8 | the last level : 8 | face : 8 |`.

@group(0) @binding(0) var smooth_sampler: sampler;
@group(0) @binding(1) var flat_source: texture_2d<f32>;
@group(0) @binding(2) var cube_source: texture_cube<f32>;

const SPECULAR_SAMPLES: u32 = 64u;
const DIFFUSE_SAMPLES: u32 = 192u;

fn field(point: ScreenPoint, byte: u32) -> u32 {
    return (point.parameter >> (8u * byte)) & 0xffu;
}

fn face_direction(face: u32, uv: vec2f) -> vec3f {
    let s = 2.0 * uv - 1.0;
    switch face {
        case 0u: { return normalize(vec3f(1.0, -s.y, -s.x)); }
        case 1u: { return normalize(vec3f(-1.0, -s.y, s.x)); }
        case 2u: { return normalize(vec3f(s.x, 1.0, s.y)); }
        case 3u: { return normalize(vec3f(s.x, -1.0, -s.y)); }
        case 4u: { return normalize(vec3f(s.x, -s.y, 1.0)); }
        default: { return normalize(vec3f(-s.x, -s.y, -1.0)); }
    }
}

/// Cube faces are stored as seen from outside, which mirrors a camera's picture.
@fragment
fn from_picture(point: ScreenPoint) -> @location(0) vec4f {
    return textureSampleLevel(flat_source, smooth_sampler, vec2f(1.0 - point.uv.x, point.uv.y), 0.0);
}

/// Takes 16 samples, so that a sun of a few texels is not missed.
@fragment
fn from_panorama(point: ScreenPoint) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < 16u; i++) {
        let within = (vec2f(vec2u(i % 4u, i / 4u)) - 1.5) / 4.0;
        let direction = face_direction(field(point, 0u), point.uv + within / exp2(f32(field(point, 3u))));
        sum += textureSampleLevel(flat_source, smooth_sampler, panorama_uv(direction), 0.0).rgb;
    }
    return vec4f(sum / 16.0, 1.0);
}

/// The source is the level above.
@fragment
fn halve(point: ScreenPoint) -> @location(0) vec4f {
    return textureSampleLevel(cube_source, smooth_sampler, face_direction(field(point, 0u), point.uv), 0.0);
}

/// A point of a golden-angle spiral around +Z.
fn spiral(index: u32, cos_squared: f32) -> vec3f {
    let angle = 2.39996323 * f32(index);
    return vec3f(sqrt(1.0 - cos_squared) * vec2f(cos(angle), sin(angle)), sqrt(cos_squared));
}

/// Reads the level whose texels are as wide as the gaps between samples, so that few samples give a smooth result.
fn sample_for_density(point: ScreenPoint, direction: vec3f, samples_per_steradian: f32) -> vec3f {
    let texels_per_steradian = 6.0 * exp2(2.0 * f32(field(point, 3u))) / (4.0 * PI);
    let level = max(0.5 * log2(texels_per_steradian / samples_per_steradian) + 0.3, 0.0);
    return textureSampleLevel(cube_source, smooth_sampler, direction, level).rgb;
}

/// The GGX lobe, seen along the normal.
@fragment
fn filter_specular(point: ScreenPoint) -> @location(0) vec4f {
    let frame = frame_around(face_direction(field(point, 0u), point.uv));
    // The inverse of `blur` in ambient.wgsl.
    let roughness = 1.0 - sqrt(1.0 - f32(field(point, 2u)) / f32(field(point, 1u)));
    let alpha_squared = square(square(roughness));
    var sum = vec4f(0.0);
    for (var i = 0u; i < SPECULAR_SAMPLES; i++) {
        let u = (f32(i) + 0.5) / f32(SPECULAR_SAMPLES);
        let cos_squared = (1.0 - u) / (1.0 - u + alpha_squared * u);
        let halfway = spiral(i, cos_squared);
        let to_light = 2.0 * halfway.z * halfway - vec3f(0.0, 0.0, 1.0);
        let density = alpha_squared / (4.0 * PI * square(mix(1.0, alpha_squared, cos_squared)));
        sum += max(to_light.z, 0.0) * vec4f(sample_for_density(point, frame * to_light, f32(SPECULAR_SAMPLES) * density), 1.0);
    }
    return vec4f(storable(sum.rgb / sum.w), 1.0);
}

@fragment
fn filter_diffuse(point: ScreenPoint) -> @location(0) vec4f {
    let frame = frame_around(face_direction(field(point, 0u), point.uv));
    var sum = vec3f(0.0);
    for (var i = 0u; i < DIFFUSE_SAMPLES; i++) {
        let to_light = spiral(i, (f32(i) + 0.5) / f32(DIFFUSE_SAMPLES));
        sum += sample_for_density(point, frame * to_light, f32(DIFFUSE_SAMPLES) * to_light.z / PI);
    }
    return vec4f(storable(sum / f32(DIFFUSE_SAMPLES)), 1.0);
}
