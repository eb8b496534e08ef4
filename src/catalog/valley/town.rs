//! The blocks, with their streets, lamps, houses and trees, and the farms on the slopes.

use super::houses::{BAY_METRES, Design, Houses};
use super::plan::{self, BLOCK_PITCH, PAVEMENT_HEIGHT, SQUARE, STREET_HEIGHT, STREET_WIDTH};
use super::surfaces::Kit;
use crate::catalog::kit::Surface;
use crate::scene::{Light, LightKind, Object, Shape, Terrain};
use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

const PAVEMENT_WIDTH: f32 = 2.5;
const LAMP_HEIGHT: f32 = 6.5;
const SODIUM: Vec3 = Vec3::new(1.0, 0.5, 0.17);
const WARM_WHITE: Vec3 = Vec3::new(1.0, 0.8, 0.55);
const FARM_COUNT: u32 = 420;

#[derive(Clone, Copy)]
struct Lamp {
    color: Vec3,
    candela: f32,
    glow: Surface,
}

/// From a block's middle to its kerbs.
fn half_block() -> Vec3 {
    0.5 * vec3(BLOCK_PITCH.x - STREET_WIDTH, 0.0, BLOCK_PITCH.y - STREET_WIDTH)
}

pub fn build(kit: &mut Kit, terrain: &Terrain) {
    let mut houses = Houses::default();
    let tile = kit.scene.add_mesh(Shape::Plane.mesh());
    let lamps = [(SODIUM, 130.0), (WARM_WHITE, 90.0), (SODIUM, 1300.0)].map(|(color, candela)| Lamp {
        color,
        candela,
        glow: kit.glow(45.0 * color),
    });
    for block in plan::blocks() {
        let center = plan::block_center(block);
        let flat = |size: Vec2, height: f32| {
            Affine3A::from_scale_rotation_translation(size.extend(1.0).xzy(), Quat::IDENTITY, center.with_y(height))
        };
        kit.scene
            .objects
            .push(Object { shadow: false, ..Object::new(tile, kit.surfaces.street, flat(BLOCK_PITCH, STREET_HEIGHT)) });
        kit.block(kit.surfaces.pavement, center, (2.0 * half_block()).with_y(2.0 * PAVEMENT_HEIGHT));
        light_streets(kit, block, lamps);

        let is_park = kit.random.unit() < 0.03 + 0.14 * plan::remoteness(block).powi(3);
        if block == SQUARE {
            build_church(kit, center.with_y(PAVEMENT_HEIGHT));
        } else if is_park || (block - SQUARE).abs() == IVec2::X {
            let lawn = 2.0 * (half_block().xz() - PAVEMENT_WIDTH);
            kit.scene.objects.push(Object::new(tile, kit.surfaces.lawn.material, flat(lawn, PAVEMENT_HEIGHT + 0.05)));
            plant_trees(kit, center, half_block() - vec3(6.0, 0.0, 6.0), 14);
        } else {
            build_row(kit, &mut houses, block, -1.0);
            build_row(kit, &mut houses, block, 1.0);
            plant_trees(kit, center, vec3(26.0, 0.0, 4.0), 3);
        }
    }
    for _ in 0..FARM_COUNT {
        build_farm(kit, &mut houses, terrain);
    }
}

/// Lamps on the two sides of a street take turns. Every fifth street is a bright avenue, and the old town has white lamps.
fn light_streets(kit: &mut Kit, block: IVec2, [of_suburbs, of_old_town, of_avenues]: [Lamp; 3]) {
    let center = plan::block_center(block);
    for side in [-1, 1] {
        let street = block + IVec2::splat(side.max(0));
        let of_side_streets = if plan::remoteness(block) < 0.4 { of_old_town } else { of_suburbs };
        let lamp_of = |street: i32| if street.rem_euclid(5) == 2 { of_avenues } else { of_side_streets };
        let sign = side as f32;
        for along in [-27.0, 9.0] {
            place_lamp(kit, center + sign * vec3(along, 0.0, half_block().z - 0.5), sign * Vec3::Z, lamp_of(street.y));
        }
        place_lamp(kit, center + sign * vec3(half_block().x - 0.5, 0.0, -10.0), sign * Vec3::X, lamp_of(street.x));
    }
}

fn place_lamp(kit: &mut Kit, foot: Vec3, toward_street: Vec3, Lamp { color, candela, glow }: Lamp) {
    let top = foot + LAMP_HEIGHT * Vec3::Y;
    let first_object = kit.scene.objects.len();
    kit.rod(kit.surfaces.iron, foot, top, 0.07);
    kit.lathed(glow, top, Quat::IDENTITY, &[vec2(0.0, 0.5), vec2(0.075, 0.45), vec2(0.075, 0.0), Vec2::ZERO]);
    // Their shadows would be thinner than a cascade's texel, and each would have to be culled for every cascade.
    kit.scene.objects[first_object..].iter_mut().for_each(|object| object.shadow = false);
    // It hangs out over the street, or the wall behind it would glare.
    kit.point_light(top + 2.0 * toward_street, color, candela, 24.0);
}

/// The houses along one of a block's long sides, which is toward `side` in Z.
fn build_row(kit: &mut Kit, houses: &mut Houses, block: IVec2, side: f32) {
    let frontage = half_block() - PAVEMENT_WIDTH;
    let centrality = (1.0 - plan::remoteness(block)).max(0.0);
    let mut start = -frontage.x;
    while frontage.x - start >= 3.0 * BAY_METRES {
        let bays = kit.random.pick([3, 4, 4, 5, 6]).min(((frontage.x - start) / BAY_METRES) as i32);
        let is_tower = kit.random.unit() < 0.22 * centrality.powi(3);
        let storeys = if is_tower {
            kit.random.pick([8, 11, 14])
        } else {
            (kit.random.between(2.0, 4.0) + 3.5 * centrality) as i32
        };
        let design = Design { bays, storeys, pattern: kit.random.pick([0, 1, 2, 3]) };
        let size = design.size();
        let base = vec3(start + 0.5 * size.x, PAVEMENT_HEIGHT, side * (frontage.z - 0.5 * size.z));
        houses.build(kit, design, plan::block_center(block) + base);
        start += size.x + kit.random.between(1.5, 3.0);
    }
}

fn plant_trees(kit: &mut Kit, center: Vec3, half_spread: Vec3, count: u32) {
    const SPRUCE: [[f32; 2]; 7] =
        [[0.0, 1.0], [0.13, 0.62], [0.07, 0.62], [0.21, 0.16], [0.025, 0.14], [0.025, 0.0], [0.0, 0.0]];
    for _ in 0..count {
        let foot = center + kit.random.in_box(-half_spread, half_spread);
        let height = kit.random.pick([8.0, 11.0, 14.0]);
        kit.lathed(kit.surfaces.foliage, foot, Quat::IDENTITY, &SPRUCE.map(|point| height * Vec2::from(point)));
    }
}

fn build_church(kit: &mut Kit, center: Vec3) {
    let (stone, copper) = (kit.surfaces.stone, kit.surfaces.copper);
    let tower = center + 16.0 * Vec3::X;
    kit.block(stone, center + vec3(-6.0, 9.0, 0.0), vec3(34.0, 18.0, 16.0));
    let on_edge = Quat::from_rotation_x(std::f32::consts::FRAC_PI_4);
    kit.turned_block(copper, center + vec3(-6.0, 18.0, 0.0), on_edge, vec3(33.8, 11.3, 11.3));
    kit.block(stone, tower + 24.0 * Vec3::Y, vec3(11.0, 48.0, 11.0));
    kit.lathed(
        copper,
        tower + 48.0 * Vec3::Y,
        Quat::IDENTITY,
        &[vec2(0.0, 34.0), vec2(3.4, 5.0), vec2(6.0, 0.0), Vec2::ZERO],
    );
    let clock = kit.glow(3.0 * WARM_WHITE);
    for outward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let face = tower + 42.0 * Vec3::Y + 5.5 * outward;
        kit.rod(clock, face, face + 0.2 * outward, 2.2);
        let position = tower + 19.0 * outward + if outward == Vec3::NEG_X { 28.0 } else { 1.0 } * Vec3::Y;
        let flood = LightKind::Spot { inner_degrees: 10.0, outer_degrees: 45.0 };
        let direction = tower + 48.0 * Vec3::Y - position;
        kit.scene.lights.push(Light {
            color: WARM_WHITE,
            direction,
            range: Some(110.0),
            ..Light::new(flood, position, 14_000.0)
        });
    }
}

/// On the first of a few places around the town that is dry and not steep, or else on the best of them.
fn build_farm(kit: &mut Kit, houses: &mut Houses, terrain: &Terrain) {
    let places = [(); 3].map(|()| {
        let toward = Vec2::from_angle(kit.random.between(0.0, std::f32::consts::TAU));
        let place = toward * (vec2(1650.0, 620.0) + 650.0 * kit.random.unit().powi(2));
        terrain.point_at_share(place / terrain.size + 0.5)
    });
    let merit = |(ground, normal): (Vec3, Vec3)| if ground.y < -0.01 { 0.0 } else { normal.y.min(0.93) };
    let (ground, normal) =
        places.into_iter().fold(places[0], |best, place| if merit(place) > merit(best) { place } else { best });
    let design = Design { bays: 4, storeys: 2, pattern: kit.random.pick([0, 1, 2, 3]) };
    // It stands on the lowest of the ground under it, so its uphill side is dug in.
    let base = ground - 0.5 * (design.size() * normal).xz().abs().element_sum() / normal.y * Vec3::Y;
    houses.build(kit, design, base);
    kit.point_light(ground + vec3(9.0, 6.0, 0.0), SODIUM, 130.0, 24.0);
}
