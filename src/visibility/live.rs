use super::culling::Culler;
use super::draws::material_states;
use super::{ClusterBuilder, ClusterError, ClusterLists, Mobility, VolumeSet, Volumes};
use crate::geometry::{Aabb, View, Volume};
use crate::scene::{Object, Scene, SceneError, Settings};
use crate::spatial::LooseOctree;

/// A checked scene at one moment, with its scattered items and the structures that answer questions about it.
#[derive(Clone, Debug)]
pub struct LiveScene {
    scene: Scene,
    seconds: f64,
    bounds: Aabb,
    moving_objects: Vec<u32>,
    moving_lights: Vec<u32>,
    probes_by_size: Vec<u32>,
    volumes: Volumes,
    pub(super) culler: Culler,
    pub(super) material_states: Vec<u32>,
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
            moving_lights: Vec::new(),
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
        for &id in &self.moving_lights {
            let light = &self.scene.lights[id as usize];
            let moved = match light.motion.is_some_and(|motion| motion.turns()) {
                true => self.volumes.lights.set(id, light.volume_at(seconds, self.scene.settings.light_cutoff)),
                false => self.volumes.lights.move_to(id, light.position_at(seconds)),
            };
            debug_assert!(moved.is_ok(), "a checked light stays within reach");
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

    /// The numbers of the lights that have a motion.
    pub fn moving_lights(&self) -> &[u32] {
        &self.moving_lights
    }

    /// The culling octree, while the `culling` setting asks for one.
    pub fn octree(&self) -> Option<&LooseOctree> {
        self.culler.octree()
    }

    /// The box around an object now. Empty if it draws nothing, or does not exist.
    pub fn object_bounds(&self, object: u32) -> Aabb {
        self.culler.bounds.get(object as usize).copied().unwrap_or(Aabb::EMPTY)
    }

    fn collect_volumes(&mut self) {
        let Scene { lights, decals, probes, settings, .. } = &self.scene;
        self.moving_lights = (0..).zip(lights).filter_map(|(id, light)| light.motion.map(|_| id)).collect();
        let capacity = |probe: u32| probes[probe as usize].volume.size.element_product();
        self.probes_by_size = (0..probes.len() as u32).collect();
        self.probes_by_size.sort_by(|&a, &b| capacity(a).total_cmp(&capacity(b)));

        let add = |set: &mut VolumeSet, volume, mobility| {
            let added = set.push(volume, mobility);
            debug_assert!(added.is_ok(), "a checked scene has sound volumes");
        };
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
