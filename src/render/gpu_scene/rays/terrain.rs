//! The terrain's part of the ray scene. shaders/lib/rays/terrain_rows.wgsl shows the rows.

use super::rows::{Row, row_of, row_of_floats};
use crate::gpu::Gpu;
use crate::gpu::buffer::GrowingBuffer;
use crate::render::interface::constants::{RAY_BLOCKER_FLAGS, RAY_INSTANCE_ROWS, RAY_TERRAIN_INSTANCE, TERRAIN_OBJECT};
use crate::scene::{Scene, Terrain};
use crate::spatial::HeightMap;
use glam::Vec4;

/// The terrain's instance, and the three rows that say where it lies.
const PLACE_ROWS: u32 = RAY_INSTANCE_ROWS + 3;

/// The ranges of each level, and then the samples.
fn parts_of(map: &HeightMap) -> impl Iterator<Item = &[u8]> {
    map.ranges_by_level().map(bytemuck::cast_slice).chain([bytemuck::cast_slice(map.samples())])
}

/// The first row of each part, and then the row after the last.
fn part_rows(map: &HeightMap) -> Vec<u32> {
    let mut rows = vec![RAY_TERRAIN_INSTANCE + PLACE_ROWS + map.ranges_by_level().len() as u32];
    for part in parts_of(map) {
        rows.push(rows[rows.len() - 1] + part.len().div_ceil(size_of::<Row>()) as u32);
    }
    rows
}

/// Where the rest of the ray scene starts.
pub fn end_row(scene: &Scene) -> u64 {
    scene.terrain.as_ref().and_then(|terrain| part_rows(&terrain.map).pop()).unwrap_or(RAY_TERRAIN_INSTANCE).into()
}

pub fn upload_map(gpu: &Gpu, rows: &GrowingBuffer, map: &HeightMap) {
    for (part, first_row) in parts_of(map).zip(part_rows(map)) {
        let (whole_rows, rest) = part.as_chunks::<{ size_of::<Row>() }>();
        rows.write_at(gpu, first_row as usize, whole_rows);
        if !rest.is_empty() {
            let mut last_row = [0; size_of::<Row>()];
            last_row[..rest.len()].copy_from_slice(rest);
            rows.write_at(gpu, first_row as usize + whole_rows.len(), &[last_row]);
        }
    }
}

/// In the tables of materials and of meshes, the terrain has the place after the last.
pub fn upload_place(gpu: &Gpu, rows: &GrowingBuffer, scene: &Scene, terrain: &Terrain) {
    let field = terrain.field();
    let bounds = field.bounds();
    let last_sample = terrain.map.size() - 1;
    let part_rows = part_rows(&terrain.map);
    let (range_rows, rest) = part_rows.split_at(terrain.map.ranges_by_level().len());
    let instance: [Row; RAY_INSTANCE_ROWS as usize] = [
        row_of(bounds.min, RAY_BLOCKER_FLAGS),
        row_of(bounds.max, 0),
        // Its own space is the world's.
        row_of_floats(Vec4::X),
        row_of_floats(Vec4::Y),
        row_of_floats(Vec4::Z),
        // It has no mesh tree.
        [0; 4],
        [TERRAIN_OBJECT, scene.meshes().len() as u32, scene.materials().len() as u32, 0],
    ];
    let field_rows = [
        row_of(field.corner, terrain.map.root().level),
        row_of(field.scale, rest[0]),
        [last_sample.x, last_sample.y, 0, 0],
    ];
    let level_starts = range_rows.iter().map(|&row| [row, 0, 0, 0]);
    let place: Vec<Row> = instance.into_iter().chain(field_rows).chain(level_starts).collect();
    rows.write_at(gpu, RAY_TERRAIN_INSTANCE as usize, &place);
}
