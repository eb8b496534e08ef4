//! Fits the table of linearly transformed cosines that shaders/lib/area_lights.wgsl shades shaped lights with:
//!
//! ```sh
//! cargo run --release --example fit_ltc -- assets/tables/ltc.bin
//! ```
//!
//! `sqrt(n · v)` runs across the table and roughness down it. Each texel holds the four numbers of a [`Fit`], as
//! little-endian half floats. They are relative to the mirror direction and to alpha, so they change slowly enough for a
//! small table.

use glam::{DVec2, DVec3, DVec4};
use half::f16;
use std::f64::consts::{PI, TAU};

/// As `TABLE_SIDE` in the renderer.
const SIDE: u32 = 32;
const SAMPLE_COUNT: u32 = 1024;
const MIN_ROUGHNESS: f64 = 0.045;
const MIN_N_DOT_V: f64 = 0.01;

/// How far the lobe leans from the mirror direction toward the normal, its widths along and across the plane of
/// incidence, each divided by alpha, and its skew.
type Fit = DVec4;

/// A GGX lobe on a surface that faces +Z, seen from the side of -X.
struct Lobe {
    alpha: f64,
    to_eye: DVec3,
}

/// A direction drawn from a lobe.
struct Sample {
    direction: DVec3,
    density: f64,
    /// The BRDF times the cosine.
    value: f64,
}

impl Lobe {
    /// Draws among the microfacets that the eye sees, along a spiral that spreads any number of samples evenly.
    fn sample(&self, number: u32) -> Sample {
        let stretch = DVec3::new(self.alpha, self.alpha, 1.0);
        let eye = (self.to_eye * stretch).normalize();
        let height = 1.0 - (f64::from(number) + 0.5) / f64::from(SAMPLE_COUNT) * (1.0 + eye.z);
        let around = DVec2::from_angle(TAU * 0.618_034 * f64::from(number)) * (1.0 - height * height).sqrt();
        let halfway = ((around.extend(height) + eye) * stretch).normalize();
        let direction = (-self.to_eye).reflect(halfway);

        let distribution = 1.0 / (PI * (self.alpha * (halfway / stretch).length_squared()).powi(2));
        let masking = |direction: DVec3| (direction * stretch).length();
        let n_dot_l = direction.z.max(0.0);
        Sample {
            direction,
            density: distribution / (2.0 * (self.to_eye.z + masking(self.to_eye))),
            value: distribution * n_dot_l
                / (2.0 * (n_dot_l * masking(self.to_eye) + self.to_eye.z * masking(direction))),
        }
    }

    /// The density of a transformed cosine, as `ltc_of` and `ltc_density` in the shader have it.
    fn fitted_density(&self, fit: Fit, direction: DVec3) -> f64 {
        let mirror = (-self.to_eye).reflect(DVec3::Z);
        let z = (mirror - self.alpha * fit.x * DVec3::Y.cross(mirror)).normalize();
        let x = DVec3::Y.cross(z);
        let widths = self.alpha * DVec2::new(fit.y, fit.z);
        let in_cosine = DVec3::new(direction.dot(x) / widths.x, direction.y / widths.y, direction.dot(z + fit.w * x));
        in_cosine.z.max(0.0) / (PI * widths.x * widths.y * in_cosine.length_squared().powi(2))
    }

    /// Climbs from `start`, one number at a time and in ever smaller steps, to the fit that overlaps the lobe most.
    fn best_fit(&self, start: Fit) -> Fit {
        let samples: Vec<_> = (0..SAMPLE_COUNT).map(|number| self.sample(number)).collect();
        // The Bhattacharyya coefficient, but for a constant factor.
        let overlap = |fit: Fit| {
            let term =
                |sample: &Sample| (sample.value * self.fitted_density(fit, sample.direction)).sqrt() / sample.density;
            samples.iter().map(term).sum::<f64>() / f64::from(SAMPLE_COUNT)
        };
        let mut best = start;
        let mut best_overlap = overlap(best);
        let mut step = 0.2;
        while step > 0.002 {
            let overlap_before = best_overlap;
            for direction in DVec4::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                // The widths change by a share of themselves, and so stay above zero.
                let candidate = best + step * direction * DVec4::new(1.0, best.y, best.z, 1.0);
                let candidate_overlap = overlap(candidate);
                if candidate_overlap > best_overlap + 1e-7 {
                    best = candidate;
                    best_overlap = candidate_overlap;
                }
            }
            if best_overlap == overlap_before {
                step *= 0.5;
            }
        }
        best
    }
}

/// One roughness, from a grazing view to one from straight above.
fn row_of_fits(roughness: f64) -> Vec<Fit> {
    // A smooth lobe that is seen from above is twice as wide as its microfacets' normals. Each fit starts from the last.
    let mut fit = Fit::new(0.0, 2.0, 2.0, 0.0);
    let mut row = Vec::new();
    for column in (0..SIDE).rev() {
        let n_dot_v = (f64::from(column) / f64::from(SIDE - 1)).powi(2).max(MIN_N_DOT_V);
        let to_eye = DVec3::new(-(1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
        fit = Lobe { alpha: roughness * roughness, to_eye }.best_fit(fit);
        if column == SIDE - 1 {
            // From straight above there is no plane of incidence, so the fit must be round.
            let width = (fit.y * fit.z).sqrt();
            fit = Fit::new(0.0, width, width, 0.0);
        }
        row.push(fit);
    }
    row.reverse();
    row
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name the file to write")?;
    let roughness = |row: u32| (f64::from(row) / f64::from(SIDE - 1)).max(MIN_ROUGHNESS);
    let numbers = (0..SIDE).flat_map(|row| row_of_fits(roughness(row))).flat_map(|fit| fit.to_array());
    let bytes: Vec<u8> = numbers.flat_map(|number| f16::from_f64(number).to_le_bytes()).collect();
    Ok(std::fs::write(path, bytes)?)
}
