//! Reads the density of an OpenVDB file.
//!
//! The crate that decodes it believes every length that a file states, and hands them to a decompressor written in C. So
//! `extract` first copies out the one grid that is wanted, and checks each length on the way.

mod extract;
mod stream;

use super::error::{Fault, ImportError};
use super::file::File;
use super::guard::guarded;
use super::limits::{self, Budget};
use crate::spatial::{BrickMap, cells_of};
use glam::{IVec3, UVec3};
use std::collections::HashSet;
use std::io::Cursor;
use std::path::Path;
use vdb_rs::{Grid, VdbReader};

/// The box around the grid's active voxels becomes the whole brick map.
pub fn read(path: &Path, budget: &mut Budget) -> Result<BrickMap, ImportError> {
    // This refuses what is no regular file, or is past the limit for any file.
    File::on_disk(path).read_part(0..0)?;
    let file = std::fs::File::open(path).map_err(|source| ImportError::Unreadable { path: path.into(), source })?;
    let checked = extract::density_grid(file, budget).map_err(|fault| fault.in_file(path))?;
    guarded(|| decode(checked)).map_err(|problem| Fault::new("grid", problem).in_file(path))
}

fn decode(checked: Vec<u8>) -> Result<BrickMap, String> {
    let damaged = |_| "its compressed data is damaged, or uses another codec than zlib and Blosc's LZ4".to_owned();
    let grid: Grid<f32> = VdbReader::new(Cursor::new(checked))
        .and_then(|mut file| file.read_grid(extract::GRID_NAME))
        .map_err(damaged)?;
    // A tile is a cube of equal voxels.
    let cubes = || {
        grid.iter()
            .map(|(corner, value, level)| (IVec3::from(corner.as_ivec3().to_array()), level.scale() as u32, value))
    };

    let mut first = IVec3::MAX;
    let mut end = IVec3::MIN;
    for (corner, side, value) in cubes() {
        if !value.is_finite() {
            return Err(format!("the voxel at {corner} is {value}; a density must be finite"));
        }
        first = first.min(corner);
        end = end.max(corner + side as i32);
    }
    if first == IVec3::MAX {
        return Err("it has no active voxel".into());
    }
    let size = (end - first).as_uvec3();
    limits::check(size.max_element().into(), "voxels along one side", BrickMap::MAX_SIDE.into())?;

    let voxels = cubes().flat_map(|(corner, side, value)| {
        cells_of(UVec3::splat(side)).map(move |within| ((corner - first).as_uvec3() + within, value.max(0.0)))
    });
    let map = BrickMap::from_voxels(size, voxels).map_err(|error| error.to_string())?;
    if blocks_to_draw(&map) > limits::VDB_BLOCKS_TO_DRAW {
        let limit = limits::VDB_BLOCKS_TO_DRAW;
        return Err(format!("drawing it takes over {limit} bricks of 512 voxels; save it with larger voxels"));
    }
    Ok(map)
}

/// The nodes and bricks that a GPU must hold. Voxels are blended there, so each brick reaches into the seven before it.
fn blocks_to_draw(map: &BrickMap) -> usize {
    let mut bricks = HashSet::new();
    map.for_each_node(|bounds, depth| {
        let steps_back = cells_of(UVec3::splat(2)).filter(|_| depth == 2);
        bricks.extend(steps_back.map(|step| bounds.min.as_uvec3().saturating_sub(step * BrickMap::BRICK_SIDE)));
    });
    let nodes: HashSet<_> = bricks.iter().map(|first| first / BrickMap::NODE_SIDE).collect();
    let varies = |first: &&UVec3| {
        let (low, high) = map.value_bounds(**first, *first + BrickMap::BRICK_SIDE).into_inner();
        low != high
    };
    nodes.len() + bricks.iter().filter(varies).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_voxel_takes_eight_bricks_to_draw_and_a_uniform_grid_only_those_at_its_far_faces() {
        let lone = BrickMap::from_voxels(UVec3::splat(32), [(UVec3::splat(16), 1.0)]).unwrap();
        assert_eq!(blocks_to_draw(&lone), 1 + 8);
        let uniform = BrickMap::from_fn(UVec3::splat(32), |_| 1.0).unwrap();
        assert_eq!(blocks_to_draw(&uniform), 1 + 4 * 4 * 4 - 3 * 3 * 3);
    }
}
