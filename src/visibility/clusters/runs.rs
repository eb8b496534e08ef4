//! Turns one slice's runs of tiles into a list for each tile, by a counting sort.
//!
//! First the lists are measured. A run adds 1 at its first tile and takes 1 away after its last, so it costs the same
//! however long it is. The running sum of those changes is each list's length, and the running sum of the lengths is
//! where each list starts. With volume 7 on tiles 0..3 and volume 9 on tiles 1..2:
//!
//! ```text
//! tile       0     1     2     3
//! change    +1    +1    -1    -1
//! length     1     2     1     0
//! start      0     1     3     4
//! entries  | 7 | 7  9  | 7 |
//! ```
//!
//! Then each run writes its volume's number into the lists of its tiles. No list has a fixed capacity to overflow.

use super::lanes::{LANES, LaneList};
use super::lists::{SlicePart, VolumeKind};
use super::tally::PairTally;
use fearless_simd::{i32x8, mask32x8, prelude::*, u32x8};
use std::hint::select_unpredictable;
use std::ops::Range;

/// One run of tiles in each lane.
pub struct TileRuns<S: Simd> {
    pub first_tile: i32x8<S>,
    pub length: i32x8<S>,
}

/// The runs of one kind of volume. `ids` and `tiles` run side by side.
#[derive(Clone, Debug, Default)]
pub struct RunList {
    ids: LaneList<u32>,
    /// The first tile in the low 16 bits, and the number of tiles in the high 16.
    tiles: LaneList<u32>,
    /// Whether each tile must get its volumes of one shape in rising order, as decals and probes are layered by their numbers.
    is_ordered: bool,
    /// For an ordered list: the rows of the eight volumes under way, packed as in `tiles`, with 0 for no run.
    held_rows: Vec<[u32; LANES]>,
    /// For each tile, and one past the last. After `count` it is the change in list length from the tile before,
    /// which wraps where it is negative. In `pack` it becomes the position at which the list's next entry goes.
    cursors: Vec<u32>,
    /// The entries that the runs make. Known after `count`.
    pairs: usize,
    /// How many of the runs the build's tally has been told of, and the entries that those make.
    tallied_runs: usize,
    tallied_pairs: usize,
}

/// An ordinary slice has fewer runs than this, and so reports to the tally only once, when it is done.
const RUNS_PER_REPORT: usize = 1 << 17;

impl RunList {
    /// Takes one run of each of eight volumes, for the lanes that `keep` selects.
    #[inline(always)]
    pub fn add_row<S: Simd>(&mut self, ids: u32x8<S>, runs: TileRuns<S>, keep: mask32x8<S>) {
        let packed: u32x8<S> = (runs.first_tile | (runs.length << 16)).bitcast();
        if self.is_ordered {
            self.held_rows.push(keep.select(packed, u32x8::splat(ids.token(), 0)).to_array());
        } else {
            self.ids.push_where(ids, keep);
            self.tiles.push_where(packed, keep);
        }
    }

    /// Follows the last row of eight volumes. An ordered list now appends their runs, one volume after another.
    #[inline(always)]
    pub fn end_batch(&mut self, ids: &[u32; LANES]) {
        if self.held_rows.is_empty() {
            return;
        }
        let max_count = LANES * self.held_rows.len();
        let new_ids = self.ids.spare(max_count);
        let new_tiles = self.tiles.spare(max_count);
        let mut count = 0;
        for (lane, &id) in ids.iter().enumerate() {
            for row in &self.held_rows {
                // A lane with no run is written too, and then written over. That spares a branch.
                new_ids[count] = id;
                new_tiles[count] = row[lane];
                count += usize::from(row[lane] != 0);
            }
        }
        self.ids.advance(count);
        self.tiles.advance(count);
        self.held_rows.clear();
    }

    /// Reports to the tally now and then. Returns whether that has shown the build to be past its limit.
    #[inline(always)]
    pub fn has_passed_limit(&mut self, tally: &PairTally) -> bool {
        if self.tiles.len() < self.tallied_runs + RUNS_PER_REPORT {
            return false;
        }
        self.report_new_runs(tally);
        tally.is_past_limit()
    }

    #[cold]
    fn report_new_runs(&mut self, tally: &PairTally) {
        let new_runs = &self.tiles.as_slice()[self.tallied_runs..];
        let pairs = new_runs.iter().map(|&packed| (packed >> 16) as usize).sum();
        tally.add(pairs);
        self.tallied_runs = self.tiles.len();
        self.tallied_pairs += pairs;
    }

    /// Notes where each run starts and ends, and adds up their lengths.
    fn count(&mut self, tile_count: usize, tally: &PairTally) {
        self.cursors.clear();
        self.cursors.resize(tile_count + 1, 0);
        let changes = &mut self.cursors[..];
        let mut pairs = 0;
        for &packed in self.tiles.as_slice() {
            let tiles = unpack(packed);
            pairs += tiles.end - tiles.start;
            changes[tiles.end] = changes[tiles.end].wrapping_sub(1);
            changes[tiles.start] = changes[tiles.start].wrapping_add(1);
        }
        self.pairs = pairs;
        tally.add(pairs - self.tallied_pairs);
    }

    /// Writes each run's volume into the lists of its tiles.
    fn write_entries(&mut self, entries: &mut [u32]) {
        let cursors = &mut self.cursors[..];
        for (&id, &packed) in self.ids.as_slice().iter().zip(self.tiles.as_slice()) {
            // Most runs are one or two tiles long, in no pattern that a branch predictor could learn. So two entries
            // are written every time, and a run of one writes its only entry twice.
            let tiles = unpack(packed);
            let has_second = tiles.end > tiles.start + 1;
            let second = cursors[tiles.start + 1];
            let first = cursors[tiles.start];
            cursors[tiles.start] = first + 1;
            cursors[tiles.start + 1] = second + u32::from(has_second);
            entries[first as usize] = id;
            entries[select_unpredictable(has_second, second, first) as usize] = id;

            if tiles.end > tiles.start + 2 {
                for cursor in &mut cursors[tiles.start + 2..tiles.end] {
                    entries[*cursor as usize] = id;
                    *cursor += 1;
                }
            }
        }
    }
}

#[inline(always)]
fn unpack(packed: u32) -> Range<usize> {
    let first_tile = (packed & 0xffff) as usize;
    let length = (packed >> 16) as usize;
    first_tile..first_tile + length
}

/// All the runs of one slice. Each array of three has one element for each [`VolumeKind`].
#[derive(Clone, Debug, Default)]
pub struct SliceRuns {
    by_kind: [RunList; 3],
    longest: [usize; 3],
}

impl SliceRuns {
    pub fn clear(&mut self) {
        for (kind, runs) in VolumeKind::ALL.into_iter().zip(&mut self.by_kind) {
            runs.ids.clear();
            runs.tiles.clear();
            runs.is_ordered = kind != VolumeKind::Light;
            runs.tallied_runs = 0;
            runs.tallied_pairs = 0;
        }
    }

    #[inline(always)]
    pub fn of_mut(&mut self, kind: VolumeKind) -> &mut RunList {
        &mut self.by_kind[kind as usize]
    }

    /// How many list entries the runs of one kind make. Known after [`SliceRuns::count`].
    pub fn pairs(&self, kind: VolumeKind) -> usize {
        self.by_kind[kind as usize].pairs
    }

    pub fn total_pairs(&self) -> usize {
        self.by_kind.iter().map(|runs| runs.pairs).sum()
    }

    /// The length of the longest list of one kind. Known after [`SliceRuns::pack`].
    pub fn longest(&self, kind: VolumeKind) -> usize {
        self.longest[kind as usize]
    }

    /// Measures the lists.
    pub fn count(&mut self, tile_count: usize, tally: &PairTally) {
        for runs in &mut self.by_kind {
            runs.count(tile_count, tally);
        }
    }

    /// Writes the slice's offsets and entries, after [`SliceRuns::count`].
    pub fn pack(&mut self, part: SlicePart) {
        let first_entry = part.first_entry as u32;
        if self.total_pairs() == 0 {
            self.longest = [0; 3];
            return part.offsets.fill([first_entry; 3]);
        }
        self.write_offsets(part.offsets, first_entry);
        for runs in self.by_kind.iter_mut().filter(|runs| runs.pairs > 0) {
            runs.write_entries(part.entries);
        }
    }

    /// Takes both running sums, and points each cursor at the start of its list.
    fn write_offsets(&mut self, offsets: &mut [[u32; 3]], first_entry: u32) {
        let mut lengths = [0u32; 3];
        let mut longest = [0; 3];
        let mut list_start = 0;
        let cursors = self.by_kind.each_mut().map(|runs| &mut runs.cursors[..offsets.len()]);
        for (tile, offsets) in offsets.iter_mut().enumerate() {
            for kind in 0..3 {
                lengths[kind] = lengths[kind].wrapping_add(cursors[kind][tile]);
                longest[kind] = longest[kind].max(lengths[kind]);
                offsets[kind] = first_entry + list_start;
                cursors[kind][tile] = list_start;
                list_start += lengths[kind];
            }
        }
        self.longest = longest.map(|length| length as usize);
    }
}
