//! Cars that drive the length of the town's long streets.

use super::plan;
use super::surfaces::Kit;
use crate::catalog::kit::Surface;
use crate::scene::{Light, LightKind, Motion};
use glam::{Vec3, vec3};

const LANE_OFFSET_METRES: f32 = 2.1;
const HEADLIGHT: Vec3 = Vec3::new(0.95, 0.95, 1.0);
const TAIL_LIGHT: Vec3 = Vec3::new(1.0, 0.03, 0.015);

pub fn build(kit: &mut Kit) {
    let lamps = [kit.glow(25.0 * HEADLIGHT), kit.glow(5.0 * TAIL_LIGHT)];
    let first_object = kit.scene.objects.len();
    for [west, east] in plan::long_streets() {
        let is_high_street = west.z == 0.0;
        let spacing_metres = if is_high_street { 35.0 } else { 150.0 };
        for way in [east - west, west - east] {
            let ahead = way.normalize();
            let middle = west.midpoint(east) + LANE_OFFSET_METRES * ahead.cross(Vec3::Y);
            // All in a lane keep one speed, so that none drives through another.
            let period_seconds = way.length() / kit.random.between(9.0, 14.0);
            let count = (way.length() / spacing_metres) as u32;
            for car in 0..count {
                let phase_degrees = 360.0 * (car as f32 + kit.random.between(0.0, 0.75)) / count as f32;
                kit.motion = Some(Motion::straight(way, period_seconds, phase_degrees));
                build_car(kit, middle, ahead, lamps);
            }
        }
    }
    kit.motion = None;
    // A caster that moves would have the sun's cascades drawn again in every frame.
    kit.scene.objects[first_object..].iter_mut().for_each(|object| object.shadow = false);
}

fn build_car(kit: &mut Kit, ground: Vec3, ahead: Vec3, [headlamp, tail_lamp]: [Surface; 2]) {
    let at = |forward: f32, up: f32| ground + forward * ahead + up * Vec3::Y;
    let paint = kit.random.pick(kit.surfaces.paints);
    kit.block(paint, at(0.0, 0.5), vec3(4.2, 0.7, 1.8));
    kit.block(kit.surfaces.iron, at(-0.3, 1.1), vec3(2.2, 0.5, 1.6));
    kit.block(headlamp, at(2.1, 0.65), vec3(0.06, 0.1, 1.5));
    kit.block(tail_lamp, at(-2.1, 0.7), vec3(0.06, 0.1, 1.6));
    kit.point_light(at(-2.8, 0.7), TAIL_LIGHT, 4.0, 5.0);
    let beam = LightKind::Spot { inner_degrees: 12.0, outer_degrees: 32.0 };
    kit.scene.lights.push(Light {
        color: HEADLIGHT,
        direction: ahead - 0.15 * Vec3::Y,
        range: Some(26.0),
        motion: kit.motion,
        ..Light::new(beam, at(2.3, 0.8), 420.0)
    });
}
