//! Morph targets and skins, applied to vertices on the CPU. shaders/bend.wgsl does the same on the GPU.

use crate::geometry::Aabb;
use crate::scene::vertex::shade_flat;
use crate::scene::vertex_store::{Bend, Bendable};
use crate::scene::{Mesh, Vertex, limits};
use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4, Vec4Swizzles};
use rayon::prelude::*;

/// A multiple of three, so that a job holds whole triangles of a flat mesh.
const VERTICES_PER_JOB: usize = 3 << 10;

/// A mesh at rest, and the ways in which it can bend.
#[derive(Clone, Debug)]
pub struct Deformable {
    /// It has no unused vertex.
    pub rest: Mesh,
    pub morphs: Vec<Morph>,
    /// The same number for each vertex, with weights that sum to one. Empty without a skin.
    pub influences: Vec<Influence>,
    /// Whether each triangle has three vertices of its own, in order, whose normals follow it.
    pub is_flat: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// What one morph target adds to one attribute.
#[derive(Clone, Debug)]
pub struct Morph {
    pub target: usize,
    pub attribute: Attribute,
    /// Only the vertices that change, in order.
    pub shifts: Vec<(u32, [f32; 4])>,
}

#[derive(Clone, Copy, Debug)]
pub enum Attribute {
    Position,
    Normal,
    Tangent,
    Uv(usize),
    Color,
}

impl Bendable for Deformable {
    fn vertex_count(&self) -> usize {
        self.rest.vertex_count()
    }

    fn write_vertices(&self, bend: Bend, vertices: &mut Vec<Vertex>) {
        vertices.resize(self.vertex_count(), bytemuck::Zeroable::zeroed());
        // Other threads of the pool may be waiting for these very vertices, so this one does all the work.
        self.deform_all(bend, vertices, false);
    }
}

impl Deformable {
    /// Writes the vertices at once, and gives the mesh their exact bounds. `mesh` is a copy of the one at rest.
    pub fn deform(&self, bend: Bend, mesh: &mut Mesh, in_parallel: bool) {
        mesh.move_vertices(|vertices| self.deform_all(bend, vertices, in_parallel));
    }

    /// 0 without a skin.
    pub fn influences_per_vertex(&self) -> usize {
        self.influences.len() / self.vertex_count().max(1)
    }

    fn deform_all(&self, bend: Bend, vertices: &mut [Vertex], in_parallel: bool) -> Aabb {
        let job = |(job, vertices): (usize, &mut [Vertex])| self.deform_run(bend, job * VERTICES_PER_JOB, vertices);
        if in_parallel && vertices.len() > VERTICES_PER_JOB {
            let jobs = vertices.par_chunks_mut(VERTICES_PER_JOB).enumerate();
            jobs.map(job).reduce(|| Aabb::EMPTY, |a, b| a.union(&b))
        } else {
            vertices.chunks_mut(VERTICES_PER_JOB).enumerate().map(job).collect()
        }
    }

    /// The box around about `samples` of the vertices.
    pub fn rough_bounds(&self, bend: Bend, samples: usize) -> Aabb {
        let step = (self.rest.vertices().len() / samples).max(1);
        let chosen = self.rest.vertices().iter().enumerate().step_by(step);
        chosen.map(|(index, &vertex)| self.deform_run(bend, index, &mut [vertex])).collect()
    }

    fn deform_run(&self, bend: Bend, first: usize, vertices: &mut [Vertex]) -> Aabb {
        let rest = &self.rest.vertices()[first..][..vertices.len()];
        vertices.copy_from_slice(rest);
        for morph in &self.morphs {
            morph.apply(bend.weights[morph.target], first, vertices);
        }
        if !bend.joints.is_empty() {
            let per_vertex = self.influences_per_vertex();
            let influences = self.influences[first * per_vertex..].chunks_exact(per_vertex);
            vertices.iter_mut().zip(influences).for_each(|(vertex, influences)| skin(vertex, influences, bend.joints));
        }
        vertices.iter_mut().zip(rest).for_each(|(vertex, rest)| make_sound(vertex, rest));
        if self.is_flat {
            shade_flat(vertices);
        }
        vertices.iter().map(|vertex| Aabb { min: vertex.position, max: vertex.position }).collect()
    }
}

impl Morph {
    fn apply(&self, weight: f32, first: usize, vertices: &mut [Vertex]) {
        if weight == 0.0 {
            return;
        }
        let start = self.shifts.partition_point(|&(vertex, _)| (vertex as usize) < first);
        for &(vertex, shift) in &self.shifts[start..] {
            let Some(vertex) = vertices.get_mut(vertex as usize - first) else { break };
            let shift = weight * Vec4::from(shift);
            match self.attribute {
                Attribute::Position => vertex.position += shift.xyz(),
                Attribute::Normal => vertex.normal += shift.xyz(),
                Attribute::Tangent => vertex.tangent = (Vec4::from(vertex.tangent) + shift.with_w(0.0)).into(),
                Attribute::Uv(set) => vertex.uv[set] += shift.xy(),
                Attribute::Color => {
                    let shifted = Vec4::from(vertex.color.map(f32::from)) + 65_535.0 * shift + 0.5;
                    vertex.color = shifted.to_array().map(|channel| channel as u16);
                }
            }
        }
    }
}

fn skin(vertex: &mut Vertex, influences: &[Influence], joints: &[Affine3A]) {
    let (mut linear, mut translation) = (Mat3A::ZERO, Vec3A::ZERO);
    for &Influence { joint, weight } in influences {
        linear += joints[joint as usize].matrix3 * weight;
        translation += joints[joint as usize].translation * weight;
    }
    // The cofactors turn normals rightly under any scale, without the cost of an inverse.
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = linear;
    let (cofactors, tangent) = (Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)), Vec4::from(vertex.tangent));
    vertex.position = (linear * Vec3A::from(vertex.position) + translation).into();
    vertex.normal = cofactors * vertex.normal;
    vertex.tangent = (linear * tangent.xyz()).extend(tangent.w).into();
}

/// Restores unit lengths, and undoes whatever overflowed.
fn make_sound(vertex: &mut Vertex, rest: &Vertex) {
    let tangent = Vec4::from(vertex.tangent);
    vertex.tangent = Vec3A::from_vec4(tangent).normalize_or_zero().extend(tangent.w).into();
    vertex.normal = Vec3A::from(vertex.normal).normalize_or(rest.normal.into()).into();
    if !Vec3A::from(vertex.position).abs().cmple(Vec3A::splat(limits::METRES)).all() {
        vertex.position = Vec3::ZERO;
    }
    if !vertex.uv.iter().all(|uv| uv.is_finite()) {
        vertex.uv = rest.uv;
    }
}
