use super::debug::{Drawings, Frozen};
use super::exposure::Meter;
use super::passes::{BloomLevels, Passes};
use super::probes::ProbeCapture;
use super::scene_view::{Drawn, Purpose, Request, SceneView};
use super::shaders::COUNT_RADIX;
use super::world::World;
use super::{CpuStage, FrameStats, GpuTimes, LightsPerPixel, Recorder, RenderError};
use crate::geometry::View;
use crate::gpu::Gpu;
use crate::gpu::readback::{read_half_floats, read_texture};
use crate::gpu::texture::{Texture, size_of_texture};
use crate::scene::{Auto, Camera, Lighting, Scene, SceneError, Settings, ViewMode};
use crate::visibility::{ClusterLists, Edited, LiveScene, VolumeKind};
use glam::{DVec3, UVec2, Vec4};
use std::time::Instant;

/// Draws one scene.
#[derive(Debug)]
pub struct Renderer {
    pub(super) recorder: Recorder,
    pub(super) passes: Passes,
    pub(super) world: World,
    pub(super) main_view: SceneView,
    probe_capture: ProbeCapture,
    pub(crate) drawings: Drawings,
    pub(super) bloom_levels: BloomLevels,
    pub(super) meter: Meter,
    pub(super) automatic_stops: f32,
    pub(super) is_adapting: bool,
    /// Ranges are judged once for each scene, when its exposure is known.
    pub(super) has_judged_ranges: bool,
    pub(super) camera: Option<Camera>,
    last_view: Option<View>,
    stats: FrameStats,
    /// Collects the time spent between frames.
    next_stats: FrameStats,
    gpu_times: Option<GpuTimes>,
}

impl Renderer {
    /// Checks the scene and uploads it. Time starts at 0.
    pub fn new(gpu: &Gpu, scene: Scene) -> Result<Self, RenderError> {
        Self::with_live_scene(gpu, LiveScene::new(scene, 0.0)?)
    }

    pub(crate) fn with_live_scene(gpu: &Gpu, live: LiveScene) -> Result<Self, RenderError> {
        let (mut recorder, passes) = (Recorder::new(gpu), Passes::new(gpu)?);
        let world = World::new(&mut recorder, &passes, live)?;
        gpu.check()?;
        Ok(Self {
            recorder,
            passes,
            automatic_stops: world.live.cutoff_stops(),
            has_judged_ranges: false,
            world,
            main_view: SceneView::new(gpu),
            probe_capture: ProbeCapture::new(gpu),
            drawings: Drawings::default(),
            bloom_levels: BloomLevels::new(),
            meter: Meter::new(gpu),
            is_adapting: false,
            camera: None,
            last_view: None,
            stats: FrameStats::default(),
            next_stats: FrameStats::default(),
            gpu_times: None,
        })
    }

    /// Draws a frame over the whole of `target`, which must be an 8-bit RGBA or BGRA render attachment.
    ///
    /// It returns once the work is submitted. Probes and automatic exposure advance a little with each frame.
    pub fn render(&mut self, target: &wgpu::Texture) -> Result<FrameStats, RenderError> {
        let mut stats = std::mem::take(&mut self.next_stats);
        self.gpu_times();
        self.adapt_exposure();
        let request = self.request(size_of_texture(target))?;
        let settings = request.settings;
        self.drawings.frozen =
            request.frozen_view.map(|view| self.drawings.frozen.take().unwrap_or_else(|| Frozen::new(view)));
        self.drawings.frozen.iter_mut().try_for_each(|frozen| frozen.build(&mut self.world.live))?;

        let probe_faces = if self.gpu().is_software() { 1 } else { 6 };
        self.prepare_world(&request, probe_faces, &mut stats)?;
        let drawn = self.main_view.draw(&mut self.recorder, &self.passes, &mut self.world, &request, &mut stats)?;
        let clock = &mut Instant::now();

        let is_lit = settings.view == ViewMode::Lit;
        if is_lit && settings.exposure == Auto::Auto {
            self.meter.measure(&mut self.recorder, &drawn.picture, self.automatic_stops);
        }
        let bloom = (is_lit && settings.bloom)
            .then(|| self.passes.bloom.run(&mut self.recorder, &mut self.bloom_levels, &drawn.picture));
        let target = Texture { texture: target.clone(), view: target.create_view(&Default::default()) };
        self.passes.post.run(&mut self.recorder, &drawn.picture, bloom.transpose()?.as_ref(), &target, &settings);
        let pen = self.drawings.draw(&mut self.world, &self.main_view, &request.view);
        if settings.draw_grid || !pen.lines.is_empty() {
            self.passes.lines.run(
                &mut self.recorder,
                self.main_view.lines_input(&drawn),
                &pen,
                settings.draw_grid,
                &target,
            )?;
        }
        self.recorder.end_frame();
        stats.lap(CpuStage::Encode, clock);

        (stats.size, stats.exposure_stops) = (request.size, self.exposure_stops());
        (self.stats, self.last_view) = (stats, Some(request.view));
        self.gpu().check()?;
        Ok(stats)
    }

    /// Finds the exposure and captures every probe, for a target of this size, so that the next frame is final.
    pub fn settle(&mut self, size: UVec2) -> Result<(), RenderError> {
        self.find_exposure(size)?;
        if self.probe_capture.pending(&self.world) > 0 {
            while self.probe_capture.pending(&self.world) > 0 {
                self.prepare_world(&self.request(size)?, 6, &mut FrameStats::default())?;
                self.gpu().wait()?;
            }
            self.find_exposure(size)?;
        }
        self.judge_ranges();
        self.recorder.forget_passes();
        Ok(())
    }

    /// Whether another frame of the same moment and view would be the same.
    pub fn is_settled(&self) -> bool {
        self.probe_capture.pending(&self.world) == 0 && !(self.is_adapting && self.settings().exposure == Auto::Auto)
    }

    /// Waits for the last frame, and returns its size and its premultiplied linear radiance, row after row, as it
    /// was before exposure, bloom and tone mapping.
    pub fn read_radiance(&self) -> Result<(UVec2, Vec<Vec4>), RenderError> {
        let picture = &self.main_view.last_frame().ok_or(RenderError::EmptyPicture)?.0.picture;
        let undo = if self.settings().view == ViewMode::Lit { (-self.stats.exposure_stops).exp2() } else { 1.0 };
        let mut radiance = read_half_floats(self.gpu(), picture)?;
        radiance.iter_mut().for_each(|texel| *texel *= Vec4::new(undo, undo, undo, 1.0));
        Ok((picture.size(), radiance))
    }

    /// Counts, on the GPU, the lights at each pixel of a target of this size. It replaces the last frame's radiance.
    pub fn count_lights(&mut self, size: UVec2) -> Result<LightsPerPixel, RenderError> {
        let mut request = Request { purpose: Purpose::CountingLights, ..self.request(size)? };
        (request.settings.msaa, request.settings.view) = (1, ViewMode::Lit);
        let drawn = self.draw_aside(&request, &request)?;
        let counts: Vec<Vec4> = match &drawn.sum_of_batches {
            Some(sum) => read_texture(self.gpu(), &sum.texture)?,
            None => read_half_floats(self.gpu(), &drawn.picture)?,
        };
        let total: DVec3 = (counts.iter().map(|texel| texel.as_dvec4()))
            .map(|texel| DVec3::new(texel.x + texel.y * f64::from(COUNT_RADIX), texel.z, texel.w))
            .sum();
        if total.z == 0.0 {
            return Ok(LightsPerPixel::default());
        }
        // Brute force has visited the directional lights' empty records already.
        let directional = self.world.volumes.directional_lights.len() as f64;
        let unlisted = if request.settings.lighting == Lighting::Clustered { directional } else { 0.0 };
        Ok(LightsPerPixel { evaluated: total.x / total.z + unlisted, reaching: total.y / total.z + directional })
    }

    /// Replaces the scene, keeping the compiled pipelines and the time. If it is refused, the old one stays.
    pub fn set_scene(&mut self, scene: Scene) -> Result<(), RenderError> {
        self.set_live_scene(LiveScene::new(scene, self.seconds())?)
    }

    /// The same for a scene that has been prepared elsewhere, such as on another thread. It brings its own time.
    pub(crate) fn set_live_scene(&mut self, live: LiveScene) -> Result<(), RenderError> {
        let world = World::new(&mut self.recorder, &self.passes, live)?;
        self.gpu().check()?;
        (self.automatic_stops, self.has_judged_ranges) = (world.live.cutoff_stops(), false);
        (self.world, self.drawings, self.last_view) = (world, Drawings::default(), None);
        self.main_view.forget_last_frame();
        self.recapture_probes();
        Ok(())
    }

    /// Changes the scene in place. See [`LiveScene::edit`].
    pub(crate) fn edit(&mut self, edited: Edited, change: impl FnOnce(&mut Scene)) -> Result<(), RenderError> {
        self.main_view.forget_last_frame();
        self.world.live.edit(edited, change)?;
        self.recapture_probes();
        Ok(self.world.upload_changes(&self.recorder.gpu, &self.passes)?)
    }

    /// Changes the settings. If they are refused, the old ones stay.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), RenderError> {
        let (gpu, old) = (&self.recorder.gpu, self.world.settings());
        let outdated = self.world.set_settings(gpu, &self.passes, settings);
        if outdated != Ok(false) {
            self.probe_capture.restart();
        }
        if outdated.is_err() {
            self.world.set_settings(gpu, &self.passes, old)?;
        }
        if outdated.is_ok() && settings.freeze && !old.freeze {
            self.drawings.frozen = self.last_view.map(Frozen::new);
        }
        outdated.map(drop)
    }

    /// Moves everything to a moment.
    pub fn set_time(&mut self, seconds: f64) {
        let clock = &mut Instant::now();
        self.world.live.set_time(seconds);
        self.next_stats.lap(CpuStage::Animate, clock);
    }

    /// Looks through a camera, or with `None` through the scene's own, which may follow a tour.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// Captures the probes again, over the next frames.
    pub fn recapture_probes(&mut self) {
        self.probe_capture.restart();
    }

    /// Leaves one entry out of every later frame's lists, to prove that tests would notice.
    #[doc(hidden)]
    pub fn omit_list_entry(&mut self, entry: Option<(usize, VolumeKind, u32)>) {
        self.main_view.omitted_entry = entry;
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.recorder.gpu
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
        self.world.settings()
    }

    /// The moment that is drawn.
    pub fn seconds(&self) -> f64 {
        self.world.live.seconds()
    }

    /// The camera that is looked through now.
    pub fn camera(&self) -> Camera {
        self.camera.unwrap_or_else(|| self.scene().camera_at(self.seconds()))
    }

    /// The last frame's cluster lists. They are empty under brute force.
    pub fn cluster_lists(&self) -> &ClusterLists {
        self.main_view.clusters.lists()
    }

    /// What the last frame held and cost.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// The GPU's times for the latest frame that it has finished, if the adapter can measure them.
    pub fn gpu_times(&mut self) -> Option<GpuTimes> {
        let _ = self.gpu().device.poll(wgpu::PollType::Poll);
        self.gpu_times = self.recorder.take_times().map(GpuTimes::from_passes).or(self.gpu_times);
        self.gpu_times
    }

    /// What had to be left out or scaled down for this device, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.world.warnings)
    }

    fn exposure_stops(&self) -> f32 {
        self.settings().exposure.fixed().unwrap_or(self.automatic_stops)
    }

    pub(super) fn request(&self, target_size: UVec2) -> Result<Request, RenderError> {
        let (camera, settings) = (self.camera(), self.settings());
        camera.check().map_err(SceneError::Camera)?;
        if target_size.min_element() == 0 {
            return Err(RenderError::EmptyPicture);
        }
        let size = (target_size.as_vec2() * settings.render_scale).round().as_uvec2().max(UVec2::ONE);
        Ok(Request {
            view: camera.view(target_size),
            frozen_view: settings.freeze.then(|| self.culling_view(target_size)),
            size,
            settings,
            exposure: self.exposure_stops().exp2(),
            purpose: Purpose::Picture,
        })
    }

    /// Everything that comes before the camera's own view: light records, shadows and probes.
    fn prepare_world(
        &mut self,
        request: &Request,
        probe_faces: u32,
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let (Self { recorder, passes, world, probe_capture, .. }, clock) = (self, &mut Instant::now());
        world.upload_changes(&recorder.gpu, passes)?;
        passes.move_lights.run(recorder, &mut world.volumes, &world.live)?;
        stats.lap(CpuStage::Upload, clock);
        stats.shadow_views_drawn =
            world.update_shadows(recorder, passes, &request.view, request.size.y, probe_capture.pending(world) > 0)?;
        (stats.shadowed_lights, stats.unshadowed_lights) = (world.shadows.plan.shadowed, world.shadows.plan.unshadowed);
        stats.lap(CpuStage::Shadows, clock);
        probe_capture.capture(recorder, passes, world, request.exposure, probe_faces)?;
        stats.probes_pending = probe_capture.pending(world) as usize;
        stats.lap(CpuStage::Probes, clock);
        Ok(())
    }

    /// Draws and submits a view that is not shown, in the world as prepared for `frame`.
    pub(super) fn draw_aside(&mut self, frame: &Request, request: &Request) -> Result<Drawn, RenderError> {
        let stats = &mut FrameStats::default();
        self.prepare_world(frame, 0, stats)?;
        let drawn = self.main_view.draw(&mut self.recorder, &self.passes, &mut self.world, request, stats)?;
        self.recorder.submit();
        self.recorder.forget_passes();
        Ok(drawn)
    }
}
