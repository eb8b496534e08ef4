use super::Aabb;
use glam::{Affine3A, Mat3, Quat, Vec3};

/// A solid ball: what a point light reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// The centre.
    pub center: Vec3,
    /// The radius.
    pub radius: f32,
}

/// The part of a ball within an angle of an axis: what a spot light reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The centre of the ball.
    pub apex: Vec3,
    /// The radius of the ball.
    pub range: f32,
    /// A unit vector.
    pub axis: Vec3,
    /// At most a right angle, which keeps the shape convex.
    pub half_angle_radians: f32,
}

/// A turned box: what a decal or a probe reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrientedBox {
    /// The centre.
    pub center: Vec3,
    /// Takes the box's own axes to the world's.
    pub rotation: Quat,
    /// The full length of each side.
    pub size: Vec3,
}

impl OrientedBox {
    /// Each column runs from the centre to the middle of a face.
    pub fn half_axes(&self) -> Mat3 {
        Mat3::from_quat(self.rotation) * Mat3::from_diagonal(0.5 * self.size)
    }

    /// The corners, in the order of [`Aabb::corners`].
    pub fn corners(&self) -> [Vec3; 8] {
        let half_axes = self.half_axes();
        Aabb::around(Vec3::ZERO, Vec3::ONE).corners().map(|corner| self.center + half_axes * corner)
    }
}

/// Any shape that the cluster builder can rasterize.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A ball.
    Sphere(Sphere),
    /// A cone with a round cap.
    Cone(Cone),
    /// A turned box.
    Box(OrientedBox),
}

impl Volume {
    /// The smallest axis-aligned box around the shape.
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Sphere(sphere) => Aabb::around(sphere.center, Vec3::splat(sphere.radius)),
            Self::Cone(cone) => cone_bounds(cone.apex, cone.range, cone.axis, cone.half_angle_radians.sin_cos()),
            Self::Box(shape) => Aabb::around(Vec3::ZERO, Vec3::ONE)
                .transformed(&Affine3A::from_mat3_translation(shape.half_axes(), shape.center)),
        }
    }
}

pub(crate) fn cone_bounds(apex: Vec3, range: f32, axis: Vec3, (sin, cos): (f32, f32)) -> Aabb {
    let squared = axis * axis;
    let across = Vec3::new(squared.y + squared.z, squared.z + squared.x, squared.x + squared.y).map(f32::sqrt);
    // The farthest point along an axis is on the cap if that axis is within the cone, else on the rim or the apex.
    let reach = |along: Vec3| {
        Vec3::select((along * sin).cmpge(across * cos), Vec3::ONE, (along * cos + across * sin).max(Vec3::ZERO))
    };
    Aabb { min: apex - range * reach(-axis), max: apex + range * reach(axis) }
}
