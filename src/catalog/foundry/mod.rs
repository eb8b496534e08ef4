//! The showcase: an iron foundry at night. The hall runs along Z, with the furnace at the low end.

mod building;
mod fixtures;
mod kit;
mod lighting;
mod markings;
mod plan;
mod plant;
mod smoke;
mod surfaces;

use crate::geometry::{OrientedBox, Projection};
use crate::scene::{Auto, Camera, Environment, Probe, Scene, Tonemap, Tour};
use glam::{Quat, vec3};
use kit::Kit;
use plan::{CONTROL_ROOM, CONTROL_ROOM_SIZE, HALF_LENGTH, HALF_WIDTH, SIDES};

pub fn foundry() -> Scene {
    let mut kit = Kit::new(surfaces::Surfaces::new);
    building::build(&mut kit);
    plant::build(&mut kit);
    lighting::build(&mut kit);
    markings::build(&mut kit);

    let mut scene = kit.scene;
    scene.probes = probes();
    smoke::build(&mut scene);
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
