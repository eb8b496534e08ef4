//! Cuts the environment's map into cells, each with a chance of being drawn that follows its light.

use crate::scene::Panorama;
use glam::UVec2;
use std::f64::consts::PI;
use std::ops::Range;

const MAX_CELLS: UVec2 = UVec2::new(1024, 512);

#[derive(Debug, Default)]
pub struct SkyTable {
    /// Across and down. Zero if there is no map.
    pub cells: UVec2,
    /// For each cell, the chance of drawing it or one before it, out of 2^32.
    pub chances: Vec<u32>,
}

impl SkyTable {
    pub fn of(map: &Panorama) -> Self {
        let cells = map.size().min(MAX_CELLS);
        let mut total = 0.0;
        let mut sums = Vec::new();
        for y in 0..cells.y {
            let solid_angle = (PI * (f64::from(y) + 0.5) / f64::from(cells.y)).sin();
            for x in 0..cells.x {
                total += solid_angle * mean_brightness(map, cells, UVec2::new(x, y));
                sums.push(total);
            }
        }
        if total == 0.0 {
            return Self::default();
        }
        Self { cells, chances: sums.into_iter().map(|sum| (sum / total * f64::from(u32::MAX)) as u32).collect() }
    }
}

/// Filtering spreads a texel's light into its neighbours, so a cell counts the ring of texels around it too.
fn mean_brightness(map: &Panorama, cells: UVec2, cell: UVec2) -> f64 {
    let size = map.size();
    let columns = texels_around(cell.x, cells.x, size.x);
    let rows = texels_around(cell.y, cells.y, size.y);
    let mut sum = 0.0;
    for y in rows.clone() {
        let row_start = y.clamp(0, i64::from(size.y) - 1) * i64::from(size.x);
        for x in columns.clone() {
            sum += f64::from(map.texels()[(row_start + x.rem_euclid(size.x.into())) as usize].element_sum());
        }
    }
    sum / ((columns.end - columns.start) * (rows.end - rows.start)) as f64
}

fn texels_around(cell: u32, cell_count: u32, texel_count: u32) -> Range<i64> {
    let edge = |cell: u32| f64::from(cell) * f64::from(texel_count) / f64::from(cell_count);
    edge(cell).floor() as i64 - 1..edge(cell + 1).ceil() as i64 + 1
}
