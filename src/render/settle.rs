//! Does at once what frames do little by little: it lights the voxels, finds the exposure, captures the probes, and
//! draws the frames that an effect gathers over. It waits for the GPU.

use super::error::RenderError;
use super::exposure::Reading;
use super::frame::{CameraView, capture_probes, draw_frame, draw_shadows, draw_view, light_voxels, upload_scene};
use super::interface::constants::FACE_COUNT;
use super::interface::{Context, Recorder};
use super::plan::ViewRequest;
use super::stats::CpuClock;
use super::view::ViewState;
use super::world::World;
use crate::scene::{Auto, Indirect, Settings, ViewMode};
use crate::visibility::MAX_EXPOSURE_STOPS;
use glam::UVec2;

/// The meter samples so few points that a picture of this size serves.
const METERED_SIDE: u32 = 192;
const MAX_METERINGS: u32 = 6;
/// A black picture is tried once more at this much more exposure, in case it is only very dim.
const STOPS_TO_ADD_IF_BLACK: f32 = 20.0;
/// A picture that was off by more may have been clipped, so its reading is checked by another.
const TRUSTED_GAP_STOPS: f32 = 8.0;

/// `camera` is the view that the next frame will draw.
pub fn settle(context: &Context, world: &mut World, camera: &ViewRequest) -> Result<(), RenderError> {
    upload_scene(&mut Recorder::untimed(context), world)?;
    world.sync_rooms(&camera.view);
    world.voxel_lighting.restart(&mut world.gpu_scene);
    if world.settings().has_voxels() && world.settings().exposure == Auto::Auto {
        start_from_estimate(context, world);
    }
    light_all_voxels(context, world, camera)?;
    find_exposure(context, world, camera)?;
    if world.probes_pending() > 0 {
        capture_all_probes(context, world, camera)?;
        // The probes have added their light.
        find_exposure(context, world, camera)?;
    }
    // The ranges of some lights follow the exposure.
    light_all_voxels(context, world, camera)?;
    world.changes.look_at(camera, &world.live);
    if world.settings().exposure == Auto::Auto {
        world.exposure.accept_for(world.changes.number());
    }
    world.judge_ranges();
    world.note_missing_shadows(world.shadows.plan().count_unshadowed(&world.live, &camera.view, camera.size.y));
    Ok(context.gpu.wait()?)
}

/// Draws all but the last of the frames that the picture is gathered over. They follow a cut, so that the result
/// depends on this moment alone. `on_progress` is told how many are done, and how many there are.
pub fn gather_frames(
    context: &Context,
    world: &mut World,
    camera: &mut CameraView,
    request: &ViewRequest,
    on_progress: &dyn Fn(u32, u32),
) -> Result<(), RenderError> {
    camera.gathering.cut();
    let frame_count = world.frames_to_gather(&context.gpu, request.size);
    for frame in 1..frame_count {
        draw_frame(&mut Recorder::untimed(context), world, camera, request, None, &mut CpuClock::new())?;
        context.gpu.wait()?;
        on_progress(frame, frame_count);
    }
    Ok(())
}

fn light_all_voxels(context: &Context, world: &mut World, camera: &ViewRequest) -> Result<(), RenderError> {
    let camera = &ViewRequest { exposure_stops: world.exposure.stops(world.settings()), ..*camera };
    world.voxel_lighting.look_at(&world.live, &world.gpu_scene, &camera.view);
    while !world.voxel_lighting.is_settled() {
        let mut recorder = Recorder::untimed(context);
        upload_scene(&mut recorder, world)?;
        draw_shadows(&mut recorder, world, camera)?;
        light_voxels(&mut recorder, world, camera)?;
        drop(recorder);
        context.gpu.wait()?;
    }
    Ok(())
}

fn capture_all_probes(context: &Context, world: &mut World, camera: &ViewRequest) -> Result<(), RenderError> {
    let camera = ViewRequest { exposure_stops: world.exposure.stops(world.settings()), ..*camera };
    while world.probes_pending() > 0 {
        let mut recorder = Recorder::untimed(context);
        upload_scene(&mut recorder, world)?;
        draw_shadows(&mut recorder, world, &camera)?;
        capture_probes(&mut recorder, world, &camera, FACE_COUNT)?;
        drop(recorder);
        context.gpu.wait()?;
    }
    Ok(())
}

/// Forgets the exposure and the readings of earlier frames, so that the result depends on this moment alone.
fn start_from_estimate(context: &Context, world: &mut World) -> f32 {
    world.exposure.drop_reading(&context.gpu);
    let estimate = world.live.estimated_exposure_stops();
    world.live.tie_cutoff_to(estimate);
    world.exposure.jump_to(&mut world.live, estimate);
    estimate
}

/// Meters small pictures until one is neither black nor clipped, and the ranges that follow it have settled.
fn find_exposure(context: &Context, world: &mut World, camera: &ViewRequest) -> Result<(), RenderError> {
    if world.settings().exposure != Auto::Auto {
        return Ok(());
    }
    let estimate = start_from_estimate(context, world);

    let mut metered_view = ViewState::new(&context.gpu);
    for _attempt in 0..MAX_METERINGS {
        let tried_stops = world.exposure.stops(world.settings());
        let ranges_before = world.live.revisions().ranges;
        let stops = match meter(context, world, &mut metered_view, camera)? {
            Reading::Stops(stops) => stops,
            Reading::Black if tried_stops == estimate => (estimate + STOPS_TO_ADD_IF_BLACK).min(MAX_EXPOSURE_STOPS),
            Reading::Black => {
                // Nothing in view is lit.
                world.exposure.jump_to(&mut world.live, estimate);
                break;
            }
        };
        world.exposure.jump_to(&mut world.live, stops);
        if (stops - tried_stops).abs() < TRUSTED_GAP_STOPS && world.live.revisions().ranges == ranges_before {
            break;
        }
    }
    Ok(())
}

fn meter(
    context: &Context,
    world: &mut World,
    state: &mut ViewState,
    camera: &ViewRequest,
) -> Result<Reading, RenderError> {
    // Under most other views, there are no voxels to take light from.
    let indirect = if world.settings().has_voxels() { camera.settings.indirect } else { Indirect::Off };
    let small = ViewRequest {
        size: camera.size.min(UVec2::splat(METERED_SIDE)),
        settings: Settings { view: ViewMode::Lit, msaa: 1, taa: false, indirect, ..camera.settings },
        exposure_stops: world.exposure.stops(world.settings()),
        ..*camera
    };
    let mut recorder = Recorder::untimed(context);
    upload_scene(&mut recorder, world)?;
    draw_shadows(&mut recorder, world, camera)?;
    let view = draw_view(&mut recorder, &mut world.live, &world.gpu_scene, state, &small, &mut CpuClock::new())?;
    world.exposure.record_metering(&mut recorder, &view, world.changes.number());
    drop(recorder);
    context.gpu.wait()?;
    Ok(world.exposure.take_reading().unwrap_or(Reading::Black))
}
