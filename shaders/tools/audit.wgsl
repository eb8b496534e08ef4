// Counts what each light, decal and probe costs in a frame, and what each light gives, with the functions that shade it.
//
//     | a word for each pixel | a tally for each light | each directional light | each decal | each probe |
//
// A fragment shader that writes to a buffer runs before the depth test. So a pixel's word stands in for that test: it
// holds the depth of the nearest solid surface.

import package::bindings::audit::tallies;
import package::bindings::camera::camera;
import package::bindings::lighting::{decals, lights, probes, shading};
import package::constants::{
    TALLY_EVALUATED, TALLY_LIGHT_HIGH, TALLY_LIGHT_LOW, TALLY_LIGHT_UNITS, TALLY_NEEDED_RANGE, TALLY_REACHED, TALLY_WORDS,
};
import package::feature;
import package::lib::brdf::brdf_of;
import package::lib::clusters::{listed_item, refined_lists_at};
import package::lib::color::{brightness, srgb_from_linear};
import package::lib::decals::{decal_from_world, is_in_decal};
import package::lib::features::has;
import package::lib::forward::{directional_light, local_lights, shade_surface};
import package::lib::fragment::surface_of;
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::lights::{light_reaches, range_attenuation};
import package::lib::mask::is_masked_out;
import package::lib::material::{alpha_cutoff, base_color_of, opacity};
import package::lib::math::{PI, max_component};
import package::lib::probe_weight::probe_weight;
import package::lib::screen::light::find_screen_light;
import package::lib::surface::Surface;
import package::lib::tone_curves::tone_mapped;
import package::lib::traced_shadows::load_pixel_shadows;
import package::standalone::cluster_lists::{ClusterList, ClusterLists};
import package::vertex::mesh::Fragment;

/// A `tone_curve` constant.
override TONE_CURVE: u32;
override IS_SEE_THROUGH: bool;

/// All the suggested ranges together may darken a pixel by this many of the display's 255 steps.
const INVISIBLE_STEPS: f32 = 2.0;
/// What lies outside this view may need a light too. So no range ends where a white wall would get this share of white.
const FAINT_SHARE: f32 = 0.01;
/// Set in a pixel's word once a fragment has counted it, since two triangles may tie.
const IS_COUNTED: u32 = 0x80000000u;

fn pixel_word(fragment: Fragment) -> u32 {
    return u32(fragment.clip.y) * u32(camera.size_pixels.x) + u32(fragment.clip.x);
}

fn tally_word(item: u32, field: u32) -> u32 {
    return u32(camera.size_pixels.x) * u32(camera.size_pixels.y) + item * TALLY_WORDS + field;
}

/// The first round of draws. The bits of a depth sort as its value does.
@fragment
fn find_nearest(fragment: Fragment) {
    if !is_masked_out(fragment, base_color_of(fragment).a) {
        atomicMax(&tallies[pixel_word(fragment)], bitcast<u32>(fragment.clip.z));
    }
}

/// Whether the frame shades this fragment. Of a pixel's solid ones, only one is told so.
fn claim_pixel(fragment: Fragment) -> bool {
    let word = pixel_word(fragment);
    let nearest = atomicLoad(&tallies[word]) & ~IS_COUNTED;
    let own = bitcast<u32>(fragment.clip.z);
    if IS_SEE_THROUGH {
        return own >= nearest;
    }
    if own != nearest {
        return false;
    }
    return (atomicOr(&tallies[word], IS_COUNTED) & IS_COUNTED) == 0u;
}

fn count_visit(item: u32, reaches: bool) {
    atomicAdd(&tallies[tally_word(item, TALLY_EVALUATED)], 1u);
    if reaches {
        atomicAdd(&tallies[tally_word(item, TALLY_REACHED)], 1u);
    }
}

/// There are no atomic floats, so the sum is a whole number of two words.
fn add_light(item: u32, exposed: vec3f) {
    let units = u32(clamp(brightness(exposed), 0.0, 1000.0) * f32(TALLY_LIGHT_UNITS));
    let before = atomicAdd(&tallies[tally_word(item, TALLY_LIGHT_LOW)], units);
    if before + units < before {
        atomicAdd(&tallies[tally_word(item, TALLY_LIGHT_HIGH)], 1u);
    }
}

fn displayed(exposed: vec3f) -> vec3f {
    return 255.0 * srgb_from_linear(saturate(tone_mapped(max(exposed, vec3f(0.0)), TONE_CURVE)));
}

/// The most exposed radiance that a pixel can lose unseen. It is a binary search among the powers of two.
fn spare_radiance(exposed: vec3f) -> f32 {
    var stops = -16.0;
    for (var step = 8.0; step >= 0.25; step *= 0.5) {
        let change = abs(displayed(exposed) - displayed(exposed - exp2(stops + step)));
        stops += select(0.0, step, max_component(change) <= INVISIBLE_STEPS);
    }
    return exp2(stops);
}

fn faint_distance(light: u32) -> f32 {
    return safe_sqrt(max_component(lights[light].color) * shading.exposure / (PI * FAINT_SHARE));
}

fn may_be_shortened(light: u32) -> bool {
    return faint_distance(light) < safe_sqrt(lights[light].range_squared);
}

/// The range at which a light would give this point `spare` less than it does. It solves `range_attenuation` for that.
fn needed_range(light: u32, position: vec3f, given: f32, spare: f32) -> f32 {
    if given <= spare {
        return 0.0;
    }
    let metres = distance(lights[light].position, position);
    let needed_attenuation = range_attenuation(light, metres * metres) * (1.0 - spare / positive(given));
    return metres / positive(safe_sqrt(safe_sqrt(1.0 - needed_attenuation)));
}

fn count_lights(surface: Surface, list: ClusterList, exposed: vec3f, coverage: f32) {
    // The lights that may lose something here share what the pixel can spare.
    var sharers = 0u;
    for (var entry = list.start; entry < list.end; entry++) {
        let light = listed_item(entry);
        sharers += u32(may_be_shortened(light) && light_reaches(light, surface.position));
    }
    let spare = spare_radiance(exposed) / positive(f32(sharers));

    let brdf = brdf_of(surface);
    let scale = coverage * shading.exposure;
    for (var entry = list.start; entry < list.end; entry++) {
        let light = listed_item(entry);
        let given = scale * local_lights(surface, brdf, ClusterList(entry, entry + 1u));
        let range = max(needed_range(light, surface.position, max_component(given), spare), faint_distance(light));
        count_visit(light, light_reaches(light, surface.position));
        add_light(light, given);
        atomicMax(&tallies[tally_word(light, TALLY_NEEDED_RANGE)], bitcast<u32>(range));
    }
    for (var index = 0u; has(feature::DIRECTIONAL) && index < shading.directional_count; index++) {
        count_visit(shading.light_count + index, true);
        add_light(shading.light_count + index, scale * directional_light(surface, brdf, index));
    }
}

fn count_boxes(surface: Surface, lists: ClusterLists) {
    let first_decal = shading.light_count + shading.directional_count;
    for (var entry = lists.decals.start; has(feature::DECALS) && entry < lists.decals.end; entry++) {
        let id = listed_item(entry);
        count_visit(first_decal + id, is_in_decal(decal_from_world(id) * (surface.position - decals[id].center)));
    }
    for (var entry = lists.probes.start; has(feature::PROBES) && entry < lists.probes.end; entry++) {
        let id = listed_item(entry);
        if id < shading.probe_count {
            count_visit(first_decal + shading.decal_count + id, probe_weight(probes[id], surface).against_probes > 0.0);
        }
    }
}

/// The second round of draws.
@fragment
fn count(fragment: Fragment, @builtin(front_facing) is_front: bool) {
    let base_color = base_color_of(fragment);
    load_pixel_shadows(fragment.clip);
    find_screen_light(fragment.clip, alpha_cutoff(fragment) < 0.0, base_color.a);
    let lists = refined_lists_at(fragment.offset);
    let surface = surface_of(fragment, fragment.offset, is_front, base_color.rgb, lists.decals);
    if is_masked_out(fragment, base_color.a) || !claim_pixel(fragment) {
        return;
    }
    count_boxes(surface, lists);
    if surface.is_unlit == 0u {
        let coverage = opacity(fragment, base_color.a);
        count_lights(surface, lists.lights, coverage * shade_surface(surface, fragment.offset, lists), coverage);
    }
}
