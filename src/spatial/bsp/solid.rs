//! A face belongs to the result of an operation where the result is solid on one side of it and not on the other.
//! Asking about both sides settles faces that lie in one plane with no special case.

use super::{BACK, Bsp, BspError, FRONT, Polygon, Splitter, Surface, thickness_for};
use crate::geometry::Aabb;
use glam::{DAffine3, DVec2, DVec3, dvec2};
use rayon::prelude::*;

/// A way to combine a solid with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// What is in either.
    Union,
    /// What is in both.
    Intersection,
    /// What is in the first and not in the second.
    Difference,
}

impl Operation {
    /// Whether a point is in the result, given whether it is in each operand.
    pub fn holds(self, in_first: bool, in_second: bool) -> bool {
        match self {
            Self::Union => in_first || in_second,
            Self::Intersection => in_first && in_second,
            Self::Difference => in_first && !in_second,
        }
    }
}

/// A bounded piece of space, which may be empty, hollow or in several parts.
#[derive(Clone, Debug)]
pub struct Solid {
    faces: Vec<Polygon>,
    tree: Bsp,
    bounds: Aabb,
}

impl Solid {
    /// The solid that the faces enclose. They must leave no gap, face outward, and not cross each other.
    pub fn new(faces: Vec<Polygon>) -> Result<Self, BspError> {
        let bounds = faces.iter().map(Polygon::bounds).collect();
        // Large faces go first, so that no leaf is taken for solid or empty on the word of a sliver.
        Ok(Self { tree: Bsp::new(faces.clone(), Splitter::Largest)?, faces, bounds })
    }

    /// A cube of side 1 around the origin, transformed. Its faces get `tag`.
    pub fn cuboid(transform: DAffine3, tag: u32) -> Result<Self, BspError> {
        let square = [dvec2(0.5, 0.5), dvec2(-0.5, 0.5), dvec2(-0.5, -0.5), dvec2(0.5, -0.5)];
        Self::prism(&square, transform, tag)
    }

    /// The half of [`Solid::cuboid`] under a slope that rises toward -Z.
    pub fn wedge(transform: DAffine3, tag: u32) -> Result<Self, BspError> {
        let lying = DAffine3::from_cols(DVec3::NEG_Z, DVec3::X, DVec3::Y, DVec3::ZERO);
        Self::prism(&[dvec2(0.5, 0.5), dvec2(-0.5, -0.5), dvec2(0.5, -0.5)], transform * lying, tag)
    }

    /// A prism along Y of height and diameter 1, with one of its edges toward +X, transformed.
    pub fn cylinder(sides: u16, transform: DAffine3, tag: u32) -> Result<Self, BspError> {
        let corner = |side| 0.5 * DVec2::from_angle(std::f64::consts::TAU * f64::from(side) / f64::from(sides));
        Self::prism(&(0..sides).map(corner).collect::<Vec<_>>(), transform, tag)
    }

    /// Sweeps a convex outline in x and z along Y.
    fn prism(outline: &[DVec2], transform: DAffine3, tag: u32) -> Result<Self, BspError> {
        let determinant = transform.matrix3.determinant();
        if !determinant.is_normal() {
            return Err(BspError::Degenerate);
        }
        let at = |corner: DVec2, y: f64| transform.transform_point3(DVec3::new(corner.x, y, corner.y));
        let walls = outline.iter().zip(outline.iter().cycle().skip(1));
        let walls = walls.map(|(&from, &to)| vec![at(from, -0.5), at(from, 0.5), at(to, 0.5), at(to, -0.5)]);
        let bottom = outline.iter().map(|&corner| at(corner, -0.5)).collect();
        let top = outline.iter().rev().map(|&corner| at(corner, 0.5)).collect();
        let face =
            |corners| Polygon::new(corners, tag).map(|face| if determinant < 0.0 { face.flipped() } else { face });
        Self::new(walls.chain([bottom, top]).map(face).collect::<Result<_, _>>()?)
    }

    /// What is in either. Where faces coincide, those of `other` are kept.
    pub fn union(&self, other: &Self) -> Result<Self, BspError> {
        self.apply(Operation::Union, other)
    }

    /// What is in both.
    pub fn intersection(&self, other: &Self) -> Result<Self, BspError> {
        self.apply(Operation::Intersection, other)
    }

    /// What is in this and not in `other`.
    pub fn difference(&self, other: &Self) -> Result<Self, BspError> {
        self.apply(Operation::Difference, other)
    }

    /// The result of an operation, with this as its first operand.
    pub fn apply(&self, operation: Operation, other: &Self) -> Result<Self, BspError> {
        let thickness = thickness_for(self.bounds.union(&other.bounds));
        let faces = combine(&[(Operation::Union, self), (operation, other)], thickness, &|| ());
        let mut result = Self::new(faces.into_iter().map(|(face, _)| face).collect())?;
        let borders = result.tree.borders(result.bounds);
        result.tree.fill(&borders, |point| operation.holds(self.contains(point), other.contains(point)));
        Ok(result)
    }

    /// Whether a point is inside. On the surface, either answer may come.
    pub fn contains(&self, point: DVec3) -> bool {
        self.bounds.overlaps(&Aabb::from_points([point.as_vec3()])) && self.tree.contains(point)
    }

    /// Its boundary. A corner of one face may lie on an edge of another; in [`Solid::surface`] none does.
    pub fn faces(&self) -> &[Polygon] {
        &self.faces
    }

    /// Its boundary as a closed mesh.
    pub fn surface(&self) -> Surface {
        Surface::closed(&self.faces)
    }

    /// The tree of its faces.
    pub fn tree(&self) -> &Bsp {
        &self.tree
    }

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}

/// What the steps so far have made of a piece of a face.
#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    /// The step that added the matter in front of it, and that behind it.
    matter: [Option<usize>; 2],
    /// The step whose face is the surface here, if there is a surface.
    owner: Option<usize>,
}

impl State {
    fn after(self, step: usize, operation: Operation, in_operand: [bool; 2]) -> Self {
        let matter = [FRONT, BACK].map(|side| match operation {
            Operation::Union if in_operand[side] => Some(step),
            _ => self.matter[side].filter(|_| operation.holds(true, in_operand[side])),
        });
        let [before, after] = [self.matter, matter].map(|matter| matter.map(|side| side.is_some()));
        let is_covered = operation == Operation::Union && in_operand[FRONT] != in_operand[BACK];
        let owner = if before != after || is_covered { Some(step) } else { self.owner };
        Self { matter, owner: owner.filter(|_| after[FRONT] != after[BACK]) }
    }
}

/// Applies the steps in turn to empty space, and returns each face of the result with the step that added the
/// matter behind it. No tree is built for the results in between, so a step costs only as much as it has neighbours.
pub(crate) fn combine(
    steps: &[(Operation, &Solid)],
    thickness: f64,
    on_step: &(dyn Fn() + Sync),
) -> Vec<(Polygon, usize)> {
    let faces_of = |own: usize| {
        let near = steps[own].1.bounds.grown(2.0 * thickness as f32);
        let matters = |&step: &usize| steps[step].0 == Operation::Intersection || steps[step].1.bounds.overlaps(&near);
        let neighbours: Vec<_> = (0..steps.len()).filter(matters).collect();
        let faces =
            steps[own].1.faces.iter().flat_map(|face| surviving_pieces(face, own, &neighbours, steps, thickness));
        let faces: Vec<_> = faces.collect();
        on_step();
        faces
    };
    (0..steps.len()).into_par_iter().flat_map_iter(faces_of).collect()
}

fn surviving_pieces(
    face: &Polygon,
    own: usize,
    neighbours: &[usize],
    steps: &[(Operation, &Solid)],
    thickness: f64,
) -> Vec<(Polygon, usize)> {
    let with_bounds = |piece: Polygon, state| (piece.bounds().grown(2.0 * thickness as f32), piece, state);
    let (mut pieces, mut cut) = (vec![with_bounds(face.clone(), State::default())], Vec::new());
    for &step in neighbours {
        let (operation, Solid { tree, bounds, .. }) = steps[step];
        pieces.retain_mut(|(near, piece, state)| {
            if step == own || !near.overlaps(bounds) {
                *state = state.after(step, operation, [false, step == own]);
                return true;
            }
            let before = *state;
            let state_at =
                |leaves: [u32; 2]| before.after(step, operation, leaves.map(|leaf| tree.nodes[leaf as usize].is_solid));
            let parts = tree.divide(piece.clone(), [0; 2], thickness);
            *state = parts.first().map_or(before, |part| state_at(part.1));
            let stays_whole = parts.iter().all(|part| state_at(part.1) == *state);
            if !stays_whole {
                cut.extend(parts.into_iter().map(|(part, leaves)| with_bounds(part, state_at(leaves))));
            }
            stays_whole
        });
        pieces.append(&mut cut);
        pieces.retain(|(.., state)| step < own || state.owner == Some(own));
    }
    let facing_out = |(_, piece, state): (Aabb, Polygon, State)| match state.matter {
        [Some(step), _] => Some((piece.flipped(), step)),
        [None, behind] => Some((piece, behind?)),
    };
    pieces.into_iter().filter_map(facing_out).collect()
}
