//! From a frame's raw timestamps to the time of each of its passes.
//!
//! Two things make that more than a subtraction. A driver may fail to write a timestamp, and a GPU may run several
//! passes at once: a tiled one shades the vertices of one pass while it shades the pixels of the pass before.

use std::ops::Range;

/// What Metal gives for a timestamp that it could not take.
const ERROR_TICK: u64 = u64::MAX;

/// When a pass began and ended, on the GPU's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Ticks {
    pub start: u64,
    pub end: u64,
}

impl Ticks {
    /// None unless both were written in this frame. `before` is what the same two queries held when last read, which
    /// they still hold if the driver skipped them.
    pub fn checked(self, before: Self) -> Option<Range<u64>> {
        let is_written = |tick: u64, old_tick: u64| tick != 0 && tick != ERROR_TICK && tick != old_tick;
        let is_sound =
            is_written(self.start, before.start) && is_written(self.end, before.end) && self.start <= self.end;
        is_sound.then_some(self.start..self.end)
    }
}

/// Shares a frame's ticks out between its passes. It keeps its memory from frame to frame.
#[derive(Debug, Default)]
pub struct TickSharer {
    /// The number and the ticks of each measured pass.
    by_end: Vec<(usize, Range<u64>)>,
    /// The spans that have been counted, in order. No two overlap.
    counted: Vec<Range<u64>>,
    shares: Vec<Option<u64>>,
}

impl TickSharer {
    /// The ticks that count toward each pass, or None for a pass that was not measured.
    ///
    /// A tick during which several passes ran counts once, toward the one that ends first. So the passes add up to the
    /// time for which the GPU was busy. If that is zero, or longer than the frame can have taken, the clock is wrong
    /// and no pass was measured.
    pub fn share_out(
        &mut self,
        passes: impl Iterator<Item = Option<Range<u64>>>,
        max_frame_ticks: u64,
    ) -> &[Option<u64>] {
        self.by_end.clear();
        self.counted.clear();
        self.shares.clear();
        for (index, pass) in passes.enumerate() {
            self.shares.push(None);
            self.by_end.extend(pass.map(|pass| (index, pass)));
        }
        self.by_end.sort_unstable_by_key(|(index, pass)| (pass.end, *index));
        self.counted.reserve(self.by_end.len());

        for (index, pass) in &self.by_end {
            let mut share = pass.end - pass.start;
            let mut merged = pass.clone();
            while let Some(overlapped) = self.counted.pop_if(|span| span.end > pass.start) {
                share -= overlapped.end - overlapped.start.max(pass.start);
                merged.start = merged.start.min(overlapped.start);
            }
            self.counted.push(merged);
            self.shares[*index] = Some(share);
        }

        let busy_ticks: u64 = self.shares.iter().flatten().sum();
        if !(1..=max_frame_ticks).contains(&busy_ticks) {
            self.shares.fill(None);
        }
        &self.shares
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::random::Random;

    fn shares_of(passes: &[(u64, u64)]) -> Vec<Option<u64>> {
        let checked = passes.iter().map(|&(start, end)| Ticks { start, end }.checked(Ticks::default()));
        TickSharer::default().share_out(checked, 1000).to_vec()
    }

    #[test]
    fn passes_in_a_row_keep_their_times_and_gaps_count_toward_none() {
        assert_eq!(shares_of(&[(100, 110), (110, 140), (200, 200), (300, 305)]), [10, 30, 0, 5].map(Some));
    }

    #[test]
    fn a_tick_that_passes_share_counts_toward_the_one_that_ends_first() {
        // As on a tiled GPU, where every pass begins at once.
        assert_eq!(shares_of(&[(100, 110), (101, 140), (102, 145)]), [10, 30, 5].map(Some));
        // Two short passes beside a long one.
        assert_eq!(shares_of(&[(100, 200), (110, 120), (150, 170)]), [70, 10, 20].map(Some));
    }

    #[test]
    fn zeros_error_values_and_ends_before_starts_are_not_times() {
        for bad in [(0, 0), (0, 150), (120, 0), (120, u64::MAX), (u64::MAX, u64::MAX), (u64::MAX, 150), (150, 120)] {
            assert_eq!(shares_of(&[(100, 110), bad, (160, 180)]), [Some(10), None, Some(20)], "{bad:?}");
        }
    }

    #[test]
    fn a_timestamp_left_over_from_an_earlier_frame_is_not_a_time() {
        let before = Ticks { start: 100, end: 110 };
        assert_eq!(before.checked(before), None);
        assert_eq!(Ticks { start: 100, end: 510 }.checked(before), None);
        assert_eq!(Ticks { start: 500, end: 510 }.checked(before), Some(500..510));
    }

    #[test]
    fn a_clock_that_stands_still_or_outruns_the_frame_measures_nothing() {
        assert_eq!(shares_of(&[(7, 7), (7, 7)]), [None, None]);
        assert_eq!(shares_of(&[(100, 110), (110, 1101)]), [None, None]);
        assert_eq!(shares_of(&[(1, u64::MAX - 1), (2, u64::MAX - 2)]), [None, None]);
    }

    #[test]
    fn the_shares_add_up_to_the_ticks_in_which_any_pass_ran() {
        let mut random = Random::new(1, 0);
        for _frame in 0..500 {
            let mut tick = |count: f32| 1 + random.between(0.0, count) as u64;
            let passes: Vec<_> = (0..8).map(|_| tick(100.0)).collect();
            let passes: Vec<_> = passes.into_iter().map(|start| (start, start + tick(30.0))).collect();
            let busy = (0..200).filter(|tick| passes.iter().any(|&(start, end)| (start..end).contains(tick))).count();
            assert_eq!(shares_of(&passes).into_iter().flatten().sum::<u64>(), busy as u64, "{passes:?}");
        }
    }
}
