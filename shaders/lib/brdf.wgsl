// The metallic-roughness BRDF of glTF 2.0, appendix B, with the layers of the KHR_materials extensions.
//
// In names, n is the normal, v the direction to the eye, l the direction to the light, and h is halfway between v
// and l. Alpha is the square of the roughness.

import package::feature;
import package::lib::features::has;
import package::lib::guarded::{TINY, normalize_or, positive, safe_sqrt};
import package::lib::math::{PI, basis_around, max_component, schlick_weight, square};
import package::lib::split_sum::{SpecularAlbedo, SplitSum, film_albedo, specular_albedo, split_sum};
import package::lib::surface::{DIELECTRIC_F0, MIN_ROUGHNESS, Surface};
import package::lib::thin_film::{Film, film_of};

/// The terms of a GGX lobe that are the same for every light.
struct Lobe {
    normal: vec3f,
    alpha_squared: f32,
    n_dot_v: f32,
    /// The eye's half of Smith's visibility term.
    masking_v: f32,
}

/// The terms of the whole BRDF that are the same for every light, so that the light loop need not repeat them.
struct Brdf {
    to_eye: vec3f,
    base: Lobe,
    /// The specular reflectance head on, and at a grazing angle.
    f0: vec3f,
    f90: f32,
    /// The diffuse term gets the light that the specular term leaves, at the same two angles.
    diffuse_head_on: vec3f,
    diffuse_grazing: vec3f,

    film: Film,
    /// The film's reflectance, for the surface's mix of dielectric and metal.
    film_fresnel: vec3f,

    clearcoat: Lobe,
    /// The share of the light that the clearcoat reflects, and so keeps from what lies under it.
    clearcoat_share: f32,

    sheen_color: vec3f,
    sheen_alpha: f32,
    sheen_albedo: f32,
    /// The share of the light that reaches the layers under the sheen.
    under_sheen: f32,

    /// The direction of the anisotropy, the direction across it, and the normal.
    anisotropy_frame: mat3x3f,
    /// Alpha along the first two of those directions.
    anisotropic_alphas: vec2f,

    transmission_color: vec3f,
    transmission: Lobe,
}

/// What a GGX lobe makes of some light.
struct Highlight {
    /// The radiance toward the eye, if the microfacets reflected all that meets them.
    strength: f32,
    /// Schlick's weight for the angle at which the light meets them.
    grazing: f32,
}

/// What each layer makes of some light, before any layer covers another.
struct Lobes {
    diffuse: vec3f,
    specular: Highlight,
    transmitted: Highlight,
    sheen: f32,
    clearcoat: f32,
}

fn ggx_lobe(normal: vec3f, to_eye: vec3f, roughness: f32) -> Lobe {
    let alpha_squared = square(square(roughness));
    let n_dot_v = max(abs(dot(normal, to_eye)), 1e-4);
    return Lobe(normal, alpha_squared, n_dot_v, safe_sqrt(mix(square(n_dot_v), 1.0, alpha_squared)));
}

/// How much a surface blurs what is seen through it. With an index of refraction of 1, it bends no ray and blurs nothing.
fn transmission_roughness(surface: Surface) -> f32 {
    return max(surface.roughness * saturate(2.0 * surface.ior - 2.0) - MIN_ROUGHNESS, 0.0);
}

fn brdf_of(surface: Surface) -> Brdf {
    let dielectric_color = surface.base_color * (1.0 - surface.metallic);
    let lambert = dielectric_color * (1.0 - surface.transmission) / PI;
    var brdf: Brdf;
    brdf.to_eye = surface.to_eye;
    brdf.base = ggx_lobe(surface.normal, surface.to_eye, surface.roughness);
    brdf.f0 = mix(surface.dielectric_f0, surface.base_color, surface.metallic);
    brdf.f90 = 1.0 - (1.0 - surface.dielectric_f90) * (1.0 - surface.metallic);
    brdf.diffuse_head_on = lambert * (1.0 - max_component(surface.dielectric_f0));
    brdf.diffuse_grazing = lambert * (1.0 - surface.dielectric_f90);
    brdf.under_sheen = 1.0;
    if has(feature::IRIDESCENCE) && surface.iridescence > 0.0 {
        brdf.film = film_of(surface, brdf.base.n_dot_v);
        brdf.film_fresnel = mix(brdf.film.on_dielectric, brdf.film.on_metal, surface.metallic);
        let diffuse_under_film = lambert * (1.0 - max_component(brdf.film.on_dielectric));
        brdf.diffuse_head_on = mix(brdf.diffuse_head_on, diffuse_under_film, brdf.film.strength);
        brdf.diffuse_grazing = mix(brdf.diffuse_grazing, diffuse_under_film, brdf.film.strength);
    }
    if has(feature::CLEARCOAT) {
        brdf.clearcoat = ggx_lobe(surface.clearcoat_normal, surface.to_eye, surface.clearcoat_roughness);
        brdf.clearcoat_share = surface.clearcoat * mix(DIELECTRIC_F0, 1.0, schlick_weight(brdf.clearcoat.n_dot_v));
    }
    if has(feature::SHEEN) {
        brdf.sheen_color = surface.sheen_color;
        brdf.sheen_alpha = square(surface.sheen_roughness);
        brdf.sheen_albedo = split_sum(brdf.base.n_dot_v, surface.sheen_roughness).sheen_albedo;
        brdf.under_sheen = saturate(1.0 - max_component(surface.sheen_color) * brdf.sheen_albedo);
    }
    if has(feature::ANISOTROPY) {
        let alpha = square(surface.roughness);
        let across = normalize_or(cross(surface.normal, surface.anisotropy_direction), basis_around(surface.normal)[1]);
        brdf.anisotropy_frame = mat3x3f(cross(across, surface.normal), across, surface.normal);
        brdf.anisotropic_alphas = vec2f(mix(alpha, 1.0, square(surface.anisotropy)), alpha);
    }
    if has(feature::TRANSMISSION) {
        brdf.transmission_color = dielectric_color * surface.transmission * surface.transmittance;
        brdf.transmission = ggx_lobe(surface.normal, surface.to_eye, MIN_ROUGHNESS + transmission_roughness(surface));
    }
    return brdf;
}

/// The specular reflectance of a microfacet. `grazing` is Schlick's weight for the angle at which the light meets it.
fn fresnel_of(brdf: Brdf, grazing: f32) -> vec3f {
    let bare = mix(brdf.f0, vec3f(brdf.f90), grazing);
    if has(feature::IRIDESCENCE) {
        return mix(bare, brdf.film_fresnel, brdf.film.strength);
    }
    return bare;
}

fn with_film(bare: SpecularAlbedo, film_reflectance: vec3f, strength: f32, table: SplitSum) -> SpecularAlbedo {
    if !has(feature::IRIDESCENCE) {
        return bare;
    }
    let film = film_albedo(film_reflectance, table);
    let single_scatter = mix(bare.single_scatter, film.single_scatter, strength);
    let multiple_scatter = mix(bare.multiple_scatter, film.multiple_scatter, strength);
    return SpecularAlbedo(single_scatter, multiple_scatter);
}

/// What the specular lobe reflects of light from all around, where the surface is a dielectric.
fn dielectric_albedo(surface: Surface, brdf: Brdf, table: SplitSum) -> SpecularAlbedo {
    let bare = specular_albedo(surface.dielectric_f0, surface.dielectric_f90, table);
    return with_film(bare, brdf.film.on_dielectric, brdf.film.strength, table);
}

/// What the specular lobe reflects of light from all around, where the surface is a metal.
fn metal_albedo(surface: Surface, brdf: Brdf, table: SplitSum) -> SpecularAlbedo {
    let bare = specular_albedo(saturate(surface.base_color), 1.0, table);
    return with_film(bare, brdf.film.on_metal, brdf.film.strength, table);
}

/// The GGX distribution D, times Smith's height-correlated visibility V, times n · l.
fn ggx_specular(lobe: Lobe, to_light: vec3f, halfway: vec3f) -> f32 {
    let n_dot_l = saturate(dot(lobe.normal, to_light));
    let n_dot_h = saturate(dot(lobe.normal, halfway));
    // The cross product keeps its precision at the peak of a sharp highlight, where 1 - n_dot_h² would not.
    let n_cross_h = cross(lobe.normal, halfway);
    // D = alpha² / (π spread²), and V = 1 / (2 masking).
    let spread = dot(n_cross_h, n_cross_h) + lobe.alpha_squared * square(n_dot_h);
    let masking = n_dot_l * lobe.masking_v + lobe.n_dot_v * safe_sqrt(mix(square(n_dot_l), 1.0, lobe.alpha_squared));
    return step(1e-9, n_dot_h) * lobe.alpha_squared * n_dot_l / positive(2.0 * PI * square(spread) * masking);
}

/// D V (n · l) for a lobe of two widths. That is GGX with an alpha of one, on a surface stretched by the two alphas.
fn anisotropic_ggx_specular(brdf: Brdf, to_light: vec3f, halfway: vec3f) -> f32 {
    let stretch = vec3f(max(brdf.anisotropic_alphas, vec2f(TINY)), 1.0);
    let l = to_light * brdf.anisotropy_frame;
    let v = brdf.to_eye * brdf.anisotropy_frame;
    let h = halfway * brdf.anisotropy_frame / stretch;
    let n_dot_l = saturate(l.z);
    let masking = n_dot_l * length(v * stretch) + brdf.base.n_dot_v * length(l * stretch);
    return step(1e-9, h.z) * n_dot_l / positive(2.0 * PI * stretch.x * stretch.y * square(dot(h, h)) * masking);
}

/// The "Charlie" distribution of Estevez and Kulla, times Neubelt and Pettineo's visibility, times n · l.
fn charlie_sheen(brdf: Brdf, n_dot_l: f32, halfway: vec3f) -> f32 {
    let sin_squared = max(1.0 - square(dot(brdf.base.normal, halfway)), 1e-6);
    let exponent = 1.0 / positive(brdf.sheen_alpha);
    let distribution = (2.0 + exponent) * pow(sin_squared, 0.5 * exponent) / (2.0 * PI);
    return distribution * n_dot_l / positive(4.0 * mix(n_dot_l, 1.0, brdf.base.n_dot_v));
}

/// False if light from that direction cannot add anything. A clearcoat has its own normal, and glass is lit from behind.
fn can_reflect(brdf: Brdf, to_light: vec3f) -> bool {
    return has(feature::CLEARCOAT | feature::TRANSMISSION) || dot(to_light, brdf.base.normal) > 0.0;
}

/// The base layer's D V (n · l), whether it is anisotropic or not.
fn base_specular(brdf: Brdf, to_light: vec3f, halfway: vec3f) -> f32 {
    var specular = ggx_specular(brdf.base, to_light, halfway);
    if has(feature::ANISOTROPY) && brdf.anisotropic_alphas.x > brdf.anisotropic_alphas.y {
        specular = anisotropic_ggx_specular(brdf, to_light, halfway);
    }
    return specular;
}

/// For one lux arriving from `to_light`.
fn lobes_toward(brdf: Brdf, to_light: vec3f) -> Lobes {
    let n_dot_l = saturate(dot(brdf.base.normal, to_light));
    let halfway = normalize_or(to_light + brdf.to_eye, brdf.base.normal);
    let grazing = schlick_weight(dot(brdf.to_eye, halfway));

    var lobes: Lobes;
    lobes.diffuse = mix(brdf.diffuse_head_on, brdf.diffuse_grazing, grazing) * n_dot_l;
    lobes.specular = Highlight(base_specular(brdf, to_light, halfway), grazing);
    if has(feature::TRANSMISSION) {
        // Light from behind makes the highlight that its mirror image would make in front.
        lobes.transmitted = highlight_toward(brdf.transmission, brdf.to_eye, reflect(to_light, brdf.base.normal));
    }
    if has(feature::SHEEN) {
        lobes.sheen = charlie_sheen(brdf, n_dot_l, halfway);
    }
    if has(feature::CLEARCOAT) {
        lobes.clearcoat = ggx_specular(brdf.clearcoat, to_light, halfway);
    }
    return lobes;
}

fn highlight_toward(lobe: Lobe, to_eye: vec3f, to_light: vec3f) -> Highlight {
    let halfway = normalize_or(to_light + to_eye, lobe.normal);
    return Highlight(ggx_specular(lobe, to_light, halfway), schlick_weight(dot(to_eye, halfway)));
}

/// Stacks the layers, from the base up to the clearcoat, and returns the radiance toward the eye.
fn layered(brdf: Brdf, lobes: Lobes) -> vec3f {
    var radiance = lobes.diffuse + lobes.specular.strength * fresnel_of(brdf, lobes.specular.grazing);
    if has(feature::TRANSMISSION) {
        let reflectance = max_component(fresnel_of(brdf, lobes.transmitted.grazing));
        radiance += brdf.transmission_color * lobes.transmitted.strength * saturate(1.0 - reflectance);
    }
    if has(feature::SHEEN) {
        radiance = radiance * brdf.under_sheen + brdf.sheen_color * lobes.sheen;
    }
    if has(feature::CLEARCOAT) {
        radiance = mix(radiance, vec3f(lobes.clearcoat), brdf.clearcoat_share);
    }
    return radiance;
}

/// The BRDF times n · l: the radiance toward the eye for one lux arriving from `to_light`.
fn evaluate_brdf(brdf: Brdf, to_light: vec3f) -> vec3f {
    return layered(brdf, lobes_toward(brdf, to_light));
}
