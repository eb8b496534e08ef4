//! A frame stores only what something reads later, and its picture is the same for that.

use super::interface::store_log::{self, PassStores};
use super::{GpuStage, Renderer};
use crate::capture;
use crate::gpu::Gpu;
use crate::scene::{Camera, Light, LightKind, Lighting, Material, Object, Scene, Settings, Shape};
use glam::{Affine3A, UVec2, Vec3};
use wgpu::StoreOp::{self, Discard, Store};

const SIZE: UVec2 = UVec2::new(32, 24);

fn lamp_at(position: Vec3) -> Light {
    Light { range: Some(10.0), ..Light::new(LightKind::Point, position, 30.0) }
}

/// A lit box, with a box of another material partly in front of it.
fn two_boxes(front: Material) -> Scene {
    let mut scene = Scene::default();
    scene.camera = Camera::looking(Vec3::new(1.0, 1.5, 3.0), Vec3::ZERO);
    let mesh = scene.add_mesh(Shape::Box.mesh());
    for (material, position) in [(Material::new(Vec3::X, 0.0, 1.0), Vec3::ZERO), (front, Vec3::new(0.6, 0.0, 0.7))] {
        let material = scene.add_material(material);
        scene.objects.push(Object::new(mesh, material, Affine3A::from_translation(position)));
    }
    scene.lights.push(lamp_at(Vec3::new(1.0, 2.0, 3.0)));
    scene
}

/// Draws with and without discarding, asserts that the bytes are the same, and returns the passes that shaded surfaces.
fn surface_passes(renderer: &mut Renderer, settings: Settings) -> Vec<PassStores> {
    let mut draw = |discard| {
        renderer.set_settings(Settings { discard, ..settings }).unwrap();
        store_log::take();
        let picture = capture::frame(renderer, SIZE).unwrap();
        let mut passes = store_log::take();
        passes.retain(|pass| matches!(pass.stage, GpuStage::Forward | GpuStage::Transparent) && pass.depth.is_some());
        (picture, passes)
    };
    let (picture, passes) = draw(true);
    let (reference, storing_passes) = draw(false);
    assert!(picture == reference && picture.pixels().iter().any(|pixel| pixel[0] > 100));
    assert!(storing_passes.iter().all(|pass| pass.color == Some(Store) && pass.depth == Some(Store)));
    passes
}

/// What each pass does with its colour and its depth.
fn stores(passes: &[PassStores]) -> Vec<[StoreOp; 2]> {
    passes.iter().map(|pass| [pass.color.unwrap(), pass.depth.unwrap()]).collect()
}

#[test]
fn the_last_surface_pass_discards_what_nothing_reads_and_the_picture_is_the_same() {
    let solid = Material::new(Vec3::ONE, 0.0, 0.5);
    let plain = Settings { bloom: false, ..Settings::default() };
    let msaa = Settings { msaa: 4, ..plain };
    let mut renderer = Renderer::new(&Gpu::new(None).unwrap(), two_boxes(solid)).unwrap();
    // On OpenGL, what is read later is a second depth buffer with one sample.
    let kept_msaa_depth = if renderer.gpu().is_opengl() { Discard } else { Store };

    let passes = surface_passes(&mut renderer, msaa);
    assert_eq!(stores(&passes), [[Discard, kept_msaa_depth]], "a program may read the depth");
    assert!(passes[0].is_color_transient && renderer.outputs().is_some());

    renderer.forgo_outputs();
    assert_eq!(stores(&surface_passes(&mut renderer, msaa)), [[Discard, Discard]]);
    assert_eq!(stores(&surface_passes(&mut renderer, plain)), [[Store, Discard]]);
    assert!(renderer.outputs().is_none());
    let with_lines = Settings { draw_volumes: true, draw_grid: true, ..msaa };
    assert_eq!(stores(&surface_passes(&mut renderer, with_lines)), [[Discard, kept_msaa_depth]]);

    renderer.set_scene(two_boxes(Material { transmission: 1.0, ..solid })).unwrap();
    let passes = surface_passes(&mut renderer, msaa);
    assert_eq!(stores(&passes), [[Store, Store], [Discard, Discard]]);
    assert!(!passes[0].is_color_transient);
}

#[test]
fn each_batch_of_lights_finds_the_depth_of_the_pre_pass() {
    let mut scene = two_boxes(Material::new(Vec3::ONE, 0.0, 0.5));
    // The one light that reaches the boxes is in the second batch.
    let far_away = lamp_at(Vec3::splat(500.0));
    scene.lights.splice(0..0, [far_away].repeat(16_384));
    let mut renderer = Renderer::new(&Gpu::new(None).unwrap(), scene).unwrap();
    renderer.forgo_outputs();
    let settings = Settings { lighting: Lighting::BruteForce, bloom: false, ..Settings::default() };
    assert_eq!(stores(&surface_passes(&mut renderer, settings)), [[Store, Store], [Store, Store]]);
}
