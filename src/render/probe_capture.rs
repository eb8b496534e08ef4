//! Captures the probes, a face at a time. A capture sees lights, shadows, decals and the environment, but no probes.

use super::gpu_scene::{Capture, CubeTexels, GpuScene};
use super::interface::Recorder;
use super::interface::constants::FACE_COUNT;
use super::passes::light_tree::{self, LightTree};
use super::passes::prefilter;
use super::plan::{FrameHistory, Purpose, ViewRequest};
use super::view::ViewState;
use crate::geometry::{Projection, View};
use crate::gpu::Gpu;
use crate::gpu::texture::Texture;
use crate::scene::Settings;
use crate::visibility::LiveScene;
use crate::visibility::queries::{Surfaces, probe_faces};
use glam::{UVec2, Vec3};

/// The direction and the top of each face of a cube map.
const FACES: [(Vec3, Vec3); FACE_COUNT as usize] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

#[derive(Debug)]
pub struct ProbeCapture {
    view: ViewState,
    /// None until the first face has been drawn.
    scratch: Option<Scratch>,
    /// Probes count from the smallest.
    next_probe: u32,
    next_face: u32,
    /// Of the probe under way, since all its faces must agree.
    exposure_stops: f32,
}

/// The buffers of the probe under way, which the next probe uses again.
#[derive(Debug)]
struct Scratch {
    texels: CubeTexels,
    tree: LightTree,
}

impl ProbeCapture {
    pub fn new(gpu: &Gpu) -> Self {
        Self { view: ViewState::new(gpu), scratch: None, next_probe: 0, next_face: 0, exposure_stops: 0.0 }
    }

    /// Each probe keeps its old cube map until its new one is complete.
    pub fn restart(&mut self) {
        self.next_probe = 0;
        self.next_face = 0;
    }

    /// How many probes have yet to be captured.
    pub fn pending(&self, live: &LiveScene, gpu_scene: &GpuScene) -> u32 {
        if live.scene().settings.probes {
            gpu_scene.cube_atlas.probe_count().saturating_sub(self.next_probe)
        } else {
            0
        }
    }

    /// The view to draw next, if any probe is pending.
    pub fn next_request(&mut self, live: &LiveScene, gpu_scene: &GpuScene, exposure_stops: f32) -> Option<ViewRequest> {
        if self.pending(live, gpu_scene) == 0 {
            return None;
        }
        if self.next_face == 0 {
            self.exposure_stops = exposure_stops;
        }
        let scene = live.scene();
        let volume = live.listed_probe(self.next_probe).volume;
        let near = (1e-3 * volume.size.max_element()).clamp(1e-6, 0.05);
        let far = 1.1 * live.reach_from(volume.center).unwrap_or(1.0) + 2.0 * near;
        let (direction, up) = FACES[self.next_face as usize];
        let lens = Projection::Perspective { fov_y_degrees: 90.0 };
        Some(ViewRequest {
            view: View::new(volume.center, direction, up, lens, 1.0, [near, far]),
            usual_near: near,
            frozen_view: None,
            size: UVec2::splat(scene.settings.probe_resolution),
            settings: face_settings(&scene.settings),
            exposure_stops: self.exposure_stops,
            purpose: Purpose::Probe,
            history: FrameHistory::default(),
        })
    }

    pub fn view_mut(&mut self) -> &mut ViewState {
        &mut self.view
    }

    /// Takes the picture of the last request. After a probe's sixth face, it filters the probe and switches it on.
    pub fn store_face(
        &mut self,
        recorder: &mut Recorder,
        live: &LiveScene,
        surfaces: &mut Surfaces,
        gpu_scene: &mut GpuScene,
        picture: &Texture,
    ) {
        let gpu = recorder.gpu();
        let side = picture.size().x;
        self.scratch.take_if(|scratch| scratch.texels.side() != side);
        let Scratch { texels, tree } = self
            .scratch
            .get_or_insert_with(|| Scratch { texels: CubeTexels::new(gpu, side), tree: LightTree::new(gpu, side) });
        light_tree::record_face(recorder, picture, texels, self.next_face);
        self.next_face += 1;
        if self.next_face == FACE_COUNT {
            let atlas = &gpu_scene.cube_atlas;
            tree.record(recorder, texels);
            prefilter::record(recorder, texels, tree, atlas.texture(), atlas.probe_slot(self.next_probe));
            let faces = probe_faces(live.listed_probe(self.next_probe), live, surfaces);
            let capture = Capture { radiance_scale: self.exposure_stops.exp2().recip(), faces };
            gpu_scene.probes.set_captured(gpu, live, atlas, self.next_probe, capture);
            self.next_probe += 1;
            self.next_face = 0;
        }
    }

    pub fn bytes(&self) -> u64 {
        let scratch_bytes = self.scratch.as_ref().map_or(0, |scratch| scratch.texels.bytes() + scratch.tree.bytes());
        scratch_bytes + self.view.target_bytes() + self.view.shadow_bytes()
    }
}

/// Whether probes captured under one set of settings would show something else under the other.
pub fn settings_change_probes(old: &Settings, new: &Settings) -> bool {
    let content =
        |one: &Settings| (one.decals, one.transparency, one.projectors, one.environment, one.probe_resolution);
    let shadows = |one: &Settings| (one.shadows, one.shadow_method, one.shadow_all, one.shadow_model_lights);
    let maps = |one: &Settings| (one.shadow_cache, one.shadow_atlas_size);
    content(old) != content(new)
        || shadows(old) != shadows(new)
        || maps(old) != maps(new)
        || old.textures_compressed != new.textures_compressed
}

/// A face takes from the scene's settings what decides its content, and `lighting`, so that a brute-force reference
/// owes nothing to the cluster lists.
pub fn face_settings(scene_settings: &Settings) -> Settings {
    let Settings { lighting, decals, transparency, projectors, shadow_blend, .. } = *scene_settings;
    Settings {
        lighting,
        decals,
        transparency,
        projectors,
        shadow_blend,
        probes: false,
        volumes: false,
        // A face is small and square, and so is its grid.
        cluster_grid: [8, 8, 16],
        cluster_refine: false,
        threads: 1,
        ..Settings::default()
    }
}
