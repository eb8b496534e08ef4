use super::Shared;
use crate::gpu::Gpu;
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::pipeline::Program;
use crate::gpu::texture::Texture;
use crate::render::data::VolumeBuffers;
use crate::render::shaders::{SEGMENT_WORDS, Shader, TILE_SEGMENTS};
use crate::render::{GpuStage, Recorder};
use crate::scene::Settings;
use glam::UVec2;

/// The pool of refined lists has this many entries for each tile. A segment that finds it full keeps its cluster's.
const POOL_WORDS_PER_TILE: u64 = 256;

/// Where the refined data lies in the buffer of lists, after the clusters' own words.
#[derive(Clone, Copy, Debug, Default)]
pub struct RefinedLayout {
    pub tiles: UVec2,
    pub segments_start: u32,
    pub pool_start: u32,
    pub pool_end: u32,
}

impl RefinedLayout {
    /// None if not even the segments fit within `limit_bytes`.
    pub fn new(settings: &Settings, size: UVec2, cluster_words: usize, limit_bytes: u64) -> Option<Self> {
        let grid = UVec2::from_slice(&settings.cluster_grid);
        let pixels_per_step = grid * settings.cluster_refine_tile;
        let tiles = grid * ((size + pixels_per_step - 1) / pixels_per_step);
        let tile_count = u64::from(tiles.x) * u64::from(tiles.y);
        let pool_start = cluster_words as u64 + tile_count * u64::from(TILE_SEGMENTS * SEGMENT_WORDS);
        let pool_end = (pool_start + tile_count * POOL_WORDS_PER_TILE).min(limit_bytes / 4).min(1 << 30);
        (pool_start < pool_end).then_some(Self {
            tiles,
            segments_start: cluster_words as u32,
            pool_start: pool_start as u32,
            pool_end: pool_end as u32,
        })
    }
}

pub struct RefineInput<'a> {
    pub camera: &'a wgpu::BindGroup,
    pub shading: &'a GrowingBuffer,
    pub lists: &'a GrowingBuffer,
    pub volumes: &'a VolumeBuffers,
    pub depth: &'a Texture,
    pub tiles: UVec2,
}

#[derive(Debug)]
pub struct Refine {
    /// For a depth buffer of one sample, and of four.
    variants: [(Layout, Program); 2],
    pool_used: GrowingBuffer,
}

impl Refine {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let variants = [1, 4].map(|samples| {
            let slots = [
                Slot::Uniform,
                Slot::WritableStorage,
                Slot::Storage,
                Slot::Storage,
                Slot::Storage,
                Slot::Unfiltered(samples),
                Slot::WritableStorage,
            ];
            let layout = Layout::new(gpu, "refine", wgpu::ShaderStages::COMPUTE, &slots);
            let program = Program::new(
                gpu,
                "refine",
                Shader::Refine.source_for_samples(gpu, samples),
                &[Some(&shared.camera_layout), Some(&layout)],
            );
            (layout, program)
        });
        Self { variants, pool_used: GrowingBuffer::new(gpu, "refined pool counter", wgpu::BufferUsages::STORAGE) }
    }

    pub fn run(&self, recorder: &mut Recorder, input: RefineInput) {
        let RefineInput { camera, shading, lists, volumes, depth, tiles } = input;
        let (layout, program) = &self.variants[usize::from(depth.texture.sample_count() > 1)];
        let (lights, decals, probes) = (volumes.lights.binding(), volumes.decals.binding(), volumes.probes.binding());
        let group = layout.bind(
            &recorder.gpu,
            [shading.binding(), lists.binding(), lights, decals, probes, depth.binding(), self.pool_used.binding()],
        );
        recorder.encoder.clear_buffer(self.pool_used.buffer(), 0, None);
        for (entry, layers) in [("find_segments", 1), ("narrow_lists", TILE_SEGMENTS)] {
            let workgroups = ((tiles + 7) / 8).extend(layers);
            recorder.compute_pass(
                GpuStage::Refine,
                &program.compute(entry, Some(0)),
                &[(camera, &[0]), (&group, &[])],
                workgroups,
            );
        }
    }
}
