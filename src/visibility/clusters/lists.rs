use super::ClusterGrid;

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
    pub(super) grid: ClusterGrid,
    /// Only grows; the first `word_count` are this frame's.
    pub(super) words: Vec<u32>,
    pub(super) word_count: usize,
    pub(super) in_view: [usize; 3],
    pub(super) pairs: [usize; 3],
    pub(super) longest: [usize; 3],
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

    /// The entries of one kind in all the lists, so most of them many times.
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
        self.words[list + 1..=3 * self.grid.stored_cluster_count()].iter_mut().for_each(|offset| *offset -= 1);
        self.word_count -= 1;
        self.pairs[kind as usize] -= 1;
        true
    }
}
