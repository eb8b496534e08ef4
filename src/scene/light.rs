use super::fixture::FixtureId;
use super::{ImageId, Motion, ProfileId, limits};
use crate::geometry::{Cone, Sphere, Volume};
use glam::{DVec3, Mat3, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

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
    /// From the front of an evenly glowing rectangle, which faces along the light's direction.
    Rect {
        /// Its width and height, in metres.
        size: Vec2,
    },
}

/// A light as in glTF's `KHR_lights_punctual`, which may also have a shape and a profile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Point, spot, directional or rectangular.
    pub kind: LightKind,
    /// Its place before any motion.
    pub position: Vec3,
    /// Where it shines, at any length.
    pub direction: Vec3,
    /// Turns a rectangle or a profile about `direction`. It gives the axis of a rectangle's height, and a profile's
    /// horizontal angle of 90 degrees. Where it is parallel to `direction`, -Z stands in.
    pub up: Vec3,
    /// Multiplies the intensity.
    pub color: Vec3,
    /// Candela, or lux for a directional light. A rectangle has it straight ahead, and a profile where it is brightest.
    pub intensity: f32,
    /// Where it ends. With none, the `light.cutoff` setting decides.
    pub range: Option<f32>,
    /// Makes a point or spot light a sphere of the same intensity, in metres.
    pub radius: f32,
    /// A directional light's diameter in the sky. The sun's is 0.53.
    pub angle_degrees: f32,
    /// How its intensity varies with direction. The profile's nadir is `direction`.
    pub profile: Option<ProfileId>,
    /// Whether the glowing sphere, rectangle or disc itself is drawn.
    pub visible: bool,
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
    /// What a built-in scene's lamp becomes under the `fixtures` setting.
    pub(crate) fixture: Option<FixtureId>,
}

impl Light {
    /// A still, white light that points down and casts no shadow.
    pub fn new(kind: LightKind, position: Vec3, intensity: f32) -> Self {
        let (direction, color) = (Vec3::NEG_Y, Vec3::ONE);
        Self {
            kind,
            position,
            direction,
            up: Vec3::Y,
            color,
            intensity,
            range: None,
            radius: 0.0,
            angle_degrees: 0.0,
            profile: None,
            visible: false,
            shadow: false,
            texture: None,
            motion: None,
            model_node: None,
            is_shadow_stated: false,
            fixture: None,
        }
    }

    pub(crate) fn casts_shadow(&self, settings: &super::Settings) -> bool {
        let is_left_to_setting = self.model_node.is_some() && !self.is_shadow_stated;
        let is_in_fixture = settings.fixtures && self.fixture.is_some();
        self.shadow || settings.shadow_all || is_in_fixture || is_left_to_setting && settings.shadow_model_lights
    }

    /// Its place at a moment.
    pub fn position_at(&self, seconds: f64) -> Vec3 {
        self.motion.map_or(self.position, |motion| self.position + motion.offset_at(seconds))
    }

    /// Where it shines at a moment, as a unit vector.
    pub fn direction_at(&self, seconds: f64) -> Vec3 {
        let direction = self.direction.as_dvec3().normalize_or(DVec3::NEG_Y).as_vec3();
        self.motion.map_or(direction, |motion| motion.turned_at(direction, seconds))
    }

    /// Its own axes at a moment. Like a camera, it looks along -Z, with +X to its right and +Y up.
    pub fn axes_at(&self, seconds: f64) -> Mat3 {
        let forward = self.direction_at(seconds).as_dvec3();
        let right_of = |up: DVec3| Some(forward.cross(up.normalize_or_zero())).filter(|right| right.length() > 1e-5);
        let right = [self.up.as_dvec3(), DVec3::NEG_Z].into_iter().find_map(right_of);
        let right = right.unwrap_or(forward.cross(DVec3::Y)).normalize();
        Mat3::from_cols(right.as_vec3(), right.cross(forward).as_vec3(), -forward.as_vec3())
    }

    /// Whether it is more than a point, or than a point in the sky.
    pub(crate) fn has_extent(&self) -> bool {
        match self.kind {
            LightKind::Point | LightKind::Spot { .. } => self.radius > 0.0,
            LightKind::Directional => self.angle_degrees > 0.0,
            LightKind::Rect { .. } => true,
        }
    }

    /// Whether there is a glowing body to draw.
    pub(crate) fn has_body(&self) -> bool {
        self.visible && self.has_extent()
    }

    /// Whether turning it changes its light.
    pub(crate) fn is_aimed(&self) -> bool {
        self.kind != LightKind::Point || self.profile.is_some()
    }

    /// Its range, or else the distance at which its illuminance falls to `cutoff_lux`.
    pub fn range_or_cutoff(&self, cutoff_lux: f32) -> f32 {
        // A range is measured from the centre, but a rectangle's corners shine as far as its centre does.
        let to_corner = if let LightKind::Rect { size } = self.kind { 0.5 * size.length() } else { 0.0 };
        let from_cutoff = || (self.intensity * self.color.max_element() / cutoff_lux).sqrt() + to_corner;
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
            LightKind::Rect { .. } => {
                let axis = self.direction_at(seconds);
                Some(Volume::Cone(Cone { apex: center, range, axis, half_angle_radians: FRAC_PI_2 }))
            }
            LightKind::Directional => None,
        }
    }
}
