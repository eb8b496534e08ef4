// Reads the shadow atlas.

/// One view from a light: a spot's, a cube face, or a cascade. A light's tiles follow one another.
struct ShadowTile {
    clip_from_offset: mat4x4f,
    eye: vec3f,
    /// The width of a texel in metres; in perspective, at depth 1.
    texel_size: f32,
    forward: vec3f,
    /// Falls to 0 for the least important lights, when the atlas is full.
    strength: f32,
    atlas_center: vec2f,
    atlas_half_size: f32,
    /// How many tiles the light has.
    count: u32,
}

@group(1) @binding(7) var<storage> shadow_tiles: array<ShadowTile>;
@group(1) @binding(8) var shadow_atlas: texture_depth_2d;
@group(1) @binding(9) var shadow_sampler: sampler_comparison;

/// A point that may be in shadow. One in the air has a zero normal.
struct Receiver {
    position: vec3f,
    normal: vec3f,
    to_light: vec3f,
    is_in_air: bool,
}

/// The filter compares points up to about two texels away, in the plane that faces the light. Lifting the point off
/// its surface by what that plane's tilt requires keeps all of them above it, so there is no acne. The lift runs
/// toward the light, which leaves a shadow's edge in place; only in grazing light does the normal have to help.
fn place_in_tile(tile: u32, receiver: Receiver) -> vec3f {
    let clip_from_offset = shadow_tiles[tile].clip_from_offset;
    let offset = receiver.position - shadow_tiles[tile].eye;
    let texel_metres = shadow_tiles[tile].texel_size * (clip_from_offset * vec4f(offset, 1.0)).w;
    let lift = texel_metres * (0.3 + 2.0 * length(cross(receiver.normal, shadow_tiles[tile].forward)));
    let cos_incidence = dot(receiver.normal, receiver.to_light);
    let along = saturate(cos_incidence) / max(square(cos_incidence), 0.1);
    let lifted = offset + lift * (along * receiver.to_light + (1.0 - along * cos_incidence) * receiver.normal);
    let clip = clip_from_offset * vec4f(lifted, 1.0);
    return clip.xyz / max(clip.w, 1e-20);
}

/// Four bilinear comparisons make a tent filter three texels wide. Points in the air take just one.
fn lit_fraction(tile: u32, ndc: vec3f, is_in_air: bool) -> f32 {
    let half_size = shadow_tiles[tile].atlas_half_size;
    let limit = vec2f(half_size - 1.5 * shading.shadow_texel_uv);
    let uv = shadow_tiles[tile].atlas_center + clamp(half_size * vec2f(ndc.x, -ndc.y), -limit, limit);
    let depth = saturate(ndc.z);
    var lit = 0.0;
    if is_in_air {
        lit = textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, depth);
    } else {
        let tap = vec2f(0.5, -0.5) * shading.shadow_texel_uv;
        lit = 0.25 * (textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.xx, depth)
            + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.xy, depth)
            + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.yx, depth)
            + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + tap.yy, depth));
    }
    return mix(1.0, lit, shadow_tiles[tile].strength);
}

fn local_shadow(first_tile: u32, receiver: Receiver) -> f32 {
    var tile = first_tile;
    if shadow_tiles[first_tile].count == 6u {
        // Faces come in the order +X, -X, +Y, -Y, +Z, -Z.
        let offset = receiver.position - shadow_tiles[first_tile].eye;
        let size = abs(offset);
        let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        tile += 2u * axis + u32(offset[axis] < 0.0);
    }
    return lit_fraction(tile, place_in_tile(tile, receiver), receiver.is_in_air);
}

/// Takes the finest cascade that holds the point. Beyond the last there is no shadow.
fn directional_shadow(first_tile: u32, receiver: Receiver) -> f32 {
    let last_tile = first_tile + shadow_tiles[first_tile].count - 1u;
    var tile = first_tile;
    var ndc = place_in_tile(tile, receiver);
    while max(abs(ndc.x), abs(ndc.y)) > 0.97 && tile < last_tile {
        tile++;
        ndc = place_in_tile(tile, receiver);
    }
    let beyond = smoothstep(0.97, 1.0, max(abs(ndc.x), abs(ndc.y)));
    return mix(lit_fraction(tile, ndc, receiver.is_in_air), 1.0, beyond);
}
