// Adds up light batches in 32-bit floats. Those cannot be blended, so the sum passes between two textures.

@group(0) @binding(0) var batch: texture_2d<f32>;
/// The bits of floats.
@group(0) @binding(1) var sum_so_far: texture_2d<u32>;

fn sum_at(point: ScreenPoint) -> vec4f {
    return bitcast<vec4f>(textureLoad(sum_so_far, vec2u(point.pixel.xy), 0));
}

/// The parameter is the batch's number. Every batch has the same coverage, so alpha is not summed.
@fragment
fn add(point: ScreenPoint) -> @location(0) vec4u {
    let before = select(vec3f(0.0), sum_at(point).rgb, point.parameter > 0u);
    let added = textureLoad(batch, vec2u(point.pixel.xy), 0);
    return bitcast<vec4u>(vec4f(before + added.rgb, added.a));
}

@fragment
fn as_half_floats(point: ScreenPoint) -> @location(0) vec4f {
    return min(sum_at(point), vec4f(MAX_STORED_RADIANCE));
}
