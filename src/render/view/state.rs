//! Takes a view through its first two steps, plan and upload, and keeps what it last drew.

use super::buffers::{ViewBuffers, bind_camera};
use super::inputs::ViewInputs;
use super::list_buffers::ListInputs;
use super::targets::{LaterUses, PixelShadows, TargetCache, Targets};
use crate::gpu::bindings::BindGroup;
use crate::gpu::readback::read_buffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::error::RenderError;
use crate::render::gpu_scene::GpuScene;
use crate::render::interface::{Context, records};
use crate::render::plan::{ViewPlan, ViewPlanner, ViewRequest, screen_record};
use crate::render::stats::CpuClock;
use crate::visibility::{ClusterBuilder, ClusterError, ClusterLists, LiveScene, Revisions};

#[derive(Debug)]
pub struct ViewState {
    planner: ViewPlanner,
    buffers: ViewBuffers,
    target_cache: TargetCache,
    keeps_depth: bool,
    history: Option<History>,
}

/// The view's latest frame. It stays until the next one has been planned, so that a plan can draw on the one before.
#[derive(Debug)]
struct History {
    plan: ViewPlan,
    targets: Targets,
    camera_group: BindGroup,
    lighting_group: BindGroup,
    /// The state of the scene that the draws and the bind groups refer to. None once another plan has replaced the draws.
    revisions: Option<Revisions>,
}

impl ViewState {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            planner: ViewPlanner::default(),
            buffers: ViewBuffers::new(gpu),
            target_cache: TargetCache::default(),
            keeps_depth: false,
            history: None,
        }
    }

    /// Says whether anything will read the depth once the view has been drawn. At first, nothing does.
    pub fn keep_depth(&mut self, keeps_depth: bool) {
        self.keeps_depth = keeps_depth;
    }

    pub fn plan(
        &mut self,
        gpu: &Gpu,
        live: &mut LiveScene,
        gpu_scene: &GpuScene,
        request: &ViewRequest,
        clock: &mut CpuClock,
    ) -> Result<ViewPlan, RenderError> {
        if let Some(history) = &mut self.history {
            history.revisions = None;
        }
        self.receive_counts();
        let max_bytes = self.buffers.cluster_words.max_bytes();
        self.planner.limit_list_bytes(max_bytes);
        match self.planner.plan(live, &gpu_scene.summary(gpu), request, clock) {
            // A limit below the builder's own is the device's.
            Err(ClusterError::TooManyPairs { pairs, limit }) if limit < ClusterBuilder::MAX_PAIRS => {
                let needed = max_bytes + ((pairs - limit) * size_of::<u32>()) as u64;
                let what = "the cluster lists found so far, in bytes,".into();
                Err(GpuError::TooLarge { what, needed, limit: max_bytes }.into())
            }
            outcome => Ok(outcome?),
        }
    }

    /// Every frame of a view writes the same buffers, so its last frame must have been submitted.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        plan: &ViewPlan,
        live: &LiveScene,
        gpu_scene: &GpuScene,
    ) -> Result<(), GpuError> {
        self.buffers.upload(gpu, plan, &self.planner, live, gpu_scene)
    }

    /// After the upload. None unless the GPU is to build the lists.
    pub fn list_inputs(&self, context: &Context, plan: &ViewPlan, gpu_scene: &GpuScene) -> Option<ListInputs<'_>> {
        self.buffers.list_inputs(context, plan, gpu_scene)
    }

    /// After the upload. It finds the view's targets, and binds all that its passes share.
    pub fn bind<'a>(
        &'a mut self,
        context: &Context,
        plan: ViewPlan,
        live: &'a LiveScene,
        gpu_scene: &'a GpuScene,
    ) -> Result<ViewInputs<'a>, GpuError> {
        let has_transparent_pass = !self.planner.draws().transparent().is_empty();
        let later_uses = LaterUses { has_transparent_pass, keeps_depth: self.keeps_depth };
        let targets = self.target_cache.targets_for(&context.gpu, &plan, later_uses)?;
        if targets.screen.is_some() {
            let last = self.last_plan().map(|last| &last.request);
            let record = screen_record(live, &plan.request, last);
            self.buffers.screen.write(&context.gpu, &[record])?;
        }
        let pixel_shadows = targets.pixel_shadows.as_ref().map(PixelShadows::finished);
        let history = self.history.insert(History {
            plan,
            camera_group: bind_camera(context, self.buffers.camera.binding(), gpu_scene),
            lighting_group: self.buffers.bind_lighting(context, gpu_scene, &targets, pixel_shadows),
            targets,
            revisions: Some(live.revisions()),
        });
        Ok(history.inputs(&self.planner, &self.buffers, live, gpu_scene))
    }

    /// The inputs of the latest frame, for drawing more of it. None if the scene has been changed under them.
    pub fn last_inputs<'a>(&'a self, live: &'a LiveScene, gpu_scene: &'a GpuScene) -> Option<ViewInputs<'a>> {
        let history = self.history.as_ref()?;
        let is_current = history.revisions?.has_same_items_as(&live.revisions());
        is_current.then(|| history.inputs(&self.planner, &self.buffers, live, gpu_scene))
    }

    /// The inputs of the latest frame without its draws, which may name what the scene no longer has.
    pub fn last_picture<'a>(&'a self, live: &'a LiveScene, gpu_scene: &'a GpuScene) -> Option<ViewInputs<'a>> {
        let inputs = self.history.as_ref()?.inputs(&self.planner, &self.buffers, live, gpu_scene);
        Some(ViewInputs { opaque_draws: &[], transparent_draws: &[], ..inputs })
    }

    /// Whether the latest frame had this one's size and settings, and the same items.
    pub fn is_like_last(&self, request: &ViewRequest, live: &LiveScene) -> bool {
        self.history.as_ref().is_some_and(|History { plan, revisions, .. }| {
            let has_same_items = revisions.is_some_and(|revisions| revisions.has_same_items_as(&live.revisions()));
            has_same_items && plan.request.size == request.size && plan.request.settings == request.settings
        })
    }

    pub fn last_plan(&self) -> Option<&ViewPlan> {
        self.history.as_ref().map(|history| &history.plan)
    }

    pub fn last_targets(&self) -> Option<&Targets> {
        self.history.as_ref().map(|history| &history.targets)
    }

    /// For when the next frame has nothing to do with the last, as with a new scene.
    pub fn forget_history(&mut self) {
        self.history = None;
        self.planner.forget_scene();
        self.forget_counts();
    }

    /// Starts to read back what the GPU has counted in the passes that were recorded.
    pub fn send_counts(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(lists) = &mut self.buffers.lists {
            lists.counts.send(encoder);
        }
        if let Some(culling) = &mut self.buffers.culling {
            culling.counts.send(encoder);
        }
    }

    /// Takes delivery of the counts that have come back.
    pub fn receive_counts(&mut self) {
        if let Some(found) = self.buffers.lists.as_mut().and_then(|lists| lists.counts.receive()) {
            self.planner.note_gpu_lists(found);
        }
        if let Some(culling) = &mut self.buffers.culling {
            culling.counts.receive();
        }
    }

    /// Gives up the counts that are on their way, with the buffers that they belong to.
    pub fn forget_counts(&mut self) {
        self.buffers.lists = None;
        self.buffers.culling = None;
    }

    /// Waits for a build of the lists that has been submitted, and returns what it found.
    pub fn wait_for_lists(&mut self, gpu: &Gpu) -> Result<records::ListCounts, GpuError> {
        let Some(lists) = &mut self.buffers.lists else { return Ok(records::ListCounts::default()) };
        let found = lists.counts.wait(gpu)?;
        self.planner.note_gpu_lists(found);
        Ok(found)
    }

    /// The latest lists, whichever processor built them. For the GPU's it waits.
    pub fn read_lists(&self, gpu: &Gpu) -> Result<ClusterLists, RenderError> {
        let lists = self.planner.clusters().lists();
        if self.buffers.lists.is_none() {
            return Ok(lists.clone());
        }
        let words = read_buffer(gpu, self.buffers.cluster_words.buffer())?;
        let limit = ClusterBuilder::MAX_PAIRS;
        lists.filled_from(&words, limit).map_err(|pairs| ClusterError::TooManyPairs { pairs, limit }.into())
    }

    pub fn planner(&self) -> &ViewPlanner {
        &self.planner
    }

    pub fn planner_mut(&mut self) -> &mut ViewPlanner {
        &mut self.planner
    }

    pub fn list_bytes(&self) -> u64 {
        self.buffers.cluster_words.bytes() + self.buffers.lists.as_ref().map_or(0, |lists| lists.bytes())
    }

    pub fn shadow_bytes(&self) -> u64 {
        self.target_cache.shadow_bytes()
    }

    pub fn target_bytes(&self) -> u64 {
        self.target_cache.bytes() + self.buffers.culling.as_ref().map_or(0, |culling| culling.bytes())
    }
}

impl History {
    fn inputs<'a>(
        &'a self,
        planner: &'a ViewPlanner,
        buffers: &'a ViewBuffers,
        live: &'a LiveScene,
        gpu_scene: &'a GpuScene,
    ) -> ViewInputs<'a> {
        ViewInputs {
            plan: &self.plan,
            live,
            scene: live.scene(),
            gpu_scene,
            buffers,
            targets: &self.targets,
            camera_group: &self.camera_group,
            lighting_group: &self.lighting_group,
            opaque_draws: planner.draws().opaque(),
            patch_count: planner.patches().len() as u32,
            transparent_draws: planner.draws().transparent(),
            sorted_ranges: planner.triangle_order().ranges(),
        }
    }
}
