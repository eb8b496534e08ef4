// Explains one pixel, which the scissor selects, with the very functions that shaded it.

import package::bindings::inspector::output;
import package::bindings::lighting::{decals, probes, shading};
import package::constants::{
    ENTRY_DECAL, ENTRY_DIRECTIONAL, ENTRY_LIGHT, ENTRY_PROBE, ENTRY_VISITED, MAX_INSPECTED_ENTRIES,
};
import package::feature;
import package::lib::brdf::brdf_of;
import package::lib::camera::project;
import package::lib::clusters::{listed_item, lists_at, refined_lists_at};
import package::lib::decals::{decal_from_world, decal_strength, is_in_decal};
import package::lib::features::has;
import package::lib::forward::{directional_light, local_lights};
import package::lib::fragment::surface_of;
import package::lib::lights::light_reaches;
import package::lib::mask::is_masked_out;
import package::lib::material::{base_color_of, opacity};
import package::lib::probe_weight::{probe_boost, probe_weight};
import package::lib::records::{InspectedEntry, InspectedPixel};
import package::lib::surface::Surface;
import package::lib::traced_shadows::load_pixel_shadows;
import package::standalone::cluster_lists::{ClusterList, cluster_slice, cluster_tile};
import package::vertex::mesh::Fragment;

/// False in a mask's holes, and where a blended surface is wholly clear.
fn covers_pixel(fragment: Fragment, alpha: f32) -> bool {
    // The neighbouring pixels run as helpers, for derivatives. What a helper writes should be dropped, but Mesa 26
    // stores its values in place of the pixel's own.
    let is_helper = any(vec2u(fragment.clip.xy) != output.asked_pixel);
    let is_solid = !is_masked_out(fragment, alpha) && opacity(fragment, alpha) > 0.0;
    return is_solid && !is_helper;
}

/// The first round of draws finds the nearest surface's depth.
@fragment
fn find_nearest(fragment: Fragment) {
    if covers_pixel(fragment, base_color_of(fragment).a) {
        atomicMax(&output.nearest, bitcast<u32>(fragment.clip.z));
    }
}

fn write_entry(kind: u32, item: u32, reaches: bool, contribution: vec3f) {
    if output.pixel.entry_count < arrayLength(&output.entries) {
        let label = (u32(reaches) << 31u) | (kind << 28u) | item;
        output.entries[output.pixel.entry_count] = InspectedEntry(contribution, label);
    }
    output.pixel.entry_count++;
}

/// Where the part of a list that can be shown ends.
fn shown_end(list: ClusterList) -> u32 {
    return min(list.end, list.start + MAX_INSPECTED_ENTRIES);
}

fn write_lights(surface: Surface, list: ClusterList) {
    let brdf = brdf_of(surface);
    let lit_share = f32(surface.is_unlit == 0u);
    for (var entry = list.start; entry < shown_end(list); entry++) {
        let light = listed_item(entry);
        let radiance = local_lights(surface, brdf, ClusterList(entry, entry + 1u));
        write_entry(ENTRY_LIGHT, light, light_reaches(light, surface.position), lit_share * radiance);
    }
    for (var index = 0u; has(feature::DIRECTIONAL) && index < shading.directional_count; index++) {
        write_entry(ENTRY_DIRECTIONAL, index, true, lit_share * directional_light(surface, brdf, index));
    }
}

fn write_decals(surface: Surface, list: ClusterList) {
    for (var entry = list.start; has(feature::DECALS) && entry < shown_end(list); entry++) {
        let id = listed_item(entry);
        let is_inside = is_in_decal(decal_from_world(id) * (surface.position - decals[id].center));
        let share = f32(is_inside) * decal_strength(decals[id], surface.geometric_normal);
        write_entry(ENTRY_DECAL, id, is_inside, vec3f(share));
    }
}

fn write_probes(surface: Surface, list: ClusterList) {
    let first_written = output.pixel.entry_count;
    var claimed = 0.0;
    var covered = 0.0;
    for (var entry = list.start; has(feature::PROBES) && entry < shown_end(list); entry++) {
        let id = listed_item(entry);
        if id < shading.probe_count {
            let weight = probe_weight(probes[id], surface);
            let is_captured = probes[id].radiance_scale != 0.0;
            let share = (1.0 - claimed) * weight.against_probes * f32(is_captured);
            write_entry(ENTRY_PROBE, id, weight.against_probes > 0.0, vec3f(share));
            claimed += share;
            covered = max(covered, weight.against_environment * f32(is_captured));
        }
    }
    for (var index = first_written; index < min(output.pixel.entry_count, arrayLength(&output.entries)); index++) {
        output.entries[index].contribution *= probe_boost(claimed, covered);
    }
}

/// Names the items that the shading loop met, which after refining are fewer than the cluster lists.
fn write_visited(kind: u32, list: ClusterList) {
    for (var entry = list.start; entry < shown_end(list); entry++) {
        write_entry(ENTRY_VISITED + kind, listed_item(entry), false, vec3f(0.0));
    }
}

/// In the second round of draws, the fragment at the nearest depth describes itself.
@fragment
fn explain(fragment: Fragment, @builtin(front_facing) is_front: bool) {
    let base_color = base_color_of(fragment);
    load_pixel_shadows(fragment.clip);
    let visited = refined_lists_at(fragment.offset);
    let surface = surface_of(fragment, fragment.offset, is_front, base_color.rgb, visited.decals);
    let is_covered = covers_pixel(fragment, base_color.a);
    if !is_covered || bitcast<u32>(fragment.clip.z) != atomicLoad(&output.nearest) {
        return;
    }
    // Two triangles may tie, and only one may write.
    if atomicExchange(&output.is_written, 1u) != 0u {
        return;
    }

    let point = project(fragment.offset);
    var pixel: InspectedPixel;
    pixel.object = fragment.object;
    pixel.position = surface.position;
    pixel.normal = surface.normal;
    pixel.base_color = surface.base_color;
    pixel.alpha = opacity(fragment, base_color.a);
    pixel.roughness = surface.roughness;
    pixel.metallic = surface.metallic;
    pixel.is_unlit = surface.is_unlit;
    pixel.cluster = vec3u(cluster_tile(shading.grid.size.xy, point.uv), cluster_slice(shading.grid, point.depth));
    output.pixel = pixel;

    let listed = lists_at(fragment.offset);
    write_lights(surface, listed.lights);
    write_decals(surface, listed.decals);
    write_probes(surface, listed.probes);
    write_visited(ENTRY_LIGHT, visited.lights);
    write_visited(ENTRY_DECAL, visited.decals);
    write_visited(ENTRY_PROBE, visited.probes);
}
