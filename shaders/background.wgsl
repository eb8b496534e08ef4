// The environment, where no surface covers it.

@group(2) @binding(0) var panorama: texture_2d<f32>;
@group(2) @binding(1) var panorama_sampler: sampler;

@fragment
fn background(point: ScreenPoint) -> @location(0) vec4f {
    let offset = offset_at(point.uv, camera.far);
    var radiance = shading.environment_tint * f32(is_first_batch());
    if has(FEATURE_ENVIRONMENT_MAP) {
        radiance *= textureSampleLevel(panorama, panorama_sampler, panorama_uv(sight_line(offset).xyz), 0.0).rgb;
    }
    return vec4f(storable(through_fog(storable(radiance * shading.exposure), offset)), 1.0);
}
