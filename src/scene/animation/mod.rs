//! The clips of models: moving nodes, skins, morph targets and changing factors.

mod surface;

pub use surface::{Factor, Surface};

use super::{MaterialId, MeshId, Scene};
use crate::geometry::Aabb;

/// Everything in a scene that clips can change.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// Objects whose transform, mesh or `hidden` a clip may change.
    pub objects: Vec<u32>,
    /// Lights of which a clip may change anything but the kind.
    pub lights: Vec<u32>,
    /// Materials whose factors or texture transforms a clip may change.
    pub materials: Vec<MaterialId>,
    /// Meshes whose vertices a clip may move. Their counts and indices stay.
    pub meshes: Vec<MeshId>,
}

impl Animation {
    /// Roughly the space that the animated objects pass through.
    pub fn swept_bounds(&self) -> Option<Aabb> {
        None
    }
}

impl Scene {
    /// The name and length in seconds of each clip, in the order that the `animation.clip` setting counts them.
    pub fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        std::iter::empty()
    }

    /// Writes the models' pose at a moment into the scene. A valid scene stays valid.
    pub(crate) fn pose(&mut self, _seconds: f64) {}
}
