//! The two things besides lights that live in clusters. Both are boxes.

use super::ImageId;
use crate::geometry::OrientedBox;
use glam::{Vec3, Vec4};

/// Marks the surfaces in a box that face its local +Z. The image's top is toward local +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decal {
    /// Where it marks.
    pub volume: OrientedBox,
    /// Multiplies the texture. Alpha is how much of the surface the decal replaces.
    pub color: Vec4,
    /// sRGB colour and alpha.
    pub texture: Option<ImageId>,
    /// Replaces the surface's own normal map.
    pub normal_map: Option<ImageId>,
    /// Replaces the surface's roughness.
    pub roughness: Option<f32>,
    /// Replaces the surface's metalness.
    pub metallic: Option<f32>,
    /// Emitted radiance, which the texture multiplies.
    pub emissive: Vec3,
}

impl Decal {
    /// A plain patch of colour.
    pub fn new(volume: OrientedBox, color: Vec4) -> Self {
        Self { volume, color, texture: None, normal_map: None, roughness: None, metallic: None, emissive: Vec3::ZERO }
    }
}

/// A picture of the surroundings, taken from the centre of a box, that lights what is in the box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// Where it applies, and the walls onto which its reflections are projected.
    pub volume: OrientedBox,
}

impl Probe {
    /// The width of the fade, as a share of the box's shortest side.
    pub(crate) const FADE_PERCENT: u32 = 15;

    /// A probe for the box.
    pub fn new(volume: OrientedBox) -> Self {
        Self { volume }
    }

    /// How far inside its box it starts to fade out.
    pub(crate) fn fade_metres(&self) -> f32 {
        Self::FADE_PERCENT as f32 / 100.0 * self.influence().size.min_element()
    }

    /// The volume, grown by a hair: people size a probe to its room, and rounding must not shut the walls out.
    pub(crate) fn influence(&self) -> OrientedBox {
        let hair = 2e-4 * self.volume.size.max_element() + 1e-6 * self.volume.center.abs().max_element();
        OrientedBox { size: self.volume.size + hair, ..self.volume }
    }
}
