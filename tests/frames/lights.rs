//! Direct light, against the formulas of glTF 2.0 and KHR_lights_punctual. The self-test has the plain cases.

use crate::support::*;
use froxel::glam::{UVec2, Vec3, vec3};
use froxel::scene::Material;
use froxel::selftest::answers::{falloff, reflectance};

/// For the floor seen from straight above.
pub fn floor_reflectance(to_light: Vec3, base_color: Vec3, metallic: f32, roughness: f32) -> Vec3 {
    reflectance(&Material::new(base_color, metallic, roughness), to_light, Vec3::Y)
}

#[track_caller]
fn assert_floor_is(radiance: &Radiance, expected: impl Fn(Vec3) -> Vec3) {
    let brightest = radiance.on_floor().map(|(place, _)| expected(place).max_element()).fold(0.0, f32::max);
    assert!(brightest > 1e-3, "nothing is lit");
    for (place, actual) in radiance.on_floor() {
        let expected = expected(place);
        assert!(
            actual.abs_diff_eq(expected, 0.02 * expected.max_element() + 2e-4 * brightest),
            "at {place}: {actual}, not {expected}"
        );
    }
}

#[test]
fn spot_lights_of_every_width_match_the_analytic_value() {
    // The last one's apex is behind the camera.
    for (inner, outer, height) in
        [(20.0, 30.0, 3.0), (0.0, 90.0, 1.0), (80.0, 89.5, 0.5), (25.0, 25.0, 3.0), (0.0, 1.5, 9.0), (3.0, 6.0, 25.0)]
    {
        let (position, axis) = (vec3(0.2, height, 0.0), vec3(0.05, -1.0, 0.02).normalize());
        let text = format!(
            "{FROM_ABOVE}{FLOOR}[[light]]\nkind = 'spot'\nposition = {position}\ndirection = {}\nintensity = 400\nrange = 40\ninner_angle = {inner}\nouter_angle = {outer}",
            7.0 * axis
        );
        assert_floor_is(&Radiance::of(scene(&text), SQUARE), |place| {
            let (to_light, [cos_inner, cos_outer]) =
                ((position - place).normalize(), [inner, outer].map(|degrees: f32| degrees.to_radians().cos()));
            let ramp = ((-axis.dot(to_light) - cos_outer) / (cos_inner - cos_outer).max(0.001)).clamp(0.0, 1.0);
            400.0
                * ramp
                * ramp
                * falloff(position.distance(place), 40.0)
                * floor_reflectance(to_light, Vec3::splat(0.5), 0.0, 1.0)
        });
    }
}

#[test]
fn a_directional_light_matches_the_analytic_value_at_any_exposure() {
    for (lux, exposure) in [(3.0, 0), (1e6, -17), (0.02, 8)] {
        let text = format!(
            "{FROM_ABOVE}settings.exposure = {exposure}\n{FLOOR}[[light]]\nkind = 'directional'\ndirection = [1, -1, 0]\nintensity = {lux}"
        );
        let expected = lux * floor_reflectance(vec3(-1.0, 1.0, 0.0).normalize(), Vec3::splat(0.5), 0.0, 1.0);
        assert_floor_is(&Radiance::of(scene(&text), SQUARE), |_| expected);
    }
}

#[test]
fn a_light_with_no_range_ends_at_the_cutoff() {
    let text = format!("{FROM_ABOVE}settings.light.cutoff = 1\n{FLOOR}[[light]]\nposition = [0, 1, 0]\nintensity = 9");
    assert_floor_is(&Radiance::of(scene(&text), SQUARE), |place| {
        9.0 * falloff(place.distance(Vec3::Y), 3.0)
            * floor_reflectance((Vec3::Y - place).normalize(), Vec3::splat(0.5), 0.0, 1.0)
    });
}

#[test]
fn no_count_of_lights_in_one_place_loses_any() {
    let mut scene = scene(&format!("{FROM_ABOVE}{FLOOR}[[light]]\nposition = [0.3, 1, 0.3]\nrange = 1.6"));
    let (light, size) = (scene.lights[0], UVec2::splat(16));
    let one = Radiance::of(scene.clone(), size).middle();
    // The last is past what one pass of a software adapter can loop over.
    for (count, lighting) in [(256, "clustered"), (257, "clustered"), (70_000, "clustered"), (70_000, "brute-force")] {
        scene.lights = vec![light; count];
        scene.settings = with(scene.settings, &format!("lighting={lighting}"));
        assert_near(Radiance::of(scene.clone(), size).middle(), count as f32 * one, 0.003);
    }
}

#[test]
fn a_light_on_a_mirror_gives_nothing_infinite() {
    let text = format!(
        "{FROM_ABOVE}[[object]]\nshape = 'plane'\nscale = 10\nmaterial = {{ metallic = 1, roughness = 0 }}
        [[light]]\nposition = [0.03125, 0, 0.03125]\nintensity = 1e30\n[[light]]\nposition = [1.03125, 1e-4, 0.03125]\nintensity = 1e30"
    );
    assert!(Radiance::of(scene(&text), SQUARE).over(1.03, 0.03).x > 1e4);
}

#[test]
fn a_projector_throws_its_image_upright() {
    let folder = Folder::new();
    folder.write_png("slide.png", &image_of(8, 8, |x, y| [255 * u8::from(x < 4), 255 * u8::from(y < 4), 0, 255]));
    let text = "camera = { position = [0, 0, 5], look_at = [0, 0, 0] }
        [[object]]\nshape = 'plane'\nrotation = [90, 0, 0]\nscale = 20\nmaterial.roughness = 1
        [[light]]\nkind = 'spot'\nposition = [0, 0, 5]\ndirection = [0, 0, -1]\nintensity = 100\ninner_angle = 29\nouter_angle = 30\ntexture = 'slide.png'";
    let radiance = Radiance::of(folder.scene(text), SQUARE);
    let lit = |x, y| radiance.at(x, y).to_array().map(|channel| channel > 0.1);
    assert_eq!(
        [lit(40, 40), lit(88, 40), lit(40, 88), lit(88, 88)],
        [[true, true, false], [false, true, false], [true, false, false], [false; 3]]
    );
}
