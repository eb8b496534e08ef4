use super::culling::Culler;
use super::draws::material_states;
use super::light_reach::{estimated_stops, range_warning, resolved};
use super::rooms::Glass;
use super::{ClusterBuilder, ClusterError, ClusterLists, Mobility, Sight, VolumeSet, Volumes};
use crate::geometry::{Aabb, View, Volume};
use crate::scene::{Light, Motion, Object, Scene, SceneError, Settings};
use crate::spatial::{LooseOctree, SpatialError};
use glam::Vec3;

/// A checked scene at one moment, with its scattered items and the structures that answer questions about it.
#[derive(Clone, Debug)]
pub struct LiveScene {
    scene: Scene,
    seconds: f64,
    /// Around everything but what a clip moves beyond its foreseen sweep.
    foreseen_bounds: Aabb,
    bounds: Aabb,
    /// In rising order.
    pub(super) moving_objects: Vec<u32>,
    travelling_lights: Vec<(u32, Vec3, Motion)>,
    turning_lights: Vec<u32>,
    probes_by_size: Vec<u32>,
    volumes: Volumes,
    /// The exposure that the range cut-off is tied to.
    cutoff_stops: f32,
    pub(crate) culler: Culler,
    pub(super) material_states: Vec<u32>,
    pub(super) glass: Glass,
    /// The working memory of [`LiveScene::build_clusters`].
    sight: Sight,
    pub(crate) revisions: Revisions,
}

/// Each count rises when its part changes, so that whoever keeps a copy can tell that it is outdated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revisions {
    /// Which objects, meshes and materials there are, and where the still objects stand.
    pub objects: u64,
    /// Which lights, decals and probes there are.
    pub volumes: u64,
    /// The ranges of the lights that were given none.
    pub ranges: u64,
    /// Whatever the models' clips change.
    pub pose: u64,
}

/// What an edit may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edited {
    Volumes,
    Everything,
}

fn accept<T>(outcome: Result<T, SpatialError>) {
    debug_assert!(outcome.is_ok(), "a checked scene has sound volumes at every moment");
}

fn bounds_at(scene: &Scene, object: &Object, seconds: f64) -> Aabb {
    let bounds = scene.mesh_bounds(object, &object.world_from_mesh_at(seconds));
    bounds.map_or(Aabb::EMPTY, |bounds| bounds.padded_for_rounding())
}

impl LiveScene {
    /// Checks the scene, and sets it to a moment.
    pub fn new(mut scene: Scene, seconds: f64) -> Result<Self, SceneError> {
        scene.remove_derived();
        scene.validate()?;
        scene.place_level()?;
        let mut live = Self {
            seconds,
            foreseen_bounds: Aabb::EMPTY,
            bounds: Aabb::EMPTY,
            moving_objects: Vec::new(),
            travelling_lights: Vec::new(),
            turning_lights: Vec::new(),
            probes_by_size: Vec::new(),
            volumes: Volumes::default(),
            cutoff_stops: 0.0,
            culler: Culler::with_settings(&scene.settings, Vec::new()),
            material_states: Vec::new(),
            glass: Glass::default(),
            sight: Sight::default(),
            revisions: Revisions::default(),
            scene,
        };
        live.scatter()?;
        live.collect_objects();
        live.cutoff_stops = live.scene.settings.exposure.fixed().unwrap_or_else(|| live.estimated_exposure_stops());
        live.collect_volumes();
        Ok(live)
    }

    /// The scene, with its scattered items and the objects that its brushes compile to.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene as it was given, with the present settings.
    pub fn into_scene(mut self) -> Scene {
        self.scene.unscatter();
        self.scene.remove_derived();
        self.scene
    }

    /// The moment that everything is at.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// A box around every object, now and wherever its motion takes it.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The distance from a point to the farthest place that an object can be. None if there are no objects.
    pub fn reach_from(&self, point: Vec3) -> Option<f32> {
        let to_farthest = (self.bounds.min - point).abs().max((self.bounds.max - point).abs());
        self.bounds.is_valid().then(|| to_farthest.length())
    }

    /// Changes the settings, or nothing if they are refused. Returns whether any light, decal or probe changed.
    pub fn set_settings(&mut self, settings: Settings) -> Result<bool, SceneError> {
        if settings == self.scene.settings {
            return Ok(false);
        }
        settings.validate()?;
        let (old, before) = (std::mem::replace(&mut self.scene.settings, settings), self.revisions);
        // Another splitter gives other cells, but the same objects.
        let (level, is_resplit) = (self.scene.level.clone(), settings.rooms_splitter != old.rooms_splitter);
        let compiled = if is_resplit { self.scene.compile_level(&|_, _| ()) } else { Ok(()) };
        let scattered = compiled.and_then(|()| self.scatter()).inspect_err(|_| {
            (self.scene.settings, self.scene.level) = (old, level);
            let _ = self.scatter();
        })?;
        let clips_of = |settings: &Settings| (settings.animation, settings.animation_clip);
        let clips_changed = clips_of(&settings) != clips_of(&old) && self.scene.clips().next().is_some();
        if clips_changed || scattered == Some(Edited::Everything) {
            self.collect_objects();
        } else {
            self.culler.apply(&settings);
        }
        let reach_of = |settings: &Settings| (settings.light_cutoff, settings.light_scale);
        if clips_changed || scattered.is_some() || reach_of(&settings) != reach_of(&old) {
            self.collect_volumes();
        }
        if settings.exposure != old.exposure {
            self.tie_cutoff_to(settings.exposure.fixed().unwrap_or_else(|| self.estimated_exposure_stops()));
        }
        Ok((self.revisions.volumes, self.revisions.ranges) != (before.volumes, before.ranges))
    }

    /// Changes the scene as it was given, and scatters again. After an error, only an edit that mends it may follow.
    pub(crate) fn edit(&mut self, edited: Edited, change: impl FnOnce(&mut Scene)) -> Result<(), SceneError> {
        self.scene.unscatter();
        if edited == Edited::Everything {
            self.scene.remove_derived();
        }
        change(&mut self.scene);
        self.scene.validate()?;
        if edited == Edited::Everything {
            self.scene.place_level()?;
        }
        if self.scatter()? == Some(Edited::Everything) || edited == Edited::Everything {
            self.collect_objects();
        }
        self.collect_volumes();
        Ok(())
    }

    /// Moves everything to a moment. The cost follows what moves, not what there is.
    pub fn set_time(&mut self, seconds: f64) {
        if seconds == self.seconds {
            return;
        }
        self.seconds = seconds;
        if self.plays_clips() {
            self.pose();
        }
        for &id in &self.moving_objects {
            self.culler.set(id, bounds_at(&self.scene, &self.scene.objects[id as usize], seconds));
        }
        self.culler.commit();
        self.fit_bounds();
        for &(id, origin, motion) in &self.travelling_lights {
            accept(self.volumes.lights.move_to(id, origin + motion.offset_at(seconds)));
        }
        for &id in &self.turning_lights {
            accept(self.volumes.lights.set(id, self.light_volume(id)));
        }
    }

    /// Builds the lists for a view. Probes are listed by their place in [`LiveScene::probes_by_size`].
    ///
    /// What reaches only rooms that are out of sight is left out, as the `rooms` setting asks.
    pub fn build_clusters<'a>(
        &mut self,
        builder: &'a mut ClusterBuilder,
        view: &View,
        settings: &Settings,
    ) -> Result<&'a ClusterLists, ClusterError> {
        let mut sight = std::mem::take(&mut self.sight);
        sight.look(self, view, settings);
        let lists = self.build_clusters_in(&sight, builder, view, settings);
        self.sight = sight;
        lists
    }

    /// As [`LiveScene::build_clusters`], for a caller that has already looked through the portals from this view.
    pub fn build_clusters_in<'a>(
        &mut self,
        sight: &Sight,
        builder: &'a mut ClusterBuilder,
        view: &View,
        settings: &Settings,
    ) -> Result<&'a ClusterLists, ClusterError> {
        let deepest_surface = match self.bounds.is_valid() {
            true => self.bounds.corners().into_iter().map(|corner| view.depth_of(corner)).fold(f32::MIN, f32::max),
            false => f32::INFINITY,
        };
        builder.build_in(sight, &mut self.volumes, view, settings, deepest_surface)
    }

    /// The probes' numbers from the smallest to the largest, which is the order in which they claim a pixel.
    pub fn probes_by_size(&self) -> &[u32] {
        &self.probes_by_size
    }

    /// The volumes of the lights, decals and probes.
    pub fn volumes(&self) -> &Volumes {
        &self.volumes
    }

    /// The number and present position of each light that travels and is otherwise unchanged.
    pub fn travelling_lights(&self) -> impl Iterator<Item = (u32, Vec3)> {
        self.travelling_lights.iter().map(|&(id, ..)| (id, self.volumes.lights.position(id)))
    }

    /// Whether any light has a motion, or is animated.
    pub fn has_moving_lights(&self) -> bool {
        !(self.travelling_lights.is_empty() && self.turning_lights.is_empty())
    }

    /// The numbers of the lights whose direction changes with time, or that a clip animates, in rising order.
    pub fn turning_lights(&self) -> &[u32] {
        &self.turning_lights
    }

    /// The culling octree, while the `culling` setting asks for one.
    pub fn octree(&self) -> Option<&LooseOctree> {
        self.culler.octree()
    }

    /// The box around an object now. Empty if it draws nothing, or does not exist.
    pub fn object_bounds(&self, object: u32) -> Aabb {
        self.culler.bounds.get(object as usize).copied().unwrap_or(Aabb::EMPTY)
    }

    /// Whether the picture depends on the time, the camera aside.
    pub(crate) fn has_motion(&self) -> bool {
        !self.moving_objects.is_empty() || self.has_moving_lights() || self.plays_clips()
    }

    /// Whether an object's place, shape or material changes with time.
    pub(crate) fn is_moving(&self, object: u32) -> bool {
        self.scene.objects[object as usize].motion.is_some()
            || self.plays_clips() && self.moving_objects.binary_search(&object).is_ok()
    }

    pub(crate) fn is_see_through(&self, object: u32) -> bool {
        self.scene.materials[self.scene.objects[object as usize].material.index()].is_see_through()
    }

    /// A light as it is shaded: scaled by `light.scale`, and with a range.
    pub(crate) fn light(&self, id: u32) -> Light {
        resolved(&self.scene, &self.scene.lights[id as usize], self.cutoff_stops)
    }

    /// What a light reaches now. None for a directional one.
    pub(crate) fn light_volume(&self, id: u32) -> Option<Volume> {
        self.light(id).volume_at(self.seconds, self.scene.settings.light_cutoff)
    }

    pub(crate) fn look_through(&mut self, named_camera: usize) {
        self.scene.look_through(named_camera);
    }

    pub(crate) fn cutoff_stops(&self) -> f32 {
        self.cutoff_stops
    }

    /// A light with no range ends where the exposed picture would hardly show it.
    pub(crate) fn tie_cutoff_to(&mut self, exposure_stops: f32) {
        let is_rangeless = |light: &Light| light.range.is_none() && light.kind != crate::scene::LightKind::Directional;
        let has_changed = std::mem::replace(&mut self.cutoff_stops, exposure_stops) != exposure_stops;
        if has_changed && self.scene.lights.iter().any(is_rangeless) {
            (0..self.scene.lights.len() as u32)
                .for_each(|id| accept(self.volumes.lights.set(id, self.light_volume(id))));
            self.revisions.ranges += 1;
        }
    }

    pub(crate) fn estimated_exposure_stops(&self) -> f32 {
        estimated_stops(&self.scene, self.foreseen_bounds)
    }

    /// Says so if the lights' ranges defeat clustering.
    pub(crate) fn range_warning(&self) -> Option<String> {
        range_warning(&self.scene, self.foreseen_bounds, self.cutoff_stops)
    }

    pub(crate) fn plays_clips(&self) -> bool {
        self.scene.settings.animation && self.scene.clips().next().is_some()
    }

    /// Brings the scattered items in line with the settings, and says what that touched.
    fn scatter(&mut self) -> Result<Option<Edited>, SceneError> {
        let scattered_objects = |scene: &Scene| (scene.objects.len(), scene.objects.last().copied());
        let before = scattered_objects(&self.scene);
        // At one fixed pose, so that what is scattered does not depend on the moment.
        self.scene.pose(0.0);
        let has_changed = self.scene.scatter();
        self.scene.pose(self.seconds);
        if !has_changed {
            return Ok(None);
        }
        self.scene.validate()?;
        Ok(Some(if scattered_objects(&self.scene) == before { Edited::Volumes } else { Edited::Everything }))
    }

    fn pose(&mut self) {
        self.scene.pose(self.seconds);
        self.revisions.pose += 1;
        if !self.scene.animation.materials.is_empty() {
            self.material_states = material_states(&self.scene.materials);
        }
    }

    fn fit_bounds(&mut self) {
        let posed = self.scene.animation.objects.iter().map(|&id| self.object_bounds(id));
        self.bounds = posed.filter(Aabb::is_valid).chain([self.foreseen_bounds]).collect();
    }

    fn collect_objects(&mut self) {
        self.scene.pose(0.0);
        self.foreseen_bounds = self.scene.bounds();
        self.pose();
        let (scene, plays_clips) = (&self.scene, self.plays_clips());
        let mut is_animated_material = vec![false; scene.materials.len()];
        scene.animation.materials.iter().for_each(|material| is_animated_material[material.index()] = plays_clips);
        let moves = |object: &Object| object.motion.is_some() || is_animated_material[object.material.index()];
        let moving = (0..).zip(&scene.objects).filter(|(_, object)| moves(object)).map(|(id, _)| id);
        self.moving_objects = moving.chain(scene.animation.objects.iter().copied().filter(|_| plays_clips)).collect();
        self.moving_objects.sort_unstable();
        self.moving_objects.dedup();
        let bounds = scene.objects.iter().map(|object| bounds_at(scene, object, self.seconds)).collect();
        self.culler = Culler::with_settings(&scene.settings, bounds);
        self.material_states = material_states(&scene.materials);
        self.glass = Glass::new(&mut self.scene, &self.moving_objects);
        self.fit_bounds();
        self.revisions.objects += 1;
    }

    fn collect_volumes(&mut self) {
        let Scene { lights, decals, probes, animation, .. } = &self.scene;
        let moving = (0..).zip(lights).filter_map(|(id, light)| Some((id, light.position, light.motion?)));
        let sweeping = moving.clone().filter(|(.., motion)| motion.turns()).map(|(id, ..)| id);
        self.turning_lights = sweeping.chain(animation.lights.iter().copied().filter(|_| self.plays_clips())).collect();
        self.turning_lights.sort_unstable();
        self.turning_lights.dedup();
        let turns = |id: &u32| self.turning_lights.binary_search(id).is_ok();
        self.travelling_lights = moving.filter(|(id, ..)| !turns(id)).collect();
        let capacity = |probe: u32| probes[probe as usize].volume.size.element_product();
        self.probes_by_size = (0..probes.len() as u32).collect();
        self.probes_by_size.sort_by(|&a, &b| capacity(a).total_cmp(&capacity(b)));

        let add = |set: &mut VolumeSet, volume, mobility| accept(set.push(volume, mobility));
        let mut volumes = Volumes::default();
        for (id, light) in (0..).zip(lights) {
            let mobility = if light.motion.is_some() || turns(&id) { Mobility::Moving } else { Mobility::Still };
            add(&mut volumes.lights, self.light_volume(id), mobility);
        }
        for decal in decals {
            add(&mut volumes.decals, Some(Volume::Box(decal.volume)), Mobility::Still);
        }
        for &probe in &self.probes_by_size {
            add(&mut volumes.probes, Some(Volume::Box(probes[probe as usize].influence())), Mobility::Still);
        }
        self.volumes = volumes;
        self.revisions.volumes += 1;
    }
}
