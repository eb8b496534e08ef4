// Gives a point of the terrain its normal, and paints it by its height and its slope.

import package::constants::TERRAIN_OBJECT;
import package::feature;
import package::lib::features::has;
import package::lib::guarded::{positive, safe_acos, safe_normalize};
import package::lib::random::{hash, unit_float};
import package::lib::records::{GroundLayer, GroundPaint, TerrainPlace};
import package::lib::surface::Surface;

/// The mottle has this many sizes of blotch. The largest is this many cells wide, and each is a third of the last.
const MOTTLE_OCTAVES: u32 = 6u;
const LARGEST_BLOTCH_CELLS: f32 = 27.0;

/// All that a layer's cover depends on.
struct Site {
    /// The height in the world, and the slope in radians.
    measures: vec2f,
    normal: vec3f,
    /// About 0 on average, and seldom beyond -1 or 1.
    noise: f32,
}

fn is_ground(object: u32) -> bool {
    return has(feature::TERRAIN) && object == TERRAIN_OBJECT;
}

/// Where a point lies on the height map, in cells.
fn place_on_map(place: TerrainPlace, position: vec3f) -> vec2f {
    return (position.xz - place.corner.xz) / max(place.scale.xz, vec2f(1e-20));
}

fn lattice_value(point: vec2u) -> f32 {
    return unit_float(hash(point.x + 0x9e3779b9u * point.y));
}

fn value_noise(place: vec2f) -> f32 {
    let corner = bitcast<vec2u>(vec2i(floor(place)));
    let share = smoothstep(vec2f(0.0), vec2f(1.0), fract(place));
    let near = mix(lattice_value(corner), lattice_value(corner + vec2u(1u, 0u)), share.x);
    let far = mix(lattice_value(corner + vec2u(0u, 1u)), lattice_value(corner + 1u), share.x);
    return mix(near, far, share.y) - 0.5;
}

/// Blotches that are smaller than the footprint are left out, since they would only flicker.
fn mottle_at(on_map: vec2f, footprint_cells: f32) -> f32 {
    // Each size is turned against the last, which hides the lattice.
    const NEXT_OCTAVE = 3.0 * mat2x2f(0.8, 0.6, -0.6, 0.8);
    var place = on_map / LARGEST_BLOTCH_CELLS;
    var blotches_in_footprint = footprint_cells / LARGEST_BLOTCH_CELLS;
    var sum = 0.0;
    for (var octave = 0u; octave < MOTTLE_OCTAVES && blotches_in_footprint < 1.0; octave++) {
        sum += value_noise(place) * saturate(2.0 - 2.0 * blotches_in_footprint);
        place = NEXT_OCTAVE * place;
        blotches_in_footprint *= 3.0;
    }
    return sum;
}

/// `rises` is how much the map's value rises over one cell, along X and Z.
fn normal_of(place: TerrainPlace, rises: vec2f) -> vec3f {
    let gradient = rises * place.scale.y / max(place.scale.xz, vec2f(1e-20));
    return safe_normalize(vec3f(-gradient.x, 1.0, -gradient.y));
}

/// `slopes` is how much the map's value rises over half a cell, along X and Z. `footprint_metres` is a pixel's width there.
fn site_at(place: TerrainPlace, mottle: f32, position: vec3f, slopes: vec2f, footprint_metres: f32) -> Site {
    let normal = normal_of(place, 2.0 * slopes);
    var noise = 0.0;
    if mottle > 0.0 {
        noise = mottle * mottle_at(place_on_map(place, position), footprint_metres / positive(place.scale.x));
    }
    return Site(vec2f(position.y, safe_acos(normal.y)), normal, noise);
}

fn with_layer(under: GroundPaint, layer: GroundLayer, site: Site) -> GroundPaint {
    let blends_beyond = max(layer.lows - site.measures, site.measures - layer.highs) / max(layer.blends, vec2f(1e-6));
    // The noise moves a border to and fro, and so does nothing deep within a layer.
    let within = 1.0 - smoothstep(vec2f(0.0), vec2f(1.0), blends_beyond + 2.0 * site.noise);
    let cover = within.x * within.y;
    return GroundPaint(
        mix(under.base_color, layer.paint.base_color, cover),
        mix(under.metallic, layer.paint.metallic, cover),
        mix(under.emissive, layer.paint.emissive, cover),
        mix(under.roughness, layer.paint.roughness, cover),
    );
}

fn paint_ground(surface: ptr<function, Surface>, paint: GroundPaint, site: Site) {
    surface.geometric_normal = site.normal;
    surface.normal = site.normal;
    surface.base_color = saturate(paint.base_color * (1.0 + 0.5 * site.noise));
    surface.metallic = paint.metallic;
    surface.emissive = paint.emissive;
    surface.roughness = paint.roughness;
}
