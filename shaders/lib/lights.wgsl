// What a light sends to a point, by KHR_lights_punctual. Surfaces and fog share this.
//
// These functions take a light's number and not its record, so that each reads only the fields that it needs.

import package::bindings::lighting::{color_layers, light_profiles, light_shapes, lights, linear_sampler};
import package::feature;
import package::lib::features::has;
import package::lib::guarded::{positive, safe_atan2, safe_normalize, safe_sqrt};
import package::lib::light_shapes::{foreshortening, forward_of};
import package::lib::math::{PI, basis_around, square};
import package::lib::shadows::{Receiver, directional_shadow, local_shadow};
import package::lib::traced_shadows::traced_shadow;

/// Falls smoothly from 1 at the light to 0 at its range. That a light ends somewhere is what makes clustering work.
fn range_attenuation(light: u32, distance_squared: f32) -> f32 {
    return saturate(1.0 - square(distance_squared / positive(lights[light].range_squared)));
}

/// 1 within a spot's inner cone and 0 outside its outer cone. Always 1 for a point light, and in front of a rectangle.
fn cone_attenuation(light: u32, to_light: vec3f) -> f32 {
    return square(saturate(lights[light].cone_offset - dot(lights[light].cone_axis, to_light)));
}

/// Whether a point or spot light's volume holds a point.
fn light_reaches(light: u32, position: vec3f) -> bool {
    let to_position = lights[light].position - position;
    let is_in_range = dot(to_position, to_position) < lights[light].range_squared;
    return is_in_range && cone_attenuation(light, safe_normalize(to_position)) > 0.0;
}

/// A point or spot light's colour in one direction, with its profile and its projected image.
fn color_toward(light: u32, to_light: vec3f) -> vec3f {
    var color = lights[light].color;
    if has(feature::LIGHT_PROFILES) && light_shapes[light].profile_layer >= 0 {
        // A rectangle's own cosine is in its profile already.
        color *= profile_share(light, -to_light) / max(foreshortening(light, to_light), 0.05);
    }
    if has(feature::PROJECTORS) {
        let layer_plus_one = lights[light].projector_and_shadow >> 16u;
        if layer_plus_one != 0u {
            color *= projected_color(light, layer_plus_one - 1u, to_light);
        }
    }
    return color;
}

/// A point or spot light's colour, less what its shadow holds back.
fn local_light_color(light: u32, receiver: Receiver) -> vec3f {
    var color = color_toward(light, receiver.to_light);
    if has(feature::LOCAL_SHADOW_MAPS | feature::TRACED_SHADOWS) {
        let tile_plus_one = lights[light].projector_and_shadow & 0xffffu;
        if has(feature::TRACED_SHADOWS) && tile_plus_one != 0u {
            color *= traced_shadow(light, receiver);
        } else if has(feature::LOCAL_SHADOW_MAPS) && tile_plus_one != 0u {
            color *= local_shadow(tile_plus_one - 1u, receiver);
        }
    }
    return color;
}

/// The intensity in a direction from the light, as a share of the brightest. The first and the last texels of the table
/// lie on the ends of each angle's range.
fn profile_share(light: u32, direction: vec3f) -> f32 {
    let shape = light_shapes[light];
    let aside = vec2f(dot(direction, shape.right), dot(direction, shape.up));
    let vertical_radians = safe_atan2(length(aside), dot(direction, forward_of(light)));
    let horizontal_radians = safe_atan2(aside.y, aside.x);
    let size = vec2f(textureDimensions(light_profiles));
    let texel = 0.5 + (size - 1.0) * vec2f(vertical_radians / PI, fract(horizontal_radians / (2.0 * PI)));
    return textureSampleLevel(light_profiles, linear_sampler, texel / size, shape.profile_layer, 0.0).r;
}

/// The image's square just holds the cone, and is upright as the light sees it.
fn projected_color(light: u32, layer: u32, to_light: vec3f) -> vec3f {
    let ramp_slope = positive(length(lights[light].cone_axis));
    let cos_outer = max(-lights[light].cone_offset / ramp_slope, 0.1);
    let sin_outer = safe_sqrt(1.0 - square(cos_outer));
    // The light looks along its own -z.
    let in_light_space = -to_light * basis_around(-lights[light].cone_axis / ramp_slope);
    let ndc = in_light_space.xy * cos_outer / max(-in_light_space.z * sin_outer, 1e-6);
    return textureSampleLevel(color_layers, linear_sampler, 0.5 + 0.5 * vec2f(ndc.x, -ndc.y), layer, 0.0).rgb;
}

/// A directional light's colour, less what its shadow holds back.
fn directional_light_color(light: u32, receiver: Receiver) -> vec3f {
    let tile_plus_one = lights[light].projector_and_shadow & 0xffffu;
    if has(feature::TRACED_SHADOWS) && tile_plus_one != 0u {
        return lights[light].color * traced_shadow(light, receiver);
    }
    if has(feature::CASCADES) && tile_plus_one != 0u {
        return lights[light].color * directional_shadow(tile_plus_one - 1u, receiver);
    }
    return lights[light].color;
}
