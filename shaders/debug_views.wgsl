// What the forward pass draws when `view` is not `lit`. Colours are for display; counts go through the heat palette.

fn debug_color(surface: Surface, depth: f32, found: Lists) -> vec3f {
    switch shading.view_mode {
        case VIEW_DEPTH: {
            return vec3f(1.0 - 0.95 * saturate(slice_at(depth) / f32(shading.grid.z)));
        }
        case VIEW_NORMALS: {
            return 0.5 + 0.5 * surface.normal;
        }
        case VIEW_SLICES: {
            let hue = 0.5 + 0.4 * cos(2.4 * f32(slice_index(depth)) + vec3f(0.0, 2.1, 4.2));
            return hue * (0.6 + 0.4 * abs(dot(surface.geometric_normal, surface.to_eye)));
        }
        case VIEW_LIGHTS: {
            return vec3f(min(f32(found.lights.y - found.lights.x), MAX_STORED_RADIANCE));
        }
        case VIEW_DECALS: {
            return vec3f(f32(found.decals.y - found.decals.x));
        }
        case VIEW_PROBES: {
            return vec3f(f32(found.probes.y - found.probes.x));
        }
        case VIEW_LIGHT_COUNTS: {
            return light_counts(surface.position, in_batch(found.lights));
        }
        default: {
            // Overdraw: the blend state adds these up.
            return vec3f(1.0);
        }
    }
}

/// The point and spot lights that the shading loop visits, as two digits in x and y, and in z those whose volume
/// holds the point.
fn light_counts(position: vec3f, list: vec2u) -> vec3f {
    var reaching = 0u;
    for (var entry = list.x; entry < list.y; entry++) {
        let light = listed(entry);
        let to_position = lights[light].position - position;
        let is_in_range = dot(to_position, to_position) < lights[light].range_squared;
        reaching += u32(is_in_range && cone_window(light, normalize(to_position)) > 0.0);
    }
    let visited = max(list.x, list.y) - list.x;
    return vec3f(vec3u(visited % COUNT_RADIX, visited / COUNT_RADIX, reaching));
}
