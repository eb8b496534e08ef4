// Fills the fog volume: a grid of cells over the view, each holding the light scattered toward the eye up to there.

import package::bindings::camera::camera;
import package::bindings::fog_integrate::{cells_to_sum, sums};
import package::bindings::fog_scatter::cells;
import package::bindings::lighting::{lights, shading};
import package::constants::FOG_SLICES;
import package::feature;
import package::lib::beams::{BeamSearch, beam_part_count, is_narrow_beam, may_meet_beam};
import package::lib::camera::{depth_of, half_extent_at, unproject, view_ray};
import package::lib::clusters::{in_batch, is_first_batch, listed_item, lists_at};
import package::lib::color::clamp_radiance;
import package::lib::features::has;
import package::lib::fog::{depth_of_slice, fog_transmittance, phase};
import package::lib::guarded::{normalize_or, positive, safe_atan2};
import package::lib::light_shapes::{extent_of, foreshortening};
import package::lib::lights::{cone_attenuation, directional_light_color, local_light_color, range_attenuation};
import package::lib::math::{max_component, square};
import package::lib::random::{even_point, hash, unit_float};
import package::lib::shadow_rays::has_traced_shadow;
import package::lib::shadows::receiver_in_air;

/// How many points along a cell test a directional light's shadow.
const SHAFT_SAMPLES: f32 = 3.0;
/// Exposed radiance that is worth a ray of its own. It is about one step of the picture in a dim place.
const FAINT_RADIANCE: f32 = 2e-4;

/// One cell of the volume, as a piece of the view ray through its middle.
struct Cell {
    /// The offsets of its two ends, and of its middle.
    entry: vec3f,
    exit: vec3f,
    middle: vec3f,
    direction: vec3f,
    half_length: f32,
    half_width: f32,
    /// The share of the light in it that it scatters and that then reaches the eye.
    scattered_share: f32,
    /// For random choices.
    key: u32,
}

/// On a budget of rays, a light that adds next to nothing to a cell is mostly left out, and counts the more when it is not.
/// Returns what to multiply it by. `radiance` is what it would add, unshadowed and before the cell's share is taken.
fn roulette(cell: Cell, light: u32, radiance: vec3f) -> f32 {
    if !has(feature::TRACED_SHADOWS) || shading.shadow_rays == 0u || !has_traced_shadow(light) {
        return 1.0;
    }
    let chance = clamp(max_component(radiance) * cell.scattered_share * shading.exposure / FAINT_RADIANCE, 1e-6, 1.0);
    return select(0.0, 1.0 / chance, unit_float(hash(cell.key + light)) < chance);
}

/// The mean of 1 / d² along the cell, in closed form. A single sample would flicker as a light passes through.
fn mean_inverse_square(cell: Cell, to_position: vec3f, distance_squared: f32, extent: f32) -> f32 {
    let along = dot(to_position, cell.direction);
    // The widths of the cell and of the light keep this above zero for a light that lies on the ray.
    let aside = sqrt(max(distance_squared - square(along), 0.0) + 2.0 * square(cell.half_width) + 0.5 * square(extent));
    let twice_area = 2.0 * cell.half_length * aside;
    let subtended_angle = safe_atan2(twice_area, square(aside) + square(along) - square(cell.half_length));
    return subtended_angle / positive(twice_area);
}

/// The fog is lit from the same cluster lists as surfaces are. This takes either the narrow beams, or all the others.
fn from_local_lights(cell: Cell, takes_beams: bool) -> vec3f {
    let position = camera.eye + cell.middle;
    let list = in_batch(lists_at(cell.middle).lights);
    var radiance = vec3f(0.0);
    for (var entry = list.start; entry < list.end; entry++) {
        let light = listed_item(entry);
        let to_position = lights[light].position - position;
        let distance_squared = dot(to_position, to_position);
        if distance_squared >= lights[light].range_squared || is_narrow_beam(light) != takes_beams {
            continue;
        }
        let to_light = normalize_or(to_position, cell.direction);
        let attenuation = range_attenuation(light, distance_squared) * cone_attenuation(light, to_light);
        if attenuation <= 0.0 {
            continue;
        }
        let falloff = mean_inverse_square(cell, to_position, distance_squared, extent_of(light)) * foreshortening(light, to_light);
        let weight = attenuation * falloff * phase(dot(to_light, cell.direction));
        let boost = roulette(cell, light, lights[light].color * weight);
        if boost > 0.0 {
            radiance += local_light_color(light, receiver_in_air(position, to_light)) * (weight * boost);
        }
    }
    return radiance;
}

/// These lights need no list, so the whole length of the cell can be sampled, which keeps their shafts smooth.
fn from_directional_lights(cell: Cell) -> vec3f {
    var radiance = vec3f(0.0);
    for (var index = 0u; index < shading.directional_count && is_first_batch(); index++) {
        let light = shading.light_count + index;
        let to_light = -lights[light].cone_axis;
        let weight = phase(dot(to_light, cell.direction)) / SHAFT_SAMPLES;
        for (var along = 0.5; along < SHAFT_SAMPLES; along += 1.0) {
            let position = camera.eye + mix(cell.entry, cell.exit, along / SHAFT_SAMPLES);
            radiance += directional_light_color(light, receiver_in_air(position, to_light)) * weight;
        }
    }
    return radiance;
}

/// The piece of the view ray under `uv` that runs between two places among the slices.
fn cell_between(uv: vec2f, start_slice: f32, end_slice: f32) -> Cell {
    var cell: Cell;
    cell.entry = unproject(uv, depth_of_slice(start_slice, shading.fog_near, shading.fog_far));
    cell.exit = unproject(uv, depth_of_slice(end_slice, shading.fog_near, shading.fog_far));
    cell.middle = 0.5 * (cell.entry + cell.exit);
    cell.direction = view_ray(cell.middle).direction;
    cell.half_length = 0.5 * distance(cell.entry, cell.exit);
    cell.half_width = half_extent_at(depth_of(cell.middle)).x / f32(textureDimensions(cells).x);
    cell.scattered_share = max(fog_transmittance(cell.entry) - fog_transmittance(cell.exit), 0.0);
    return cell;
}

/// Stores the exposed light that each cell scatters toward the eye, dimmed by the fog in front of it.
@compute @workgroup_size(8, 8, 1)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    let columns = textureDimensions(cells);
    if any(id.xy >= columns) {
        return;
    }
    let key = hash(id.x + hash(id.y + hash(id.z + FOG_SLICES * shading.frames_since_cut * shading.has_taa)));
    var cell = cell_between((vec2f(id.xy) + 0.5) / vec2f(columns), f32(id.z), f32(id.z + 1u));
    var scattered = from_directional_lights(cell) * cell.scattered_share;

    // A beam may be thinner than the cell, and would show its blocks. So after the whole cell has had the other lights,
    // beams are tested in shorter parts of it, each somewhere else across its width.
    let part_count = beam_part_count();
    let far_width = 2.0 * half_extent_at(depth_of(cell.exit)) / vec2f(columns);
    var search = BeamSearch(camera.eye + cell.middle, 1.01 * cell.half_length + length(far_width), 0u, 0u, false);
    for (var part = 0u; part <= part_count; part++) {
        // FXC refuses this loop if it has a `continue`.
        var is_worth_lighting = true;
        if part > 0u {
            let uv = (vec2f(id.xy) + even_point(id.z * part_count + part, vec2u(0u))) / vec2f(columns);
            let start = f32(id.z) + f32(part - 1u) / f32(part_count);
            let end = start + 1.0 / f32(part_count);
            let depths = vec2f(depth_of_slice(start, shading.fog_near, shading.fog_far), depth_of_slice(end, shading.fog_near, shading.fog_far));
            is_worth_lighting = may_meet_beam(&search, unproject(uv, 0.5 * (depths.x + depths.y)));
            if is_worth_lighting {
                cell = cell_between(uv, start, end);
            }
        }
        if is_worth_lighting {
            cell.key = key + part;
            scattered += from_local_lights(cell, part > 0u) * cell.scattered_share;
        }
    }
    textureStore(cells, id.xy, id.z, vec4f(clamp_radiance(scattered * shading.exposure), 1.0));
}

/// Adds up each column of cells from the eye outward, blurred a little sideways so that they do not show as blocks.
@compute @workgroup_size(8, 8, 1)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    let columns = textureDimensions(cells_to_sum);
    let column = id.xy;
    let before = max(column, vec2u(1u)) - 1u;
    let after = min(column + 1u, columns - 1u);
    var sum = vec3f(0.0);
    for (var slice = 0u; slice < FOG_SLICES && all(column < columns); slice++) {
        sum += 0.2 * (textureLoad(cells_to_sum, column, slice, 0)
            + textureLoad(cells_to_sum, vec2u(before.x, column.y), slice, 0)
            + textureLoad(cells_to_sum, vec2u(after.x, column.y), slice, 0)
            + textureLoad(cells_to_sum, vec2u(column.x, before.y), slice, 0)
            + textureLoad(cells_to_sum, vec2u(column.x, after.y), slice, 0)).rgb;
        textureStore(sums, column, slice, vec4f(clamp_radiance(sum), 1.0));
    }
}
