//! Reads the statements of an OBJ file into lists.

use super::estimate;
use super::geometry::{Batch, Corner, Element, Geometry, Smoothing};
use super::statements::{self, Statement, shortened};
use crate::geometry::Aabb;
use crate::import::error::Fault;
use crate::import::limits;
use crate::import::reading::Reading;
use crate::scene::Topology;
use crate::scene::origin::{SPOILT_BY_ROUNDING, better_origin, origin_without_strays};
use glam::{DVec3, Vec2, Vec3};
use std::collections::{HashMap, HashSet};

/// Known statements that change nothing in a picture.
const IGNORED: [&str; 12] = [
    "vp",
    "mg",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "maplib",
    "usemap",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
];

/// The statements of curves and surfaces, which are not read.
const FREE_FORM: [&str; 14] =
    ["cstype", "deg", "bmat", "step", "curv", "curv2", "surf", "parm", "trim", "hole", "scrv", "sp", "end", "con"];

/// The elements that agree in all of this become one mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchKey {
    group: usize,
    material: Option<usize>,
    topology: Topology,
}

#[derive(Default)]
struct Parser {
    geometry: Geometry,
    /// The positions before they were rounded.
    precise_positions: Vec<DVec3>,
    /// From the last `o` statement.
    object_name: String,
    /// From the last `o` or `g` statement.
    group_name: String,
    /// None until the group has an element, so that empty groups are not listed.
    group: Option<usize>,
    material: Option<usize>,
    smoothing: Smoothing,
    batch_of_key: HashMap<BatchKey, usize>,
    /// The vertices that `#MRGB` lines have coloured so far.
    painted_count: usize,
    /// The subjects of the warnings given, since each kind tends to recur on every line.
    warned: HashSet<String>,
    warnings: Vec<Fault>,
}

/// Every index of the result is in range.
pub fn parse(text: &str, reading: &mut Reading) -> Result<Geometry, Fault> {
    reading.budget.spend(estimate::parsed_bytes(text), "text")?;
    let mut parser = Parser::default();
    statements::for_each(text, |statement| parser.take(&statement))?;
    let has_vertices = !parser.geometry.positions.is_empty();
    if !has_vertices && let Some(first) = parser.warnings.first() {
        return Err(Fault::new(&first.place, "this is not an OBJ statement, and the file has no vertices"));
    }
    check_indices(&mut parser.geometry)?;
    if has_vertices && parser.geometry.batches.is_empty() {
        parser.add_point_cloud();
    }
    if reading.options.move_origin {
        parser.move_origin();
    }
    for warning in parser.warnings {
        reading.warnings.push(warning);
    }
    Ok(parser.geometry)
}

impl Parser {
    fn take(&mut self, statement: &Statement) -> Result<(), Fault> {
        let name = statement.rest;
        match statement.keyword {
            "v" => self.vertex(statement)?,
            "vt" => {
                let [u, v] = self.numbers_or_zero(statement, 1);
                self.geometry.uvs.push(Vec2::new(u, 1.0 - v));
            }
            "vn" => {
                let normal = Vec3::from_array(self.numbers_or_zero(statement, 3));
                self.geometry.normals.push(normal.normalize_or_zero());
            }
            "f" | "fo" => self.element(statement, Topology::Triangles)?,
            "l" => self.element(statement, Topology::Lines)?,
            "p" => self.element(statement, Topology::Points)?,
            "o" => {
                self.object_name = shortened(name);
                self.begin_group(shortened(name));
            }
            "g" if name.is_empty() => self.begin_group(self.object_name.clone()),
            "g" => self.begin_group(shortened(name)),
            "s" => {
                self.smoothing = match statement.words().next().map(str::to_ascii_lowercase).as_deref() {
                    None | Some("off" | "0") => Smoothing::Off,
                    Some(word) => Smoothing::Group(word.parse().unwrap_or(1)),
                }
            }
            "usemtl" => {
                self.material = Some(self.geometry.materials.add(name, statement.line));
                let count = self.geometry.materials.listed().len() as u64;
                limits::check(count, "materials", limits::OBJ_MATERIALS).map_err(|problem| statement.fault(problem))?;
            }
            "mtllib" => {
                self.geometry.libraries.add(name, statement.line);
            }
            "#mrgb" => self.paint(name),
            keyword if keyword.starts_with('#') || IGNORED.contains(&keyword) => {}
            keyword if FREE_FORM.contains(&keyword) => {
                self.warn_once("free-form", statement, || {
                    "free-form curves and surfaces are left out; export polygons".into()
                });
            }
            keyword => self.warn_once("unknown", statement, || {
                format!("`{}` is not an OBJ statement; such lines are ignored", shortened(keyword))
            }),
        }
        Ok(())
    }

    /// Measures a far model from its own middle, and warns of what is still too far out.
    fn move_origin(&mut self) {
        let geometry = &mut self.geometry;
        let mut origin = better_origin(&geometry.bounds());
        if origin.is_none() {
            if geometry.first_spoilt_line().is_none() {
                return;
            }
            origin = origin_without_strays(geometry.points().map(|point| (Aabb::at(point), 1)));
            geometry.has_strays = origin.is_some();
        }
        if let Some(origin) = origin {
            geometry.origin = origin;
            geometry.positions = self.precise_positions.iter().map(|position| (position - origin).as_vec3()).collect();
        }
        if let Some(line) = geometry.first_spoilt_line() {
            self.warnings.push(Fault::on_line(line, SPOILT_BY_ROUNDING));
        }
    }

    fn begin_group(&mut self, name: String) {
        self.group_name = name;
        self.group = None;
    }

    fn warn_once(&mut self, subject: &str, statement: &Statement, problem: impl FnOnce() -> String) {
        if !self.warned.contains(subject) {
            self.warned.insert(subject.into());
            self.warnings.push(statement.fault(problem()));
        }
    }

    /// Exporters write NaN for the normals and texture coordinates of slivers, and the rest of the model is sound.
    fn numbers_or_zero<const N: usize>(&mut self, statement: &Statement, at_least: usize) -> [f32; N] {
        match statement.numbers(at_least) {
            Ok(numbers) => numbers.rounded(),
            Err(fault) => {
                self.warn_once(statement.keyword, statement, || format!("{}; such lines are replaced", fault.problem));
                [0.0; N]
            }
        }
    }

    fn vertex(&mut self, statement: &Statement) -> Result<(), Fault> {
        let numbers = statement.numbers(3)?;
        let [x, y, z, r, g, b] = numbers.rounded();
        let Geometry { positions, colors, .. } = &mut self.geometry;
        if numbers.count == 6 {
            colors.resize(positions.len(), None);
            colors.push(Some(Vec3::new(r, g, b)));
        }
        positions.push(Vec3::new(x, y, z));
        self.precise_positions.push(DVec3::from_slice(&numbers.values));
        Ok(())
    }

    /// ZBrush's polypaint: a mask, red, green and blue for each vertex in turn, in hexadecimal.
    fn paint(&mut self, digits: &str) {
        let Geometry { positions, colors, .. } = &mut self.geometry;
        let words = digits.as_bytes().as_chunks::<8>().0.iter();
        for word in words.map_while(|word| u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok()) {
            colors.resize(colors.len().max(positions.len()), None);
            let Some(color) = colors.get_mut(self.painted_count) else { return };
            let [_, r, g, b] = word.to_be_bytes().map(f32::from);
            *color = Some(Vec3::new(r, g, b) / 255.0);
            self.painted_count += 1;
        }
    }

    fn element(&mut self, statement: &Statement, topology: Topology) -> Result<(), Fault> {
        let first = self.geometry.corners.len();
        for word in statement.words() {
            let corner = corner(word, &self.geometry);
            let problem = || format!("`{}` names no vertex; they count from 1, or back from -1", shortened(word));
            self.geometry.corners.push(corner.ok_or_else(|| statement.fault(problem()))?);
        }
        let count = self.geometry.corners.len() - first;
        if topology == Topology::Triangles {
            limits::check(count as u64, "corners", limits::POLYGON_CORNERS)
                .map_err(|problem| statement.fault(problem))?;
        }
        let min_corners = topology as usize;
        if count < min_corners {
            self.warn_once("short", statement, || "it has too few corners; such elements are left out".into());
            self.geometry.corners.truncate(first);
        } else {
            self.add_element(first, topology, statement.line);
        }
        Ok(())
    }

    /// Scanners write clouds of points as bare vertices, with no element.
    fn add_point_cloud(&mut self) {
        let Geometry { positions, normals, corners, .. } = &mut self.geometry;
        let has_normals = normals.len() == positions.len();
        for position in 0..positions.len() as u32 {
            corners.push(Corner { position, uv: None, normal: has_normals.then_some(position) });
        }
        self.add_element(0, Topology::Points, 1);
    }

    /// The element has the corners from `first_corner` to the last.
    fn add_element(&mut self, first_corner: usize, topology: Topology, line: usize) {
        let Geometry { groups, batches, corners, .. } = &mut self.geometry;
        let group = *self.group.get_or_insert_with(|| groups.add(&self.group_name, line));
        let material = self.material;
        let batch = match batches.last() {
            // Nearly every element continues the newest batch, which saves looking it up.
            Some(last) if last.group == group && last.material == material && last.topology == topology => {
                batches.len() - 1
            }
            _ => *self.batch_of_key.entry(BatchKey { group, material, topology }).or_insert_with(|| {
                batches.push(Batch { group, material, topology, elements: Vec::new() });
                batches.len() - 1
            }),
        };
        batches[batch].elements.push(Element { corners: first_corner..corners.len(), smoothing: self.smoothing, line });
    }
}

/// Reads `position/uv/normal`, of which the last two may be left out. None if the word is not of that form.
///
/// An index may name what a later line defines, so [`check_indices`] checks them all at the end.
fn corner(word: &str, geometry: &Geometry) -> Option<Corner> {
    let mut parts = word.split('/');
    let mut next_index = |count_so_far: usize| match parts.next().unwrap_or_default() {
        "" | "0" => Ok(None),
        digits => index_from_zero(digits, count_so_far).map(Some).ok_or(()),
    };
    let position = next_index(geometry.positions.len()).ok()?;
    let uv = next_index(geometry.uvs.len()).ok()?;
    let normal = next_index(geometry.normals.len()).ok()?;
    Some(Corner { position: position?, uv, normal })
}

/// The file counts from 1, or back from -1 for the latest.
fn index_from_zero(digits: &str, count_so_far: usize) -> Option<u32> {
    let written: i64 = digits.parse().ok()?;
    let index = if written < 0 { count_so_far as i64 + written } else { written - 1 };
    u32::try_from(index).ok()
}

fn check_indices(geometry: &mut Geometry) -> Result<(), Fault> {
    for element in geometry.batches.iter().flat_map(|batch| &batch.elements) {
        let check = |index: Option<u32>, count: usize, kind: &str| match index {
            Some(index) if index as usize >= count => {
                let problem = format!("it uses {kind} {}, but there are only {count}", u64::from(index) + 1);
                Err(Fault::on_line(element.line, problem))
            }
            _ => Ok(()),
        };
        for corner in &mut geometry.corners[element.corners.clone()] {
            // Some exporters write all three indices, whatever lists they have.
            if geometry.uvs.is_empty() {
                corner.uv = None;
            }
            if geometry.normals.is_empty() {
                corner.normal = None;
            }
            check(Some(corner.position), geometry.positions.len(), "vertex")?;
            check(corner.uv, geometry.uvs.len(), "texture coordinate")?;
            check(corner.normal, geometry.normals.len(), "normal")?;
        }
    }
    Ok(())
}
