// Reads what the KHR_materials extensions add to a surface.

/// The extensions' images share one array, since a shader may have only sixteen textures. It holds bytes as they
/// are, so sRGB is decoded here.
@group(2) @binding(10) var layer_textures: texture_2d_array<f32>;
@group(2) @binding(11) var layer_sampler: sampler;

/// For the slots whose wrapping the shared sampler cannot give.
fn wrapped(uv: vec2f, wrap: vec2u) -> vec2f {
    let half_texel = 0.5 / vec2f(textureDimensions(layer_textures));
    let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
    let kept_inside = clamp(select(uv, mirrored, wrap == vec2u(WRAP_MIRROR)), half_texel, 1.0 - half_texel);
    return select(kept_inside, uv, wrap == vec2u(WRAP_REPEAT));
}

/// Both sets of texture coordinates, at the pixel and at its neighbours across and down.
alias UvNeighbours = mat3x4f;

/// `absent` stands in for a slot with no image.
fn layer_texel(fragment: Fragment, uv_sets: UvNeighbours, slot: u32, absent: vec4f) -> vec4f {
    if !has(FEATURE_LAYER_TEXTURES) || details[fragment.details].slots[slot].layer < 0 {
        return absent;
    }
    let place = details[fragment.details].slots[slot];
    let uv = uv_of(fragment, uv_sets[0], slot);
    let across = uv_of(fragment, uv_sets[1], slot) - uv;
    let down = uv_of(fragment, uv_sets[2], slot) - uv;
    let wrap = vec2u(place.wrap & 0xffu, place.wrap >> 8u);
    return textureSampleGrad(layer_textures, layer_sampler, wrapped(uv, wrap), place.layer, across, down);
}

/// `frame` holds the tangent, the bitangent and the normal, on the side that is seen.
fn add_layers(surface: ptr<function, Surface>, fragment: Fragment, frame: mat3x3f) {
    const WHITE = vec4f(1.0);
    let uv_sets = UvNeighbours(fragment.uv_sets, fragment.uv_sets + dpdx(fragment.uv_sets), fragment.uv_sets + dpdy(fragment.uv_sets));
    let factors = details[fragment.details].factors;
    surface.is_unlit = has(FEATURE_UNLIT) && factors.is_unlit != 0u;

    if has(FEATURE_SPECULAR) {
        let color = layer_texel(fragment, uv_sets, SLOT_SPECULAR_COLOR, WHITE);
        surface.dielectric_f90 = factors.specular * layer_texel(fragment, uv_sets, SLOT_SPECULAR, WHITE).a;
        surface.dielectric_f0 = surface.dielectric_f90 * min(factors.dielectric_f0 * linear_from_srgb(color.rgb), vec3f(1.0));
        if factors.is_specular_glossiness != 0u {
            surface.roughness = 1.0 - (1.0 - surface.roughness) * color.a;
        }
    }
    if has(FEATURE_CLEARCOAT) {
        surface.coat = factors.clearcoat * layer_texel(fragment, uv_sets, SLOT_CLEARCOAT, WHITE).r;
        let roughness = factors.clearcoat_roughness * layer_texel(fragment, uv_sets, SLOT_CLEARCOAT_ROUGHNESS, WHITE).g;
        surface.coat_roughness = antialiased_roughness(roughness, surface.geometric_normal);
        let stored = layer_texel(fragment, uv_sets, SLOT_CLEARCOAT_NORMAL, vec4f(0.5, 0.5, 1.0, 1.0));
        surface.coat_normal = mapped_normal(frame, stored.xyz, factors.clearcoat_normal_scale);
    }
    if has(FEATURE_SHEEN) {
        surface.sheen_color = factors.sheen_color * linear_from_srgb(layer_texel(fragment, uv_sets, SLOT_SHEEN_COLOR, WHITE).rgb);
        let roughness = factors.sheen_roughness * layer_texel(fragment, uv_sets, SLOT_SHEEN_ROUGHNESS, WHITE).a;
        surface.sheen_roughness = max(roughness, MIN_SHEEN_ROUGHNESS);
    }
    if has(FEATURE_ANISOTROPY) {
        let stored = layer_texel(fragment, uv_sets, SLOT_ANISOTROPY, vec4f(1.0, 0.5, 1.0, 1.0));
        let turn = factors.anisotropy_direction;
        let direction = mat2x2f(turn, vec2f(-turn.y, turn.x)) * (2.0 * stored.xy - 1.0);
        surface.anisotropy = factors.anisotropy * stored.z;
        surface.grain = frame * vec3f(direction, 0.0);
    }
    if has(FEATURE_TRANSMISSION) {
        surface.transmission = factors.transmission * layer_texel(fragment, uv_sets, SLOT_TRANSMISSION, WHITE).r;
        let thickness = factors.thickness * layer_texel(fragment, uv_sets, SLOT_THICKNESS, WHITE).g;
        surface.thickness_metres = thickness * fragment.metres_per_unit;
        surface.transmittance = exp(-factors.absorption_per_metre * surface.thickness_metres);
        surface.ior = factors.ior;
    }
}
