// Adds up light batches in 32-bit floats. Those cannot be blended, so the sum passes between two textures.

@group(0) @binding(0) var batch: texture_2d<f32>;
@group(0) @binding(1) var sum_so_far: texture_2d<f32>;

/// The parameter is the batch's number. Every batch has the same coverage, so alpha is not summed.
fn sum_at(point: ScreenPoint, ceiling: f32) -> vec4f {
    let pixel = vec2u(point.pixel.xy);
    let before = select(vec3f(0.0), textureLoad(sum_so_far, pixel, 0).rgb, point.parameter > 0u);
    let added = textureLoad(batch, pixel, 0);
    return vec4f(min(before + added.rgb, vec3f(ceiling)), added.a);
}

@fragment
fn add(point: ScreenPoint) -> @location(0) vec4f {
    return sum_at(point, 1e30);
}

@fragment
fn add_as_half_floats(point: ScreenPoint) -> @location(0) vec4f {
    return sum_at(point, MAX_STORED_RADIANCE);
}
