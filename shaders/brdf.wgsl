// The metallic-roughness BRDF of glTF 2.0, appendix B.

const MIN_ROUGHNESS: f32 = 0.045;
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
}

/// What the BRDF needs that is the same for every light.
struct Brdf {
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    f0: vec3f,
    alpha_squared: f32,
    n_dot_v: f32,
    masking_v: f32,
}

fn brdf_of(surface: Surface) -> Brdf {
    let alpha_squared = square(square(surface.roughness));
    let n_dot_v = max(abs(dot(surface.normal, surface.to_eye)), 1e-4);
    return Brdf(
        surface.normal,
        surface.to_eye,
        surface.base_color * (1.0 - surface.metallic) / PI,
        mix(vec3f(DIELECTRIC_F0), surface.base_color, surface.metallic),
        alpha_squared,
        n_dot_v,
        sqrt(mix(square(n_dot_v), 1.0, alpha_squared)),
    );
}

/// The radiance toward the eye for one lux arriving from `to_light`.
fn reflected(brdf: Brdf, to_light: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(brdf.normal, to_light));
    let halfway = normalize_or(to_light + brdf.to_eye, brdf.normal);
    let n_dot_h = saturate(dot(brdf.normal, halfway));
    // The cross product keeps its precision at the peak of a sharp highlight, where 1 - n_dot_h² would not.
    let off_peak = cross(brdf.normal, halfway);
    let spread = dot(off_peak, off_peak) + brdf.alpha_squared * square(n_dot_h);
    let masking = n_dot_l * brdf.masking_v + brdf.n_dot_v * sqrt(mix(square(n_dot_l), 1.0, brdf.alpha_squared));
    let specular = step(1e-9, n_dot_h) * brdf.alpha_squared / max(2.0 * PI * square(spread) * masking, 1e-30);

    let grazing = 1.0 - saturate(dot(brdf.to_eye, halfway));
    let schlick = square(square(grazing)) * grazing;
    let diffuse = brdf.diffuse * ((1.0 - DIELECTRIC_F0) * (1.0 - schlick));
    return (diffuse + specular * mix(brdf.f0, vec3f(1.0), schlick)) * n_dot_l;
}
