//! The environment and the probes.

use crate::support::*;
use froxel::glam::{UVec2, Vec3};
use std::fmt::Write;

const BALL_CAMERA: &str = "camera = { position = [0, 0, 3], look_at = [0, 0, 0], fov_y = 22 }\n";

/// Six glowing walls, 4 metres from the origin, coloured by their axis: bright on its positive side, dim on the other.
fn coloured_room() -> String {
    let wall = |(outward, glow): (Vec3, f32)| {
        let (position, scale) = (4.1 * outward, 8.4 - 8.2 * outward.abs());
        format!(
            "[[object]]\nshape = 'box'\nposition = {position}\nscale = {scale}\nmaterial = {{ base_color = [0, 0, 0], metallic = 1, emissive = {} }}\n",
            glow * outward.abs()
        )
    };
    Vec3::AXES.into_iter().flat_map(|axis| [(axis, 1.0), (-axis, 0.25)]).map(wall).collect()
}

#[test]
fn nested_probes_in_a_uniform_environment_change_nothing() {
    // The probes are within the sphere, whose inside they do not see, so they hold the environment alone.
    let mut text = format!(
        "{BALL_CAMERA}environment.color = [0.3, 0.6, 0.9]\nsettings.probe.resolution = 32\n[[object]]\nshape = 'sphere'\nmaterial.roughness = 0.3\n"
    );
    let without = Radiance::of(scene(&text), UVec2::splat(64));
    for probe in 0..5 {
        writeln!(
            text,
            "[[probe]]\nposition = [0.1, 0, 0.2]\nrotation = [0, {}, 10]\nsize = {}",
            20 * probe,
            0.6 + 0.3 * probe as f32
        )
        .unwrap();
        let with_probes = Radiance::of(scene(&text), UVec2::splat(64));
        with_probes.texels.iter().zip(&without.texels).for_each(|(a, b)| assert_near(a.truncate(), b.truncate(), 0.01));
    }
}

#[test]
fn a_mirror_in_a_probe_shows_each_wall_where_it_is() {
    // The mirror is far from the probe's centre, so only box projection puts the walls in their place.
    for (eye, expected) in [
        ([-1.0, -2.0, 2.5], [1.0, 0.0, 0.0]),
        ([3.9, -2.8, 2.5], [0.25, 0.0, 0.0]),
        ([2.5, 1.0, 2.6], [0.0, 1.0, 0.0]),
        ([2.5, -1.0, 1.5], [0.0, 0.0, 1.0]),
    ] {
        let text = format!(
            "camera = {{ position = {eye:?}, look_at = [2.5, -3, 2.5], fov_y = 2 }}\n{}[[probe]]\nsize = 8
            [[object]]\nshape = 'plane'\nposition = [2.5, -3, 2.5]\nscale = 0.5\nmaterial = {{ base_color = [1, 1, 1], metallic = 1, roughness = 0 }}",
            coloured_room()
        );
        assert_near(Radiance::of(scene(&text), UVec2::splat(9)).middle(), expected, 0.08);
    }
}

#[test]
fn a_smaller_probe_wins_and_gives_diffuse_light_whatever_their_order() {
    // The small probe sees the room, and the large one, outside it, sees a black sky.
    let (small, large) =
        ("[[probe]]\nposition = [0, 0, 0]\nsize = 8\n", "[[probe]]\nposition = [0, 30, 0]\nsize = 100\n");
    let card = "[[object]]\nshape = 'plane'\nposition = [0, -3.99, 0]\nscale = 0.3\nmaterial = { base_color = [1, 1, 1], roughness = 1 }\n";
    for probes in [format!("{small}{large}"), format!("{large}{small}")] {
        let text = format!(
            "camera = {{ position = [0, 0, 0.1], look_at = [0, -4, 0], fov_y = 1 }}\n{}{card}{probes}",
            coloured_room()
        );
        // From a cube's centre, one face fills 55.4% of the cosine-weighted hemisphere and each side 11.15%.
        assert_near(Radiance::of(scene(&text), UVec2::splat(9)).middle(), [0.139, 0.554, 0.139], 0.05);
    }
}

#[test]
fn a_panorama_is_seen_behind_the_scene_and_in_a_mirror() {
    let folder = Folder::new();
    // Red is the middle of the map, which is +X; green is a quarter turn to the right, which is +Z.
    let texel = |i: u32| [Vec3::Z, Vec3::ONE, Vec3::X, Vec3::Y][(i % 64 + 8) as usize / 16 % 4].extend(1.0) * 2.0;
    froxel::capture::save_exr(
        &folder.path().join("sky.exr"),
        UVec2::new(64, 32),
        &(0..64 * 32).map(texel).collect::<Vec<_>>(),
    )
    .unwrap();
    let text = "camera = { position = [0, 0, 3], look_at = [0, 0, 0], fov_y = 10 }\nenvironment = { map = 'sky.exr', intensity = 0.5 }
        [[object]]\nshape = 'box'\nscale = 0.2\nrotation = [0, 45, 0]\nmaterial = { base_color = [1, 1, 1], metallic = 1, roughness = 0 }";
    let radiance = Radiance::of(folder.scene(text), UVec2::splat(64));
    assert_near(radiance.at(2, 2), Vec3::ONE, 0.01);
    assert_near(radiance.at(40, 32), Vec3::X, 0.03);
    assert_near(radiance.at(24, 32), Vec3::Z, 0.03);
}

#[test]
fn probes_are_captured_a_few_faces_a_frame_and_again_on_request() {
    let mut renderer = renderer_of(scene(&format!(
        "{BALL_CAMERA}settings = {{ scatter.probes = 3, probe.resolution = 32 }}\n{FLOOR}"
    )));
    let target = froxel::capture::Offscreen::new(renderer.gpu(), UVec2::splat(16)).unwrap();
    for _request in 0..2 {
        let frames = (1..100).find(|_| renderer.render(target.texture()).unwrap().probes_pending == 0).unwrap();
        assert!((3..=18).contains(&frames) && renderer.is_settled(), "{frames} frames");
        renderer.recapture_probes();
    }
}
