//! A mesh in the making, which may still need flat normals or tangents.

use super::guard::guarded;
use crate::scene::animation::shade_flat;
use crate::scene::{Material, Vertex};
use glam::Vec2;

pub struct Draft {
    pub vertices: Vec<Vertex>,
    /// All in range.
    pub indices: Vec<u32>,
    /// For each vertex, its number in the file.
    pub origins: Vec<u32>,
}

/// The set of texture coordinates that a material's tangents follow, if it needs any.
pub fn tangent_uv_set(material: &Material) -> Option<usize> {
    let textures = &material.textures;
    let directed = textures.normal.or(textures.clearcoat_normal).or(textures.anisotropy);
    directed.map(|texture| texture.second_uv.into()).or((material.anisotropy > 0.0).then_some(0))
}

impl Draft {
    /// Works out what triangles lack. Without `may_share`, each then has three vertices of its own.
    pub fn complete(&mut self, needs_normals: bool, tangent_uv_set: Option<usize>, may_share: bool) {
        if !needs_normals && tangent_uv_set.is_none() {
            return;
        }
        let mut corners: Vec<_> = self.indices.iter().map(|&index| self.vertices[index as usize]).collect();
        if needs_normals {
            shade_flat(&mut corners);
        }
        if let Some(uv_set) = tangent_uv_set {
            add_tangents(&mut corners, uv_set);
        }
        *self = self.with_corners(&corners, may_share);
    }

    /// Takes a vertex for each index, and merges those that came from one vertex and are still equal.
    pub fn with_corners(&self, corners: &[Vertex], may_share: bool) -> Self {
        // Looking only a little way back keeps the hub of a huge fan from taking quadratic time.
        let look_back = if may_share { 8 } else { 0 };
        let mut merged = Self { vertices: Vec::new(), indices: Vec::with_capacity(corners.len()), origins: Vec::new() };
        let (mut newest, mut previous) = (vec![None; self.vertices.len()], Vec::new());
        for (corner, &old) in corners.iter().zip(&self.indices) {
            let mut made =
                std::iter::successors(newest[old as usize], |&new: &u32| previous[new as usize]).take(look_back);
            let index = made.find(|&new| merged.vertices[new as usize] == *corner).unwrap_or_else(|| {
                let new = merged.vertices.len() as u32;
                previous.push(newest[old as usize].replace(new));
                merged.vertices.push(*corner);
                merged.origins.push(self.origins[old as usize]);
                new
            });
            merged.indices.push(index);
        }
        merged
    }
}

/// A corner for which there is no tangent keeps none.
fn add_tangents(corners: &mut [Vertex], uv_set: usize) {
    corners.iter_mut().for_each(|corner| corner.tangent = [0.0; 4]);
    // MikkTSpace searches the whole mesh for each triangle that has two corners in one place.
    let is_open =
        |[a, b, c]: &[Vertex; 3]| a.position != b.position && b.position != c.position && c.position != a.position;
    let triangles: Vec<_> = corners.as_chunks_mut().0.iter_mut().filter(|triangle| is_open(triangle)).collect();
    if !triangles.is_empty() {
        _ = guarded(|| {
            bevy_mikktspace::generate_tangents(&mut Triangles { triangles, uv_set }).map_err(|error| error.to_string())
        });
    }
}

struct Triangles<'a> {
    triangles: Vec<&'a mut [Vertex; 3]>,
    uv_set: usize,
}

impl bevy_mikktspace::Geometry for Triangles<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.triangles[face][corner].position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.triangles[face][corner].normal.into()
    }

    /// MikkTSpace has v growing upward, and glTF downward.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        (self.triangles[face][corner].uv[self.uv_set] * Vec2::new(1.0, -1.0)).into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let tangent =
            space.map(|space| space.tangent_encoded()).filter(|tangent| tangent.iter().all(|v| v.is_finite()));
        self.triangles[face][corner].tangent = tangent.unwrap_or_default();
    }
}
