//! The steps of a build. `Stages::run` has them all on one screen.

use super::grid::ClusterGrid;
use super::lists::{ClusterLists, VolumeKind};
use super::sift::{SiftJob, WORDS_PER_JOB};
use super::slice::{SliceInput, SliceJob};
use super::tally::PairTally;
use super::threading::{LazyPool, Team};
use super::volumes::{VolumeSet, Volumes};
use crate::geometry::View;
use crate::scene::settings::Domain;
use crate::scene::{ClusterSource, Settings};
use std::time::Instant;

/// A gibibyte of list entries. Each entry stands for one *pair*: a cluster, and a volume that touches it.
const MAX_PAIRS: usize = 1 << 28;
/// Below this many volumes to check or rasterize, waking other threads takes longer than it saves.
const PARALLEL_FROM_VOLUMES: usize = 30_000;

/// Why no lists could be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterError {
    /// The lists would be too long to store.
    #[error(
        "the cluster lists would hold at least {pairs} entries, and the limit is {limit}; shorten the lights' ranges, or use a coarser `clusters.grid`"
    )]
    TooManyPairs {
        /// How many entries had been found when the build was given up.
        pairs: usize,
        /// How many there may be.
        limit: usize,
    },
    /// The grid has no clusters, or too many.
    #[error("`clusters.grid` must be {}", Domain::Grid)]
    BadGrid,
    /// The view holds nothing, or is not finite.
    #[error("the view must be finite, with its near plane before its far plane")]
    BadView,
}

/// When and where one slice was rasterized.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SliceTiming {
    pub slice: usize,
    pub thread: usize,
    pub start: Instant,
    pub end: Instant,
    pub entries: usize,
}

/// Tells the builder which volumes are hidden, such as those behind a level's walls.
pub(crate) trait Occlusion: Sync {
    /// If false, the builder does not ask about each volume.
    fn may_hide_volumes(&self) -> bool;

    /// Whether volume `id` of `set`, which holds volumes of this `kind`, may change a pixel.
    fn needs(&self, set: &VolumeSet, kind: VolumeKind, id: u32) -> bool;
}

struct NothingHidden;

impl Occlusion for NothingHidden {
    fn may_hide_volumes(&self) -> bool {
        false
    }

    fn needs(&self, _: &VolumeSet, _: VolumeKind, _: u32) -> bool {
        true
    }
}

/// Builds cluster lists. It keeps its memory, so that a frame no larger than an earlier one allocates nothing.
#[derive(Debug, Default)]
pub struct ClusterBuilder {
    stages: Stages,
    pool: LazyPool,
    threads_used: usize,
}

/// What each step of a build leaves for the next.
#[derive(Debug, Default)]
struct Stages {
    /// For each kind, one bit for each volume, set if it may be in view.
    candidates: [Vec<u64>; 3],
    /// The volumes that are in view, and their depths.
    sift_jobs: Vec<SiftJob>,
    /// For each slice, the runs of tiles that those volumes cover.
    slice_jobs: Vec<SliceJob>,
    lists: ClusterLists,
    /// The longest array that the device can take, if there is a device.
    max_words: Option<usize>,
}

impl ClusterBuilder {
    /// The limit on any device.
    #[cfg(feature = "render")]
    pub(crate) const MAX_PAIRS: usize = MAX_PAIRS;

    /// Lists, for each cluster of `view`, every volume that touches it, by the `clusters.*` and `threads` settings.
    ///
    /// Automatic slices end no farther than `deepest_surface`; pass infinity if that is not known.
    pub fn build(
        &mut self,
        volumes: &mut Volumes,
        view: &View,
        settings: &Settings,
        deepest_surface: f32,
    ) -> Result<&ClusterLists, ClusterError> {
        self.build_in(&NothingHidden, volumes, view, settings, deepest_surface)
    }

    /// As [`ClusterBuilder::build`], but leaves out the volumes that `occlusion` hides.
    pub(crate) fn build_in(
        &mut self,
        occlusion: &impl Occlusion,
        volumes: &mut Volumes,
        view: &View,
        settings: &Settings,
        deepest_surface: f32,
    ) -> Result<&ClusterLists, ClusterError> {
        check(view, settings)?;
        // This is one thread's work, so it comes before the others are woken.
        if settings.cluster_source == ClusterSource::Bvh {
            volumes.each_mut().into_iter().for_each(|set| set.renew_stale_trees());
        }
        let team = if self.is_worth_threads(volumes) { self.pool.wake(settings.threads) } else { Team::default() };
        self.threads_used = team.thread_count();
        self.stages.run(&team, occlusion, volumes, view, settings, deepest_surface)?;
        Ok(&self.stages.lists)
    }

    /// Lays out the grid for lists that the GPU will build. Automatic slices are fitted to the depths `occupied`.
    #[cfg(feature = "render")]
    pub(crate) fn lay_out_only(
        &mut self,
        view: &View,
        settings: &Settings,
        occupied: [f32; 2],
        counts: super::lists::ListCounts,
    ) -> Result<&ClusterGrid, ClusterError> {
        check(view, settings)?;
        self.threads_used = 1;
        self.stages.slice_jobs.clear();
        self.stages.lists.grid_mut().lay_out(view, settings, occupied);
        self.stages.lists.stand_in_for(counts);
        Ok(self.stages.lists.grid())
    }

    /// Every moving volume must be checked, and about as many volumes are in view as in the last build.
    fn is_worth_threads(&self, volumes: &Volumes) -> bool {
        let work = |kind| volumes.of(kind).moving_count() + self.stages.lists.in_view(kind);
        VolumeKind::ALL.into_iter().map(work).sum::<usize>() >= PARALLEL_FROM_VOLUMES
    }

    /// Starts the next build from another builder's automatic slices, which depend a little on earlier builds.
    pub(crate) fn continue_from(&mut self, other: &Self) {
        self.stages.lists = ClusterLists::default();
        self.stages.lists.grid_mut().keep_fit_of(other.lists().grid());
    }

    /// The lists of the last build.
    pub fn lists(&self) -> &ClusterLists {
        &self.stages.lists
    }

    /// When and where each slice of the last build was rasterized.
    pub(crate) fn slice_jobs(&self) -> impl Iterator<Item = SliceTiming> {
        self.stages.slice_jobs.iter().enumerate().filter_map(|(slice, job)| {
            let time = job.last_time()?;
            let entries = job.runs().total_pairs();
            Some(SliceTiming { slice, thread: time.thread, start: time.start, end: time.end, entries })
        })
    }

    /// How many threads shared the last build. Small builds use one, whatever the setting.
    pub fn threads_used(&self) -> usize {
        self.threads_used.max(1)
    }

    /// Makes later builds give up on lists whose array would be longer than this.
    #[cfg(feature = "render")]
    pub(crate) fn limit_words(&mut self, max_words: usize) {
        self.stages.max_words = Some(max_words);
    }

    #[cfg(feature = "render")]
    pub(crate) fn lists_mut(&mut self) -> &mut ClusterLists {
        &mut self.stages.lists
    }
}

fn check(view: &View, settings: &Settings) -> Result<(), ClusterError> {
    if !Domain::is_grid(settings.cluster_grid.map(f64::from)) {
        return Err(ClusterError::BadGrid);
    }
    if view.is_valid() { Ok(()) } else { Err(ClusterError::BadView) }
}

impl Stages {
    fn run(
        &mut self,
        team: &Team,
        occlusion: &impl Occlusion,
        volumes: &mut Volumes,
        view: &View,
        settings: &Settings,
        deepest_surface: f32,
    ) -> Result<(), ClusterError> {
        let culling_view = View { far: ClusterGrid::listed_depth(view, settings), ..*view };

        self.find_candidates(team, volumes, &culling_view, settings);
        if occlusion.may_hide_volumes() {
            self.drop_hidden(team, volumes, occlusion);
        }
        let [nearest, farthest] = self.sift(team, volumes, &culling_view, settings);
        self.lists.grid_mut().lay_out(view, settings, [nearest, farthest.min(deepest_surface)]);
        team.for_each(self.sift_jobs.iter_mut(), |job| job.bin(self.lists.grid(), view, settings));
        self.rasterize(team, volumes, view, settings)?;
        self.pack(team);
        Ok(())
    }

    /// Marks the volumes that may be in view: those that the BVHs find, or else all of them.
    fn find_candidates(&mut self, team: &Team, volumes: &mut Volumes, view: &View, settings: &Settings) {
        let frustum = view.frustum();
        for (set, candidates) in volumes.each_mut().into_iter().zip(&mut self.candidates) {
            let word_count = set.len().div_ceil(64);
            candidates.clear();
            if settings.cluster_source == ClusterSource::Bvh {
                candidates.resize(word_count, 0);
                // The overlay draws the trees as they are, so they have to be kept up for that.
                let may_scan = !settings.draw_bvh;
                set.mark_candidates(&frustum, may_scan, team, candidates);
            } else {
                candidates.resize(word_count, u64::MAX);
            }
        }
    }

    /// Clears the bit of each candidate that is hidden.
    fn drop_hidden(&mut self, team: &Team, volumes: &Volumes, occlusion: &impl Occlusion) {
        let jobs = VolumeKind::ALL.into_iter().zip(&mut self.candidates).flat_map(|(kind, words)| {
            words.chunks_mut(WORDS_PER_JOB).enumerate().map(move |(job, words)| (kind, job * WORDS_PER_JOB, words))
        });
        team.for_each(jobs, |(kind, first_word, words)| {
            for (word, bits) in (first_word..).zip(words) {
                let mut unchecked = *bits;
                while unchecked != 0 {
                    let bit = unchecked.trailing_zeros();
                    unchecked &= unchecked - 1;
                    let is_needed = occlusion.needs(volumes.of(kind), kind, 64 * word as u32 + bit);
                    *bits ^= u64::from(!is_needed) << bit;
                }
            }
        });
    }

    /// Tests each candidate against the frustum. Returns the nearest and the farthest depth of those in view.
    fn sift(&mut self, team: &Team, volumes: &Volumes, view: &View, settings: &Settings) -> [f32; 2] {
        let shares = VolumeKind::ALL.into_iter().zip(&self.candidates).flat_map(|(kind, words)| {
            let starts = (0..words.len()).step_by(WORDS_PER_JOB);
            starts.map(move |start| (kind, start..words.len().min(start + WORDS_PER_JOB)))
        });
        self.sift_jobs.resize_with(shares.clone().count(), SiftJob::default);
        for (job, (kind, words)) in self.sift_jobs.iter_mut().zip(shares) {
            job.assign(kind, words);
        }
        team.for_each(self.sift_jobs.iter_mut(), |job| {
            let kind = job.kind();
            job.run(volumes.of(kind), &self.candidates[kind as usize], view, settings);
        });

        let mut in_view = [0; 3];
        let mut nearest = f32::MAX;
        let mut farthest = f32::MIN;
        for job in &self.sift_jobs {
            for group in job.groups() {
                in_view[job.kind() as usize] += group.ids.len();
                nearest = nearest.min(group.nearest);
                farthest = farthest.max(group.farthest);
            }
        }
        self.lists.set_in_view(in_view);
        [nearest, farthest]
    }

    /// Finds, for each slice, the runs of tiles that each volume covers.
    fn rasterize(
        &mut self,
        team: &Team,
        volumes: &Volumes,
        view: &View,
        settings: &Settings,
    ) -> Result<(), ClusterError> {
        let grid = self.lists.grid();
        let offset_count = 3 * grid.stored_cluster_count() + 1;
        let limit = self.max_words.map_or(MAX_PAIRS, |words| words.saturating_sub(offset_count).min(MAX_PAIRS));
        let tally = PairTally::new(limit);
        self.slice_jobs.resize_with(grid.stored_slice_count(), SliceJob::default);
        let input = SliceInput { volumes, in_view: &self.sift_jobs, view, grid, settings, tally: &tally };
        // Far slices hold the most volumes, so they start first.
        let far_to_near = self.slice_jobs.iter_mut().enumerate().rev();
        team.for_each(far_to_near, |(slice, job)| job.run(slice, &input));
        if tally.is_past_limit() {
            self.lists = ClusterLists::default();
            return Err(ClusterError::TooManyPairs { pairs: tally.pairs(), limit });
        }
        Ok(())
    }

    /// Turns the runs into lists. Each slice knows how many entries it has, so each can write straight into its own
    /// part of the final array.
    fn pack(&mut self, team: &Team) {
        let pairs_by_kind = VolumeKind::ALL.map(|kind| self.slice_jobs.iter().map(|job| job.runs().pairs(kind)).sum());
        let mut unwritten = self.lists.make_room(pairs_by_kind);
        let far_to_near = self.slice_jobs.iter_mut().rev().map(|job| {
            let part = unwritten.split_off_last_slice(job.runs().total_pairs());
            (job, part)
        });
        team.for_each(far_to_near, |(job, part)| job.pack(part));

        let longest = |kind| self.slice_jobs.iter().map(|job| job.runs().longest(kind)).max().unwrap_or(0);
        self.lists.set_longest(VolumeKind::ALL.map(longest));
    }
}
