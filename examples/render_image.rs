//! Loads a model or a scene file, or builds a small scene, and saves a picture of it.
//!
//! `cargo run --release --example render_image -- picture.png [SCENE]`

use froxel::glam::{Affine3A, UVec2, Vec3};
use froxel::gpu::Gpu;
use froxel::render::Renderer;
use froxel::scene::{Camera, Light, LightKind, Material, Object, Scene, Shape};
use froxel::{capture, import};
use std::path::PathBuf;

fn ball_on_a_floor() -> Scene {
    let mut scene = Scene::default();
    for (shape, color, place) in [
        (Shape::Plane, Vec3::splat(0.5), Affine3A::from_scale(Vec3::splat(8.0))),
        (Shape::Sphere, Vec3::new(0.9, 0.4, 0.1), Affine3A::from_translation(0.5 * Vec3::Y)),
    ] {
        let (mesh, material) = (scene.add_mesh(shape.mesh()), scene.add_material(Material::new(color, 0.0, 0.4)));
        scene.objects.push(Object::new(mesh, material, place));
    }
    let mut lamp = Light::new(LightKind::Point, Vec3::new(1.5, 2.5, 1.0), 20.0);
    lamp.shadow = true;
    scene.lights.push(lamp);
    scene.camera = Camera::looking(Vec3::new(0.0, 1.5, 3.0), 0.4 * Vec3::Y);
    scene.settings.scatter_lights = 100;
    scene
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let output = arguments.next().ok_or("name the PNG to write")?;
    let scene = match arguments.next() {
        Some(path) => import::load(&path, Default::default())?.scene,
        None => ball_on_a_floor(),
    };
    let mut renderer = Renderer::new(&Gpu::new(None)?, scene)?;
    capture::save_png(&output, &capture::frame(&mut renderer, UVec2::new(640, 360))?)?;
    println!("{}: {} objects drawn", output.display(), renderer.stats().objects_drawn);
    Ok(())
}
