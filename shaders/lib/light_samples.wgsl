// What one place on a light gives a point, before any shadow. Paths and voxels share this.

import package::bindings::lighting::lights;
import package::lib::light_shapes::{ToLight, area_of, has_extent, is_directional, solid_angle_per_sample, to_light_center};
import package::lib::lights::{color_toward, cone_attenuation, range_attenuation};
import package::lib::math::square;

/// A light's colour times its intensity toward a point, within its range and its cone.
fn intensity_toward(light: u32, position: vec3f) -> vec3f {
    if is_directional(light) {
        return lights[light].color;
    }
    let center = to_light_center(light, position);
    let attenuation = range_attenuation(light, square(center.distance)) * cone_attenuation(light, center.direction);
    return color_toward(light, center.direction) * attenuation;
}

/// For a light of intensity 1: the lux that a place from `to_place_on_light` stands for.
fn lux_per_sample(light: u32, position: vec3f, aim: ToLight) -> f32 {
    if has_extent(light) {
        return solid_angle_per_sample(light, position, aim) / area_of(light);
    }
    return select(1.0 / max(square(aim.distance), 1e-12), 1.0, is_directional(light));
}
