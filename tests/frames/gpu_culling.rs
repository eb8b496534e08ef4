//! Culling in compute shaders, against the frustum and against the depth pyramid.

use crate::support::*;
use froxel::capture::{self, Offscreen};
use froxel::glam::{Affine3A, UVec2, Vec3};
use froxel::render::{FrameStats, Renderer};
use froxel::scene::{Camera, Image, Scene};
use std::fmt::Write;

const SIZE: UVec2 = UVec2::new(160, 96);
const WALL: usize = 0;
/// They stand in a square behind the wall. There are more of them than one workgroup takes.
const HIDDEN_COUNT: usize = 100;

/// A wall that hides a crowd of boxes and balls, a box before it, and another behind the camera.
fn walled_yard(assignments: &str) -> Scene {
    let mut text = "camera = { position = [0, 0, 10], look_at = [0, 0, 0] }
        [[object]]\nshape = 'box'\nscale = [12, 9, 0.2]
        [[object]]\nshape = 'box'\nposition = [1, 0, 3]
        [[object]]\nshape = 'box'\nposition = [0, 0, 20]
        [[light]]\nkind = 'directional'\ndirection = [1, -2, -3]\nintensity = 2
        [[light]]\nposition = [2, 2, 2]\nintensity = 9\nrange = 20\n"
        .to_owned();
    for number in 0..HIDDEN_COUNT {
        let position = [0.6 * (number % 10) as f32 - 2.7, 0.5 * (number / 10) as f32 - 2.2, -3.0];
        let shape = ["box", "sphere"][number % 2];
        writeln!(text, "[[object]]\nshape = '{shape}'\nposition = {position:?}\nscale = 0.4").unwrap();
    }
    scene_with(&text, assignments)
}

/// Exactly one more frame, with the counts that the GPU has sent back for it.
fn next_frame(renderer: &mut Renderer) -> (Image, FrameStats) {
    let target = Offscreen::new(renderer.gpu(), SIZE).unwrap();
    renderer.render(target.texture()).unwrap();
    let picture = target.read().unwrap();
    renderer.gpu_times();
    (picture, renderer.stats())
}

/// Returns that frame's counts of objects: drawn, and occluded.
#[track_caller]
fn assert_next_frame_is_whole(name: &str, renderer: &mut Renderer) -> [usize; 2] {
    let (picture, stats) = next_frame(renderer);
    assert_same(name, &picture_with(renderer, SIZE, "culling=none occlusion_culling=false"), &picture);
    // The reference has made the GPU forget what it saw.
    next_frame(renderer);
    [stats.objects_drawn, stats.objects_occluded]
}

#[test]
fn the_gpu_draws_the_objects_and_triangles_that_the_cpu_does() {
    let [on_cpu, on_gpu] = ["culling=flat", "culling=gpu"].map(|way| next_frame(&mut renderer_of(walled_yard(way))).1);
    assert_eq!(on_gpu.objects_drawn, HIDDEN_COUNT + 2);
    assert_eq!((on_gpu.objects_drawn, on_gpu.triangles_drawn), (on_cpu.objects_drawn, on_cpu.triangles_drawn));
}

#[test]
fn nothing_is_late_when_the_camera_cuts_or_an_occluder_moves() {
    for assignments in ["occlusion_culling=true", "occlusion_culling=true culling=gpu"] {
        let renderer = &mut *renderer_of(walled_yard(assignments));
        assert_eq!(assert_next_frame_is_whole("first frame", renderer), [2, HIDDEN_COUNT]);

        renderer.set_camera(Some(Camera::looking(Vec3::new(0.0, 0.0, -12.0), Vec3::ZERO)));
        assert_eq!(assert_next_frame_is_whole("cut to behind the wall", renderer), [HIDDEN_COUNT + 1, 2]);
        renderer.set_camera(None);
        assert_eq!(assert_next_frame_is_whole("cut back", renderer), [2, HIDDEN_COUNT]);

        let mut wall = renderer.scene().objects[WALL];
        wall.world_from_mesh = Affine3A::from_translation(6.0 * Vec3::X) * wall.world_from_mesh;
        renderer.set_object(WALL, wall).unwrap();
        let [_, occluded] = assert_next_frame_is_whole("the wall slides", renderer);
        assert!((30..=50).contains(&occluded), "{occluded}");

        wall.hidden = true;
        renderer.set_object(WALL, wall).unwrap();
        let [drawn, _] = assert_next_frame_is_whole("the wall is gone", renderer);
        assert!(drawn > 90, "{drawn}");
    }
}

#[test]
fn glass_hides_nothing() {
    let renderer = &mut *renderer_of(walled_yard("occlusion_culling=true"));
    let id = renderer.scene().objects[WALL].material;
    let mut glass = renderer.scene().materials()[id.index()];
    (glass.alpha_mode, glass.base_color.w) = (froxel::scene::AlphaMode::Blend, 0.3);
    renderer.set_material(id, glass).unwrap();
    assert_eq!(assert_next_frame_is_whole("glass", renderer), [HIDDEN_COUNT + 2, 0]);
}

#[test]
fn a_frozen_view_shows_from_outside_what_was_left_out() {
    let renderer = &mut *renderer_of(walled_yard("occlusion_culling=true"));
    next_frame(renderer);
    let frozen = with(renderer.settings(), "freeze=true");
    renderer.set_settings(frozen).unwrap();
    renderer.set_camera(Some(Camera::looking(Vec3::new(0.0, 0.0, -12.0), Vec3::ZERO)));
    let (plain, stats) = next_frame(renderer);
    assert_eq!((stats.objects_drawn, stats.objects_occluded), (2, HIDDEN_COUNT));

    let outlined = picture_with(renderer, SIZE, "draw.occluded=true");
    assert!(capture::compare(&plain, &outlined, 8.0).unwrap().pixels_over > 300);
}

#[test]
fn the_pyramid_is_drawn_coarser_at_each_level() {
    let renderer = &mut *renderer_of(walled_yard("occlusion_culling=true"));
    let levels = ["", "draw.pyramid=true draw.depth=0", "draw.pyramid=true draw.depth=3"];
    let [plain, fine, coarse] = levels.map(|assignments| picture_with(renderer, SIZE, assignments));
    assert!(capture::compare(&plain, &fine, 8.0).unwrap().pixels_over > 5000);
    assert!(capture::compare(&fine, &coarse, 8.0).unwrap().pixels_over > 500);
}

#[test]
fn without_rooms_the_dungeon_draws_a_third_of_what_is_in_the_frustum() {
    let mut scene = froxel::catalog::scene("dungeon").unwrap();
    scene.settings = with(scene.settings, "rooms=off occlusion_culling=true shadows=false probes=false fog.density=0");
    let renderer = &mut *renderer_of(scene);
    let [mut drawn, mut in_frustum] = [0, 0];
    for step in 0..8 {
        renderer.set_time(7.3 * f64::from(step));
        let [shown, occluded] = assert_next_frame_is_whole("dungeon", renderer);
        drawn += shown;
        in_frustum += shown + occluded;
    }
    println!("{drawn} of {in_frustum}");
    assert!(drawn > 0 && 3 * drawn <= in_frustum, "{drawn} of {in_frustum}");
}

#[test]
fn screen_effects_still_see_through_a_crack_between_the_samples() {
    // A pixel is a sixteenth of a metre, and the crack is the middle fifth of one column.
    let renderer = &mut *renderer_of(scene(&format!(
        "{FROM_ABOVE}settings = {{ msaa = 4, ao = true }}\nenvironment.color = [1, 1, 1]
        [[object]]\nshape = 'plane'\nposition = [-2.975, 0, 0]\nscale = 6
        [[object]]\nshape = 'plane'\nposition = [3.0375, 0, 0]\nscale = 6
        [[object]]\nshape = 'box'\nposition = [0, -0.6, 0]\nscale = [1, 0.5, 3]"
    )));
    let reference = Radiance::from_frame(renderer, SQUARE);
    let settings = with(renderer.settings(), "occlusion_culling=true");
    renderer.set_settings(settings).unwrap();
    let culled = Radiance::from_frame(renderer, SQUARE);
    renderer.gpu_times();
    assert_eq!(renderer.stats().objects_occluded, 1);
    assert!(culled.texels == reference.texels);
}
