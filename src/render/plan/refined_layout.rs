//! Where the refine pass's output goes. It shares a buffer with the cluster lists, so that a shader can read either
//! kind of list the same way.
//!
//! ```text
//! | the clusters' offsets and lists | the segments of each tile's quarters | the pool of refined lists |
//!                                   segments_start                         pool_start                  pool_end
//! ```

use crate::render::interface::constants::{SEGMENT_WORDS, TILE_SEGMENTS};
use crate::scene::Settings;
use glam::UVec2;

/// The pool has this many entries for each tile. A segment that finds it full keeps its cluster's lists.
const POOL_WORDS_PER_TILE: u64 = 512;
/// Leaves the shader's counter room to run past the end of the pool without wrapping around.
const MAX_WORDS: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default)]
pub struct RefinedLayout {
    /// Across and down. A whole number of them covers each tile of the cluster grid.
    pub tiles: UVec2,
    pub segments_start: u32,
    pub pool_start: u32,
    pub pool_end: u32,
}

impl RefinedLayout {
    /// None if not even the segments fit within `max_words`.
    pub fn new(settings: &Settings, size: UVec2, cluster_words: usize, max_words: u64) -> Option<Self> {
        let cluster_tiles = UVec2::from_slice(&settings.cluster_grid);
        let pixels_with_one_each = cluster_tiles * settings.cluster_refine_tile;
        let tiles_per_cluster = (size + pixels_with_one_each - 1) / pixels_with_one_each;
        let tiles = cluster_tiles * tiles_per_cluster;

        let tile_count = u64::from(tiles.x) * u64::from(tiles.y);
        let pool_start = cluster_words as u64 + tile_count * u64::from(4 * TILE_SEGMENTS * SEGMENT_WORDS);
        let pool_end = (pool_start + tile_count * POOL_WORDS_PER_TILE).min(max_words).min(MAX_WORDS);
        if pool_start >= pool_end {
            return None;
        }
        Some(Self {
            tiles,
            segments_start: cluster_words as u32,
            pool_start: pool_start as u32,
            pool_end: pool_end as u32,
        })
    }
}
