//! The renderer's public face.

mod for_tools;

use super::error::RenderError;
use super::frame::{CameraView, draw_frame};
use super::gpu_scene::TextureMemory;
use super::interface::{Compilation, Context, Recorder, ShaderFiles};
use super::outputs::FrameOutputs;
use super::plan::{FrameHistory, ListEntry, Purpose, ViewRequest};
use super::rehearsal::needed_pipelines;
use super::settle::{gather_frames, settle};
use super::stats::{CpuClock, CpuStage, FrameStats, GpuTimes, LightsPerPixel};
use super::target::{check_format, check_target};
use super::timing::FrameTiming;
use super::tools::debug::DebugDraw;
use super::tools::{light_count, lists_alone, ray_count};
use super::view::ViewState;
use super::world::World;
use crate::gpu::readback::read_half_floats;
use crate::gpu::texture::{Texture, size_of_texture};
use crate::gpu::{Gpu, GpuError};
use crate::scene::{Camera, Light, Lighting, Material, MaterialId, Object, Scene, SceneError, Settings};
use crate::visibility::{ClusterLists, LiveScene, VolumeKind};
use glam::{UVec2, Vec3, Vec4};

/// Draws one scene.
#[derive(Debug)]
pub struct Renderer {
    context: Context,
    world: World,
    /// The camera that was set in place of the scene's own, if any.
    camera: Option<Camera>,
    camera_view: CameraView,
    debug_draw: DebugDraw,
    /// Counts the CPU's time for the next frame, which starts with `set_time`.
    cpu_clock: CpuClock,
    timing: FrameTiming,
    stats: FrameStats,
    /// Multiplies `render_scale`. The window lowers it while frames are slow.
    dynamic_scale: f32,
    /// Whether anyone may ask for [`Renderer::outputs`].
    has_outputs: bool,
    /// Whether a tool is going to read the next frame's depth.
    keeps_next_depth: bool,
}

/// A scene that has been uploaded, and is not drawn yet.
pub(crate) struct StagedScene(World);

/// Drawing.
impl Renderer {
    /// Checks the scene and uploads it. Time starts at 0.
    pub fn new(gpu: &Gpu, scene: Scene) -> Result<Self, RenderError> {
        Self::with_live_scene(gpu, LiveScene::new(scene, 0.0)?)
    }

    pub(crate) fn with_live_scene(gpu: &Gpu, live: LiveScene) -> Result<Self, RenderError> {
        let context = Context::new(gpu, ShaderFiles::default())?;
        let world = World::new(&context, live)?;
        gpu.check()?;
        Ok(Self {
            context,
            world,
            camera: None,
            camera_view: CameraView::new(gpu),
            debug_draw: DebugDraw::default(),
            cpu_clock: CpuClock::new(),
            timing: FrameTiming::new(gpu),
            stats: FrameStats::default(),
            dynamic_scale: 1.0,
            has_outputs: true,
            keeps_next_depth: false,
        })
    }

    /// Draws a frame over the whole of `target`, which must be an 8-bit RGBA or BGRA render attachment. Of several
    /// layers or mip levels, it draws the first.
    ///
    /// It returns once the work is submitted. It never waits for the GPU, except to learn how much room the lists of
    /// `clusters.builder = gpu` need in a view unlike the last. Probes and automatic exposure advance a little with each frame.
    pub fn render(&mut self, target: &wgpu::Texture) -> Result<FrameStats, RenderError> {
        check_target(target)?;
        // This also takes delivery of the meter's reading.
        self.poll_gpu();
        self.world.exposure.adapt(&mut self.world.live);
        self.world.judge_ranges();
        let request = self.request(size_of_texture(target))?;
        self.debug_draw.sync_frozen_view(request.frozen_view, &mut self.world.live)?;

        let is_depth_wanted = std::mem::take(&mut self.keeps_next_depth)
            || self.has_outputs
            || self.debug_draw.may_draw(&request.settings);
        self.camera_view.state.keep_depth(is_depth_wanted);

        let target = Texture::from_wgpu(target);
        let mut clock = std::mem::replace(&mut self.cpu_clock, CpuClock::new());
        clock.resume();
        // What settling or a tool has compiled since the last frame is not this frame's.
        self.context.pipelines.take_late_count();
        self.context.bind_groups.take_made_count();
        // A cached group would keep alive the buffers and textures that such a change replaces.
        if !self.camera_view.state.is_like_last(&request, &self.world.live) {
            self.context.bind_groups.clear();
        }
        let mut recorder = Recorder::timed(&self.context, self.timing.begin_frame(self.dynamic_scale));
        draw_frame(&mut recorder, &mut self.world, &mut self.camera_view, &request, Some(&target), &mut clock)?;
        self.debug_draw.record(&mut recorder, &mut self.world, &self.camera_view.state, &target)?;
        drop(recorder);
        clock.lap(CpuStage::Encode);

        self.stats = self.last_frame().with_counts(clock.into_stats());
        self.world.note_missing_shadows(self.stats.unshadowed_lights);
        self.stats.pipelines_compiled = self.context.pipelines.take_late_count();
        self.stats.bind_groups_made = self.context.bind_groups.take_made_count();
        self.stats.uploaded_bytes = self.gpu().take_uploaded_bytes();
        self.gpu().check()?;
        Ok(self.stats)
    }

    /// Starts to compile, on other threads, every pipeline that frames of this scene can need under the present
    /// settings, wherever the camera looks and whatever the time. `format` is that of the frames' target.
    ///
    /// Without this, a frame compiles each pipeline when it first needs it, which shows as a hitch. Call it again after
    /// changing the scene or the settings; it compiles only what is missing. Frames may be drawn meanwhile.
    ///
    /// ```no_run
    /// # fn load(renderer: &mut froxel::render::Renderer) -> Result<(), froxel::render::RenderError> {
    /// let mut compilation = renderer.compile_pipelines(froxel::wgpu::TextureFormat::Bgra8Unorm)?;
    /// while !compilation.poll() {
    ///     println!("{} of {}", compilation.done(), compilation.total());
    ///     std::thread::sleep(std::time::Duration::from_millis(50));
    /// }
    /// compilation.wait()?;
    /// # Ok(()) }
    /// ```
    pub fn compile_pipelines(&mut self, format: wgpu::TextureFormat) -> Result<Compilation, RenderError> {
        check_format(self.gpu(), format)?;
        self.world.sync(&self.context)?;
        let needed = needed_pipelines(&self.context, &self.world, format)?;
        Ok(self.context.pipelines.start_compiling(needed))
    }

    /// Finds the exposure, captures every probe and draws the frames that any effect gathers over, for a target of this
    /// size, so that the next frame is final.
    pub fn settle(&mut self, size: UVec2) -> Result<(), RenderError> {
        self.settle_with_progress(size, &|_, _| ())
    }

    /// `on_progress` is told how many of the gathered frames are done, and how many there are.
    pub(crate) fn settle_with_progress(
        &mut self,
        size: UVec2,
        on_progress: &dyn Fn(u32, u32),
    ) -> Result<(), RenderError> {
        let request = self.request(size)?;
        settle(&self.context, &mut self.world, &request)?;
        // The exposure is another now.
        let request = self.request(size)?;
        gather_frames(&self.context, &mut self.world, &mut self.camera_view, &request, on_progress)
    }

    /// Whether another frame of the same moment and view would be the same. With automatic exposure, that is known
    /// only once the meter's reading of the present picture has come back, which takes a few more frames.
    pub fn is_settled(&self) -> bool {
        let World { exposure, changes, .. } = &self.world;
        let frames_to_gather = |size| self.world.frames_to_gather(self.gpu(), size);
        let has_gathered = self.camera_view.gathering.has_finished(changes.number(), frames_to_gather);
        has_gathered && self.world.probes_pending() == 0 && exposure.is_settled(self.world.settings(), changes.number())
    }

    /// Takes delivery of what the GPU has finished, without waiting for the rest.
    pub(crate) fn poll_gpu(&mut self) {
        self.gpu().poll();
        self.timing.advance();
        self.receive_counts();
    }

    fn receive_counts(&mut self) {
        self.camera_view.state.receive_counts();
        self.stats = self.last_frame().with_culling_counts(self.stats);
    }

    /// The size at which the scene is drawn for a target of this size.
    pub(crate) fn drawn_size(&self, target_size: UVec2, dynamic_scale: f32) -> UVec2 {
        let scale = self.world.settings().render_scale * dynamic_scale;
        (target_size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }

    fn request(&mut self, target_size: UVec2) -> Result<ViewRequest, RenderError> {
        self.world.live.commit_objects();
        let camera = self.camera();
        camera.check().map_err(SceneError::Camera)?;
        if target_size.min_element() == 0 {
            return Err(RenderError::EmptyPicture);
        }
        let settings = self.settings();
        Ok(ViewRequest {
            view: self.view(target_size),
            usual_near: camera.usual_near(),
            frozen_view: settings.freeze.then(|| self.culling_view(target_size)),
            size: self.drawn_size(target_size, self.dynamic_scale),
            settings,
            exposure_stops: self.world.exposure.stops(&settings),
            purpose: Purpose::Picture,
            history: FrameHistory::default(),
        })
    }
}

/// Changing what is drawn.
impl Renderer {
    /// Replaces the scene, keeping the compiled pipelines and the time. If it is refused, the old one stays.
    pub fn set_scene(&mut self, scene: Scene) -> Result<(), RenderError> {
        self.set_live_scene(LiveScene::new(scene, self.seconds())?)
    }

    /// Replaces one of [`Renderer::scene`]'s lights. If it is refused, the old one stays.
    ///
    /// Only that light's record is uploaded, unless it gets another texture or profile, gains or loses its shape or its
    /// visible body, or becomes or ceases to be directional.
    /// When hundreds of lights change in one frame, all from the first of them to the last go in one write.
    /// [`LiveScene::set_light`] says how long a change lasts. Probes keep what they saw until
    /// [`Renderer::recapture_probes`].
    ///
    /// ```no_run
    /// # fn lift(renderer: &mut froxel::render::Renderer) -> Result<(), froxel::render::RenderError> {
    /// let mut light = renderer.scene().lights[7];
    /// light.position.y += 0.1;
    /// renderer.set_light(7, light)?;
    /// # Ok(()) }
    /// ```
    pub fn set_light(&mut self, index: usize, light: Light) -> Result<(), RenderError> {
        self.world.set_light(&self.context, index, light)
    }

    /// Replaces one of [`Renderer::scene`]'s objects, to move or hide it or to give it another of the scene's meshes
    /// or materials. If it is refused, the old one stays.
    ///
    /// Only that object's record is uploaded, and only the shadows that show it are drawn again. The culling
    /// structure takes up all such changes at once, in the next frame. A still, blended object costs more: the scene's
    /// blended polygons are sorted and uploaded again. See [`LiveScene::set_object`] for the details.
    pub fn set_object(&mut self, index: usize, object: Object) -> Result<(), RenderError> {
        self.world.set_object(index, object)
    }

    /// Replaces one of [`Renderer::scene`]'s materials, for every object that has it. If it is refused, the old one stays.
    ///
    /// Only its own records are uploaded, and any image of the scene that no material used before, for which this call
    /// waits. The first time that it goes beyond core glTF, the other materials' records are uploaded with it. If it
    /// starts or stops being blended, the scene's blended polygons are sorted and uploaded again.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<(), RenderError> {
        self.world.set_material(&self.context, id, material)
    }

    /// Changes the settings. If they are refused, the old ones stay.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), RenderError> {
        let starts_to_freeze = settings.freeze && !self.settings().freeze;
        self.world.set_settings(&self.context, settings)?;
        if starts_to_freeze {
            self.debug_draw.freeze(self.camera_view.state.last_plan().map(|plan| plan.request.view));
        }
        Ok(())
    }

    /// Moves everything to a moment.
    pub fn set_time(&mut self, seconds: f64) {
        self.cpu_clock.resume();
        self.world.live.set_time(seconds);
        self.cpu_clock.lap(CpuStage::Animate);
    }

    /// Looks through a camera, or with `None` through the scene's own, which may follow a tour.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// Has the next frame owe nothing to those before it, as after a cut in a film. That matters to `taa` and to traced
    /// shadows with noise. A sharp turn, another lens or a leap in time counts as a cut by itself.
    pub fn cut(&mut self) {
        self.camera_view.gathering.cut();
    }

    /// Captures the probes again, over the next frames.
    pub fn recapture_probes(&mut self) {
        self.world.probes.restart();
    }

    /// Leaves one entry out of every later frame's lists. It is there for the project's own tests, which prove with it
    /// that they would notice.
    #[doc(hidden)]
    pub fn omit_list_entry(&mut self, entry: Option<(usize, VolumeKind, u32)>) {
        let entry = entry.map(|(cluster, kind, volume)| ListEntry { cluster, kind, volume });
        self.camera_view.state.planner_mut().omit_list_entry(entry);
    }
}

/// What it draws, and what the last frame was.
impl Renderer {
    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.context.gpu
    }

    /// The scene, with its scattered items.
    pub fn scene(&self) -> &Scene {
        self.world.live.scene()
    }

    /// The scene with its spatial structures.
    pub fn live_scene(&self) -> &LiveScene {
        &self.world.live
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        *self.world.settings()
    }

    /// The moment that is drawn.
    pub fn seconds(&self) -> f64 {
        self.world.live.seconds()
    }

    /// The camera that is looked through now.
    pub fn camera(&self) -> Camera {
        self.camera.unwrap_or_else(|| self.scene().camera_at(self.seconds()))
    }

    /// The last frame's HDR picture and depth buffer, for compositing. None before this scene's first frame.
    pub fn outputs(&self) -> Option<FrameOutputs> {
        let request = &self.camera_view.state.last_plan()?.request;
        let targets = self.camera_view.state.last_targets().filter(|_| self.has_outputs)?;
        Some(FrameOutputs {
            hdr_color: targets.hdr_color.texture.clone(),
            depth: targets.readable_depth().texture.clone(),
            view: request.view,
            exposure_stops: request.exposure_stops,
        })
    }

    /// Waits for the last frame, and returns its size and its premultiplied linear radiance, row after row, as it
    /// was before exposure, bloom and tone mapping.
    pub fn read_radiance(&self) -> Result<(UVec2, Vec<Vec4>), RenderError> {
        let state = &self.camera_view.state;
        let (plan, targets) = state.last_plan().zip(state.last_targets()).ok_or(RenderError::EmptyPicture)?;
        let mut texels = read_half_floats(self.gpu(), &targets.hdr_color)?;
        if plan.request.settings.view.is_radiance() {
            let undo_exposure = Vec3::splat((-plan.request.exposure_stops).exp2()).extend(1.0);
            for texel in &mut texels {
                *texel *= undo_exposure;
            }
        }
        Ok((targets.hdr_color.size(), texels))
    }

    /// Counts, on the GPU, the lights at each pixel of a target of this size, and waits for the result.
    pub fn count_lights(&mut self, size: UVec2) -> Result<LightsPerPixel, RenderError> {
        self.measure_own_view(size, light_count::count_lights)
    }

    /// Runs a tool that draws the camera's view for itself.
    fn measure_own_view<Found, Failure: From<RenderError>>(
        &mut self,
        size: UVec2,
        tool: fn(&Context, &mut World, &ViewState, &ViewRequest) -> Result<Found, Failure>,
    ) -> Result<Found, Failure> {
        let request = self.request(size)?;
        let found = tool(&self.context, &mut self.world, &self.camera_view.state, &request);
        // Cached groups would keep the tool's buffers alive.
        self.context.bind_groups.clear();
        found
    }

    /// Waits for the last frame, and returns how many shadow rays its pixels cast. That leaves out the rays which glass,
    /// fog and a pixel's weakest lights cast while they are shaded.
    pub fn count_shadow_rays(&self) -> Result<u64, RenderError> {
        Ok(ray_count::count_shadow_rays(self.last_frame())?)
    }

    /// See [`PathTracer::read_covered_blocks`](super::path_tracer::PathTracer::read_covered_blocks).
    pub(crate) fn read_covered_blocks(&self) -> Result<Option<Vec<bool>>, GpuError> {
        self.camera_view.path_tracer.read_covered_blocks(self.gpu(), self.stats.size, self.stats.path_samples)
    }

    /// Whether shadow rays go through the device's own ray queries.
    pub fn traces_in_hardware(&self) -> bool {
        self.world.gpu_scene.rays.hardware_tree().is_some()
    }

    /// The last frame's cluster lists. They are empty under brute force.
    ///
    /// With `clusters.builder = gpu` each list is empty too, and the counts are the latest that the GPU has sent back.
    /// [`Renderer::read_cluster_lists`] fetches those lists.
    pub fn cluster_lists(&self) -> &ClusterLists {
        self.camera_view.state.planner().clusters().lists()
    }

    /// A copy of the last frame's cluster lists, whichever processor built them. For the GPU's, it waits.
    pub fn read_cluster_lists(&self) -> Result<ClusterLists, RenderError> {
        self.camera_view.state.read_lists(self.gpu())
    }

    /// Builds the lists for a target of this size and waits for them, with no frame. They take the last frame's place.
    pub(crate) fn build_cluster_lists(&mut self, size: UVec2) -> Result<(), RenderError> {
        let request = self.request(size)?;
        let settings = Settings { lighting: Lighting::Clustered, ..request.settings };
        let request = ViewRequest { settings, size, ..request };
        lists_alone::build(&self.context, &mut self.world, &mut self.camera_view.state, &request)
    }

    /// What the last frame held and cost.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// What the materials' textures take on the device, for each format in use, the largest first.
    pub fn texture_memory(&self) -> Vec<TextureMemory> {
        self.world.gpu_scene.materials.texture_memory()
    }

    /// The GPU's times for the latest frame that has them, if the adapter can measure them. While one frame's times
    /// are on their way, later frames go untimed.
    ///
    /// It never waits for a frame. If the GPU has finished the last one, it waits for the copy of its timestamps.
    pub fn gpu_times(&mut self) -> Option<GpuTimes> {
        self.poll_gpu();
        if self.timing.is_reading_last_frame() {
            return self.wait_for_gpu_times().ok()?;
        }
        self.timing.latest().map(|frame| frame.times)
    }

    /// Waits for the times that are on their way, after which the next frame is sure to be timed.
    pub(crate) fn wait_for_gpu_times(&mut self) -> Result<Option<GpuTimes>, RenderError> {
        self.timing.finish(&self.context.gpu)?;
        self.receive_counts();
        Ok(self.timing.latest().map(|frame| frame.times))
    }

    /// What had to be left out or scaled down for this device, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.world.take_warnings()
    }
}
