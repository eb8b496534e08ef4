//! Whole pictures against stored ones. docs/testing.md says how to renew them.

use crate::support::*;
use froxel::capture;
use froxel::glam::UVec2;
use froxel::scene::Scene;
use std::path::Path;

const SIZE: UVec2 = UVec2::new(256, 144);
/// Adapters differ in texture filtering and along edges, so a few pixels may differ by more than a little.
const TOLERANCE: f32 = 6.0;
const PIXELS_OVER: usize = 256 * 144 / 50;

fn assert_golden(name: &str, scene: Scene) {
    let (path, actual) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png")),
        capture::frame(&mut renderer_of(scene), SIZE).unwrap(),
    );
    assert_not_blank(&actual);
    if std::env::var_os("FROXEL_UPDATE_GOLDEN").is_some() {
        capture::save_png(&path, &actual).unwrap();
    }
    assert_within(&format!("golden {name}"), &capture::load_image(&path).unwrap(), &actual, TOLERANCE, PIXELS_OVER);
}

#[test]
fn materials() {
    let ball = |i: u8| {
        let (position, metallic, roughness) =
            ([1.1 * f32::from(i % 5) - 2.2, 1.1 * f32::from(i / 5) - 0.55, 0.0], i / 5, f32::from(i % 5) / 4.0);
        format!(
            "[[object]]\nshape = 'sphere'\nposition = {position:?}\nmaterial = {{ base_color = [0.9, 0.5, 0.2], metallic = {metallic}, roughness = {roughness} }}\n"
        )
    };
    let setting = "camera = { position = [0, 0, 9], look_at = [0, 0, 0], fov_y = 21 }\nenvironment.map = 'studio'\n[[light]]\nposition = [3, 3, 4]\nintensity = 40\n";
    assert_golden("materials", scene(&(setting.to_owned() + &(0..10).map(ball).collect::<String>())));
}

#[test]
fn courtyard() {
    assert_golden("courtyard", crate::equivalence::courtyard());
}

#[test]
fn foundry() {
    let mut scene = froxel::catalog::scene("foundry").unwrap();
    scene.settings = with(scene.settings, "probe.resolution=32 shadow.atlas_size=2048");
    assert_golden("foundry", scene);
    let mut renderer = renderer_of(froxel::catalog::scene("foundry").unwrap());
    renderer.set_time(20.0);
    let reference = picture_with(&mut renderer, SIZE, "probes=false lighting=brute-force");
    assert_same("foundry on its tour", &reference, &picture_with(&mut renderer, SIZE, "probes=false"));
}
