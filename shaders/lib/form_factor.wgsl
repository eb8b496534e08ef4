// Integrates a cosine over a light's outline, by Lambert's formula: a sum over the edges of a polygon.

import package::lib::guarded::{safe_acos, safe_normalize, safe_sqrt};
import package::lib::math::{PI, square};

/// The first corner of an octagon that has the area of the unit circle, and crosses that circle at (1, 0).
const OCTAGON_CORNER = vec2f(1.03998, 0.17077);
const EIGHTH_TURN = mat2x2f(0.70710678, 0.70710678, -0.70710678, 0.70710678);
const QUARTER_TURN = mat2x2f(0.0, 1.0, -1.0, 0.0);

/// A parallelogram or an ellipse, as seen from the origin.
struct Outline {
    center: vec3f,
    half_axes: mat2x3f,
    is_round: bool,
}

fn transformed_outline(transform: mat3x3f, outline: Outline) -> Outline {
    return Outline(transform * outline.center, transform * outline.half_axes, outline.is_round);
}

/// An edge's term: the normal of the plane through it and the origin, times the angle that it spans.
fn edge_term(start: vec3f, end: vec3f) -> vec3f {
    let cosine = dot(start, end);
    // The terms of a small outline nearly cancel, and a card's `acos` is too coarse for that. A series serves there.
    let drop = 1.0 - cosine;
    let by_series = 1.0 + drop * (1.0 / 3.0 + drop * (2.0 / 15.0 + drop * (2.0 / 35.0 + drop * (8.0 / 315.0))));
    let by_acos = safe_acos(cosine) / max(safe_sqrt(1.0 - square(cosine)), 1e-4);
    return cross(start, end - start) * select(by_acos, by_series, drop < 0.2);
}

/// The vector form factor of the part of an outline that lies above the plane z = 0. Its z is the share of a cosine lobe
/// around +z that the outline covers, and it points to where that light comes from on average.
fn form_factor(outline: Outline) -> vec3f {
    var place = select(vec2f(1.0), OCTAGON_CORNER, outline.is_round);
    let corner_count = select(4u, 8u, outline.is_round);
    let first = safe_normalize(outline.center + outline.half_axes * place);

    var sum = vec3f(0.0);
    // Where the outline dips below the horizon, and where it comes up again.
    var setting = vec3f(0.0);
    var rising = vec3f(0.0);
    var start = first;
    for (var corner = 1u; corner <= corner_count; corner++) {
        place = select(QUARTER_TURN * place, EIGHTH_TURN * place, outline.is_round);
        let end = select(safe_normalize(outline.center + outline.half_axes * place), first, corner == corner_count);
        let on_horizon = safe_normalize(start * abs(end.z) + end * abs(start.z));
        if start.z > 0.0 || end.z > 0.0 {
            sum += edge_term(select(on_horizon, start, start.z > 0.0), select(on_horizon, end, end.z > 0.0));
            setting = select(on_horizon, setting, end.z > 0.0);
            rising = select(on_horizon, rising, start.z > 0.0);
        }
        start = end;
    }
    sum += edge_term(setting, rising);
    // The sign depends on which way round the corners run.
    return sum * sign(sum.z) / (2.0 * PI);
}
