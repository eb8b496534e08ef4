// What surfaces show when `view` is not `lit`. Colours are for display; counts go through the heat palette later.

import package::bindings::lighting::shading;
import package::constants::{COUNT_RADIX, VIEW_LIGHT_COUNTS};
import package::feature;
import package::lib::camera::depth_of;
import package::lib::clusters::{in_batch, listed_item};
import package::lib::color::{MAX_STORED_RADIANCE, srgb_from_linear};
import package::lib::features::has;
import package::lib::ground::is_ground;
import package::lib::lights::light_reaches;
import package::lib::screen::light::{screen_diffuse, screen_visibility};
import package::lib::smoke::march::{smoke_before, smoke_steps};
import package::lib::surface::Surface;
import package::standalone::cluster_lists::{ClusterList, ClusterLists, cluster_slice, cluster_slice_position};
import package::vertex::mesh::Fragment;
import package::view_mode;

fn debug_color(surface: Surface, fragment: Fragment, lists: ClusterLists) -> vec3f {
    let offset = fragment.offset;
    let depth = depth_of(offset);
    switch shading.view_mode {
        case view_mode::DEPTH: {
            let share_of_grid = saturate(cluster_slice_position(shading.grid, depth) / f32(shading.grid.size.z));
            return vec3f(1.0 - 0.95 * share_of_grid);
        }
        case view_mode::NORMALS: {
            return 0.5 + 0.5 * surface.normal;
        }
        case view_mode::ALBEDO: {
            return srgb_from_linear(saturate(surface.base_color));
        }
        case view_mode::ROUGHNESS: {
            return vec3f(surface.roughness);
        }
        case view_mode::SLICES: {
            // Steps of the golden angle keep neighbouring slices far apart in hue.
            let hue = 0.5 + 0.4 * cos(2.4 * f32(cluster_slice(shading.grid, depth)) + vec3f(0.0, 2.1, 4.2));
            return hue * (0.6 + 0.4 * abs(dot(surface.geometric_normal, surface.to_eye)));
        }
        case view_mode::TERRAIN_LOD: {
            let relief = 0.65 + 0.35 * dot(surface.geometric_normal, vec3f(0.48, 0.64, 0.6));
            return relief * select(vec3f(0.5), level_color(fragment.uv_sets.z), is_ground(fragment.object));
        }
        case view_mode::LIGHTS: {
            return vec3f(min(f32(lists.lights.end - lists.lights.start), MAX_STORED_RADIANCE));
        }
        case view_mode::DECALS: {
            return vec3f(f32(lists.decals.end - lists.decals.start));
        }
        case view_mode::PROBES: {
            return vec3f(f32(lists.probes.end - lists.probes.start));
        }
        case view_mode::AO: {
            return vec3f(screen_visibility());
        }
        case view_mode::VOXELS: {
            return screen_diffuse().rgb;
        }
        case view_mode::SMOKE_STEPS: {
            if has(feature::SMOKE) {
                _ = smoke_before(offset);
            }
            return vec3f(min(f32(smoke_steps), MAX_STORED_RADIANCE));
        }
        case VIEW_LIGHT_COUNTS: {
            return light_counts(surface.position, in_batch(lists.lights));
        }
        default: {
            // Overdraw: the blend state adds these up.
            return vec3f(1.0);
        }
    }
}

/// As `depth_color` in src/render/tools/debug/line_list.rs has it.
fn level_color(level: f32) -> vec3f {
    let ramps = saturate(abs(6.0 * fract(0.13 * level + vec3f(0.0, 2.0, 1.0) / 3.0) - 3.0) - 1.0);
    return mix(ramps * ramps, vec3f(1.0), 0.25);
}

/// In x and y, the two digits of the number of lights that the shading loop visits. In z, how many of them reach the point.
fn light_counts(position: vec3f, list: ClusterList) -> vec3f {
    var reaching = 0u;
    for (var entry = list.start; entry < list.end; entry++) {
        reaching += u32(light_reaches(listed_item(entry), position));
    }
    let visited = max(list.start, list.end) - list.start;
    return vec3f(vec3u(visited % COUNT_RADIX, visited / COUNT_RADIX, reaching));
}
