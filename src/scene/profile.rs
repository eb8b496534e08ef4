//! How a lamp's intensity varies with direction.

use super::SceneError;
use super::check::{Check, require};
use std::sync::Arc;

/// Names a profile within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProfileId(pub(crate) u32);

impl ProfileId {
    /// Its position in [`Scene::profiles`](super::Scene::profiles).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A lamp's intensity over a grid of angles, in the type C photometry of IES files.
///
/// The vertical angle runs from 0 at the nadir to 180 at the zenith. The horizontal angle runs anticlockwise around
/// that axis, as seen from the zenith.
#[derive(Clone, Debug, PartialEq)]
pub struct LightProfile {
    vertical_degrees: Arc<[f32]>,
    horizontal_degrees: Arc<[f32]>,
    /// For each horizontal angle, the values at all vertical angles. The largest is 1.
    intensities: Arc<[f32]>,
    symmetry: Symmetry,
    widest_degrees: f32,
}

/// How the horizontal angles that were measured stand for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Symmetry {
    /// One angle stands for all.
    Axial,
    /// From 0 to 90, mirrored into each quadrant.
    Quadrants,
    /// Half a turn, mirrored into the other half.
    Bilateral,
    None,
}

impl Symmetry {
    fn of(horizontal_degrees: &[f32]) -> Result<Self, &'static str> {
        match *horizontal_degrees {
            [_] => Ok(Self::Axial),
            [0.0, .., 90.0] => Ok(Self::Quadrants),
            [first, .., last] if last - first == 180.0 => Ok(Self::Bilateral),
            [first, .., last] if last - first > 180.0 && last - first <= 360.0 => Ok(Self::None),
            _ => Err("its horizontal angles must be a single one, or run from 0 to 90, 180 or 360, or from 90 to 270"),
        }
    }
}

impl LightProfile {
    /// `candela` holds, for each horizontal angle, the values at all vertical angles. Only their ratios matter.
    ///
    /// The horizontal angles give the symmetry. A single one stands for all, 0 to 90 is mirrored into each quadrant,
    /// and half a turn is mirrored into the other half. Outside the vertical angles there is no light.
    pub fn new(vertical_degrees: &[f32], horizontal_degrees: &[f32], candela: &[f32]) -> Result<Self, SceneError> {
        check_grid(vertical_degrees, horizontal_degrees, candela).map_err(SceneError::Profile)?;
        let brightest = candela.iter().copied().fold(0.0, f32::max);
        let last_lit = candela.chunks(vertical_degrees.len()).filter_map(|row| row.iter().rposition(|&cd| cd > 0.0));
        let first_dark = last_lit.max().map_or(0, |index| index + 1);
        Ok(Self {
            symmetry: Symmetry::of(horizontal_degrees).map_err(SceneError::Profile)?,
            widest_degrees: vertical_degrees[first_dark.min(vertical_degrees.len() - 1)],
            vertical_degrees: vertical_degrees.into(),
            horizontal_degrees: horizontal_degrees.into(),
            intensities: candela.iter().map(|cd| cd / brightest).collect(),
        })
    }

    /// The intensity in a direction, as a share of the brightest. It is linear between the measured angles.
    pub fn relative_intensity(&self, vertical_degrees: f32, horizontal_degrees: f32) -> f32 {
        let Some((column, across)) = locate(&self.vertical_degrees, vertical_degrees) else { return 0.0 };
        let in_row = |row: usize| {
            let values = &self.intensities[row * self.vertical_degrees.len() + column..];
            values[0] + across * (values[1] - values[0])
        };
        if self.symmetry == Symmetry::Axial {
            return in_row(0);
        }
        let angles = &self.horizontal_degrees;
        let measured = self.measured_angle(horizontal_degrees);
        let (row, down) = locate(angles, measured).unwrap_or_else(|| {
            // A full turn may stop short of 360. Then its last row leads back to its first.
            let last = angles.len() - 1;
            (last, (measured - angles[last]) / (angles[0] + 360.0 - angles[last]).max(f32::MIN_POSITIVE))
        });
        in_row(row) + down * (in_row((row + 1) % angles.len()) - in_row(row))
    }

    /// No light leaves at a larger vertical angle.
    pub(crate) fn widest_degrees(&self) -> f32 {
        self.widest_degrees
    }

    /// The horizontal angle that has the same light as this one, among those that were measured.
    fn measured_angle(&self, degrees: f32) -> f32 {
        let first = self.horizontal_degrees[0];
        let turned = (degrees - first).rem_euclid(360.0);
        let in_first_half = turned.min(360.0 - turned);
        match self.symmetry {
            Symmetry::Axial | Symmetry::None => first + turned,
            Symmetry::Bilateral => first + in_first_half,
            Symmetry::Quadrants => in_first_half.min(180.0 - in_first_half),
        }
    }
}

fn check_grid(vertical_degrees: &[f32], horizontal_degrees: &[f32], candela: &[f32]) -> Check {
    require(vertical_degrees.len() >= 2, "it needs at least two vertical angles")?;
    let is_vertical = |degrees: &f32| (0.0..=180.0).contains(degrees);
    require(vertical_degrees.iter().all(is_vertical), "its vertical angles must be from 0 to 180")?;
    require(vertical_degrees.is_sorted(), "its vertical angles must be in rising order")?;
    let is_horizontal = |degrees: &f32| degrees.abs() <= 360.0;
    require(horizontal_degrees.iter().all(is_horizontal), "its horizontal angles must be within 360 of 0")?;
    require(horizontal_degrees.is_sorted(), "its horizontal angles must be in rising order")?;
    let grid_size = vertical_degrees.len().saturating_mul(horizontal_degrees.len());
    require(candela.len() == grid_size, "it needs one value for each pair of angles")?;
    require(candela.iter().all(|cd| cd.is_finite() && *cd >= 0.0), "its values must be finite and not negative")?;
    require(candela.iter().any(|&cd| cd > 0.0), "all of its values are 0, so it gives no light")
}

/// The interval of the angles that holds one, and how far along it that lies, from 0 to 1.
fn locate(angles: &[f32], angle: f32) -> Option<(usize, f32)> {
    if !(angles[0]..=angles[angles.len() - 1]).contains(&angle) {
        return None;
    }
    let index = (angles.partition_point(|&other| other <= angle) - 1).min(angles.len() - 2);
    let width = angles[index + 1] - angles[index];
    Some((index, (angle - angles[index]) / width.max(f32::MIN_POSITIVE)))
}
