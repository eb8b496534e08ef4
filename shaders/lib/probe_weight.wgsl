// How strongly a probe lights a surface, by where that lies in the probe's box.
//
// A probe fades toward the faces of its box, but not toward a wall, so that the corners of its room are fully lit.
// Toward another probe it fades in that probe's favour alone, so that no sky shows between the two.

import package::constants::PROBE_FACE_CELLS;
import package::lib::guarded::positive;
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

/// 1 within a rectangle of a face's cells, and 0 from one fade's width outside it. The vectors are in fade widths.
fn nearness_to(rectangle: u32, position: vec2f, face_half_size: vec2f) -> f32 {
    let cells = (vec4u(rectangle) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(0xfu);
    let is_empty = cells.x > cells.z;
    let cell_size = 2.0 * face_half_size / f32(PROBE_FACE_CELLS);
    let low = vec2f(cells.xy) * cell_size - face_half_size;
    let high = vec2f(cells.zw + 1u) * cell_size - face_half_size;
    let gap = distance(position, clamp(position, low, max(low, high)));
    return select(1.0 - smoothstep(0.0, 1.0, gap), 0.0, is_empty);
}

/// The fade toward one face. The vectors are in fade widths, with z across the face.
fn face_weight(face: u32, position: vec3f, half_size: vec3f, cos_outward: f32) -> ProbeWeight {
    let depth_inside = half_size.z - abs(position.z);
    // A floor that lies on a face and looks inward is fully lit. The far side of a wall, which looks outward, is not.
    let looks_inward = square(saturate(-cos_outward));
    let looks_outward = square(saturate(cos_outward));
    let faded = smoothstep(0.0, 1.0, depth_inside + looks_inward);
    let kept = smoothstep(0.0, 1.0, depth_inside + 1.0 - looks_outward);

    let among_probes = mix(kept, faded, nearness_to(face & 0xffffu, position.xy, half_size.xy));
    let over_environment = mix(among_probes, kept, nearness_to(face >> 16u, position.xy, half_size.xy));
    return ProbeWeight(among_probes, over_environment);
}

fn probe_weight(probe: Probe, surface: Surface) -> ProbeWeight {
    let fades_per_metre = 1.0 / positive(probe.fade_metres);
    let position = (surface.position - probe.center) * probe_axes(probe) * fades_per_metre;
    let half_size = probe_half_size(probe) * fades_per_metre;
    let depth_inside = min_component(half_size - abs(position));
    if depth_inside < 0.0 {
        return ProbeWeight(0.0, 0.0);
    }
    if depth_inside >= 1.0 {
        return ProbeWeight(1.0, 1.0);
    }

    // Of the two faces on each axis, only the nearer matters.
    let faces = select(probe.low_faces, probe.high_faces, position > vec3f(0.0));
    let cos_outward = (surface.geometric_normal * probe_axes(probe)) * sign(position);
    let x = face_weight(faces.x, position.yzx, half_size.yzx, cos_outward.x);
    let y = face_weight(faces.y, position.zxy, half_size.zxy, cos_outward.y);
    let z = face_weight(faces.z, position, half_size, cos_outward.z);

    let against_environment = x.against_environment * y.against_environment * z.against_environment;
    let against_probes = x.against_probes * y.against_probes * z.against_probes;
    // Where two boxes just touch, both have faded away, and a trace must be left to scale up.
    return ProbeWeight(max(against_probes, 1e-4 * against_environment), against_environment);
}

/// The probes' shares add up to `claimed`. This scales them up to `covered`, the largest weight against the environment.
fn probe_boost(claimed: f32, covered: f32) -> f32 {
    return max(covered / positive(claimed), 1.0);
}
