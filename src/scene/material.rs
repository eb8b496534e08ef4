use super::SceneError;
use glam::{UVec2, Vec3, Vec4};

/// Names a material within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub(crate) u32);

/// Names an image within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(pub(crate) u32);

impl MaterialId {
    /// Its position in [`Scene::materials`](super::Scene::materials).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ImageId {
    /// Its position in [`Scene::images`](super::Scene::images).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A glTF metallic-roughness surface. Each factor multiplies its texture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Colour and alpha.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Scales the normal map's slope.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// The textures.
    pub textures: MaterialTextures,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Vec3::splat(0.8), 0.0, 0.5)
    }
}

impl Material {
    /// An opaque, one-sided material with no textures.
    pub fn new(base_color: Vec3, metallic: f32, roughness: f32) -> Self {
        Self {
            base_color: base_color.extend(1.0),
            metallic,
            roughness,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            textures: MaterialTextures::default(),
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface has a hole where alpha is below the cut-off.
    Mask(f32),
    /// The shaded colour is blended over what lies behind.
    Blend,
}

/// The five textures of core glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MaterialTextures {
    /// sRGB colour and alpha.
    pub base_color: Option<Texture>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness: Option<Texture>,
    /// A tangent-space normal, with +Y toward the top of the image.
    pub normal: Option<Texture>,
    /// In red, the share of environment and probe light that arrives.
    pub occlusion: Option<Texture>,
    /// sRGB.
    pub emissive: Option<Texture>,
}

impl MaterialTextures {
    /// In the order of the fields, which is also the order of the shaders' bindings.
    pub(crate) fn slots(&self) -> [Option<Texture>; 5] {
        [self.base_color, self.metallic_roughness, self.normal, self.occlusion, self.emissive]
    }
}

/// An image, and how a material reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Texture {
    /// The image.
    pub image: ImageId,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Whether it uses the mesh's second set of texture coordinates.
    pub second_uv: bool,
}

impl From<ImageId> for Texture {
    fn from(image: ImageId) -> Self {
        Self { image, sampler: Sampler::default(), second_uv: false }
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

/// Eight-bit RGBA pixels with straight alpha. Its use decides whether the colours are sRGB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// Takes rows from the top down.
    pub fn new(size: UVec2, pixels: Vec<[u8; 4]>) -> Result<Self, SceneError> {
        let fits = !pixels.is_empty() && pixels.len() as u64 == u64::from(size.x) * u64::from(size.y);
        if fits { Ok(Self { size, pixels }) } else { Err(SceneError::ImageSize) }
    }

    /// Calls `pixel` for each place, in parallel. An empty size is taken as one pixel.
    pub(crate) fn from_fn(size: UVec2, pixel: impl Fn(UVec2) -> [u8; 4] + Sync) -> Self {
        use rayon::prelude::*;
        let size = size.max(UVec2::ONE);
        let mut pixels = vec![[0; 4]; size.x as usize * size.y as usize];
        pixels.par_chunks_mut(size.x as usize).with_min_len(32).enumerate().for_each(|(y, row)| {
            (0..).zip(row).for_each(|(x, out)| *out = pixel(UVec2::new(x, y as u32)));
        });
        Self { size, pixels }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Rows from the top down.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixel at a place counted from the top left, or the nearest one on the edge.
    pub fn pixel(&self, place: UVec2) -> [u8; 4] {
        let place = place.min(self.size - 1);
        self.pixels[place.y as usize * self.size.x as usize + place.x as usize]
    }
}
