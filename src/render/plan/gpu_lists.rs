//! Plans cluster lists that the GPU is to build. The CPU never sees the volumes, so it goes by what earlier builds found.
//!
//! ```text
//! | four offsets for each cluster | a list of everything | room for the clusters' own lists |
//!                                 everything_start       room_start                        room_end
//! ```

use crate::geometry::View;
use crate::render::interface::constants::{LIST_ROW_WORDS, SORT_THREADS, TREE_WIDTH};
use crate::render::interface::records;
use crate::scene::{ListBuilder, Scene, Settings};
use crate::visibility::{ClusterBuilder, ClusterError, ClusterGrid, ClusterGridUniform, ListCounts, LiveScene};

/// The first build has this much room for each volume, and for each cluster, in words.
const FIRST_WORDS_PER_VOLUME: usize = 8;
const FIRST_WORDS_PER_CLUSTER: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct GpuListPlanner {
    /// The latest that has come back.
    found: Option<records::ListCounts>,
    /// It only grows.
    room_words: usize,
}

/// `draw.bvh` shows the CPU's trees, and so has the CPU build the lists.
pub fn builds_lists_on_gpu(scene: &Scene, settings: &Settings) -> bool {
    settings.cluster_builder == ListBuilder::Gpu && !settings.draw_bvh && volume_count(scene) > 0
}

fn volume_count(scene: &Scene) -> usize {
    scene.lights.len() + scene.decals.len() + scene.probes.len()
}

impl GpuListPlanner {
    pub fn note(&mut self, found: records::ListCounts) {
        self.found = Some(found);
        // It grows before it is full, so that lists which grow slowly never find it so.
        let wanted_words = found.wanted_words();
        if 3 * wanted_words > 2 * self.room_words {
            self.room_words = 2 * wanted_words;
        }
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
        let first_room = FIRST_WORDS_PER_VOLUME * volume_count + FIRST_WORDS_PER_CLUSTER * grid.stored_cluster_count();
        self.room_words = self.room_words.max(first_room);
        let room_end = (room_start + self.room_words).min(max_words).min(ClusterBuilder::MAX_PAIRS).max(room_start);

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
