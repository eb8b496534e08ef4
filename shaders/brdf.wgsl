// The metallic-roughness BRDF of glTF 2.0, appendix B, with the layers of the KHR_materials extensions.

const MIN_ROUGHNESS: f32 = 0.045;
const MIN_SHEEN_ROUGHNESS: f32 = 0.07;
const DIELECTRIC_F0: f32 = 0.04;

struct Surface {
    position: vec3f,
    /// Before any normal map, on the side that is seen.
    geometric_normal: vec3f,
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
    // The rest is zero without its extension.
    is_unlit: bool,
    coat: f32,
    coat_roughness: f32,
    coat_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    anisotropy: f32,
    /// The direction in which highlights stretch, at any length.
    grain: vec3f,
    transmission: f32,
    thickness_metres: f32,
    /// What is left of light that has crossed the thickness.
    transmittance: vec3f,
    ior: f32,
}

/// A GGX highlight, as far as it is the same for every light.
struct Lobe {
    normal: vec3f,
    alpha_squared: f32,
    n_dot_v: f32,
    masking_v: f32,
}

/// What the BRDF needs that is the same for every light.
struct Brdf {
    to_eye: vec3f,
    base: Lobe,
    /// Head on and at a grazing angle: the highlight's strength, and the diffuse light that it leaves.
    f0: vec3f,
    f90: f32,
    diffuse_head_on: vec3f,
    diffuse_grazing: vec3f,
    coat: Lobe,
    coat_share: f32,
    sheen_color: vec3f,
    sheen_alpha: f32,
    sheen_albedo: f32,
    under_sheen: f32,
    /// The unit grain, the direction across it, and the normal. In this frame, the lobe is `alphas` wide.
    grain_frame: mat3x3f,
    alphas: vec2f,
    transmitted: vec3f,
    through: Lobe,
}

fn lobe_of(normal: vec3f, to_eye: vec3f, roughness: f32) -> Lobe {
    let alpha_squared = square(square(roughness));
    let n_dot_v = max(abs(dot(normal, to_eye)), 1e-4);
    return Lobe(normal, alpha_squared, n_dot_v, sqrt(mix(square(n_dot_v), 1.0, alpha_squared)));
}

/// A rough surface scatters what passes through it only as far as it refracts.
fn scattering_roughness(surface: Surface) -> f32 {
    return max(surface.roughness * saturate(2.0 * surface.ior - 2.0) - MIN_ROUGHNESS, 0.0);
}

fn schlick(cos_angle: f32) -> f32 {
    let grazing = 1.0 - saturate(cos_angle);
    return square(square(grazing)) * grazing;
}

fn brdf_of(surface: Surface) -> Brdf {
    let dielectric_color = surface.base_color * (1.0 - surface.metallic);
    let diffuse = dielectric_color * (1.0 - surface.transmission) / PI;
    var brdf: Brdf;
    brdf.to_eye = surface.to_eye;
    brdf.base = lobe_of(surface.normal, surface.to_eye, surface.roughness);
    brdf.f0 = mix(surface.dielectric_f0, surface.base_color, surface.metallic);
    brdf.f90 = 1.0 - (1.0 - surface.dielectric_f90) * (1.0 - surface.metallic);
    brdf.diffuse_head_on = diffuse * (1.0 - max_component(surface.dielectric_f0));
    brdf.diffuse_grazing = diffuse * (1.0 - surface.dielectric_f90);
    brdf.under_sheen = 1.0;
    if has(FEATURE_CLEARCOAT) {
        brdf.coat = lobe_of(surface.coat_normal, surface.to_eye, surface.coat_roughness);
        brdf.coat_share = surface.coat * mix(DIELECTRIC_F0, 1.0, schlick(brdf.coat.n_dot_v));
    }
    if has(FEATURE_SHEEN) {
        brdf.sheen_color = surface.sheen_color;
        brdf.sheen_alpha = square(surface.sheen_roughness);
        brdf.sheen_albedo = albedos(brdf.base.n_dot_v, surface.sheen_roughness).z;
        brdf.under_sheen = saturate(1.0 - max_component(surface.sheen_color) * brdf.sheen_albedo);
    }
    if has(FEATURE_ANISOTROPY) {
        let across = normalize_or(cross(surface.normal, surface.grain), frame_around(surface.normal)[1]);
        brdf.grain_frame = mat3x3f(cross(across, surface.normal), across, surface.normal);
        brdf.alphas = vec2f(mix(square(surface.roughness), 1.0, square(surface.anisotropy)), square(surface.roughness));
    }
    if has(FEATURE_TRANSMISSION) {
        brdf.transmitted = dielectric_color * surface.transmission * surface.transmittance;
        brdf.through = lobe_of(surface.normal, surface.to_eye, MIN_ROUGHNESS + scattering_roughness(surface));
    }
    return brdf;
}

/// The distribution, the visibility and the cosine, multiplied.
fn highlight(lobe: Lobe, to_light: vec3f, halfway: vec3f) -> f32 {
    let n_dot_l = saturate(dot(lobe.normal, to_light));
    let n_dot_h = saturate(dot(lobe.normal, halfway));
    // The cross product keeps its precision at the peak of a sharp highlight, where 1 - n_dot_h² would not.
    let off_peak = cross(lobe.normal, halfway);
    let spread = dot(off_peak, off_peak) + lobe.alpha_squared * square(n_dot_h);
    let masking = n_dot_l * lobe.masking_v + lobe.n_dot_v * sqrt(mix(square(n_dot_l), 1.0, lobe.alpha_squared));
    return step(1e-9, n_dot_h) * lobe.alpha_squared * n_dot_l / max(2.0 * PI * square(spread) * masking, 1e-30);
}

/// The same for a lobe of two widths: GGX of roughness one, on a surface stretched by them.
fn stretched_highlight(brdf: Brdf, to_light: vec3f, halfway: vec3f) -> f32 {
    let stretch = vec3f(brdf.alphas, 1.0);
    let light = to_light * brdf.grain_frame;
    let normal = halfway * brdf.grain_frame / stretch;
    let masking = saturate(light.z) * length(brdf.to_eye * brdf.grain_frame * stretch) + brdf.base.n_dot_v * length(light * stretch);
    return step(1e-9, normal.z) * saturate(light.z) / max(2.0 * PI * stretch.x * stretch.y * square(dot(normal, normal)) * masking, 1e-30);
}

/// The "Charlie" distribution of Estevez and Kulla, with Neubelt and Pettineo's visibility, times the cosine.
fn sheen(brdf: Brdf, n_dot_l: f32, halfway: vec3f) -> f32 {
    let sin_squared = max(1.0 - square(dot(brdf.base.normal, halfway)), 1e-6);
    let distribution = (2.0 + 1.0 / brdf.sheen_alpha) * pow(sin_squared, 0.5 / brdf.sheen_alpha) / (2.0 * PI);
    return distribution * n_dot_l / (4.0 * mix(n_dot_l, 1.0, brdf.base.n_dot_v));
}

/// Whether light from there could add anything.
fn takes_light_from(brdf: Brdf, to_light: vec3f) -> bool {
    return has(FEATURE_CLEARCOAT | FEATURE_TRANSMISSION) || dot(to_light, brdf.base.normal) > 0.0;
}

/// The radiance toward the eye for one lux arriving from `to_light`.
fn reflected(brdf: Brdf, to_light: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(brdf.base.normal, to_light));
    let halfway = normalize_or(to_light + brdf.to_eye, brdf.base.normal);
    let grazing = schlick(dot(brdf.to_eye, halfway));
    var specular = highlight(brdf.base, to_light, halfway);
    if has(FEATURE_ANISOTROPY) && brdf.alphas.x > brdf.alphas.y {
        specular = stretched_highlight(brdf, to_light, halfway);
    }
    var radiance = mix(brdf.diffuse_head_on, brdf.diffuse_grazing, grazing) * n_dot_l + specular * mix(brdf.f0, vec3f(brdf.f90), grazing);

    if has(FEATURE_TRANSMISSION) {
        // Light from behind makes the highlight that its mirror image would make in front.
        let mirrored = reflect(to_light, brdf.base.normal);
        let between = normalize_or(mirrored + brdf.to_eye, brdf.base.normal);
        let reflectance = mix(max_component(brdf.f0), brdf.f90, schlick(dot(brdf.to_eye, between)));
        radiance += brdf.transmitted * highlight(brdf.through, mirrored, between) * saturate(1.0 - reflectance);
    }
    if has(FEATURE_SHEEN) {
        radiance = radiance * brdf.under_sheen + brdf.sheen_color * sheen(brdf, n_dot_l, halfway);
    }
    if has(FEATURE_CLEARCOAT) {
        radiance = mix(radiance, vec3f(highlight(brdf.coat, to_light, halfway)), brdf.coat_share);
    }
    return radiance;
}
