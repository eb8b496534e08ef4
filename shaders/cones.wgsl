// Gathers indirect light. One pixel of each cell of the picture traces a few cones in every frame, and adds what they find
// to what its surface has gathered in the frames before.

import package::bindings::camera::camera;
import package::bindings::lighting::shading;
import package::bindings::screen::{destination, screen, source};
import package::constants::MATTE_ROUGHNESS_PERCENT;
import package::lib::camera::{depth_of, linear_depth, pixel_metres_at, previous_place, unproject, view_ray};
import package::lib::color::brightness;
import package::lib::directions::{Microfacets, draw_cosine, draw_visible_normal};
import package::lib::guarded::{positive, safe_sqrt};
import package::lib::math::{basis_around, square};
import package::lib::random::{even_point, hash};
import package::lib::rays::hits::Ray;
import package::lib::screen::cells::{GEOMETRY_LAYER, Gathered, add_weighted, load_gathered, scaled, store_gathered};
import package::lib::screen::surface::{ScreenSurface, cell_counts, cell_place_of, pixel_of_cell, surface_of_cell};
import package::lib::shadow_rays::{leaving_surface, lifted_position};
import package::lib::voxels::cones::{DIFFUSE_CONE_WIDTH, sky_in_cone, trace_cone};
import package::lib::voxels::lookup::light_on_surface;

/// While the picture changes, a cell is a blend of about this many frames.
const FRAMES_IN_MOTION: f32 = 8.0;

fn ray_from(surface: ScreenSurface, direction: vec3f) -> Ray {
    var ray: Ray;
    ray.origin = lifted_position(surface.offset, surface.geometric_normal);
    ray.direction = direction;
    return leaving_surface(ray, surface.offset);
}

fn specular_direction(surface: ScreenSurface, random: vec2f) -> vec3f {
    let direction = view_ray(surface.offset).direction;
    let facets = Microfacets(basis_around(surface.normal), vec2f(square(surface.roughness)));
    let reflected = reflect(direction, draw_visible_normal(facets, -direction, random));
    // What would point into the surface is mirrored back out of it.
    return select(reflected, reflect(reflected, surface.geometric_normal), dot(reflected, surface.geometric_normal) < 0.0);
}

/// The diffuse cones, and then one for the specular lobe. One loop serves both, so the traversal is compiled only once.
fn trace_cones(cell: vec2i, surface: ScreenSurface, old_diffuse: vec3f) -> Gathered {
    let key = hash(u32(cell.x) + hash(u32(cell.y)));
    let is_glossy = 100.0 * surface.roughness < f32(MATTE_ROUGHNESS_PERCENT);
    var gathered = Gathered();
    for (var cone = 0u; cone < shading.cone_count + u32(is_glossy); cone++) {
        let is_specular = cone == shading.cone_count;
        let number = select(shading.frames_since_cut * shading.cone_count + cone, shading.frames_since_cut, is_specular);
        let random = even_point(number, vec2u(key, hash(key)));
        let direction = select(draw_cosine(surface.geometric_normal, random), specular_direction(surface, random), is_specular);
        let width = select(DIFFUSE_CONE_WIDTH, min(square(surface.roughness), DIFFUSE_CONE_WIDTH), is_specular);
        let seen = trace_cone(ray_from(surface, direction), width);

        if is_specular {
            gathered.specular = vec4f(seen.radiance * shading.exposure + seen.unlit_albedo * old_diffuse, f32(seen.is_sky));
        } else {
            let exposed = select(seen.radiance, sky_in_cone(direction), seen.is_sky) * shading.exposure;
            let cosine = dot(direction, surface.geometric_normal);
            let aside = (direction - cosine * surface.geometric_normal) / max(cosine, 0.3);
            gathered.diffuse += vec4f(exposed, seen.unlit_albedo) / f32(shading.cone_count);
            gathered.slope += vec4f(brightness(exposed) * aside, 0.0) / f32(shading.cone_count);
        }
    }
    if !is_glossy {
        gathered.specular = vec4f(gathered.diffuse.rgb, 0.0);
    }
    return gathered;
}

fn exposed_anew(old: Gathered) -> Gathered {
    let gain = vec4f(vec3f(screen.history_gain), 1.0);
    return Gathered(old.diffuse * gain, old.specular * gain, old.slope * gain);
}

/// What the frames before have gathered on this surface. Its count of frames is 0 if they did not show it.
fn history_of(cell: vec2i, surface: ScreenSurface) -> Gathered {
    let depth = depth_of(surface.offset);
    let old_place = previous_place(unproject((vec2f(pixel_of_cell(cell)) + 0.5) / camera.size_pixels, depth));
    let place = cell_place_of(old_place.xy * camera.size_pixels - 0.5);
    let cos_slant = abs(dot(surface.geometric_normal, view_ray(surface.offset).direction));
    // The old depth is kept in a half float, whose steps are long in a deep orthographic view.
    let rounding_metres = abs(linear_depth(1.003 * old_place.z) - linear_depth(old_place.z));
    let across_cell_metres = f32(screen.cell_pixels + 1u) * pixel_metres_at(depth) / max(cos_slant, 0.05);
    let allowed_metres = across_cell_metres + rounding_metres + 0.01 * abs(depth);

    var sum = Gathered();
    var total = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let old_cell = vec2i(floor(place)) + vec2i(corner % 2, corner / 2);
        if any(old_cell < vec2i(0)) || any(old_cell >= cell_counts()) {
            continue;
        }
        let geometry = textureLoad(source, old_cell, GEOMETRY_LAYER, 0);
        let is_as_deep = abs(linear_depth(square(geometry.w)) - linear_depth(old_place.z)) < allowed_metres;
        if is_as_deep && dot(geometry.xyz, surface.geometric_normal) > 0.8 {
            let nearness = 1.0 - abs(vec2f(old_cell) - place);
            sum = add_weighted(sum, load_gathered(old_cell), nearness.x * nearness.y, nearness.x * nearness.y);
            total += nearness.x * nearness.y;
        }
    }
    let factor = select(0.0, 1.0 / positive(total), total * sign(screen.history_gain) > 0.01);
    return exposed_anew(scaled(sum, factor, factor));
}

fn with_new_cones(cell: vec2i, surface: ScreenSurface, old: Gathered) -> Gathered {
    let at_rest = f32(shading.frames_at_rest);
    let frames = min(old.slope.w + 1.0, FRAMES_IN_MOTION + at_rest);
    // A sharp reflection slides over its surface as the eye moves, and would smear.
    let specular_frames = min(frames, 2.0 + 2.0 * FRAMES_IN_MOTION * surface.roughness + at_rest);
    let share = 1.0 / positive(frames);
    let specular_share = 1.0 / positive(specular_frames);
    var blend = add_weighted(scaled(old, 1.0 - share, 1.0 - specular_share), trace_cones(cell, surface, old.diffuse.rgb), share, specular_share);
    blend.slope.w = frames;
    return blend;
}

@compute @workgroup_size(8, 8, 1)
fn gather_light(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if any(cell >= cell_counts()) {
        return;
    }
    let surface = surface_of_cell(cell);
    var gathered = Gathered();
    if surface.stored_depth > 0.0 {
        gathered = history_of(cell, surface);
        if shading.is_gathered == 0u || gathered.slope.w == 0.0 {
            gathered = with_new_cones(cell, surface, gathered);
        } else if all(camera.jitter_pixels == vec2f(0.0)) {
            // A picture that has had all its frames takes no more. A plain copy loses nothing to rounding.
            gathered = exposed_anew(load_gathered(cell));
        }
    }
    store_gathered(cell, gathered);
    let normal = surface.geometric_normal * f32(surface.stored_depth > 0.0);
    textureStore(destination, cell, GEOMETRY_LAYER, vec4f(normal, safe_sqrt(surface.stored_depth)));
}

/// For `view = "voxels"`: what a cone would find at each pixel's surface, if that were white.
@compute @workgroup_size(8, 8, 1)
fn show_voxels(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if all(cell < cell_counts()) {
        let surface = surface_of_cell(cell);
        let light = light_on_surface(lifted_position(surface.offset, surface.geometric_normal), surface.geometric_normal, 0.0);
        store_gathered(cell, Gathered(vec4f(light.rgb * shading.exposure, 0.0), vec4f(0.0), vec4f(0.0, 0.0, 0.0, 1.0)));
    }
}
