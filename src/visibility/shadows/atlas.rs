use glam::UVec2;

/// The atlas is this many of its smallest tiles across.
pub const UNITS_ACROSS: u32 = 32;
pub const UNIT_COUNT: u32 = UNITS_ACROSS * UNITS_ACROSS;

/// A square of the atlas, in units. In Morton order, an aligned square is one run of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    first_unit: u32,
    pub side: u32,
}

impl Square {
    pub fn origin(self) -> UVec2 {
        let every_other_bit = |bits: u32| (0..UNITS_ACROSS.ilog2()).map(|bit| (bits >> (2 * bit) & 1) << bit).sum();
        UVec2::new(every_other_bit(self.first_unit), every_other_bit(self.first_unit >> 1))
    }

    fn units(self) -> std::ops::Range<usize> {
        self.first_unit as usize..(self.first_unit + self.side * self.side) as usize
    }
}

/// Hands out squares whose side is a power of two. Taken from the largest to the smallest, they leave no gaps.
pub struct Atlas([bool; UNIT_COUNT as usize]);

impl Atlas {
    pub fn with_taken(squares: impl IntoIterator<Item = Square>) -> Self {
        let mut atlas = Self([false; UNIT_COUNT as usize]);
        squares.into_iter().for_each(|square| atlas.0[square.units()].fill(true));
        atlas
    }

    pub fn take(&mut self, side: u32) -> Option<Square> {
        let mut squares = (0..UNIT_COUNT).step_by((side * side) as usize).map(|first_unit| Square { first_unit, side });
        squares
            .find(|square| !self.0[square.units()].contains(&true))
            .inspect(|square| self.0[square.units()].fill(true))
    }
}
