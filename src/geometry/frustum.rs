use super::Aabb;
use glam::{Vec3, Vec4};

/// Where a box lies relative to a query shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Containment {
    /// No part of the box is in the shape.
    Outside,
    /// The box may be partly in the shape.
    Crossing,
    /// All of the box is in the shape.
    Inside,
}

/// The space inside six planes.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    planes: [Vec4; 6],
    /// The planes transposed, four to a group, so that one SIMD operation serves four of them.
    groups: [[Vec4; 4]; 2],
    /// For each plane and axis, whether the high side of a box is the one that lies farther inward.
    pub(crate) faces_up: [[bool; 3]; 6],
}

impl Frustum {
    /// A point `p` is inside when `plane.dot(p.extend(1.0)) >= 0.0` for every plane.
    pub fn from_planes(planes: [Vec4; 6]) -> Self {
        let transposed = |group: [usize; 4]| std::array::from_fn(|axis| Vec4::from(group.map(|i| planes[i][axis])));
        let faces_up = planes.map(|plane| [plane.x > 0.0, plane.y > 0.0, plane.z > 0.0]);
        Self { planes, faces_up, groups: [transposed([0, 1, 2, 3]), transposed([4, 5, 4, 5])] }
    }

    /// The planes given to [`Frustum::from_planes`].
    pub fn planes(&self) -> &[Vec4; 6] {
        &self.planes
    }

    /// Tests a box plane by plane: one that passes just outside a corner counts as crossing.
    ///
    /// Rounding is monotonic here, so a box is never outside while a box within it is not. Trees rely on that.
    #[inline]
    pub fn classify(&self, bounds: &Aabb) -> Containment {
        let (mut outside, mut inside) = (false, true);
        for &[x, y, z, offset] in &self.groups {
            let at = |corner: Vec3| [x * corner.x, y * corner.y, z * corner.z];
            let (low, high) = (at(bounds.min), at(bounds.max));
            let farthest = low[0].max(high[0]) + low[1].max(high[1]) + low[2].max(high[2]) + offset;
            let nearest = low[0].min(high[0]) + low[1].min(high[1]) + low[2].min(high[2]) + offset;
            outside |= farthest.cmplt(Vec4::ZERO).any();
            inside &= nearest.cmpge(Vec4::ZERO).all();
        }
        match (outside, inside) {
            (true, _) => Containment::Outside,
            (_, true) => Containment::Inside,
            _ => Containment::Crossing,
        }
    }

    /// Whether the box is inside or crossing.
    #[inline]
    pub fn overlaps(&self, bounds: &Aabb) -> bool {
        self.classify(bounds) != Containment::Outside
    }
}
