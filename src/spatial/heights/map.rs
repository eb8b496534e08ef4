use super::detail::{self, Detail, PATCH_LEVEL};
use super::ranges::{self, FIRST_RANGE_LEVEL, Range};
use super::square::Square;
use crate::spatial::SpatialError;
use crate::spatial::raster::Raster;
use glam::UVec2;

/// A grid of heights, with a quadtree that knows each node's lowest and highest, and how much detail it holds.
#[derive(Clone)]
pub struct HeightMap {
    pub(super) samples: Raster<u16>,
    /// From [`FIRST_RANGE_LEVEL`] up.
    ranges: Vec<Raster<Range>>,
    /// From the level above [`PATCH_LEVEL`] up.
    details: Vec<Raster<Detail>>,
    root_level: u32,
}

impl HeightMap {
    /// The most samples along a side.
    pub const MAX_SIDE: u32 = 8193;

    /// Takes rows that run along +X, from the one farthest toward -Z. A single row or column is repeated, to make a cell.
    pub fn new(size: UVec2, samples: Vec<u16>) -> Result<Self, SpatialError> {
        if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            return Err(SpatialError::InvalidOption("a height map must have from 1 to 8,193 samples along each side"));
        }
        if samples.len() != size.element_product() as usize {
            return Err(SpatialError::InvalidOption("a height map needs exactly width times height samples"));
        }
        let mut samples = Raster { size, values: samples };
        if size.min_element() == 1 {
            samples = Raster::from_fn(size.max(UVec2::splat(2)), |place| samples.at(place.min(size - 1)));
        }
        let root_level = (samples.size.max_element() - 1).next_power_of_two().ilog2().max(PATCH_LEVEL);
        let ranges = ranges::build(&samples, root_level);
        Ok(Self { details: detail::build(&samples, &ranges, root_level), samples, ranges, root_level })
    }

    /// How many samples there are along X and along Z.
    pub fn size(&self) -> UVec2 {
        self.samples.size
    }

    /// Row after row.
    pub fn samples(&self) -> &[u16] {
        &self.samples.values
    }

    pub(crate) fn root(&self) -> Square {
        Square { level: self.root_level, place: UVec2::ZERO }
    }

    /// None for a square that lies beyond the map.
    #[inline]
    pub(super) fn range(&self, square: Square) -> Option<Range> {
        let level = square.level.max(FIRST_RANGE_LEVEL);
        let is_on_map = (square.first_sample() + 1).cmplt(self.size()).all();
        is_on_map.then(|| self.ranges[(level - FIRST_RANGE_LEVEL) as usize].at(square.first_sample() >> level))
    }

    /// The ranges of all the squares of each level that has them, row after row.
    #[cfg(feature = "render")]
    pub(crate) fn ranges_by_level(&self) -> impl ExactSizeIterator<Item = &[Range]> {
        self.ranges.iter().map(|level| &level.values[..])
    }

    /// None for a square that lies beyond the map, or is too small to split.
    #[inline]
    pub(super) fn detail(&self, square: Square) -> Option<Detail> {
        self.details.get(square.level.checked_sub(PATCH_LEVEL + 1)? as usize)?.get(square.place)
    }
}

impl std::fmt::Debug for HeightMap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("HeightMap").field("size", &self.size()).finish_non_exhaustive()
    }
}
