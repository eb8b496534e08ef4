//! The builder's output, laid out as the GPU reads it.

use super::grid::ClusterGrid;

/// The three things that a cluster lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolumeKind {
    /// Point and spot lights.
    Light,
    /// Decals.
    Decal,
    /// Reflection probes.
    Probe,
}

impl VolumeKind {
    /// In the order in which a cluster's lists are stored.
    pub const ALL: [Self; 3] = [Self::Light, Self::Decal, Self::Probe];
}

/// Every cluster's lists, in the one array that the GPU reads.
///
/// ```text
/// offsets: 3 for each cluster, and 1 more          entries
/// | lights 0 | decals 0 | probes 0 | lights 1 | .. | end || light ids | decal ids | probe ids | light ids | ..
/// ```
///
/// Each offset is where a list starts in the array, and so also where the one before it ends.
#[derive(Clone, Debug, Default)]
pub struct ClusterLists {
    grid: ClusterGrid,
    /// Only grows; the first `word_count` are this frame's.
    words: Vec<u32>,
    word_count: usize,
    // Each of these has one count for each `VolumeKind`.
    in_view: [usize; 3],
    pairs: [usize; 3],
    longest: [usize; 3],
}

impl ClusterLists {
    /// The grid that the lists were built for.
    pub fn grid(&self) -> &ClusterGrid {
        &self.grid
    }

    /// The volumes of one kind that may touch a cluster; empty for a cluster that does not exist.
    ///
    /// Cluster `(z * ny + y) * nx + x` has x = 0 at the left and y = 0 at the top. Decals and probes of one shape
    /// come in rising order. The order of lights is arbitrary, but the same for any number of threads.
    pub fn list(&self, cluster: usize, kind: VolumeKind) -> &[u32] {
        if cluster >= self.grid.stored_cluster_count() {
            return &[];
        }
        let offsets = &self.words[3 * cluster + kind as usize..];
        &self.words[offsets[0] as usize..offsets[1] as usize]
    }

    /// Every entry of one kind in all the lists. A volume comes once for each cluster that it touches.
    pub(crate) fn all_of(&self, kind: VolumeKind) -> impl Iterator<Item = u32> {
        (0..self.grid.stored_cluster_count()).flat_map(move |cluster| self.list(cluster, kind)).copied()
    }

    /// The whole array, ready to upload.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.word_count]
    }

    /// How many volumes of a kind passed the frustum test.
    pub fn in_view(&self, kind: VolumeKind) -> usize {
        self.in_view[kind as usize]
    }

    /// The total length of the lists of a kind.
    pub fn pairs(&self, kind: VolumeKind) -> usize {
        self.pairs[kind as usize]
    }

    /// The total length of all lists.
    pub(crate) fn total_pairs(&self) -> usize {
        self.pairs.iter().sum()
    }

    /// The length of the longest list of a kind.
    pub fn longest(&self, kind: VolumeKind) -> usize {
        self.longest[kind as usize]
    }

    /// Takes one entry out of a list, to find out what a missed overlap would look like.
    /// Returns whether it was there.
    #[cfg(feature = "render")]
    pub(crate) fn remove(&mut self, cluster: usize, kind: VolumeKind, volume: u32) -> bool {
        let Some(position) = self.list(cluster, kind).iter().position(|&id| id == volume) else { return false };
        let list = 3 * cluster + kind as usize;
        self.words.remove(self.words[list] as usize + position);
        for later_offset in &mut self.words[list + 1..=3 * self.grid.stored_cluster_count()] {
            *later_offset -= 1;
        }
        self.word_count -= 1;
        self.pairs[kind as usize] -= 1;
        true
    }

    /// Leaves every list empty, and takes the counts of lists that lie on the GPU.
    #[cfg(feature = "render")]
    pub(super) fn stand_in_for(&mut self, counts: ListCounts) {
        let room = self.make_room([0; 3]);
        room.offsets.fill([room.first_entry as u32; 3]);
        self.set_counts(counts);
    }

    #[cfg(feature = "render")]
    pub(crate) fn set_counts(&mut self, counts: ListCounts) {
        self.in_view = counts.in_view;
        self.pairs = counts.pairs;
        self.longest = counts.longest;
    }

    /// These lists, filled from an array in which each cluster has four offsets, and its entries lie anywhere.
    ///
    /// Clusters may share entries there, and each gets a copy here. If that makes too many, the error is their count.
    #[cfg(feature = "render")]
    pub(crate) fn filled_from(&self, scattered: &[u32], max_pairs: usize) -> Result<Self, usize> {
        let cluster_count = self.grid.stored_cluster_count();
        let clusters = &scattered.as_chunks::<4>().0[..cluster_count];
        let pair_count = clusters.iter().map(|offsets| offsets[3].saturating_sub(offsets[0]) as usize).sum();
        if pair_count > max_pairs {
            return Err(pair_count);
        }
        let mut words = vec![0; 3 * cluster_count + 1];
        let mut pairs = [0; 3];
        let mut longest = [0; 3];
        for (cluster, offsets) in clusters.iter().enumerate() {
            for kind in 0..3 {
                let list = scattered.get(offsets[kind] as usize..offsets[kind + 1] as usize).unwrap_or_default();
                words[3 * cluster + kind] = words.len() as u32;
                words.extend(list);
                pairs[kind] += list.len();
                longest[kind] = longest[kind].max(list.len());
            }
        }
        words[3 * cluster_count] = words.len() as u32;
        Ok(Self { grid: self.grid.clone(), word_count: words.len(), words, in_view: self.in_view, pairs, longest })
    }

    pub(super) fn grid_mut(&mut self) -> &mut ClusterGrid {
        &mut self.grid
    }

    pub(super) fn set_in_view(&mut self, count_by_kind: [usize; 3]) {
        self.in_view = count_by_kind;
    }

    pub(super) fn set_longest(&mut self, length_by_kind: [usize; 3]) {
        self.longest = length_by_kind;
    }

    /// Sizes the array for the grid and for this many entries of each kind. The caller must fill all that it returns.
    pub(super) fn make_room(&mut self, pairs_by_kind: [usize; 3]) -> Unwritten<'_> {
        self.pairs = pairs_by_kind;
        let pairs = self.total_pairs();
        let first_entry = 3 * self.grid.stored_cluster_count() + 1;
        self.word_count = first_entry + pairs;
        if self.words.len() < self.word_count {
            // With room to spare, so that a slowly growing scene seldom allocates.
            self.words.resize(self.word_count + pairs / 2, 0);
        }
        // The final offset belongs to no cluster: it says where the last list ends.
        self.words[first_entry - 1] = self.word_count as u32;
        let (offsets, entries) = self.words[..self.word_count].split_at_mut(first_entry);
        Unwritten { offsets: offsets.as_chunks_mut().0, entries, first_entry, tile_count: self.grid.tile_count() }
    }
}

/// What is known on the CPU of lists that the GPU has built. Each array has one count for each [`VolumeKind`].
#[cfg(feature = "render")]
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ListCounts {
    pub in_view: [usize; 3],
    pub pairs: [usize; 3],
    pub longest: [usize; 3],
}

/// The part of the array that has not yet been handed out to a slice.
pub(super) struct Unwritten<'a> {
    offsets: &'a mut [[u32; 3]],
    entries: &'a mut [u32],
    /// Where `entries` starts in the whole array.
    first_entry: usize,
    tile_count: usize,
}

/// The part of the array that one slice fills.
pub(super) struct SlicePart<'a> {
    /// For each tile, where its list of each kind starts in the whole array.
    pub offsets: &'a mut [[u32; 3]],
    pub entries: &'a mut [u32],
    /// Where `entries` starts in the whole array.
    pub first_entry: usize,
}

impl<'a> Unwritten<'a> {
    /// Hands out the part of the farthest slice that is left, which has `entry_count` entries.
    pub fn split_off_last_slice(&mut self, entry_count: usize) -> SlicePart<'a> {
        let offsets_start = self.offsets.len() - self.tile_count;
        let entries_start = self.entries.len() - entry_count;
        SlicePart {
            offsets: self.offsets.split_off_mut(offsets_start..).unwrap_or_default(),
            entries: self.entries.split_off_mut(entries_start..).unwrap_or_default(),
            first_entry: self.first_entry + entries_start,
        }
    }
}
