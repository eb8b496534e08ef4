//! The statements of an OBJ file, as lists.

use super::statements::{self, Statement, shortened};
use crate::import::reading::Reading;
use crate::import::{Fault, limits};
use crate::scene::{Topology, Vertex};
use glam::{Vec2, Vec3};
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

/// Positions in the lists, from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

/// How a face that has no normals blends with its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Smoothing {
    /// The file does not say.
    #[default]
    ByAngle,
    Off,
    Group(u32),
}

/// A polygon, a polyline or some points.
pub struct Element {
    pub corners: std::ops::Range<usize>,
    pub smoothing: Smoothing,
    line: usize,
}

/// The elements that become one mesh.
pub struct Batch {
    pub group: usize,
    pub material: Option<usize>,
    pub topology: Topology,
    pub elements: Vec<Element>,
}

/// Names in the order of their first use, each with that line.
#[derive(Default)]
pub struct Names {
    pub listed: Vec<(String, usize)>,
    positions: HashMap<String, usize>,
}

impl Names {
    fn add(&mut self, name: &str, line: usize) -> usize {
        *self.positions.entry(name.into()).or_insert_with(|| {
            self.listed.push((name.into(), line));
            self.listed.len() - 1
        })
    }
}

#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    /// sRGB, from 0 to 1 or to 255. It may end before `positions` does.
    pub colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    /// Zero where the file's is of no use.
    pub normals: Vec<Vec3>,
    pub corners: Vec<Corner>,
    pub batches: Vec<Batch>,
    pub groups: Names,
    pub materials: Names,
    pub libraries: Names,
}

#[derive(Default)]
struct Parser {
    geometry: Geometry,
    object: String,
    group_name: String,
    group: Option<usize>,
    material: Option<usize>,
    smoothing: Smoothing,
    batches: HashMap<(usize, Option<usize>, Topology), usize>,
    painted_count: usize,
    /// The subjects of the warnings given, since each kind tends to recur on every line.
    warned: HashSet<String>,
    warnings: Vec<Fault>,
}

pub fn parse(text: &str, reading: &mut Reading) -> Result<Geometry, Fault> {
    reading.budget.spend(estimated_bytes(text), "text")?;
    let mut parser = Parser::default();
    statements::for_each(text, |statement| parser.take(&statement))?;
    if parser.geometry.positions.is_empty()
        && let Some(first) = parser.warnings.first()
    {
        return Err(Fault::new(&first.place, "this is not an OBJ statement, and the file has no vertices"));
    }
    parser.geometry.check_indices()?;
    // Scanners write clouds of points as bare vertices.
    if parser.geometry.batches.is_empty() && !parser.geometry.positions.is_empty() {
        let Geometry { positions, normals, corners, .. } = &mut parser.geometry;
        let has_normals = normals.len() == positions.len();
        corners.extend((0..positions.len() as u32).map(|position| Corner {
            position,
            uv: None,
            normal: has_normals.then_some(position),
        }));
        parser.add_element(0, Topology::Points, 1);
    }
    reading.warnings.append(&mut parser.warnings);
    Ok(parser.geometry)
}

/// A word is a coordinate or a corner. Counting them is quick, and bounds what parsing them takes.
fn estimated_bytes(text: &str) -> u64 {
    let words = text.bytes().filter(|&byte| byte <= b' ').count();
    (words * (size_of::<Corner>() + size_of::<Vertex>() / 4)) as u64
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
            "o" => (self.object, self.group_name, self.group) = (shortened(name), shortened(name), None),
            "g" => {
                (self.group_name, self.group) =
                    (if name.is_empty() { self.object.clone() } else { shortened(name) }, None)
            }
            "s" => {
                self.smoothing = match statement.words().next().map(str::to_ascii_lowercase).as_deref() {
                    None | Some("off" | "0") => Smoothing::Off,
                    Some(word) => Smoothing::Group(word.parse().unwrap_or(1)),
                }
            }
            "usemtl" => {
                self.material = Some(self.geometry.materials.add(name, statement.line));
                let count = self.geometry.materials.listed.len() as u64;
                limits::check(count, "materials", limits::OBJ_MATERIALS).map_err(|problem| statement.fault(problem))?;
            }
            "mtllib" => _ = self.geometry.libraries.add(name, statement.line),
            "#mrgb" => self.paint(name),
            keyword if keyword.starts_with('#') || IGNORED.contains(&keyword) => {}
            "cstype" | "deg" | "bmat" | "step" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole" | "scrv"
            | "sp" | "end" | "con" => {
                self.warn_once("cstype", statement, || {
                    "free-form curves and surfaces are left out; export polygons".into()
                });
            }
            keyword => self.warn_once("", statement, || {
                format!("`{}` is not an OBJ statement; such lines are ignored", shortened(keyword))
            }),
        }
        Ok(())
    }

    fn warn_once(&mut self, subject: &str, statement: &Statement, problem: impl FnOnce() -> String) {
        if !self.warned.contains(subject) {
            self.warned.insert(subject.into());
            self.warnings.push(statement.fault(problem()));
        }
    }

    /// Exporters write NaN for the normals and texture coordinates of slivers, and the rest of the model is sound.
    fn numbers_or_zero<const N: usize>(&mut self, statement: &Statement, at_least: usize) -> [f32; N] {
        statement.numbers(at_least).map(|(numbers, _)| numbers).unwrap_or_else(|fault| {
            self.warn_once(statement.keyword, statement, || format!("{}; such lines are replaced", fault.problem));
            [0.0; N]
        })
    }

    fn vertex(&mut self, statement: &Statement) -> Result<(), Fault> {
        let ([x, y, z, r, g, b], count) = statement.numbers(3)?;
        let Geometry { positions, colors, .. } = &mut self.geometry;
        if count == 6 {
            colors.resize(positions.len(), None);
            colors.push(Some(Vec3::new(r, g, b)));
        }
        positions.push(Vec3::new(x, y, z));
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
            (*color, self.painted_count) = (Some(Vec3::new(r, g, b) / 255.0), self.painted_count + 1);
        }
    }

    fn element(&mut self, statement: &Statement, topology: Topology) -> Result<(), Fault> {
        let first = self.geometry.corners.len();
        for word in statement.words() {
            let corner = self.geometry.corner(word);
            let problem = || format!("`{}` names no vertex; they count from 1, or back from -1", shortened(word));
            self.geometry.corners.push(corner.ok_or_else(|| statement.fault(problem()))?);
        }
        let count = self.geometry.corners.len() - first;
        if topology == Topology::Triangles {
            limits::check(count as u64, "corners", limits::POLYGON_CORNERS)
                .map_err(|problem| statement.fault(problem))?;
        }
        if count < topology as usize {
            self.warn_once("short", statement, || "it has too few corners; such elements are left out".into());
            self.geometry.corners.truncate(first);
        } else {
            self.add_element(first, topology, statement.line);
        }
        Ok(())
    }

    fn add_element(&mut self, first_corner: usize, topology: Topology, line: usize) {
        let Geometry { groups, batches, corners, .. } = &mut self.geometry;
        let (group, material) = (*self.group.get_or_insert_with(|| groups.add(&self.group_name, line)), self.material);
        let is_current = |batch: &Batch| (batch.group, batch.material, batch.topology) == (group, material, topology);
        let batch = match batches.last() {
            Some(last) if is_current(last) => batches.len() - 1,
            _ => *self.batches.entry((group, material, topology)).or_insert_with(|| {
                batches.push(Batch { group, material, topology, elements: Vec::new() });
                batches.len() - 1
            }),
        };
        batches[batch].elements.push(Element { corners: first_corner..corners.len(), smoothing: self.smoothing, line });
    }
}

impl Geometry {
    /// A positive index may name what a later line defines, so it is checked at the end.
    fn corner(&self, word: &str) -> Option<Corner> {
        let mut indices = word.split('/');
        let mut next = |count: usize| match indices.next().unwrap_or_default() {
            "" | "0" => Some(None),
            digits => {
                let index: i64 = digits.parse().ok()?;
                u32::try_from(if index < 0 { count as i64 + index } else { index - 1 }).ok().map(Some)
            }
        };
        Some(Corner {
            position: next(self.positions.len())??,
            uv: next(self.uvs.len())?,
            normal: next(self.normals.len())?,
        })
    }

    fn check_indices(&mut self) -> Result<(), Fault> {
        for element in self.batches.iter().flat_map(|batch| &batch.elements) {
            for corner in &mut self.corners[element.corners.clone()] {
                // Some exporters write all three indices, whatever they have.
                corner.uv.take_if(|_| self.uvs.is_empty());
                corner.normal.take_if(|_| self.normals.is_empty());
                for (index, count, kind) in [
                    (Some(corner.position), self.positions.len(), "vertex"),
                    (corner.uv, self.uvs.len(), "texture coordinate"),
                    (corner.normal, self.normals.len(), "normal"),
                ] {
                    if let Some(index) = index.filter(|&index| index as usize >= count) {
                        let problem = format!("it uses {kind} {}, but there are only {count}", u64::from(index) + 1);
                        return Err(Fault::new(format!("line {}", element.line), problem));
                    }
                }
            }
        }
        Ok(())
    }
}
