//! Turns the faces of a level into meshes, with normals and texture coordinates that are true to size.

use super::{Brush, BrushShape};
use crate::scene::{MaterialId, Mesh, Vertex};
use crate::spatial::bsp::{Polygon, Surface};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use std::collections::{BTreeMap, HashMap};
use std::f64::consts::TAU;

const SMOOTH_FROM_SIDES: u16 = 12;

/// One mesh for each brush that made faces, and each brush whose material they show. A face's tag is the former, and
/// `painters` holds the latter.
pub fn meshes(brushes: &[Brush], faces: &[Polygon], painters: &[usize]) -> Vec<(Mesh, MaterialId)> {
    let surface = Surface::closed(faces);
    let mut parts = BTreeMap::<_, (Vec<Vertex>, Vec<u32>)>::new();
    for face in &surface.faces {
        let (polygon, painter) = (&faces[face.polygon], &brushes[painters[face.polygon]]);
        let Some(material) = painter.material else { continue };
        let (vertices, indices) = parts.entry((polygon.tag, material.0)).or_default();
        let (mapping, mut vertex_of_point) = (Mapping::new(&brushes[polygon.tag as usize], polygon), HashMap::new());
        for &point in face.triangles.as_flattened() {
            indices.push(*vertex_of_point.entry(point).or_insert_with(|| {
                vertices.push(mapping.vertex(surface.points[point as usize], painter.texture_metres));
                vertices.len() as u32 - 1
            }));
        }
    }
    let mesh = |((_, material), (vertices, indices))| (Mesh::from_generated(vertices, indices), MaterialId(material));
    parts.into_iter().map(mesh).collect()
}

/// How an image lies on one face. It depends on the plane alone, so that it runs on from one brush to the next,
/// except that it is wrapped around a cylinder.
struct Mapping {
    normal: DVec3,
    /// The directions in which u and v grow.
    axes: [DVec3; 2],
    offset: DVec2,
    /// For a face that is shaded as part of a round cylinder.
    unit_from_world: Option<DAffine3>,
}

impl Mapping {
    fn new(brush: &Brush, face: &Polygon) -> Self {
        let (normal, world_from_unit) = (face.plane().normal, brush.world_from_unit());
        let along = world_from_unit.y_axis.normalize();
        match brush.shape {
            BrushShape::Cylinder { sides } if normal.dot(along).abs() < 0.5 => {
                let (unit_from_world, step) = (world_from_unit.inverse(), TAU / f64::from(sides));
                let side =
                    (unit_from_world.transform_point3(face.center()).xz().to_angle().rem_euclid(TAU) / step) as u16;
                let edge = |side: u16| {
                    let corner = 0.5 * DVec2::from_angle(step * f64::from(side));
                    world_from_unit.transform_point3(DVec3::new(corner.x, 0.0, corner.y))
                };
                let around = (edge(side + 1) - edge(side)).normalize();
                let unrolled: f64 = (0..side).map(|side| edge(side).distance(edge(side + 1))).sum();
                let start = unrolled - around.dot(edge(side));
                // Courses of stone stay level: around a pillar, and along a vault.
                let (axes, offset) = match along.y.abs() > 0.7 {
                    true => ([around, -along * along.y.signum()], DVec2::X * start),
                    false => ([along, around], DVec2::Y * start),
                };
                let unmirrored = DVec2::new(axes[1].cross(axes[0]).dot(normal).signum(), 1.0);
                let unit_from_world = (sides >= SMOOTH_FROM_SIDES).then_some(unit_from_world);
                Self { normal, axes: [unmirrored.x * axes[0], axes[1]], offset: unmirrored * offset, unit_from_world }
            }
            _ => {
                let up = if normal.y.abs() > 0.9999 { DVec3::NEG_Z * normal.y } else { DVec3::Y };
                let right = up.cross(normal).normalize();
                Self { normal, axes: [right, right.cross(normal)], offset: DVec2::ZERO, unit_from_world: None }
            }
        }
    }

    fn vertex(&self, point: DVec3, texture_metres: f32) -> Vertex {
        let normal = self.unit_from_world.map_or(self.normal, |unit_from_world| {
            let outward = unit_from_world.matrix3.transpose() * unit_from_world.transform_point3(point).with_y(0.0);
            (outward * outward.dot(self.normal)).normalize_or(self.normal)
        });
        let uv = (DVec2::from(self.axes.map(|axis| axis.dot(point))) + self.offset).as_vec2() / texture_metres;
        Vertex {
            tangent: self.axes[0].as_vec3().extend(1.0).into(),
            ..Vertex::new(point.as_vec3(), normal.as_vec3(), uv)
        }
    }
}
