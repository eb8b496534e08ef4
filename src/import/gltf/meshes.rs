//! Turns a primitive into points, lines, or triangles with normals and, where the material needs them, tangents.

use super::accessors::Accessor;
use super::container::Container;
use super::json::{Document, Primitive};
use super::materials::Finish;
use super::{deformation, draco, lookup};
use crate::import::Fault;
use crate::import::draft::{Draft, tangent_uv_set};
use crate::scene::animation::Deformable;
use crate::scene::{Mesh, Topology, Vertex};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::ops::RangeInclusive;

const POINTS: usize = 0;
const LINES: usize = 1;
const LINE_LOOP: usize = 2;
const LINE_STRIP: usize = 3;
const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

fn mode_of(primitive: &Primitive) -> usize {
    primitive.mode.map_or(TRIANGLES, |mode| mode.0)
}

/// Points and lines without normals cannot be lit.
pub fn is_unlit(primitive: &Primitive) -> bool {
    mode_of(primitive) < TRIANGLES && primitive.attributes.get("NORMAL").is_none()
}

/// The counts of vertices and of indices that a primitive's accessors state.
fn stated_counts(document: &Document, primitive: &Primitive, place: &str) -> Result<(u64, u64), Fault> {
    let count = |accessor: Option<_>| accessor.map(|index| Ok(document.shape_of(index, place)?.0)).transpose();
    let vertices = count(primitive.attributes.get("POSITION"))?.unwrap_or(0);
    Ok((vertices, count(primitive.indices)?.unwrap_or(vertices)))
}

/// About the memory that a primitive's mesh will take, and then its morph targets and joint weights.
pub fn estimated_bytes(document: &Document, primitive: &Primitive, place: &str) -> Result<(u64, u64), Fault> {
    let (vertices, listed) = stated_counts(document, primitive, place)?;
    let indices = if matches!(mode_of(primitive), POINTS | LINES | TRIANGLES) { listed } else { 3 * listed };
    let is_flat = mode_of(primitive) >= TRIANGLES && primitive.attributes.get("NORMAL").is_none();
    let is_whole = primitive.extensions.draco.is_some();
    let vertices = if is_flat { indices } else { vertices.min(listed) }.max(if is_whole { vertices } else { 0 });
    Ok((vertices * size_of::<Vertex>() as u64 + 4 * indices, vertices * deformation::bytes_per_vertex(primitive)))
}

/// A primitive's attributes, whether plain or compressed.
pub struct Attributes<'a> {
    pub container: &'a Container<'a>,
    pub primitive: &'a Primitive,
    pub place: &'a str,
    stream: Option<draco::Stream>,
    vertex_count: usize,
}

impl<'a> Attributes<'a> {
    pub fn get(&self, name: &str, widths: RangeInclusive<usize>) -> Result<Option<Accessor<'a>>, Fault> {
        let Some(index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let compressed = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        let accessor = match self.stream.as_ref().zip(compressed) {
            Some((stream, id)) => {
                let normalized = lookup(&self.container.document.accessors, "accessors", index, self.place)?.normalized;
                let missing =
                    || Fault::new(self.place, format!("its Draco data has no usable attribute {id}, for {name}"));
                stream.attribute(id, index, normalized).ok_or_else(missing)?
            }
            None => self.container.accessor(index, self.place)?,
        };
        self.checked(accessor, name, widths).map(Some)
    }

    pub fn checked(
        &self,
        accessor: Accessor<'a>,
        name: &str,
        widths: RangeInclusive<usize>,
    ) -> Result<Accessor<'a>, Fault> {
        if accessor.count < self.vertex_count {
            let problem = format!("{name} has {} elements, but POSITION has {}", accessor.count, self.vertex_count);
            return Err(Fault::new(self.place, problem));
        }
        accessor.of_width(widths, name)
    }

    /// As single points, pairs or triples.
    fn indices(&self) -> Result<(Vec<u32>, Topology), Fault> {
        let mode = mode_of(self.primitive);
        let (listed, mode) = match (self.stream.as_ref().map(draco::Stream::indices), self.primitive.indices) {
            // Draco always gives a list of triangles.
            (Some(Some(faces)), _) => (faces, TRIANGLES),
            (None, Some(accessor)) => (self.container.indices(accessor, self.place)?, mode),
            _ => ((0..self.vertex_count as u32).collect(), mode),
        };
        let (topology, kind) = match mode {
            POINTS => (Topology::Points, "point"),
            LINES..TRIANGLES => (Topology::Lines, "line"),
            _ => (Topology::Triangles, "triangle"),
        };
        if let Some(index) = listed.iter().find(|&&index| index as usize >= self.vertex_count) {
            let problem = format!("a {kind} uses vertex {index}, but there are only {}", self.vertex_count);
            return Err(Fault::new(self.place, problem));
        }
        let triangles = 0..listed.len().saturating_sub(2);
        let mut indices = match mode {
            POINTS | LINES | TRIANGLES => listed,
            LINE_STRIP => listed.windows(2).flatten().copied().collect(),
            LINE_LOOP => (0..listed.len()).flat_map(|i| [listed[i], listed[(i + 1) % listed.len()]]).collect(),
            TRIANGLE_STRIP => {
                triangles.flat_map(|i| [listed[i], listed[i + 1 + i % 2], listed[i + 2 - i % 2]]).collect()
            }
            TRIANGLE_FAN => triangles.flat_map(|i| [listed[i + 1], listed[i + 2], listed[0]]).collect(),
            mode => return Err(Fault::new(self.place, format!("{mode} is not a glTF primitive mode"))),
        };
        indices.truncate(indices.len() - indices.len() % topology as usize);
        Ok((indices, topology))
    }

    /// Reads only the vertices in use, since many primitives may share one long accessor.
    fn draft(&self, positions: Accessor, mut indices: Vec<u32>, uv_sets: [usize; 2]) -> Result<Draft, Fault> {
        let mut origins = indices.clone();
        origins.par_sort_unstable();
        origins.dedup();
        if origins.last().is_some_and(|&last| last as usize >= origins.len()) {
            indices.iter_mut().for_each(|index| *index = origins.partition_point(|origin| origin < index) as u32);
        }
        let vertices = vec![Vertex::new(Vec3::ZERO, Vec3::ZERO, Vec2::ZERO); origins.len()];
        let mut draft = Draft { vertices, indices, origins };
        let [first_uv, second_uv] = uv_sets.map(|set| self.get(&format!("TEXCOORD_{set}"), 2..=3));
        let mut colors = self.get("COLOR_0", 3..=4)?;
        colors.iter_mut().for_each(|colors| colors.normalized = true);
        fill(&mut draft, Some(positions), |vertex, position: [f32; 3]| vertex.position = position.into())?;
        fill(&mut draft, self.get("NORMAL", 3..=3)?, |vertex, normal| {
            vertex.normal = Vec3::from_array(normal).normalize_or_zero()
        })?;
        fill(&mut draft, self.get("TANGENT", 3..=4)?, |vertex, [x, y, z, w]| {
            let direction = Vec3::new(x, y, z).try_normalize();
            vertex.tangent = direction.map_or([0.0; 4], |direction| direction.extend(w.signum()).into());
        })?;
        fill(&mut draft, first_uv?, |vertex, uv: [f32; 2]| vertex.uv = [uv.into(); 2])?;
        fill(&mut draft, second_uv?, |vertex, uv: [f32; 2]| vertex.uv[1] = uv.into())?;
        fill(&mut draft, colors, |vertex, color| vertex.color = color.map(|value| (65_535.0 * value + 0.5) as u16))?;
        Ok(draft)
    }
}

fn fill<const N: usize>(
    draft: &mut Draft,
    accessor: Option<Accessor>,
    store: impl Fn(&mut Vertex, [f32; N]),
) -> Result<(), Fault> {
    let Some(accessor) = accessor else { return Ok(()) };
    for (vertex, &origin) in draft.vertices.iter_mut().zip(&draft.origins) {
        store(vertex, accessor.get(origin as usize)?);
    }
    Ok(())
}

/// None if the primitive draws nothing.
pub fn read(
    container: &Container,
    primitive: &Primitive,
    finish: &Finish,
    place: &str,
) -> Result<Option<Deformable>, Fault> {
    let mut attributes = Attributes { container, primitive, place, stream: None, vertex_count: 0 };
    if let Some(draco) = &primitive.extensions.draco {
        let (vertices, indices) = stated_counts(container.document, primitive, place)?;
        let stream = draco::Stream::decode(container.view(draco.buffer_view, place)?.0, vertices.max(indices));
        attributes.stream =
            Some(stream.map_err(|why| Fault::new(place, format!("cannot decode its Draco data: {why}")))?);
    }
    let Some(positions) = attributes.get("POSITION", 3..=3)?.filter(|positions| positions.count > 0) else {
        return Ok(None);
    };
    let bends = deformation::bytes_per_vertex(primitive) > 0;
    if positions.is_blank() && !bends && mode_of(primitive) != POINTS {
        return Ok(None);
    }
    attributes.vertex_count = positions.count;
    let (indices, topology) = attributes.indices()?;
    if indices.is_empty() {
        return Ok(None);
    }
    let mut draft = attributes.draft(positions, indices, finish.uv_sets)?;

    // Some exporters write zeros for what they do not have.
    let is_flat = topology == Topology::Triangles && draft.vertices.iter().all(|vertex| vertex.normal == Vec3::ZERO);
    draft.vertices.iter_mut().filter(|vertex| vertex.normal == Vec3::ZERO).for_each(|vertex| vertex.normal = Vec3::Y);
    if topology == Topology::Triangles {
        let needs_tangents = is_flat || draft.vertices.iter().all(|vertex| vertex.tangent == [0.0; 4]);
        draft.complete(is_flat, tangent_uv_set(&finish.surface.stated).filter(|_| needs_tangents), !(is_flat && bends));
    }
    let morphs = deformation::morphs(&attributes, &draft.origins, finish.uv_sets)?;
    let influences = deformation::influences(&attributes, &draft.origins)?;
    let rest =
        Mesh::with_topology(draft.vertices, draft.indices, topology).map_err(|error| Fault::new(place, error))?;
    Ok(Some(Deformable { rest, morphs, influences, is_flat }))
}
