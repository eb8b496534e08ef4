//! How far each square's patch is from the whole map, which decides when the square must be split.
//!
//! A square that splits does so gradually. Its children's patches start out in the very shape of its own, and their new
//! vertices then rise or sink to their samples, each by a *weight* from 0 to 1. A vertex on the square's edge takes the
//! lesser of its own square's weight and the neighbour's, so that the two agree there.
//!
//! That leaves no crack as long as a square splits only once all the weights in it are 1. So a square's error and its
//! range are made to exceed those of every child that lies in it or beside it.
//!
//! In a cell that the map's edge cuts short, the children's diagonals differ from the parent's. There alone a split makes
//! a small step, which the error allows for.

use super::ranges::{FIRST_RANGE_LEVEL, Range, union};
use super::square::Square;
use crate::spatial::raster::Raster;
use glam::{UVec2, Vec2};

/// A square of this level is drawn with every sample.
pub const PATCH_LEVEL: u32 = 3;
/// Along each side of a patch.
pub const PATCH_CELLS: u32 = 1 << PATCH_LEVEL;
/// A square starts to split when this many times its error is allowed, and has finished when its error is.
pub const MORPH_RATIO: f32 = 1.2;
/// A little more than that, so that rounding cannot let a child start before its parent has finished.
const NESTING_RATIO: f32 = 1.01 * MORPH_RATIO;
/// Along each side of a square that has split.
const FINE_CELLS: u32 = 2 * PATCH_CELLS;

#[derive(Clone, Copy)]
pub struct Detail {
    /// The most that the ground may be off until the square has finished splitting, in steps of a sample's value.
    pub error: f32,
    /// Of the square and the eight around it.
    pub surrounding_range: Range,
}

/// A square's own errors.
#[derive(Clone, Copy, Default)]
struct Errors {
    anywhere: f32,
    /// In the outermost fine cells, whose edges follow the neighbour's weight. In the order of [`Square::SIDES`].
    along_sides: [f32; 4],
}

/// A raster for each level above [`PATCH_LEVEL`].
pub fn build(samples: &Raster<u16>, ranges: &[Raster<Range>], root_level: u32) -> Vec<Raster<Detail>> {
    let mut levels: Vec<Raster<Detail>> = Vec::new();
    for level in PATCH_LEVEL + 1..=root_level {
        let ranges = &ranges[(level - FIRST_RANGE_LEVEL) as usize];
        let errors = Raster::from_fn(ranges.size, |place| measure(samples, Square { level, place }));
        let details = Raster::from_fn(ranges.size, |place| {
            let square = Square { level, place };
            let of_children = levels.last().map_or(0.0, |children| greatest_error_near(children, place));
            Detail {
                error: error_with_borders(&errors, square).max(NESTING_RATIO * of_children),
                surrounding_range: union(ranges.within(place.saturating_sub(UVec2::ONE), place + 1)),
            }
        });
        levels.push(details);
    }
    levels
}

/// While a square has not split, it holds back the edge of each neighbour that has. So it answers for those too.
fn error_with_borders(errors: &Raster<Errors>, square: Square) -> f32 {
    const OPPOSITE_SIDES: [usize; 4] = [1, 0, 3, 2];
    let facing_error =
        |side: usize| Some(errors.get(square.neighbour(Square::SIDES[side]).place)?.along_sides[OPPOSITE_SIDES[side]]);
    (0..4).filter_map(facing_error).fold(errors.at(square.place).anywhere, f32::max)
}

/// Of the children that lie in the parent at `place`, or share an edge with it.
fn greatest_error_near(children: &Raster<Detail>, place: UVec2) -> f32 {
    let stretched = |axis: UVec2| children.within((2 * place).saturating_sub(axis), 2 * place + 1 + axis);
    stretched(UVec2::X).chain(stretched(UVec2::Y)).map(|child| child.error).fold(0.0, f32::max)
}

/// The value at a place in a cell, which runs from 0 to 1 each way. The corners come row by row.
#[inline(always)]
pub fn across_cell([first, along_x, along_z, last]: [f32; 4], place: Vec2) -> f32 {
    let between = if place.x > place.y { along_x } else { along_z };
    first + place.max_element() * (between - first) + place.min_element() * (last - between)
}

/// The vertices of all the patches whose cells are `step` samples wide. Those beyond the map lie on its edge.
#[derive(Clone, Copy)]
pub struct Vertices<'a> {
    pub samples: &'a Raster<u16>,
    pub step: u32,
}

impl Vertices<'_> {
    #[inline]
    pub fn sample_of(self, vertex: UVec2) -> UVec2 {
        (vertex * self.step).min(self.samples.size - 1)
    }

    #[inline]
    fn corners(self, first: UVec2, last: UVec2) -> [f32; 4] {
        [first, first.with_x(last.x), first.with_y(last.y), last].map(|sample| f32::from(self.samples.at(sample)))
    }

    /// A vertex's height at the weights 0 and 1: on the parent's patch, and at its own sample.
    #[inline]
    pub fn morph_ends(self, vertex: UVec2) -> [f32; 2] {
        let sample = self.sample_of(vertex);
        let is_odd = vertex % 2;
        let first = self.sample_of(vertex - is_odd);
        let last = self.sample_of(vertex + is_odd);
        let place = (sample - first).as_vec2() / (last - first).max(UVec2::ONE).as_vec2();
        [across_cell(self.corners(first, last), place), f32::from(self.samples.at(sample))]
    }

    /// A cell that the map's edge cuts short has a diagonal which passes between the samples, where they do not see how far
    /// off it is. That is at most a quarter of the cell's twist, and as much again for the cells within it.
    ///
    /// The twist is `a + d - b - c`. The two triangles differ from the bilinear surface most at the centre, where they give
    /// `(a + d) / 2` and it gives `(a + b + c + d) / 4`.
    fn unseen_error(self, cell: UVec2) -> f32 {
        let first = self.sample_of(cell);
        let last = self.sample_of(cell + 1);
        if last - first == UVec2::splat(self.step) {
            return 0.0;
        }
        let [a, b, c, d] = self.corners(first, last);
        0.5 * (a + d - b - c).abs()
    }
}

/// Whatever the weights, the ground lies between the surfaces that each vertex's lower and higher end make.
fn measure(samples: &Raster<u16>, square: Square) -> Errors {
    const ROW: usize = FINE_CELLS as usize + 1;
    let fine = Vertices { samples, step: 1 << (square.level - PATCH_LEVEL - 1) };
    let coarse = Vertices { samples, step: 2 * fine.step };
    let first_vertex = square.place * FINE_CELLS;
    let ends: [[f32; 2]; ROW * ROW] = std::array::from_fn(|index| {
        fine.morph_ends(first_vertex + UVec2::new((index % ROW) as u32, (index / ROW) as u32))
    });

    let cell_counts = (Square::count_at(fine.step.ilog2(), samples.size) - first_vertex).min(UVec2::splat(FINE_CELLS));
    let is_cut_short = square.last_sample().cmpge(samples.size).any();
    let mut errors = Errors::default();
    for row in 0..cell_counts.y {
        for column in 0..cell_counts.x {
            let cell = first_vertex + UVec2::new(column, row);
            let index = row as usize * ROW + column as usize;
            let mut error =
                error_in_cell(fine, cell, [ends[index], ends[index + 1], ends[index + ROW], ends[index + ROW + 1]]);
            if is_cut_short {
                error += fine.unseen_error(cell).max(coarse.unseen_error(cell / 2));
            }
            errors.anywhere = errors.anywhere.max(error);
            let is_along = [column == 0, column == FINE_CELLS - 1, row == 0, row == FINE_CELLS - 1];
            for (side_error, is_along) in errors.along_sides.iter_mut().zip(is_along) {
                *side_error = side_error.max(if is_along { error } else { 0.0 });
            }
        }
    }
    errors
}

/// The samples on the cell's far sides are left to the next cells, if there are any.
#[inline]
fn error_in_cell(vertices: Vertices, cell: UVec2, corner_ends: [[f32; 2]; 4]) -> f32 {
    let lower = corner_ends.map(|[start, end]| start.min(end));
    let higher = corner_ends.map(|[start, end]| start.max(end));
    let first = vertices.sample_of(cell);
    let last = vertices.sample_of(cell + 1);
    let end = last + UVec2::from((last + 1).cmpeq(vertices.samples.size));
    let share_per_sample = (last - first).as_vec2().recip();

    let mut error = 0.0_f32;
    for row in first.y..end.y {
        let samples = &vertices.samples.row(row)[first.x as usize..end.x as usize];
        for (column, &sample) in (0_u16..).zip(samples) {
            let place = Vec2::new(column.into(), (row - first.y) as f32) * share_per_sample;
            let height = f32::from(sample);
            error = error.max((height - across_cell(lower, place)).max(across_cell(higher, place) - height));
        }
    }
    error
}
