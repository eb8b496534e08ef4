//! Extra lights, decals and probes, fitted to whatever the scene holds.

use super::paint::{self, Stamp, StampImages};
use super::random::Random;
use super::{AlphaMode, Decal, Light, LightKind, Motion, Object, Probe, Scene};
use crate::geometry::{Aabb, OrientedBox};
use glam::{Quat, Vec3};
use std::f32::consts::{PI, TAU};

/// About this many scattered lights of a flat scene reach each point. Where surfaces crowd together, several more do.
const LIGHT_OVERLAP: f32 = 1.3;
/// Scattered decals cover about this share of the surfaces.
const DECAL_COVER: f32 = 0.08;

/// What an earlier scatter left at the ends of the scene's lists.
#[derive(Clone, Debug, Default)]
pub(super) struct Scattered {
    counts: [u32; 3],
    seed: u32,
    stamps: StampImages,
}

impl Scene {
    /// Brings the scattered items in line with the settings, and returns whether any changed.
    pub(crate) fn scatter(&mut self) -> bool {
        let settings = self.settings;
        let counts = [settings.scatter_lights, settings.scatter_decals, settings.scatter_probes];
        if counts == self.scattered.counts && (settings.scatter_seed == self.scattered.seed || counts == [0; 3]) {
            return false;
        }
        self.unscatter();
        let mut stamps = std::mem::take(&mut self.scattered.stamps);
        let surfaces = Surfaces::of(self);
        let mut random = Random::new(settings.scatter_seed, 0);
        let lights: Vec<_> = (0..counts[0]).map(|_| light(self, &surfaces, counts[0], &mut random)).collect();
        self.lights.extend(lights);
        let mut random = Random::new(settings.scatter_seed, 1);
        for _ in 0..counts[1] {
            let volume = decal_volume(self, &surfaces, counts[1], &mut random);
            let stamp =
                random.pick([Stamp::Splat, Stamp::Splat, Stamp::Target, Stamp::Arrow, Stamp::Crack, Stamp::Puddle]);
            let decal = stamps.decal(self, stamp, volume, paint::hue(random.unit()));
            self.decals.push(Decal { emissive: decal.color.truncate() * f32::from(stamp == Stamp::Target), ..decal });
        }
        divide_between_probes(surfaces.bounds, counts[2], &mut self.probes);
        self.scattered = Scattered { counts, seed: settings.scatter_seed, stamps };
        true
    }

    /// Takes the scattered items out again.
    pub(crate) fn unscatter(&mut self) {
        let [lights, decals, probes] = std::mem::take(&mut self.scattered.counts).map(|count| count as usize);
        self.lights.truncate(self.lights.len().saturating_sub(lights));
        self.decals.truncate(self.decals.len().saturating_sub(decals));
        self.probes.truncate(self.probes.len().saturating_sub(probes));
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
    let point_light = Light {
        color: paint::hue(random.unit()).lerp(Vec3::new(1.0, 0.8, 0.6), 0.25),
        range: Some(range),
        motion: Some(Motion::orbit(range * random.between(0.1, 0.25), period_seconds, random.between(0.0, 360.0))),
        ..Light::new(LightKind::Point, position, 0.7 * range * range)
    };
    let (outer_degrees, lean) = (random.between(25.0, 50.0), random.in_box(-Vec3::ONE, Vec3::ONE));
    if random.unit() < 0.75 {
        return point_light;
    }
    let kind = LightKind::Spot { inner_degrees: 0.7 * outer_degrees, outer_degrees };
    Light { kind, direction: 0.55 * lean - normal, range: Some(1.5 * range), intensity: range * range, ..point_light }
}

fn decal_volume(scene: &Scene, surfaces: &Surfaces, count: u32, random: &mut Random) -> OrientedBox {
    let radius = surfaces.patch_radius(DECAL_COVER, count).min(0.06 * surfaces.diagonal());
    let side = 2.0 * radius * random.between(0.6, 1.3);
    let (center, normal) = surfaces.sample(scene, random);
    let rotation = Quat::from_rotation_arc(Vec3::Z, normal) * Quat::from_rotation_z(random.between(0.0, TAU));
    OrientedBox { center, rotation: rotation.normalize(), size: side * Vec3::new(1.0, 1.0, 0.3) }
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

/// Picks points on the scene's surfaces, evenly by area.
struct Surfaces {
    bounds: Aabb,
    /// Running totals of area: over each mesh's triangles, and over the objects.
    mesh_areas: Vec<Vec<f64>>,
    object_areas: Vec<f64>,
}

impl Surfaces {
    fn of(scene: &Scene) -> Self {
        let area_vector = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).as_dvec3().cross((c - a).as_dvec3());
        let area_vectors = |mesh: usize| {
            (0..scene.meshes[mesh].triangle_count()).map(move |i| area_vector(scene.meshes[mesh].triangle(i)))
        };
        let meshes = 0..scene.meshes.len();
        let mesh_areas: Vec<_> =
            meshes.clone().map(|mesh| running_total(area_vectors(mesh).map(|v| v.length()))).collect();
        // How a mesh's area divides between the three axes tells how a scale changes it; exactly so for a box.
        let facing: Vec<_> = meshes.map(|mesh| area_vectors(mesh).map(|v| v * v.normalize_or_zero()).sum()).collect();
        let object_area = |object: &Object| {
            let axes = object.world_from_mesh.matrix3;
            let faces =
                [axes.y_axis.cross(axes.z_axis), axes.z_axis.cross(axes.x_axis), axes.x_axis.cross(axes.y_axis)];
            let is_solid = scene.materials[object.material.index()].alpha_mode == AlphaMode::Opaque;
            // Leaves and glass make poor canvases, but serve where there is nothing else.
            let weight = if is_solid && object.motion.is_none() { 1.0 } else { 1e-3 };
            weight * glam::DVec3::from(faces.map(|face| face.as_dvec3().length())).dot(facing[object.mesh.index()])
        };
        let mut bounds = scene.bounds();
        if !bounds.is_valid() || bounds.size().length() < 1e-6 {
            let reach = (0.5 * scene.camera.position.distance(scene.camera.look_at)).max(1.0);
            bounds = Aabb::around(scene.camera.look_at, Vec3::splat(reach));
        }
        Self { bounds, mesh_areas, object_areas: running_total(scene.objects.iter().map(object_area)) }
    }

    fn diagonal(&self) -> f32 {
        self.bounds.size().length()
    }

    fn area(&self) -> Option<f32> {
        self.object_areas.last().map(|&area| area as f32).filter(|area| area.is_normal())
    }

    /// The radius at which `count` discs cover the surfaces `cover` times over.
    fn patch_radius(&self, cover: f32, count: u32) -> f32 {
        (cover * self.area().unwrap_or(self.bounds.surface_area()) / (PI * count as f32)).sqrt().max(1e-9)
    }

    /// A point and its normal; anywhere in the bounds when the scene has no surface.
    fn sample(&self, scene: &Scene, random: &mut Random) -> (Vec3, Vec3) {
        if self.area().is_none() {
            return (random.in_box(self.bounds.min, self.bounds.max), Vec3::Y);
        }
        let object = &scene.objects[pick_by_total(&self.object_areas, random)];
        let (mesh, totals) = (&scene.meshes[object.mesh.index()], &self.mesh_areas[object.mesh.index()]);
        // A scale changes triangles unequally, so draw several, and keep one by its area in the world.
        let (mut weight_so_far, mut kept) = (0.0, ([Vec3::ZERO; 3], Vec3::Y));
        for _ in 0..8 {
            let local = mesh.triangle(pick_by_total(totals, random));
            let world = local.map(|corner| object.world_from_mesh.transform_point3(corner));
            let [local_normal, normal] = [local, world].map(|[a, b, c]| (b - a).as_dvec3().cross((c - a).as_dvec3()));
            let weight = normal.length() / local_normal.length().max(f64::MIN_POSITIVE);
            weight_so_far += weight;
            if f64::from(random.unit()) * weight_so_far <= weight {
                kept = (world, normal.normalize_or(glam::DVec3::Y).as_vec3());
            }
        }
        let (([a, b, c], normal), along) = (kept, random.unit().sqrt());
        (a.lerp(b.lerp(c, random.unit()), along), normal * object.world_from_mesh.matrix3.determinant().signum())
    }
}

fn running_total(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    values
        .map(|value| {
            total += value;
            total
        })
        .collect()
}

fn pick_by_total(totals: &[f64], random: &mut Random) -> usize {
    let target = f64::from(random.unit()) * totals[totals.len() - 1];
    totals.partition_point(|&total| total <= target).min(totals.len() - 1)
}
