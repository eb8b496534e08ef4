//! Boxes of smoke, and the grids of density that shape them.

use super::check::{Check, check_box, require};
use crate::geometry::OrientedBox;
use glam::Vec3;

/// Names a grid that [`Scene::add_grid`](super::Scene::add_grid) has stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GridId(pub(crate) u32);

/// A box of smoke, cloud or dust: a scene file's `[[volume]]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Smoke {
    /// Where it lies.
    pub volume: OrientedBox,
    /// Extinction per metre, which the grid's value multiplies.
    pub density: f32,
    /// The share of the extinction that scatters. The rest is absorbed.
    pub color: Vec3,
    /// It is stretched to fill the box, and its negative values count as zero. Without one the smoke is uniform.
    pub grid: Option<GridId>,
    /// A built-in scene's smoke shows only under the `fixtures` setting.
    pub(crate) is_fixture: bool,
}

impl Smoke {
    /// Uniform white smoke.
    pub fn new(volume: OrientedBox, density: f32) -> Self {
        Self { volume, density, color: Vec3::ONE, grid: None, is_fixture: false }
    }

    pub(crate) fn check(&self) -> Check {
        check_box(&self.volume)?;
        require((0.0..=1e9).contains(&self.density), "its density must be from 0 to 1e9 per metre")?;
        let is_share = self.color.cmpge(Vec3::ZERO).all() && self.color.cmple(Vec3::ONE).all();
        require(is_share, "its color is the share of light that scatters, and must be from 0 to 1")
    }

    /// Whether it dims any ray at all.
    pub(super) fn has_substance(&self) -> bool {
        self.density > 0.0 && self.volume.size.min_element() > 1e-9
    }
}
