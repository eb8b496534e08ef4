//! The lamps and the sparks. The iron's own glow is with the plant.

use super::fixtures;
use super::kit::Kit;
use super::plan::*;
use super::surfaces::{Surface, Surfaces, window_grille};
use crate::scene::{AlphaMode, Light, LightKind, Material, Motion};
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use std::f32::consts::TAU;

const COOL_WHITE: Vec3 = vec3(0.62, 0.82, 1.0);
const SODIUM: Vec3 = vec3(1.0, 0.62, 0.25);
const SIGNAL_BLUE: Vec3 = vec3(0.1, 0.55, 1.0);

pub fn build(kit: &mut Kit) {
    let moon = Light::new(LightKind::Directional, Vec3::ZERO, 17.0);
    let fixture = Some(fixtures::moon(&mut kit.scene));
    kit.scene.lights.push(Light {
        direction: vec3(0.74, -0.62, 0.12),
        color: vec3(0.3, 0.52, 1.0),
        shadow: true,
        fixture,
        ..moon
    });
    let [cool, sodium, blue] =
        [40.0 * COOL_WHITE, 25.0 * SODIUM, 10.0 * SIGNAL_BLUE].map(|radiance| kit.glow(radiance));
    let bulb = fixtures::sphere(&mut kit.scene, 0.1);
    let wall_lamp = fixtures::wall_lamp(&mut kit.scene);
    let strip = fixtures::strip(&mut kit.scene, 0.42);
    for (side, z) in SIDES.into_iter().flat_map(|side| bays().map(move |z| (side, z))) {
        if (z - FURNACE.z).abs() > 5.0 {
            high_bay_lamp(kit, vec3(side * 5.0, 9.0, z), cool).fixture = Some(bulb);
        }
        for y in [3.1, 7.4] {
            kit.ball(sodium, vec3(side * (HALF_WIDTH - 0.15), y, z + 3.5), 0.11);
            kit.point_light(vec3(side * (HALF_WIDTH - 0.7), y, z + 3.5), SODIUM, 5.0, 7.5).fixture = Some(wall_lamp);
        }
        for along in [-2.0, 2.0] {
            kit.block(blue, vec3(side * (COLUMN_X + 0.1), WALKWAY_HEIGHT - 0.45, z + along), vec3(0.06, 0.05, 1.2));
            kit.point_light(vec3(side * (COLUMN_X + 0.1), WALKWAY_HEIGHT - 0.9, z + along), SIGNAL_BLUE, 3.0, 6.0)
                .fixture = Some(strip);
        }
    }
    searchlights(kit, cool);
    sparks(kit, POUR, 110, 3.4);
    sparks(kit, FURNACE + vec3(0.0, 0.5, 6.0), 40, 2.6);
}

fn spot(kit: &mut Kit, position: Vec3, target: Vec3, color: Vec3, candela: f32, outer_degrees: f32) -> &mut Light {
    let light = kit.point_light(position, color, candela, 1.7 * position.distance(target));
    light.kind = LightKind::Spot { inner_degrees: 0.55 * outer_degrees, outer_degrees };
    (light.direction, light.shadow) = (target - position, true);
    light
}

fn high_bay_lamp(kit: &mut Kit, position: Vec3, bulb: Surface) -> &mut Light {
    let Surfaces { dark_iron, teal, .. } = kit.surfaces;
    kit.rod(dark_iron, position + 0.5 * Vec3::Y, position.with_y(14.2), 0.025);
    kit.lathed(
        teal,
        position,
        Quat::IDENTITY,
        &[vec2(0.0, 0.7), vec2(0.13, 0.68), vec2(0.16, 0.45), vec2(0.5, 0.12), vec2(0.0, 0.14)],
    );
    kit.ball(bulb, position + 0.15 * Vec3::Y, 0.14);
    spot(kit, position - 0.1 * Vec3::Y, position.with_y(0.0), COOL_WHITE, 150.0, 30.0)
}

/// Beams that sweep the floor from the crane rails, and a projector that throws a grille on it.
fn searchlights(kit: &mut Kit, bulb: Surface) {
    for (index, (side, z)) in [(-1.0, -6.0), (1.0, -10.0), (-1.0, 18.0)].into_iter().enumerate() {
        let (position, target) = (vec3(side * 8.3, 8.4, z), vec3(-side * 2.5, 0.0, z + 3.0));
        let behind = (position - target).normalize();
        kit.rod(kit.surfaces.dark_iron, position + 0.3 * behind, position + 0.8 * behind, 0.24);
        kit.ball(bulb, position + 0.32 * behind, 0.17);
        let motion = Motion::sweep(13.0, 11.0 + 2.0 * index as f32, 120.0 * index as f32);
        spot(kit, position, target, vec3(0.8, 0.92, 1.0), 2200.0, 8.0).motion = Some(motion);
    }
    let grille = kit.scene.add_image(window_grille());
    spot(kit, vec3(8.3, 8.4, 12.0), vec3(4.4, 0.0, 9.5), vec3(0.35, 1.0, 0.8), 420.0, 13.0).texture = Some(grille);
}

/// Each is a glowing speck that carries a light. They are blended, and so cast no shadows.
fn sparks(kit: &mut Kit, origin: Vec3, count: u32, metres_per_second: f32) {
    let material = Material {
        emissive: vec3(70.0, 24.0, 4.0),
        alpha_mode: AlphaMode::Blend,
        ..Material::new(Vec3::ZERO, 0.0, 1.0)
    };
    let speck = Surface { material: kit.scene.add_material(material), repeat_metres: 1.0 };
    for _ in 0..count {
        let outward = Vec2::from_angle(kit.random.between(0.0, TAU)) * kit.random.between(0.15, 1.0);
        let velocity = metres_per_second * vec3(outward.x, kit.random.between(0.7, 2.0), outward.y);
        let seconds_aloft = 2.0 * velocity.y / 9.81 + 0.08;
        kit.motion = Some(Motion::thrown(velocity, seconds_aloft, kit.random.between(0.0, 360.0)));
        let radius = kit.random.pick([0.012, 0.017, 0.024]);
        kit.ball(speck, origin, radius);
        kit.point_light(origin, vec3(1.0, 0.45, 0.12), 0.1, 1.3);
    }
    kit.motion = None;
}
