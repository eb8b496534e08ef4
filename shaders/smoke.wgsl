// Lights the smoke. Each cell of a grid over the view gets the radiance that opaque white smoke would scatter from there
// toward the eye: that of the clustered lights, less their shadows and the smoke's own.

import package::bindings::camera::camera;
import package::bindings::fog_scatter::cells;
import package::bindings::lighting::{lights, shading, smoke_boxes};
import package::constants::FOG_SLICES;
import package::lib::beams::{BeamSearch, beam_part_count, is_narrow_beam, may_meet_beam};
import package::lib::camera::{half_extent_at, unproject, view_ray};
import package::lib::clusters::{in_batch, is_first_batch, listed_item, lists_at};
import package::lib::color::clamp_radiance;
import package::lib::fog::phase;
import package::lib::guarded::positive;
import package::lib::light_shapes::{ToLight, extent_of, foreshortening, to_light_center};
import package::lib::lights::{cone_attenuation, directional_light_color, local_light_color, range_attenuation};
import package::lib::math::square;
import package::lib::random::even_point;
import package::lib::shadows::receiver_in_air;
import package::lib::smoke::density::{box_axes, optical_depth_toward};
import package::lib::smoke::lists::{listed_smoke, smoke_list};
import package::lib::smoke::slices::depth_in_smoke_slice;
import package::standalone::cluster_lists::{ClusterList, cluster_slice};

/// With more boxes than this in the scene, only those near a cell shadow it.
const MAX_FAR_SHADOWS: u32 = 16u;

struct Cell {
    offset: vec3f,
    /// Of the view ray through it.
    direction: vec3f,
    half_width: f32,
    /// How far away the cell's light is still blended in.
    reach: f32,
    boxes: ClusterList,
    /// The place in a box that is nearest to the cell. Rays toward the lights start there, or a cell just outside a box
    /// would have none of its shadow, and light up its face.
    within_smoke: vec3f,
}

fn is_near(cell: Cell, id: u32) -> bool {
    let axes = box_axes(id);
    let margin = cell.reach * vec3f(length(axes[0]), length(axes[1]), length(axes[2]));
    return all(abs((camera.eye + cell.offset - smoke_boxes[id].center) * axes) <= 0.5 + margin);
}

/// The way to the nearest of the boxes that are near a cell, and in `w` its length. That is negative if there is none.
fn way_to_smoke(cell: Cell) -> vec4f {
    var nearest = vec4f(-1.0);
    for (var entry = cell.boxes.start; entry < cell.boxes.end; entry++) {
        let id = listed_smoke(entry);
        let axes = box_axes(id);
        let place = (camera.eye + cell.offset - smoke_boxes[id].center) * axes;
        let squared_lengths = vec3f(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]));
        let way = axes * ((clamp(place, vec3f(-0.499), vec3f(0.499)) - place) / max(squared_lengths, vec3f(1e-30)));
        if is_near(cell, id) && (nearest.w < 0.0 || length(way) < nearest.w) {
            nearest = vec4f(way, length(way));
        }
    }
    return nearest;
}

/// The share of a light that gets through the smoke, and then turns toward the eye, per steradian.
fn scattered_share(cell: Cell, aim: ToLight) -> f32 {
    let takes_all = shading.smoke_count <= MAX_FAR_SHADOWS;
    var optical_depth = 0.0;
    for (var number = 0u; number < select(cell.boxes.end - cell.boxes.start, shading.smoke_count, takes_all); number++) {
        var id = number;
        if !takes_all {
            id = listed_smoke(cell.boxes.start + number);
        }
        if takes_all || is_near(cell, id) {
            optical_depth += optical_depth_toward(id, cell.within_smoke, aim.direction, aim.distance);
        }
    }
    return exp(-optical_depth) * phase(dot(aim.direction, cell.direction));
}

/// This takes either the narrow beams, or all the others.
fn from_local_lights(cell: Cell, takes_beams: bool) -> vec3f {
    let position = camera.eye + cell.offset;
    let list = in_batch(lists_at(cell.offset).lights);
    var radiance = vec3f(0.0);
    for (var entry = list.start; entry < list.end; entry++) {
        let light = listed_item(entry);
        if is_narrow_beam(light) != takes_beams {
            continue;
        }
        let aim = to_light_center(light, position);
        let attenuation = range_attenuation(light, square(aim.distance)) * cone_attenuation(light, aim.direction);
        if attenuation <= 0.0 {
            continue;
        }
        // The widths of the cell and of the light keep a lamp within the smoke from making one cell flash.
        let distance_squared = square(aim.distance) + 2.0 * square(cell.half_width) + 0.5 * square(extent_of(light));
        let falloff = attenuation * foreshortening(light, aim.direction) / positive(distance_squared);
        let color = local_light_color(light, receiver_in_air(position, aim.direction));
        if any(color > vec3f(0.0)) {
            radiance += color * falloff * scattered_share(cell, aim);
        }
    }
    return radiance;
}

/// As in the fog, the environment's mean radiance reaches everywhere. That stands in for light that has scattered often.
fn from_afar(cell: Cell) -> vec3f {
    let position = camera.eye + cell.offset;
    var radiance = shading.environment_mean;
    for (var index = 0u; index < shading.directional_count; index++) {
        let light = shading.light_count + index;
        let aim = to_light_center(light, position);
        let color = directional_light_color(light, receiver_in_air(position, aim.direction));
        if any(color > vec3f(0.0)) {
            radiance += color * scattered_share(cell, aim);
        }
    }
    return radiance;
}

@compute @workgroup_size(8, 8, 1)
fn light_smoke(@builtin(global_invocation_id) id: vec3u) {
    let columns = textureDimensions(cells);
    if any(id.xy >= columns) {
        return;
    }
    let uv = (vec2f(id.xy) + 0.5) / vec2f(columns);
    let depth = depth_in_smoke_slice(id.z, 0.5);
    let next_depth = depth_in_smoke_slice(id.z, 1.5);
    let width = 2.0 * half_extent_at(next_depth) / vec2f(columns);

    var cell: Cell;
    cell.offset = unproject(uv, depth);
    cell.direction = view_ray(cell.offset).direction;
    cell.half_width = 0.5 * width.x;
    cell.reach = length(width) + distance(cell.offset, unproject(uv, next_depth));
    cell.boxes = smoke_list(uv, cluster_slice(shading.smoke_grid, depth));

    var radiance = vec3f(0.0);
    let way = way_to_smoke(cell);
    if way.w >= 0.0 {
        cell.within_smoke = camera.eye + cell.offset + way.xyz;
        if is_first_batch() {
            radiance = from_afar(cell);
        }
        // After the middle of the cell has had the other lights, each part of it is tested for beams.
        let part_count = beam_part_count();
        var search = BeamSearch(camera.eye + cell.offset, cell.reach, 0u, 0u, false);
        for (var part = 0u; part <= part_count; part++) {
            var share = 1.0;
            if part > 0u {
                share = 1.0 / f32(max(part_count, 1u));
                let part_uv = (vec2f(id.xy) + even_point(id.z * part_count + part, vec2u(0u))) / vec2f(columns);
                cell.offset = unproject(part_uv, depth_in_smoke_slice(id.z, (f32(part) - 0.5) * share));
            }
            if part == 0u || may_meet_beam(&search, cell.offset) {
                radiance += share * from_local_lights(cell, part > 0u);
            }
        }
    }
    textureStore(cells, id.xy, FOG_SLICES + id.z, vec4f(clamp_radiance(radiance * shading.exposure), 1.0));
}
