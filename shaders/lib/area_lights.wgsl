// Shades a light that is a sphere, a rectangle or a disc in the sky, by integrating the BRDF over it.
//
// Diffuse light follows from the shape's form factor. For a highlight, a linear transform takes the GGX lobe to a cosine
// lobe, and the form factor of the transformed shape is then the share of the lobe that it covers. These are the linearly
// transformed cosines (LTC) of Heitz, Dupuy, Hill and Neubelt. tools/fit_ltc.rs fits the transforms.

import package::bindings::lighting::lights;
import package::constants::LTC_LAYER;
import package::feature;
import package::lib::brdf::{Brdf, Highlight, Lobe, highlight_toward, layered, lobes_toward};
import package::lib::features::has;
import package::lib::form_factor::{Outline, form_factor, transformed_outline};
import package::lib::guarded::{normalize_or, positive, safe_sqrt};
import package::lib::light_shapes::{
    ToLight, apparent_radius, area_of, extent_of, foreshortening, half_axes_of, is_directional, is_rectangle, to_light_center,
};
import package::lib::math::{PI, basis_around, square};
import package::lib::split_sum::{look_up, split_sum};

/// A shape that looks smaller than this lights a matte surface as a point does, to within a thousandth.
const MAX_POINT_RADIUS: f32 = 0.03;
/// A lobe changes little across a shape that is small beside its distance from the peak. Between these two ratios, the
/// lobe's value in one direction gives way to its integral.
const POINT_LIKE_RATIO: f32 = 0.12;
const AREA_LIKE_RATIO: f32 = 0.3;

/// A light as one point of a surface sees it.
struct Source {
    light: u32,
    position: vec3f,
    center: ToLight,
    apparent_radius: f32,
}

/// The light that arrives on one side of a surface, as if it all came from its mean direction.
struct Arriving {
    direction: vec3f,
    /// On a surface that faces that direction, for a light of intensity 1.
    lux: f32,
}

/// Takes a lobe to a cosine lobe around +z.
struct Ltc {
    cosine_from_world: mat3x3f,
    world_from_cosine: mat3x3f,
    determinant: f32,
}

/// An octagon stands for a circle. It is turned to meet the circle on the side of `toward`, so its corners never show.
fn outline_of(source: Source, toward: vec3f) -> Outline {
    if is_rectangle(source.light) {
        return Outline(lights[source.light].position - source.position, half_axes_of(source.light), false);
    }
    let axis = source.center.direction;
    let across = normalize_or(cross(axis, toward), basis_around(axis)[0]);
    let half_axes = mat2x3f(cross(across, axis), across) * source.apparent_radius;
    return Outline(axis * max(safe_sqrt(1.0 - square(source.apparent_radius)), 1e-3), half_axes, true);
}

fn arriving_at(source: Source, normal: vec3f) -> Arriving {
    let light = source.light;
    let direction = source.center.direction;
    // A sphere that is wholly above the horizon gives just what a point does.
    let is_whole_sphere = !is_rectangle(light) && dot(normal, direction) >= source.apparent_radius;
    if is_whole_sphere || source.apparent_radius < MAX_POINT_RADIUS {
        let inverse_square = 1.0 / positive(square(max(source.center.distance, extent_of(light))));
        return Arriving(direction, select(inverse_square * foreshortening(light, direction), 1.0, is_directional(light)));
    }
    let basis = basis_around(normal);
    let form = basis * form_factor(transformed_outline(transpose(basis), outline_of(source, normal)));
    return Arriving(normalize_or(form, direction), PI * length(form) / area_of(light));
}

/// `fit` holds how far the lobe leans from the mirror direction toward the normal, its two widths, and its skew.
fn ltc_of(lobe: Lobe, mirror: vec3f, alpha: f32, fit: vec4f) -> Ltc {
    let across = normalize_or(cross(lobe.normal, mirror), basis_around(lobe.normal)[0]);
    let z = normalize_or(mirror - alpha * fit.x * cross(across, mirror), mirror);
    let x = cross(across, z);
    let widths = max(alpha * fit.yz, vec2f(1e-6));
    let cosine_from_world = transpose(mat3x3f(x / widths.x, across / widths.y, z + fit.w * x));
    let world_from_cosine = mat3x3f(widths.x * (x - fit.w * z), widths.y * across, z);
    return Ltc(cosine_from_world, world_from_cosine, 1.0 / (widths.x * widths.y));
}

/// The transformed cosine's probability density in a unit direction.
fn ltc_density(ltc: Ltc, direction: vec3f) -> f32 {
    let in_cosine = ltc.cosine_from_world * direction;
    return max(in_cosine.z, 0.0) * ltc.determinant / positive(PI * square(dot(in_cosine, in_cosine)));
}

/// A lobe's integral over the source, for a light of intensity 1.
fn integrated(source: Source, lobe: Lobe, to_eye: vec3f, alpha: f32) -> Highlight {
    let mirror = reflect(-to_eye, lobe.normal);
    let ltc = ltc_of(lobe, mirror, alpha, look_up(LTC_LAYER, lobe.n_dot_v, safe_sqrt(alpha)));
    let form = form_factor(transformed_outline(ltc.cosine_from_world, outline_of(source, mirror)));

    // A shape that covers the whole lobe reflects the lobe's albedo. Under a smaller one the fit may be off by a third,
    // so there the true lobe is asked, in the direction that most of the light comes from.
    let table = split_sum(lobe.n_dot_v, safe_sqrt(alpha));
    let albedo = positive(table.f0_scale + table.f90_scale);
    let mean_direction = normalize_or(ltc.world_from_cosine * form, mirror);
    let exact = highlight_toward(lobe, to_eye, mean_direction);
    let correction = clamp(exact.strength / positive(albedo * ltc_density(ltc, mean_direction)), 1e-6, 4.0);
    let coverage = sqrt(saturate(length(form)));

    let strength = form.z * albedo * pow(correction, 1.0 - coverage) / area_of(source.light);
    return Highlight(strength, mix(exact.grazing, table.f90_scale / albedo, coverage));
}

/// `per_lux` is the lobe's value in the direction of the arriving light.
fn highlight_of(source: Source, arriving: Arriving, per_lux: Highlight, lobe: Lobe, to_eye: vec3f) -> Highlight {
    let as_point = Highlight(arriving.lux * per_lux.strength, per_lux.grazing);
    let alpha = safe_sqrt(lobe.alpha_squared);
    let from_peak = distance(source.center.direction, reflect(-to_eye, lobe.normal));
    let ratio = source.apparent_radius / positive(alpha * lobe.n_dot_v + from_peak);
    let area_share = smoothstep(POINT_LIKE_RATIO, AREA_LIKE_RATIO, ratio);
    if area_share == 0.0 || arriving.lux == 0.0 || dot(arriving.direction, lobe.normal) < -source.apparent_radius {
        return as_point;
    }
    let as_area = integrated(source, lobe, to_eye, alpha);
    // A point's highlight can be a million times the area's, so `mix` would lose the one in the other.
    let strength = (1.0 - area_share) * as_point.strength + area_share * as_area.strength;
    return Highlight(strength, mix(as_point.grazing, as_area.grazing, area_share));
}

/// The table knows only round lobes, so a stretched one takes the round lobe of the same area.
fn rounded_base_lobe(brdf: Brdf) -> Lobe {
    var lobe = brdf.base;
    if has(feature::ANISOTROPY) {
        lobe.alpha_squared = brdf.anisotropic_alphas.x * brdf.anisotropic_alphas.y;
    }
    return lobe;
}

/// For light from behind, which is the highlight that the eye's mirror image would see on the back of the surface.
fn transmitted_from(source: Source, brdf: Brdf) -> Highlight {
    var lobe = brdf.transmission;
    lobe.normal = -lobe.normal;
    let to_eye = reflect(brdf.to_eye, lobe.normal);
    let arriving = arriving_at(source, lobe.normal);
    return highlight_of(source, arriving, highlight_toward(lobe, to_eye, arriving.direction), lobe, to_eye);
}

/// The radiance toward the eye from a light that has an extent, if its intensity were 1.
fn reflected_from_shape(brdf: Brdf, light: u32, position: vec3f) -> vec3f {
    let center = to_light_center(light, position);
    let source = Source(light, position, center, apparent_radius(light, center));
    let arriving = arriving_at(source, brdf.base.normal);

    var lobes = lobes_toward(brdf, arriving.direction);
    lobes.diffuse *= arriving.lux;
    lobes.sheen *= arriving.lux;
    lobes.specular = highlight_of(source, arriving, lobes.specular, rounded_base_lobe(brdf), brdf.to_eye);
    if has(feature::CLEARCOAT) {
        lobes.clearcoat = highlight_of(source, arriving, Highlight(lobes.clearcoat, 0.0), brdf.clearcoat, brdf.to_eye).strength;
    }
    if has(feature::TRANSMISSION) {
        lobes.transmitted = transmitted_from(source, brdf);
    }
    return layered(brdf, lobes);
}
