// Iridescence: the colours of a film about as thick as a wavelength, by KHR_materials_iridescence, which follows
// Belcour and Barla (2017).
//
// Some light reflects off the film's top. The rest makes round trips inside, and a little leaves after each. These
// waves add up at some wavelengths and cancel at others.

import package::lib::math::{PI, schlick_weight, square};
import package::lib::surface::Surface;

/// Each further round trip is weaker by a factor of ten or so.
const FILM_ROUND_TRIPS: u32 = 2u;
/// Past this path difference the fringes are too fine to have any colour.
const MAX_PATH_MICROMETRES: f32 = 20.0;

/// The eye's sensitivity over waves per micrometre, as four Gaussians: one each for X, Y and Z, and X's second peak.
const SENSITIVITY_AREAS = vec4f(0.8466, 1.0002, 1.0011, 0.1539);
const SENSITIVITY_CENTERS = vec4f(1.6810, 1.7953, 2.2084, 2.2399);
const SENSITIVITY_HALF_VARIANCES = vec4f(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
const RGB_FROM_XYZ = mat3x3f(
    vec3f(3.2405, -0.9693, 0.0556),
    vec3f(-1.5371, 1.8760, -0.2040),
    vec3f(-0.4985, 0.0416, 1.0572),
);

/// What a surface reflects with its film on. That is found for the angle to the eye, so it serves every light.
struct Film {
    /// How far these reflectances take the place of the bare surface's.
    strength: f32,
    on_dielectric: vec3f,
    on_metal: vec3f,
}

/// The colour of the spectrum `cos(2π path / wavelength)`. Against a Gaussian, that integral has a closed form.
fn fringe_color(path_micrometres: f32) -> vec3f {
    let frequency = 2.0 * PI * min(path_micrometres, MAX_PATH_MICROMETRES);
    let damping = exp(-square(frequency) * SENSITIVITY_HALF_VARIANCES);
    let peaks = SENSITIVITY_AREAS * cos(frequency * SENSITIVITY_CENTERS) * damping;
    return RGB_FROM_XYZ * vec3f(peaks.x + peaks.w, peaks.y, peaks.z);
}

/// Airy's sum for the surface's film, over a base that would by itself reflect `base_f0` head on.
fn film_reflectance(surface: Surface, base_f0: vec3f, cos_in_air: f32) -> vec3f {
    let film_ior = max(surface.iridescence_ior, 1.0);
    // Snell's law.
    let cos_in_film = sqrt(saturate(1.0 - (1.0 - square(cos_in_air)) / (film_ior * film_ior)));
    let round_trip_micrometres = 2.0 * film_ior * cos_in_film * surface.iridescence_nanometres / 1000.0;

    // Fresnel's equations give a wave's amplitude, whose square is the share of the light that is reflected.
    let base_amplitude = sqrt(clamp(base_f0, vec3f(0.0), vec3f(0.9999)));
    let base_ior = (1.0 + base_amplitude) / (1.0 - base_amplitude);
    let top_amplitude = (film_ior - 1.0) / (film_ior + 1.0);
    let bottom_amplitude = (base_ior - film_ior) / (base_ior + film_ior);
    let off_top = mix(square(top_amplitude), 1.0, schlick_weight(cos_in_air));
    let off_bottom = mix(bottom_amplitude * bottom_amplitude, vec3f(1.0), schlick_weight(cos_in_film));

    // Without interference, the round trips would add up to a geometric series.
    let entering = 1.0 - off_top;
    let kept_per_trip = clamp(off_top * off_bottom, vec3f(0.0), vec3f(0.9999));
    let from_inside = square(entering) * off_bottom / (1.0 - kept_per_trip);
    var reflectance = off_top + from_inside;

    // A wave changes its sign where it reflects off something denser.
    let amplitude_per_trip = -sign(bottom_amplitude) * sqrt(kept_per_trip);
    var contrast = 2.0 * (from_inside - entering);
    for (var trips = 1u; trips <= FILM_ROUND_TRIPS; trips++) {
        contrast *= amplitude_per_trip;
        reflectance += contrast * fringe_color(f32(trips) * round_trip_micrometres);
    }
    return saturate(reflectance);
}

fn film_of(surface: Surface, n_dot_v: f32) -> Film {
    let cos_in_air = min(n_dot_v, 1.0);
    let on_dielectric = film_reflectance(surface, surface.dielectric_f0, cos_in_air);
    let on_metal = film_reflectance(surface, surface.base_color, cos_in_air);
    return Film(surface.iridescence, on_dielectric, on_metal);
}
