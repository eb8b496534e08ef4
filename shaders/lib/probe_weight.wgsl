// How strongly a probe lights a surface, by where that lies in the probe's box.
//
// A probe fades toward the faces of its box, but not toward a wall, so that the corners of its room are fully lit.
// Toward another probe it fades in that probe's favour alone, so that no sky shows between the two.

import package::constants::{PROBE_FACE_CELLS, PROBE_FADE_PERCENT};
import package::lib::guarded::{TINY, positive};
import package::lib::math::{min_component, square};
import package::lib::records::Probe;
import package::lib::surface::Surface;

/// Both are 0 outside the box, and rise to 1 inside.
struct ProbeWeight {
    against_probes: f32,
    against_environment: f32,
}

fn probe_axes(probe: Probe) -> mat3x3f {
    return mat3x3f(probe.x_axis, probe.y_axis, probe.z_axis);
}

fn probe_half_size(probe: Probe) -> vec3f {
    return vec3f(probe.half_width, probe.half_height, probe.half_depth);
}

/// How many cells lie between a position and the nearest cell whose bit is set. With no bit set, that is over 30.
fn cells_to_nearest(bits: u32, position: f32) -> f32 {
    let cell = min(u32(position), PROBE_FACE_CELLS - 1u);
    let within_cell = position - f32(cell);
    let ahead = f32(countTrailingZeros(bits >> cell)) - within_cell;
    let behind = f32(countLeadingZeros(bits << (31u - cell))) - (1.0 - within_cell);
    return max(min(ahead, behind), 0.0);
}

/// 1 within some cells of a face, and 0 from half a fade's width outside them. The vectors are in fade widths.
fn nearness_to(cells: u32, position: vec2f, face_half_size: vec2f) -> f32 {
    let cell_size = max(2.0 * face_half_size / f32(PROBE_FACE_CELLS), vec2f(TINY));
    let in_cells = (position + face_half_size) / cell_size;
    let gap = vec2f(cells_to_nearest(cells & 0xffffu, in_cells.x), cells_to_nearest(cells >> 16u, in_cells.y));
    return 1.0 - smoothstep(0.0, 0.5, length(gap * cell_size));
}

/// The fade toward the nearer of two opposite faces. The vectors are in fade widths, with z across the faces.
fn face_weight(faces: vec4u, position: vec3f, half_size: vec3f, normal_z: f32) -> ProbeWeight {
    let open_cells = select(faces.x, faces.z, position.z > 0.0);
    let shared_cells = select(faces.y, faces.w, position.z > 0.0);
    let cos_outward = normal_z * sign(position.z);
    let depth_inside = half_size.z - abs(position.z);
    // A floor that lies on a face and looks inward is fully lit. The far side of a wall, which looks outward, is not.
    let looks_inward = square(saturate(-cos_outward));
    let looks_outward = square(saturate(cos_outward));
    let faded = smoothstep(0.0, 1.0, depth_inside + looks_inward);
    let kept = smoothstep(0.0, 1.0, depth_inside + 1.0 - looks_outward);

    let among_probes = mix(kept, faded, nearness_to(open_cells, position.xy, half_size.xy));
    let over_environment = mix(among_probes, kept, nearness_to(shared_cells, position.xy, half_size.xy));
    return ProbeWeight(among_probes, over_environment);
}

fn probe_weight(probe: Probe, surface: Surface) -> ProbeWeight {
    let fade_metres = f32(PROBE_FADE_PERCENT) / 100.0 * 2.0 * min_component(probe_half_size(probe));
    let fades_per_metre = 1.0 / positive(fade_metres);
    let position = (surface.position - probe.center) * probe_axes(probe) * fades_per_metre;
    let half_size = probe_half_size(probe) * fades_per_metre;
    let depth_inside = min_component(half_size - abs(position));
    if depth_inside < 0.0 {
        return ProbeWeight(0.0, 0.0);
    }
    if depth_inside >= 1.0 {
        return ProbeWeight(1.0, 1.0);
    }

    let normal = surface.geometric_normal * probe_axes(probe);
    let x = face_weight(probe.x_faces, position.yzx, half_size.yzx, normal.x);
    let y = face_weight(probe.y_faces, position.zxy, half_size.zxy, normal.y);
    let z = face_weight(probe.z_faces, position, half_size, normal.z);

    let against_environment = x.against_environment * y.against_environment * z.against_environment;
    let against_probes = x.against_probes * y.against_probes * z.against_probes;
    // Where two boxes just touch, both have faded away, and a trace must be left to scale up.
    return ProbeWeight(max(against_probes, 1e-4 * against_environment), against_environment);
}

/// The probes' shares add up to `claimed`. This scales them up to `covered`, the largest weight against the environment.
fn probe_boost(claimed: f32, covered: f32) -> f32 {
    return max(covered / positive(claimed), 1.0);
}
