//! The parts that only a foundry needs.

use super::surfaces::{Surface, Surfaces};
use glam::{Vec3, vec3};

pub type Kit = crate::catalog::kit::Kit<Surfaces>;

impl Kit {
    /// A pipe through the points, with elbows between its runs and flanges along them.
    pub fn pipe(&mut self, surface: Surface, points: &[Vec3], radius: f32) {
        for run in points.windows(2) {
            self.rod(surface, run[0], run[1], radius);
            let (along, flanges) = ((run[1] - run[0]).normalize(), (run[0].distance(run[1]) / 4.0).ceil());
            for flange in 0..flanges as u32 {
                let center = run[0].lerp(run[1], (flange as f32 + 0.5) / flanges);
                self.rod(self.surfaces.dark_iron, center - 0.05 * along, center + 0.05 * along, 1.15 * radius + 0.03);
            }
        }
        points[1..points.len() - 1].iter().for_each(|&elbow| self.ball(surface, elbow, 1.12 * radius));
    }

    pub fn railing(&mut self, from: Vec3, to: Vec3) {
        let (yellow, gaps) = (self.surfaces.yellow, (from.distance(to) / 1.6).ceil());
        for height in [0.55, 1.1] {
            self.rod(yellow, from + height * Vec3::Y, to + height * Vec3::Y, 0.03);
        }
        for foot in (0..=gaps as u32).map(|post| from.lerp(to, post as f32 / gaps)) {
            self.rod(yellow, foot, foot + vec3(0.0, 1.1, 0.0), 0.03);
        }
    }
}
