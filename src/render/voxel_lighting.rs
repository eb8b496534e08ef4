//! Keeps the voxels lit. A frame voxelizes and lights one level, so its cost is bounded however large the scene is.

use super::error::RenderError;
use super::gpu_scene::{GpuScene, Voxels};
use super::interface::Recorder;
use super::passes::voxels;
use super::plan::{FrameHistory, LevelPlace, Purpose, ViewRequest, voxel_focus};
use super::stats::CpuClock;
use super::view::ViewState;
use crate::geometry::View;
use crate::gpu::Gpu;
use crate::scene::{Rooms, Settings};
use crate::visibility::{LiveScene, Revisions};
use glam::UVec2;

/// After a change, every level is lit this many times before the picture counts as at rest. Each time adds a bounce.
const ROUNDS_TO_SETTLE: u32 = 12;

#[derive(Debug)]
pub struct VoxelLighting {
    /// It holds the cluster lists of the level under way.
    view: ViewState,
    /// What the voxels are settling on. None after a change that a subject does not tell of.
    subject: Option<Subject>,
    pending_updates: u32,
    /// Counts the updates, which take the levels in turn.
    turn: u32,
}

#[derive(Debug, PartialEq)]
struct Subject {
    places: Vec<LevelPlace>,
    revisions: Revisions,
    /// None if nothing in the scene moves.
    seconds: Option<f64>,
    /// The `environment` and `projectors` settings.
    switches: [bool; 2],
}

impl VoxelLighting {
    pub fn new(gpu: &Gpu) -> Self {
        Self { view: ViewState::new(gpu), subject: None, pending_updates: 0, turn: 0 }
    }

    /// Has the light settle anew, from what the voxels hold now.
    pub fn note_change(&mut self) {
        self.subject = None;
    }

    /// Has it settle from darkness, so that the result depends on this moment alone.
    pub fn restart(&mut self, gpu_scene: &mut GpuScene) {
        self.note_change();
        self.turn = 0;
        if let Some(voxels) = &mut gpu_scene.voxels {
            voxels.forget_light();
        }
    }

    /// Notes whether the scene or the levels' places have changed since the last call.
    pub fn look_at(&mut self, live: &LiveScene, gpu_scene: &GpuScene, view: &View) {
        let level_count = gpu_scene.voxels.as_ref().map_or(0, Voxels::level_count);
        let focus = if level_count > 1 { voxel_focus(live, view) } else { view.eye };
        let settings = &live.scene().settings;
        let subject = Subject {
            places: (0..level_count).map(|level| LevelPlace::of(live, level, focus)).collect(),
            revisions: live.revisions(),
            seconds: live.has_motion().then_some(live.seconds()),
            switches: [settings.environment, settings.projectors],
        };
        if self.subject.as_ref() != Some(&subject) {
            self.subject = Some(subject);
            self.pending_updates = ROUNDS_TO_SETTLE * level_count;
        }
    }

    pub fn is_settled(&self) -> bool {
        self.pending_updates == 0
    }

    /// Voxelizes and lights the next level, from the coarsest to the finest. It submits what has been recorded.
    pub fn update_next_level(
        &mut self,
        recorder: &mut Recorder,
        live: &mut LiveScene,
        gpu_scene: &mut GpuScene,
        camera: &ViewRequest,
    ) -> Result<(), RenderError> {
        let Some(places) = self.subject.as_ref().map(|subject| &subject.places) else { return Ok(()) };
        let Some(voxels) = &mut gpu_scene.voxels else { return Ok(()) };
        let gpu = recorder.gpu();
        let level = places.len() - 1 - self.turn as usize % places.len();
        // At rest, each round takes other random numbers, and the picture is their mean.
        let round = camera.history.frames_at_rest().div_ceil(places.len() as u32);
        voxels.begin_level(gpu, places[level], round);
        voxels::record_texture_means(recorder, gpu_scene);

        let request = level_request(places[level], camera);
        let plan = self.view.plan(gpu, live, gpu_scene, &request, &mut CpuClock::new())?;
        self.view.upload(gpu, &plan, live, gpu_scene)?;
        voxels::record(recorder, &self.view.bind(recorder.context(), plan, live, gpu_scene)?);
        recorder.submit();

        if let Some(voxels) = &mut gpu_scene.voxels {
            voxels.finish_level(gpu, level);
        }
        self.turn = self.turn.wrapping_add(1);
        self.pending_updates = self.pending_updates.saturating_sub(1);
        Ok(())
    }
}

/// A level's lists are always clustered, and in one way, so its light depends on none of the camera's settings for those.
pub fn level_request(place: LevelPlace, camera: &ViewRequest) -> ViewRequest {
    let settings = Settings {
        projectors: camera.settings.projectors,
        cluster_grid: [8, 8, 8],
        cluster_refine: false,
        rooms: Rooms::Off,
        volumes: false,
        ..Settings::default()
    };
    ViewRequest {
        view: place.view(),
        usual_near: place.view().near,
        frozen_view: None,
        size: UVec2::ONE,
        settings,
        exposure_stops: camera.exposure_stops,
        purpose: Purpose::Voxels,
        history: FrameHistory::default(),
    }
}
