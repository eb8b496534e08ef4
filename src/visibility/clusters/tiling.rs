//! Converts between places on the screen and tiles.
//!
//! u runs from `-half_extent.x` at the left to `half_extent.x` at the right, and v likewise from the bottom to the
//! top. Tiles are numbered row by row from the top left, so the rows count against v. Row and column numbers stay
//! floats, which hold them exactly, until a run is stored.

use super::grid::ClusterGrid;
use super::lanes::Floats;
use super::outline::Interval;
use super::runs::TileRuns;
use crate::geometry::View;
use fearless_simd::{i32x8, prelude::*};
use glam::Vec2;

/// Tiles grow by this share of the picture, which covers the rounding in finding one, on the CPU and on the GPU.
const TILE_PADDING: f32 = 4e-6;

const ACROSS: usize = 0;
const DOWN: usize = 1;

pub struct Tiling {
    /// Columns and rows.
    count: Vec2,
    half_extent: Vec2,
    /// How many tiles there are to a unit of u, and of v.
    tiles_per_unit: Vec2,
    /// `TILE_PADDING` as a share of one tile.
    padding_tiles: Vec2,
}

impl Tiling {
    #[inline]
    pub fn new(view: &View, grid: &ClusterGrid) -> Self {
        let [columns, rows, _] = grid.size();
        let count = Vec2::new(columns as f32, rows as f32);
        let half_extent = view.half_extent;
        Self { count, half_extent, tiles_per_unit: 0.5 * count / half_extent, padding_tiles: TILE_PADDING * count }
    }

    /// A tile's width in u, times its height in v.
    #[inline]
    pub fn tile_area(&self) -> f32 {
        self.tiles_per_unit.element_product().recip()
    }

    /// The values of u, and of v, that the whole screen has.
    #[inline(always)]
    pub fn padded_screen<S: Simd>(&self, simd: S) -> [Interval<S>; 2] {
        let half = self.half_extent * (1.0 + 2.0 * TILE_PADDING);
        [Interval::splat(simd, -half.x, half.x), Interval::splat(simd, -half.y, half.y)]
    }

    /// The first and the last row that an interval of v reaches.
    #[inline(always)]
    pub fn rows<S: Simd>(&self, v: Interval<S>) -> Interval<S> {
        self.tiles_between(DOWN, -v.high + self.half_extent.y, -v.low + self.half_extent.y)
    }

    /// The values of v that a row has, with its padding.
    #[inline(always)]
    pub fn row_extent<S: Simd>(&self, row: Floats<S>) -> Interval<S> {
        let row_height = self.tiles_per_unit.y.recip();
        let padding = self.padding_tiles.y;
        Interval {
            low: (row + (1.0 + padding)) * -row_height + self.half_extent.y,
            high: (row - padding) * -row_height + self.half_extent.y,
        }
    }

    /// The tiles of a row that an interval of u reaches.
    #[inline(always)]
    pub fn run<S: Simd>(&self, row: Floats<S>, u: Interval<S>) -> TileRuns<S> {
        let columns = self.tiles_between(ACROSS, u.low + self.half_extent.x, u.high + self.half_extent.x);
        TileRuns {
            first_tile: (row * self.count.x + columns.low).to_int::<i32x8<S>>(),
            length: (columns.high - columns.low + 1.0).to_int::<i32x8<S>>(),
        }
    }

    /// The first and the last column (or row) between two distances from the screen's left (or top) edge.
    #[inline(always)]
    fn tiles_between<S: Simd>(&self, axis: usize, from: Floats<S>, to: Floats<S>) -> Interval<S> {
        let scale = self.tiles_per_unit[axis];
        let padding = self.padding_tiles[axis];
        let last = self.count[axis] - 1.0;
        Interval {
            low: (from * scale - padding).max(0.0).min(last).floor(),
            high: (to * scale + padding).max(0.0).min(last).floor(),
        }
    }
}
