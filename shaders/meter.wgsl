// Samples the picture's luminance on a coarse grid, for automatic exposure.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> luminances: array<f32>;

@compute @workgroup_size(8, 8, 1)
fn meter(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2u((vec2f(id.xy) + 0.5) / f32(METER_SIDE) * vec2f(textureDimensions(picture)));
    luminances[id.y * METER_SIDE + id.x] = dot(textureLoad(picture, pixel, 0).rgb, vec3f(0.2126, 0.7152, 0.0722));
}
