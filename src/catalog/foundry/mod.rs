//! The showcase: an iron foundry at night. The hall runs along Z, with the furnace at the low end.

mod building;
mod kit;
mod lighting;
mod markings;
mod plant;
mod surfaces;

use crate::geometry::{OrientedBox, Projection};
use crate::scene::{Auto, Camera, Environment, Probe, Scene, Tonemap, Tour};
use glam::{Quat, Vec3, vec3};
use kit::Kit;

const HALF_WIDTH: f32 = 13.0;
const HALF_LENGTH: f32 = 32.0;
const EAVES_HEIGHT: f32 = 12.0;
const RIDGE_HEIGHT: f32 = 15.5;
const WALKWAY_HEIGHT: f32 = 4.5;
/// Where the columns stand, and the walkways end.
const COLUMN_X: f32 = 9.5;
const BAY_LENGTH: f32 = 8.0;
const FURNACE: Vec3 = vec3(0.0, 0.0, -19.0);
/// The runner carries the iron along the middle of the floor, between these values of z.
const RUNNER_Z: [f32; 2] = [-13.0, 16.0];
/// Where the ladle pours into the runner.
const POUR: Vec3 = vec3(0.0, 0.45, 1.0);
const CONTROL_ROOM: Vec3 = vec3(9.0, WALKWAY_HEIGHT + 1.5, 4.0);
const CONTROL_ROOM_SIZE: Vec3 = vec3(5.0, 3.0, 6.5);
const SIDES: [f32; 2] = [-1.0, 1.0];

/// The z of each row of columns.
fn frames() -> impl Iterator<Item = f32> + Clone {
    (0..=8).map(|frame| BAY_LENGTH * frame as f32 - HALF_LENGTH)
}

/// The z of the middle of each bay.
fn bays() -> impl Iterator<Item = f32> + Clone {
    frames().skip(1).map(|z| z - 0.5 * BAY_LENGTH)
}

pub fn foundry() -> Scene {
    let mut kit = Kit::new(surfaces::Surfaces::new);
    building::build(&mut kit);
    plant::build(&mut kit);
    lighting::build(&mut kit);
    markings::build(&mut kit);

    let mut scene = kit.scene;
    scene.probes = probes();
    let stops = vec![
        (vec3(4.4, 2.1, 15.0), vec3(-1.4, 3.7, 0.0)),
        (vec3(3.6, 1.7, 6.0), vec3(-1.0, 2.4, -4.0)),
        (vec3(4.0, 2.2, -7.0), vec3(-1.0, 4.0, -19.0)),
        (vec3(-4.0, 5.0, -10.0), vec3(5.0, 4.0, -6.0)),
        (vec3(-7.5, 6.4, -3.0), vec3(4.0, 3.0, 4.0)),
        (vec3(-6.5, 6.8, 12.0), vec3(1.0, 2.0, -1.0)),
        (vec3(-1.5, 3.0, 25.0), vec3(0.0, 4.0, 0.0)),
    ];
    let projection = Projection::Perspective { fov_y_degrees: 56.0 };
    scene.camera = Camera { projection, far: 200.0, ..Camera::looking(stops[0].0, stops[0].1) };
    scene.tour = Some(Tour::new(stops, 9.0));
    scene.environment = Environment { color: vec3(0.35, 0.65, 1.0), intensity: 0.05, ..Environment::sky() };
    scene.settings.tonemap = Tonemap::Aces;
    scene.settings.exposure = Auto::Fixed(0.3);
    scene.settings.fog_density = 0.008;
    scene.settings.fog_anisotropy = 0.45;
    scene.settings.fog_far = Auto::Fixed(66.0);
    scene
}

/// One for the hall as a whole, a row down its middle, the aisles under the walkways, and the control room.
fn probes() -> Vec<Probe> {
    let probe = |center, size| Probe::new(OrientedBox { center, rotation: Quat::IDENTITY, size });
    let hall = probe(vec3(0.0, 8.0, 6.0), vec3(2.0 * HALF_WIDTH + 1.0, 17.0, 2.0 * HALF_LENGTH + 13.0));
    let nave = [-26.0, -11.0, -3.0, 5.0, 13.0, 24.0].map(|z| probe(vec3(1.2, 5.9, z), vec3(24.0, 12.0, 19.0)));
    let aisles = SIDES
        .map(|side| [-24.0, -8.0, 8.0, 24.0].map(|z| probe(vec3(side * 10.0, 2.2, z + 0.9), vec3(6.1, 4.5, 19.0))));
    [hall, probe(CONTROL_ROOM, CONTROL_ROOM_SIZE)].into_iter().chain(nave).chain(aisles.into_iter().flatten()).collect()
}
