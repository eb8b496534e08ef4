//! Planes and shadows follow what is in view, from millimetres to kilometres, unless they are stated.

use crate::support::*;
use froxel::glam::{UVec2, Vec3, vec3};
use froxel::scene::{Camera, Scene};

const SIZE: UVec2 = UVec2::splat(64);

fn red_cube(position: Vec3, side: f32) -> String {
    let material = "material = { base_color = [0, 0, 0], emissive = [1, 0, 0] }";
    format!("[[object]]\nshape = 'box'\nposition = {position}\nscale = {side}\n{material}\n")
}

fn red_pixels(scene: Scene, camera: Option<Camera>) -> usize {
    let mut renderer = renderer_of(scene);
    renderer.set_camera(camera);
    Radiance::from_frame(&mut renderer, SIZE).texels.iter().filter(|texel| texel.x > 0.5).count()
}

#[test]
fn a_cube_looks_the_same_at_every_scale_and_under_a_camera_that_framed_something_else() {
    let terrain = "[[object]]\nshape = 'plane'\nposition = [0, -3000, 0]\nscale = 20000\n";
    let seen_from = |metres: f32| format!("camera = {{ position = [0, 0, {metres}], look_at = [0, 0, 0] }}\n");
    let expected = red_pixels(scene(&(seen_from(4.0) + &red_cube(Vec3::ZERO, 1.0))), None);
    assert_eq!(expected, 16 * 16);

    for side in [1e-4, 2e-3, 0.02, 1.0, 2000.0] {
        let cube = red_cube(Vec3::ZERO, side);
        assert_eq!(red_pixels(scene(&(seen_from(4.0 * side) + &cube)), None), expected, "{side} m");

        let framed = scene(&(cube + terrain));
        let mut camera = framed.camera;
        camera.position = vec3(0.0, 0.0, 4.0 * side);
        camera.look_at = Vec3::ZERO;
        assert_eq!(red_pixels(framed, Some(camera)), expected, "{side} m, over terrain");
    }
}

#[test]
fn a_camera_that_backs_far_away_still_sees_the_scene() {
    let framed = scene(&red_cube(Vec3::ZERO, 1.0));
    let mut camera = framed.camera;
    camera.position = vec3(0.0, 0.0, 5000.0);
    camera.projection = froxel::geometry::Projection::Perspective { fov_y_degrees: 0.04 };
    assert!(red_pixels(framed.clone(), Some(camera)) > 200);
    camera.far = 100.0;
    assert_eq!(red_pixels(framed, Some(camera)), 0, "a plane that a program sets is stated");
}

#[test]
fn stated_planes_cut() {
    for plane in ["near = 5", "far = 3"] {
        let text = format!("camera = {{ position = [0, 0, 4], {plane} }}\n{}", red_cube(Vec3::ZERO, 1.0));
        assert_eq!(red_pixels(scene(&text), None), 0, "{plane}");
    }
}

#[test]
fn a_sun_casts_a_shadow_on_what_is_in_view_from_millimetres_to_kilometres() {
    // A pillar of each height stands on a floor of each width, and the camera looks at the middle of its shadow.
    for (height, floor) in [(0.004, 30.0), (0.004, 0.1), (2.0, 10_000.0), (40.0, 1000.0), (900.0, 30_000.0)] {
        let text = format!(
            "camera = {{ position = [0, {}, {}], look_at = [0, 0, 0], fov_y = 30 }}
            [[object]]\nshape = 'plane'\nscale = {floor}
            [[object]]\nshape = 'box'\nposition = {}\nscale = {}
            [[light]]\nkind = 'directional'\ndirection = [1, -1, 0]\nintensity = 3\nshadow = true",
            4.5 * height,
            6.0 * height,
            vec3(-0.5, 0.5, 0.0) * height,
            vec3(0.5, 1.0, 0.5) * height,
        );
        let radiance = Radiance::of(scene(&text), SIZE);
        assert_eq!(radiance.middle(), Vec3::ZERO, "{height} m on {floor} m");
        assert!(radiance.at(32, 44).x > 0.4 && radiance.at(58, 32).x > 0.4, "{height} m on {floor} m is dark all over");
    }
}

#[test]
fn a_view_to_the_horizon_has_sharp_shadows_near_by_and_shadows_far_away() {
    let text = "camera = { position = [0, 2, 0], look_at = [0, 2, -1] }
        [[object]]\nshape = 'plane'\nscale = 20000
        [[object]]\nshape = 'box'\nposition = [0, 1, -3]\nscale = [0.15, 2, 0.15]
        [[object]]\nshape = 'box'\nposition = [0, 1000, -5000]\nscale = [6000, 2000, 10]
        [[object]]\nshape = 'box'\nposition = [1500, 1500, -4000]\nscale = [1000, 1000, 10]
        [[light]]\nkind = 'directional'\ndirection = [0, -1, -1]\nintensity = 3\nshadow = true";
    let size = UVec2::splat(256);
    let scene = scene(text);
    let clip_from_world = scene.camera.view(size).clip_from_world();
    let radiance = Radiance::of(scene, size);
    let at = |point: Vec3| {
        let ndc = clip_from_world.project_point3(point);
        radiance.at((128.0 + 128.0 * ndc.x) as u32, (128.0 - 128.0 * ndc.y) as u32).x
    };
    assert!(at(vec3(1500.0, 500.0, -4995.0)) == 0.0 && at(vec3(-1500.0, 500.0, -4995.0)) > 0.4);
    assert!(at(vec3(0.16, 0.0, -4.5)) > 0.4);
}

#[test]
fn a_long_lens_shows_the_shadow_of_a_small_thing_far_away() {
    for metres in [100.0, 1000.0, 4000.0] {
        let text = format!(
            "camera = {{ position = {}, look_at = [0, 0, 0], fov_y = {} }}
            [[object]]\nshape = 'plane'\nscale = 2000
            [[object]]\nshape = 'box'\nposition = [-0.5, 0.5, 0]\nscale = [0.3, 1, 0.3]
            [[object]]\nshape = 'box'\nposition = [400, 500, 0]\nscale = [9, 1000, 9]
            [[light]]\nkind = 'directional'\ndirection = [1, -1, 0]\nintensity = 3\nshadow = true",
            vec3(0.0, 0.6, 0.8) * metres,
            (4.0f32 / metres).to_degrees(),
        );
        let radiance = Radiance::of(scene(&text), SIZE);
        assert_eq!(radiance.middle(), Vec3::ZERO, "from {metres} m");
        assert!(radiance.at(32, 37).x > 0.4 && radiance.at(50, 32).x > 0.4, "from {metres} m it is dark all over");
    }
}

#[test]
fn fog_stays_as_it_is_when_the_near_plane_makes_way() {
    let foggy = "camera = { position = [0, 1, 5], look_at = [0, 1, 0] }\nsettings.fog.density = 0.15
        [[object]]\nshape = 'plane'\nscale = 100
        [[light]]\nkind = 'spot'\nposition = [0, 3, 3]\nouter_angle = 8\nintensity = 400\nrange = 6\n";
    // A box around the camera brings the near plane in, and nothing of it is seen from inside.
    let around_camera = "[[object]]\nshape = 'box'\nposition = [0, 1, 5]\nscale = 0.3\n";
    let [usual, moved] = ["", around_camera].map(|more| {
        let mut renderer = renderer_of(scene(&format!("{foggy}{more}")));
        let view = renderer.live_scene().view_from(&renderer.camera(), SIZE);
        assert_eq!(view != renderer.camera().view(SIZE), more == around_camera, "whether the plane moved");
        picture_with(&mut renderer, SIZE, "dither=false")
    });
    assert_not_blank(&usual);
    assert_same("fog", &usual, &moved);
}
