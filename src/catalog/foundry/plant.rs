//! The machinery: furnace, runner, moulds, crane and ladle, tanks and pipes.

use super::fixtures;
use super::kit::Kit;
use super::plan::*;
use super::surfaces::Surfaces;
use crate::scene::Motion;
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use std::f32::consts::TAU;

const IRON_GLOW: Vec3 = vec3(1.0, 0.3, 0.05);

pub fn build(kit: &mut Kit) {
    furnace(kit);
    runner(kit);
    crane_and_ladle(kit);
    for side in SIDES {
        mains(kit, side);
        for (bay, z) in bays().enumerate() {
            match (bay + usize::from(side > 0.0)) % 3 {
                0 => tanks(kit, vec3(side * 11.4, 0.0, z)),
                1 => machine(kit, vec3(side * 11.3, 0.0, z), side),
                _ => stores(kit, vec3(side * 11.0, 0.0, z)),
            }
        }
    }
    stores(kit, vec3(-5.6, 0.0, 9.5));
    stores(kit, vec3(6.5, 0.0, -3.5));
}

fn furnace(kit: &mut Kit) {
    let Surfaces { dark_iron, brick, copper, molten, bright_metal, grating, .. } = kit.surfaces;
    kit.lathed(brick, FURNACE, Quat::IDENTITY, &[vec2(0.0, 3.6), vec2(4.2, 3.6), vec2(4.4, 0.0)]);
    let shell = [vec2(1.3, 15.0), vec2(1.3, 11.5), vec2(2.4, 10.0), vec2(3.7, 6.0), vec2(3.7, 3.6)];
    kit.lathed(dark_iron, FURNACE, Quat::IDENTITY, &shell);
    for (radius, y) in [(3.85, 3.8), (3.85, 5.9), (3.15, 8.0), (2.5, 10.0), (1.45, 11.5)] {
        kit.rod(bright_metal, FURNACE + vec3(0.0, y - 0.1, 0.0), FURNACE + vec3(0.0, y + 0.1, 0.0), radius);
    }
    // The bustle pipe rings the shell, and feeds hot air down to the tuyeres.
    let around = |step: u32, radius: f32, y: f32| {
        FURNACE + Quat::from_rotation_y(TAU * (step as f32 + 0.5) / 12.0) * vec3(0.0, y, radius)
    };
    kit.pipe(copper, &(0..14).map(|step| around(step, 5.0, 5.0)).collect::<Vec<_>>(), 0.42);
    kit.lathed(grating, FURNACE, Quat::IDENTITY, &[vec2(3.0, 7.02), vec2(5.0, 7.02), vec2(5.0, 6.98), vec2(3.0, 6.98)]);
    for step in 0..12 {
        kit.pipe(dark_iron, &[around(step, 5.0, 5.0), around(step, 5.0, 3.0), around(step, 4.1, 2.4)], 0.15);
        kit.ball(molten, around(step, 4.25, 2.0), 0.16);
        kit.point_light(around(step, 4.9, 2.0), IRON_GLOW, 4.0, 5.0);
        kit.railing(around(step, 4.9, 7.0), around(step + 1, 4.9, 7.0));
    }
    for side in SIDES {
        let downcomer = [vec3(0.0, 10.6, 0.0), vec3(6.5, 10.6, -1.0), vec3(6.5, 0.0, -1.0)]
            .map(|point| FURNACE + point * vec3(side, 1.0, 1.0));
        kit.pipe(bright_metal, &downcomer, 0.6);
        kit.block(dark_iron, FURNACE + vec3(side * 1.2, 1.3, 4.9), vec3(0.5, 2.6, 2.0));
    }
    kit.block(dark_iron, FURNACE + vec3(0.0, 2.8, 4.9), vec3(3.2, 0.5, 2.2));
    kit.block(molten, FURNACE + vec3(0.0, 1.2, 4.6), vec3(1.9, 2.6, 1.0));
    let wide_glow = fixtures::sphere(&mut kit.scene, 0.6);
    let mouth = kit.point_light(FURNACE + vec3(0.0, 1.7, 6.4), IRON_GLOW, 70.0, 22.0);
    mouth.shadow = true;
    mouth.fixture = Some(wide_glow);
}

/// The trough of iron, with a row of moulds to each side, cooler the farther they are from the ladle.
fn runner(kit: &mut Kit) {
    let Surfaces { concrete, dark_iron, molten, crust, grating, .. } = kit.surfaces;
    let (middle, length) = (0.5 * (RUNNER_Z[0] + RUNNER_Z[1]), RUNNER_Z[1] - RUNNER_Z[0]);
    kit.block(molten, vec3(0.0, 0.15, middle), vec3(1.1, 0.3, length));
    kit.block(concrete, vec3(0.0, 0.2, RUNNER_Z[1]), vec3(1.7, 0.41, 0.3));
    for z in [-7.0, 8.5] {
        kit.block(grating, vec3(0.0, 0.45, z), vec3(1.9, 0.04, 1.4));
    }
    let glow = fixtures::sphere(&mut kit.scene, 0.2);
    for step in 0..40 {
        kit.point_light(vec3(0.0, 0.95, RUNNER_Z[0] + length * (step as f32 + 0.5) / 40.0), IRON_GLOW, 1.5, 5.5)
            .fixture = Some(glow);
    }
    for side in SIDES {
        kit.block(concrete, vec3(side * 0.7, 0.2, middle), vec3(0.3, 0.4, length));
        for z in [-10.0, -4.0, -2.0, 4.0, 6.0, 11.0, 13.0] {
            let (center, is_hot) = (vec3(side * 1.9, 0.0, z), f32::abs(z - POUR.z) < 4.0);
            let outline = [
                vec2(0.0, 0.5),
                vec2(0.5, 0.5),
                vec2(0.52, 0.7),
                vec2(0.68, 0.7),
                vec2(0.68, 0.6),
                vec2(0.6, 0.58),
                vec2(0.5, 0.0),
            ];
            kit.lathed(dark_iron, center, Quat::IDENTITY, &outline);
            kit.rod(if is_hot { molten } else { crust }, center + 0.5 * Vec3::Y, center + 0.63 * Vec3::Y, 0.5);
            kit.point_light(center + 1.2 * Vec3::Y, IRON_GLOW, if is_hot { 2.0 } else { 0.5 }, 3.5);
        }
    }
}

fn crane_and_ladle(kit: &mut Kit) {
    let Surfaces { yellow, dark_iron, bright_metal, molten, red, .. } = kit.surfaces;
    for z in [POUR.z - 0.8, POUR.z + 0.8] {
        kit.i_beam(yellow, vec3(-COLUMN_X + 0.4, 9.95, z), vec3(COLUMN_X - 0.4, 9.95, z), 0.9);
    }
    let (pivot, tilt) = (POUR + vec3(-1.75, 3.7, 0.0), Quat::from_rotation_z(-0.62));
    kit.block(red, pivot.with_y(10.7), vec3(2.2, 0.7, 2.4));
    let bucket = [
        vec2(0.0, 0.7),
        vec2(1.1, 0.7),
        vec2(1.15, 1.2),
        vec2(1.35, 1.2),
        vec2(1.35, 1.0),
        vec2(1.27, 0.98),
        vec2(1.0, -1.1),
        vec2(0.7, -1.35),
        vec2(0.0, -1.4),
    ];
    kit.lathed(dark_iron, pivot, tilt, &bucket);
    kit.lathed(molten, pivot, tilt, &[vec2(0.0, 1.13), vec2(1.14, 1.13)]);
    for (y, radius) in [(0.3, 1.25), (-0.5, 1.14)] {
        kit.rod(bright_metal, pivot + tilt * vec3(0.0, y, 0.0), pivot + tilt * vec3(0.0, y + 0.14, 0.0), radius);
    }
    kit.rod(bright_metal, pivot - 1.6 * Vec3::Z, pivot + 1.6 * Vec3::Z, 0.2);
    kit.block(yellow, pivot + 2.4 * Vec3::Y, vec3(0.5, 0.45, 3.4));
    for side in SIDES {
        kit.block(yellow, pivot + vec3(0.0, 1.05, side * 1.48), vec3(0.42, 2.7, 0.12));
        kit.rod(bright_metal, pivot + vec3(0.0, 2.4, side * 0.4), (pivot + 0.4 * side * Vec3::Z).with_y(10.5), 0.035);
    }

    let lip = pivot + tilt * vec3(1.3, 1.2, 0.0);
    let stream = |t: f32| vec3(lip.x + (POUR.x + 0.25 - lip.x) * t, lip.y + (POUR.y - 0.2 - lip.y) * t * t, POUR.z);
    let white_hot = kit.glow(vec3(30.0, 11.0, 2.0));
    (0..8).for_each(|step| {
        kit.rod(white_hot, stream(step as f32 / 8.0), stream((step as f32 + 1.1) / 8.0), 0.13 - 0.007 * step as f32)
    });
    kit.point_light(POUR + vec3(0.9, 1.5, 0.9), vec3(1.0, 0.42, 0.1), 34.0, 16.0).shadow = true;
    kit.point_light(lip + vec3(0.2, 1.2, 0.4), IRON_GLOW, 22.0, 10.0);

    // A spare hook swings from the bridge, and its shadow with it.
    kit.motion = Some(Motion::orbit(0.18, 5.0, 0.0));
    let hook = vec3(4.2, 6.6, POUR.z);
    kit.rod(bright_metal, hook, hook.with_y(10.0), 0.03);
    kit.rod(yellow, hook - 0.15 * Vec3::Z, hook + 0.15 * Vec3::Z, 0.35);
    let curl: Vec<_> = (0..6)
        .map(|step| hook + (0.28 * Vec2::from_angle(1.57 + 0.9 * step as f32) - vec2(0.0, 0.62)).extend(0.0))
        .collect();
    curl.windows(2).for_each(|pair| kit.rod(dark_iron, pair[0], pair[1], 0.07));
    kit.motion = None;
}

/// Pipes that run the length of a wall.
fn mains(kit: &mut Kit, side: f32) {
    let Surfaces { bright_metal, copper, red, teal, .. } = kit.surfaces;
    for (surface, x, y, radius) in [
        (bright_metal, 12.4, 6.5, 0.36),
        (red, 12.7, 5.6, 0.14),
        (copper, 12.7, 3.7, 0.16),
        (teal, 10.2, 3.75, 0.2),
        (bright_metal, 8.2, 10.9, 0.3),
    ] {
        kit.pipe(surface, &SIDES.map(|end| vec3(side * x, y, end * HALF_LENGTH)), radius);
    }
}

fn tanks(kit: &mut Kit, place: Vec3) {
    let Surfaces { bright_metal, copper, dark_iron, .. } = kit.surfaces;
    let outline = [
        vec2(0.0, 3.2),
        vec2(0.5, 3.12),
        vec2(0.85, 2.9),
        vec2(1.0, 2.6),
        vec2(1.0, 0.7),
        vec2(0.8, 0.4),
        vec2(0.0, 0.3),
    ];
    for center in [-2.3, 0.0, 2.3].map(|z| place + z * Vec3::Z) {
        kit.lathed(bright_metal, center, Quat::IDENTITY, &outline);
        kit.rod(dark_iron, center, center + 0.55 * Vec3::Y, 0.8);
        kit.pipe(
            copper,
            &[center + 3.1 * Vec3::Y, center + 3.7 * Vec3::Y, vec3(12.7 * place.x.signum(), 3.7, center.z)],
            0.1,
        );
    }
}

/// A blower: a cabinet with pilot lamps, a motor and a flywheel.
fn machine(kit: &mut Kit, place: Vec3, side: f32) {
    let Surfaces { teal, concrete, dark_iron, red, bright_metal, .. } = kit.surfaces;
    kit.block(concrete, place + 0.15 * Vec3::Y, vec3(2.6, 0.3, 6.0));
    kit.block(teal, place + vec3(0.0, 1.5, -1.7), vec3(1.8, 2.4, 2.0));
    let axle = |z: f32| place + vec3(0.0, 1.35, z);
    kit.rod(teal, axle(-0.7), axle(1.5), 0.75);
    (0..7).for_each(|fin| kit.rod(dark_iron, axle(0.25 * fin as f32 - 0.4), axle(0.25 * fin as f32 - 0.33), 0.85));
    kit.rod(bright_metal, axle(1.5), axle(2.6), 0.14);
    kit.rod(red, axle(1.9), axle(2.2), 1.05);
    kit.pipe(
        bright_metal,
        &[place + vec3(0.0, 2.7, -1.7), place + vec3(0.0, 6.5, -1.7), vec3(side * 12.4, 6.5, place.z - 1.7)],
        0.25,
    );
    for (z, color) in [(-2.2, vec3(0.1, 1.0, 0.2)), (-1.7, vec3(1.0, 0.6, 0.05)), (-1.2, vec3(1.0, 0.04, 0.03))] {
        let (lamp, bulb) = (place + vec3(-0.92 * side, 2.2, z), kit.glow(14.0 * color));
        kit.ball(bulb, lamp, 0.06);
        kit.point_light(lamp - 0.2 * side * Vec3::X, color, 0.25, 2.0);
    }
}

/// Drums, and a stack of ingots.
fn stores(kit: &mut Kit, place: Vec3) {
    let Surfaces { red, teal, yellow, bright_metal, .. } = kit.surfaces;
    let rib = |y: f32| [vec2(0.3, y + 0.03), vec2(0.32, y), vec2(0.3, y - 0.03)];
    let drum =
        [&[vec2(0.0, 0.88), vec2(0.28, 0.88), vec2(0.3, 0.92)][..], &rib(0.62), &rib(0.3), &[vec2(0.3, 0.0)]].concat();
    for index in 0..5 {
        let jitter = kit.random.in_box(vec3(-0.07, 0.0, -0.07), vec3(0.07, 0.0, 0.07));
        let (paint, turn) =
            (kit.random.pick([red, teal, teal, yellow]), Quat::from_rotation_y(kit.random.between(0.0, TAU)));
        kit.lathed(
            paint,
            place + jitter + vec3(0.78 * (index % 2) as f32 - 0.4, 0.0, 0.4 * index as f32 + 0.6),
            turn,
            &drum,
        );
    }
    for index in 0..18 {
        let (layer, turn) = (
            (index / 4) as f32,
            Quat::from_rotation_y(0.25 * TAU * (index / 4) as f32 + kit.random.between(-0.03, 0.03)),
        );
        let center =
            place + vec3(0.0, 0.09 + 0.18 * layer, -1.3) + turn * vec3(0.34 * (index % 4) as f32 - 0.51, 0.0, 0.0);
        kit.turned_block(bright_metal, center, turn, vec3(0.25, 0.175, 1.35));
    }
}
