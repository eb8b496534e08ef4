use super::Surfaces;
use crate::geometry::{OrientedBox, Ray};
use crate::scene::paint::{self, Stamp, StampImages};
use crate::scene::random::Random;
use crate::scene::solids::Solids;
use crate::scene::{Decal, Scene};
use crate::spatial::{BvhBuilder, BvhOptions, TwoLevelBvh};
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

/// Scattered decals cover about this share of the surfaces.
const COVER: f32 = 0.08;
const PLACES_TRIED: usize = 8;

pub fn add(scene: &mut Scene, surfaces: &Surfaces, count: u32, stamps: &mut StampImages, random: &mut Random) {
    if count == 0 {
        return;
    }
    // Not the builder of the settings, which must not change the picture.
    let instances = scene.objects.iter().map(|object| object.instance_at(0.0)).collect();
    let tree = scene.surface_tree(instances, BvhOptions::new(BvhBuilder::Lbvh, 8), Vec::new());
    let radius = surfaces.patch_radius(COVER, count).min(0.06 * surfaces.diagonal());
    for _ in 0..count {
        let size = 2.0 * radius * random.between(0.6, 1.3) * Vec3::new(1.0, 1.0, 0.3);
        let mut candidate = || {
            let (center, normal) = surfaces.sample(scene, random);
            let rotation = Quat::from_rotation_arc(Vec3::Z, normal) * Quat::from_rotation_z(random.between(0.0, TAU));
            let volume = OrientedBox { center, rotation: rotation.normalize(), size };
            (faults(scene, &tree, &volume), volume)
        };
        let mut best = candidate();
        for _ in 1..PLACES_TRIED {
            if best.0 > 0 {
                best = std::cmp::min_by_key(best, candidate(), |&(faults, _)| faults);
            }
        }
        let stamp = random.pick([Stamp::Splat, Stamp::Splat, Stamp::Target, Stamp::Arrow, Stamp::Crack, Stamp::Puddle]);
        let decal = stamps.decal(&mut scene.images, stamp, best.1, paint::hue(random.unit()));
        scene.decals.push(Decal { emissive: decal.color.truncate() * f32::from(stamp == Stamp::Target), ..decal });
    }
}

/// One for each side of a decal that hangs over an edge, and more than all of those if it is buried in a solid.
fn faults(scene: &Scene, tree: &TwoLevelBvh, volume: &OrientedBox) -> usize {
    let axes = volume.half_axes();
    let (outward, sides) = (axes.z_axis, [axes.x_axis, -axes.x_axis, axes.y_axis, -axes.y_axis]);
    let is_buried = tree.closest_hit(&Ray::new(volume.center + 0.02 * outward, outward), ()).is_some_and(|hit| {
        let is_two_sided = scene.materials[scene.objects[hit.instance as usize].material.index()].double_sided;
        !is_two_sided && tree.triangle(hit.instance, hit.triangle).is_some_and(|one| one.normal().dot(outward) > 0.0)
    });
    let through = |side: Vec3| Ray::new(volume.center + 0.7 * side + outward, -outward).up_to(2.0);
    let solids = Solids { objects: tree, terrain: scene.terrain.as_ref() };
    if is_buried { sides.len() + 1 } else { sides.into_iter().filter(|&side| !solids.blocks(&through(side))).count() }
}
