//! Ambient occlusion and reflections from the screen.

use crate::support::*;
use froxel::glam::{UVec2, Vec3};

/// It stands on the floor, and its faces lie at x = ±1.
const CRATE: &str = "[[object]]\nshape = 'box'\nposition = [0, 1, 0]\nscale = 2\n";

/// Beside an endless wall, a floor sees half the sky.
#[test]
fn occlusion_halves_the_sky_at_the_foot_of_a_wall_and_leaves_direct_light_alone() {
    let camera = "camera = { position = [6, 6, 0], look_at = [1, 0, 0], ortho_height = 4, near = 1, far = 40 }\n";
    let sunlit =
        format!("{camera}{FLOOR}{CRATE}[[light]]\nkind = 'directional'\ndirection = [-1, -1, 0]\nintensity = 3");
    let visibility = Radiance::of(scene_with(&sunlit, "view=ao ao_radius=1.5"), SQUARE);
    let at_foot = visibility.at(64, 66).x;
    let in_the_open = visibility.at(64, 124).x;
    assert!((0.45..0.7).contains(&at_foot) && in_the_open > 0.98, "{at_foot}, {in_the_open}");

    let [plain, occluded] = ["", "ao=true"].map(|assignments| Radiance::of(scene_with(&sunlit, assignments), SQUARE));
    assert!(plain.mean().x > 0.1 && occluded.error_against(&plain) < 1e-3);

    let skylit = format!("{camera}environment.color = [1, 1, 1]\n{FLOOR}{CRATE}");
    let [plain, occluded] = ["", "ao=true"].map(|assignments| Radiance::of(scene_with(&skylit, assignments), SQUARE));
    assert!(occluded.at(64, 66).x < 0.85 * plain.at(64, 66).x);
}

const SIZE: UVec2 = UVec2::new(96, 64);

/// A glowing pillar of this height on a mirror, under a dim sky.
fn puddle(height: f32) -> String {
    format!(
        "camera = {{ position = [0, 1, 6], look_at = [0, 0, 0] }}
        environment.color = [0.05, 0.05, 0.1]
        [[object]]
        shape = 'plane'
        scale = 30
        material = {{ base_color = [0.9, 0.9, 0.9], metallic = 1, roughness = 0.03 }}
        [[object]]
        shape = 'box'
        position = [0, {}, 0]
        scale = [3, {height}, 0.2]
        material = {{ base_color = [0, 0, 0], roughness = 1, emissive = [2, 1, 0] }}",
        0.5 * height
    )
}

#[test]
fn a_puddle_mirrors_what_the_path_tracer_shows_in_it() {
    let truth = path_traced(scene(&puddle(2.0)), SIZE, "path.samples=8 path.bounces=2").averaged(8);
    let error_of =
        |assignments| Radiance::of(scene_with(&puddle(2.0), assignments), SIZE).averaged(8).error_against(&truth);
    let errors = ["", "ssr=true", "ssr=true msaa=4 prepass=false"].map(error_of);
    assert!(errors[0] > 0.3 && errors[1] < 0.06 && errors[2] < 0.06, "{errors:?}");
}

/// The top of this pillar is out of the picture, and its reflection is in it.
#[test]
fn cones_take_over_from_the_screen_with_no_seam() {
    let text = puddle(8.0).replace("look_at = [0, 0, 0]", "look_at = [0, -1.5, 0]");
    let picture = Radiance::of(scene_with(&text, "ssr=true indirect=voxels"), SIZE);
    for y in 24..SIZE.y {
        assert_near(picture.at(48, y), 0.91 * Vec3::new(2.0, 1.0, 0.0), 0.05);
    }
}
