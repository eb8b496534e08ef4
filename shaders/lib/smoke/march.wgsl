// Marches a pixel's ray through the smoke, slice by slice of its cluster lists. The density is read at full resolution,
// and the light from the coarser volume that smoke.wgsl has filled.

import package::bindings::camera::camera;
import package::bindings::lighting::{shading, smoke_boxes};
import package::constants::FOG_SLICES;
import package::lib::camera::{depth_of, project, unproject, view_ray};
import package::lib::fog::sample_fog_volume;
import package::lib::guarded::positive;
import package::lib::smoke::density::{BoxRay, cell_place, end_of_empty_space, has_grid, ray_in_box, sample_grid};
import package::lib::smoke::lists::{is_smoke_in_view, listed_smoke, smoke_list, smoke_slice_end};
import package::lib::smoke::slices::smoke_slice_at;

/// In a box, a ray takes one step for each voxel that it crosses, or this many for each slice of light if that is more.
const STEPS_PER_SLICE: f32 = 1.5;
const MIN_STEPS: f32 = 8.0;
const MAX_STEPS: f32 = 1024.0;
/// Behind this optical depth of a grid, nothing shows.
const OPAQUE_DEPTH: f32 = 12.0;
/// Stands for an optical depth that lets nothing through, however bright.
const ENDLESS_DEPTH: f32 = 80.0;

/// How many steps all the rays of this thread have taken.
var<private> smoke_steps: u32;

struct PixelRay {
    uv: vec2f,
    /// The offset at which it starts.
    start: vec3f,
    direction: vec3f,
}

/// The smoke along a stretch of the ray.
struct Layer {
    /// Exposed radiance.
    scattered: vec3f,
    optical_depth: f32,
    /// The distance along the ray, weighted as the scattered light is.
    weighted_distance: f32,
}

struct SmokeSeen {
    scattered: vec3f,
    transmittance: f32,
    mean_offset: vec3f,
}

fn opacity_of(layer: Layer) -> f32 {
    return 1.0 - exp(-layer.optical_depth);
}

fn in_order(front: Layer, back: Layer) -> Layer {
    let transmittance = exp(-front.optical_depth);
    return Layer(
        front.scattered + transmittance * back.scattered,
        front.optical_depth + back.optical_depth,
        front.weighted_distance + transmittance * back.weighted_distance,
    );
}

/// For two layers that fill the same stretch. Each has a say in proportion to its optical depth.
fn intermingled(one: Layer, other: Layer) -> Layer {
    let optical_depth = one.optical_depth + other.optical_depth;
    let shares = vec2f(one.optical_depth / max(opacity_of(one), 1e-6), other.optical_depth / max(opacity_of(other), 1e-6))
        * (1.0 - exp(-optical_depth)) / positive(optical_depth);
    let weighted_distance = dot(shares, vec2f(one.weighted_distance, other.weighted_distance));
    return Layer(shares.x * one.scattered + shares.y * other.scattered, optical_depth, weighted_distance);
}

fn slice_along(pixel: PixelRay, distance: f32) -> f32 {
    return smoke_slice_at(depth_of(pixel.start + distance * pixel.direction));
}

/// The exposed radiance that opaque white smoke would show at a point of the ray. It lies in the layers after the fog's.
fn light_in_smoke(pixel: PixelRay, distance: f32) -> vec3f {
    return sample_fog_volume(pixel.uv, f32(FOG_SLICES) + slice_along(pixel, distance));
}

/// The steps divide the ray's whole way through the box. So they lie in the same places whichever part of it is asked
/// for, and whichever of them are skipped. `depth_before` is the optical depth in front of this stretch.
fn march_box(id: u32, pixel: PixelRay, ray: BoxRay, start: f32, end: f32, depth_before: f32) -> Layer {
    let voxels_crossed = length(ray.line.direction * vec3f(smoke_boxes[id].grid_size)) * (ray.exit - ray.entry);
    let slices_crossed = slice_along(pixel, ray.exit) - slice_along(pixel, ray.entry);
    let step_count = clamp(ceil(max(voxels_crossed, STEPS_PER_SLICE * slices_crossed)), MIN_STEPS, MAX_STEPS);
    let step_metres = positive((ray.exit - ray.entry) / step_count);

    var layer = Layer();
    var step = floor((start - ray.entry) / step_metres);
    while step < step_count && ray.entry + step * step_metres < end {
        smoke_steps++;
        let step_start = max(ray.entry + step * step_metres, start);
        let metres = max(min(ray.entry + (step + 1.0) * step_metres, end) - step_start, 0.0);
        var density = smoke_boxes[id].density;
        var next_step = step + 1.0;
        if has_grid(id) {
            let place = cell_place(id, ray, ray.entry + (step + 0.5) * step_metres);
            let sample = sample_grid(id, place);
            density *= sample.value;
            if sample.empty_side != 0u && shading.skips_empty_smoke != 0u {
                let exit = end_of_empty_space(id, ray, place, sample);
                next_step = max(next_step, ceil((exit - ray.entry) / step_metres - 0.5));
            }
        }
        if density > 0.0 {
            // In thick smoke, all that is seen of a step lies within one mean free path of its start.
            let distance = step_start + min(0.5 * metres, 1.0 / positive(density));
            let opacity = 1.0 - exp(-density * metres);
            layer = in_order(layer, Layer(opacity * light_in_smoke(pixel, distance), density * metres, opacity * distance));
            if has_grid(id) && depth_before + layer.optical_depth > OPAQUE_DEPTH {
                layer.optical_depth = ENDLESS_DEPTH;
                break;
            }
        }
        step = next_step;
    }
    layer.scattered *= smoke_boxes[id].color;
    return layer;
}

/// The boxes of one cluster come in no order. One that lies wholly before or behind the others is put there.
fn march_slice(slice: u32, pixel: PixelRay, start: f32, end: f32, depth_before: f32) -> Layer {
    let list = smoke_list(pixel.uv, slice);
    var all_boxes = Layer();
    var filled_start = end;
    var filled_end = start;
    for (var entry = list.start; entry < list.end; entry++) {
        let id = listed_smoke(entry);
        let ray = ray_in_box(id, (camera.eye - smoke_boxes[id].center) + pixel.start, pixel.direction);
        let own_start = max(ray.entry, start);
        let own_end = min(ray.exit, end);
        if own_start >= own_end {
            continue;
        }
        let layer = march_box(id, pixel, ray, own_start, own_end, depth_before);
        if own_start >= filled_end {
            all_boxes = in_order(all_boxes, layer);
        } else if own_end <= filled_start {
            all_boxes = in_order(layer, all_boxes);
        } else {
            all_boxes = intermingled(all_boxes, layer);
        }
        filled_start = min(filled_start, own_start);
        filled_end = max(filled_end, own_end);
    }
    return all_boxes;
}

/// Slices keep several boxes in order. One box alone needs none, and is marched through all that list only it at once.
fn last_slice_alike(uv: vec2f, first: u32) -> u32 {
    let list = smoke_list(uv, first);
    var last = first;
    while list.end == list.start + 1u && last < shading.smoke_grid.size.z {
        let next = smoke_list(uv, last + 1u);
        if next.end != next.start + 1u || listed_smoke(next.start) != listed_smoke(list.start) {
            break;
        }
        last++;
    }
    return last;
}

/// The smoke between the eye and a point. An orthographic view has no eye, and starts at its near plane.
fn smoke_before(offset: vec3f) -> SmokeSeen {
    let direction = view_ray(offset).direction;
    let depth_per_metre = positive(depth_of(direction));
    let point = project(offset);
    let first_depth = select(0.0, camera.near, shading.smoke_grid.is_orthographic != 0u);
    let pixel = PixelRay(point.uv, unproject(point.uv, first_depth), direction);
    let reach = (min(point.depth, shading.smoke_run_ends.w) - first_depth) / depth_per_metre;

    var so_far = Layer();
    var start = 0.0;
    for (var slice = 0u; is_smoke_in_view() && slice <= shading.smoke_grid.size.z && start < reach; slice++) {
        slice = last_slice_alike(pixel.uv, slice);
        let end = min((smoke_slice_end(slice) - first_depth) / depth_per_metre, reach);
        if so_far.optical_depth < ENDLESS_DEPTH {
            so_far = in_order(so_far, march_slice(slice, pixel, start, end, so_far.optical_depth));
        }
        start = max(start, end);
    }
    let mean_distance = so_far.weighted_distance / max(opacity_of(so_far), 1e-6);
    return SmokeSeen(so_far.scattered, exp(-so_far.optical_depth), pixel.start + mean_distance * direction);
}
