//! Seeded property tests of everything that needs no GPU, each against brute force.

mod allocation;
mod clusters;
mod culling;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "import")]
mod memory;
mod oracle;
mod rooms;
mod spatial;

use froxel::glam::Vec3;
use froxel::scene::Motion;
use froxel::visibility::LiveScene;

/// Lights on orbits so wide that their tree degrades again and again. It is kept up only while few are in view.
fn churning_lights() -> LiveScene {
    let (mut scene, mut dice) = (froxel::catalog::swarm(20_000), Dice::new(0));
    for light in &mut scene.lights {
        light.motion = Some(Motion::orbit(dice.between(5.0, 20.0), dice.between(30.0, 60.0), dice.between(0.0, 360.0)));
    }
    LiveScene::new(scene, 0.0).unwrap()
}

/// A small generator of its own, so that the tests share no code with what they test.
struct Dice(u64);

impl Dice {
    /// `FROXEL_SEED` gives every test other inputs.
    fn new(case: u64) -> Self {
        let seed: u64 = std::env::var("FROXEL_SEED").map_or(0, |seed| seed.parse().unwrap());
        Self((seed << 20 | case).wrapping_mul(0x2545_f491_4f6c_dd1d) | 1)
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// As likely in each power of ten.
    fn scale(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    fn index(&mut self, count: usize) -> usize {
        (self.between(0.0, count as f32) as usize).min(count - 1)
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::new(self.between(-reach, reach), self.between(-reach, reach), self.between(-reach, reach))
    }

    /// Often along an axis, where zeros turn up in the arithmetic.
    fn direction(&mut self) -> Vec3 {
        match self.index(12) {
            axis @ 0..3 => Vec3::AXES[axis] * self.between(-1.0, 1.0).signum(),
            _ => self.point(1.0).normalize(),
        }
    }
}
