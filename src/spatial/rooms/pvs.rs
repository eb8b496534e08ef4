use super::Cells;
use super::stabbing::{Flow, Gates};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The table takes the square of this in bits while it is made. With more cells, each is said to see all.
const MOST_CELLS: usize = 1 << 14;
/// The tests of one portal against another that all share. A cell that needs more than its share is said to see all.
const MOST_STEPS: usize = 1 << 26;

/// For each cell, its potentially visible set: every cell that a line from it can reach, and a few more.
#[derive(Clone, Debug)]
pub struct Pvs {
    /// Each row is the lengths of its runs of cells, hidden and visible in turn. A byte of 255 adds to the next.
    runs: Vec<u8>,
    row_starts: Vec<u32>,
    cell_count: u32,
}

impl Pvs {
    /// Follows the lines through every portal. `progress` is called from any thread with the cells done, and the total.
    pub fn new(cells: &Cells, progress: &(dyn Fn(usize, usize) + Sync)) -> Self {
        let count = cells.cells().len();
        let mut pvs = Self { runs: Vec::new(), row_starts: Vec::new(), cell_count: count as u32 };
        if count > MOST_CELLS {
            return pvs;
        }
        let (gates, done) = (Gates::new(cells), AtomicUsize::new(0));
        let most_steps = MOST_STEPS / (2 * cells.portals().len()).max(1);
        let row = |flow: &mut Flow, cell: usize| {
            let mut row = vec![0u64; count.div_ceil(64)];
            if !flow.reach_from(cell as u32, most_steps, |seen| row[seen as usize / 64] |= 1 << (seen % 64)) {
                row.fill(u64::MAX);
            }
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            row
        };
        let rows: Vec<_> = (0..count).into_par_iter().map_init(|| Flow::new(&gates), row).collect();

        let reaches = |from: usize, to: usize| rows[from][to / 64] >> (to % 64) & 1 == 1;
        pvs.row_starts.push(0);
        for from in 0..count {
            // Sight is mutual, so either cell's word is enough to rule a pair out.
            pvs.add_row((0..count).map(|to| reaches(from, to) && reaches(to, from)));
        }
        pvs
    }

    /// The cells that may be visible from a cell, in rising order.
    pub fn visible_from(&self, cell: u32) -> impl Iterator<Item = u32> {
        let row = self.row_starts.get(cell as usize..).and_then(|starts| starts.first_chunk());
        let bytes = row.map_or(&[][..], |&[start, end]| &self.runs[start as usize..end as usize]);
        let (mut at, mut is_visible) = (0, false);
        let runs = bytes.iter().flat_map(move |&length| {
            let run = at..at + if is_visible { u32::from(length) } else { 0 };
            (at, is_visible) = (at + u32::from(length), is_visible ^ (length < u8::MAX));
            run
        });
        runs.chain(0..if self.row_starts.is_empty() { self.cell_count } else { 0 })
    }

    /// Whether any line might join two cells.
    pub fn may_see(&self, from: u32, to: u32) -> bool {
        self.visible_from(from).any(|cell| cell == to)
    }

    /// The size of the table.
    pub fn bytes(&self) -> usize {
        self.runs.len() + size_of_val(&self.row_starts[..])
    }

    /// The hidden cells at the end of a row are left out.
    fn add_row(&mut self, row: impl Iterator<Item = bool>) {
        let (mut length, mut run_is_visible) = (0, false);
        for is_visible in row.chain([false]) {
            if is_visible != run_is_visible {
                self.runs.extend(std::iter::repeat_n(u8::MAX, length / 255).chain([(length % 255) as u8]));
                (length, run_is_visible) = (0, is_visible);
            }
            length += 1;
        }
        self.row_starts.push(self.runs.len() as u32);
    }
}
