//! Extra objects, lights, decals and probes, fitted to whatever the scene holds.

mod decals;
mod objects;
mod state;
mod surfaces;
mod tree;

pub(super) use state::Scattered;

use super::paint;
use super::random::Random;
use super::{Light, LightKind, Motion, Probe, ScatterPalette, Scene};
use crate::geometry::{Aabb, OrientedBox};
use glam::{Quat, Vec3};
use surfaces::Surfaces;

/// About this many scattered lights of a flat scene reach each point. Where surfaces crowd together, several more do.
const LIGHT_OVERLAP: f32 = 1.3;

impl Scene {
    /// Brings the scattered items in line with the settings, and returns whether any changed.
    pub(crate) fn scatter(&mut self) -> bool {
        let (settings, old) = (self.settings, &self.scattered);
        let counts =
            [settings.scatter_objects, settings.scatter_lights, settings.scatter_decals, settings.scatter_probes];
        let ([object_count, light_count, decal_count, probe_count], seed) = (counts, settings.scatter_seed);
        let arrangement = (object_count > 0).then_some((settings.scatter_layout, settings.scatter_moving));
        let look = (light_count > 0).then_some((settings.scatter_palette, settings.scatter_strength));
        let is_made_alike = (seed, arrangement, look) == (old.seed, old.arrangement, old.look);
        if counts == old.counts && (counts == [0; 4] || is_made_alike) {
            return false;
        }
        self.unscatter();
        let mut stamps = std::mem::take(&mut self.scattered.stamps);
        if let Some((layout, are_moving)) = arrangement {
            objects::add(self, object_count, layout, are_moving, &mut Random::new(seed, 2));
        }
        let (surfaces, mut random) = (Surfaces::of(self), Random::new(seed, 0));
        let lights: Vec<_> = (0..light_count).map(|_| light(self, &surfaces, light_count, &mut random)).collect();
        self.lights.extend(lights);
        decals::add(self, &surfaces, decal_count, &mut stamps, &mut Random::new(seed, 1));
        let mut probes = Vec::new();
        divide_between_probes(surfaces.bounds, probe_count, &mut probes);
        for probe in probes {
            self.probes.push(above_ground(probe, self.ground_height_at(probe.volume.center)));
        }
        self.scattered = Scattered { counts, seed, arrangement, look, stamps };
        true
    }

    /// Takes the scattered items out again.
    pub(crate) fn unscatter(&mut self) {
        let [objects, lights, decals, probes] = std::mem::take(&mut self.scattered.counts).map(|count| count as usize);
        self.objects.truncate(self.objects.len().saturating_sub(objects));
        self.lights.truncate(self.lights.len().saturating_sub(lights));
        self.decals.truncate(self.decals.len().saturating_sub(decals));
        self.probes.truncate(self.probes.len().saturating_sub(probes));
    }

    /// What a scene file calls the texture of a scattered decal.
    pub(crate) fn scattered_stamp_name(&self, texture: super::ImageId) -> Option<&'static str> {
        self.scattered.stamps.name_of(texture)
    }

    /// The environment's radiance, or its map's multiplier. A stand-in steps back so that scattered lights show.
    pub fn environment_tint(&self) -> Vec3 {
        let is_dimmed = self.environment.is_stand_in && self.settings.scatter_lights > 0;
        let share = f32::from(self.settings.environment) * if is_dimmed { 0.12 } else { 1.0 };
        self.environment.color * self.environment.intensity * share
    }
}

fn light(scene: &Scene, surfaces: &Surfaces, count: u32, random: &mut Random) -> Light {
    let range = surfaces.patch_radius(LIGHT_OVERLAP, count).min(0.4 * surfaces.diagonal()) * random.between(0.9, 1.5);
    let (point, normal) = surfaces.sample(scene, random);
    let position = point + normal * range * random.between(0.25, 0.5);
    let period_seconds = random.between(4.0, 12.0) * random.pick([-1.0, 1.0]);
    let strength = scene.settings.scatter_strength;
    let point_light = Light {
        color: color_from(scene.settings.scatter_palette, random.unit()),
        range: Some(range),
        motion: Some(Motion::orbit(range * random.between(0.1, 0.25), period_seconds, random.between(0.0, 360.0))),
        ..Light::new(LightKind::Point, position, 0.7 * range * range * strength)
    };
    let (outer_degrees, lean) = (random.between(25.0, 50.0), random.in_box(-Vec3::ONE, Vec3::ONE));
    if random.unit() < 0.75 {
        return point_light;
    }
    let kind = LightKind::Spot { inner_degrees: 0.7 * outer_degrees, outer_degrees };
    Light {
        kind,
        direction: 0.55 * lean - normal,
        range: Some(1.5 * range),
        intensity: range * range * strength,
        ..point_light
    }
}

/// `place` runs from 0 to 1.
fn color_from(palette: ScatterPalette, place: f32) -> Vec3 {
    match palette {
        ScatterPalette::Rainbow => paint::hue(place).lerp(Vec3::new(1.0, 0.8, 0.6), 0.25),
        ScatterPalette::Warm => Vec3::new(1.0, 0.28, 0.04).lerp(Vec3::new(1.0, 0.66, 0.36), place),
        ScatterPalette::Cool => Vec3::new(0.8, 0.9, 1.0).lerp(Vec3::new(0.15, 0.35, 1.0), place),
        ScatterPalette::White => Vec3::ONE,
        ScatterPalette::Neon if place < 0.5 => Vec3::new(1.0, 0.05, 0.6),
        ScatterPalette::Neon => Vec3::new(0.05, 0.8, 1.0),
    }
}

/// A probe sees from its centre, which may be within a hill. Its box grows upward until that is clear.
fn above_ground(mut probe: Probe, ground_height: Option<f32>) -> Probe {
    let OrientedBox { center, size, .. } = &mut probe.volume;
    let lift = ground_height.map_or(0.0, |ground| (ground + 0.1 * size.y - center.y).max(0.0));
    center.y += lift;
    size.y += 2.0 * lift;
    probe
}

/// Cuts the box across its longest level side until each probe has a part. The parts overlap, so that they blend.
fn divide_between_probes(bounds: Aabb, count: u32, probes: &mut Vec<Probe>) {
    let size = bounds.size();
    if count == 1 {
        let size = 1.3 * size.max(Vec3::splat(0.2 * size.max_element()));
        // Above the middle of a flat scene, or the probe would be in its floor.
        let center = bounds.center().with_y(bounds.min.y + size.y / 2.6);
        probes.push(Probe::new(OrientedBox { center, rotation: Quat::IDENTITY, size }));
    } else if count > 1 {
        let axis = (size * Vec3::new(1.0, 0.7, 1.0)).max_position();
        let (mut low, mut high) = (bounds, bounds);
        low.max[axis] = bounds.min[axis] + size[axis] * (count / 2) as f32 / count as f32;
        high.min[axis] = low.max[axis];
        divide_between_probes(low, count / 2, probes);
        divide_between_probes(high, count - count / 2, probes);
    }
}
