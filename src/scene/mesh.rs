use super::SceneError;
use super::vertex::Vertex;
use super::vertex_store::{Bend, Bendable, VertexStore};
use crate::geometry::Aabb;
use glam::{DMat3, Vec3};
use std::sync::Arc;

/// Names a mesh within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(crate) u32);

impl MeshId {
    /// Its position in [`Scene::meshes`](super::Scene::meshes).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a mesh's indices describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Each is a dot of one pixel.
    Points = 1,
    /// Each pair is a line one pixel wide.
    Lines = 2,
    /// Each three are a triangle, whose corners run counter-clockwise when seen from the front.
    Triangles = 3,
}

/// Triangles, lines or points.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: VertexStore,
    indices: Vec<u32>,
    topology: Topology,
    bounds: Aabb,
    pub(crate) facing: Facing,
    /// Whether it is closed and faces inward, as rooms, sky domes and outline hulls do.
    pub(crate) is_inside_out: bool,
}

/// Which way a mesh's front faces look on the whole, as told by the sign of the volume that they enclose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Facing {
    Outward,
    Inward,
    /// It encloses next to nothing, as a sheet does.
    Neither,
}

impl Mesh {
    /// Takes three indices for each triangle; any left over are dropped.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self, SceneError> {
        Self::with_topology(vertices, indices, Topology::Triangles)
    }

    /// Takes the indices of points, lines or triangles; any left over are dropped.
    pub fn with_topology(vertices: Vec<Vertex>, mut indices: Vec<u32>, topology: Topology) -> Result<Self, SceneError> {
        indices.truncate(indices.len() - indices.len() % topology as usize);
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(SceneError::VertexIndex { index, vertex_count: vertices.len() });
        }
        if let Some(index) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(SceneError::Item { kind: "vertex", index, problem: "its position is not finite" });
        }
        Ok(Self::measured(vertices, indices, topology))
    }

    /// For geometry that is valid by construction. It never counts as inside out: a level's rooms are solid from any side.
    pub(crate) fn from_generated(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        Self { is_inside_out: false, ..Self::measured(vertices, indices, Topology::Triangles) }
    }

    fn measured(vertices: Vec<Vertex>, indices: Vec<u32>, topology: Topology) -> Self {
        let bounds = Aabb::from_points(indices.iter().map(|&index| vertices[index as usize].position));
        let vertices = VertexStore::Fixed(vertices);
        let mut mesh = Self { vertices, indices, topology, bounds, facing: Facing::Neither, is_inside_out: false };

        let flux = mesh.flux_of_position();
        let volume = (flux.x_axis.x + flux.y_axis.y + flux.z_axis.z) / 3.0;
        if volume.abs() > 1e-6 * bounds.size().as_dvec3().length().powi(3) {
            mesh.facing = if volume > 0.0 { Facing::Outward } else { Facing::Inward };
        }
        mesh.is_inside_out = volume < 0.0 && flux.abs_diff_eq(DMat3::IDENTITY * volume, -1e-4 * volume);
        mesh
    }

    /// Over a closed surface, this is its volume times the identity. A hole spoils that.
    fn flux_of_position(&self) -> DMat3 {
        let middle = self.bounds.center().as_dvec3();
        let flux_of = |triangle| {
            let [a, b, c] = self.triangle(triangle).map(|corner| corner.as_dvec3() - middle);
            let (area, centroid) = (0.5 * (b - a).cross(c - a), (a + b + c) / 3.0);
            DMat3::from_cols(area * centroid.x, area * centroid.y, area * centroid.z)
        };
        (0..self.triangle_count()).map(flux_of).sum()
    }

    /// The corners. Those of a mesh that a clip bends are worked out when they are first asked for in each pose.
    pub fn vertices(&self) -> &[Vertex] {
        self.vertices.get()
    }

    /// The length of [`Mesh::vertices`], without working them out.
    pub(crate) fn vertex_count(&self) -> usize {
        self.vertices.count()
    }

    /// Whether it holds triangles, lines or points.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// Three for each triangle, two for each line, or one for each point.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The box around the vertices in use. While a clip bends a large mesh, each call visits them all.
    pub fn bounds(&self) -> Aabb {
        match self.vertices {
            VertexStore::Fixed(_) => self.bounds,
            VertexStore::Bent(_) => Aabb::from_points(self.vertices().iter().map(|vertex| vertex.position)),
        }
    }

    /// As [`Mesh::bounds`], at no cost. While a clip bends a large mesh, it has some room to spare.
    pub(crate) fn loose_bounds(&self) -> Aabb {
        self.bounds
    }

    /// `change` returns the box around the vertices in use, which it leaves finite.
    pub(crate) fn move_vertices(&mut self, change: impl FnOnce(&mut [Vertex]) -> Aabb) {
        self.bounds = change(self.vertices.make_fixed());
    }

    /// Takes a new pose, and a box that is sure to hold it. The vertices are left until something asks for them.
    pub(crate) fn bend(&mut self, shape: Arc<dyn Bendable>, bend: Bend, bounds: Aabb) {
        self.vertices.bend(shape, bend);
        self.bounds = bounds;
    }

    /// Moves the mesh so that `origin` comes to lie at zero.
    #[cfg(feature = "import")]
    pub(crate) fn measure_from(&mut self, origin: Vec3) {
        for vertex in self.vertices.make_fixed() {
            vertex.position -= origin;
        }
        self.bounds = Aabb { min: self.bounds.min - origin, max: self.bounds.max - origin };
    }

    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        [0, 1, 2].map(|corner| self.vertices()[self.indices[3 * index + corner] as usize].position)
    }

    pub(crate) fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }
}
