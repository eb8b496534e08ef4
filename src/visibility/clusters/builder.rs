use super::lanes::dispatch;
use super::sift::{Sift, SiftJob, WORDS_PER_JOB};
use super::slice::{SliceInput, SliceJob};
use super::{ClusterLists, VolumeKind, Volumes};
use crate::geometry::View;
use crate::scene::settings::Domain;
use crate::scene::{ClusterMethod, ClusterSource, Settings};
use crate::visibility::Sight;
use rayon::prelude::*;
use std::sync::Mutex;
use std::time::Instant;

/// A gibibyte of list entries.
const MAX_PAIRS: usize = 1 << 28;
/// Below this many volumes to check or rasterize, waking other threads takes longer than it saves.
const PARALLEL_FROM_VOLUMES: usize = 30_000;

/// Why no lists could be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterError {
    /// The lists would be too long to store.
    #[error(
        "the cluster lists would hold {pairs} entries, and the limit is {limit}; shorten the lights' ranges, or use a coarser `clusters.grid`"
    )]
    TooManyPairs {
        /// How many entries there would be.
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

/// Builds cluster lists. It keeps its memory, so that a frame no larger than an earlier one allocates nothing.
#[derive(Debug, Default)]
pub struct ClusterBuilder {
    stages: Stages,
    /// With the `threads` setting that it was made for.
    pool: Option<(u32, Option<rayon::ThreadPool>)>,
}

#[derive(Debug, Default)]
struct Stages {
    candidates: [Vec<u64>; 3],
    sift_jobs: Vec<SiftJob>,
    slice_jobs: Vec<SliceJob>,
    lists: ClusterLists,
    in_parallel: bool,
}

impl ClusterBuilder {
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
        self.build_in(&Sight::default(), volumes, view, settings, deepest_surface)
    }

    /// Leaves out the volumes that reach nothing in sight.
    pub(crate) fn build_in(
        &mut self,
        sight: &Sight,
        volumes: &mut Volumes,
        view: &View,
        settings: &Settings,
        deepest_surface: f32,
    ) -> Result<&ClusterLists, ClusterError> {
        if !Domain::is_grid(settings.cluster_grid.map(f64::from)) {
            return Err(ClusterError::BadGrid);
        }
        if !view.is_valid() {
            return Err(ClusterError::BadView);
        }
        let work = |kind| volumes.of(kind).trees.moving_count() + self.stages.lists.in_view(kind);
        let is_worth_threads = VolumeKind::ALL.into_iter().map(work).sum::<usize>() >= PARALLEL_FROM_VOLUMES;
        if is_worth_threads && self.pool.as_ref().is_none_or(|(threads, _)| *threads != settings.threads) {
            // If the system has no threads to give, this one does the work.
            let pool = || rayon::ThreadPoolBuilder::new().num_threads(settings.threads as usize).build().ok();
            self.pool = Some((settings.threads, (settings.threads != 1).then(pool).flatten()));
        }
        let pool = self.pool.as_ref().and_then(|(_, pool)| pool.as_ref()).filter(|_| is_worth_threads);
        self.stages.in_parallel = pool.is_some();
        let mut run = || self.stages.run(sight, volumes, view, settings, deepest_surface);
        match pool {
            Some(pool) => pool.install(run),
            None => run(),
        }?;
        Ok(&self.stages.lists)
    }

    /// The lists of the last build.
    pub fn lists(&self) -> &ClusterLists {
        &self.stages.lists
    }

    /// The jobs of the last build.
    pub(crate) fn slice_jobs(&self) -> impl Iterator<Item = SliceTiming> {
        self.stages.slice_jobs.iter().enumerate().filter_map(|(slice, job)| {
            let (thread, [start, end]) = job.ran?;
            Some(SliceTiming { slice, thread, start, end, entries: job.pairs.iter().sum() })
        })
    }

    /// How many threads shared the last build. Small builds use one, whatever the setting.
    pub fn threads_used(&self) -> usize {
        let pool = self.pool.as_ref().and_then(|(_, pool)| pool.as_ref()).filter(|_| self.stages.in_parallel);
        pool.map_or(1, rayon::ThreadPool::current_num_threads)
    }

    #[cfg(feature = "render")]
    pub(crate) fn lists_mut(&mut self) -> &mut ClusterLists {
        &mut self.stages.lists
    }
}

impl Stages {
    fn run(
        &mut self,
        sight: &Sight,
        volumes: &mut Volumes,
        view: &View,
        settings: &Settings,
        deepest_surface: f32,
    ) -> Result<(), ClusterError> {
        // Slices that were asked to pass the far plane are filled all the same.
        let reach = View { far: view.far.max(settings.cluster_far.fixed().unwrap_or(view.far)), ..*view };
        self.find_candidates(volumes, &reach, settings);
        if sight.hides_rooms() {
            self.drop_hidden(volumes, sight);
        }
        let [nearest, farthest] = self.sift(volumes, &reach, settings);
        self.lists.grid.lay_out(view, settings, [nearest, farthest.min(deepest_surface)]);
        self.rasterize(volumes, view, settings);
        self.pack().inspect_err(|_| self.lists = ClusterLists::default())
    }

    fn find_candidates(&mut self, volumes: &mut Volumes, view: &View, settings: &Settings) {
        let frustum = view.frustum();
        for (set, candidates) in volumes.each_mut().into_iter().zip(&mut self.candidates) {
            let use_trees = settings.cluster_source == ClusterSource::Bvh;
            candidates.clear();
            candidates.resize(set.len().div_ceil(64), if use_trees { 0 } else { u64::MAX });
            if use_trees {
                set.rebuild_trees_if_stale();
                set.trees.find(&set.balls, &frustum, self.in_parallel, candidates);
            }
        }
    }

    fn drop_hidden(&mut self, volumes: &Volumes, sight: &Sight) {
        let jobs = VolumeKind::ALL.into_iter().zip(&mut self.candidates).flat_map(|(kind, bits)| {
            bits.chunks_mut(WORDS_PER_JOB).enumerate().map(move |(job, words)| (kind, job * WORDS_PER_JOB, words))
        });
        for_each(self.in_parallel, jobs, |(kind, first_word, words)| {
            for (word, bits) in (first_word..).zip(words) {
                let mut left = *bits;
                while let Some(bit) = (left != 0).then(|| left.trailing_zeros()) {
                    left &= left - 1;
                    let is_needed = sight.needs(volumes.of(kind), kind, 64 * word as u32 + bit);
                    *bits ^= u64::from(!is_needed) << bit;
                }
            }
        });
    }

    /// Returns the nearest and farthest depth of any volume in view.
    fn sift(&mut self, volumes: &Volumes, view: &View, settings: &Settings) -> [f32; 2] {
        let ranges = self.candidates.iter().enumerate().flat_map(|(kind, bits)| {
            (0..bits.len())
                .step_by(WORDS_PER_JOB)
                .map(move |start| (kind, start..bits.len().min(start + WORDS_PER_JOB)))
        });
        self.sift_jobs.resize_with(ranges.clone().count(), SiftJob::default);
        self.sift_jobs.iter_mut().zip(ranges).for_each(|(job, range)| (job.kind, job.words) = range);
        for_each(self.in_parallel, self.sift_jobs.iter_mut(), |job| {
            let (set, candidates) = (volumes.of(VolumeKind::ALL[job.kind]), &self.candidates[job.kind]);
            dispatch(settings.cluster_simd, Sift { job, set, candidates, view });
        });

        let mut depths = [f32::MAX, f32::MIN];
        self.lists.in_view = [0; 3];
        for job in &self.sift_jobs {
            for group in &job.by_shape {
                self.lists.in_view[job.kind] += group.ids.len();
                depths = [depths[0].min(group.depths[0]), depths[1].max(group.depths[1])];
            }
        }
        depths
    }

    fn rasterize(&mut self, volumes: &Volumes, view: &View, settings: &Settings) {
        let [columns, rows, slices] = settings.cluster_grid;
        self.slice_jobs.resize_with(slices as usize + 1, SliceJob::default);
        for (slice, job) in self.slice_jobs.iter_mut().enumerate() {
            job.depths = self.lists.grid.padded_slice(slice, view);
        }
        let is_tight = settings.cluster_method == ClusterMethod::Tight;
        let input = SliceInput {
            volumes,
            in_view: &self.sift_jobs,
            view,
            tiles: [columns, rows],
            is_tight,
            allows_simd: settings.cluster_simd,
        };
        for_each(self.in_parallel, self.slice_jobs.iter_mut().rev(), |job| {
            let start = Instant::now();
            job.run(&input);
            job.ran = Some((rayon::current_thread_index().unwrap_or(0), [start, Instant::now()]));
        });
    }

    fn pack(&mut self) -> Result<(), ClusterError> {
        let lists = &mut self.lists;
        lists.pairs = [0, 1, 2].map(|kind| self.slice_jobs.iter().map(|job| job.pairs[kind]).sum());
        let pairs = lists.total_pairs();
        if pairs > MAX_PAIRS {
            return Err(ClusterError::TooManyPairs { pairs, limit: MAX_PAIRS });
        }
        let first_entry = 3 * lists.grid.stored_cluster_count() + 1;
        lists.word_count = first_entry + pairs;
        if lists.words.len() < lists.word_count {
            lists.words.resize(lists.word_count + pairs / 2, 0);
        }
        lists.words[first_entry - 1] = lists.word_count as u32;
        let (offsets, mut entries) = lists.words[..lists.word_count].split_at_mut(first_entry);
        let offsets = offsets.as_chunks_mut().0.chunks_mut(lists.grid.tile_count());
        let parts = self.slice_jobs.iter_mut().zip(offsets).rev().map(|(job, offsets)| {
            let start = entries.len() - job.pairs.iter().sum::<usize>();
            (job, offsets, entries.split_off_mut(start..).unwrap_or_default(), first_entry + start)
        });
        for_each(self.in_parallel, parts, |(job, offsets, entries, first_word)| job.pack(offsets, entries, first_word));
        lists.longest = [0, 1, 2].map(|kind| self.slice_jobs.iter().map(|job| job.longest[kind]).max().unwrap_or(0));
        Ok(())
    }
}

/// Threads take the jobs in the order given. Far slices hold the most, so they go first and the rest fill the gaps.
fn for_each<T>(in_parallel: bool, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    if !in_parallel {
        return jobs.for_each(work);
    }
    let queue = Mutex::new(jobs);
    let take_all = |_| std::iter::from_fn(|| queue.lock().ok()?.next()).for_each(&work);
    (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(take_all);
}

pub(super) fn join(in_parallel: bool, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if in_parallel {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}
