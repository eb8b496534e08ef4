//! Shadowed lamps among walls that have no thickness, and the exact light on their floor. The benchmark uses it too.

use froxel::geometry::Ray;
use froxel::glam::{Affine3A, DVec2, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use froxel::scene::{Light, LightKind, Material, Object, Scene, ShadowMethod, Shape};
use froxel::selftest::answers::{illuminance, reflectance, to_light};
use std::f32::consts::{FRAC_PI_2, PI};

/// Every lamp hangs lower, so a wall's shadow is a matter of two dimensions.
const WALL_HEIGHT: f32 = 3.0;
const LAMPS_PER_WALL: usize = 5;
const SQUARE_METRES_PER_LAMP: f32 = 4.0;

pub struct Maze {
    pub scene: Scene,
    /// In metres.
    pub side: f32,
    walls: Vec<[DVec2; 2]>,
    scale: f32,
}

pub struct MazeOptions {
    pub lamp_count: usize,
    /// At 3 m, about five lamps reach a point of the floor.
    pub range: f32,
    pub roughness: f32,
    /// Multiplies every length.
    pub scale: f32,
}

impl Default for MazeOptions {
    fn default() -> Self {
        Self { lamp_count: 1500, range: 3.0, roughness: 1.0, scale: 1.0 }
    }
}

/// SplitMix64, from 0 to 1.
fn random_numbers(seed: u64) -> impl FnMut() -> f32 {
    let mut state = seed;
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }
}

impl Maze {
    pub fn new(MazeOptions { lamp_count, range, roughness, scale }: MazeOptions) -> Self {
        let mut random = random_numbers(std::env::var("FROXEL_SEED").map_or(0, |seed| seed.parse().unwrap()));
        let side = scale * (lamp_count as f32 * SQUARE_METRES_PER_LAMP).sqrt();
        let mut scene = Scene::default();
        scene.settings.shadow_method = ShadowMethod::Traced;
        let plane = scene.add_mesh(Shape::Plane.mesh());
        let mut material = Material::new(Vec3::splat(0.5), 0.0, roughness);
        material.double_sided = true;
        let material = scene.add_material(material);
        scene.objects.push(Object::new(plane, material, Affine3A::from_scale(Vec3::splat(side))));

        let mut walls = Vec::new();
        for _wall in 0..lamp_count / LAMPS_PER_WALL {
            let center = vec3(side * (random() - 0.5), 0.5 * scale * WALL_HEIGHT, side * (random() - 0.5));
            let size = scale * vec3(2.0 + 4.0 * random(), 1.0, WALL_HEIGHT);
            let rotation = Quat::from_rotation_y(PI * random()) * Quat::from_rotation_x(FRAC_PI_2);
            let world_from_mesh = Affine3A::from_scale_rotation_translation(size, rotation, center);
            scene.objects.push(Object::new(plane, material, world_from_mesh));
            walls.push([-0.5, 0.5].map(|x| world_from_mesh.transform_point3(x * Vec3::X).xz().as_dvec2()));
        }
        for _lamp in 0..lamp_count {
            let position = vec3(side * (random() - 0.5), scale * (0.6 + 1.6 * random()), side * (random() - 0.5));
            let mut lamp = Light::new(LightKind::Point, position, 3.0 * scale * scale);
            lamp.color = vec3(random(), random(), random());
            lamp.range = Some(scale * range);
            lamp.shadow = true;
            scene.lights.push(lamp);
        }
        Self { scene, side, walls, scale }
    }

    /// The shares of the way from `start` to `end` at which it crosses walls, as seen from above.
    fn crossings(&self, start: Vec2, end: Vec2) -> impl Iterator<Item = f64> {
        let way = (end - start).as_dvec2();
        self.walls.iter().filter_map(move |&[first, last]| {
            let to_wall = first - start.as_dvec2();
            let along_way = to_wall.perp_dot(last - first) / way.perp_dot(last - first);
            let along_wall = to_wall.perp_dot(way) / way.perp_dot(last - first);
            ((0.0..=1.0).contains(&along_way) && (0.0..=1.0).contains(&along_wall)).then_some(along_way)
        })
    }

    /// Where a ray meets the floor, unless it misses that or may meet a wall first.
    pub fn floor_point(&self, ray: &Ray) -> Option<Vec3> {
        let point = ray.at(-ray.origin().y / ray.direction().y);
        let is_on_floor = ray.direction().y < 0.0 && point.abs().max_element() < 0.49 * self.side;
        let is_low = |share: f64| (1.0 - share as f32) * ray.origin().y < 1.01 * self.scale * WALL_HEIGHT;
        let is_hidden = ray.direction().y > -0.9999 && self.crossings(ray.origin().xz(), point.xz()).any(is_low);
        (is_on_floor && !is_hidden).then_some(point)
    }

    /// The floor's radiance with exact shadows, and with none.
    pub fn radiance_at(&self, point: Vec3, to_eye: Vec3) -> (Vec3, Vec3) {
        let mut shadowed = Vec3::ZERO;
        let mut unshadowed = Vec3::ZERO;
        for lamp in self.scene.lights.iter().filter(|lamp| Some(lamp.position.distance(point)) < lamp.range) {
            let reflected = reflectance(&self.scene.materials()[0], to_light(lamp, point), to_eye);
            let radiance = illuminance(lamp, point) * reflected;
            unshadowed += radiance;
            if self.crossings(point.xz(), lamp.position.xz()).next().is_none() {
                shadowed += radiance;
            }
        }
        (shadowed, unshadowed)
    }
}
