use super::objects::LiveObjects;
use super::revisions::Revisions;
use super::volumes::LiveVolumes;
use crate::geometry::{Aabb, View, Volume};
use crate::scene::{AlphaMode, Light, LightKind, Material, MaterialId, Object, Scene, SceneError, Settings, Topology};
use crate::spatial::LooseOctree;
use crate::visibility::batch_keys::shares_batches_with;
use crate::visibility::clusters::{ClusterBuilder, ClusterError, ClusterLists, Volumes};
use crate::visibility::light_reach::{estimated_stops, range_warning};
use crate::visibility::rooms::{Glass, Sight};
use crate::visibility::structure::Structure;
use glam::Vec3;

/// A checked scene at one moment, with its scattered items and the structures that answer questions about it.
#[derive(Clone, Debug)]
pub struct LiveScene {
    scene: Scene,
    seconds: f64,
    objects: LiveObjects,
    volumes: LiveVolumes,
    /// The working memory of [`LiveScene::build_clusters`].
    sight: Sight,
    revisions: Revisions,
}

/// What an edit may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edited {
    /// Lights, decals and probes.
    Volumes,
    Everything,
}

/// Making and changing it.
impl LiveScene {
    /// Checks the scene, and sets it to a moment.
    pub fn new(mut scene: Scene, seconds: f64) -> Result<Self, SceneError> {
        scene.remove_derived();
        scene.settings.apply_preset();
        scene.validate()?;
        scene.sync_sky();
        scene.place_level()?;
        scatter(&mut scene, seconds)?;
        let objects = LiveObjects::new(&mut scene, seconds);
        let estimate = || estimated_stops(&scene, objects.foreseen_bounds());
        let cutoff_stops = scene.settings.exposure.fixed().unwrap_or_else(estimate);
        Ok(Self {
            volumes: LiveVolumes::new(&scene, seconds, cutoff_stops),
            objects,
            scene,
            seconds,
            sight: Sight::default(),
            revisions: Revisions { meshes: 1, objects: 1, volumes: 1, ..Revisions::default() },
        })
    }

    /// The scene as it was given, with the present settings.
    pub fn into_scene(mut self) -> Scene {
        self.scene.unscatter();
        self.scene.remove_derived();
        self.scene
    }

    /// Moves everything to a moment. The cost follows what moves, not what there is.
    pub fn set_time(&mut self, seconds: f64) {
        if seconds == self.seconds {
            return;
        }
        self.seconds = seconds;
        if self.scene.plays_clips() {
            self.scene.pose(seconds);
            self.revisions.pose += 1;
            if !self.scene.animation.materials.is_empty() {
                self.objects.sync_materials(&self.scene);
            }
        }
        self.objects.set_time(&self.scene, seconds);
        self.volumes.set_time(&self.scene, seconds);
    }

    /// Changes the settings, or nothing if they are refused. Returns whether any light, decal or probe changed.
    pub fn set_settings(&mut self, mut settings: Settings) -> Result<bool, SceneError> {
        settings.apply_preset();
        let old = self.scene.settings;
        if settings == old {
            // A key may have been named with the value that it had.
            self.scene.settings = settings;
            return Ok(false);
        }
        settings.validate()?;
        let scattered = self.compile_and_scatter(settings)?;

        let before = self.revisions;
        let chooses_other_clips = settings.animation != old.animation || settings.animation_clip != old.animation_clip;
        let clips_changed = chooses_other_clips && self.scene.clips().next().is_some();
        if clips_changed || self.has_other_objects_after(scattered) {
            self.collect_objects();
        } else {
            self.objects.sync_structure(&self.scene);
        }
        let reach_changed = settings.light_cutoff != old.light_cutoff || settings.light_scale != old.light_scale;
        if clips_changed || scattered.is_some() || reach_changed || settings.fixtures != old.fixtures {
            self.collect_volumes();
        }
        if settings.light_scale != old.light_scale {
            self.scene.sync_sky();
        }
        if settings.exposure != old.exposure {
            self.tie_cutoff_to(settings.exposure.fixed().unwrap_or_else(|| self.estimated_exposure_stops()));
        }
        Ok(self.revisions.volumes != before.volumes || self.revisions.ranges != before.ranges)
    }

    /// Replaces one of [`LiveScene::scene`]'s lights, or changes nothing if it is refused.
    ///
    /// A change to a scattered light lasts until the `scatter.*` settings change. A light that a model's clip
    /// animates is refused, since the clip would undo the change.
    pub fn set_light(&mut self, index: usize, light: Light) -> Result<(), SceneError> {
        self.replace_light(index, light).map(drop)
    }

    /// As [`LiveScene::set_light`], and returns the old light.
    pub(crate) fn replace_light(&mut self, index: usize, light: Light) -> Result<Light, SceneError> {
        let old = self.scene.replace_light(index, light)?;
        let is_directional = |light: &Light| light.kind == LightKind::Directional;
        let extras =
            |light: &Light| (light.texture, light.profile, light.fixture, light.has_extent(), light.has_body());
        if is_directional(&light) != is_directional(&old) || extras(&light) != extras(&old) {
            // Directional lights, projected images, profiles, shapes and bodies are kept in lists of their own.
            self.collect_volumes();
        } else {
            self.volumes.sync_light(&self.scene, index as u32, self.seconds);
        }
        if is_directional(&light) || is_directional(&old) {
            self.scene.sync_sky();
        }
        self.revisions.light_edits += 1;
        let shadow_rules = |light: &Light| (light.shadow, light.is_shadow_stated, light.model_node.is_some());
        if shadow_rules(&light) != shadow_rules(&old) {
            self.revisions.shadow_edits += 1;
        }
        Ok(old)
    }

    /// Replaces one of [`LiveScene::scene`]'s objects, or changes nothing if it is refused.
    ///
    /// A change to a scattered object lasts until the `scatter.*` settings change. A blended object that is moved is
    /// sorted as a whole from then on, and not polygon by polygon. The walls of a level are refused, and of an object
    /// that a model's clip animates only the material and `shadow` can be changed.
    pub fn set_object(&mut self, index: usize, object: Object) -> Result<(), SceneError> {
        self.stage_object(index, object)?;
        self.commit_objects();
        Ok(())
    }

    /// Replaces an object and returns the old one, but leaves whatever costs as much as the whole scene to
    /// [`LiveScene::commit_objects`]. That must be called before the next query.
    pub(crate) fn stage_object(&mut self, index: usize, object: Object) -> Result<Object, SceneError> {
        let old = self.scene.replace_object(index, object)?;
        if object != old {
            self.objects.stage(&self.scene, index as u32, &old, self.seconds);
            self.revisions.object_edits += 1;
        }
        Ok(old)
    }

    pub(crate) fn commit_objects(&mut self) {
        if self.objects.commit(&mut self.scene, self.seconds) {
            self.rebuild_glass();
        }
    }

    /// Replaces one of [`LiveScene::scene`]'s materials and returns the old one, or changes nothing if it is refused.
    ///
    /// A material that a model's clip animates is refused, and so is one that would make a level's walls see-through.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<Material, SceneError> {
        let old = self.scene.replace_material(id, material)?;
        if material.textures.bindings() != old.textures.bindings() || material.is_masked() != old.is_masked() {
            self.revisions.texture_edits += 1;
        }
        if !shares_batches_with(&material, &old) {
            self.objects.sync_materials(&self.scene);
        }
        if (material.alpha_mode == AlphaMode::Blend) != (old.alpha_mode == AlphaMode::Blend) {
            self.rebuild_glass();
        }
        Ok(old)
    }

    /// Changes the scene as it was given, and scatters again. After an error, only an edit that mends it may follow.
    pub(crate) fn edit(&mut self, edited: Edited, change: impl FnOnce(&mut Scene)) -> Result<(), SceneError> {
        self.scene.unscatter();
        if edited == Edited::Everything {
            self.scene.remove_derived();
        }
        change(&mut self.scene);
        self.scene.validate()?;
        self.scene.sync_sky();
        if edited == Edited::Everything {
            self.scene.place_level()?;
        }
        let scattered = scatter(&mut self.scene, self.seconds)?;
        if edited == Edited::Everything || self.has_other_objects_after(scattered) {
            self.collect_objects();
        }
        self.collect_volumes();
        Ok(())
    }

    /// Puts one magenta pixel in the place of each image.
    pub(crate) fn discard_images(&mut self) {
        self.scene.images.fill(crate::scene::Image::from_fn(glam::UVec2::ONE, |_| [255, 0, 255, 255]));
    }

    pub(crate) fn look_through(&mut self, named_camera: usize) {
        self.scene.look_through(named_camera);
    }

    /// Has each light with no range end where a picture of this exposure would hardly show it.
    pub(crate) fn tie_cutoff_to(&mut self, exposure_stops: f32) {
        if self.volumes.tie_cutoff_to(&self.scene, self.seconds, exposure_stops) {
            self.revisions.ranges += 1;
        }
    }

    /// Takes the settings, with the level and the scattered items that they ask for. After an error the old ones are back.
    fn compile_and_scatter(&mut self, settings: Settings) -> Result<Option<Edited>, SceneError> {
        let old_settings = std::mem::replace(&mut self.scene.settings, settings);
        let old_level = self.scene.level.clone();
        // Another splitter gives other cells, but the same objects.
        let is_split_anew = settings.rooms_splitter != old_settings.rooms_splitter;
        let compiled = if is_split_anew { self.scene.compile_level(&|_, _| ()) } else { Ok(()) };
        let outcome = compiled.and_then(|()| scatter(&mut self.scene, self.seconds));
        if outcome.is_err() {
            self.scene.settings = old_settings;
            self.scene.level = old_level;
            scatter(&mut self.scene, self.seconds)?;
        }
        outcome
    }

    /// Scattering the same objects again undoes any edit to them.
    fn has_other_objects_after(&self, scattered: Option<Edited>) -> bool {
        scattered.is_some_and(|edited| edited == Edited::Everything || self.revisions.object_edits > 0)
    }

    fn collect_objects(&mut self) {
        self.objects = LiveObjects::new(&mut self.scene, self.seconds);
        self.revisions.meshes += 1;
        self.revisions.objects += 1;
        self.revisions.pose += 1;
    }

    fn collect_volumes(&mut self) {
        self.volumes = LiveVolumes::new(&self.scene, self.seconds, self.cutoff_stops());
        self.revisions.volumes += 1;
    }

    fn rebuild_glass(&mut self) {
        self.objects.rebuild_glass(&mut self.scene);
        self.revisions.meshes += 1;
    }
}

/// Building cluster lists.
impl LiveScene {
    /// Builds the lists for a view. Probes are listed by their place in [`LiveScene::probes_by_size`].
    ///
    /// What reaches only rooms that are out of sight is left out, as the `rooms` setting asks.
    pub fn build_clusters<'a>(
        &mut self,
        builder: &'a mut ClusterBuilder,
        view: &View,
        settings: &Settings,
    ) -> Result<&'a ClusterLists, ClusterError> {
        self.sight.look_into(&self.scene, view, settings);
        let deepest_surface = self.deepest_surface(view);
        builder.build_in(&self.sight, self.volumes.volumes_mut(), view, settings, deepest_surface)
    }

    /// As [`LiveScene::build_clusters`], for a caller that has already looked through the portals from this view.
    pub fn build_clusters_in<'a>(
        &mut self,
        sight: &Sight,
        builder: &'a mut ClusterBuilder,
        view: &View,
        settings: &Settings,
    ) -> Result<&'a ClusterLists, ClusterError> {
        let deepest_surface = self.deepest_surface(view);
        builder.build_in(sight, self.volumes.volumes_mut(), view, settings, deepest_surface)
    }

    pub(crate) fn deepest_surface(&self, view: &View) -> f32 {
        if !self.bounds().is_valid() {
            return f32::INFINITY;
        }
        self.bounds().corners().into_iter().map(|corner| view.depth_of(corner)).fold(f32::MIN, f32::max)
    }
}

/// What it holds.
impl LiveScene {
    /// The scene, with its scattered items and the objects that its brushes compile to.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The moment that everything is at.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// A box around every object, now and wherever its motion takes it.
    pub fn bounds(&self) -> Aabb {
        self.objects.bounds()
    }

    /// The distance from a point to the farthest place that an object can be. None if there are no objects.
    pub fn reach_from(&self, point: Vec3) -> Option<f32> {
        Self::reach_of(self.bounds(), point)
    }

    /// The distance from a point to a box's farthest corner. None if the box is empty.
    pub(crate) fn reach_of(bounds: Aabb, point: Vec3) -> Option<f32> {
        let to_farthest = (bounds.min - point).abs().max((bounds.max - point).abs());
        bounds.is_valid().then(|| to_farthest.length())
    }

    /// The box around an object now. Empty if it draws nothing, or does not exist.
    pub fn object_bounds(&self, object: u32) -> Aabb {
        self.culler().bounds_of(object)
    }

    /// The culling octree, while the `culling` setting asks for one.
    pub fn octree(&self) -> Option<&LooseOctree> {
        self.culler().index().octree()
    }

    /// The volumes of the lights, decals and probes.
    pub fn volumes(&self) -> &Volumes {
        self.volumes.volumes()
    }

    /// The probes' numbers from the smallest to the largest, which is the order in which they claim a pixel.
    pub fn probes_by_size(&self) -> &[u32] {
        self.volumes.probes_by_size()
    }

    /// The probe that has this number in the cluster lists.
    #[cfg(feature = "render")]
    pub(crate) fn listed_probe(&self, number: u32) -> &crate::scene::Probe {
        &self.scene.probes[self.probes_by_size()[number as usize] as usize]
    }

    /// The number and present position of each light that travels and is otherwise unchanged.
    pub fn travelling_lights(&self) -> impl ExactSizeIterator<Item = (u32, Vec3)> {
        self.volumes.travelling_lights()
    }

    /// The numbers of the lights whose direction changes with time, or that a clip animates, in rising order.
    pub fn turning_lights(&self) -> &[u32] {
        self.volumes.turning_lights()
    }

    /// Whether any light has a motion, or is animated.
    pub fn has_moving_lights(&self) -> bool {
        self.volumes.has_moving_lights()
    }

    pub(crate) fn revisions(&self) -> Revisions {
        self.revisions
    }

    /// Each object's box now, in the structure that the `culling` setting names.
    pub(crate) fn culler(&self) -> &Structure {
        self.objects.culler()
    }

    /// The objects whose place, shape or material changes with time, in rising order.
    pub(crate) fn moving_objects(&self) -> &[u32] {
        self.objects.moving()
    }

    /// Whether an object is one of [`LiveScene::moving_objects`].
    pub(crate) fn is_moving(&self, object: u32) -> bool {
        self.scene.objects[object as usize].motion.is_some()
            || self.scene.plays_clips() && self.moving_objects().binary_search(&object).is_ok()
    }

    /// Whether the picture depends on the time, the camera aside.
    pub(crate) fn has_motion(&self) -> bool {
        !self.moving_objects().is_empty() || self.has_moving_lights() || self.scene.plays_clips()
    }

    pub(crate) fn is_see_through(&self, object: u32) -> bool {
        let material = self.scene.objects[object as usize].material;
        self.scene.materials()[material.index()].is_see_through()
    }

    /// For each material, its part of the key that draws are sorted and joined by.
    pub(crate) fn material_keys(&self) -> &[u32] {
        self.objects.material_keys()
    }

    pub(crate) fn glass(&self) -> &Glass {
        self.objects.glass()
    }

    /// A light as it is shaded: in its fixture, scaled by `light.scale`, and with a range.
    pub(crate) fn light(&self, id: u32) -> Light {
        self.volumes.light(&self.scene, id)
    }

    /// What a light reaches now. None for a directional one.
    pub(crate) fn light_volume(&self, id: u32) -> Option<Volume> {
        self.volumes.light_volume(&self.scene, id, self.seconds)
    }

    /// The exposure that the ranges of lights with none are tied to.
    pub(crate) fn cutoff_stops(&self) -> f32 {
        self.volumes.cutoff_stops()
    }

    pub(crate) fn estimated_exposure_stops(&self) -> f32 {
        estimated_stops(&self.scene, self.objects.foreseen_bounds())
    }

    /// Says so if the lights' ranges defeat clustering.
    pub(crate) fn range_warning(&self) -> Option<String> {
        range_warning(&self.scene, self.objects.foreseen_bounds(), self.cutoff_stops())
    }
}

// These two stand here so that `rooms` need not import the live scene, which imports it.
impl Sight {
    /// Finds the visible cells, as the `rooms` setting asks.
    pub fn look(&mut self, live: &LiveScene, view: &View, settings: &Settings) {
        self.look_into(live.scene(), view, settings);
    }

    /// Whether any of an object may be visible. Points and lines always may, since they are drawn wider than they are.
    #[inline]
    pub fn sees_object(&self, live: &LiveScene, object: u32) -> bool {
        let scene = live.scene();
        let is_points_or_lines =
            |object: &Object| scene.meshes()[object.mesh.index()].topology() != Topology::Triangles;
        !self.hides_rooms()
            || self.sees(&live.object_bounds(object))
            || scene.objects.get(object as usize).is_some_and(is_points_or_lines)
    }
}

/// Brings the scattered items in line with the settings, and says what that touched. It leaves the scene posed for
/// the moment.
fn scatter(scene: &mut Scene, seconds: f64) -> Result<Option<Edited>, SceneError> {
    let count_before = scene.objects.len();
    let last_before = scene.objects.last().copied();
    // At one fixed pose, so that what is scattered does not depend on the moment.
    scene.pose_for_measuring();
    let has_changed = scene.scatter();
    scene.pose(seconds);
    if !has_changed {
        return Ok(None);
    }
    scene.validate()?;
    let has_same_objects = scene.objects.len() == count_before && scene.objects.last().copied() == last_before;
    Ok(Some(if has_same_objects { Edited::Volumes } else { Edited::Everything }))
}
