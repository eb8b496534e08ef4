//! The lowest and the highest sample of each square.

use super::square::Square;
use crate::spatial::raster::Raster;

/// Smaller squares take the range of their ancestor at this level. Their own would take more memory than the samples.
pub const FIRST_RANGE_LEVEL: u32 = 2;

/// The lowest and the highest.
pub type Range = [u16; 2];

pub fn union(ranges: impl Iterator<Item = Range>) -> Range {
    ranges.fold([u16::MAX, 0], |[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)])
}

/// A raster for each level, from [`FIRST_RANGE_LEVEL`] up to the root.
pub fn build(samples: &Raster<u16>, root_level: u32) -> Vec<Raster<Range>> {
    let mut levels = vec![Raster::from_fn(Square::count_at(FIRST_RANGE_LEVEL, samples.size), |place| {
        let square = Square { level: FIRST_RANGE_LEVEL, place };
        union(samples.within(square.first_sample(), square.last_sample()).map(|sample| [sample; 2]))
    })];
    for level in FIRST_RANGE_LEVEL + 1..=root_level {
        let children = &levels[levels.len() - 1];
        let range_at = |place| union(children.within(2 * place, 2 * place + 1));
        levels.push(Raster::from_fn(Square::count_at(level, samples.size), range_at));
    }
    levels
}
