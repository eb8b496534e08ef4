// Prepares one tile of the shadow atlas, which the viewport selects.

@group(0) @binding(0) var still_casters: texture_2d<f32>;

/// A draw and not a copy, because depth textures can only be copied whole.
@fragment
fn restore(point: ScreenPoint) -> @builtin(frag_depth) f32 {
    return textureLoad(still_casters, vec2u(point.pixel.xy), 0).x;
}
