// Lights the fog, one cell at a time, from the same cluster lists as surfaces.

@group(2) @binding(0) var fog_cells: texture_storage_2d_array<rgba16float, write>;

const SHAFT_SAMPLES: f32 = 3.0;

/// Slices grow with the square of their number, so that the near ones are thin.
fn fog_depth(slices_before: f32) -> f32 {
    return mix(camera.near, shading.fog_far, square(slices_before / shading.fog_slices));
}

/// Henyey-Greenstein.
fn phase(cos_angle: f32) -> f32 {
    let g = shading.fog_anisotropy;
    let base = 1.0 + g * g - 2.0 * g * cos_angle;
    return (1.0 - g * g) / (4.0 * PI * base * sqrt(base));
}

/// Stores the exposed light that a cell scatters toward the eye, dimmed by the fog in front of it.
@compute @workgroup_size(8, 8, 1)
fn light_cells(@builtin(global_invocation_id) cell: vec3u) {
    let size = textureDimensions(fog_cells);
    if any(cell.xy >= size) {
        return;
    }
    let uv = (vec2f(cell.xy) + 0.5) / vec2f(size);
    let entering = offset_at(uv, fog_depth(f32(cell.z)));
    let leaving = offset_at(uv, fog_depth(f32(cell.z) + 1.0));
    let offset = 0.5 * (entering + leaving);
    let position = camera.eye + offset;
    let sight = sight_line(offset);
    let half_length = 0.5 * distance(entering, leaving);
    let half_width = half_extent_at(dot(offset, camera.forward)).x / f32(size.x);

    var arriving = vec3f(0.0);
    let list = in_batch(lists_at(offset, false).lights);
    for (var entry = list.x; entry < list.y; entry++) {
        let light = listed(entry);
        let to_position = lights[light].position - position;
        let distance_squared = dot(to_position, to_position);
        if distance_squared >= lights[light].range_squared {
            continue;
        }
        let to_light = normalize_or(to_position, sight.xyz);
        let window = range_window(light, distance_squared) * cone_window(light, to_light);
        if window <= 0.0 {
            continue;
        }
        // The mean of 1 / d² along the cell, in closed form; a single sample would flicker as a light passes.
        let along = dot(to_position, sight.xyz);
        let aside = sqrt(max(distance_squared - square(along), 0.0) + 2.0 * square(half_width));
        let falloff = atan2(2.0 * half_length * aside, square(aside) + square(along) - square(half_length)) / (2.0 * half_length * aside);
        let color = local_color(light, Receiver(position, vec3f(0.0), to_light, true));
        arriving += color * (window * falloff * phase(dot(to_light, sight.xyz)));
    }
    for (var i = 0u; i < shading.directional_count && is_first_batch(); i++) {
        let light = shading.light_count + i;
        // Such a light needs no list, so the whole length of the cell can be sampled, which keeps its shafts smooth.
        let to_light = -lights[light].cone_axis;
        for (var step = 0.5; step < SHAFT_SAMPLES; step += 1.0) {
            let receiver = Receiver(camera.eye + mix(entering, leaving, step / SHAFT_SAMPLES), vec3f(0.0), to_light, true);
            arriving += directional_color(light, receiver) * (phase(dot(to_light, sight.xyz)) / SHAFT_SAMPLES);
        }
    }

    let share = exp(-shading.fog_density * (sight.w - half_length)) - exp(-shading.fog_density * (sight.w + half_length));
    textureStore(fog_cells, cell.xy, cell.z, vec4f(storable(arriving * share * shading.exposure), 1.0));
}
