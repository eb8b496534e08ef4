//! From polygons to triangles with normals.

use super::geometry::{Batch, Corner, Geometry, Smoothing};
use crate::import::draft::{Draft, tangent_uv_set};
use crate::scene::{Material, Mesh, SceneError, Topology, Vertex};
use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

/// Where a file has neither normals nor smoothing groups, a sharper edge than this stays sharp.
const CREASE_DEGREES: f32 = 50.0;
/// Comparing every pair of faces around a vertex takes quadratic time.
const MOST_FACES_COMPARED: usize = 128;

/// Twice the area, along the normal.
fn area_vector(polygon: &[DVec3]) -> DVec3 {
    polygon[1..].windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0])).sum()
}

impl Geometry {
    fn points_of(&self, corners: &[Corner], points: &mut Vec<DVec3>) {
        points.clear();
        points.extend(corners.iter().map(|corner| self.positions[corner.position as usize].as_dvec3()));
    }

    /// Gives a normal to each corner of a face that has none. Groups and materials make no seams.
    pub fn add_missing_normals(&mut self) {
        let is_missing =
            |corner: &Corner| corner.normal.is_none_or(|normal| self.normals[normal as usize] == Vec3::ZERO);
        let faces =
            self.batches.iter().filter(|batch| batch.topology == Topology::Triangles).flat_map(|batch| &batch.elements);
        let (mut wedges, mut points) = (Vec::new(), Vec::new());
        for face in faces.filter(|face| self.corners[face.corners.clone()].iter().any(is_missing)) {
            self.points_of(&self.corners[face.corners.clone()], &mut points);
            let normal = area_vector(&points).normalize_or_zero().as_vec3();
            for (i, corner) in face.corners.clone().enumerate() {
                let [before, after] = [points.len() - 1, 1]
                    .map(|step| (points[(i + step) % points.len()] - points[i]).normalize_or_zero());
                let radians = before.dot(after).clamp(-1.0, 1.0).acos() as f32;
                wedges.push(Wedge { fan: (self.corners[corner].position, face.smoothing), corner, normal, radians });
            }
        }
        wedges.par_sort_unstable_by_key(|wedge| (wedge.fan, wedge.corner));
        for fan in wedges.chunk_by(|a, b| a.fan == b.fan) {
            let whole: Vec3 = fan.iter().map(Wedge::share).sum();
            for wedge in fan {
                let is_near = |other: &&Wedge| {
                    wedge.normal == Vec3::ZERO || wedge.normal.dot(other.normal) >= CREASE_DEGREES.to_radians().cos()
                };
                let sum = match wedge.fan.1 {
                    Smoothing::Group(_) => whole,
                    Smoothing::ByAngle if fan.len() <= MOST_FACES_COMPARED => {
                        fan.iter().filter(is_near).map(Wedge::share).sum()
                    }
                    _ => wedge.normal,
                };
                let normal = sum.try_normalize().unwrap_or(wedge.normal.normalize_or(Vec3::Y));
                if self.normals.last() != Some(&normal) {
                    self.normals.push(normal);
                }
                self.corners[wedge.corner].normal = Some(self.normals.len() as u32 - 1);
            }
        }
    }

    /// `color_scale` brings the vertex colours to the range from 0 to 1.
    pub fn mesh(&self, batch: &Batch, material: &Material, color_scale: f32) -> Result<Mesh, SceneError> {
        let (mut corners, mut points, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for own in batch.elements.iter().map(|element| &self.corners[element.corners.clone()]) {
            match batch.topology {
                Topology::Lines => corners.extend(own.windows(2).flatten()),
                Topology::Triangles if own.len() > 3 => {
                    self.points_of(own, &mut points);
                    triangulate(&points, &mut triangles);
                    corners.extend(triangles.iter().map(|&corner| own[corner as usize]));
                }
                _ => corners.extend_from_slice(own),
            }
        }
        let key = |corner: &Corner| (corner.position, corner.uv, corner.normal);
        let mut distinct = corners.clone();
        distinct.par_sort_unstable_by_key(key);
        distinct.dedup();
        let mut draft = Draft {
            indices: corners
                .par_iter()
                .map(|corner| distinct.partition_point(|other| key(other) < key(corner)) as u32)
                .collect(),
            vertices: distinct.iter().map(|corner| self.vertex(corner, color_scale)).collect(),
            origins: distinct.iter().map(|corner| corner.position).collect(),
        };
        draft.complete(false, tangent_uv_set(material).filter(|_| batch.topology == Topology::Triangles), true);
        Mesh::with_topology(draft.vertices, draft.indices, batch.topology)
    }

    fn vertex(&self, corner: &Corner, color_scale: f32) -> Vertex {
        let normal = corner.normal.map_or(Vec3::Y, |normal| self.normals[normal as usize].normalize_or(Vec3::Y));
        let uv = corner.uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize]);
        let mut vertex = Vertex::new(self.positions[corner.position as usize], normal, uv);
        if let Some(Some(color)) = self.colors.get(corner.position as usize) {
            let linear = (color * color_scale).map(linear_from_srgb).extend(1.0);
            vertex.color = (65_535.0 * linear + 0.5).to_array().map(|channel| channel as u16);
        }
        vertex
    }
}

fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.040_45 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// One face's corner at a vertex.
struct Wedge {
    /// Wedges that agree in vertex and smoothing may share a normal.
    fan: (u32, Smoothing),
    corner: usize,
    normal: Vec3,
    radians: f32,
}

impl Wedge {
    /// Weighting by angle makes a normal independent of how its faces were cut up.
    fn share(&self) -> Vec3 {
        self.radians * self.normal
    }
}

/// Keeps the polygon's winding. A fan is right only for a convex one.
fn triangulate(polygon: &[DVec3], triangles: &mut Vec<u32>) {
    let normal = area_vector(polygon).normalize_or_zero();
    let turn = |corners: [usize; 3]| area_vector(&corners.map(|corner| polygon[corner % polygon.len()])).dot(normal);
    triangles.clear();
    if (0..polygon.len()).all(|i| turn([i, i + 1, i + 2]) >= 0.0) {
        return triangles.extend((2..polygon.len() as u32).flat_map(|last| [0, last - 1, last]));
    }
    let (across, up) = normal.any_orthonormal_pair();
    let flat = polygon.iter().map(|point| [across, up].map(|axis| axis.dot(point - polygon[0])));
    earcut::Earcut::new().earcut(flat, &[], triangles);
    for triangle in triangles.as_chunks_mut::<3>().0 {
        if turn(triangle.map(|corner| corner as usize)) < 0.0 {
            triangle.swap(1, 2);
        }
    }
}
