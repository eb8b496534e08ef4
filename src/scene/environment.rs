use super::SceneError;
use super::atmosphere::sky_radiance;
use super::paint::ramp;
use crate::spatial::raster::Raster;
use glam::{UVec2, Vec3};
use std::f32::consts::{PI, TAU};

/// Leaves an `f32` room for sums of a panorama's texels.
const MAX_RADIANCE: f32 = 1e30;

/// The light that arrives from infinitely far away.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// Radiance from every direction. It tints the map, where there is one.
    pub color: Vec3,
    /// Radiance that varies with direction.
    pub map: Option<Panorama>,
    /// Multiplies the radiance.
    pub intensity: f32,
    /// Whether it is drawn behind the scene. If not, the picture is transparent there.
    pub background: bool,
    /// Set when it only stands in for lights that a model lacks, so scattered lights may dim it.
    pub(crate) is_stand_in: bool,
    pub(crate) follows_sun: bool,
}

impl Default for Environment {
    fn default() -> Self {
        Self::uniform(Vec3::ZERO)
    }
}

impl Environment {
    /// The same radiance from every direction.
    pub fn uniform(color: Vec3) -> Self {
        Self { color, map: None, intensity: 1.0, background: true, is_stand_in: false, follows_sun: false }
    }

    /// The radiance of a panorama.
    pub fn from_map(map: Panorama) -> Self {
        Self { map: Some(map), ..Self::uniform(Vec3::ONE) }
    }

    /// A neutral photographer's studio: a grey room with three soft lamps.
    pub fn studio() -> Self {
        let lamps = [
            (Vec3::new(-0.5, 0.7, 0.6), 0.9, 7.0),
            (Vec3::new(0.9, 0.3, 0.3), 0.93, 3.0),
            (Vec3::new(0.1, 0.6, -0.9), 0.94, 5.0),
        ];
        let radiance = |direction: Vec3| {
            let lamp = |(toward, cos, radiance): (Vec3, f32, f32)| {
                radiance * ramp(cos, cos + 0.03, direction.dot(toward.normalize()))
            };
            Vec3::splat(0.2 + 0.45 * ramp(-0.7, 0.9, direction.y) + lamps.into_iter().map(lamp).sum::<f32>())
        };
        Self { is_stand_in: true, ..Self::from_map(Panorama::from_directions(128, radiance)) }
    }

    /// The sky of the scene's first directional light: blue by day, red toward a low sun, and black with no sun at all.
    ///
    /// A live scene makes its map, and makes that again when the light is edited. It takes the light's intensity and
    /// direction, and does not follow a motion or a clip. A map that the caller sets takes its place.
    pub fn atmosphere() -> Self {
        Self { follows_sun: true, ..Self::uniform(Vec3::ONE) }
    }

    /// Takes the direction toward the sun, as long as its lux. Returns whether the map had to be made anew.
    pub(super) fn follow_sun(&mut self, toward_sun_lux: Vec3) -> bool {
        let stays = |map: &Panorama| map.toward_sun_lux.is_none_or(|made_for| made_for == toward_sun_lux);
        if self.map.as_ref().is_some_and(stays) {
            return false;
        }
        let to_sun = toward_sun_lux.as_dvec3().normalize_or(glam::DVec3::Y).as_vec3();
        let lux = toward_sun_lux.length().min(MAX_RADIANCE);
        let map = Panorama::from_directions(256, |direction| lux * sky_radiance(direction, to_sun));
        self.map = Some(Panorama { toward_sun_lux: Some(toward_sun_lux), ..map });
        true
    }

    /// A clear sky over dull ground. It has no sun: add a directional light for that.
    pub fn sky() -> Self {
        let (zenith, horizon, ground) =
            (Vec3::new(0.18, 0.36, 0.85), Vec3::new(0.85, 0.9, 1.0), Vec3::new(0.16, 0.15, 0.13));
        Self::from_map(Panorama::from_directions(128, |direction| {
            ground.lerp(horizon.lerp(zenith, 1.0 - (1.0 - direction.y.max(0.0)).powi(4)), ramp(-0.06, 0.0, direction.y))
        }))
    }
}

/// An equirectangular picture of radiance. Its top is +Y, its middle +X, and +Z is a quarter turn to the right.
#[derive(Clone, Debug, PartialEq)]
pub struct Panorama {
    size: UVec2,
    texels: Vec<Vec3>,
    non_finite_count: usize,
    /// For the sky of an atmosphere, the sun that it was made for.
    toward_sun_lux: Option<Vec3>,
}

impl Panorama {
    /// Takes rows from the top down. Negative and NaN values become zero, and infinite ones the largest finite value
    /// in the picture.
    pub fn new(size: UVec2, mut texels: Vec<Vec3>) -> Result<Self, SceneError> {
        if texels.is_empty() || texels.len() as u64 != u64::from(size.x) * u64::from(size.y) {
            return Err(SceneError::ImageSize);
        }
        let non_finite_count = texels.iter().filter(|texel| !texel.is_finite()).count();
        let mut ceiling = MAX_RADIANCE;
        if non_finite_count > 0 {
            let finite_values = texels.iter().flat_map(Vec3::to_array).filter(|value| value.is_finite());
            ceiling = finite_values.fold(0.0, f32::max).min(MAX_RADIANCE);
        }
        for texel in &mut texels {
            *texel = texel.map(|value| if value > 0.0 { value.min(ceiling) } else { 0.0 });
        }
        Ok(Self { size, texels, non_finite_count, toward_sun_lux: None })
    }

    pub(crate) fn from_directions(height: u32, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let size = UVec2::new(2 * height, height);
        let texel = |place: UVec2| {
            let uv = (place.as_vec2() + 0.5) / size.as_vec2();
            let ((sin_around, cos_around), (sin_down, cos_down)) =
                ((TAU * (uv.x - 0.5)).sin_cos(), (PI * uv.y).sin_cos());
            radiance(Vec3::new(sin_down * cos_around, cos_down, sin_down * sin_around))
        };
        let texels = Raster::from_fn(size, texel).values;
        Self { size, texels, non_finite_count: 0, toward_sun_lux: None }
    }

    /// Turns it about +Y, from one angle to another. Each is rounded to a whole column, so that nothing is blurred.
    #[cfg(feature = "import")]
    pub(crate) fn turn(&mut self, from_degrees: f32, to_degrees: f32) {
        let width = self.size.x as usize;
        let columns = |degrees: f32| (degrees.rem_euclid(360.0) / 360.0 * width as f32).round() as usize % width;
        let shift = (width + columns(to_degrees) - columns(from_degrees)) % width;
        for row in self.texels.chunks_mut(width) {
            row.rotate_left(shift);
        }
    }

    /// The width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Rows from the top down.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }

    /// How many texels had an infinite or NaN value, which [`Panorama::new`] replaced.
    pub fn non_finite_count(&self) -> usize {
        self.non_finite_count
    }
}
