use super::data::{CubeMaps, EnvironmentMaps, Materials, Meshes, VolumeBuffers};
use super::passes::{Geometry, Passes};
use super::shadows::Shadows;
use super::{Recorder, RenderError};
use crate::geometry::View;
use crate::gpu::{Gpu, GpuError};
use crate::scene::{Scene, Settings};
use crate::visibility::LiveScene;

/// A scene on both the CPU and the GPU: everything that all its views share.
#[derive(Debug)]
pub struct World {
    pub live: LiveScene,
    pub meshes: Meshes,
    pub materials: Materials,
    pub volumes: VolumeBuffers,
    pub environment: EnvironmentMaps,
    pub probes: CubeMaps,
    /// The probes that have a cube map, which are the smallest.
    pub probe_count: u32,
    pub shadows: Shadows,
    pub warnings: Vec<String>,
}

impl World {
    pub fn new(recorder: &mut Recorder, passes: &Passes, scene: Scene, seconds: f64) -> Result<Self, RenderError> {
        let (live, gpu, mut warnings) = (LiveScene::new(scene, seconds)?, &recorder.gpu, Vec::new());
        let (probes, probe_count) = probe_maps(gpu, live.scene(), &mut warnings)?;
        let world = Self {
            meshes: Meshes::new(gpu, live.scene())?,
            materials: Materials::new(gpu, live.scene(), &passes.shared.material_layout, &mut warnings)?,
            volumes: VolumeBuffers::new(gpu, &live, None)?,
            environment: EnvironmentMaps::new(gpu, live.scene().environment.map.as_ref())?,
            probes,
            probe_count,
            shadows: Shadows::new(gpu, &live)?,
            warnings,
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
        let old = self.settings();
        let volumes_changed = self.live.set_settings(new)?;
        let scene = self.live.scene();
        if new.anisotropy != old.anisotropy {
            self.materials.bind_textures(gpu, scene, &passes.shared.material_layout);
        }
        if volumes_changed {
            self.volumes = VolumeBuffers::new(gpu, &self.live, Some(self.volumes.layers()))?;
        }
        let shadows_of = |s: &Settings| (s.shadows, s.shadow_model_lights, s.shadow_cache, s.shadow_atlas_size);
        let shadows_changed = shadows_of(&new) != shadows_of(&old);
        if volumes_changed || shadows_changed {
            self.shadows = Shadows::new(gpu, &self.live)?;
        }
        let probes_changed = (new.scatter_probes, new.probe_resolution) != (old.scatter_probes, old.probe_resolution);
        if probes_changed {
            (self.probes, self.probe_count) = probe_maps(gpu, scene, &mut self.warnings)?;
            (0..self.probe_count).for_each(|probe| self.volumes.set_probe_exposure(gpu, probe, f32::INFINITY));
        }
        let content_of = |s: &Settings| (s.decals, s.transparency, s.projectors, s.environment);
        Ok(volumes_changed || shadows_changed || probes_changed || content_of(&new) != content_of(&old))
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

fn probe_maps(gpu: &Gpu, scene: &Scene, warnings: &mut Vec<String>) -> Result<(CubeMaps, u32), GpuError> {
    let (wanted, room) = (scene.probes.len() as u32, gpu.device.limits().max_texture_array_layers / 6);
    if wanted > room {
        warnings.push(format!(
            "the scene has {wanted} probes, and this device has room for {room}; the largest are left out"
        ));
    }
    Ok((CubeMaps::new(gpu, wanted.min(room), scene.settings.probe_resolution)?, wanted.min(room)))
}
