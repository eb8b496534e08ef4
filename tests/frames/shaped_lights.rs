//! Spheres, rectangles, the sun's disc, IES profiles and glowing bodies.

use crate::support::*;
use froxel::glam::{UVec2, Vec2, Vec3, vec3};
use froxel::scene::{Light, LightKind, Material};
use froxel::selftest::answers::{radiance_from_rectangle, reflectance};
use std::f32::consts::PI;

const SMALL: UVec2 = UVec2::splat(32);

fn matte() -> Material {
    Material::new(Vec3::splat(0.5), 0.0, 1.0)
}

#[test]
fn a_rectangle_lights_a_matte_floor_as_its_integral_says() {
    for keys in [
        "position = [0, 2, 0]\nsize = [2, 0.5]",
        "position = [0.5, 0.4, 0]\nsize = [3, 2]\nup = [1, 0, 1]",
        "position = [0, 1, -2]\nsize = [2, 1]\ndirection = [0.3, -0.5, 1]",
        // The floor cuts this one in two.
        "position = [0, 0.3, -4.5]\nsize = [4, 2]\ndirection = [0, 0, 1]",
        "position = [0, 3, 0]\nsize = [0.01, 0.02]",
    ] {
        let scene = scene(&format!("{FROM_ABOVE}{FLOOR}[[light]]\nkind = 'rect'\nintensity = 20\nrange = 9\n{keys}"));
        let light = scene.lights[0];
        let picture = Radiance::of(scene, SMALL);
        let mut worst = 0.0_f32;
        for (place, radiance) in picture.on_floor() {
            let expected = radiance_from_rectangle(&light, &matte(), place, Vec3::Y).y;
            worst = worst.max((radiance.y - expected).abs() / expected.max(1e-3));
        }
        println!("{keys:?}: {worst}");
        assert!(picture.mean().y > 0.01 && worst < 0.02, "{keys}: {worst}");
    }
}

#[test]
fn a_sphere_and_a_disc_give_what_a_point_does_until_the_horizon_cuts_them() {
    let lit_by =
        |keys: &str| Radiance::of(scene(&format!("{FROM_ABOVE}{FLOOR}[[light]]\nintensity = 5\n{keys}")), SMALL);
    let lamp = "position = [0, 1, 0]\nrange = 9";
    assert!(lit_by(&format!("{lamp}\nradius = 0.5")).error_against(&lit_by(lamp)) < 0.005);
    let sun = "kind = 'directional'\ndirection = [1, -1, 0]";
    assert!(lit_by(&format!("{sun}\nangle = 10")).error_against(&lit_by(sun)) < 0.005);

    // The half of a disc that is above the horizon has its mean at 4 / 3π of its radius.
    let setting = lit_by("kind = 'directional'\ndirection = [1, 0, 0]\nangle = 10");
    let mean_elevation = 4.0 / (3.0 * PI) * 5_f32.to_radians();
    assert_near(
        setting.middle(),
        0.5 * 5.0 * reflectance(&matte(), vec3(-1.0, mean_elevation, 0.0).normalize(), Vec3::Y),
        0.03,
    );
}

#[test]
fn glossy_reflections_of_shapes_are_those_of_the_path_tracer() {
    let lights = [
        "position = [0, 1.2, -2]\nradius = 0.6",
        "position = [0, 1.2, -2]\nkind = 'rect'\nsize = [2.5, 1]\ndirection = [0.2, -0.2, 1]",
    ];
    let camera = "camera = { position = [0, 2, 4], look_at = [0, 0, 0.5], fov_y = 45 }\n";
    for light in lights {
        for (metallic, roughness) in [(1, 0.05), (1, 0.15), (1, 0.3), (1, 0.6), (0, 0.2)] {
            let floor = format!(
                "[[object]]\nshape = 'plane'\nscale = 30\n\
                 material = {{ base_color = [{metallic}, {metallic}, {metallic}], metallic = {metallic}, roughness = {roughness} }}\n"
            );
            let scene = scene(&format!("{camera}{floor}[[light]]\nintensity = 10\nrange = 30\n{light}"));
            let truth = path_traced(scene.clone(), SMALL, "path.samples=64 path.bounces=0").averaged(2);
            let error = Radiance::of(scene, 4 * SMALL).averaged(8).error_against(&truth);
            println!("{light:?}, metallic {metallic}, roughness {roughness}: {error}");
            assert!(error < 0.1, "{light}, roughness {roughness}: {error}");
        }
    }
}

#[test]
fn a_rectangle_that_the_floor_cuts_is_not_shadowed_by_that_floor() {
    let light =
        "[[light]]\nkind = 'rect'\nposition = [0, 0.3, -4.5]\nsize = [4, 2]\ndirection = [0, 0, 1]\nintensity = 20\n";
    let mut scene = scene(&format!("{FROM_ABOVE}{FLOOR}{light}"));
    let unshadowed = Radiance::of(scene.clone(), SMALL);
    scene.settings = with(scene.settings, "shadow.method=traced shadow.all=true");
    assert!(Radiance::of(scene, SMALL).error_against(&unshadowed) < 0.01);
}

#[test]
fn clustered_shapes_are_those_of_brute_force_and_an_edit_is_taken_up() {
    let mut text = format!("camera = {{ position = [0, 3, 9], look_at = [0, 0, 0] }}\n{FLOOR}");
    for number in 0..60 {
        let (sin, cos) = (number as f32 * 2.4).sin_cos();
        let place = vec3(0.08 * number as f32 * cos, 0.3 + 0.02 * number as f32, 0.08 * number as f32 * sin);
        let kind = ["'rect'\nsize = [1.5, 0.4]", "'point'\nradius = 0.4", "'spot'\nradius = 0.2"][number % 3];
        text +=
            &format!("[[light]]\nposition = {place}\ndirection = [{sin}, -0.4, {cos}]\nrange = 2.5\nkind = {kind}\n");
    }
    let mut renderer = renderer_of(scene(&text));
    let clustered = picture_with(&mut renderer, SQUARE, "");
    assert_not_blank(&clustered);
    assert_same("shapes", &picture_with(&mut renderer, SQUARE, "lighting=brute-force"), &clustered);

    let mut light = renderer.scene().lights[30];
    light.kind = LightKind::Rect { size: Vec2::new(0.2, 3.0) };
    light.direction = Vec3::NEG_Y;
    renderer.set_light(30, light).unwrap();
    let edited = picture_with(&mut renderer, SQUARE, "");
    let edited_scene = renderer.scene().clone();
    renderer.set_scene(edited_scene).unwrap();
    assert!(edited != clustered);
    assert_same("edited shape", &picture_with(&mut renderer, SQUARE, ""), &edited);
}

#[test]
fn a_visible_light_shows_its_luminance_from_the_front_unless_something_hides_it() {
    let lights = "[[light]]\nposition = [-2, 1, 0]\nradius = 0.5\nintensity = 2\nvisible = true
        [[light]]\nposition = [2, 0, 0]\nkind = 'rect'\nsize = [2, 1]\ndirection = [0, 1, 0]\nintensity = 6\nvisible = true
        [[light]]\nposition = [2, 1, 3]\nkind = 'rect'\nintensity = 1e-6\nvisible = true
        [[light]]\nposition = [-2, -1, 3]\nradius = 0.5\nvisible = true
        [[light]]\nposition = [0, 1, -3]\nradius = 0.5\nintensity = 1e-6\n";
    let black = "[[object]]\nshape = 'plane'\nscale = 10\nmaterial = { base_color = [0, 0, 0], roughness = 1 }\n";
    for assignments in ["", "msaa=4", "view=path-traced path.samples=1 path.bounces=0"] {
        let mut scene = scene(&format!("{FROM_ABOVE}{black}{lights}"));
        scene.settings = with(scene.settings, assignments);
        let picture = Radiance::of(scene, SQUARE);
        assert_near(picture.over(-2.0, 0.0), Vec3::splat(2.0 / (PI * 0.25)), 0.01);
        assert_near(picture.over(2.9, 0.4), Vec3::splat(3.0), 0.01);
        for (x, z) in [(-2.0, 0.6), (2.0, 0.6), (2.0, 3.0), (-2.0, 3.0), (0.0, -3.0)] {
            assert!(picture.over(x, z).y < 0.1, "{assignments}: a body at {x}, {z}");
        }
    }
}

#[test]
fn a_body_keeps_its_light_however_small_it_looks() {
    let camera = "camera = { position = [0, 0, 0], look_at = [0, 0, -1], fov_y = 10 }\n";
    let steradians = (2.0 * 5_f32.to_radians().tan()).powi(2);
    for keys in [
        "position = [0.1, 0.2, -10]\nradius = 0.3\nintensity = 10",
        "position = [0.1, 0.2, -10]\nradius = 0.001\nintensity = 10",
        "kind = 'directional'\ndirection = [0.01, 0, 1]\nangle = 0.53\nintensity = 0.1",
    ] {
        let picture = Radiance::of(scene(&format!("{camera}[[light]]\nvisible = true\n{keys}")), SQUARE);
        assert_near(picture.mean() * steradians, Vec3::splat(0.1), 0.05);
    }
}

/// Brightest at 30 degrees from the nadir, toward a horizontal angle of 90, and dark from 75 on.
const LOPSIDED: &str = "IESNA:LM-63-2002\nTILT=NONE\n1 1000 1 4 5 1 2 0 0 0\n1 1 50\n0 30 60 75\n0 90 180 270 360
    200 100 50 0\n200 400 300 0\n200 50 20 0\n200 20 10 0\n200 100 50 0\n";

#[test]
fn a_profile_shapes_a_lamp_about_its_direction() {
    let folder = Folder::new();
    folder.write("lamp.ies", LOPSIDED);
    let lamp = "[[light]]\nposition = [0, 1.2, 0]\nintensity = 20\nrange = 30\n";
    let plain = Radiance::of(folder.scene(&format!("{FROM_ABOVE}{FLOOR}{lamp}")), SMALL);
    let scene = folder.scene(&format!("{FROM_ABOVE}{FLOOR}{lamp}ies = 'lamp.ies'"));
    let (profile, light): (_, Light) = (scene.profiles()[0].clone(), scene.lights[0]);
    let shaped = Radiance::of(scene, SMALL);
    for ((place, radiance), (_, plain_radiance)) in shaped.on_floor().zip(plain.on_floor()) {
        // From above, +X is a horizontal angle of 0, and -Z one of 90.
        let vertical_degrees = (place - light.position).angle_between(Vec3::NEG_Y).to_degrees();
        let share = profile.relative_intensity(vertical_degrees, (-place.z).atan2(place.x).to_degrees());
        assert!((radiance.y / plain_radiance.y - share).abs() < 0.005, "at {place}: {radiance}");
    }
    let panel = folder.scene(&format!("{FROM_ABOVE}{FLOOR}{lamp}ies = 'lamp.ies'\nkind = 'rect'\nsize = 0.1"));
    assert!(Radiance::of(panel, SMALL).error_against(&shaped) < 0.01);
    assert!(shaped.over(0.0, -1.0).y > 5.0 * shaped.over(0.0, 1.0).y);
}
