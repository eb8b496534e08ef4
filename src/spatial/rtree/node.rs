//! A node of an R-tree: up to eight boxes, laid out to be tested at once.

use crate::geometry::Aabb;
use crate::spatial::NONE;
use crate::spatial::lanes::{BoxLanes, LANES};

pub const MAX_ENTRIES: usize = LANES;
/// About 40% of the most, as the R*-tree's paper advises. Only the root may have fewer.
pub const MIN_ENTRIES: usize = 3;

/// An item in a leaf, or a child in any other node.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub number: u32,
    pub bounds: Aabb,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The entries fill the first lanes.
    lanes: BoxLanes,
    len: u32,
    /// 0 for a leaf.
    pub height: u32,
    /// `NONE` for the root.
    pub parent: u32,
}

impl Node {
    pub fn new(height: u32, entries: &[Entry]) -> Self {
        let mut node = Self { lanes: BoxLanes::EMPTY, len: 0, height, parent: NONE };
        for &entry in entries {
            node.push(entry);
        }
        node
    }

    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.height == 0
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn lanes(&self) -> &BoxLanes {
        &self.lanes
    }

    #[inline(always)]
    pub fn entry(&self, lane: usize) -> Entry {
        Entry { number: self.lanes.numbers[lane], bounds: self.lanes.get(lane) }
    }

    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        (0..self.len()).map(|lane| self.entry(lane))
    }

    /// For a full node.
    pub fn entries_with(&self, extra: Entry) -> [Entry; MAX_ENTRIES + 1] {
        std::array::from_fn(|lane| if lane < MAX_ENTRIES { self.entry(lane) } else { extra })
    }

    pub fn bounds(&self) -> Aabb {
        self.entries().map(|entry| entry.bounds).collect()
    }

    pub fn push(&mut self, entry: Entry) {
        self.lanes.set(self.len(), entry.number, &entry.bounds);
        self.len += 1;
    }

    pub fn refill(&mut self, entries: &[Entry]) {
        *self = Self { parent: self.parent, ..Self::new(self.height, entries) };
    }

    /// Gives the entry of this number a new box, and returns its old one.
    pub fn replace(&mut self, entry: Entry) -> Aabb {
        let lane = self.lane_of(entry.number);
        let old_bounds = self.lanes.get(lane);
        self.lanes.set(lane, entry.number, &entry.bounds);
        old_bounds
    }

    /// The last entry takes the lane of the one that is removed.
    pub fn remove(&mut self, number: u32) {
        let lane = self.lane_of(number);
        self.len -= 1;
        let last = self.entry(self.len());
        self.lanes.set(lane, last.number, &last.bounds);
        self.lanes.set(self.len(), NONE, &Aabb::EMPTY);
    }

    fn lane_of(&self, number: u32) -> usize {
        self.lanes.numbers.iter().position(|&held| held == number).expect("an entry is in the node that it names")
    }
}
