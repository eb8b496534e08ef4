//! Temporal anti-aliasing, against pictures with many samples a pixel.

use crate::sliding_skin::write_sliding_skin;
use crate::support::*;
use froxel::capture;
use froxel::glam::{UVec2, Vec3, vec3};
use froxel::render::Renderer;
use froxel::scene::{Camera, Material, Motion, Scene, Texture};
use std::f32::consts::TAU;

const SIZE: UVec2 = UVec2::splat(64);
/// The floor's stripes run along X and the mover's along Z, so a smear of either shows on the other.
const FLOOR_AND_MOVER: &str =
    "[[object]]\nshape = 'plane'\nscale = 16\nrotation = [0, 80, 0]\n[[object]]\nposition = [-2, 1, 0]\n";

/// Paints every object with glowing stripes, each of this many.
fn striped(mut scene: Scene, stripe_counts: [f32; 2], assignments: &str) -> Scene {
    let wave = |x: u32| (140.0 + 110.0 * (TAU * x as f32 / 32.0).sin()) as u8;
    let image = scene.add_image(image_of(32, 1, |x, _| [wave(x), wave(x), wave(x), 255]));
    for (object, count) in stripe_counts.into_iter().enumerate() {
        let mut texture = Texture::from(image);
        texture.transform.scale.x = count;
        texture.sampler.no_mips = true;
        let mut material = Material::new(Vec3::ONE, 0.0, 1.0);
        material.unlit = true;
        material.textures.base_color = Some(texture);
        scene.objects[object].material = scene.add_material(material);
    }
    scene.settings = with(scene.settings, &format!("taa=true {assignments}"));
    scene
}

fn with_square(assignments: &str) -> Scene {
    striped(
        scene(&format!("{FROM_ABOVE}{FLOOR_AND_MOVER}shape = 'plane'\nscale = 2\nrotation = [0, 10, 0]")),
        [16.0, 2.0],
        assignments,
    )
}

fn next_frame(renderer: &mut Renderer) -> Radiance {
    Radiance::of_next_frame(renderer, SIZE)
}

/// The present moment without temporal anti-aliasing, at this many samples a pixel each way.
fn supersampled(renderer: &mut Renderer, samples: u32) -> Radiance {
    let settings = renderer.settings();
    renderer.set_settings(with(settings, "taa=false msaa=1")).unwrap();
    let picture = Radiance::from_frame(renderer, samples * SIZE).averaged(samples);
    renderer.set_settings(settings).unwrap();
    picture
}

/// The mean error over the part of the floor between two values of x, and within 0.6 m of z = 0.
fn error_between(picture: &Radiance, expected: &Radiance, [left, right]: [f32; 2]) -> f32 {
    let pixels = picture.on_floor().zip(&expected.texels);
    let within = pixels.filter(|((place, _), _)| (left..right).contains(&place.x) && place.z.abs() < 0.6);
    let errors: Vec<f32> = within.map(|((_, radiance), expected)| (radiance.y - expected.y).abs()).collect();
    errors.iter().sum::<f32>() / errors.len() as f32
}

#[test]
fn a_still_picture_becomes_the_mean_over_each_pixel_and_then_stays() {
    let mut renderer = renderer_of(with_square(""));
    let expected = supersampled(&mut renderer, 8);
    let aliased_error = supersampled(&mut renderer, 1).error_against(&expected);
    let settled = Radiance::from_frame(&mut renderer, SIZE);
    let error = settled.error_against(&expected);
    println!("{error} against {aliased_error}");
    assert!(error < 0.3 * aliased_error, "{error} against {aliased_error}");
    assert!(renderer.is_settled() && next_frame(&mut renderer).texels == settled.texels);
    assert!(capture::frame(&mut renderer, SIZE).unwrap() == capture::frame(&mut renderer, SIZE).unwrap());
}

#[test]
fn what_moves_or_bends_keeps_its_texture_and_leaves_no_smear() {
    let folder = Folder::new();
    write_sliding_skin(&folder);
    let skinned = folder.scene(&format!("{FROM_ABOVE}{FLOOR_AND_MOVER}model = 'skin.gltf'"));
    let rigid = |assignments| {
        let mut scene = with_square(assignments);
        // Along so wide a circle, it too goes straight along +X at one metre a second.
        scene.objects[1].world_from_mesh.translation.z += 1000.0;
        scene.objects[1].motion = Some(Motion::orbit(1000.0, 1000.0 * TAU, -90.0));
        scene
    };
    for (name, scene) in
        [("rigid", rigid("")), ("MSAA", rigid("msaa=4")), ("skinned", striped(skinned, [16.0, 2.0], ""))]
    {
        let mut renderer = renderer_of(scene);
        let mut picture = next_frame(&mut renderer);
        for frame in 1..=20 {
            // That is 1.2 pixels a frame, and ends with the mover between x = 0 and x = 2.
            renderer.set_time(0.15 * f64::from(frame));
            picture = next_frame(&mut renderer);
        }
        let expected = supersampled(&mut renderer, 4);
        let [on_mover, behind, untouched] =
            [[0.3, 1.7], [-1.0, -0.3], [2.5, 3.5]].map(|span| error_between(&picture, &expected, span));
        println!("{name}: {on_mover} on it, {behind} behind it, {untouched} elsewhere");
        assert!(on_mover < 0.02 && behind < 0.025 && untouched < 0.01, "{name}: {on_mover}, {behind}, {untouched}");
    }
}

#[test]
fn a_moving_camera_keeps_its_history_and_a_cut_keeps_none() {
    let looking_from = |x: f32, z: f32| Camera::looking(vec3(x, 6.0, z), vec3(x - 2.0, 0.0, 0.0));
    // Stripes that are only a few pixels apart would blur, as docs/taa.md says.
    let mut renderer = renderer_of(striped(with_square(""), [5.0, 1.0], ""));
    let mut picture = next_frame(&mut renderer);
    for frame in 0..24 {
        renderer.set_camera(Some(looking_from(0.05 * frame as f32, 3.0)));
        picture = next_frame(&mut renderer);
    }
    let expected = supersampled(&mut renderer, 4);
    let error = picture.error_against(&expected);
    // With no history, the jitter alone leaves 9%.
    assert!(error < 0.035, "{error}");

    // The first is a sharp turn. The second is too slight to be noticed, and is announced.
    for (camera, is_announced) in [(looking_from(1.0, -3.0), false), (looking_from(1.1, -3.0), true)] {
        Radiance::from_frame(&mut renderer, SIZE);
        renderer.set_camera(Some(camera));
        if is_announced {
            renderer.cut();
        }
        let after_cut = next_frame(&mut renderer);
        assert!(after_cut.texels == supersampled(&mut renderer, 1).texels);
    }
}

#[test]
fn the_jitter_leaves_clustered_lights_as_brute_force_has_them() {
    let mut scene =
        scene(&format!("camera = {{ position = [0, 2, 6], look_at = [0, 0, 0] }}\n{FLOOR}[[object]]\nshape = 'box'"));
    scene.settings = with(scene.settings, "taa=true scatter.lights=200");
    let mut renderer = renderer_of(scene);
    let size = UVec2::new(100, 61);
    let clustered = picture_with(&mut renderer, size, "");
    assert_not_blank(&clustered);
    assert_same("jittered", &picture_with(&mut renderer, size, "lighting=brute-force"), &clustered);
}
