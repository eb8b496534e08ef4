//! All the parts of a scene on the GPU, and what has to be uploaded when the scene changes.

use super::bends::Bends;
use super::cube_atlas::CubeAtlas;
use super::decals::Decals;
use super::environment::Environment;
use super::image_layers::ImageLayers;
use super::lights::Lights;
use super::materials::Materials;
use super::meshes::Meshes;
use super::mips::Encoding;
use super::objects::Objects;
use super::probes::Probes;
use super::rays::RayScene;
use super::shadow_atlas::ShadowAtlas;
use super::smoke::SmokeBoxes;
use super::terrain::GpuTerrain;
use super::voxels::Voxels;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::{Context, Features};
use crate::render::plan::{GpuSceneSummary, voxel_level_count};
use crate::visibility::{LiveScene, Revisions};

#[derive(Debug)]
pub struct GpuScene {
    pub meshes: Meshes,
    /// None unless the `bend` pass moves vertices.
    pub bends: Option<Bends>,
    /// The `animation.compute` setting that `bends` was last made for.
    wants_bends: bool,
    pub objects: Objects,
    pub materials: Materials,
    pub terrain: GpuTerrain,
    pub lights: Lights,
    pub decals: Decals,
    pub probes: Probes,
    pub smoke: SmokeBoxes,
    /// None while no picture needs them.
    pub voxels: Option<Voxels>,
    /// The colour images of decals and projectors.
    pub color_layers: ImageLayers,
    /// The normal maps of decals.
    pub normal_layers: ImageLayers,
    pub environment: Environment,
    /// That of the scene, when `environment` was made.
    map_revision: u64,
    pub cube_atlas: CubeAtlas,
    pub shadow_atlas: ShadowAtlas,
    pub rays: RayScene,
    /// Whether any light has a shadow that is traced through `rays`.
    pub has_traced_shadows: bool,
    /// Whether any directional light has shadow maps, and whether any other light has.
    pub has_cascades: bool,
    pub has_local_shadow_maps: bool,
    /// The state of the live scene that these show.
    uploaded: Revisions,
}

impl GpuScene {
    pub fn new(context: &Context, live: &LiveScene, warnings: &mut Vec<String>) -> Result<Self, GpuError> {
        let gpu = &context.gpu;
        let environment = Environment::new(gpu, live.scene().environment.map.as_ref())?;
        let mut gpu_scene = Self {
            meshes: Meshes::default(),
            bends: None,
            wants_bends: false,
            objects: Objects::new(gpu),
            materials: Materials::new(gpu, &live.scene().settings)?,
            terrain: GpuTerrain::new(gpu),
            lights: Lights::new(gpu),
            decals: Decals::new(gpu),
            probes: Probes::new(gpu),
            smoke: SmokeBoxes::new(gpu)?,
            voxels: None,
            color_layers: ImageLayers::new(gpu, Encoding::Srgb)?,
            normal_layers: ImageLayers::new(gpu, Encoding::Linear)?,
            cube_atlas: CubeAtlas::new(gpu, live.scene(), environment.cube_side(), warnings)?,
            environment,
            map_revision: live.scene().map_revision,
            shadow_atlas: ShadowAtlas::new(gpu),
            rays: RayScene::new(gpu),
            has_traced_shadows: false,
            has_cascades: false,
            has_local_shadow_maps: false,
            uploaded: Revisions::default(),
        };
        gpu_scene.sync(context, live, warnings)?;
        Ok(gpu_scene)
    }

    /// Uploads whatever differs from the live scene. What merely moves is left for the `move_lights` and
    /// `move_objects` passes.
    pub fn sync(&mut self, context: &Context, live: &LiveScene, warnings: &mut Vec<String>) -> Result<(), GpuError> {
        let gpu = &context.gpu;
        let scene = live.scene();
        let new = live.revisions();
        let old = self.uploaded;

        if new.meshes != old.meshes {
            self.meshes.upload(gpu, scene)?;
        }
        if new.objects != old.objects {
            self.objects.upload(gpu, live)?;
        }
        if new.objects != old.objects || !self.materials.suits(&scene.settings) {
            self.materials.upload(context, scene, warnings)?;
            self.terrain.upload(context, scene.terrain.as_ref(), &self.materials)?;
        }
        // Sorted glass is a mesh too, and may change in every frame with no effect on those that bend.
        let are_in_place = || self.bends.as_ref().is_some_and(|bends| bends.are_in_place(gpu, scene, &self.meshes));
        let has_other_meshes = new.meshes != old.meshes && (new.objects != old.objects || !are_in_place());
        let has_other_bends = has_other_meshes || self.wants_bends != scene.settings.animation_compute;
        if has_other_bends {
            self.bends = if scene.settings.animation_compute { Bends::new(gpu, scene, &self.meshes)? } else { None };
            self.wants_bends = scene.settings.animation_compute;
        }
        if new.pose != old.pose || new.meshes != old.meshes || has_other_bends {
            match &mut self.bends {
                Some(bends) => bends.upload_pose(gpu, scene)?,
                None => self.meshes.upload_pose(gpu, scene),
            }
        }
        if new.pose != old.pose {
            self.materials.upload_pose(gpu, scene);
        }

        let has_other_map = self.map_revision != scene.map_revision;
        if has_other_map {
            self.environment = Environment::new(gpu, scene.environment.map.as_ref())?;
            self.map_revision = scene.map_revision;
        }
        if has_other_map || !self.cube_atlas.suits(scene) {
            self.cube_atlas = CubeAtlas::new(gpu, scene, self.environment.cube_side(), warnings)?;
            self.probes.forget_captures();
            self.probes.upload(gpu, live, &self.cube_atlas);
        }
        if new.volumes != old.volumes {
            self.upload_volumes(gpu, live)?;
        } else if new.ranges != old.ranges || !self.lights.suits(&scene.settings) {
            self.lights.upload(gpu, live, &self.color_layers)?;
        }
        self.uploaded = new;
        self.smoke.sync(gpu, scene)?;
        self.sync_voxels(gpu, live)
    }

    fn sync_voxels(&mut self, gpu: &Gpu, live: &LiveScene) -> Result<(), GpuError> {
        let level_count = voxel_level_count(live);
        self.voxels.take_if(|voxels| voxels.level_count() != level_count);
        if level_count == 0 {
            return Ok(());
        }
        self.voxels.get_or_insert_with(|| Voxels::new(gpu, level_count)).sync(gpu, live)
    }

    /// Has the next frame make again all that passes have written here: the moved records, the environment's cube map,
    /// the masks for rays and the voxels.
    pub fn forget_results(&mut self) {
        self.uploaded = Revisions::default();
        self.cube_atlas.set_environment_filled(false);
        self.rays.forget_rows();
        self.voxels = None;
    }

    /// What a pipeline needs in order to serve every material, and the terrain.
    pub fn surface_features(&self) -> Features {
        let of_terrain = if self.terrain.textures().is_some() { Features::TERRAIN } else { Features::empty() };
        self.materials.all_features() | of_terrain
    }

    pub fn summary(&self, gpu: &Gpu) -> GpuSceneSummary {
        GpuSceneSummary {
            directional_count: self.lights.directional().len() as u32,
            probe_count: self.cube_atlas.probe_count(),
            has_projectors: self.lights.has_projectors(),
            has_narrow_beams: self.lights.has_narrow_beams(),
            smoke_count: self.smoke.count(),
            has_light_shapes: self.lights.shapes().has_extents(),
            has_light_profiles: self.lights.shapes().profile_layers().is_some(),
            has_decal_textures: self.decals.has_textures(),
            shadow_atlas_side: self.shadow_atlas.side(),
            has_cascades: self.has_cascades,
            has_local_shadow_maps: self.has_local_shadow_maps,
            has_traced_shadows: self.has_traced_shadows,
            ray_features: self.rays.features(),
            environment_cube: self.cube_atlas.environment_slot().unwrap_or_default(),
            environment_scale: self.environment.scale(),
            environment_mean: self.environment.mean_radiance(),
            // In whole rows of 16 bytes, as buffers are made.
            max_cluster_words: gpu.max_storage_bytes() / 16 * 4,
            can_cull_objects: self.objects.pages().len() == 1 && gpu.has_indirect_draws(),
            can_read_depth_samples: !gpu.is_opengl(),
            cuts_long_loops: gpu.is_software(),
            paths_per_frame: paths_per_frame(gpu),
        }
    }

    fn upload_volumes(&mut self, gpu: &Gpu, live: &LiveScene) -> Result<(), GpuError> {
        let scene = live.scene();
        let decal_colors = scene.decals.iter().filter_map(|decal| decal.texture);
        let projected = scene.lights.iter().filter_map(|light| light.texture);
        self.color_layers.upload(gpu, scene, decal_colors.chain(projected))?;
        self.normal_layers.upload(gpu, scene, scene.decals.iter().filter_map(|decal| decal.normal_map))?;

        self.lights.forget_shadow_tiles();
        self.lights.upload(gpu, live, &self.color_layers)?;
        self.decals.upload(gpu, scene, &self.color_layers, &self.normal_layers)?;
        self.probes.upload(gpu, live, &self.cube_atlas);
        Ok(())
    }
}

/// Few enough that the window stays quick to answer. The picture does not depend on it.
fn paths_per_frame(gpu: &Gpu) -> u32 {
    match gpu.device_type() {
        wgpu::DeviceType::DiscreteGpu => 1 << 18,
        wgpu::DeviceType::Cpu => 1 << 15,
        _ => 1 << 16,
    }
}
