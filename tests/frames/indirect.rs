//! Indirect light from voxels, against the path tracer and against answers that are known.

use crate::support::*;
use froxel::capture;
use froxel::glam::{UVec2, Vec3, vec3};
use froxel::scene::Light;

const SIZE: UVec2 = UVec2::new(48, 32);
const VOXELS: &str = "indirect=voxels";
const INSIDE: &str = "camera = { position = [-0.5, 1.5, 2.8], look_at = [0.3, 1.1, -3], fov_y = 75 }\n";
const SKY: &str = "environment = { color = [0.5, 0.7, 1] }\n";
const SUN: &str = "[[light]]\nkind = 'directional'\ndirection = [-1, -0.7, -0.3]\nintensity = 10\nshadow = true\n";
const GREY: Vec3 = Vec3::splat(0.7);

fn block(position: Vec3, size: Vec3, color: Vec3) -> String {
    let material = format!("{{ base_color = {color}, roughness = 1 }}");
    format!("[[object]]\nshape = 'box'\nposition = {position}\nscale = {size}\nmaterial = {material}\n")
}

fn lamp(position: Vec3) -> String {
    format!("[[light]]\nkind = 'point'\nposition = {position}\nintensity = 3\nrange = 15\nshadow = true\n")
}

/// It is 6 by 3 by 6 metres, with walls of 10 cm, a crate and a shelf. Any window is in the wall toward +X.
fn room(has_window: bool) -> String {
    let mut blocks = vec![
        block(vec3(0.0, -0.05, 0.0), vec3(6.2, 0.1, 6.2), GREY),
        block(vec3(0.0, 3.05, 0.0), vec3(6.2, 0.1, 6.2), GREY),
        block(vec3(-3.05, 1.5, 0.0), vec3(0.1, 3.0, 6.2), vec3(0.7, 0.1, 0.1)),
        block(vec3(0.0, 1.5, -3.05), vec3(6.2, 3.0, 0.1), GREY),
        block(vec3(0.0, 1.5, 3.05), vec3(6.2, 3.0, 0.1), vec3(0.1, 0.6, 0.1)),
        block(vec3(-1.0, 0.5, -1.0), Vec3::ONE, GREY),
        block(vec3(1.0, 0.75, -1.8), vec3(1.6, 0.06, 0.9), vec3(0.2, 0.3, 0.8)),
        block(vec3(3.05, 0.5, 0.0), vec3(0.1, 1.0, 6.2), GREY),
        block(vec3(3.05, 2.65, 0.0), vec3(0.1, 0.7, 6.2), GREY),
    ];
    let pier_width = if has_window { 2.2 } else { 3.1 };
    for side in [-1.0, 1.0] {
        blocks.push(block(vec3(3.05, 1.65, side * (3.1 - 0.5 * pier_width)), vec3(0.1, 1.3, pier_width), GREY));
    }
    blocks.concat()
}

fn lamplit_room() -> String {
    [INSIDE, &room(false), &lamp(vec3(1.0, 2.4, 0.0)), &lamp(vec3(-2.0, 1.2, -2.0))].concat()
}

fn radiance(text: &str, assignments: &str) -> Radiance {
    Radiance::of(scene_with(text, assignments), SIZE)
}

#[test]
fn rooms_lit_by_lamps_a_window_or_a_glow_are_those_of_the_path_tracer() {
    let panel =
        "[[object]]\nshape = 'box'\nposition = [0, 2.9, 2]\nscale = [3, 0.1, 1.5]\nmaterial.emissive = [4, 3, 2]\n";
    let rooms = [lamplit_room(), [INSIDE, SKY, &room(true), SUN].concat(), [INSIDE, &room(false), panel].concat()];
    for text in rooms {
        let truth = path_traced(scene(&text), SIZE, "path.samples=64").averaged(8);
        let error_of = |assignments| radiance(&text, assignments).averaged(8).error_against(&truth);
        let [direct, voxels] = ["", "indirect=voxels ao=true"].map(error_of);
        println!("{direct} without voxels, {voxels} with them");
        assert!(direct > 0.3 && voxels < 0.08);
    }
}

#[test]
fn a_sealed_room_is_dark_in_full_sun() {
    let inside = radiance(&[INSIDE, SKY, &room(false), SUN].concat(), VOXELS);
    // The sky alone gives a wall outside more than 0.3.
    assert!(inside.mean().max_element() < 0.001, "{}", inside.mean());
}

#[test]
fn an_open_white_floor_vanishes_under_a_uniform_sky() {
    let floor = block(Vec3::ZERO, vec3(40.0, 0.1, 40.0), Vec3::ONE);
    let text =
        format!("camera = {{ position = [0, 2, 5], look_at = [0, 0, 0] }}\nenvironment.color = [1, 1, 1]\n{floor}");
    for assignments in [VOXELS, "ao=true", "indirect=voxels ao=true ssr=true"] {
        for texel in radiance(&text, assignments).texels {
            assert_near(texel.truncate(), Vec3::ONE, 0.02);
        }
    }
}

#[test]
fn a_probes_light_is_not_counted_twice() {
    let with_probe = lamplit_room() + "[[probe]]\nposition = [0, 1.5, 0]\nsize = [6.2, 3.2, 6.2]\n";
    assert_near(radiance(&with_probe, VOXELS).mean(), radiance(&lamplit_room(), VOXELS).mean(), 0.02);
}

#[test]
fn a_room_in_a_large_scene_keeps_its_detail() {
    let on_a_plain = lamplit_room() + &block(vec3(100.0, -1.0, 0.0), vec3(500.0, 1.0, 500.0), GREY);
    let error = radiance(&on_a_plain, VOXELS).averaged(8).error_against(&radiance(&lamplit_room(), VOXELS).averaged(8));
    assert!(error < 0.04, "{error}");
}

#[test]
fn the_light_follows_a_change_within_some_frames_and_then_comes_to_rest() {
    let mut renderer = renderer_of(scene_with(&lamplit_room(), "indirect=voxels view=indirect"));
    let before = Radiance::from_frame(&mut renderer, SIZE).averaged(8);
    let mut moved: Light = renderer.scene().lights[0];
    moved.position = vec3(-2.0, 2.0, 1.0);
    moved.color = vec3(0.1, 0.2, 1.0);
    renderer.set_light(0, moved).unwrap();

    let mut frames = Vec::new();
    while frames.is_empty() || !renderer.is_settled() {
        frames.push(Radiance::of_next_frame(&mut renderer, SIZE).averaged(8));
        assert!(frames.len() < 100, "it never comes to rest");
    }
    let after = Radiance::from_frame(&mut renderer, SIZE).averaged(8);
    let change = before.error_against(&after);
    let errors: Vec<f32> = frames.iter().map(|frame| frame.error_against(&after)).collect();
    println!("{change}, then {errors:?}");
    assert!(errors[7] < 0.5 * change && errors[errors.len() - 1] < 0.06);
}

#[test]
fn no_setting_that_is_only_about_cost_changes_the_picture() {
    let mut renderer = renderer_of(scene_with(&lamplit_room(), "indirect=voxels ao=true ssr=true scatter.lights=30"));
    let expected = capture::frame(&mut renderer, SIZE).unwrap();
    assert_not_blank(&expected);
    for assignments in
        ["lighting=brute-force prepass=false culling=none", "clusters.grid=3,5,7 clusters.refine=false threads=1"]
    {
        assert_same(assignments, &expected, &picture_with(&mut renderer, SIZE, assignments));
    }
}

/// At its far end, the voxels are taller than the hall, and their centres lie out in the sun.
#[test]
fn a_long_sealed_hall_on_a_sunlit_plain_is_dark() {
    let plain = block(vec3(0.0, -0.05, 0.0), vec3(400.0, 0.1, 400.0), GREY);
    let roof = block(vec3(0.0, 3.05, -27.0), vec3(3.2, 0.1, 60.2), GREY);
    let sides = [-1.55, 1.55].map(|x| block(vec3(x, 1.5, -27.0), vec3(0.1, 3.0, 60.2), GREY)).concat();
    let ends = [3.05, -57.05].map(|z| block(vec3(0.0, 1.5, z), vec3(3.2, 3.0, 0.1), GREY)).concat();
    let camera = "camera = { position = [0, 1.5, 0], look_at = [0, 1.5, -1], fov_y = 20 }\n";
    let inside = radiance(&[camera, SKY, &plain, &roof, &sides, &ends].concat(), VOXELS);
    assert!(inside.mean().max_element() < 0.002, "{}", inside.mean());
}

#[test]
fn a_long_lens_and_a_deep_orthographic_view_get_the_bounces_of_a_far_room() {
    let plain = block(vec3(0.0, -1.0, 0.0), vec3(400.0, 1.0, 400.0), GREY);
    for lens in ["fov_y = 1", "ortho_height = 1.1, far = 2000"] {
        let camera = format!("camera = {{ position = [60, 1.65, 0], look_at = [0, 1.65, 0], {lens} }}\n");
        let text = [&camera, &room(true), &lamp(vec3(1.0, 2.4, 0.0)), &plain].map(String::as_str).concat();
        let truth = path_traced(scene(&text), SIZE, "path.samples=24").averaged(8);
        let error = radiance(&text, VOXELS).averaged(8).error_against(&truth);
        assert!(error < 0.12, "{lens}: {error}");
    }
}

#[test]
fn a_curtain_in_a_window_has_the_light_of_the_room_and_not_that_of_the_sky_behind_it() {
    let [opaque, blended] = [1.0, 0.99].map(|alpha| {
        let camera = "camera = { position = [0, 1.65, 0], look_at = [3, 1.65, 0] }\n";
        let curtain = format!(
            "[[object]]\nshape = 'box'\nposition = [2, 1.65, 0]\nscale = [0.01, 0.5, 0.5]
            material = {{ base_color = [0.8, 0.8, 0.8], roughness = 1, alpha = {alpha} }}"
        );
        radiance(&[camera, SKY, &room(true), &curtain].concat(), VOXELS).middle()
    });
    assert!(opaque.z < 0.05 && (blended - opaque).abs().max_element() < 0.02, "{opaque} and {blended}");
}
