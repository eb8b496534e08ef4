// A wide blur, built by halving the picture again and again and blending the levels back together.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

/// Four bilinear taps on the diagonals, `texels` of the source away.
fn diagonals(uv: vec2f, texels: f32) -> vec4f {
    let reach = texels / vec2f(textureDimensions(source));
    let across = vec2f(reach.x, -reach.y);
    return 0.25 * (textureSampleLevel(source, smooth_sampler, uv + reach, 0.0)
        + textureSampleLevel(source, smooth_sampler, uv - reach, 0.0)
        + textureSampleLevel(source, smooth_sampler, uv + across, 0.0)
        + textureSampleLevel(source, smooth_sampler, uv - across, 0.0));
}

/// A 1-3-3-1 kernel in each direction.
@fragment
fn shrink(point: ScreenPoint) -> @location(0) vec4f {
    return diagonals(point.uv, 0.75);
}

/// Alpha is the share that the wider blur takes of the level it is blended into. The shares add up to one.
@fragment
fn spread(point: ScreenPoint) -> @location(0) vec4f {
    return vec4f(diagonals(point.uv, 0.6).rgb, 0.7);
}
