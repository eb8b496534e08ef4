//! What an OBJ file holds, as lists.

use crate::geometry::Aabb;
use crate::scene::Topology;
use crate::scene::origin::{is_at_files_origin, is_spoilt_by_rounding};
use glam::{DVec3, Vec2, Vec3};
use std::collections::HashMap;
use std::ops::Range;

#[derive(Default)]
pub struct Geometry {
    /// The point of the file that the positions are measured from.
    pub origin: DVec3,
    /// Whether that point was chosen in spite of positions at the origin of the file.
    pub has_strays: bool,
    pub positions: Vec<Vec3>,
    /// For each position: sRGB, from 0 to 1 or to 255. This list may end before `positions` does.
    pub colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    /// Of unit length, or zero where the file's is of no use.
    pub normals: Vec<Vec3>,
    /// Those of all elements, one after another.
    pub corners: Vec<Corner>,
    pub batches: Vec<Batch>,
    pub groups: Names,
    pub materials: Names,
    /// The text of each `mtllib` statement.
    pub libraries: Names,
}

impl Geometry {
    /// The position of each corner.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.corners.iter().map(|corner| self.positions[corner.position as usize])
    }

    /// The box around the positions in use, strays aside.
    pub fn bounds(&self) -> Aabb {
        let is_stray = |point: Vec3| self.has_strays && is_at_files_origin(&Aabb::at(point), self.origin);
        Aabb::from_points(self.points().filter(|&point| !is_stray(point)))
    }

    /// The line of the first element that is too small for its distance from the origin.
    pub fn first_spoilt_line(&self) -> Option<usize> {
        let is_spoilt = |element: &&Element| {
            let corners = self.corners[element.corners.clone()].iter();
            is_spoilt_by_rounding(&Aabb::from_points(corners.map(|corner| self.positions[corner.position as usize])))
        };
        self.batches.iter().flat_map(|batch| &batch.elements).find(is_spoilt).map(|element| element.line)
    }

    pub fn color_of(&self, corner: &Corner) -> Option<Vec3> {
        *self.colors.get(corner.position as usize)?
    }

    /// Replaces `points` by the corners' positions. The caller reuses that list from face to face.
    pub fn points_of(&self, corners: &[Corner], points: &mut Vec<DVec3>) {
        points.clear();
        points.extend(corners.iter().map(|corner| self.positions[corner.position as usize].as_dvec3()));
    }
}

/// A polygon's normal, times twice its area.
pub fn area_vector(polygon: &[DVec3]) -> DVec3 {
    polygon[1..].windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0])).sum()
}

/// Indices into the geometry's lists, from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

/// How a face that has no normals blends with its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Smoothing {
    /// The file does not say, so the angle between the faces decides.
    #[default]
    ByAngle,
    Off,
    Group(u32),
}

/// A polygon, a polyline or some points.
pub struct Element {
    pub corners: Range<usize>,
    pub smoothing: Smoothing,
    pub line: usize,
}

/// The elements that become one mesh. There is at least one.
pub struct Batch {
    pub group: usize,
    pub material: Option<usize>,
    pub topology: Topology,
    pub elements: Vec<Element>,
}

/// Different names, in the order of their first use.
#[derive(Default)]
pub struct Names {
    listed: Vec<Name>,
    index_of_text: HashMap<String, usize>,
}

pub struct Name {
    pub text: String,
    /// Where it is first used.
    pub line: usize,
}

impl Names {
    /// Returns the name's index, whether or not it is new.
    pub fn add(&mut self, text: &str, line: usize) -> usize {
        *self.index_of_text.entry(text.into()).or_insert_with(|| {
            self.listed.push(Name { text: text.into(), line });
            self.listed.len() - 1
        })
    }

    pub fn listed(&self) -> &[Name] {
        &self.listed
    }
}
