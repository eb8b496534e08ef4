//! A box around a mesh in any pose, found from its joints and its weights without visiting its vertices.
//!
//! A skinned vertex is a weighted mean of the places to which its joints would each take it. So it lies within the box
//! around those places, and each of those lies within that joint's own box, moved as the joint is.

use super::deform::{Attribute, Deformable};
use crate::geometry::Aabb;
use crate::scene::vertex_store::Bend;
use glam::{Vec3, Vec4};

#[derive(Clone, Debug)]
pub struct Envelope {
    rest_bounds: Aabb,
    /// For each joint, the box around the vertices at rest that it moves. Empty if it moves none.
    joint_bounds: Vec<Aabb>,
    /// Each morph target that moves vertices, with the box around its shifts and around zero.
    morph_shifts: Vec<(usize, Aabb)>,
}

impl Envelope {
    pub fn of(shape: &Deformable) -> Self {
        let mut joint_bounds = Vec::new();
        let influences = shape.influences.chunks(shape.influences_per_vertex().max(1));
        for (vertex, influences) in shape.rest.vertices().iter().zip(influences) {
            for influence in influences.iter().filter(|influence| influence.weight > 0.0) {
                let joint = influence.joint as usize;
                joint_bounds.resize(joint_bounds.len().max(joint + 1), Aabb::EMPTY);
                joint_bounds[joint] = joint_bounds[joint].union(&Aabb::at(vertex.position));
            }
        }
        let moving_morphs = shape.morphs.iter().filter(|morph| matches!(morph.attribute, Attribute::Position));
        let morph_shifts = moving_morphs.map(|morph| {
            let shifts = morph.shifts.iter().map(|&(_, shift)| Vec4::from(shift).truncate());
            (morph.target, Aabb::from_points(shifts.chain([Vec3::ZERO])))
        });
        Self { rest_bounds: shape.rest.bounds(), joint_bounds, morph_shifts: morph_shifts.collect() }
    }

    /// None if the pose is not finite.
    pub fn bounds(&self, bend: Bend) -> Option<Aabb> {
        let mut shift = Aabb::at(Vec3::ZERO);
        for &(target, shifts) in &self.morph_shifts {
            let weighted = Aabb::from_points([shifts.min, shifts.max].map(|corner| bend.weights[target] * corner));
            shift = Aabb { min: shift.min + weighted.min, max: shift.max + weighted.max };
        }
        let morphed = |rest: &Aabb| Aabb { min: rest.min + shift.min, max: rest.max + shift.max }.padded_for_rounding();
        let is_finite =
            bend.weights.iter().all(|weight| weight.is_finite()) && bend.joints.iter().all(|joint| joint.is_finite());
        if bend.joints.is_empty() {
            return is_finite.then(|| morphed(&self.rest_bounds));
        }
        let used_joints = self.joint_bounds.iter().zip(bend.joints).filter(|(rest, _)| rest.is_valid());
        let bounds: Aabb = used_joints.map(|(rest, joint)| morphed(rest).transformed(joint)).collect();
        is_finite.then(|| bounds.padded_for_rounding())
    }
}
