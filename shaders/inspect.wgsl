// Explains one pixel, which the scissor selects, with the forward pass's own functions.

struct InspectedPixel {
    position: vec3f,
    instance: u32,
    normal: vec3f,
    alpha: f32,
    base_color: vec3f,
    roughness: f32,
    cluster: vec3u,
    metallic: f32,
    is_unlit: u32,
    entry_count: u32,
    padding: vec2u,
}

struct InspectedEntry {
    /// A light's radiance toward the eye. For a decal or a probe, its share of the surface in every channel.
    given: vec3f,
    /// `| the point is in its volume : 1 | ENTRY_* : 3 | number : 28 |`
    label: u32,
}

struct Findings {
    /// The bits of the nearest depth, which sort as the depths do.
    nearest: atomic<u32>,
    is_claimed: atomic<u32>,
    @align(16) pixel: InspectedPixel,
    entries: array<InspectedEntry>,
}

@group(3) @binding(0) var<storage, read_write> findings: Findings;

fn is_solid_here(fragment: Fragment, alpha: f32) -> bool {
    return masked_samples(fragment, alpha) != 0u && (fragment.emissive_and_cutoff.w >= 0.0 || alpha > 0.0);
}

/// Drawn twice. The first time finds the nearest depth, and the second time its instance.
@fragment
fn find(fragment: Fragment) {
    let depth = bitcast<u32>(fragment.clip.z);
    if is_solid_here(fragment, base_color_of(fragment).a) && atomicMax(&findings.nearest, depth) == depth {
        findings.pixel.instance = fragment.instance + 1u;
    }
}

fn note(kind: u32, id: u32, is_inside: bool, given: vec3f) {
    if findings.pixel.entry_count < arrayLength(&findings.entries) {
        findings.entries[findings.pixel.entry_count] = InspectedEntry(given, u32(is_inside) << 31u | kind << 28u | id);
    }
    findings.pixel.entry_count++;
}

fn first_entries(list: vec2u) -> vec2u {
    return vec2u(list.x, min(list.y, list.x + MOST_INSPECTED_ENTRIES));
}

fn note_lists(surface: Surface, found: Lists) {
    let brdf = brdf_of(surface);
    let is_lit = f32(!surface.is_unlit);
    for (var entry = found.lights.x; entry < first_entries(found.lights).y; entry++) {
        let alone = vec2u(entry, entry + 1u);
        note(ENTRY_LIGHT, listed(entry), light_counts(surface.position, alone).z > 0.0, is_lit * local_light(surface, brdf, alone));
    }
    for (var rank = 0u; has(FEATURE_DIRECTIONAL) && rank < shading.directional_count; rank++) {
        note(ENTRY_DIRECTIONAL, rank, true, is_lit * directional_light(surface, brdf, rank));
    }
    for (var entry = found.decals.x; has(FEATURE_DECALS) && entry < first_entries(found.decals).y; entry++) {
        let decal = decals[listed(entry)];
        let is_inside = max_component(abs((surface.position - decal.center) * mat3x3f(decal.x_axis, decal.y_axis, decal.z_axis))) <= 0.5;
        note(ENTRY_DECAL, listed(entry), is_inside, vec3f(f32(is_inside) * decal_strength(decal, surface.geometric_normal)));
    }
    var unclaimed = 1.0;
    for (var entry = found.probes.x; has(FEATURE_PROBES) && entry < first_entries(found.probes).y; entry++) {
        let probe = probes[listed(entry)];
        let axes = mat3x3f(probe.x_axis, probe.y_axis, probe.z_axis);
        let half_size = vec3f(probe.half_width, probe.half_height, probe.half_depth);
        let weight = probe_weight((surface.position - probe.center) * axes, surface.geometric_normal * axes, half_size);
        let share = unclaimed * weight * f32(probe.radiance_scale != 0.0);
        note(ENTRY_PROBE, listed(entry), weight > 0.0, vec3f(share));
        unclaimed -= share;
    }
}

fn note_visits(kind: u32, list: vec2u) {
    for (var entry = list.x; entry < first_entries(list).y; entry++) {
        note(ENTRY_VISITED + kind, listed(entry), false, vec3f(0.0));
    }
}

/// Draws the one instance that `find` found.
@fragment
fn explain(fragment: Fragment, @builtin(front_facing) is_front: bool) {
    let base_color = base_color_of(fragment);
    let visited = lists_at(fragment.offset, true);
    let surface = painted_surface(fragment, fragment, is_front, base_color.rgb, visited.decals);
    let is_nearest = is_solid_here(fragment, base_color.a) && bitcast<u32>(fragment.clip.z) == atomicLoad(&findings.nearest);
    // Two triangles may tie, and only one may write.
    if !is_nearest || atomicExchange(&findings.is_claimed, 1u) != 0u {
        return;
    }
    let place = project(fragment.offset);
    findings.pixel = InspectedPixel(
        surface.position,
        fragment.instance + 1u,
        surface.normal,
        select(1.0, saturate(base_color.a), fragment.emissive_and_cutoff.w < 0.0),
        surface.base_color,
        surface.roughness,
        vec3u(tile_at(place.xy, shading.grid.xy), slice_index(place.z)),
        surface.metallic,
        u32(surface.is_unlit),
        0u,
        vec2u(0u),
    );
    note_lists(surface, lists_at(fragment.offset, false));
    note_visits(ENTRY_LIGHT, visited.lights);
    note_visits(ENTRY_DECAL, visited.decals);
    note_visits(ENTRY_PROBE, visited.probes);
}
