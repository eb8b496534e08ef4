//! Plans cluster lists that the GPU is to build. The CPU never sees the volumes, so it goes by what earlier builds found.
//!
//! ```text
//! | four offsets for each cluster | a list of everything | room for the clusters' own lists |
//!                                 everything_start       room_start                        room_end
//! ```

use super::summary::GpuSceneSummary;
use crate::geometry::View;
use crate::render::interface::constants::{LIST_ROW_WORDS, SORT_THREADS, TREE_WIDTH};
use crate::render::interface::records;
use crate::scene::{ListBuilder, Scene, Settings};
use crate::visibility::{ClusterBuilder, ClusterError, ClusterGrid, ClusterGridUniform, ListCounts, LiveScene};

/// The lists have at least this much room for each volume, and for each cluster, in words.
const MIN_WORDS_PER_VOLUME: usize = 8;
const MIN_WORDS_PER_CLUSTER: usize = 32;

/// Mesa's software driver ends a loop after 65,535 iterations, and a cluster with more volumes would take a thread past that.
const MAX_VOLUMES_IN_SOFTWARE: usize = 1 << 19;
/// From one frame to the next, a view is still like the last if it turns or zooms by less than this share of its height,
/// and moves by less than this share of the depths that the volumes span.
const MAX_STEP: f32 = 0.1;

#[derive(Clone, Debug, Default)]
pub struct GpuListPlanner {
    /// The latest that has come back.
    found: Option<records::ListCounts>,
    last_subject: Option<Subject>,
    /// Whether the latest plan's room follows from what builds like it have needed.
    is_room_known: bool,
}

/// All that can make the lists much longer from one frame to the next.
#[derive(Clone, Copy, Debug)]
struct Subject {
    view: View,
    grid_size: [u32; 3],
    volumes_revision: u64,
    ranges_revision: u64,
    /// Automatic slices are fitted once a build has found the volumes, and are thinner then.
    has_found_volumes: bool,
}

impl Subject {
    fn is_like(&self, last: &Self, depth_span: f32) -> bool {
        let zoom = (self.view.half_extent - last.view.half_extent).abs().max_element() / last.view.half_extent.y;
        let turn = self.view.forward.distance(last.view.forward) / last.view.half_extent.y.min(1.0);
        let travel = self.view.eye.distance(last.view.eye) / depth_span;
        let what = |it: &Self| (it.grid_size, it.volumes_revision, it.ranges_revision, it.has_found_volumes);
        what(self) == what(last) && [zoom, turn, travel].iter().all(|&step| step < MAX_STEP)
    }
}

pub fn builds_lists_on_gpu(scene: &Scene, summary: &GpuSceneSummary, settings: &Settings) -> bool {
    let max_volumes = if summary.cuts_long_loops { MAX_VOLUMES_IN_SOFTWARE } else { usize::MAX };
    settings.cluster_builder == ListBuilder::Gpu
        && !settings.draws_cpu_lists()
        && (1..=max_volumes).contains(&volume_count(scene))
}

fn volume_count(scene: &Scene) -> usize {
    scene.lights.len() + scene.decals.len() + scene.probes.len()
}

impl GpuListPlanner {
    pub fn note(&mut self, found: records::ListCounts) {
        self.found = Some(found);
    }

    /// If not, the latest plan's lists may find far too little room.
    pub fn is_room_known(&self) -> bool {
        self.is_room_known
    }

    /// What the latest build that has come back found.
    pub fn counts(&self) -> ListCounts {
        let found = self.found.unwrap_or_default();
        let widen = |counts: [u32; 3]| counts.map(|count| count as usize);
        ListCounts { in_view: widen(found.in_view), pairs: widen(found.pairs), longest: widen(found.longest) }
    }

    /// Has `builder` lay out the grid, and shares out a buffer of at most `max_words`.
    pub fn plan(
        &mut self,
        builder: &mut ClusterBuilder,
        live: &LiveScene,
        view: &View,
        settings: &Settings,
        max_words: usize,
    ) -> Result<records::ListBuild, ClusterError> {
        let [nearest, farthest] = self.occupied_depths(view);
        let grid =
            builder.lay_out_only(view, settings, [nearest, farthest.min(live.deepest_surface(view))], self.counts())?;

        let scene = live.scene();
        let volume_count = volume_count(scene);
        let everything_start = 4 * grid.stored_cluster_count();
        let room_start = everything_start + volume_count;
        let room_end = (room_start + self.room_words(volume_count, grid.stored_cluster_count(), max_words))
            .min(max_words)
            .min(ClusterBuilder::MAX_PAIRS)
            .max(room_start);

        let revisions = live.revisions();
        let subject = Subject {
            view: *view,
            grid_size: settings.cluster_grid,
            volumes_revision: revisions.volumes,
            ranges_revision: revisions.ranges,
            has_found_volumes: self.found.is_some_and(|found| found.in_view != [0; 3]),
        };
        let last_subject = self.last_subject.replace(subject);
        self.is_room_known =
            self.found.is_some() && last_subject.is_some_and(|last| subject.is_like(&last, farthest - nearest));

        let leaf_count = (volume_count as u32).next_multiple_of(SORT_THREADS);
        let twig_count = leaf_count / TREE_WIDTH;
        Ok(records::ListBuild {
            grid: ClusterGridUniform::new(grid, view).with_own_ends(),
            light_count: scene.lights.len() as u32,
            decal_count: scene.decals.len() as u32,
            volume_count: volume_count as u32,
            far: ClusterGrid::listed_depth(view, settings),
            everything_start: everything_start as u32,
            room_start: room_start as u32,
            room_end: room_end as u32,
            twigs_start: leaf_count,
            branches_start: leaf_count + twig_count,
            tree_end: leaf_count + twig_count + twig_count.div_ceil(TREE_WIDTH),
            ..Default::default()
        })
    }

    /// Twice what the latest build wanted, so that lists which grow slowly never find it full. Unless they need it, they
    /// leave half of the buffer to the refined lists.
    fn room_words(&self, volume_count: usize, cluster_count: usize, max_words: usize) -> usize {
        let guess = MIN_WORDS_PER_VOLUME * volume_count + MIN_WORDS_PER_CLUSTER * cluster_count;
        let wanted = self.found.map_or(0, |found| found.wanted_words());
        (2 * wanted).max(guess).min(max_words / 2).max(wanted + wanted / 4)
    }

    /// The nearest and the farthest depth of a volume in view. Until a build has found one, it is the whole view.
    fn occupied_depths(&self, view: &View) -> [f32; 2] {
        match self.found.filter(|found| found.in_view != [0; 3]) {
            Some(found) => [!found.inverted_nearest, found.farthest].map(|bits| view.near + f32::from_bits(bits)),
            None => [view.near, view.far],
        }
    }
}

impl records::ListCounts {
    pub fn wanted_words(&self) -> usize {
        self.wanted_rows as usize * LIST_ROW_WORDS as usize
    }
}

impl records::ListBuild {
    pub fn room_words(&self) -> usize {
        (self.room_end - self.room_start) as usize
    }

    /// The volumes, and as many more as fill the last block of the sort.
    pub fn leaf_count(&self) -> usize {
        self.twigs_start as usize
    }

    pub fn sort_block_count(&self) -> u32 {
        self.twigs_start / SORT_THREADS
    }
}
