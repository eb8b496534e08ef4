use glam::{Affine2, Vec2};

/// Names an image within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(pub(crate) u32);

impl ImageId {
    /// Its position in [`Scene::images`](super::Scene::images).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An image, and how a material reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The image.
    pub image: ImageId,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Whether it uses the mesh's second set of texture coordinates.
    pub second_uv: bool,
    /// Moves the image on the surface.
    pub transform: UvTransform,
}

impl From<ImageId> for Texture {
    fn from(image: ImageId) -> Self {
        Self { image, sampler: Sampler::default(), second_uv: false, transform: UvTransform::default() }
    }
}

/// Scales, then turns, then offsets texture coordinates, as in `KHR_texture_transform`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// Turns the coordinates counter-clockwise as seen on the image, whose v axis points down.
    pub rotation_radians: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, rotation_radians: 0.0, scale: Vec2::ONE }
    }
}

impl UvTransform {
    pub(crate) fn image_from_uv(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, -self.rotation_radians, self.offset)
    }
}

/// Filtering and wrapping. The default repeats, and is smooth throughout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Takes the nearest texel when magnifying.
    pub nearest_when_magnified: bool,
    /// Takes the nearest texel when minifying.
    pub nearest_when_minified: bool,
    /// Takes the nearest mip level, where otherwise two are blended.
    pub nearest_mip: bool,
    /// Reads only the full-size image.
    pub no_mips: bool,
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The texel at the edge.
    Clamp,
}
