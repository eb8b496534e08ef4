use crate::geometry::{Capsule, Ray};
use crate::spatial::TwoLevelBvh;
use glam::Vec3;

const RADIUS: f32 = 0.3;
/// The capsule floats this far above the feet, so whatever is lower is stepped onto.
const STEP_HEIGHT: f32 = 0.4;
/// Shorter than the radius, so that no stride passes through a wall.
const STRIDE: f32 = 0.1;
const MOST_STRIDES: f32 = 256.0;
/// An overlap as shallow as this counts as none.
const SKIN: f32 = 0.002;
const GRAVITY_METRES_PER_SECOND_SQUARED: f32 = 9.81;

/// Carries an eye on a capsule that stands on floors, climbs stairs, slides along walls and falls.
///
/// With nothing at all below it, it stays at its height; and if it starts within a surface, it can walk out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walker {
    falling_metres_per_second: f32,
}

impl Walker {
    /// How far the eye is above the feet, in metres.
    pub const EYE_HEIGHT: f32 = 1.7;

    /// Where the eye is after `seconds` of trying to move by `wanted`, whose vertical part is ignored.
    pub fn step(&mut self, surfaces: &TwoLevelBvh, mut eye: Vec3, wanted: Vec3, seconds: f32) -> Vec3 {
        if !(eye + wanted + seconds).is_finite() {
            return eye;
        }
        let wanted = wanted.with_y(0.0).clamp_length_max(MOST_STRIDES * STRIDE);
        let strides = (wanted.length() / STRIDE).ceil().max(1.0);
        for _ in 0..strides as u32 {
            let ahead = eye + wanted / strides;
            eye = slid_clear(surfaces, ahead).unwrap_or_else(|| match deepest_overlap(surfaces, eye) {
                Some(_) => ahead,
                None => eye,
            });
            eye.y -= self.descent(surfaces, eye, seconds.max(0.0) / strides);
        }
        eye
    }

    /// Whether it is in the air, and will move even if it is not asked to.
    pub fn is_falling(&self) -> bool {
        self.falling_metres_per_second > 0.0
    }

    /// How far down the eye goes; negative on a step up.
    fn descent(&mut self, surfaces: &TwoLevelBvh, eye: Vec3, seconds: f32) -> f32 {
        // Several rays, so that a foot does not find the gap in a grating.
        let knee = eye - (Self::EYE_HEIGHT - STEP_HEIGHT) * Vec3::Y;
        let rays = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|side| Ray::new(knee + 0.5 * RADIUS * side, Vec3::NEG_Y));
        let floors = rays.iter().filter_map(|ray| surfaces.closest_hit(ray, ()));
        let to_floor = floors.map(|hit| hit.distance - STEP_HEIGHT).reduce(f32::min).unwrap_or(0.0);

        let speed = self.falling_metres_per_second + GRAVITY_METRES_PER_SECOND_SQUARED * seconds;
        let fall = 0.5 * (self.falling_metres_per_second + speed) * seconds;
        let lands = to_floor <= fall || (to_floor <= STEP_HEIGHT && !self.is_falling());
        self.falling_metres_per_second = if lands { 0.0 } else { speed };
        match lands {
            // Rounding must not keep an eye that stands still moving.
            true if to_floor.abs() < SKIN => 0.0,
            true => to_floor,
            false => fall,
        }
    }
}

/// The eye pushed sideways out of every surface, unless there is no room nearby.
fn slid_clear(surfaces: &TwoLevelBvh, start: Vec3) -> Option<Vec3> {
    let mut eye = start;
    for _ in 0..8 {
        let Some(away) = deepest_overlap(surfaces, eye) else { return Some(eye) };
        let sideways = away.with_y(0.0);
        eye += sideways.try_normalize()? * ((RADIUS * RADIUS - away.y * away.y).sqrt() - sideways.length());
        if eye.distance(start) > RADIUS {
            break;
        }
    }
    None
}

/// From the nearest point of any surface that is within the capsule, to the capsule's axis.
fn deepest_overlap(surfaces: &TwoLevelBvh, eye: Vec3) -> Option<Vec3> {
    let start = eye - (Walker::EYE_HEIGHT - STEP_HEIGHT - RADIUS) * Vec3::Y;
    let (body, mut deepest) = (Capsule { start, end: eye - 0.5 * RADIUS * Vec3::Y, radius: RADIUS - SKIN }, None);
    surfaces.overlapping(&body, (), |instance, triangle| {
        let points = surfaces.triangle(instance, triangle).map(|triangle| body.closest_points(&triangle));
        let both = points.map(|[on_axis, on_surface]| on_axis - on_surface).into_iter().chain(deepest);
        deepest = both.min_by(|a: &Vec3, b| a.length_squared().total_cmp(&b.length_squared()));
    });
    deepest
}
