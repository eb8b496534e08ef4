use super::passes::Passes;
use super::scene_view::{Purpose, Request, SceneView};
use super::world::World;
use super::{FrameStats, GpuStage, Recorder, RenderError};
use crate::geometry::{Projection, View};
use crate::gpu::Gpu;
use crate::scene::Settings;
use glam::{UVec2, Vec3};

/// The direction and the top of each face of a cube map.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

/// Captures the probes, a face at a time. A capture sees lights, shadows, decals and the environment, but no probes.
#[derive(Debug)]
pub struct ProbeCapture {
    view: SceneView,
    next_face: u32,
    /// Of the probe under way, since all its faces must agree.
    exposure: f32,
}

impl ProbeCapture {
    pub fn new(gpu: &Gpu) -> Self {
        Self { view: SceneView::new(gpu), next_face: 0, exposure: 1.0 }
    }

    /// Each probe keeps its old picture until its new one is complete.
    pub fn restart(&mut self) {
        self.next_face = 0;
    }

    pub fn pending(&self, world: &World) -> u32 {
        if world.settings().probes { world.probe_count.saturating_sub(self.next_face / 6) } else { 0 }
    }

    pub fn capture(
        &mut self,
        recorder: &mut Recorder,
        passes: &Passes,
        world: &mut World,
        exposure: f32,
        most_faces: u32,
    ) -> Result<(), RenderError> {
        recorder.enclosing_stage = Some(GpuStage::Probes);
        let faces_left = (6 * self.pending(world)).saturating_sub(self.next_face % 6);
        let captured =
            (0..faces_left.min(most_faces)).try_for_each(|_| self.capture_face(recorder, passes, world, exposure));
        recorder.enclosing_stage = None;
        captured
    }

    fn capture_face(
        &mut self,
        recorder: &mut Recorder,
        passes: &Passes,
        world: &mut World,
        exposure: f32,
    ) -> Result<(), RenderError> {
        let (cube, face) = (self.next_face / 6, self.next_face % 6);
        if face == 0 {
            self.exposure = exposure;
        }
        let volume = world.live.scene().probes[world.live.probes_by_size()[cube as usize] as usize].volume;
        let near = (1e-3 * volume.size.max_element()).clamp(1e-6, 0.05);
        let far = 1.1 * world.live.reach_from(volume.center).unwrap_or(1.0) + 2.0 * near;
        let (direction, up) = FACES[face as usize];
        let view =
            View::new(volume.center, direction, up, Projection::Perspective { fov_y_degrees: 90.0 }, 1.0, [near, far]);

        // Defaults for all that only changes the cost of a frame, so that no such setting can change a probe.
        let Settings { decals, transparency, projectors, probe_resolution, .. } = world.settings();
        let settings = Settings {
            decals,
            transparency,
            projectors,
            probes: false,
            cluster_grid: [8, 8, 16],
            cluster_refine: false,
            threads: 1,
            ..Settings::default()
        };
        let request = Request {
            view,
            frozen_view: None,
            size: UVec2::splat(probe_resolution),
            settings,
            exposure: self.exposure,
            purpose: Purpose::Probe,
        };
        let drawn = self.view.draw(recorder, passes, world, &request, &mut FrameStats::default())?;
        passes.cubes.fill_face(recorder, &world.probes, face, &drawn.picture);
        if face == 5 {
            passes.cubes.filter(recorder, &world.probes, cube);
            world.finish_probe(&recorder.gpu, cube, self.exposure);
        }
        recorder.submit();
        self.next_face += 1;
        Ok(())
    }
}
