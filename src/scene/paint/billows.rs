//! Grids of density that are generated, so that smoke needs no file.

use super::ramp;
use crate::scene::random::Random;
use crate::spatial::BrickMap;
use glam::{FloatExt, IVec3, UVec3, Vec3, Vec3Swizzles, vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Billow {
    /// A lumpy ball.
    Cloud,
    /// A column that widens and thins as it rises along +Y.
    Plume,
}

impl Billow {
    #[cfg(feature = "import")]
    pub const NAMED: [(&str, Self); 2] = [("cloud", Self::Cloud), ("plume", Self::Plume)];

    /// Its values run from 0 to 1, and are 0 on every face but a plume's lowest.
    pub fn grid(self, seed: u32) -> BrickMap {
        let size = match self {
            Self::Cloud => UVec3::splat(48),
            Self::Plume => UVec3::new(32, 64, 32),
        };
        let density_at = |voxel: UVec3| {
            let place = 2.0 * (voxel.as_vec3() + 0.5) / size.as_vec3() - 1.0;
            match self {
                Self::Cloud => cloud(place, seed),
                Self::Plume => plume(place, seed),
            }
        };
        BrickMap::from_fn(size, density_at).expect("the size is within the limit, and the noise is finite")
    }
}

/// `place` runs from -1 to 1 each way.
fn cloud(place: Vec3, seed: u32) -> f32 {
    let radius = 0.3 + 0.8 * turbulence(2.5 * place, seed);
    ramp(0.0, 0.15, radius.min(0.96) - place.length())
}

fn plume(place: Vec3, seed: u32) -> f32 {
    let height = 0.5 + 0.5 * place.y;
    let noise = turbulence(place * vec3(3.0, 4.5, 3.0), seed);
    let sway = vec3(value_noise(1.7 * place.yyy(), seed, 4), 0.0, value_noise(1.7 * place.yyy(), seed, 5)) - 0.5;
    let from_axis = (place - 0.6 * height * sway).xz().length();
    let radius = (0.16 + 0.55 * height) * (2.0 * noise);
    let within_box = ramp(0.0, 0.2, 0.96 - place.xz().length());
    ramp(0.0, 0.25, radius - from_axis) * ramp(0.3, 0.65, noise) * within_box * (1.0 - ramp(0.2, 0.98, height))
}

/// Four octaves of noise, from 0 to 1.
fn turbulence(place: Vec3, seed: u32) -> f32 {
    let octave = |level: u32| value_noise(place * (1 << level) as f32, seed, level) * (8 >> level) as f32;
    (0..4).map(octave).sum::<f32>() / 15.0
}

/// A random value at each whole point, blended smoothly between them. Each `stream` is another pattern.
fn value_noise(place: Vec3, seed: u32, stream: u32) -> f32 {
    let at = |x, y, z| {
        let point = (place.floor().as_ivec3() + IVec3::new(x, y, z)).as_uvec3() & 0xff;
        Random::new(seed, stream << 24 | point.z << 16 | point.y << 8 | point.x).unit()
    };
    let t = place.fract_gl();
    let t = t * t * (3.0 - 2.0 * t);
    let layer = |z| at(0, 0, z).lerp(at(1, 0, z), t.x).lerp(at(0, 1, z).lerp(at(1, 1, z), t.x), t.y);
    layer(0).lerp(layer(1), t.z)
}
