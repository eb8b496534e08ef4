//! Which passes a view needs, and with what features.

use super::gathered_frames::frames_to_gather;
use super::gpu_culling::GpuCulling;
use super::refined_layout::RefinedLayout;
use super::request::{Purpose, ViewRequest};
use super::shading::{shading_record, view_features};
use super::summary::GpuSceneSummary;
use super::traced_shadows::has_shadow_noise;
use crate::render::interface::{Features, records};
use crate::scene::{Lighting, ListBuilder, Scene, ViewMode};
use crate::visibility::{ClusterGridUniform, Draw, LiveScene, SmokeLayout};

/// Software adapters silently end a shader's loops after 65,535 iterations in all.
const MAX_LIGHTS_PER_BATCH: u64 = 16_384;
const MIN_LIGHTS_PER_BATCH: u64 = 64;
/// Brute force keeps a batch to about this many light-pixel pairs, so that no driver's watchdog fires.
pub const MAX_BRUTE_FORCE_PAIRS: u64 = 1 << 31;

/// All that a plan may know about a view's cluster lists. These are upper bounds and not lengths, so a builder that
/// cannot know the lengths, such as one on the GPU, can give its capacities.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListBounds {
    pub grid: ClusterGridUniform,
    /// Of the offsets and the lists together.
    pub max_words: usize,
    pub max_entries: usize,
    pub max_lights_per_cluster: usize,
    /// None if no smoke is in view.
    pub smoke: Option<SmokeLayout>,
    pub smoke_words: usize,
    /// None if the CPU has built the lists.
    pub gpu_build: Option<records::ListBuild>,
}

#[derive(Clone, Copy, Debug)]
pub struct ViewPlan {
    pub request: ViewRequest,
    /// The features that are the same for every material. They choose pipelines, so they must follow from the scene
    /// and the settings alone, and never from what is in view.
    pub features: Features,
    /// None if the CPU has built the lists.
    pub gpu_build: Option<records::ListBuild>,
    pub gpu_culling: Option<GpuCulling>,
    /// Whether the refine pass runs in this frame.
    pub is_refined: bool,
    /// Whether traced shadows are gathered over frames and filtered.
    pub has_shadow_noise: bool,
    pub shading: records::Shading,
    /// How many frames of this picture it takes to settle it.
    pub frames_to_gather: u32,
    /// The size of the buffer of lists, with the refine pass's part and then the smoke's.
    pub cluster_words: usize,
    /// More than one if a light list may be too long for a single pass.
    pub light_batches: u32,
    /// Whether pixels that no surface covers are opaque.
    pub has_background: bool,
    /// Whether any surface in view shows the opaque picture through itself.
    pub has_glass: bool,
}

impl ViewPlan {
    pub fn new(
        live: &LiveScene,
        summary: &GpuSceneSummary,
        request: &ViewRequest,
        lists: ListBounds,
        transparent_draws: &[Draw],
    ) -> Self {
        let scene = live.scene();
        let features = view_features(scene, summary, request);
        let refined = refined_layout(features, summary, request, lists);
        let batch_size = lights_per_batch(summary, request, lists);
        let is_glass = |draw: &Draw| scene.materials()[draw.material.index()].transmission > 0.0;
        let smoke_start = refined.map_or(lists.max_words, |refined| refined.pool_end as usize);
        let smoke = lists.smoke.unwrap_or_default();
        let frames_to_gather = frames_to_gather(&request.settings, summary, request.size);
        let shading = records::Shading {
            cone_count: request.settings.cones_count,
            is_gathered: (request.history.frames_at_rest() >= frames_to_gather).into(),
            smoke_start: smoke_start as u32,
            smoke_grid: smoke.grid,
            smoke_run_starts: smoke.run_starts,
            smoke_run_ends: smoke.run_ends,
            smoke_run_count: smoke.run_count,
            ..shading_record(live, summary, request, lists.grid, refined.unwrap_or_default(), batch_size)
        };
        Self {
            request: *request,
            features,
            gpu_build: lists.gpu_build,
            gpu_culling: GpuCulling::of(summary, request),
            is_refined: refined.is_some(),
            has_shadow_noise: features.contains(Features::PIXEL_SHADOWS)
                && has_shadow_noise(&request.settings, summary),
            shading,
            frames_to_gather,
            cluster_words: smoke_start + lists.smoke_words,
            light_batches: batch_count(scene, request, lists.max_lights_per_cluster, batch_size),
            has_background: match request.purpose {
                Purpose::Picture => scene.environment.background,
                Purpose::Probe => true,
                Purpose::CountingLights | Purpose::Voxels => false,
            },
            has_glass: transparent_draws.iter().any(is_glass),
        }
    }

    /// The plan of a view that needs every pass which some view of the scene may need.
    pub fn for_rehearsal(
        live: &LiveScene,
        summary: &GpuSceneSummary,
        request: &ViewRequest,
        transparent_draws: &[Draw],
    ) -> Self {
        let lists = ListBounds {
            max_entries: 1,
            smoke: Some(SmokeLayout { run_count: 1, ..SmokeLayout::default() }),
            gpu_build: (request.settings.cluster_builder == ListBuilder::Gpu).then(records::ListBuild::default),
            ..ListBounds::default()
        };
        let smallest_batch = match request.settings.lighting {
            Lighting::Clustered => MAX_LIGHTS_PER_BATCH,
            Lighting::BruteForce => MIN_LIGHTS_PER_BATCH,
        };
        Self {
            light_batches: if live.scene().lights.len() as u64 > smallest_batch { 2 } else { 1 },
            // A clip may yet give any of them transmission.
            has_glass: !transparent_draws.is_empty(),
            ..Self::new(live, summary, request, lists, transparent_draws)
        }
    }

    /// The same plan, now that the GPU has said how long its longest list of lights is.
    pub fn with_longest_list(self, scene: &Scene, longest: usize) -> Self {
        Self { light_batches: batch_count(scene, &self.request, longest, self.shading.batch_size), ..self }
    }

    pub fn has_smoke_in_view(&self) -> bool {
        self.shading.smoke_run_count > 0
    }

    pub fn has(&self, features: Features) -> bool {
        self.features.intersects(features)
    }
}

/// None if the lists are not to be refined.
fn refined_layout(
    features: Features,
    summary: &GpuSceneSummary,
    request: &ViewRequest,
    lists: ListBounds,
) -> Option<RefinedLayout> {
    if !features.contains(Features::REFINED) || lists.max_entries == 0 {
        return None;
    }
    let max_words = summary.max_cluster_words.saturating_sub(lists.smoke_words as u64);
    RefinedLayout::new(&request.settings, request.size, lists.max_words, max_words)
}

fn lights_per_batch(summary: &GpuSceneSummary, request: &ViewRequest, lists: ListBounds) -> u32 {
    // To count the batches, a frame would have to wait for the GPU's lists. A graphics card can do without any.
    if lists.gpu_build.is_some() && request.settings.lighting == Lighting::Clustered && !summary.cuts_long_loops {
        return crate::scene::limits::LIGHTS;
    }
    let affordable = match request.settings.lighting {
        Lighting::Clustered => MAX_LIGHTS_PER_BATCH,
        Lighting::BruteForce => MAX_BRUTE_FORCE_PAIRS / (u64::from(request.size.x) * u64::from(request.size.y)),
    };
    affordable.clamp(MIN_LIGHTS_PER_BATCH, MAX_LIGHTS_PER_BATCH) as u32
}

fn batch_count(scene: &Scene, request: &ViewRequest, longest_list: usize, batch_size: u32) -> u32 {
    if request.settings.view != ViewMode::Lit || request.purpose == Purpose::Voxels {
        return 1;
    }
    let longest_list = match request.settings.lighting {
        Lighting::Clustered => longest_list,
        Lighting::BruteForce => scene.lights.len(),
    };
    (longest_list as u32).div_ceil(batch_size).max(1)
}
