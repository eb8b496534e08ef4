//! What the window and its tools need of the renderer, besides its public face.

use super::{Renderer, StagedScene};
use crate::geometry::View;
use crate::gpu::GpuError;
use crate::gpu::texture::Texture;
use crate::render::changes::PictureNumber;
use crate::render::error::{RenderError, ShaderError};
use crate::render::frame::repeat_frame;
use crate::render::interface::{Compilation, Recorder, ShaderEdits, ShaderFiles};
use crate::render::rehearsal::needed_pipelines;
use crate::render::timing::{FrameTiming, TimedFrame};
use crate::render::tools::LastFrame;
use crate::render::tools::debug::DebugDraw;
use crate::render::world::World;
use crate::scene::solids::Solids;
use crate::scene::{Auto, Camera, Scene, ViewMode};
use crate::visibility::{ClusterBuilder, Edited, LiveScene, Sight};
use glam::UVec2;

impl Renderer {
    /// Replaces the scene by one that has been prepared elsewhere, such as on another thread. It brings its own time.
    pub(crate) fn set_live_scene(&mut self, live: LiveScene) -> Result<(), RenderError> {
        let staged = self.stage_scene(live)?;
        self.set_staged_scene(staged);
        Ok(())
    }

    /// Uploads a scene, and goes on drawing the present one.
    pub(crate) fn stage_scene(&self, live: LiveScene) -> Result<StagedScene, RenderError> {
        let world = World::new(&self.context, live)?;
        self.gpu().check()?;
        Ok(StagedScene(world))
    }

    /// As [`Renderer::compile_pipelines`], for a scene that is not drawn yet.
    pub(crate) fn compile_staged(
        &mut self,
        staged: &StagedScene,
        format: wgpu::TextureFormat,
    ) -> Result<Compilation, RenderError> {
        let needed = needed_pipelines(&self.context, &staged.0, format)?;
        Ok(self.context.pipelines.start_compiling(needed))
    }

    pub(crate) fn set_staged_scene(&mut self, StagedScene(world): StagedScene) {
        self.world = world;
        self.debug_draw = DebugDraw::default();
        self.camera_view.forget_scene();
        self.context.bind_groups.clear();
    }

    /// Shows the last frame's picture again, whatever has changed since. Before a scene's first frame that is black.
    pub(crate) fn repeat_frame(&mut self, target: &wgpu::Texture) -> Result<(), GpuError> {
        let target = Texture::from_wgpu(target);
        repeat_frame(&mut Recorder::untimed(&self.context), &self.world, &mut self.camera_view, &target)?;
        self.gpu().check()
    }

    /// Changes the scene in place. See [`LiveScene::edit`].
    pub(crate) fn edit(&mut self, edited: Edited, change: impl FnOnce(&mut Scene)) -> Result<(), RenderError> {
        self.world.edit(&self.context, edited, change)
    }

    /// Frees the scene's own copies of its images. The textures stay, but any that had to be uploaded again, for an edit
    /// or another renderer, would be magenta.
    pub(crate) fn discard_images(&mut self) {
        self.world.live.discard_images();
    }

    /// Runs edited shaders, after trying them on a frame. If they fail, the old ones stay.
    pub(crate) fn set_shaders(&mut self, edits: ShaderEdits, trial_target: &wgpu::Texture) -> Result<(), ShaderError> {
        let files = ShaderFiles::with_edits(edits)?;
        if let Some(missing) = files.missing_name() {
            return Err(ShaderError::Pipeline(missing));
        }
        let old_pipelines = self.context.replace_shaders(files);
        // The trial must also run the passes whose results are kept from frame to frame.
        self.world.forget_results(&self.context.gpu);
        let scope = self.gpu().device().push_error_scope(wgpu::ErrorFilter::Validation);
        let drawn = self.render(trial_target).map(drop).map_err(|error| error.to_string());
        let refusal = pollster::block_on(scope.pop()).map(|error| error.to_string());
        let outcome = refusal.map_or(drawn, Err);
        if outcome.is_err() {
            self.context.pipelines = old_pipelines;
            // The device dropped the whole frame, with the read-backs that it would have started.
            self.timing = FrameTiming::new(self.gpu());
            self.camera_view.state.forget_counts();
            self.world.forget_results(&self.context.gpu);
        }
        outcome.map_err(ShaderError::Pipeline)
    }

    /// A renderer of a copy of this one's scene, with the same pipelines.
    pub(crate) fn duplicate(&self) -> Result<Self, RenderError> {
        let mut copy = Self::new(self.gpu(), self.live_scene().clone().into_scene())?;
        copy.has_outputs = self.has_outputs;
        copy.context.pipelines = self.context.pipelines.share();
        Ok(copy)
    }

    /// Takes another renderer's automatic exposure, if this one shows the path-traced truth to hold that against.
    pub(crate) fn follow_exposure_of(&mut self, leader: &Self) {
        let settings = self.settings();
        let are_automatic = settings.exposure == Auto::Auto && leader.settings().exposure == Auto::Auto;
        if are_automatic && settings.view == ViewMode::PathTraced {
            self.world.exposure.follow(&mut self.world.live, &leader.world.exposure, &leader.world.live);
        }
    }

    /// Gives up [`Renderer::outputs`], so that a frame need not store its depth buffer.
    pub(crate) fn forgo_outputs(&mut self) {
        self.has_outputs = false;
    }

    pub(crate) fn keep_next_depth(&mut self) {
        self.keeps_next_depth = true;
    }

    /// Measures what each light, decal and probe costs in a target of this size, and waits for that. A frame of this
    /// moment and view must have been drawn, whose shadows it uses.
    #[cfg(feature = "app")]
    pub(crate) fn audit(
        &mut self,
        size: UVec2,
    ) -> Result<crate::render::tools::Audit, crate::render::tools::AuditError> {
        self.measure_own_view(size, crate::render::tools::audit::audit)
    }

    /// Directional lights reach everything, so they are in no list.
    pub(crate) fn directional_count(&self) -> usize {
        self.world.gpu_scene.lights.directional().len()
    }

    pub(crate) fn dynamic_scale(&self) -> f32 {
        self.dynamic_scale
    }

    pub(crate) fn set_dynamic_scale(&mut self, scale: f32) {
        self.dynamic_scale = scale;
    }

    /// The number of the last frame's picture.
    pub(crate) fn picture_number(&self) -> PictureNumber {
        self.world.changes.number()
    }

    /// The latest times that [`Renderer::poll_gpu`] has found.
    pub(crate) fn timed_frame(&self) -> Option<TimedFrame> {
        self.timing.latest()
    }

    /// Whether a frame's times are still to come.
    pub(crate) fn is_timing(&self) -> bool {
        self.timing.is_waiting()
    }

    /// For the tools to look into.
    pub(crate) fn last_frame(&self) -> LastFrame<'_> {
        LastFrame::new(&self.context, &self.world, &self.camera_view)
    }

    pub(crate) fn debug_draw(&self) -> &DebugDraw {
        &self.debug_draw
    }

    pub(crate) fn debug_draw_mut(&mut self) -> &mut DebugDraw {
        &mut self.debug_draw
    }

    pub(crate) fn view(&self, size: UVec2) -> View {
        self.live_scene().view_from(&self.camera(), size)
    }

    /// The camera that was set in place of the scene's.
    pub(crate) fn own_camera(&self) -> Option<Camera> {
        self.camera
    }

    pub(crate) fn is_on_tour(&self) -> bool {
        self.camera.is_none() && self.scene().tour.is_some()
    }

    /// Looks through one of the scene's named cameras, and follows it if it is animated.
    pub(crate) fn look_through(&mut self, named_camera: usize) {
        self.world.live.look_through(named_camera);
        // Without this, the tour would go on in its place.
        self.camera = self.scene().tour.is_some().then_some(self.scene().camera);
    }

    /// The view that objects are culled by. If `freeze` was on before the first frame, that is the scene's own.
    pub(crate) fn culling_view(&self, size: UVec2) -> View {
        if !self.settings().freeze {
            return self.view(size);
        }
        match self.debug_draw.frozen() {
            Some(frozen) => *frozen.view(),
            None => self.live_scene().view_from(&self.scene().camera_at(self.seconds()), size),
        }
    }

    /// The rooms that were in sight of the culling view in the last frame.
    pub(crate) fn sight(&self) -> &Sight {
        self.camera_view.state.planner().sight()
    }

    /// The builder of the culling view's lists.
    pub(crate) fn cluster_builder(&self) -> &ClusterBuilder {
        match self.debug_draw.frozen() {
            Some(frozen) => frozen.clusters(),
            None => self.camera_view.state.planner().clusters(),
        }
    }

    pub(crate) fn solids(&mut self) -> Solids<'_> {
        self.world.surfaces.solids(&self.world.live)
    }
}
