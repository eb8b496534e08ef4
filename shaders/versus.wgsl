// Shows two finished pictures as one. The parameter is the column at which the second begins.

/// 1 if the target encodes sRGB.
override FEATURES: u32;

@group(0) @binding(0) var first: texture_2d<f32>;
@group(0) @binding(1) var second: texture_2d<f32>;

@fragment
fn split(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2u(point.pixel.xy);
    let color = select(textureLoad(first, pixel, 0), textureLoad(second, pixel, 0), pixel.x >= point.parameter);
    return vec4f(for_target(color.rgb, FEATURES), color.a);
}

/// As `froxel compare` draws it: dim grey where the two are within a step, and from red to yellow elsewhere.
@fragment
fn difference(point: ScreenPoint) -> @location(0) vec4f {
    let color = textureLoad(first, vec2u(point.pixel.xy), 0);
    let gap = abs(color - textureLoad(second, vec2u(point.pixel.xy), 0));
    let steps = 255.0 * max(max_component(gap.rgb), gap.a);
    let shown = select(vec3f(dot(color.rgb, vec3f(30.0 / 255.0))), vec3f(1.0, saturate(steps / 32.0), 0.0), steps > 1.5);
    return vec4f(for_target(shown, FEATURES), 1.0);
}
