//! Where the town and the lake lie. The valley runs along X, and its floor is at height 0.

use glam::{IVec2, Vec2, Vec3};

/// From the middle of one street to that of the next, along X and Z.
pub const BLOCK_PITCH: Vec2 = Vec2::new(72.0, 56.0);
/// Between the kerbs.
pub const STREET_WIDTH: f32 = 9.0;
pub const STREET_HEIGHT: f32 = 0.05;
pub const PAVEMENT_HEIGHT: f32 = 0.2;

/// For each row of blocks from -Z on, its first column and the one after its last. Block (0, 0) starts at the origin.
const ROWS: [[i32; 2]; 20] = [
    [-5, 3],
    [-9, 7],
    [-11, 9],
    [-15, 10],
    [-16, 14],
    [-18, 15],
    [-19, 16],
    [-20, 19],
    [-20, 20],
    [-20, 22],
    [-20, 22],
    [-20, 19],
    [-19, 18],
    [-19, 17],
    [-17, 14],
    [-14, 13],
    [-13, 13],
    [-10, 9],
    [-6, 8],
    [-2, 5],
];
const FIRST_ROW: i32 = -10;

/// The church stands in this block, where the town is tallest.
pub const SQUARE: IVec2 = IVec2::new(-2, -1);

pub const LAKE_CENTER: Vec2 = Vec2::new(-2250.0, 40.0);
pub const LAKE_RADII: Vec2 = Vec2::new(730.0, 800.0);
pub const LAKE_HEIGHT: f32 = -1.0;

pub fn blocks() -> impl Iterator<Item = IVec2> {
    (FIRST_ROW..).zip(ROWS).flat_map(|(row, [first, end])| (first..end).map(move |column| IVec2::new(column, row)))
}

pub fn block_center(block: IVec2) -> Vec3 {
    let center = (block.as_vec2() + 0.5) * BLOCK_PITCH;
    Vec3::new(center.x, 0.0, center.y)
}

/// 0 at the square, and about 1 at the town's edge.
pub fn remoteness(block: IVec2) -> f32 {
    ((block - SQUARE).as_vec2() / Vec2::new(20.0, 10.0)).length()
}

/// The two ends of each street that runs along the valley.
pub fn long_streets() -> impl Iterator<Item = [Vec3; 2]> {
    (FIRST_ROW + 1..).zip(ROWS.array_windows()).map(|(row, [before, after])| {
        let ends = [before[0].max(after[0]), before[1].min(after[1])];
        ends.map(|column| Vec3::new(column as f32 * BLOCK_PITCH.x, STREET_HEIGHT, row as f32 * BLOCK_PITCH.y))
    })
}
