//! Blending, fog, and the way from radiance to pixels.

use crate::support::*;
use froxel::capture;
use froxel::geometry::OrientedBox;
use froxel::glam::{Quat, UVec2, Vec3, Vec4, vec3};
use froxel::scene::{Camera, Decal, Probe};
use std::f32::consts::PI;

fn glowing_wall(z: f32, emissive: &str, alpha: f32) -> String {
    format!(
        "[[object]]\nshape = 'plane'\nposition = [0, 0, {z}]\nrotation = [90, 0, 0]\nscale = 100\nmaterial = {{ base_color = [0, 0, 0], emissive = {emissive}, alpha = {alpha} }}\n"
    )
}

const FACING_WALL: &str = "camera = { position = [0, 0, 5], look_at = [0, 0, 0] }\n";

#[test]
fn two_panes_blend_in_order_from_both_sides_and_alpha_is_coverage() {
    let text = format!(
        "environment.background = false\n{}{}",
        glowing_wall(1.0, "[1, 0, 0]", 0.5),
        glowing_wall(-1.0, "[0, 1, 0]", 0.25)
    );
    let mut scene = scene(&text);
    scene.environment.color = Vec3::ZERO;
    let mut renderer = renderer_of(scene);
    for (z, expected) in [(5.0, [0.5, 0.125, 0.0]), (-5.0, [0.375, 0.25, 0.0])] {
        renderer.set_camera(Some(Camera::looking(z * Vec3::Z, Vec3::ZERO)));
        let radiance = Radiance::from_frame(&mut renderer, UVec2::splat(8));
        assert_near(radiance.middle(), expected, 0.005);
        assert_eq!(radiance.texels[0].w, 0.625);
    }
}

#[test]
fn glass_is_lit_as_the_same_surface_would_be_if_opaque() {
    let text = |alpha| {
        format!(
            "{FROM_ABOVE}[[object]]\nshape = 'plane'\nscale = 10\nmaterial.alpha = {alpha}\n[[light]]\nposition = [0, 1, 0]\nrange = 3"
        )
    };
    let [opaque, glass] = [1.0, 0.5].map(|alpha| Radiance::of(scene(&text(alpha)), SQUARE));
    assert!(opaque.middle().x > 0.2);
    opaque
        .on_floor()
        .zip(glass.on_floor())
        .for_each(|((_, opaque), (_, glass))| assert_near(glass, 0.5 * opaque, 0.005));
}

#[test]
fn fog_follows_its_transmittance() {
    let radiance = Radiance::of(
        scene(&format!("{FACING_WALL}settings.fog.density = 0.2\n{}", glowing_wall(0.0, "[1, 1, 1]", 1.0))),
        UVec2::splat(33),
    );
    for x in [16, 8, 0] {
        let distance = 5.0 * vec3((x as f32 - 16.0) / 16.5 * (PI / 6.0).tan(), 0.0, 1.0).length();
        assert_near(radiance.at(x, 16), Vec3::splat((-0.2 * distance).exp()), 0.005);
    }
}

#[test]
fn fog_scatters_a_light_as_the_integral_says_except_in_its_shadow() {
    let (light, density) = (vec3(0.0, 2.0, 0.0), 0.05);
    let text = |extra: &str| {
        format!(
            "camera = {{ position = [0, 0, 5], look_at = [0, 0, 0], far = 12, fov_y = 10 }}\nsettings.fog = {{ density = {density}, anisotropy = 0, far = 12 }}\n[[light]]\nposition = {light}\nintensity = 100\nrange = 4\nshadow = true\n{extra}"
        )
    };
    let scattered_at = |step: u32| {
        let along = 0.01 * step as f32;
        let distance = light.distance(vec3(0.0, 0.0, 5.0 - along));
        0.01 * density * (-density * along).exp() * 100.0 * (1.0 - (distance / 4.0).powi(4)).max(0.0)
            / (4.0 * PI * distance * distance)
    };
    assert_near(
        Radiance::of(scene(&text("")), UVec2::splat(90)).middle(),
        Vec3::splat((0..1200).map(scattered_at).sum()),
        0.03,
    );
    let roof = "[[object]]\nshape = 'plane'\nposition = [0, 1.5, 0]\nscale = 8\nmaterial.base_color = [0, 0, 0]";
    assert_near(Radiance::of(scene(&text(roof)), UVec2::splat(90)).middle(), Vec3::ZERO, 0.0);
}

#[test]
fn a_png_is_the_srgb_of_the_tone_mapped_exposed_radiance() {
    let mut renderer = renderer_of(scene(&format!(
        "{FACING_WALL}settings.dither = false\n{}",
        glowing_wall(0.0, "[0.5, 0.25, 0.125]", 1.0)
    )));
    let mut pixel = |assignments| picture_with(&mut renderer, UVec2::splat(16), assignments).pixel(UVec2::splat(8));
    assert_eq!(pixel("tonemap=none"), [188, 137, 99, 255]);
    assert_eq!(pixel("tonemap=none exposure=1"), [255, 188, 137, 255]);
    // Below its knee, PBR Neutral only takes off the 0.04 of a dielectric's reflection.
    assert_eq!(pixel("tonemap=neutral"), [181, 126, 82, 255]);
    for tonemap in ["neutral", "agx", "aces"] {
        let greens = [-6, -2, 0, 2, 9].map(|stops| pixel(format!("tonemap={tonemap} exposure={stops}").leak())[1]);
        assert!(greens.is_sorted_by(|a, b| a < b) && greens[0] < 30 && greens[4] > 245, "{tonemap}: {greens:?}");
    }
}

#[test]
fn dither_keeps_the_mean_and_moves_no_pixel_by_more_than_a_step() {
    // Halfway between the sRGB values 128 and 129.
    let mut renderer = renderer_of(scene(&format!("{FACING_WALL}{}", glowing_wall(0.0, "[0.2177, 0, 1]", 1.0))));
    let picture = picture_with(&mut renderer, UVec2::splat(32), "tonemap=none bloom=false");
    let mean = picture.pixels().iter().map(|pixel| f32::from(pixel[0])).sum::<f32>() / 1024.0;
    assert!(
        (mean - 128.5).abs() < 0.15 && picture.pixels().iter().all(|p| matches!(p, [128 | 129, 0, 255, 255])),
        "{mean}"
    );
}

#[test]
fn bloom_spreads_a_bright_spot() {
    let mut renderer = renderer_of(scene(&format!(
        "{FACING_WALL}[[object]]\nshape = 'sphere'\nscale = 0.4\nmaterial.emissive = [200, 200, 200]"
    )));
    let [plain, bloomed] =
        ["bloom=false", "bloom=true"].map(|assignments| picture_with(&mut renderer, SQUARE, assignments));
    let beside = |x| bloomed.pixel(UVec2::new(x, 64))[0];
    assert!(plain.pixel(UVec2::new(74, 64))[0] == 0 && beside(74) > beside(80) && beside(80) > 0);
}

#[test]
fn automatic_exposure_gives_the_same_picture_for_any_brightness() {
    let pictures = [1e-7, 1.0, 3e7].map(|candela| {
        let text = format!("{FROM_ABOVE}settings.exposure = 'auto'\n{FLOOR}[[light]]\nposition = [0, 2, 0]\nrange = 9\nintensity = {candela:e}");
        capture::frame(&mut renderer_of(scene(&text)), SQUARE).unwrap()
    });
    assert!((100..250).contains(&pictures[1].pixel(UVec2::splat(50))[0]));
    assert_same("dim", &pictures[1], &pictures[0]);
    assert_same("bright", &pictures[1], &pictures[2]);
}

#[test]
fn msaa_gives_an_edge_its_coverage() {
    // The square's edge runs through the middle of a column of pixels.
    let text = format!(
        "{FROM_ABOVE}environment = {{ color = [0, 0, 0], background = false }}\nsettings.msaa = 4\n[[object]]\nshape = 'plane'\nscale = 4.0625"
    );
    let radiance = Radiance::of(scene(&text), SQUARE);
    assert_eq!([95, 96, 97].map(|x| radiance.texels[64 * 128 + x].w), [1.0, 0.5, 0.0]);
}

#[test]
fn specular_antialiasing_calms_a_highlight_smaller_than_a_pixel() {
    let mut spread = ["false", "true"].into_iter().map(|is_on| {
        let totals = [0.0, 0.015, 0.03, 0.045].map(|x| {
            let text = format!("{FROM_ABOVE}settings.specular_aa = {is_on}\n[[light]]\nkind = 'directional'\n[[object]]\nshape = 'sphere'\nposition = [{x}, 0, 0.03125]\nmaterial = {{ metallic = 1, roughness = 0.1 }}");
            Radiance::of(scene(&text), SQUARE).texels.iter().map(|texel| texel.x).sum::<f32>()
        });
        totals.into_iter().fold(0.0, f32::max) / totals.into_iter().fold(f32::MAX, f32::min)
    });
    assert!(spread.next().unwrap() > 10.0 && spread.next().unwrap() < 1.5);
}

#[test]
fn debug_views_show_their_counts_and_every_drawing_adds_lines() {
    let lights = "[[light]]\nrange = 30\n".repeat(3);
    let mut renderer = renderer_of(scene(&format!(
        "{FROM_ABOVE}{FLOOR}{lights}[[decal]]\nsize = 2\n[[object]]\nshape = 'plane'\nposition = [0, -1, 0]"
    )));
    let settings = renderer.settings();
    for (view, expected) in [
        ("lights", [3.0; 3]),
        ("decals", [1.0; 3]),
        ("probes", [0.0; 3]),
        ("overdraw", [2.0; 3]),
        ("normals", [0.5, 1.0, 0.5]),
    ] {
        renderer.set_settings(with(settings, &format!("view={view}"))).unwrap();
        assert_near(Radiance::from_frame(&mut renderer, SQUARE).middle(), expected, 0.001);
    }
    renderer.set_scene(crate::equivalence::courtyard()).unwrap();
    let plain = picture_with(&mut renderer, SQUARE, "");
    for assignments in [
        "draw.grid=true",
        "draw.bvh=true",
        "draw.culling=true",
        "draw.volumes=true",
        "view=depth",
        "view=slices",
        "render_scale=0.25",
    ] {
        assert!(
            capture::compare(&plain, &picture_with(&mut renderer, SQUARE, assignments), 8.0).unwrap().pixels_over > 100,
            "{assignments}"
        );
    }
}

#[test]
fn switching_an_effect_off_equals_a_scene_without_it() {
    let mut whole = crate::equivalence::courtyard();
    whole.lights[1].texture = Some(whole.add_image(image_of(2, 1, |x, _| [255, 255 * x as u8, 0, 255])));
    whole.settings = with(whole.settings, "scatter.lights=0 scatter.decals=0 scatter.probes=0");
    whole.decals.push(Decal::new(
        OrientedBox { center: Vec3::ZERO, rotation: Quat::IDENTITY, size: Vec3::splat(12.0) },
        Vec4::W,
    ));
    whole.probes.push(Probe::new(OrientedBox { center: 3.0 * Vec3::Y, ..whole.decals[0].volume }));
    let with_all = picture_with(&mut renderer_of(whole.clone()), SQUARE, "");
    for key in ["decals", "probes", "shadows", "projectors", "environment", "transparency"] {
        let mut stripped = whole.clone();
        match key {
            "decals" => stripped.decals.clear(),
            "probes" => stripped.probes.clear(),
            "shadows" => stripped.lights.iter_mut().for_each(|light| light.shadow = false),
            "projectors" => stripped.lights[1].texture = None,
            "environment" => stripped.environment.intensity = 0.0,
            _ => stripped.objects.retain(|object| whole.materials()[object.material.index()].base_color.w == 1.0),
        }
        let expected = picture_with(&mut renderer_of(stripped), SQUARE, "");
        assert!(
            capture::compare(&with_all, &expected, 2.0).unwrap().pixels_over > 50,
            "{key} has no effect to switch off"
        );
        assert_same(key, &expected, &picture_with(&mut renderer_of(whole.clone()), SQUARE, &format!("{key}=false")));
    }
}
