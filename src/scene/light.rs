use super::{ImageId, Motion, limits};
use crate::geometry::{Cone, Sphere, Volume};
use glam::Vec3;

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Equally in every direction.
    Point,
    /// In a cone.
    Spot {
        /// The half-angle up to which the light is at full strength.
        inner_degrees: f32,
        /// The half-angle at which it ends: above 0 and at most 90.
        outer_degrees: f32,
    },
    /// In parallel, everywhere, like the sun.
    Directional,
}

/// A punctual light, as in glTF's `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Point, spot or directional.
    pub kind: LightKind,
    /// Its place before any motion.
    pub position: Vec3,
    /// Where it shines, at any length.
    pub direction: Vec3,
    /// Multiplies the intensity.
    pub color: Vec3,
    /// Candela, or lux for a directional light.
    pub intensity: f32,
    /// Where it ends. With none, the `light.cutoff` setting decides.
    pub range: Option<f32>,
    /// Makes a point or spot light a sphere of the same intensity, in metres.
    pub radius: f32,
    /// A directional light's diameter in the sky. The sun's is 0.53.
    pub angle_degrees: f32,
    /// Whether objects block it.
    pub shadow: bool,
    /// An image that a spot light projects across its cone.
    pub texture: Option<ImageId>,
    /// How it moves, if it does.
    pub motion: Option<Motion>,
    /// The position in [`Scene::model_nodes`](super::Scene::model_nodes) of the node that it came from.
    pub(crate) model_node: Option<u32>,
    /// glTF cannot say whether a light casts shadows, so for a model's lights a setting decides, unless this is set.
    pub(crate) is_shadow_stated: bool,
}

impl Light {
    /// A still, white light that points down and casts no shadow.
    pub fn new(kind: LightKind, position: Vec3, intensity: f32) -> Self {
        let (direction, color) = (Vec3::NEG_Y, Vec3::ONE);
        Self {
            kind,
            position,
            direction,
            color,
            intensity,
            range: None,
            radius: 0.0,
            angle_degrees: 0.0,
            shadow: false,
            texture: None,
            motion: None,
            model_node: None,
            is_shadow_stated: false,
        }
    }

    pub(crate) fn casts_shadow(&self, settings: &super::Settings) -> bool {
        let is_left_to_setting = self.model_node.is_some() && !self.is_shadow_stated;
        self.shadow || settings.shadow_all || is_left_to_setting && settings.shadow_model_lights
    }

    /// Its place at a moment.
    pub fn position_at(&self, seconds: f64) -> Vec3 {
        self.motion.map_or(self.position, |motion| self.position + motion.offset_at(seconds))
    }

    /// Where it shines at a moment, as a unit vector.
    pub fn direction_at(&self, seconds: f64) -> Vec3 {
        let direction = self.direction.as_dvec3().normalize_or(glam::DVec3::NEG_Y).as_vec3();
        self.motion.map_or(direction, |motion| motion.turned_at(direction, seconds))
    }

    /// Its range, or else the distance at which its illuminance falls to `cutoff_lux`.
    pub fn range_or_cutoff(&self, cutoff_lux: f32) -> f32 {
        let from_cutoff = || (self.intensity * self.color.max_element() / cutoff_lux).sqrt();
        self.range.unwrap_or_else(from_cutoff).min(limits::METRES)
    }

    /// What it reaches at a moment. A directional light reaches everything, and has no volume.
    pub fn volume_at(&self, seconds: f64, cutoff_lux: f32) -> Option<Volume> {
        let (center, range) = (self.position_at(seconds), self.range_or_cutoff(cutoff_lux));
        match self.kind {
            LightKind::Point => Some(Volume::Sphere(Sphere { center, radius: range })),
            LightKind::Spot { outer_degrees, .. } => {
                let (axis, half_angle_radians) = (self.direction_at(seconds), outer_degrees.to_radians());
                Some(Volume::Cone(Cone { apex: center, range, axis, half_angle_radians }))
            }
            LightKind::Directional => None,
        }
    }
}
