use glam::{IVec2, UVec2};

/// A node of the quadtree: 2 to the `level` cells each way, or fewer at the map's far edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    pub level: u32,
    /// Among the squares of its level.
    pub place: UVec2,
}

impl Square {
    /// Toward the four neighbours: low X, high X, low Z and high Z.
    pub const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

    /// How many squares of a level it takes to cover a map with this many samples.
    pub fn count_at(level: u32, sample_counts: UVec2) -> UVec2 {
        (sample_counts - 1).map(|cells| cells.div_ceil(1 << level))
    }

    pub fn first_sample(self) -> UVec2 {
        self.place << self.level
    }

    /// It may lie beyond the map.
    pub fn last_sample(self) -> UVec2 {
        (self.place + 1) << self.level
    }

    /// In the order in which a line along `direction` can meet them.
    #[inline]
    pub fn children_along(self, direction: glam::Vec2) -> [Self; 4] {
        let nearest = UVec2::from(direction.cmplt(glam::Vec2::ZERO));
        // Flipping the bits mirrors the order along each axis that the line runs against.
        let child = |corner: UVec2| Self { level: self.level - 1, place: 2 * self.place + (corner ^ nearest) };
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(child)
    }

    /// A step off the map's first row or column wraps around, to a place that no map has.
    pub fn neighbour(self, side: IVec2) -> Self {
        Self { place: self.place.wrapping_add_signed(side), ..self }
    }
}
