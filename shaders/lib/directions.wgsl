// Turns two numbers from 0 to 1 into a direction in which a surface scatters light. Paths and cones share this.

import package::lib::guarded::{normalize_or, safe_normalize, safe_sqrt};
import package::lib::math::{PI, basis_around, square};

/// GGX microfacets. The frame holds the directions of their two alphas, and the normal.
struct Microfacets {
    frame: mat3x3f,
    alphas: vec2f,
}

/// As often as the cosine to the normal says, which is how a matte surface gathers light.
fn draw_cosine(normal: vec3f, random: vec2f) -> vec3f {
    let around = vec2f(cos(2.0 * PI * random.y), sin(2.0 * PI * random.y));
    return basis_around(normal) * vec3f(safe_sqrt(random.x) * around, safe_sqrt(1.0 - random.x));
}

/// Draws one of the microfacet normals that the eye sees. Stretched to an alpha of one, they are the halfway vectors to
/// the points of a spherical cap, as Dupuy and Benyoub showed.
fn draw_visible_normal(facets: Microfacets, to_eye: vec3f, random: vec2f) -> vec3f {
    let stretch = vec3f(facets.alphas, 1.0);
    let eye = safe_normalize(to_eye * facets.frame * stretch);
    let height = 1.0 - random.x * (1.0 + eye.z);
    let on_cap = vec3f(safe_sqrt(1.0 - square(height)) * vec2f(cos(2.0 * PI * random.y), sin(2.0 * PI * random.y)), height);
    return facets.frame * normalize_or((on_cap + eye) * stretch, vec3f(0.0, 0.0, 1.0));
}
