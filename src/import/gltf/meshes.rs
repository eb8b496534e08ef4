//! Turns a primitive into triangles with normals and, where a normal map needs them, tangents.

use super::container::Container;
use super::json::Primitive;
use crate::import::Fault;
use crate::scene::{Material, Mesh, Topology, Vertex};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

pub fn is_unlit(primitive: &Primitive) -> bool {
    primitive.mode.is_some_and(|mode| mode < TRIANGLES) && !primitive.attributes.contains_key("NORMAL")
}

pub fn read(container: &Container, primitive: &Primitive, material: &Material, place: &str) -> Result<Mesh, Fault> {
    let vertices = read_vertices(container, primitive, place)?;
    let listed = match primitive.indices {
        _ if vertices.is_empty() => Vec::new(),
        Some(accessor) => container.indices(accessor, place)?,
        None => (0..vertices.len() as u32).collect(),
    };
    let triangles = 0..listed.len().saturating_sub(2);
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    let topology = match mode {
        POINTS => Topology::Points,
        LINES..TRIANGLES => Topology::Lines,
        _ => Topology::Triangles,
    };
    let indices = match mode {
        POINTS | LINES | TRIANGLES => listed,
        LINE_STRIP => listed.windows(2).flatten().copied().collect(),
        LINE_LOOP => (0..listed.len()).flat_map(|i| [listed[i], listed[(i + 1) % listed.len()]]).collect(),
        TRIANGLE_STRIP => triangles.flat_map(|i| [listed[i], listed[i + 1 + i % 2], listed[i + 2 - i % 2]]).collect(),
        TRIANGLE_FAN => triangles.flat_map(|i| [listed[i + 1], listed[i + 2], listed[0]]).collect(),
        mode => return Err(Fault::new(place, format!("{mode} is not a glTF primitive mode"))),
    };
    let mesh = Mesh::with_topology(vertices, indices, topology).map_err(|error| Fault::new(place, error))?;

    let has = |name: &str| primitive.attributes.contains_key(name);
    let tangents_from = [material.textures.normal, material.textures.clearcoat_normal, material.textures.anisotropy]
        .into_iter()
        .flatten()
        .next()
        .map(|texture| texture.second_uv)
        .or((material.anisotropy > 0.0).then_some(false))
        .filter(|_| !has("TANGENT") || !has("NORMAL"));
    if topology != Topology::Triangles || (has("NORMAL") && tangents_from.is_none()) {
        return Ok(mesh);
    }
    let mut corners: Vec<_> = mesh.indices().iter().map(|&index| mesh.vertices()[index as usize]).collect();
    if !has("NORMAL") {
        for triangle in corners.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| corner.position.as_dvec3());
            let normal = (b - a).cross(c - a).normalize_or(glam::DVec3::Y).as_vec3();
            triangle.iter_mut().for_each(|corner| corner.normal = normal);
        }
    }
    if let Some(second_uv) = tangents_from.filter(|_| !corners.is_empty()) {
        bevy_mikktspace::generate_tangents(&mut Corners { corners: &mut corners, uv_set: second_uv.into() })
            .map_err(|error| Fault::new(place, format!("cannot work out its tangents: {error}")))?;
    }
    Ok(welded(&corners))
}

fn read_vertices(container: &Container, primitive: &Primitive, place: &str) -> Result<Vec<Vertex>, Fault> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(Vec::new()) };
    let positions = container.floats(positions, place, [0.0; 3])?;
    let mut vertices: Vec<_> = positions.into_iter().map(|p| Vertex::new(p.into(), Vec3::Y, Vec2::ZERO)).collect();
    let mut attributes = Attributes { container, primitive, place, vertices: &mut vertices };
    attributes.read("NORMAL", |vertex, normal| vertex.normal = Vec3::from(normal).normalize_or(Vec3::Y))?;
    attributes.read("TANGENT", |vertex, tangent| vertex.tangent = tangent)?;
    attributes.read("TEXCOORD_0", |vertex, uv: [f32; 2]| vertex.uv = [uv.into(); 2])?;
    attributes.read("TEXCOORD_1", |vertex, uv: [f32; 2]| vertex.uv[1] = uv.into())?;
    attributes.read("COLOR_0", |vertex, color| vertex.color = color.map(|value| (65_535.0 * value + 0.5) as u16))?;
    Ok(vertices)
}

struct Attributes<'a> {
    container: &'a Container<'a>,
    primitive: &'a Primitive,
    place: &'a str,
    vertices: &'a mut [Vertex],
}

impl Attributes<'_> {
    fn read<const N: usize>(&mut self, name: &str, store: impl Fn(&mut Vertex, [f32; N])) -> Result<(), Fault> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(()) };
        let values = self.container.floats(accessor, self.place, [1.0; N])?;
        if values.len() < self.vertices.len() {
            let problem = format!("{name} has {} elements, but POSITION has {}", values.len(), self.vertices.len());
            return Err(Fault::new(self.place, problem));
        }
        self.vertices.iter_mut().zip(values).for_each(|(vertex, value)| store(vertex, value));
        Ok(())
    }
}

fn welded(corners: &[Vertex]) -> Mesh {
    let (mut vertices, mut known) = (Vec::new(), HashMap::new());
    let index_of = |corner| {
        *known.entry(bytemuck::bytes_of::<Vertex>(corner)).or_insert_with(|| {
            vertices.push(*corner);
            vertices.len() as u32 - 1
        })
    };
    let indices = corners.iter().map(index_of).collect();
    Mesh::from_generated(vertices, indices)
}

struct Corners<'a> {
    corners: &'a mut [Vertex],
    uv_set: usize,
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.corners.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.corners[3 * face + corner].position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.corners[3 * face + corner].normal.into()
    }

    /// MikkTSpace has v growing upward, and glTF downward.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        (self.corners[3 * face + corner].uv[self.uv_set] * Vec2::new(1.0, -1.0)).into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let tangent =
            space.map(|space| space.tangent_encoded()).filter(|tangent| tangent.iter().all(|v| v.is_finite()));
        self.corners[3 * face + corner].tangent = tangent.unwrap_or_default();
    }
}
