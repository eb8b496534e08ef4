use crate::geometry::{Frustum, View};
use crate::spatial::bsp::{Plane, clip_outline};
use glam::{DVec3, Vec2, Vec3};

/// Rasterizers move corners by up to 1/256 of a pixel. This is more, in any picture over four pixels across.
const SNAPPING: f64 = 2e-3;

/// A rectangle of the picture, which runs from (-1, -1) to (1, 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    low: Vec2,
    high: Vec2,
}

impl Window {
    pub const SHUT: Self = Self { low: Vec2::MAX, high: Vec2::MIN };
    pub const WHOLE: Self = Self { low: Vec2::splat(-1.0 - SNAPPING as f32), high: Vec2::splat(1.0 + SNAPPING as f32) };

    /// The rectangle around what is between the near and the far plane of a polygon, and within `margin` of it.
    pub fn around(corners: &[DVec3], view: &View, margin: f64) -> Self {
        let (eye, [right, up, forward]) =
            (view.eye.as_dvec3(), [view.right, view.up, view.forward].map(Vec3::as_dvec3));
        let near = Plane { normal: forward, offset: forward.dot(eye) + f64::from(view.near) };
        let mut window = Self::SHUT;
        if near.span_of(corners)[0] > f64::from(view.far - view.near) + margin {
            return window;
        }
        clip_outline(corners, &near, 0.0, |corner| {
            let offset = corner - eye;
            let depth = if view.orthographic { 1.0 } else { forward.dot(offset).max(view.near.into()) };
            let half_size = view.half_extent.as_dvec2() * depth;
            let place = glam::dvec2(right.dot(offset), up.dot(offset)) / half_size;
            let padding = SNAPPING + margin / half_size;
            window = window.union(Self { low: (place - padding).as_vec2(), high: (place + padding).as_vec2() });
        });
        window
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Self {
        let shared = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if shared.low.cmple(shared.high).all() { shared } else { Self::SHUT }
    }

    /// What is seen through it. The normals are of unit length.
    pub fn frustum(self, view: &View) -> Frustum {
        let (low, high) = (self.low * view.half_extent, self.high * view.half_extent);
        let side = |inward: Vec3, edge: f32| match view.orthographic {
            true => (inward, -edge),
            false => ((inward - edge * view.forward).normalize(), 0.0),
        };
        let planes = [
            side(view.right, low.x),
            side(-view.right, -high.x),
            side(view.up, low.y),
            side(-view.up, -high.y),
            (view.forward, -view.near),
            (-view.forward, view.far),
        ];
        let rounding = |offset: f32| 16.0 * f32::EPSILON * (view.eye.abs().element_sum() + offset.abs());
        Frustum::from_planes(
            planes.map(|(normal, offset)| normal.extend(offset - normal.dot(view.eye) + rounding(offset))),
        )
    }
}
