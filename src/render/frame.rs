//! The whole frame: [`draw_steps`] lists its steps, and [`record_view`] the passes of one view.

use super::error::RenderError;
use super::gathering::Gathering;
use super::gpu_lists::Waiting;
use super::gpu_scene::GpuScene;
use super::interface::constants::FACE_COUNT;
use super::interface::{Attachments, Recorder};
use super::passes::bloom::Bloom;
use super::passes::post::Post;
use super::passes::taa::Taa;
use super::passes::{
    ao, backdrop, bend, cones, denoise_shadows, fog, move_lights, move_objects, occlusion, opaque, prefilter,
    ray_masks, refine, smoke, spread_cones, ssr, surfaces, trace_shadows, transparent, traversal,
};
use super::path_tracer::PathTracer;
use super::plan::ViewRequest;
use super::stats::{CpuClock, CpuStage, GpuStage};
use super::view::{ViewInputs, ViewState};
use super::world::World;
use super::{gpu_lists, light_batches, visible_objects};
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, GpuError};
use crate::scene::ViewMode;
use crate::visibility::LiveScene;
use crate::visibility::shadows::TilesWanted;

/// Without a target, the frame is drawn only for later ones to gather.
pub fn draw_frame(
    recorder: &mut Recorder,
    world: &mut World,
    camera: &mut CameraView,
    request: &ViewRequest,
    target: Option<&Texture>,
    clock: &mut CpuClock,
) -> Result<(), RenderError> {
    let outcome = draw_steps(recorder, world, camera, request, target, clock);
    if outcome.is_err() {
        // The next frame must not build on one that was never finished.
        camera.gathering.cut();
    }
    outcome
}

fn draw_steps(
    recorder: &mut Recorder,
    world: &mut World,
    camera: &mut CameraView,
    request: &ViewRequest,
    target: Option<&Texture>,
    clock: &mut CpuClock,
) -> Result<(), RenderError> {
    upload_scene(recorder, world)?;
    clock.lap(CpuStage::Upload);
    draw_shadows(recorder, world, request)?;
    world.number_picture(request);
    clock.lap(CpuStage::Shadows);
    capture_probes(recorder, world, request, probe_faces_per_frame(recorder.gpu()))?;
    clock.lap(CpuStage::Probes);

    let history = camera.gathering.count_frame(world.changes.number(), request, world.live.seconds());
    let request = ViewRequest { history, ..*request };
    light_voxels(recorder, world, &request)?;
    clock.lap(CpuStage::Voxels);
    let view = draw_view(recorder, &mut world.live, &world.gpu_scene, &mut camera.state, &request, clock)?;
    camera.path_tracer.record(recorder, &view)?;
    camera.taa.record(recorder, &view)?;
    if let Some(target) = target {
        world.exposure.record_metering(recorder, &view, world.changes.number());
        post_process(recorder, &view, &mut camera.bloom, &camera.post, target)?;
        occlusion::record(recorder, &view, target);
    }
    camera.state.send_counts(recorder.encoder());
    world.gpu_scene.objects.end_frame();
    recorder.context().bind_groups.end_frame();
    Ok(())
}

/// Draws the HDR picture of the camera, of a probe's face, or of a measuring tool.
pub fn draw_view<'a>(
    recorder: &mut Recorder,
    live: &'a mut LiveScene,
    gpu_scene: &'a GpuScene,
    state: &'a mut ViewState,
    request: &ViewRequest,
    clock: &mut CpuClock,
) -> Result<ViewInputs<'a>, RenderError> {
    let plan = gpu_lists::prepare_view(recorder, live, gpu_scene, state, request, Waiting::IfNeeded, clock)?;
    let view = state.bind(recorder.context(), plan, live, gpu_scene)?;
    clock.lap(CpuStage::Upload);
    record_view(recorder, &view);
    Ok(view)
}

/// The passes of one view.
pub fn record_view(recorder: &mut Recorder, view: &ViewInputs) {
    if view.settings().view == ViewMode::PathTraced {
        return record_depth_for_paths(recorder, view);
    }
    visible_objects::record_with_depth(recorder, view);
    refine::record(recorder, view);
    trace_shadows::record(recorder, view);
    denoise_shadows::record(recorder, view);
    if view.targets.screen.is_some() {
        visible_objects::record_at_centers(recorder, view, surfaces::record);
    }
    ao::record(recorder, view);
    ssr::record(recorder, view);
    cones::record(recorder, view);
    spread_cones::record(recorder, view);
    fog::record(recorder, view);
    smoke::record(recorder, view);
    opaque::record(recorder, view);
    backdrop::record(recorder, view);
    transparent::record(recorder, view);
    light_batches::record_remaining(recorder, view);
    traversal::record(recorder, view);
}

/// Paths need no depth buffer, but debug lines and the renderer's users do. It stays for as long as the picture does.
fn record_depth_for_paths(recorder: &mut Recorder, view: &ViewInputs) {
    if view.plan.request.history.frames_since_change == 0 {
        visible_objects::record_with_depth(recorder, view);
    }
}

/// The passes that turn the camera's HDR picture into the target's.
pub fn post_process(
    recorder: &mut Recorder,
    view: &ViewInputs,
    bloom: &mut Bloom,
    post: &Post,
    target: &Texture,
) -> Result<(), GpuError> {
    let bloom = bloom.record(recorder, view)?;
    post.record(recorder, view, bloom.as_ref(), target);
    Ok(())
}

/// Shows the camera's last picture again, or black if it has none.
pub fn repeat_frame(
    recorder: &mut Recorder,
    world: &World,
    camera: &mut CameraView,
    target: &Texture,
) -> Result<(), GpuError> {
    let Some(view) = camera.state.last_picture(&world.live, &world.gpu_scene) else {
        let black = Attachments { clear_color: Some(wgpu::Color::BLACK), ..Attachments::over(&target.view) };
        recorder.render_pass(GpuStage::Post, black);
        return Ok(());
    };
    post_process(recorder, &view, &mut camera.bloom, &camera.post, target)
}

/// Brings the GPU's copy of the scene up to this moment.
pub fn upload_scene(recorder: &mut Recorder, world: &mut World) -> Result<(), GpuError> {
    world.sync(recorder.context())?;
    let gpu = recorder.gpu();
    let World { live, gpu_scene, .. } = world;
    gpu_scene.lights.upload_moves(gpu, live, &gpu_scene.color_layers)?;
    move_lights::record(recorder, &gpu_scene.lights);
    gpu_scene.objects.upload_moves(gpu, recorder.encoder(), live)?;
    move_objects::record(recorder, &gpu_scene.objects);
    if gpu_scene.bends.as_mut().is_some_and(|bends| bends.take_pending()) {
        bend::record(recorder, gpu_scene);
    }
    prefilter::record_environment(recorder, gpu_scene);
    Ok(())
}

/// Brings the shadow maps or the ray scene up to date. The camera's view decides how much of the atlas each light gets.
pub fn draw_shadows(recorder: &mut Recorder, world: &mut World, camera: &ViewRequest) -> Result<(), GpuError> {
    world.sync_rooms(&camera.view);
    world.sync_rays(recorder.gpu())?;
    ray_masks::record(recorder, &mut world.gpu_scene.rays);
    world.gpu_scene.rays.record_hardware_builds(recorder.encoder());
    // A probe sees lights that the camera does not.
    let wanted = if world.probes_pending() > 0 { TilesWanted::All } else { TilesWanted::InView };
    world.shadows.draw(recorder, &world.live, &mut world.gpu_scene, camera, wanted)
}

/// Captures up to `max_faces` faces of the probes that are pending, at the camera's exposure.
pub fn capture_probes(
    recorder: &mut Recorder,
    world: &mut World,
    camera: &ViewRequest,
    max_faces: u32,
) -> Result<(), RenderError> {
    let World { live, surfaces, gpu_scene, probes, .. } = world;
    recorder.as_stage(GpuStage::Probes, |recorder| {
        for _face in 0..max_faces {
            let Some(request) = probes.next_request(live, gpu_scene, camera.exposure_stops) else { break };
            let view = draw_view(recorder, live, gpu_scene, probes.view_mut(), &request, &mut CpuClock::new())?;
            let picture = view.targets.hdr_color.clone();
            probes.store_face(recorder, live, surfaces, gpu_scene, &picture);
            // The next face rewrites the same buffers.
            recorder.submit();
        }
        Ok(())
    })
}

/// Lights one level of the voxels, unless the picture has had all its frames.
pub fn light_voxels(recorder: &mut Recorder, world: &mut World, camera: &ViewRequest) -> Result<(), RenderError> {
    if camera.history.frames_at_rest() >= world.frames_to_gather(recorder.gpu(), camera.size) {
        return Ok(());
    }
    world.voxel_lighting.update_next_level(recorder, &mut world.live, &mut world.gpu_scene, camera)
}

/// A whole probe, except on a software adapter, where that would stall the window.
fn probe_faces_per_frame(gpu: &Gpu) -> u32 {
    if gpu.is_software() { 1 } else { FACE_COUNT }
}

/// The camera's view, with the passes that follow it alone.
#[derive(Debug)]
pub struct CameraView {
    pub state: ViewState,
    pub gathering: Gathering,
    pub path_tracer: PathTracer,
    pub taa: Taa,
    pub bloom: Bloom,
    pub post: Post,
}

impl CameraView {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            state: ViewState::new(gpu),
            gathering: Gathering::default(),
            path_tracer: PathTracer::default(),
            taa: Taa::default(),
            bloom: Bloom::default(),
            post: Post::new(gpu),
        }
    }

    /// For when the next frame has nothing to do with the last, as with a new scene.
    pub fn forget_scene(&mut self) {
        self.state.forget_history();
        self.gathering.cut();
        self.path_tracer = PathTracer::default();
        self.taa = Taa::default();
    }

    /// Of its pictures, without the shadows.
    pub fn target_bytes(&self) -> u64 {
        self.state.target_bytes() + self.path_tracer.bytes() + self.taa.bytes() + self.bloom.bytes()
    }
}
