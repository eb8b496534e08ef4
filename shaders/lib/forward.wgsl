// Clustered forward shading: finds a fragment's lists, paints its decals, and adds up its lights and its ambient light.
// Start reading at `shade_fragment`, near the end.

import package::bindings::lighting::{lights, shading};
import package::feature;
import package::lib::ambient::{Ambient, base_ambient, reflected_ambient};
import package::lib::area_lights::reflected_from_shape;
import package::lib::brdf::{Brdf, brdf_of, can_reflect, evaluate_brdf};
import package::lib::clusters::{in_batch, is_first_batch, listed_item, refined_lists_at};
import package::lib::color::clamp_radiance;
import package::lib::debug_views::debug_color;
import package::lib::features::has;
import package::lib::fog::seen_through_haze;
import package::lib::fragment::{surface_of, without_extrapolation};
import package::lib::haze::haze_before;
import package::lib::light_shapes::has_extent;
import package::lib::lights::{cone_attenuation, directional_light_color, local_light_color, range_attenuation};
import package::lib::mask::{is_masked_out, masked_samples};
import package::lib::material::{alpha_cutoff, base_color_of, opacity};
import package::lib::screen::light::find_screen_light;
import package::lib::shadows::receiver_on;
import package::lib::surface::Surface;
import package::lib::traced_shadows::load_pixel_shadows;
import package::lib::transmission::transmitted_light;
import package::standalone::cluster_lists::{ClusterList, ClusterLists};
import package::vertex::mesh::Fragment;

/// The output of an alpha mask under MSAA.
struct MaskedColor {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

/// The light loop: the radiance toward the eye from the lights of a list.
fn local_lights(surface: Surface, brdf: Brdf, list: ClusterList) -> vec3f {
    var radiance = vec3f(0.0);
    for (var entry = list.start; entry < list.end; entry++) {
        let light = listed_item(entry);
        let to_position = lights[light].position - surface.position;
        let distance_squared = max(dot(to_position, to_position), 1e-12);
        if distance_squared >= lights[light].range_squared {
            continue;
        }
        let to_light = to_position * inverseSqrt(distance_squared);
        let attenuation = range_attenuation(light, distance_squared) * cone_attenuation(light, to_light);
        if attenuation <= 0.0 || !(has_extent(light) || can_reflect(brdf, to_light)) {
            continue;
        }
        let receiver = receiver_on(surface, to_light);
        let color = local_light_color(light, receiver);
        if !has_extent(light) {
            radiance += color * (attenuation / distance_squared) * evaluate_brdf(brdf, to_light);
        } else if any(color != vec3f(0.0)) {
            radiance += color * attenuation * reflected_from_shape(brdf, light, surface.position);
        }
    }
    return radiance;
}

/// Directional lights reach everything, so they are in no list. `index` counts among them alone.
fn directional_light(surface: Surface, brdf: Brdf, index: u32) -> vec3f {
    let light = shading.light_count + index;
    let to_light = -lights[light].cone_axis;
    let receiver = receiver_on(surface, to_light);
    let color = directional_light_color(light, receiver);
    if has_extent(light) {
        return color * reflected_from_shape(brdf, light, surface.position);
    }
    return color * evaluate_brdf(brdf, to_light);
}

/// The radiance toward the eye from the lights, and from the surface's own glow.
fn direct_light(surface: Surface, brdf: Brdf, list: ClusterList) -> vec3f {
    var radiance = local_lights(surface, brdf, in_batch(list));
    if is_first_batch() {
        for (var index = 0u; has(feature::DIRECTIONAL) && index < shading.directional_count; index++) {
            radiance += directional_light(surface, brdf, index);
        }
        radiance += surface.emissive * (1.0 - brdf.clearcoat_share);
    }
    return radiance;
}

/// The exposed radiance that reaches the eye from a surface.
fn shade_surface(surface: Surface, offset: vec3f, lists: ClusterLists) -> vec3f {
    let brdf = brdf_of(surface);
    let is_lit = surface.is_unlit == 0u;
    var radiance = vec3f(0.0);
    if !has(feature::ONLY_INDIRECT) {
        radiance = surface.base_color * f32(is_first_batch());
        if is_lit {
            radiance = direct_light(surface, brdf, lists.lights);
        }
    }
    var ambient = Ambient();
    if has(feature::AMBIENT) && is_lit && is_first_batch() {
        ambient = base_ambient(surface, brdf, lists.probes);
        radiance += reflected_ambient(surface, brdf, ambient, lists.probes);
    }
    let haze = haze_before(offset);
    var exposed = seen_through_haze(clamp_radiance(radiance * shading.exposure), haze);
    if has(feature::TRANSMISSION) && is_lit && surface.transmission > 0.0 {
        exposed += transmitted_light(surface, brdf, offset, haze, ambient.diffuse * shading.exposure);
    }
    return exposed;
}

/// Exposed radiance, premultiplied by alpha.
fn shade_fragment(at_center: Fragment, is_front: bool, base_color: vec4f) -> vec4f {
    load_pixel_shadows(at_center.clip);
    find_screen_light(at_center.clip, alpha_cutoff(at_center) < 0.0, base_color.a);
    let fragment = without_extrapolation(at_center);
    let lists = refined_lists_at(fragment.offset);
    let surface = surface_of(fragment, at_center.offset, is_front, base_color.rgb, lists.decals);
    if has(feature::DEBUG_VIEW) {
        return vec4f(debug_color(surface, fragment, lists), 1.0);
    }
    let exposed = clamp_radiance(shade_surface(surface, fragment.offset, lists));
    return vec4f(exposed, 1.0) * opacity(fragment, base_color.a);
}

/// For an alpha mask that keeps or drops whole pixels.
fn shade_or_discard(fragment: Fragment, is_front: bool) -> vec4f {
    let base_color = base_color_of(fragment);
    let is_hole = is_masked_out(fragment, base_color.a);
    // Discarding comes last, so that the neighbouring pixels keep their derivatives on every back end.
    let color = shade_fragment(fragment, is_front, base_color);
    if is_hole {
        discard;
    }
    return color;
}

/// For an alpha mask under MSAA.
fn shade_with_sample_mask(fragment: Fragment, is_front: bool) -> MaskedColor {
    let base_color = base_color_of(fragment);
    // The mask comes first, or all that it reads would be held in registers through the whole of the shading.
    let samples = masked_samples(fragment, base_color.a);
    return MaskedColor(shade_fragment(fragment, is_front, base_color), samples);
}
