//! The sky that a sun makes, by the light which the Earth's air scatters once.
//!
//! The coefficients are those of Hillaire's "A Scalable and Production Ready Sky and Atmosphere Rendering Technique".
//! Lengths are in kilometres.

use super::paint::ramp;
use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

const EARTH_RADIUS: f32 = 6360.0;
const AIR_THICKNESS: f32 = 70.0;
const EYE_HEIGHT: f32 = 0.5;
/// Air, and then haze, thin by a factor of e over these heights.
const SCALE_HEIGHTS: Vec2 = Vec2::new(8.0, 1.2);
/// These three are for each kilometre at sea level. Ozone is taken to be spread as the air is.
const AIR_SCATTERING: Vec3 = Vec3::new(5.802e-3, 13.558e-3, 33.1e-3);
const OZONE_ABSORPTION: Vec3 = Vec3::new(1.22e-3, 3.53e-3, 0.16e-3);
const HAZE_SCATTERING: f32 = 4e-3;
const HAZE_ANISOTROPY: f32 = 0.76;
/// Light that has scattered before is taken to be this share of what reaches the air above, from all directions alike.
const RESCATTERED_SHARE: Vec3 = Vec3::new(0.12, 0.2, 0.32);
const RESCATTERING_HEIGHT: f32 = 12.0;
/// Below the horizon, the sky fades to this share of its radiance there.
const GROUND_SHARE: f32 = 0.15;
const STEPS: u32 = 16;

/// For each lux that the sun gives above the air. Both directions are of unit length.
pub fn sky_radiance(direction: Vec3, to_sun: Vec3) -> Vec3 {
    let sight = direction.with_y(direction.y.max(0.0)).normalize_or(Vec3::X);
    let eye = Vec3::Y * (EARTH_RADIUS + EYE_HEIGHT);
    let along = eye.dot(sight);
    let length = (along * along + (EARTH_RADIUS + AIR_THICKNESS).powi(2) - eye.length_squared()).sqrt() - along;
    let cos_to_sun = sight.dot(to_sun);

    let mut radiance = Vec3::ZERO;
    let mut to_eye = Vec3::ONE;
    for step in 0..STEPS {
        // The steps are short near the eye, where the air is thick.
        let [start, end] = [step, step + 1].map(|step| length * (step as f32 / STEPS as f32).powi(2));
        let point = eye + 0.5 * (start + end) * sight;
        let height = point.length() - EARTH_RADIUS;
        let sun_rise = point.normalize().dot(to_sun);
        let amounts = (end - start) * (-height / SCALE_HEIGHTS).exp();
        let by_air = amounts.x * AIR_SCATTERING;
        let by_haze = amounts.y * HAZE_SCATTERING;

        let direct =
            sunlight_at(height, sun_rise) * (by_air * air_phase(cos_to_sun) + by_haze * haze_phase(cos_to_sun));
        let rescattered =
            RESCATTERED_SHARE * sunlight_at(height + RESCATTERING_HEIGHT, sun_rise) * (by_air + by_haze) / (4.0 * PI);
        let over_half_step = transmittance(0.5 * amounts);
        radiance += to_eye * over_half_step * (direct + rescattered);
        to_eye *= over_half_step * over_half_step;
    }
    radiance * (GROUND_SHARE + (1.0 - GROUND_SHARE) * ramp(-0.1, 0.0, direction.y))
}

/// `amounts` are of air and of haze, in kilometres at sea level.
fn transmittance(amounts: Vec2) -> Vec3 {
    (-amounts.x * (AIR_SCATTERING + OZONE_ABSORPTION) - amounts.y * HAZE_SCATTERING).exp()
}

/// `rise` is the sine of the sun's height above the horizon there.
fn sunlight_at(height: f32, rise: f32) -> Vec3 {
    transmittance(SCALE_HEIGHTS.map(|scale_height| amount_toward_space(height, rise, scale_height)))
}

/// How much of a gas lies along a line, by Schüler's approximation of the Chapman function. A line through the Earth meets
/// so much that no light is left.
fn amount_toward_space(height: f32, rise: f32, scale_height: f32) -> f32 {
    let upward = |radius: f32, rise: f32| {
        let level_per_upright = (FRAC_PI_2 * radius / scale_height).sqrt();
        let density = ((EARTH_RADIUS - radius) / scale_height).min(30.0).exp();
        scale_height * density * level_per_upright / ((level_per_upright - 1.0) * rise + 1.0)
    };
    let radius = EARTH_RADIUS + height;
    if rise >= 0.0 {
        return upward(radius, rise);
    }
    // It is the whole line through its lowest point, less the part behind.
    let lowest_radius = (radius * (1.0 - rise * rise).max(0.0).sqrt()).max(0.5 * EARTH_RADIUS);
    2.0 * upward(lowest_radius, 0.0) - upward(radius, -rise)
}

/// Rayleigh's.
fn air_phase(cos_angle: f32) -> f32 {
    3.0 / (16.0 * PI) * (1.0 + cos_angle * cos_angle)
}

/// Henyey and Greenstein's.
fn haze_phase(cos_angle: f32) -> f32 {
    let squared = HAZE_ANISOTROPY * HAZE_ANISOTROPY;
    (1.0 - squared) / (4.0 * PI * (1.0 + squared - 2.0 * HAZE_ANISOTROPY * cos_angle).powf(1.5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sky_is_blue_at_noon_red_toward_a_low_sun_and_dark_at_night() {
        let overhead = sky_radiance(Vec3::Y, Vec3::new(0.6, 0.8, 0.0));
        assert!(overhead.z > 2.0 * overhead.x && (0.005..0.1).contains(&overhead.y), "{overhead}");
        let low_sun = Vec3::new(1.0, 0.02, 0.0).normalize();
        let [toward, away] = [Vec3::X, Vec3::NEG_X].map(|direction| sky_radiance(direction, low_sun));
        assert!(toward.x > 3.0 * toward.z && toward.x > 3.0 * away.x, "{toward}, {away}");
        assert!(sky_radiance(Vec3::Y, Vec3::NEG_Y).max_element() < 1e-6);
    }
}
