//! Boxes of smoke, and the fog's colour, falloff and beams.

use crate::support::*;
use froxel::capture;
use froxel::geometry::OrientedBox;
use froxel::glam::{Quat, UVec2, UVec3, Vec3, vec3};
use froxel::scene::{Scene, Smoke};
use froxel::spatial::BrickMap;
use std::f32::consts::PI;

const SMALL: UVec2 = UVec2::splat(32);
const WHITE_SKY: &str = "environment.color = [1, 1, 1]\n";
const GLOWING_FLOOR: &str =
    "[[object]]\nshape = 'plane'\nscale = 10\nmaterial = { base_color = [0, 0, 0], emissive = [1, 1, 1] }\n";

fn add_black_smoke(scene: &mut Scene, volume: OrientedBox, density: f32, grid: Option<BrickMap>) {
    let mut smoke = Smoke::new(volume, density);
    smoke.color = Vec3::ZERO;
    smoke.grid = grid.map(|grid| scene.add_grid(grid));
    scene.smoke.push(smoke);
}

/// A layer over the whole floor, between two heights.
fn layer(bottom: f32, top: f32, keys: &str) -> String {
    format!("[[volume]]\nposition = [0, {}, 0]\nsize = [20, {}, 20]\n{keys}\n", 0.5 * (bottom + top), top - bottom)
}

#[test]
fn uniform_boxes_dim_by_the_length_of_the_ray_in_each() {
    let eye = vec3(0.0, 0.0, 4.0);
    let boxes = [
        (OrientedBox { center: Vec3::ZERO, rotation: Quat::from_rotation_y(0.6), size: vec3(2.0, 3.0, 1.0) }, 0.7),
        (
            OrientedBox { center: vec3(0.5, 0.0, -0.5), rotation: Quat::from_rotation_x(1.0), size: Vec3::splat(2.0) },
            0.3,
        ),
        // The eye is in this one.
        (OrientedBox { center: eye, rotation: Quat::IDENTITY, size: Vec3::splat(3.0) }, 0.2),
    ];
    let camera = format!("camera = {{ position = {eye}, look_at = [0, 0, 0], fov_y = 90, near = 0.5 }}\n");
    let mut scene = scene(&(camera + WHITE_SKY));
    for (volume, density) in boxes {
        add_black_smoke(&mut scene, volume, density, None);
    }
    let picture = Radiance::of(scene, SMALL);
    for pixel in (0..32 * 32).map(|number| UVec2::new(number % 32, number / 32)) {
        let across = (pixel.as_vec2() + 0.5) / 16.0 - 1.0;
        let direction = vec3(across.x, -across.y, -1.0).normalize();
        let optical_depth_in = |(volume, density): (OrientedBox, f32)| {
            let origin = volume.rotation.inverse() * (eye - volume.center);
            let direction = volume.rotation.inverse() * direction;
            let [low, high] = [-0.5, 0.5].map(|side| (side * volume.size - origin) / direction);
            density * (low.max(high).min_element() - low.min(high).max_element().max(0.0)).max(0.0)
        };
        let optical_depth: f32 = boxes.map(optical_depth_in).iter().sum();
        assert_near(picture.at(pixel.x, pixel.y), Vec3::splat((-optical_depth).exp()), 0.005);
    }
}

#[test]
fn a_grid_fills_its_box_and_ends_at_a_surface() {
    let mut scene = scene(&format!("{FROM_ABOVE}{GLOWING_FLOOR}"));
    // It rises along X, is empty where z is positive, and half of it lies under the floor.
    let ramp =
        BrickMap::from_fn(UVec3::new(100, 20, 80), |voxel| (voxel.x as f32 + 0.5) / 100.0 * f32::from(voxel.z < 40));
    let volume = OrientedBox { center: Vec3::ZERO, rotation: Quat::IDENTITY, size: vec3(8.0, 4.0, 8.0) };
    add_black_smoke(&mut scene, volume, 1.5, Some(ramp.unwrap()));
    for (place, radiance) in Radiance::of(scene, SMALL).on_floor() {
        let density = 1.5 * (place.x / 8.0 + 0.5) * f32::from(place.z < 0.0);
        assert_near(radiance, Vec3::splat((-2.0 * density).exp()), 0.01);
    }
}

/// The sun and the eye both look straight down, so light that turns at a depth has crossed that depth twice.
#[test]
fn sunlit_smoke_shadows_itself() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [0, -1, 0]\nintensity = 10\n";
    let text = format!("{FROM_ABOVE}{sun}{}", layer(0.0, 2.0, "density = 0.8\ncolor = [1, 0.5, 0]"));
    let expected = vec3(1.0, 0.5, 0.0) * 10.0 / (4.0 * PI) * (1.0 - (-2.0 * 0.8 * 2.0_f32).exp()) / 2.0;
    assert_near(Radiance::of(scene_with(&text, "fog.anisotropy=0"), SMALL).middle(), expected, 0.02);
}

#[test]
fn a_lamp_lights_a_plume_as_in_the_path_tracer() {
    let text = "camera = { position = [0, 0, 5], look_at = [0, 0, 0], fov_y = 40 }
        light = [{ kind = 'point', position = [2.5, 1, 1], intensity = 50, range = 10, shadow = true }]
        volume = [{ size = [3, 3, 3], density = 2, grid = 'cloud' }]";
    let truth = path_traced(scene(text), 2 * SMALL, "path.samples=32 path.bounces=0").averaged(16);
    let error = Radiance::of(scene(text), 2 * SMALL).averaged(16).error_against(&truth);
    assert!(error < 0.12, "{error}");
}

/// Smoke in front of a pane dims its glow, and smoke behind it does not.
#[test]
fn smoke_sorts_with_blended_panes() {
    let pane = "[[object]]\nshape = 'plane'\nposition = [0, 2, 0]\nscale = 10
        material = { base_color = [0, 0, 0], emissive = [2, 0, 0], alpha = 0.5 }\n";
    for (bottom, metres_in_front) in [(0.5, 0.0_f32), (1.75, 0.75), (3.0, 1.0)] {
        let smoke = layer(bottom, bottom + 1.0, "density = 1\ncolor = [0, 0, 0]");
        let picture = Radiance::of(scene(&format!("{FROM_ABOVE}{GLOWING_FLOOR}{pane}{smoke}")), SMALL);
        assert_near(picture.middle(), Vec3::X * (-metres_in_front).exp() + 0.5 * (-1.0_f32).exp(), 0.01);
    }
}

#[test]
fn clear_glass_within_smoke_hides_none_of_it_and_doubles_none() {
    let smoke = layer(1.0, 3.0, "density = 0.6\ncolor = [0.2, 0.9, 0.2]");
    let pane = "[[object]]\nshape = 'plane'\nposition = [0, 2, 0]\nscale = 10\n";
    let mut scene = scene(&format!("{FROM_ABOVE}{WHITE_SKY}{FLOOR}{pane}{smoke}"));
    let mut glass = froxel::scene::Material::new(Vec3::ONE, 0.0, 0.0);
    glass.transmission = 1.0;
    glass.ior = 1.0;
    scene.objects[1].material = scene.add_material(glass);
    let with_glass = Radiance::of(scene.clone(), SMALL).middle();
    scene.objects.pop();
    assert_near(with_glass, Radiance::of(scene, SMALL).middle(), 0.01);
}

#[test]
fn skipping_and_the_other_cost_settings_change_no_pixel() {
    let text = format!(
        "camera = {{ position = [1, 3, 6], look_at = [0, 1.5, 0], fov_y = 50 }}\nenvironment.color = [0.1, 0.2, 0.4]\n{FLOOR}
        [[volume]]\nposition = [-1, 2, 0]\nrotation = [10, 30, 0]\nsize = [3, 4, 3]\ndensity = 6\ngrid = 'plume'
        [[volume]]\nposition = [2, 2, -1]\nsize = [4, 3, 3]\ndensity = 3\ngrid = 'cloud'\nseed = 5"
    );
    let mut renderer = renderer_of(scene_with(&text, "scatter.lights=40"));
    let expected = capture::frame(&mut renderer, SQUARE).unwrap();
    assert_not_blank(&expected);
    assert_within("skipping", &expected, &picture_with(&mut renderer, SQUARE, "volume.skip=false"), 0.0, 0);
    for assignments in ["lighting=brute-force prepass=false", "clusters.grid=3,5,7 clusters.refine=false"] {
        assert_same(assignments, &expected, &picture_with(&mut renderer, SQUARE, assignments));
    }

    let [all, skipping] = [false, true].map(|skips| {
        let settings = with(renderer.settings(), &format!("view=smoke-steps volume.skip={skips}"));
        renderer.set_settings(settings).unwrap();
        Radiance::from_frame(&mut renderer, SMALL).mean().x
    });
    assert!(skipping < 0.6 * all, "{skipping} steps of {all}");
}

#[test]
fn fog_thins_with_height_and_scatters_its_colour() {
    let fog = "fog.density=0.5 fog.falloff=0.8 fog.height=1 fog.color=1,0.5,0 fog.anisotropy=0";
    // The integral of the density from the floor upward.
    let transmittance = (-0.5 / 0.8 * 0.8_f32.exp()).exp();
    let sun = "[[light]]\nkind = 'directional'\ndirection = [0, 1, 0]\nintensity = 10\n";
    let picture = Radiance::of(scene_with(&format!("{FROM_ABOVE}{GLOWING_FLOOR}{sun}"), fog), SMALL);
    let scattered = vec3(1.0, 0.5, 0.0) * 10.0 / (4.0 * PI) * (1.0 - transmittance);
    assert_near(picture.middle(), transmittance + scattered, 0.03);
}

/// The beam is thinner than the cells are deep, and with one sample in each it breaks up into beads.
#[test]
fn a_narrow_beam_is_as_bright_as_in_the_path_tracer_all_along() {
    let beam = "camera = { position = [0, 0, 8], look_at = [0, 0, 0], fov_y = 8, far = 100 }
        [[light]]\nkind = 'spot'\nposition = [-6, 0, 3]\ndirection = [1, 0, -0.7]\nintensity = 200000\nrange = 20
        inner_angle = 1\nouter_angle = 2\n";
    let size = UVec2::new(320, 64);
    let columns_of = |picture: Radiance| {
        let blocks = picture.averaged(16);
        (0..blocks.size.x).map(|x| (0..blocks.size.y).map(|y| blocks.at(x, y).x).sum()).collect::<Vec<f32>>()
    };
    for (volume, fog) in
        [("", "fog.density=0.02"), ("[[volume]]\nsize = [8, 2, 60]\nposition = [0, 0, -22]\ndensity = 0.1", "")]
    {
        let text = format!("{beam}{volume}");
        let truth = columns_of(path_traced(scene(&text), size, &format!("{fog} path.samples=32 path.bounces=0")));
        let [one_sample, usual] = ["fog.beam_samples=1", ""].map(|samples| {
            let columns =
                columns_of(Radiance::of(scene_with(&text, &format!("{fog} fog.cell_size=4 {samples}")), size));
            columns.iter().zip(&truth).map(|(own, truth)| (own - truth).abs()).sum::<f32>() / truth.iter().sum::<f32>()
        });
        assert!(usual < 0.25 && one_sample > 0.4, "{fog}: {usual} and {one_sample}");
    }
}

#[test]
fn a_cloud_on_the_horizon_is_drawn_and_takes_no_detail_from_near_smoke() {
    let near = "camera = { position = [0, 0, 3], look_at = [0, 0, 0] }
        [[light]]\nkind = 'point'\nposition = [0, 0.2, 0]\nintensity = 1\nrange = 2
        [[volume]]\ndensity = 1\n";
    let far = "[[volume]]\nposition = [700, 0, -1500]\nsize = [300, 300, 300]\ncolor = [0, 0, 0]\n";
    let sky = "environment.color = [0, 0, 0.01]\n";
    let [alone, both] = ["", far].map(|more| Radiance::of(scene(&format!("{sky}{near}{more}")), SQUARE));
    assert_near(both.middle(), alone.middle(), 0.03);
    assert!(alone.at(116, 64).z > 0.009 && both.at(116, 64).z < 1e-4);
}

#[test]
fn a_box_shadows_the_one_below_it() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [0, -1, 0]\nintensity = 10\n";
    let text = format!("{FROM_ABOVE}{sun}{}", layer(0.0, 1.0, "density = 1"));
    let open = Radiance::of(scene(&text), SMALL).middle();
    let covered = Radiance::of(scene(&(text + &layer(9.0, 10.0, "density = 0.5\ncolor = [0, 0, 0]"))), SMALL).middle();
    assert_near(covered, open * (-1.0_f32).exp(), 0.02);
}
