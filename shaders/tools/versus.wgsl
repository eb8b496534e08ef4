// Shows two finished pictures as one.

import package::bindings::versus::{first_picture, second_picture};
import package::lib::color::encode_for_target;
import package::lib::math::max_component;
import package::vertex::screen::ScreenPoint;

override IS_SRGB_TARGET: bool;

/// The draw's parameter is the column at which the second picture begins.
@fragment
fn split(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2u(point.pixel.xy);
    let first = textureLoad(first_picture, pixel, 0);
    let second = textureLoad(second_picture, pixel, 0);
    let color = select(first, second, pixel.x >= point.parameter);
    return vec4f(encode_for_target(color.rgb, IS_SRGB_TARGET), color.a);
}

/// Each half shows the middle of one picture, which is moved outward by as many columns as the draw's parameter says.
@fragment
fn beside(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2i(point.pixel.xy);
    let shift = vec2i(i32(point.parameter), 0);
    let first = textureLoad(first_picture, pixel + shift, 0);
    let second = textureLoad(second_picture, pixel - shift, 0);
    let color = select(first, second, point.uv.x >= 0.5);
    return vec4f(encode_for_target(color.rgb, IS_SRGB_TARGET), color.a);
}

/// As `froxel compare` draws it: dim grey where the two are within a step, and from red to yellow elsewhere.
@fragment
fn difference(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2u(point.pixel.xy);
    let first = textureLoad(first_picture, pixel, 0);
    let gap = abs(first - textureLoad(second_picture, pixel, 0));
    let steps = 255.0 * max(max_component(gap.rgb), gap.a);
    let grey = vec3f(dot(first.rgb, vec3f(30.0 / 255.0)));
    let alarm = vec3f(1.0, saturate(steps / 32.0), 0.0);
    return vec4f(encode_for_target(select(grey, alarm, steps > 1.5), IS_SRGB_TARGET), 1.0);
}
