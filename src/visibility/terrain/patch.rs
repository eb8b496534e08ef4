//! The one small mesh that all the terrain is drawn with.

use crate::spatial::heights::{PATCH_CELLS, PATCH_LEVEL, Square};
use glam::UVec2;

/// A patch's vertices are numbered row after row. A second round of numbers names them again, as the tips of fillers.
pub const PATCH_VERTICES: u32 = (PATCH_CELLS + 1).pow(2);

/// One instance of that mesh, as the vertex shader reads it.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Patch {
    /// Among the squares of its level.
    pub place: UVec2,
    /// Its cells are 2 to this power samples wide.
    pub coarseness: u32,
    /// How far its vertices have come from its parent's patch to their own samples.
    pub weight: f32,
    /// The same for the vertices on its edges, in the order of [`Square::SIDES`].
    pub edge_weights: [f32; 4],
}

impl Patch {
    pub fn square(&self) -> Square {
        Square { level: self.coarseness + PATCH_LEVEL, place: self.place }
    }

    /// Those that have an area, on a map with this many samples.
    pub fn triangle_count(&self, sample_counts: UVec2) -> usize {
        let cells_left = Square::count_at(self.coarseness, sample_counts) - self.place * PATCH_CELLS;
        2 * cells_left.min(UVec2::splat(PATCH_CELLS)).element_product() as usize
    }
}

/// Two triangles for each cell, and then the *fillers*.
///
/// Beside a coarser patch, every second vertex lies in the middle of one of that patch's edges. Rounding moves it a
/// little off that edge, and would let single pixels through. A filler runs along that edge, and its tip
/// reaches a little way into its own patch, so it covers the gap.
pub fn patch_indices() -> Vec<u16> {
    let number = |x: u32, z: u32| z * (PATCH_CELLS + 1) + x;
    let mut indices = Vec::new();
    for z in 0..PATCH_CELLS {
        for x in 0..PATCH_CELLS {
            let [first, along_x, along_z, last] =
                [number(x, z), number(x + 1, z), number(x, z + 1), number(x + 1, z + 1)];
            indices.extend([first, along_z, last, first, last, along_x]);
        }
    }
    let end = PATCH_CELLS;
    for middle in (1..end).step_by(2) {
        let tip = |x, z| number(x, z) + PATCH_VERTICES;
        indices.extend([number(0, middle - 1), number(0, middle + 1), tip(0, middle)]);
        indices.extend([number(end, middle + 1), number(end, middle - 1), tip(end, middle)]);
        indices.extend([number(middle + 1, 0), number(middle - 1, 0), tip(middle, 0)]);
        indices.extend([number(middle - 1, end), number(middle + 1, end), tip(middle, end)]);
    }
    indices.into_iter().map(|index| index as u16).collect()
}
