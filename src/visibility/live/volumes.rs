//! What a live scene's lights, decals and probes reach, and which of the lights move.

use super::objects::set_membership;
use crate::geometry::Volume;
use crate::scene::{Light, LightKind, Motion, Scene};
use crate::spatial::{SpatialError, with_simd};
use crate::visibility::clusters::{Mobility, Volumes};
use crate::visibility::light_reach::shaded_light;
use glam::Vec3;

#[derive(Clone, Debug, Default)]
pub struct LiveVolumes {
    volumes: Volumes,
    /// The lights that travel and are otherwise unchanged, in rising order.
    travelling: Vec<TravellingLight>,
    /// The lights whose direction changes with time, or that a clip animates, in rising order.
    turning: Vec<u32>,
    probes_by_size: Vec<u32>,
    /// The exposure that the range cut-off is tied to.
    cutoff_stops: f32,
}

/// A copy of what moving a light takes, so that moving thousands reads no more memory than it must.
#[derive(Clone, Copy, Debug)]
struct TravellingLight {
    id: u32,
    origin: Vec3,
    motion: Motion,
}

impl LiveVolumes {
    pub fn new(scene: &Scene, seconds: f64, cutoff_stops: f32) -> Self {
        let mut live = Self { cutoff_stops, ..Self::default() };
        let plays_clips = scene.plays_clips();
        for (id, light) in (0..).zip(&scene.lights) {
            let turns =
                light.motion.is_some_and(|motion| motion.turns()) || plays_clips && scene.animation.has_light(id);
            if turns {
                live.turning.push(id);
            } else if let Some(motion) = light.motion {
                live.travelling.push(TravellingLight { id, origin: scene.fitted(light).position, motion });
            }
            let mobility = if turns || light.motion.is_some() { Mobility::Moving } else { Mobility::Still };
            let volume = live.light_volume(scene, id, seconds);
            expect_sound(live.volumes.lights.push(volume, mobility));
        }
        for decal in &scene.decals {
            expect_sound(live.volumes.decals.push(Some(Volume::Box(decal.volume)), Mobility::Still));
        }

        let cubic_metres = |probe: u32| scene.probes[probe as usize].volume.size.element_product();
        live.probes_by_size = (0..scene.probes.len() as u32).collect();
        live.probes_by_size.sort_by(|&a, &b| cubic_metres(a).total_cmp(&cubic_metres(b)));
        for &probe in &live.probes_by_size {
            let influence = Volume::Box(scene.probes[probe as usize].influence());
            expect_sound(live.volumes.probes.push(Some(influence), Mobility::Still));
        }
        live
    }

    pub fn volumes(&self) -> &Volumes {
        &self.volumes
    }

    /// For the cluster builder, which keeps their trees up.
    pub fn volumes_mut(&mut self) -> &mut Volumes {
        &mut self.volumes
    }

    pub fn travelling_lights(&self) -> impl ExactSizeIterator<Item = (u32, Vec3)> {
        self.travelling.iter().map(|light| (light.id, self.volumes.lights.position(light.id)))
    }

    pub fn turning_lights(&self) -> &[u32] {
        &self.turning
    }

    pub fn has_moving_lights(&self) -> bool {
        !self.travelling.is_empty() || !self.turning.is_empty()
    }

    pub fn probes_by_size(&self) -> &[u32] {
        &self.probes_by_size
    }

    pub fn cutoff_stops(&self) -> f32 {
        self.cutoff_stops
    }

    pub fn light(&self, scene: &Scene, id: u32) -> Light {
        shaded_light(scene, &scene.lights[id as usize], self.cutoff_stops)
    }

    pub fn light_volume(&self, scene: &Scene, id: u32, seconds: f64) -> Option<Volume> {
        self.light(scene, id).volume_at(seconds, scene.settings.light_cutoff)
    }

    /// The scene must have been posed for the moment.
    pub fn set_time(&mut self, scene: &Scene, seconds: f64) {
        with_simd!(_simd => self.move_travelling_lights(seconds));
        for &id in &self.turning {
            expect_sound(self.volumes.lights.set(id, self.light_volume(scene, id, seconds)));
        }
    }

    #[inline(always)]
    fn move_travelling_lights(&mut self, seconds: f64) {
        let (batches, rest) = self.travelling.as_chunks::<8>();
        for batch in batches {
            let offsets = Motion::offsets_at(batch.each_ref().map(|light| &light.motion), seconds);
            for (light, offset) in batch.iter().zip(offsets) {
                expect_sound(self.volumes.lights.move_to(light.id, light.origin + offset));
            }
        }
        for &TravellingLight { id, origin, motion } in rest {
            expect_sound(self.volumes.lights.move_to(id, origin + motion.offset_at(seconds)));
        }
    }

    /// Takes up one light that has been replaced, and that no clip animates.
    pub fn sync_light(&mut self, scene: &Scene, id: u32, seconds: f64) {
        let light = scene.fitted(&scene.lights[id as usize]);
        set_membership(&mut self.turning, id, light.motion.is_some_and(|motion| motion.turns()));
        let travel = light.motion.filter(|motion| !motion.turns());
        let entry = travel.map(|motion| TravellingLight { id, origin: light.position, motion });
        let replaced = match self.travelling.binary_search_by_key(&id, |light| light.id) {
            Ok(position) => position..position + 1,
            Err(position) => position..position,
        };
        self.travelling.splice(replaced, entry);

        self.volumes.lights.let_move(id);
        expect_sound(self.volumes.lights.set(id, self.light_volume(scene, id, seconds)));
    }

    /// Returns whether that changed any light's range.
    pub fn tie_cutoff_to(&mut self, scene: &Scene, seconds: f64, exposure_stops: f32) -> bool {
        let has_changed = self.cutoff_stops != exposure_stops;
        self.cutoff_stops = exposure_stops;
        let has_no_range = |light: &Light| light.range.is_none() && light.kind != LightKind::Directional;
        if !has_changed || !scene.lights.iter().any(has_no_range) {
            return false;
        }
        for id in 0..scene.lights.len() as u32 {
            expect_sound(self.volumes.lights.set(id, self.light_volume(scene, id, seconds)));
        }
        true
    }
}

fn expect_sound<T>(outcome: Result<T, SpatialError>) {
    debug_assert!(outcome.is_ok(), "a checked scene has sound volumes at every moment");
}
