use glam::Vec3;
use std::f32::consts::{PI, TAU};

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
    Straight { way: Vec3 },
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

    /// At a steady speed from half of `way` behind its position to half of it ahead, begun again each period.
    pub fn straight(way: Vec3, period_seconds: f32, phase_degrees: f32) -> Self {
        Self { path: Path::Straight { way }, period_seconds, phase_degrees }
    }

    /// Swings a light's direction in a circle around the one it was given.
    pub fn sweep(half_angle_degrees: f32, period_seconds: f32, phase_degrees: f32) -> Self {
        Self { path: Path::Sweep { half_angle_degrees }, period_seconds, phase_degrees }
    }

    /// How far the thing is from its own position at a moment.
    pub fn offset_at(&self, seconds: f64) -> Vec3 {
        let [offset] = Self::offsets_at([self], seconds);
        offset
    }

    /// [`Motion::offset_at`] for several at once. Each step is a loop of its own, which the compiler turns into SIMD.
    /// With `map` or `from_fn` it does not, since those are not inlined into a caller that is compiled for AVX2.
    #[inline(always)]
    pub(crate) fn offsets_at<const N: usize>(motions: [&Self; N], seconds: f64) -> [Vec3; N] {
        let mut turns = [0.0; N];
        for index in 0..N {
            turns[index] = motions[index].turns_at(seconds);
        }
        let mut sines = [0.0; N];
        let mut cosines = [0.0; N];
        for index in 0..N {
            (sines[index], cosines[index]) = sin_cos_of_turns(turns[index]);
        }
        let mut offsets = [Vec3::ZERO; N];
        for index in 0..N {
            offsets[index] = motions[index].offset_with(sines[index], cosines[index], seconds);
        }
        offsets
    }

    #[inline]
    fn offset_with(&self, sin: f32, cos: f32, seconds: f64) -> Vec3 {
        match self.path {
            Path::Orbit { radius } => radius * Vec3::new(cos, 0.0, sin),
            Path::Thrown { velocity } => {
                let flight_seconds = self.cycle_at(seconds) * self.period_seconds;
                flight_seconds * (velocity - 0.5 * GRAVITY_METRES_PER_SECOND_SQUARED * flight_seconds * Vec3::Y)
            }
            Path::Sweep { .. } => Vec3::ZERO,
            Path::Straight { way } => (self.cycle_at(seconds) - 0.5) * way,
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
            Path::Straight { way } => 0.5 * way.length(),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.reach() <= super::limits::METRES
            && self.period_seconds.is_normal()
            && self.phase_degrees.is_finite()
            && self.turned_at(Vec3::Y, 0.0).is_finite()
    }

    /// Worked out in `f64`, so that motion stays smooth after hours.
    #[inline]
    fn cycles_at(&self, seconds: f64) -> f64 {
        f64::from(self.phase_degrees) / 360.0 + seconds / f64::from(self.period_seconds)
    }

    /// The share of its cycle that is over, from 0 to 1.
    fn cycle_at(&self, seconds: f64) -> f32 {
        let cycles = self.cycles_at(seconds);
        if cycles.is_finite() { (cycles - cycles.floor()) as f32 } else { 0.0 }
    }

    /// How far it is from the nearest whole cycle, from -0.5 to 0.5.
    #[inline]
    fn turns_at(&self, seconds: f64) -> f32 {
        /// 1.5 times 2 to the 52nd, where doubles are 1 apart. `round` would be a library call on plain x86-64.
        const ROUNDER: f64 = 6_755_399_441_055_744.0;
        let cycles = self.cycles_at(seconds);
        let turns = (cycles - ((cycles + ROUNDER) - ROUNDER)) as f32;
        if turns.abs() <= 0.5 { turns } else { 0.0 }
    }
}

/// The sine and cosine of an angle from -0.5 to 0.5 turns, to within a few roundings.
///
/// It takes the Taylor series of half the angle, and doubles that. Unlike the library's, it has no branch or call.
#[inline]
fn sin_cos_of_turns(turns: f32) -> (f32, f32) {
    const SINE: [f32; 6] = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5_040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
    const COSINE: [f32; 7] =
        [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0, 1.0 / 479_001_600.0];
    let half_radians = PI * turns;
    let square = half_radians * half_radians;
    let series = |terms: &[f32]| terms.iter().rfold(0.0, |sum, term| sum * square + term);
    let sin = half_radians * series(&SINE);
    let cos = series(&COSINE);
    (2.0 * sin * cos, (cos - sin) * (cos + sin))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orbit_follows_its_circle_to_within_rounding() {
        let orbit = Motion::orbit(1.0, -7.0, 33.0);
        for seconds in (-2000..2000).map(|step| 36_000.0 + 0.013 * f64::from(step)) {
            let (sin, cos) = (33.0 - 360.0 * seconds / 7.0).to_radians().sin_cos();
            let error = orbit.offset_at(seconds).as_dvec3().distance(glam::DVec3::new(cos, 0.0, sin));
            assert!(error < 6e-7, "{error} at {seconds}");
        }
        assert_eq!(orbit.offset_at(f64::MAX), Vec3::X);
    }
}
