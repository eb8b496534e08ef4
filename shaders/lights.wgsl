// What a light sends to a point, by KHR_lights_punctual. Surfaces and fog share this.

/// Above 0 only within the range.
fn range_window(light: u32, distance_squared: f32) -> f32 {
    return saturate(1.0 - square(distance_squared / lights[light].range_squared));
}

/// Above 0 only within the cone.
fn cone_window(light: u32, to_light: vec3f) -> f32 {
    return square(saturate(lights[light].cone_offset - dot(lights[light].cone_axis, to_light)));
}

/// A point or spot light's colour, less what its shadow and its projected image hold back.
fn local_color(light: u32, receiver: Receiver) -> vec3f {
    var color = lights[light].color;
    if has(FEATURE_SHADOWS | FEATURE_PROJECTORS) {
        let extras = lights[light].extras;
        if has(FEATURE_SHADOWS) && (extras & 0xffffu) != 0u {
            color *= local_shadow((extras & 0xffffu) - 1u, receiver);
        }
        if has(FEATURE_PROJECTORS) && extras >> 16u != 0u {
            color *= projected_color(light, (extras >> 16u) - 1u, receiver.to_light);
        }
    }
    return color;
}

/// The image's square just holds the cone, and is upright as the light sees it.
fn projected_color(light: u32, layer: u32, to_light: vec3f) -> vec3f {
    let slope = length(lights[light].cone_axis);
    let cos_outer = max(-lights[light].cone_offset / slope, 0.1);
    let in_view = -to_light * frame_around(-lights[light].cone_axis / slope);
    let ndc = in_view.xy * cos_outer / max(-in_view.z * sqrt(1.0 - square(cos_outer)), 1e-6);
    return textureSampleLevel(color_layers, smooth_sampler, 0.5 + 0.5 * vec2f(ndc.x, -ndc.y), layer, 0.0).rgb;
}

fn directional_color(light: u32, receiver: Receiver) -> vec3f {
    let tile = lights[light].extras & 0xffffu;
    if has(FEATURE_SHADOWS) && tile != 0u {
        return lights[light].color * directional_shadow(tile - 1u, receiver);
    }
    return lights[light].color;
}
