// Draws the direction in which a path goes on, and says what that direction is worth.
//
// Lamps light a surface by glTF's BRDF, as in the real-time picture. All other light follows the rule for the environment,
// which has the same lobes and conserves energy.

import package::feature;
import package::lib::ambient::base_albedos;
import package::lib::brdf::{Brdf, dielectric_albedo, layered, lobes_toward, transmission_roughness};
import package::lib::directions::{Microfacets, draw_cosine, draw_visible_normal};
import package::lib::features::has;
import package::lib::guarded::{TINY, normalize_or, positive};
import package::lib::math::{PI, basis_around, max_component, square};
import package::lib::random::{random_float, random_point};
import package::lib::split_sum::{split_sum, total_albedo};
import package::lib::surface::Surface;

/// How a surface scatters a path.
struct Scatterer {
    brdf: Brdf,
    base: Microfacets,
    clearcoat: Microfacets,
    diffuse_albedo: vec3f,
    /// What single scattering leaves of the clearcoat's share.
    clearcoat_albedo: f32,
    /// The share of the light that passes through.
    transmitted: vec3f,
    /// Of drawing the diffuse lobe, the specular one, the clearcoat and the way through. They add up to one.
    chances: vec4f,
}

/// A direction for the path to go on in.
struct Scattering {
    direction: vec3f,
    /// What its throughput is multiplied by.
    weight: vec3f,
    /// Per steradian. It is 0 for the way through, which no light's sample stands for.
    density: f32,
}

/// `is_leaving_solid` is for a path inside thick glass, which was tinted on its way in.
fn scatterer_of(surface: Surface, brdf: Brdf, is_leaving_solid: bool) -> Scatterer {
    var scatterer: Scatterer;
    scatterer.brdf = brdf;
    scatterer.base = Microfacets(basis_around(surface.normal), vec2f(square(surface.roughness)));
    if has(feature::ANISOTROPY) {
        scatterer.base = Microfacets(brdf.anisotropy_frame, brdf.anisotropic_alphas);
    }
    if has(feature::CLEARCOAT) {
        scatterer.clearcoat = Microfacets(basis_around(surface.clearcoat_normal), vec2f(square(surface.clearcoat_roughness)));
        let table = split_sum(brdf.clearcoat.n_dot_v, surface.clearcoat_roughness);
        scatterer.clearcoat_albedo = table.f0_scale + table.f90_scale;
    }
    let under_layers = brdf.under_sheen * (1.0 - brdf.clearcoat_share);
    if has(feature::TRANSMISSION) {
        let reflectance = total_albedo(dielectric_albedo(surface, brdf, split_sum(brdf.base.n_dot_v, surface.roughness)));
        let tint = select(surface.base_color, vec3f(1.0), is_leaving_solid);
        scatterer.transmitted = tint * surface.transmission * (1.0 - surface.metallic) * (1.0 - max_component(reflectance)) * under_layers;
    }
    let albedos = base_albedos(surface, brdf);
    scatterer.diffuse_albedo = albedos.diffuse;

    let diffuse = max_component(albedos.diffuse * under_layers + brdf.sheen_color * brdf.sheen_albedo);
    let shares = vec4f(diffuse, max_component(albedos.specular) * under_layers, brdf.clearcoat_share, max_component(scatterer.transmitted));
    scatterer.chances = shares / positive(dot(shares, vec4f(1.0)));
    return scatterer;
}

/// The density of the direction that `draw_visible_normal` reflects the eye into.
fn reflection_density(facets: Microfacets, to_eye: vec3f, direction: vec3f) -> f32 {
    let stretch = vec3f(max(facets.alphas, vec2f(TINY)), 1.0);
    let eye = to_eye * facets.frame;
    let halfway = normalize_or(to_eye + direction, facets.frame[2]) * facets.frame / stretch;
    let distribution = step(0.0, halfway.z) / positive(PI * stretch.x * stretch.y * square(dot(halfway, halfway)));
    return distribution / positive(2.0 * (eye.z + length(eye * stretch)));
}

/// The density with which `draw_scattering` reflects into a direction, by any lobe.
fn scattering_density(scatterer: Scatterer, direction: vec3f) -> f32 {
    let to_eye = scatterer.brdf.to_eye;
    var density = scatterer.chances.x * saturate(dot(scatterer.brdf.base.normal, direction)) / PI;
    density += scatterer.chances.y * reflection_density(scatterer.base, to_eye, direction);
    if has(feature::CLEARCOAT) {
        density += scatterer.chances.z * reflection_density(scatterer.clearcoat, to_eye, direction);
    }
    return density;
}

/// The BRDF times n · l, for light that is not a lamp's.
fn evaluate_conserving(scatterer: Scatterer, to_light: vec3f) -> vec3f {
    var lobes = lobes_toward(scatterer.brdf, to_light);
    lobes.diffuse = scatterer.diffuse_albedo * saturate(dot(scatterer.brdf.base.normal, to_light)) / PI;
    lobes.transmitted.strength = 0.0;
    lobes.clearcoat /= max(scatterer.clearcoat_albedo, 0.1);
    return layered(scatterer.brdf, lobes);
}

/// `ior_ratio` is the index of refraction on the eye's side, divided by that beyond.
fn draw_way_through(surface: Surface, ior_ratio: f32) -> vec3f {
    let is_thin = surface.thickness_metres == 0.0;
    let alpha = square(select(surface.roughness, transmission_roughness(surface), is_thin));
    let facet = draw_visible_normal(Microfacets(basis_around(surface.normal), vec2f(alpha)), surface.to_eye, random_point());
    let reflected = reflect(-surface.to_eye, facet);
    if is_thin {
        // A thin wall bends a ray back as it was, and only blurs it.
        return reflect(reflected, surface.normal);
    }
    let refracted = refract(-surface.to_eye, facet, ior_ratio);
    // Past the critical angle, all is reflected.
    return normalize_or(refracted, reflected);
}

fn draw_scattering(scatterer: Scatterer, surface: Surface, ior_ratio: f32) -> Scattering {
    let chances = scatterer.chances;
    let drawn = random_float();
    if has(feature::TRANSMISSION) && drawn > 1.0 - chances.w {
        return Scattering(draw_way_through(surface, ior_ratio), scatterer.transmitted / positive(chances.w), 0.0);
    }
    var direction: vec3f;
    if drawn < chances.x {
        direction = draw_cosine(surface.normal, random_point());
    } else {
        var facets = scatterer.base;
        if has(feature::CLEARCOAT) && drawn > chances.x + chances.y {
            facets = scatterer.clearcoat;
        }
        direction = reflect(-surface.to_eye, draw_visible_normal(facets, surface.to_eye, random_point()));
    }
    let density = scattering_density(scatterer, direction);
    return Scattering(direction, evaluate_conserving(scatterer, direction) / max(density, 1e-12), density);
}

/// Veach's power heuristic: the share that goes to a sample which one way drew, and another way might have.
fn share_of_sample(own_density: f32, other_density: f32) -> f32 {
    let ratio = min(other_density / positive(own_density), 1e9);
    return 1.0 / (1.0 + ratio * ratio);
}
