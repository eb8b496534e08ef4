// Reads the shadow atlas.

import package::bindings::lighting::{shading, shadow_atlas, shadow_sampler, shadow_tiles};
import package::feature;
import package::lib::features::has;
import package::lib::guarded::positive;
import package::lib::math::square;
import package::lib::surface::Surface;

/// A cascade gives way to the next at this share of its half-width.
const CASCADE_EDGE: f32 = 0.97;

/// A point that may be in shadow.
struct Receiver {
    position: vec3f,
    /// Zero for a point in the air.
    normal: vec3f,
    to_light: vec3f,
    is_in_air: bool,
    /// These two are as in `Surface`.
    sunken_metres: f32,
    normal_error: f32,
}

fn receiver_in_air(position: vec3f, to_light: vec3f) -> Receiver {
    return Receiver(position, vec3f(0.0), to_light, true, 0.0, 0.0);
}

fn receiver_on(surface: Surface, to_light: vec3f) -> Receiver {
    return Receiver(surface.position, surface.geometric_normal, to_light, false, surface.sunken_metres, surface.normal_error);
}

/// The terrain casts its shadow at a detail of its own. A point of it takes the shadow of the whole map's point there, or
/// else one that is drawn too low would be dark.
fn offset_from(tile: u32, receiver: Receiver) -> vec3f {
    return receiver.position - shadow_tiles[tile].eye + vec3f(0.0, receiver.sunken_metres, 0.0);
}

/// The width of a tile's texel at an offset from its eye.
fn texel_metres_at(tile: u32, offset: vec3f) -> f32 {
    return shadow_tiles[tile].texel_size * (shadow_tiles[tile].clip_from_offset * vec4f(offset, 1.0)).w;
}

/// How far the receiver's surface may be tilted from facing the tile's view.
fn sin_tilt_of(tile: u32, receiver: Receiver) -> f32 {
    return length(cross(receiver.normal, shadow_tiles[tile].forward)) + receiver.normal_error;
}

/// The receiver's normalised device coordinates in a tile's view, after a bias that keeps it from shadowing itself.
///
/// The filter compares points up to about two texels away, in the plane that faces the light. Lifting the point off
/// its surface by what that plane's tilt requires keeps all of them above it, so there is no acne. The lift runs
/// toward the light, which leaves a shadow's edge in place; only in grazing light does the normal have to help.
fn biased_ndc(tile: u32, receiver: Receiver) -> vec3f {
    let clip_from_offset = shadow_tiles[tile].clip_from_offset;
    let offset = offset_from(tile, receiver);
    let lift_metres = texel_metres_at(tile, offset) * (0.3 + 2.0 * sin_tilt_of(tile, receiver));

    // The two steps together always rise by one unit above the surface.
    let cos_incidence = dot(receiver.normal, receiver.to_light);
    let step_to_light = saturate(cos_incidence) / max(square(cos_incidence), 0.1);
    let step_along_normal = 1.0 - step_to_light * cos_incidence;
    let lifted = offset + lift_metres * (step_to_light * receiver.to_light + step_along_normal * receiver.normal);

    let clip = clip_from_offset * vec4f(lifted, 1.0);
    return clip.xyz / max(clip.w, 1e-20);
}

/// Where a point lies in the atlas. No tap around it reaches into the neighbouring tile.
fn atlas_uv(tile: u32, ndc: vec3f) -> vec2f {
    let half_size = shadow_tiles[tile].half_size_uv;
    let limit = vec2f(half_size - 1.5 * shading.shadow_texel_uv);
    return shadow_tiles[tile].center_uv + clamp(half_size * vec2f(ndc.x, -ndc.y), -limit, limit);
}

/// 0 where light would leak into the corner of a room, and otherwise 1.
///
/// There the lift toward the light carries the point out through a wall that has no thickness. A lift along the normal
/// stays in the room. It moves a shadow's edge, so it is kept small, and counts only if it finds next to no light.
fn leak_guard(tile: u32, receiver: Receiver) -> f32 {
    let clip_from_offset = shadow_tiles[tile].clip_from_offset;
    let offset = offset_from(tile, receiver);
    let lift_metres = texel_metres_at(tile, offset) * (0.3 + 1.4 * sin_tilt_of(tile, receiver));
    let clip = clip_from_offset * vec4f(offset + lift_metres * receiver.normal, 1.0);
    let ndc = clip.xyz / max(clip.w, 1e-20);
    let lit = textureSampleCompareLevel(shadow_atlas, shadow_sampler, atlas_uv(tile, ndc), saturate(ndc.z));
    return saturate(lit / 0.15);
}

/// Percentage-closer filtering: four bilinear comparisons make a tent three texels wide. Points in the air take one.
fn lit_fraction(tile: u32, ndc: vec3f, receiver: Receiver) -> f32 {
    let uv = atlas_uv(tile, ndc);
    let depth = saturate(ndc.z);
    var lit = 0.0;
    if receiver.is_in_air {
        lit = textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, depth);
    } else {
        let tap = vec2f(0.5, -0.5) * shading.shadow_texel_uv;
        lit = 0.25 * (textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.xx, depth)
            + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.xy, depth)
            + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.yx, depth)
            + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.yy, depth));
        lit *= leak_guard(tile, receiver);
    }
    return mix(1.0, lit, shadow_tiles[tile].strength);
}

/// The share of a point or spot light that reaches the receiver.
fn local_shadow(first_tile: u32, receiver: Receiver) -> f32 {
    var tile = first_tile;
    if shadow_tiles[first_tile].count == 6u {
        // A cube's faces come in the order +X, -X, +Y, -Y, +Z, -Z.
        let offset = offset_from(first_tile, receiver);
        let size = abs(offset);
        let major_axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        tile += 2u * major_axis + u32(offset[major_axis] < 0.0);
    }
    return lit_fraction(tile, biased_ndc(tile, receiver), receiver);
}

/// 0 in the middle of a tile, and 1 at its sides.
fn from_center(ndc: vec3f) -> f32 {
    return max(abs(ndc.x), abs(ndc.y));
}

/// The share of a directional light that reaches the receiver, by the finest cascade that holds it. Near its edge, a
/// cascade leaves some of its weight to the next. Beyond the last there is no shadow.
fn directional_shadow(first_tile: u32, receiver: Receiver) -> f32 {
    let last_tile = first_tile + shadow_tiles[first_tile].count - 1u;
    var tile = first_tile;
    var ndc = biased_ndc(tile, receiver);
    while from_center(ndc) > CASCADE_EDGE && tile < last_tile {
        tile++;
        ndc = biased_ndc(tile, receiver);
    }

    var lit = 0.0;
    var weight = 1.0;
    loop {
        let fade = smoothstep(CASCADE_EDGE, 1.0, from_center(ndc));
        lit = mix(lit, mix(lit_fraction(tile, ndc, receiver), 1.0, fade), weight);
        weight *= saturate(1.0 - (CASCADE_EDGE - from_center(ndc)) / positive(shading.cascade_blend));
        if !has(feature::CASCADE_BLEND) || weight == 0.0 || tile == last_tile {
            break;
        }
        tile++;
        ndc = biased_ndc(tile, receiver);
    }
    return lit;
}
