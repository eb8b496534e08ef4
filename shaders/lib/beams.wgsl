// A narrow beam may be thinner than a cell of fog or smoke. So it is tested in several parts of each cell.

import package::bindings::lighting::{lights, shading};
import package::lib::clusters::{in_batch, listed_item, lists_at};
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::math::square;

/// A spot light is a narrow beam if its outer angle has a greater cosine than this, which is that of 20 degrees.
const NARROW_COSINE: f32 = 0.94;

/// Zero if beams are taken with the other lights.
fn beam_part_count() -> u32 {
    return select(0u, shading.beam_samples, shading.beam_samples > 1u);
}

fn is_narrow_beam(light: u32) -> bool {
    return beam_part_count() > 0u && -lights[light].cone_offset > NARROW_COSINE * length(lights[light].cone_axis);
}

/// A ball around a whole cell, and what is known of the beams that touch it.
struct BeamSearch {
    center: vec3f,
    radius: f32,
    /// The list that was searched last.
    list_start: u32,
    list_end: u32,
    is_found: bool,
}

fn beam_touches(light: u32, center: vec3f, radius: f32) -> bool {
    let axis_length = positive(length(lights[light].cone_axis));
    let cosine = -lights[light].cone_offset / axis_length;
    let to_center = center - lights[light].position;
    let along = dot(to_center, lights[light].cone_axis) / axis_length;
    let aside = length(to_center - along * lights[light].cone_axis / axis_length);
    return aside * cosine - along * safe_sqrt(1.0 - square(cosine)) <= radius;
}

/// Whether a part of the cell is worth lighting. Most cells have no beam near them, and all their parts in one cluster,
/// whose list is then searched only once.
fn may_meet_beam(search: ptr<function, BeamSearch>, offset_of_part: vec3f) -> bool {
    let list = in_batch(lists_at(offset_of_part).lights);
    if list.start != search.list_start || list.end != search.list_end {
        var is_found = false;
        for (var entry = list.start; entry < list.end && !is_found; entry++) {
            let light = listed_item(entry);
            is_found = is_narrow_beam(light) && beam_touches(light, search.center, search.radius);
        }
        *search = BeamSearch(search.center, search.radius, list.start, list.end, is_found);
    }
    return search.is_found;
}
