//! A character controller for the walking camera. A capsule keeps it out of walls, and rays keep it on the floor.
//!
//! ```text
//!    .-*-.    the eye, EYE_HEIGHT above the feet
//!    |   |
//!    |   |    the capsule, which is pushed sideways out of whatever it overlaps
//!    '---'    the knee, STEP_HEIGHT above the feet
//!     ↓↓↓     rays that find the floor
//!  ─────────
//! ```

use crate::geometry::{Capsule, Ray};
use crate::scene::Terrain;
use crate::scene::solids::Solids;
use crate::spatial::TwoLevelBvh;
use glam::{Vec3, Vec3Swizzles};

/// The capsule's radius. All lengths here are in metres.
const RADIUS: f32 = 0.3;
/// The capsule floats this far above the feet, so whatever is lower is stepped onto.
const STEP_HEIGHT: f32 = 0.4;
/// A move is made in strides of at most this length. It is shorter than the radius, so that none passes through a wall.
const STRIDE: f32 = 0.1;
const MAX_STRIDES: f32 = 256.0;
/// A push out of one surface can be a push into another, as in a corner. After this many, the stride is given up.
const MAX_PUSHES: usize = 8;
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
    pub fn step(&mut self, surfaces: &TwoLevelBvh, eye: Vec3, wanted: Vec3, seconds: f32) -> Vec3 {
        self.step_with_terrain(surfaces, None, eye, wanted, seconds)
    }

    /// As [`Walker::step`], in a scene that may have a terrain too.
    pub fn step_with_terrain(
        &mut self,
        objects: &TwoLevelBvh,
        terrain: Option<&Terrain>,
        mut eye: Vec3,
        wanted: Vec3,
        seconds: f32,
    ) -> Vec3 {
        let surfaces = Solids { objects, terrain };
        if !(eye + wanted + seconds).is_finite() {
            return eye;
        }
        let wanted = wanted.with_y(0.0).clamp_length_max(MAX_STRIDES * STRIDE);
        let strides = (wanted.length() / STRIDE).ceil().max(1.0);
        for _ in 0..strides as u32 {
            let ahead = eye + wanted / strides;
            if let Some(clear) = push_out_of_surfaces(surfaces, ahead) {
                eye = clear;
            } else if deepest_overlap(surfaces, eye).is_some() {
                // It is within a surface already, and must be free to walk out.
                eye = ahead;
            }
            eye.y -= self.descent(surfaces, eye, seconds.max(0.0) / strides);
        }
        eye
    }

    /// Whether it is in the air, and will move even if it is not asked to.
    pub fn is_falling(&self) -> bool {
        self.falling_metres_per_second > 0.0
    }

    /// How far down the eye goes in `seconds`; negative on a step up.
    fn descent(&mut self, surfaces: Solids, eye: Vec3, seconds: f32) -> f32 {
        // Several rays, so that a foot does not find the gap in a grating.
        let knee = eye - (Self::EYE_HEIGHT - STEP_HEIGHT) * Vec3::Y;
        let rays = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|side| Ray::new(knee + 0.5 * RADIUS * side, Vec3::NEG_Y));
        let floors = rays.iter().filter_map(|ray| surfaces.pick(ray));
        // Beneath a terrain, and with no cellar to stand in, it comes up.
        let to_ground = || Some(eye.y - Self::EYE_HEIGHT - surfaces.terrain?.height_at(eye.xz())?);
        let to_floor =
            floors.map(|floor| floor.distance - STEP_HEIGHT).reduce(f32::min).or_else(to_ground).unwrap_or(0.0);

        let speed = self.falling_metres_per_second + GRAVITY_METRES_PER_SECOND_SQUARED * seconds;
        let fall = 0.5 * (self.falling_metres_per_second + speed) * seconds;
        // Going down stairs, it keeps to the steps and does not fall from each one.
        let steps_down = to_floor <= STEP_HEIGHT && !self.is_falling();
        let lands = to_floor <= fall || steps_down;
        if !lands {
            self.falling_metres_per_second = speed;
            return fall;
        }
        self.falling_metres_per_second = 0.0;
        // Without this, rounding errors would make an eye that stands still jitter.
        if to_floor.abs() < SKIN { 0.0 } else { to_floor }
    }
}

/// The eye, pushed sideways until its capsule overlaps no surface. None if there is no room within one radius.
fn push_out_of_surfaces(surfaces: Solids, start: Vec3) -> Option<Vec3> {
    let mut eye = start;
    for _ in 0..MAX_PUSHES {
        let Some(to_axis) = deepest_overlap(surfaces, eye) else { return Some(eye) };
        let sideways = to_axis.with_y(0.0);
        // The capsule is narrower toward its round ends.
        let radius_at_overlap = (RADIUS * RADIUS - to_axis.y * to_axis.y).sqrt();
        eye += sideways.try_normalize()? * (radius_at_overlap - sideways.length());
        if eye.distance(start) > RADIUS {
            break;
        }
    }
    None
}

/// The vector to the capsule's axis from the surface point that is deepest within it. None if it overlaps nothing.
fn deepest_overlap(surfaces: Solids, eye: Vec3) -> Option<Vec3> {
    let body = Capsule {
        start: eye - (Walker::EYE_HEIGHT - STEP_HEIGHT - RADIUS) * Vec3::Y,
        end: eye - 0.5 * RADIUS * Vec3::Y,
        radius: RADIUS - SKIN,
    };
    let mut deepest: Option<Vec3> = None;
    surfaces.overlapping(&body, |triangle| {
        let [on_axis, on_surface] = body.closest_points(&triangle);
        let to_axis = on_axis - on_surface;
        if deepest.is_none_or(|deepest| to_axis.length_squared().total_cmp(&deepest.length_squared()).is_le()) {
            deepest = Some(to_axis);
        }
    });
    deepest
}
