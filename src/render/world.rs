//! A scene with all that its views share, and the changes that can be made to it.

use super::changes::PictureChanges;
use super::error::RenderError;
use super::exposure::Exposure;
use super::gpu_scene::{GpuScene, RayUse, Uploaded};
use super::interface::Context;
use super::plan::{ViewRequest, frames_to_gather};
use super::probe_capture::{ProbeCapture, settings_change_probes};
use super::shadow_maps::ShadowMaps;
use super::voxel_lighting::VoxelLighting;
use crate::geometry::View;
use crate::gpu::{Gpu, GpuError};
use crate::scene::{Light, Material, MaterialId, Object, Scene, Settings, ViewMode};
use crate::visibility::queries::Surfaces;
use crate::visibility::{Edited, LiveScene};
use glam::UVec2;

#[derive(Debug)]
pub struct World {
    pub live: LiveScene,
    /// Built when something first picks or walks.
    pub surfaces: Surfaces,
    pub gpu_scene: GpuScene,
    pub shadows: ShadowMaps,
    pub probes: ProbeCapture,
    pub voxel_lighting: VoxelLighting,
    pub exposure: Exposure,
    pub changes: PictureChanges,
    warnings: Vec<String>,
    has_judged_ranges: bool,
    has_warned_of_shadows: bool,
}

impl World {
    pub fn new(context: &Context, live: LiveScene) -> Result<Self, GpuError> {
        let mut warnings = Vec::new();
        let mut world = Self {
            surfaces: Surfaces::default(),
            gpu_scene: GpuScene::new(context, &live, &mut warnings)?,
            shadows: ShadowMaps::new(&context.gpu),
            probes: ProbeCapture::new(&context.gpu),
            voxel_lighting: VoxelLighting::new(&context.gpu),
            exposure: Exposure::new(&context.gpu, &live),
            changes: PictureChanges::default(),
            warnings,
            has_judged_ranges: false,
            has_warned_of_shadows: false,
            live,
        };
        world.sync(context)?;
        Ok(world)
    }

    pub fn settings(&self) -> &Settings {
        &self.live.scene().settings
    }

    pub fn probes_pending(&self) -> u32 {
        self.probes.pending(&self.live, &self.gpu_scene)
    }

    /// How many frames of one picture it takes to settle it.
    pub fn frames_to_gather(&self, gpu: &Gpu, size: UVec2) -> u32 {
        frames_to_gather(self.settings(), &self.gpu_scene.summary(gpu), size)
    }

    /// Gives the camera's picture a new number if this frame will show something else than the last.
    pub fn number_picture(&mut self, camera: &ViewRequest) {
        self.voxel_lighting.look_at(&self.live, &self.gpu_scene, &camera.view);
        let awaits_probes = self.probes_pending() > 0 && camera.settings.view != ViewMode::PathTraced;
        if awaits_probes || !self.voxel_lighting.is_settled() {
            self.changes.note_change();
        }
        self.changes.look_at(camera, &self.live);
    }

    /// Brings the GPU's copy in line with the live scene, apart from what merely moves.
    pub fn sync(&mut self, context: &Context) -> Result<(), GpuError> {
        self.live.commit_objects();
        self.gpu_scene.sync(context, &self.live, &mut self.warnings)?;
        self.shadows.sync(&context.gpu, &self.live, &mut self.gpu_scene)?;
        self.sync_rays(&context.gpu)
    }

    /// Brings the ray scene up to this moment, if anything is traced.
    pub fn sync_rays(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let settings = &self.live.scene().settings;
        let GpuScene { rays, meshes, materials, has_traced_shadows, .. } = &mut self.gpu_scene;
        let is_for_paths = settings.view == ViewMode::PathTraced;
        if !*has_traced_shadows && !is_for_paths && !settings.has_voxels() && settings.view != ViewMode::Traversal {
            rays.release(gpu);
            return Ok(());
        }
        let usage = RayUse { wants_hardware: *has_traced_shadows && settings.shadow_hardware, is_for_paths };
        rays.sync(gpu, &self.live, Uploaded { meshes, materials }, self.shadows.plan().rooms_entered(), usage)
    }

    /// If they are refused, the old ones stay.
    pub fn set_settings(&mut self, context: &Context, mut settings: Settings) -> Result<(), RenderError> {
        settings.apply_preset();
        let old_settings = *self.settings();
        let old_objects = self.live.revisions().objects;
        let volumes_changed = self.live.set_settings(settings)?;
        let objects_changed = self.live.revisions().objects != old_objects;
        if volumes_changed || objects_changed || settings_change_probes(&old_settings, &settings) {
            self.probes.restart();
        }
        if let Err(refusal) = self.sync(context) {
            self.probes.restart();
            self.live.set_settings(old_settings)?;
            self.sync(context)?;
            return Err(refusal.into());
        }
        Ok(())
    }

    /// See [`LiveScene::edit`].
    pub fn edit(
        &mut self,
        context: &Context,
        edited: Edited,
        change: impl FnOnce(&mut Scene),
    ) -> Result<(), RenderError> {
        self.live.edit(edited, change)?;
        self.changes.note_change();
        self.probes.restart();
        Ok(self.sync(context)?)
    }

    pub fn set_light(&mut self, context: &Context, index: usize, light: Light) -> Result<(), RenderError> {
        let before = self.live.revisions();
        let old = self.live.replace_light(index, light)?;
        self.gpu_scene.lights.mark_edited(index as u32);

        // A new image or a first shadow needs a texture, which the device may refuse.
        let after = self.live.revisions();
        let may_need_texture = after.volumes != before.volumes || after.shadow_edits != before.shadow_edits;
        if may_need_texture && let Err(refusal) = self.sync(context) {
            self.live.set_light(index, old)?;
            self.sync(context)?;
            return Err(refusal.into());
        }
        Ok(())
    }

    pub fn set_object(&mut self, index: usize, object: Object) -> Result<(), RenderError> {
        let old_bounds = self.live.object_bounds(index as u32);
        let old = self.live.stage_object(index, object)?;
        if old == object {
            return Ok(());
        }
        if (old.mesh, old.material) == (object.mesh, object.material) {
            self.gpu_scene.rays.note_placed(index as u32);
        } else {
            self.gpu_scene.rays.forget_layout();
        }
        self.gpu_scene.objects.mark_edited(index as u32);
        self.shadows.forget_tiles_showing(&old_bounds);
        self.shadows.forget_tiles_showing(&self.live.object_bounds(index as u32));
        Ok(())
    }

    pub fn set_material(&mut self, context: &Context, id: MaterialId, material: Material) -> Result<(), RenderError> {
        let old = self.live.set_material(id, material)?;
        if old != material {
            self.changes.note_change();
            self.voxel_lighting.note_change();
            if let Some(voxels) = &mut self.gpu_scene.voxels {
                voxels.forget_paints();
            }
        }
        let uploaded = self.gpu_scene.materials.upload_edited(context, self.live.scene(), id, &old, &mut self.warnings);
        if uploaded.is_err() {
            self.live.set_material(id, old)?;
        }
        if !casts_the_same_shadow(&old, &material) {
            self.shadows.forget_tiles();
            self.gpu_scene.rays.forget_layout();
        } else if self.settings().view == ViewMode::PathTraced && material.is_see_through() {
            // Paths also know how much it lets through.
            self.gpu_scene.rays.forget_layout();
        }
        Ok(uploaded?)
    }

    /// Has everything that shaders make and keep made again, after the shaders have changed or a frame was lost.
    pub fn forget_results(&mut self, gpu: &Gpu) {
        self.gpu_scene.forget_results();
        self.shadows.forget_tiles();
        self.probes.restart();
        self.voxel_lighting.note_change();
        self.exposure.drop_reading(gpu);
        self.changes.note_change();
    }

    /// Warns, once for each scene, if the lights' ranges defeat clustering. The exposure has to be known for that.
    pub fn judge_ranges(&mut self) {
        if !self.has_judged_ranges && self.exposure.is_known(self.settings()) {
            self.has_judged_ranges = true;
            self.warnings.extend(self.live.range_warning());
        }
    }

    /// When the camera enters or leaves a closed room, other walls let light through, and the probes must see that.
    pub fn sync_rooms(&mut self, camera: &View) {
        if self.shadows.sync_rooms(&self.live, camera) {
            self.probes.restart();
            self.voxel_lighting.note_change();
        }
    }

    /// Warns, once for each scene, that lights in view have found no room for their shadows.
    pub fn note_missing_shadows(&mut self, count: usize) {
        if count > 0 && !self.has_warned_of_shadows && self.settings().view != ViewMode::PathTraced {
            self.has_warned_of_shadows = true;
            self.warnings.push(format!(
                "{count} of the lights in view cast no shadow, since the shadow atlas is full; \
                 set `shadow = false` on some, shorten their ranges, or set `shadow.method = traced`"
            ));
        }
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}

fn casts_the_same_shadow(one: &Material, other: &Material) -> bool {
    let shape =
        |material: &Material| (material.alpha_mode, material.is_see_through(), material.double_sided, material.glows());
    let mask = |material: &Material| (material.base_color.w, material.textures.base_color);
    shape(one) == shape(other) && (!one.is_masked() || mask(one) == mask(other))
}
