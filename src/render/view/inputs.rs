use super::buffers::ViewBuffers;
use super::targets::Targets;
use crate::gpu::bindings::BindGroup;
use crate::render::gpu_scene::GpuScene;
use crate::render::plan::ViewPlan;
use crate::scene::{Scene, Settings};
use crate::visibility::{Draw, LiveScene};
use std::ops::Range;

/// All that a pass is given of a view that has been planned and uploaded.
///
/// The cluster lists are only in the buffers, so no pass can tell which processor put them there.
#[derive(Clone, Copy)]
pub struct ViewInputs<'a> {
    pub plan: &'a ViewPlan,
    pub live: &'a LiveScene,
    pub scene: &'a Scene,
    pub gpu_scene: &'a GpuScene,
    pub buffers: &'a ViewBuffers,
    pub targets: &'a Targets,
    pub camera_group: &'a BindGroup,
    pub lighting_group: &'a BindGroup,
    /// Opaque draws, and then alpha-masked ones. If the GPU culls, their instances are only candidates.
    pub opaque_draws: &'a [Draw],
    /// How many of `buffers.patches` the terrain is drawn with.
    pub patch_count: u32,
    /// From far to near.
    pub transparent_draws: &'a [Draw],
    /// For each transparent draw whose triangles are sorted, its part of `buffers.sorted_indices`.
    pub sorted_ranges: &'a [Option<Range<u32>>],
}

impl ViewInputs<'_> {
    pub fn settings(&self) -> &Settings {
        &self.plan.request.settings
    }

    /// The instances that one binding shows. That is all of them in any scene that the GPU can cull.
    pub fn first_instances(&self) -> Range<usize> {
        self.buffers.instances.part_from(0, self.gpu_scene.objects.per_page())
    }
}
