//! What a frame held, and what it cost.

use crate::gpu::timer::PassTime;
use glam::UVec2;
use std::time::Instant;

macro_rules! stages {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// In the order in which they run.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in reports.
            pub fn name(self) -> &'static str {
                [$($word),*][self as usize]
            }
        }
    )*};
}

stages! {
    /// A part of the CPU's work on a frame.
    CpuStage {
        /// Moving objects and lights, and keeping the octree up.
        Animate = "animate",
        /// Planning the shadow atlas and culling its casters.
        Shadows = "shadows",
        /// All the work on probe captures.
        Probes = "probes",
        /// Listing the lights of a level of voxels.
        Voxels = "voxels",
        /// Culling and sorting objects.
        Cull = "cull",
        /// Building the cluster lists.
        Clusters = "clusters",
        /// Filling buffers.
        Upload = "upload",
        /// Recording and submitting passes.
        Encode = "encode",
    }

    /// A part of the GPU's work on a frame.
    GpuStage {
        /// Moving the records of lights and objects, bending meshes, and gathering the objects to draw.
        Upload = "upload",
        /// Drawing shadow tiles, or tracing shadow rays.
        Shadows = "shadows",
        /// Capturing and filtering probes and the environment.
        Probes = "probes",
        /// Voxelizing and lighting one level.
        Voxels = "voxels",
        /// Building the cluster lists, with `clusters.builder = gpu`.
        Clusters = "clusters",
        /// Culling objects and building the depth pyramid, with `culling = gpu` or `occlusion_culling`.
        Cull = "cull",
        /// The depth pre-pass.
        Prepass = "prepass",
        /// Narrowing the lists.
        Refine = "refine",
        /// Filtering the noise out of traced shadows.
        Denoise = "denoise",
        /// Storing the shape of each pixel's surface, for the next three.
        Surfaces = "surfaces",
        /// Ambient occlusion.
        Ao = "ao",
        /// Screen-space reflections.
        Ssr = "ssr",
        /// Tracing cones, and filtering their light.
        Cones = "cones",
        /// Lighting the fog volume.
        Fog = "fog",
        /// Lighting the smoke. Marching through it is a part of shading.
        Smoke = "smoke",
        /// Shading opaque surfaces and the background.
        Forward = "forward",
        /// Shading blended surfaces.
        Transparent = "transparent",
        /// Path tracing.
        Paths = "paths",
        /// Motion vectors and temporal anti-aliasing.
        Taa = "taa",
        /// Blurring for bloom.
        Bloom = "bloom",
        /// Metering, tone mapping and debug drawing.
        Post = "post",
    }
}

/// What a frame held and what it cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The size at which the scene was drawn, after `render_scale`.
    pub size: UVec2,
    /// Objects that passed culling. If the GPU culls, this and the next two are the latest counts that it has sent back,
    /// which are a frame or a few behind.
    pub objects_drawn: usize,
    /// Objects in view that `occlusion_culling` left out.
    pub objects_occluded: usize,
    /// Their triangles.
    pub triangles_drawn: usize,
    /// Those of the terrain, which `triangles_drawn` leaves out.
    pub terrain_triangles: usize,
    /// Draws of objects in the pre-pass and the forward passes.
    pub draw_calls: usize,
    /// Forward passes; more than one when the lights were too many for one.
    pub light_batches: u32,
    /// Threads that built the cluster lists.
    pub cluster_threads: usize,
    /// Shadow tiles drawn.
    pub shadow_views_drawn: usize,
    /// Lights in view that have a shadow map, or all the lights that have a traced shadow.
    pub shadowed_lights: usize,
    /// Lights in view that want a shadow, and for which the atlas has no room.
    pub unshadowed_lights: usize,
    /// Probes that have yet to be captured.
    pub probes_pending: usize,
    /// With `view = path-traced`, how many paths every pixel has had so far.
    pub path_samples: u32,
    /// The exposure in use, in stops.
    pub exposure_stops: f32,
    /// The bytes written to the device's buffers and textures since the frame before.
    pub uploaded_bytes: u64,
    /// Pipelines that the frame had to compile, or to wait for. Zero once
    /// [`Renderer::compile_pipelines`](super::Renderer::compile_pipelines) has finished.
    pub pipelines_compiled: usize,
    /// Bind groups that the frame had to make. Zero in a steady frame.
    pub bind_groups_made: usize,
    cpu_ms: [f64; CpuStage::ALL.len()],
}

impl FrameStats {
    /// A stage's time on the CPU.
    pub fn cpu_ms(&self, stage: CpuStage) -> f64 {
        self.cpu_ms[stage as usize]
    }
}

/// Shares the CPU's time out between the stages of a frame.
#[derive(Debug)]
pub struct CpuClock {
    lap_start: Instant,
    stage_ms: [f64; CpuStage::ALL.len()],
}

impl CpuClock {
    pub fn new() -> Self {
        Self { lap_start: Instant::now(), stage_ms: Default::default() }
    }

    /// Starts a lap, and charges the time since the last one to no stage.
    pub fn resume(&mut self) {
        self.lap_start = Instant::now();
    }

    /// Charges the time since the last lap to a stage.
    pub fn lap(&mut self, stage: CpuStage) {
        let now = Instant::now();
        self.stage_ms[stage as usize] += (now - self.lap_start).as_secs_f64() * 1e3;
        self.lap_start = now;
    }

    /// Statistics that hold these times, and as yet no counts.
    pub fn into_stats(self) -> FrameStats {
        FrameStats { cpu_ms: self.stage_ms, ..FrameStats::default() }
    }
}

/// What a frame cost on the GPU. Time in which several passes ran at once counts toward the one that ended first, so
/// the stages add up to no more than the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GpuTimes {
    stage_ms: [f64; GpuStage::ALL.len()],
    is_unmeasured: [bool; GpuStage::ALL.len()],
}

impl GpuTimes {
    /// A stage's time; zero if it had nothing to do, or could not be measured.
    pub fn ms(&self, stage: GpuStage) -> f64 {
        self.measured_ms(stage).unwrap_or(0.0)
    }

    /// A stage's time; zero if it had nothing to do. None if the driver gave no sound timestamps for one of its passes.
    pub fn measured_ms(&self, stage: GpuStage) -> Option<f64> {
        if self.is_unmeasured[stage as usize] { None } else { Some(self.stage_ms[stage as usize]) }
    }

    /// None if no pass was measured.
    pub(super) fn from_passes(passes: &[PassTime<GpuStage>]) -> Option<Self> {
        let mut times = Self::default();
        for pass in passes {
            match pass.ms {
                Some(ms) => times.stage_ms[pass.stage as usize] += ms,
                None => times.is_unmeasured[pass.stage as usize] = true,
            }
        }
        passes.iter().any(|pass| pass.ms.is_some()).then_some(times)
    }
}

/// Means over the pixels that a surface covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LightsPerPixel {
    /// The lights that the shading loop visits.
    pub evaluated: f64,
    /// The lights whose volume holds the surface point.
    pub reaching: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_with_an_unmeasured_pass_has_no_time_and_the_others_keep_theirs() {
        let pass = |stage, ms| PassTime { stage, ms };
        let passes = [pass(GpuStage::Bloom, Some(1.0)), pass(GpuStage::Bloom, None), pass(GpuStage::Post, Some(2.0))];
        let times = GpuTimes::from_passes(&passes).unwrap();
        let stages = [GpuStage::Bloom, GpuStage::Post, GpuStage::Fog];
        assert_eq!(stages.map(|stage| times.measured_ms(stage)), [None, Some(2.0), Some(0.0)]);
        assert_eq!(GpuTimes::from_passes(&[pass(GpuStage::Post, None)]), None);
    }
}
