// A point of a surface as it is lit: everything that its material, its textures and its decals say about it.

import package::feature;
import package::lib::features::has;
import package::lib::guarded::normalize_or;
import package::lib::math::square;

const MIN_ROUGHNESS: f32 = 0.045;
/// What glass or plastic, with an index of refraction of 1.5, reflects head on.
const DIELECTRIC_F0: f32 = 0.04;

/// Positions and directions are in world space.
struct Surface {
    position: vec3f,
    /// On the terrain, how far the point is drawn beneath the whole height map. It is negative above that.
    sunken_metres: f32,
    /// Before any normal map, on the side that is seen.
    geometric_normal: vec3f,
    /// On the terrain, how far the smooth normal is from that of the triangle which casts the shadow there.
    normal_error: f32,
    normal: vec3f,
    to_eye: vec3f,
    base_color: vec3f,
    metallic: f32,
    roughness: f32,
    emissive: vec3f,
    occlusion: f32,
    /// Reflectance head on, and at a grazing angle.
    dielectric_f0: vec3f,
    dielectric_f90: f32,

    // Each of the following is zero without its extension.
    is_unlit: u32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    anisotropy: f32,
    /// The direction in which highlights stretch, at any length.
    anisotropy_direction: vec3f,
    transmission: f32,
    thickness_metres: f32,
    /// What is left of light that has crossed the thickness.
    transmittance: vec3f,
    ior: f32,
    dispersion: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_nanometres: f32,
}

/// Decodes a normal map's texel. `tangent_frame` holds the tangent, the bitangent and the normal.
fn mapped_normal(tangent_frame: mat3x3f, texel: vec3f, scale: f32) -> vec3f {
    let in_tangent_space = (2.0 * texel - 1.0) * vec3f(scale, scale, 1.0);
    return normalize_or(tangent_frame * in_tangent_space, tangent_frame[2]);
}

/// Specular anti-aliasing: widens the lobe by how much the normal turns within the pixel, so that highlights do not
/// sparkle.
fn antialiased_roughness(roughness: f32, geometric_normal: vec3f) -> f32 {
    var alpha_squared = square(square(max(roughness, MIN_ROUGHNESS)));
    if has(feature::SPECULAR_AA) {
        let turn_across = dpdx(geometric_normal);
        let turn_down = dpdy(geometric_normal);
        let variance = 0.25 * (dot(turn_across, turn_across) + dot(turn_down, turn_down));
        alpha_squared += min(variance, 0.15);
    }
    return sqrt(sqrt(saturate(alpha_squared)));
}
