//! Finds every pipeline that a scene's frames may need, from any place and at any moment.
//!
//! No list of them is kept, since it could fall behind the passes. Instead the passes themselves record a small frame
//! that has one of everything in view. The pipeline cache notes what they ask for, and the commands are thrown away.

use super::exposure::Exposure;
use super::frame::{CameraView, post_process, record_view};
use super::gpu_lists;
use super::gpu_scene::CubeTexels;
use super::interface::records::CubeSlot;
use super::interface::{Context, PipelineState, Recorder};
use super::passes::light_tree::{self, LightTree};
use super::passes::lines::{LineVertex, Lines};
use super::passes::shadows::{self, ShadowInputs, TileDraws, TileJob};
use super::passes::{bend, gather, move_lights, move_objects, occlusion, prefilter, ray_masks, voxels};
use super::plan::{FrameHistory, LevelPlace, Purpose, ViewPlan, ViewRequest};
use super::probe_capture::face_settings;
use super::view::{ViewInputs, ViewState};
use super::voxel_lighting::level_request;
use super::world::World;
use crate::gpu::GpuError;
use crate::gpu::texture::TextureSpec;
use crate::scene::{Settings, Topology};
use crate::visibility::PossibleDraws;
use crate::visibility::shadows::Blocking;
use glam::UVec2;
use std::collections::HashSet;

/// Of the rehearsed pictures, in pixels. It is just enough for bloom to have two levels.
const SIDE: u32 = 64;

/// `format` is that of the frames' target. The world is only read, so a rehearsal cannot change a later frame.
pub fn needed_pipelines(
    context: &Context,
    world: &World,
    format: wgpu::TextureFormat,
) -> Result<HashSet<PipelineState>, GpuError> {
    context.pipelines.rehearse(|| {
        let recorder = &mut Recorder::untimed(context);
        let draws = PossibleDraws::of(&world.live);
        move_lights::record(recorder, &world.gpu_scene.lights);
        move_objects::record(recorder, &world.gpu_scene.objects);
        bend::record(recorder, &world.gpu_scene);
        ray_masks::rehearse(recorder, &world.gpu_scene.rays);
        if let Some(slot) = world.gpu_scene.cube_atlas.environment_slot() {
            rehearse_filtering(recorder, world, slot);
        }
        rehearse_probes(recorder, world, &draws)?;
        rehearse_camera(recorder, world, &draws, format)
    })
}

fn rehearse_camera(
    recorder: &mut Recorder,
    world: &World,
    draws: &PossibleDraws,
    format: wgpu::TextureFormat,
) -> Result<(), GpuError> {
    let gpu = recorder.gpu();
    let target = TextureSpec::target("rehearsal", UVec2::splat(SIDE), format).create(gpu)?;
    let mut camera = CameraView::new(gpu);
    let view = rehearse_view(recorder, world, draws, &mut camera.state, *world.settings(), Purpose::Picture)?;
    rehearse_shadows(recorder, &view);
    rehearse_voxels(recorder, world, &view.plan.request)?;
    camera.path_tracer.record(recorder, &view)?;
    camera.taa.record(recorder, &view)?;
    Exposure::new(gpu, &world.live).record_metering(recorder, &view, world.changes.number());
    post_process(recorder, &view, &mut camera.bloom, &camera.post, &target)?;
    occlusion::record(recorder, &view, &target);

    let vertex: LineVertex = bytemuck::Zeroable::zeroed();
    Lines::new(gpu).record(recorder, &view, &[vertex; 2], &[vertex; 3], &target)?;
    #[cfg(feature = "app")]
    if view.settings().panel == crate::scene::Panel::Pixel
        && let Some(mut inspector) = super::tools::Inspector::new(gpu)
    {
        inspector.record(recorder, &view, UVec2::ZERO)?;
    }
    Ok(())
}

/// Probes that have been captured count too, since they are captured again when the camera enters a closed room.
fn rehearse_probes(recorder: &mut Recorder, world: &World, draws: &PossibleDraws) -> Result<(), GpuError> {
    let atlas = &world.gpu_scene.cube_atlas;
    if !world.settings().probes || atlas.probe_count() == 0 {
        return Ok(());
    }
    let mut state = ViewState::new(recorder.gpu());
    let view = rehearse_view(recorder, world, draws, &mut state, face_settings(world.settings()), Purpose::Probe)?;
    light_tree::record_face(recorder, &view.targets.hdr_color, &CubeTexels::new(recorder.gpu(), SIDE), 0);
    rehearse_filtering(recorder, world, atlas.probe_slot(0));
    Ok(())
}

fn rehearse_voxels(recorder: &mut Recorder, world: &World, camera: &ViewRequest) -> Result<(), GpuError> {
    let World { live, gpu_scene, .. } = world;
    if gpu_scene.voxels.is_some() {
        let request = level_request(LevelPlace::of(live, 0, camera.view.eye), camera);
        let plan = ViewPlan::for_rehearsal(live, &gpu_scene.summary(recorder.gpu()), &request, &[]);
        let mut state = ViewState::new(recorder.gpu());
        state.upload(recorder.gpu(), &plan, live, gpu_scene)?;
        voxels::record(recorder, &state.bind(recorder.context(), plan, live, gpu_scene)?);
    }
    Ok(())
}

fn rehearse_view<'a>(
    recorder: &mut Recorder,
    world: &'a World,
    draws: &'a PossibleDraws,
    state: &'a mut ViewState,
    settings: Settings,
    purpose: Purpose,
) -> Result<ViewInputs<'a>, GpuError> {
    let World { live, gpu_scene, .. } = world;
    let size = UVec2::splat(SIDE);
    let view = live.view_from(&live.scene().camera, size);
    let request = ViewRequest {
        view,
        usual_near: view.near,
        frozen_view: None,
        size,
        settings,
        exposure_stops: 0.0,
        purpose,
        history: FrameHistory::default(),
    };
    let transparent_draws = if settings.transparency { &draws.transparent[..] } else { &[] };
    let plan = ViewPlan::for_rehearsal(live, &gpu_scene.summary(recorder.gpu()), &request, transparent_draws);
    state.upload(recorder.gpu(), &plan, live, gpu_scene)?;
    gpu_lists::record(recorder, state, &plan, gpu_scene);
    let uploaded = state.bind(recorder.context(), plan, live, gpu_scene)?;
    let view = ViewInputs { opaque_draws: &draws.opaque, transparent_draws, ..uploaded };
    record_view(recorder, &view);
    Ok(view)
}

/// How an object blocks a light depends on where it is, and on where the camera is. So each blocks in every way.
fn rehearse_shadows(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(atlas) = view.gpu_scene.shadow_atlas.texture() else { return };
    let mut casters = view.opaque_draws.to_vec();
    casters.retain(|draw| view.scene.meshes()[draw.mesh.index()].topology() == Topology::Triangles);
    let job = |starts_from_cache| TileJob {
        origin_texels: UVec2::ZERO,
        side_texels: SIDE,
        starts_from_cache,
        camera_offset: 0,
        casters: Blocking::ALL
            .map(|blocking| TileDraws { blocking, first_instance: 0, draws: 0..casters.len() })
            .into(),
        patches: Some(0..0),
    };
    let inputs = ShadowInputs {
        scene: view.scene,
        gpu_scene: view.gpu_scene,
        cameras: view.camera_group,
        instances: &view.buffers.instances,
        draws: &casters,
        patches: view.buffers.patches.buffer(),
    };
    recorder.may_need(gather::state());
    // The atlas stands in for its own cache.
    shadows::record(recorder, &inputs, &[job(false), job(true)], Some(atlas), atlas);
}

fn rehearse_filtering(recorder: &mut Recorder, world: &World, slot: CubeSlot) {
    let texels = CubeTexels::new(recorder.gpu(), SIDE);
    let tree = LightTree::new(recorder.gpu(), SIDE);
    tree.record(recorder, &texels);
    prefilter::record(recorder, &texels, &tree, world.gpu_scene.cube_atlas.texture(), slot);
}
