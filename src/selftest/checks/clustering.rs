//! The lists of lights, decals and probes, and of the objects to draw, give the picture that brute force gives.

use crate::capture;
use crate::geometry::OrientedBox;
use crate::scene::random::Random;
use crate::scene::{
    Camera, Culling, Decal, Environment, Image, Light, LightKind, Lighting, ListBuilder, Material, Probe, Scene, Shape,
};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{
    add_floor, add_object, empty_scene, orthographic, perspective, placed, point_light, random_rotation,
};
use crate::visibility::VolumeKind;
use glam::{Quat, UVec2, Vec3, vec3};
use std::collections::HashSet;

pub const LISTS: Check = Check {
    name: "clustered.lists",
    measures: "pixels that differ from brute force by more than 1/255",
    unit: Unit::Count,
    // The two pictures come from two pipelines, whose compiler may fuse their arithmetic differently. A pixel within
    // rounding of a decal's edge may then fall to either side. A missing entry spoils a tile of hundreds of pixels.
    limit: Limit::AtMost(4.0),
    measure: |rig| differing_pixels(rig, |scene| scene.settings.cluster_refine = false),
};

pub const REFINED: Check = Check {
    name: "clustered.refined",
    measure: |rig| differing_pixels(rig, |scene| scene.settings.cluster_refine = true),
    ..LISTS
};

/// Refining then reads a depth buffer of four samples.
pub const MSAA: Check =
    Check { name: "clustered.msaa", measure: |rig| differing_pixels(rig, |scene| scene.settings.msaa = 4), ..LISTS };

/// The lists are built in compute shaders.
pub const GPU: Check = Check {
    name: "clustered.gpu",
    measure: |rig| differing_pixels(rig, |scene| scene.settings.cluster_builder = ListBuilder::Gpu),
    ..LISTS
};

/// The pillars hide each other, and the reference draws them all.
pub const OCCLUSION: Check = Check {
    name: "culling.occlusion",
    measure: |rig| {
        differing_pixels(rig, |scene| {
            scene.settings.culling = Culling::Gpu;
            scene.settings.occlusion_culling = true;
        })
    },
    ..LISTS
};

/// No multiple of the tiles' size.
const SIZE: UVec2 = UVec2::new(250, 141);

fn differing_pixels(rig: &mut Rig, adjust: fn(&mut Scene)) -> Result<f64, NoFigure> {
    let low_down = perspective(vec3(1.0, 2.2, 11.0), Vec3::Y, 60.0);
    let from_above = orthographic(vec3(9.0, 14.0, 12.0), Vec3::ZERO, 13.0);
    let mut differing = 0;
    for camera in [low_down, from_above] {
        let mut scene = yard(camera);
        adjust(&mut scene);
        let clustered = rig.draw(scene.clone(), SIZE)?.picture;
        let lists = rig.renderer.read_cluster_lists()?;
        require(VolumeKind::ALL.iter().all(|&kind| lists.pairs(kind) > 0), "the lists are empty")?;

        // A new scene captures its probes again, so the reference owes nothing to the lists.
        scene.settings.lighting = Lighting::BruteForce;
        scene.settings.culling = Culling::None;
        scene.settings.occlusion_culling = false;
        let reference = rig.draw(scene, SIZE)?.picture;
        require(shade_count(&reference) > 100, "the reference picture is blank")?;
        differing += capture::compare(&reference, &clustered, 1.0).map_or(usize::MAX, |found| found.pixels_over);
    }
    Ok(differing as f64)
}

fn shade_count(picture: &Image) -> usize {
    picture.pixels().iter().map(|pixel| pixel.map(|channel| channel / 8)).collect::<HashSet<_>>().len()
}

/// Pillars, which make edges in depth, among small lights, decals and probes.
fn yard(camera: Camera) -> Scene {
    let mut random = Random::new(1, 0);
    let mut scene = empty_scene(camera);
    scene.environment = Environment::uniform(vec3(0.05, 0.07, 0.1));
    scene.settings.probe_resolution = 32;
    add_floor(&mut scene, Material::new(Vec3::splat(0.5), 0.0, 0.3), 24.0);
    for _pillar in 0..24 {
        let center = random.in_box(vec3(-10.0, 1.9, -10.0), vec3(10.0, 1.9, 7.0));
        let material = Material::new(Vec3::splat(0.7), random.pick([0.0, 1.0]), 0.4);
        add_object(&mut scene, Shape::Box.mesh(), material, placed(center, vec3(0.6, 4.0, 0.6)));
    }
    add_lights(&mut scene, &mut random);
    add_decals(&mut scene, &mut random);
    for center in [vec3(-2.0, 1.5, 3.0), vec3(3.0, 1.0, 0.0)] {
        let size = random.in_box(Vec3::splat(6.0), Vec3::splat(9.0));
        scene.probes.push(Probe::new(OrientedBox { center, rotation: Quat::from_rotation_y(center.x), size }));
    }
    scene
}

fn add_lights(scene: &mut Scene, random: &mut Random) {
    for _light in 0..80 {
        let position = random.in_box(vec3(-11.0, 0.2, -11.0), vec3(11.0, 2.0, 11.0));
        let spot = LightKind::Spot { inner_degrees: 5.0, outer_degrees: random.between(15.0, 90.0) };
        scene.lights.push(Light {
            kind: random.pick([LightKind::Point, spot]),
            direction: random.in_box(Vec3::NEG_ONE, vec3(1.0, -0.1, 1.0)),
            color: random.in_box(Vec3::splat(0.2), Vec3::ONE),
            ..point_light(position, 4.0, random.between(1.5, 5.0))
        });
    }
}

fn add_decals(scene: &mut Scene, random: &mut Random) {
    let stripes = Image::from_fn(UVec2::splat(16), |at| if at.x % 8 < 4 { [255; 4] } else { [90, 90, 90, 160] });
    let stripes = scene.add_image(stripes);
    for _decal in 0..60 {
        let volume = OrientedBox {
            center: random.in_box(vec3(-10.0, 0.0, -10.0), vec3(10.0, 0.5, 10.0)),
            rotation: random_rotation(random),
            size: random.in_box(Vec3::ONE, Vec3::splat(3.0)),
        };
        let color = random.in_box(Vec3::ZERO, Vec3::ONE);
        // They glow, so that they show where no light falls.
        let decal = Decal { emissive: 0.2 * color, ..Decal::new(volume, color.extend(0.9)) };
        scene.decals.push(Decal { texture: random.pick([None, Some(stripes)]), ..decal });
    }
}
