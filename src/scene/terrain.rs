use super::check::{Check, is_in_reach, require};
use super::{AlphaMode, Material, MaterialTextures, limits};
use crate::geometry::Aabb;
use crate::spatial::HeightMap;
use crate::spatial::heights::HeightField;
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// Ground whose shape a height map gives. It is drawn with as much detail as the setting `terrain.error` asks for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Terrain {
    /// Its outermost samples lie on the terrain's edges. It may be large, so copies of the scene share it.
    pub map: Arc<HeightMap>,
    /// Along X and Z.
    pub size: Vec2,
    /// The heights of the samples 0 and 65,535.
    pub heights: [f32; 2],
    /// Where its middle lies, and what heights are measured from.
    pub position: Vec3,
    /// What no layer covers. Only the base colour, `metallic`, `roughness` and `emissive` count. It must be opaque, and
    /// have no textures.
    pub material: Material,
    /// Up to eight. Later ones lie on top of earlier ones.
    pub layers: Vec<TerrainLayer>,
    /// From 0 to 1: how much noise varies the colours, and frays the layers' borders.
    pub mottle: f32,
}

/// A material that covers the ground within some heights and slopes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainLayer {
    /// As [`Terrain::material`].
    pub material: Material,
    /// The lowest and the highest.
    pub heights: [f32; 2],
    /// The gentlest and the steepest, from 0 for level ground to 90.
    pub slopes_degrees: [f32; 2],
    /// Beyond its heights, it fades out over this distance.
    pub height_blend: f32,
    /// Beyond its slopes, it fades out over this angle.
    pub slope_blend_degrees: f32,
}

impl TerrainLayer {
    /// A layer that covers everything.
    pub fn new(material: Material) -> Self {
        let heights = [-limits::METRES, limits::METRES];
        Self { material, heights, slopes_degrees: [0.0, 90.0], height_blend: 10.0, slope_blend_degrees: 5.0 }
    }

    pub(crate) fn check(&self) -> Check {
        let [gentlest, steepest] = self.slopes_degrees;
        let are_slopes_sound = 0.0 <= gentlest && gentlest <= steepest && steepest <= 90.0;
        require(are_slopes_sound, "`slope` must be two angles from 0 to 90 degrees, the lesser first")?;
        require((0.0..=limits::METRES).contains(&self.height_blend), "`height_blend` must be from 0 to 1e9 m")?;
        require((0.0..=90.0).contains(&self.slope_blend_degrees), "`slope_blend` must be from 0 to 90 degrees")?;
        check_heights(self.heights).and(check_ground_material(&self.material))
    }

    /// How much of the ground it covers, without mottle.
    #[cfg(feature = "render")]
    fn cover(&self, height: f32, slope_degrees: f32) -> f32 {
        let within = |[low, high]: [f32; 2], blend: f32, value: f32| {
            super::paint::ramp(blend.max(1e-6), 0.0, (low - value).max(value - high))
        };
        within(self.heights, self.height_blend, height)
            * within(self.slopes_degrees, self.slope_blend_degrees, slope_degrees)
    }
}

impl Terrain {
    /// Centred on the origin, with the default material.
    pub fn new(map: impl Into<Arc<HeightMap>>, size: Vec2, heights: [f32; 2]) -> Self {
        let material = Material::default();
        Self { map: map.into(), size, heights, position: Vec3::ZERO, material, layers: Vec::new(), mottle: 0.0 }
    }

    /// The smallest box around it.
    pub fn bounds(&self) -> Aabb {
        self.field().bounds()
    }

    /// The Y of the ground at an X and a Z. None beyond its edges.
    pub fn height_at(&self, place: Vec2) -> Option<f32> {
        self.field().ground_at(place).map(|(height, _)| height)
    }

    pub(crate) fn field(&self) -> HeightField<'_> {
        let [low, high] = self.heights;
        let cell_metres = self.size / (self.map.size() - 1).as_vec2();
        HeightField {
            map: &self.map,
            corner: self.position + Vec3::new(-0.5 * self.size.x, low, -0.5 * self.size.y),
            scale: Vec3::new(cell_metres.x, (high - low) / f32::from(u16::MAX), cell_metres.y),
        }
    }

    /// The point of the ground, and its normal, at a place that runs from 0 to 1 each way.
    pub(crate) fn point_at_share(&self, share: Vec2) -> (Vec3, Vec3) {
        let Aabb { min, max } = self.bounds();
        let point = (min + (max - min) * Vec3::new(share.x, 0.0, share.y)).min(max);
        let (height, normal) = self.field().ground_at(Vec2::new(point.x, point.z)).unwrap_or((min.y, Vec3::Y));
        (point.with_y(height), normal)
    }

    /// Its base colour and its emissive one, averaged over a coarse grid of places.
    #[cfg(feature = "render")]
    pub(crate) fn mean_colors(&self) -> [Vec3; 2] {
        const SIDE: u32 = 32;
        let mut sums = [Vec3::ZERO; 2];
        for index in 0..SIDE * SIDE {
            let (point, normal) =
                self.point_at_share((glam::uvec2(index % SIDE, index / SIDE).as_vec2() + 0.5) / SIDE as f32);
            let mut base_color = self.material.base_color.truncate();
            let mut emissive = self.material.emissive;
            for layer in &self.layers {
                let cover = layer.cover(point.y - self.position.y, normal.y.clamp(0.0, 1.0).acos().to_degrees());
                base_color = base_color.lerp(layer.material.base_color.truncate(), cover);
                emissive = emissive.lerp(layer.material.emissive, cover);
            }
            sums = [sums[0] + base_color, sums[1] + emissive];
        }
        sums.map(|sum| sum / (SIDE * SIDE) as f32)
    }

    pub(crate) fn check(&self) -> Check {
        let is_side = |metres: f32| (1e-3..=limits::METRES).contains(&metres);
        require(is_side(self.size.x) && is_side(self.size.y), "each side of `size` must be from 0.001 to 1e9 m")?;
        require(is_in_reach(self.position), "its position must be within 1e9 m of the origin")?;
        require((0.0..=1.0).contains(&self.mottle), "`mottle` must be from 0 to 1")?;
        require(self.layers.len() <= limits::TERRAIN_LAYERS as usize, "it can have at most 8 layers")?;
        self.layers.iter().try_for_each(TerrainLayer::check)?;
        check_heights(self.heights).and(check_ground_material(&self.material))
    }
}

fn check_heights([low, high]: [f32; 2]) -> Check {
    let is_sound = -limits::METRES <= low && low <= high && high <= limits::METRES;
    require(is_sound, "`height` must be two heights within 1e9 m of 0, the lower first")
}

fn check_ground_material(material: &Material) -> Check {
    material.check()?;
    require(material.alpha_mode == AlphaMode::Opaque && !material.is_see_through(), "its material must be opaque")?;
    require(material.textures == MaterialTextures::default(), "its material cannot have textures")
}
