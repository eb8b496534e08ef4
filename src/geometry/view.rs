use super::{Frustum, Ray};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

/// How a view maps space to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays spread from the eye.
    Perspective {
        /// The full vertical angle, above 0 and below 180.
        fov_y_degrees: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The full height of the picture, in metres.
        height: f32,
    },
}

/// What one picture sees.
///
/// View space has x to the right, y up, and *depth* growing along the view axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(crate) eye: Vec3,
    pub(crate) right: Vec3,
    pub(crate) up: Vec3,
    pub(crate) forward: Vec3,
    /// Half the picture's width and height: at depth 1 in perspective, at any depth otherwise.
    pub(crate) half_extent: Vec2,
    pub(crate) orthographic: bool,
    pub(crate) near: f32,
    pub(crate) far: f32,
}

impl View {
    /// A view along `direction`, between the `[near, far]` depths, for a picture `aspect` times as wide as high.
    ///
    /// Where `up` is parallel to `direction`, as when looking straight down, -Z is up instead.
    pub fn new(eye: Vec3, direction: Vec3, up: Vec3, projection: Projection, aspect: f32, depths: [f32; 2]) -> Self {
        let forward = direction.normalize_or(Vec3::NEG_Z);
        let right = [up.normalize_or_zero(), Vec3::NEG_Z, Vec3::Y]
            .into_iter()
            .map(|up| forward.as_dvec3().cross(up.as_dvec3()))
            .find(|right| right.length() > 1e-7)
            .map_or(Vec3::X, |right| right.normalize().as_vec3());
        let (half_height, orthographic) = match projection {
            Projection::Perspective { fov_y_degrees } => {
                ((f64::from(fov_y_degrees) / 2.0).to_radians().tan() as f32, false)
            }
            Projection::Orthographic { height } => (0.5 * height, true),
        };
        let half_extent = half_height * Vec2::new(aspect, 1.0);
        Self {
            eye,
            right,
            up: right.cross(forward),
            forward,
            half_extent,
            orthographic,
            near: depths[0],
            far: depths[1],
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let has_depth = self.near < self.far && (self.orthographic || self.near > 0.0);
        has_depth
            && self.half_extent.min_element() > 0.0
            && (self.eye + self.half_extent.extend(self.far - self.near)).is_finite()
    }

    /// The distance of a world point along the view axis.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        self.forward.dot(point - self.eye)
    }

    /// A pixel's height: for each metre of depth in perspective, and otherwise at any depth.
    pub(crate) fn pixel_metres(&self, height_pixels: u32) -> f32 {
        2.0 * self.half_extent.y / height_pixels as f32
    }

    /// The world point at `depth` under a place in the picture, which runs from (-1, -1) at the bottom left to (1, 1).
    pub fn point_at(&self, ndc: Vec2, depth: f32) -> Vec3 {
        let across = ndc * self.half_extent * if self.orthographic { 1.0 } else { depth };
        self.eye + across.x * self.right + across.y * self.up + depth * self.forward
    }

    /// The ray under a place in the picture, from the near plane to the far, with a direction of unit length.
    pub fn ray_at(&self, ndc: Vec2) -> Ray {
        let across = if self.orthographic { Vec2::ZERO } else { ndc * self.half_extent };
        let along = self.forward + across.x * self.right + across.y * self.up;
        Ray::new(self.point_at(ndc, self.near), along.normalize()).up_to((self.far - self.near) * along.length())
    }

    /// Everything in the picture, in world space.
    pub fn frustum(&self) -> Frustum {
        let magnitude = self.eye.abs().element_sum();
        Frustum::from_planes(self.view_planes().map(|plane| {
            let normal = self.view_from_offset().transpose() * plane.truncate();
            let rounding = 16.0 * f32::EPSILON * (magnitude + plane.w.abs());
            normal.extend(plane.w - normal.dot(self.eye) + rounding)
        }))
    }

    /// Left, right, bottom, top, near and far, in view space, with unit normals that point inward.
    pub(crate) fn view_planes(&self) -> [Vec4; 6] {
        let side = |inward: Vec3, half: f32| match self.orthographic {
            true => inward.extend(half),
            false => (inward + half * Vec3::Z).normalize().extend(0.0),
        };
        [
            side(Vec3::X, self.half_extent.x),
            side(Vec3::NEG_X, self.half_extent.x),
            side(Vec3::Y, self.half_extent.y),
            side(Vec3::NEG_Y, self.half_extent.y),
            Vec3::Z.extend(-self.near),
            Vec3::NEG_Z.extend(self.far),
        ]
    }

    /// Takes a world-space offset from the eye to view space.
    pub(crate) fn view_from_offset(&self) -> Mat3 {
        Mat3::from_cols(self.right, self.up, self.forward).transpose()
    }

    /// Takes a world-space position to clip space, with reversed Z: 1 at the near plane and 0 at the far.
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_offset() * Mat4::from_translation(-self.eye)
    }

    /// Takes a world-space offset from the eye to clip space, with reversed Z: 1 at the near plane and 0 at the far.
    ///
    /// Subtracting the eye first keeps precision far from the origin.
    pub fn clip_from_offset(&self) -> Mat4 {
        let depth_scale = if self.orthographic { 1.0 } else { self.near } / (self.far - self.near);
        let (w_per_depth, w) = if self.orthographic { (0.0, 1.0) } else { (1.0, 0.0) };
        let clip_from_view = Mat4::from_cols(
            Vec4::X / self.half_extent.x,
            Vec4::Y / self.half_extent.y,
            Vec4::new(0.0, 0.0, -depth_scale, w_per_depth),
            Vec4::new(0.0, 0.0, depth_scale * self.far, w),
        );
        clip_from_view * Mat4::from_mat3(self.view_from_offset())
    }
}
