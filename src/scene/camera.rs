use crate::geometry::{Aabb, Projection, View};
use glam::{Affine3A, UVec2, Vec3};

const MAX_AUTOMATIC_NEAR_METRES: f32 = 0.1;

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where the eye is.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub look_at: Vec3,
    /// Roughly the top of the picture.
    pub up: Vec3,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// The nearest depth drawn. Above zero in perspective.
    pub near: f32,
    /// The farthest depth drawn.
    pub far: f32,
    /// The values that `near` and `far` had when they were made automatic. To give either another value is to state it.
    pub(crate) automatic_near: Option<f32>,
    pub(crate) automatic_far: Option<f32>,
}

impl Default for Camera {
    fn default() -> Self {
        Self::looking(Vec3::ZERO, Vec3::NEG_Z)
    }
}

impl Camera {
    /// An upright camera with a 60 degree view, from 0.1 m to 1 km.
    pub fn looking(position: Vec3, look_at: Vec3) -> Self {
        let projection = Projection::Perspective { fov_y_degrees: 60.0 };
        Self {
            position,
            look_at,
            up: Vec3::Y,
            projection,
            near: 0.1,
            far: 1000.0,
            automatic_near: None,
            automatic_far: None,
        }
    }

    /// The same camera with near and far planes that make way for the scene, wherever the camera goes. The renderer and
    /// `LiveScene::view_from` move them. A plane that is given another value afterwards stays where it is put.
    pub fn with_automatic_planes(self) -> Self {
        Self { automatic_near: Some(self.near), automatic_far: Some(self.far), ..self }
    }

    pub(crate) fn has_automatic_near(&self) -> bool {
        self.automatic_near == Some(self.near)
    }

    /// Where the near plane lies while nothing is in its way.
    pub(crate) fn usual_near(&self) -> f32 {
        if self.has_automatic_near() { self.near.min(MAX_AUTOMATIC_NEAR_METRES) } else { self.near }
    }

    pub(crate) fn has_automatic_far(&self) -> bool {
        self.automatic_far == Some(self.far)
    }

    /// With a far plane that is automatic, and starts from this distance.
    pub(crate) fn with_automatic_far(self, far: f32) -> Self {
        Self { far, automatic_far: Some(far), ..self }
    }

    /// A camera that sees all of `bounds` from the front, a little above and to the right. Its planes are automatic.
    pub fn framing(bounds: Aabb) -> Self {
        let bounds = if bounds.is_valid() { bounds } else { Aabb::around(Vec3::ZERO, Vec3::ONE) };
        let fov_y_degrees: f32 = 60.0;
        let radius = (0.5 * bounds.size().length()).max(1e-4);
        // Only what is too small for an `f32` to tell from its own position is framed more widely.
        let radius = radius.max(f32::EPSILON * bounds.center().length());
        let distance = radius / (0.5 * fov_y_degrees).to_radians().sin();
        Self {
            projection: Projection::Perspective { fov_y_degrees },
            near: radius / 200.0,
            far: radius * 50.0,
            ..Self::looking(bounds.center() + distance * Vec3::new(0.4, 0.4, 1.0).normalize(), bounds.center())
        }
        .with_automatic_planes()
    }

    /// This lens moved into `bounds`, low down, looking along their longer level side. A way into a building.
    pub fn moved_inside(&self, bounds: Aabb) -> Self {
        let (size, center) = (bounds.size(), bounds.center());
        let along = 0.25 * if size.x >= size.z { size.x * Vec3::X } else { size.z * Vec3::Z };
        let (position, look_at) = (center + along - 0.25 * size.y * Vec3::Y, center - along - 0.1 * size.y * Vec3::Y);
        Some(Self { position, look_at, up: Vec3::Y, ..*self }).filter(|camera| camera.check().is_ok()).unwrap_or(*self)
    }

    /// In the same place, with another camera's projection and planes.
    #[cfg(feature = "app")]
    pub(crate) fn with_lens_of(self, other: Self) -> Self {
        Self { position: self.position, look_at: self.look_at, up: self.up, ..other }
    }

    /// A scale moves a camera, but changes nothing of its lens.
    pub(crate) fn transformed(&self, transform: &Affine3A) -> Self {
        let turned = |direction: Vec3| transform.transform_vector3(direction).normalize_or(direction);
        let position = transform.transform_point3(self.position);
        // Far from the origin, a nearer target would lose the direction to rounding.
        let look_at = position + turned(self.look_at - self.position) * position.length().max(1.0);
        Self { position, look_at, up: turned(self.up), ..*self }
    }

    /// What the camera sees in a picture of this many pixels.
    pub fn view(&self, size: UVec2) -> View {
        let aspect = size.x.max(1) as f32 / size.y.max(1) as f32;
        View::new(self.position, self.look_at - self.position, self.up, self.projection, aspect, [self.near, self.far])
    }
}

/// A closed, smooth camera path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tour {
    /// The `(position, look_at)` pairs that the path passes through.
    pub stops: Vec<(Vec3, Vec3)>,
    /// The time from one stop to the next.
    pub seconds_per_stop: f32,
}

impl Tour {
    /// A tour through the stops, which starts at the first.
    pub fn new(stops: Vec<(Vec3, Vec3)>, seconds_per_stop: f32) -> Self {
        Self { stops, seconds_per_stop }
    }

    /// `lens` moved to the tour's place at a moment.
    pub fn camera_at(&self, lens: Camera, seconds: f64) -> Camera {
        let count = self.stops.len();
        let place = (seconds / f64::from(self.seconds_per_stop)).rem_euclid(count as f64);
        if !place.is_finite() {
            return lens;
        }
        let around = [count - 1, 0, 1, 2].map(|step| self.stops[(place as usize + step) % count]);
        let t = place.fract() as f32;
        Camera { position: catmull_rom(around.map(|s| s.0), t), look_at: catmull_rom(around.map(|s| s.1), t), ..lens }
    }
}

fn catmull_rom([before, from, to, after]: [Vec3; 4], t: f32) -> Vec3 {
    let (leaving, arriving, chord) = (0.5 * (to - before), 0.5 * (after - from), to - from);
    from + t * (leaving + t * (3.0 * chord - 2.0 * leaving - arriving + t * (leaving + arriving - 2.0 * chord)))
}
