//! `lab`: objects in empty space, for comparing the spatial structures.

use crate::scene::{Camera, Environment, Light, LightKind, Scene, Tour};
use glam::Vec3;

/// Has no objects of its own: the `scatter.*` settings fill a cube around what its camera looks at.
pub fn lab() -> Scene {
    let mut scene = Scene::default();
    let outside = Vec3::new(60.0, 35.0, 100.0);
    scene.camera = Camera { near: 0.2, far: 400.0, ..Camera::looking(outside, Vec3::ZERO) };
    // From outside, where nearly everything is in view, to within, where little is.
    let stops = [
        (outside, Vec3::ZERO),
        (Vec3::new(-20.0, 12.0, 60.0), Vec3::new(0.0, 0.0, -10.0)),
        (Vec3::new(-15.0, 0.0, 0.0), Vec3::new(30.0, -5.0, -40.0)),
        (Vec3::new(35.0, -5.0, -30.0), Vec3::new(50.0, 0.0, 30.0)),
        (Vec3::new(105.0, 15.0, 20.0), Vec3::ZERO),
    ];
    scene.tour = Some(Tour::new(stops.to_vec(), 8.0));
    scene
        .lights
        .push(Light { direction: Vec3::new(0.3, -0.8, -0.5), ..Light::new(LightKind::Directional, Vec3::ZERO, 2.5) });
    scene.environment = Environment::uniform(Vec3::new(0.07, 0.08, 0.11));
    scene.settings.scatter_objects = 5000;
    scene
}
