//! Mountains at dusk, 8 km across, around a town of over 100,000 lights.

mod houses;
mod land;
mod plan;
mod surfaces;
mod town;
mod traffic;

use crate::geometry::Projection;
use crate::scene::{Auto, Camera, Environment, Light, LightKind, Scene, Tonemap, Tour};
use glam::{Vec3, vec3};
use plan::{LAKE_CENTER, LAKE_HEIGHT, LAKE_RADII};
use surfaces::{Kit, Surfaces};

/// From a ridge in the east down into the high street, out toward the lake, and back along the southern slopes.
const TOUR: [(Vec3, Vec3); 12] = [
    (vec3(1360.0, 338.0, 742.0), vec3(-600.0, 230.0, -380.0)),
    (vec3(1050.0, 240.0, 430.0), vec3(-600.0, 120.0, -280.0)),
    (vec3(700.0, 110.0, 90.0), vec3(-500.0, 50.0, -120.0)),
    (vec3(440.0, 48.0, 2.0), vec3(-400.0, 30.0, -20.0)),
    (vec3(270.0, 8.0, 0.0), vec3(-300.0, 25.0, -10.0)),
    (vec3(140.0, 4.5, 0.0), vec3(-300.0, 30.0, -10.0)),
    (vec3(-10.0, 6.0, 0.0), vec3(-200.0, 45.0, -50.0)),
    (vec3(-190.0, 55.0, 2.0), vec3(-700.0, 90.0, -350.0)),
    (vec3(-700.0, 190.0, 250.0), vec3(-250.0, 170.0, -1200.0)),
    (vec3(-1500.0, 280.0, 450.0), vec3(600.0, 330.0, -700.0)),
    (vec3(-300.0, 480.0, 900.0), vec3(500.0, 330.0, -900.0)),
    (vec3(1150.0, 460.0, 880.0), vec3(-200.0, 270.0, -600.0)),
];

pub fn valley() -> Scene {
    let mut kit = Kit::new(Surfaces::new);
    let terrain = land::terrain();
    kit.scene.lights.push(Light {
        color: vec3(1.0, 0.4, 0.2),
        direction: vec3(0.95, -0.022, -0.31),
        shadow: true,
        ..Light::new(LightKind::Directional, Vec3::ZERO, 6.0)
    });
    let lake_size = 2.2 * vec3(LAKE_RADII.x, 0.0, LAKE_RADII.y) + Vec3::Y;
    kit.block(kit.surfaces.water, vec3(LAKE_CENTER.x, LAKE_HEIGHT - 0.5, LAKE_CENTER.y), lake_size);
    town::build(&mut kit, &terrain);
    traffic::build(&mut kit);

    let mut scene = kit.scene;
    let (position, look_at) = TOUR[0];
    let projection = Projection::Perspective { fov_y_degrees: 50.0 };
    scene.terrain = Some(terrain);
    scene.camera = Camera { projection, near: 0.3, far: 16_000.0, ..Camera::looking(position, look_at) };
    scene.tour = Some(Tour::new(TOUR.into(), 6.0));
    scene.environment = Environment { intensity: 3.4, ..Environment::atmosphere() };
    scene.settings.tonemap = Tonemap::Aces;
    scene.settings.exposure = Auto::Fixed(0.0);
    // Haze lies in the valley, and turns the far slopes blue.
    scene.settings.fog_density = 2.2e-4;
    scene.settings.fog_falloff = 2e-3;
    scene.settings.fog_color = vec3(0.5, 0.65, 1.0);
    scene.settings.fog_cell_size = 16;
    scene
}
