use glam::Vec3;
use std::f32::consts::TAU;

const GRAVITY_METRES_PER_SECOND_SQUARED: f32 = 9.81;

/// A movement that repeats. It depends on the time alone, so any moment can be drawn directly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    path: Path,
    period_seconds: f32,
    phase_degrees: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    Orbit { radius: f32 },
    Thrown { velocity: Vec3 },
    Sweep { half_angle_degrees: f32 },
}

impl Motion {
    /// A level circle: adds `radius * (cos a, 0, sin a)`, where `a` is `phase + 360 * time / period` degrees.
    pub fn orbit(radius: f32, period_seconds: f32, phase_degrees: f32) -> Self {
        Self { path: Path::Orbit { radius }, period_seconds, phase_degrees }
    }

    /// Free fall from a throw at `velocity` metres a second, begun again each period.
    pub fn thrown(velocity: Vec3, period_seconds: f32, phase_degrees: f32) -> Self {
        Self { path: Path::Thrown { velocity }, period_seconds, phase_degrees }
    }

    /// Swings a light's direction in a circle around the one it was given.
    pub fn sweep(half_angle_degrees: f32, period_seconds: f32, phase_degrees: f32) -> Self {
        Self { path: Path::Sweep { half_angle_degrees }, period_seconds, phase_degrees }
    }

    /// How far the thing is from its own position at a moment.
    pub fn offset_at(&self, seconds: f64) -> Vec3 {
        match self.path {
            Path::Orbit { radius } => {
                let (sin, cos) = (TAU * self.cycle_at(seconds)).sin_cos();
                radius * Vec3::new(cos, 0.0, sin)
            }
            Path::Thrown { velocity } => {
                let flight_seconds = self.cycle_at(seconds) * self.period_seconds;
                flight_seconds * (velocity - 0.5 * GRAVITY_METRES_PER_SECOND_SQUARED * flight_seconds * Vec3::Y)
            }
            Path::Sweep { .. } => Vec3::ZERO,
        }
    }

    pub(crate) fn turned_at(&self, unit_direction: Vec3, seconds: f64) -> Vec3 {
        let Path::Sweep { half_angle_degrees } = self.path else { return unit_direction };
        let (first, second) = unit_direction.any_orthonormal_pair();
        let (around, away) = (TAU * self.cycle_at(seconds), half_angle_degrees.to_radians());
        away.cos() * unit_direction + away.sin() * (around.cos() * first + around.sin() * second)
    }

    /// The radius, period and phase, if it is an orbit.
    pub(crate) fn as_orbit(&self) -> Option<[f32; 3]> {
        let Path::Orbit { radius } = self.path else { return None };
        Some([radius, self.period_seconds, self.phase_degrees])
    }

    pub(crate) fn turns(&self) -> bool {
        matches!(self.path, Path::Sweep { .. })
    }

    /// No offset is longer than this.
    pub(crate) fn reach(&self) -> f32 {
        let seconds = self.period_seconds.abs();
        match self.path {
            Path::Orbit { radius } => radius.abs(),
            Path::Thrown { velocity } => {
                seconds * (velocity.length() + 0.5 * GRAVITY_METRES_PER_SECOND_SQUARED * seconds)
            }
            Path::Sweep { .. } => 0.0,
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.reach() <= super::limits::METRES
            && self.period_seconds.is_normal()
            && self.phase_degrees.is_finite()
            && self.turned_at(Vec3::Y, 0.0).is_finite()
    }

    /// From 0 to 1. Worked out in `f64`, so that motion stays smooth after hours.
    fn cycle_at(&self, seconds: f64) -> f32 {
        let cycles = f64::from(self.phase_degrees) / 360.0 + seconds / f64::from(self.period_seconds);
        // By way of an integer, since `floor` is a library call on plain x86-64.
        let fraction = cycles - (cycles as i64) as f64;
        if fraction.abs() < 1.0 { (fraction + f64::from(u8::from(fraction < 0.0))) as f32 } else { 0.0 }
    }
}
