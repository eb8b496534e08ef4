//! Runs the front end for one view: culls its objects, and builds its cluster lists.

use super::gpu_lists::{GpuListPlanner, builds_lists_on_gpu};
use super::request::{Purpose, ViewRequest};
use super::shading::{fog_depths, view_features};
use super::summary::GpuSceneSummary;
use super::traced_shadows::traces_from_lists;
use super::view_plan::{ListBounds, ViewPlan};
use crate::render::interface::constants::FOG_SLICES;
use crate::render::interface::{Features, records};
use crate::render::stats::{CpuClock, CpuStage};
use crate::scene::{Culling, Lighting, ViewMode};
use crate::visibility::terrain::{Patch, TerrainView, select_patches};
use crate::visibility::{
    ClusterBuilder, ClusterError, ClusterGridUniform, DrawList, LiveScene, Sight, SmokeLists, TriangleOrder,
    VolumeKind, Volumes,
};

/// One entry of one cluster's list.
#[derive(Clone, Copy, Debug)]
pub struct ListEntry {
    pub cluster: usize,
    pub kind: VolumeKind,
    pub volume: u32,
}

/// Keeps its memory from frame to frame, and the results of the last plan.
#[derive(Debug, Default)]
pub struct ViewPlanner {
    sight: Sight,
    draws: DrawList,
    triangle_order: TriangleOrder,
    patches: Vec<Patch>,
    /// When the GPU builds the lists, this holds only their grid and their counts.
    clusters: ClusterBuilder,
    gpu_lists: GpuListPlanner,
    smoke: SmokeLists,
    omitted_entry: Option<ListEntry>,
}

impl ViewPlanner {
    pub fn plan(
        &mut self,
        live: &mut LiveScene,
        summary: &GpuSceneSummary,
        request: &ViewRequest,
        clock: &mut CpuClock,
    ) -> Result<ViewPlan, ClusterError> {
        if request.purpose != Purpose::Voxels {
            self.cull_objects(live, summary, request);
            self.choose_patches(live, request);
        }
        clock.lap(CpuStage::Cull);
        let lists = self.build_clusters(live, summary, request)?;
        clock.lap(CpuStage::Clusters);
        Ok(ViewPlan::new(live, summary, request, lists, self.draws.transparent()))
    }

    /// Which of a level's rooms were in sight.
    pub fn sight(&self) -> &Sight {
        &self.sight
    }

    pub fn draws(&self) -> &DrawList {
        &self.draws
    }

    pub fn triangle_order(&self) -> &TriangleOrder {
        &self.triangle_order
    }

    /// Those of the terrain.
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    pub fn clusters(&self) -> &ClusterBuilder {
        &self.clusters
    }

    pub fn smoke(&self) -> &SmokeLists {
        &self.smoke
    }

    /// The most bytes that the device can hold of cluster lists.
    pub fn limit_list_bytes(&mut self, max_bytes: u64) {
        self.clusters.limit_words(max_bytes as usize / size_of::<u32>());
    }

    /// Starts from another planner's automatic slices, which depend a little on earlier frames.
    pub fn continue_from(&mut self, other: &Self) {
        self.clusters.continue_from(&other.clusters);
        self.gpu_lists = other.gpu_lists.clone();
    }

    /// Takes what a build on the GPU has found.
    pub fn note_gpu_lists(&mut self, found: records::ListCounts) {
        self.gpu_lists.note(found);
        self.clusters.lists_mut().set_counts(self.gpu_lists.counts());
    }

    /// Whether the room of the latest plan's lists on the GPU follows from what builds like it have needed.
    pub fn is_list_room_known(&self) -> bool {
        self.gpu_lists.is_room_known()
    }

    /// For when the next scene has nothing to do with the last.
    pub fn forget_scene(&mut self) {
        self.draws.forget_scene();
        self.gpu_lists = GpuListPlanner::default();
    }

    /// Leaves an entry out of every later plan's lists, so that a test can prove that it would notice.
    pub fn omit_list_entry(&mut self, entry: Option<ListEntry>) {
        self.omitted_entry = entry;
    }

    fn cull_objects(&mut self, live: &LiveScene, summary: &GpuSceneSummary, request: &ViewRequest) {
        self.sight.look(live, request.culling_view(), &request.settings);
        self.sight.allow_for_fog(request.fog_columns(), FOG_SLICES, fog_depths(live, request));
        let wanted = |object| {
            let is_switched_on = request.settings.transparency || !live.is_see_through(object);
            is_switched_on && self.sight.sees_object(live, object)
        };
        if request.settings.culling == Culling::Gpu && summary.can_cull_objects {
            self.draws.fill_for_gpu(live, request.culling_view(), wanted);
        } else {
            self.draws.fill(live, request.culling_view(), wanted);
        }
        self.triangle_order.sort(live, request.culling_view(), &self.draws);
    }

    fn choose_patches(&mut self, live: &LiveScene, request: &ViewRequest) {
        self.patches.clear();
        if let Some(terrain) = &live.scene().terrain {
            let error_pixels = request.settings.terrain_error;
            let view = TerrainView { view: request.culling_view(), height_pixels: request.size.y, error_pixels };
            select_patches(terrain.field(), view, &mut self.patches);
        }
    }

    fn build_clusters(
        &mut self,
        live: &mut LiveScene,
        summary: &GpuSceneSummary,
        request: &ViewRequest,
    ) -> Result<ListBounds, ClusterError> {
        let ViewRequest { view, settings, .. } = request;
        if view_features(live.scene(), summary, request).contains(Features::SMOKE) {
            self.smoke.build(live.scene(), view, request.fog_columns(), FOG_SLICES)?;
        } else {
            self.smoke.clear();
        }
        let shows_grid = settings.draw_grid
            || settings.draws_cpu_lists()
            || matches!(settings.view, ViewMode::Slices | ViewMode::Depth);
        let traces_from_lists = summary.has_traced_shadows && traces_from_lists(live.scene(), settings);
        if settings.lighting == Lighting::BruteForce && !shows_grid && !traces_from_lists {
            // Brute force reads no list, so the grid is laid out and left empty.
            self.clusters.build(&mut Volumes::default(), view, settings, f32::INFINITY)?;
        } else if builds_lists_on_gpu(live.scene(), summary, settings) {
            return self.plan_gpu_lists(live, summary, request);
        } else if request.frozen_view.is_some() || self.smoke.layout().is_some() {
            // The frozen view has culled walls, so from here any room may be seen. Smoke is lit a little way past them.
            live.build_clusters_in(&Sight::default(), &mut self.clusters, view, settings)?;
        } else {
            live.build_clusters_in(&self.sight, &mut self.clusters, view, settings)?;
        }
        if let Some(ListEntry { cluster, kind, volume }) = self.omitted_entry {
            self.clusters.lists_mut().remove(cluster, kind, volume);
        }

        let lists = self.clusters.lists();
        Ok(ListBounds {
            grid: ClusterGridUniform::new(lists.grid(), view),
            max_words: lists.words().len(),
            max_entries: lists.total_pairs(),
            max_lights_per_cluster: lists.longest(VolumeKind::Light),
            smoke: self.smoke.layout(),
            smoke_words: self.smoke.words().len(),
            gpu_build: None,
        })
    }

    fn plan_gpu_lists(
        &mut self,
        live: &LiveScene,
        summary: &GpuSceneSummary,
        request: &ViewRequest,
    ) -> Result<ListBounds, ClusterError> {
        let smoke_words = self.smoke.words().len();
        let max_words = (summary.max_cluster_words as usize).saturating_sub(smoke_words);
        let build = self.gpu_lists.plan(&mut self.clusters, live, &request.view, &request.settings, max_words)?;
        Ok(ListBounds {
            grid: build.grid,
            max_words: build.room_end as usize,
            max_entries: (build.room_end - build.everything_start) as usize,
            max_lights_per_cluster: build.light_count as usize,
            smoke: self.smoke.layout(),
            smoke_words,
            gpu_build: Some(build),
        })
    }
}
