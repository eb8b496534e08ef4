// Reads the terrain's height map, in the passes that draw it.
//
// No binding is left for a texture of its own, so it takes the place of the material's occlusion. That binding cannot
// hold whole numbers, so a sample's low byte is red and its high byte green.

import package::bindings::material::occlusion_texture;

fn sample_counts() -> vec2u {
    return textureDimensions(occlusion_texture);
}

fn value_at(sample: vec2u) -> f32 {
    // Where naga checks the bounds itself, unsigned coordinates make it write invalid SPIR-V.
    let bytes = round(255.0 * textureLoad(occlusion_texture, vec2i(sample), 0).xy);
    return bytes.x + 256.0 * bytes.y;
}

/// On the two triangles between the samples `first` and `last`, which share the diagonal from the one to the other.
/// `place` runs from 0 to 1 each way.
fn value_between(first: vec2u, last: vec2u, place: vec2f) -> f32 {
    let at_first = value_at(first);
    let at_third_corner = value_at(select(vec2u(first.x, last.y), vec2u(last.x, first.y), place.x > place.y));
    let at_last = value_at(last);
    return at_first + max(place.x, place.y) * (at_third_corner - at_first) + min(place.x, place.y) * (at_last - at_third_corner);
}

/// A point of the whole map's triangles.
struct Facet {
    value: f32,
    /// Over one cell, along X and Z.
    rises: vec2f,
}

/// `on_map` counts in cells.
fn facet_at(on_map: vec2f) -> Facet {
    let cell = min(vec2u(max(on_map, vec2f(0.0))), sample_counts() - 2u);
    let place = saturate(on_map - vec2f(cell));
    let goes_along_x_first = place.x > place.y;
    let first = value_at(cell);
    let between = value_at(cell + select(vec2u(0u, 1u), vec2u(1u, 0u), goes_along_x_first));
    let steps = vec2f(between - first, value_at(cell + 1u) - between);
    let rises = select(steps.yx, steps, goes_along_x_first);
    return Facet(first + dot(rises, place), rises);
}
