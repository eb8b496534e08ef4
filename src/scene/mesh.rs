use super::SceneError;
use crate::geometry::Aabb;
use glam::{Vec2, Vec3};

/// Names a mesh within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(crate) u32);

impl MeshId {
    /// Its position in [`Scene::meshes`](super::Scene::meshes).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A corner of a triangle, in its mesh's own space.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// Its place.
    pub position: Vec3,
    /// Points out of the front.
    pub normal: Vec3,
    /// The direction in which u grows, and the handedness in the last component. All zero when there is none.
    pub tangent: [f32; 4],
    /// Two sets of texture coordinates, with (0, 0) at an image's top left.
    pub uv: [Vec2; 2],
    /// Multiplies the base colour; 65,535 is one.
    pub color: [u16; 4],
}

impl Vertex {
    /// A white vertex with no tangent.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, tangent: [0.0; 4], uv: [uv; 2], color: [u16::MAX; 4] }
    }
}

/// Triangles whose corners run counter-clockwise when seen from the front.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    bounds: Aabb,
}

impl Mesh {
    /// Takes three indices for each triangle; any left over are dropped.
    pub fn new(vertices: Vec<Vertex>, mut indices: Vec<u32>) -> Result<Self, SceneError> {
        indices.truncate(indices.len() / 3 * 3);
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(SceneError::VertexIndex { index, vertex_count: vertices.len() });
        }
        if let Some(index) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(SceneError::Item { kind: "vertex", index, problem: "its position is not finite" });
        }
        Ok(Self::from_generated(vertices, indices))
    }

    /// For geometry that is valid by construction.
    pub(crate) fn from_generated(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let bounds = Aabb::from_points(indices.iter().map(|&index| vertices[index as usize].position));
        Self { vertices, indices, bounds }
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The box around the triangles.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        [0, 1, 2].map(|corner| self.vertices[self.indices[3 * index + corner] as usize].position)
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }
}
