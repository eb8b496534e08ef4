use super::data::{CubeMaps, EnvironmentMaps, Materials, Meshes, VolumeBuffers};
use super::passes::{Geometry, Passes};
use super::shadows::Shadows;
use super::traversal::TracedScene;
use super::{Recorder, RenderError};
use crate::geometry::View;
use crate::gpu::{Gpu, GpuError};
use crate::scene::{Scene, Settings};
use crate::visibility::queries::Surfaces;
use crate::visibility::{LiveScene, Revisions};

/// A scene on both the CPU and the GPU: everything that all its views share.
#[derive(Debug)]
pub struct World {
    pub live: LiveScene,
    /// Built when something first picks, walks or traces.
    pub surfaces: Surfaces,
    pub traced: TracedScene,
    pub meshes: Meshes,
    pub materials: Materials,
    pub volumes: VolumeBuffers,
    pub environment: EnvironmentMaps,
    pub probes: CubeMaps,
    /// The probes that have a cube map, which are the smallest.
    pub probe_count: u32,
    pub shadows: Shadows,
    pub warnings: Vec<String>,
    /// For each cube map, the exposure that it was captured with; infinite until it has been.
    probe_exposures: Vec<f32>,
    /// What the GPU's copy shows.
    uploaded: Revisions,
}

impl World {
    pub fn new(recorder: &mut Recorder, passes: &Passes, live: LiveScene) -> Result<Self, RenderError> {
        let (gpu, mut warnings) = (&recorder.gpu, Vec::new());
        let (probes, probe_count) = probe_maps(gpu, live.scene(), &mut warnings)?;
        let mut meshes = Meshes::default();
        meshes.follow(gpu, live.scene())?;
        let world = Self {
            surfaces: Surfaces::default(),
            traced: TracedScene::new(gpu),
            meshes,
            materials: Materials::new(gpu, live.scene(), &passes.shared.material_layout, &mut warnings)?,
            volumes: VolumeBuffers::new(gpu, &live, None)?,
            environment: EnvironmentMaps::new(gpu, live.scene().environment.map.as_ref())?,
            probes,
            probe_count,
            shadows: Shadows::new(gpu, &live)?,
            warnings,
            probe_exposures: vec![f32::INFINITY; probe_count as usize],
            uploaded: live.revisions,
            live,
        };
        if world.live.scene().environment.map.is_some() {
            passes.cubes.fill_from_panorama(recorder, &world.environment.cubes, &world.environment.panorama);
            passes.cubes.filter(recorder, &world.environment.cubes, 0);
            recorder.submit();
            recorder.forget_passes();
        }
        Ok(world)
    }

    pub fn settings(&self) -> Settings {
        self.live.scene().settings
    }

    pub fn geometry(&self) -> Geometry<'_> {
        Geometry { scene: self.live.scene(), meshes: &self.meshes, materials: &self.materials }
    }

    /// Rebuilds whatever the change outdates. Returns whether the probes have to be captured again.
    pub fn set_settings(&mut self, gpu: &Gpu, passes: &Passes, new: Settings) -> Result<bool, RenderError> {
        let (old, objects_before) = (self.settings(), self.live.revisions.objects);
        let scene_changed = self.live.set_settings(new)? || self.live.revisions.objects != objects_before;
        if new.anisotropy != old.anisotropy {
            self.materials.bind_textures(gpu, self.live.scene(), &passes.shared.material_layout);
        }
        let shadows_of = |s: &Settings| (s.shadows, s.shadow_model_lights, s.shadow_cache, s.shadow_atlas_size);
        let shadows_changed = shadows_of(&new) != shadows_of(&old);
        if shadows_changed {
            self.shadows.follow(gpu, &self.live, false)?;
        }
        self.upload_changes(gpu, passes)?;
        if new.probe_resolution != old.probe_resolution {
            self.make_probe_maps(gpu)?;
        }
        let content_of = |s: &Settings| (s.decals, s.transparency, s.projectors, s.environment, s.probe_resolution);
        Ok(scene_changed || shadows_changed || content_of(&new) != content_of(&old))
    }

    /// Brings the GPU's copy in line with the live scene, the lights' motion aside.
    pub fn upload_changes(&mut self, gpu: &Gpu, passes: &Passes) -> Result<(), GpuError> {
        let (new, old) = (self.live.revisions, self.uploaded);
        if new.objects != old.objects {
            self.meshes.follow(gpu, self.live.scene())?;
            self.materials.follow(gpu, self.live.scene(), &passes.shared.material_layout, &mut self.warnings)?;
        }
        if new.pose != old.pose {
            self.meshes.pose(gpu, self.live.scene());
            self.materials.pose(gpu, self.live.scene());
        }
        if new.volumes != old.volumes {
            self.volumes = VolumeBuffers::new(gpu, &self.live, Some(self.volumes.layers()))?;
            if probes_with_room(gpu, self.live.scene()) != self.probe_count {
                self.make_probe_maps(gpu)?;
            }
            self.switch_probes_on(gpu);
        } else if new.ranges != old.ranges {
            self.volumes.write_lights(gpu, &self.live)?;
        }
        if (new.objects, new.volumes) != (old.objects, old.volumes) {
            self.shadows.follow(gpu, &self.live, new.objects == old.objects)?;
        }
        self.uploaded = new;
        Ok(())
    }

    /// Switches a probe on, given the exposure that it was captured with.
    pub fn finish_probe(&mut self, gpu: &Gpu, cube: u32, exposure: f32) {
        self.probe_exposures[cube as usize] = exposure;
        self.volumes.set_probe_exposure(gpu, cube, exposure);
    }

    fn make_probe_maps(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        (self.probes, self.probe_count) = probe_maps(gpu, self.live.scene(), &mut self.warnings)?;
        self.probe_exposures = vec![f32::INFINITY; self.probe_count as usize];
        self.switch_probes_on(gpu);
        Ok(())
    }

    fn switch_probes_on(&self, gpu: &Gpu) {
        (0..)
            .zip(&self.probe_exposures)
            .for_each(|(cube, &exposure)| self.volumes.set_probe_exposure(gpu, cube, exposure));
    }

    /// Brings the shadow atlas up to date for a view, and returns the number of tiles drawn.
    pub fn update_shadows(
        &mut self,
        recorder: &mut Recorder,
        passes: &Passes,
        view: &View,
        picture_height: u32,
        for_probes: bool,
    ) -> Result<usize, GpuError> {
        self.shadows.plan.update(&self.live, view, picture_height, for_probes);
        let first_tiles = (0..).zip(&self.shadows.plan.tiles).filter(|(_, tile)| tile.index == 0);
        self.volumes.set_shadow_tiles(
            &recorder.gpu,
            &self.live,
            first_tiles.map(|(number, tile)| (tile.light, number)).collect(),
        );
        let geometry = Geometry { scene: self.live.scene(), meshes: &self.meshes, materials: &self.materials };
        self.shadows.draw(recorder, passes, &self.live, geometry)
    }
}

fn probes_with_room(gpu: &Gpu, scene: &Scene) -> u32 {
    (scene.probes.len() as u32).min(gpu.device.limits().max_texture_array_layers / 6)
}

fn probe_maps(gpu: &Gpu, scene: &Scene, warnings: &mut Vec<String>) -> Result<(CubeMaps, u32), GpuError> {
    let (wanted, room) = (scene.probes.len() as u32, probes_with_room(gpu, scene));
    if wanted > room {
        warnings.push(format!(
            "the scene has {wanted} probes, and this device has room for {room}; the largest are left out"
        ));
    }
    Ok((CubeMaps::new(gpu, room, scene.settings.probe_resolution)?, room))
}
