use super::culling::Culler;
use super::draws::material_states;
use super::{ClusterBuilder, ClusterError, ClusterLists, Mobility, VolumeSet, Volumes};
use crate::geometry::{Aabb, View, Volume};
use crate::scene::{AlphaMode, Motion, Object, Scene, SceneError, Settings};
use crate::spatial::{LooseOctree, SpatialError};
use glam::Vec3;

/// A checked scene at one moment, with its scattered items and the structures that answer questions about it.
#[derive(Clone, Debug)]
pub struct LiveScene {
    scene: Scene,
    seconds: f64,
    bounds: Aabb,
    pub(super) moving_objects: Vec<u32>,
    travelling_lights: Vec<(u32, Vec3, Motion)>,
    turning_lights: Vec<u32>,
    probes_by_size: Vec<u32>,
    volumes: Volumes,
    pub(super) culler: Culler,
    pub(super) material_states: Vec<u32>,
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
        scene.validate()?;
        if scene.scatter() {
            scene.validate()?;
        }
        let object_bounds = scene.objects.iter().map(|object| bounds_at(&scene, object, seconds)).collect();
        let mut live = Self {
            seconds,
            bounds: scene.bounds(),
            moving_objects: (0..).zip(&scene.objects).filter_map(|(id, object)| object.motion.map(|_| id)).collect(),
            travelling_lights: Vec::new(),
            turning_lights: Vec::new(),
            probes_by_size: Vec::new(),
            volumes: Volumes::default(),
            culler: Culler::new(scene.settings.culling, object_bounds),
            material_states: material_states(&scene.materials),
            scene,
        };
        live.collect_volumes();
        Ok(live)
    }

    /// The scene, with its scattered items.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene as it was given, with the present settings.
    pub fn into_scene(mut self) -> Scene {
        self.scene.unscatter();
        self.scene
    }

    /// The moment that everything is at.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// A box around every object, at every moment.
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
        let old = std::mem::replace(&mut self.scene.settings, settings);
        let was_scattered = self.scene.scatter();
        if was_scattered && let Err(error) = self.scene.validate() {
            self.scene.settings = old;
            self.scene.scatter();
            return Err(error);
        }
        if settings.culling != old.culling {
            self.culler = Culler::new(settings.culling, std::mem::take(&mut self.culler.bounds));
        }
        let volumes_changed = was_scattered || settings.light_cutoff != old.light_cutoff;
        if volumes_changed {
            self.collect_volumes();
        }
        Ok(volumes_changed)
    }

    /// Moves everything to a moment. The cost follows what moves, not what there is.
    pub fn set_time(&mut self, seconds: f64) {
        if seconds == self.seconds {
            return;
        }
        self.seconds = seconds;
        for &id in &self.moving_objects {
            self.culler.set(id, bounds_at(&self.scene, &self.scene.objects[id as usize], seconds));
        }
        for &(id, origin, motion) in &self.travelling_lights {
            accept(self.volumes.lights.move_to(id, origin + motion.offset_at(seconds)));
        }
        for &id in &self.turning_lights {
            let volume = self.scene.lights[id as usize].volume_at(seconds, self.scene.settings.light_cutoff);
            accept(self.volumes.lights.set(id, volume));
        }
    }

    /// Builds the lists for a view. Probes are listed by their place in [`LiveScene::probes_by_size`].
    pub fn build_clusters<'a>(
        &mut self,
        builder: &'a mut ClusterBuilder,
        view: &View,
        settings: &Settings,
    ) -> Result<&'a ClusterLists, ClusterError> {
        let deepest_surface = match self.bounds.is_valid() {
            true => self.bounds.corners().into_iter().map(|corner| view.depth_of(corner)).fold(f32::MIN, f32::max),
            false => f32::INFINITY,
        };
        builder.build(&mut self.volumes, view, settings, deepest_surface)
    }

    /// The probes' numbers from the smallest to the largest, which is the order in which they claim a pixel.
    pub fn probes_by_size(&self) -> &[u32] {
        &self.probes_by_size
    }

    /// The volumes of the lights, decals and probes.
    pub fn volumes(&self) -> &Volumes {
        &self.volumes
    }

    /// The number and present position of each light whose position changes with time.
    pub fn travelling_lights(&self) -> impl Iterator<Item = (u32, Vec3)> {
        self.travelling_lights.iter().map(|&(id, ..)| (id, self.volumes.lights.position(id)))
    }

    /// Whether any light has a motion.
    pub fn has_moving_lights(&self) -> bool {
        !(self.travelling_lights.is_empty() && self.turning_lights.is_empty())
    }

    /// The numbers of the lights whose direction changes with time.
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

    pub(crate) fn is_blended(&self, object: u32) -> bool {
        self.scene.materials[self.scene.objects[object as usize].material.index()].alpha_mode == AlphaMode::Blend
    }

    fn collect_volumes(&mut self) {
        let Scene { lights, decals, probes, settings, .. } = &self.scene;
        let moving = (0..).zip(lights).filter_map(|(id, light)| Some((id, light.position, light.motion?)));
        self.travelling_lights = moving.clone().filter(|(.., motion)| !motion.turns()).collect();
        self.turning_lights = moving.filter(|(.., motion)| motion.turns()).map(|(id, ..)| id).collect();
        let capacity = |probe: u32| probes[probe as usize].volume.size.element_product();
        self.probes_by_size = (0..probes.len() as u32).collect();
        self.probes_by_size.sort_by(|&a, &b| capacity(a).total_cmp(&capacity(b)));

        let add = |set: &mut VolumeSet, volume, mobility| accept(set.push(volume, mobility));
        self.volumes = Volumes::default();
        for light in lights {
            let mobility = if light.motion.is_some() { Mobility::Moving } else { Mobility::Still };
            add(&mut self.volumes.lights, light.volume_at(self.seconds, settings.light_cutoff), mobility);
        }
        for decal in decals {
            add(&mut self.volumes.decals, Some(Volume::Box(decal.volume)), Mobility::Still);
        }
        for &probe in &self.probes_by_size {
            add(&mut self.volumes.probes, Some(Volume::Box(probes[probe as usize].influence())), Mobility::Still);
        }
    }
}
