//! Traced shadows that are gathered over frames: soft ones, and those on a budget.

use super::traced;
use crate::support::*;
use froxel::capture::{self, Offscreen};
use froxel::glam::UVec2;
use std::f32::consts::PI;

#[test]
fn a_penumbra_shows_the_share_of_the_suns_disc_that_is_clear() {
    const HEIGHT: f32 = 30.0;
    const DIAMETER_DEGREES: f32 = 8.0;
    // The roof's edge lies over x = 0, above the camera.
    let roof = format!("[[object]]\nshape = 'plane'\nposition = [-50, {HEIGHT}, 0]\nscale = [100, 1, 100]\n");
    let sun = "[[light]]\nkind = 'directional'\nintensity = 3\nshadow = true\n";
    for rays in ["shadow.rays=0", "shadow.rays=1"] {
        let mut scene = traced(scene(&format!("{FROM_ABOVE}{FLOOR}{sun}{roof}")), rays);
        scene.lights[0].angle_degrees = DIAMETER_DEGREES;
        let picture = Radiance::of(scene, UVec2::splat(64));
        let open = picture.over(3.9, 0.0).y;
        let mut total_error = 0.0;
        for (place, radiance) in picture.on_floor() {
            let edge = (place.x / HEIGHT / (0.5 * DIAMETER_DEGREES).to_radians().tan()).clamp(-1.0, 1.0);
            let clear_share = 0.5 + (edge.asin() + edge * (1.0 - edge * edge).sqrt()) / PI;
            total_error += (radiance.y / open - clear_share).abs();
            assert!(place.x > -2.5 || radiance.y == 0.0, "light in the umbra, at {place}");
        }
        let mean_error = total_error / picture.texels.len() as f32;
        println!("{rays}: {mean_error}");
        assert!(open > 0.3 && mean_error < 0.01, "{rays}: {mean_error}");
    }
}

#[test]
fn no_light_of_a_sphere_seeps_under_a_thin_wall() {
    let wall = "[[object]]\nshape = 'plane'\nposition = [0, 2, 0]\nrotation = [0, 0, 90]\nscale = [4, 1, 20]\n";
    let lamp = "[[light]]\nposition = [1, 1, 0]\nintensity = 10\nrange = 8\nshadow = true\n";
    let mut scene = traced(scene(&format!("{FROM_ABOVE}{FLOOR}{lamp}{wall}")), "shadow.rays=1");
    scene.lights[0].radius = 0.3;
    for (place, radiance) in Radiance::of(scene, UVec2::splat(64)).on_floor() {
        assert_eq!(radiance.y > 0.0, place.x > 0.0, "at {place}");
    }
}

fn lamps_around_a_moving_box() -> String {
    let lamp = |number: i32| {
        let (z, x) = (number as f32 * 1.3).sin_cos();
        format!("[[light]]\nposition = [{}, 2.5, {}]\nintensity = 5\nrange = 12\nshadow = true\n", 3.0 * x, 3.0 * z)
    };
    let mover = "[[object]]\nshape = 'box'\nposition = [0, 0.5, 0]\norbit = { radius = 1.5, period = 8 }\n";
    format!("{FROM_ABOVE}{FLOOR}{mover}{}", (0..5).map(lamp).collect::<String>())
}

#[test]
fn on_a_budget_moving_shadows_keep_up_and_a_still_picture_settles() {
    let size = UVec2::splat(96);
    let mut renderer = renderer_of(traced(scene(&lamps_around_a_moving_box()), "shadow.rays=2"));
    let target = Offscreen::new(renderer.gpu(), size).unwrap();
    for frame in 0..=30 {
        renderer.set_time(f64::from(frame) / 60.0);
        renderer.render(target.texture()).unwrap();
    }
    assert!(!renderer.is_settled());
    let (_, in_motion) = renderer.read_radiance().unwrap();
    let mut more_frames = 0;
    while !renderer.is_settled() {
        renderer.render(target.texture()).unwrap();
        more_frames += 1;
        assert!(more_frames < 60);
    }
    let at_rest = target.read().unwrap();

    let exact_picture = picture_with(&mut renderer, size, "shadow.rays=0");
    let (_, exact) = renderer.read_radiance().unwrap();
    let error: f32 = in_motion.iter().zip(&exact).map(|(moving, exact)| (moving.y - exact.y).abs()).sum();
    let share = error / exact.iter().map(|exact| exact.y).sum::<f32>();
    println!("in motion: {share}");
    assert!(share < 0.01, "{share}");
    assert_within("at rest", &exact_picture, &at_rest, 2.0, 10);

    // A capture owes nothing to the frames before it.
    let first = capture::frame(&mut renderer, size).unwrap();
    assert!(first == capture::frame(&mut renderer, size).unwrap());
}

#[test]
fn a_soft_shadow_leaves_no_ghost_once_the_picture_has_settled_after_an_edit() {
    let size = UVec2::splat(32);
    let sun = "[[light]]\nkind = 'directional'\nangle = 2\nintensity = 3\nshadow = true\n";
    let roof = "[[object]]\nshape = 'plane'\nposition = [0, 30, 0]\nscale = 4\n";
    let mut renderer = renderer_of(traced(scene(&format!("{FROM_ABOVE}{FLOOR}{sun}{roof}")), "shadow.rays=1 taa=true"));
    assert_eq!(Radiance::from_frame(&mut renderer, size).middle().y, 0.0);

    let mut roof = renderer.scene().objects[1];
    roof.hidden = true;
    renderer.set_object(1, roof).unwrap();
    let target = Offscreen::new(renderer.gpu(), size).unwrap();
    renderer.render(target.texture()).unwrap();
    while !renderer.is_settled() {
        renderer.render(target.texture()).unwrap();
    }
    let settled = Radiance { size, texels: renderer.read_radiance().unwrap().1 };
    assert_near(settled.middle(), Radiance::from_frame(&mut renderer, size).middle(), 0.01);
}
