//! What the GPU needs in order to build a view's cluster lists, besides the lights' records and the lists' own buffer.

use crate::geometry::{OrientedBox, View};
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::readback::Counters;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::constants::SORT_DIGITS;
use crate::render::interface::records;
use crate::visibility::{ClusterGrid, LiveScene};
use glam::UVec2;
use wgpu::{BindingResource, BufferUsages};

#[derive(Debug)]
pub struct ListBuffers {
    pub build: GrowingBuffer,
    pub boxes: GrowingBuffer,
    pub slice_depths: GrowingBuffer,
    pub cluster_boxes: GrowingBuffer,
    /// The sort passes its pairs from one to the other. They start in the first, and end in the second.
    pub pairs: [GrowingBuffer; 2],
    pub digit_counts: GrowingBuffer,
    pub tree: GrowingBuffer,
    pub counts: Counters<records::ListCounts>,
    /// The revision of the volumes that `boxes` holds.
    boxes_revision: Option<u64>,
    /// Working memory.
    depths: Vec<[f32; 2]>,
}

/// All that the passes which build the lists are given.
pub struct ListInputs<'a> {
    pub build: records::ListBuild,
    /// Tiles across, tiles down, and slices with the extra one.
    pub stored_grid_size: glam::UVec3,
    pub buffers: &'a ListBuffers,
    pub cluster_words: &'a GrowingBuffer,
    pub camera_group: BindGroup,
    pub volumes_group: BindGroup,
}

impl ListBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        let storage = |label| GrowingBuffer::new(gpu, label, BufferUsages::STORAGE);
        Self {
            build: GrowingBuffer::new(gpu, "settings of the list builder", BufferUsages::UNIFORM),
            boxes: storage("boxes of decals and probes"),
            slice_depths: storage("slice depths"),
            cluster_boxes: storage("clusters around volumes"),
            pairs: [storage("keys of volumes"), storage("sorted volumes")],
            digit_counts: storage("counts of digits"),
            tree: storage("tree of volumes"),
            counts: Counters::new(gpu, "counts of the lists"),
            boxes_revision: None,
            depths: Vec::new(),
        }
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        build: records::ListBuild,
        live: &LiveScene,
        grid: &ClusterGrid,
        view: &View,
    ) -> Result<(), GpuError> {
        const NO_DEPTHS: [f32; 2] = [1.0, 0.0];
        self.build.write(gpu, &[build])?;
        self.depths.clear();
        // In a rehearsal there is no grid.
        self.depths
            .extend((0..grid.slice_depths().len()).map(|slice| grid.padded_slice(slice, view).unwrap_or(NO_DEPTHS)));
        self.slice_depths.write(gpu, &self.depths)?;

        if self.boxes_revision != Some(live.revisions().volumes) {
            let decals = live.scene().decals.iter().map(|decal| decal.volume);
            let probes = (0..live.scene().probes.len() as u32).map(|number| live.listed_probe(number).influence());
            self.boxes.write(gpu, &decals.chain(probes).map(record_of).collect::<Vec<_>>())?;
            self.boxes_revision = Some(live.revisions().volumes);
        }

        let pair_bytes = |count: usize| (count * size_of::<UVec2>()) as u64;
        for buffer in self.pairs.iter_mut().chain([&mut self.cluster_boxes]) {
            buffer.reserve_exact(gpu, pair_bytes(build.leaf_count()))?;
        }
        self.tree.reserve_exact(gpu, pair_bytes(build.tree_end as usize))?;
        let digit_count_words = SORT_DIGITS * (build.sort_block_count() + 1);
        self.digit_counts.reserve_exact(gpu, u64::from(digit_count_words) * size_of::<u32>() as u64)
    }

    pub fn bytes(&self) -> u64 {
        let buffers = [&self.boxes, &self.cluster_boxes, &self.digit_counts, &self.tree];
        buffers.into_iter().chain(&self.pairs).map(GrowingBuffer::bytes).sum()
    }
}

impl ListInputs<'_> {
    /// The pairs before the sort, for 0, or after it, for 1.
    pub fn pairs(&self, which: usize) -> BindingResource<'_> {
        self.buffers.pairs[which].binding_of::<UVec2>(0..self.build.leaf_count())
    }
}

fn record_of(volume: OrientedBox) -> records::BoxVolume {
    let half_axes = [0, 1, 2].map(|axis| volume.half_axes().col(axis).extend(0.0));
    records::BoxVolume { center: volume.center, padding: 0, half_axes }
}
