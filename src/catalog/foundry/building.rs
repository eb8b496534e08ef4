//! The hall itself: floor, walls, steel frame, roof, walkways and control room.

use super::fixtures;
use super::kit::Kit;
use super::plan::*;
use super::surfaces::Surfaces;
use glam::{Vec3, vec2, vec3};

pub fn build(kit: &mut Kit) {
    let Surfaces { floor, brick, sheet, .. } = kit.surfaces;
    kit.block(floor, vec3(0.0, -0.25, 0.0), vec3(2.0 * HALF_WIDTH + 1.0, 0.5, 2.0 * HALF_LENGTH + 1.0));
    for side in SIDES {
        let z = side * (HALF_LENGTH + 0.2);
        kit.block(brick, vec3(0.0, 3.5, z), vec3(2.0 * HALF_WIDTH, 7.0, 0.4));
        kit.block(sheet, vec3(0.0, 11.5, z), vec3(2.0 * HALF_WIDTH + 1.0, 9.0, 0.4));
        for z in bays() {
            wall(kit, side, z);
            roof(kit, side, z);
            walkway(kit, side, z);
        }
        frames().for_each(|z| half_frame(kit, side, z));
    }
    stairs(kit);
    control_room(kit);
}

/// Brick below, and above it sheet steel with a tall window.
fn wall(kit: &mut Kit, side: f32, z: f32) {
    let (Surfaces { brick, sheet, steel, glass, .. }, x) = (kit.surfaces, side * (HALF_WIDTH + 0.2));
    kit.block(brick, vec3(x, 3.5, z), vec3(0.4, 7.0, BAY_LENGTH));
    kit.block(sheet, vec3(x, 11.7, z), vec3(0.4, 1.0, BAY_LENGTH));
    for end in SIDES {
        kit.block(sheet, vec3(x, 9.1, z + end * 3.1), vec3(0.4, 4.2, 1.8));
    }
    kit.block(glass, vec3(x, 9.1, z), vec3(0.02, 4.2, 4.4));
    for step in [-1.0, 0.0, 1.0] {
        kit.block(steel, vec3(x, 9.1, z + 1.1 * step), vec3(0.12, 4.2, 0.12));
        kit.block(steel, vec3(x, 9.1 + 1.05 * step, z), vec3(0.1, 0.1, 4.4));
    }
}

fn roof_height(x: f32) -> f32 {
    RIDGE_HEIGHT + (EAVES_HEIGHT - RIDGE_HEIGHT) * x.abs() / HALF_WIDTH
}

/// Sheeting on purlins, with a skylight for the moon.
fn roof(kit: &mut Kit, side: f32, z: f32) {
    let Surfaces { sheet, steel, .. } = kit.surfaces;
    let on_roof = |x: f32, z: f32, lift: f32| vec3(side * x, roof_height(x) + lift, z);
    for (from, to, offset, width) in
        [(0.0, 3.0, 0.0, 8.0), (3.0, 7.0, -2.6, 2.8), (3.0, 7.0, 2.6, 2.8), (7.0, HALF_WIDTH + 0.6, 0.0, 8.0)]
    {
        kit.bar(sheet, on_roof(from, z + offset, 0.35), on_roof(to, z + offset, 0.35), vec2(width, 0.1));
    }
    for x in [1.0, 3.0, 5.0, 7.0, 9.5, 12.0] {
        kit.bar(steel, on_roof(x, z - 4.0, 0.2), on_roof(x, z + 4.0, 0.2), vec2(0.14, 0.2));
    }
}

/// A column, and half of the roof truss that it carries.
fn half_frame(kit: &mut Kit, side: f32, z: f32) {
    let Surfaces { steel, concrete, .. } = kit.surfaces;
    let at = |x: f32, y: f32| vec3(side * x, y, z);
    kit.block(concrete, at(COLUMN_X, 0.5), vec3(1.0, 1.0, 0.9));
    kit.i_beam(steel, at(COLUMN_X, 1.0), at(COLUMN_X, EAVES_HEIGHT - 0.4), 0.6);
    kit.i_beam(steel, at(COLUMN_X, WALKWAY_HEIGHT - 0.25), at(HALF_WIDTH, WALKWAY_HEIGHT - 0.25), 0.3);
    kit.bar(steel, at(COLUMN_X, 7.9), at(COLUMN_X - 0.9, 8.9), vec2(0.2, 0.2));

    let chord = EAVES_HEIGHT - 0.4;
    kit.i_beam(steel, at(0.0, chord), at(HALF_WIDTH, chord), 0.3);
    kit.i_beam(steel, at(0.0, RIDGE_HEIGHT), at(HALF_WIDTH, EAVES_HEIGHT), 0.3);
    for panel in 0..5 {
        let (inner, outer) = (2.3 * panel as f32, 2.3 * (panel + 1) as f32);
        kit.bar(steel, at(inner, roof_height(inner)), at(outer, chord), vec2(0.12, 0.12));
        kit.bar(steel, at(outer, chord), at(outer, roof_height(outer)), vec2(0.1, 0.1));
    }
}

fn walkway(kit: &mut Kit, side: f32, z: f32) {
    let Surfaces { steel, grating, dark_iron, .. } = kit.surfaces;
    let ends = |x: f32, y: f32| [-0.5, 0.5].map(|end| vec3(side * x, y, z + end * BAY_LENGTH));
    kit.block(
        grating,
        vec3(side * 0.5 * (COLUMN_X + HALF_WIDTH), WALKWAY_HEIGHT, z),
        vec3(HALF_WIDTH - COLUMN_X, 0.04, BAY_LENGTH),
    );
    let ([from, to], [rail_from, rail_to]) = (ends(COLUMN_X, WALKWAY_HEIGHT - 0.2), ends(COLUMN_X - 0.8, 9.2));
    kit.i_beam(steel, from, to, 0.36);
    kit.i_beam(dark_iron, rail_from, rail_to, 0.5);
    if !(side > 0.0 && z == CONTROL_ROOM.z) {
        let [from, to] = ends(COLUMN_X, WALKWAY_HEIGHT);
        kit.railing(from + 0.4 * Vec3::Z, to - 0.4 * Vec3::Z);
    }
    if (z / BAY_LENGTH + 0.5).rem_euclid(3.0) == 1.0 {
        let ([low_from, low_to], [high_from, high_to]) = (ends(COLUMN_X, 5.8), ends(COLUMN_X, 11.2));
        kit.bar(steel, low_from, high_to, vec2(0.1, 0.14));
        kit.bar(steel, low_to, high_from, vec2(0.12, 0.14));
    }
}

fn stairs(kit: &mut Kit) {
    const STEPS: u32 = 20;
    let Surfaces { steel, dark_iron, .. } = kit.surfaces;
    let (foot, head) = (vec3(-8.3, 0.0, 14.5), vec3(-8.3, WALKWAY_HEIGHT, 8.0));
    for step in 1..=STEPS {
        kit.block(dark_iron, foot.lerp(head, step as f32 / STEPS as f32), vec3(1.2, 0.05, 0.3));
    }
    kit.block(dark_iron, head + vec3(-0.3, 0.0, -0.85), vec3(1.8, 0.06, 1.4));
    for edge in SIDES.map(|side| 0.62 * side * Vec3::X) {
        kit.bar(steel, foot + edge, head + edge, vec2(0.05, 0.3));
        kit.railing(foot + edge, head + edge);
    }
}

/// A glazed cabin that juts out from the walkway.
fn control_room(kit: &mut Kit) {
    let (Surfaces { teal, steel, glass, .. }, half) = (kit.surfaces, 0.5 * CONTROL_ROOM_SIZE);
    let screen = kit.glow(vec3(0.3, 2.2, 1.6));
    for y in SIDES {
        kit.block(steel, CONTROL_ROOM + vec3(0.0, y * half.y, 0.0), (CONTROL_ROOM_SIZE + 0.3).with_y(0.2));
    }
    let walls =
        [(vec3(-half.x, 0.0, 0.0), Vec3::Z), (vec3(0.0, 0.0, half.z), Vec3::X), (vec3(0.0, 0.0, -half.z), Vec3::X)];
    for (middle, along) in walls {
        let (center, length) = (CONTROL_ROOM + middle, along * CONTROL_ROOM_SIZE);
        kit.block(teal, center - Vec3::Y, length + vec3(0.1, 0.9, 0.1));
        kit.block(glass, center + 0.43 * Vec3::Y, length + vec3(0.02, 1.95, 0.02));
        (0..=4).for_each(|post| kit.block(steel, center + length * (post as f32 / 4.0 - 0.5), vec3(0.13, 3.0, 0.13)));
    }
    let panel = fixtures::ceiling_panel(&mut kit.scene, half.y - 1.01);
    for z in [-2.0, 0.0, 2.0] {
        kit.block(steel, CONTROL_ROOM + vec3(1.9, -0.3, z), vec3(0.8, 2.2, 1.6));
        kit.block(screen, CONTROL_ROOM + vec3(1.48, 0.3, z), vec3(0.04, 0.6, 1.1));
        kit.point_light(CONTROL_ROOM + vec3(-0.4, 0.9, z), vec3(0.4, 1.0, 0.85), 3.0, 6.0).fixture = Some(panel);
        kit.bar(
            steel,
            CONTROL_ROOM + vec3(-half.x, -half.y, z),
            vec3(COLUMN_X, WALKWAY_HEIGHT - 0.5, CONTROL_ROOM.z + z),
            vec2(0.15, 0.15),
        );
    }
}
