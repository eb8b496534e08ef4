//! Takes a view through its first two steps, plan and upload, and keeps what it last drew.

use super::buffers::ViewBuffers;
use super::inputs::ViewInputs;
use super::targets::{LaterUses, PixelShadows, TargetCache, Targets};
use crate::gpu::bindings::BindGroup;
use crate::gpu::{Gpu, GpuError};
use crate::render::error::RenderError;
use crate::render::gpu_scene::GpuScene;
use crate::render::interface::Context;
use crate::render::plan::{ViewPlan, ViewPlanner, ViewRequest, screen_record};
use crate::render::stats::CpuClock;
use crate::visibility::{ClusterBuilder, ClusterError, LiveScene, Revisions};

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
    pub fn upload<'a>(
        &'a mut self,
        context: &Context,
        plan: ViewPlan,
        live: &'a LiveScene,
        gpu_scene: &'a GpuScene,
    ) -> Result<ViewInputs<'a>, GpuError> {
        self.buffers.upload(&context.gpu, &plan, &self.planner)?;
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
            camera_group: self.buffers.bind_camera(context, gpu_scene),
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

    pub fn last_plan(&self) -> Option<&ViewPlan> {
        self.history.as_ref().map(|history| &history.plan)
    }

    pub fn last_targets(&self) -> Option<&Targets> {
        self.history.as_ref().map(|history| &history.targets)
    }

    /// For when the next frame has nothing to do with the last, as with a new scene.
    pub fn forget_history(&mut self) {
        self.history = None;
    }

    pub fn planner(&self) -> &ViewPlanner {
        &self.planner
    }

    pub fn planner_mut(&mut self) -> &mut ViewPlanner {
        &mut self.planner
    }

    pub fn list_bytes(&self) -> u64 {
        self.buffers.cluster_words.bytes()
    }

    pub fn shadow_bytes(&self) -> u64 {
        self.target_cache.shadow_bytes()
    }

    pub fn target_bytes(&self) -> u64 {
        self.target_cache.bytes()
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
            drawn_objects: planner.draws().objects(),
            opaque_draws: planner.draws().opaque(),
            transparent_draws: planner.draws().transparent(),
            sorted_ranges: planner.triangle_order().ranges(),
        }
    }
}
